//! Where the arms that [share](super::Shared) a model come from.

use crate::model::LinearModel;
use crate::space::{ArmTable, Features, RowSlice, check_allowed};
use crate::{Result, check};
use std::fmt::Debug;

/// Turns a round's context into its table of arms, for the model `M`.
pub trait ArmList<M>: Clone + Debug + Send + Sync {
    type Context: ?Sized;

    /// Whether the table is the same in every round, with every arm on offer.
    const IS_CONSTANT: bool = false;

    /// Fails unless the context has the right shape.
    fn table<'a>(&'a self, model: &'a M, context: &'a Self::Context) -> Result<ArmTable<'a>>;

    /// The features of every arm, if they never change.
    fn fixed<'a>(&'a self, _model: &'a M) -> Option<&'a Features> {
        None
    }
}

impl<M> ArmList<M> for Features {
    type Context = ();
    const IS_CONSTANT: bool = true;

    #[inline]
    fn table<'a>(&'a self, _: &M, (): &()) -> Result<ArmTable<'a>> {
        Ok(ArmTable::Fixed(self))
    }

    fn fixed<'a>(&'a self, _: &M) -> Option<&'a Features> {
        Some(self)
    }
}

/// Fixed arms that the model holds itself.
#[derive(Clone, Copy, Debug)]
pub struct OwnArms;

impl<M: AsRef<Features>> ArmList<M> for OwnArms {
    type Context = ();
    const IS_CONSTANT: bool = true;

    #[inline]
    fn table<'a>(&self, model: &'a M, (): &()) -> Result<ArmTable<'a>> {
        Ok(ArmTable::Fixed(model.as_ref()))
    }

    fn fixed<'a>(&self, model: &'a M) -> Option<&'a Features> {
        Some(model.as_ref())
    }
}

/// Arms that are each round's context.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PerRound {
    pub(crate) dimension: usize,
}

impl<M: LinearModel> ArmList<M> for PerRound {
    type Context = Features;

    #[inline]
    fn table<'a>(&self, model: &M, arms: &'a Features) -> Result<ArmTable<'a>> {
        check::length("each arm's features", arms.dimension(), self.dimension)?;
        check::length("the estimate", model.ridge().dimension(), self.dimension)?;
        Ok(ArmTable::Changing(arms))
    }
}

/// The same as a plain slice, row after row.
#[derive(Clone, Copy, Debug)]
pub struct PerRoundRows;

impl<M: LinearModel> ArmList<M> for PerRoundRows {
    type Context = [f64];

    #[inline]
    fn table<'a>(&self, model: &M, values: &'a [f64]) -> Result<ArmTable<'a>> {
        RowSlice::new(values, model.ridge().dimension()).map(ArmTable::Rows)
    }
}

/// Fixed arms, of which each round's context lists those that are allowed.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AllowedArms {
    pub(crate) allowed_from: Features,
}

impl<M> ArmList<M> for AllowedArms {
    type Context = [usize];

    fn table<'a>(&'a self, _: &M, allowed: &'a [usize]) -> Result<ArmTable<'a>> {
        check_allowed(allowed, self.allowed_from.arms())?;
        Ok(ArmTable::Masked(&self.allowed_from, allowed))
    }

    fn fixed<'a>(&'a self, _: &M) -> Option<&'a Features> {
        Some(&self.allowed_from)
    }
}
