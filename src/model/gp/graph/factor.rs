//! The sparse factor of a Laplacian plus a diagonal.

use super::pattern::Pattern;
use crate::math::vector::*;
use crate::space::Graph;
use crate::{Error, Result, memory};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::supernodal::SupernodalLdltRef;
use faer::sparse::linalg::cholesky::{self, CholeskySymbolicParams, SymbolicCholeskyRaw};
use faer::sparse::{SparseColMat, Triplet};
use faer::{Par, Side};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

/// Covariances fade along a long path. Those below this are set to 0, since subnormal numbers are
/// slow.
const FADED: f64 = 1e-150;

/// `P = LDL'`, for `P` a graph's Laplacian plus a positive diagonal, in a fill-reducing order.
///
/// Adding to the diagonal of `P` changes only the entries, not where they lie.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct SparseFactor {
    pub pattern: Pattern,
    /// The columns of the unit triangle `L`, with `D` in place of its diagonal.
    pub entries: Vec<f64>,
}

impl SparseFactor {
    /// The factor of `L + λI`.
    pub fn new(graph: &Graph, regulariser: f64) -> Result<Self> {
        let upper = graph.laplacian().filter(|(row, column, _)| row <= column);
        let triplets: Vec<_> = upper
            .map(|(i, j, value)| {
                Triplet::new(i, j, if i == j { value + regulariser } else { value })
            })
            .collect();
        let matrix = SparseColMat::try_new_from_triplets(graph.nodes(), graph.nodes(), &triplets)
            .map_err(failed)?;
        let parameters = CholeskySymbolicParams {
            // This threshold is below any ratio, so the factor always has supernodes.
            supernodal_flop_ratio_threshold: SupernodalThreshold(-1.0),
            ..Default::default()
        };
        let ordering = cholesky::SymmetricOrdering::Amd;
        let analysis = cholesky::factorize_symbolic_cholesky(
            matrix.symbolic(),
            Side::Upper,
            ordering,
            parameters,
        )
        .map_err(failed)?;
        let (SymbolicCholeskyRaw::Supernodal(symbolic), Some(order)) =
            (analysis.raw(), analysis.perm())
        else {
            return Err(failed("it has no supernodes"));
        };
        memory::table("the Laplacian's factor", analysis.len_val(), 1)?;
        let mut dense = vec![0.0; analysis.len_val()];
        let scratch = analysis.factorize_numeric_ldlt_scratch::<f64>(Par::Seq, Default::default());
        analysis
            .factorize_numeric_ldlt(
                &mut dense,
                matrix.as_ref(),
                Side::Upper,
                Default::default(),
                Par::Seq,
                MemStack::new(&mut MemBuffer::try_new(scratch).map_err(failed)?),
                Default::default(),
            )
            .map_err(failed)?;
        let pattern = Pattern::new(symbolic, order.arrays().0);
        let mut entries = Vec::with_capacity(memory::table("the packed factor", pattern.len, 1)?);
        for index in 0..pattern.blocks.len() {
            let block = SupernodalLdltRef::new(symbolic, &dense).supernode(index).val();
            for (j, column) in block.col_iter().enumerate() {
                entries.extend(column.iter().skip(j));
            }
        }
        Ok(Self { pattern, entries })
    }

