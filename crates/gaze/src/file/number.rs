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
        match self.parse_plain(cell) {
            Some(value) => Ok(Some(value)),
            None => self.parse_any(cell.trim_ascii()),
        }
    }

    /// The usual case, fast and exact: up to 15 digits, and the mark that the file has used so far.
    #[inline]
    fn parse_plain(&self, cell: &[u8]) -> Option<f64> {
        let (sign, digits) = cell.strip_prefix(b"-").map_or((1.0, cell), |digits| (-1.0, digits));
        if digits.len() >= POWERS_OF_TEN.len() || !digits.first()?.is_ascii_digit() {
            return None;
        }
        let (mut mantissa, mut decimals) = (0, None);
        for (at, &byte) in digits.iter().enumerate() {
            if byte.is_ascii_digit() {
                mantissa = mantissa * 10 + i64::from(byte - b'0');
            } else if Some(byte) != self.decimal_mark || decimals.replace(digits.len() - at - 1).is_some() {
                return None;
            }
        }
        Some(sign * mantissa as f64 / POWERS_OF_TEN[decimals.unwrap_or(0)])
    }

    fn parse_any(&mut self, cell: &[u8]) -> Result<Option<f64>, String> {
        if MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes())) {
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
