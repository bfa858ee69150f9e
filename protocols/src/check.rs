//! Finds what makes a protocol impossible to run.

use std::{
    collections::HashMap,
    fmt::{self, Display},
    ops::RangeInclusive,
};

use serde::Serialize;
use terragaze_scene::Route;

use crate::{Key, Protocol, Scale, Step};

const MOST_TRIALS: u64 = 10_000;
const LONGEST_NAME: usize = 40;

/// Something wrong or doubtful, and where in the file it is.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Problem {
    pub place: String,
    pub message: String,
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}

/// Safe as a folder name, a CSV field and a spreadsheet cell.
pub fn is_plain_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().count() <= LONGEST_NAME
        && name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter))
}

pub(crate) fn nearest<'a>(unknown: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    known
        .map(|name| (strsim::jaro_winkler(&unknown.to_lowercase(), &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

#[derive(Default)]
pub(crate) struct Problems(pub Vec<Problem>);

impl Problems {
    pub fn add(&mut self, place: impl Display, message: impl Into<String>) {
        self.0.push(Problem { place: place.to_string(), message: message.into() });
    }

    pub fn within<T: PartialOrd + Display>(
        &mut self,
        place: impl Display,
        value: T,
        range: RangeInclusive<T>,
    ) {
        if !range.contains(&value) {
            self.add(
                place,
                format!("{value} is impossible; use a value from {} to {}", range.start(), range.end()),
            );
        }
    }

    fn name(&mut self, place: impl Display, name: &str) {
        if !is_plain_name(name) {
            self.add(
                place,
                format!(
                    "\"{name}\" cannot be a name; use up to {LONGEST_NAME} letters, digits, - and _, \
                     starting with a letter or digit"
                ),
            );
        }
    }

    fn distinct_names<'a>(&mut self, list: &str, names: impl Iterator<Item = &'a String>) {
        let mut seen = HashMap::new();
        for (index, name) in names.enumerate() {
            self.name(format!("{list}[{index}].name"), name);
            if let Some(first) = seen.insert(name.to_lowercase(), index) {
                self.add(
                    format!("{list}[{index}].name"),
                    format!("{list}[{first}] is called \"{name}\" too; rename one"),
                );
            }
        }
    }
}

impl Protocol {
    /// Empty for a protocol that can be run.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = Problems::default();
        if let Err(error) = self.world.validate() {
            problems.add(format!("world.{}", error.field), error.message);
        }
        self.look.check(&mut problems);
        self.gaze.check(&mut problems);
        problems.within("view.distance_m", self.view.distance_m, 50.0..=20_000.0);
        problems.within("view.guard_radius_m", self.view.guard_radius_m, 2.0..=100.0);
        problems.within("view.hysteresis", self.view.hysteresis, 0.0..=1.0);
        problems.within("roam.speed_m_per_s", self.roam.speed_m_per_s, 0.1..=200.0);
        problems.within("roam.turn_deg_per_s", self.roam.turn_deg_per_s, 1.0..=360.0);
        problems.within("roam.mouse_deg_per_count", self.roam.mouse_deg_per_count, 0.0..=2.0);
        problems.within("blank_s", self.blank_s, 0.1..=10.0);
        problems.within("longest_frame_s", self.longest_frame_s, 0.02..=3600.0);
        problems.within("most_repeats", self.most_repeats, 0..=100);
        problems.within("pop_floor_deg", self.pop_floor_deg, 0.0..=10.0);
        let [opens_s, closes_s] = self.response_window_s;
        problems.within("response_window_s[0]", opens_s, 0.0..=5.0);
        problems.within("response_window_s[1]", closes_s, (opens_s * 100.0 + 5.0).round() / 100.0..=10.0);
        if let Some(limit) =
            (self.roam.endless && problems.0.is_empty()).then(|| self.endless_limit()).flatten()
        {
            problems.add("roam.endless", limit);
        }
        self.check_conditions(&mut problems);
        self.check_paths(&mut problems);
        self.check_keys(&mut problems);

        let mut steps = StepCheck { protocol: self, problems, scales: HashMap::new() };
        let texts = serde_json::to_value(&self.texts).expect("texts are plain data");
        for (name, text) in texts.as_object().into_iter().flatten() {
            steps.check_text(format!("texts.{name}"), text.as_str().unwrap_or_default());
        }
        let trials = steps.check("steps", &self.steps, None);
        if trials == 0 || trials > MOST_TRIALS {
            steps
                .problems
                .add("steps", format!("they make {trials} trials; a session needs from 1 to {MOST_TRIALS}"));
        }
        steps.problems.0
    }

    fn check_conditions(&self, problems: &mut Problems) {
        if !(1..=24).contains(&self.conditions.len()) {
            problems.add("conditions", "list from 1 to 24 conditions");
        }
        problems.distinct_names("conditions", self.conditions.iter().map(|condition| &condition.name));
        for (index, condition) in self.conditions.iter().enumerate() {
            condition.check(&format!("conditions[{index}]"), problems);
        }
    }

    fn check_paths(&self, problems: &mut Problems) {
        if !(1..=100).contains(&self.paths.len()) {
            problems.add(
                "paths",
                "list from 1 to 100 paths, such as {\"name\": \"loop\", \"route\": {\"seed\": 1}}",
            );
        }
        problems.distinct_names("paths", self.paths.iter().map(|path| &path.name));
        for (index, path) in self.paths.iter().enumerate() {
            let place = |field: &str| format!("paths[{index}].{field}");
            problems.within(place("speed_m_per_s"), path.speed_m_per_s, 0.1..=200.0);
            problems.within(place("clearance_m"), path.clearance_m, self.view.guard_radius_m..=200.0);
            problems.within(place("pitch_deg"), path.pitch_deg, -89.0..=30.0);
            let Route::WaypointsM(points) = &path.route else { continue };
            let far_from_first =
                |point: &&[f32; 2]| (point[0] - points[0][0]).hypot(point[1] - points[0][1]) >= 32.0;
            if points.len() > 1000 || points.iter().filter(far_from_first).count() < 2 {
                problems.add(
                    place("route.waypoints_m"),
                    "list up to 1000 points, two or more of them 32 m or farther from the first",
                );
            }
            for (number, point) in points.iter().enumerate() {
                for (axis, size_m) in [self.world.size_m[0], self.world.size_m[2]].into_iter().enumerate() {
                    problems.within(
                        place(&format!("route.waypoints_m[{number}][{axis}]")),
                        point[axis],
                        0.0..=size_m as f32,
                    );
                }
            }
        }
    }

    fn check_keys(&self, problems: &mut Problems) {
        let keys = &self.keys;
        let mut refuse = |name: &str, clashes: bool, why: &str| {
            if clashes {
                problems.add(format!("keys.{name}"), format!("this key {why}; choose another"));
            }
        };
        for (name, key) in keys.named() {
            refuse(name, key == Key::Escape, "ends the session");
        }
        refuse("pop", Key::STEERING.contains(&keys.pop), "steers in free roam");
        refuse("different", keys.different == keys.same, "also means \"same\"");
        refuse(
            "next",
            keys.next == keys.pop,
            "also reports pops, so a late report would skip the next screen",
        );
        let chooses = keys.next.digit().is_some() || [Key::Left, Key::Right].contains(&keys.next);
        let decides = [Key::A, Key::C, Key::R].contains(&keys.next);
        refuse("next", decides, "is needed for calibration");
        refuse("next", chooses, "chooses a rating");
    }
}

struct StepCheck<'a> {
    protocol: &'a Protocol,
    problems: Problems,
    scales: HashMap<&'a str, &'a Scale>,
}

