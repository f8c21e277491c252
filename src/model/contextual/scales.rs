//! Standardising contexts as they arrive, for models that cannot change their units.

use super::sample::Sample;
use crate::math::nearly_equal;
use crate::math::vector::{Padded, dot};
use crate::model::Refits;

/// Beyond this many deviations from its mean, a feature grows only as a logarithm.
const REACH: f64 = 3.0;

/// A feature that varies for the first time is taken to be this many deviations out.
const FIRST_VARIATION: f64 = 4.0;

/// At each end of a feature, one value in this many is drawn in before its scale is fitted.
const TRIMMED: usize = 1024;

/// Refits are this many times as many rounds apart.
const REFIT_GROWTH: f64 = 4.0;

/// Once the sample is full, the scales last until the points' mean squared norm, which starts near 1, is this.
const TOLERATED_SQUARE: f64 = 4.0;

/// The features' relevance sets up to this share of their weights, and the rest is equal.
const MOST_TRUST: f64 = 0.9;

/// The number of rounds after which relevance has half of that share.
const TRUST_ROUNDS: f64 = 500.0;

/// A map from contexts to *points* of mean about 0 and mean squared norm about 1.
///
/// A model's beliefs hold only for the map that they were learnt under. So the map is fixed between
/// refits, and after a refit the models start again from the sample. Nothing is lost while the sample holds
/// every observation. After that there is a refit only if the contexts have left the old scales behind.
#[derive(Clone, Debug)]
pub(super) struct ContextScales {
    centre: Padded,
    /// The reciprocal of each feature's deviation, or 0 while the feature has not varied.
    precision: Padded,
    /// What each standardised feature is multiplied by.
    weights: Padded,
    refits: Refits,
    /// The mean squared norm of the points of all rounds. A refit estimates it from the sample.
    mean_square: f64,
}

impl ContextScales {
    pub fn new(dimension: usize) -> Self {
        let ([centre, precision], weights) =
            ([dimension; 2].map(Padded::zeros), vec![1.0; dimension].into());
        Self { centre, precision, weights, refits: Refits::new(1, REFIT_GROWTH), mean_square: 0.0 }
    }

    #[inline]
    pub fn dimension(&self) -> usize {
        self.centre.len()
    }

    /// Writes the point of a checked context.
    #[inline]
    pub fn standardise(&self, context: &[f64], point: &mut Padded) {
        point.resize(context.len());
        let mut is_near = true;
        let scales = self.centre.iter().zip(&*self.precision);
        for ((z, x), (centre, precision)) in point.iter_mut().zip(context).zip(scales) {
            *z = (x - centre) * precision;
            is_near &= z.abs() <= REACH;
        }
        if !is_near {
            for z in point.iter_mut().filter(|z| z.abs() > REACH) {
                *z = (REACH + (z.abs() - REACH + 1.0).ln()).copysign(*z);
            }
        }
        point.iter_mut().zip(&*self.weights).for_each(|(z, weight)| *z *= weight);
    }

    /// Takes in the checked context of the round after those of the sample, and writes its point. Returns
    /// whether a [`refit`](Self::refit) is due.
    #[inline]
    pub fn observe(&mut self, context: &[f64], sample: &Sample, point: &mut Padded) -> bool {
        let round = sample.rounds().saturating_add(1);
        self.admit(context);
        self.standardise(context, point);
        self.mean_square += (dot(point, point) - self.mean_square) / round as f64;
        self.refits.is_due(round) && (!sample.is_full() || self.mean_square > TOLERATED_SQUARE)
    }

    /// Gives a scale to each feature that varies for the first time. That changes no earlier point.
    #[inline]
    fn admit(&mut self, context: &[f64]) {
        let mut has_news = false;
        for ((x, centre), &precision) in context.iter().zip(&*self.centre).zip(&*self.precision) {
            has_news |= (precision == 0.0) & (x != centre);
        }
        if has_news {
            for (j, &x) in context.iter().enumerate() {
                if self.precision[j] == 0.0 && !nearly_equal(x, self.centre[j], 0.0) {
                    self.precision[j] = precision_of((x - self.centre[j]).abs() / FIRST_VARIATION);
                }
            }
        }
    }

    /// Fits the map to a sample that is not empty. `slopes` has the root mean square of the models' slopes
    /// along each coordinate of a point, in any one unit.
    #[cold]
    pub fn refit(&mut self, sample: &Sample, slopes: &[f64], point: &mut Padded) {
        let mut column = Vec::new();
        for j in 0..self.dimension() {
            column.clear();
            column.extend(sample.observations().map(|kept| kept.context[j]));
            (self.centre[j], self.precision[j]) = location_and_precision(&mut column);
        }
        self.weigh(slopes, sample.rounds() as f64);
        let squares = sample.observations().map(|kept| {
            self.standardise(kept.context, point);
            dot(point, point)
        });
        self.mean_square = squares.sum::<f64>() / column.len() as f64;
        self.refits.record(sample.rounds());
    }

    /// Shares a squared weight of 1 among the features that vary. A feature's *relevance* is the slope
    /// along its standardised value. One that is still constant gets the average weight, for later.
    fn weigh(&mut self, slopes: &[f64], rounds: f64) {
        let varying = || (0..slopes.len()).filter(|&j| self.precision[j] > 0.0);
        let equal = (varying().count().max(1) as f64).recip();
        let total: f64 = varying().map(|j| slopes[j] * self.weights[j]).sum();
        let trust = MOST_TRUST * rounds / (rounds + TRUST_ROUNDS);
        for ((weight, slope), &precision) in
            self.weights.iter_mut().zip(slopes).zip(&*self.precision)
        {
            let share =
                if precision > 0.0 && total > 1e-200 { slope * *weight / total } else { equal };
            *weight = (equal + trust * (share - equal)).sqrt();
        }
    }
}

/// The reciprocal of a deviation, kept so small that no standardised feature overflows.
fn precision_of(deviation: f64) -> f64 {
    deviation.recip().min(1e200)
}

/// The mean of some values and the reciprocal of their deviation, or 0 for that if they are equal.
///
/// The most extreme values at each end are first drawn in to the next, unless that leaves all equal. So
/// a wild value does not hide the variation of the rest.
fn location_and_precision(values: &mut [f64]) -> (f64, f64) {
    let count = values.len();
    for extremes in [count.div_ceil(TRIMMED).min((count - 1) / 4), 0] {
        let low = *values.select_nth_unstable_by(extremes, f64::total_cmp).1;
        let high = *values.select_nth_unstable_by(count - 1 - extremes, f64::total_cmp).1;
        if !nearly_equal(low, high, 0.0) {
            // In units of the range, so that no square underflows.
            let range = high - low;
            values.iter_mut().for_each(|x| *x = (x.clamp(low, high) - low) / range);
            let mean = values.iter().sum::<f64>() / count as f64;
            let variance = values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / count as f64;
            return (low + mean * range, precision_of(range * variance.sqrt()));
        }
    }
    (values[0], 0.0)
}

saved! {
    ContextScales as "ContextScales" {
        centre: Padded, precision: Padded, weights: Padded, refits: Refits, mean_square: f64
    }
    restore {
        use crate::check;
        check::all_within("the features' centre", &centre, -1e51..=1e51)?;
        for (name, list, most) in [("the features' scales", &precision, 1e200), ("the features' weights", &weights, 1.0 + 1e-9)] {
            check::length(name, list.len(), centre.len())?;
            check::all_within(name, list, 0.0..=most)?;
        }
        check::non_negative("the contexts' mean square", mean_square)?;
        Ok(Self { centre, precision, weights, refits, mean_square })
    }
}
