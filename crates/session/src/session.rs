//! The state machine that takes a participant through a schedule.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use terragaze_gaze::{Sample, TrackerEvent};
use terragaze_lod::Tree;
use terragaze_protocols::{Item, Key, Task, Trial};
use terragaze_recording::{EventKind, EventRow, FrameRow, Header, Input, Record, Response, TrialStatus};

use crate::{
    CalibrationRequest, Controls, Page, Scenery, Screen, StreamCounts, StreamWatch,
    pictures::Pictures,
    tracking::Tracking,
    trial::{Phase, RunningTrial},
};

/// So that a double press cannot skip instructions.
const SHORTEST_MESSAGE_US: i64 = 300_000;

pub struct Session {
    header: Header,
    scenery: Arc<Scenery>,
    stream: StreamWatch,
    /// Only with a real tracker.
    tracking: Option<Tracking>,
    controls: Controls,
    pictures: Pictures,
    activity: Activity,
    /// The item of the schedule that is under way, or comes next. An interrupted item starts again.
    item: usize,
    /// How often the current item has been spoiled.
    spoiled: u32,
    trials_started: u32,
    awaits_consent: bool,
    focused: bool,
    finished: bool,
    last_presented_us: Option<i64>,
    /// What is to be recorded; the driver takes it away.
    pub records: Vec<Record>,
}

enum Activity {
    /// The next frame starts the current item, or what must come before it.
    Between,
    Consent(Page),
    Tracking,
    Message {
        page: Page,
        ready_us: i64,
        in_schedule: bool,
    },
    Trial {
        trial: Box<RunningTrial>,
        began_us: i64,
        gaze_before: StreamCounts,
    },
    Quitting(Page),
    Closed,
}

impl Session {
    pub fn new(header: Header, scenery: Arc<Scenery>) -> Self {
        let gaze = &header.protocol.gaze;
        Self {
            stream: StreamWatch::new(header.tracker.and_then(|tracker| tracker.rate_hz), gaze.late_ms),
            tracking: header.tracker.map(Tracking::new),
            awaits_consent: header.tracker.is_some(),
            pictures: Pictures::new(&header, &scenery),
            header,
            scenery,
            controls: Controls::default(),
            activity: Activity::Between,
            item: 0,
            spoiled: 0,
            trials_started: 0,
            focused: true,
            finished: false,
            last_presented_us: None,
            records: vec![Record::Event(EventRow { t_us: 0, event: EventKind::Started })],
        }
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Whether every trial is done.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// Whether a participant's own gaze is being stored.
    pub fn is_recording_eyes(&self) -> bool {
        self.tracking.is_some() && !self.awaits_consent
    }

    pub fn is_roaming(&self) -> bool {
        let Activity::Trial { trial, .. } = &self.activity else { return false };
        matches!(&trial.phase, Phase::Clip(showing) if showing.roams())
    }

    pub fn gaze_counts(&self) -> StreamCounts {
        self.stream.counts
    }

    pub fn take_calibration_request(&mut self) -> Option<CalibrationRequest> {
        self.tracking.as_mut()?.request.take()
    }

    /// The middle tile of the square that the driver should bring: for the roam under way, or else the next.
    pub fn missing_tiles(&self) -> Option<IVec2> {
        if !self.header.protocol.roam.endless {
            return None;
        }
        let under_way = match &self.activity {
            Activity::Trial { trial, .. } => {
                if let Phase::Clip(showing) = &trial.phase {
                    showing.roamer_m()
                } else {
                    None
                }
            }
            _ => None,
        };
        let start_m = |item: &Item| match item {
            Item::Trial(Trial { task: Task::Roam(clip), .. }) => Some(self.scenery.pose(clip, 0).position_m),
            _ => None,
        };
        let idle =
            !matches!(&self.activity, Activity::Trial { trial, .. } if trial.trial.task.clip().is_some());
        let next = || self.header.schedule.items[self.item..].iter().find_map(start_m).filter(|_| idle);
        self.pictures.missing_square(under_way.or_else(next)?)
    }

    /// The way in for [`Input::Tiles`], which says only which tiles came.
    pub fn handle_tiles(&mut self, t_us: i64, middle: IVec2, tree: Arc<Tree>) {
        self.pictures.take_square(&self.header, tree);
        self.handle(Input::Tiles { t_us, middle });
    }

    /// What the latest frame shows.
    pub fn screen(&self) -> Screen<'_> {
        match (&self.activity, &self.tracking) {
            (Activity::Tracking, Some(tracking)) => Screen::Page(&tracking.page),
            (Activity::Between | Activity::Tracking, _) => Screen::Page(&Page::Cross),
            (Activity::Consent(page) | Activity::Message { page, .. } | Activity::Quitting(page), _) => {
                Screen::Page(page)
            }
            (Activity::Trial { trial, .. }, _) => match &trial.phase {
                Phase::Blank { .. } | Phase::Ending => Screen::Page(&Page::Cross),
                Phase::Clip(showing) => Screen::Terrain(&self.pictures.get(showing.roams()).sight),
                Phase::Question { page, .. } => Screen::Page(page),
            },
            (Activity::Closed, _) => Screen::Closed,
        }
    }

