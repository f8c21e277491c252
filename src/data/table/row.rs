use super::{Table, number, quoted};
use crate::{Error, Result};
use std::fmt::Display;

/// A row of a [`Table`], with a cell for every column.
#[derive(Clone, Copy)]
pub(crate) struct TableRow<'a>(pub(super) &'a Table);

impl<'a> TableRow<'a> {
    /// A cell without the spaces around it.
    #[inline]
    pub fn text(self, column: usize) -> &'a str {
        self.0.record[column].trim()
    }

    /// A cell that must be a number, of size at most [`MAX_MAGNITUDE`](crate::MAX_MAGNITUDE).
    #[inline]
    pub fn number(self, column: usize) -> Result<f64> {
        self.number_that(column, |_| true, "a number")
    }

    /// A cell that must be a number that `is_allowed`, as the words `expected` describe.
    #[inline]
    pub fn number_that(
        self,
        column: usize,
        is_allowed: impl FnOnce(f64) -> bool,
        expected: &str,
    ) -> Result<f64> {
        let number = self.try_number(column)?.filter(|&number| is_allowed(number));
        number.ok_or_else(|| self.invalid(column, expected))
    }

    /// A cell that must be a whole number from 0, which may be written as `12.0`.
    #[inline]
    pub fn index(self, column: usize) -> Result<usize> {
        self.digits(column).map(Ok).unwrap_or_else(|| {
            let is_whole = |number: f64| f64::from(number as u32) == number;
            Ok(self.number_that(column, is_whole, "a whole number from 0")? as usize)
        })
    }

    /// A cell that holds a few digits and nothing else, quickly.
    #[inline]
    pub fn digits(self, column: usize) -> Option<usize> {
        let (number, rest) = number::leading_digits(0, self.bytes(column))?;
        number.try_into().ok().filter(|_| rest.is_empty())
    }

    /// A cell as a number, or `None` if it is empty or a word, which `NaN` and `inf` are. A number
    /// that is too large or can be read in two ways is an error.
    #[inline(always)]
    pub fn try_number(self, column: usize) -> Result<Option<f64>> {
        match self.0.mark.parse_plain(self.bytes(column)) {
            Some(number) => Ok(Some(number)),
            None => self.any_number(column),
        }
    }

    #[inline]
    fn bytes(self, column: usize) -> &'a [u8] {
        &self.0.record.as_byte_record()[column]
    }

    fn any_number(self, column: usize) -> Result<Option<f64>> {
        self.0.mark.parse(self.text(column)).map_err(|expected| self.invalid(column, expected))
    }

    /// The row's table from its start again, under the same header. A pipe cannot give that.
    #[cold]
    pub fn reopen_table(self) -> Option<Table> {
        let Table { path, header, .. } = self.0;
        path.is_file().then(|| Table::open_with(path, |_| Some(header.clone())).ok())?
    }

    /// The line of the file, from 1.
    pub fn line(self) -> u64 {
        self.0.line
    }

    /// An error in this row.
    #[cold]
    pub fn error(self, problem: impl Display) -> Error {
        self.0.error_at(self.line(), problem)
    }

    /// An error that reads "file, row 3: column "mean" is "x", expected `expected`".
    #[cold]
    pub fn invalid(self, column: usize, expected: impl Display) -> Error {
        let (name, text) = (quoted(self.0.name(column)), self.text(column));
        let value = if text.is_empty() { "empty".into() } else { quoted(text) };
        self.error(format_args!("column {name} is {value}, expected {expected}"))
    }
}
