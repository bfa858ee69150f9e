//! The cache returns the baked world or nothing, and never anything else.

use std::fs;
use std::path::Path;
use std::sync::Mutex;

use terragaze_terrain::{World, WorldError, WorldSpec};

use crate::spec;

fn store(spec: &WorldSpec, dir: &Path) -> Result<World, WorldError> {
    let world = World::bake(spec, &|_, _| {})?;
    world.store(dir).map(|()| world)
}

#[test]
fn a_stored_world_opens_as_it_was_baked() {
    let (temporary, spec) = (tempfile::tempdir().unwrap(), spec([64, 128, 64]));
    let dir = temporary.path().join("not/yet/there");
    assert!(World::open(&spec, &dir).is_none());
    let (baked, read) = (store(&spec, &dir).unwrap(), World::open(&spec, &dir).unwrap());
    assert_eq!(baked.hash(), read.hash());
    assert!(
        baked.chunks() == read.chunks()
            && baked.vertices() == read.vertices()
            && baked.morphs() == read.morphs()
            && baked.indices() == read.indices()
    );
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 1, "no temporary file is left");
}

#[test]
fn a_damaged_file_does_not_open_and_can_be_replaced() {
    let (dir, spec) = (tempfile::tempdir().unwrap(), spec([32, 96, 32]));
    let other = WorldSpec { seed: spec.seed + 1, ..spec.clone() };
    let [whole, of_other] = [&spec, &other].map(|spec| {
        store(spec, dir.path()).unwrap();
        fs::read(World::cache_path(spec, dir.path())).unwrap()
    });

    let mut damaged =
        vec![Vec::new(), whole[..whole.len() - 1].to_vec(), [&whole[..], &[0]].concat(), of_other];
    // Every field of the header, then every section.
    for at in (3..84).step_by(4).chain([100, 600, whole.len() / 4, whole.len() - 1]) {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x80;
        damaged.push(bytes);
    }
    let path = World::cache_path(&spec, dir.path());
    for (case, bytes) in damaged.into_iter().enumerate() {
        fs::write(&path, bytes).unwrap();
        assert!(World::open(&spec, dir.path()).is_none(), "case {case}");
    }
    store(&spec, dir.path()).unwrap();
    assert!(fs::read(&path).unwrap() == whole);
}

#[test]
fn a_cache_that_cannot_be_written_is_an_error() {
    let not_a_dir = tempfile::NamedTempFile::new().unwrap();
    let result = store(&spec([32, 96, 32]), not_a_dir.path());
    assert!(matches!(result, Err(WorldError::Write { .. })), "{result:?}");
}

#[test]
fn progress_counts_up_to_its_total() {
    let reports = Mutex::new(Vec::new());
    World::bake(&spec([96, 96, 160]), &|done, total| reports.lock().unwrap().push((done, total))).unwrap();
    let reports = reports.into_inner().unwrap();
    assert!(reports.len() >= 15);
    assert_eq!(
        reports,
        (1..=reports.len() as u64).map(|done| (done, reports.len() as u64)).collect::<Vec<_>>()
    );
}
