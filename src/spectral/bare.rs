use crate::mab::IndexPolicy;
use crate::model::{Arm, IndexRule, Line, Time};
use crate::select::uniform_index;
use crate::{Description, Error, MAX_ARMS, Origin, Policy, Result, check};
use rand::Rng;
use std::ops::RangeInclusive;

/// The default `c`.
const EXPLORATION: f64 = 0.003;

/// BARE, for finding the most influential of `N` nodes of an unknown graph.
///
/// Playing a node reveals the set that it influenced, whose size is the reward. The feedback lists
/// that set in increasing order.
///
/// 1. It plays nodes at random. After `t` rounds, let `q_j` be `N/t` times how often node `j` was
///    influenced, `a = c N ln(NT) / t` and `s = √(max q + 8a)`. The shortlist is the `D` nodes with
///    `q_j ≥ max q − 8s√a − ka`. This ends once `t (s − 4√a) > √(DT)`.
/// 2. It plays each node of the shortlist twice, and then the largest `m + 2√(vg) + 2g`. Here `m`
///    and `v` are the mean and variance of a node's `n` rewards, and `g = max(0, ln(T / Dn)) / n`.
///    Feedback for any other node is ignored.
///
/// The paper's rule, [`theory`](Self::theory), has `c = 1` and `k = 40`, and a regret known only in
/// order. Any `c` below 1 gives up that guarantee and takes `k = 24`, with which the default
/// `c = 0.003` was tuned on preferential-attachment graphs. The policy relies on influential nodes
/// being often influenced, so it can lose the hub of a directed star.
///
/// **Cost:** a round is linear in the set revealed, plus `O(log D)`. Memory is `O(N)`, and a count
/// for each round of the first phase.
///
/// **Reference:** Carpentier and Valko (2016), *Revealing graph bandits for maximizing local
/// influence*, AISTATS, Algorithms 1 and 2.
#[derive(Clone, Debug)]
pub struct Bare {
    horizon: u64,
    exploration: f64,
    /// The rounds of the first phase, and how often each node was influenced in them.
    rounds: u64,
    influenced: Vec<u64>,
    /// The shortlist, and the bandit on it.
    second_phase: Option<(Vec<usize>, IndexPolicy<GraphMoss>)>,
    /// Entry `k` is the number of nodes influenced at least `k` times; the last is not 0.
    at_least: Vec<usize>,
}

saved! {
    Bare as "Bare" {
        horizon: u64, exploration: f64, rounds: u64, influenced: Vec<u64>,
        second_phase: Option<(Vec<usize>, IndexPolicy<GraphMoss>)>
    }
    restore {
        let mut policy = Self::new(influenced.len(), horizon)?.with_exploration(exploration)?;
        check::count("the first phase's length", rounds, 0..=1 << 62)?;
        let most = influenced.iter().copied().max().unwrap_or(0);
        check::count("the times that a node was influenced", most, 0..=rounds.min(1 << 27))?;
        policy.at_least = vec![0; most as usize + 1];
        influenced.iter().for_each(|&times| policy.at_least[times as usize] += 1);
        (0..most as usize).rev().for_each(|k| policy.at_least[k] += policy.at_least[k + 1]);
        if let Some((shortlist, bandit)) = &second_phase {
            check::length("the shortlist", shortlist.len(), bandit.statistics().arms())?;
            policy.check_set(shortlist)?;
        }
        Ok(Self { rounds, influenced, second_phase, ..policy })
    }
}

impl Bare {
    /// The policy for so many nodes and rounds.
    pub fn new(nodes: usize, horizon: u64) -> Result<Self> {
        Ok(Self {
            horizon: check::horizon(horizon)?,
            exploration: EXPLORATION,
            rounds: 0,
            influenced: vec![0; check::arms(nodes)?],
            second_phase: None,
            at_least: vec![nodes],
        })
    }

    /// Sets `c`, up to 1,000. A larger one looks for longer, and keeps a longer shortlist.
    pub fn with_exploration(self, exploration: f64) -> Result<Self> {
        Ok(Self { exploration: check::within("exploration", exploration, 0.0..=1e3)?, ..self })
    }

    /// The paper's `c = 1`, which seldom shortens the list unless the horizon is far above `N`.
    pub fn theory(self) -> Result<Self> {
        self.with_exploration(1.0)
    }

    /// `c`.
    pub fn exploration(&self) -> f64 {
        self.exploration
    }

    /// How often each node was influenced in the first phase.
    pub fn influenced(&self) -> &[u64] {
        &self.influenced
    }

    /// The shortlist in increasing order, once the first phase is over.
    pub fn shortlist(&self) -> Option<&[usize]> {
        self.second_phase.as_ref().map(|(shortlist, _)| &shortlist[..])
    }

