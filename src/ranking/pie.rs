use super::clicks;
use crate::math::Family;
use crate::model::{ArmStatistics, KlUcbRule, Time};
use crate::select::{CandidateTest, Candidates, TopList};
use crate::space::{PositionRewards, check_slots};
use crate::{Description, Origin, Policy, Result, check};
use rand::{Rng, RngExt};

/// PIE(ℓ), Parsimonious Item Exploration: it shows the best items so far, and tries at most one
/// other at a time.
///
/// The *leaders* `j_1, …, j_L` are the `L` items of largest mean, in decreasing order. The
/// *candidates* are the other items whose KL-UCB index reaches the last leader's mean:
///
/// ```text
/// N_i kl⁺(m_i, m_{j_L}) ≤ f(t)
/// ```
///
/// With probability ½, if there are candidates, a uniform one is inserted at the exploration slot
/// and `j_L` drops out. Otherwise the list is the leaders. Items of equal mean keep the order they
/// had. Unread items have mean 0 and come last, in random order.
///
/// **Default:** `f = ln t`. If the position rewards are constant, the first slot explores. Otherwise
/// the lowest one does that the leaders' means give a chance of `min(0.1, 5K/t)` of being read. That
/// is the last slot in the end, but not while it is read too seldom to learn from. With
/// [`theory`](Self::theory), the first slot attains the lower bound
/// [`bounds::ranking`](crate::bounds::ranking) for constant rewards, and the last where
/// `r(l) − r(l+1) ≥ r(L)` for every `l < L`. For other shapes no one slot need be optimal.
///
/// **Cost:** no root is solved. A round is `O(L + log K)`, plus `O(log K)` for each item that has
/// come close to being a candidate since it was last tested. Memory is `O(K)`.
///
/// **Reference:** Combes, Magureanu, Proutière and Laroche (2015), *Learning to rank: regret lower
/// bounds and efficient algorithms*, SIGMETRICS.
///
/// ```
/// use manyarms::{Policy, ranking::Pie, space::PositionRewards};
/// let mut policy = Pie::new(5, &PositionRewards::new([1.0, 0.5])?)?;
/// policy.update(&(), &vec![3, 1], &Some(1))?;
/// assert_eq!(policy.leaders(), [1, 3]);
/// # Ok::<(), manyarms::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pie {
    slots: usize,
    /// The slot that explores, or `None` if it is chosen by its chance of being read.
    slot: Option<usize>,
    rule: KlUcbRule,
    rounds: u64,
    statistics: ArmStatistics,
    /// Orders items of equal mean: one that has just risen to it is last, one that has fallen first.
    precedence: Vec<i64>,
    leaders: TopList,
    candidates: Candidates,
}

impl Pie {
    /// For a catalogue of `items`, and lists whose slots pay these rewards.
    pub fn new(items: usize, rewards: &PositionRewards) -> Result<Self> {
        let slots = check_slots(rewards.slots(), check::arms(items)?)?;
        Ok(Self {
            slots,
            slot: rewards.is_constant().then_some(0),
            rule: KlUcbRule::new(Family::Bernoulli),
            rounds: 0,
            statistics: ArmStatistics::new(items)?,
            precedence: vec![0; items],
            leaders: TopList::new(items, slots),
            candidates: Candidates::new(items),
        })
    }

    /// Always explores in this slot, counted from 0: the paper's PIE(ℓ) is `with_slot(ℓ − 1)`.
    pub fn with_slot(self, slot: usize) -> Result<Self> {
        Ok(Self { slot: Some(check::index("the exploration slot", slot, self.slots)?), ..self })
    }

    /// Takes `f = ln t + 4 ln ln t`, and the last slot unless one is fixed, as the proof of
    /// optimality does. The weight 4 has not been checked against the paper.
    pub fn theory(self) -> Result<Self> {
        let slot = self.slot.or(Some(self.slots - 1));
        Ok(Self { slot, rule: self.rule.with_log_log(4.0)?, ..self })
    }

    /// The slot that explores now, counted from 0.
    #[inline]
    pub fn slot(&self) -> usize {
        self.slot.unwrap_or_else(|| {
            let least = (5.0 * self.statistics.arms() as f64 / (self.rounds as f64 + 1.0)).min(0.1);
            let mut passed = 1.0;
            let last_read = self.leaders().iter().position(|&leader| {
                passed *= 1.0 - self.statistics.mean(leader);
                passed < least
            });
            last_read.unwrap_or(self.slots - 1)
        })
    }

    /// Each item's readings and clicks.
    pub fn statistics(&self) -> &ArmStatistics {
        &self.statistics
    }

    /// The items of largest mean, best first: a whole list, once that many have been read.
    pub fn leaders(&self) -> &[usize] {
        self.leaders.list()
    }

    /// The items that may be explored now, found in `O(K)`.
    pub fn candidates(&self) -> Vec<usize> {
        let test = self.candidate_test();
        (0..self.statistics.arms()).filter(|&item| self.is_candidate(item, test)).collect()
    }

    fn is_candidate(&self, item: usize, test: CandidateTest) -> bool {
        alarm(&self.statistics, &self.leaders, test, item).is_none()
    }

