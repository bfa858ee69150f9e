//! Sorts sessions into those that may be pooled, and gathers each pool's results.

use std::collections::BTreeMap;

use serde::Serialize;
use terragaze_recording::{GazeKind, Header};

use crate::{load::Session, measures::*};

const HASH_DIGITS_IN_NAME: usize = 8;

/// The results of sessions that share their cohort, protocol and world.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    /// The cohort, followed by both hashes if another group has the same cohort.
    pub name: String,
    pub cohort: String,
    pub title: String,
    pub protocol_hash: String,
    pub world_hash: String,
    /// Why these are not a study's real data, if they are not.
    pub marks: Vec<String>,
    /// What to know before quoting a number.
    pub cautions: Vec<String>,
    /// The protocol's first condition with the reference scheme and no blur.
    pub reference: Option<String>,
    /// Each one's name, and its scheme and factors in words.
    pub conditions: Vec<[String; 2]>,
    pub response_window_s: [f64; 2],
    pub pop_floor_deg: f64,
    pub sessions: Vec<SessionSummary>,
    pub press_rates: Measure<PressRate, PersonPressRate>,
    pub window_test: Measure<Window, PersonWindow>,
    pub same_different: Measure<Contrast, PersonContrast>,
    pub ratings: Measure<Rating, PersonRating>,
    pub rating_tests: Vec<RatingTest>,
    pub geometry: Measure<Geometry, PersonGeometry>,
    pub frame_quality: Measure<FrameQuality, PersonFrameQuality>,
    pub stopped_trials: Measure<Stopped, PersonStopped>,
    pub gaze_limits: GazeLimits,
    /// These three are empty unless the gaze was tracked.
    pub tracking: Vec<Tracking>,
    pub validations: Measure<Validation, PersonValidation>,
    pub gaze_checks: Vec<GazeCheck>,
}

impl Group {
    pub(crate) fn new(pool: &Pool) -> Self {
        let header = pool.header();
        let ratings = ratings(pool);
        Self {
            name: pool.name.clone(),
            cohort: header.cohort(),
            title: header.protocol.title.clone(),
            protocol_hash: header.protocol_hash.clone(),
            world_hash: header.world_hash.clone(),
            marks: marks(header),
            cautions: cautions(pool),
            reference: pool.reference().map(String::from),
            conditions: header
                .protocol
                .conditions
                .iter()
                .map(|condition| [condition.name.clone(), condition.describe()])
                .collect(),
            response_window_s: header.protocol.response_window_s,
            pop_floor_deg: header.protocol.pop_floor_deg,
            sessions: pool.sessions.iter().map(SessionSummary::new).collect(),
            press_rates: press_rates(pool),
            window_test: window_test(pool),
            same_different: same_different(pool),
            rating_tests: rating_tests(pool, &ratings.by_participant),
            ratings,
            geometry: geometry(pool),
            frame_quality: frame_quality(pool),
            stopped_trials: stopped_trials(pool),
            gaze_limits: gaze_limits(pool),
            tracking: tracking(pool),
            validations: validations(pool),
            gaze_checks: gaze_checks(pool),
        }
    }
}

pub(crate) fn pools(sessions: Vec<Session>) -> Vec<Pool> {
    let mut pools = BTreeMap::<_, Vec<Session>>::new();
    for session in sessions {
        let header = &session.header;
        let rank = (header.observer.is_some(), header.gaze_source.kind, header.pilot);
        pools.entry((rank, header.pool_key())).or_default().push(session);
    }
    let cohorts: Vec<String> = pools.keys().map(|(_, [cohort, ..])| cohort.clone()).collect();
    let pool = |((_, [cohort, protocol_hash, world_hash]), sessions): ((_, [String; 3]), _)| {
        let shares_cohort = cohorts.iter().filter(|other| **other == cohort).count() > 1;
        let name = if shares_cohort {
            format!("{cohort}-{protocol_hash:.HASH_DIGITS_IN_NAME$}-{world_hash:.HASH_DIGITS_IN_NAME$}")
        } else {
            cohort
        };
        // The name goes into file names.
        Pool { name: name.replace(|letter: char| !letter.is_alphanumeric(), "-"), shares_cohort, sessions }
    };
    pools.into_iter().map(pool).collect()
}

pub(crate) trait PoolKey {
    /// Sessions are pooled only if this is equal.
    fn pool_key(&self) -> [String; 3];
}

impl PoolKey for Header {
    fn pool_key(&self) -> [String; 3] {
        [self.cohort(), self.pool_hash(), self.world_hash.clone()]
    }
}

fn marks(header: &Header) -> Vec<String> {
    let observer = header.observer.as_ref().map(|kind| format!("Simulated observers ({kind}), not people."));
    let gaze = match header.gaze_source.kind {
        GazeKind::Tracked => None,
        GazeKind::Mouse => Some("The mouse stood in for gaze."),
        GazeKind::File => Some("Gaze was played from a file, not tracked."),
        GazeKind::Simulated => Some("Gaze was simulated, not tracked."),
    };
    let pilot = header.pilot.then_some("Pilot sessions.");
    let stepped = header.stepped_clock.then_some("The clock was stepped, so no time is real.");
    observer.into_iter().chain([gaze, stepped, pilot].into_iter().flatten().map(String::from)).collect()
}
