//! Converting every .vox file under a folder, and timing it.

use std::{
    collections::HashSet,
    fs,
    io::Write,
    path::{Path, PathBuf},
    time::Instant,
};

use serde::Serialize;
use terragaze_terrain::Progress;
use walkdir::WalkDir;

use super::{ObjFiles, ObjOptions, plot, write_obj};
use crate::{
    Overwrite, TriangleMesh, VoxelError,
    output::{extension, write_file},
    vox,
};

#[derive(Clone, Debug, Serialize)]
pub struct Timing {
    /// From the folder. It starts with `./`, so that a spreadsheet never takes it for a formula.
    pub file: String,
    pub voxels: u64,
    pub triangles: usize,
    /// From opening the .vox file to closing the last one written.
    pub generate_ms: f64,
    /// Reading the OBJ file back, with its material and palette.
    pub load_ms: f64,
}

#[derive(Debug, Serialize)]
pub struct FolderReport {
    pub rows: Vec<Timing>,
    /// Why each of the other files was not converted.
    pub failures: Vec<String>,
    pub warnings: Vec<String>,
    pub table: PathBuf,
    pub plot: PathBuf,
}

const TABLE_HEADER: &str = "file,voxels,triangles,generate_ms,load_ms\n";

/// Mirrors subfolders. Files take turns, so that none slows another, and a bad one stops no other.
pub fn convert_folder(
    from: &Path,
    to: &Path,
    options: &ObjOptions,
    with_hidden: bool,
    overwrite: &Overwrite,
    progress: &Progress,
) -> Result<FolderReport, VoxelError> {
    let (table, plot) = (to.join("timing.csv"), to.join("timing.svg"));
    if !fs::read(&table).is_ok_and(|old| old.starts_with(TABLE_HEADER.as_bytes())) {
        overwrite.check(&table, "csv")?;
    }
    overwrite.check(&plot, "svg")?;
    let names = vox_files(from)?;
    let mut report = FolderReport { rows: vec![], failures: vec![], warnings: vec![], table, plot };
    let mut taken = HashSet::new();
    for (done, name) in (1..).zip(&names) {
        let obj = to.join(name).with_extension("obj");
        let mut convert = || {
            // Many file systems ignore case.
            let files = ObjFiles::new(&obj, options);
            let mut paths = files.each().map(|(path, _)| path);
            if let Some(path) = paths.find(|path| !taken.insert(path.to_string_lossy().to_lowercase())) {
                return Err(VoxelError::SameOutput(path.to_owned()));
            }
            let start = Instant::now();
            let model = vox::read(&from.join(name), with_hidden)?;
            let summary = write_obj(&model, &obj, options, overwrite)?;
            let (generate_ms, start) = (milliseconds_since(start), Instant::now());
            TriangleMesh::read(&obj, None)?;
            let (load_ms, file) = (milliseconds_since(start), format!("./{}", name.display()));
            report.warnings.extend(model.warnings.iter().map(|warning| format!("{file}: {warning}")));
            Ok(Timing { file, voxels: summary.voxels, triangles: summary.triangles, generate_ms, load_ms })
        };
        match convert() {
            Ok(timing) => report.rows.push(timing),
            Err(error) => report.failures.push(error.to_string()),
        }
        progress(done, names.len() as u64);
    }
    report.rows.sort_by_key(|row| row.voxels);
    write_file(&report.table, |out| {
        out.write_all(TABLE_HEADER.as_bytes())?;
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        report.rows.iter().try_for_each(|row| table.serialize(row))?;
        table.flush()
    })?;
    write_file(&report.plot, |out| out.write_all(plot::svg(&report.rows)?.as_bytes()))?;
    Ok(report)
}

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_micros() as f64 / 1e3
}

/// Relative to the folder.
fn vox_files(folder: &Path) -> Result<Vec<PathBuf>, VoxelError> {
    let mut names = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.map_err(|cause| VoxelError::read(folder, cause))?;
        // macOS leaves a `._` file of metadata beside each file that it copies.
        let is_metadata = entry.file_name().as_encoded_bytes().starts_with(b"._");
        if extension(entry.path()) == "vox" && !entry.path().is_dir() && !is_metadata {
            names.push(entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_owned());
        }
    }
    if names.is_empty() { Err(VoxelError::read(folder, "it holds no .vox file")) } else { Ok(names) }
}
