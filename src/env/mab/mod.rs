//! Separate arms: stationary, drifting, tabulated, or not always available.

mod arms;
mod comparator;
mod distributions;
mod drifting;
mod sleeping;
mod table;

pub use arms::{Arms, Bernoulli, Exponential, FamilyArms, Gaussian, Poisson};
pub(crate) use arms::{check_means, play_arm, size_of_means};
pub use comparator::Comparator;
pub use distributions::DistributionArms;
pub use drifting::Drifting;
pub use sleeping::Sleeping;
pub use table::RewardTable;
