//! A gaze sender and a marker listener, both on pylsl. Neither starts outside a network namespace.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Mutex, atomic};
use std::time::Duration;

use crate::control::Control;
use crate::namespace::require_namespace;

const STAND_INS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/stand_ins");
/// Generous, for a busy computer.
const PATIENCE: Duration = Duration::from_secs(60);

/// Lets a process find LSL streams on loopback.
pub fn lsl_environment() -> Vec<(&'static str, OsString)> {
    require_namespace();
    vec![("LSLAPICFG", format!("{STAND_INS}/lsl_api.cfg").into())]
}

/// A Python process, which ends when this is dropped, or when its standard input closes.
pub(crate) struct Script {
    child: Child,
    lines: Mutex<Receiver<String>>,
}

impl Script {
    fn start(name: &str, arguments: &[OsString]) -> Self {
        let python =
            std::env::var_os("TERRAGAZE_PYTHON").expect("TERRAGAZE_PYTHON names a Python with pylsl");
        let mut child = Command::new(python)
            .args(["-u", "-B", &format!("{STAND_INS}/{name}")])
            .args(arguments)
            .envs(lsl_environment())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("TERRAGAZE_PYTHON can be run");
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let script = Self { child, lines: Mutex::new(lines) };
        script.expect("ready");
        script
    }

    fn line(&self, timeout: Duration) -> Option<String> {
        self.lines.lock().unwrap().recv_timeout(timeout).ok()
    }

    fn expect(&self, line: &str) {
        assert_eq!(self.line(PATIENCE).as_deref(), Some(line), "from the pylsl script");
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Also returns the stream's name.
pub(crate) fn start_sender(rate_hz: u32, step_us: i64, control: &Control) -> (Script, String) {
    static STARTED: atomic::AtomicU32 = atomic::AtomicU32::new(0);
    let name = format!("STANDIN-{}", STARTED.fetch_add(1, atomic::Ordering::Relaxed) + 1);
    let arguments = [
        name.clone().into(),
        rate_hz.to_string().into(),
        step_us.to_string().into(),
        control.state_path().into(),
    ];
    (Script::start("lsl_sender.py", &arguments), name)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    pub text: String,
    /// On LSL's clock.
    pub stamp_s: f64,
    /// From its stamp to its arrival.
    pub age_s: f64,
}

/// Listens to the first stream of type `Markers` that appears. As always in LSL, markers that are sent
/// before it has connected are missed.
pub struct MarkerListener {
    script: Script,
    source_id: Option<String>,
}

impl MarkerListener {
    pub fn start() -> Self {
        Self { script: Script::start("lsl_listener.py", &[]), source_id: None }
    }

    /// Waits until it is connected, and returns the stream's source ID.
    pub fn wait_for_stream(&mut self) -> &str {
        self.source_id.get_or_insert_with(|| self.script.line(PATIENCE).expect("a marker stream"))
    }

    /// The markers that have come since the last call, up to the first second in which none comes.
    pub fn markers(&mut self) -> Vec<Marker> {
        self.wait_for_stream();
        let parse = |line: String| {
            let mut fields = line.splitn(3, '\t');
            let [stamp_s, age_s] = [(); 2].map(|()| fields.next().unwrap().parse().unwrap());
            Marker { text: fields.next().unwrap().into(), stamp_s, age_s }
        };
        std::iter::from_fn(|| self.script.line(Duration::from_secs(1))).map(parse).collect()
    }
}
