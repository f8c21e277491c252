//! Policies that exploit a known structure of the means, by chasing its lower bound.
//!
//! | Policy | Structure |
//! |---|---|
//! | [`Ossb`] | any [`Structure`]: [`Unstructured`], [`Unimodal`], [`Lipschitz`], [`Linear`], or your own |
//! | [`Osub`] | a single peak on a graph |
//! | [`ImedGs`], [`ImedGsStar`], [`ImedGsPerUser`] | users with similar means on the same arms |
//!
//! The *leader* is the arm of largest estimated mean, the least played among equals. Remaining ties
//! are broken uniformly. `t` is the number of the round being decided, 1 for the first.

mod allocation_based;
mod decision;
mod ossb;
mod osub;
mod plan;
mod policy;
mod structures;
mod users;

pub use ossb::Ossb;
pub use osub::Osub;
pub use policy::LeaderPolicy;
pub use structures::{Linear, Lipschitz, Structure, Unimodal, Unstructured};
pub use users::{ImedGs, ImedGsPerUser, ImedGsStar, UsersPolicy};

#[cfg(feature = "serde")]
pub(crate) use allocation_based::StoredAllocation;
pub(crate) use allocation_based::{AllocationBased, EvidenceNeeded};
pub(crate) use decision::Decision;
pub(crate) use policy::{Estimates, LeaderRule, origin};
use structures::{check_reward, evidence_alone};
