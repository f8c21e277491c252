//! Ranking under the cascade click model.

#[path = "../common/mod.rs"]
mod common;

mod cascade;
mod contract;
mod exactness;
mod plain;
mod thompson;
mod worked;
