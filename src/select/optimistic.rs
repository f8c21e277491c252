//! Choosing by an upper confidence bound among arms whose deviations are costly to compute.

use super::{Memo, argmax, argmax_probability};
use crate::Result;
use crate::math::tie_floor;
use crate::model::{ArmModels, ContextModel, Query};
use crate::version::{Version, Versioned};
use rand::Rng;

/// Finds the arm of largest `mean + α · deviation` under a [`ContextModel`].
#[derive(Clone, Debug, Default)]
pub(crate) struct OptimisticSelector {
    search: Memo<(Version, f64), OptimisticSearch>,
}

/// A search among some arms, in one context.
#[derive(Default)]
struct OptimisticSearch {
    context: Vec<f64>,
    arms: Vec<usize>,
    query: Query,
    /// Numbers with the same winners as the arms' indices. An arm's may be only its mean.
    scores: Vec<f64>,
    /// The most that each index can be.
    bounds: Vec<f64>,
}

impl OptimisticSelector {
    /// The best of these arms, of which there is at least one. Fails for a bad context.
    #[inline]
    pub fn best<M: ArmModels>(
        &mut self,
        model: &Versioned<ContextModel<M>>,
        context: &[f64],
        alpha: f64,
        arms: impl Iterator<Item = usize>,
        rng: &mut dyn Rng,
    ) -> Result<usize> {
        let key = (model.version(), alpha);
        let found = self.search.search(key, |search| search.run(model, context, alpha, arms))?;
        Ok(found.arms[argmax(&found.scores, rng)])
    }

    /// The probability that [`best`](Self::best) gives this arm.
    pub fn probability<M: ArmModels>(
        &self,
        model: &Versioned<ContextModel<M>>,
        context: &[f64],
        alpha: f64,
        arms: impl Iterator<Item = usize> + Clone,
        arm: usize,
    ) -> Option<f64> {
        let read = |search: &OptimisticSearch| match search
            .arms
            .iter()
            .position(|&listed| listed == arm)
        {
            Some(position) => argmax_probability(&search.scores, position),
            None => (arm < model.models.arms()).then_some(0.0),
        };
        let is_same = |kept: &&OptimisticSearch| {
            kept.context == context && arms.clone().eq(kept.arms.iter().copied())
        };
        if let Some(kept) = self.search.get(&(model.version(), alpha)).filter(is_same) {
            return read(kept);
        }
        let mut fresh = OptimisticSearch::default();
        fresh.run(model, context, alpha, arms).ok()?;
        read(&fresh)
    }
}

impl OptimisticSearch {
    /// An index lies between its mean and its bound. The arm of largest mean is the leader, and another
    /// arm's deviation is computed only if its bound reaches a score that is known to be attained. The
    /// leader's own is computed only if it has such a rival.
    #[inline]
    fn run<M: ArmModels>(
        &mut self,
        model: &ContextModel<M>,
        context: &[f64],
        alpha: f64,
        offered: impl Iterator<Item = usize>,
    ) -> Result<()> {
        let Self { arms, query, scores, bounds, .. } = self;
        model.locate(context, query)?;
        context.clone_into(&mut self.context);
        arms.clear();
        arms.extend(offered);
        scores.resize(arms.len(), 0.0);
        bounds.resize(arms.len(), 0.0);
        let (mut leader, mut highest) = (0, f64::NEG_INFINITY);
        for (i, &arm) in arms.iter().enumerate() {
            let (mean, widest) = model.models.mean_and_widest(arm, query);
            let mean = if alpha > 0.0 && model.models.must_try(arm) { f64::INFINITY } else { mean };
            (scores[i], bounds[i]) = (mean, mean + alpha * widest);
            (leader, highest) = if mean > highest { (i, mean) } else { (leader, highest) };
        }
        let (mut floor, mut is_leader_known) = (tie_floor(highest), false);
        for rival in (0..arms.len()).filter(|&i| i != leader) {
            for i in [leader, rival] {
                if bounds[rival] >= floor && (i == rival || !is_leader_known) {
                    scores[i] += alpha * model.models.deviation(arms[i], query);
                    (floor, is_leader_known) = (floor.max(tie_floor(scores[i])), true);
                }
            }
        }
        Ok(())
    }
}
