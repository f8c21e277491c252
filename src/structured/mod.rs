//! Policies that exploit a known structure of the means.
//!
//! | Policy | Structure |
//! |---|---|
//! | [`StructuredImed`], the first choice | any [`Structure`]: [`Unimodal`], [`Lipschitz`], [`Linear`], [`Unstructured`], or a shape of your own in [`Shaped`] |
//! | [`Ossb`], which follows the lower bound's allocation | the same |
//! | [`Osub`] | a single peak on a graph |
//! | [`ImedGs`], [`ImedGsStar`], [`ImedGsPerUser`] | users with similar means on the same arms |
//!
//! The *leader* `ℓ` is the arm of largest estimated mean, the least played among those that tie with
//! it. Remaining ties are broken uniformly. `t` is the number of the round being decided, 1 for the first.
//!
//! # Trusted evidence
//!
//! Let `A_k = N_k kl⁺(m_k, m_ℓ)` be the evidence of arm `k`'s own rewards against its being best, and
//! `E_k` the structure's, which draws on the other arms too. Their noise counts against every arm, and
//! can hide the best one for a very long time. So the defaults subtract the evidence `E_ℓ` against the
//! leader itself, and believe only a part `w`, the *trust*, of what is left:
//!
//! `Ẽ_k = A_k + w max(0, E_k − E_ℓ − A_k)`, with `w = 0.6`.
//!
//! # Holding an arm
//!
//! When the arm that the rule chose is played, and it had `N` plays, it is chosen for `⌊N / 32⌋` more
//! rounds without a decision. Feedback on any other arm ends the hold, and none starts while several
//! arms lead. No published rule holds an arm.

mod allocation_based;
mod decision;
mod imed;
mod live;
mod ossb;
mod osub;
mod plan;
mod policy;
mod review;
mod structures;
mod trust;
mod users;

pub use imed::StructuredImed;
pub use ossb::Ossb;
pub use osub::Osub;
pub use policy::LeaderPolicy;
pub use structures::{Linear, Lipschitz, Shaped, Structure, Unimodal, Unstructured};
pub use users::{ImedGs, ImedGsPerUser, ImedGsStar, UsersPolicy};

#[cfg(feature = "serde")]
pub(crate) use allocation_based::StoredAllocation;
pub(crate) use allocation_based::{AllocationBased, EvidenceNeeded};
pub(crate) use decision::Decision;
pub(crate) use policy::{Estimates, LeaderRule};
use structures::check_reward;
pub(crate) use structures::own_evidence;
pub(crate) use trust::Trust;
