//! How the terrain is lit and textured. It is the same in all conditions.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{StudyFile, check::Problems};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Look {
    /// If false, each material has only its mean colour.
    pub textured: bool,
    /// PNGs of your own that tile. A material without one gets a generated texture.
    pub textures: Textures,
    /// The width of ground that a texture covers before it repeats.
    pub texture_m: f32,
    /// Ground steeper than this is rock.
    pub rock_slope_deg: f32,
    /// Flatter ground above this height is snow, and below it grass.
    pub snow_height_m: f32,
    /// 0 is along -z, and 90 along +x.
    pub sun_azimuth_deg: f32,
    pub sun_elevation_deg: f32,
    /// How much the air pales the terrain before the fog begins, from 0 to 1.
    pub haze: f32,
    /// Four samples a pixel, or one.
    pub anti_aliasing: bool,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            textured: true,
            textures: Textures::default(),
            texture_m: 24.0,
            rock_slope_deg: 42.0,
            snow_height_m: 170.0,
            sun_azimuth_deg: 130.0,
            sun_elevation_deg: 33.0,
            haze: 0.3,
            anti_aliasing: true,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Textures {
    pub rock: Option<StudyFile>,
    pub grass: Option<StudyFile>,
    pub snow: Option<StudyFile>,
}

impl Textures {
    pub const MATERIALS: [&str; 3] = ["rock", "grass", "snow"];

    pub fn files(&self) -> [Option<&StudyFile>; 3] {
        [&self.rock, &self.grass, &self.snow].map(Option::as_ref)
    }
}

impl Look {
    pub(crate) fn check(&self, problems: &mut Problems) {
        problems.within("look.texture_m", self.texture_m, 0.5..=1000.0);
        problems.within("look.rock_slope_deg", self.rock_slope_deg, 0.0..=180.0);
        problems.within("look.snow_height_m", self.snow_height_m, 0.0..=10_000.0);
        problems.within("look.sun_azimuth_deg", self.sun_azimuth_deg, -360.0..=360.0);
        problems.within("look.sun_elevation_deg", self.sun_elevation_deg, 0.0..=90.0);
        problems.within("look.haze", self.haze, 0.0..=1.0);
    }

    pub(crate) fn hash_textures(&mut self, study: &Path, problems: &mut Problems) {
        let Textures { rock, grass, snow } = &mut self.textures;
        for (texture, material) in [rock, grass, snow].into_iter().zip(Textures::MATERIALS) {
            if let Some(texture) = texture {
                texture.fill_hash(study, &format!("look.textures.{material}"), problems);
            }
        }
    }
}
