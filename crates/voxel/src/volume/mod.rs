//! The volume renderer: voxels that absorb, scatter once and glow, under cylindrical beams.

mod camera;
mod castle;
mod contents;
mod integrate;
mod light;
mod lit;
mod noise;
mod picture;
mod scene;
pub mod shading;
mod stretch;

pub use camera::Shot;
pub use light::{Lattice, PlacedBeam};
pub use lit::{LitVolume, Medium};
pub use picture::Picture;
pub use scene::{Beam, Camera, Cloud, Contents, Form, Integration, Lights, MAX_BEAMS, READY_SCENES, Scene};
