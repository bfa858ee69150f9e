//! A value with its interval, and how both are written.

use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    #[serde(serialize_with = "serialize_unbounded")]
    pub value: Option<f64>,
    #[serde(serialize_with = "serialize_unbounded")]
    pub low: Option<f64>,
    #[serde(serialize_with = "serialize_unbounded")]
    pub high: Option<f64>,
}

impl Estimate {
    /// Cuts the interval to what the quantity can be, which leaves its coverage as it is.
    pub fn within(self, least: f64, most: f64) -> Self {
        let cut = |limit: Option<f64>| limit.map(|limit| limit.clamp(least, most));
        Self { low: cut(self.low), high: cut(self.high), ..self }
    }
}

/// Writes infinity as `"inf"`, since JSON would make it `null`, which means undefined.
pub fn serialize_unbounded<S: Serializer>(number: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match number {
        Some(number) if number.is_infinite() => serializer.collect_str(number),
        _ => number.serialize(serializer),
    }
}