    pub fn handle(&mut self, input: Input) {
        if matches!(self.activity, Activity::Closed) && !matches!(input, Input::Resume { .. }) {
            return;
        }
        self.records.extend(input.to_row(self.stream.counts.samples.into()).map(Record::Input));
        match input {
            Input::Gaze(_) if self.awaits_consent => {}
            Input::Gaze(sample) => self.take_sample(&sample),
            Input::Frame { t_us } => self.frame(t_us),
            Input::Presented { t_us, submitted_us } => self.presented(t_us, submitted_us),
            // A key that is down already is the keyboard's auto-repeat.
            Input::Key { t_us, key, down: true } => {
                // Without a window manager, this is the only sign of having the keyboard.
                self.focused = true;
                if self.controls.held.insert(key) {
                    self.press(key, t_us);
                }
            }
            Input::Key { key, down: false, .. } => _ = self.controls.held.remove(&key),
            Input::Look { counts, .. } => self.controls.mouse_counts += counts,
            Input::Focus { focused: true, .. } => self.focused = true,
            Input::Focus { t_us, focused: false } => {
                self.focused = false;
                self.controls.held.clear();
                self.end_trial(TrialStatus::FocusLost, t_us);
            }
            Input::Tracker { t_us, event } => self.tracker_event(&event, t_us),
            Input::Tiles { .. } => {}
            Input::Resume { t_us } => self.resume(t_us),
            Input::Abort { t_us } => self.close(t_us),
        }
    }

    fn take_sample(&mut self, sample: &Sample) {
        self.pictures.feeds.iter_mut().for_each(|feed| feed.push(sample));
        self.stream.push(sample);
        if let Some(tracking) = &mut self.tracking {
            tracking.push(sample);
        }
        self.records.push(Record::Gaze(sample.into()));
    }

    fn tracker_event(&mut self, event: &TrackerEvent, t_us: i64) {
        let Some(tracking) = &mut self.tracking else { return };
        tracking.event(&self.header, event, t_us);
        match (event, &self.activity) {
            (TrackerEvent::Gap { .. }, _) if !self.awaits_consent => self.stream.report_gap(),
            (TrackerEvent::Disconnected { .. }, Activity::Trial { trial, .. }) if trial.needs_gaze() => {
                self.end_trial(TrialStatus::Disconnected, t_us);
            }
            _ => {}
        }
    }

    fn frame(&mut self, t_us: i64) {
        self.pictures.feeds.iter_mut().for_each(|feed| feed.advance(t_us));
        self.watch_tracking(t_us);
        self.advance_trial(t_us);
        if matches!(self.activity, Activity::Between) {
            self.start_item(t_us);
        }
        let protocol = &self.header.protocol;
        match &mut self.activity {
            Activity::Message { page: Page::Message { hint: hint @ None, .. }, ready_us, .. }
                if t_us >= *ready_us =>
            {
                *hint = Some(protocol.fill_keys(&protocol.texts.next));
            }
            Activity::Trial { trial, .. } => {
                if let Phase::Clip(showing) = &mut trial.phase {
                    let row = FrameRow {
                        trial: trial.number,
                        frame: trial.frames,
                        latch_us: t_us,
                        ..FrameRow::default()
                    };
                    self.pictures.compose(&self.scenery, showing, &self.controls, row);
                    trial.frames += 1;
                }
            }
            _ => {}
        }
        self.controls.mouse_counts = Vec2::ZERO;
    }

