//! Writes sessions row by row, so that a test knows what is in them.

use std::path::Path;

use serde_json::json;
use terragaze_gaze::GazeState;
use terragaze_protocols::Protocol;
use terragaze_recording::*;

/// Names that look like numbers. The reference is known only by its scheme.
pub const COARSE: &str = "1";
pub const FULL: &str = "02";
pub const FRAME_US: i64 = 20_000;
const SAMPLE_US: i64 = 10_000;

pub fn protocol() -> Protocol {
    let protocol = json!({
        "title": "Made <b>up</b>",
        "pop_floor_deg": 0.05,
        "plan": { "least_completed_percent": 0 },
        "conditions": [
            { "name": COARSE, "scheme": { "distance": { "cell_deg": 1 } } },
            { "name": FULL, "scheme": { "reference": {} } },
        ],
        "paths": [{ "name": "loop", "route": { "seed": 1 } }],
        "steps": [
            { "each_condition": [
                { "flight": { "duration_s": 10 } },
                { "roam": { "duration_s": 10 } },
                { "rating": { "name": "quality", "question": "<script>good</script>?", "low": "no", "high": "yes" } },
            ] },
            { "same_different": { "contrasts": [[COARSE, FULL]], "repeats": 1, "clip_s": 1 } },
        ],
    });
    serde_json::from_value(protocol).unwrap()
}

pub struct MadeUp {
    pub header: Header,
    pub records: Vec<Record>,
    trial: u32,
    /// When the latest trial started, and when the next one will.
    pub start_us: i64,
    next_us: i64,
}

impl MadeUp {
    /// A tracked session in a measured lab.
    pub fn new(participant: &str, slot: u32) -> Self {
        Self::under(&protocol(), participant, slot)
    }

    pub fn under(protocol: &Protocol, participant: &str, slot: u32) -> Self {
        let source = GazeSource { kind: GazeKind::Tracked, detail: "made up".into() };
        let lab = json!({ "screen_mm": [597, 336], "distance_mm": 600, "display_delay_ms": 0, "tracker_delay_ms": 0 });
        let header = Header {
            lab: serde_json::from_value(lab).unwrap(),
            refresh_hz: 50.0,
            ..Header::new(participant, protocol, slot, "world".into(), source)
        };
        Self { header, records: Vec::new(), trial: 0, start_us: 0, next_us: 1_000_000 }
    }

    /// Ten seconds of terrain, of 1000 triangles when coarse and of 4000 in full.
    pub fn watch(&mut self, task: TaskKind, condition: &str, presses_s: &[f64]) -> &mut Self {
        self.begin(TrialRow { task, condition: condition.into(), ..TrialRow::default() }, 10_000_000);
        self.clip(1, condition, 500);
        for press_s in presses_s {
            let t_us = self.start_us + (press_s * 1e6).round() as i64;
            self.records.push(Record::Response(ResponseRow {
                trial: self.trial,
                t_us,
                ..ResponseRow::default()
            }));
        }
        self
    }

    pub fn flight(&mut self, condition: &str, presses_s: &[f64]) -> &mut Self {
        self.watch(TaskKind::Flight, condition, presses_s)
    }

    /// In the latest trial, at 50 frames a second.
    pub fn pop(&mut self, frame: u32, displacement_deg: f32) -> &mut Self {
        let presented_us = self.start_us + i64::from(frame) * FRAME_US;
        self.records.push(Record::Pop(PopRow {
            trial: self.trial,
            frame,
            presented_us,
            displacement_deg,
            ..PopRow::default()
        }));
        self
    }

    pub fn cut(&mut self, frame: u32, delivered: &str) -> &mut Self {
        self.records.push(Record::Cut(CutRow {
            trial: self.trial,
            frame,
            delivered: delivered.into(),
            requested: "9".into(),
        }));
        self
    }

    pub fn rate(&mut self, condition: &str, rating: u8) -> &mut Self {
        let row = TrialRow {
            task: TaskKind::Rating,
            condition: condition.into(),
            scale: Some("quality".into()),
            ..TrialRow::default()
        };
        self.begin(row, 2_000_000);
        self.answer(Response::Rating, Some(rating))
    }

