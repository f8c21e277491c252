//! One column of a labelled file: numbers or categories.

use crate::Result;
use crate::data::{Table, TableRow, is_missing, plain_spelling, quoted};
use std::collections::HashMap;

/// More categories than this in a feature are taken for identifiers or free text.
const MOST_CATEGORIES: usize = 1000;

/// Up to this many different figures may be grades or bands. More are measurements.
const MOST_GRADES: usize = 20;

/// A column as it is being read.
#[derive(Default)]
pub struct Column {
    pub position: usize,
    is_categorical: bool,
    numbers: Vec<f64>,
    /// Each word's position in `vocabulary`.
    words: Vec<u32>,
    /// Each distinct word, with the line on which it first stands.
    vocabulary: Vec<(String, u64)>,
    positions: HashMap<String, u32>,
    first_number: Option<(String, u64)>,
}

/// A whole column.
pub enum Values {
    Numbers(Vec<f64>),
    /// Each row's position among the sorted names.
    Categories(Vec<u32>, Vec<String>),
}

impl Column {
    pub fn new(position: usize, is_categorical: bool) -> Self {
        Self { position, is_categorical, ..Self::default() }
    }

    pub fn push(&mut self, row: TableRow<'_>) -> Result<()> {
        let text = row.text(self.position);
        if !self.is_categorical
            && let Some(number) = row.try_number(self.position)?
        {
            self.numbers.push(number);
            self.first_number.get_or_insert_with(|| (text.into(), row.line()));
        } else if let Some(&word) = self.positions.get(text) {
            self.words.push(word);
        } else {
            self.words.push(self.vocabulary.len() as u32);
            self.positions.insert(text.into(), self.vocabulary.len() as u32);
            self.vocabulary.push((text.into(), row.line()));
        }
        Ok(())
    }

    /// The column as a feature, unless it would give one for every few rows.
    pub fn finish_feature(self, table: &Table) -> Result<Values> {
        self.refuse(self.doubt(), table)?;
        let (name, categories) = (quoted(table.name(self.position)), self.vocabulary.len());
        let most = if self.is_categorical { usize::MAX } else { most_values(self.words.len()) };
        let most = most.min(MOST_CATEGORIES);
        if categories > most {
            let or =
                if categories > MOST_CATEGORIES { "" } else { ", or else declare it categorical" };
            return Err(table.error(format_args!(
                "column {name} has {categories} different words in {} rows, expected at most {most} \
                 categories; if they are identifiers or times, ignore the column{or}",
                self.words.len()
            )));
        }
        Ok(self.into_values())
    }

    /// Each row's class, and the classes' names, unless they do not look like classes.
    pub fn finish_labels(self, table: &Table) -> Result<(Vec<usize>, Vec<String>)> {
        // Signs such as + and - are labels if no label is a word.
        let has_words =
            self.vocabulary.iter().any(|(word, _)| word.contains(char::is_alphanumeric));
        let is_sign = |word: &str| has_words && !word.contains(char::is_alphanumeric);
        let missing = self.vocabulary.iter().find(|(word, _)| is_missing(word) || is_sign(word));
        let missing = missing.map(|cell| (cell, "a label, not a missing value".into()));
        self.refuse(missing.or_else(|| self.doubt()), table)?;

        let (name, is_categorical) = (quoted(table.name(self.position)), self.is_categorical);
        let rows = self.numbers.len() + self.words.len();
        let (labels, classes, most): (_, Vec<_>, _) = match self.into_values() {
            Values::Categories(labels, names) => {
                (labels.into_iter().map(|label| label as usize).collect(), names, usize::MAX)
            }
            Values::Numbers(numbers) => {
                let mut classes = numbers.clone();
                classes.sort_unstable_by(f64::total_cmp);
                classes.dedup();
                let labels = numbers.iter().map(|x| classes.partition_point(|class| class < x));
                let is_numbered = (0.0..=1.0).contains(&classes[0])
                    && classes[classes.len() - 1] < 2.0 * classes.len() as f64;
                let most = match classes.iter().all(|class| class.fract() == 0.0) {
                    true if is_numbered => usize::MAX,
                    true => MOST_GRADES,
                    false => MOST_GRADES.min(rows / 2 + 1),
                };
                (labels.collect(), classes.iter().map(f64::to_string).collect(), most)
            }
        };
        if !is_categorical && classes.len() > most.min(most_values(rows)) {
            return Err(table.error(format_args!(
                "column {name} has {} different labels in {rows} rows, which look like measurements \
                 or identifiers; if they are classes, declare the column categorical",
                classes.len()
            )));
        }
        Ok((labels, classes))
    }