    /// As the last of a trial's terrain goes, its gaze is judged as a whole.
    fn advance_trial(&mut self, t_us: i64) {
        let Activity::Trial { trial, began_us, gaze_before } = &mut self.activity else { return };
        let needed_gaze = trial.needs_gaze();
        trial.advance(&self.header, &self.scenery, t_us);
        if let (true, Some(tracking), Some(tracker)) =
            (needed_gaze && !trial.needs_gaze(), &mut self.tracking, self.header.tracker)
            && (self.stream.counts - *gaze_before).loss_percent(tracker.rate_hz, t_us - *began_us)
                > self.header.protocol.gaze.max_trial_loss_percent
        {
            tracking.lose_eyes();
            self.end_trial(TrialStatus::GazeLost, t_us);
        }
    }

    /// Moves a calibration or check on, or stops a trial whose gaze is gone. One rule holds for all schemes.
    fn watch_tracking(&mut self, t_us: i64) {
        let Some(tracking) = &mut self.tracking else { return };
        match &self.activity {
            Activity::Tracking => {
                tracking.frame(&self.header, self.stream.seen_us, t_us, &mut self.records);
                if !tracking.is_busy() {
                    self.activity = Activity::Between;
                }
            }
            Activity::Trial { trial, began_us, .. } if trial.needs_gaze() => {
                let unseen_us = t_us - self.stream.seen_us.unwrap_or(0).max(*began_us);
                if unseen_us as f64 > self.header.protocol.gaze.longest_loss_s * 1e6 {
                    tracking.lose_eyes();
                    self.end_trial(TrialStatus::GazeLost, t_us);
                }
            }
            _ => {}
        }
    }

    fn start_item(&mut self, t_us: i64) {
        let (protocol, items) = (&self.header.protocol, &self.header.schedule.items);
        if self.awaits_consent {
            let (text, hint) = (protocol.texts.consent.clone(), protocol.texts.consent_keys.clone());
            self.activity = Activity::Consent(Page::Consent { text, hint });
            return;
        }
        // Before any terrain, so that baking slows no flight.
        if matches!(items.get(self.item), Some(Item::Trial(trial)) if trial.task.clip().is_some())
            && self.missing_tiles().is_some()
        {
            return;
        }
        // Presses would go to another window.
        if !self.focused && matches!(items.get(self.item), Some(Item::Trial(_))) {
            return self.show_message(&protocol.texts.unfocused.clone(), t_us, false);
        }
        if self.tracking.as_mut().is_some_and(|tracking| tracking.precede(&self.header, items.get(self.item)))
        {
            self.activity = Activity::Tracking;
            return self.watch_tracking(t_us);
        }
        match items.get(self.item).cloned() {
            Some(Item::Message { text, at_least_us }) => self.show_message(&text, t_us + at_least_us, true),
            Some(Item::Trial(trial)) => {
                let planned =
                    items[..=self.item].iter().filter(|item| matches!(item, Item::Trial(_))).count() as u32;
                self.trials_started += 1;
                let trial = Box::new(RunningTrial::new(protocol, trial, planned, self.trials_started, t_us));
                self.activity = Activity::Trial { trial, began_us: t_us, gaze_before: self.stream.counts };
            }
            None => self.close(t_us),
        }
    }

    fn show_message(&mut self, text: &str, until_us: i64, in_schedule: bool) {
        let page = Page::Message { text: self.header.protocol.fill_keys(text), hint: None };
        self.activity = Activity::Message { page, ready_us: until_us + SHORTEST_MESSAGE_US, in_schedule };
    }

    fn presented(&mut self, t_us: i64, submitted_us: i64) {
        let refresh_hz = self.header.refresh_hz;
        let refreshes = |last_us: i64| ((t_us - last_us) as f64 / 1e6 * refresh_hz).round() as u32;
        let last_us = self.last_presented_us.replace(t_us);
        let stalled = last_us
            .is_some_and(|last_us| (t_us - last_us) as f64 > self.header.protocol.longest_frame_s * 1e6);
        let dropped =
            last_us.filter(|_| refresh_hz > 0.0).map(|last_us| refreshes(last_us).saturating_sub(1));
        self.pictures.log.presented(submitted_us, t_us, dropped, &mut self.records);
        let Activity::Trial { trial, .. } = &mut self.activity else { return };
        if stalled && trial.is_showing() {
            self.end_trial(TrialStatus::Stalled, t_us);
        } else if trial.presented(t_us) {
            self.end_trial(TrialStatus::Completed, t_us);
        }
    }