    fn check_set(&self, nodes: &[usize]) -> Result<()> {
        if let Some(pair) = nodes.windows(2).find(|pair| pair[0] >= pair[1]) {
            let value = format_args!("{} after {}", pair[1], pair[0]);
            return Err(Error::invalid("an influenced node", value, "an increasing list"));
        }
        let last = nodes.last().copied().unwrap_or(0);
        check::index("an influenced node", last, self.influenced.len()).map(drop)
    }

    fn count_influence(&mut self, node: usize) {
        self.influenced[node] += 1;
        match self.at_least.get_mut(self.influenced[node] as usize) {
            Some(nodes) => *nodes += 1,
            None => self.at_least.push(1),
        }
    }

    /// Starts the second phase if the first has seen enough. The symbols are those of step 1 above.
    fn try_shortlist(&mut self) -> Result<()> {
        let (n, t, horizon) =
            (self.influenced.len() as f64, self.rounds as f64, self.horizon as f64);
        let most = n / t * (self.at_least.len() - 1) as f64;
        let a = self.exploration * n * (n * horizon).ln() / t;
        let s = (most + 8.0 * a).sqrt();
        let k = if self.exploration < 1.0 { 24.0 } else { 40.0 };
        let least_times = ((most - 8.0 * s * a.sqrt() - k * a) * t / n - 1e-9).ceil() as usize;
        let size = self.at_least[least_times.min(self.at_least.len() - 1)];
        if t * (s - 4.0 * a.sqrt()) > (size as f64 * horizon).sqrt() {
            let nodes = 0..self.influenced.len();
            let listed: Vec<_> =
                nodes.filter(|&j| self.influenced[j] >= least_times as u64).collect();
            let rule = GraphMoss { rounds_per_arm: horizon / size as f64 };
            let bandit = IndexPolicy::with_rule(listed.len(), rule)?;
            self.second_phase = Some((listed, bandit));
        }
        Ok(())
    }
}

impl Policy for Bare {
    type Context = ();
    type Action = usize;
    type Feedback = Vec<usize>;

    fn select(&mut self, _: &(), rng: &mut dyn Rng) -> Result<usize> {
        match &mut self.second_phase {
            Some((shortlist, bandit)) => Ok(shortlist[bandit.select(&(), rng)?]),
            None => Ok(uniform_index(self.influenced.len(), rng)),
        }
    }

    fn update(&mut self, _: &(), node: &usize, influenced: &Vec<usize>) -> Result<()> {
        self.validate(&(), node, influenced)?;
        if let Some((shortlist, bandit)) = &mut self.second_phase {
            let reward = influenced.len() as f64;
            return shortlist
                .binary_search(node)
                .map_or(Ok(()), |arm| bandit.update(&(), &arm, &reward));
        }
        self.rounds += 1;
        influenced.iter().for_each(|&node| self.count_influence(node));
        self.try_shortlist()
    }

    fn validate(&self, _: &(), &node: &usize, influenced: &Vec<usize>) -> Result<()> {
        check::index("arm", node, self.influenced.len())?;
        self.check_set(influenced)
    }

    fn probability(&self, _: &(), node: &usize) -> Option<f64> {
        self.influenced.get(*node)?;
        let Some((shortlist, bandit)) = &self.second_phase else {
            return Some(1.0 / self.influenced.len() as f64);
        };
        shortlist.binary_search(node).map_or(Some(0.0), |arm| bandit.probability(&(), &arm))
    }

    fn describe(&self) -> Description {
        let origin = Origin::of(self.exploration == 1.0, self.exploration == EXPLORATION);
        Description::new("BARE", origin).with("c", self.exploration).with("horizon", self.horizon)
    }
}

/// The index of the second phase, GraphMOSS. It plays each arm twice, and then the largest
/// `m + 2 √(v g) + 2g`, where `g = max(0, ln(T / Dn)) / n`.
#[derive(Clone, Copy, Debug)]
struct GraphMoss {
    /// `T / D`.
    rounds_per_arm: f64,
}

saved! {
    GraphMoss as "GraphMoss" { rounds_per_arm: f64 }
    restore { Ok(Self { rounds_per_arm: check::positive("rounds per arm", rounds_per_arm)? }) }
}

impl GraphMoss {
    fn score(&self, arm: Arm) -> f64 {
        let budget = (self.rounds_per_arm / arm.count).ln().max(0.0) / arm.count;
        let index = arm.mean + 2.0 * (arm.variance * budget).sqrt() + 2.0 * budget;
        if arm.count < 2.0 { check::MAX_MAGNITUDE } else { index }
    }
}

impl IndexRule for GraphMoss {
    fn index(&self, arm: Arm, _: Time) -> f64 {
        self.score(arm)
    }

    fn support(&self) -> RangeInclusive<f64> {
        0.0..=MAX_ARMS as f64
    }

    fn level(&self, _: Time) -> Option<f64> {
        Some(0.0)
    }

    fn bound(&self, arm: Arm, _level: f64, _bar: f64) -> Line {
        Line::flat(self.score(arm))
    }
}
