//! A labelled CSV file as a contextual bandit.

mod column;
mod encoder;

pub use encoder::Encoder;

use super::Table;
use crate::Result;
use crate::env::{Classification, Contexts};
use column::{Column, Values};
use encoder::Coding;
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

    /// Reads the file. Fails if it cannot be read, or breaks one of the rules above.
    pub fn read(&self) -> Result<Classification> {
        self.read_from(&mut self.open()?).map(|(env, _)| env)
    }

    /// Reads the file, and keeps the way in which its rows became contexts, for rows that come later. Fails as
    /// [`read`](Self::read) does, or if two columns have one name.
    pub fn read_with_encoder(&self) -> Result<(Classification, Encoder)> {
        let mut table = self.open()?;
        let (env, encoder) = self.read_from(&mut table)?;
        encoder.columns.iter().try_for_each(|(name, _)| table.column(name).map(drop))?;
        Ok((env, encoder))
    }

    fn open(&self) -> Result<Table> {
        Table::open(&self.path, &[&self.label]).map(Table::kept)
    }

    fn read_from(&self, table: &mut Table) -> Result<(Classification, Encoder)> {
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
        let (labels, classes) = labels.finish_labels(table)?;
        let finish = |column: Column| {
            Ok((table.name(column.position).to_owned(), column.finish_feature(table)?))
        };
        let mut columns = columns.into_iter().map(finish).collect::<Result<Vec<_>>>()?;
        columns.retain(|(_, values)| values.varies());
        if !columns.iter().all(|(_, values)| values.numbers_rows()) {
            columns.retain(|(_, values)| !values.numbers_rows());
        }
        let codings = columns.iter().map(|(name, values)| (name.clone(), Coding::of(values)));
        let encoder = Encoder { columns: codings.collect(), classes: classes.clone() };
        let contexts =
            encoded(columns.into_iter().map(|(_, values)| values), &encoder, labels.len());
        let env = Classification::from_contexts(contexts, labels, classes);
        Ok((env.map_err(|error| table.error(error))?, encoder))
    }
}

/// The features of the columns that the encoder was made from, and then a constant 1.
fn encoded(columns: impl Iterator<Item = Values>, encoder: &Encoder, rows: usize) -> Contexts {
    let (mut levels, mut numeric) = (Vec::new(), Vec::new());
    let (mut numbers, mut categories) = (Vec::new(), Vec::new());
    for (column, (_, coding)) in columns.zip(&encoder.columns) {
        let first = levels.len();
        match (column, coding) {
            (Values::Numbers(mut column), Coding::Number(standardiser)) => {
                column.iter_mut().for_each(|x| *x = standardiser.apply(*x));
                levels.push([0.0; 2]);
                numeric.push(first);
                numbers.push(column);
            }
            (Values::Categories(mut column, _), Coding::Categories(all)) => {
                levels.extend(all.iter().map(|(_, levels)| levels));
                column.iter_mut().for_each(|category| *category += first as u32);
                categories.push(column);
            }
            _ => unreachable!("a coding is of its column's kind"),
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
