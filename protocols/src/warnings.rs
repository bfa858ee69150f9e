//! Finds design flaws in a protocol that can be run.

use terragaze_lod::Scheme;

use crate::{Problem, Protocol, Task, check::Problems};

const LONGEST_SESSION_MIN: f64 = 60.0;
const FEWEST_PAIRS_PER_CONTRAST: usize = 20;

impl Protocol {
    pub fn warnings(&self) -> Vec<Problem> {
        let mut warnings = Problems::default();
        let schedule = self.schedule(1);
        let minutes = schedule.duration_s(self) / 60.0;
        if minutes > LONGEST_SESSION_MIN {
            warnings.add(
                "steps",
                format!("a session takes about {minutes:.0} minutes, and tired participants miss pops"),
            );
        }
        if !schedule.trials().any(|trial| trial.practice) {
            warnings.add("steps", "there is no practice, so learning falls on the first condition");
        }
        if self.paths.len() == 1 {
            warnings.add("paths", "with one path, a result may hold for that scenery alone");
        }
        if self.view.hysteresis == 0.0 {
            warnings.add("view.hysteresis", "without hysteresis, tracker noise shows as popping");
        }
        if !self.conditions.iter().any(|condition| matches!(condition.scheme, Scheme::Reference { .. })) {
            warnings.add("conditions", "without a reference, presses cannot be set against false alarms");
        }
        for (index, condition) in self.conditions.iter().enumerate() {
            if let Some(twin) = self.conditions[..index].iter().find(|other| other.scheme == condition.scheme)
            {
                warnings
                    .add(format!("conditions[{index}]"), format!("it draws exactly as `{}` does", twin.name));
            }
        }
        let contrasts: Vec<_> = schedule
            .trials()
            .filter(|trial| !trial.practice)
            .filter_map(|trial| {
                if let Task::SameDifferent { contrast, .. } = &trial.task { Some(contrast) } else { None }
            })
            .collect();
        let pairs_of = |contrast| contrasts.iter().filter(|&other| other == contrast).count();
        if let Some(pairs) =
            contrasts.iter().map(pairs_of).min().filter(|&pairs| pairs < FEWEST_PAIRS_PER_CONTRAST)
        {
            warnings.add(
                "steps",
                format!("a contrast has only {pairs} pairs, too few for one participant's sensitivity"),
            );
        }
        warnings.0
    }
}
