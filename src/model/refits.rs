//! When a model that learns its own scales fits them again.

/// A schedule on which a refit is due whenever the data have grown by a factor since the last one.
///
/// A run of `t` updates then has `O(log t)` refits. Between them the scales are frozen, so the model
/// is an ordinary fixed one and its fast paths stay exact.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Refits {
    growth: f64,
    /// The number of updates at which the next refit is due.
    due: u64,
}

impl Refits {
    /// The first refit is due after `first` updates.
    pub fn new(first: u64, growth: f64) -> Self {
        Self { growth, due: first }
    }

    /// Whether a model with this many updates should refit. It stays so until [`Self::record`].
    #[inline]
    pub fn is_due(&self, updates: u64) -> bool {
        updates >= self.due
    }

    /// Notes a refit made after this many updates, whether or not it was due.
    pub fn record(&mut self, updates: u64) {
        self.due = (updates as f64 * self.growth).ceil() as u64;
    }
}
