//! Reads and classifies a gaze file from a nominal display, and prints what it holds and how many events
//! each class has. `benches/gaze` times this program.

use std::error::Error;

use serde_json::json;
use terragaze_gaze::{Display, GazeFile, Label};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: gaze_file FILE")?;
    let file = GazeFile::read(path.as_ref(), Some(Display::NOMINAL)).map_err(|error| error.to_string())?;
    let mut labels = file.classify()?;
    labels.dedup();
    let count = |wanted| labels.iter().filter(|&&label| label == wanted).count();
    let counts: serde_json::Map<_, _> =
        Label::ALL.into_iter().map(|label| (label.to_string(), count(label).into())).collect();
    println!("{}", json!({ "info": file.info(), "events": counts }));
    Ok(())
}
