//! Arms described by feature vectors, and the maps that make such vectors.

mod arm_table;
mod fourier;
mod maps;
mod orthonormal;
mod products;
mod rows;
mod sphere;
mod table;
mod transpose;

pub(crate) use arm_table::ArmTable;
pub use fourier::RandomFourier;
pub(crate) use rows::RowSlice;
pub(crate) use sphere::{check_in_ball, direction_or_random, draw_on_sphere, point_on_sphere};
pub use table::Features;
use transpose::transpose;
