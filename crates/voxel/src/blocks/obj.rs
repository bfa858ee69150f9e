//! An OBJ file, the MTL file that it names, and the palette that that names.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use glam::UVec3;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Quad;
use crate::{
    Overwrite, Side, Up, VoxelError, VoxelModel,
    output::{SIGNATURE, write_file, write_png},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ObjOptions {
    /// Merge faces of one colour into rectangles.
    pub greedy: bool,
    /// A voxel's edge, in the OBJ file's units.
    pub voxel_size: f64,
    pub up: Up,
    /// Without it, there is neither an MTL file nor a picture.
    pub material: bool,
    /// The side of each colour's square in the picture.
    pub swatch_px: u32,
}

impl Default for ObjOptions {
    fn default() -> Self {
        Self { greedy: false, voxel_size: 1.0, up: Up::Y, material: true, swatch_px: 1 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ObjFiles {
    pub obj: PathBuf,
    pub mtl: Option<PathBuf>,
    pub png: Option<PathBuf>,
}

impl ObjFiles {
    pub fn new(obj: &Path, options: &ObjOptions) -> Self {
        // To most readers a space ends a linked name, `#` starts a comment and `-` an option.
        let stem = obj.file_stem().unwrap_or_default().to_string_lossy();
        let stem: String = (stem.char_indices())
            .map(|(at, letter)| {
                let misleads = letter.is_whitespace() || "#\\".contains(letter) || (at, letter) == (0, '-');
                if misleads { '_' } else { letter }
            })
            .collect();
        let linked = |kind| options.material.then(|| obj.with_file_name(format!("{stem}.{kind}")));
        Self { obj: obj.to_owned(), mtl: linked("mtl"), png: linked("png") }
    }

    pub fn each(&self) -> impl Iterator<Item = (&Path, &'static str)> {
        [(Some(&self.obj), "obj"), (self.mtl.as_ref(), "mtl"), (self.png.as_ref(), "png")]
            .into_iter()
            .filter_map(|(path, kind)| Some((path?.as_path(), kind)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ObjSummary {
    pub voxels: u64,
    pub quads: usize,
    pub triangles: usize,
    pub vertices: usize,
    #[serde(flatten)]
    pub files: ObjFiles,
}

/// Writes the faces that can be seen from outside.
pub fn write_obj(
    model: &VoxelModel,
    path: &Path,
    options: &ObjOptions,
    overwrite: &Overwrite,
) -> Result<ObjSummary, VoxelError> {
    let files = ObjFiles::new(path, options);
    files.each().try_for_each(|(path, kind)| overwrite.check(path, kind))?;
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut head = format!("# {SIGNATURE}\n");
    if let (Some(mtl), Some(png)) = (&files.mtl, &files.png) {
        let swatch_px = options.swatch_px as usize;
        let paints = model.palette[1..].iter().chain(&model.palette[..1]);
        let row: Vec<_> = paints.flat_map(|paint| std::iter::repeat_n(paint.colour, swatch_px)).collect();
        write_png(png, row.len() as u32, &row.repeat(swatch_px))?;
        let material = "newmtl palette\nillum 1\nKa 0 0 0\nKd 1 1 1\nKs 0 0 0";
        write_file(mtl, |out| writeln!(out, "{head}{material}\nmap_Kd {}", name(png)))?;
        head += &format!("mtllib {}\nusemtl palette\n", name(mtl));
    }
    let quads = model.outside_quads(options.greedy);
    let mut vertices = 0;
    write_file(path, |out| {
        out.write_all(head.as_bytes())?;
        let corners;
        (corners, vertices) = write_positions(out, model, &quads, options)?;
        write_faces(out, &quads, &corners, options)
    })?;
    let voxels = model.grid.occupied().count();
    Ok(ObjSummary { voxels, quads: quads.len(), triangles: 2 * quads.len(), vertices, files })
}

/// Writes each corner once. Returns each quad's corners' numbers, and how many were written.
fn write_positions(
    out: &mut impl Write,
    model: &VoxelModel,
    quads: &[Quad],
    options: &ObjOptions,
) -> io::Result<(Vec<[u32; 4]>, usize)> {
    let mut numbers = FxHashMap::with_capacity_and_hasher(quads.len(), Default::default());
    let mut positions: Vec<UVec3> = Vec::new();
    let mut number = |corner: UVec3| {
        *numbers.entry(corner.as_u16vec3()).or_insert_with(|| {
            positions.push(corner);
            positions.len() as u32
        })
    };
    let corners = quads.iter().map(|quad| quad.corners().map(&mut number)).collect();
    let mut texts: FxHashMap<i32, String> = FxHashMap::default();
    for position in &positions {
        out.write_all(b"v")?;
        for cells in options.up.as_in_file((model.corner + position.as_ivec3()).to_array()) {
            let spell = || format!(" {}", (f64::from(cells) * options.voxel_size) as f32);
            out.write_all(texts.entry(cells).or_insert_with(spell).as_bytes())?;
        }
        out.write_all(b"\n")?;
    }
    Ok((corners, positions.len()))
}

fn write_faces(
    out: &mut impl Write,
    quads: &[Quad],
    corners: &[[u32; 4]],
    options: &ObjOptions,
) -> io::Result<()> {
    for side in Side::ALL {
        let [x, y, z] = options.up.as_in_file(side.normal().to_array());
        writeln!(out, "vn {x} {y} {z}")?;
    }
    // What follows the position's number, for each value and side.
    let mut endings: [Option<[String; 6]>; 256] = [const { None }; 256];
    let mut texels = 0;
    for value in quads.iter().map(|quad| usize::from(quad.value)) {
        if endings[value].is_none() {
            let mut texel = String::new();
            if options.material {
                writeln!(out, "vt {} 0.5", (value as f64 - 0.5) / 256.0)?;
                texels += 1;
                texel = texels.to_string();
            }
            endings[value] = Some(Side::ALL.map(|side| format!("/{texel}/{}", side.index() + 1)));
        }
    }
    let mut digits = itoa::Buffer::new();
    for (quad, &[a, b, c, d]) in quads.iter().zip(corners) {
        let ending = &endings[usize::from(quad.value)].as_ref().expect("set above")[quad.side.index()];
        for triangle in [[a, b, c], [a, c, d]] {
            out.write_all(b"f")?;
            for number in triangle {
                [" ", digits.format(number), ending]
                    .iter()
                    .try_for_each(|it| out.write_all(it.as_bytes()))?;
            }
            out.write_all(b"\n")?;
        }
    }
    Ok(())
}
