//! A private X server, with real key and mouse events.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, ExitStatus, Stdio},
};

/// A process that does not outlive its test.
pub struct Running(pub Child);

impl Running {
    pub fn exit(&mut self) -> Option<ExitStatus> {
        self.0.try_wait().unwrap()
    }

    /// Fails at once if the process ends first.
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut holds: impl FnMut() -> bool) {
        super::wait_until(what, || {
            let exit = self.exit();
            holds() || exit.is_some_and(|exit| panic!("it ended with {exit} before {what}"))
        });
    }

    /// Does something over and over until the process ends.
    pub fn finish(&mut self, mut meanwhile: impl FnMut()) -> ExitStatus {
        super::wait_until("the program ends", || {
            meanwhile();
            self.exit().is_some()
        });
        self.0.wait().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Screen {
    _server: Running,
    name: String,
}

impl Screen {
    /// Small, because drawing is in software.
    pub const SIZE_PX: [u32; 2] = [480, 270];

    pub fn start() -> Self {
        let size = format!("{}x{}x24", Self::SIZE_PX[0], Self::SIZE_PX[1]);
        let arguments = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", &size];
        let server =
            Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Running(server.expect("scripts/test installs Xvfb"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self { _server: server, name: format!(":{}", number.trim()) }
    }

    pub fn run(&self, command: &mut Command) -> Running {
        Running(command.env("DISPLAY", &self.name).spawn().unwrap())
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        let output =
            Command::new("xdotool").args(arguments.split_whitespace()).env("DISPLAY", &self.name).output();
        String::from_utf8(output.expect("scripts/test installs xdotool").stdout).unwrap()
    }

    /// One press of each key that any screen could be waiting for.
    pub fn answer_anything(&self) {
        self.xdotool("key --delay 60 space 5 Return j");
    }
}
