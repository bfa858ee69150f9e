//! What went wrong in a file, and where.

use std::path::{Path, PathBuf};

/// Why a file could not be read or used.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct FileError {
    pub path: PathBuf,
    pub line: Option<u64>,
    pub cause: String,
}

impl FileError {
    pub fn new(path: &Path, cause: impl ToString) -> Self {
        Self { path: path.to_owned(), line: None, cause: cause.to_string() }
    }
}

/// An error at a byte of the text. Lines are counted only once there is one to report.
pub struct Fault {
    pub offset: usize,
    pub cause: String,
}

impl Fault {
    pub fn locate(self, path: &Path, text: &[u8]) -> FileError {
        let blank = text[self.offset..].iter().take_while(|&&byte| is_line_end(byte)).count();
        let ends_line = |&at: &usize| is_line_end(text[at]) && !text[at..].starts_with(b"\r\n");
        let line = (0..self.offset + blank).filter(ends_line).count() as u64 + 1;
        FileError { line: Some(line), ..FileError::new(path, self.cause) }
    }
}

#[inline]
pub(crate) fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}
