//! The scores that a search over a table of arms can maximise.

use crate::math::vector::*;

/// A width is taken to be at least this, so that it can divide.
const LEAST_WIDTH: f64 = 1e-150;

/// A score made of an arm's mean and width.
pub(super) trait LinearScore: Copy {
    fn of(self, mean: f64, width: f64) -> f64;

    /// The most that the scores can be, if the widths are at most these. A mean of NaN gives NaN.
    fn bounds<S: Simd>(self, means: f64x8<S>, widest: f64x8<S>) -> f64x8<S>;

    fn needs_width(self) -> bool {
        true
    }
}

/// `mean + radius · width`, for a radius of at least 0.
#[derive(Clone, Copy)]
pub(super) struct Optimistic {
    pub radius: f64,
}

impl LinearScore for Optimistic {
    #[inline(always)]
    fn of(self, mean: f64, width: f64) -> f64 {
        mean + self.radius * width
    }

    #[inline(always)]
    fn bounds<S: Simd>(self, means: f64x8<S>, widest: f64x8<S>) -> f64x8<S> {
        widest.mul_add(self.radius, means)
    }

    #[inline(always)]
    fn needs_width(self) -> bool {
        self.radius > 0.0
    }
}

/// The [`closeness`] of a mean to a target.
#[derive(Clone, Copy)]
pub(super) struct Closeness {
    pub target: f64,
}

impl LinearScore for Closeness {
    #[inline(always)]
    fn of(self, mean: f64, width: f64) -> f64 {
        closeness(mean - self.target, width)
    }

    /// An arm below the target scores most if it is wide, and one above it if it is narrow.
    #[inline(always)]
    fn bounds<S: Simd>(self, means: f64x8<S>, widest: f64x8<S>) -> f64x8<S> {
        let lead = means - self.target;
        lead / lead.simd_lt(0.0).select(widest, widest * 0.0).max(LEAST_WIDTH)
    }
}

/// An arm's lead over a target, in its own widths. TS-UCB plays the largest.
#[inline(always)]
pub(crate) fn closeness(lead: f64, width: f64) -> f64 {
    lead / width.max(LEAST_WIDTH)
}
