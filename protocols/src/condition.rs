//! A condition: a scheme, and the factors that can be crossed with it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use terragaze_lod::{Scheme, Transition};

use crate::check::Problems;

/// A way of drawing the terrain, under a name that participants never see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    pub name: String,
    pub scheme: Scheme,
    #[serde(default)]
    pub transition: Transition,
    /// Lets levels change only while the eye is all but blind.
    #[serde(default)]
    pub only_in_saccades: Option<SaccadeGate>,
    /// Blurs the picture more and more away from gaze.
    #[serde(default)]
    pub blur: Option<Blur>,
    /// Makes the gaze that this condition gets worse than the tracker's.
    #[serde(default)]
    pub degrade_gaze: Degradation,
    /// Of one that was made by crossing: its level of each factor, and under `condition` the one it was made from.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(skip)]
    pub levels: BTreeMap<String, String>,
}

/// The name of the obviously degraded condition that every protocol has.
pub const CATCH: &str = "catch";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SaccadeGate {
    /// Changes may still begin for this long after a saccade or blink is seen to end.
    pub after_ms: u32,
}

impl Default for SaccadeGate {
    fn default() -> Self {
        Self { after_ms: 30 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Blur {
    /// The radius around gaze that stays sharp.
    pub fovea_deg: f32,
    /// The Gaussian's standard deviation grows by this much for each degree beyond it.
    pub arcmin_per_deg: f32,
}

impl Default for Blur {
    fn default() -> Self {
        Self { fovea_deg: 5.0, arcmin_per_deg: 0.5 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Degradation {
    /// Added to the tracker's own.
    pub latency_ms: u32,
    /// The standard deviation of white noise on each axis.
    pub noise_deg: f32,
    /// To the right and upwards.
    pub offset_deg: [f32; 2],
    /// Samples are dropped to leave this rate.
    pub rate_hz: Option<u32>,
}

impl Condition {
    pub fn plain(name: &str, scheme: Scheme) -> Self {
        Self {
            name: name.into(),
            scheme,
            transition: Transition::Swap,
            only_in_saccades: None,
            blur: None,
            degrade_gaze: Degradation::default(),
            levels: BTreeMap::new(),
        }
    }

    /// For messages. One that was made by crossing has no index in the file.
    pub(crate) fn place(&self, index: usize) -> String {
        if self.levels.is_empty() {
            format!("conditions[{index}]")
        } else {
            format!("conditions[{}]", self.name)
        }
    }

    pub(crate) fn check(&self, place: &str, problems: &mut Problems) {
        let cell = |value| ("cell_deg", value, 0.001..=20.0);
        let fovea = |value| ("fovea_deg", value, 0.0..=60.0);
        let doubling = |value| ("doubling_deg", value, 0.1..=180.0);
        let (kind, constants) = match self.scheme {
            Scheme::Distance { cell_deg } => ("distance", vec![cell(cell_deg)]),
            Scheme::Gaze { fovea_deg, doubling_deg } => {
                ("gaze", vec![fovea(fovea_deg), doubling(doubling_deg)])
            }
            Scheme::Hybrid { cell_deg, fovea_deg, doubling_deg } => {
                ("hybrid", vec![cell(cell_deg), fovea(fovea_deg), doubling(doubling_deg)])
            }
            Scheme::Perceptual { threshold_deg, doubling_deg, widest_deg } => {
                let threshold = ("threshold_deg", threshold_deg, 0.0001..=5.0);
                (
                    "perceptual",
                    vec![threshold, doubling(doubling_deg), ("widest_deg", widest_deg, 0.0..=90.0)],
                )
            }
            Scheme::Reference { cell_arcmin } => {
                ("reference", vec![("cell_arcmin", cell_arcmin, 0.0..=10.0)])
            }
        };
        for (name, value, range) in constants {
            problems.within(format!("{place}.scheme.{kind}.{name}"), value, range);
        }
        if let Some(duration_ms) = self.transition.duration_ms() {
            let kind = if matches!(self.transition, Transition::Morph { .. }) { "morph" } else { "fade" };
            problems.within(format!("{place}.transition.{kind}.duration_ms"), duration_ms, 10..=10_000);
        }
        if let Some(gate) = self.only_in_saccades {
            problems.within(format!("{place}.only_in_saccades.after_ms"), gate.after_ms, 0..=1000);
        }
        if let Some(blur) = self.blur {
            problems.within(format!("{place}.blur.fovea_deg"), blur.fovea_deg, 0.0..=60.0);
            problems.within(format!("{place}.blur.arcmin_per_deg"), blur.arcmin_per_deg, 0.01..=2.0);
        }
        let Degradation { latency_ms, noise_deg, offset_deg, rate_hz } = self.degrade_gaze;
        problems.within(format!("{place}.degrade_gaze.latency_ms"), latency_ms, 0..=2000);
        problems.within(format!("{place}.degrade_gaze.noise_deg"), noise_deg, 0.0..=10.0);
        problems.within(format!("{place}.degrade_gaze.rate_hz"), rate_hz.unwrap_or(60), 5..=2000);
        for (axis, offset_deg) in offset_deg.into_iter().enumerate() {
            problems.within(format!("{place}.degrade_gaze.offset_deg[{axis}]"), offset_deg, -20.0..=20.0);
        }
    }

    /// The scheme and whichever factors are set, in the protocol's own words.
    pub fn describe(&self) -> String {
        let words = |name: &str, json: serde_json::Result<String>| {
            format!(
                "{name}{}",
                json.unwrap_or_default().replace(['{', '}', '"'], "").replace(':', " ").replace(',', ", ")
            )
        };
        let factors = [
            Some(words("", serde_json::to_string(&self.scheme))),
            Some(words("", serde_json::to_string(&self.transition))),
            self.only_in_saccades.map(|gate| words("only_in_saccades ", serde_json::to_string(&gate))),
            self.blur.map(|blur| words("blur ", serde_json::to_string(&blur))),
            (self.degrade_gaze != Degradation::default())
                .then(|| words("degrade_gaze ", serde_json::to_string(&self.degrade_gaze))),
        ];
        factors.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }

    pub(crate) fn uses_gaze(&self) -> bool {
        self.scheme.uses_gaze() || self.blur.is_some() || self.only_in_saccades.is_some()
    }

    /// Full detail with nothing to see, so that a press in it is a false alarm.
    pub fn is_baseline(&self) -> bool {
        self.is_reference() && self.blur.is_none()
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.scheme, Scheme::Reference { .. })
    }
}
