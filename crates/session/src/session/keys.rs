//! What a key does on each screen.

use terragaze_protocols::Key;
use terragaze_recording::{EventKind, Record, TrialStatus};

use super::{Activity, Session};
use crate::{Page, trial::Pressed};

impl Session {
    pub(super) fn key_down(&mut self, key: Key, t_us: i64) {
        // Without a window manager, a key is the only sign of having the keyboard. It must not answer a question
        // that was covered.
        let was_covered = !std::mem::replace(&mut self.focused, true) && self.running().is_some();
        // A key that is down already is the keyboard's auto-repeat.
        if self.controls.held.insert(key) && !was_covered {
            self.press(key, t_us);
        }
    }

    pub(super) fn type_letter(&mut self, letter: char) {
        if let (Activity::Trial(trial), None) = (&mut self.activity, &self.quit_page) {
            trial.type_letter(letter);
        }
    }

    fn press(&mut self, key: Key, t_us: i64) {
        if self.quit_page.is_some() {
            match key {
                Key::N | Key::Escape => self.quit_page = None,
                _ if key.means_yes() => self.close(t_us),
                _ => {}
            }
            return;
        }
        let protocol = &self.header.protocol;
        match (&mut self.activity, key) {
            (_, Key::F1) => self.toggle_console(t_us),
            (_, Key::Escape) if self.finished => self.close(t_us),
            (_, Key::Escape) => {
                self.quit_page = Some(Page::Quit { text: protocol.fill_keys(&protocol.texts.quit) });
                self.stop_tracking();
                self.stop_terrain(TrialStatus::Interrupted, t_us);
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
            (&mut Activity::Message { ready_us, item, .. }, _)
                if key == protocol.keys.next && t_us >= ready_us =>
            {
                item.into_iter().for_each(|item| self.agenda.remove(item));
                self.activity = Activity::Between;
            }
            (Activity::Trial(trial), _) => match trial.press(&self.header, key, t_us) {
                Some(Pressed::Pop(row)) => self.records.push(Record::Response(row)),
                Some(Pressed::LastAnswer) => self.end_trial(TrialStatus::Completed, t_us),
                None => {}
            },
            _ => {}
        }
    }
}
