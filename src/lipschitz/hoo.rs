use super::tree::Tree;
use crate::math::{Family, nearly_equal};
use crate::model::{Arm, ArmStatistics};
use crate::select::argmax;
use crate::space::Segment;
use crate::{Description, Error, Origin, Policy, Result, check};
use rand::{Rng, RngExt};
use std::ops::RangeInclusive;
use std::sync::OnceLock;

/// The deepest tree whose cells are within [`MAX_ARMS`](crate::MAX_ARMS).
const MAX_DEPTH: f64 = 25.0;

const DEFAULT_EXPLORATION: f64 = 0.5;
const PUBLISHED_EXPLORATION: f64 = 2.0;

/// Truncated HOO: optimism on a tree of halves of an interval, for a known horizon `T`.
///
/// On an interval of length `w`, a cell at depth `h` with `n` visits and mean `m` has
/// `U = m + s √(α ln T / n) + L w 2⁻ʰ` and `B = min(U, the larger B of its halves)`; `B` is infinite
/// while `n = 0`. The scale `s` is 1 for rewards in `[0, 1]` and `2σ` for normal ones. From the whole
/// interval it follows the larger `B` to an unvisited cell or to depth
/// `H = max(1, ⌈log₂(L w √T / s)⌉)`, and plays a uniform point there. The default has `α = 0.5`.
///
/// **Cost:** a round is `O(H)`. Memory is that of the visited cells, of which a round adds at most
/// one, up to `2ᴴ⁺¹`.
///
/// **Reference:** Bubeck, Munos, Stoltz and Szepesvári (2011), *X-armed bandits*, JMLR.
#[derive(Clone, Debug)]
pub struct Hoo {
    interval: Segment,
    lipschitz: f64,
    horizon: u64,
    family: Family,
    /// `α`.
    exploration: f64,
    tree: Tree,
    /// The statistics and the `B` of every cell by its number, kept up to date from the first time they are asked for.
    in_full: OnceLock<(ArmStatistics, Vec<f64>)>,
    /// `s √(α ln T)`.
    radius: f64,
}

saved! {
    Hoo as "Hoo" {
        interval: Segment,
        lipschitz: f64,
        horizon: u64,
        family: Family,
        exploration: f64,
        tree: ArmStatistics,
    }
    restore {
        let fresh = Self::new(interval.range(), lipschitz, horizon, family)?;
        crate::model::Statistics::check_support(&tree, family.support())?;
        Self { tree: fresh.tree.having_seen(&tree)?, ..fresh }.with_exploration(exploration)
    }
}

impl Hoo {
    /// For rewards in `[0, 1]` whose mean is an `L`-Lipschitz function on the interval.
    pub fn bernoulli(interval: RangeInclusive<f64>, lipschitz: f64, horizon: u64) -> Result<Self> {
        Self::new(interval, lipschitz, horizon, Family::Bernoulli)
    }

    /// For normal rewards of deviation `noise`.
    pub fn gaussian(
        interval: RangeInclusive<f64>,
        lipschitz: f64,
        horizon: u64,
        noise: f64,
    ) -> Result<Self> {
        Self::new(interval, lipschitz, horizon, Family::gaussian(noise)?)
    }

    /// For Bernoulli or Gaussian rewards. Fails if the depth would be over 25.
    pub fn new(
        interval: RangeInclusive<f64>,
        lipschitz: f64,
        horizon: u64,
        family: Family,
    ) -> Result<Self> {
        let interval = Segment::new(interval)?;
        let rise = check::positive("lipschitz", lipschitz)? * interval.length() / scale(family)?;
        let depth = (rise * (check::horizon(horizon)? as f64).sqrt()).log2().ceil().max(1.0);
        let name = "the tree's depth, log2(lipschitz × length × √horizon / scale),";
        let tree = Tree::new(check::within(name, depth, 1.0..=MAX_DEPTH)? as u32)?;
        let in_full = OnceLock::new();
        Self { interval, lipschitz, horizon, family, exploration: 0.0, tree, in_full, radius: 0.0 }
            .with_exploration(DEFAULT_EXPLORATION)
    }

    /// The published `α = 2`.
    pub fn theory(self) -> Result<Self> {
        self.with_exploration(PUBLISHED_EXPLORATION)
    }

    /// The weight `α ≥ 0` of `ln T`.
    pub fn with_exploration(mut self, exploration: f64) -> Result<Self> {
        self.exploration = check::non_negative("exploration", exploration)?;
        self.radius = scale(self.family)? * (exploration * (self.horizon as f64).ln()).sqrt();
        (1..self.tree.cells.len()).rev().for_each(|slot| self.set_bound(slot));
        self.in_full.take();
        Ok(self)
    }

    /// The depth `H`.
    #[inline]
    pub fn depth(&self) -> u32 {
        self.tree.depth
    }

