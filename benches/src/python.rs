//! A peer in a Python process, which takes turns with our side.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

static REPORTED_NS: AtomicU64 = AtomicU64::new(0);

/// The CPU time that all peers have reported so far.
pub fn reported_time() -> Duration {
    Duration::from_nanos(REPORTED_NS.load(Ordering::Relaxed))
}

pub struct Python(Child);

impl Python {
    /// `None` unless `TERRAGAZE_VTK_PYTHON` names a Python, which must have the peers.
    pub fn start(script: &str, arguments: &[usize], input: &[u8]) -> Option<Self> {
        let mut command = Command::new(std::env::var_os("TERRAGAZE_VTK_PYTHON")?);
        command.args(["-c", script]).args(arguments.iter().map(usize::to_string)).env("OMP_NUM_THREADS", "1");
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut python = Self(child.expect("TERRAGAZE_VTK_PYTHON can be run"));
        python.0.stdin.as_mut()?.write_all(input).expect("that Python has the peer");
        Some(python)
    }

    /// Sends a line, and reads a count, which the job's CPU time in nanoseconds may follow.
    pub fn ask(&mut self, question: &str) -> usize {
        let mut answer = String::new();
        writeln!(self.0.stdin.as_mut().expect("it is piped"), "{question}").expect("the peer is running");
        BufReader::new(self.0.stdout.as_mut().expect("it is piped"))
            .read_line(&mut answer)
            .expect("the peer is running");
        let mut numbers = answer.split_whitespace().map_while(|number| number.parse::<u64>().ok());
        let count = numbers.next().expect("the peer answers with a count");
        REPORTED_NS.fetch_add(numbers.sum(), Ordering::Relaxed);
        count as usize
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        self.0.wait().ok();
    }
}
