//! Numbers as trackers and spreadsheets write them.

const MISSING: [&str; 9] = ["", ".", "-", "nan", "-nan", "na", "n/a", "#n/a", "null"];
const POWERS_OF_TEN: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// Reads the numbers of one file. Its decimal mark is a point or a comma, but never both: one of the
/// two would then group thousands, and 1,234 would be ambiguous.
#[derive(Default)]
pub(super) struct Numbers {
    decimal_mark: Option<u8>,
}

impl Numbers {
    /// `None` for a missing value.
    #[inline]
    pub fn parse(&mut self, cell: &[u8]) -> Result<Option<f64>, String> {
        match self.plain(cell) {
            value if value.is_nan() => self.parse_any(cell.trim_ascii()),
            value => Ok(Some(value)),
        }
    }

    pub fn is_missing(cell: &[u8]) -> bool {
        MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
    }

    /// NaN unless all of the cell is a plain number.
    #[inline]
    pub fn plain(&self, cell: &[u8]) -> f64 {
        let (value, end) = self.plain_at(cell, 0);
        if end == cell.len() { value } else { f64::NAN }
    }

    /// The usual case, fast and exact: up to 15 digits, and the mark that the file has used so far.
    /// Gives the number that starts at `start`, or NaN, and where it ends.
    #[inline(always)]
    pub fn plain_at(&self, text: &[u8], start: usize) -> (f64, usize) {
        let negative = text.get(start) == Some(&b'-');
        let mut mantissa = 0i64;
        let mut digits_from = |mut at: usize| {
            while let Some(digit @ 0..10) = text.get(at).map(|byte| byte.wrapping_sub(b'0')) {
                mantissa = mantissa.wrapping_mul(10).wrapping_add(digit.into());
                at += 1;
            }
            at
        };
        let first = start + usize::from(negative);
        let mark = digits_from(first);
        let has_mark = self.decimal_mark.is_some_and(|byte| text.get(mark) == Some(&byte));
        let end = if has_mark { digits_from(mark + 1) } else { mark };
        if mark == first || end - first >= POWERS_OF_TEN.len() {
            return (f64::NAN, end);
        }
        let size = if has_mark { mantissa as f64 / POWERS_OF_TEN[end - mark - 1] } else { mantissa as f64 };
        (if negative { -size } else { size }, end)
    }

    fn parse_any(&mut self, cell: &[u8]) -> Result<Option<f64>, String> {
        if Self::is_missing(cell) {
            return Ok(None);
        }
        let text = String::from_utf8_lossy(cell);
        let mark = cell.iter().copied().find(|byte| b".,".contains(byte));
        let parsed = if mark != Some(b',') && cell.is_ascii() {
            text.parse()
        } else {
            text.replace(',', ".").replace('−', "-").parse::<f64>()
        };
        let Some(value) = parsed.ok().filter(|value| value.abs() < 1e19) else {
            return Err(format!(
                "{text:?} is not a number; write it like -1234.5, without units or thousands separators"
            ));
        };
        if mark.is_some_and(|mark| *self.decimal_mark.get_or_insert(mark) != mark) {
            return Err(format!(
                "{text:?} is ambiguous, as the numbers before it have another decimal mark; \
                 save the file without thousands separators"
            ));
        }
        Ok(Some(value))
    }
}
