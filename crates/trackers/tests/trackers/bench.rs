//! A source under test, with a record of all that it has given.

use std::ffi::OsString;
use std::thread::sleep;
use std::time::{Duration, Instant};

use glam::{Vec2, vec2};
use terragaze_gaze::{Display, Sample};
use terragaze_tracker_doubles::{Double, Family, inside_network_namespace};
use terragaze_trackers::{
    Clock, GazeSource, Placement, Reading, TrackerError, TrackerEvent, TrackerOptions, TrackerSpec,
};

pub const TARGETS: [Vec2; 3] = [vec2(0.5, 0.5), vec2(0.1, 0.2), vec2(0.9, 0.8)];

/// A window that is not at the monitor's corner.
pub const WINDOW: Placement = Placement {
    display: Display::NOMINAL,
    monitor_px: vec2(2000.0, 1000.0),
    origin_px: vec2(100.0, 50.0),
    pointer_px: None,
};

pub fn set_environment(variables: Vec<(&str, OsString)>) {
    assert!(inside_network_namespace());
    for (name, value) in variables {
        // SAFETY: the process runs this one test, and none of its threads reads the environment meanwhile.
        unsafe { std::env::set_var(name, value) };
    }
}

pub fn start(family: Family, rate_hz: u32) -> Double {
    let double = Double::start(family, rate_hz);
    set_environment(double.environment());
    double
}

pub fn refusal(gaze_argument: &str, options: &TrackerOptions) -> TrackerError {
    Bench::connect(gaze_argument, options).err().expect("a refusal")
}

pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !happened() {
        assert!(started.elapsed() < Duration::from_secs(30), "waited in vain for {what}");
        sleep(Duration::from_millis(5));
    }
}

pub struct Bench {
    pub source: Box<dyn GazeSource>,
    pub clock: Clock,
    pub samples: Vec<Sample>,
    pub events: Vec<(i64, TrackerEvent)>,
    events_seen: usize,
}

impl Bench {
    pub fn connect(gaze_argument: &str, options: &TrackerOptions) -> Result<Self, TrackerError> {
        assert!(inside_network_namespace());
        let clock = Clock::start();
        let source = gaze_argument.parse::<TrackerSpec>()?.connect(options, clock)?;
        Ok(Self { source, clock, samples: Vec::new(), events: Vec::new(), events_seen: 0 })
    }

    /// Returns once samples are coming.
    pub fn start(family: Family, rate_hz: u32) -> (Double, Self) {
        let double = start(family, rate_hz);
        let mut bench = Self::connect(double.gaze_argument(), &TrackerOptions::default()).unwrap();
        bench.more_samples(5);
        (double, bench)
    }

    /// Also holds every sample to the promises about time.
    pub fn drain(&mut self) {
        let mut readings = Vec::new();
        self.source.drain(self.clock.now_us(), &WINDOW, &mut readings);
        for reading in readings {
            match reading {
                Reading::Sample(sample) => {
                    assert!(sample.t_us <= sample.arrival_us && sample.arrival_us <= self.clock.now_us());
                    assert!(self.samples.last().is_none_or(|last| last.t_us <= sample.t_us));
                    self.samples.push(sample);
                }
                Reading::Event { t_us, event } => self.events.push((t_us, event)),
            }
        }
    }

    fn drain_until(&mut self, what: &str, done: impl Fn(&Self) -> bool) {
        eventually(what, || {
            self.drain();
            done(self)
        });
    }

    pub fn more_samples(&mut self, count: usize) {
        let wanted = self.samples.len() + count;
        self.drain_until("samples", |bench| bench.samples.len() >= wanted);
    }

    pub fn sample_where(&mut self, fits: impl Fn(&Sample) -> bool) -> Sample {
        self.drain_until("a fitting sample", |bench| bench.samples.last().is_some_and(&fits));
        *self.samples.last().unwrap()
    }

    /// Skips to the next such event.
    pub fn event_where(&mut self, fits: impl Fn(&TrackerEvent) -> bool) -> TrackerEvent {
        let position =
            |bench: &Self| bench.events[bench.events_seen..].iter().position(|(_, event)| fits(event));
        self.drain_until("an event", |bench| position(bench).is_some());
        self.events_seen += position(self).unwrap() + 1;
        self.events[self.events_seen - 1].1.clone()
    }

    pub fn disconnected(&mut self) -> String {
        match self.event_where(|event| matches!(event, TrackerEvent::Disconnected { .. })) {
            TrackerEvent::Disconnected { cause } => cause,
            _ => unreachable!(),
        }
    }

    pub fn reconnected(&mut self) {
        self.event_where(|event| *event == TrackerEvent::Reconnected);
    }

    /// Waits for a calibration's end, and returns its failure.
    pub fn calibrated(&mut self) -> Option<String> {
        match self.event_where(|event| matches!(event, TrackerEvent::Calibrated { .. })) {
            TrackerEvent::Calibrated { failure } => failure,
            _ => unreachable!(),
        }
    }

    pub fn calibrate(&mut self) -> Option<String> {
        self.source.calibrate(&TARGETS, 0.05);
        self.calibrated()
    }

    pub fn count(&self, fits: impl Fn(&TrackerEvent) -> bool) -> usize {
        self.events.iter().filter(|(_, event)| fits(event)).count()
    }

    pub fn device_us(&self) -> Vec<i64> {
        self.samples.iter().map(|sample| sample.device_us.unwrap()).collect()
    }
}
