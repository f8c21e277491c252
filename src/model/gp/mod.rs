//! Gaussian processes: on a finite set of points, at any points, and on a graph.

mod calibration;
mod finite;
#[cfg(feature = "graphs")]
mod fit;
#[cfg(feature = "graphs")]
mod graph;
mod posterior;
mod prior;
mod probes;
mod regression;

pub use calibration::LearntPrior;
pub(crate) use calibration::{Calibrated, Calibration, DEFAULT_COVERAGE};
pub use finite::GpPosterior;
#[cfg(feature = "graphs")]
pub use fit::GpFit;
#[cfg(feature = "graphs")]
pub use graph::{GraphPosterior, GraphPrior};
pub(crate) use posterior::{GaussianPosterior, Marginals, PosteriorDraws};
pub use prior::GpPrior;
pub(crate) use probes::Probes;
pub use regression::GpRegression;
