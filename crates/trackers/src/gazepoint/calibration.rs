//! Open Gaze's calibration. The server sets the pace, and we draw the targets.

use std::time::Duration;

use super::element::{Element, get, set, switch};
use crate::live::{CalibrationPlan, Feed};

/// How long the server measures at each target.
const MEASURE: Duration = Duration::from_millis(1250);
/// For the server to answer and to compute.
const SLACK: Duration = Duration::from_secs(8);

pub(super) struct Calibration {
    targets: usize,
}

impl Calibration {
    /// Also returns the commands that start it, and the longest that a step may take.
    pub fn start(plan: &CalibrationPlan) -> (Self, String, Duration) {
        let seconds = |id, time: Duration| set(id, &format!("VALUE=\"{:.3}\"", time.as_secs_f32()));
        let mut commands = set("CALIBRATE_CLEAR", "");
        for target in &plan.targets {
            commands += &set("CALIBRATE_ADDPOINT", &format!("X=\"{:.5}\" Y=\"{:.5}\"", target.x, target.y));
        }
        commands.extend([
            seconds("CALIBRATE_DELAY", plan.settle),
            seconds("CALIBRATE_TIMEOUT", MEASURE),
            switch("CALIBRATE_SHOW", false),
            switch("CALIBRATE_START", true),
        ]);
        (Self { targets: plan.targets.len() }, commands, plan.settle + MEASURE + SLACK)
    }

    pub fn stop_commands() -> String {
        switch("CALIBRATE_SHOW", false) + &switch("CALIBRATE_START", false) + &get("CALIBRATE_RESULT_SUMMARY")
    }

    /// Returns the outcome once there is one.
    pub fn follow(&self, element: &Element, feed: &mut Feed) -> Option<Result<(), String>> {
        match (element.tag, element.id()) {
            ("CAL", "CALIB_START_PT") => {
                let point =
                    element.number::<usize>("PT").filter(|point| (1..=self.targets).contains(point))?;
                feed.target(point - 1);
                None
            }
            ("CAL", "CALIB_RESULT") => Some(self.judge(element)),
            ("NACK", "CALIBRATE_RESULT_SUMMARY") => None,
            ("NACK", id) if id.starts_with("CALIBRATE_") => {
                Some(Err(format!("Gazepoint Control refused {id}")))
            }
            _ => None,
        }
    }

    /// The server reports no failure of its own. A few missed targets are left for validation to judge.
    fn judge(&self, result: &Element) -> Result<(), String> {
        let seen = (1..=self.targets)
            .filter(|n| result.flag(&format!("LV{n}")) || result.flag(&format!("RV{n}")))
            .count();
        if 2 * seen > self.targets {
            Ok(())
        } else {
            Err(format!("the tracker saw the eyes at only {seen} of {} targets", self.targets))
        }
    }
}
