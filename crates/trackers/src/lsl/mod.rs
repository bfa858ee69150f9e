//! Lab Streaming Layer: choosing a gaze stream, and sending markers.

mod link;
mod mapping;
mod markers;
mod recognise;

use std::time::Duration;

use labstream::{Format, Query, StreamInfo};

use self::link::LslLink;
use self::mapping::Channel;
pub use self::markers::MarkerOutlet;
use crate::live::{ClockOffset, Device, Feed};
use crate::{Clock, SourceInfo, TrackerError};

/// Long enough for every stream on the network to answer, so that a second candidate is noticed.
const SEARCH: Duration = Duration::from_millis(1500);
const ANSWER: Duration = Duration::from_secs(3);

pub(crate) struct Lsl {
    /// Matches the chosen stream after its sender restarts, but not its namesake in the next booth.
    identity: Query,
    /// Spares the first connection a second search.
    found: Option<StreamInfo>,
    stated_mapping: Option<String>,
}

impl Lsl {
    pub fn find(name: Option<&str>, stated_mapping: Option<&str>) -> Result<Self, TrackerError> {
        let all = labstream::resolve_all(&Query::session(), SEARCH).map_err(search_failed)?;
        let fits = |stream: &&StreamInfo| match name {
            Some(name) => stream.name() == name,
            None => stream.stream_type().eq_ignore_ascii_case("gaze"),
        };
        let wanted = name.map_or("of type Gaze".into(), |name| format!("named `{name}`"));
        let stream = match all.iter().filter(fits).collect::<Vec<_>>().as_slice() {
            [only] => *only,
            [] => {
                return Err(TrackerError::NotFound(format!(
                    "there is no LSL stream {wanted}: start its sender, and check the firewall. Streams \
                     found: {}",
                    list(&all)
                )));
            }
            several => {
                return Err(TrackerError::Ambiguous(format!(
                    "several LSL streams are {wanted}, so choose a unique name with lsl:NAME: {}",
                    list(several.iter().copied())
                )));
            }
        };
        let identity = Query::session()
            .and(Query::name(stream.name()))
            .and(Query::source_id(stream.source_id()))
            .and(Query::property("hostname", stream.hostname()));
        Ok(Self { identity, found: Some(stream.clone()), stated_mapping: stated_mapping.map(String::from) })
    }
}

impl Device for Lsl {
    type Link = LslLink;

    /// The mapping is worked out each time, since a restarted sender may have other channels.
    fn open(&mut self, feed: &mut Feed) -> Result<LslLink, TrackerError> {
        let stream = match self.found.take() {
            Some(stream) => stream,
            None => labstream::resolve_first(&self.identity, SEARCH)
                .map_err(search_failed)?
                .ok_or_else(|| TrackerError::NotFound("the LSL stream is gone".into()))?,
        };
        let detail = list([&stream]);
        let unusable =
            |problem: String| TrackerError::Device(format!("cannot use the LSL stream {detail}: {problem}"));
        if stream.format() == Format::String {
            return Err(unusable("it carries text, not numbers".into()));
        }
        let described = stream.fetch(ANSWER).map_err(|error| unusable(error.to_string()))?;
        let mapping =
            recognise::mapping(stream.name(), &channels(&described), self.stated_mapping.as_deref())
                .map_err(unusable)?;
        let link = LslLink::open(&stream, mapping).map_err(|error| unusable(error.to_string()))?;
        let rate_hz = stream.is_regular().then_some(stream.rate() as f32);
        feed.latest().info = SourceInfo { detail, rate_hz, ..SourceInfo::default() };
        Ok(link)
    }
}

/// One for each channel, whether or not the stream describes it.
fn channels(stream: &StreamInfo) -> Vec<Channel> {
    let nodes = stream.desc().child("channels").into_iter().flat_map(|list| &list.children);
    let mut eyes = nodes.filter(|node| node.name == "channel").map(|node| node.child_value_of("eye").trim());
    let with_eye = |labstream::Channel { label, unit, kind }| Channel {
        label,
        eye: eyes.next().unwrap_or_default().into(),
        kind,
        unit,
    };
    stream.channels().into_iter().map(with_eye).collect()
}

fn list<'a>(streams: impl IntoIterator<Item = &'a StreamInfo>) -> String {
    let describe = |stream: &StreamInfo| {
        format!("`{}` ({}) on {}", stream.name(), stream.stream_type(), stream.hostname())
    };
    let names: Vec<_> = streams.into_iter().map(describe).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

fn search_failed(error: labstream::Error) -> TrackerError {
    TrackerError::Device(format!("cannot search for LSL streams: {error}"))
}

fn to_us(time_s: f64) -> i64 {
    (time_s * 1e6).round() as i64
}

/// From LSL's clock on this computer.
fn local_clock(clock: Clock) -> ClockOffset {
    ClockOffset::measure(clock, || to_us(labstream::clock()))
}
