//! How the cells of a row become its features.

use super::column::Values;
use crate::data::{Table, parse_number, plain_spelling, quoted, same_name};
use crate::{Error, MAX_MAGNITUDE, Result};
use std::fmt::Display;
use std::path::Path;

/// Turns new rows into contexts, exactly as a [training file's](super::ClassificationFile::read_with_encoder) rows
/// were. Save it with the policy.
///
/// Columns are found by name, in any order and letter case, and those that gave no feature are passed over. A
/// category is found in any letter case, and a code such as `007` by its number too. One that the training file did not have is none of its categories:
/// each of that column's 0/1 features is 0, before it is standardised.
///
/// ```no_run
/// use manyarms::{Policy, data::ClassificationFile, harness::simulate, linear::LinUcb};
/// # let rng = &mut <rand::rngs::Xoshiro256PlusPlus as rand::SeedableRng>::seed_from_u64(1);
/// let (mut env, encoder) = ClassificationFile::new("loans.csv", "outcome").read_with_encoder()?;
/// let mut policy = LinUcb::disjoint(encoder.classes().len(), encoder.dimension())?;
/// simulate(&mut policy, &mut env, 1000, 1, |_| {})?;
///
/// let context = encoder.encode([("income", "52000"), ("region", "north")])?;
/// println!("{}", encoder.classes()[policy.select(&context, rng)?]);
/// # Ok::<(), manyarms::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Encoder {
    pub(super) columns: Vec<(String, Coding)>,
    pub(super) classes: Vec<String>,
}

/// How one column becomes features.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Coding {
    Number(Standardiser),
    /// The categories in sorted order, each with its feature's value when it is absent and when it is present.
    Categories(Vec<(String, [f64; 2])>),
}

/// Gives a column of numbers the mean 0 and the variance 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Standardiser {
    /// The moments are in units of the largest difference from the first number, so that no square underflows.
    first: f64,
    unit: f64,
    mean: f64,
    deviation: f64,
}

impl Standardiser {
    fn of(column: &[f64]) -> Self {
        let (first, rows) = (column[0], column.len() as f64);
        let unit = column.iter().fold(0.0, |most, x| (x - first).abs().max(most));
        let scaled = || column.iter().map(|x| (x - first) / unit);
        let mean = scaled().sum::<f64>() / rows;
        let variance = scaled().map(|x| (x - mean).powi(2)).sum::<f64>() / rows;
        Self { first, unit, mean, deviation: variance.sqrt() }
    }

    pub fn apply(self, number: f64) -> f64 {
        ((number - self.first) / self.unit - self.mean) / self.deviation
    }
}

impl Coding {
    /// The coding that standardises a column, which must vary.
    pub fn of(column: &Values) -> Self {
        match column {
            Values::Numbers(numbers) => Self::Number(Standardiser::of(numbers)),
            Values::Categories(rows, names) => {
                let mut counts = vec![0.0; names.len()];
                rows.iter().for_each(|&category| counts[category as usize] += 1.0);
                // A 0/1 feature with these odds of being 1 becomes −√odds or 1/√odds.
                let roots = counts.iter().map(|n| (n / (rows.len() as f64 - n)).sqrt());
                let levels = roots.map(|root| [-root, root.recip()]);
                Self::Categories(names.iter().cloned().zip(levels).collect())
            }
        }
    }

    /// Appends the features of a cell, which `number` reads as a number.
    fn append(
        &self,
        text: &str,
        number: impl FnOnce() -> Result<f64>,
        context: &mut Vec<f64>,
    ) -> Result<()> {
        match self {
            // A number far outside a column of tiny ones could overflow.
            Self::Number(standardiser) => {
                context.push(standardiser.apply(number()?).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE))
            }
            Self::Categories(categories) => {
                let only = |is_alike: &dyn Fn(&str) -> bool| {
                    let mut alike =
                        (0..categories.len()).filter(|&place| is_alike(&categories[place].0));
                    alike.next().filter(|_| alike.next().is_none())
                };
                let found = (categories.binary_search_by(|(name, _)| (**name).cmp(text)).ok())
                    .or_else(|| only(&|name| plain_spelling(name) == plain_spelling(text)))
                    .or_else(|| {
                        parse_number(text)
                            .ok()
                            .and_then(|code| only(&|name| parse_number(name) == Ok(code)))
                    });
                let levels = categories.iter().map(|(_, levels)| levels).enumerate();
                context.extend(
                    levels.map(|(place, levels)| levels[usize::from(Some(place) == found)]),
                );
            }
        }
        Ok(())
    }
}

