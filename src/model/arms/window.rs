//! The last few rewards, totalled by arm.

use super::recent::RecentTotals;
use crate::{MAX_TABLE, Result, check};
use std::ops::RangeInclusive;

/// A queue of rewards made of two stacks, so that a total is never found by subtracting: no
/// round-off outlives the window, and a mean cannot leave the range of its rewards.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Window {
    arms: usize,
    pub span: usize,
    /// Arms and rewards, the oldest last.
    older: Vec<(usize, f64)>,
    /// Arms and rewards, the newest last.
    newer: Vec<(usize, f64)>,
    /// For each older reward, what its arm's older tally becomes once it is dropped.
    remainders: Vec<RecentTotals>,
    /// Each arm's rewards in the older stack, and in the newer one.
    tallies: Vec<(RecentTotals, RecentTotals)>,
}

impl Window {
    pub fn new(arms: usize, span: usize) -> Result<Self> {
        check::count("window", span, 1..=MAX_TABLE / 2)?;
        let tallies = vec![Default::default(); check::arms(arms)?];
        Ok(Self {
            arms,
            span,
            older: Vec::new(),
            newer: Vec::new(),
            remainders: Vec::new(),
            tallies,
        })
    }

    #[inline]
    pub fn arms(&self) -> usize {
        self.arms
    }

    pub fn add_arm(&mut self) {
        self.arms += 1;
        self.tallies.push(Default::default());
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.older.len() + self.newer.len()
    }

    #[inline(always)]
    pub fn tally(&self, arm: usize) -> RecentTotals {
        let (older, newer) = self.tallies[arm];
        older.and(newer)
    }

    /// Fails unless every reward lies in `support`.
    pub fn check_support(&self, support: RangeInclusive<f64>) -> Result<()> {
        let mut rewards = self.older.iter().chain(&self.newer);
        rewards
            .try_for_each(|&(_, reward)| check::within("reward", reward, support.clone()).map(drop))
    }

    /// Adds a reward. If that pushes one out, returns its arm.
    #[inline]
    pub fn push(&mut self, arm: usize, reward: f64) -> Option<usize> {
        let dropped = if self.len() == self.span { self.pop() } else { None };
        self.newer.push((arm, reward));
        self.tallies[arm].1 = self.tallies[arm].1.and(RecentTotals::of(reward, 1.0));
        dropped
    }

    #[inline]
    fn pop(&mut self) -> Option<usize> {
        if self.older.is_empty() {
            self.turn_over();
        }
        let (arm, _) = self.older.pop()?;
        self.tallies[arm].0 = self.remainders.pop()?;
        Some(arm)
    }

    /// Moves all the newer rewards to the older stack.
    fn turn_over(&mut self) {
        while let Some((arm, reward)) = self.newer.pop() {
            let (older, _) = self.tallies[arm];
            self.older.push((arm, reward));
            self.remainders.push(older);
            self.tallies[arm] = (older.and(RecentTotals::of(reward, 1.0)), RecentTotals::default());
        }
    }
}

saved! {
    Window as "Window" { arms: usize, span: usize, older: Vec<(usize, f64)>, newer: Vec<(usize, f64)> }
    restore {
        let mut window = Self::new(arms, span)?;
        check::count("the number of rewards", older.len() + newer.len(), 0..=span)?;
        for &(arm, reward) in older.iter().chain(&newer) {
            check::index("arm", arm, arms)?;
            check::finite("reward", reward)?;
        }
        for &(arm, reward) in older.iter().rev() {
            window.push(arm, reward);
        }
        window.turn_over();
        for (arm, reward) in newer {
            window.push(arm, reward);
        }
        Ok(window)
    }
}