    fn into_values(self) -> Values {
        if self.words.is_empty() {
            return Values::Numbers(self.numbers);
        }
        let mut names: Vec<(String, u32)> = self.positions.into_iter().collect();
        names.sort_unstable();
        let mut ranks = vec![0; names.len()];
        (0..).zip(&names).for_each(|(rank, (_, word))| ranks[*word as usize] = rank);
        let rows = self.words.into_iter().map(|word| ranks[word as usize]).collect();
        Values::Categories(rows, names.into_iter().map(|(name, _)| name).collect())
    }

    /// Fails at a doubtful cell, unless the column is declared categorical.
    fn refuse(&self, doubt: Option<(&(String, u64), String)>, table: &Table) -> Result<()> {
        let Some(((text, line), expected)) = doubt.filter(|_| !self.is_categorical) else {
            return Ok(());
        };
        let problem = format_args!(
            "column {} is {}, expected {expected}; mend the file, or declare the column \
             categorical or ignored",
            quoted(table.name(self.position)),
            quoted(text)
        );
        Err(table.error_at(*line, problem))
    }

    /// The first cell that leaves the column's kind or its categories in doubt, and what was expected.
    fn doubt(&self) -> Option<(&(String, u64), String)> {
        let (numbers, words, first_word) =
            (self.numbers.len(), self.words.len(), self.vocabulary.first()?);
        if let Some(first_number) = &self.first_number {
            return Some(if numbers >= words {
                (first_word, format!("a number as in {numbers} other rows"))
            } else {
                (first_number, format!("a word as in {words} other rows"))
            });
        }
        let is_figure = |(word, _): &&(String, u64)| is_figure(word, self.vocabulary.len());
        if 2 * self.vocabulary.iter().filter(is_figure).count() > self.vocabulary.len() {
            return Some((self.vocabulary.iter().find(is_figure)?, "a plain number".into()));
        }
        let mut spellings = HashMap::new();
        self.vocabulary.iter().find_map(|cell| {
            let (other, line) = spellings.insert(plain_spelling(&cell.0), cell)?;
            Some((cell, format!("one spelling, as row {line} has {}", quoted(other))))
        })
    }
}

impl Values {
    pub fn varies(&self) -> bool {
        match self {
            Self::Numbers(numbers) => numbers.iter().any(|&x| x != numbers[0]),
            Self::Categories(_, names) => names.len() > 1,
        }
    }

    /// Whether the column counts five or more rows, from 0 or 1.
    pub fn numbers_rows(&self) -> bool {
        matches!(self, Self::Numbers(numbers) if numbers.len() >= 5
            && [0.0, 1.0].contains(&numbers[0])
            && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0))
    }
}

/// The most different values that are taken for categories: about a fifth of the rows, and more in
/// a short file.
fn most_values(rows: usize) -> usize {
    rows / 5 + (4 * rows).isqrt()
}

/// Whether one of this many different `words` is an amount or a time rather than a name. It is if it
/// has digits and no letters, as `$5` has, or is a measurement with its unit, as `71.3 kg` is.
fn is_figure(word: &str, words: usize) -> bool {
    let start = word.trim_start_matches(|c: char| !c.is_alphanumeric());
    let unit = start.trim_start_matches(|c: char| c.is_ascii_digit() || ".,:-/".contains(c));
    let number = start[..start.len() - unit.len()].trim_end_matches(|c: char| !c.is_ascii_digit());
    // Digits that follow letters make a code such as `3fa9`, but for a time of day or a unit after a space.
    let is_code = unit.contains(|c: char| c.is_ascii_digit()) && !unit.contains([':', ' ']);
    word.contains(char::is_numeric) && !word.contains(char::is_alphabetic)
        || !number.is_empty() && !is_code && (number.contains(['.', ',']) || words > MOST_GRADES)
}
