//! Finds design flaws in a protocol that can be run.

use crate::{Condition, Degradation, Problem, Protocol, Task, check::Problems};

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
        if schedule.trials().all(|trial| trial.practice) {
            warnings.add("steps", "there is only practice, so nothing will be analysed");
        }
        let mut seen = None;
        for trial in schedule.trials() {
            match &trial.task {
                Task::Rating(scale) if seen != Some(&trial.condition) => {
                    warnings.add(
                        "steps",
                        format!(
                            "`{}` is rated without a flight or roam in its condition before it",
                            scale.name
                        ),
                    );
                    break;
                }
                Task::Flight(_) | Task::Roam(_) => seen = Some(&trial.condition),
                _ => {}
            }
        }
        if self.paths.len() == 1 {
            warnings.add("paths", "with one path, a result may hold for that scenery alone");
        }
        if self.view.hysteresis == 0.0 {
            warnings.add("view.hysteresis", "without hysteresis, tracker noise shows as popping");
        }
        if !self.conditions.iter().any(Condition::is_baseline) {
            warnings.add(
                "conditions",
                "without an unblurred reference, presses cannot be set against false alarms",
            );
        }
        for (index, condition) in self.conditions.iter().enumerate() {
            let uses_gaze = condition.scheme.uses_gaze()
                || condition.blur.is_some()
                || condition.only_in_saccades.is_some();
            if !uses_gaze && condition.degrade_gaze != Degradation::default() {
                warnings
                    .add(format!("conditions[{index}].degrade_gaze"), "nothing in this condition uses gaze");
            }
            if condition.only_in_saccades.is_some() && condition.degrade_gaze.noise_deg > 0.2 {
                warnings.add(
                    format!("conditions[{index}].degrade_gaze"),
                    "this much noise hides most saccades, so levels will change mainly in blinks",
                );
            }
            if let Some(twin) = self.conditions[..index]
                .iter()
                .find(|other| **other == Condition { name: other.name.clone(), ..condition.clone() })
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
