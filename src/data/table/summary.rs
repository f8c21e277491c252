//! Rows that sum up the others, such as the total that a spreadsheet adds.
//!
//! No one sign is safe: an arm may be named `average`, or be the sum of two others. So each sign
//! has a rough chance of showing in a row of data, and a row is a summary if their product is tiny.

use super::{TableRow, quoted};
use std::collections::HashMap;
use std::sync::LazyLock;

/// The words of which the usual names of summaries are made. Arithmetic finds those with other names.
const WORDS: &str = "total totals subtotal subtotals sum overall all average avg mean median stdev \
    totale totaal totalt totaux gesamt gesamtergebnis insgesamt summe somme \
    suma soma moyenne mittelwert durchschnitt promedio Итого Всего 合計 合计 总计 平均 합계";

/// Words that such a name may also have, but that make none by themselves.
const QUALIFIERS: [&str; 5] = ["grand", "general", "général", "geral", "weighted"];

/// A row is a summary if a row of data would look like it with at most this chance.
const MOST_CHANCE: f64 = 1e-3;

/// How many different names are counted, to tell a column of categories from one of identifiers.
const NAMES_COUNTED: usize = 1000;

/// What the rows add up to, and those of them that might be summaries.
#[derive(Default)]
pub struct Summaries {
    rows: usize,
    tallies: Vec<ColumnTotals>,
    name_counts: HashMap<String, usize>,
    /// The first row, and the first with each name of a summary.
    suspects: Vec<Suspect>,
    latest: Suspect,
}

/// One column over all the rows.
#[derive(Clone, Default)]
struct ColumnTotals {
    sum: f64,
    bounds: Option<(f64, f64)>,
    filled: usize,
    /// The cells that are [codes](is_code).
    codes: usize,
}

#[derive(Clone, Default)]
struct Suspect {
    line: u64,
    is_first: bool,
    /// The cell that names the row, which is empty if none does, and its column.
    name: String,
    column: usize,
    numbers: Vec<Option<f64>>,
}

impl Summaries {
    pub fn add(&mut self, row: TableRow) {
        let width = row.0.header.names.len();
        self.rows += 1;
        self.tallies.resize(width, ColumnTotals::default());
        let numbers = &mut self.latest.numbers;
        numbers.clear();
        for (column, tally) in self.tallies.iter_mut().enumerate() {
            let number = row.try_number(column).unwrap_or(None);
            numbers.push(number);
            tally.filled += usize::from(number.is_some() || !row.text(column).is_empty());
            tally.codes += usize::from(number.is_some() || is_code(row.text(column)));
            if let Some(x) = number {
                let (low, high) = tally.bounds.unwrap_or((x, x));
                (tally.sum, tally.bounds) = (tally.sum + x, Some((low.min(x), high.max(x))));
            }
        }

        // The name is in the first run of cells that are not numbers. Later ones hold remarks.
        let is_number = |&column: &usize| self.latest.numbers[column].is_some();
        let texts = (0..width).skip_while(is_number).take_while(|column| !is_number(column));
        let column = (texts.clone().find(|&column| has_summary_word(row.text(column))))
            .or_else(|| texts.min_by_key(|&column| row.text(column).is_empty()));
        let name = column.map_or("", |column| row.text(column));
        name.clone_into(&mut self.latest.name);
        self.latest.column = column.unwrap_or(0);
        (self.latest.line, self.latest.is_first) = (row.line(), self.rows == 1);

        let mut is_suspect = self.latest.is_first;
        if let Some(count) = self.name_counts.get_mut(name) {
            *count += 1;
        } else if is_summary_name(name) || self.name_counts.len() < NAMES_COUNTED {
            is_suspect |= is_summary_name(name);
            self.name_counts.insert(name.into(), 1);
        }
        if is_suspect {
            self.suspects.push(self.latest.clone());
        }
    }

    /// The line of each summary, and what to say of it. Only if `rows_have_names`, as arms and nodes
    /// do and the rows of a log do not, does an empty name or the arithmetic count as a sign.
    pub fn found(&self, rows_have_names: bool) -> impl Iterator<Item = (u64, String)> {
        let suspects = self.suspects.iter().chain([&self.latest]).filter(|_| self.rows > 2);
        let is_summary = move |row: &&Suspect| {
            let of_numbers = if rows_have_names { self.chance_of_numbers(row) } else { 1.0 };
            self.chance_of_name(row, rows_have_names) * of_numbers <= MOST_CHANCE
        };
        suspects.filter(is_summary).map(|Suspect { line, name, .. }| {
            let row = if name.is_empty() { "this row".into() } else { quoted(name) };
            let advice = "remove it, or if it is data, rename or move it";
            (*line, format!("{row} looks like a total or an average of the other rows; {advice}"))
        })
    }

