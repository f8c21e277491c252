//! Splitting text into records and cells.

use super::{HEAD_BYTES, Lines, number};
use csv::{Reader, ReaderBuilder, StringRecord};
use std::io::Read;

/// How text is split into records.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    /// What starts a line that is never data.
    pub comment: Option<u8>,
}

impl Dialect {
    pub fn reader<R: Read>(self, source: R) -> Reader<Lines<R>> {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(self.separator).comment(self.comment).has_headers(false).flexible(true);
        builder.buffer_capacity(HEAD_BYTES).from_reader(Lines::new(source, self.separator))
    }

    pub fn records(self, text: &str) -> impl Iterator<Item = StringRecord> {
        self.reader(text.as_bytes()).into_records().map_while(Result::ok)
    }
}

/// Whether two stray quotation marks have made several rows into this cell. Its first line then holds
/// the end of one row and its last line the start of another, with numbers where the record has them.
pub fn holds_rows(record: &StringRecord, column: usize, separator: char) -> bool {
    let Some((first, rest)) = record[column].split_once('\n') else { return false };
    let last = rest.rsplit('\n').next().unwrap_or(rest);
    let [after, mut other] = [first, last].map(|line| Vec::from_iter(line.split(separator)));
    if record.len() == 1 || other.len() != column + 1 || after.len() < record.len() - column {
        return false;
    }
    other.extend(&after[after.len() - (record.len() - column - 1)..]);
    let is_number = |cell: &str| number::looks_numeric(cell.trim());
    !record.iter().any(is_number)
        || record.iter().zip(other).any(|(cell, other)| is_number(cell) && is_number(other))
}
