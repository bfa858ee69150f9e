//! How the items of the agenda start and end.

use terragaze_protocols::Item;
use terragaze_recording::{EventKind, Record, TrialStatus};

use super::{Activity, PauseCause, Session};
use crate::{Page, agenda::Verdict, tracking::Tracking, trial::RunningTrial};

/// So that a double press cannot skip instructions.
const SHORTEST_MESSAGE_US: i64 = 300_000;

impl Session {
    pub(super) fn start_item(&mut self, t_us: i64) {
        let protocol = &self.header.protocol;
        if let Some(cause) = self.operator.pause {
            let texts = &protocol.texts;
            let text = if cause == PauseCause::Operator { &texts.paused } else { &texts.call_experimenter };
            self.activity = Activity::Paused(Page::message(&protocol.fill_keys(text)));
            return;
        }
        if self.awaits_consent {
            let [text, hint] =
                [&protocol.texts.consent, &protocol.texts.consent_keys].map(|text| protocol.fill_keys(text));
            self.activity = Activity::Consent(Page::Consent { text, hint });
            return;
        }
        let current = self.agenda.current().map(|index| (index, &self.header.schedule.items[index]));
        let trial = current.and_then(|(_, item)| item.trial());
        // Before any terrain, so that baking slows no flight.
        if trial.is_some_and(|trial| trial.task.clip().is_some()) && self.missing_tiles().is_some() {
            return;
        }
        // Presses would go to another window.
        if !self.focused && trial.is_some() {
            return self.show_message(&protocol.texts.unfocused.clone(), t_us, None);
        }
        if self
            .tracking
            .as_mut()
            .is_some_and(|tracking| tracking.precede(&self.header, current.map(|(_, item)| item)))
        {
            self.activity = Activity::Tracking;
            return self.watch_tracking(t_us);
        }
        match current {
            Some((index, Item::Message { text, at_least_us })) => {
                self.show_message(&text.clone(), t_us + at_least_us, Some(index));
            }
            Some((index, Item::Trial(_))) => self.start_trial(index, t_us),
            Some((index, &Item::Criterion { first_item, criterion })) => {
                match self.agenda.judge(index, first_item, criterion) {
                    Verdict::Passed => {}
                    Verdict::Again => {
                        self.note(EventKind::PracticeRepeated, t_us);
                        self.show_message(&self.header.protocol.texts.practice_again.clone(), t_us, None);
                    }
                    Verdict::Failed => self.pause(PauseCause::CriterionFailed, t_us),
                }
                self.note_if_finished(t_us);
            }
            None => self.close(t_us),
        }
    }

    pub(super) fn start_trial(&mut self, item: usize, t_us: i64) {
        let name = self.header.schedule.items[item].trial().and_then(|trial| trial.track.as_ref());
        let track = self.tracks.iter().find(|running| Some(&running.track.name) == name);
        let varied = track.map(|running| (running.track.clone(), running.next_value()));
        self.trials_started += 1;
        let trial =
            RunningTrial::new(&self.header, item, self.trials_started, varied, (t_us, self.stream.counts));
        self.activity = Activity::Trial(Box::new(trial));
    }

    pub(super) fn show_message(&mut self, text: &str, until_us: i64, item: Option<usize>) {
        let page = Page::message(&self.header.protocol.fill_keys(text));
        self.activity = Activity::Message { page, ready_us: until_us + SHORTEST_MESSAGE_US, item };
    }

    /// A calibration or check that is under way starts again later.
    pub(super) fn stop_tracking(&mut self) {
        if matches!(self.activity, Activity::Tracking) {
            self.tracking.iter_mut().for_each(Tracking::interrupt);
            self.activity = Activity::Between;
        }
    }

    /// Ends the trial under way, unless all its terrain has been seen.
    pub(super) fn stop_terrain(&mut self, status: TrialStatus, t_us: i64) {
        if self.running().is_some_and(|trial| !trial.only_awaits_answer()) {
            self.end_trial(status, t_us);
        }
    }

    /// Does nothing if no trial is under way.
    pub(super) fn end_trial(&mut self, status: TrialStatus, t_us: i64) {
        let trial = match std::mem::replace(&mut self.activity, Activity::Between) {
            Activity::Trial(trial) => trial,
            other => return self.activity = other,
        };
        match status {
            TrialStatus::Completed => self.complete(&trial, t_us),
            TrialStatus::Skipped => self.agenda.remove(trial.item),
            _ if status.is_spoiled() => {
                self.operator.spoiled += 1;
                self.agenda.spoil(&self.header.schedule, trial.item, self.header.protocol.most_repeats);
            }
            _ => {}
        }
        self.records.push(Record::Trial(trial.row(&self.header, status, t_us, self.stream.counts)));
        if trial.alarms && status == TrialStatus::Completed {
            self.pause(PauseCause::Unwell, t_us);
        }
        self.note_if_finished(t_us);
    }

    fn complete(&mut self, trial: &RunningTrial, t_us: i64) {
        self.agenda.complete(trial.item, trial.correct());
        self.operator.last_completed = Some(trial.item);
        self.records.extend(trial.results());
        let track =
            self.tracks.iter_mut().find(|running| Some(&running.track.name) == trial.trial.track.as_ref());
        if let (Some(track), Some(value), Some(correct)) = (track, trial.shown_value(), trial.correct()) {
            self.records.push(Record::Track(track.update(trial.item, trial.number, value, correct)));
        }
        if let Some(feedback) = trial.feedback(&self.header.protocol) {
            self.show_message(&feedback, t_us, None);
        }
    }

    fn note_if_finished(&mut self, t_us: i64) {
        let only_messages =
            self.agenda.coming(&self.header.schedule).all(|(_, item)| matches!(item, Item::Message { .. }));
        if only_messages && !std::mem::replace(&mut self.finished, true) {
            self.note(EventKind::Finished, t_us);
            self.tracking.iter_mut().for_each(|tracking| tracking.finish_trials(&self.header));
        }
    }
}
