//! Factors, and the protocol that one participant gets once they are crossed and assigned.

use std::{collections::BTreeMap, path::Path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Condition, Problem, Protocol, Step, Textures, check::Problems, with_setting};

const MOST_GROUPS: usize = 64;
pub(crate) const MOST_CONDITIONS: usize = 64;
/// The key in a crossed condition's `levels` that names the condition it was made from.
const BASE: &str = "condition";
const CONDITION_SETTINGS: [&str; 5] = ["scheme", "transition", "only_in_saccades", "blur", "degrade_gaze"];
const GROUP_SETTINGS: [&str; 7] = ["look", "view", "roam", "texts", "keys", "blank_s", "gaze"];

/// Varies some settings, crossed with the conditions and with every other factor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Factor {
    pub name: String,
    /// Gives each participant one level. Otherwise each condition becomes one for every level, as `gaze-morph`.
    #[serde(default)]
    pub between: bool,
    /// The conditions that it changes. By default all but the references.
    #[serde(default)]
    pub conditions: Option<Vec<String>>,
    pub levels: Vec<Level>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Level {
    pub name: String,
    /// Settings by their paths: of a condition, as `degrade_gaze.latency_ms`, or between participants also of
    /// the protocol, as `look.textured`.
    #[serde(default)]
    pub set: Map<String, Value>,
}

fn root(path: &str) -> &str {
    path.split('.').next().unwrap_or_default()
}

impl Factor {
    fn changes(&self, condition: &Condition) -> bool {
        match &self.conditions {
            Some(names) => names.iter().any(|name| condition.answers_to(name)),
            None => !condition.is_reference(),
        }
    }
}

impl Level {
    fn applied_to(&self, condition: &Condition) -> Result<Condition, String> {
        let mut settings = self.set.iter().filter(|(path, _)| CONDITION_SETTINGS.contains(&root(path)));
        settings.try_fold(condition.clone(), |changed, (path, value)| {
            with_setting(&changed, path, value)
                .map_err(|cause| format!("`{path}` of `{}`: {cause}", condition.name))
        })
    }
}

impl Condition {
    /// By its own name, or by that of the condition that it was crossed from.
    fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.levels.get(BASE).is_some_and(|base| base == name)
    }

    fn has_levels_of(&self, other: &Self) -> bool {
        let agrees = |(factor, level): (&String, &String)| {
            other.levels.get(factor).is_none_or(|theirs| theirs == level)
        };
        self.levels.iter().filter(|(factor, _)| *factor != BASE).all(agrees)
    }
}

impl Protocol {
    /// The combinations of the levels of the factors between participants.
    pub fn group_count(&self) -> usize {
        let between = self.factors.iter().filter(|factor| factor.between);
        between.fold(1, |count, factor| factor.levels.len().saturating_mul(count))
    }

    /// Each factor between participants, with the level that this place in the plan gets.
    pub fn groups(&self, slot: u32) -> BTreeMap<String, String> {
        let assigned = self.factors.iter().zip(self.assigned_levels(slot));
        assigned
            .filter_map(|(factor, level)| Some((factor.name.clone(), factor.levels[level?].name.clone())))
            .collect()
    }

    fn assigned_levels(&self, slot: u32) -> impl Iterator<Item = Option<usize>> {
        let mut rest = slot as usize - 1;
        self.factors.iter().map(move |factor| {
            let count = factor.between.then_some(factor.levels.len())?;
            let level = rest % count;
            rest /= count;
            Some(level)
        })
    }

    /// What the participant in this place gets: a protocol with no factors left. It must have passed its checks.
    pub fn resolved(&self, slot: u32) -> Self {
        self.try_resolving(slot).expect("the factors were checked")
    }

    pub(crate) fn try_resolving(&self, slot: u32) -> Result<Self, Problem> {
        let mut resolved = Self { factors: Vec::new(), ..self.clone() };
        for ((factor, assigned), index) in self.factors.iter().zip(self.assigned_levels(slot)).zip(0..) {
            let problem = |level: usize| {
                move |message| Problem { place: format!("factors[{index}].levels[{level}].set"), message }
            };
            let levels = assigned.map_or(0..factor.levels.len(), |level| level..level + 1);
            let sets_conditions =
                |level: &Level| level.set.keys().any(|path| CONDITION_SETTINGS.contains(&root(path)));
            if (!factor.between || factor.levels.iter().any(sets_conditions))
                && !resolved.conditions.iter().any(|condition| factor.changes(condition))
            {
                let message =
                    "it changes no condition; references are left alone unless its `conditions` lists them";
                return Err(Problem { place: format!("factors[{index}]"), message: message.into() });
            }
            let mut conditions = Vec::new();
            for condition in &resolved.conditions {
                if !factor.changes(condition) {
                    conditions.push(condition.clone());
                    continue;
                }
                for number in levels.clone() {
                    let level = &factor.levels[number];
                    let mut changed = level.applied_to(condition).map_err(problem(number))?;
                    if !factor.between {
                        changed.levels.entry(BASE.into()).or_insert_with(|| condition.name.clone());
                        changed.levels.insert(factor.name.clone(), level.name.clone());
                        changed.name = format!("{}-{}", condition.name, level.name);
                    }
                    conditions.push(changed);
                }
            }
            if conditions.len() > MOST_CONDITIONS {
                let message = format!("they make more than {MOST_CONDITIONS} conditions");
                return Err(Problem { place: "factors".into(), message });
            }
            resolved.conditions = conditions;
            for number in assigned.into_iter() {
                for (path, value) in &factor.levels[number].set {
                    if GROUP_SETTINGS.contains(&root(path)) {
                        resolved = with_setting(&resolved, path, value)
                            .map_err(|cause| problem(number)(format!("`{path}`: {cause}")))?;
                    }
                }
            }
        }
        spell_out(&resolved.conditions, &mut resolved.steps);
        Ok(resolved)
    }

