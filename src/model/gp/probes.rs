//! Reading a [`GpRegression`] at several points at once.

use super::GpRegression;
use super::prior::{ROUND_OFF, not_definite};
use crate::Result;
use crate::check::Brief;
use crate::math::vector::*;
use crate::space::Kernel;

/// The posterior of a [`GpRegression`] at up to [`LANES`] points, one in each vector lane. It can be
/// kept up to date as the model learns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Probes {
    /// The points, one after another.
    points: Vec<f64>,
    dimension: usize,
    /// `L⁻¹k(x)`, with a lane for each point.
    pub(super) projections: Vec<Lanes>,
    /// The posterior means less the prior mean.
    pub(super) means: Lanes,
    variances: Lanes,
    prior_variances: Lanes,
    /// Scratch space for a column of the kernel.
    column: Vec<f64>,
}

impl Probes {
    pub fn new<K: Kernel>(model: &GpRegression<K>, points: &[f64]) -> Self {
        let mut probes = Self::default();
        probes.start(model, points);
        probes.catch_up(model);
        probes
    }

    /// Moves to other points, in `O(t²)`. It asks the kernel for one long column for each point.
    /// That is faster than [`new`](Self::new), but may round differently from
    /// [`catch_up`](Self::catch_up).
    pub fn move_to<K: Kernel>(&mut self, model: &GpRegression<K>, points: &[f64]) {
        self.start(model, points);
        self.projections.resize(model.whitened.len(), [0.0; LANES]);
        self.column.resize(model.whitened.len(), 0.0);
        for (lane, x) in (0..LANES).zip(points.chunks(model.dimension())) {
            model.in_force().column(&model.points, x, &mut self.column);
            self.projections.iter_mut().zip(&self.column).for_each(|(row, &k)| row[lane] = k);
        }
        self.substitute(0, &model.factor, &model.whitened);
    }

    /// Resets to the prior at these points.
    fn start<K: Kernel>(&mut self, model: &GpRegression<K>, points: &[f64]) {
        points.clone_into(&mut self.points);
        self.projections.clear();
        (self.means, self.variances) = Default::default();
        for (variance, x) in self.variances.iter_mut().zip(points.chunks(model.dimension())) {
            *variance = model.in_force().variance(model.prior().kernel().value(x, x));
        }
        (self.dimension, self.prior_variances) = (model.dimension(), self.variances);
    }

    /// Takes in the model's new observations, in `O(t)` each.
    pub fn catch_up<K: Kernel>(&mut self, model: &GpRegression<K>) {
        let (known, count) = (self.projections.len(), self.points.len() / model.dimension());
        for observed in model.points().skip(known) {
            let mut values = [0.0; LANES];
            model.in_force().column(&self.points, observed, &mut values[..count]);
            self.projections.push(values);
        }
        self.substitute(known, &model.factor, &model.whitened);
    }

    /// Turns the kernel values from row `known` on into projections, by forward substitution, and
    /// takes each into the means and the variances.
    fn substitute(&mut self, known: usize, factor: &[f64], whitened: &[f64]) {
        vectorised!(simd => for i in known..whitened.len() {
            let (row, pivot) = (&factor[i * (i + 1) / 2..][..i], factor[i * (i + 3) / 2]);
            let explained = combine(simd, &self.projections[..i], row, |entry| entry);
            let projection = (load8(simd, &self.projections[i]) - explained) * pivot.recip();
            projection.store_array(&mut self.projections[i]);
            (projection * whitened[i] + load8(simd, &self.means)).store_array(&mut self.means);
            let variances = load8(simd, &self.variances) - projection * projection;
            variances.store_array(&mut self.variances);
        });
    }

    /// The points, one after another.
    pub fn points(&self) -> &[f64] {
        &self.points
    }

    /// The variance in each lane. Fails if the kernel has given one that round-off cannot explain.
    pub(super) fn variances(&self) -> Result<Lanes> {
        let is_sound = |lane: usize| {
            (-ROUND_OFF * self.prior_variances[lane]..f64::INFINITY).contains(&self.variances[lane])
        };
        let Some(lane) = (0..LANES).find(|&lane| !is_sound(lane)) else {
            return Ok(self.variances.map(|variance| variance.max(0.0)));
        };
        let (point, variance) =
            (&self.points[lane * self.dimension..][..self.dimension], self.variances[lane]);
        Err(not_definite(if variance < 0.0 {
            format!("it gives {point:?} a negative variance")
        } else {
            format!("it gives {point:?} a variance of {}", Brief(variance))
        }))
    }

    /// `mean + radius · deviation` in each lane, less the prior mean.
    pub fn indices(&self, radius: f64) -> Result<Lanes> {
        let variances = self.variances()?;
        Ok(std::array::from_fn(|lane| self.means[lane] + radius * variances[lane].sqrt()))
    }
}

/// `Σⱼ weight(keys[j]) · rows[j]`, in four running sums so that the additions can overlap.
#[inline(always)]
pub(super) fn combine<S: Simd, Key: Copy>(
    simd: S,
    rows: &[Lanes],
    keys: &[Key],
    weight: impl Fn(Key) -> f64,
) -> f64x8<S> {
    let (keys, last_keys) = keys.as_chunks::<4>();
    let (rows, last_rows) = rows.as_chunks::<4>();
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    for (keys, rows) in keys.iter().zip(rows) {
        for j in 0..4 {
            sums[j] = load8(simd, &rows[j]).mul_add(weight(keys[j]), sums[j]);
        }
    }
    let mut sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (&key, row) in last_keys.iter().zip(last_rows) {
        sum = load8(simd, row).mul_add(weight(key), sum);
    }
    sum
}
