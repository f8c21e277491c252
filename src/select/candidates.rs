//! A uniform draw from the items whose KL-UCB index reaches a given mean, without testing every item.
//!
//! Such items are PIE's *candidates*. An item that fails the test is put to *sleep* with an *alarm*: an
//! easier test that it still fails. The alarm *rings*, and the item wakes, once the real test has a lower
//! mean or a budget as large. So every candidate is awake, and drawing among the awake items until one
//! passes is a uniform draw from the candidates.

use super::uniform_index;
use crate::math::{Family, Subset};
use crate::model::Arm;
use rand::Rng;

/// The number of children of a node in the tree of alarms.
const FAN: usize = 8;

#[inline]
fn children(node: usize) -> std::ops::Range<usize> {
    FAN * node + 1..FAN * (node + 1) + 1
}

/// An item with `N` readings of mean `m` passes this test if `N kl⁺(m, mean) + handicap ≤ budget`.
/// Its handicap changes only when it is read.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct CandidateTest {
    pub mean: f64,
    pub budget: f64,
}

impl CandidateTest {
    /// The alarm that never rings.
    pub const NEVER: Self = Self { mean: f64::NEG_INFINITY, budget: f64::INFINITY };

    /// `None` for an item that passes. For any other, an easier test that it still fails.
    #[inline]
    pub fn alarm(self, Arm { count, mean, .. }: Arm, handicap: f64) -> Option<Self> {
        if count == 0.0 {
            return None;
        }
        let slack = count * Family::Bernoulli.kl_plus(mean, self.mean) + handicap - self.budget;
        if slack <= 0.0 {
            return None;
        }
        // Half of the slack goes to a larger budget, and half to a lower mean. The divergence is convex,
        // so it falls no faster than its tangent.
        let slope = count * Family::Bernoulli.kl_plus_slope(mean, self.mean);
        let drop = if slack.is_finite() && slope > 0.0 { 0.5 * slack / slope } else { 0.0 };
        Some(Self { mean: self.mean - drop, budget: self.budget + 0.5 * slack })
    }

    /// Whether this test may be easier than the alarm.
    #[inline]
    fn rings(self, alarm: Self) -> bool {
        (self.mean < alarm.mean) | (self.budget >= alarm.budget)
    }

    /// The alarm that rings when either does.
    #[inline]
    fn either(self, other: Self) -> Self {
        Self {
            mean: if other.mean > self.mean { other.mean } else { self.mean },
            budget: if other.budget < self.budget { other.budget } else { self.budget },
        }
    }
}

/// The awake items, and the alarms of the sleeping ones.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Candidates {
    awake: Subset,
    /// A tree whose leaves are the items' alarms. A node rings whenever one of its [`children`] does.
    alarms: Vec<CandidateTest>,
    /// The node of item 0.
    first_leaf: usize,
}

impl Candidates {
    pub fn new(items: usize) -> Self {
        let first_leaf = (items - 1).div_ceil(FAN - 1);
        Self {
            awake: Subset::new(items, |_| true),
            alarms: vec![CandidateTest::NEVER; FAN * first_leaf + 1],
            first_leaf,
        }
    }

    /// A uniform draw among the items for which `alarm` gives `None` under this `test`.
    #[inline]
    pub fn draw(
        &mut self,
        test: CandidateTest,
        alarm: impl Fn(usize) -> Option<CandidateTest>,
        rng: &mut dyn Rng,
    ) -> Option<usize> {
        if test.rings(self.alarms[0]) {
            self.ring(0, test);
        }
        while let awake @ [_, ..] = self.awake.members() {
            let item = awake[uniform_index(awake.len(), rng)] as usize;
            let Some(alarm) = alarm(item) else { return Some(item) };
            self.sleep(item, alarm);
        }
        None
    }

