//! The benchmarks that draw.

mod flight;
mod frame;
mod latency;

use std::sync::Arc;

use clap::Parser;
use terragaze_protocols::{Look, Protocol};
use terragaze_session::Scenery;

#[derive(Parser)]
struct Args {
    /// Time every condition's frames, with no window
    #[arg(long, conflicts_with = "window")]
    gpu: bool,
    /// Time gaze to submission in a window, beside Bevy's default pipelining
    #[arg(long)]
    window: bool,
    /// In pixels. The cuts are those of 1920 x 1080 at any size
    #[arg(long, num_args = 2, value_names = ["WIDTH", "HEIGHT"], default_values_t = [1920, 1080])]
    size: Vec<u32>,
    #[arg(long, default_value_t = 1800, value_parser = clap::value_parser!(u16).range(60..))]
    frames: u16,
    /// Without textures and anti-aliasing, which take a software driver seconds a frame
    #[arg(long)]
    plain: bool,
    /// Run just one of the two windows
    #[arg(long, requires = "window")]
    only: Option<latency::Way>,
}

pub fn print(protocol: &Protocol, bake: impl Fn() -> anyhow::Result<Arc<Scenery>>) -> anyhow::Result<()> {
    let Args { window, size, frames, plain, only, .. } = Args::parse();
    let look = Look { textured: !plain, anti_aliasing: !plain, ..protocol.look.clone() };
    let protocol = &Protocol { look, ..protocol.clone() };
    let (size_px, frames) = ([size[0], size[1]], frames.into());
    match only {
        Some(way) => latency::print(way, protocol, &bake()?, size_px, frames),
        None if window => latency::print_both(),
        None => frame::print(protocol, &bake()?, size_px, frames),
    }
}
