use std::{io::ErrorKind, path::PathBuf};

use serde_json::{Value, json};
use terragaze_gaze::{GazeFile, Geometry, Origin, SampleColumns, Samples, TargetQuality};

use crate::{arguments::parse_size, output::Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Count a file's samples and state its rate
    Info(Args),
    /// Label each sample as fixation, saccade, pso, pursuit, blink or lost
    Classify(Args),
    /// Measure accuracy, precision and loss on a file's validation targets
    Quality(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// EyeLink .asc, a Tobii or Gazepoint table, or plain CSV
    file: PathBuf,
    #[arg(long, value_name = "WxH", value_parser = parse_size::<u32>)]
    screen_px: Option<[u32; 2]>,
    #[arg(long, value_name = "WxH", value_parser = parse_size::<f32>)]
    screen_mm: Option<[f32; 2]>,
    #[arg(long, value_name = "D")]
    distance_mm: Option<f32>,
    /// Where the file's pixels count from
    #[arg(long, value_enum, default_value_t = OriginArg::TopLeft)]
    origin: OriginArg,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OriginArg {
    TopLeft,
    #[value(alias = "center")]
    Centre,
}

impl Args {
    fn read(&self) -> anyhow::Result<GazeFile<SampleColumns>> {
        let geometry =
            Geometry { size_px: self.screen_px, size_mm: self.screen_mm, distance_mm: self.distance_mm };
        let origin = match self.origin {
            OriginArg::TopLeft => Origin::TopLeft,
            OriginArg::Centre => Origin::Centre,
        };
        Ok(GazeFile::read_with(&self.file, geometry, origin)?)
    }
}

/// Labels run to millions of rows, so their table goes straight to stdout.
pub fn execute(command: Command, as_json: bool) -> anyhow::Result<Outcome> {
    Ok(match command {
        Command::Info(args) => {
            let info = args.read()?.info();
            Outcome::new(info.to_string(), serde_json::to_value(info)?)
        }
        Command::Classify(args) => {
            let file = args.read()?;
            let labels = file.classify()?;
            if as_json {
                let t_ms: Vec<f64> = file.samples.each().map(|sample| sample.t_us as f64 / 1e3).collect();
                return Ok(Outcome::new("", json!({ "t_ms": t_ms, "label": labels })));
            }
            match file.write_labels(&labels, std::io::stdout().lock()) {
                Err(error) if error.kind() != ErrorKind::BrokenPipe => return Err(error.into()),
                // Printing the empty outcome ends the last row.
                _ => Outcome::new("", Value::Null),
            }
        }
        Command::Quality(args) => {
            let rows = args.read()?.quality()?;
            Outcome::new(TargetQuality::to_csv(&rows), json!({ "rows": rows }))
        }
    })
}
