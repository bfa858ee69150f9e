//! Calibration, on a thread of its own because the SDK blocks at every target.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tobii_research_sys::{
    CALIBRATION_LEFT_EYE_ONLY, CALIBRATION_RIGHT_EYE_ONLY, CALIBRATION_SUCCESS, Status,
};

use super::explain;
use super::streams::Message;
use super::tracker::Tracker;
use crate::live::{CalibrationPlan, POLL};

/// Two attempts at a target of 10 s each, and the computation.
pub(super) const LONGEST_STEP: Duration = Duration::from_secs(40);

pub(super) enum Progress {
    Target(usize),
    Notice(String),
    /// With the new calibration, if it can be saved.
    Done(Result<Option<Vec<u8>>, String>),
}

/// Held for a whole calibration, so that an abandoned one cannot leave calibration mode under its successor.
pub(super) type Turn = Arc<Mutex<()>>;

/// Dropping it abandons the calibration.
pub(super) struct Calibration {
    keep_going: Option<Sender<()>>,
    thread: JoinHandle<()>,
}

impl Calibration {
    pub fn start(
        tracker: Tracker,
        plan: CalibrationPlan,
        turn: Turn,
        link: Sender<Message>,
    ) -> Result<Self, String> {
        let (keep_going, abandoned) = channel();
        let work = move || {
            let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
            // Sending fails only if the link is gone, and its loss has ended the calibration.
            let report = |progress| drop(link.send(Message::Calibration(progress)));
            let result =
                enter(tracker).map_err(explain).and_then(|()| measure(tracker, &plan, &abandoned, report));
            // If this fails, the next calibration leaves the mode before it enters.
            let _ = tracker.leave_calibration();
            report(Progress::Done(result.map(|()| tracker.retrieve_calibration())));
        };
        let thread = thread::Builder::new()
            .name("calibration".into())
            .spawn(work)
            .map_err(|error| error.to_string())?;
        Ok(Self { keep_going: Some(keep_going), thread })
    }
}

impl Drop for Calibration {
    /// Gives the thread a moment to take the tracker out of calibration mode, in case the program is ending.
    fn drop(&mut self) {
        self.keep_going = None;
        for _ in 0..10 {
            if !self.thread.is_finished() {
                thread::sleep(POLL);
            }
        }
    }
}

fn enter(tracker: Tracker) -> Result<(), Status> {
    match tracker.enter_calibration() {
        // Left over from an interrupted run, whose points must not count.
        Err(Status::CALIBRATION_ALREADY_STARTED) => {
            tracker.leave_calibration().and_then(|()| tracker.enter_calibration())
        }
        result => result,
    }
}

fn measure(
    tracker: Tracker,
    plan: &CalibrationPlan,
    abandoned: &Receiver<()>,
    report: impl Fn(Progress),
) -> Result<(), String> {
    let wait = |time| match abandoned.recv_timeout(time) {
        Err(RecvTimeoutError::Timeout) => Ok(()),
        _ => Err("abandoned".to_owned()),
    };
    for (index, &target) in plan.targets.iter().enumerate() {
        report(Progress::Target(index));
        wait(plan.settle)?;
        // A blink can spoil one attempt.
        match tracker.collect(target).or_else(|_| tracker.collect(target)) {
            Err(Status::OPERATION_FAILED) => {
                report(Progress::Notice(format!("no data at target {}", index + 1)))
            }
            result => result.map_err(explain)?,
        }
    }
    wait(Duration::ZERO)?;
    match tracker.compute_and_apply() {
        Ok(CALIBRATION_SUCCESS) => {}
        Ok(CALIBRATION_LEFT_EYE_ONLY) => report(Progress::Notice("only the left eye was calibrated".into())),
        Ok(CALIBRATION_RIGHT_EYE_ONLY) => {
            report(Progress::Notice("only the right eye was calibrated".into()))
        }
        Ok(_) | Err(Status::OPERATION_FAILED) => return Err("the tracker saw too little of the eyes".into()),
        Err(status) => return Err(explain(status)),
    }
    Ok(())
}
