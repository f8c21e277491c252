//! What is chosen from: arm features, feature maps, kernels, graphs, metrics, oracles and shapes of means.

mod episodes;
mod features;
mod graph;
mod kernel;
mod lists;
mod metric;
mod oracle;
mod shape;

pub use episodes::*;
pub use features::*;
pub use graph::*;
pub use kernel::*;
pub use lists::*;
pub use metric::*;
pub use oracle::*;
pub use shape::*;
