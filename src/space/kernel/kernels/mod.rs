//! The usual [`Kernel`](super::Kernel)s.
//!
//! With `ℓ` the length scale, `r = |(x − y) / ℓ|` and `s = (x / ℓ) · (y / ℓ)`:
//!
//! | Kernel | `k(x, y)` |
//! |---|---|
//! | [`Rbf`] | `exp(−r² / 2)` |
//! | [`Matern::one_half`] | `exp(−r)` |
//! | [`Matern::three_halves`] | `(1 + √3 r) exp(−√3 r)` |
//! | [`Matern::five_halves`] | `(1 + √5 r + 5r² / 3) exp(−√5 r)` |
//! | [`Periodic`] | `exp(−2 Σᵢ sin²(π (xᵢ − yᵢ) / period) / ℓᵢ²)` |
//! | [`Polynomial::linear`] | `s` |
//! | [`Polynomial`] | `(s + offset)^degree` |
//!
//! A length scale is one number, or a list with one for each coordinate.

mod combined;
mod ladder;
mod length_scales;
mod polynomial;
mod stationary;

pub use combined::{Product, Scaled, Sum};
pub(crate) use ladder::MaternLadder;
pub use length_scales::LengthScales;
pub use polynomial::Polynomial;
pub use stationary::{Matern, Periodic, Rbf};
