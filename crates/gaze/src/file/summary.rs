//! Notices the rows of sums or means that a spreadsheet puts under a table, and that can pass for samples.

use terragaze_table::{Cells, Fault, Numbers, is_summary_word};

/// A longer run of text is a part of the recording that has a name.
const MOST_ROWS: usize = 5;

/// Watches the first column for last rows that have a word such as "total", or any text under numbers.
#[derive(Default)]
pub(super) struct SummaryWatch {
    under_number: bool,
    rows: usize,
    first_offset: usize,
    first_text: String,
}

impl SummaryWatch {
    #[inline(always)]
    pub fn see(&mut self, cells: &Cells, offset: usize) {
        if cells.plain_number(0).is_some() {
            (self.under_number, self.rows) = (true, 0);
        } else {
            self.see_text(cells.text(0), offset);
        }
    }

    #[cold]
    fn see_text(&mut self, cell: &[u8], offset: usize) {
        let is_number = cell.first().is_some_and(|byte| byte.is_ascii_digit() || b"+-".contains(byte));
        let follows = self.under_number || (1..=MOST_ROWS).contains(&self.rows);
        let is_summary = is_summary_word(cell) || (follows && !is_number && !Numbers::is_missing(cell));
        if is_summary && self.rows == 0 {
            (self.first_offset, self.first_text) = (offset, String::from_utf8_lossy(cell).into());
        }
        self.rows = if is_summary { self.rows + 1 } else { 0 };
        self.under_number = is_number;
    }

    pub fn finish(self) -> Result<(), Fault> {
        if !(1..=MOST_ROWS).contains(&self.rows) {
            return Ok(());
        }
        let cause = format!(
            "the row starts with {:?}, so it looks like a spreadsheet's summary and not a sample; delete it",
            self.first_text
        );
        Err(Fault { offset: self.first_offset, cause })
    }
}
