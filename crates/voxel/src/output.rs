//! Writing files without losing any of the user's.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use terragaze_terrain::replace_file;

use crate::{Srgb, VoxelError};

/// Near the start of each text file and picture that we write.
pub const SIGNATURE: &str = "Made by terragaze voxel";
/// A .vox file has no comments, so ours end in this: the palette's last entry, which no voxel can have.
pub const VOX_SIGNATURE: [u8; 4] = *b"tgv\xFF";

/// Which existing files a job may replace: those that terragaze wrote, and never its own inputs.
#[derive(Clone, Debug, Default)]
pub struct Overwrite {
    pub inputs: Vec<PathBuf>,
    /// Also files that terragaze did not write.
    pub force: bool,
}

impl Overwrite {
    /// Says at once whether a file of this kind may be written there.
    pub fn check(&self, path: &Path, kind: &'static str) -> Result<(), VoxelError> {
        if self.inputs.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false)) {
            Err(VoxelError::ReplacesInput(path.to_owned()))
        } else if extension(path) != kind {
            Err(VoxelError::Extension { path: path.to_owned(), extension: kind })
        } else if !self.force && path.is_file() && !is_ours_or_empty(path).unwrap_or(false) {
            Err(VoxelError::ReplacesForeign(path.to_owned()))
        } else {
            Ok(())
        }
    }
}

fn is_ours_or_empty(path: &Path) -> io::Result<bool> {
    let (mut file, mut head, mut tail) = (File::open(path)?, Vec::new(), [0; 4]);
    Read::by_ref(&mut file).take(256).read_to_end(&mut head)?;
    if head.is_empty() || String::from_utf8_lossy(&head).contains(SIGNATURE) {
        return Ok(true);
    }
    file.seek(SeekFrom::End(-4))?;
    file.read_exact(&mut tail)?;
    Ok(tail == VOX_SIGNATURE)
}

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Makes the folder too. The file appears whole or not at all.
pub fn write_file(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&mut File>) -> io::Result<()>,
) -> Result<(), VoxelError> {
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        replace_file(path, |file| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            fill(&mut out)?;
            out.flush()
        })
    };
    write().map_err(|cause| VoxelError::Write { path: path.to_owned(), cause })
}

pub fn write_png(path: &Path, width_px: u32, pixels: &[Srgb]) -> Result<(), VoxelError> {
    write_file(path, |out| {
        let mut encoder = png::Encoder::new(out, width_px, pixels.len() as u32 / width_px);
        encoder.set_color(png::ColorType::Rgb);
        encoder.add_text_chunk("Software".into(), SIGNATURE.into())?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels.as_flattened())?;
        Ok(writer.finish()?)
    })
}
