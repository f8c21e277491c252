//! A labelled CSV file as a contextual bandit.

mod column;

use super::Table;
use crate::Result;
use crate::env::{Classification, Contexts};
use column::{Column, Values};
use std::path::{Path, PathBuf};

/// A CSV file with a label in each row, to be read as a [`Classification`] bandit.
///
/// - The classes are the labels in sorted order.
/// - A column of numbers is a feature. A column of words is categorical, and gives a 0/1 feature
///   for each of its values, of which an empty cell is one.
/// - Unless it is declared [`categorical`](Self::categorical), a column is an error if it mixes the
///   two, holds figures such as `$5` or `71.3 kg`, has words that differ only in case or a final full
///   stop, or has too many different words for its rows, as identifiers do. So are labels that are
///   measurements or that mark a missing value, as `NA` does.
/// - A column that numbers the rows is left out.
/// - Each feature is standardised over the whole file to mean 0 and variance 1, or dropped if it is
///   constant. A constant 1 comes last.
///
/// ```no_run
/// use manyarms::data::ClassificationFile;
/// let env = ClassificationFile::new("loans.csv", "outcome").ignoring(["id"]).read()?;
/// # Ok::<(), manyarms::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ClassificationFile {
    path: PathBuf,
    label: String,
    categorical: Vec<String>,
    ignored: Vec<String>,
}

impl ClassificationFile {
    /// The file, and the name of its column of labels.
    pub fn new(path: impl AsRef<Path>, label: &str) -> Self {
        Self {
            path: path.as_ref().into(),
            label: label.into(),
            categorical: vec![],
            ignored: vec![],
        }
    }

    /// Takes the cells of these columns as names of categories, whatever they look like.
    #[must_use]
    pub fn categorical(mut self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        self.categorical.extend(columns.into_iter().map(Into::into));
        self
    }

    /// Leaves these columns out.
    #[must_use]
    pub fn ignoring(mut self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        self.ignored.extend(columns.into_iter().map(Into::into));
        self
    }

    /// Reads the file.
    pub fn read(&self) -> Result<Classification> {
        let mut table = Table::open(&self.path, &[&self.label])?.kept();
        let positions = |names: &[String]| -> Result<Vec<usize>> {
            names.iter().map(|name| table.column(name)).collect()
        };
        let (categorical, ignored) = (positions(&self.categorical)?, positions(&self.ignored)?);
        let column = |position| Column::new(position, categorical.contains(&position));
        let label = table.column(&self.label)?;
        let mut labels = column(label);
        let mut columns: Vec<Column> = (table.columns())
            .filter(|(position, _)| *position != label && !ignored.contains(position))
            .map(|(position, _)| column(position))
            .collect();
        while let Some(row) = table.next_row()? {
            if row.text(label).is_empty() {
                return Err(row.invalid(label, "a label"));
            }
            columns.iter_mut().chain([&mut labels]).try_for_each(|column| column.push(row))?;
        }
        let (labels, classes) = labels.finish_labels(&table)?;
        let columns = columns.into_iter().map(|column| column.finish_feature(&table));
        let mut columns = columns.collect::<Result<Vec<_>>>()?;
        columns.retain(Values::varies);
        if !columns.iter().all(Values::numbers_rows) {
            columns.retain(|column| !column.numbers_rows());
        }
        let contexts = standardised(columns, labels.len());
        Classification::from_contexts(contexts, labels, classes).map_err(|error| table.error(error))
    }
}

/// The columns' features, each of mean 0 and variance 1 over the rows, and then a constant 1.
fn standardised(columns: Vec<Values>, rows: usize) -> Contexts {
    let (mut levels, mut numeric) = (Vec::new(), Vec::new());
    let (mut numbers, mut categories) = (Vec::new(), Vec::new());
    for column in columns {
        let first = levels.len();
        match column {
            Values::Numbers(mut column) => {
                // In units of the largest difference from the first, so that no square underflows.
                let origin = column[0];
                let spread = column.iter().fold(0.0, |most, x| (x - origin).abs().max(most));
                column.iter_mut().for_each(|x| *x = (*x - origin) / spread);
                let mean = column.iter().sum::<f64>() / rows as f64;
                let variance = column.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / rows as f64;
                column.iter_mut().for_each(|x| *x = (*x - mean) / variance.sqrt());
                levels.push([0.0; 2]);
                numeric.push(first);
                numbers.push(column);
            }
            Values::Categories(mut column, names) => {
                let mut counts = vec![0.0; names.len()];
                column.iter().for_each(|&category| counts[category as usize] += 1.0);
                // A 0/1 feature with these odds of being 1 becomes −√odds or 1/√odds.
                let roots = counts.iter().map(|n| (n / (rows as f64 - n)).sqrt());
                levels.extend(roots.map(|root| [-root, root.recip()]));
                column.iter_mut().for_each(|category| *category += first as u32);
                categories.push(column);
            }
        }
    }
    levels.push([1.0; 2]);
    Contexts {
        levels,
        numeric,
        numbers: by_row(numbers, rows),
        categories: by_row(categories, rows),
    }
}

fn by_row<T: Copy>(columns: Vec<Vec<T>>, rows: usize) -> Vec<T> {
    let mut cells = Vec::with_capacity(rows * columns.len());
    (0..rows).for_each(|row| cells.extend(columns.iter().map(|column| column[row])));
    cells
}
