//! The rows of a delimited gaze table, in any dialect.

use glam::Vec2;
use terragaze_table::{Cells, Fault, Numbers, Plain};

use super::contents::{Contents, Eyes, Format, Target, point, stamp_us};
use super::header::{GazeColumns, Header};
use super::summary::SummaryWatch;
use crate::Samples;

/// Gazepoint's clock restarts for each media item. This pause keeps them from running into each other.
const RESTART_PAUSE_US: i64 = 1_000_000;
/// Trackers sample between these intervals. They are a factor of 1000 apart, so only one of seconds,
/// milliseconds and microseconds fits any table.
const INTERVALS_US: std::ops::Range<f64> = 120.0..120_000.0;

pub(super) fn read(text: &[u8], header: &Header) -> Result<Contents, Fault> {
    let unit_us = header.time_unit_us.map_or_else(|| infer_time_unit_us(text, header), Ok)?;
    let whole_unit_us = unit_us as i64;
    let mut contents = Contents::new(header.dialect.format, header.eyes, text);
    contents.in_fractions = header.dialect.in_fractions;
    let has_lengths = header.eye_columns.iter().any(|eye| eye.pupil_mm.or(eye.distance_mm).is_some());
    for_each_row(text, header, usize::MAX, |row| {
        let stamp_us = match row.cells.plain_number(header.time).and_then(Plain::integer) {
            Some(time) => time.saturating_mul(whole_unit_us),
            None => stamp_us(row.required(header.time)?, unit_us),
        };
        if contents.format == Format::Gazepoint
            && contents.samples.last_stamp_us().is_some_and(|last_us| (0..last_us / 2).contains(&stamp_us))
        {
            contents.samples.restart_clock(stamp_us, RESTART_PAUSE_US);
        }
        contents.samples.push(stamp_us, row.positions()?)?;
        if has_lengths {
            note_lengths(row, &mut contents)?;
        }
        if let (None, Some([width, height])) = (contents.size_px, header.screen_px) {
            contents.size_px =
                point(row.number(width)?, row.number(height)?).map(|size_px| size_px.as_uvec2().into());
        }
        if let Some(columns) = header.target {
            note_target(row, columns, &mut contents)?;
        }
        Ok(())
    })?;
    Ok(contents)
}

fn infer_time_unit_us(text: &[u8], header: &Header) -> Result<f64, Fault> {
    let mut times = Vec::new();
    for_each_row(text, header, 200, |row| row.required(header.time).map(|time| times.push(time)))?;
    let mut steps: Vec<f64> =
        times.windows(2).map(|pair| (pair[1] - pair[0]).abs()).filter(|&step| step > 0.0).collect();
    steps.sort_by(f64::total_cmp);
    let step = steps.get(steps.len() / 2).copied().unwrap_or(1.0);
    [1.0, 1e3, 1e6].into_iter().find(|unit_us| INTERVALS_US.contains(&(step * unit_us))).ok_or_else(|| {
        Fault {
            offset: header.offset,
            cause: format!(
                "{:?} advances by {step} a row, so its unit is unclear; name it t_us, t_ms or time_s",
                header.names[header.time]
            ),
        }
    })
}

#[inline(never)]
fn note_lengths(row: &mut Row, contents: &mut Contents) -> Result<(), String> {
    for (eye, columns) in row.header.eye_columns.iter().enumerate() {
        let has_pupil = row.is_valid(columns.pupil_validity)?;
        let pupil_mm = row.length_mm(columns.pupil_mm.filter(|_| has_pupil))?;
        contents.samples.set_lengths(eye, pupil_mm, row.length_mm(columns.distance_mm)?);
    }
    Ok(())
}

#[inline(never)]
fn note_target(row: &mut Row, [id, x, y]: [usize; 3], contents: &mut Contents) -> Result<(), String> {
    let Some(id) = row.number(id)?.filter(|&id| id >= 0.0).map(|id| id as i64) else { return Ok(()) };
    let position_px = Vec2::new(row.required(x)? as f32, row.required(y)? as f32);
    let index = contents.samples.count() - 1;
    match contents.targets.last_mut() {
        Some(last) if (last.id, last.position_px, last.samples.end) == (id, position_px, index) => {
            last.samples.end += 1
        }
        _ => contents.targets.push(Target { id, position_px, samples: index..index + 1 }),
    }
    Ok(())
}

