use super::{ArmSet, Confidence, LinearPolicy, LinearRule, Radius, Tracked};
use crate::model::{FixedRidge, Link};
use crate::{Description, Origin, Result};
use rand::Rng;

/// Linear TS-UCB: optimism whose radius is set by a posterior draw.
///
/// Each round it draws `θ̃ ~ N(θ, v² V⁻¹)` as [`LinTs`](super::LinTs) does, and notes the largest score
/// `f = max x'θ̃`. It then plays an action of least `(f − x'θ) / ‖x‖_{V⁻¹}`: the one that needs the least
/// optimism to be worth `f`. On the ball, an `f` below the largest `x'θ` gives the greedy action. The default
/// `v = σ` is the exact posterior. A bare constructor [learns `σ` and the prior](super#scales).
///
/// **Cost:** a round costs one of `LinTs` and one of [`LinUcb`](super::LinUcb). With a model per arm it is
/// `O(Kd²)`, and on the ball a few times `O(d³)`.
///
/// **Reference:** Baek and Farias (2023), *TS-UCB: Improving on Thompson sampling with little to no additional
/// computation*, AISTATS, with one draw a round.
///
/// ```
/// use manyarms::{env::Linear, harness::simulate, linear::LinTsUcb, space::Features};
/// let arms = Features::from_rows([[1.0, 0.0], [0.0, 1.0], [0.6, 0.8], [-1.0, 0.0]])?;
/// let mut env = Linear::new(arms.clone(), &[0.6, 0.8], 0.1)?;
/// assert!(simulate(&mut LinTsUcb::new(arms)?, &mut env, 1000, 1, |_| {})?.regret < 30.0);
/// # Ok::<(), manyarms::Error>(())
/// ```
#[doc(alias = "TS-UCB")]
pub type LinTsUcb<A = Tracked> = LinearPolicy<SampledOptimism, FixedRidge, A>;

/// The rule that plays the least `(f − x'θ) / ‖x‖_{V⁻¹}`, where `f` is the largest score under one draw.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SampledOptimism;

impl LinearRule for SampledOptimism {
    const DEFAULT_RADIUS: Radius = Radius::TimesNoise(1.0);

    #[inline]
    fn select<A: ArmSet>(
        &mut self,
        arms: &mut A,
        context: &A::Context,
        confidence: Confidence,
        rng: &mut dyn Rng,
    ) -> Result<A::Action> {
        arms.nearest_to_draw(context, |model| confidence.radius(model), rng)
    }

    fn describe(&self, link: Link, origin: Origin) -> Description {
        Description::new(
            if link == Link::Identity { "linear TS-UCB" } else { "Laplace TS-UCB" },
            origin,
        )
    }
}
