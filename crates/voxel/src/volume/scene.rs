//! What to render, as JSON. The volume's longest side is 1, its centre is the origin, and y is up.

use std::{
    fmt::Display,
    io::Write,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use glam::{EulerRot, Mat3, Vec3};
use serde::{Deserialize, Serialize};

use crate::{
    Model, Overwrite, Srgb, VoxelError,
    mesh::read_text,
    output::{extension, write_file},
};

/// So that 32 bits can address the fullest volume.
const MAX_RESOLUTION: u32 = 1600;
pub const MAX_BEAMS: usize = 16;

pub const READY_SCENES: [(&str, &str); 4] = [
    ("sphere", include_str!("../../scenes/sphere.json")),
    ("noise", include_str!("../../scenes/noise.json")),
    ("turbulence", include_str!("../../scenes/turbulence.json")),
    ("castle", include_str!("../../scenes/castle.json")),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    pub contents: Contents,
    /// Voxels along the longest side. A .vox file keeps its own.
    pub resolution: u32,
    /// The share of the volume that is cut away from the right, the top and the front.
    pub cut: Vec3,
    pub lights: Lights,
    pub camera: Camera,
    pub integration: Integration,
    pub size_px: [u32; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum Contents {
    Cloud(Cloud),
    Castle {},
    /// A .vox file, or a mesh's voxels.
    Model {
        file: PathBuf,
        #[serde(default)]
        solid: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cloud {
    pub form: Form,
    /// A closed mesh or a .vox file that bounds it. Otherwise it is a ball.
    pub within: Option<PathBuf>,
    pub seed: u32,
    /// Of the first octave, along the longest side.
    pub waves: f32,
    pub octaves: u32,
    /// How much of the space it fills, from 0 to 1.
    pub cover: f32,
    /// The optical depth across the whole volume, were it all as dense as it gets.
    pub density: f32,
    /// Where it is thinnest and where it is densest.
    pub colours: [Srgb; 2],
    pub glow: [f32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// Noise bumps its radius.
    Sphere,
    /// The sum of the octaves.
    Noise,
    /// The sum of their absolute values.
    Turbulence,
    Uniform,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lights {
    pub beams: Vec<Beam>,
    /// White light that reaches everywhere.
    pub ambient: f32,
    pub background: Srgb,
}

/// A cylinder of parallel light, which goes on past `to`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Beam {
    pub from: Vec3,
    pub to: Vec3,
    pub radius: f32,
    pub colour: Srgb,
    pub intensity: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Camera {
    pub target: Vec3,
    /// From the front, towards the right.
    pub azimuth_deg: f32,
    pub elevation_deg: f32,
    pub distance: f32,
    /// Across the picture's shorter side.
    pub field_of_view_deg: f32,
    /// 0 keeps everything sharp.
    pub lens_radius: f32,
    /// How far behind the target the sharp plane lies.
    pub focus_offset: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Integration {
    /// Rays for each pixel.
    pub samples: u32,
    /// At most this many steps along the longest side, for the lattice on which beams light clouds.
    pub light_steps: u32,
    /// A ray ends once less than this share of light could get through.
    pub cutoff: f32,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            contents: Contents::Cloud(Cloud::default()),
            resolution: 256,
            cut: Vec3::ZERO,
            lights: Lights::default(),
            camera: Camera::default(),
            integration: Integration::default(),
            size_px: [800, 800],
        }
    }
}

impl Default for Cloud {
    fn default() -> Self {
        Self {
            form: Form::Noise,
            within: None,
            seed: 1,
            waves: 4.0,
            octaves: 5,
            cover: 0.5,
            density: 40.0,
            colours: [[255; 3]; 2],
            glow: [0.0; 2],
        }
    }
}

impl Default for Lights {
    fn default() -> Self {
        let fill = Beam {
            from: Vec3::new(2.0, 0.4, -0.6),
            colour: [200, 220, 255],
            intensity: 0.3,
            ..Beam::default()
        };
        Self { beams: vec![Beam::default(), fill], ambient: 0.3, background: [36, 40, 48] }
    }
}

impl Default for Beam {
    fn default() -> Self {
        Self {
            from: Vec3::new(-0.8, 2.0, 1.5),
            to: Vec3::ZERO,
            radius: 1.0,
            colour: [255, 248, 235],
            intensity: 0.9,
        }
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            target: Vec3::ZERO,
            azimuth_deg: 30.0,
            elevation_deg: 22.0,
            distance: 2.9,
            field_of_view_deg: 35.0,
            lens_radius: 0.0,
            focus_offset: 0.0,
        }
    }
}

impl Default for Integration {
    fn default() -> Self {
        Self { samples: 4, light_steps: 72, cutoff: 0.002 }
    }
}

impl Contents {
    pub fn file_mut(&mut self) -> Option<&mut PathBuf> {
        match self {
            Self::Model { file, .. } | Self::Cloud(Cloud { within: Some(file), .. }) => Some(file),
            _ => None,
        }
    }
}

impl Camera {
    /// Right, up and backwards.
    pub fn axes(&self) -> Mat3 {
        Mat3::from_euler(EulerRot::YXZ, self.azimuth_deg.to_radians(), -self.elevation_deg.to_radians(), 0.0)
    }
}

impl Scene {
    /// A ready scene's name, a scene's JSON file, or a model to show under the usual lights.
    pub fn open(source: &Path) -> Result<Self, VoxelError> {
        let parse =
            |text: &str| serde_json::from_str::<Self>(text).map_err(|cause| VoxelError::read(source, cause));
        if let Some((_, text)) = READY_SCENES.iter().find(|(name, _)| source == Path::new(name)) {
            return parse(text);
        }
        match extension(source).as_str() {
            "json" => {
                let mut scene = parse(&read_text(source).map_err(|cause| VoxelError::read(source, cause))?)?;
                if let Some(file) = scene.contents.file_mut() {
                    *file = source.with_file_name(&file);
                }
                scene.check().map_err(|error| VoxelError::read(source, error))?;
                Ok(scene)
            }
            kind if Model::EXTENSIONS.contains(&kind) => {
                source.metadata().map_err(|cause| VoxelError::read(source, cause))?;
                Ok(Self {
                    contents: Contents::Model { file: source.to_owned(), solid: false },
                    ..Self::default()
                })
            }
            _ => {
                let names = READY_SCENES.map(|(name, _)| name).join(", ");
                Err(VoxelError::read(source, format!("a scene is a .json file, a model, or one of {names}")))
            }
        }
    }

    /// With its model's whole path, so that it can be saved anywhere.
    pub fn to_json(&self) -> String {
        let mut scene = self.clone();
        if let Some(file) = scene.contents.file_mut() {
            // JSON holds only Unicode.
            *file = std::path::absolute(&file).as_ref().unwrap_or(file).display().to_string().into();
        }
        serde_json::to_string_pretty(&scene).expect("a scene is plain data")
    }

    pub fn save(&self, path: &Path, overwrite: &Overwrite) -> Result<(), VoxelError> {
        overwrite.check(path, "json")?;
        write_file(path, |out| writeln!(out, "{}", self.to_json()))
    }

    pub fn check(&self) -> Result<(), VoxelError> {
        let Self { lights, camera, integration, .. } = self;
        let point = |name, at: Vec3| within(name, at.abs().max_element(), 0.0..=100.0);
        within("resolution", self.resolution, 1..=MAX_RESOLUTION)?;
        self.cut.to_array().into_iter().try_for_each(|share| within("cut", share, 0.0..=1.0))?;
        self.size_px.into_iter().try_for_each(|side| within("size_px", side, 1..=8192))?;
        if let Contents::Cloud(cloud) = &self.contents {
            within("waves", cloud.waves, 0.1..=100.0)?;
            within("octaves", cloud.octaves, 1..=10)?;
            within("cover", cloud.cover, 0.0..=1.0)?;
            within("density", cloud.density, 0.0..=1e4)?;
            cloud.glow.into_iter().try_for_each(|glow| within("glow", glow, 0.0..=100.0))?;
        }
        within("the number of beams", lights.beams.len(), 0..=MAX_BEAMS)?;
        within("ambient", lights.ambient, 0.0..=100.0)?;
        for beam in &lights.beams {
            point("a beam's start", beam.from)?;
            within("the distance from a beam's `from` to its `to`", beam.from.distance(beam.to), 1e-4..=1e3)?;
            within("radius", beam.radius, 1e-3..=100.0)?;
            within("intensity", beam.intensity, 0.0..=100.0)?;
        }
        point("the camera's target", camera.target)?;
        within("azimuth_deg", camera.azimuth_deg, -360.0..=360.0)?;
        within("elevation_deg", camera.elevation_deg, -90.0..=90.0)?;
        within("distance", camera.distance, 0.01..=100.0)?;
        within("field_of_view_deg", camera.field_of_view_deg, 0.1..=150.0)?;
        within("lens_radius", camera.lens_radius, 0.0..=1.0)?;
        within("distance + focus_offset", camera.distance + camera.focus_offset, 0.005..=1e3)?;
        within("samples", integration.samples, 1..=4096)?;
        within("light_steps", integration.light_steps, 1..=192)?;
        within("cutoff", integration.cutoff, 0.0..=0.5)
    }
}

fn within<T: PartialOrd + Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<(), VoxelError> {
    let complaint = || format!("{name} must be from {} to {}, not {value}", range.start(), range.end());
    range.contains(&value).then_some(()).ok_or_else(|| VoxelError::Scene(complaint()))
}