/// Visits the rows that hold gaze, up to `limit` of them.
fn for_each_row(
    text: &[u8],
    header: &Header,
    mut limit: usize,
    mut visit: impl FnMut(&mut Row) -> Result<(), String>,
) -> Result<(), Fault> {
    let cells = Cells::new(text, header.rows_offset, header.delimiter);
    let mut row = Row { header, cells, numbers: Numbers::default() };
    let mut summary = SummaryWatch::default();
    while limit > 0 {
        let offset = row.cells.offset;
        if !row.cells.advance(&row.numbers).map_err(|cause| Fault { offset, cause: cause.to_string() })? {
            return summary.finish();
        }
        // A recording that was cut off ends in part of a row.
        let torn = row.cells.count() < header.names.len() && !row.cells.has_line_end();
        if row.holds_gaze() && !torn {
            summary.see(&row.cells, offset);
            if let Err(cause) = row.cells.check_width(header.names.len()).and_then(|()| visit(&mut row)) {
                return Err(Fault { offset, cause });
            }
            limit -= 1;
        }
    }
    Ok(())
}

struct Row<'a> {
    header: &'a Header,
    cells: Cells<'a>,
    numbers: Numbers,
}

// The usual path through a row is inlined into one loop, and the rest is kept out of it.
impl Row<'_> {
    fn cell(&self, column: usize) -> &[u8] {
        self.cells.text(column)
    }

    #[inline(always)]
    fn holds_gaze(&self) -> bool {
        (self.cells.plain_number(0).is_some() || !self.cells.is_blank_or_comment())
            && match (self.header.sensor, self.header.event) {
                (Some(sensor), _) => self.cell(sensor).eq_ignore_ascii_case(b"Eye Tracker"),
                (None, Some(event)) => self.cell(event).is_empty() && !self.cell(self.header.time).is_empty(),
                (None, None) => true,
            }
    }

    #[cold]
    fn in_column(&self, column: usize, cause: &str) -> String {
        format!("in column {:?}, {cause}", self.header.names[column])
    }

    #[inline(always)]
    fn number(&mut self, column: usize) -> Result<Option<f64>, String> {
        match self.cells.plain_number(column) {
            None => self.other_number(column),
            Some(plain) => Ok(Some(plain.value())),
        }
    }

    #[cold]
    fn other_number(&mut self, column: usize) -> Result<Option<f64>, String> {
        self.numbers.parse(self.cells.text(column)).map_err(|cause| self.in_column(column, &cause))
    }

    #[inline(always)]
    fn required(&mut self, column: usize) -> Result<f64, String> {
        let Some(value) = self.number(column)? else {
            return Err(self.in_column(column, "the value is missing"));
        };
        Ok(value)
    }

    /// Trackers write 0 or -1 for a length that they did not measure.
    fn length_mm(&mut self, column: Option<usize>) -> Result<Option<f32>, String> {
        let Some(column) = column else { return Ok(None) };
        Ok(self.number(column)?.filter(|&length_mm| length_mm > 0.0).map(|length_mm| length_mm as f32))
    }

    #[inline(always)]
    fn is_valid(&mut self, column: Option<usize>) -> Result<bool, String> {
        let Some(column) = column else { return Ok(true) };
        self.says_valid(column)
    }

    #[inline(never)]
    fn says_valid(&mut self, column: usize) -> Result<bool, String> {
        let is_any = |words: [&str; 3]| {
            words.iter().any(|word| self.cell(column).eq_ignore_ascii_case(word.as_bytes()))
        };
        match (is_any(["valid", "true", "yes"]), is_any(["invalid", "false", "no"])) {
            (false, false) if self.header.dialect.graded_validity => {
                Ok(self.number(column)?.is_some_and(|code| code <= 1.0))
            }
            (false, false) => Ok(self.number(column)?.is_some_and(|flag| flag > 0.0)),
            (valid, _) => Ok(valid),
        }
    }

    #[inline(always)]
    fn position(&mut self, columns: Option<GazeColumns>) -> Result<Option<Vec2>, String> {
        let Some(GazeColumns { x, y, validity }) = columns else { return Ok(None) };
        if !self.is_valid(validity)? {
            return Ok(None);
        }
        if x == y { self.tuple(x) } else { Ok(point(self.number(x)?, self.number(y)?)) }
    }

    /// A Python tuple in one cell: `(0.51, 0.49)`.
    #[inline(never)]
    fn tuple(&self, column: usize) -> Result<Option<Vec2>, String> {
        let mut parts = self.cell(column).split(|byte| b"(,)".contains(byte)).filter(|part| !part.is_empty());
        let mut next = || {
            Numbers::default()
                .parse(parts.next().unwrap_or_default())
                .map_err(|cause| self.in_column(column, &cause))
        };
        Ok(point(next()?, next()?))
    }

    #[inline(always)]
    fn positions(&mut self) -> Result<[Option<Vec2>; 2], String> {
        let [left, right] = &self.header.eye_columns;
        let left = self.position(left.gaze)?;
        Ok([left, if self.header.eyes == Eyes::Combined { left } else { self.position(right.gaze)? }])
    }
}
