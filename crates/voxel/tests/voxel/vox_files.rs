use std::fs;

use glam::{IVec3, UVec3};
use terragaze_voxel::{Overwrite, VoxelError, VoxelModel, read_vox, write_vox};

use crate::shapes::{cells, colour, model};

fn words(words: &[i32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn chunk(kind: &str, parts: &[&[u8]]) -> Vec<u8> {
    [kind.as_bytes(), &words(&[parts.concat().len() as i32, 0]), &parts.concat()].concat()
}

fn dictionary(entries: &[[&str; 2]]) -> Vec<u8> {
    let texts =
        entries.as_flattened().iter().flat_map(|it| [words(&[it.len() as i32]), it.as_bytes().into()]);
    [words(&[entries.len() as i32]), texts.flatten().collect()].concat()
}

fn transform(id: i32, child: i32, layer: i32, frame: &[[&str; 2]]) -> Vec<u8> {
    chunk("nTRN", &[&words(&[id, 0, child, -1, layer, 1]), &dictionary(frame)])
}

/// Three cells long, with its last one filled.
fn stick(index: u8) -> Vec<u8> {
    [chunk("SIZE", &[&words(&[3, 1, 1])]), chunk("XYZI", &[&words(&[1]), &[2, 0, 0, index]])].concat()
}

fn file(chunks: &[Vec<u8>]) -> Vec<u8> {
    let body = chunks.concat();
    [b"VOX ", &words(&[200])[..], b"MAIN", &words(&[0, body.len() as i32]), &body].concat()
}

fn read(bytes: &[u8], with_hidden: bool) -> Result<VoxelModel, VoxelError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    read_vox(file.path(), with_hidden)
}

/// Its nodes and layers are out of order. The group is turned a quarter about z.
fn scene() -> Vec<u8> {
    file(&[
        stick(6),
        chunk("nSHP", &[&words(&[9, 0, 1, 0, 0])]),
        transform(3, 9, 7, &[["_t", "0 0 50"]]),
        transform(2, 9, 0, &[["_t", "10 0 0"]]),
        chunk("nGRP", &[&words(&[1, 0, 2, 2, 3])]),
        transform(0, 1, -1, &[["_r", "17"], ["_t", "100 0 0"]]),
        chunk("LAYR", &[&words(&[7]), &dictionary(&[["_hidden", "1"]]), &words(&[-1])]),
        chunk("LAYR", &[&words(&[0, 0, -1])]),
        chunk("MATL", &[&words(&[6]), &dictionary(&[["_type", "_glass"], ["_trans", "0.75"]])]),
    ])
}

#[test]
fn transforms_nest_and_hidden_layers_are_left_out() {
    let visible = read(&scene(), false).unwrap();
    assert_eq!((visible.counts().voxels, visible.counts().min), (1, IVec3::new(99, 11, 0)));
    assert_eq!((colour(&visible, [0; 3]), visible.palette[6].opacity), ([255, 255, 0], 0.25));
    let all = read(&scene(), true).unwrap().counts();
    assert_eq!((all.voxels, all.min, all.max), (2, IVec3::new(99, 1, 0), IVec3::new(99, 11, 50)));
}

#[test]
fn an_old_animation_gives_its_first_frame() {
    let model = read(&file(&[chunk("PACK", &[&words(&[2])]), stick(1), stick(6)]), false).unwrap();
    assert_eq!((colour(&model, [0; 3]), model.warnings.len()), ([255; 3], 1));
}

#[test]
fn damage_is_named() {
    let whole = scene();
    (0..whole.len()).for_each(|length| assert!(read(&whole[..length], false).is_err()));
    for (at, byte) in (0..whole.len()).flat_map(|at| [(at, 0xFF), (at, b'3')]) {
        // It may still be a valid file, but must not panic or hang.
        drop(read(&[&whole[..at], &[byte], &whole[at + 1..]].concat(), true));
    }
    let shape = chunk("nSHP", &[&words(&[1, 0, 1, 0, 0])]);
    let far = [transform(2, 1, 0, &[]), transform(3, 1, 0, &[["_t", "40000 0 0"]])].concat();
    for (nodes, cause) in [
        (transform(0, 0, 0, &[]), "holds itself"),
        (transform(0, 5, 0, &[]), "lacks node 5"),
        (transform(0, 1, 0, &[["_r", "0"]]), "impossible rotation"),
        ([chunk("nGRP", &[&words(&[0, 0, 2, 2, 3])]), far].concat(), "span 40001 x 1 x 1"),
        (chunk("XYZI", &[&words(&[9])]), "damaged"),
    ] {
        let error = read(&file(&[stick(1), shape.clone(), nodes]), false).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_written_file_reads_back_in_one_model_or_several() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.vox");
    for (size, models) in [([256, 3, 5], 1), ([515, 2, 257], 6), ([3, 301, 2], 2)] {
        let original = model(UVec3::from(size), |cell| ((cell.dot(UVec3::new(1, 7, 31)) + 1) % 256) as u8);
        assert_eq!(write_vox(&original, &path, &Overwrite::default()).unwrap(), models);
        let copy = read_vox(&path, false).unwrap();
        assert_eq!((cells(&copy), copy.counts().min), (cells(&original), IVec3::ZERO));
        assert!(cells(&copy).into_iter().all(|cell| colour(&copy, cell) == colour(&original, cell)));
    }
}
