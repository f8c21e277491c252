//! When a policy that learns its prior plays at random, so that a wrong prior comes to light.
//!
//! The rules read only the rewards that have come in. A batch that begins under them is random
//! throughout, so it meets them at once.

use super::argmax;
use crate::Result;
use crate::model::{Calibrated, Calibration, GaussianPosterior, GpRegression};
use crate::space::{Kernel, Region};
use rand::{Rng, RngExt};

/// So many arms are tried before a learnt prior is trusted, and so many points of a box.
const OPENING: f64 = 12.0;
const BOX_OPENING: f64 = 8.0;

/// A stated prior that the rewards bear out needs only this part of the coverage.
const STATED_COVERAGE: f64 = 2.0 / 3.0;

/// This part of the chance is spread evenly, so that a large batch cannot fall on a few arms.
const EVEN_CHANCE: f64 = 0.05;

/// A random point of a box is the least known of so many.
const CONTENDERS: usize = 8;

/// A random choice among the arms with no reward yet, or among all if there are none.
///
/// An arm's chance grows as the fourth power of its variance. That fills the widest gaps between the
/// arms tried, which is where a prior that is too smooth would hide a peak.
pub(crate) struct UntriedArms {
    chances: Vec<f64>,
}

impl UntriedArms {
    /// The choice, if it must now take the place of the policy's own.
    #[inline]
    pub fn if_due(posterior: &impl GaussianPosterior) -> Option<Self> {
        let (calibration, statistics) = (posterior.calibration()?, posterior.statistics());
        let (arms, tried) = (statistics.arms() as f64, calibration.tried().len() as f64);
        let rounds = statistics.rounds() as f64;
        // A stated prior chooses the opening itself, unless it dwells on a few arms.
        let opening =
            if posterior.learnt().is_some() { OPENING } else { OPENING.min(rounds / 3.0) };
        let is_behind = tried < opening
            || tried * tried < coverage(calibration, posterior).powi(2) * rounds
            // The last few cost little to try. A graph's prior gives its hubs little variance, so
            // they are often among them.
            || tried >= 0.75 * arms;
        (is_behind && tried < arms || !posterior.has_prior()).then(|| Self::new(posterior))
    }

    #[cold]
    fn new(posterior: &impl GaussianPosterior) -> Self {
        let (counts, deviations) =
            (posterior.statistics().counts(), posterior.marginals().deviations());
        let untried = || (0..counts.len()).filter(|&arm| counts[arm] == 0.0);
        let (number, mut chances) = (untried().count() as f64, vec![0.0; counts.len()]);
        if number == 0.0 {
            chances.fill((counts.len() as f64).recip());
        }
        let widest = untried().map(|arm| deviations[arm]).fold(0.0, f64::max);
        let weight =
            |arm: usize| if widest > 0.0 { (deviations[arm] / widest).powi(8) } else { 1.0 };
        let total: f64 = untried().map(weight).sum();
        for arm in untried() {
            chances[arm] = (1.0 - EVEN_CHANCE) * weight(arm) / total + EVEN_CHANCE / number;
        }
        Self { chances }
    }

    /// [`if_due`](Self::if_due), when only the `allowed` arms can be played. Once they have all been tried,
    /// a policy that has a prior makes its own choice.
    pub fn if_due_among(posterior: &impl GaussianPosterior, allowed: &[usize]) -> Option<Self> {
        let all = Self::if_due(posterior)?.chances;
        let total: f64 = allowed.iter().map(|&arm| all[arm]).sum();
        let mut chances = vec![0.0; all.len()];
        for &arm in allowed {
            chances[arm] = if total > 0.0 { all[arm] / total } else { 1.0 / allowed.len() as f64 };
        }
        (total > 0.0 || !posterior.has_prior()).then_some(Self { chances })
    }

    pub fn choose(&self, rng: &mut dyn Rng) -> usize {
        let mut left: f64 = rng.random();
        let passed = self.chances.iter().position(|chance| {
            left -= chance;
            left < 0.0
        });
        // Round-off may leave the sum of the chances just short of the draw.
        passed.or_else(|| self.chances.iter().rposition(|&chance| chance > 0.0)).unwrap_or(0)
    }

    /// The probability that [`choose`](Self::choose) gives this arm; `None` if there is no such arm.
    pub fn probability(&self, arm: usize) -> Option<f64> {
        self.chances.get(arm).copied()
    }
}

/// A random point of the box, if one must now take the place of the policy's own. Nearly every point
/// played is new, so the coverage is met on average and not by a count.
pub(crate) fn random_point_if_due<K: Kernel>(
    posterior: &GpRegression<K>,
    region: &Region,
    rng: &mut dyn Rng,
) -> Result<Option<Vec<f64>>> {
    let Some(calibration) = posterior.calibration() else { return Ok(None) };
    let rounds = posterior.rewards().len() as f64;
    let is_opening = !posterior.has_prior() || posterior.learnt().is_some() && rounds < BOX_OPENING;
    let chance = coverage(calibration, posterior) / (2.0 * (rounds + 1.0).sqrt());
    if !is_opening && rng.random::<f64>() >= chance {
        return Ok(None);
    }
    let point = |_| (0..region.dimension()).map(|i| region.at(i, rng.random())).collect();
    let mut points: Vec<Vec<f64>> = (0..CONTENDERS).map(point).collect();
    let deviations = points.iter().map(|point| Ok(posterior.predict(point)?.1));
    Ok(Some(points.swap_remove(argmax(&deviations.collect::<Result<Vec<_>>>()?, rng))))
}

/// The multiple of `√t` arms that must have been tried after `t` rewards.
#[inline]
fn coverage(calibration: &Calibration, posterior: &impl Calibrated) -> f64 {
    calibration.coverage() * if posterior.learnt().is_some() { 1.0 } else { STATED_COVERAGE }
}
