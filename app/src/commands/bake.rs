use std::{path::PathBuf, time::Instant};

use serde_json::json;
use terragaze_terrain::World;

use crate::{arguments::load_protocol, output::Outcome, worlds};

#[derive(clap::Args)]
pub struct Args {
    study: PathBuf,
    /// [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// What to compute on
    #[arg(long, value_parser = ["cpu"], default_value = "cpu")]
    backend: String,
    /// Bake even if the world is in the cache
    #[arg(long)]
    force: bool,
}

pub fn execute(args: Args) -> anyhow::Result<Outcome> {
    let spec = load_protocol(&args.study)?.world;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from)).build()?;
    let start = Instant::now();
    let (world, baked) = pool.install(|| worlds::open(&spec, args.force))?;
    let (seconds, hash, triangles) = (start.elapsed().as_secs_f64(), world.hash(), world.triangles());
    let path = World::cache_path(&spec, &worlds::cache_folder()?);
    let how = if baked { "Baked" } else { "Found" };
    Ok(Outcome::new(
        format!(
            "{how} a world of {triangles} triangles in {seconds:.1} s.\nHash: {hash}\nFile: {}",
            path.display()
        ),
        json!({ "hash": hash, "triangles": triangles, "baked": baked, "backend": args.backend, "seconds": seconds, "file": path }),
    ))
}
