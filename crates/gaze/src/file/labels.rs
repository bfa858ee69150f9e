//! Prints labels from ready pieces, since `write!` would take longer than reading and classifying together.

use std::io::{self, Write};

use super::GazeFile;
use crate::{Label, Samples};

const WRITE_BYTES: usize = 1 << 16;
/// 000 to 999.
static DIGITS: [[u8; 3]; 1000] = {
    let (mut digits, mut n) = ([[0; 3]; 1000], 0);
    while n < 1000 {
        digits[n] = [b'0' + (n / 100) as u8, b'0' + (n / 10 % 10) as u8, b'0' + (n % 10) as u8];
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
        let (mut block, mut used) = (vec![0; WRITE_BYTES + 64], 0);
        let mut seconds = (0, padded("\n"));
        out.write_all(b"t_ms,label")?;
        for (index, &label) in labels.iter().enumerate() {
            let t_us = self.samples.at(index).t_us.unsigned_abs();
            if t_us / 1_000_000 != seconds.0 {
                seconds = (t_us / 1_000_000, padded(&format!("\n{}", t_us / 1_000_000)));
            }
            let mut put = |(bytes, length): ([u8; 16], usize)| {
                block[used..used + 16].copy_from_slice(&bytes);
                used += length;
            };
            let rest_us = (t_us % 1_000_000) as usize;
            put(seconds.1);
            if seconds.0 == 0 {
                put(padded(&format!("{}.{:03}", rest_us / 1000, rest_us % 1000)));
            } else {
                let ([a, b, c], [d, e, f]) = (DIGITS[rest_us / 1000], DIGITS[rest_us % 1000]);
                put(([a, b, c, b'.', d, e, f, 0, 0, 0, 0, 0, 0, 0, 0, 0], 7));
            }
            put(ends[label as usize]);
            if used >= WRITE_BYTES {
                out.write_all(&block[..std::mem::take(&mut used)])?;
            }
        }
        out.write_all(&block[..used])?;
        out.flush()
    }
}
