//! The one CSV reader: it settles the separator, the header row and the decimal mark, then streams
//! the rows.

mod dialect;
mod header;
mod number;
mod row;
mod summary;

pub(crate) use header::same_name;
pub(crate) use row::TableRow;
pub(crate) use summary::{Summaries, is_summary_name};

use crate::{Error, Result};
use csv::{Reader, StringRecord};
use dialect::{Dialect, Lines, holds_rows};
use header::Header;
use number::DecimalMark;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};
use std::mem;
use std::path::{Path, PathBuf};

/// The header is looked for in the lines that start within this many bytes.
const HEAD_BYTES: usize = 1 << 16;

/// A table that is streamed looks for summaries in this many rows, and in its last.
const ROWS_WATCHED: u64 = 1000;

type FileLines = Lines<Chain<Cursor<Vec<u8>>, BufReader<File>>>;

/// A CSV file, read one row at a time.
///
/// ```text
/// let mut table = Table::open(path, &["node", "value"])?;
/// let (node, value) = (table.column("node")?, table.column("value")?);
/// while let Some(row) = table.next_row()? {
///     nodes.push((row.text(node).to_owned(), row.number(value)?));
/// }
/// ```
pub(crate) struct Table {
    path: PathBuf,
    reader: Reader<FileLines>,
    header: Header,
    /// `None` if the file has no header.
    header_line: Option<u64>,
    /// The last byte of the header in lower case, by which most rows are quickly told from it.
    header_end: Option<u8>,
    mark: DecimalMark,
    /// The last record read, and the line on which it starts.
    record: StringRecord,
    line: u64,
    /// The same of the row before, since only the end of the file shows that a row was the last.
    previous: (StringRecord, u64),
    rows: u64,
    may_be_empty: bool,
    /// Whether every row is watched, and not only the first [`ROWS_WATCHED`].
    is_kept: bool,
    /// `None` if summaries are not looked for here.
    summaries: Option<Summaries>,
    /// In a table of one column: the first empty line above a value, and how many values have one.
    gaps: Option<(u64, u64)>,
}

impl Table {
    /// Opens a file whose header is the row that has the `required` names, in any letter case. If
    /// none is required, the header is the widest row of words above the numbers.
    pub fn open(path: impl AsRef<Path>, required: &[&str]) -> Result<Self> {
        let table = Self::open_with(path.as_ref(), |head| Header::find(head, required))?;
        required.iter().try_for_each(|name| table.column(name).map(drop))?;
        if required.is_empty() && !(table.header.is_words && table.header.names.len() > 1) {
            let problem = "expected a header row that names two or more columns in words";
            return Err(table.header_error(problem));
        }
        Ok(table)
    }

    /// Opens a list of pairs, such as edges, which need not have a header with the first two
    /// `names`. Without one, the columns are the `names` in order, and the first two hold cells that
    /// are `known`.
    pub fn open_pairs(path: &Path, names: &[&str], known: impl Fn(&str) -> bool) -> Result<Self> {
        let required = &names[..2];
        Self::open_with(path, |head| match Header::find(head, required) {
            Some(header) if header.found(required) < 2 => {
                Header::of_pairs(head, names, known).or(Some(header))
            }
            header => header,
        })
    }

    fn open_with(path: &Path, find_header: impl FnOnce(&str) -> Option<Header>) -> Result<Self> {
        let (head, rest) = read_head(path).map_err(|cause| Error::io(path, cause))?;
        let text = String::from_utf8_lossy(&head);
        let header =
            find_header(&text).ok_or_else(|| Error::file(path, None, "the file is empty"))?;
        let mut table = Self {
            path: path.to_owned(),
            mark: DecimalMark::of(&text, header.dialect),
            reader: header.dialect.reader(Cursor::new(head).chain(rest)),
            header,
            header_line: None,
            header_end: None,
            record: StringRecord::new(),
            line: 0,
            previous: Default::default(),
            rows: 0,
            may_be_empty: false,
            is_kept: false,
            summaries: Some(Summaries::default()),
            gaps: None,
        };
        if let Some(above) = table.header.records_above {
            for _ in 0..=above {
                table.read_record()?;
            }
            (table.header_line, table.header_end) = (Some(table.line), table.last_byte());
        }
        Ok(table)
    }

    /// Accepts a file with a header and no rows, which is otherwise an error.
    pub fn may_be_empty(mut self) -> Self {
        self.may_be_empty = true;
        self
    }

    /// For a table that is kept in memory, which can afford to look for summaries in every row.
    pub fn kept(mut self) -> Self {
        self.is_kept = true;
        self
    }

