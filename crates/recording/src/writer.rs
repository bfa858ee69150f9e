//! Writes a session's logs.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::mpsc::{self, RecvTimeoutError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crate::{Claim, Header, LOG_FILES, Record, RecordingError, header::HEADER_FILE};

/// Where a session's records go.
pub trait Sink {
    /// Takes the records, leaving the vector empty.
    fn take(&mut self, records: &mut Vec<Record>) -> Result<(), RecordingError>;
}

/// One CSV writer per log, over files or over anything else.
pub struct Logs<W: Write> {
    pub(crate) folder: PathBuf,
    pub(crate) writers: Vec<csv::Writer<W>>,
}

pub(crate) fn row_writer<W: Write>(out: W) -> csv::Writer<W> {
    csv::WriterBuilder::new().has_headers(false).buffer_capacity(1 << 16).from_writer(out)
}

impl<W: Write> Logs<W> {
    /// Writes the column names at once, so that a log without rows is still a table.
    pub fn new(folder: &Path, mut open: impl FnMut(&Path) -> io::Result<W>) -> Result<Self, RecordingError> {
        let start = |blank: &Record| {
            let path = folder.join(blank.file());
            let mut start = || {
                let mut sample = csv::Writer::from_writer(Vec::new());
                blank.write_to(&mut sample)?;
                sample.flush()?;
                let mut out = open(&path)?;
                out.write_all(
                    sample.get_ref().split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default(),
                )?;
                io::Result::Ok(row_writer(out))
            };
            start().map_err(RecordingError::writing(&path))
        };
        Ok(Self {
            folder: folder.into(),
            writers: Record::blanks().iter().map(start).collect::<Result<_, _>>()?,
        })
    }

    pub fn flush(&mut self) -> Result<(), RecordingError> {
        self.each(|writer| writer.flush())
    }

    /// What each log was written to, in the order of `LOG_FILES`.
    pub fn outputs(&self) -> impl Iterator<Item = &W> {
        self.writers.iter().map(csv::Writer::get_ref)
    }

    fn each(&mut self, act: impl Fn(&mut csv::Writer<W>) -> io::Result<()>) -> Result<(), RecordingError> {
        for (writer, file) in self.writers.iter_mut().zip(LOG_FILES) {
            act(writer).map_err(RecordingError::writing(&self.folder.join(file)))?;
        }
        Ok(())
    }
}

impl<W: Write> Sink for Logs<W> {
    fn take(&mut self, records: &mut Vec<Record>) -> Result<(), RecordingError> {
        for record in records.drain(..) {
            let log =
                LOG_FILES.iter().position(|&file| file == record.file()).expect("every record has a log");
            record
                .write_to(&mut self.writers[log])
                .map_err(|cause| RecordingError::writing(&self.folder.join(record.file()))(cause))?;
        }
        Ok(())
    }
}

impl Logs<File> {
    /// Makes the session's folder, which must not exist.
    pub fn create(folder: &Path, header: &Header) -> Result<Self, RecordingError> {
        let parent = folder.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(parent).map_err(RecordingError::writing(parent))?;
        fs::create_dir(folder).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => RecordingError::Exists(folder.into()),
            _ => RecordingError::writing(folder)(error),
        })?;
        let mut logs = Self::new(folder, |path| File::create_new(path))?;
        logs.sync()?;
        // The header comes last and whole: a folder that has one is a readable session.
        let (draft, path) = (folder.join("session.draft"), folder.join(HEADER_FILE));
        let write_header = || {
            let mut file = File::create_new(&draft)?;
            file.write_all((serde_json::to_string_pretty(header)? + "\n").as_bytes())?;
            file.sync_all()?;
            fs::rename(&draft, &path)?;
            if cfg!(unix) {
                File::open(folder)?.sync_all()?;
                File::open(parent)?.sync_all()?;
            }
            io::Result::Ok(())
        };
        write_header().map_err(RecordingError::writing(&path))?;
        Ok(logs)
    }

    /// Returns once everything written so far would survive a power cut.
    pub fn sync(&mut self) -> Result<(), RecordingError> {
        self.each(|writer| writer.flush().and_then(|()| writer.get_ref().sync_data()))
    }
}

/// Killing the program loses at most this much of what the recorder has been given.
const FLUSH_PERIOD: Duration = Duration::from_millis(40);

/// Writes on a thread of its own, so that no frame of terrain waits for the disk.
///
/// `take` does wait when it is given the end of a trial, so no trial starts before the last one is safe.
pub struct Recorder {
    folder: PathBuf,
    _claim: Claim,
    batches: Option<mpsc::Sender<Vec<Record>>>,
    synced: mpsc::Receiver<()>,
    thread: Option<JoinHandle<Result<(), RecordingError>>>,
}

fn must_be_synced(records: &[Record]) -> bool {
    records.iter().any(|record| matches!(record, Record::Trial(_) | Record::Event(_)))
}

impl Recorder {
    pub fn new(mut logs: Logs<File>, claim: Claim) -> Self {
        let folder = logs.folder.clone();
        let (batches, incoming) = mpsc::channel::<Vec<Record>>();
        let (report_synced, synced) = mpsc::channel();
        let thread = thread::spawn(move || {
            let mut flushed = Instant::now();
            loop {
                match incoming.recv_timeout(FLUSH_PERIOD.saturating_sub(flushed.elapsed())) {
                    Ok(mut records) => {
                        let sync = must_be_synced(&records);
                        logs.take(&mut records)?;
                        if sync {
                            logs.sync()?;
                            report_synced.send(()).ok();
                        }
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return logs.sync(),
                }
                if flushed.elapsed() >= FLUSH_PERIOD {
                    logs.flush()?;
                    flushed = Instant::now();
                }
            }
        });
        Self { folder, _claim: claim, batches: Some(batches), synced, thread: Some(thread) }
    }

    /// Saves a file beside the logs.
    pub fn keep(&self, name: &str, bytes: &[u8]) -> Result<(), RecordingError> {
        let path = self.folder.join(name);
        fs::write(&path, bytes).map_err(RecordingError::writing(&path))
    }

    /// Saves a tracker's calibration as `calibration-N.bin`, with the next free number.
    pub fn keep_calibration(&self, bytes: &[u8]) -> Result<(), RecordingError> {
        let mut names = (1..).map(|number| format!("calibration-{number}.bin"));
        self.keep(
            &names.find(|name| !self.folder.join(name).exists()).expect("there is always another number"),
            bytes,
        )
    }

    /// Waits until everything is on disk.
    pub fn finish(&mut self) -> Result<(), RecordingError> {
        self.batches = None;
        self.thread.take().map_or(Ok(()), |thread| thread.join().expect("the log writer does not panic"))
    }
}

impl Sink for Recorder {
    fn take(&mut self, records: &mut Vec<Record>) -> Result<(), RecordingError> {
        let sync = must_be_synced(records);
        let sent = self.batches.as_ref().is_some_and(|batches| batches.send(records.split_off(0)).is_ok());
        // The thread stops only on an error, which `finish` fetches.
        if sent && (!sync || self.synced.recv().is_ok()) { Ok(()) } else { self.finish() }
    }
}

impl Drop for Recorder {
    /// Saves what it can when the program is unwinding from some other failure.
    fn drop(&mut self) {
        self.finish().ok();
    }
}
