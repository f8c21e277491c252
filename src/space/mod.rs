//! What is chosen from: arm features, feature maps, kernels, graphs, metrics and oracles.

mod episodes;
mod features;
mod graph;
mod kernel;
mod lists;
mod metric;
mod oracle;

pub use episodes::*;
pub use features::*;
pub use graph::*;
pub use kernel::*;
pub use lists::*;
pub use metric::*;
pub use oracle::*;
