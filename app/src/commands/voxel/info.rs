use std::path::PathBuf;

use glam::Vec3;
use serde_json::json;
use terragaze_voxel::{Model, TriangleMesh, VoxelModel};

use super::with_warnings;
use crate::output::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// .vox, .obj, .stl, .gltf or .glb
    file: PathBuf,
    /// Include a .vox file's hidden layers and objects
    #[arg(long)]
    hidden: bool,
}

pub fn execute(args: Args) -> anyhow::Result<Outcome> {
    let model = Model::read(&args.file, args.hidden)?;
    let outcome = match &model {
        Model::Voxels(voxels) => describe_voxels(voxels),
        Model::Mesh(mesh) => describe_mesh(mesh),
    };
    Ok(with_warnings(outcome, model.warnings()))
}

fn describe_voxels(model: &VoxelModel) -> Outcome {
    let counts = model.counts();
    let text = format!(
        "{} voxels, from {} to {}.\n{} faces are next to an empty cell, and {} of them can be seen from outside.",
        counts.voxels, counts.min, counts.max, counts.exposed_faces, counts.outside_faces
    );
    Outcome::new(text, json!(counts))
}

fn describe_mesh(mesh: &TriangleMesh) -> Outcome {
    let (topology, triangles) = (mesh.topology(), mesh.triangles.len());
    let [a, b] = mesh.bounds().map(|corner| Vec3::from(mesh.file_up.as_in_file(corner.into())));
    let (low, high) = (a.min(b), a.max(b));
    let verdict = match (topology.watertight, topology.volume) {
        (true, Some(volume)) => format!("watertight, with a volume of {}", volume as f32),
        (true, None) => "watertight, but its faces do not all wind the same way".into(),
        (false, _) => format!("not watertight: {}", topology.flaws()),
    };
    let shells =
        if topology.shells == 1 { "one shell".into() } else { format!("{} shells", topology.shells) };
    let mut json = json!(topology);
    (json["triangles"], json["bbox_min"], json["bbox_max"]) = (json!(triangles), json!(low), json!(high));
    Outcome::new(format!("{triangles} triangles in {shells}, from {low} to {high}.\nIt is {verdict}."), json)
}