    /// Adds `weight` to one node's diagonal entry of `P`, by method C1 of Gill, Golub, Murray and
    /// Saunders (1974). It touches only the blocks from that node to the root.
    ///
    /// Returns that node's entry of the old `P⁻¹`. It leaves in `x` the vector that
    /// [`back_substitute`](Self::back_substitute) turns into `weight` times that node's column of
    /// the new `P⁻¹`. Here and below, `front` is scratch space for the entries of `x` in one
    /// block's rows.
    pub fn add(
        &mut self,
        node: usize,
        mut weight: f64,
        x: &mut [f64],
        front: &mut Vec<f64>,
    ) -> f64 {
        let (pattern, entries) = (&self.pattern, &mut self.entries);
        front.resize(pattern.tallest, 0.0);
        x.fill(0.0);
        x[node] = 1.0;
        let (mut next, mut variance) = (Some(pattern.home[node] as usize), 0.0);
        vectorised!(_ => while let Some(block) = next.map(|index| &pattern.blocks[index]) {
            let (nodes, front) = (pattern.front(block), &mut front[..block.height()]);
            front.iter_mut().zip(nodes).for_each(|(value, &node)| *value = x[node as usize]);
            for j in 0..block.width {
                let p = std::mem::take(&mut front[j]);
                let [pivot, column @ ..] = &mut entries[block.column(j)] else { continue };
                if p.abs() > FADED {
                    let raised = *pivot + weight * p * p;
                    let gain = weight * p / raised;
                    variance += p * p / *pivot;
                    (weight, *pivot, front[j]) = (weight * (*pivot / raised), raised, gain);
                    for (entry, value) in column.iter_mut().zip(&mut front[j + 1..]) {
                        *value -= p * *entry;
                        *entry += gain * *value;
                    }
                }
            }
            front.iter().zip(nodes).for_each(|(&value, &node)| x[node as usize] = value);
            next = block.parent;
        });
        variance
    }

    /// `x ← P⁻¹x`.
    pub fn solve(&self, x: &mut [f64], front: &mut Vec<f64>) {
        for block in &self.pattern.blocks {
            let nodes = self.pattern.front(block);
            for j in 0..block.width {
                let [pivot, column @ ..] = &self.entries[block.column(j)] else { continue };
                let value = x[nodes[j] as usize];
                // For a column of the inverse, all but one path to the root is 0.
                if value == 0.0 {
                    continue;
                }
                for (entry, &node) in column.iter().zip(&nodes[j + 1..]) {
                    x[node as usize] -= value * entry;
                }
                x[nodes[j] as usize] = value / pivot;
            }
        }
        self.back_substitute(x, front);
    }

    /// `x ← L'⁻¹x`.
    pub fn back_substitute(&self, x: &mut [f64], front: &mut Vec<f64>) {
        self.substitute::<false>(x, front);
    }

    /// Fills `x` with a draw from `N(0, scale² P⁻¹)`.
    pub fn draw(&self, scale: f64, rng: &mut dyn Rng, x: &mut [f64], front: &mut Vec<f64>) {
        x.fill_with(|| scale * rng.sample::<f64, _>(StandardNormal));
        self.substitute::<true>(x, front);
    }

    /// `x ← L'⁻¹x`, after dividing `x` by `√D` if `SCALED`.
    fn substitute<const SCALED: bool>(&self, x: &mut [f64], front: &mut Vec<f64>) {
        front.resize(self.pattern.tallest, 0.0);
        vectorised!(simd => for block in self.pattern.blocks.iter().rev() {
            let (nodes, front) = (self.pattern.front(block), &mut front[..block.height()]);
            front.iter_mut().zip(nodes).for_each(|(value, &node)| *value = x[node as usize]);
            for j in (0..block.width).rev() {
                let [pivot, column @ ..] = &self.entries[block.column(j)] else { continue };
                let start = if SCALED { front[j] / pivot.sqrt() } else { front[j] };
                let value = start - dot_from_end(simd, column, &front[j + 1..]);
                front[j] = if value.abs() > FADED { value } else { 0.0 };
                x[nodes[j] as usize] = front[j];
            }
        });
    }
}

/// An inner product that comes to the first entries last, since they have only just been written.
#[inline(always)]
fn dot_from_end<S: Simd>(simd: S, x: &[f64], y: &[f64]) -> f64 {
    let ((x_first, x), (y_first, y)) = (x.as_rchunks::<4>(), y.as_rchunks::<4>());
    let mut sum = 0.0;
    if !x.is_empty() {
        let (mut even, mut odd) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, 0.0));
        for (x, y) in x.iter().zip(y).rev() {
            (even, odd) = (odd, load4(simd, x).mul_add(load4(simd, y), even));
        }
        sum = (even + odd).reduce_sum();
    }
    x_first.iter().zip(y_first).rev().fold(sum, |sum, (x, y)| sum + x * y)
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::other(format_args!("the graph's Laplacian could not be factored: {cause}"))
}
