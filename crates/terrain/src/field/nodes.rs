//! The nodes of an expression for the height of the ground.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Preset;

/// A number at every place: a height in metres, or a plain factor for `multiply`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Field {
    /// A ready-made terrain.
    Preset(Preset),
    /// The same number everywhere.
    Constant(f64),
    /// Rolling hills around 0.
    Noise(Noise),
    /// Sharp crests that reach up to 0, with valleys between them: minus the size of each octave of noise.
    Ridges(Noise),
    /// Noise around 0 that also varies with height, and so can make overhangs.
    VolumeNoise(VolumeNoise),
    /// Straight, parallel waves around 0.
    Sine(Sine),
    /// An egg-crate surface around 0: a sine along x times a cosine along z.
    SineCosine(SineCosine),
    /// One round hill that falls to 0.
    Gaussian(Gaussian),
    /// The sum of these fields.
    Add(Vec<Field>),
    /// The product of these fields.
    Multiply(Vec<Field>),
    /// The lowest of these fields.
    Min(Vec<Field>),
    /// The highest of these fields.
    Max(Vec<Field>),
    /// A field without its sign.
    Abs(Box<Field>),
    /// A field cut off below and above.
    Clamp(Clamp),
    /// A factor from 0 to 1, to say where another field applies.
    Smoothstep(Smoothstep),
    /// A field turned into level steps with steep risers.
    Terrace(Terrace),
    /// A field pushed sideways by noise, so that straight features wind. Volume noise and caves stay in place.
    Warp(Warp),
    /// Winding tunnels cut out of the ground. They must come after all arithmetic on that ground.
    Caves(Caves),
}

/// Octaves of gradient noise over the ground plane. Each has half the wavelength of the one before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Noise {
    /// Spacing of the first octave's lattice in metres, up to 16384. The last octave's must be at least 2.
    pub wavelength_m: f64,
    /// The most that the first octave can be in size, 0 to 1024. Its standard deviation is a fifth of this.
    pub amplitude_m: f64,
    /// 1 to 12.
    #[serde(default = "one")]
    pub octaves: u8,
    /// Each octave's amplitude over that of the one before, 0 to 1.
    #[serde(default = "half")]
    pub gain: f64,
    /// Noises of one kind are independent if this differs. The world's seed changes them all.
    #[serde(default)]
    pub pattern: u16,
}

/// Octaves of gradient noise in space. Each has half the wavelengths of the one before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VolumeNoise {
    /// Spacing of the first octave's lattice in metres: a power of two up to 1024. The last octave's must be
    /// at least 2.
    pub wavelength_m: u32,
    /// The same upward, if it differs. A shorter one makes ledges.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vertical_wavelength_m: Option<u32>,
    /// Scale of the first octave in metres, 0 to 256. It stays within 1.5 times this, and makes overhangs
    /// from about the vertical wavelength up.
    pub amplitude_m: f64,
    /// 1 to 10.
    #[serde(default = "one")]
    pub octaves: u8,
    /// Each octave's amplitude over that of the one before, 0 to 1.
    #[serde(default = "half")]
    pub gain: f64,
    /// Noises of one kind are independent if this differs. The world's seed changes them all.
    #[serde(default)]
    pub pattern: u16,
}

/// amplitude x sin(360° x distance / wavelength + phase), with the distance taken along one direction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sine {
    /// From crest to crest in metres, 2 to 16384.
    pub wavelength_m: f64,
    /// From the mean to a crest in metres, 0 to 1024.
    pub amplitude_m: f64,
    /// Across the crests: 0 is along x and 90 along z. -360 to 360.
    #[serde(default)]
    pub direction_deg: f64,
    /// At the origin, -360 to 360.
    #[serde(default)]
    pub phase_deg: f64,
}

/// amplitude x sin(360° x / wavelength along x) x cos(360° z / wavelength along z).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SineCosine {
    /// Along x and along z in metres, 2 to 16384.
    pub wavelength_m: [f64; 2],
    /// From the mean to a peak in metres, 0 to 1024.
    pub amplitude_m: f64,
}

/// height x exp(-distance² / (2 sigma²)).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gaussian {
    /// x and z of the top in metres, -30000 to 30000. The middle of the world if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub centre_m: Option<[f64; 2]>,
    /// The standard deviation in metres, 2 to 16384.
    pub sigma_m: f64,
    /// At the centre in metres, -1024 to 1024. A negative one makes a pit.
    pub height_m: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Clamp {
    /// The field to limit.
    pub of: Box<Field>,
    /// The least result.
    pub low_m: f64,
    /// The greatest result.
    pub high_m: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Smoothstep {
    /// The field to compare with the two heights.
    pub of: Box<Field>,
    /// Where the field has this value, and beyond it, the result is 0.
    pub from_m: f64,
    /// Where the field has this value, and beyond it, the result is 1. At least 0.01 above or below `from_m`.
    pub to_m: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Terrace {
    /// The field to turn into steps.
    pub of: Box<Field>,
    /// Height of one step in metres, 1 to 256. Its riser takes a quarter of its width.
    pub step_m: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Warp {
    /// The field to bend.
    pub of: Box<Field>,
    /// Spacing of the bends in metres, 2 to 16384.
    pub wavelength_m: f64,
    /// The farthest push along x and along z in metres, 0 to 1024. A typical one is a fifth of this.
    pub amplitude_m: f64,
    /// Warps are independent if this differs. The world's seed changes them all.
    #[serde(default)]
    pub pattern: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Caves {
    /// The ground to cut them from.
    pub of: Box<Field>,
    /// Roughly the distance between tunnels in metres: 32, 64, 128, 256 or 512.
    pub spacing_m: u32,
    /// Roughly a tunnel's width in metres, from 2 to half the spacing.
    pub width_m: f64,
    /// No tunnel reaches below this height, 4 to 1024. The higher it is, the faster the world bakes.
    pub lowest_m: f64,
    /// Caves are independent if this differs. The world's seed changes them all.
    #[serde(default)]
    pub pattern: u16,
}

fn one() -> u8 {
    1
}

fn half() -> f64 {
    0.5
}
