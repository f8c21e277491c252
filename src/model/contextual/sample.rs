//! A bounded sample of the observations.

use crate::math::SplitMix;
use rand::Rng;

/// One round's data, in the user's units.
#[derive(Clone, Copy)]
pub(super) struct SampledRound<'a> {
    pub context: &'a [f64],
    pub arm: usize,
    pub reward: f64,
}

/// Every observation until it is full, and then a uniform sample of them.
#[derive(Clone, Debug)]
pub(super) struct Sample {
    dimension: usize,
    capacity: usize,
    rounds: u64,
    /// The contexts, one after another.
    contexts: Vec<f64>,
    /// The arm and the reward that go with each.
    outcomes: Vec<(usize, f64)>,
}

impl Sample {
    pub fn new(dimension: usize, capacity: usize) -> Self {
        Self { dimension, capacity, rounds: 0, contexts: Vec::new(), outcomes: Vec::new() }
    }

    /// The number of observations that were offered.
    #[inline]
    pub fn rounds(&self) -> u64 {
        self.rounds
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.outcomes.len() == self.capacity
    }

    pub fn observations(&self) -> impl DoubleEndedIterator<Item = SampledRound<'_>> {
        let pairs = self.contexts.chunks_exact(self.dimension).zip(&self.outcomes);
        pairs.map(|(context, &(arm, reward))| SampledRound { context, arm, reward })
    }

    /// Offers an observation, which is sure to be kept if it `is_needed`.
    #[inline]
    pub fn offer(&mut self, SampledRound { context, arm, reward }: SampledRound, is_needed: bool) {
        self.rounds = self.rounds.saturating_add(1);
        if !self.is_full() {
            self.contexts.extend_from_slice(context);
            return self.outcomes.push((arm, reward));
        }
        // Reservoir sampling, with a hash of the round for its random number.
        let slots = if is_needed { self.capacity as u64 } else { self.rounds };
        let slot = (u128::from(SplitMix(self.rounds).next_u64()) * u128::from(slots)) >> 64;
        if slot < self.capacity as u128 {
            let slot = slot as usize;
            self.contexts[slot * self.dimension..][..self.dimension].copy_from_slice(context);
            self.outcomes[slot] = (arm, reward);
        }
    }

    /// The length of a context.
    #[cfg(feature = "serde")]
    pub fn dimension(&self) -> usize {
        self.dimension
    }
}

saved! {
    Sample as "ContextSample" {
        dimension: usize, capacity: usize, rounds: u64, contexts: Vec<f64>, outcomes: Vec<(usize, f64)>
    }
    restore {
        use crate::check;
        check::count("dimension", dimension, 1..=crate::MAX_TABLE)?;
        check::count("the sample's capacity", capacity, outcomes.len().max(1)..=crate::MAX_TABLE)?;
        check::length("the sample's contexts", contexts.len(), check::table("the sample", outcomes.len(), dimension)?)?;
        Ok(Self { dimension, capacity, rounds, contexts, outcomes })
    }
}
