//! The wrappers of policies.

#[path = "../common/mod.rs"]
mod common;

mod contract;
mod delays;
mod forwarding;
mod restarts;
mod spy;
