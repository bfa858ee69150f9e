//! Level-of-detail schemes, the octree cut that they choose, and the pops between two cuts.

mod bounds;
mod cut;
mod draw;
mod pops;
mod scheme;
mod selector;
mod tree;
mod view;

pub use bounds::Bounds;
pub use cut::Cut;
pub use draw::{Draw, DrawList};
pub use pops::{Pop, list_pops};
pub use scheme::Scheme;
pub use selector::{Selector, ViewSettings};
pub use tree::Tree;
pub use view::{NEAR_M, Pose, View};
