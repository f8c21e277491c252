//! Models of each arm's reward given the round's context.

mod logistic;
mod regressor;
mod sample;
mod scales;
mod sparse_gp;
mod standardised;

pub use logistic::{LogisticArms, LogisticModel};
pub use regressor::Regressor;
pub use sparse_gp::{SparseGpArms, SparseGpModel};
pub use standardised::ContextModel;
pub(crate) use standardised::{ArmModels, Query};
