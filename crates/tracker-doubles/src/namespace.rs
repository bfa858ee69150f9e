//! Running a test in a network namespace of its own. LSL broadcasts, and listens on every interface.

use std::process::Command;

/// Holds the namespace that the test was started from.
const OUTER: &str = "TERRAGAZE_OUTER_NETWORK";
const WITH_IP: &str = "PATH=$PATH:/usr/sbin:/sbin";

/// Start a test with `if !enter_network_namespace() { return; }`.
///
/// The first call runs the current test again, alone in a new process and a new network namespace, fails if
/// it fails, and returns false. In that process it returns true.
pub fn enter_network_namespace() -> bool {
    if std::env::var_os(OUTER).is_some() {
        require_namespace();
        return true;
    }
    let thread = std::thread::current();
    let test = thread.name().expect("called on the test's own thread");
    let output = Command::new("unshare")
        .args([
            "--map-root-user",
            "--net",
            "sh",
            "-c",
            &format!("{WITH_IP} ip link set lo up && exec \"$@\""),
            "sh",
        ])
        .arg(std::env::current_exe().unwrap())
        .args([test, "--exact", "--include-ignored", "--nocapture"])
        .env(OUTER, current_namespace())
        .output()
        .expect("`unshare` is installed");
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    eprint!("{stdout}{stderr}");
    assert!(
        output.status.success() && stdout.contains(" 1 passed;"),
        "{test} did not pass in a network namespace"
    );
    false
}

/// Whether this process is in a namespace from [`enter_network_namespace`], with only loopback up.
pub fn inside_network_namespace() -> bool {
    let only_loopback_is_up = || {
        let output =
            Command::new("sh").args(["-c", &format!("{WITH_IP} ip -brief link show up")]).output().unwrap();
        String::from_utf8_lossy(&output.stdout).lines().map(|line| line.split(' ').next()).eq([Some("lo")])
    };
    std::env::var(OUTER).is_ok_and(|outer| outer != current_namespace()) && only_loopback_is_up()
}

pub(crate) fn require_namespace() {
    assert!(inside_network_namespace(), "this test must run in its own network namespace");
}

fn current_namespace() -> String {
    std::fs::read_link("/proc/self/ns/net").expect("Linux namespaces").display().to_string()
}
