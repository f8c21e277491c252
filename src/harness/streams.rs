//! The random streams of a run. Each depends on nothing but the seed, the run and its role.

use crate::math::SplitMix;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

/// What a random stream is for.
pub(super) enum Role {
    Contexts = 0,
    Rewards = 1,
    Choices = 2,
    #[cfg(feature = "harness")]
    Instance = 3,
    ArmRewards = 4,
}

#[inline]
fn role_seed(seed: u64, run: usize, role: Role) -> u64 {
    [seed, run as u64, role as u64].into_iter().fold(0, mix)
}

/// The stream of one role in one run.
#[inline]
pub(super) fn stream(seed: u64, run: usize, role: Role) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(role_seed(seed, run, role))
}

/// Hashes one more word into `state`, by a step of SplitMix64.
#[inline]
pub(super) fn mix(state: u64, word: u64) -> u64 {
    SplitMix(state ^ word).next_u64()
}

/// A stream of rewards for each arm, so that an arm's `n`-th reward does not depend on who plays it, or when.
pub(super) struct ArmStreams {
    seed: u64,
    /// One for each arm up to the highest that has been played.
    streams: Vec<SplitMix>,
}

impl ArmStreams {
    #[inline]
    pub fn new(seed: u64, run: usize) -> Self {
        Self { seed: role_seed(seed, run, Role::ArmRewards), streams: Vec::new() }
    }

    #[inline(always)]
    pub fn of(&mut self, arm: usize) -> &mut SplitMix {
        if arm >= self.streams.len() {
            self.extend_to(arm);
        }
        &mut self.streams[arm]
    }

    #[cold]
    fn extend_to(&mut self, arm: usize) {
        let new = self.streams.len()..(arm + 1).next_multiple_of(16);
        self.streams.extend(new.map(|arm| SplitMix(mix(self.seed, arm as u64))));
    }
}
