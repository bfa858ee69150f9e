//! A file's bytes, as UTF-8 if it has a byte-order mark.

use std::fs::File;
use std::io::Read;
use std::ops::Deref;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use memmap2::Mmap;

use crate::FileError;

pub enum Text {
    Mapped(Mmap),
    Decoded(Vec<u8>),
}

impl Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(bytes) => bytes,
            Self::Decoded(bytes) => bytes,
        }
    }
}

pub fn read_text(path: &Path) -> Result<Text, FileError> {
    let read = || {
        let file = File::open(path)?;
        // SAFETY: the map lasts only while the file is parsed, and a recorder only appends beyond its end.
        // A file that another program shortens in that moment ends this one with a signal.
        let mapped = unsafe { Mmap::map(&file) };
        // A byte-order mark is not ASCII, and a pipe cannot be mapped.
        if let Some(bytes) = mapped.ok().filter(|bytes| bytes.first().is_some_and(u8::is_ascii)) {
            return Ok(Text::Mapped(bytes));
        }
        let mut text = Vec::new();
        DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(file)
            .read_to_end(&mut text)?;
        Ok(Text::Decoded(text))
    };
    read().map_err(|cause: std::io::Error| FileError::new(path, cause))
}
