//! The few items of largest key, kept in order as the keys change.

use super::MaxTree;
use crate::math::tie_floor;

/// An item's mean, and then a precedence that orders means that tie.
pub(crate) type RankKey = (f64, i64);

/// The key of an item that is not competing for a place: it has one, or it has no key yet.
const ABSENT: RankKey = (f64::NEG_INFINITY, 0);

/// Whether the first key comes before the second. Means that are equal but for round-off tie.
#[inline(always)]
fn outranks(key: RankKey, other: RankKey) -> bool {
    key.0 >= tie_floor(other.0) && (other.0 < tie_floor(key.0) || key.1 > other.1)
}

/// The best items in a sorted list, with the others in a [`MaxTree`] that shows the best of them.
///
/// It is for a list that changes little from round to round and whose ties are settled by the keys.
/// [`top_k`](super::top_k) makes a list afresh, and breaks ties at random.
#[derive(Clone, Debug)]
pub(crate) struct TopList {
    slots: usize,
    list: Vec<usize>,
    listed: Vec<bool>,
    others: MaxTree<RankKey>,
}

impl TopList {
    /// An empty list. An item takes part from the first time that its key is reported as changed.
    pub fn new(items: usize, slots: usize) -> Self {
        let (list, listed) = (Vec::with_capacity(slots), vec![false; items]);
        Self { slots, list, listed, others: MaxTree::new(items, |_| ABSENT) }
    }

    /// The listed items, best first.
    #[inline]
    pub fn list(&self) -> &[usize] {
        &self.list
    }

    #[inline]
    pub fn contains(&self, item: usize) -> bool {
        self.listed[item]
    }

    /// Restores the order after the keys of `changed` have moved. It passes to `unlisted` each changed
    /// item that was not on the list, and each item that drops off it.
    #[inline]
    pub fn update(
        &mut self,
        changed: &[usize],
        key: impl Fn(usize) -> RankKey + Copy,
        mut unlisted: impl FnMut(usize),
    ) {
        for &item in changed {
            if !self.listed[item] {
                self.others.set(item, key(item));
                unlisted(item);
            }
        }
        for unsorted in 1..self.list.len() {
            self.raise(unsorted, key);
        }
        // Ties are not transitive, so the swaps are counted. No more are needed to fill and settle a list.
        for _ in 0..2 * self.slots {
            let last = self.list.get(self.slots - 1).map_or(ABSENT, |&last| key(last));
            if !outranks(self.others.max(), last) {
                break;
            }
            let challenger = self.others.nth(0);
            if self.list.len() == self.slots
                && let Some(last) = self.list.pop()
            {
                self.listed[last] = false;
                self.others.set(last, key(last));
                unlisted(last);
            }
            self.listed[challenger] = true;
            self.others.set(challenger, ABSENT);
            self.list.push(challenger);
            self.raise(self.list.len() - 1, key);
        }
    }

    /// Moves the item at `place` up to where it belongs among those above it.
    #[inline(always)]
    fn raise(&mut self, mut place: usize, key: impl Fn(usize) -> RankKey) {
        while place > 0 && outranks(key(self.list[place]), key(self.list[place - 1])) {
            self.list.swap(place, place - 1);
            place -= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    #[test]
    fn precedence_orders_means_that_differ_only_by_round_off() {
        let keys = [(0.3, 2), (0.1 + 0.2, 1), (0.3 + 1e-11, 0)];
        for (slots, expected) in [(2, &[2, 0][..]), (3, &[2, 0, 1])] {
            let mut top = TopList::new(3, slots);
            top.update(&[0, 1, 2], |item| keys[item], drop);
            assert_eq!(top.list(), expected);
        }
    }

    #[test]
    fn follows_a_full_sort_and_reports_what_is_off_the_list() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        for (items, slots) in [(1, 1), (5, 1), (5, 5), (9, 3), (20, 4)] {
            let (mut top, mut keys) = (TopList::new(items, slots), vec![None; items]);
            for _ in 0..200 {
                let count = rng.random_range(1..=slots);
                let changed = rand::seq::index::sample(rng, items, count).into_vec();
                for &item in &changed {
                    keys[item] = Some((f64::from(rng.random_range(0..4)), rng.random()));
                }
                let (before, mut reported) = (top.list().to_vec(), Vec::new());
                top.update(&changed, |item| keys[item].unwrap(), |item| reported.push(item));

                let mut sorted: Vec<_> = (0..items).filter(|&item| keys[item].is_some()).collect();
                sorted.sort_by(|&a, &b| keys[b].partial_cmp(&keys[a]).unwrap());
                sorted.truncate(slots);
                assert_eq!(top.list(), sorted);
                assert!((0..items).all(|item| top.contains(item) == sorted.contains(&item)));
                let mut moved = changed.iter().chain(&before);
                assert!(moved.all(|item| sorted.contains(item) || reported.contains(item)));
            }
        }
    }
}
