//! A partial Cholesky factorisation of a kernel matrix, a column at a time.

use super::KernelMatrix;
use crate::math::vector::*;
use crate::model::gp::prior::{ROUND_OFF, not_definite};
use crate::space::{Features, Kernel};
use crate::{Error, Result, check};
use std::slice::ChunksExact;

/// A residual correlation up to this size counts as 0.
const NEGLIGIBLE: f64 = 1e-11;

/// A column with an entry this many times its diagonal one would magnify round-off. That entry's
/// point is then taken as the pivot first.
const GROWTH: f64 = 10.0;

/// What features `Φ` leave unexplained of a kernel matrix: `R = K / unit² − ΦΦ'`.
///
/// A point is *settled* once its row of `R` is negligible. Every later feature is 0 there, so a
/// ridge model that has seen only settled points can take on a new feature without refitting.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Residual {
    /// `1 / unit²`, where `unit` is the deviation that the features are measured in.
    scale: f64,
    /// The diagonal of `R`.
    variances: Padded,
    /// One over each point's prior deviation, which turns `R` into correlations; 0 once settled.
    weights: Padded,
    /// An upper bound on every point's [`fraction`](Self::fraction).
    largest_fraction: f64,
    /// The point at which each feature was taken.
    pivots: Vec<usize>,
    #[cfg_attr(feature = "serde", serde(skip))]
    column: Padded,
    #[cfg_attr(feature = "serde", serde(skip))]
    scratch: Padded,
    #[cfg_attr(feature = "serde", serde(skip))]
    row: Vec<f64>,
    /// The features that the caller has yet to add, one after another.
    #[cfg_attr(feature = "serde", serde(skip))]
    found: Vec<f64>,
}

impl Residual {
    /// The residual before there are any features, which is the whole matrix.
    pub fn new<K: Kernel>(matrix: &KernelMatrix<K>, unit: f64) -> Result<Self> {
        let scale = unit.powi(-2);
        let (mut variances, mut weights) = (matrix.diagonal()?, Vec::new());
        for variance in &mut variances {
            *variance *= scale;
            weights.push(if *variance > 1e-200 { variance.sqrt().recip() } else { 0.0 });
        }
        check::within(
            "the prior deviation over the noise",
            largest(&variances).sqrt(),
            0.0..=1e49,
        )?;
        Ok(Self {
            scale,
            variances: variances.into(),
            weights: weights.into(),
            largest_fraction: 1.0,
            pivots: Vec::new(),
            column: Padded::default(),
            scratch: Padded::default(),
            row: Vec::new(),
            found: Vec::new(),
        })
    }

    /// The diagonal of `R`.
    #[inline]
    pub fn variances(&self) -> &Padded {
        &self.variances
    }

    pub fn pivots(&self) -> &[usize] {
        &self.pivots
    }

    /// Whether the features explain the whole matrix.
    pub fn is_negligible(&self) -> bool {
        self.largest_fraction <= NEGLIGIBLE
    }

    /// The point with the largest fraction unexplained, unless that is negligible.
    pub fn least_explained(&self) -> Option<usize> {
        let arm = (0..self.weights.len()).max_by_key(|&arm| self.fraction(arm).to_bits());
        arm.filter(|&arm| self.fraction(arm) > NEGLIGIBLE)
    }

    /// The first point whose fraction is all but the largest, unless that is negligible. Round-off
    /// does not decide between equals here, so the choice is the same in any units.
    pub fn first_least_explained(&self) -> Option<usize> {
        let least = 0.999 * self.largest_fraction;
        let arm = (0..self.weights.len()).find(|&arm| self.fraction(arm) >= least);
        arm.or_else(|| self.least_explained()).filter(|&arm| self.fraction(arm) > NEGLIGIBLE)
    }

    #[inline]
    pub fn is_settled(&self, arm: usize) -> bool {
        self.weights[arm] == 0.0
    }

