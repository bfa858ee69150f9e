//! Real files, against the counts in `expected.json`.

use std::{fs, path::PathBuf};

use serde_json::{Map, Value, json};
use terragaze_voxel::{Method, TriangleMesh, read_vox};

use crate::shapes::{cells, voxels};

fn expectations(are_voxels: bool) -> Vec<(PathBuf, Value)> {
    let folder = PathBuf::from(std::env::var_os("TERRAGAZE_REFERENCE").expect("set TERRAGAZE_REFERENCE"));
    let all: Map<String, Value> =
        serde_json::from_slice(&fs::read(folder.join("models/expected.json")).unwrap()).unwrap();
    let wanted = all.into_iter().filter(|(name, _)| name.ends_with(".vox") == are_voxels);
    let wanted: Vec<_> =
        wanted.map(|(name, expected)| (folder.join("models").join(name), expected)).collect();
    assert!(wanted.len() > 10);
    wanted
}

#[test]
#[ignore = "reads third-party models from TERRAGAZE_REFERENCE"]
fn vox_files_have_the_expected_counts() {
    for (path, expected) in expectations(true) {
        let with_hidden = expected.get("with_hidden").unwrap_or(&expected["visible"]);
        for (shows_hidden, counts) in [(false, &expected["visible"]), (true, with_hidden)] {
            let model = read_vox(&path, shows_hidden).unwrap();
            for (key, value) in json!(model.counts()).as_object().unwrap() {
                assert_eq!(*value, counts[key], "{key} of {path:?}");
            }
            let area: u32 =
                model.outside_quads(true).iter().map(|it| u32::from(it.size[0] * it.size[1])).sum();
            assert_eq!(json!(area), counts["outside_faces"]);
            if let Some(rgba) = expected["top_rgba"].as_array() {
                let top = model.palette[expected["top_index"].as_u64().unwrap() as usize];
                assert_eq!(json!(top.colour), json!(rgba[..3]));
            }
        }
    }
}

#[test]
#[ignore = "reads third-party models from TERRAGAZE_REFERENCE"]
fn meshes_have_the_expected_counts_and_volumes() {
    for (path, expected) in expectations(false) {
        let mesh = TriangleMesh::read(&path, None).unwrap();
        let topology = mesh.topology();
        assert_eq!(json!(mesh.triangles.len()), expected["triangles"], "{path:?}");
        for key in ["shells", "boundary_edges", "nonmanifold_edges", "watertight"] {
            assert_eq!(json!(topology)[key], expected[key], "{key} of {path:?}");
        }
        let [overlap, flood] = [Method::Overlap, Method::Flood].map(|it| voxels(&mesh, 50, it, false).model);
        assert_eq!(cells(&overlap), cells(&flood));
        if let Some(volume) = expected["volume"].as_f64() {
            assert!((topology.volume.unwrap() / volume - 1.0).abs() < 1e-5, "{path:?}: {topology:?}");
            let solid = voxels(&mesh, 200, Method::Overlap, true);
            let [less, more] = [solid.voxels - solid.surface_voxels, solid.voxels]
                .map(|it| it as f64 * solid.voxel_size.powi(3));
            assert!(less <= volume && volume <= more * (1.0 + 1e-9), "{path:?}");
        }
    }
}
