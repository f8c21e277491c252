//! Episodic Markov decision processes whose transitions are linear in known features.
//!
//! A round is one step: the context is a [`Stage`](crate::space::Stage), the action a number, and
//! the feedback a [`Transition`](crate::space::Transition). [`UcbVi`] is told the rewards and
//! [`LsviUcb`] learns them; both are an [`OptimisticPlanner`].

mod bonus;
mod lsvi_ucb;
mod planner;
mod sharing;
mod step_model;
mod successors;
mod ucb_vi;

pub use lsvi_ucb::{LearntRewards, LsviUcb};
pub use planner::{OptimisticPlanner, RewardSource};
pub use ucb_vi::{KnownRewards, UcbVi};
