//! How a Gaussian posterior learns its own prior, on points, on a graph or on a box.
//!
//! Whenever the rewards have doubled, a few candidate priors are weighed by their likelihood on a
//! sample of the arms, and the posterior is rebuilt under their average. Between refits it is an
//! ordinary posterior. Every constant is a pure number, so no unit matters.

mod learnt;
mod likelihood;
mod mixture;
mod rewards;

pub use learnt::LearntPrior;
pub(super) use learnt::PriorInForce;
pub(super) use mixture::{Shapes, Stated};

use crate::model::{Arm, Refits};
use crate::{Error, Result, check};
use rewards::Rewards;

/// The first refit follows so many rewards.
const FIRST_REFIT: u64 = 6;

/// By default at least this many times `√t` arms have been tried after `t` rewards.
pub(crate) const DEFAULT_COVERAGE: f64 = 0.2;

/// What a posterior that learns its prior keeps beside its statistics.
#[derive(Clone, Debug)]
pub struct Calibration {
    /// Whether the posterior's own prior and noise come from the user. If not, they only hold a place.
    is_stated: bool,
    coverage: f64,
    refits: Refits,
    /// The arms with a reward, in the order of their first ones.
    tried: Vec<usize>,
}

saved! {
    Calibration as "Calibration" { is_stated: bool, coverage: f64, refits: Refits, tried: Vec<usize> }
    restore { Ok(Self { is_stated, coverage: check::non_negative("coverage", coverage)?, refits, tried }) }
}

impl Calibration {
    /// Whether the user has stated a prior to start from.
    #[inline]
    pub(crate) fn is_stated(&self) -> bool {
        self.is_stated
    }

    /// The multiple of `√t` arms that are to be tried in `t` rounds.
    #[inline]
    pub(crate) fn coverage(&self) -> f64 {
        self.coverage
    }

    /// The arms with a reward, in the order of their first ones.
    #[inline]
    pub(crate) fn tried(&self) -> &[usize] {
        &self.tried
    }
}

/// A posterior that can learn its prior. Those that a user builds keep theirs; a policy turns
/// learning on.
pub trait Calibrated {
    /// Whether the arms are a fixed set, which are played again and so show the noise.
    const HAS_FIXED_ARMS: bool;

    /// The likelihood reads at most this many arms, which bounds the cost of a fit.
    fn sample_size(&self) -> usize {
        64
    }

    /// `None` if the prior is fixed.
    fn calibration(&self) -> Option<&Calibration>;

    /// The place of the [`calibration`](Self::calibration).
    fn calibration_mut(&mut self) -> &mut Option<Calibration>;

    /// The prior that has taken the place of the stated one, if any has.
    fn learnt(&self) -> Option<&LearntPrior>;

    /// The mean and the noise that the posterior was built with.
    fn stated(&self) -> Stated;

    /// What each arm has given. On a box, each reward counts as an arm of its own.
    fn seen(&self) -> Vec<Arm>;

    /// The covariances among these arms under each shape that a learnt prior may mix.
    fn shapes(&mut self, sample: &[usize], is_stated: bool) -> Result<Shapes>;

    /// Becomes the posterior of the same rewards under this prior, or under the stated one. After
    /// an error all is as it was.
    fn rebuild(&mut self, learnt: Option<LearntPrior>) -> Result<()>;

    /// Whether a prior is in force that was stated or learnt, and does not merely hold a place.
    #[inline]
    fn has_prior(&self) -> bool {
        self.learnt().is_some() || self.calibration().is_none_or(Calibration::is_stated)
    }

    /// Turns learning on, unless it is on already.
    fn start_learning(&mut self, is_stated: bool) {
        if self.calibration().is_none() {
            let seen = self.seen();
            let tried = (0..seen.len()).filter(|&arm| seen[arm].count > 0.0).collect();
            let refits = Refits::new(FIRST_REFIT, 2.0);
            *self.calibration_mut() =
                Some(Calibration { is_stated, coverage: DEFAULT_COVERAGE, refits, tried });
            self.follow_reward(None, seen.iter().map(|arm| arm.count as u64).sum());
        }
    }

    /// Goes on learning as a saved posterior did. Its learnt prior must be in force already.
    #[cfg(feature = "serde")]
    fn resume_learning(&mut self, calibration: Calibration) -> Result<()> {
        let (seen, mut listed) = (self.seen(), calibration.tried.clone());
        listed.sort_unstable();
        if !listed.into_iter().eq((0..seen.len()).filter(|&arm| seen[arm].count > 0.0)) {
            return Err(Error::other("the arms listed as tried are not those with a reward"));
        }
        *self.calibration_mut() = Some(calibration);
        Ok(())
    }

    /// Turns learning off, and goes back to the stated prior. Fails if there is none.
    fn stop_learning(&mut self) -> Result<()> {
        if self.calibration().is_some_and(|calibration| !calibration.is_stated) {
            return Err(Error::other("this call needs a stated prior: use `new`, and not `auto`"));
        }
        if self.learnt().is_some() {
            self.rebuild(None)?;
        }
        *self.calibration_mut() = None;
        Ok(())
    }

    /// Sets the [coverage](Calibration::coverage). Fails if the prior is fixed.
    fn set_coverage(&mut self, coverage: f64) -> Result<()> {
        let refusal = || Error::other("a policy on a fixed prior has no coverage to set");
        let calibration = self.calibration_mut().as_mut().ok_or_else(refusal)?;
        calibration.coverage = check::non_negative("coverage", coverage)?;
        Ok(())
    }

    /// Takes note of an arm's first reward, and fits nothing.
    fn count_as_tried(&mut self, arm: usize) {
        self.calibration_mut().iter_mut().for_each(|calibration| calibration.tried.push(arm));
    }

    /// Follows the update that has brought the rewards to this number. `new_arm` is its arm, if
    /// that had no reward before.
    #[inline]
    fn follow_reward(&mut self, new_arm: Option<usize>, rounds: u64) {
        if let Some(calibration) = self.calibration_mut() {
            calibration.tried.extend(new_arm);
            if calibration.refits.is_due(rounds) {
                refit(self, rounds);
            }
        }
    }
}

/// Fits the prior again. While the rewards show no scale, the refit stays due. One that fails, as it
/// can on rewards at the limits of their range, leaves the prior as it was until the next.
#[cold]
fn refit<P: Calibrated + ?Sized>(posterior: &mut P, rounds: u64) {
    let stated =
        posterior.calibration().is_some_and(Calibration::is_stated).then(|| posterior.stated());
    let Some(rewards) = Rewards::new(posterior, stated) else { return };
    if let Some(calibration) = posterior.calibration_mut() {
        calibration.refits.record(rounds);
    }
    let shapes = posterior.shapes(&rewards.sample, stated.is_some());
    if let Ok(learnt) = shapes.and_then(|shapes| mixture::fit(&rewards, shapes, stated))
        && learnt.as_ref() != posterior.learnt()
    {
        posterior.rebuild(learnt).ok();
    }
}