    /// Takes rows that look like totals as data, which are otherwise an error at the end of the file.
    pub fn allowing_summaries(mut self) -> Self {
        self.summaries = None;
        self
    }

    /// The position and name of each column that has a name. One without, such as the row numbers
    /// that data frames write, is left out, also once pandas has named it `Unnamed: 0`.
    pub fn columns(&self) -> impl Iterator<Item = (usize, &str)> {
        self.all_columns().filter(|(_, name)| !name.to_lowercase().starts_with("unnamed: "))
    }

    fn all_columns(&self) -> impl Iterator<Item = (usize, &str)> {
        self.header
            .names
            .iter()
            .map(String::as_str)
            .enumerate()
            .filter(|(_, name)| !name.is_empty())
    }

    /// The name of the column at this position.
    pub fn name(&self, column: usize) -> &str {
        &self.header.names[column]
    }

    /// The position of a column that must be there.
    pub fn column(&self, name: &str) -> Result<usize> {
        self.optional_column(name)?.ok_or_else(|| {
            const SHOWN: usize = 12;
            let mut names: Vec<_> = self.columns().take(SHOWN + 1).map(|c| quoted(c.1)).collect();
            if let Some(more) = names.get_mut(SHOWN) {
                *more = "…".into();
            }
            self.header_error(format_args!("no column {} among {}", quoted(name), names.join(", ")))
        })
    }

    /// The position of a column, if it is there. Letter case counts only to tell two apart.
    pub fn optional_column(&self, name: &str) -> Result<Option<usize>> {
        let mut found: Vec<_> = self.all_columns().filter(|c| same_name(c.1, name)).collect();
        if found.iter().any(|column| column.1 == name) {
            found.retain(|column| column.1 == name);
        }
        match found[..] {
            [] => Ok(None),
            [(position, _)] => Ok(Some(position)),
            [(first, _), (second, _), ..] => Err(self.header_error(format_args!(
                "columns {} and {} are both named {}",
                first + 1,
                second + 1,
                quoted(name)
            ))),
        }
    }

