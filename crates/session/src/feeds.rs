//! The participant's gaze as well as it is known, and as the condition on screen gets it.

use std::collections::VecDeque;

use terragaze_gaze::Sample;
use terragaze_protocols::Degradation;
use terragaze_recording::Header;

use crate::Feed;

/// The longest added latency, and a second for the filter to settle.
const HISTORY_US: i64 = 3_000_000;

pub(crate) struct Feeds {
    pub measured: Feed,
    degraded: Option<Feed>,
    recent: VecDeque<Sample>,
}

impl Feeds {
    pub fn new(header: &Header) -> Self {
        let measured = Feed::new(&header.protocol.gaze, Degradation::default(), header.display, 0);
        Self { measured, degraded: None, recent: VecDeque::new() }
    }

    pub fn push(&mut self, sample: &Sample) {
        std::iter::once(&mut self.measured).chain(&mut self.degraded).for_each(|feed| feed.push(sample));
        while self.recent.pop_front_if(|old| sample.arrival_us - old.arrival_us > HISTORY_US).is_some() {}
        self.recent.push_back(*sample);
    }

    pub fn advance(&mut self, t_us: i64) {
        std::iter::once(&mut self.measured).chain(&mut self.degraded).for_each(|feed| feed.advance(t_us));
    }

    /// For the next clip. It is given the recent samples, so that it starts as if it had always been running.
    pub fn degrade(&mut self, header: &Header, degradation: Degradation, t_us: i64) {
        self.degraded = (degradation != Degradation::default()).then(|| {
            let seed = header.protocol.seed ^ u64::from(header.schedule.slot) << 48 ^ t_us as u64;
            let mut feed = Feed::new(&header.protocol.gaze, degradation, header.display, seed);
            for sample in &self.recent {
                feed.push(sample);
                feed.advance(sample.arrival_us);
            }
            feed
        });
    }

    pub fn given(&self) -> &Feed {
        self.degraded.as_ref().unwrap_or(&self.measured)
    }
}
