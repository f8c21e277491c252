//! A [`Ridge`] as the view of a model that fits `θ` and `V` in its own way.

use super::Ridge;
use crate::math::vector::{Padded, Quad};
use crate::model::StandardPrior;

impl Ridge {
    /// Sets `V = G + λI` in `O(d³)`. `gram(j, out)` writes column `j` of `G`, at least down to the
    /// diagonal.
    pub(crate) fn refactor(&mut self, gram: impl FnMut(usize, &mut [Quad])) {
        self.factor.refactor(self.regulariser, self.gain.quads_mut(), gram);
        self.renew_ceiling();
        self.renew_log_det(self.regulariser);
    }

    /// Sets `Γ` from the factor, for a prior of `regulariser · I`.
    fn renew_log_det(&mut self, regulariser: f64) {
        self.log_det = (0.0, 0.0);
        for j in 0..self.dimension() {
            let pivot = (regulariser * self.factor.get(j, j).powi(2)).recip();
            self.raise_log_det((pivot - 1.0).clamp(0.0, 1e250));
        }
    }

    /// Sets `V = G + diag(1/variances)` in `O(d³)`, where `gram(i, j)` is an entry of `G`. A variance of 0
    /// holds its coefficient at 0. It leaves `θ` at 0.
    pub(super) fn refactor_under(&mut self, variances: &[f64], gram: impl Fn(usize, usize) -> f64) {
        // In units of the prior's deviations, the regulariser is 1.
        let deviations = &mut self.estimate;
        deviations.iter_mut().zip(variances).for_each(|(deviation, v)| *deviation = v.sqrt());
        self.factor.refactor(1.0, self.gain.quads_mut(), |j, column| {
            column[j / 4] = [0.0; 4];
            for (i, entry) in column.as_flattened_mut()[..=j].iter_mut().enumerate() {
                *entry = deviations[i] * gram(i, j) * deviations[j];
            }
        });
        self.renew_log_det(1.0);
        self.factor.scale_rows(self.estimate.quads());
        self.estimate.fill(0.0);
        self.renew_ceiling();
    }

    /// Starts with no data from this prior, whose precision has had `G` added to it.
    pub(crate) fn start_under_both(
        &mut self,
        prior: &StandardPrior,
        gram: impl Fn(usize, usize) -> f64,
    ) {
        self.start_under(prior);
        self.refactor_under(&prior.variances, gram);
        self.log_det = (0.0, 0.0);
    }

    /// Sets `θ = V⁻¹ moment`.
    pub(crate) fn fit_to(&mut self, moment: &[f64]) {
        self.estimate.copy_from_slice(moment);
        self.factor.solve(self.estimate.quads_mut());
    }

    #[inline]
    pub(crate) fn estimate_mut(&mut self) -> &mut Padded {
        &mut self.estimate
    }

    pub(crate) fn set_rounds(&mut self, rounds: u64) {
        self.rounds = rounds;
    }
}
