//! The evidence against each arm's being the single peak, however far it is from the leader.

use crate::math::Family;
use crate::model::ArmStatistics;
use crate::space::Graph;
use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

/// Each arm's excess evidence, with the memory that finding it takes.
#[derive(Clone, Debug)]
pub(super) struct PeakEvidence {
    method: Method,
    excess: Vec<f64>,
    /// The number of rounds and the leader for which `excess` was found.
    found_for: Option<(u64, usize)>,
}

#[derive(Clone, Debug)]
enum Method {
    /// On a line, the rising fits from either end.
    Line([FromEnd; 2]),
    /// On any other graph, the fits along a path from the leader to each arm.
    Paths(Paths),
}

impl PeakEvidence {
    /// For a connected graph.
    pub fn new(graph: &Graph, family: Family) -> Self {
        let fits = |violation| MonotoneFits::new(graph.nodes(), family, violation);
        let method = match along_line(graph) {
            Some(order) => {
                let backwards = order.iter().rev().copied().collect();
                Method::Line([order, backwards].map(|order| FromEnd {
                    order,
                    rising: fits(Ordering::Greater),
                    counts: vec![0.0; graph.nodes()],
                }))
            }
            None => Method::Paths(Paths {
                rising: fits(Ordering::Greater),
                falling: fits(Ordering::Less),
                queue: BinaryHeap::with_capacity(graph.nodes()),
            }),
        };
        Self { method, excess: vec![0.0; graph.nodes()], found_for: None }
    }

    /// `max(0, E_k − E_ℓ)` for every arm.
    #[inline]
    pub fn excess(&mut self, graph: &Graph, seen: &ArmStatistics, leader: usize) -> &[f64] {
        let key = (seen.rounds(), leader);
        if self.found_for.replace(key) != Some(key) {
            match &mut self.method {
                Method::Line(ends) => on_line(ends, seen, leader, &mut self.excess),
                Method::Paths(paths) => paths.search(graph, seen, leader, &mut self.excess),
            }
        }
        &self.excess
    }
}

/// The nodes from one end to the other, if a connected graph is a line.
fn along_line(graph: &Graph) -> Option<Vec<usize>> {
    let mut order = vec![(0..graph.nodes()).find(|&node| graph.neighbours(node).len() < 2)?];
    while order.len() < graph.nodes() {
        let (last, before) = (order[order.len() - 1], order.iter().nth_back(1));
        let mut onward = graph.neighbours(last).iter().filter(|&node| Some(node) != before);
        let (Some(&next), None) = (onward.next(), onward.next()) else { return None };
        order.push(next);
    }
    Some(order)
}

fn on_line([up, down]: &mut [FromEnd; 2], seen: &ArmStatistics, leader: usize, excess: &mut [f64]) {
    up.follow(seen);
    down.follow(seen);
    let split = |i: usize| up.misfit_of_first(i) + down.misfit_of_first(seen.arms() - i);
    for (i, &arm) in up.order.iter().enumerate() {
        excess[arm] = split(i).max(split(i + 1));
    }
    let misfit = excess[leader];
    excess.iter_mut().for_each(|evidence| *evidence = (*evidence - misfit).max(0.0));
}

/// The rising fits to the first arms of a line, for every number of them.
#[derive(Clone, Debug)]
struct FromEnd {
    order: Vec<usize>,
    rising: MonotoneFits,
    /// The count that each arm had when it was fitted.
    counts: Vec<f64>,
}

impl FromEnd {
    /// Fits again from the first arm that has new rewards.
    fn follow(&mut self, seen: &ArmStatistics) {
        let fitted = self.order.iter().take_while(|&&arm| seen.count(arm) == self.counts[arm]);
        for i in fitted.count()..self.order.len() {
            self.rising.extend(self.last_of_first(i), self.order[i], seen);
        }
        self.counts.copy_from_slice(seen.counts());
    }

    #[inline]
    fn last_of_first(&self, arms: usize) -> Option<usize> {
        self.order[..arms].last().copied()
    }

    #[inline]
    fn misfit_of_first(&self, arms: usize) -> f64 {
        self.rising.misfit(self.last_of_first(arms))
    }
}

#[derive(Clone, Debug)]
struct Paths {
    rising: MonotoneFits,
    falling: MonotoneFits,
    /// Each reached arm by the length of its path. Floats from 0 up sort as their bits do.
    queue: BinaryHeap<(Reverse<u64>, usize)>,
}

impl Paths {
    /// Dijkstra's method, where a step costs the own evidence against the arm at its end. The first
    /// path to reach an arm is therefore its shortest.
    fn search(&mut self, graph: &Graph, seen: &ArmStatistics, leader: usize, excess: &mut [f64]) {
        const UNREACHED: f64 = -1.0;
        let (Self { rising, falling, queue }, level) = (self, seen.mean(leader));
        let family = rising.family;
        let mut fit =
            |from, arm| (rising.extend(from, arm, seen) - falling.extend(from, arm, seen)).max(0.0);
        excess.fill(UNREACHED);
        excess[leader] = fit(None, leader);
        queue.push((Reverse(0), leader));
        while let Some((Reverse(length), from)) = queue.pop() {
            for &arm in graph.neighbours(from) {
                if excess[arm] == UNREACHED {
                    excess[arm] = fit(Some(from), arm);
                    let step = seen.count(arm) * family.kl_plus(seen.mean(arm), level);
                    queue.push((Reverse((f64::from_bits(length) + step).to_bits()), arm));
                }
            }
        }
    }
}

/// The closest monotone means along a path that ends at each arm, by pooling adjacent violators.
/// Paths with the same start share the blocks of its fit.
#[derive(Clone, Debug)]
struct MonotoneFits {
    family: Family,
    /// How a mean must not compare with the next.
    violation: Ordering,
    /// For each arm, the last block of the fit that ends there.
    blocks: Vec<Block>,
}

/// Adjacent arms that share one fitted mean.
#[derive(Clone, Copy, Debug, Default)]
struct Block {
    /// The arm before them on the path.
    before: Option<usize>,
    count: f64,
    mean: f64,
    /// `Σ N_j kl(m_j, λ_j)` over these arms and all those before.
    misfit: f64,
}

impl MonotoneFits {
    fn new(arms: usize, family: Family, violation: Ordering) -> Self {
        Self { family, violation, blocks: vec![Block::default(); arms] }
    }

    #[inline]
    fn misfit(&self, end: Option<usize>) -> f64 {
        end.map_or(0.0, |arm| self.blocks[arm].misfit)
    }

    /// Fits the path that ends at `before` and then goes on to `arm`. Returns its misfit.
    #[inline]
    fn extend(&mut self, before: Option<usize>, arm: usize, seen: &ArmStatistics) -> f64 {
        let (count, mean, misfit) = (seen.count(arm), seen.mean(arm), self.misfit(before));
        let mut block = Block { before, count, mean, misfit };
        while let Some(earlier) = block.before.map(|arm| self.blocks[arm])
            && earlier.mean.partial_cmp(&block.mean) == Some(self.violation)
        {
            let count = earlier.count + block.count;
            let mean = (earlier.count * earlier.mean + block.count * block.mean) / count;
            let cost = |part: Block| part.count * self.family.kl(part.mean, mean);
            let misfit = block.misfit + cost(earlier) + cost(block);
            block = Block { before: earlier.before, count, mean, misfit };
        }
        self.blocks[arm] = block;
        block.misfit
    }
}
