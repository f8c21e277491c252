//! The ridge regression of one step's reward and next state on the features of what was played.

use super::successors::Successors;
use crate::math::vector::{Padded, add_scaled};
use crate::model::{FixedRidge, Ridge};
use crate::space::{Features, MdpShape, Transition};
use crate::{Error, Result, check, memory};

/// `Λ = λI + Σ φφ'`, `Σ r φ`, and for each state the sum of the features that led to it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum StepModel {
    /// One-hot features, under which `Λ` is `λ` plus the visits on a diagonal.
    OneHot {
        regulariser: f64,
        visits: Vec<f64>,
        reward_sums: Vec<f64>,
        successors: Successors,
    },
    Dense {
        model: Box<FixedRidge>,
        arrivals: Vec<f64>,
    },
}

/// The ridge estimates for each pair of a state and an action.
pub(super) struct Forecast<'a> {
    pub rewards: &'a [f64],
    /// Whether the rewards are estimates too, and not the known means.
    pub are_rewards_estimated: bool,
    /// The expected value of the next state.
    pub futures: &'a [f64],
    /// The expected square of that value, if it was asked for.
    pub squares: &'a [f64],
    /// `|φ|²_{Λ⁻¹}`.
    pub squared_widths: &'a [f64],
}

/// Space for a vector of `d` numbers and for a [`Forecast`].
#[derive(Clone, Debug, Default)]
pub(super) struct ForecastBuffers {
    weights: Padded,
    rewards: Padded,
    futures: Padded,
    squares: Padded,
}

impl StepModel {
    /// Makes `count` models with no data. Without `features`, they use one-hot features.
    pub fn untrained(
        count: usize,
        shape: MdpShape,
        features: Option<&Features>,
        regulariser: f64,
    ) -> Result<Vec<Self>> {
        let pairs = shape.pairs();
        let dimension = features.map_or(pairs, Features::dimension);
        let size = check::table("a step's model", shape.states(), dimension)?;
        let design_size = features.map_or(2, |_| dimension) * (pairs + dimension);
        let name = "the models of all the steps";
        check::table(name, count, size)?;
        // A count of successors takes 16 bits, which is a quarter of a number.
        let room = if features.is_some() { size } else { size / 4 };
        memory::table(name, count, room.max(design_size))?;
        let model = match features {
            Some(features) => {
                check_features(features, shape)?;
                let ridge = Ridge::new(dimension, regulariser)?;
                let model = Box::new(FixedRidge::new(features.clone(), ridge)?);
                Self::Dense { model, arrivals: vec![0.0; size] }
            }
            None => Self::OneHot {
                regulariser: check::positive("regulariser", regulariser)?,
                visits: vec![0.0; pairs],
                reward_sums: vec![0.0; pairs],
                successors: Successors::new(pairs, shape.states()),
            },
        };
        Ok(vec![model; count])
    }

    pub fn features(&self) -> Option<&Features> {
        match self {
            Self::OneHot { .. } => None,
            Self::Dense { model, .. } => Some(model.features()),
        }
    }

    pub fn dimension(&self) -> usize {
        match self {
            Self::OneHot { visits, .. } => visits.len(),
            Self::Dense { model, .. } => model.ridge().dimension(),
        }
    }

    pub fn regulariser(&self) -> f64 {
        match self {
            Self::OneHot { regulariser, .. } => *regulariser,
            Self::Dense { model, .. } => model.ridge().regulariser(),
        }
    }

    #[inline]
    pub fn record(
        &mut self,
        shape: MdpShape,
        pair: usize,
        seen: &Transition,
        ForecastBuffers { weights, .. }: &mut ForecastBuffers,
    ) -> Result<()> {
        match self {
            Self::OneHot { visits, reward_sums, successors, .. } => {
                visits[pair] += 1.0;
                reward_sums[pair] += seen.reward;
                successors.record(pair, seen.next_state, shape.states());
            }
            Self::Dense { model, arrivals } => {
                model.update(pair, seen.reward)?;
                let dimension = model.ridge().dimension();
                weights.resize(dimension);
                model.features().copy_row(pair, weights);
                add_scaled(&mut arrivals[seen.next_state * dimension..][..dimension], 1.0, weights);
            }
        }
        Ok(())
    }

    /// Regresses the `values` of the next states: `φ'Λ⁻¹ Σ_i φ_i V(s'_i)` for every pair.
    pub fn forecast<'a>(
        &'a self,
        values: &[f64],
        known_rewards: Option<&'a [f64]>,
        with_squares: bool,
        ForecastBuffers { weights, rewards, futures, squares }: &'a mut ForecastBuffers,
    ) -> Forecast<'a> {
        let (rewards, squared_widths): (&[f64], &[f64]) = match self {
            Self::OneHot { regulariser, visits, reward_sums, successors } => {
                successors.totals(values, futures, squares);
                weights.resize(visits.len());
                weights.iter_mut().zip(visits).for_each(|(w, n)| *w = (n + regulariser).recip());
                rewards.assign(reward_sums);
                for totals in [&mut *rewards, futures, squares] {
                    totals.iter_mut().zip(weights.iter()).for_each(|(total, w)| *total *= w);
                }
                (rewards, weights)
            }
            Self::Dense { model, arrivals } => {
                let mut regress = |target: fn(f64) -> f64, out: &mut Padded| {
                    weights.resize(model.ridge().dimension());
                    weights.fill(0.0);
                    for (&value, arrivals) in values.iter().zip(arrivals.chunks(weights.len())) {
                        add_scaled(weights, target(value), arrivals);
                    }
                    model.ridge().solve_in_place(weights);
                    out.resize(model.features().arms());
                    model.features().products(weights, out);
                };
                regress(|value| value, futures);
                if with_squares {
                    regress(|value| value * value, squares);
                }
                (model.means(), model.variances())
            }
        };
        let (rewards, are_rewards_estimated) =
            (known_rewards.unwrap_or(rewards), known_rewards.is_none());
        Forecast { rewards, are_rewards_estimated, futures, squares, squared_widths }
    }

    /// Refuses a loaded model that does not fit the shape.
    #[cfg(feature = "serde")]
    pub fn check(&self, shape: MdpShape) -> Result<()> {
        match self {
            Self::OneHot { regulariser, visits, reward_sums, successors } => {
                check::positive("regulariser", *regulariser)?;
                for (name, totals) in [("visits", visits), ("the sums of rewards", reward_sums)] {
                    check::length(name, totals.len(), shape.pairs())?;
                    check::all_within(name, totals, 0.0..=crate::MAX_MAGNITUDE)?;
                }
                successors.check(shape.pairs(), shape.states())
            }
            Self::Dense { model, arrivals } => {
                check_features(model.features(), shape)?;
                let size = shape.states() * model.ridge().dimension();
                check::length("a step's model", arrivals.len(), size)?;
                check::all_finite("a step's model", arrivals)
            }
        }
    }
}

pub(super) fn check_rows(features: &Features, shape: MdpShape) -> Result<()> {
    if features.arms() != shape.pairs() {
        let expected = format_args!("{} (states × actions)", shape.pairs());
        return Err(Error::invalid("the number of rows of features", features.arms(), expected));
    }
    Ok(())
}

fn check_features(features: &Features, shape: MdpShape) -> Result<()> {
    check_rows(features, shape)?;
    let norm = features.largest_norm();
    if norm > 1.0 + 1e-9 {
        return Err(Error::invalid("the largest norm of the features", norm, "at most 1"));
    }
    Ok(())
}
