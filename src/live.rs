//! What a live system needs beside `select` and `update`.
//!
//! | To | Use |
//! |---|---|
//! | choose among the arms allowed now | [`Restrict`] |
//! | take an arm out for good | [`Retire`] |
//! | start from each arm's [`ArmTotals`] | [`WarmStart`] |
//! | ask for several actions at once | [`Policy::select_batch`], and [`Batched`](crate::adapt::Batched) to race it |
//!
//! `docs/live.md` says which policy has which.
//!
//! ```
//! use manyarms::live::{Restrict, Retire, ArmTotals, WarmStart};
//! use manyarms::{Policy, mab::KlUcb};
//! # use rand::SeedableRng;
//! # let rng = &mut rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
//! let mut policy = KlUcb::bernoulli(3)?;
//! policy.update_totals(&(), &[20.0, 21.0, 90.0].map(|clicks| ArmTotals::new(1000, clicks)))?;
//! assert_eq!(policy.select_allowed(&(), &[0, 1], rng)?, 1);
//! policy.retire(2)?;
//! let batch = policy.select_batch(&[&(); 200], rng)?;
//! assert!(batch.contains(&0) && batch.contains(&1) && !batch.contains(&2));
//! # Ok::<(), manyarms::Error>(())
//! ```

pub use crate::model::ArmTotals;

use crate::{Policy, Result};
use rand::Rng;

/// A policy that can choose among some of its numbered arms only. In a ranking, these are the items.
#[doc(alias = "sleeping", alias = "mask", alias = "available")]
pub trait Restrict: Policy {
    /// Chooses as [`select`](Policy::select) would if only the `allowed` arms could be played. What was
    /// learnt from the others still counts, and a [retired](Retire) arm in the list is passed over.
    ///
    /// Fails if the list has an unknown or repeated arm, or too few arms to make an action.
    fn select_allowed(
        &mut self,
        context: &Self::Context,
        allowed: &[usize],
        rng: &mut dyn Rng,
    ) -> Result<Self::Action>;

    /// The probability that `select_allowed` would now choose this action, where the policy knows it.
    fn probability_allowed(
        &self,
        _context: &Self::Context,
        _allowed: &[usize],
        _action: &Self::Action,
    ) -> Option<f64> {
        None
    }
}

/// A policy from which a numbered arm can be taken out for good.
#[doc(alias = "remove")]
pub trait Retire: Policy {
    /// Never chooses this arm again. Its late feedback is still taken, the other arms keep their numbers,
    /// and the retirement is saved with the policy. Retiring an arm a second time does nothing.
    ///
    /// Fails if there is no such arm, or if too few would be left to make an action.
    fn retire(&mut self, arm: usize) -> Result<()>;

    /// The retired arms, in increasing order.
    fn retired(&self) -> Vec<usize>;
}

/// A policy that can learn from each arm's totals, in place of the rewards themselves.
pub trait WarmStart: Policy {
    /// Learns from rewards that had these totals in this context, one entry for each arm. They add to
    /// what is known already, and the cost does not depend on their counts.
    ///
    /// Fails if no rewards that the policy takes could have these totals, or if it needs a
    /// [variance](ArmTotals::with_variance) that is not given. Nothing is then learnt.
    fn update_totals(&mut self, context: &Self::Context, totals: &[ArmTotals]) -> Result<()>;
}
