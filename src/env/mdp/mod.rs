//! Episodic Markov decision processes.

mod finite;
mod instances;
mod law;

pub use finite::FiniteMdp;
