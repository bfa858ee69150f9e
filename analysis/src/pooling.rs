//! Sorts sessions into those that are tested together, and those into their arms.

use std::collections::BTreeMap;

use terragaze_recording::Header;

use crate::{load::Session, measures::Pool};

const HASH_DIGITS_IN_NAME: usize = 8;

/// Sessions that share their cohort, protocol and world.
pub(crate) struct Sample {
    pub name: String,
    /// One, unless the protocol has factors between participants.
    pub arms: Vec<Pool>,
}

impl Sample {
    pub fn sessions(&self) -> impl Iterator<Item = &Session> + Clone {
        self.arms.iter().flat_map(|arm| &arm.sessions)
    }

    /// With every pooled amendment.
    pub fn header(&self) -> &Header {
        self.arms
            .iter()
            .rev()
            .map(Pool::header)
            .max_by_key(|header| header.amendments.len())
            .expect("there is an arm")
    }
}

/// Participants' own gaze first.
pub(crate) fn samples(sessions: Vec<Session>) -> Vec<Sample> {
    let mut samples = BTreeMap::<_, BTreeMap<String, Vec<Session>>>::new();
    for session in sessions {
        let header = &session.header;
        let rank = (header.observer.is_some(), header.gaze_source.kind, header.pilot);
        samples
            .entry((rank, header.pool_key()))
            .or_default()
            .entry(session.rows().arm())
            .or_default()
            .push(session);
    }
    let cohorts: Vec<String> = samples.keys().map(|(_, [cohort, ..])| cohort.clone()).collect();
    let sample =
        |((_, [cohort, protocol_hash, world_hash]), arms): ((_, [String; 3]), BTreeMap<String, _>)| {
            let shares_cohort = cohorts.iter().filter(|other| **other == cohort).count() > 1;
            let name = if shares_cohort {
                format!("{cohort}-{protocol_hash:.HASH_DIGITS_IN_NAME$}-{world_hash:.HASH_DIGITS_IN_NAME$}")
            } else {
                cohort
            };
            let pool = |(arm, sessions): (String, _)| Pool {
                name: file_name(format!("{name} {arm}").trim_end()),
                shares_cohort,
                sessions,
                answers: Vec::new(),
            };
            Sample { name: file_name(&name), arms: arms.into_iter().map(pool).collect() }
        };
    samples.into_iter().map(sample).collect()
}

fn file_name(words: &str) -> String {
    words.replace(',', "").replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-")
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
