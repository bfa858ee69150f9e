//! Fits the classifier and the landing model to human labels, and measures them on people left out.

mod lund;
mod offline;
mod online;
mod search;

use std::error::Error;

use lund::Case;
use serde_json::to_string_pretty;

const USAGE: &str = "usage: events offline|online|fit-classifier|fit-landing LUND_FOLDER";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [command, folder] = &arguments[..] else { return Err(USAGE.into()) };
    let cases: Vec<Case> = lund::read(folder.as_ref())?.iter().map(Case::new).collect();
    let cases: Vec<&Case> = cases.iter().collect();
    match command.as_str() {
        "offline" => offline::cross_validate(&cases)?,
        "online" => online::report(&cases)?,
        "fit-classifier" => println!("{}", to_string_pretty(&offline::fit(&cases)?)?),
        "fit-landing" => println!("{}", to_string_pretty(&online::fit(&cases)?)?),
        _ => return Err(USAGE.into()),
    }
    Ok(())
}