    fn press(&mut self, key: Key, t_us: i64) {
        let protocol = &self.header.protocol;
        match (&mut self.activity, key) {
            (Activity::Quitting(_), _) if key.means_yes() => self.close(t_us),
            (Activity::Quitting(_), Key::N | Key::Escape) => self.activity = Activity::Between,
            (_, Key::Escape) if self.finished => self.close(t_us),
            (_, Key::Escape) => {
                let page = Page::Quit { text: protocol.texts.quit.clone() };
                self.tracking.iter_mut().for_each(Tracking::interrupt);
                self.end_trial(TrialStatus::Interrupted, t_us);
                self.activity = Activity::Quitting(page);
            }
            (Activity::Consent(_), _) if key.means_yes() => {
                self.note(EventKind::Consented, t_us);
                (self.awaits_consent, self.activity) = (false, Activity::Between);
            }
            (Activity::Consent(_), Key::N) => {
                self.note(EventKind::Declined, t_us);
                self.close(t_us);
            }
            (Activity::Tracking, _) => {
                self.tracking
                    .iter_mut()
                    .for_each(|tracking| tracking.press(&self.header, key, t_us, &mut self.records));
            }
            (&mut Activity::Message { ready_us, in_schedule, .. }, _)
                if key == protocol.keys.next && t_us >= ready_us =>
            {
                self.item += usize::from(in_schedule);
                self.activity = Activity::Between;
            }
            (Activity::Trial { trial, .. }, _) => {
                let Some(row) = trial.press(protocol, key, t_us) else { return };
                let answers = row.response != Response::Pop;
                self.records.push(Record::Response(row));
                if answers {
                    self.end_trial(TrialStatus::Completed, t_us);
                }
            }
            _ => {}
        }
    }

    /// Does nothing if no trial is under way.
    fn end_trial(&mut self, status: TrialStatus, t_us: i64) {
        let Activity::Trial { trial, gaze_before, .. } = &self.activity else { return };
        self.records.push(Record::Trial(trial.row(status, t_us, self.stream.counts - *gaze_before)));
        self.activity = Activity::Between;
        self.spoiled += u32::from(matches!(status, TrialStatus::Stalled | TrialStatus::GazeLost));
        if status == TrialStatus::Completed || self.spoiled > self.header.protocol.most_repeats {
            (self.item, self.spoiled) = (self.item + 1, 0);
            self.finished =
                !self.header.schedule.items[self.item..].iter().any(|item| matches!(item, Item::Trial(_)));
            if self.finished {
                self.note(EventKind::Finished, t_us);
                self.tracking.iter_mut().for_each(|tracking| tracking.finish_trials(&self.header));
            }
        }
    }

    fn resume(&mut self, t_us: i64) {
        let stopped_us = self.last_presented_us.take().unwrap_or(t_us);
        self.end_trial(TrialStatus::Interrupted, stopped_us);
        self.note(EventKind::Resumed, t_us);
        self.pictures.start_again();
        self.tracking.iter_mut().for_each(Tracking::start_again);
        (self.controls, self.focused, self.awaits_consent) =
            (Controls::default(), true, self.tracking.is_some());
        self.show_message(&self.header.protocol.texts.resumed.clone(), t_us, false);
    }

    /// The time of the last frame.
    pub fn last_presented_us(&self) -> i64 {
        self.last_presented_us.unwrap_or(0)
    }

    fn close(&mut self, t_us: i64) {
        self.end_trial(TrialStatus::Interrupted, t_us);
        if !self.finished {
            self.note(EventKind::Aborted, t_us);
        }
        self.activity = Activity::Closed;
    }

    fn note(&mut self, event: EventKind, t_us: i64) {
        self.records.push(Record::Event(EventRow { t_us, event }));
    }
}
