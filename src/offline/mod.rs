//! Learning from logs, and estimating from a log what another policy would have earned.
//!
//! | Job | Call |
//! |---|---|
//! | Log a run with its probabilities | [`log_run`], [`log_run_estimating`] |
//! | Teach a policy a log | [`warm_start`] |
//! | The value of a fixed policy | [`evaluate`], [`evaluate_doubly_robust`]; row by row, [`Evaluation`] and [`TabularEvaluation`] |
//! | A confidence interval for that value | [`Evaluation::interval`] |
//! | The value of a learning policy | [`Replay`] |
//!
//! Every estimate assumes that the logging policy gave a positive probability to whatever the
//! target may play. The interval does not. Where the [mean weight](Evaluation::mean_weight) shows
//! that the assumption fails, the standard errors are infinite.

mod cross_fit;
mod evaluation;
mod interval;
mod log;
mod moments;
mod replay;
mod tabular;
mod weights;

pub use cross_fit::{Covariates, evaluate_doubly_robust};
pub use evaluation::{Evaluation, Prediction, Probabilities, evaluate};
pub use interval::ConfidenceInterval;
pub use log::{Record, RecordOf, log_run, log_run_estimating, warm_start};
pub use moments::Estimate;
pub use replay::Replay;
pub use tabular::TabularEvaluation;