    /// The number of items that `pass` this `test`. It may stop counting once it has `enough`.
    pub fn count(&self, test: CandidateTest, pass: impl Fn(usize) -> bool, enough: usize) -> usize {
        let awake = self.awake.members().iter().filter(|&&item| pass(item as usize));
        match awake.take(enough).count() {
            found if found < enough => found + self.count_ringing(0, test, &pass),
            found => found,
        }
    }

    fn count_ringing(
        &self,
        node: usize,
        test: CandidateTest,
        pass: &impl Fn(usize) -> bool,
    ) -> usize {
        match node.checked_sub(self.first_leaf) {
            _ if !test.rings(self.alarms[node]) => 0,
            Some(item) => usize::from(pass(item)),
            None => children(node).map(|child| self.count_ringing(child, test, pass)).sum(),
        }
    }

    /// Wakes an item. The caller must do so whenever the item's statistics or its eligibility change.
    #[inline]
    pub fn wake(&mut self, item: usize) {
        self.alarms[self.first_leaf + item] = CandidateTest::NEVER;
        self.awake.set(item, true);
    }

    #[inline]
    fn sleep(&mut self, item: usize, alarm: CandidateTest) {
        self.awake.set(item, false);
        let mut node = self.first_leaf + item;
        self.alarms[node] = alarm;
        while node > 0 {
            node = (node - 1) / FAN;
            self.alarms[node] = self.alarms[node].either(alarm);
        }
    }

    /// Wakes the items under `node` whose alarms ring.
    fn ring(&mut self, node: usize, test: CandidateTest) {
        if node >= self.first_leaf {
            return self.wake(node - self.first_leaf);
        }
        let mut earliest = CandidateTest::NEVER;
        for child in children(node) {
            if test.rings(self.alarms[child]) {
                self.ring(child, test);
            }
            earliest = earliest.either(self.alarms[child]);
        }
        self.alarms[node] = earliest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    #[test]
    fn draws_and_counts_exactly_the_items_that_pass() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        for items in [1, 2, 8, 9, 70] {
            let (mut candidates, mut seen) = (Candidates::new(items), vec![(0.0, 0.0); items]);
            let mut test = CandidateTest { mean: 0.6, budget: 2.0 };
            for _ in 0..400 {
                let item = rng.random_range(0..items);
                seen[item] = (rng.random_range(0.0..0.7), f64::from(rng.random_range(1..200)));
                candidates.wake(item);
                test.mean = (test.mean + rng.random_range(-0.05..0.05)).clamp(0.3, 1.0);
                test.budget = (test.budget + rng.random_range(-0.5..0.6)).max(0.1);
                let passes = |item: usize| {
                    let (mean, count) = seen[item];
                    count == 0.0
                        || count * Family::Bernoulli.kl_plus(mean, test.mean) <= test.budget
                };
                let passing = (0..items).filter(|&item| passes(item)).count();
                assert_eq!(candidates.count(test, passes, usize::MAX), passing);
                assert_eq!(candidates.count(test, passes, 1) > 0, passing > 0);
                let arm =
                    |item: usize| Arm { mean: seen[item].0, count: seen[item].1, variance: 0.0 };
                let drawn = candidates.draw(test, |item| test.alarm(arm(item), 0.0), rng);
                assert!(drawn.map_or(passing == 0, passes));
                assert!((0..items).all(|item| !passes(item) || candidates.awake.contains(item)));
            }
        }
    }

    #[test]
    fn an_alarm_is_an_easier_test_that_the_item_still_fails() {
        // 100 kl(0.2, 0.5) = 19.2745, and its slope in the second mean is 120.
        let item = Arm { count: 100.0, mean: 0.2, variance: 0.0 };
        let alarm = CandidateTest { mean: 0.5, budget: 3.0 }.alarm(item, 0.0).unwrap();
        assert!((alarm.budget - 11.1372).abs() < 1e-4 && (alarm.mean - 0.43219).abs() < 1e-5);
        assert!(alarm.alarm(item, 0.0).is_some());
    }
}
