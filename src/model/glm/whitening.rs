//! The coordinates in which the exact fit's prior is isotropic, and the way back to the user's.

use super::GroupedGlm;
use crate::Result;
use crate::model::{LinearModel, Ridge, start_whitened};
use crate::space::Features;
use std::sync::OnceLock;

/// The least weight in `H` of an arm with this many plays, under the whitening prior.
///
/// The fitted score of an arm that never pays sinks to where the link is flat, so that `n μ'` stays near 0
/// however often it is played. Under so wide a prior its width would keep it in play for thousands of rounds.
#[inline]
pub(super) fn least_curvature(plays: f64) -> f64 {
    (0.005 * plays).min(1.0)
}

/// The user's arms, and their whitening prior.
#[derive(Clone)]
pub(super) struct Whitening {
    arms: Features,
    prior: Ridge,
    /// The fit in the user's units. Choosing does not need it, so it is made when it is asked for.
    undone: OnceLock<Ridge>,
}

impl Whitening {
    /// Also returns the arms, with a constant in front, in the coordinates where the prior is `V = λI`.
    pub fn of(arms: Features, regulariser: f64) -> Result<(Self, Features)> {
        let mut prior = Ridge::new(arms.dimension(), regulariser)?;
        start_whitened(&mut prior, &arms);
        let mut white = Features::zeros(arms.arms(), arms.dimension() + 1)?;
        for arm in 0..arms.arms() {
            let row = prior.whitened(&arms.row(arm)?);
            white.set_row(arm, &row.iter().map(|x| x * regulariser.sqrt()).collect::<Vec<_>>());
        }
        Ok((Self { arms, prior, undone: OnceLock::new() }, white))
    }

    pub fn arms(&self) -> &Features {
        &self.arms
    }

    /// Must be called when the fit changes.
    #[inline]
    pub fn outdate(&mut self) {
        self.undone.take();
    }

    /// The fit of the whitened arms as a model of the user's. It is one step of reweighted least squares
    /// from the fitted scores, which that step leaves where they are.
    pub fn undone(&self, fit: &GroupedGlm) -> &Ridge {
        self.undone.get_or_init(|| {
            let (mut model, link, statistics) = (self.prior.clone(), fit.link(), fit.statistics());
            for arm in (0..self.arms.arms()).filter(|&arm| statistics.count(arm) > 0.0) {
                let score = fit.as_ref().product(arm, fit.ridge().estimate());
                let plays = statistics.count(arm);
                let weight = (plays * link.slope(score)).max(least_curvature(plays));
                let residual = statistics.sums()[arm] - plays * link.mean(score);
                self.arms.copy_row(arm, model.staged());
                // A step fails only if it would overflow, and is then left out.
                let _ = model.step(|mean, variance| {
                    (weight, (weight * (score - mean) + residual) / (1.0 + weight * variance))
                });
            }
            model.set_rounds(statistics.rounds());
            model
        })
    }
}

/// What has been asked for is no part of the state, so it is not shown.
impl std::fmt::Debug for Whitening {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Whitening").field("arms", &self.arms).finish_non_exhaustive()
    }
}
