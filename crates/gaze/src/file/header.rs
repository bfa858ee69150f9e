//! Finds a table's header row, its delimiter and the columns that matter.

use terragaze_table::{Fault, HeaderLine, header_candidates};

use super::Eyes;
use super::dialect::{DIALECTS, Dialect, simplify};

#[derive(Clone, Copy)]
pub(super) struct GazeColumns {
    pub x: usize,
    pub y: usize,
    pub validity: Option<usize>,
}

pub(super) struct EyeColumns {
    pub gaze: Option<GazeColumns>,
    pub pupil_mm: Option<usize>,
    pub pupil_validity: Option<usize>,
    pub distance_mm: Option<usize>,
}

pub(super) struct Header {
    pub dialect: &'static Dialect,
    pub delimiter: u8,
    /// Where the header's own line starts, and where the rows do.
    pub offset: usize,
    pub rows_offset: usize,
    /// As written, without unnamed columns at the end.
    pub names: Vec<String>,
    pub time: usize,
    pub time_unit_us: Option<f64>,
    pub eyes: Eyes,
    pub eye_columns: [EyeColumns; 2],
    /// Id, x and y of a validation target.
    pub target: Option<[usize; 3]>,
    pub screen_px: Option<[usize; 2]>,
    /// Pro Lab mixes rows of other sensors and of events with those of gaze.
    pub sensor: Option<usize>,
    pub event: Option<usize>,
}

impl Header {
    /// `None` if no line near the top names a time and a gaze position.
    pub fn find(text: &[u8]) -> Result<Option<Self>, Fault> {
        for line in header_candidates(text) {
            for dialect in &DIALECTS {
                if let Some(header) = Self::of_dialect(dialect, &line)? {
                    return Ok(Some(header));
                }
            }
        }
        Ok(None)
    }

    fn of_dialect(dialect: &'static Dialect, line: &HeaderLine) -> Result<Option<Self>, Fault> {
        let &HeaderLine { delimiter, offset, rows_offset, ref names } = line;
        let simple: Vec<String> = names.iter().map(|name| simplify(name)).collect();
        let repeated = std::cell::Cell::new(None);
        let find = |wanted: &str| {
            let column = simple.iter().position(|name| name == wanted && !name.is_empty())?;
            if simple[column + 1..].contains(&simple[column]) {
                repeated.set(Some(column));
            }
            Some(column)
        };
        let first =
            |patterns: &[&str], side| patterns.iter().find_map(|pattern| find(&pattern.replace('*', side)));
        let gaze_in = |[x, y, validity]: [&str; 3]| {
            let columns = dialect.sides.map(|side| {
                Some(GazeColumns {
                    x: first(&[x], side)?,
                    y: first(&[y], side)?,
                    validity: first(&[validity], side),
                })
            });
            let eyes = Eyes::of(columns[0].is_some(), columns[1].is_some())?;
            Some((if x.contains('*') { eyes } else { Eyes::Combined }, columns))
        };
        let time = dialect.time.iter().find_map(|&(name, unit_us)| Some((find(name)?, unit_us)));
        let (Some((time, time_unit_us)), Some((eyes, gaze))) =
            (time, dialect.gaze.iter().copied().find_map(gaze_in))
        else {
            return Ok(None);
        };
        let target = || {
            Some([
                find("targetid")?,
                first(&["tarx", "targetx", "targetxpx"], "")?,
                first(&["tary", "targety", "targetypx"], "")?,
            ])
        };
        let resolution = |side| first(&["recordingresolution*px", "recordingresolution*"], side);
        let in_pro_lab = |name| find(name).filter(|_| dialect.format == super::Format::TobiiProLab);
        let header = Self {
            dialect,
            delimiter,
            offset,
            rows_offset,
            names: names.to_vec(),
            time,
            time_unit_us,
            eyes,
            eye_columns: [0, 1].map(|eye| EyeColumns {
                gaze: gaze[eye],
                pupil_mm: first(dialect.pupil_mm, dialect.sides[eye]),
                pupil_validity: first(dialect.pupil_validity, dialect.sides[eye]),
                distance_mm: first(dialect.distance_mm, dialect.sides[eye]),
            }),
            target: target(),
            screen_px: resolution("width").zip(resolution("height")).map(Into::into),
            sensor: in_pro_lab("sensor"),
            event: in_pro_lab("event"),
        };
        match repeated.get() {
            Some(column) => {
                Err(Fault { offset, cause: format!("two columns are named {:?}; remove one", names[column]) })
            }
            None => Ok(Some(header)),
        }
    }
}
