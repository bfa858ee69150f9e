//! An Open Gaze server on loopback. It serves one client at a time, and breaks its output at random places.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::control::{Control, State};

/// Not the usual 10 MHz, so that a client has to ask.
const TICKS_PER_US: i64 = 3;
/// Shorter than any client asks for, to keep tests quick.
const MEASURE: Duration = Duration::from_millis(100);

pub(crate) struct Server {
    pub address: SocketAddr,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    pub fn start(rate_hz: u32, step_us: i64, replay: Option<Vec<String>>, control: Arc<Control>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let (address, stop) = (listener.local_addr().unwrap(), Arc::new(AtomicBool::new(false)));
        let replay = replay.map(VecDeque::from);
        let device = Device { control, rate_hz, step_us, replay, dropped: 0, random: Random(1) };
        let stopped = stop.clone();
        Self { address, stop, thread: Some(thread::spawn(move || device.run(&listener, &stopped))) }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Device {
    control: Arc<Control>,
    rate_hz: u32,
    step_us: i64,
    replay: Option<VecDeque<String>>,
    dropped: u32,
    random: Random,
}

struct Client {
    socket: TcpStream,
    inbox: String,
    outbox: Vec<u8>,
    enabled: Vec<String>,
    targets: usize,
    settle: Duration,
    /// When the calibration's next step is due, and the number of its target, from 1.
    calibration: Option<(Instant, usize)>,
}

impl Device {
    /// Keeps to the clock: after a delay it sends everything that became due.
    fn run(mut self, listener: &TcpListener, stop: &AtomicBool) {
        let started = Instant::now();
        let mut client = None;
        for counter in (1..).take_while(|_| !stop.load(Ordering::Relaxed)) {
            thread::sleep(
                Duration::from_micros((counter * self.step_us) as u64).saturating_sub(started.elapsed()),
            );
            if let Ok((socket, _)) = listener.accept() {
                client = Some(Client::new(socket));
            }
            let state = self.control.state();
            client.take_if(|client| {
                state.unplugged || !state.stalled && self.serve(client, counter, state).is_err()
            });
        }
    }

    fn serve(&mut self, client: &mut Client, counter: i64, state: State) -> io::Result<()> {
        for command in client.commands()? {
            self.control.log_request(&command);
            client.answer(&command, self.rate_hz);
        }
        client.calibrate(state);
        let held_back = if client.wants("DATA")
            && let Some(record) = self.record(client, counter, state)
        {
            client.say(&record);
            // Every so often, the end of a record waits for the next one.
            if self.random.below(4) == 0 { self.random.below(record.len()) } else { 0 }
        } else {
            0
        };
        while client.outbox.len() > held_back {
            let piece = (1 + self.random.below(400)).min(client.outbox.len() - held_back);
            match client.socket.write(&client.outbox[..piece]) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                written => drop(client.outbox.drain(..written?)),
            }
        }
        Ok(())
    }

    fn record(&mut self, client: &Client, counter: i64, state: State) -> Option<String> {
        if let Some(records) = &mut self.replay {
            return records.pop_front();
        }
        if self.dropped < state.samples_to_drop {
            self.dropped += 1;
            return None;
        }
        let mut record = "<REC".to_owned();
        let mut add = |field: &str, attributes: String| {
            if client.wants(field) {
                record += &format!(" {attributes}");
            }
        };
        add("COUNTER", format!(r#"CNT="{counter}""#));
        add(
            "TIME_TICK",
            format!(r#"TIME_TICK="{}""#, (9_000_000_000 + counter * self.step_us) * TICKS_PER_US),
        );
        for (side, name, closed, pupil_mm, image_x) in
            [('L', "LEFT", state.eye_closed[0], 3, 0.4), ('R', "RIGHT", state.eye_closed[1], 4, 0.6)]
        {
            let [x, y] =
                state.monitor_fraction.map(|at| at + (self.random.below(2001) as f32 - 1000.0) * 1e-6);
            let valid = u8::from(!closed);
            add(
                &format!("POG_{name}"),
                format!(r#"{side}POGX="{x:.5}" {side}POGY="{y:.5}" {side}POGV="{valid}""#),
            );
            add("PUPILMM", format!(r#"{side}PMM="{pupil_mm}" {side}PMMV="{valid}""#));
            add(
                &format!("PUPIL_{name}"),
                format!(r#"{side}PCX="{image_x}" {side}PCY="0.5" {side}PV="{valid}""#),
            );
            add(
                &format!("EYE_{name}"),
                format!(r#"{side}EYEX="0" {side}EYEY="0.25" {side}EYEZ="0.6" {side}PUPILV="{valid}""#),
            );
        }
        Some(record + " />")
    }
}

impl Client {
    fn new(socket: TcpStream) -> Self {
        socket.set_nonblocking(true).unwrap();
        socket.set_nodelay(true).unwrap();
        let (inbox, outbox, enabled) = Default::default();
        // Five default points, which a client has to clear.
        Self {
            socket,
            inbox,
            outbox,
            enabled,
            targets: 5,
            settle: Duration::from_millis(500),
            calibration: None,
        }
    }

    fn wants(&self, field: &str) -> bool {
        self.enabled.iter().any(|enabled| enabled == field)
    }

    fn say(&mut self, element: &str) {
        self.outbox.extend(element.bytes().chain(*b"\r\n"));
    }

    fn commands(&mut self) -> io::Result<Vec<String>> {
        let mut piece = [0; 4096];
        match self.socket.read(&mut piece) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            length => self.inbox += &String::from_utf8_lossy(&piece[..length?]),
        }
        let end = self.inbox.rfind("\r\n").map_or(0, |last| last + 2);
        Ok(self.inbox.drain(..end).as_str().lines().map(String::from).collect())
    }

    fn answer(&mut self, command: &str, rate_hz: u32) {
        let attribute = |name: &str| command.split_once(&format!(" {name}=\""))?.1.split('"').next();
        let (id, on) = (attribute("ID").unwrap_or_default(), attribute("STATE") == Some("1"));
        let mut values = String::new();
        match id {
            "TIME_TICK_FREQUENCY" => values = format!(r#"FREQ="{}""#, TICKS_PER_US * 1_000_000),
            "PRODUCT_ID" => values = format!(r#"VALUE="Stand-in" BUS="USB3" RATE="{rate_hz}""#),
            "SERIAL_ID" => values = r#"VALUE="STANDIN-1""#.into(),
            "SCREEN_SIZE" => values = r#"X="0" Y="0" WIDTH="1920" HEIGHT="1080""#.into(),
            "CALIBRATE_RESULT_SUMMARY" => {
                values = format!(r#"AVE_ERROR="12.5" VALID_POINTS="{}""#, self.targets)
            }
            "CALIBRATE_CLEAR" => self.targets = 0,
            "CALIBRATE_ADDPOINT" => self.targets += 1,
            "CALIBRATE_DELAY" => {
                self.settle = Duration::from_secs_f32(attribute("VALUE").unwrap().parse().unwrap())
            }
            "CALIBRATE_START" => self.calibration = on.then(|| (Instant::now(), 1)),
            "CALIBRATE_TIMEOUT" | "CALIBRATE_SHOW" => {}
            _ => match id.strip_prefix("ENABLE_SEND_") {
                Some(field) if on => self.enabled.push(field.into()),
                _ => return self.say(&format!(r#"<NACK ID="{id}" />"#)),
            },
        }
        self.say(&format!(r#"<ACK ID="{id}" {values} />"#));
    }

    fn calibrate(&mut self, state: State) {
        let Some((_, point)) = self.calibration.take_if(|(due, _)| *due <= Instant::now()) else { return };
        if point > 1 {
            self.say(&format!(r#"<CAL ID="CALIB_RESULT_PT" PT="{}" />"#, point - 1));
        }
        if point <= self.targets {
            self.say(&format!(r#"<CAL ID="CALIB_START_PT" PT="{point}" />"#));
            self.calibration = Some((Instant::now() + self.settle + MEASURE, point + 1));
        } else {
            let [left, right] = state.eye_closed.map(|closed| u8::from(!closed && !state.calibration_fails));
            let points: String =
                (1..=self.targets).map(|n| format!(r#"LV{n}="{left}" RV{n}="{right}" "#)).collect();
            self.say(&format!(r#"<CAL ID="CALIB_RESULT" {points}/>"#));
        }
    }
}

/// Knuth's linear congruential generator.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }
}
