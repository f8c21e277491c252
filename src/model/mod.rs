//! What is learnt: the statistics and posteriors that policies are rules on.

mod arms;
mod contextual;
mod glm;
mod gp;
mod linear;
mod moments;
mod refits;
mod ridge;

pub use arms::*;
pub use contextual::*;
pub use glm::*;
pub use gp::*;
pub(crate) use linear::*;
pub(crate) use moments::ArmMoments;
pub(crate) use refits::Refits;
pub use ridge::*;
