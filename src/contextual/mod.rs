//! Contextual bandits: each round brings a list of features, and each arm has its own model of them.
//!
//! | Policy | Model | Rewards | Choices |
//! |---|---|---|---|
//! | [`SparseGpUcb`] | a sparse Gaussian process | clicks, or any real numbers | deterministic but for ties |
//! | [`LogisticUcb`] | logistic regression | in `[0, 1]` | the same |
//! | [`FastCb`], [`SquareCb`] | any [`Regressor`](crate::model::Regressor) | the regressor's | random, with exact probabilities |
//!
//! The first earns most, and the second is the faster. All choose among [allowed arms and retire them](crate::live).
//!
//! # Scales
//!
//! Give the features raw, with a category as one 0/1 feature for each value. No constant is needed, and
//! shifting or rescaling a feature changes no choice.
//!
//! A model standardises each feature, and lets it grow only as a logarithm beyond three deviations. It then
//! weighs the features by how steeply its predictions have depended on them. It fits these scales after 1, 4, 16, …
//! updates, and each time learns its observations again. That ends when its sample of them is full: after 256 for
//! the logistic model, and 4,096 for the Gaussian process. A feature that first varies later is admitted then.
//!
//! If later contexts lie so far out that the mean squared norm over all rounds has grown fourfold, the model fits
//! its scales again and starts from its sample, which is a uniform one of all rounds. Nothing else forgets a reward.

mod inverse_gap;
mod linear;
mod ucb;

pub use inverse_gap::{FastCb, InverseGapPolicy, SquareCb};
pub use ucb::{ContextualUcb, LogisticUcb, SparseGpUcb};