    /// The next row of data, or `None` at the end of the file. Empty rows, comments and repeats of
    /// the header are skipped.
    #[inline(always)]
    pub fn next_row(&mut self) -> Result<Option<TableRow<'_>>> {
        mem::swap(&mut self.record, &mut self.previous.0);
        self.previous.1 = self.line;
        while self.read_record()? {
            // Most rows of data pass this quick test, and no empty row, comment or header does.
            let is_plain = self.record.len() == self.header.names.len()
                && matches!(self.record.as_slice().as_bytes(), [b'$'..=b'~', ..])
                && self.last_byte() != self.header_end;
            if is_plain || self.is_data()? {
                self.rows += 1;
                if self.is_kept || self.rows <= ROWS_WATCHED {
                    self.watch();
                }
                return Ok(Some(TableRow(self)));
            }
        }
        self.finish().map(|()| None)
    }

    /// Whether the record is a row of data. It may have empty cells beyond the last column.
    fn is_data(&mut self) -> Result<bool> {
        let Header { names, dialect, .. } = &self.header;
        let (cells, columns) = (self.record.len(), names.len());
        let is_empty_from = |first| self.record.iter().skip(first).all(|c| c.trim().is_empty());
        if is_empty_from(0) {
            // An empty line makes no record, so this is `""`, which data frames write for no value.
            let is_missing = columns == 1 && cells == 1 && self.record[0].is_empty();
            return if is_missing { Err(TableRow(self).invalid(0, "a value")) } else { Ok(false) };
        }
        let fits = cells >= columns && is_empty_from(columns);
        let is_remark = header::is_remark(&self.record[0]);
        let is_spaced = dialect.separator == b' ';
        // Files that were joined keep the byte-order mark of each.
        let is_name = |(cell, name): (&str, &String)| {
            cell.trim_matches(['\u{feff}', '"', ' ']).eq_ignore_ascii_case(name)
        };
        let is_header =
            fits && self.header_line.is_some() && self.record.iter().zip(names).all(is_name);
        if is_header || is_remark && (!fits || is_empty_from(1) || is_spaced) {
            // The line is accounted for, and so is not taken for a missing value.
            self.previous.1 += u64::from(columns == 1);
            return Ok(false);
        }
        if is_remark && self.record[0].len() > 1 {
            let problem =
                "this starts as a comment but has a cell for each column; remove it or its #";
            return Err(TableRow(self).error(problem));
        }
        if fits {
            return Ok(true);
        }
        let noun = if cells == 1 { "cell" } else { "cells" };
        Err(TableRow(self).error(match self.header_line {
            Some(line) => format!("{cells} {noun}, but the header in row {line} names {columns}"),
            None => format!("{cells} {noun}, expected {columns}: {}", names.join(", ")),
        }))
    }

    /// Notes what can be judged only at the end of the file.
    fn watch(&mut self) {
        if self.header.names.len() == 1 && self.line > self.previous.1 + 1 {
            self.gaps.get_or_insert((self.previous.1 + 1, 0)).1 += 1;
        }
        if let Some(mut summaries) = self.summaries.take() {
            summaries.add(TableRow(self));
            self.summaries = Some(summaries);
        }
    }

    fn finish(&mut self) -> Result<()> {
        if self.rows == 0 && !self.may_be_empty {
            return Err(self.error("there are no rows below the header"));
        }
        (self.record, self.line) = (self.previous.0.clone(), self.previous.1);
        // An empty line above every value is double spacing.
        if let Some((line, _)) = self.gaps.filter(|&(_, gaps)| gaps < self.rows) {
            let name = quoted(self.name(0));
            return Err(
                self.error_at(line, format_args!("column {name} is empty, expected a value"))
            );
        }
        if !self.is_kept && self.rows > ROWS_WATCHED {
            self.watch();
        }
        match self.summaries.take().and_then(|summaries| summaries.found(self.is_kept).next()) {
            Some((line, problem)) => Err(self.error_at(line, problem)),
            None => Ok(()),
        }
    }

    /// An error in the file as a whole.
    pub fn error(&self, problem: impl Display) -> Error {
        Error::file(&self.path, None, problem)
    }

    /// An error at a [line](TableRow::line) that has been read.
    pub fn error_at(&self, line: u64, problem: impl Display) -> Error {
        Error::file(&self.path, Some(line), problem)
    }

    fn header_error(&self, problem: impl Display) -> Error {
        Error::file(&self.path, self.header_line, problem)
    }

    #[inline(always)]
    fn last_byte(&self) -> Option<u8> {
        self.record.as_slice().as_bytes().last().map(u8::to_ascii_lowercase)
    }

    #[inline(always)]
    fn read_record(&mut self) -> Result<bool> {
        let start = self.reader.position().line();
        let read = self.reader.read_record(&mut self.record);
        self.line = self.reader.position().line().saturating_sub(1);
        let read = read.map_err(|cause| match cause.kind() {
            csv::ErrorKind::Utf8 { .. } => {
                self.error_at(self.line, "the text is not UTF-8; save the file as CSV UTF-8")
            }
            _ => Error::io(&self.path, cause.into()),
        })?;
        if read && (self.line != start || self.reader.get_ref().is_used_up()) {
            self.check_quotes()?;
        }
        Ok(read)
    }

    /// Moves the line of a record that spans several to its first, and refuses quotation marks that
    /// swallow rows.
    fn check_quotes(&mut self) -> Result<()> {
        self.line = self.line.saturating_sub(self.record.as_slice().matches('\n').count() as u64);
        // The text ends in a newline, so only an open quote makes a record run into the end.
        if self.reader.get_ref().is_used_up() {
            return Err(self.error_at(self.line + 1, "a quotation mark is never closed"));
        }
        let separator = self.header.dialect.separator.into();
        if (0..self.record.len()).any(|column| holds_rows(&self.record, column, separator)) {
            let problem = "a quotation mark joins this row to those below it; remove the mark, or \
                write it twice inside a quoted cell";
            return Err(self.error_at(self.line, problem));
        }
        Ok(())
    }
}

/// The first lines, and the rest of the file. Nothing is read twice, so a pipe will do.
fn read_head(path: &Path) -> io::Result<(Vec<u8>, BufReader<File>)> {
    const LONGEST_HEADER: u64 = 1 << 24;
    let mut file = BufReader::new(File::open(path)?);
    let mut head = Vec::new();
    file.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    file.by_ref().take(LONGEST_HEADER).read_until(b'\n', &mut head)?;
    Ok((head, file))
}

/// A number that stands in no file, or else what was expected.
pub(crate) fn parse_number(text: &str) -> Result<f64, &'static str> {
    DecimalMark::Point.parse(text)?.ok_or("a number")
}

/// Users' text within a one-line message: quoted, escaped and cut short.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Whether this cell says that a value is missing, as `NA`, `?` and a spreadsheet's `#DIV/0!` do.
pub(crate) fn is_missing(cell: &str) -> bool {
    let letters = cell.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    ["na", "nan", "null"].contains(&&*letters)
        || cell == "?"
        || cell.starts_with('#') && cell.ends_with(['!', '?'])
}

/// What the spellings of one word have in common, if they differ only in case or a final full stop.
pub(crate) fn plain_spelling(word: &str) -> String {
    word.trim_end_matches('.').to_lowercase()
}
