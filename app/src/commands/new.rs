use std::{fs, io::Write, path::PathBuf};

use anyhow::{Context, ensure};
use clap::builder::PossibleValuesParser;
use serde_json::json;
use terragaze_protocols::{PROTOCOL_FILE, Protocol, READY_STUDIES, SCHEMA_FILE, ready_study};

use crate::output::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make
    pub study: PathBuf,
    /// The ready study to start from
    #[arg(long, value_name = "NAME", default_value = READY_STUDIES[0].0,
        value_parser = PossibleValuesParser::new(READY_STUDIES.map(|(name, _)| name)))]
    pub from: String,
}

pub fn execute(Args { study, from }: Args) -> anyhow::Result<Outcome> {
    let (text, path) =
        (ready_study(&from).context("there is no such ready study")?, study.join(PROTOCOL_FILE));
    ensure!(!path.exists(), "{} exists already; choose another folder", path.display());
    let write = || {
        fs::create_dir_all(&study)?;
        fs::write(study.join(SCHEMA_FILE), Protocol::json_schema())?;
        fs::File::create_new(&path)?.write_all(text.as_bytes())
    };
    write().with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Outcome::new(
        format!("Made {} from {from}.", path.display()),
        json!({ "protocol": path, "from": from }),
    ))
}
