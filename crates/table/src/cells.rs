//! Splits a table into rows and cells, and reads plain numbers in the same pass.

use std::ops::Range;

use csv::ByteRecord;

use crate::error::is_line_end;
use crate::header::csv_reader;
use crate::number::{Numbers, Plain};

struct Cell {
    bytes: Range<usize>,
    number: Option<Plain>,
}

/// One row of a table at a time.
pub struct Cells<'a> {
    text: &'a [u8],
    delimiter: u8,
    /// Where the next row, or the line ends before it, start.
    pub offset: usize,
    cells: Vec<Cell>,
    /// From the first quoted cell on, the `csv` crate takes over.
    quoted: Option<Box<Quoted<'a>>>,
}

struct Quoted<'a> {
    reader: csv::Reader<&'a [u8]>,
    start: usize,
    record: ByteRecord,
}

impl<'a> Cells<'a> {
    pub fn new(text: &'a [u8], offset: usize, delimiter: u8) -> Self {
        Self { text, delimiter, offset, cells: Vec::new(), quoted: None }
    }

    /// Moves to the next row that is not empty, and returns false at the end.
    #[inline(always)]
    pub fn advance(&mut self, numbers: &Numbers) -> csv::Result<bool> {
        if self.quoted.is_some() {
            return self.advance_quoted(numbers);
        }
        let (text, mut at) = (self.text, self.offset);
        while text.get(at).is_some_and(|&byte| is_line_end(byte)) {
            at += 1;
        }
        if at == text.len() {
            return Ok(false);
        }
        self.cells.clear();
        let ends_cell = |byte: u8| byte == self.delimiter || is_line_end(byte);
        loop {
            let start = at;
            let mut number;
            (number, at) = numbers.plain_at(text, start);
            if text.get(at).is_some_and(|&byte| !ends_cell(byte)) {
                if text[start] == b'"' {
                    return self.advance_quoted(numbers);
                }
                number = None;
                at += text[at..].iter().take_while(|&&byte| !ends_cell(byte)).count();
            }
            self.cells.push(Cell { bytes: start..at, number });
            if text.get(at) != Some(&self.delimiter) {
                self.offset = text.len().min(at + 1);
                return Ok(true);
            }
            at += 1;
        }
    }

    #[cold]
    fn advance_quoted(&mut self, numbers: &Numbers) -> csv::Result<bool> {
        let quoted = self.quoted.get_or_insert_with(|| {
            let reader = csv_reader(&self.text[self.offset..], self.delimiter);
            Box::new(Quoted { reader, start: self.offset, record: ByteRecord::new() })
        });
        let found = quoted.reader.read_byte_record(&mut quoted.record)?;
        self.offset = quoted.start + quoted.reader.position().byte() as usize;
        let record = &quoted.record;
        let cell =
            |bytes: Range<usize>| Cell { number: numbers.plain(&record.as_slice()[bytes.clone()]), bytes };
        self.cells.clear();
        self.cells.extend((0..record.len()).filter_map(|column| record.range(column)).map(cell));
        Ok(found)
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn has_line_end(&self) -> bool {
        is_line_end(self.text[self.offset - 1])
    }

    pub fn is_blank_or_comment(&self) -> bool {
        let first = (0..self.count()).map(|column| self.text(column)).find(|cell| !cell.is_empty());
        // A spreadsheet's error, such as #DIV/0!, is no comment.
        first.is_none_or(|text| text[0] == b'#' && !text.get(1).is_some_and(u8::is_ascii_uppercase))
    }

    #[inline(always)]
    pub fn check_width(&self, expected: usize) -> Result<(), String> {
        let found = self.count();
        // Editors strip the tabs that end a line, so only other delimiters tell of a missing cell.
        let too_few = found < expected && self.delimiter != b'\t';
        if too_few || (expected..found).any(|column| !self.text(column).is_empty()) {
            return Err(format!("the row has {found} cells, but the header names {expected} columns"));
        }
        Ok(())
    }

    /// Trimmed, and empty beyond the row's end.
    #[inline]
    pub fn text(&self, column: usize) -> &[u8] {
        let text = self.quoted.as_ref().map_or(self.text, |quoted| quoted.record.as_slice());
        self.cells.get(column).map_or(&[], |cell| text[cell.bytes.clone()].trim_ascii())
    }

    #[inline(always)]
    pub fn plain_number(&self, column: usize) -> Option<Plain> {
        self.cells.get(column)?.number
    }
}
