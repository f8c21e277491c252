//! The arms of largest estimated mean.

use super::{MaxTree, uniform_index};
use crate::math::{tie_floor, vector::largest};
use rand::Rng;

/// What a NaN from a user's structure is taken for, so that it ranks last until `select` reports it.
const LEAST_MEAN: f64 = -1e300;

/// The *leaders*: of the arms whose means tie with the largest, those of fewest plays.
///
/// A change to one arm costs `O(log K)`, or `O(1)` if that arm led alone and still does. A tree cannot
/// order means that tie but are not equal, so while there are such the arms are scanned.
#[derive(Clone, Debug)]
pub(crate) struct Leaders {
    /// Each arm's mean and negated count.
    tree: MaxTree<(f64, f64)>,
    /// The two largest distinct means below each node of a tree laid out as that one.
    top_means: Vec<[f64; 2]>,
    /// The mean that an unplayed arm is taken to have.
    unplayed_mean: f64,
    standing: Standing,
    /// The leaders, if they were found by a scan.
    listed: Vec<usize>,
}

/// Where the leaders are to be read, and which keys of the trees are out of date.
#[derive(Clone, Copy, Debug)]
enum Standing {
    /// One played arm is ahead of the `next` mean. Only its own key may be out of date.
    Alone { arm: usize, next: f64 },
    /// The leaders are the arms with the tree's largest key.
    InTree { tied: bool },
    /// The leaders are listed. If the trees are `stale`, any key may be out of date.
    Listed { tied: bool, unplayed: bool, stale: bool },
}

impl Leaders {
    /// With `first_pass`, the unplayed arms lead while there are any. Without it, they come last.
    pub fn new(means: &[f64], counts: &[f64], first_pass: bool) -> Self {
        let mut leaders = Self {
            tree: MaxTree::new(counts.len(), |_| (0.0, 0.0)),
            top_means: vec![[f64::NEG_INFINITY; 2]; 2 * counts.len()],
            unplayed_mean: if first_pass { f64::INFINITY } else { f64::NEG_INFINITY },
            standing: Standing::Listed { tied: false, unplayed: true, stale: true },
            listed: Vec::with_capacity(counts.len()),
        };
        leaders.set(0, means, counts);
        leaders
    }

    /// Follows a change to any number of arms, in `O(K)`.
    pub fn set_all(&mut self, means: &[f64], counts: &[f64]) {
        self.scan(means, counts, true);
    }

    /// Follows a change to one arm.
    #[inline]
    pub fn set(&mut self, changed: usize, means: &[f64], counts: &[f64]) {
        match self.standing {
            Standing::Alone { arm, next } if arm == changed && tie_floor(means[arm]) > next => {
                return;
            }
            Standing::Alone { arm, .. } if arm != changed => self.enter(arm, means, counts),
            Standing::Listed { stale: true, .. } => {
                (0..counts.len()).for_each(|arm| self.enter(arm, means, counts));
            }
            _ => {}
        }
        self.enter(changed, means, counts);
        let [best, next] = self.top_means[1];
        if next >= tie_floor(best) {
            return self.scan(means, counts, false);
        }
        let tied = self.tree.ties() > 1 || self.tree.runner_up().is_some_and(|key| key.0 == best);
        self.standing = match tied || best.is_infinite() {
            true => Standing::InTree { tied },
            false => Standing::Alone { arm: self.tree.nth(0), next },
        };
    }

    /// Brings an arm's key up to date in both trees.
    #[inline]
    fn enter(&mut self, arm: usize, means: &[f64], counts: &[f64]) {
        let key = key(means[arm], counts[arm], self.unplayed_mean);
        self.tree.set(arm, key);
        let (mut node, mut top) = (counts.len() + arm, [key.0, f64::NEG_INFINITY]);
        while node > 0 && std::mem::replace(&mut self.top_means[node], top) != top {
            let other = self.top_means[node ^ 1];
            let best = top[0].max(other[0]);
            let below = |[first, second]: [f64; 2]| if first < best { first } else { second };
            (node, top) = (node / 2, [best, below(top).max(below(other))]);
        }
    }

