//! The files of the `results` folder.

mod events;
mod folder;
mod frame;
mod lines;
mod tables;

use serde::Serialize;

pub(crate) use self::{
    folder::replace,
    frame::{data_frame, table_files},
    tables::tables,
};

pub(crate) struct File {
    /// Within the results folder, with `/` between the parts.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl File {
    pub fn json(name: &str, value: &impl Serialize) -> Self {
        let text = serde_json::to_string_pretty(value).expect("results are plain data") + "\n";
        Self { name: name.into(), bytes: text.into_bytes() }
    }
}
