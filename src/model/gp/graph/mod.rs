//! A Gaussian process on the nodes of a graph, through a sparse factor of its precision matrix.

mod covariance;
mod factor;
mod independent;
mod inverse;
mod pattern;
mod posterior;
mod prior;

pub use posterior::GraphPosterior;
pub use prior::GraphPrior;
