use crate::linear::{Exact, LinearPolicy, Sampling};
use crate::model::OnlineGlm;

/// Thompson sampling from the Laplace approximation of a generalised linear model.
///
/// Each round it draws one `θ̃ ~ N(θ, v² H⁻¹)`, with `θ` and `H` as in [`GlmUcb`](super::GlmUcb), and
/// plays an arm of largest `x'θ̃`. The defaults are `v = 1` and the [module's](super) prior. It has no
/// guarantee.
///
/// **Cost:** with the exact fit and `m` distinct arms played, a round is `O(Kd + md² + d³)`. With the
/// online fit it is `O(Kd + d²)`.
///
/// **Reference:** Chapelle and Li (2011), *An empirical evaluation of Thompson sampling*, NIPS,
/// who keep only the diagonal of `H`.
pub type LaplaceTs<A = Exact> = LinearPolicy<Sampling, OnlineGlm, A>;