    /// Settles `arm`, and gives the features that this takes, which the caller must add to
    /// `features`. After an error all is as it was.
    pub fn explain<K: Kernel>(
        &mut self,
        matrix: &KernelMatrix<K>,
        features: &Features,
        arm: usize,
    ) -> Result<ChunksExact<'_, f64>> {
        self.found.clear();
        let mut before = None;
        if let Err(error) = self.find_features(matrix, features, arm, &mut before) {
            if let Some(before) = before {
                (self.variances, self.weights, self.largest_fraction) = before;
                self.pivots.truncate(features.dimension());
            }
            return Err(error);
        }
        Ok(self.found.chunks_exact(features.arms()))
    }

    /// Fills `found`. If that takes more than one step, the state is first copied to `before`, so
    /// that the caller can undo the earlier steps when a later one fails.
    fn find_features<K: Kernel>(
        &mut self,
        matrix: &KernelMatrix<K>,
        features: &Features,
        arm: usize,
        before: &mut Option<(Padded, Padded, f64)>,
    ) -> Result<()> {
        while let Some(pivot) = self.find_pivot(matrix, features, arm)? {
            let padded_arms = features.arms().next_multiple_of(LANES);
            check::table("the table of the kernel's features", padded_arms, self.pivots.len() + 1)?;
            if pivot != arm && before.is_none() {
                *before =
                    Some((self.variances.clone(), self.weights.clone(), self.largest_fraction));
            }
            self.eliminate(pivot)?;
            self.found.extend(&*self.column);
            if pivot == arm {
                break;
            }
        }
        self.settle(arm);
        Ok(())
    }

    /// The fraction of a point's prior variance that is unexplained.
    fn fraction(&self, arm: usize) -> f64 {
        self.variances[arm] * self.weights[arm] * self.weights[arm]
    }

    fn settle(&mut self, arm: usize) {
        (self.variances[arm], self.weights[arm]) = (0.0, 0.0);
    }

    /// Finds a pivot by rook pivoting: from `arm`, it moves to the point of its column's largest
    /// entry until the diagonal entry is large enough. The pivot's column of `R` is left in
    /// `column`. There is no pivot if the arm's own column is negligible.
    fn find_pivot<K: Kernel>(
        &mut self,
        matrix: &KernelMatrix<K>,
        features: &Features,
        arm: usize,
    ) -> Result<Option<usize>> {
        // By Cauchy–Schwarz the diagonal bounds the column. The 1e-15 allows for its round-off.
        if (self.fraction(arm) + 1e-15) * self.largest_fraction <= NEGLIGIBLE * NEGLIGIBLE {
            return Ok(None);
        }
        let mut pivot = arm;
        loop {
            let peak = self.fill_column(matrix, features, pivot)?;
            if peak * self.weights[pivot] <= NEGLIGIBLE {
                return Ok(None);
            }
            if peak <= GROWTH * self.column[pivot] * self.weights[pivot] {
                return Ok(Some(pivot));
            }
            let next = self.scratch.iter().position(|&size| size == peak).unwrap_or(pivot);
            // If R is semidefinite, an entry larger than one diagonal is smaller than the other.
            if self.fraction(next) <= self.fraction(pivot) {
                let harmless = peak * self.weights[pivot] <= ROUND_OFF;
                return if harmless { Ok(None) } else { Err(negative_variance(next)) };
            }
            pivot = next;
        }
    }

    /// Puts a column of `R` in `column` and its weighted sizes in `scratch`. Returns the largest.
    fn fill_column<K: Kernel>(
        &mut self,
        matrix: &KernelMatrix<K>,
        features: &Features,
        pivot: usize,
    ) -> Result<f64> {
        self.column.resize(features.arms());
        self.scratch.resize(features.arms());
        self.row.resize(features.dimension(), 0.0);
        features.copy_row(pivot, &mut self.row);
        features.products(&self.row, &mut self.scratch);
        for feature in self.found.chunks_exact(features.arms()) {
            add_scaled(&mut self.scratch, feature[pivot], feature);
        }
        matrix.column(pivot, &mut self.column);
        let entries = self.column.iter_mut().zip(&mut *self.scratch).zip(&*self.weights);
        let (scale, pivot_weight, mut finite) = (self.scale, self.weights[pivot], true);
        vectorised!(_ => for ((entry, scratch), &weight) in entries {
            finite &= entry.is_finite();
            let residual = *entry * scale - *scratch;
            *scratch = residual.abs() * weight;
            // This clears the settled points, and keeps subnormal numbers out of the features.
            *entry = if *scratch * pivot_weight > 1e-40 { residual } else { 0.0 };
        });
        if !finite {
            return Err(not_definite(format_args!("a value of it at point {pivot} is not finite")));
        }
        Ok(largest(&self.scratch))
    }

    /// Turns the pivot's column of `R` into a feature, and takes that out of `R`.
    fn eliminate(&mut self, pivot: usize) -> Result<()> {
        let root = self.column[pivot].sqrt().recip();
        let points = self.column.iter_mut().zip(&*self.variances).zip(&*self.weights);
        let mut sound = true;
        vectorised!(_ => for (((entry, variance), weight), fraction) in points.zip(&mut *self.scratch) {
            *entry *= root;
            *fraction = (variance - *entry * *entry) * weight * weight;
            sound &= *fraction >= -ROUND_OFF;
        });
        if !sound {
            let arm = self.scratch.iter().position(|&fraction| !(fraction >= -ROUND_OFF));
            return Err(negative_variance(arm.unwrap_or(pivot)));
        }
        for (variance, entry) in self.variances.iter_mut().zip(&*self.column) {
            *variance = (*variance - entry * entry).max(0.0);
        }
        self.largest_fraction = largest(&self.scratch).max(0.0);
        self.settle(pivot);
        self.pivots.push(pivot);
        Ok(())
    }
}

fn negative_variance(arm: usize) -> Error {
    not_definite(format_args!("it gives point {arm} a negative variance"))
}
