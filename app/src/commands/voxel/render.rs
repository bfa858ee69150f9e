use std::{path::PathBuf, sync::Arc, time::Instant};

use serde_json::json;
use terragaze_compute::{Backend, render};
use terragaze_voxel::{LitVolume, Overwrite, Scene, Shot};

use super::with_warnings;
use crate::{
    arguments::parse_size,
    output::{Outcome, Progress},
};

#[derive(clap::Args)]
pub struct SceneArgs {
    /// sphere, noise, turbulence or castle; a scene's JSON file; or a model
    scene: PathBuf,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SceneArgs,
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// Voxels along the longest side [default: the scene's]
    #[arg(long, value_name = "N")]
    resolution: Option<u32>,
    /// The picture's size in pixels [default: the scene's]
    #[arg(long, value_name = "WxH", value_parser = parse_size::<u32>)]
    size: Option<[u32; 2]>,
    /// Rays for each pixel [default: the scene's]
    #[arg(long, value_name = "N")]
    samples: Option<u32>,
    /// cpu, gpu, or auto for a GPU if the job is long
    #[arg(long, default_value_t)]
    backend: Backend,
    /// Replace a file that terragaze did not write
    #[arg(long)]
    force: bool,
}

pub fn print_scene(args: SceneArgs) -> anyhow::Result<Outcome> {
    let text = Scene::open(&args.scene)?.to_json();
    Ok(Outcome::new(&text, serde_json::from_str(&text)?))
}

pub fn execute(args: Args) -> anyhow::Result<Outcome> {
    let mut scene = Scene::open(&args.source.scene)?;
    scene.resolution = args.resolution.unwrap_or(scene.resolution);
    scene.size_px = args.size.unwrap_or(scene.size_px);
    scene.integration.samples = args.samples.unwrap_or(scene.integration.samples);
    let mut overwrite = Overwrite { inputs: vec![args.source.scene], force: args.force };
    overwrite.check(&args.output, "png")?;

    let (start, progress) = (Instant::now(), Progress::new("Filling the volume"));
    let model = Arc::new(scene.voxels(&|done, total| progress.set(done, total))?);
    drop(progress);
    overwrite.inputs.extend_from_slice(&model.files);
    overwrite.check(&args.output, "png")?;
    let (fill_s, start, progress) =
        (start.elapsed().as_secs_f64(), Instant::now(), Progress::new("Rendering"));
    let (volume, size) = (LitVolume::new(Arc::clone(&model), &scene)?, model.grid.size());
    let (picture, backend) =
        render(&volume, &Shot::new(&scene, size), args.backend, &|done, total| progress.set(done, total))?;
    let render_s = start.elapsed().as_secs_f64();
    picture.save(&args.output, &overwrite)?;
    drop(progress);

    let text = format!(
        "Filled {} x {} x {} voxels in {fill_s:.1} s, and rendered them on the {backend} in {render_s:.1} s, to {}",
        size.x,
        size.y,
        size.z,
        args.output.display()
    );
    let json = json!({
        "file": args.output,
        "size": size,
        "size_px": scene.size_px,
        "backend": backend.name(),
        "fill_s": fill_s,
        "render_s": render_s,
    });
    Ok(with_warnings(Outcome::new(text, json), &model.warnings))
}