impl<'a> StepCheck<'a> {
    /// Returns the number of trials. `inside` is the enclosing step, if any.
    fn check(&mut self, list: &str, steps: &'a [Step], inside: Option<&Step>) -> u64 {
        let each = steps
            .iter()
            .enumerate()
            .map(|(index, step)| self.check_one(&format!("{list}[{index}]"), step, inside));
        each.fold(0, u64::saturating_add)
    }

    fn check_one(&mut self, place: &str, step: &'a Step, inside: Option<&Step>) -> u64 {
        match (step, inside) {
            (Step::Flight { .. } | Step::Roam { .. } | Step::Rating(_), None) => {
                self.problems
                    .add(place, "this step needs a condition; put it inside `each_condition` or `practice`");
            }
            (Step::EachCondition(_) | Step::Practice { .. }, Some(_))
            | (Step::SameDifferent { .. }, Some(Step::EachCondition(_))) => {
                self.problems
                    .add(place, "this step chooses its own conditions; move it out to the top level");
            }
            _ => {}
        }
        match step {
            Step::Message(text) => {
                self.check_text(format!("{place}.message"), text);
                0
            }
            Step::Break { at_least_s } => {
                self.problems.within(format!("{place}.break.at_least_s"), *at_least_s, 0.0..=3600.0);
                0
            }
            Step::Flight { duration_s } | Step::Roam { duration_s } => {
                let kind = if matches!(step, Step::Flight { .. }) { "flight" } else { "roam" };
                self.problems.within(format!("{place}.{kind}.duration_s"), *duration_s, 0.5..=3600.0);
                1
            }
            Step::Rating(scale) => {
                self.check_scale(&format!("{place}.rating"), scale);
                1
            }
            Step::SameDifferent { contrasts, repeats, clip_s, break_every } => {
                let place = format!("{place}.same_different");
                self.problems.within(format!("{place}.repeats"), *repeats, 1..=1000);
                self.problems.within(format!("{place}.clip_s"), *clip_s, 0.1..=120.0);
                self.problems.within(format!("{place}.break_every"), break_every.unwrap_or(1), 1..=10_000);
                self.check_contrasts(&format!("{place}.contrasts"), contrasts);
                contrasts.len() as u64 * 4 * u64::from(*repeats)
            }
            Step::EachCondition(steps) => {
                let trials = self.check(&format!("{place}.each_condition"), steps, Some(step));
                trials.saturating_mul(self.protocol.conditions.len() as u64)
            }
            Step::Practice { condition, steps } => {
                self.check_condition(format!("{place}.practice.condition"), condition);
                self.check(&format!("{place}.practice.steps"), steps, Some(step))
            }
        }
    }

