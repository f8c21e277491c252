//! Regularised least squares, one observation at a time.

mod centred;
mod discounted;
mod factor;
mod fixed;
mod intercept;
mod least_squares;
mod panel;
mod prior;
mod refit;
mod regression;
mod widths;

use centred::CentredSums;
pub use discounted::DiscountedRidge;
pub(crate) use factor::Factor;
pub use fixed::FixedRidge;
pub(crate) use intercept::Intercept;
pub use least_squares::least_squares;
pub use regression::Ridge;
pub(crate) use regression::Step;
