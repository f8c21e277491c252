//! Finding the header row and the separator, each of which tells the other.

use super::{Dialect, number};
use std::cmp::Reverse;

/// Tab is first so that it wins for a single column, whose cells may then hold decimal commas.
const SEPARATORS: [u8; 3] = *b"\t;,";

/// The most records looked at, which leaves room for a long preamble.
const RECORDS_SEARCHED: usize = 100;

#[derive(Clone)]
pub struct Header {
    pub dialect: Dialect,
    /// `None` if the file has no header row, and the names are made up.
    pub records_above: Option<usize>,
    /// Trimmed, up to the last that is not empty.
    pub names: Vec<String>,
    /// Whether no name is a number.
    pub is_words: bool,
}

impl Header {
    /// The likeliest header under any separator: the row with most of the `required` names, then
    /// one of words alone, then one that is no comment, then the widest, then the first. `None` if
    /// all rows are empty.
    pub fn find(head: &str, required: &[&str]) -> Option<Self> {
        let found = |row: &Self| row.found(required);
        let rows = SEPARATORS.into_iter().flat_map(|separator| {
            let mut rows = Self::candidates(head, separator);
            // A title may name the columns too. The header then follows it, at another width.
            let is_title = |pair: &[Self]| {
                pair[1].is_words
                    && pair[0].names.len() != pair[1].names.len()
                    && (1..=found(&pair[1])).contains(&found(&pair[0]))
            };
            let titles = rows.windows(2).take_while(|pair| is_title(pair)).count();
            rows.split_off(titles)
        });
        let best = rows.min_by_key(|row| {
            let found = found(row);
            let width = row.names.iter().filter(|name| !name.is_empty()).count();
            let is_likely = found > 0 || row.is_words;
            let width = if is_likely { width } else { 0 };
            let is_comment = row.names[0].len() > 1 && is_remark(&row.names[0]);
            (
                Reverse((found, is_likely, !is_comment, width)),
                row.records_above,
                Reverse(row.names.len()),
            )
        })?;
        // Titles and names may hold spaces, so a space is the separator only if no other finds the columns.
        let spaced = (required.len() > 1 && found(&best) < required.len())
            .then(|| Self::candidates(head, b' ').into_iter().find(|r| found(r) == required.len()));
        Some(spaced.flatten().unwrap_or(best))
    }

    /// The layout of a list with no header, whose rows start with two cells that are `known`: the
    /// separator under which most rows do. Its columns take the first of these `names`.
    pub fn of_pairs(head: &str, names: &[&str], known: impl Fn(&str) -> bool) -> Option<Self> {
        let layouts = [b' '].into_iter().chain(SEPARATORS).filter_map(|separator| {
            let rows = |comment| Dialect { separator, comment }.records(head).map(|r| trimmed(&r));
            let is_pair = |row: &Vec<String>| row.len() > 1 && known(&row[0]) && known(&row[1]);
            // A mark that starts a known name, as in a list of hashtags, starts no comment.
            let mark = if head.trim_start_matches('\u{feff}').starts_with('%') { '%' } else { '#' };
            let is_name = rows(None).any(|row| is_pair(&row) && row[0].starts_with(mark));
            let comment = (!is_name).then_some(mark as u8);
            let first = rows(comment).find(|row| !row.is_empty() && !is_remark(&row[0]))?;
            let names = names.iter().take(first.len()).map(|&name| name.into()).collect();
            let dialect = Dialect { separator, comment };
            let pairs = rows(comment).filter(is_pair).count();
            (pairs > 0 && first.len() > 1 && (known(&first[0]) || known(&first[1])))
                .then_some((pairs, Self { dialect, records_above: None, names, is_words: true }))
        });
        layouts.max_by_key(|&(pairs, _)| pairs).map(|(_, header)| header)
    }

    /// How many of the `required` names the row has.
    pub fn found(&self, required: &[&str]) -> usize {
        let has = |wanted: &&&str| self.names.iter().any(|name| same_name(name, wanted));
        required.iter().filter(has).count()
    }

    /// The rows that are not empty, down to the first that is several numbers and nothing else.
    fn candidates(head: &str, separator: u8) -> Vec<Self> {
        let mut rows = Vec::new();
        let dialect = Dialect { separator, comment: None };
        for (above, record) in dialect.records(head).take(RECORDS_SEARCHED).enumerate() {
            let names = trimmed(&record);
            if separator == b' ' && names.first().is_some_and(|first| is_remark(first)) {
                continue;
            }
            let numbers = names.iter().filter(|name| number::looks_numeric(name)).count();
            let is_data = numbers > 1 && numbers == names.len();
            if names.iter().any(|name| name.bytes().any(|byte| !SEPARATORS.contains(&byte))) {
                rows.push(Self {
                    dialect,
                    records_above: Some(above),
                    names,
                    is_words: numbers == 0,
                });
            }
            if is_data {
                break;
            }
        }
        rows
    }
}

/// The cells without the spaces around them, up to the last that is not empty.
fn trimmed(record: &csv::StringRecord) -> Vec<String> {
    let mut cells: Vec<String> = record.iter().map(|cell| cell.trim().into()).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

/// Whether this first cell starts as a comment does, and not as `#1` or `#N/A`.
pub fn is_remark(cell: &str) -> bool {
    cell.starts_with('#') && cell.trim_start_matches('#').chars().take(1).all(char::is_whitespace)
}

pub fn same_name(name: &str, wanted: &str) -> bool {
    name.to_lowercase() == wanted.trim().to_lowercase()
}