    fn scan(&mut self, means: &[f64], counts: &[f64], stale: bool) {
        let mean = |arm: usize| key(means[arm], counts[arm], self.unplayed_mean).0;
        let (arms, best) = (0..counts.len(), largest(means));
        self.listed.clear();
        // In the usual case the keys are the means themselves, which can be read faster.
        if best > LEAST_MEAN && !counts.contains(&0.0) {
            let floor = tie_floor(best);
            self.listed
                .extend((0..).zip(means).filter(|(_, mean)| **mean >= floor).map(|(arm, _)| arm));
        } else {
            let floor = tie_floor(arms.clone().map(mean).fold(f64::NEG_INFINITY, f64::max));
            self.listed.extend(arms.filter(|&arm| mean(arm) >= floor));
        }
        let tied = self.listed.len() > 1;
        let fewest = self.listed.iter().fold(f64::INFINITY, |fewest, &arm| fewest.min(counts[arm]));
        self.listed.retain(|&arm| counts[arm] == fewest);
        self.standing = Standing::Listed { tied, unplayed: fewest == 0.0, stale };
    }

    /// The number of leaders, at least 1.
    #[inline]
    pub fn count(&self) -> usize {
        match self.standing {
            Standing::Listed { .. } => self.listed.len(),
            _ => self.tree.ties(),
        }
    }

    /// Whether the leaders have yet to be played.
    #[inline]
    pub fn unplayed(&self) -> bool {
        match self.standing {
            Standing::Listed { unplayed, .. } => unplayed,
            _ => self.tree.max().1 == 0.0,
        }
    }

    /// Whether several arms tie for the largest mean, whatever their counts.
    #[inline]
    pub fn tied(&self) -> bool {
        match self.standing {
            Standing::Alone { .. } => false,
            Standing::InTree { tied } | Standing::Listed { tied, .. } => tied,
        }
    }

    /// The leader, if it has been played and no other arm's mean ties with its own.
    #[inline]
    pub fn sole(&self) -> Option<usize> {
        (!self.unplayed() && !self.tied()).then(|| self.nth(0))
    }

    #[inline]
    pub fn contains(&self, arm: usize) -> bool {
        match self.standing {
            Standing::Listed { .. } => self.listed.binary_search(&arm).is_ok(),
            _ => self.tree.key(arm) == self.tree.max(),
        }
    }

    /// One of the leaders, for `n` below their [`count`](Self::count).
    #[inline]
    pub fn nth(&self, n: usize) -> usize {
        match self.standing {
            Standing::Listed { .. } => self.listed[n],
            _ => self.tree.nth(n),
        }
    }

    #[inline]
    pub fn draw(&self, rng: &mut dyn Rng) -> usize {
        match self.standing {
            Standing::Listed { .. } => self.listed[uniform_index(self.listed.len(), rng)],
            _ => self.tree.draw(rng),
        }
    }
}

#[inline]
fn key(mean: f64, count: f64, unplayed_mean: f64) -> (f64, f64) {
    (if count > 0.0 { mean.max(LEAST_MEAN) } else { unplayed_mean }, -count)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    #[test]
    fn the_leaders_are_the_least_played_of_the_best() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        for (arms, first_pass) in (1..8).flat_map(|arms| [(arms, true), (arms, false)]) {
            let (mut means, mut counts) = (vec![0.0; arms], vec![0.0; arms]);
            let mut leaders = Leaders::new(&means, &counts, first_pass);
            for step in 0..200 {
                let mut best: Vec<usize> = (0..arms).collect();
                if best.iter().any(|&arm| (counts[arm] == 0.0) == first_pass) {
                    best.retain(|&arm| (counts[arm] == 0.0) == first_pass);
                }
                let largest = best.iter().map(|&arm| means[arm]).fold(f64::MIN, f64::max);
                best.retain(|&arm| largest - means[arm] < 1e-12);
                let fewest = best.iter().map(|&arm| counts[arm]).fold(f64::MAX, f64::min);
                assert_eq!((leaders.tied(), leaders.unplayed()), (best.len() > 1, fewest == 0.0));
                assert_eq!(leaders.sole(), (best.len() == 1 && fewest > 0.0).then_some(best[0]));
                best.retain(|&arm| counts[arm] == fewest);
                let mut listed: Vec<_> = (0..leaders.count()).map(|n| leaders.nth(n)).collect();
                listed.sort_unstable();
                assert_eq!(listed, best);
                assert!((0..arms).filter(|&arm| leaders.contains(arm)).eq(listed));
                assert!(best.contains(&leaders.draw(rng)));

                let arm = rng.random_range(0..arms);
                // The last three form a chain: each ties with the next, but the ends do not tie.
                let levels = [-1.0, 0.0, 1.0, 1.0 + 0.7e-12, 1.0 + 1.4e-12];
                means[arm] = levels[rng.random_range(0..levels.len())];
                counts[arm] = f64::from(rng.random_range(1..3));
                match step % 9 {
                    0 => leaders.set_all(&means, &counts),
                    _ => leaders.set(arm, &means, &counts),
                }
            }
        }
    }
}