    /// Of `pairs` such pairs, `said_different` are called different.
    pub fn pairs(&mut self, [first, second]: [&str; 2], said_different: u32, pairs: u32) -> &mut Self {
        for pair in 0..pairs {
            let row = TrialRow {
                task: TaskKind::SameDifferent,
                condition: first.into(),
                second_condition: Some(second.into()),
                contrast_a: Some(COARSE.into()),
                contrast_b: Some(FULL.into()),
                ..TrialRow::default()
            };
            self.begin(row, 3_000_000);
            self.clip(1, first, 5);
            self.clip(2, second, 5);
            self.answer(if pair < said_different { Response::Different } else { Response::Same }, None);
        }
        self
    }

    /// A forced choice in which the first clip is the degraded one.
    pub fn choose(&mut self, [first, second]: [&str; 2], correct: bool) -> &mut Self {
        let row = TrialRow {
            task: TaskKind::ForcedChoice,
            condition: first.into(),
            second_condition: Some(second.into()),
            contrast_a: Some(first.into()),
            contrast_b: Some(second.into()),
            degraded_clip: Some(1),
            correct: Some(correct),
            ..TrialRow::default()
        };
        self.begin(row, 3_000_000);
        self.answer(if correct { Response::First } else { Response::Second }, None)
    }

    /// The row of the latest trial.
    pub fn row(&mut self) -> &mut TrialRow {
        self.records
            .iter_mut()
            .rev()
            .find_map(|record| if let Record::Trial(row) = record { Some(row) } else { None })
            .unwrap()
    }

    pub fn end(&mut self, event: EventKind) -> &mut Self {
        self.records.push(Record::Event(EventRow::new(self.next_us, event)));
        self
    }

    pub fn save(&mut self, study: &Path) {
        self.end(EventKind::Finished).save_as(study, None);
    }

    /// Without an ending, in the participant's folder unless another is named.
    pub fn save_as(&mut self, study: &Path, folder: Option<&str>) {
        let folder = study.join(SESSIONS_FOLDER).join(folder.unwrap_or(&self.header.participant));
        let mut logs = Logs::create(&folder, &self.header, &[]).unwrap();
        logs.take(&mut self.records).unwrap();
        logs.flush().unwrap();
    }

    fn begin(&mut self, row: TrialRow, duration_us: i64) {
        self.trial += 1;
        self.start_us = self.next_us;
        let end_us = self.start_us + duration_us;
        self.records.push(Record::Trial(TrialRow {
            trial: self.trial,
            planned: self.trial,
            start_us: Some(self.start_us),
            end_us,
            ..row
        }));
        // The eyes are closed between trials, which must not count as loss.
        self.records.push(Record::Gaze(GazeRow { t_us: self.start_us - 500_000, ..GazeRow::default() }));
        self.next_us = end_us + 1_000_000;
    }

    fn clip(&mut self, clip: u8, condition: &str, frames: u32) {
        for frame in 0..frames {
            let presented_us = self.start_us + i64::from(clip - 1) * 1_000_000 + i64::from(frame) * FRAME_US;
            self.records.push(Record::Frame(FrameRow {
                trial: self.trial,
                frame: u32::from(clip - 1) * frames + frame,
                clip,
                condition: condition.into(),
                latch_us: presented_us - 9000,
                submitted_us: presented_us - 7000,
                presented_us,
                dropped: Some(0),
                gaze_state: Some(GazeState::Fixation),
                gaze_age_us: Some(4000),
                triangles: if condition == COARSE { 1000 } else { 4000 },
                ..FrameRow::default()
            }));
            for t_us in [presented_us, presented_us + SAMPLE_US] {
                self.records.push(Record::Gaze(GazeRow {
                    t_us,
                    right_x_px: Some(960.0),
                    right_y_px: Some(540.0),
                    ..GazeRow::default()
                }));
            }
        }
    }

    pub fn answer(&mut self, response: Response, rating: Option<u8>) -> &mut Self {
        let (trial, t_us) = (self.trial, self.row().end_us);
        self.records.push(Record::Response(ResponseRow {
            trial,
            t_us,
            response,
            rating,
            text: None,
            response_time_us: Some(750_000),
        }));
        self
    }
}
