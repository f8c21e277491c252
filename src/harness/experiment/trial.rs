//! One run of one policy, recorded at the checkpoints.

use super::progress::{Meter, STRIDE};
use super::{AnyPolicy, Metrics, Observer};
use crate::harness::report::check_figure;
use crate::harness::simulate::{Round, Simulation, Totals, in_round};
use crate::{Description, Environment, Error, Policy, Result};
use cpu_time::ThreadTime;

/// Everything that a run needs but its policy.
pub(super) struct Trial<'t, 'a, E: Environment> {
    pub environment: E,
    pub run: Simulation,
    pub checkpoints: &'t [u64],
    pub observers: Vec<Observer<'a, E>>,
    pub meter: &'t Meter<'t>,
}

/// What a run gave.
pub(super) struct RunResult {
    pub description: Description,
    pub totals: Totals,
    /// At each checkpoint, or at the end of the run if that came first.
    pub regret: Vec<f64>,
    pub metrics: Metrics,
    pub seconds: f64,
}

impl<'a, E: Environment> Trial<'_, 'a, E> {
    pub fn play<P>(
        self,
        mut policy: P,
        mut observer: impl FnMut(&Round<'_, P, E>, &mut Metrics),
    ) -> Result<RunResult>
    where
        P: Policy<Context = E::Context, Action = E::Action, Feedback = E::Feedback> + 'a,
    {
        let Self { mut environment, mut run, checkpoints, mut observers, meter } = self;
        let description = policy.describe();
        let mut regret = Vec::with_capacity(checkpoints.len());
        let mut metrics = Metrics::default();
        let (mut totals, mut failure) = (Totals::default(), None);
        let (horizon, mut next) = (checkpoints[checkpoints.len() - 1], checkpoints[0]);
        // The wall clock would also count the time that this thread waits for a core.
        let start = ThreadTime::now();
        while totals.rounds < horizon && failure.is_none() {
            let (before, last) = (totals.rounds, horizon.min(totals.rounds.saturating_add(STRIDE)));
            totals = run.play_until(last, &mut policy, &mut environment, |round| {
                metrics.due = round.number == next;
                observer(round, &mut metrics);
                for observer in &mut observers {
                    let &Round { number, action, outcome, regret, policy, environment } = round;
                    let policy: &AnyPolicy<'a, E> = policy;
                    let round = Round { number, action, outcome, regret, policy, environment };
                    observer(&round, &mut metrics);
                }
                if round.number == next {
                    keep(&mut regret, &mut metrics, (round.number, round.regret), &mut failure);
                    next = checkpoints.get(regret.len()).copied().unwrap_or(0);
                }
            })?;
            let wanted = meter.count(totals.rounds - before);
            if !wanted || totals.rounds < last {
                keep(&mut regret, &mut metrics, (totals.rounds, totals.regret), &mut failure);
                break;
            }
        }
        failure.map_or(Ok(()), Err)?;
        let seconds = start.elapsed().as_secs_f64();
        check_figure("the regret", totals.regret)?;
        check_figure("the total reward", totals.reward)?;
        Ok(RunResult { description, totals, regret, metrics, seconds })
    }
}

/// Adds a point to each curve. The first metric that is not fit to keep is the `failure`.
#[inline(always)]
fn keep(
    curve: &mut Vec<f64>,
    metrics: &mut Metrics,
    (round, regret): (u64, f64),
    failure: &mut Option<Error>,
) {
    if !metrics.is_empty()
        && let Err(error) = metrics.keep(curve.len())
    {
        failure.get_or_insert_with(|| in_round(error, round));
    }
    curve.push(regret);
}
