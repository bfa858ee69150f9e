//! Directs a live session: feeds the core from the window and a gaze source, and records what comes out.

use std::{path::PathBuf, sync::Arc};

use terragaze_recording::{GazeKind, Header, Input, Logs, Machine, Recorder, Sink};
use terragaze_session::{Page, Scenery, Screen, Session};
use terragaze_trackers::{Clock, GazeSource, Placement, Reading};

use crate::{Director, Shot, StageError, Venue, WindowEvent, paint::Mark};

pub struct Live {
    folder: PathBuf,
    /// Still lacks what only the window can tell.
    header: Header,
    scenery: Arc<Scenery>,
    source: Box<dyn GazeSource>,
    clock: Clock,
    running: Option<(Session, Recorder)>,
    submitted_us: Option<i64>,
    focused: bool,
    readings: Vec<Reading>,
    marks: Vec<Mark>,
}

impl Live {
    pub fn new(
        folder: PathBuf,
        header: Header,
        scenery: Arc<Scenery>,
        source: Box<dyn GazeSource>,
        clock: Clock,
    ) -> Self {
        Self {
            folder,
            header,
            scenery,
            source,
            clock,
            running: None,
            submitted_us: None,
            focused: true,
            readings: Vec::new(),
            marks: Vec::new(),
        }
    }

    /// `None` if the window closed before the session began.
    pub fn session(&self) -> Option<&Session> {
        self.running.as_ref().map(|(session, _)| session)
    }
}

impl Director for Live {
    fn open(&mut self, venue: &Venue) -> Result<(), StageError> {
        let header = &mut self.header;
        header.display = venue.display(header.lab.as_ref());
        header.refresh_hz = venue.refresh_hz;
        header.machine = Some(Machine {
            os: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            gpu: venue.gpu.clone(),
            full_screen: venue.size_px == venue.monitor_px,
            precise_keys: venue.precise_keys,
        });
        let recorder = Recorder::new(Logs::create(&self.folder, header)?);
        self.running = Some((Session::new(header.clone(), self.scenery.clone()), recorder));
        Ok(())
    }

    fn frame(
        &mut self,
        venue: &Venue,
        events: &[(i64, WindowEvent)],
    ) -> Result<Option<Shot<'_>>, StageError> {
        let Some((session, recorder)) = &mut self.running else { return Ok(None) };
        // With one frame in flight, the swapchain frees an image when the last one goes to the display.
        let presented_us = self.clock.now_us();
        let mouse_steers = self.header.gaze_source.kind != GazeKind::Mouse && session.is_roaming();
        for &(t_us, event) in events {
            match event {
                WindowEvent::Key { key, down } if self.focused => {
                    session.handle(Input::Key { t_us, key, down })
                }
                WindowEvent::MouseMotion { counts } if mouse_steers => {
                    session.handle(Input::Look { t_us, counts })
                }
                WindowEvent::Focus { focused } => {
                    self.focused = focused;
                    session.handle(Input::Focus { t_us, focused });
                }
                _ => {}
            }
        }
        if let Some(submitted_us) = self.submitted_us.take() {
            session.handle(Input::Presented { t_us: presented_us, submitted_us });
        }
        // Waits for the disk if a trial has just ended, and so comes before the latch.
        recorder.take(&mut session.records)?;

        let display = self.header.display;
        let placement = Placement {
            display,
            monitor_px: venue.monitor_px.as_vec2(),
            origin_px: venue.origin_px,
            pointer_px: venue.pointer_px,
        };
        self.source.drain(self.clock.now_us(), &placement, &mut self.readings);
        let latch_us = self.clock.now_us();
        for reading in self.readings.drain(..) {
            if let Reading::Sample(sample) = reading {
                session.handle(Input::Gaze(sample));
            }
        }
        session.handle(Input::Frame { t_us: latch_us });

        self.marks.clear();
        let mut shot = Shot {
            shows_pointer: self.header.gaze_source.kind == GazeKind::Mouse,
            holds_pointer: mouse_steers,
            ..Shot::default()
        };
        match session.screen() {
            Screen::Terrain { view, draws } => shot.terrain = Some((view, draws)),
            Screen::Page(Page::Cross) => self.marks.extend(Mark::cross(
                display.centre_px(),
                display.centre_px().y * 0.025,
                Mark::WHITE,
            )),
            Screen::Page(page) => shot.page = Some(page),
            Screen::Closed => return Ok(None),
        }
        Ok(Some(Shot { marks: &self.marks, ..shot }))
    }

    fn submitted(&mut self) {
        self.submitted_us = Some(self.clock.now_us());
    }

    fn close(&mut self) -> Result<(), StageError> {
        let Some((session, recorder)) = &mut self.running else { return Ok(()) };
        session.handle(Input::Abort { t_us: self.clock.now_us() });
        recorder.take(&mut session.records)?;
        Ok(recorder.finish()?)
    }
}
