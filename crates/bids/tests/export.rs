//! Simulated sessions, some dressed up as tracked ones, exported and read back.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, LazyLock},
};

use serde_json::{Value, json};
use terragaze_bids::{BidsError, Exported, Options, export};
use terragaze_protocols::{LabProfile, Protocol, ready_study};
use terragaze_recording::{
    GazeKind, GazeRow, GazeSource, Header, InjectionRow, Logs, Recording, ResponseRow,
};
use terragaze_session::{ObserverKind, Scenery, Session, simulate};
use terragaze_terrain::World;

static PROTOCOL: LazyLock<Protocol> = LazyLock::new(|| {
    let mut protocol: Value = serde_json::from_str(ready_study("quick").unwrap()).unwrap();
    protocol["world"]["size_m"] = json!([512, 256, 512]);
    protocol["steps"] = json!([
        { "message": "Ask Dr Secret." },
        { "forced_choice": { "contrasts": [["gaze", "reference"]], "repeats": 1, "clip_s": 1 } },
        { "isolated_pops": { "eccentricities_deg": [0], "displacements_deg": [0.2], "repeats": 3 } },
        { "each_condition": [{ "pursuit": { "duration_s": 2 } }] },
        { "questionnaire": { "name": "end", "questions": [{ "text": { "name": "cues", "question": "Cues?" } }] } },
    ]);
    serde_json::from_value(protocol).unwrap()
});
static SCENERY: LazyLock<Arc<Scenery>> =
    LazyLock::new(|| Arc::new(Scenery::new(&PROTOCOL, World::bake(&PROTOCOL.world, &|_, _| ()).unwrap())));

struct Study(tempfile::TempDir);

impl Study {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    fn add(&self, id: &str, kind: GazeKind) -> Recording {
        let source = GazeSource { kind, detail: "Tracker, serial Secret".into() };
        let mut header = Header::new(id, &PROTOCOL, 1, SCENERY.world.hash(), source);
        header.observer = (kind == GazeKind::Simulated).then(|| "typical".into());
        let delays = json!({ "screen_mm": [597, 336], "distance_mm": 600, "display_delay_ms": 12, "tracker_delay_ms": 5 });
        header.lab = serde_json::from_value::<LabProfile>(delays).ok();
        let folder = self.path("sessions").join(id);
        let mut logs = Logs::create(&folder, &header, &[]).unwrap();
        simulate(Session::new(header, SCENERY.clone()), ObserverKind::Typical, 1, &mut logs).unwrap();
        logs.flush().unwrap();
        Recording::open(&folder).unwrap()
    }

    fn edit(&self, file: &str, change: impl FnOnce(&mut Vec<String>)) {
        let mut lines = text(&self.path(file)).lines().map(String::from).collect();
        change(&mut lines);
        fs::write(self.path(file), lines.join("\n") + "\n").unwrap();
    }

    fn export(&self, folder: &str, options: &Options) -> Result<Exported, BidsError> {
        export(self.0.path(), &self.path(folder), options, &|_| ())
    }

    fn table(&self, file: &str) -> Vec<Vec<String>> {
        text(&self.path(file)).lines().map(|line| line.split('\t').map(String::from).collect()).collect()
    }

    fn json(&self, file: &str) -> Value {
        serde_json::from_str(&text(&self.path(file))).unwrap()
    }

    /// With a note, a typed answer, half a second of samples missing and a second sitting.
    fn add_eventful(&self, id: &str) {
        self.add(id, GazeKind::Tracked);
        self.edit(&format!("sessions/{id}/gaze.csv"), |lines| _ = lines.drain(200..260));
        self.edit(&format!("sessions/{id}/events.csv"), |lines| {
            lines.splice(2..2, ["900,note,,Secret \"sneezed\"".into(), "9000000,resumed,,".into()]);
        });
        self.edit(&format!("sessions/{id}/responses.csv"), |lines| {
            *lines.last_mut().unwrap() = lines.last().unwrap().replace("text,,", "text,,I am Secret");
        });
    }
}

fn text(path: &Path) -> String {
    let (mut file, mut text) = (fs::File::open(path).unwrap(), String::new());
    match path.extension().is_some_and(|ending| ending == "gz") {
        true => flate2::read::GzDecoder::new(file).read_to_string(&mut text),
        false => file.read_to_string(&mut text),
    }
    .unwrap();
    text
}

