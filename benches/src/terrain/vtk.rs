//! VTK's Flying Edges, in a Python process that takes turns with our side.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
};

pub const PEER: &str = "VTK Flying Edges";

pub struct Vtk(Child);

impl Vtk {
    /// `None` unless `TERRAGAZE_VTK_PYTHON` names a Python that has VTK.
    pub fn start(cubes: &[Vec<f32>], side: usize) -> Option<Self> {
        let mut command = Command::new(std::env::var_os("TERRAGAZE_VTK_PYTHON")?);
        command.args([
            "-c",
            include_str!("../../vtk/flying_edges.py"),
            &side.to_string(),
            &cubes.len().to_string(),
        ]);
        let mut vtk = Self(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .expect("TERRAGAZE_VTK_PYTHON can be run"),
        );
        let bytes: Vec<u8> = cubes.iter().flatten().flat_map(|sample| sample.to_ne_bytes()).collect();
        vtk.0.stdin.as_mut()?.write_all(&bytes).expect("that Python has VTK");
        Some(vtk)
    }

    /// Meshes every cube once, and counts the triangles.
    pub fn mesh(&mut self) -> usize {
        let mut answer = String::new();
        self.0.stdin.as_mut().expect("it is piped").write_all(b"\n").expect("VTK is running");
        BufReader::new(self.0.stdout.as_mut().expect("it is piped"))
            .read_line(&mut answer)
            .expect("VTK is running");
        answer.trim().parse().expect("VTK answers with a count")
    }
}

impl Drop for Vtk {
    fn drop(&mut self) {
        self.0.wait().ok();
    }
}
