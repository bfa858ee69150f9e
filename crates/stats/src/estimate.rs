//! A value with its interval, and how both are written.

use serde::{Serialize, Serializer};

use crate::normal::z;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    #[serde(serialize_with = "serialize_unbounded")]
    pub value: Option<f64>,
    #[serde(serialize_with = "serialize_unbounded")]
    pub low: Option<f64>,
    #[serde(serialize_with = "serialize_unbounded")]
    pub high: Option<f64>,
}

/// Numbers under their names, in order. It is written as an object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ByName(pub Vec<(String, Option<f64>)>);

#[derive(Serialize)]
struct Unbounded(#[serde(serialize_with = "serialize_unbounded")] Option<f64>);

impl ByName {
    pub(crate) fn new(names: &[impl ToString], values: impl IntoIterator<Item = Option<f64>>) -> Self {
        Self(names.iter().map(ToString::to_string).zip(values).collect())
    }

    /// `None` for an unknown name too.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.iter().find(|entry| entry.0 == name)?.1
    }
}

impl Serialize for ByName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, Unbounded(*value))))
    }
}

impl Estimate {
    /// With the 95% interval of a normal estimator.
    pub(crate) fn wald(value: Option<f64>, standard_error: Option<f64>) -> Self {
        let limit = |tail: f64| Some(value? + z(tail) * standard_error?);
        Self { value, low: limit(0.025), high: limit(0.975) }
    }

    /// On another scale, through a rising function.
    pub fn map(self, to: impl Fn(f64) -> f64) -> Self {
        Self { value: self.value.map(&to), low: self.low.map(&to), high: self.high.map(&to) }
    }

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

/// Writes an estimate's limits as `[low, high]`.
pub(crate) fn serialize_limits<S: Serializer>(estimate: &Estimate, serializer: S) -> Result<S::Ok, S::Error> {
    estimate.low.and(Some([estimate.low, estimate.high].map(Unbounded))).serialize(serializer)
}
