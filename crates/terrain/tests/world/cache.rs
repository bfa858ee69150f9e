//! The cache returns the baked world or bakes it again, and never anything else.

use std::fs;
use std::path::Path;
use std::sync::Mutex;

use terragaze_terrain::{World, WorldError, WorldSpec};

use crate::spec;

fn open(spec: &WorldSpec, dir: &Path, force: bool) -> (World, bool) {
    World::open_or_bake(spec, dir, force, &|_, _| {}).unwrap()
}

#[test]
fn a_world_is_baked_once_unless_forced() {
    let (temporary, spec) = (tempfile::tempdir().unwrap(), spec([64, 128, 64]));
    let dir = temporary.path().join("not/yet/there");
    let [first, second, forced] = [false, false, true].map(|force| open(&spec, &dir, force));
    assert_eq!([first.1, second.1, forced.1], [true, false, true]);
    let (baked, read) = (first.0, second.0);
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
fn a_damaged_file_is_baked_again() {
    let (dir, spec) = (tempfile::tempdir().unwrap(), spec([32, 96, 32]));
    let other = WorldSpec { seed: spec.seed + 1, ..spec.clone() };
    let [whole, of_other] = [&spec, &other].map(|spec| {
        assert!(open(spec, dir.path(), false).1);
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
        assert!(open(&spec, dir.path(), false).1, "case {case}");
        assert!(fs::read(&path).unwrap() == whole, "case {case}");
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_an_error() {
    let not_a_dir = tempfile::NamedTempFile::new().unwrap();
    let result = World::open_or_bake(&spec([32, 96, 32]), not_a_dir.path(), false, &|_, _| {});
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
