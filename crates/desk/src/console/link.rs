//! The session's end of the pipes to the console.

use std::{
    io::{self, BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, Sender, SyncSender},
    thread,
    time::{Duration, Instant},
};

use super::{Order, Report, Scene};

/// A console that has failed or been closed is started again, but no sooner than this after the last start.
const RESTART_PERIOD: Duration = Duration::from_secs(5);

/// No method waits. A report that comes while the console is behind is dropped.
pub struct Link {
    /// `None` closes the console.
    reports: SyncSender<Option<(Report, Option<Scene>)>>,
    orders: Receiver<Order>,
}

impl Link {
    /// `command` runs [`super::show`]. It is started with the first report.
    pub fn new(mut command: Command) -> Self {
        let ((reports, outgoing), (incoming, orders)) = (mpsc::sync_channel(1), mpsc::channel());
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        thread::spawn(move || serve(&mut command, &outgoing, &incoming));
        Self { reports, orders }
    }

    pub fn send(&self, report: Report, scene: Option<Scene>) {
        self.reports.try_send(Some((report, scene))).ok();
    }

    pub fn close(&self) {
        self.reports.try_send(None).ok();
    }

    pub fn orders(&self) -> impl Iterator<Item = Order> {
        self.orders.try_iter()
    }
}

fn serve(command: &mut Command, reports: &Receiver<Option<(Report, Option<Scene>)>>, orders: &Sender<Order>) {
    let (mut console, mut started) = (None::<Child>, None::<Instant>);
    for message in reports {
        let Some((report, scene)) = message else {
            started = None;
            stop(&mut console);
            continue;
        };
        if console.is_none() && started.is_none_or(|started| started.elapsed() > RESTART_PERIOD) {
            started = Some(Instant::now());
            console =
                start(command, orders).inspect_err(|error| eprintln!("warning: no console: {error}")).ok();
        }
        let Some(input) = console.as_mut().and_then(|console| console.stdin.as_mut()) else { continue };
        // The scene goes first, since it keeps an endless world's tiles from being used again.
        let report = Report { sketch: scene.map(|scene| scene.sketch()), ..report };
        let line = serde_json::to_string(&report).expect("a report is plain data") + "\n";
        if input.write_all(line.as_bytes()).is_err() {
            stop(&mut console);
        }
    }
    stop(&mut console);
}

fn start(command: &mut Command, orders: &Sender<Order>) -> io::Result<Child> {
    let mut console = command.spawn()?;
    let (output, orders) = (console.stdout.take().expect("it is piped"), orders.clone());
    let lines = BufReader::new(output).lines().map_while(Result::ok);
    thread::spawn(move || {
        lines.filter_map(|line| serde_json::from_str(&line).ok()).try_for_each(|order| orders.send(order))
    });
    Ok(console)
}

/// Waiting closes its input, at which it ends.
fn stop(console: &mut Option<Child>) {
    console.take().map(|mut console| console.wait());
}