    /// The test that a candidate passes in this round.
    #[inline]
    fn candidate_test(&self) -> CandidateTest {
        let last = self.leaders().get(self.slots - 1);
        let time = Time::new(self.rounds as f64 + 1.0, self.statistics.arms());
        CandidateTest {
            mean: last.map_or(0.0, |&j| self.statistics.mean(j)),
            budget: self.rule.threshold(time),
        }
    }

    /// A choice while there are too few leaders, when all other items are unread and so alike.
    #[cold]
    fn select_unread(&self, rng: &mut dyn Rng) -> Vec<usize> {
        let (items, mut list) = (self.statistics.arms(), self.leaders().to_vec());
        let drawn = rand::seq::index::sample(rng, items, items.min(self.slots + 1));
        list.extend(drawn.into_iter().filter(|&item| !self.leaders.contains(item)));
        if items > self.slots && rng.random() {
            list[self.slot()..=self.slots].rotate_right(1);
        }
        list.truncate(self.slots);
        list
    }
}

/// `None` for a candidate. For any other item, the alarm at which it must be tested again. A leader
/// needs none, since it is woken when it drops off the list.
#[inline]
fn alarm(
    statistics: &ArmStatistics,
    leaders: &TopList,
    test: CandidateTest,
    item: usize,
) -> Option<CandidateTest> {
    if leaders.contains(item) {
        return Some(CandidateTest::NEVER);
    }
    test.alarm(statistics.mean(item), statistics.count(item))
}

impl Policy for Pie {
    type Context = ();
    type Action = Vec<usize>;
    type Feedback = Option<usize>;

    fn select(&mut self, _: &(), rng: &mut dyn Rng) -> Result<Vec<usize>> {
        if self.leaders().len() < self.slots {
            return Ok(self.select_unread(rng));
        }
        let mut list = self.leaders().to_vec();
        if self.statistics.arms() > self.slots && rng.random() {
            let test = self.candidate_test();
            let alarm = |item| alarm(&self.statistics, &self.leaders, test, item);
            if let Some(candidate) = self.candidates.draw(test, alarm, rng) {
                list.pop();
                list.insert(self.slot(), candidate);
            }
        }
        Ok(list)
    }

    #[inline]
    fn validate(&self, _: &(), list: &Vec<usize>, click: &Option<usize>) -> Result<()> {
        clicks::check(list, *click, self.slots, self.statistics.arms())
    }

    fn update(&mut self, _: &(), list: &Vec<usize>, click: &Option<usize>) -> Result<()> {
        self.validate(&(), list, click)?;
        let read = clicks::read(list, *click);
        for (item, reward) in clicks::rewards(read, *click) {
            let (before, first) = (self.statistics.mean(item), self.statistics.count(item) == 0.0);
            self.statistics.record(item, reward)?;
            if reward != before || first {
                let now = self.statistics.rounds() as i64;
                self.precedence[item] = if reward < before { now } else { -now };
            }
        }
        let key = |item: usize| (self.statistics.mean(item), self.precedence[item]);
        self.leaders.update(read, key, |item| self.candidates.wake(item));
        self.rounds = self.rounds.saturating_add(1);
        Ok(())
    }

    /// Known once a whole list of items has been read. It may have to count the candidates.
    fn probability(&self, _: &(), list: &Vec<usize>) -> Option<f64> {
        self.validate(&(), list, &None).ok()?;
        let leaders = self.leaders().get(..self.slots)?;
        let test = self.candidate_test();
        let count =
            |enough| self.candidates.count(test, |item| self.is_candidate(item, test), enough);
        if list == leaders {
            return Some(if count(1) > 0 { 0.5 } else { 1.0 });
        }
        let slot = self.slot();
        let explores = list[..slot] == leaders[..slot]
            && list[slot + 1..] == leaders[slot..self.slots - 1]
            && self.is_candidate(list[slot], test);
        Some(if explores { 0.5 / count(usize::MAX) as f64 } else { 0.0 })
    }

    fn describe(&self) -> Description {
        let is_theory = self.rule != KlUcbRule::new(Family::Bernoulli);
        let slot = self.slot.map_or("learnt".into(), |slot| slot.to_string());
        Description::new("PIE", Origin::of(is_theory, self.slot.unwrap_or(0) == 0))
            .with("slot", slot)
            .with("f", if is_theory { "ln t + 4 ln ln t" } else { "ln t" })
    }
}

saved! {
    Pie as "Pie" {
        slots: usize, slot: Option<usize>, rule: KlUcbRule, rounds: u64,
        statistics: ArmStatistics, precedence: Vec<i64>
    }
    carrying { candidates }
    restore {
        let items = statistics.arms();
        let rewards = PositionRewards::constant(check_slots(slots, items)?)?;
        let mut fresh = Self::new(items, &rewards)?.with_slot(slot.unwrap_or(0))?;
        crate::model::Statistics::check_support(&statistics, 0.0..=1.0)?;
        check::length("precedence", precedence.len(), items)?;
        let read: Vec<_> = (0..items).filter(|&item| statistics.count(item) > 0.0).collect();
        fresh.leaders.update(&read, |item| (statistics.mean(item), precedence[item]), drop);
        Ok(Self { slot, rule, rounds, statistics, precedence, ..fresh })
    }
}
