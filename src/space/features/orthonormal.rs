//! The same linear model in coordinates that have no units.

use super::Features;
use crate::Result;
use crate::math::span::{equilibrated, span, whiten};

impl Features {
    /// Orthonormal columns with the span of these, or one column of zeros if that is all they span.
    ///
    /// Any invertible linear map of the features, such as a change of units, only rotates the result.
    pub(crate) fn orthonormal(&self) -> Result<Self> {
        let rows = equilibrated(&self.to_matrix());
        let slack: Vec<f64> = rows.column_iter().map(|x| 1e-9 * x.norm()).collect();
        let mut directions = span(rows, &slack);
        whiten(&mut directions, &vec![1.0; self.arms()]);
        let coordinate = |arm: usize, i: usize| directions.get(i).map_or(0.0, |x| x[arm]);
        Self::from_fn(self.arms(), directions.len().max(1), coordinate)
    }
}
