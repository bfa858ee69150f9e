//! A recorded change to a protocol that participants have been run under.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Protocol, as_written};

/// Changes under these leave every stimulus, task and analysis as it was.
const HARMLESS_SETTINGS: [&str; 10] = [
    "title",
    "about",
    "texts",
    "font",
    "keys",
    "most_repeats",
    "longest_frame_s",
    "max_dropped_percent",
    "plan.participants",
    "gaze",
];
const HARMFUL_WITHIN_THOSE: [&str; 2] = ["gaze.filter", "gaze.predict_landing"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Amendment {
    /// When it was made, as RFC 3339.
    pub made: String,
    pub reason: String,
    /// The places at which the two differ.
    pub changes: Vec<String>,
    /// Whether sessions before and after it are analysed together, and share out the orders.
    pub pooled: bool,
    pub before: Protocol,
    pub after: Protocol,
}

/// What a change does to the meaning of the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gravity {
    /// Wording, keys, limits or the sample size.
    Harmless,
    /// The words of an option or of a scale's end, which may be a correction or may turn answers round.
    Doubtful,
    Grave,
}

impl Gravity {
    pub fn of(changes: &[String]) -> Self {
        changes.iter().map(|place| Self::at(place)).max().unwrap_or(Self::Harmless)
    }

    fn at(place: &str) -> Self {
        let place = place.split_once("].set.").map_or(place, |(_, setting)| setting);
        let under = |setting: &&str| {
            place.strip_prefix(setting).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        match place.rsplit('.').next().unwrap_or_default() {
            _ if HARMFUL_WITHIN_THOSE.iter().any(under) => Self::Grave,
            _ if HARMLESS_SETTINGS.iter().any(under) => Self::Harmless,
            "message" | "question" => Self::Harmless,
            last if last == "low" || last == "high" || last.starts_with("options[") => Self::Doubtful,
            _ => Self::Grave,
        }
    }
}

impl Protocol {
    pub fn changes_to(&self, other: &Self) -> Vec<String> {
        let mut places = Vec::new();
        differences("", &as_written(self), &as_written(other), &mut places);
        places
    }

    /// Sessions are pooled if they agree in this: the hash of the protocol before any pooled amendments.
    pub fn pool_hash(&self, amendments: &[Amendment]) -> String {
        let earlier =
            |hash: String, amendment: &Amendment| match amendment.pooled && amendment.after.hash() == hash {
                true => amendment.before.hash(),
                false => hash,
            };
        amendments.iter().rev().fold(self.hash(), earlier)
    }
}

fn differences(place: &str, old: &Value, new: &Value, found: &mut Vec<String>) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys()) => {
            old.iter()
                .for_each(|(key, value)| differences(&format!("{place}.{key}"), value, &new[key], found));
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, value) in old.iter().enumerate() {
                differences(&format!("{place}[{index}]"), value, &new[index], found);
            }
        }
        _ if old != new => found.push(place.trim_start_matches('.').into()),
        _ => {}
    }
}