    fn chance_of_name(&self, row: &Suspect, rows_have_names: bool) -> f64 {
        let (name, tally, others) = (&row.name, &self.tallies[row.column], self.rows - 1);
        if name.is_empty() {
            let is_unnamed = row.numbers[row.column].is_none() && tally.filled == others;
            return match is_unnamed {
                true if rows_have_names && row.column == 0 => 0.0,
                true => 0.08,
                false => 1.0,
            };
        }
        // A name that comes again is a category, unless it is a total and no other name does.
        let count = self.name_counts.get(name).copied().unwrap_or(1);
        let is_total = name.to_lowercase().contains("total") || name.eq_ignore_ascii_case("sum");
        let repeated = || self.name_counts.values().filter(|&&count| count > 1).count();
        if count > 1 && (!is_total || 2 * count > self.rows || repeated() > 1) {
            return 1.0;
        }
        // Elsewhere, or behind the row's numbers, a word such as `average` is likelier to be a grade.
        let is_in_place = (row.is_first || row.line == self.latest.line)
            && row.numbers[..row.column].iter().flatten().count() < 2;
        if is_summary_name(name) && (is_total || is_in_place) {
            return 0.0;
        }
        let is_word_among_codes = !is_code(name) && tally.codes == others;
        (if has_summary_word(name) { 0.01 } else { 1.0 })
            * if is_word_among_codes { 0.08 } else { 1.0 }
    }

    /// The chance that a row is so near the sum or the mean of the others, if it is in at least
    /// half of the columns that vary, and else 1. The more digits agree, the smaller it is.
    fn chance_of_numbers(&self, row: &Suspect) -> f64 {
        let others = (self.rows - 1) as f64;
        let (mut of_sums, mut of_means, mut majority) = (1.0, 1f64, 0);
        for (&number, tally) in row.numbers.iter().zip(&self.tallies) {
            let Some((x, (low, high))) = number.zip(tally.bounds).filter(|(_, b)| b.0 < b.1) else {
                continue;
            };
            let (sum, unit) = (tally.sum - x, last_digit(x));
            if (x - sum).abs() <= 0.001 * x.abs() {
                let error = unit.max(2.0 * (x - sum).abs());
                of_sums *= (error / x.abs() / others.min(10.0)).min(1.0);
                majority += 1;
            } else if (x - sum / others).abs() <= unit {
                // These chances are not independent: a row that is average in one column often is in all.
                of_means = of_means.min(unit / x.abs().min(high - low));
                majority += 1;
            } else {
                majority -= 1;
            }
        }
        // Of three arms such as 0.125, 0.25 and 0.375, the last is the sum and the middle one the mean,
        // so with three rows the numbers alone never decide.
        let least = if self.rows == 3 { 0.01 } else { 0.0 };
        if majority >= 0 { of_means.min(of_sums).max(least) } else { 1.0 }
    }
}

/// Whether this text is made of the words of summaries, as `Grand Total:` and `Total (9 arms)` are.
pub(crate) fn is_summary_name(text: &str) -> bool {
    has_summary_word(text)
        && words(text)
            .all(|word| is_summary_word(word) || QUALIFIERS.contains(&&*word.to_lowercase()))
}

fn has_summary_word(text: &str) -> bool {
    words(text).any(is_summary_word)
}

fn is_summary_word(word: &str) -> bool {
    static KNOWN: LazyLock<Vec<&str>> = LazyLock::new(|| WORDS.split(' ').collect());
    KNOWN.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// The words before any bracket.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let text = text.split('(').find(|part| !part.is_empty()).unwrap_or("");
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether this is an identifier such as `b`, `sku-1` or a date, rather than a word.
fn is_code(text: &str) -> bool {
    text.len() == 1 || text.bytes().any(|byte| byte.is_ascii_digit())
}

/// The place value of the last digit that is not 0, looking at nine digits at most.
fn last_digit(x: f64) -> f64 {
    let first = x.abs().log10().floor();
    let units = (0..9).map(|place| 10f64.powf(first - f64::from(place)));
    let mut exact = units.filter(|unit| (x / unit - (x / unit).round()).abs() < 1e-6);
    exact.next().unwrap_or(1e-8 * x.abs())
}
