//! Directs a live session: feeds the core from the window and a gaze source, and records what comes out.

mod markers;
pub(crate) mod overlay;

use std::{
    path::PathBuf,
    sync::{Arc, LazyLock},
};

use terragaze_gaze::TrackerEvent;
use terragaze_recording::{Claim, GazeKind, Header, Input, Logs, Machine, Recorder, Sink};
use terragaze_session::{Page, Scenery, Screen, Session};
use terragaze_trackers::{Clock, GazeSource, MarkerOutlet, Placement, Reading};

use crate::{Director, Shot, StageError, Uploads, Venue, WindowEvent, paint::Mark, streamer::Streamer};

static RESIZED: LazyLock<Page> = LazyLock::new(|| Page::Message {
    text: "The window has changed its size.\nThe session goes on once it is as it was.".into(),
    hint: None,
});

pub struct Live {
    /// Still lacks what only the window can tell.
    header: Header,
    scenery: Arc<Scenery>,
    source: Box<dyn GazeSource>,
    clock: Clock,
    /// As it was when the session began.
    pub venue: Venue,
    session: Option<Session>,
    /// One to resume, until the window has proved to be like its first.
    stopped: Option<Session>,
    /// Only where free roam is endless.
    streamer: Option<Streamer>,
    outputs: Outputs,
    submitted_us: Option<i64>,
    readings: Vec<Reading>,
    marks: Vec<Mark>,
}

#[derive(Default)]
struct Outputs {
    folder: Option<PathBuf>,
    /// Named files that a replay needs.
    attachments: Vec<(String, Vec<u8>)>,
    recorder: Option<Recorder>,
    markers: Option<markers::Markers>,
}

impl Outputs {
    /// Waits for the disk if a trial has just ended.
    fn take(&mut self, session: &mut Session) -> Result<(), StageError> {
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        if let Some(markers) = &mut self.markers {
            markers.announce(&session.records);
        }
        Ok(recorder.take(&mut session.records)?)
    }
}

impl Live {
    /// Stores nothing: the records stay in the session.
    pub fn new(header: Header, scenery: Arc<Scenery>, source: Box<dyn GazeSource>, clock: Clock) -> Self {
        Self {
            header,
            scenery,
            source,
            clock,
            venue: Venue::default(),
            session: None,
            stopped: None,
            streamer: None,
            outputs: Outputs::default(),
            submitted_us: None,
            readings: Vec::new(),
            marks: Vec::new(),
        }
    }

    pub fn recording_to(
        self,
        folder: PathBuf,
        attachments: Vec<(String, Vec<u8>)>,
        markers: Option<MarkerOutlet>,
    ) -> Self {
        Self {
            outputs: Outputs {
                folder: Some(folder),
                attachments,
                recorder: None,
                markers: markers.map(markers::Markers::new),
            },
            ..self
        }
    }

    /// Goes on with a session that its recorded input has brought to where it stopped.
    pub fn resuming(self, session: Session, recorder: Recorder, markers: Option<MarkerOutlet>) -> Self {
        let outputs = Outputs {
            recorder: Some(recorder),
            markers: markers.map(markers::Markers::new),
            ..Outputs::default()
        };
        Self { stopped: Some(session), outputs, ..self }
    }

    /// `None` if the window closed before the session began.
    pub fn session(&self) -> Option<&Session> {
        self.session.as_ref()
    }

    /// Gives the core all the gaze that has come, and then the frame's tick.
    fn latch(&mut self, placement: &Placement) -> Result<(), StageError> {
        let Some(session) = &mut self.session else { return Ok(()) };
        self.source.drain(self.clock.now_us(), placement, &mut self.readings);
        let t_us = self.clock.now_us();
        for reading in self.readings.drain(..) {
            if let (Reading::Event { event: TrackerEvent::Calibrated { failure: None }, .. }, Some(recorder)) =
                (&reading, &self.outputs.recorder)
                && let Some(calibration) = self.source.saved_calibration()
            {
                recorder.keep_calibration(&calibration)?;
            }
            session.handle(match reading {
                Reading::Sample(sample) => Input::Gaze(sample),
                Reading::Event { t_us, event } => Input::Tracker { t_us, event },
            });
        }
        session.handle(Input::Frame { t_us });
        if let Some(request) = session.take_calibration_request() {
            let targets: Vec<_> =
                request.targets_px.iter().map(|&at_px| placement.monitor_fraction(at_px)).collect();
            self.source.calibrate(&targets, request.settle_s);
        }
        Ok(())
    }
}

