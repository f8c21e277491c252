//! The few rewards that are kept from a default's models, because they may be outliers.

use std::mem::swap;
use std::ops::RangeInclusive;

/// A reward is a suspect if it exceeds those learnt by more than this many times their range. It is no
/// round number, so that round-off does not decide for rewards that come in steps.
const FENCE: f64 = 1.234;

/// No more suspects are held. If they keep coming, they are part of the noise.
const MOST_SUSPECTS: usize = 2;

/// One update, in the form that a model learns it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Observation {
    pub arm: Option<usize>,
    pub features: Vec<f64>,
    pub reward: f64,
}

impl Observation {
    pub fn blank(dimension: usize) -> Self {
        Self { arm: None, features: vec![0.0; dimension], reward: 0.0 }
    }
}

/// The observations that the models have not been given.
///
/// Least squares never forgets an outlier. A low one can rule out the best arm, and one of either sign makes
/// the noise look large. An arm whose reward is held keeps its width, and so is tried again.
///
/// The argument `learnt` is the range of the rewards that the models do have, if there are any.
#[derive(Clone, Debug)]
pub(super) struct Withheld {
    /// The lowest reward so far, however ordinary it looks. It is held until a lower one comes.
    pub lowest: Option<Observation>,
    /// The first `count` are the suspects. Observations are swapped in and out, so that no round allocates.
    slots: [Observation; MOST_SUSPECTS + 1],
    count: usize,
}

impl Withheld {
    pub fn new(dimension: usize) -> Self {
        Self {
            lowest: None,
            slots: std::array::from_fn(|_| Observation::blank(dimension)),
            count: 0,
        }
    }

    /// What a saved file held, for features of this dimension.
    #[cfg(feature = "serde")]
    pub fn restored(
        dimension: usize,
        lowest: Option<Observation>,
        suspects: Vec<Observation>,
    ) -> crate::Result<Self> {
        use crate::check;
        let count =
            check::count("the number of suspect rewards", suspects.len(), 0..=MOST_SUSPECTS)?;
        let mut withheld = Self { lowest, count, ..Self::new(dimension) };
        withheld.slots[..count].clone_from_slice(&suspects);
        for held in withheld.all() {
            check::length("the features of a withheld reward", held.features.len(), dimension)?;
            check::all_finite("the features of a withheld reward", &held.features)?;
        }
        Ok(withheld)
    }

    /// Rewards far above those learnt, from the highest down. Each is held until the others come near it.
    #[inline]
    pub fn suspects(&self) -> &[Observation] {
        &self.slots[..self.count]
    }

    pub fn all(&self) -> impl Iterator<Item = &Observation> {
        self.lowest.iter().chain(self.suspects())
    }

    /// Whether `latest` is left with an observation to learn: itself, or the lowest one that it displaces.
    #[inline]
    pub fn screen(
        &mut self,
        latest: &mut Observation,
        learnt: Option<RangeInclusive<f64>>,
    ) -> bool {
        match &mut self.lowest {
            Some(lowest) if latest.reward < lowest.reward => swap(lowest, latest),
            Some(_) => (),
            None => {
                self.lowest = Some(latest.clone());
                return false;
            }
        }
        if is_plausible(latest.reward, &learnt) {
            return true;
        }
        // Every slot is taken only if a model has refused what was to be released.
        self.count = self.count.min(MOST_SUSPECTS) + 1;
        swap(&mut self.slots[self.count - 1], latest);
        self.slots[..self.count].sort_by(|a, b| b.reward.total_cmp(&a.reward));
        false
    }

    /// Moves the lowest suspect into `out`, if it has become plausible or there are too many.
    ///
    /// Until the rewards have a range only one is held. The first to be learnt is thus the median of three.
    #[inline]
    pub fn release(&mut self, out: &mut Observation, learnt: Option<RangeInclusive<f64>>) -> bool {
        let Some(held) = self.suspects().last() else { return false };
        let has_range = learnt.as_ref().is_some_and(|range| range.start() < range.end());
        let room = if has_range { MOST_SUSPECTS } else { 1 };
        let is_due = self.count > room || is_plausible(held.reward, &learnt);
        if is_due {
            self.count -= 1;
            swap(&mut self.slots[self.count], out);
        }
        is_due
    }
}

#[inline]
fn is_plausible(reward: f64, learnt: &Option<RangeInclusive<f64>>) -> bool {
    learnt
        .as_ref()
        .is_some_and(|range| reward - range.end() <= FENCE * (range.end() - range.start()))
}
