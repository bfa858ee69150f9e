//! Stand-ins for real eye trackers, for tests on Linux. A test steers one from its own process, while the
//! product reaches it as it would the real thing. Whatever goes wrong here panics.
//!
//! They need `cc` for Tobii; and for LSL `unshare`, `ip`, and a Python with pylsl in `TERRAGAZE_PYTHON`.

mod control;
mod double;
mod gazepoint;
mod lsl;
mod namespace;
mod tobii;

pub use double::{Double, Family};
pub use lsl::{Marker, MarkerListener, lsl_environment};
pub use namespace::{enter_network_namespace, inside_network_namespace};
pub use tobii::{TOBII_MONITOR_MM, build_tobii_library};