impl Encoder {
    /// Each arm's class.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The length of a context.
    pub fn dimension(&self) -> usize {
        self.feature_names().count()
    }

    /// What each number of a context stands for: a column, `column=category`, or `constant` for the last.
    pub fn feature_names(&self) -> impl Iterator<Item = String> {
        let names = self.columns.iter().flat_map(|(column, coding)| match coding {
            Coding::Number(_) => vec![column.clone()],
            Coding::Categories(all) => {
                all.iter().map(|(name, _)| format!("{column}={name}")).collect()
            }
        });
        names.chain(["constant".into()])
    }

    /// The context of one row, given as pairs of a column's name and its cell. A cell is text or a number.
    ///
    /// Fails if a column is missing or comes twice, or if a column of numbers has anything else.
    pub fn encode(
        &self,
        cells: impl IntoIterator<Item = (impl AsRef<str>, impl Display)>,
    ) -> Result<Vec<f64>> {
        let mut given = vec![None; self.columns.len()];
        for (name, cell) in cells {
            let Some(position) = self.position(name.as_ref()) else { continue };
            if given[position].replace(cell.to_string()).is_some() {
                return Err(Error::other(format_args!(
                    "the row has column {} twice",
                    quoted(name.as_ref())
                )));
            }
        }
        let mut context = Vec::new();
        for ((name, coding), cell) in self.columns.iter().zip(&given) {
            let missing = || Error::other(format_args!("the row has no column {}", quoted(name)));
            let text = cell.as_deref().ok_or_else(missing)?.trim();
            let invalid = |expected| {
                Error::invalid(format_args!("column {}", quoted(name)), quoted(text), expected)
            };
            coding.append(text, || parse_number(text).map_err(invalid), &mut context)?;
        }
        context.push(1.0);
        Ok(context)
    }

    /// The context of each row of a CSV file, which needs no labels.
    ///
    /// Fails as [`encode`](Self::encode) does, or if the file cannot be read.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Vec<Vec<f64>>> {
        let names: Vec<&str> = self.columns.iter().map(|(name, _)| &**name).collect();
        let mut table = Table::open(path, &names)?.kept();
        let positions = names.iter().map(|name| table.column(name)).collect::<Result<Vec<_>>>()?;
        let (mut contexts, dimension) = (Vec::new(), self.dimension());
        while let Some(row) = table.next_row()? {
            crate::memory::table("the contexts", contexts.len() + 1, dimension)?;
            let mut context = Vec::with_capacity(dimension);
            for ((_, coding), &position) in self.columns.iter().zip(&positions) {
                coding.append(row.text(position), || row.number(position), &mut context)?;
            }
            context.push(1.0);
            contexts.push(context);
        }
        Ok(contexts)
    }

    /// Letter case counts only to tell two columns apart.
    fn position(&self, name: &str) -> Option<usize> {
        let names = || self.columns.iter().map(|(name, _)| name);
        names().position(|own| own == name).or_else(|| names().position(|own| same_name(own, name)))
    }
}

saved! {
    Encoder as "Encoder" { columns: Vec<(String, Coding)>, classes: Vec<String> }
    restore {
        use crate::check;
        for (_, coding) in &columns {
            match coding {
                &Coding::Number(Standardiser { first, unit, mean, deviation }) => {
                    check::all_finite("a column's location", &[first, mean])?;
                    check::all_within("a column's scale", &[unit, deviation], 5e-324..=2.0 * MAX_MAGNITUDE)?;
                }
                Coding::Categories(all) => {
                    all.iter().try_for_each(|(_, levels)| check::all_finite("a category's features", levels).map(drop))?;
                }
            }
        }
        Ok(Self { columns, classes })
    }
}
