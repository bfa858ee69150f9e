//! Jobs on whole studies, in a small world.

mod perceptual;
mod power;

use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};
use terragaze_protocols::{Protocol, ready_study};
use terragaze_session::{ObserverKind, Scenery};
use terragaze_study::simulate_study;
use terragaze_terrain::World;

static SCENERY: LazyLock<Arc<Scenery>> = LazyLock::new(|| {
    let protocol = protocol(json!([{ "message": "Hello." }]));
    Arc::new(Scenery::new(&protocol, World::bake(&protocol.world, &|_, _| ()).unwrap()))
});

fn protocol(steps: Value) -> Protocol {
    let mut protocol: Value = serde_json::from_str(ready_study("quick").unwrap()).unwrap();
    protocol["world"]["size_m"] = json!([512, 256, 512]);
    protocol["steps"] = steps;
    serde_json::from_value(protocol).unwrap()
}

fn pops() -> Protocol {
    protocol(json!([{ "isolated_pops": {
        "eccentricities_deg": [0, 5, 10, 16], "displacements_deg": [0.02, 0.05, 0.12, 0.3], "repeats": 3,
    } }]))
}

/// Whole sessions, frame by frame.
fn simulated(protocol: &Protocol, participants: usize, observer: ObserverKind) -> tempfile::TempDir {
    let study = tempfile::tempdir().unwrap();
    simulate_study(study.path(), protocol, &SCENERY, participants, (observer, 1), &|| ()).unwrap();
    study
}
