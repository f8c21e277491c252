//! Structured IMED against the better of IMED and Thompson sampling, for `references/structured.csv`.

use crate::evidence::Evidence;
use crate::lipschitz::tent;
use manyarms::Result;
use manyarms::env::Arms;
use manyarms::harness::Experiment;
use manyarms::mab::{Imed, Thompson};
use manyarms::math::Family::{self, Bernoulli};
use manyarms::space::{Graph, Metric};
use manyarms::structured::{Lipschitz, Structure, StructuredImed, Unimodal};

pub fn check(evidence: &mut Evidence) -> Result<()> {
    let normal = Family::gaussian(1.0)?;
    let wide_tent = on_line(101, |x| 0.8 - 0.9 * (x - 0.3).abs());
    for (name, means, lipschitz, family) in [
        ("Lipschitz tent of 17", tent(), 0.5, Bernoulli),
        ("loose Lipschitz tent", tent(), 1.5, Bernoulli),
        ("Lipschitz tent of 101", wide_tent.clone(), 0.9, Bernoulli),
        ("normal Lipschitz tent", on_line(31, |x| -2.0 * (x - 0.3).abs()), 2.0, normal),
    ] {
        let cones = Lipschitz::new(&Metric::evenly_spaced(means.len())?, lipschitz, family)?;
        race(evidence, name, &means, cones)?;
    }
    for (name, means) in [
        ("unimodal tent of 17", tent()),
        ("unimodal tent of 101", wide_tent),
        ("nearly flat", on_line(33, |x| 0.5 - 0.1 * (x - 0.75).abs())),
        ("shelf", on_line(33, |x| (0.5 + 0.01 * x).max(3.0 * x - 2.2))),
    ] {
        race(evidence, name, &means, Unimodal::new(&Graph::line(means.len())?, Bernoulli)?)?;
    }
    Ok(())
}

/// A function at evenly spaced points of `[0, 1]`.
fn on_line(arms: usize, mean: fn(f64) -> f64) -> Vec<f64> {
    (0..arms).map(|arm| mean(arm as f64 / (arms - 1) as f64)).collect()
}

fn race(
    evidence: &mut Evidence,
    name: &str,
    means: &[f64],
    structure: impl Structure + Send + Sync,
) -> Result<()> {
    let (arms, family) = (means.len(), structure.family());
    for (length, horizon, runs) in [("short", 10_000, 200), ("long", 200_000, 50)] {
        evidence.measure(&format!("{name}: {length} race"), |_| {
            let report = Experiment::new(Arms::new(means, family)?)
                .policy("structured", StructuredImed::new(structure.clone())?.with_trust(0.6)?)
                .policy("imed", Imed::new(arms, family)?)
                .policy("thompson", Thompson::new(arms, family)?)
                .horizon(horizon)
                .runs(runs)
                .run()?;
            let (imed, thompson) = (report.regret("imed")?, report.regret("thompson")?);
            let blind = if imed.mean < thompson.mean { imed } else { thompson };
            Ok(vec![("structured-imed", report.regret("structured")?), ("blind", blind)])
        })?;
    }
    Ok(())
}
