//! The window that sessions use.

use terragaze_stage::{Director, Set, Shot, StageError, Venue, WindowEvent, WindowOptions, perform};
use terragaze_trackers::Clock;

use super::{Latch, Stopwatch};
use crate::drawing::flight::Flight;

struct Timed {
    flight: Flight,
    latch: Latch,
    stopwatch: Stopwatch,
}

impl Director for Timed {
    fn frame(&mut self, _: &Venue, _: &[(i64, WindowEvent)]) -> Result<Option<Shot<'_>>, StageError> {
        self.latch = self.stopwatch.latch();
        let shot = Shot { terrain: Some(self.flight.next_frame()), ..Shot::default() };
        Ok((!self.stopwatch.is_done()).then_some(shot))
    }

    fn submitted(&mut self) -> Result<(), StageError> {
        self.stopwatch.submitted(self.latch);
        Ok(())
    }
}

pub fn run(flight: Flight, set: Set, size_px: [u32; 2], stopwatch: Stopwatch) -> anyhow::Result<Stopwatch> {
    let timed = Timed { flight, latch: stopwatch.latch(), stopwatch };
    let options = WindowOptions { size_px: Some(size_px.into()), ..WindowOptions::default() };
    Ok(perform(timed, set, Clock::start(), options)?.stopwatch)
}
