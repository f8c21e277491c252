//! Splitting text into records and cells.

use super::{HEAD_BYTES, number};
use csv::{Reader, ReaderBuilder, StringRecord};
use std::io::{self, Read};

/// How text is split into records.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    /// What starts a line that is never data.
    pub comment: Option<u8>,
}

impl Dialect {
    pub fn reader<R: Read>(self, source: R) -> Reader<Lines<R>> {
        let lines = Lines { source, squeezes: self.separator == b' ', previous: b'\n', ends: 0 };
        let mut builder = ReaderBuilder::new();
        builder.delimiter(self.separator).comment(self.comment).has_headers(false).flexible(true);
        builder.buffer_capacity(HEAD_BYTES).from_reader(lines)
    }

    pub fn records(self, text: &str) -> impl Iterator<Item = StringRecord> {
        self.reader(text.as_bytes()).into_records().map_while(Result::ok)
    }
}

/// Turns `\r\n` and `\r` into `\n`, since the csv crate counts lines by `\n` alone, and adds one at the end.
pub struct Lines<R> {
    source: R,
    /// Whether each run of spaces and tabs becomes one space, or none at the start of a line.
    squeezes: bool,
    previous: u8,
    /// How often the end of the source has been met: first for the last `\n`, then for good.
    ends: u8,
}

impl<R> Lines<R> {
    /// Whether more has been asked for after the last `\n`.
    pub fn is_used_up(&self) -> bool {
        self.ends > 1
    }
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let squeezes = self.squeezes;
        while self.ends == 0 {
            let read = self.source.read(buffer)?;
            if read == 0 {
                break;
            }
            if !squeezes && self.previous != b'\r' && !buffer[..read].contains(&b'\r') {
                return Ok(read);
            }
            let mut kept = 0;
            for i in 0..read {
                let byte = if squeezes && buffer[i] == b'\t' { b' ' } else { buffer[i] };
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(match (self.previous, byte) {
                    (b'\r', b'\n') => false,
                    (b' ' | b'\r' | b'\n', b' ') => !squeezes,
                    _ => true,
                });
                self.previous = byte;
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
        self.ends = self.ends.saturating_add(1);
        if self.is_used_up() { Ok(0) } else { b"\n".as_slice().read(buffer) }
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
