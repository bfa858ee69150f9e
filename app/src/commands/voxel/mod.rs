//! Models: describing, converting and rendering them.

mod info;
mod mesh;
mod render;
mod view;
mod voxelize;

use serde_json::json;
use terragaze_voxel::Up;

use crate::output::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Count a .vox file's voxels and faces, or say whether a mesh is watertight
    Info(info::Args),
    /// Turn a .vox file, or a folder of them, into OBJ, MTL and a palette PNG
    Mesh(mesh::Args),
    /// Turn an OBJ, STL or glTF mesh into a .vox file
    Voxelize(voxelize::Args),
    /// Render a volume or a model under beams of light
    Render(render::Args),
    /// Print a scene as JSON with every setting, to start your own from
    Scene(render::SceneArgs),
    /// Open a window to look at a model, light it and convert it
    View(view::Args),
}

pub fn execute(command: Command) -> anyhow::Result<Outcome> {
    match command {
        Command::Info(args) => info::execute(args),
        Command::Mesh(args) => mesh::execute(args),
        Command::Voxelize(args) => voxelize::execute(args),
        Command::Render(args) => render::execute(args),
        Command::Scene(args) => render::print_scene(args),
        Command::View(args) => view::execute(args),
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum UpArg {
    Y,
    Z,
}

impl From<UpArg> for Up {
    fn from(up: UpArg) -> Self {
        match up {
            UpArg::Y => Self::Y,
            UpArg::Z => Self::Z,
        }
    }
}

/// Prints them, and lists them in the JSON.
fn with_warnings(mut outcome: Outcome, warnings: &[String]) -> Outcome {
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    outcome.json["warnings"] = json!(warnings);
    outcome
}
