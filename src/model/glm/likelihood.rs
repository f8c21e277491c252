//! The loss of a generalised linear model on grouped data, and its derivatives.

use super::Link;
use crate::Result;
use crate::math::vector::*;
use crate::model::Ridge;
use crate::space::Features;

/// `J(θ) = Σ_a [n_a M(x_a'θ) − s_a x_a'θ] + λ‖θ‖²/2`, over the arms that have been played.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Likelihood {
    link: Link,
    regulariser: f64,
    /// Each arm's row below, if it has been played.
    slots: Vec<Option<u32>>,
    /// The played arms first, so that the others cost nothing.
    rows: Features,
    counts: Padded,
    sums: Padded,
    /// `n_a μ'(x_a'θ)` at the `θ` of the last gradient.
    curvatures: Padded,
    /// Scratch space: a number for each played arm.
    weights: Padded,
}

impl Likelihood {
    pub fn new(features: &Features, link: Link, regulariser: f64) -> Result<Self> {
        let mut empty = Padded::zeros(features.arms());
        empty.resize(0);
        Ok(Self {
            link,
            regulariser,
            slots: vec![None; features.arms()],
            rows: Features::zeros(features.arms(), features.dimension())?,
            counts: empty.clone(),
            sums: empty.clone(),
            curvatures: empty.clone(),
            weights: empty,
        })
    }

    /// Sets an arm's count and sum. `x` is scratch space of the features' dimension.
    pub fn set(
        &mut self,
        features: &Features,
        arm: usize,
        (count, sum): (f64, f64),
        x: &mut [f64],
    ) {
        let slot = *self.slots[arm].get_or_insert_with(|| {
            let slot = self.counts.len();
            features.copy_row(arm, x);
            self.rows.set_row(slot, x);
            for list in [&mut self.counts, &mut self.sums, &mut self.curvatures, &mut self.weights]
            {
                list.resize(slot + 1);
            }
            slot as u32
        }) as usize;
        (self.counts[slot], self.sums[slot]) = (count, sum);
    }

    /// `J(θ)`, and the size of its round-off.
    pub fn loss(&mut self, theta: &[f64]) -> (f64, f64) {
        self.rows.products(theta, &mut self.weights);
        let penalty = 0.5 * self.regulariser * dot(theta, theta);
        let (mut loss, mut size) = (penalty, penalty);
        for ((&z, count), sum) in self.weights.iter().zip(&*self.counts).zip(&*self.sums) {
            let cumulant = count * self.link.cumulant(z);
            loss += cumulant - sum * z;
            size += cumulant.abs() + (sum * z).abs();
        }
        (loss, 1e-13 * size)
    }

    /// `∇J(θ) = Σ_a (n_a μ(x_a'θ) − s_a) x_a + λθ`.
    pub fn gradient(&mut self, theta: &Padded, out: &mut Padded) {
        self.rows.products(theta, &mut self.weights);
        vectorised!(simd => self.residuals(simd));
        self.rows.weighted_sum(&self.weights, out.quads_mut());
        vectorised!(simd => add_scaled_quads(simd, out.quads_mut(), self.regulariser, theta.quads()));
    }

    #[inline(always)]
    fn residuals<S: Simd>(&mut self, simd: S) {
        let outputs = self.weights.lanes_mut().iter_mut().zip(self.curvatures.lanes_mut());
        let data = self.counts.lanes().iter().zip(self.sums.lanes());
        for ((scores, curvatures), (counts, sums)) in outputs.zip(data) {
            let (means, slopes) = self.link.means_and_slopes(simd, load8(simd, scores));
            let counts = load8(simd, counts);
            means.mul_sub(counts, load8(simd, sums)).store_array(scores);
            (slopes * counts).store_array(curvatures);
        }
    }

    /// Raises each arm's term of the next Hessian to at least `least(n_a)`.
    pub fn raise_curvatures(&mut self, least: impl Fn(f64) -> f64) {
        for (curvature, &count) in self.curvatures.iter_mut().zip(&*self.counts) {
            *curvature = curvature.max(least(count));
        }
    }

    /// Gives `model` the Hessian `H = Σ_a n_a μ'(x_a'θ) x_a x_a' + λI` at the last gradient's `θ`.
    pub fn factor_hessian(&mut self, model: &mut Ridge) {
        model.refactor(|j, column| {
            weigh(&mut self.weights, &self.curvatures, self.rows.column_lanes(j));
            self.rows.weighted_sum(&self.weights, column);
        });
    }

    /// `out = H x`, for the same Hessian.
    pub fn hessian_times(&mut self, x: &Padded, out: &mut Padded) {
        self.rows.products(x, &mut self.weights);
        self.weights.iter_mut().zip(&*self.curvatures).for_each(|(weight, c)| *weight *= c);
        self.rows.weighted_sum(&self.weights, out.quads_mut());
        add_scaled(out, self.regulariser, x);
    }
}

fn weigh(out: &mut Padded, weights: &Padded, column: &[Lanes]) {
    vectorised!(simd => for ((out, weights), x) in out.lanes_mut().iter_mut().zip(weights.lanes()).zip(column) {
        (load8(simd, weights) * load8(simd, x)).store_array(out);
    });
}
