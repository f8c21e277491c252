//! Learning to rank from clicks, when users read a list from the top and leave at the first click.
//!
//! An action is a list of distinct items, and the feedback is the slot clicked, counted from 0, if
//! any. Each item above the click was read and passed over, so it records a 0; the clicked item
//! records a 1; those below it record nothing. With no click, every item records a 0. In the
//! formulas `N_i` counts readings, `m_i` is their mean and `t` is the number of the list being
//! chosen, from 1.

mod clicks;
mod pie;
mod rba;
mod slotted;
mod thompson;

pub use pie::Pie;
pub use rba::Rba;
pub use slotted::{CascadeKlUcb, CascadeUcb1, Slotted, SlottedKlUcb, SlottedUcb};
pub use thompson::CascadeThompson;
