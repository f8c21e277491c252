//! The location and the scale of each feature, and the prior that follows from them.

use crate::math::vector::{Padded, add_scaled, dot};
use crate::model::Ridge;
use crate::space::{ArmTable, Features};

/// A feature whose deviation is below this fraction of its size is taken to be constant.
const LEAST_VARIATION: f64 = 1e-10;

/// No coefficient's prior variance is larger, so that no update can overflow.
const LARGEST_VARIANCE: f64 = 1e50;

/// Changing a coefficient's prior costs `O(d²)` a model, so it waits until it is off by this factor.
const TOLERATED_RATIO: f64 = 2.0;

/// Under a link, `λ` is this for standardised features. It lets an untried score reach the flat ends of
/// the link. It does not fade, since an arm that never pays would then have an infinite width.
const LINKED_REGULARISER: f64 = 0.125;

/// Whitened features need less room, since none of it is lost to their correlations.
const WHITENED_REGULARISER: f64 = 0.25;

/// Under a link, the score of the average arm has this prior variance, which reaches very rare events.
const LINKED_LEVEL_VARIANCE: f64 = 128.0;

/// The part of a whitening prior that is diagonal, which keeps it proper if features are collinear.
const DIAGONAL_SHARE: f64 = 1e-10;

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
            scratch: vec![0.0; dimension],
        }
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

    /// The prior variance `1/(λ d s²)` of a coefficient, whose feature has the variance `s²` and is one
    /// of `d` that vary. It is 0 for a constant feature, whose work the intercept does.
    fn prior_variance(&self, j: usize, regulariser: f64) -> f64 {
        if self.constant.binary_search(&j).is_ok() {
            return 0.0;
        }
        let variance = self.squares[j] / self.count - (self.sums[j] / self.count).powi(2);
        (regulariser * self.varying() as f64 * variance.max(0.0)).recip().min(LARGEST_VARIANCE)
    }
}

/// Ridge regression's prior for standardised features and an intercept, in the features' own units.
///
/// Its variances leave out the `σ²` of the noise, as a [`Ridge`] model's do.
#[derive(Clone, Debug)]
pub struct StandardPrior {
    /// The `λ` of the standardised features.
    pub(crate) regulariser: f64,
    /// Each coefficient's variance about 0.
    pub(crate) variances: Padded,
    /// The intercept's prior is one made-up observation, of the score `level` at these features.
    pub(crate) centre: Padded,
    pub(crate) level: f64,
    /// The weight of that observation.
    pub(crate) weight: f64,
}

impl StandardPrior {
    /// The prior before any feature has varied, under which all arms tie.
    pub(crate) fn blank(dimension: usize, regulariser: f64) -> Self {
        let [variances, centre] = [dimension; 2].map(Padded::zeros);
        Self { regulariser, variances, centre, level: 0.0, weight: 1.0 }
    }

    /// Becomes a copy of another prior, in the same memory.
    pub(crate) fn assign(&mut self, other: &Self) {
        self.variances.assign(&other.variances);
        self.centre.assign(&other.centre);
        (self.regulariser, self.level, self.weight) =
            (other.regulariser, other.level, other.weight);
    }

    /// Becomes the prior of least squares with this `λ`, about the reward `level`.
    pub(crate) fn fit(&mut self, columns: &Columns, regulariser: f64, level: f64) {
        (self.regulariser, self.weight, self.level) = (regulariser, regulariser, level);
        self.centre.assign(&columns.origin);
        add_scaled(&mut self.centre, columns.count.max(1.0).recip(), &columns.sums);
        for (j, variance) in self.variances.iter_mut().enumerate() {
            let wanted = columns.prior_variance(j, regulariser);
            if wanted.max(*variance) > TOLERATED_RATIO * wanted.min(*variance) {
                *variance = wanted;
            }
        }
    }

    /// Becomes the prior for a link, which fixes the scale of the scores.
    pub(crate) fn fit_linked(&mut self, columns: &Columns) {
        self.fit(columns, LINKED_REGULARISER, 0.0);
        self.weight = LINKED_LEVEL_VARIANCE.recip();
    }

    /// Gives a variance to each coefficient whose feature has begun to vary, and leaves the rest.
    pub(crate) fn admit(&mut self, columns: &Columns) {
        for (j, variance) in self.variances.iter_mut().enumerate().filter(|(_, v)| **v == 0.0) {
            *variance = columns.prior_variance(j, self.regulariser);
        }
    }
}

/// Gives `model`, which has no data, the prior for a link on these fixed arms. Their features are
/// whitened as well as standardised, so that nearly collinear ones, such as powers, can fit any scores.
pub(crate) fn start_whitened(model: &mut Ridge, arms: &Features) {
    let (count, d) = (arms.arms(), arms.dimension());
    let mut columns = Columns::new(d);
    columns.note_all(ArmTable::Fixed(arms));
    columns.take_news();
    let mut prior = StandardPrior::blank(d, LINKED_REGULARISER);
    prior.fit_linked(&columns);
    prior.regulariser = model.regulariser();
    prior.variances.iter_mut().for_each(|v| *v = (*v / DIAGONAL_SHARE).min(LARGEST_VARIANCE));
    let centred = |j: usize| arms.column(j).iter().map(|x| x - prior.centre[j]).collect();
    let centred: Vec<Vec<f64>> = (0..d).map(centred).collect();
    let weight = WHITENED_REGULARISER * columns.varying().min(count - 1) as f64 / count as f64;
    model.start_under_both(&prior, |i, j| weight * dot(&centred[i], &centred[j]));
}

saved! {
    Columns as "Columns" { count: f64, origin: Padded, sums: Padded, squares: Padded, constant: Vec<usize> }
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
        Ok(Self { scratch: vec![0.0; origin.len()], count, origin, sums, squares, constant })
    }
}

saved! {
    StandardPrior as "StandardPrior" { regulariser: f64, variances: Padded, centre: Padded, level: f64, weight: f64 }
    restore {
        use crate::check;
        check::positive("regulariser", regulariser)?;
        check::all_within("the prior variances", &variances, 0.0..=LARGEST_VARIANCE)?;
        check::length("the prior's centre", centre.len(), variances.len())?;
        check::all_within("the prior's centre", &centre, -1e100..=1e100)?;
        check::within("the prior's level", level, -1e100..=1e100)?;
        check::positive("the prior's weight", weight)?;
        Ok(Self { regulariser, variances, centre, level, weight })
    }
}
