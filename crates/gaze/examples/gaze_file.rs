//! Reads and classifies a gaze file from a nominal display, and prints what it holds and how many events
//! each class has. `benches/gaze` times this program.

use std::error::Error;

use terragaze_gaze::{Display, GazeFile};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: gaze_file FILE")?;
    let file = GazeFile::read_with(path.as_ref(), Display::NOMINAL.into(), Default::default())
        .map_err(|error| error.to_string())?;
    file.write_labels(&file.classify()?, std::io::stdout().lock())?;
    println!();
    Ok(())
}
