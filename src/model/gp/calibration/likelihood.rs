//! The likelihood of the arms' averages under several covariances at once.

use crate::math::vector::*;

/// How well `N(m1, K)` explains averages `y`, for an unknown constant `m`.
#[derive(Clone, Copy, Debug)]
pub(super) struct MarginalFit {
    /// `(y − m)'K⁻¹(y − m) + ln det K + ln 1'K⁻¹1` at the best `m`: up to a constant, −2 times the
    /// logarithm of the density averaged over every `m`.
    pub deviance: f64,
    /// The first of those terms.
    pub misfit: f64,
    /// The best `m`, which is `1'K⁻¹y / 1'K⁻¹1`.
    pub mean: f64,
    /// One over its variance, `1'K⁻¹1`.
    pub precision: f64,
}

impl MarginalFit {
    /// The likelihood of independent averages, each given beside its variance.
    pub fn independent(averages: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        Self::from_rows(averages.map(|(average, variance)| {
            let reciprocal = variance.sqrt().recip();
            [reciprocal, average * reciprocal, reciprocal]
        }))
    }

    /// With `LL' = K`, each row gives one over its diagonal entry of `L`, and its entries of `L⁻¹y` and
    /// `L⁻¹1`.
    fn from_rows(rows: impl Iterator<Item = [f64; 3]> + Clone) -> Self {
        let precision: f64 = rows.clone().map(|[_, _, one]| one * one).sum();
        let mean = rows.clone().map(|[_, y, one]| y * one).sum::<f64>() / precision;
        let misfit: f64 = rows.clone().map(|[_, y, one]| (y - mean * one).powi(2)).sum();
        let log_det: f64 = rows.map(|[reciprocal, ..]| -2.0 * reciprocal.ln()).sum();
        Self { deviance: misfit + log_det + precision.ln(), misfit, mean, precision }
    }
}

/// The likelihood under [`LANES`] matrices, one in each vector lane. `rows` holds their lower
/// triangles row after row, and is overwritten by their Cholesky factors.
pub(super) fn likelihoods(rows: &mut [Lanes], averages: &[f64]) -> [MarginalFit; LANES] {
    let size = averages.len();
    // One over each pivot, and then `L⁻¹y` and `L⁻¹1`.
    let [mut reciprocals, mut whitened, mut ones] = [(); 3].map(|()| vec![[0.0; LANES]; size]);
    vectorised!(simd => for (i, &average) in averages.iter().enumerate() {
        let (done, row) = rows.split_at_mut(i * (i + 1) / 2);
        for j in 0..i {
            let explained = dot_lanes(simd, &row[..j], &done[j * (j + 1) / 2..][..j]);
            let entry = (load8(simd, &row[j]) - explained) * load8(simd, &reciprocals[j]);
            entry.store_array(&mut row[j]);
        }
        let (diagonal, row) = (load8(simd, &row[i]), &row[..i]);
        let pivot = (diagonal - dot_lanes(simd, row, row)).max(diagonal * 1e-12).sqrt();
        let reciprocal = f64x8::splat(simd, 1.0) / pivot;
        reciprocal.store_array(&mut reciprocals[i]);
        for (solved, value) in [(&mut whitened, average), (&mut ones, 1.0)] {
            let left = f64x8::splat(simd, value) - dot_lanes(simd, row, &solved[..i]);
            (left * reciprocal).store_array(&mut solved[i]);
        }
    });
    std::array::from_fn(|lane| {
        MarginalFit::from_rows(
            (0..size).map(|i| [reciprocals[i][lane], whitened[i][lane], ones[i][lane]]),
        )
    })
}

/// `Σⱼ x[j] · y[j]` in each lane, in two running sums so that the additions can overlap.
#[inline(always)]
fn dot_lanes<S: Simd>(simd: S, x: &[Lanes], y: &[Lanes]) -> f64x8<S> {
    let (mut even, mut odd) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
    for (x, y) in x.iter().zip(y) {
        (even, odd) = (odd, load8(simd, x).mul_add(load8(simd, y), even));
    }
    even + odd
}

#[cfg(test)]
mod tests {
    use super::*;
    use nalgebra::{DMatrix, DVector};

    #[test]
    fn two_independent_averages_by_hand() {
        // The mean is 2 with precision 4/3, the misfit is 1 + 3, and the determinant 3.
        let found = MarginalFit::independent([(1.0, 1.0), (5.0, 3.0)].into_iter());
        assert!((found.mean - 2.0).abs() + (found.deviance - 4.0 - 4f64.ln()).abs() < 1e-12);
    }

    #[test]
    fn each_lane_has_the_dense_formulas() {
        let entry = |lane: usize, i: usize, j: usize| {
            (0.1 + 0.1 * lane as f64).powi(i.abs_diff(j) as i32) + f64::from(i == j) * i as f64
        };
        let places = (0..11).flat_map(|i| (0..=i).map(move |j| (i, j)));
        let mut rows: Vec<Lanes> =
            places.map(|(i, j)| std::array::from_fn(|lane| entry(lane, i, j))).collect();
        let y = DVector::from_fn(11, |i, _| 3.0 + (i as f64).sin());
        for (lane, found) in likelihoods(&mut rows, y.as_slice()).into_iter().enumerate() {
            let matrix = DMatrix::from_fn(11, 11, |i, j| entry(lane, i, j));
            let inverse = matrix.clone().try_inverse().unwrap();
            let (precision, mean) = (inverse.sum(), (&inverse * &y).sum() / inverse.sum());
            let centred = y.add_scalar(-mean);
            let deviance =
                centred.dot(&(inverse * &centred)) + (matrix.determinant() * precision).ln();
            let errors =
                [found.deviance - deviance, found.mean - mean, found.precision - precision];
            assert!(errors.iter().all(|error| error.abs() < 1e-10), "{errors:?}");
        }
    }
}