impl Director for Live {
    fn open(&mut self, venue: &Venue, uploads: &Uploads) -> Result<(), StageError> {
        let header = &mut self.header;
        let mismatch = header.lab.as_ref().and_then(|lab| venue.mismatch(lab, self.source.info().monitor_px));
        if let Some(mismatch) = mismatch.filter(|_| header.tracker.is_some()) {
            return Err(StageError::Geometry(mismatch));
        }
        self.venue = venue.clone();
        self.streamer =
            header.protocol.roam.endless.then(|| Streamer::new(&header.protocol, uploads.clone()));
        let display = venue.display(header.lab.as_ref());
        if let Some(mut session) = self.stopped.take() {
            if display != header.display || (venue.refresh_hz - header.refresh_hz).abs() > 0.5 {
                let ([width, height], refresh_hz) = (header.display.size_px, header.refresh_hz);
                return Err(StageError::OtherDisplay(format!(
                    "{width} x {height} pixels at {refresh_hz:.0} Hz"
                )));
            }
            session.handle(Input::Resume { t_us: self.clock.now_us() });
            self.session = Some(session);
            return Ok(());
        }
        header.display = display;
        header.refresh_hz = venue.refresh_hz;
        header.machine = Some(Machine {
            os: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            gpu: venue.gpu.clone(),
            software_drawing: venue.software_drawing,
            full_screen: venue.size_px == venue.monitor_px,
            precise_keys: venue.precise_keys,
        });
        if let Some(folder) = &self.outputs.folder {
            let recorder = self
                .outputs
                .recorder
                .insert(Recorder::new(Logs::create(folder, header)?, Claim::new(folder)?));
            self.outputs.attachments.drain(..).try_for_each(|(name, bytes)| recorder.keep(&name, &bytes))?;
        }

        self.session = Some(Session::new(header.clone(), self.scenery.clone()));
        Ok(())
    }

    fn frame(
        &mut self,
        venue: &Venue,
        events: &[(i64, WindowEvent)],
    ) -> Result<Option<Shot<'_>>, StageError> {
        let Some(session) = &mut self.session else { return Ok(None) };
        // With one frame in flight, the swapchain frees an image when the last one goes to the display.
        let presented_us = self.clock.now_us();
        let mouse_is_gaze = self.header.gaze_source.kind == GazeKind::Mouse;
        let mouse_steers = !mouse_is_gaze && session.is_roaming();
        for &(t_us, event) in events {
            match event {
                WindowEvent::Key { key, down } if !(venue.resized && down) => {
                    session.handle(Input::Key { t_us, key, down })
                }
                WindowEvent::MouseMotion { counts } if mouse_steers => {
                    session.handle(Input::Look { t_us, counts })
                }
                WindowEvent::Focus { focused } => session.handle(Input::Focus { t_us, focused }),
                _ => {}
            }
        }
        if let Some(submitted_us) = self.submitted_us.take() {
            session.handle(Input::Presented { t_us: presented_us, submitted_us });
        }
        if let Some(streamer) = &mut self.streamer
            && let Some((middle, tree)) = streamer.poll(session.missing_tiles())?
        {
            session.handle_tiles(presented_us, middle, tree);
        }
        // This may wait, and so comes before the latch.
        self.outputs.take(session)?;
        self.marks.clear();
        if session.is_recording_eyes() {
            self.marks.push(overlay::recording_dot(venue.display(None)));
        }
        if venue.resized {
            return Ok(Some(Shot {
                page: Some(&RESIZED),
                marks: &self.marks,
                shows_pointer: true,
                ..Shot::default()
            }));
        }
        let display = self.header.display;
        self.latch(&venue.placement(display))?;

        let Some(session) = &self.session else { return Ok(None) };
        let mut shot = Shot { shows_pointer: mouse_is_gaze, holds_pointer: mouse_steers, ..Shot::default() };
        match session.screen() {
            Screen::Terrain(sight) => shot.terrain = Some(sight),
            Screen::Page(page) => {
                overlay::add_page(&mut self.marks, page, display, || {
                    self.header.tracker?.can_calibrate.then(|| self.source.head().unwrap_or_default())
                });
                shot.page = Some(page).filter(|page| !matches!(page, Page::Cross | Page::Target { .. }));
            }
            Screen::Closed => return Ok(None),
        }
        if self.header.photodiode {
            self.marks.push(overlay::photodiode_patch(display, shot.terrain.is_some()));
        }
        Ok(Some(Shot { marks: &self.marks, ..shot }))
    }

    fn submitted(&mut self) -> Result<(), StageError> {
        self.submitted_us = Some(self.clock.now_us());
        // The frame's gaze need not wait for the next one to be safe from a crash.
        self.session.iter_mut().try_for_each(|session| self.outputs.take(session))
    }

    fn close(&mut self) -> Result<(), StageError> {
        let Some(session) = &mut self.session else { return Ok(()) };
        session.handle(Input::Abort { t_us: self.clock.now_us() });
        self.outputs.take(session)?;
        Ok(self.outputs.recorder.iter_mut().try_for_each(Recorder::finish)?)
    }
}
