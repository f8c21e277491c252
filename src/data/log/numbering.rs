use super::labels::Labels;
use crate::data::{Table, TableRow, is_missing, is_summary_name, plain_spelling, quoted};
use crate::{Error, Result, check};
use std::collections::{BTreeMap, HashMap};

/// How a log's actions or contexts become numbers: as they stand, or by their place in a list of names.
#[derive(Debug, Default)]
pub(super) struct Numbering {
    /// Empty while the cells are numbers.
    pub names: Vec<String>,
    labels: Labels,
    /// Whether a cell has been taken as a number, after which it is too late for names.
    has_numbers: bool,
}

impl Numbering {
    pub fn of(names: impl IntoIterator<Item: Into<String>>) -> Result<Self> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        check::count("the number of names", names.len(), 1..=crate::MAX_ARMS)?;
        let mut labels = Labels::default();
        match names.iter().find(|name| !labels.insert(name.trim())) {
            Some(name) => Err(Error::invalid("a name", quoted(name), "one that is listed once")),
            None => Ok(Self { names, labels, has_numbers: false }),
        }
    }

    /// The number of a cell. At the first one that is a name, the whole file is read again for
    /// the others, so that a name's number does not depend on the order of the rows.
    #[inline]
    pub fn number(&mut self, row: TableRow, column: usize) -> Result<usize> {
        if self.names.is_empty() {
            if let Ok(number) = row.index(column) {
                self.has_numbers = true;
                return Ok(number);
            }
            let table = row.reopen_table().filter(|_| !self.has_numbers);
            let names = table.map_or(Ok(None), |table| sorted_names(table, column))?;
            let expected =
                "a list of the names (see `LogReader::with_actions`), or a whole number from 0";
            *self = Self::of(names.ok_or_else(|| row.invalid(column, expected))?)?;
        }
        self.labels.find(row, column, "one of the names listed")
    }
}

/// The distinct cells of a column, or `None` unless most of them are words.
#[cold]
fn sorted_names(mut table: Table, column: usize) -> Result<Option<Vec<String>>> {
    // Each name has the line of its first row, and whether it comes again.
    let (mut seen, mut spellings, mut numbers) =
        (BTreeMap::<String, (u64, bool)>::new(), HashMap::new(), 0);
    while let Some(row) = table.next_row()? {
        let name = row.text(column);
        if let Some((_, is_repeated)) = seen.get_mut(name) {
            *is_repeated = true;
            continue;
        }
        if name.is_empty() || is_missing(name) {
            return Err(row.invalid(column, "a name, not a missing value"));
        }
        if let Some(other) = spellings.insert(plain_spelling(name), quoted(name)) {
            return Err(
                row.invalid(column, format_args!("one spelling, as an earlier row has {other}"))
            );
        }
        numbers += usize::from(row.try_number(column).is_ok_and(|number| number.is_some()));
        seen.insert(name.to_owned(), (row.line(), false));
    }
    if 2 * numbers >= seen.len() {
        return Ok(None);
    }
    if let Some((name, (line, _))) = seen.iter().find(|(name, at)| !at.1 && is_summary_name(name)) {
        return Err(table
            .error_at(*line, format_args!("{} looks like a total, not an action", quoted(name))));
    }
    let mut names: Vec<String> = seen.into_keys().collect();
    // A number at the end sorts by its size, so that `sku-2` comes before `sku-10`.
    names.sort_by_cached_key(|name| {
        (name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned(), name.len())
    });
    Ok(Some(names))
}
