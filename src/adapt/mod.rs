//! Wrappers of any policy: ignoring the context, late or batched feedback, and restarts for drifting means.

mod batched;
mod delay;
mod delayed;
mod ignore_context;
mod queue;
mod restarting;
mod scheduled_restarts;
mod unanswered;

pub use batched::Batched;
pub use delay::Delay;
pub use delayed::Delayed;
pub use ignore_context::IgnoreContext;
pub use restarting::Restarting;
pub use scheduled_restarts::ScheduledRestarts;
