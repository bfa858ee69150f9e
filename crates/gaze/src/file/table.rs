//! The rows of a delimited gaze table, in any dialect.

use csv::ByteRecord;
use glam::Vec2;

use super::contents::{Contents, Format, Target, point, stamp_us};
use super::error::{Fault, is_line_end};
use super::header::{GazeColumns, Header, csv_reader};
use super::number::Numbers;
use crate::Eye;

/// Gazepoint's clock restarts for each media item. This pause keeps them from running into each other.
const RESTART_PAUSE_US: i64 = 1_000_000;
/// Trackers sample between these intervals. They are a factor of 1000 apart, so only one of seconds,
/// milliseconds and microseconds fits any table.
const INTERVALS_US: std::ops::Range<f64> = 120.0..120_000.0;

pub(super) fn read(text: &[u8], header: &Header) -> Result<Contents, Fault> {
    let unit_us = header.time_unit_us.map_or_else(|| infer_time_unit_us(text, header), Ok)?;
    let mut contents = Contents::new(header.dialect.format, header.eyes);
    contents.in_fractions = header.dialect.in_fractions;
    for_each_row(text, header, usize::MAX, |row| {
        let stamp_us = stamp_us(row.required(header.time)?, unit_us);
        if contents.format == Format::Gazepoint
            && contents.last_stamp_us().is_some_and(|last_us| (0..last_us / 2).contains(&stamp_us))
        {
            contents.restart_clock(stamp_us, RESTART_PAUSE_US);
        }
        contents.push(stamp_us, row.eyes()?)?;
        if let (None, Some([width, height])) = (contents.size_px, header.screen_px) {
            contents.size_px =
                point(row.number(width)?, row.number(height)?).map(|size_px| size_px.as_uvec2().into());
        }
        header.target.map_or(Ok(()), |columns| note_target(row, columns, &mut contents))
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

fn note_target(row: &mut Row, [id, x, y]: [usize; 3], contents: &mut Contents) -> Result<(), String> {
    let Some(id) = row.number(id)?.filter(|&id| id >= 0.0).map(|id| id as i64) else { return Ok(()) };
    let position_px = Vec2::new(row.required(x)? as f32, row.required(y)? as f32);
    let index = contents.samples.len() - 1;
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
    let mut reader = csv_reader(&text[header.rows_offset..], header.delimiter);
    let mut row = Row { header, cells: ByteRecord::new(), numbers: Numbers::default() };
    let mut offset = header.rows_offset;
    while limit > 0
        && reader
            .read_byte_record(&mut row.cells)
            .map_err(|cause| Fault { offset, cause: cause.to_string() })?
    {
        let end = header.rows_offset + reader.position().byte() as usize;
        // A recording that was cut off ends in part of a row.
        let torn = row.cells.len() < header.names.len() && !is_line_end(text[end - 1]);
        if row.holds_gaze() && !torn {
            row.check_shape().and_then(|()| visit(&mut row)).map_err(|cause| Fault { offset, cause })?;
            limit -= 1;
        }
        offset = end;
    }
    Ok(())
}

struct Row<'a> {
    header: &'a Header,
    cells: ByteRecord,
    numbers: Numbers,
}

impl Row<'_> {
    fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).unwrap_or_default().trim_ascii()
    }

    fn holds_gaze(&self) -> bool {
        // A spreadsheet's error, such as #DIV/0!, is no comment.
        let text = self.cells.as_slice().trim_ascii_start();
        let is_blank_or_comment =
            text.is_empty() || (text[0] == b'#' && !text.get(1).is_some_and(u8::is_ascii_uppercase));
        !is_blank_or_comment
            && match (self.header.sensor, self.header.event) {
                (Some(sensor), _) => self.cell(sensor).eq_ignore_ascii_case(b"Eye Tracker"),
                (None, Some(event)) => self.cell(event).is_empty() && !self.cell(self.header.time).is_empty(),
                (None, None) => true,
            }
    }

    fn check_shape(&self) -> Result<(), String> {
        let (found, expected) = (self.cells.len(), self.header.names.len());
        // Editors strip the tabs that end a line, so only other delimiters tell of a missing cell.
        let too_few = found < expected && self.header.delimiter != b'\t';
        if too_few || (expected..found).any(|column| !self.cell(column).is_empty()) {
            return Err(format!("the row has {found} cells, but the header names {expected} columns"));
        }
        Ok(())
    }

    #[cold]
    fn in_column(&self, column: usize, cause: &str) -> String {
        format!("in column {:?}, {cause}", self.header.names[column])
    }

    #[inline]
    fn number(&mut self, column: usize) -> Result<Option<f64>, String> {
        self.numbers
            .parse(self.cells.get(column).unwrap_or_default())
            .map_err(|cause| self.in_column(column, &cause))
    }

    fn required(&mut self, column: usize) -> Result<f64, String> {
        self.number(column)?.ok_or_else(|| self.in_column(column, "the value is missing"))
    }

    /// Trackers write 0 or -1 for a length that they did not measure.
    fn length_mm(&mut self, column: Option<usize>) -> Result<Option<f32>, String> {
        let Some(column) = column else { return Ok(None) };
        Ok(self.number(column)?.filter(|&length_mm| length_mm > 0.0).map(|length_mm| length_mm as f32))
    }

    fn is_valid(&mut self, column: Option<usize>) -> Result<bool, String> {
        let Some(column) = column else { return Ok(true) };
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

    fn position(&mut self, columns: Option<GazeColumns>) -> Result<Option<Vec2>, String> {
        let Some(GazeColumns { x, y, validity }) = columns else { return Ok(None) };
        if !self.is_valid(validity)? {
            return Ok(None);
        }
        if x != y {
            return Ok(point(self.number(x)?, self.number(y)?));
        }
        // A Python tuple in one cell: `(0.51, 0.49)`.
        let mut parts = self.cell(x).split(|byte| b"(,)".contains(byte)).filter(|part| !part.is_empty());
        let mut next = || {
            Numbers::default()
                .parse(parts.next().unwrap_or_default())
                .map_err(|cause| self.in_column(x, &cause))
        };
        Ok(point(next()?, next()?))
    }

    fn eyes(&mut self) -> Result<[Eye; 2], String> {
        let [left, right] = &self.header.eye_columns;
        let left_position = self.position(left.gaze)?;
        let right_position = if right.gaze == left.gaze { left_position } else { self.position(right.gaze)? };
        let mut eyes = [Eye::at(left_position), Eye::at(right_position)];
        for (eye, columns) in eyes.iter_mut().zip([left, right]) {
            if self.is_valid(columns.pupil_validity)? {
                eye.pupil_mm = self.length_mm(columns.pupil_mm)?;
            }
            eye.distance_mm = self.length_mm(columns.distance_mm)?;
        }
        Ok(eyes)
    }
}
