use std::path::PathBuf;

use serde_json::json;
use terragaze_voxel::{ObjOptions, Overwrite, convert_folder, read_vox, write_obj};

use super::{UpArg, with_warnings};
use crate::output::{Outcome, Progress};

#[derive(clap::Args)]
pub struct Args {
    /// A .vox file, or a folder of them
    input: PathBuf,
    /// The OBJ file, or for a folder the folder to fill
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Merge faces of one colour into rectangles
    #[arg(long)]
    greedy: bool,
    /// A voxel's edge, in the OBJ file's units
    #[arg(long, value_name = "SIZE", default_value_t = 1.0, value_parser = parse_voxel_size)]
    voxel_size: f64,
    /// The axis that points up in the OBJ file; z keeps MagicaVoxel's coordinates
    #[arg(long, value_enum, default_value_t = UpArg::Y)]
    up: UpArg,
    /// Write neither the MTL file nor the palette
    #[arg(long)]
    no_material: bool,
    /// The side of each colour's square in the palette
    #[arg(long, value_name = "PIXELS", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=32))]
    swatch: u32,
    /// Include hidden layers and objects
    #[arg(long)]
    hidden: bool,
    /// Replace files that terragaze did not write
    #[arg(long)]
    force: bool,
}

fn parse_voxel_size(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|size| (1e-9..=1e9).contains(size)).ok_or("give a number from 1e-9 to 1e9")
}

pub fn execute(args: Args) -> anyhow::Result<Outcome> {
    let Args { input, output, greedy, voxel_size, .. } = args;
    let options = ObjOptions {
        greedy,
        voxel_size,
        up: args.up.into(),
        material: !args.no_material,
        swatch_px: args.swatch,
    };
    let overwrite = Overwrite { inputs: vec![input.clone()], force: args.force };
    if !input.is_dir() {
        let model = read_vox(&input, args.hidden)?;
        let summary = write_obj(&model, &output, &options, &overwrite)?;
        let files: String = summary.files.each().map(|(path, _)| format!("\n{}", path.display())).collect();
        let text = format!("Wrote {} voxels as {} triangles:{files}", summary.voxels, summary.triangles);
        return Ok(with_warnings(Outcome::new(text, json!(summary)), &model.warnings));
    }

    let progress = Progress::new("Converting");
    let report = convert_folder(&input, &output, &options, args.hidden, &overwrite, &|done, total| {
        progress.set(done, total)
    })?;
    drop(progress);
    report.failures.iter().for_each(|failure| eprintln!("error: {failure}"));
    let mut text =
        format!("{:>10} {:>10} {:>12} {:>9}  file\n", "voxels", "triangles", "generate_ms", "load_ms");
    for row in &report.rows {
        text += &format!(
            "{:>10} {:>10} {:>12.1} {:>9.1}  {}\n",
            row.voxels, row.triangles, row.generate_ms, row.load_ms, row.file
        );
    }
    text += &format!(
        "Converted {} of {} files. The times are in {} and {}.",
        report.rows.len(),
        report.rows.len() + report.failures.len(),
        report.table.display(),
        report.plot.display()
    );
    let outcome = Outcome { succeeded: report.failures.is_empty(), text, json: json!(report) };
    Ok(with_warnings(outcome, &report.warnings))
}