/// Every name and every file's content.
fn everything(folder: &Path) -> String {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let one = |path: &PathBuf| {
        path.file_name().unwrap().to_string_lossy().into_owned()
            + &if path.is_dir() { everything(path) } else { text(path) }
    };
    paths.iter().map(one).collect()
}

fn number(cell: &str) -> f64 {
    cell.parse().unwrap()
}

#[test]
fn samples_and_events_keep_their_values_and_share_one_corrected_clock() {
    let study = Study::new();
    let recording = study.add("sim-001", GazeKind::Simulated);
    assert!(!study.export("out", &Options::default()).unwrap().real);
    let stem = "out/sub-001/beh/sub-001_task-lod";

    let (gaze, right) =
        (recording.rows::<GazeRow>().unwrap(), study.table(&format!("{stem}_recording-eye2_physio.tsv.gz")));
    assert_eq!(gaze.len(), right.len());
    assert!(gaze.iter().any(|row| row.right_x_px.is_none()));
    for (row, cells) in gaze.iter().zip(&right) {
        assert_eq!(number(&cells[0]), row.t_us as f64 / 1e6);
        assert_eq!([row.right_x_px, row.right_y_px], [1, 2].map(|column| cells[column].parse().ok()));
    }
    let sidecar = study.json(&format!("{stem}_recording-eye2_physio.json"));
    assert_eq!(sidecar["RecordedEye"], "right");
    assert!((sidecar["SamplingFrequency"].as_f64().unwrap() - 120.0).abs() < 1e-3);

    let events = study.table(&format!("{stem}_events.tsv"));
    let onsets =
        |kind: &str| Vec::from_iter(events.iter().filter(|row| row[2] == kind).map(|row| number(&row[0])));
    let pop_us =
        recording.rows::<InjectionRow>().unwrap().iter().find(|row| row.x_px.is_some()).unwrap().presented_us;
    assert_eq!(onsets("isolated_pop")[0], (pop_us + 17_000) as f64 / 1e6);
    let presses = recording.rows::<ResponseRow>().unwrap();
    assert_eq!(onsets("response"), Vec::from_iter(presses.iter().map(|row| (row.t_us + 5000) as f64 / 1e6)));
    let condition = events[0].iter().position(|name| name == "condition").unwrap();
    let clips: Vec<_> = events.iter().filter(|row| row[2] == "clip").collect();
    assert!(clips[0][condition] != clips[1][condition] && (number(&clips[1][1]) - 1.0).abs() < 0.02);

    for file in ["dataset_description.json", "README.md", "participants.tsv"] {
        assert!(text(&study.path("out").join(file)).contains("simulated"), "{file}");
    }
}

#[test]
fn missing_samples_are_filled_in_and_a_resumed_session_has_two_runs() {
    let study = Study::new();
    study.add_eventful("P1");
    study.export("out", &Options::default()).unwrap();
    let run = |run: u32| {
        study.table(&format!("out/sub-001/beh/sub-001_task-lod_run-{run}_recording-eye1_physio.tsv.gz"))
    };
    assert_eq!(run(1).len(), 9 * 120);
    assert!(run(1)[199..259].iter().all(|row| row[1] == "n/a"));
    for rows in [run(1), run(2)] {
        assert!(
            rows.iter()
                .zip(0..)
                .all(|(row, index)| (number(&row[0]) - f64::from(index) / 120.0).abs() < 1e-5)
        );
    }
}

#[test]
fn stamps_that_come_in_bursts_are_no_gaps() {
    let study = Study::new();
    let samples = study.add("P1", GazeKind::Tracked).rows::<GazeRow>().unwrap().len();
    study.edit("sessions/P1/gaze.csv", |lines| {
        for (line, index) in lines.iter_mut().skip(1).zip(0..) {
            *line = format!("{},{}", (index / 4 + 1) * 33_333, line.split_once(',').unwrap().1);
        }
    });
    study.export("out", &Options::default()).unwrap();
    assert_eq!(study.table("out/sub-001/beh/sub-001_task-lod_recording-eye1_physio.tsv.gz").len(), samples);
}

