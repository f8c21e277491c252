//! The default priors, which follow from the features' own locations and scales.

use super::Columns;
use crate::math::vector::{Padded, dot};
use crate::model::Ridge;
use crate::space::{ArmTable, Features};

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

/// With a model for each arm it is this, or one bad start would write an arm off in every context.
const OWN_LEVEL_VARIANCE: f64 = 4.0;

/// The part of a whitening prior that is diagonal, which keeps it proper if features are collinear.
const DIAGONAL_SHARE: f64 = 1e-10;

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
        columns.means_into(&mut self.centre);
        for (j, variance) in self.variances.iter_mut().enumerate() {
            let wanted = prior_variance(columns, j, regulariser);
            if wanted.max(*variance) > TOLERATED_RATIO * wanted.min(*variance) {
                *variance = wanted;
            }
        }
    }

    /// Becomes the prior for a link, which fixes the scale of the scores.
    pub(crate) fn fit_linked(&mut self, columns: &Columns, models: usize) {
        self.fit(columns, LINKED_REGULARISER, 0.0);
        self.weight = if models > 1 { OWN_LEVEL_VARIANCE } else { LINKED_LEVEL_VARIANCE }.recip();
    }

    /// Gives a variance to each coefficient whose feature has begun to vary, and leaves the rest.
    pub(crate) fn admit(&mut self, columns: &Columns) {
        for (j, variance) in self.variances.iter_mut().enumerate().filter(|(_, v)| **v == 0.0) {
            *variance = prior_variance(columns, j, self.regulariser);
        }
    }
}

/// The prior variance `1/(λ d s²)` of a coefficient, whose feature has the variance `s²` and is one
/// of `d` that vary. It is 0 for a constant feature, whose work the intercept does.
fn prior_variance(columns: &Columns, j: usize, regulariser: f64) -> f64 {
    let scale = regulariser * columns.varying() as f64;
    columns.variance(j).map_or(0.0, |variance| (scale * variance).recip().min(LARGEST_VARIANCE))
}

/// Gives `model`, which has no data, the prior for a link on these fixed arms. Their features are
/// whitened as well as standardised, so that nearly collinear ones, such as powers, can fit any scores.
pub(crate) fn start_whitened(model: &mut Ridge, arms: &Features) {
    let (count, d) = (arms.arms(), arms.dimension());
    let mut columns = Columns::new(d);
    columns.note_all(ArmTable::Fixed(arms));
    columns.take_news();
    let mut prior = StandardPrior::blank(d, LINKED_REGULARISER);
    prior.fit_linked(&columns, 1);
    prior.regulariser = model.regulariser();
    prior.variances.iter_mut().for_each(|v| *v = (*v / DIAGONAL_SHARE).min(LARGEST_VARIANCE));
    let centred = |j: usize| arms.column(j).iter().map(|x| x - prior.centre[j]).collect();
    let centred: Vec<Vec<f64>> = (0..d).map(centred).collect();
    let weight = WHITENED_REGULARISER * columns.varying().min(count - 1) as f64 / count as f64;
    model.start_under_both(&prior, |i, j| weight * dot(&centred[i], &centred[j]));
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
