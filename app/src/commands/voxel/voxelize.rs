use std::path::PathBuf;

use anyhow::ensure;
use serde_json::json;
use terragaze_voxel::{
    MAX_RESOLUTION, Method, Overwrite, Sampling, TriangleMesh, Up, VoxelizeOptions, voxelize, write_vox,
};

use super::{UpArg, with_warnings};
use crate::output::{Outcome, Progress};

#[derive(clap::Args)]
pub struct Args {
    /// .obj, .stl, .gltf or .glb
    mesh: PathBuf,
    #[arg(short, long, value_name = "OUT.vox")]
    output: PathBuf,
    /// Voxels along the mesh's longest side
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_RESOLUTION)))]
    resolution: u32,
    #[arg(long, value_enum, default_value_t = MethodArg::Overlap)]
    method: MethodArg,
    /// Also fill the inside. The mesh must be closed
    #[arg(long)]
    solid: bool,
    /// How the raster method reads textures [default: filtered]
    #[arg(long, value_enum)]
    texture: Option<SamplingArg>,
    /// The axis that points up in the mesh [default: z in STL, otherwise y]
    #[arg(long, value_enum)]
    up: Option<UpArg>,
    /// Replace a file that terragaze did not write
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodArg {
    /// Every voxel that a triangle touches
    Overlap,
    /// The same voxels, by a breadth-first search
    Flood,
    /// The fragments of three axis views: a thinner surface
    Raster,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SamplingArg {
    Filtered,
    Multisampled,
}

pub fn execute(args: Args) -> anyhow::Result<Outcome> {
    let method = match args.method {
        MethodArg::Overlap => Method::Overlap,
        MethodArg::Flood => Method::Flood,
        MethodArg::Raster => Method::Raster,
    };
    let sampling = match args.texture {
        Some(SamplingArg::Multisampled) => Sampling::Multisampled,
        _ => Sampling::Filtered,
    };
    ensure!(args.texture.is_none() || method == Method::Raster, "--texture needs --method raster");
    let mesh = TriangleMesh::read(&args.mesh, args.up.map(Up::from))?;
    let overwrite = Overwrite { inputs: mesh.files.clone(), force: args.force };
    overwrite.check(&args.output, "vox")?;

    let options = VoxelizeOptions { resolution: args.resolution, method, sampling, solid: args.solid };
    let progress = Progress::new("Voxelizing");
    let result = voxelize(&mesh, &options, &|done, total| progress.set(done, total))?;
    let models = write_vox(&result.model, &args.output, &overwrite)?;
    drop(progress);

    let [x, z, y] = result.model.grid.size().to_array();
    let text = format!(
        "Wrote {} voxels of size {}, in a grid of {x} x {y} x {z}, to {}",
        result.voxels,
        result.voxel_size as f32,
        args.output.display()
    );
    let json = json!({
        "voxels": result.voxels,
        "surface_voxels": result.surface_voxels,
        "voxel_size": result.voxel_size,
        "size": [x, y, z],
        "models": models,
        "file": args.output,
    });
    Ok(with_warnings(Outcome::new(text, json), &result.model.warnings))
}
