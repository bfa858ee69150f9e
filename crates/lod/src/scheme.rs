//! The rules that say how coarse the terrain may be.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A rule for the largest cell allowed at a distance and an angle from the line of sight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Scheme {
    /// Uses distance alone.
    Distance {
        /// The largest angle that a cell may subtend.
        cell_deg: f32,
    },
    /// Uses the angle from the line of sight alone.
    Gaze {
        /// The radius around gaze inside which the allowed cell does not grow.
        fovea_deg: f32,
        /// The allowed cell is 1 m in the fovea, and grows by 1 m for each such angle beyond it.
        doubling_deg: f32,
    },
    /// Uses both: the distance rule, loosened away from gaze.
    Hybrid {
        /// The largest angle that a cell may subtend in the fovea.
        cell_deg: f32,
        /// The radius around gaze inside which the allowed angle does not grow.
        fovea_deg: f32,
        /// The allowed angle grows by `cell_deg` for each such angle beyond the fovea.
        doubling_deg: f32,
    },
    /// Full detail: no cell is enlarged beyond what the eye resolves.
    Reference {
        /// The largest angle that a coarsened cell may subtend.
        #[serde(default = "one_arcmin")]
        cell_arcmin: f32,
    },
}

fn one_arcmin() -> f32 {
    1.0
}

impl Scheme {
    /// To three digits, so that a constant that a tool chose reads as if it had been typed.
    pub fn rounded_constant(value: f32) -> f32 {
        format!("{value:.2e}").parse().expect("three digits are a number")
    }

    pub fn uses_gaze(&self) -> bool {
        matches!(self, Self::Gaze { .. } | Self::Hybrid { .. })
    }

    /// The measures are closures so that a scheme pays only for those it uses.
    pub fn allowed_cell_m(
        &self,
        distance_m: impl FnOnce() -> f32,
        eccentricity_deg: impl FnOnce() -> f32,
    ) -> f32 {
        let subtending = |angle_deg: f32| distance_m() * angle_deg.to_radians();
        let falloff = |fovea_deg: f32, doubling_deg: f32| {
            1.0 + (eccentricity_deg() - fovea_deg).max(0.0) / doubling_deg
        };
        match *self {
            Self::Distance { cell_deg } => subtending(cell_deg),
            Self::Gaze { fovea_deg, doubling_deg } => falloff(fovea_deg, doubling_deg),
            Self::Hybrid { cell_deg, fovea_deg, doubling_deg } => {
                subtending(cell_deg) * falloff(fovea_deg, doubling_deg)
            }
            Self::Reference { cell_arcmin } => subtending(cell_arcmin / 60.0),
        }
    }
}