#[test]
fn names_paths_and_free_text_stay_out_unless_asked_for() {
    let study = Study::new();
    study.add_eventful("Ann-Secret");
    let exported = study.export("plain", &Options::default()).unwrap();
    assert_eq!(exported.subjects, [["Ann-Secret", "sub-001"]]);
    let plain = everything(&study.path("plain"));
    assert!(!plain.contains("Secret") && !plain.contains(study.0.path().to_str().unwrap()));
    study.export("again", &Options::default()).unwrap();
    assert!(plain == everything(&study.path("again")));

    study.export("full", &Options { keep_ids: true, free_text: true, ..Options::default() }).unwrap();
    let full = everything(&study.path("full"));
    for words in ["sub-AnnSecret", "sneezed", "I am Secret", "serial Secret", "Dr Secret"] {
        assert!(full.contains(words), "{words}");
    }
}

#[test]
fn cohorts_are_never_mixed_and_what_is_left_out_is_named() {
    let study = Study::new();
    let refusal = |options: &Options| study.export("out", options).unwrap_err().to_string();
    assert!(refusal(&Options::default()).contains("no session"));
    study.add("sim-001", GazeKind::Simulated);
    study.add("me", GazeKind::Mouse);
    assert!(refusal(&Options::default()).contains("mouse, simulated-typical"));
    assert!(refusal(&Options { cohort: Some("tracked".into()), ..Options::default() }).contains("`tracked`"));

    for id in ["P-1", "P1", "damaged", "declined"] {
        study.add(id, GazeKind::Tracked);
    }
    study.edit("sessions/damaged/gaze.csv", |lines| lines[9] = "nonsense".into());
    study.edit("sessions/declined/events.csv", |lines| lines.push("1,declined,,".into()));
    assert!(refusal(&Options { keep_ids: true, ..Options::default() }).contains("`P-1` and `P1`"));
    let exported = study.export("out", &Options::default()).unwrap();
    assert_eq!((exported.cohort.as_str(), exported.subjects.len()), ("tracked", 2));
    let left_out: Vec<_> = exported.left_out.iter().map(|one| one.session.as_str()).collect();
    assert_eq!(left_out, ["declined", "me", "sim-001", "damaged"]);
    assert!(!study.path("out/sub-003").exists());
}

#[test]
fn nothing_is_overwritten() {
    let study = Study::new();
    study.add("sim-001", GazeKind::Simulated);
    fs::create_dir(study.path("out")).unwrap();
    study.export("out", &Options::default()).unwrap();
    let before = everything(study.0.path());
    for taken in ["out", "out/README.md", "sessions/bids", "results/bids"] {
        let error = study.export(taken, &Options::default()).unwrap_err();
        assert!(matches!(error, BidsError::InUse(_) | BidsError::InsideStudy(..)), "{taken}");
    }
    assert!(before == everything(study.0.path()));
}

#[test]
fn the_official_validator_accepts_every_kind_of_export_and_refuses_a_broken_one() {
    let python = PathBuf::from(std::env::var_os("TERRAGAZE_PYTHON").expect("scripts/prepare sets it"));
    let study = Study::new();
    let validate = |folder: &str| {
        let mut validator = Command::new(python.with_file_name("bids-validator-deno"));
        validator.arg(study.path(folder)).args(["--format", "json", "--max-rows", "-1"]);
        let output = validator.env("DENO_NO_UPDATE_CHECK", "1").output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        let issues = report["issues"]["issues"].as_array().unwrap().iter();
        // Only the researcher can name an institution, a licence and the like.
        let ours = issues.filter(|issue| {
            !["SIDECAR_KEY_RECOMMENDED", "JSON_KEY_RECOMMENDED"].contains(&issue["code"].as_str().unwrap())
        });
        (output.status.success(), Vec::from_iter(ours.map(Value::to_string)))
    };
    study.add("sim-001", GazeKind::Simulated);
    study.add_eventful("P1");
    study.add("no-gaze", GazeKind::Tracked);
    study.edit("sessions/no-gaze/gaze.csv", |lines| lines.truncate(1));
    let authors = vec!["A. Author".into(), "B. Author".into()];
    let options = Options { keep_ids: true, free_text: true, authors, ..Options::default() };
    study.export("real", &options).unwrap();
    assert_eq!(validate("real"), (true, Vec::new()));
    let options =
        Options { cohort: Some("simulated-typical".into()), authors: options.authors, ..Options::default() };
    study.export("simulated", &options).unwrap();
    assert_eq!(validate("simulated"), (true, Vec::new()));

    study.edit("simulated/sub-001/beh/sub-001_task-lod_recording-eye1_physio.json", |lines| {
        lines.retain(|line| !line.contains("RecordedEye"));
    });
    assert!(!validate("simulated").0);
}