    /// Gives each level that names a texture the hash of its file.
    pub(crate) fn hash_levels_textures(&mut self, study: &Path, problems: &mut Problems) {
        let base = self.clone();
        for level in self.factors.iter_mut().flat_map(|factor| &mut factor.levels) {
            let mut settings = level.set.iter().filter(|(path, _)| root(path) == "look");
            let changed =
                settings.try_fold(base.clone(), |changed, (path, value)| with_setting(&changed, path, value));
            let Ok(Self { mut look, .. }) = changed else { continue };
            look.hash_textures(study, problems);
            for (texture, material) in look.textures.files().into_iter().zip(Textures::MATERIALS) {
                let place = format!("look.textures.{material}");
                if let Some(texture) = texture
                    && level.set.keys().any(|path| path.starts_with(&place) || place.starts_with(path))
                {
                    level.set.insert(format!("{place}.hash"), texture.hash.clone().into());
                }
            }
        }
    }

    /// What has to hold before the factors can be resolved.
    pub(crate) fn check_factors(&self, problems: &mut Problems) {
        problems.distinct_names("factors", self.factors.iter().map(|factor| &factor.name));
        if self.group_count() > MOST_GROUPS {
            problems.add("factors", format!("they make more than {MOST_GROUPS} groups of participants"));
        }
        for (index, factor) in self.factors.iter().enumerate() {
            let place = format!("factors[{index}]");
            if factor.name == BASE {
                problems.add(format!("{place}.name"), "the conditions go by this name; choose another");
            }
            if !(2..=MOST_CONDITIONS).contains(&factor.levels.len()) {
                problems.add(format!("{place}.levels"), format!("list from 2 to {MOST_CONDITIONS} levels"));
            }
            problems
                .distinct_names(&format!("{place}.levels"), factor.levels.iter().map(|level| &level.name));
            for (number, name) in factor.conditions.iter().flatten().enumerate() {
                problems.known(format!("{place}.conditions[{number}]"), name, self.condition_names());
            }
            let group_settings = if factor.between { &GROUP_SETTINGS[..] } else { &[] };
            let allowed = [&CONDITION_SETTINGS[..], group_settings].concat();
            for (number, level) in factor.levels.iter().enumerate() {
                for path in level.set.keys().filter(|path| !allowed.contains(&root(path))) {
                    let kind = if factor.between { "between" } else { "within" };
                    problems.add(
                        format!("{place}.levels[{number}].set"),
                        format!(
                            "a factor {kind} participants cannot set `{path}`; it can set {}",
                            allowed.join(", ")
                        ),
                    );
                }
            }
        }
    }
}

/// Lets the name of a condition that was crossed stand for all that were made from it. Two such names are
/// compared level by level, and one with itself in all pairs.
fn spell_out(conditions: &[Condition], steps: &mut [Step]) {
    let named =
        |name: &str| conditions.iter().filter(|condition| condition.answers_to(name)).collect::<Vec<_>>();
    let names = |name: &String| match &named(name)[..] {
        [] => vec![name.clone()],
        found => found.iter().map(|condition| condition.name.clone()).collect(),
    };
    let alike = |[a, b]: &[String; 2]| match (&named(a)[..], &named(b)[..]) {
        ([a], [b]) => a.has_levels_of(b),
        _ => true,
    };
    for step in steps {
        match step {
            Step::SameDifferent(pairs) | Step::ForcedChoice(pairs) | Step::Preference(pairs) => {
                let spelt_out = |[a, b]: &[String; 2]| {
                    let (firsts, seconds) = (names(a), names(b));
                    let all = firsts.iter().flat_map(|a| seconds.iter().map(|b| [a.clone(), b.clone()]));
                    let rank = |name: &String| firsts.iter().position(|first| first == name);
                    let wanted = |pair: &[String; 2]| match (firsts.len(), seconds.len()) {
                        (1, 1) => true,
                        (1, _) | (_, 1) => pair[0] != pair[1],
                        _ if a == b => rank(&pair[0]) < rank(&pair[1]),
                        _ => alike(pair),
                    };
                    all.filter(wanted).collect::<Vec<_>>()
                };
                pairs.contrasts = pairs.contrasts.iter().flat_map(spelt_out).collect();
            }
            Step::IsolatedPops(pops) => pops.conditions = pops.conditions.iter().flat_map(names).collect(),
            Step::Practice(practice) => {
                practice.condition = practice.condition.as_ref().map(|name| names(name).swap_remove(0));
                spell_out(conditions, &mut practice.steps);
            }
            Step::Block(block) => spell_out(conditions, &mut block.steps),
            _ => {}
        }
    }
}
