//! The operator's orders, a full disk, and the queueing of spoiled trials.

use serde_json::json;
use terragaze_protocols::Key;
use terragaze_recording::{Action, EventKind, Input, Record, TrialStatus::*};
use terragaze_session::Page;

use crate::{Script, tasks::choices};

impl Script {
    pub fn order(&mut self, action: Action) {
        self.session.handle(Input::Operator { t_us: self.t_us, action });
    }

    fn of_choices() -> Self {
        Self::of(json!([choices("forced_choice", 2, json!({})), { "message": "Bye" }]))
    }

    fn until_terrain(&mut self) {
        self.until(|script| script.page().is_none());
    }
}

#[test]
fn a_spoiled_pair_goes_to_the_end_of_its_list_and_only_so_often() {
    let mut script = Script::of_choices();
    let lose_focus = |script: &mut Script| {
        script.until_terrain();
        [false, true]
            .into_iter()
            .for_each(|focused| script.session.handle(Input::Focus { t_us: script.t_us, focused }));
    };
    lose_focus(&mut script);
    (0..3).for_each(|_| script.choose(true));
    (0..2).for_each(|_| lose_focus(&mut script));
    assert_eq!(
        script.statuses(),
        [(1, FocusLost), (2, Completed), (3, Completed), (4, Completed), (1, FocusLost), (1, FocusLost)]
    );
    assert!(script.session.is_finished());
    assert_eq!(script.read(), "Bye");
}

#[test]
fn a_question_outlasts_lost_focus_but_takes_no_key_while_it_is_covered() {
    let mut script = Script::of_choices();
    script.until(|script| matches!(script.page(), Some(Page::Pair { .. })));
    script.session.handle(Input::Focus { t_us: script.t_us, focused: false });
    script.wait(0.1);
    assert!(script.page().unwrap().texts().0.contains("Another window"));
    script.tap(Key::F);
    assert_eq!(script.statuses(), []);
    script.choose(true);
    assert_eq!(script.statuses(), [(1, Completed)]);
}

#[test]
fn a_pause_waits_for_the_trial_and_every_order_is_recorded() {
    let mut script = Script::of_choices();
    script.until_terrain();
    script.order(Action::Pause);
    script.choose(true);
    script.wait(3.0);
    script.tap(Key::Enter);
    script.order(Action::Note("=sneezed\ntwice".into()));
    script.order(Action::RepeatLast);
    script.wait(0.1);
    assert!(script.session.is_paused());
    script.order(Action::Continue);
    script.read();
    script.until_terrain();
    script.order(Action::Repeat);
    script.choose(true);
    script.order(Action::Skip);
    script.until_terrain();
    script.order(Action::Skip);
    script.choose(true);

    assert_eq!(
        script.statuses(),
        [(1, Completed), (1, Repeated), (1, Completed), (2, Skipped), (3, Skipped), (4, Completed)]
    );
    use EventKind::*;
    let events: Vec<_> = rows!(script, Event).iter().map(|row| row.event).collect();
    assert_eq!(
        events,
        [Started, Paused, Note, RepeatOrdered, Continued, RepeatOrdered, SkipOrdered, SkipOrdered, Finished]
    );
    assert_eq!(rows!(script, Event)[2].detail.as_deref(), Some("'=sneezed twice"));
}

#[test]
fn repeating_the_last_trial_takes_its_answer_out_of_the_track() {
    let track = json!({ "name": "t", "task": { "forced_choice": ["gaze", "reference"] }, "varies": "scheme.doubling_deg",
        "easiest": 0.2, "hardest": 20, "trials": 9, "procedure": { "staircase": { "down": 1, "up": 1 } } });
    let mut script = Script::of(json!([{ "adaptive": { "clip_s": 0.1, "tracks": [track] } }]));
    (0..2).for_each(|_| script.choose(true));
    script.order(Action::RepeatLast);
    script.choose(true);
    assert_eq!(rows!(script, Track).iter().map(|row| row.value).collect::<Vec<_>>(), [0.2, 0.6325, 0.6325]);
}

#[test]
fn a_full_disk_pauses_until_there_is_room_and_the_console_key_alone_goes_on() {
    let mut script = Script::of_choices();
    script.until_terrain();
    script.session.handle(Input::Disk { t_us: script.t_us, full: true });
    script.choose(true);
    script.wait(1.0);
    (0..2).for_each(|_| script.tap(Key::F1));
    script.session.handle(Input::Disk { t_us: script.t_us, full: false });
    script.wait(1.0);
    assert!(script.session.calls_console());
    script.tap(Key::F1);
    script.read();
    script.choose(true);
    assert_eq!(script.statuses(), [(1, Completed), (2, Completed)]);
}
