//! The data set's folder, which is filled whole or not at all, and its kinds of file.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use flate2::{Compression, write::GzEncoder};
use serde::Serialize;
use terragaze_recording::SESSIONS_FOLDER;

use crate::BidsError;

pub(crate) const MISSING: &str = "n/a";

pub(crate) struct Folder {
    path: PathBuf,
    draft: tempfile::TempDir,
}

fn writing(path: &Path) -> impl FnOnce(io::Error) -> BidsError {
    move |cause| BidsError::Write { path: path.into(), cause }
}

impl Folder {
    pub fn claim(path: &Path, study: &Path) -> Result<Self, BidsError> {
        if path.exists() && !fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(BidsError::InUse(path.into()));
        }
        let absolute = std::path::absolute(path).map_err(writing(path))?;
        let resolve =
            |known: &Path| Some(known.canonicalize().ok()?.join(absolute.strip_prefix(known).ok()?));
        let resolved = absolute.ancestors().find_map(resolve).unwrap_or_default();
        // It would pass for a session in the one, and the next analysis would replace the other.
        for own in [SESSIONS_FOLDER, "results"] {
            if study.canonicalize().is_ok_and(|study| resolved.starts_with(study.join(own))) {
                return Err(BidsError::InsideStudy(path.into(), own));
            }
        }
        let draft = fs::create_dir_all(path).and_then(|()| tempfile::tempdir_in(path));
        Ok(Self { path: path.into(), draft: draft.map_err(writing(path))? })
    }

    /// A name that ends in `.gz` is compressed, with no name or time in its header.
    pub fn write(
        &self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), BidsError> {
        let path = self.draft.path().join(name);
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            let file = File::create_new(&path)?;
            if name.ends_with(".gz") {
                let mut out = BufWriter::with_capacity(1 << 16, GzEncoder::new(file, Compression::new(2)));
                fill(&mut out)?;
                out.into_inner()?.try_finish()
            } else {
                let mut out = BufWriter::new(file);
                fill(&mut out)?;
                out.flush()
            }
        };
        write().map_err(writing(&self.path.join(name)))
    }

    pub fn json(&self, name: &str, value: &impl Serialize) -> Result<(), BidsError> {
        self.write(name, |out| writeln!(out, "{}", serde_json::to_string_pretty(value)?))
    }

    /// The first row is the header.
    pub fn table(&self, name: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Result<(), BidsError> {
        self.write(name, |out| {
            let mut table = csv::WriterBuilder::new().delimiter(b'\t').from_writer(out);
            for row in rows {
                table.write_record(row.iter().map(|cell| if cell.is_empty() { MISSING } else { cell }))?;
            }
            table.flush()
        })
    }

    pub fn finish(self) -> Result<(), BidsError> {
        let move_up = || {
            fs::read_dir(self.draft.path())?
                .collect::<Result<Vec<_>, _>>()?
                .iter()
                .try_for_each(|entry| fs::rename(entry.path(), self.path.join(entry.file_name())))
        };
        move_up().map_err(writing(&self.path))
    }
}
