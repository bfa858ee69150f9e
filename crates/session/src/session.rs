//! The state machine that takes a participant through a schedule.

use std::sync::Arc;

use glam::Vec2;
use terragaze_gaze::GazeFilter;
use terragaze_protocols::{Item, Key};
use terragaze_recording::{EventKind, EventRow, Header, Input, Record, Response, TrialStatus};

use crate::{
    Page, Scenery, Screen,
    clip::{Controls, Picture, Tick},
    trial::{Phase, RunningTrial},
};

/// So that a double press cannot skip instructions.
const SHORTEST_MESSAGE_US: i64 = 300_000;

pub struct Session {
    header: Header,
    scenery: Arc<Scenery>,
    filter: GazeFilter,
    controls: Controls,
    picture: Picture,
    activity: Activity,
    /// The item of the schedule that is under way, or comes next. An interrupted item starts again.
    item: usize,
    trials_started: u32,
    finished: bool,
    gaze_rows: u64,
    last_presented_us: Option<i64>,
    /// What is to be recorded; the driver takes it away.
    pub records: Vec<Record>,
}

enum Activity {
    /// The next frame starts the current item.
    Between,
    Message {
        page: Page,
        ready_us: i64,
        in_schedule: bool,
    },
    Trial(Box<RunningTrial>),
    Quitting(Page),
    Closed,
}

impl Session {
    pub fn new(header: Header, scenery: Arc<Scenery>) -> Self {
        Self {
            filter: GazeFilter::new(&header.protocol.gaze.filter, header.display),
            picture: Picture::new(&header, &scenery),
            header,
            scenery,
            controls: Controls::default(),
            activity: Activity::Between,
            item: 0,
            trials_started: 0,
            finished: false,
            gaze_rows: 0,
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

    pub fn is_roaming(&self) -> bool {
        matches!(&self.activity, Activity::Trial(trial) if matches!(&trial.phase, Phase::Clip(showing) if showing.roams()))
    }

    /// What the latest frame shows.
    pub fn screen(&self) -> Screen<'_> {
        match &self.activity {
            Activity::Between => Screen::Page(&Page::Cross),
            Activity::Message { page, .. } | Activity::Quitting(page) => Screen::Page(page),
            Activity::Trial(trial) => match &trial.phase {
                Phase::Blank { .. } | Phase::Ending => Screen::Page(&Page::Cross),
                Phase::Clip(_) => Screen::Terrain { view: &self.picture.view, draws: &self.picture.draws },
                Phase::Question { page, .. } => Screen::Page(page),
            },
            Activity::Closed => Screen::Closed,
        }
    }

    pub fn handle(&mut self, input: Input) {
        if matches!(self.activity, Activity::Closed) {
            return;
        }
        self.records.extend(input.to_row(self.gaze_rows).map(Record::Input));
        match input {
            Input::Gaze(sample) => {
                self.filter.push(&sample);
                self.records.push(Record::Gaze((&sample).into()));
                self.gaze_rows += 1;
            }
            Input::Frame { t_us } => self.frame(t_us),
            Input::Presented { t_us, submitted_us } => self.presented(t_us, submitted_us),
            // A key that is down already is the keyboard's auto-repeat.
            Input::Key { t_us, key, down: true } => {
                if self.controls.held.insert(key) {
                    self.press(key, t_us);
                }
            }
            Input::Key { key, down: false, .. } => _ = self.controls.held.remove(&key),
            Input::Look { counts, .. } => self.controls.mouse_counts += counts,
            Input::Focus { focused: true, .. } => {}
            Input::Focus { t_us, focused: false } => {
                self.controls.held.clear();
                if self.end_trial(TrialStatus::FocusLost, t_us) {
                    self.show_message(&self.header.protocol.texts.again.clone(), t_us, false);
                }
            }
            Input::Abort { t_us } => self.close(t_us),
        }
    }

    fn frame(&mut self, t_us: i64) {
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
            Activity::Trial(trial) => {
                trial.advance(&self.header, &self.scenery, t_us);
                if let Phase::Clip(showing) = &mut trial.phase {
                    let gaze = self.filter.estimate(t_us);
                    let tick = Tick {
                        t_us,
                        trial: trial.number,
                        frame: trial.frames,
                        gaze,
                        controls: &self.controls,
                    };
                    self.picture.compose(&self.scenery, showing, tick);
                    trial.frames += 1;
                }
            }
            _ => {}
        }
        self.controls.mouse_counts = Vec2::ZERO;
    }

    fn start_item(&mut self, t_us: i64) {
        let items = &self.header.schedule.items;
        match items.get(self.item).cloned() {
            Some(Item::Message { text, at_least_us }) => self.show_message(&text, t_us + at_least_us, true),
            Some(Item::Trial(trial)) => {
                let planned =
                    items[..=self.item].iter().filter(|item| matches!(item, Item::Trial(_))).count() as u32;
                self.trials_started += 1;
                let trial =
                    RunningTrial::new(&self.header.protocol, trial, planned, self.trials_started, t_us);
                self.activity = Activity::Trial(Box::new(trial));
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
        let dropped =
            self.last_presented_us.replace(t_us).filter(|_| refresh_hz > 0.0).map(|last_us| {
                (((t_us - last_us) as f64 / 1e6 * refresh_hz).round() as u32).saturating_sub(1)
            });
        self.picture.presented(submitted_us, t_us, dropped, &mut self.records);
        if let Activity::Trial(trial) = &mut self.activity
            && trial.presented(t_us)
        {
            self.end_trial(TrialStatus::Completed, t_us);
        }
    }

    fn press(&mut self, key: Key, t_us: i64) {
        let protocol = &self.header.protocol;
        match (&mut self.activity, key) {
            // On a QWERTZ keyboard, Y is in the place of Z.
            (Activity::Quitting(_), Key::Y | Key::Z) => self.close(t_us),
            (Activity::Quitting(_), Key::N | Key::Escape) => self.activity = Activity::Between,
            (_, Key::Escape) if self.finished => self.close(t_us),
            (_, Key::Escape) => {
                let page = Page::Quit { text: protocol.texts.quit.clone() };
                self.end_trial(TrialStatus::Interrupted, t_us);
                self.activity = Activity::Quitting(page);
            }
            (&mut Activity::Message { ready_us, in_schedule, .. }, _)
                if key == protocol.keys.next && t_us >= ready_us =>
            {
                self.item += usize::from(in_schedule);
                self.activity = Activity::Between;
            }
            (Activity::Trial(trial), _) => {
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

    /// Returns whether a trial was under way.
    fn end_trial(&mut self, status: TrialStatus, t_us: i64) -> bool {
        let Activity::Trial(trial) = &self.activity else { return false };
        self.records.push(Record::Trial(trial.row(status, t_us)));
        self.activity = Activity::Between;
        if status == TrialStatus::Completed {
            self.item += 1;
            self.finished =
                !self.header.schedule.items[self.item..].iter().any(|item| matches!(item, Item::Trial(_)));
            if self.finished {
                self.records.push(Record::Event(EventRow { t_us, event: EventKind::Finished }));
            }
        }
        true
    }

    fn close(&mut self, t_us: i64) {
        self.end_trial(TrialStatus::Interrupted, t_us);
        if !self.finished {
            self.records.push(Record::Event(EventRow { t_us, event: EventKind::Aborted }));
        }
        self.activity = Activity::Closed;
    }
}