    fn check_scale(&mut self, place: &str, scale: &'a Scale) {
        self.problems.name(format!("{place}.name"), &scale.name);
        self.problems.within(format!("{place}.points"), scale.points, 2..=9);
        self.check_text(format!("{place}.question"), &scale.question);
        if self.scales.insert(&scale.name, scale).is_some_and(|other| other != scale) {
            let message = "is another scale elsewhere, and the two would be averaged; make them the same, \
                           or rename one";
            self.problems.add(format!("{place}.name"), format!("\"{}\" {message}", scale.name));
        }
    }

    fn check_text(&mut self, place: String, text: &str) {
        let filled = self.protocol.fill_keys(text);
        let mut braced = filled.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        if let Some(word) = braced.find(|word| is_plain_name(word)) {
            self.problems.add(
                place,
                format!("{{{word}}} stands for no key; use {{pop}}, {{same}}, {{different}} or {{next}}"),
            );
        }
    }

    fn check_contrasts(&mut self, place: &str, contrasts: &[[String; 2]]) {
        if contrasts.is_empty() {
            self.problems.add(place, "list at least one pair of conditions");
        }
        for (index, [a, b]) in contrasts.iter().enumerate() {
            self.check_condition(format!("{place}[{index}][0]"), a);
            self.check_condition(format!("{place}[{index}][1]"), b);
            if a == b {
                self.problems.add(
                    format!("{place}[{index}]"),
                    "name two different conditions; same pairs are added for you",
                );
            } else if contrasts[..index].iter().any(|earlier| earlier.contains(a) && earlier.contains(b)) {
                self.problems.add(
                    format!("{place}[{index}]"),
                    "this pair is listed already, and both orders are shown; remove it",
                );
            }
        }
    }

    fn check_condition(&mut self, place: String, name: &str) {
        if self.protocol.condition(name).is_none() {
            let names = || self.protocol.conditions.iter().map(|condition| condition.name.as_str());
            let advice = match nearest(name, names()) {
                Some(suggestion) => format!("did you mean `{suggestion}`?"),
                None => format!("use one of {}", names().collect::<Vec<_>>().join(", ")),
            };
            self.problems.add(place, format!("no condition is called `{name}`; {advice}"));
        }
    }
}
