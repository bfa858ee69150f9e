//! Arguments that several commands share.

use std::{path::Path, str::FromStr};

use anyhow::ensure;
use glam::UVec2;
use terragaze_protocols::{PROTOCOL_FILE, Protocol, READY_STUDIES};
use terragaze_stage::WindowOptions;

#[derive(Clone, Copy, Default, clap::Args)]
pub struct WindowArgs {
    /// Use a window of this many pixels
    #[arg(long, value_name = "WxH", value_parser = parse_window_size)]
    pub window: Option<UVec2>,
    /// The monitor, counted from 1 on the left [default: the primary one]
    #[arg(long, value_name = "N")]
    pub monitor: Option<usize>,
}

impl From<WindowArgs> for WindowOptions {
    fn from(args: WindowArgs) -> Self {
        Self { size_px: args.window, monitor: args.monitor }
    }
}

pub fn parse_size<T: FromStr>(text: &str) -> Result<[T; 2], String> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    sides.ok_or_else(|| "give a width and a height, such as 1280x720".into())
}

pub fn parse_window_size(text: &str) -> Result<UVec2, String> {
    let size_px = parse_size::<u32>(text)?;
    let possible = size_px.iter().all(|side| (64..=8192).contains(side));
    possible.then_some(size_px.into()).ok_or_else(|| "each side must be from 64 to 8192 pixels".into())
}

pub fn protocol_or_default(study: Option<&Path>) -> anyhow::Result<Protocol> {
    study.map_or_else(|| Ok(serde_json::from_str(READY_STUDIES[0].1)?), load_protocol)
}

pub fn load_protocol(study: &Path) -> anyhow::Result<Protocol> {
    ensure!(
        !study.is_file(),
        "{} is a file; name the study's folder, which holds {PROTOCOL_FILE}",
        study.display()
    );
    ensure!(
        study.join(PROTOCOL_FILE).exists(),
        "{} holds no {PROTOCOL_FILE}; `terragaze new` starts a study",
        study.display()
    );
    Ok(Protocol::load(study)?)
}
