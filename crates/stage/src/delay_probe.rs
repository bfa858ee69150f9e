//! Flips the photodiode patch at key presses and then at saccades, so that a camera can time them.

use glam::Vec2;
use terragaze_gaze::{Display, FilterSettings, GazeFilter, GazeState};
use terragaze_protocols::{Key, LabProfile};
use terragaze_session::Page;
use terragaze_trackers::{Clock, GazeSource, Reading};

use crate::{Director, Shot, StageError, Uploads, Venue, WindowEvent, live::overlay, paint::Mark};

/// So that a saccade's correction does not flip the patch back.
const REST_US: i64 = 400_000;
const PARTS: [(&str, &str); 2] = [
    (
        "1 of 2: the display\n\nFilm the space bar and the square in the corner, at 240 frames a second or \
         more.\nPress the bar ten times.",
        "Enter: next part",
    ),
    (
        "2 of 2: the tracker\n\nFilm one of your eyes and the square, with a mirror if need be.\nLook from \
         one dot to the other ten times.",
        "Enter: done",
    ),
];

/// Stores no gaze.
pub struct DelayProbe {
    source: Box<dyn GazeSource>,
    lab: LabProfile,
    clock: Clock,
    filter: Option<(GazeFilter, Display)>,
    part: usize,
    page: Page,
    lit: bool,
    /// The stamp of what flipped the patch in the frame that is on its way.
    cause_us: Option<i64>,
    rest_until_us: i64,
    /// For each part and flip, from the key's or the sample's stamp to the frame's presentation.
    pub own_shares_us: [Vec<i64>; 2],
    readings: Vec<Reading>,
    marks: Vec<Mark>,
}

impl DelayProbe {
    pub fn new(source: Box<dyn GazeSource>, lab: LabProfile, clock: Clock) -> Self {
        Self {
            source,
            lab,
            clock,
            filter: None,
            part: 0,
            page: Page::Cross,
            lit: false,
            cause_us: None,
            rest_until_us: 0,
            own_shares_us: Default::default(),
            readings: Vec::new(),
            marks: Vec::new(),
        }
    }
}

impl Director for DelayProbe {
    fn open(&mut self, venue: &Venue, _: &Uploads) -> Result<(), StageError> {
        let display = venue.display(Some(&self.lab));
        self.filter = Some((GazeFilter::new(&FilterSettings::default(), display), display));
        Ok(())
    }

    fn frame(
        &mut self,
        venue: &Venue,
        events: &[(i64, WindowEvent)],
    ) -> Result<Option<Shot<'_>>, StageError> {
        let (now_us, Some((filter, display))) = (self.clock.now_us(), &mut self.filter) else {
            return Ok(None);
        };
        self.own_shares_us[self.part].extend(self.cause_us.take().map(|cause_us| now_us - cause_us));
        for &(t_us, event) in events {
            match event {
                WindowEvent::Key { key: Key::Space, down: true } if self.part == 0 => {
                    self.cause_us = Some(t_us)
                }
                WindowEvent::Key { key: Key::Enter, down: true } if self.part == 0 => {
                    (self.part, self.cause_us) = (1, None)
                }
                WindowEvent::Key { key: Key::Enter | Key::Escape, down: true } => return Ok(None),
                _ => {}
            }
        }
        self.source.drain(now_us, &venue.placement(*display), &mut self.readings);
        for reading in self.readings.drain(..) {
            let Reading::Sample(sample) = reading else { continue };
            filter.push(&sample);
            if self.part == 1
                && sample.t_us > self.rest_until_us
                && filter.estimate(sample.t_us).state == GazeState::Saccade
            {
                (self.cause_us, self.rest_until_us) = (Some(sample.t_us), sample.t_us + REST_US);
            }
        }
        self.lit ^= self.cause_us.is_some();

        let (text, hint) = PARTS[self.part];
        let hint = format!("{} flips so far          {hint}", self.own_shares_us[self.part].len());
        self.page = Page::Message { text: text.into(), hint: Some(hint) };
        self.marks = vec![overlay::photodiode_patch(*display, self.lit)];
        for across in [0.6, 1.4].into_iter().filter(|_| self.part == 1) {
            self.marks.extend(overlay::target(
                display.centre_px() * Vec2::new(across, 0.3),
                display.centre_px().y * 0.025,
            ));
        }
        Ok(Some(Shot { page: Some(&self.page), marks: &self.marks, ..Shot::default() }))
    }
}
