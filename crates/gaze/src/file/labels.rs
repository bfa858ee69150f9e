//! Prints labels from ready pieces, since `write!` would take longer than reading and classifying together.

use std::io::{self, Write};

use super::GazeFile;
use crate::{Label, Samples};

const WRITE_BYTES: usize = 1 << 16;
/// Room for any row, with its padding.
const ROW_BYTES: usize = 48;
/// The digits of 000 to 999, in little-endian order.
static DIGITS: [u32; 1000] = {
    let (mut digits, mut n) = ([0; 1000], 0);
    while n < 1000 {
        digits[n] = u32::from_le_bytes([
            b'0' + (n / 100) as u8,
            b'0' + (n / 10 % 10) as u8,
            b'0' + (n % 10) as u8,
            0,
        ]);
        n += 1;
    }
    digits
};

/// A short text and its length. Copying a fixed size is a single instruction.
fn padded(text: &str) -> ([u8; 16], usize) {
    let mut bytes = [0; 16];
    bytes[..text.len()].copy_from_slice(text.as_bytes());
    (bytes, text.len())
}

impl<S: Samples> GazeFile<S> {
    /// Writes the CSV table `t_ms,label`, without its last line end.
    pub fn write_labels(&self, labels: &[Label], mut out: impl Write) -> io::Result<()> {
        let ends = Label::ALL.map(|label| padded(&format!(",{label}")));
        let (mut block, mut used) = (vec![0; WRITE_BYTES + ROW_BYTES], 0);
        let mut seconds = (0, padded("\n"));
        out.write_all(b"t_ms,label")?;
        for (index, &label) in labels.iter().enumerate() {
            let t_us = self.samples.at(index).t_us.unsigned_abs();
            if t_us / 1_000_000 != seconds.0 {
                seconds = (t_us / 1_000_000, padded(&format!("\n{}", t_us / 1_000_000)));
            }
            let (ms, us) = ((t_us % 1_000_000) as usize / 1000, (t_us % 1000) as usize);
            let digits = u64::from(DIGITS[ms]) | u64::from(b'.') << 24 | u64::from(DIGITS[us]) << 32;
            let leading_zeros = if seconds.0 == 0 { usize::from(ms < 10) + usize::from(ms < 100) } else { 0 };
            let (row, (start, start_length), (end, end_length)) =
                (&mut block[used..used + ROW_BYTES], seconds.1, ends[label as usize]);
            let time_length = start_length + 7 - leading_zeros;
            row[..16].copy_from_slice(&start);
            row[start_length..][..8].copy_from_slice(&(digits >> (8 * leading_zeros)).to_le_bytes());
            row[time_length..][..16].copy_from_slice(&end);
            used += time_length + end_length;
            if used >= WRITE_BYTES {
                out.write_all(&block[..std::mem::take(&mut used)])?;
            }
        }
        out.write_all(&block[..used])?;
        out.flush()
    }
}
