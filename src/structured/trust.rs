//! How far the evidence that a structure lends to an arm is believed.

use crate::{Result, check};

/// The weight `w` in the [trusted evidence](super#trusted-evidence), from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Trust(f64);

impl Trust {
    pub const DEFAULT: Self = Self(0.6);
    pub const FULL: Self = Self(1.0);

    pub fn new(weight: f64) -> Result<Self> {
        check::unit("trust", weight).map(Self)
    }

    #[inline]
    pub fn get(self) -> f64 {
        self.0
    }

    /// An arm's `own` evidence, and this part of what the structure's `excess` adds to it.
    #[inline]
    pub fn weigh(self, own: f64, excess: f64) -> f64 {
        // Infinite evidence can make the product NaN, which `max` takes as nothing added.
        own + (self.0 * (excess - own)).max(0.0)
    }
}
