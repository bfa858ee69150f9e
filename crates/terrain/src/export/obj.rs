//! Wavefront OBJ.

use std::io::{self, Write};

use super::Welded;

pub fn write(mesh: &Welded, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# terragaze terrain, in metres with y up\no terrain")?;
    for [x, y, z] in &mesh.positions_m {
        writeln!(out, "v {x} {y} {z}")?;
    }
    for [x, y, z] in &mesh.normals {
        writeln!(out, "vn {x:.4} {y:.4} {z:.4}")?;
    }
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|index| index + 1);
        writeln!(out, "f {a}//{a} {b}//{b} {c}//{c}")?;
    }
    Ok(())
}