    /// The count and mean of each cell. Number 1 is the whole interval, and cell `i` has the halves
    /// `2i` and `2i + 1`.
    ///
    /// The first call lays out all `2ᴴ⁺¹` cells, at 40 bytes each. For a deep tree, use
    /// [`visited`](Self::visited).
    pub fn statistics(&self) -> &ArmStatistics {
        &self.in_full.get_or_init(|| self.tree.in_full()).0
    }

    /// Each cell's `B`, numbered and laid out as in [`statistics`](Self::statistics).
    pub fn indices(&self) -> &[f64] {
        &self.in_full.get_or_init(|| self.tree.in_full()).1
    }

    /// The number, the statistics and the `B` of each visited cell, in no particular order.
    pub fn visited(&self) -> impl Iterator<Item = (usize, Arm, f64)> {
        let cells = self.tree.cells.iter().enumerate();
        cells
            .map(|(slot, cell)| (cell.number as usize, self.tree.statistics.arm(slot), cell.bound))
            .filter(|(_, seen, _)| seen.count > 0.0)
    }

    /// The point to recommend: the middle of the cell reached by always taking the half with more
    /// visits, or of two with as many the one with the larger mean.
    pub fn recommend(&self) -> f64 {
        let Tree { statistics, cells, .. } = &self.tree;
        let merit = |slot: usize| (statistics.count(slot), statistics.mean(slot));
        let mut slot = 1;
        let differ = |(count, mean), (other_count, other_mean)| {
            count != other_count || !nearly_equal(mean, other_mean, 0.0)
        };
        while let Some(left) =
            cells[slot].left().filter(|&left| differ(merit(left), merit(left + 1)))
        {
            slot = left + usize::from(merit(left + 1) > merit(left));
        }
        self.point(slot, 0.5)
    }

    #[inline]
    fn point(&self, slot: usize, offset: f64) -> f64 {
        let number = self.tree.cells[slot].number as usize;
        let first = 1 << number.ilog2();
        self.interval.point(number - first, first, offset)
    }

    #[inline]
    fn set_bound(&mut self, slot: usize) {
        let Tree { statistics, cells, .. } = &mut self.tree;
        let (count, cell) = (statistics.count(slot), cells[slot]);
        if count > 0.0 {
            let rise =
                self.lipschitz * self.interval.length() / f64::from(1 << cell.number.ilog2());
            let upper = statistics.mean(slot) + self.radius / count.sqrt() + rise;
            let below = cell.left().map(|left| cells[left].bound.max(cells[left + 1].bound));
            cells[slot].bound = below.map_or(upper, |below| upper.min(below));
        }
    }
}

fn scale(family: Family) -> Result<f64> {
    match family {
        Family::Bernoulli => Ok(1.0),
        Family::Gaussian { noise } => Ok(2.0 * noise),
        _ => Err(Error::invalid("family", format_args!("{family:?}"), "Bernoulli or Gaussian")),
    }
}

impl Policy for Hoo {
    type Context = ();
    type Action = f64;
    type Feedback = f64;

    #[inline]
    fn select(&mut self, _: &(), rng: &mut dyn Rng) -> Result<f64> {
        let (cells, mut slot) = (&self.tree.cells, 1);
        while let Some(half) = cells[slot].left() {
            slot = half + argmax(&[cells[half].bound, cells[half + 1].bound], rng);
        }
        Ok(self.point(slot, rng.random()))
    }

    #[inline]
    fn update(&mut self, _: &(), point: &f64, reward: &f64) -> Result<()> {
        self.validate(&(), point, reward)?;
        // The bits of the bottom cell's position, from the highest, say which half holds the point.
        let position = self.interval.cell(*point, 1 << self.depth())?;
        let (mut slot, mut height) = (1, self.depth());
        while let Some(left) = self.tree.cells[slot].left() {
            height -= 1;
            slot = left + (position >> height & 1);
        }
        self.tree.split(slot)?;
        while slot > 0 {
            self.tree.statistics.record(slot, *reward)?;
            self.set_bound(slot);
            let cell = self.tree.cells[slot];
            if let Some((statistics, bounds)) = self.in_full.get_mut() {
                statistics.record(cell.number as usize, *reward)?;
                bounds[cell.number as usize] = cell.bound;
            }
            slot = cell.parent as usize;
        }
        Ok(())
    }

    #[inline]
    fn validate(&self, _: &(), &point: &f64, &reward: &f64) -> Result<()> {
        check::within("point", point, self.interval.range())?;
        check::within("reward", reward, self.family.support()).map(drop)
    }

    fn describe(&self) -> Description {
        let alpha = self.exploration;
        let origin = Origin::of(alpha == PUBLISHED_EXPLORATION, alpha == DEFAULT_EXPLORATION);
        let hoo = Description::new("truncated HOO", origin)
            .with("α", alpha)
            .with("L", check::Brief(self.lipschitz))
            .with("horizon", self.horizon);
        self.family.describe(hoo)
    }
}
