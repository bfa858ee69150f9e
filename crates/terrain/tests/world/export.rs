//! Exported files hold the world's triangles, welded.

use std::collections::HashSet;
use std::path::Path;

use glam::Vec3;
use serde_json::Value;
use terragaze_terrain::{ExportError, ExportSummary};

use crate::{WORLD, triangles};

const EVERYTHING_M: [Vec3; 2] = [Vec3::ZERO, Vec3::splat(256.0)];

/// Positions, normals and indices.
type Flat = (Vec<f32>, Vec<f32>, Vec<u32>);

fn read_obj(path: &Path) -> Flat {
    let mesh = tobj::load_obj(path, &tobj::GPU_LOAD_OPTIONS).unwrap().0.remove(0).mesh;
    (mesh.positions, mesh.normals, mesh.indices)
}

/// Follows the file's own description to its data.
fn read_glb(path: &Path) -> Flat {
    let bytes = std::fs::read(path).unwrap();
    let word = |at: usize| u32::from_le_bytes(bytes[at..][..4].try_into().unwrap()) as usize;
    assert_eq!((&bytes[..4], word(4), word(8), &bytes[16..20]), (&b"glTF"[..], 2, bytes.len(), &b"JSON"[..]));
    let (description, rest) = bytes[20..].split_at(word(12));
    assert_eq!((word(12) % 4, word(20 + word(12)), &rest[4..8]), (0, rest.len() - 8, &b"BIN\0"[..]));
    let gltf: Value = serde_json::from_slice(description).unwrap();
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let words = |accessor: &Value, width: usize| {
        let accessor = &gltf["accessors"][number(accessor)];
        let start = 8 + number(&gltf["bufferViews"][number(&accessor["bufferView"])]["byteOffset"]);
        rest[start..].as_chunks().0[..width * number(&accessor["count"])].iter().copied()
    };
    let primitive = &gltf["meshes"][0]["primitives"][0];
    let vectors = |name: &str| words(&primitive["attributes"][name], 3).map(f32::from_le_bytes).collect();
    (
        vectors("POSITION"),
        vectors("NORMAL"),
        words(&primitive["indices"], 1).map(u32::from_le_bytes).collect(),
    )
}

#[test]
fn both_formats_hold_a_level_exactly() {
    let dir = tempfile::tempdir().unwrap();
    let expected: Vec<_> = WORLD.octree().ids(1).flat_map(|id| triangles(&WORLD, id, 0)).flatten().collect();
    let places: HashSet<_> = expected.iter().map(|corner| corner.units).collect();
    for (name, read) in [("a.obj", read_obj as fn(&Path) -> Flat), ("a.GLB", read_glb)] {
        let summary = WORLD.export(EVERYTHING_M, 1, &dir.path().join(name)).unwrap();
        assert_eq!(summary, ExportSummary { vertices: places.len(), triangles: expected.len() / 3 });
        let (positions, normals, indices) = read(&dir.path().join(name));
        assert_eq!((positions.len(), indices.len()), (3 * places.len(), expected.len()), "{name}");
        for (index, corner) in indices.into_iter().zip(&expected) {
            let vector = |values: &[f32]| Vec3::from_slice(&values[3 * index as usize..]);
            assert_eq!(vector(&positions), corner.position_m(), "{name}");
            assert!(vector(&normals).distance(corner.vertex.normal()) < 1e-4, "{name}");
        }
    }
}

#[test]
fn regions_that_touch_divide_the_triangles() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("part.glb");
    let count = |region_m| WORLD.export(region_m, 0, &path).unwrap().triangles;
    let whole = count(EVERYTHING_M);
    let west = count([Vec3::ZERO, Vec3::new(100.5, 256.0, 256.0)]);
    let east = count([Vec3::splat(256.0), Vec3::new(100.5, 0.0, 0.0)]);
    assert_eq!(west + east, whole);
    assert_eq!(read_glb(&path).0.into_iter().step_by(3).reduce(f32::min), Some(100.0));
}

#[test]
fn bad_requests_are_refused_and_leave_no_file() {
    let dir = tempfile::tempdir().unwrap();
    let refusal = |region_m, level, name| WORLD.export(region_m, level, &dir.path().join(name)).unwrap_err();
    assert!(matches!(refusal(EVERYTHING_M, 0, "a.gltf"), ExportError::Format(_)));
    assert!(matches!(refusal(EVERYTHING_M, 5, "a.obj"), ExportError::Level { coarsest: 4, .. }));
    assert!(matches!(
        refusal([Vec3::splat(250.0), Vec3::splat(900.0)], 0, "a.obj"),
        ExportError::Empty { .. }
    ));
    assert!(matches!(refusal([Vec3::NAN; 2], 0, "a.obj"), ExportError::Empty { .. }));
    assert!(matches!(refusal(EVERYTHING_M, 4, "missing/a.obj"), ExportError::Write { .. }));
    assert_eq!(std::fs::read_dir(dir.path()).unwrap().count(), 0);
}
