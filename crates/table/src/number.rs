//! Numbers as trackers and spreadsheets write them.

const MISSING: [&str; 9] = ["", ".", "-", "nan", "-nan", "na", "n/a", "#n/a", "null"];
const POWERS_OF_TEN: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// The usual number: up to 15 digits, and the mark that the file has used so far.
#[derive(Clone, Copy)]
pub struct Plain {
    digits: i64,
    decimals: u8,
}

impl Plain {
    #[inline(always)]
    pub fn integer(self) -> Option<i64> {
        (self.decimals == 0).then_some(self.digits)
    }

    /// Correctly rounded, since both sides of the division are exact.
    #[inline(always)]
    pub fn value(self) -> f64 {
        self.digits as f64 / POWERS_OF_TEN[usize::from(self.decimals)]
    }
}

/// Reads the numbers of one file. Its decimal mark is a point or a comma, but never both: one of the
/// two would then group thousands, and 1,234 would be ambiguous.
#[derive(Default)]
pub struct Numbers {
    decimal_mark: Option<u8>,
}

impl Numbers {
    /// `None` for a missing value.
    #[inline]
    pub fn parse(&mut self, cell: &[u8]) -> Result<Option<f64>, String> {
        match self.plain(cell) {
            Some(plain) => Ok(Some(plain.value())),
            None => self.parse_any(cell.trim_ascii()),
        }
    }

    pub fn is_missing(cell: &[u8]) -> bool {
        MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
    }

    /// `None` unless all of the cell is a plain number.
    #[inline]
    pub fn plain(&self, cell: &[u8]) -> Option<Plain> {
        let (plain, end) = self.plain_at(cell, 0);
        plain.filter(|_| end == cell.len())
    }

    /// The plain number that starts at `start`, if one does, and where it ends.
    #[inline(always)]
    pub fn plain_at(&self, text: &[u8], start: usize) -> (Option<Plain>, usize) {
        // A branch, so that reading the digits need not wait for the sign.
        if text.get(start) == Some(&b'-') {
            let (plain, end) = self.unsigned_at(text, start + 1);
            return (plain.map(|plain| Plain { digits: plain.digits.wrapping_neg(), ..plain }), end);
        }
        self.unsigned_at(text, start)
    }

    #[inline(always)]
    fn unsigned_at(&self, text: &[u8], start: usize) -> (Option<Plain>, usize) {
        let (mut digits, mark) = digits_at(text, start, 0);
        let (mut end, mut decimals) = (mark, 0);
        if self.decimal_mark.is_some_and(|byte| text.get(mark) == Some(&byte)) {
            (digits, end) = digits_at(text, mark + 1, digits);
            decimals = (end - mark - 1) as u8;
        }
        ((mark > start && end - start < POWERS_OF_TEN.len()).then_some(Plain { digits, decimals }), end)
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
                "{text:?} is ambiguous, as the numbers before it have another decimal mark; save the file \
                 without thousands separators"
            ));
        }
        Ok(Some(value))
    }
}

/// Appends the digits from `at` on to `value`, and says where they end.
#[inline(always)]
fn digits_at(text: &[u8], mut at: usize, mut value: i64) -> (i64, usize) {
    while let Some(digit @ 0..10) = text.get(at).map(|&byte| u64::from(byte).wrapping_sub(b'0'.into())) {
        value = value.wrapping_mul(10).wrapping_add(digit as i64);
        at += 1;
    }
    (value, at)
}
