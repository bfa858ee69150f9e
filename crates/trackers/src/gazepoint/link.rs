//! One TCP connection to Gazepoint Control.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use super::calibration::Calibration;
use super::element::{Element, Lines, get, switch};
use super::record;
use crate::SourceInfo;
use crate::live::{CalibrationPlan, Feed, Link, POLL, RawSample, Space};

const ANSWER: Duration = Duration::from_secs(3);

pub(crate) struct GazepointLink {
    socket: TcpStream,
    lines: Lines,
    server: Server,
    last_counter: Option<i64>,
    calibration: Option<Calibration>,
}

/// What the server has said of itself.
#[derive(Default)]
struct Server {
    product: Option<String>,
    serial: Option<String>,
    screen_px: Option<[u32; 2]>,
    rate_hz: Option<f32>,
    ticks_per_s: Option<i64>,
    sending: bool,
}

impl GazepointLink {
    pub(super) fn open(socket: TcpStream, feed: &mut Feed) -> Result<Self, String> {
        socket
            .set_nodelay(true)
            .and_then(|()| socket.set_read_timeout(Some(POLL)))
            .and_then(|()| socket.set_write_timeout(Some(ANSWER)))
            .map_err(|error| error.to_string())?;
        let mut link = Self {
            socket,
            lines: Lines::default(),
            server: Server::default(),
            last_counter: None,
            calibration: None,
        };

        // Answers come in order, so the last one means that all are in.
        let questions = ["TIME_TICK_FREQUENCY", "PRODUCT_ID", "SERIAL_ID", "SCREEN_SIZE"].map(get);
        let switches =
            record::FIELDS.iter().chain(&["DATA"]).map(|field| switch(&format!("ENABLE_SEND_{field}"), true));
        link.send(&questions.into_iter().chain(switches).collect::<String>())?;
        let asked_at = Instant::now();
        while !link.server.sending {
            if asked_at.elapsed() > ANSWER {
                return Err("it does not answer Open Gaze commands".into());
            }
            link.poll(feed)?;
        }
        feed.latest().info = link.server.info();
        Ok(link)
    }

    fn send(&mut self, commands: &str) -> Result<(), String> {
        self.socket
            .write_all(commands.as_bytes())
            .map_err(|error| format!("cannot write to Gazepoint Control: {error}"))
    }

    fn handle(&mut self, element: &Element, arrival_us: i64, feed: &mut Feed) -> Result<(), String> {
        match (element.tag, element.id()) {
            ("REC", _) => self.record(element, arrival_us, feed),
            ("NACK", id @ ("ENABLE_SEND_DATA" | "ENABLE_SEND_POG_BEST")) => {
                return Err(format!("Gazepoint Control refused {id}"));
            }
            ("ACK", "CALIBRATE_RESULT_SUMMARY") => {
                if let (Some(error_px), Some(points)) =
                    (element.text("AVE_ERROR"), element.text("VALID_POINTS"))
                {
                    feed.notice(format!("calibration: mean error {error_px} px at {points} valid points"));
                }
            }
            ("ACK", _) => self.server.learn(element),
            _ => {
                if let Some(outcome) = self.calibration.as_ref().and_then(|run| run.follow(element, feed)) {
                    self.calibration = None;
                    feed.calibrated(outcome);
                    self.send(&Calibration::stop_commands())?;
                }
            }
        }
        Ok(())
    }

    fn record(&mut self, record: &Element, arrival_us: i64, feed: &mut Feed) {
        let counter = record.number::<i64>("CNT");
        if let (Some(last), Some(counter)) = (std::mem::replace(&mut self.last_counter, counter), counter) {
            // A counter that went back was restarted.
            feed.gap(counter.saturating_sub(last).saturating_sub(1).try_into().unwrap_or(0));
        }
        let eyes = record::eyes(record);
        feed.latest().head = record::head(record, eyes);
        let device_us = record::device_us(record, self.server.ticks_per_s);
        feed.sample(RawSample { device_us, measured_us: None, arrival_us, space: Space::FRACTIONS, eyes });
    }
}

impl Link for GazepointLink {
    fn poll(&mut self, feed: &mut Feed) -> Result<(), String> {
        let mut piece = [0; 1 << 14];
        let length = match self.socket.read(&mut piece) {
            Ok(0) => return Err("Gazepoint Control closed the connection".into()),
            Ok(length) => length,
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
                ) =>
            {
                return Ok(());
            }
            Err(error) => return Err(format!("cannot read from Gazepoint Control: {error}")),
        };
        let arrival_us = feed.clock.now_us();
        // A record that cannot be read shows as a gap in the counter.
        for element in self.lines.push(&piece[..length])?.lines().filter_map(Element::parse) {
            self.handle(&element, arrival_us, feed)?;
        }
        Ok(())
    }

    fn calibrate(&mut self, plan: CalibrationPlan) -> Result<Duration, String> {
        let (calibration, commands, longest_step) = Calibration::start(&plan);
        self.send(&commands)?;
        self.calibration = Some(calibration);
        Ok(longest_step)
    }
}

impl Drop for GazepointLink {
    fn drop(&mut self) {
        if self.calibration.is_some() {
            // The connection may already be gone.
            let _ = self.send(&Calibration::stop_commands());
        }
    }
}

impl Server {
    fn learn(&mut self, answer: &Element) {
        match answer.id() {
            "TIME_TICK_FREQUENCY" => self.ticks_per_s = answer.number("FREQ"),
            "PRODUCT_ID" => {
                self.product = answer.text("VALUE").map(String::from);
                self.rate_hz = answer.number("RATE").filter(|&rate_hz| rate_hz > 0.0);
            }
            "SERIAL_ID" => self.serial = answer.text("VALUE").map(String::from),
            "SCREEN_SIZE" => {
                self.screen_px = answer.number("WIDTH").zip(answer.number("HEIGHT")).map(Into::into)
            }
            "ENABLE_SEND_DATA" => self.sending = true,
            _ => {}
        }
    }

    fn info(&self) -> SourceInfo {
        let screen = self.screen_px.map(|[width, height]| format!("on a {width}x{height} px screen"));
        let parts = [Some("Gazepoint"), self.product.as_deref(), self.serial.as_deref(), screen.as_deref()];
        let detail = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
        SourceInfo {
            detail,
            rate_hz: self.rate_hz,
            monitor_mm: None,
            monitor_px: self.screen_px.map(|size_px| size_px.map(|side| side as f32)),
            can_calibrate: true,
        }
    }
}
