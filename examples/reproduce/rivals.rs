//! Set-ups that hold policies against the best of their rivals.

use crate::common::print;
use crate::evidence::{Evidence, Measured};
use manyarms::harness::Experiment;
use manyarms::{Environment, Result};

/// Runs an experiment's `policies` and `rivals`, and prints the tail of each one's regret.
///
/// It measures each policy's regret, and the ratios `<policy>: mean` and `<policy>: tail` of its mean and
/// its 99th percentile to those of the rival with the least mean. A ratio below 1 is raised to 1.
pub fn race<'a, E: Environment + 'a>(
    evidence: &mut Evidence,
    setup: &str,
    (policies, rivals): (&[&str], &[&str]),
    experiment: impl FnOnce() -> Result<Experiment<'a, E>>,
) -> Result<()> {
    evidence.measure(setup, |_| {
        let report = experiment()?.only([policies, rivals].concat())?.run()?;
        let (mut figures, mut best) = (Vec::<(String, Measured)>::new(), (f64::INFINITY, 0.0));
        print(format_args!("\n  {setup}: mean / 99th percentile / worst run"));
        for name in rivals.iter().chain(policies) {
            let regret = report.regret(name)?;
            let (mean, tail, worst) = (regret.mean, regret.quantile(0.99)?, regret.quantile(1.0)?);
            print(format_args!("  {name:<28} {mean:.0} / {tail:.0} / {worst:.0}"));
            if rivals.contains(name) && mean < best.0 {
                best = (mean, tail);
            }
            figures.push((format!("{name}: mean"), (mean / best.0).max(1.0).into()));
            figures.push((format!("{name}: tail"), (tail / best.1).max(1.0).into()));
            figures.push((name.to_string(), regret.into()));
        }
        Ok(figures)
    })
}
