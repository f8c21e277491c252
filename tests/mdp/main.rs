//! Episodic MDPs and their policies.

#[path = "../common/mod.rs"]
mod common;

mod contract;
mod defaults;
mod environment;
mod planning;
