//! The discounted sums of a regression with an intercept.

use super::Ridge;
use super::discounted::decay_and_add;
use crate::math::vector::*;
use crate::model::StandardPrior;

/// Weighted sums of the data about their own means, and the prior to fit them under.
#[derive(Clone, Debug)]
pub(super) struct CentredSums {
    pub prior: StandardPrior,
    weight: f64,
    centre: Padded,
    level: f64,
    /// `Σ w (x − centre)(x − centre)'`, in padded columns.
    scatter: Padded,
    /// `Σ w (x − centre)(r − level)`.
    moment: Padded,
    scratch: [Padded; 2],
}

impl CentredSums {
    pub fn new(prior: &StandardPrior) -> Self {
        let d = prior.centre.len();
        let [centre, moment, first, second] = [d; 4].map(Padded::zeros);
        let (prior, scatter) = (prior.clone(), Padded::zeros(d * d.next_multiple_of(4)));
        Self { prior, weight: 0.0, centre, level: 0.0, scatter, moment, scratch: [first, second] }
    }

    /// Ages the data by a round, and adds an observation of this weight, which may be 0.
    pub fn age_and_add(&mut self, discount: f64, features: &[f64], reward: f64, weight: f64) {
        let old = if self.weight < 1e-150 { 0.0 } else { discount * self.weight };
        if old == 0.0 {
            self.centre.copy_from_slice(features);
            self.level = reward;
        }
        self.weight = old + weight;
        let moved = if weight > 0.0 { weight / self.weight } else { 0.0 };
        let ([deviation, weighted], error) = (&mut self.scratch, reward - self.level);
        for (j, x) in features.iter().enumerate() {
            deviation[j] = x - self.centre[j];
            weighted[j] = old * moved * deviation[j];
            self.centre[j] += moved * deviation[j];
        }
        self.level += moved * error;
        vectorised!(simd => {
            decay_and_add(simd, self.scatter.quads_mut(), discount, weighted.quads(), deviation);
            decay_and_add(simd, self.moment.quads_mut(), discount, weighted.quads(), &[error]);
        });
    }

    /// Makes `fit` the regression on these sums under the prior.
    pub fn solve_into(&mut self, fit: &mut Ridge) {
        // The prior's made-up observation joins the sums as any other would.
        let (prior, [deviation, vector]) = (&self.prior, &mut self.scratch);
        let total = self.weight + prior.weight;
        let (moved, error) = (self.weight / total, self.level - prior.level);
        let weight = moved * prior.weight;
        deviation.assign(&self.centre);
        add_scaled(deviation, -1.0, &prior.centre);

        let (scatter, height) = (&*self.scatter, 4 * deviation.quads().len());
        let gram =
            |i: usize, j: usize| scatter[j * height + i] + weight * deviation[i] * deviation[j];
        fit.refactor_under(&prior.variances, gram);
        vector.assign(&self.moment);
        add_scaled(vector, weight * error, deviation);
        fit.fit_to(vector);

        vector.assign(&prior.centre);
        add_scaled(vector, moved, deviation);
        fit.intercept.get_or_insert_default().set(
            vector,
            prior.level + moved * error,
            total.recip(),
        );
        fit.regulariser = prior.regulariser;
    }
}

saved! {
    CentredSums as "CentredSums" {
        prior: StandardPrior, weight: f64, centre: Padded, level: f64, scatter: Padded, moment: Padded
    }
    restore {
        use crate::check;
        let d = prior.centre.len();
        check::non_negative("the total weight", weight)?;
        check::within("the mean reward", level, -1e100..=1e100)?;
        for (name, saved, length) in [
            ("the features' centre", &centre, d),
            ("the scatter matrix", &scatter, d * d.next_multiple_of(4)),
            ("the moment", &moment, d),
        ] {
            check::length(name, saved.len(), length)?;
            check::all_within(name, saved, -1e120..=1e120)?;
        }
        Ok(Self { weight, centre, level, scatter, moment, ..Self::new(&prior) })
    }
}
