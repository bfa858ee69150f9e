//! The tracker thread: it reads, notices silence, and reconnects until the source is dropped.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError};
use std::time::{Duration, Instant};

use super::{CalibrationPlan, Device, Feed, Link, POLL};

/// Silence that counts as a disconnection.
const SILENCE_REPORTED: Duration = Duration::from_secs(1);
/// Silence after which the connection is made anew. Until then, samples that were only held up can still
/// arrive. A tracker that is starting up or calibrating gets this long before it is reported.
const SILENCE_ABANDONED: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(500);

/// Runs until the sender of `requests` is dropped.
pub(super) fn supervise<D: Device>(
    mut device: D,
    first: D::Link,
    mut feed: Feed,
    requests: Receiver<CalibrationPlan>,
) {
    let mut first = Some(first);
    loop {
        // A panic on a malformed stream must cost a reconnection, not the session.
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut link = match first.take() {
                Some(link) => link,
                None => {
                    feed.restart_timeline();
                    device.open(&mut feed).map_err(|error| error.to_string())?
                }
            };
            // Reported before the link is dropped, since closing a dead connection can be slow.
            follow(&mut link, &mut feed, &requests).inspect_err(|cause| feed.disconnected(cause))
        }));
        let cause = match outcome {
            Ok(Ok(())) => return,
            Ok(Err(cause)) => cause,
            Err(_) => "the tracker's data could not be handled".into(),
        };
        feed.disconnected(&cause);
        match requests.recv_timeout(RETRY) {
            Ok(_) => {
                feed.begin_calibration();
                feed.disconnected(&cause);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

/// Follows one connection until it fails, or until the source is dropped.
fn follow(link: &mut impl Link, feed: &mut Feed, requests: &Receiver<CalibrationPlan>) -> Result<(), String> {
    let mut silence = Duration::ZERO;
    let mut silence_allowed = SILENCE_ABANDONED;
    let mut step_allowed = Duration::ZERO;
    loop {
        match requests.try_recv() {
            Ok(plan) => {
                feed.begin_calibration();
                let started = if feed.is_connected() {
                    link.calibrate(plan)
                } else {
                    Err("the tracker is disconnected".into())
                };
                match started {
                    Ok(allowed) => step_allowed = allowed,
                    Err(failure) => feed.calibrated(Err(failure)),
                }
            }
            Err(TryRecvError::Empty) => {}
            Err(TryRecvError::Disconnected) => return Ok(()),
        }

        let (samples, polled_at) = (feed.sample_count(), Instant::now());
        link.poll(feed)?;
        if feed.sample_count() > samples {
            (silence, silence_allowed) = (Duration::ZERO, SILENCE_REPORTED);
        } else {
            // Time in which this thread did not run is not the tracker's silence.
            silence += polled_at.elapsed().min(2 * POLL);
        }
        if let Some(wait) = feed.calibration_wait() {
            silence_allowed = SILENCE_ABANDONED;
            if wait > step_allowed {
                return Err("the calibration stopped moving on".into());
            }
        }
        if silence >= silence_allowed {
            let cause = format!("no samples for {} s", silence_allowed.as_secs());
            if silence >= SILENCE_ABANDONED {
                return Err(cause);
            }
            feed.disconnected(&cause);
        }
    }
}
