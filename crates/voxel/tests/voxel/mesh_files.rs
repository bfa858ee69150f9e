use std::{f32::consts::FRAC_PI_2, fs, path::Path};

use glam::{Vec2, Vec3};
use image::{Rgb, RgbImage};
use serde_json::json;
use terragaze_voxel::{Method, Sampling, TriangleMesh, VoxelError, VoxelizeOptions, voxelize};

use crate::shapes::{cells, colour, cuboid, voxels};

fn read_in(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> Result<TriangleMesh, VoxelError> {
    fs::write(folder.join(name), bytes).unwrap();
    TriangleMesh::read(&folder.join(name), None)
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<TriangleMesh, VoxelError> {
    read_in(tempfile::tempdir().unwrap().path(), name, bytes)
}

const TETRAHEDRON: &str = "v 0 0 0\nv 6 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf -3 -2 -1\n";

#[test]
fn an_obj_reads_the_same_however_it_is_saved() {
    let utf16: Vec<u8> = format!("\u{FEFF}{TETRAHEDRON}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        format!("\u{FEFF}{TETRAHEDRON}").into_bytes(),
        TETRAHEDRON.replace('\n', "\r\n").into_bytes(),
        TETRAHEDRON.replace('\n', "\r").into_bytes(),
        TETRAHEDRON.replace(' ', "\t").replace('\n', " # a note\n  ").into_bytes(),
        TETRAHEDRON.replace("f 1 ", "f 1 \\\n").into_bytes(),
        format!("{TETRAHEDRON}f 1 1 2\nl 1 2\nv 9 9 9").into_bytes(),
        [b"# caf\xE9 in C:\\\n", TETRAHEDRON.as_bytes()].concat(),
        utf16,
    ] {
        let mesh = read("a.OBJ", &bytes).unwrap();
        assert_eq!(mesh.bounds(), [Vec3::ZERO, Vec3::new(6.0, 1.0, 1.0)]);
        assert!(mesh.topology().watertight && mesh.topology().volume == Some(1.0));
    }
}

#[test]
fn bad_files_are_named() {
    for (name, text, cause) in [
        ("a.obj", TETRAHEDRON.replace("v 6", "v 6,5"), "line 2, `v 6,5 0 0`"),
        ("a.obj", TETRAHEDRON.replace("v 6", "v nan"), "a vertex at [NaN"),
        ("a.obj", TETRAHEDRON.replace("1 3 2", "1 3 7"), "that the file lacks"),
        ("a.obj", "v 0 0 0".into(), "no triangles"),
        ("a.stl", "solid a\nfacet normal 0 0 0".into(), "cut short"),
        ("a.glb", "glTF".into(), "a.glb"),
        ("a.ply", String::new(), "ends in .obj"),
    ] {
        let error = read(name, text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_concave_polygon_is_split_within_itself() {
    let corners = ["0 0", "3 0", "3 3", "2 3", "2 1", "1 1", "1 3", "0 3", "0 1.5"];
    for start in 0..corners.len() {
        let vertices: String =
            corners.iter().cycle().skip(start).take(9).map(|at| format!("v {at} 0\n")).collect();
        let mesh = read("u.obj", vertices + "f 1 2 3 4 5 6 7 8 9").unwrap();
        let areas =
            mesh.triangles.iter().map(|it| mesh.corners(it)).map(|[a, b, c]| (b - a).cross(c - a).z.abs());
        assert_eq!((mesh.triangles.len(), areas.sum::<f32>(), mesh.topology().boundary_edges), (7, 14.0, 9));
    }
}

#[test]
fn stl_is_read_as_text_or_binary_and_stood_upright() {
    let triangles = cuboid(Vec3::ZERO, Vec3::new(1.0, 2.0, 3.0));
    let mut binary = [format!("{:80}", "solid but binary\n").as_bytes(), &12u32.to_le_bytes()].concat();
    let mut text = String::new();
    for [a, b, c] in &triangles {
        binary.extend([Vec3::ZERO, *a, *b, *c].iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
        binary.extend([0; 2]);
        let [a, b, c] = [a, b, c].map(|at| format!("vertex {} {} {}", at.x, at.y, at.z));
        text +=
            &format!("solid\nfacet normal nan 0 0\nouter loop\n{a}\n{b}\n{c}\nendloop\nendfacet\nendsolid\n");
    }
    assert!(read("a.stl", &binary[..300]).is_err());
    for bytes in [binary, text.to_uppercase().into_bytes()] {
        let mesh = read("a.STL", bytes).unwrap();
        assert_eq!((mesh.topology().volume, mesh.bounds()[1]), (Some(6.0), Vec3::new(1.0, 3.0, 0.0)));
    }
}

const RED: [u8; 3] = [200, 0, 0];
const BLUE: [u8; 3] = [0, 0, 200];

/// Red above blue, and a checkerboard of single texels.
fn save_textures(folder: &Path) {
    RgbImage::from_fn(64, 64, |_, y| Rgb(if y < 32 { RED } else { BLUE }))
        .save(folder.join("a flag.png"))
        .unwrap();
    RgbImage::from_fn(256, 256, |x, y| Rgb([((x ^ y) & 1) as u8 * 255; 3]))
        .save(folder.join("fine.png"))
        .unwrap();
}

#[test]
fn colours_come_from_each_material_and_texture() {
    let folder = tempfile::tempdir().unwrap();
    save_textures(folder.path());
    let library = "newmtl Flag #1\nKd 0 0 0\nKs 1\nmap_Kd -s 1 1 1 -clamp on C:\\maps\\a flag.png\n\
                   newmtl fine\nmap_Kd fine.png\nnewmtl green\nKd 0 0.2 0\nnewmtl lost\nmap_Kd lost.png";
    fs::write(folder.path().join("my materials.mtl"), library).unwrap();
    let mut text = "mtllib my materials.mtl\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n".to_owned();
    for (z, material) in [("0", "Flag #1"), ("0.3", "fine"), ("0.7", "green"), ("1", "lost")] {
        text += &format!(
            "v 0 0 {z}\nv 1 0 {z}\nv 1 1 {z}\nv 0 1 {z}\nusemtl {material}\nf -4/1 -3/2 -2/3 -1/4\n"
        );
    }
    let mesh = read_in(folder.path(), "walls.obj", text).unwrap();
    assert!(mesh.files.len() == 4 && mesh.warnings.len() == 1 && mesh.warnings[0].contains("lost.png"));
    for (method, sampling) in [
        (Method::Overlap, Sampling::Filtered),
        (Method::Flood, Sampling::Filtered),
        (Method::Raster, Sampling::Filtered),
        (Method::Raster, Sampling::Multisampled),
    ] {
        let options = VoxelizeOptions { method, sampling, ..VoxelizeOptions::surface(7) };
        let model = voxelize(&mesh, &options, &|_, _| ()).unwrap().model;
        assert_eq!(
            [[3, 5, 0], [3, 1, 0], [3, 3, 4]].map(|cell| colour(&model, cell)),
            [RED, BLUE, [0, 51, 0]]
        );
        // Half the light is 188.
        let greys = cells(&model).into_iter().filter(|cell| cell[2] == 2).map(|cell| colour(&model, cell)[0]);
        let spread = greys.map(|grey| grey.abs_diff(188)).max().unwrap();
        match (method, sampling) {
            (Method::Raster, Sampling::Filtered) => assert!(spread <= 1, "{spread}"),
            (Method::Raster, _) => assert!(spread < 35, "{spread}"),
            _ => assert!(spread > 35, "{spread}"),
        }
    }
}

#[test]
fn gltf_nodes_are_placed_mirrored_and_textured() {
    let folder = tempfile::tempdir().unwrap();
    save_textures(folder.path());
    let strip = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
    let numbers =
        (strip.iter().flat_map(|at| [at.x, at.y, 0.0])).chain(strip.iter().flat_map(|at| [at.x, 1.0 - at.y]));
    fs::write(folder.path().join("a.bin"), numbers.flat_map(f32::to_le_bytes).collect::<Vec<u8>>()).unwrap();
    let mut document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "translation": [5, 0, 0], "children": [1] }, { "scale": [-2, 2, 2], "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "mode": 5, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "a%20flag.png" }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC2" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 80 }],
        "buffers": [{ "uri": "a.bin", "byteLength": 80 }],
    });
    let mesh = read_in(folder.path(), "a.gltf", document.to_string()).unwrap();
    assert_eq!((mesh.bounds(), mesh.files.len()), ([Vec3::new(3.0, 0.0, 0.0), Vec3::new(5.0, 2.0, 0.0)], 3));
    assert!(mesh.triangles.iter().map(|it| mesh.corners(it)).all(|[a, b, c]| (b - a).cross(c - a).z == 4.0));
    let model = voxels(&mesh, 4, Method::Overlap, false).model;
    assert_eq!([colour(&model, [1, 3, 0]), colour(&model, [1, 0, 0])], [RED, BLUE]);

    document["extensionsRequired"] = json!(["KHR_texture_transform", "KHR_materials_unlit"]);
    document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({ "KHR_texture_transform": { "offset": [0, 1], "rotation": FRAC_PI_2, "scale": [0.5, 0.25] } });
    let uvs = read_in(folder.path(), "a.gltf", document.to_string()).unwrap().uvs;
    assert!(uvs[1].abs_diff_eq(Vec2::new(0.25, 0.5), 1e-6), "{uvs:?}");

    let draco = ("/extensionsRequired/0", json!("KHR_draco_mesh_compression"));
    for (pointer, value) in [("/accessors/0/count", json!(0)), ("/nodes/0/children", json!([1, 0])), draco] {
        let good = std::mem::replace(document.pointer_mut(pointer).unwrap(), value);
        assert!(read_in(folder.path(), "a.gltf", document.to_string()).is_err(), "{pointer}");
        *document.pointer_mut(pointer).unwrap() = good;
    }
}
