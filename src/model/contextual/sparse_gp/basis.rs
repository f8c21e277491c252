//! The basis points of a sparse Gaussian process, and the kernel between them and any other point.

use super::Prior;
use crate::math::vector::*;

/// Points in numbered slots.
#[derive(Clone, Debug)]
pub(super) struct Basis {
    dimension: usize,
    slots: usize,
    /// For every [`LANES`] slots, the points' coordinates one by one, and then their squared norms.
    blocks: Padded,
}

impl Basis {
    pub fn new(dimension: usize) -> Self {
        Self { dimension, slots: 0, blocks: Padded::default() }
    }

    #[inline]
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    #[inline]
    pub fn slots(&self) -> usize {
        self.slots
    }

    /// Puts a point in a slot that exists, or in the next one.
    pub fn set(&mut self, slot: usize, point: &[f64]) {
        self.slots = self.slots.max(slot + 1);
        self.blocks.resize(self.slots.next_multiple_of(LANES) * (self.dimension + 1));
        let block = &mut self.blocks.lanes_mut()[slot / LANES * (self.dimension + 1)..];
        let numbers = point.iter().copied().chain([dot(point, point)]);
        block.iter_mut().zip(numbers).for_each(|(lanes, x)| lanes[slot % LANES] = x);
    }

    #[cfg(any(test, feature = "serde"))]
    pub fn point(&self, slot: usize) -> Vec<f64> {
        let block = &self.blocks.lanes()[slot / LANES * (self.dimension + 1)..];
        block[..self.dimension].iter().map(|lanes| lanes[slot % LANES]).collect()
    }

    /// Writes the kernel between `point` and the point in each slot, times the smooth part's deviation.
    pub fn kernel(&self, point: &Padded, prior: &Prior, out: &mut Padded) {
        self.decay(point, prior.sharpness, [prior.smooth.sqrt(); 2], out);
    }

    /// Adds to `slopes` the gradient at `point` of the sum of the [`kernel`](Self::kernel) times `weights`.
    pub fn add_slopes(
        &self,
        point: &Padded,
        prior: &Prior,
        weights: &[f64],
        slopes: &mut [f64],
        pulls: &mut Padded,
    ) {
        self.decay(point, prior.sharpness, [prior.sharpness * prior.smooth.sqrt(), 0.0], pulls);
        pulls.iter_mut().zip(weights).for_each(|(pull, weight)| *pull *= weight);
        let blocks = self.blocks.lanes().chunks_exact(self.dimension + 1);
        vectorised!(simd => for (block, pulls) in blocks.zip(pulls.lanes()) {
            for ((slope, lanes), &x) in slopes.iter_mut().zip(block).zip(&**point) {
                *slope += ((load8(simd, lanes) - x) * load8(simd, pulls)).reduce_sum();
            }
        });
    }

    /// Writes `(a + bρ) exp(−ρ)` for each slot, where `ρ²` is `sharpness` times its squared distance from `point`.
    fn decay(&self, point: &Padded, sharpness: f64, [a, b]: [f64; 2], out: &mut Padded) {
        out.resize(self.slots);
        let (pairs, last) = point.as_chunks::<2>();
        vectorised!(simd => {
            let square = dot_quads(simd, point.quads(), point.quads());
            let blocks = self.blocks.lanes().chunks_exact(self.dimension + 1);
            for (block, out) in blocks.zip(out.lanes_mut()) {
                // Two sums take turns, so that neither waits for the other.
                let mut even = load8(simd, &block[self.dimension]) * -0.5;
                let mut odd = f64x8::splat(simd, -0.5 * square);
                for (lanes, x) in block.as_chunks::<2>().0.iter().zip(pairs) {
                    even = load8(simd, &lanes[0]).mul_add(x[0], even);
                    odd = load8(simd, &lanes[1]).mul_add(x[1], odd);
                }
                if let [x] = last {
                    even = load8(simd, &block[self.dimension - 1]).mul_add(*x, even);
                }
                ((even + odd) * (-2.0 * sharpness)).max(0.0).sqrt().store_array(out);
            }
            for out in out.lanes_mut() {
                let distance = load8(simd, out);
                (exp(simd, -distance) * distance.mul_add(b, a)).store_array(out);
            }
        });
        out.lanes_mut().as_flattened_mut()[self.slots..].fill(0.0);
    }
}

saved! {
    Basis as "Basis" { dimension: usize, points: Vec<Vec<f64>> }
    from |basis| (basis.dimension, (0..basis.slots).map(|slot| basis.point(slot)).collect::<Vec<_>>())
    restore {
        let mut basis = Self::new(crate::check::count("dimension", dimension, 1..=crate::MAX_TABLE)?);
        for (slot, point) in points.iter().enumerate() {
            crate::check::length("a basis point", point.len(), dimension)?;
            crate::check::all_finite("a basis point", point)?;
            basis.set(slot, point);
        }
        Ok(basis)
    }
}
