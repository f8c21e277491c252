//! The location and the scale of each feature.

use crate::math::vector::{Padded, add_scaled};
use crate::space::ArmTable;

/// A feature whose deviation is below this fraction of its size is taken to be constant.
const LEAST_VARIATION: f64 = 1e-10;

/// Standardising gives a rare category a huge value, and so a huge width when it first comes.
const LEAST_DEVIATION: f64 = 0.2;

/// The mean and the variance of each feature, over the rows that have been noted.
#[derive(Clone, Debug)]
pub struct Columns {
    count: f64,
    /// The first row. The sums are taken about it, to keep their digits.
    origin: Padded,
    sums: Padded,
    squares: Padded,
    /// The features that have not varied yet, in rising order.
    constant: Vec<usize>,
    /// Each feature's largest distance from the first row, if that is kept.
    reach: Option<Padded>,
    /// Whether no deviation counts as less than [`LEAST_DEVIATION`] of its feature's reach. It is set before each fit.
    pub(crate) tames_rare_features: bool,
    scratch: Vec<f64>,
}

impl Columns {
    pub(crate) fn new(dimension: usize) -> Self {
        let [origin, sums, squares] = [dimension; 3].map(Padded::zeros);
        Self {
            count: 0.0,
            origin,
            sums,
            squares,
            constant: (0..dimension).collect(),
            reach: None,
            tames_rare_features: false,
            scratch: vec![0.0; dimension],
        }
    }

    /// The same, keeping each feature's reach.
    pub(crate) fn with_reach(dimension: usize) -> Self {
        Self { reach: Some(Padded::zeros(dimension)), ..Self::new(dimension) }
    }

    pub(crate) fn dimension(&self) -> usize {
        self.origin.len()
    }

    /// Takes in a row of finite features.
    #[inline]
    pub(crate) fn note(&mut self, row: &[f64]) {
        if self.count == 0.0 {
            self.origin.copy_from_slice(row);
        }
        self.count += 1.0;
        let totals = self.sums.iter_mut().zip(&mut *self.squares);
        for ((sum, square), (x, origin)) in totals.zip(row.iter().zip(&*self.origin)) {
            *sum += x - origin;
            *square += (x - origin) * (x - origin);
        }
        if let Some(reach) = &mut self.reach {
            for ((reach, x), origin) in reach.iter_mut().zip(row).zip(&*self.origin) {
                *reach = reach.max((x - origin).abs());
            }
        }
    }

    /// Takes in every arm of a table whose features are finite, whether it is on offer or not.
    pub(crate) fn note_all(&mut self, arms: ArmTable) {
        let mut row = std::mem::take(&mut self.scratch);
        for arm in (0..arms.arms()).filter(|&arm| arms.check_arm(arm).is_ok()) {
            arms.copy_row(arm, &mut row);
            self.note(&row);
        }
        self.scratch = row;
    }

    /// Takes in a sphere about 0, before any other row, as the `2d` points where it meets the axes.
    pub(crate) fn note_sphere(&mut self, radius: f64) {
        self.count = 2.0 * self.dimension() as f64;
        self.squares.fill(2.0 * radius * radius);
    }

    /// Whether a feature that has been constant has another value in this table.
    #[inline]
    pub(crate) fn has_news(&self, arms: ArmTable) -> bool {
        self.constant.iter().any(|&j| {
            let origin = self.origin[j];
            arms.any_in_column(j, |x| (x - origin).abs() > LEAST_VARIATION * origin.abs())
        })
    }

    /// Whether a feature has varied for the first time since the last call.
    #[inline]
    pub(crate) fn take_news(&mut self) -> bool {
        let before = self.constant.len();
        let least = |j: usize| self.count * (LEAST_VARIATION * self.origin[j]).powi(2);
        self.constant.retain(|&j| self.squares[j] <= least(j));
        self.constant.len() < before
    }

    /// The number of features that vary.
    pub(crate) fn varying(&self) -> usize {
        self.dimension() - self.constant.len()
    }

    /// Writes each feature's mean.
    pub(super) fn means_into(&self, means: &mut Padded) {
        means.assign(&self.origin);
        add_scaled(means, self.count.max(1.0).recip(), &self.sums);
    }

    /// A feature's variance, unless it is constant.
    pub(super) fn variance(&self, j: usize) -> Option<f64> {
        let variance = self.squares[j] / self.count - (self.sums[j] / self.count).powi(2);
        let reach = self.reach.as_ref().filter(|_| self.tames_rare_features);
        let least = reach.map_or(0.0, |reach| (LEAST_DEVIATION * reach[j]).powi(2));
        self.constant.binary_search(&j).is_err().then_some(variance.max(least))
    }
}

saved! {
    Columns as "Columns" { count: f64, origin: Padded, sums: Padded, squares: Padded, constant: Vec<usize> }
    adding { reach: Padded = |columns| columns.reach.as_ref() }
    restore {
        use crate::check;
        check::non_negative("the number of rows", count)?;
        check::all_finite("the first row", &origin)?;
        for (name, totals) in [("the features' sums", &sums), ("the features' squares", &squares)] {
            check::length(name, totals.len(), origin.len())?;
            check::all_within(name, totals, -1e150..=1e150)?;
        }
        check::count("the number of constant features", constant.len(), 0..=origin.len())?;
        constant.iter().try_for_each(|&j| check::index("a constant feature", j, origin.len()).map(drop))?;
        if let Some(reach) = &reach {
            check::length("the features' reach", reach.len(), origin.len())?;
            check::all_within("the features' reach", reach, 0.0..=1e51)?;
        }
        Ok(Self { scratch: vec![0.0; origin.len()], count, origin, sums, squares, constant, reach, tames_rare_features: false })
    }
}
