//! Arms whose means are Lipschitz or unimodal, a continuum of arms, and users who share arms.

mod arms;
mod continuum;
mod users;

pub use continuum::Continuum;
pub use users::{ArrivingUsers, GraphOfBandits};
