use std::{
    collections::{BTreeSet, HashSet},
    fs,
};

use glam::{IVec3, UVec3, Vec2, Vec3};
use rand::RngExt;
use terragaze_voxel::{
    ObjOptions, Overwrite, Side, TriangleMesh, Up, VoxelError, VoxelModel, convert_folder, write_obj,
    write_vox,
};

use crate::shapes::{all_cells, colour, model, random};

/// Dense enough to have cavities, with patches of colour to merge.
fn sponge(seed: u64) -> VoxelModel {
    let mut rng = random(seed);
    let mut size = UVec3::from([(); 3].map(|()| rng.random_range(1..20)));
    size[seed as usize % 3] *= 8;
    let share = [0.5, 0.7, 0.9, 0.995][seed as usize % 4];
    model(size, |cell| {
        u8::from(cell == UVec3::ZERO || rng.random_bool(share))
            * [1, 200, 255][(cell / UVec3::new(11, 5, 7)).element_sum() as usize % 3]
    })
}

/// Each face as its cell, side and value, by a plain search from outside.
fn faces_by_search(model: &VoxelModel) -> BTreeSet<([i32; 3], usize, u8)> {
    let size = model.grid.size().as_ivec3();
    let (mut faces, mut seen, mut pending) = (BTreeSet::new(), HashSet::new(), vec![IVec3::NEG_ONE]);
    while let Some(empty) = pending.pop() {
        for side in Side::ALL {
            let next = empty - side.normal();
            let is_in_grid = next.clamp(IVec3::ZERO, size - 1) == next;
            match if is_in_grid { model.grid.get(next.as_uvec3()) } else { 0 } {
                0 => pending
                    .extend((next.clamp(IVec3::NEG_ONE, size) == next && seen.insert(next)).then_some(next)),
                value => drop(faces.insert((next.into(), side.index(), value))),
            }
        }
    }
    faces
}

#[test]
fn quads_cover_each_outside_face_once() {
    let mut sealed_faces = 0;
    for model in (0..24).map(sponge) {
        let expected: Vec<_> = faces_by_search(&model).into_iter().collect();
        for greedy in [false, true] {
            let mut covered = Vec::new();
            for quad in model.outside_quads(greedy) {
                let [first, _, last, _] = quad.corners();
                let cells = all_cells((last - first).max(UVec3::ONE)).map(|cell| cell + quad.cell.as_uvec3());
                covered.extend(cells.map(|cell| (cell.as_ivec3().into(), quad.side.index(), quad.value)));
            }
            covered.sort_unstable();
            assert_eq!(covered, expected);
        }
        let counts = model.counts();
        assert_eq!(counts.outside_faces, expected.len() as u64);
        sealed_faces += counts.exposed_faces - counts.outside_faces;
    }
    assert!(sealed_faces > 1000);
}

#[test]
fn a_hollow_box_of_any_size_is_six_quads() {
    let size = UVec3::new(150, 35, 70);
    let hollow = model(size, |cell| u8::from(cell.min_element() == 0 || (size - cell).min_element() == 1));
    assert_eq!(hollow.outside_quads(true).len(), 6);
}

#[test]
fn the_obj_is_welded_wound_outwards_and_coloured() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new folder/my #1 model.obj");
    for (seed, greedy, up, swatch_px) in [(1, false, Up::Y, 1), (2, true, Up::Z, 4)] {
        let model = sponge(seed);
        let options = ObjOptions { greedy, up, swatch_px, voxel_size: 0.25, material: true };
        let summary = write_obj(&model, &path, &options, &Overwrite::default()).unwrap();
        let text = fs::read_to_string(&path).unwrap();
        let definitions: Vec<_> = text.lines().filter(|line| line.starts_with('v')).collect();
        assert_eq!(definitions.len(), HashSet::<_>::from_iter(&definitions).len());

        let mesh = TriangleMesh::read(&path, Some(up)).unwrap();
        assert_eq!((mesh.triangles.len(), mesh.files.len()), (summary.triangles, 3));
        let mut volume = 0.0;
        for triangle in &mesh.triangles {
            let [a, b, c] = mesh.corners(triangle).map(|corner| corner * 4.0);
            let normal = (b - a).cross(c - a).normalize();
            assert_eq!(triangle.at(&mesh.normals), [normal; 3]);
            volume += f64::from(a.cross(b).dot(c)) / 6.0;
            let texture = mesh.materials[0].texture.as_ref().unwrap();
            let texel = triangle.at(&mesh.uvs)[0] * Vec2::new(256.0, 1.0);
            assert_eq!(texel.fract(), Vec2::splat(0.5));
            let behind = ((a + b + c) / 3.0 - normal * Vec3::splat(0.5)).as_uvec3();
            assert_eq!(texture.picture.get_pixel(texel.x as u32 * swatch_px, 0).0, colour(&model, behind));
        }
        assert_eq!(volume.round() as u64, model.grid.occupied().sealed().count());
    }
}

#[test]
fn only_our_own_files_are_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let (model, options, careful) = (sponge(0), ObjOptions::default(), Overwrite::default());
    for _ in 0..2 {
        write_obj(&model, &path("a.obj"), &options, &careful).unwrap();
        write_vox(&model, &path("a.vox"), &careful).unwrap();
    }
    fs::write(path("b.png"), "a drawing").unwrap();
    let refusal = write_obj(&model, &path("b.obj"), &options, &careful).unwrap_err();
    assert!(matches!(refusal, VoxelError::ReplacesForeign(file) if file == path("b.png")));
    assert!(fs::read(path("b.png")).unwrap() == b"a drawing" && !path("b.mtl").exists());

    let forced = Overwrite { inputs: vec![path("./a.vox")], force: true };
    write_obj(&model, &path("b.obj"), &options, &forced).unwrap();
    assert!(matches!(write_vox(&model, &path("a.vox"), &forced), Err(VoxelError::ReplacesInput(_))));
    assert!(matches!(write_vox(&model, &path("a.obj"), &forced), Err(VoxelError::Extension { .. })));
}

#[test]
fn a_folder_is_converted_past_its_bad_files() {
    let folder = tempfile::tempdir().unwrap();
    let (from, to) = (folder.path().join("in"), folder.path().join("out"));
    for (seed, name) in [(1, "=a b.vox"), (2, "=a_b.vox"), (3, "deep/c.VOX")] {
        write_vox(&sponge(seed), &from.join(name), &Overwrite::default()).unwrap();
    }
    fs::write(from.join("broken.vox"), "VOX ").unwrap();
    for _ in 0..2 {
        let report =
            convert_folder(&from, &to, &ObjOptions::default(), false, &Overwrite::default(), &|_, _| ())
                .unwrap();
        assert!(report.failures[0].contains("=a_b.mtl") && report.failures[1].contains("broken.vox"));
        assert!(
            report.rows.len() == 2 && report.rows.iter().all(|row| row.generate_ms.min(row.load_ms) > 0.0)
        );
        let table = fs::read_to_string(report.table).unwrap();
        assert!(table.contains(&format!("\n./=a b.vox,{},", sponge(1).counts().voxels)), "{table}");
        assert_eq!(fs::read_to_string(report.plot).unwrap().matches("<circle").count(), 3);
        assert!(to.join("deep/c.png").exists());
    }
}
