//! The session clock.

use std::time::Instant;

/// Monotonic microseconds since the clock was started. Copies agree, on any thread.
#[derive(Clone, Copy, Debug)]
pub struct Clock(Instant);

impl Clock {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn now_us(&self) -> i64 {
        self.0.elapsed().as_micros() as i64
    }
}
