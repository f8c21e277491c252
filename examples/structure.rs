//! What each kind of structure buys on the same arms, and a linear problem where optimism fails.

mod common;

use clap::Parser;
use common::{Defaults, Race};
use manyarms::env::Arms;
use manyarms::harness::Experiment;
use manyarms::kernel::GpUcb;
use manyarms::linear::LinUcb;
use manyarms::lipschitz::Poslb;
use manyarms::mab::{Imed, KlUcb};
use manyarms::math::Family;
use manyarms::model::GpPrior;
use manyarms::space::{Features, Graph, Kernel, Metric, kernels::Matern};
use manyarms::structured::{Linear, Ossb, Osub, StructuredImed, Unimodal};
use manyarms::{Error, Result, bounds};
use std::process::ExitCode;

/// Races klucb and imed (no structure), poslb (Lipschitz), structured-imed and osub (unimodal) and
/// gp-ucb (smooth) on one hill of 41 arms. Then races linucb and ossb on three linear arms, of which the
/// worst is the one to explore, which takes optimism some 200,000 rounds to pay for. If both races run,
/// the second is saved in DIR/linear.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    race: Race,
}

const ON_THE_HILL: [&str; 6] = ["klucb", "imed", "structured-imed", "poslb", "osub", "gp-ucb"];
const ON_LINEAR_ARMS: [&str; 2] = ["linucb", "ossb"];

fn main() -> ExitCode {
    let defaults = Defaults { horizon: 500_000, runs: 60, policies: "all" };
    common::main_with(defaults, |Options { race }| {
        let known = [&ON_THE_HILL[..], &ON_LINEAR_ARMS, &["all"]].concat();
        if let Some(name) = race.policies.iter().find(|name| !known.contains(&name.as_str())) {
            let expected = format_args!("one of {}", known.join(", "));
            return Err(Error::invalid("the policy", format_args!("{name:?}"), expected));
        }
        let mut out = race.out.clone();
        for (names, experiment) in [(&ON_THE_HILL[..], hill()?), (&ON_LINEAR_ARMS, linear_arms()?)]
        {
            let wanted = names.iter().filter(|name| race.wants(name));
            let policies: Vec<_> = wanted.map(|name| name.to_string()).collect();
            if !policies.is_empty() {
                Race { policies, out: out.clone(), ..race.clone() }.run(experiment)?;
                out.push("linear");
            }
        }
        Ok(())
    })
}

fn hill() -> Result<Experiment<'static, Arms>> {
    const ARMS: usize = 41;
    const NOISE: f64 = 0.5;
    const LIPSCHITZ: f64 = 1.2;
    let points = Features::from_fn(ARMS, 1, |arm, _| arm as f64 / (ARMS - 1) as f64)?;
    let height = |x: f64| 0.8 - LIPSCHITZ * (x - 0.65).hypot(0.03);
    let means: Vec<f64> = points.scores(&[1.0])?.into_iter().map(height).collect();
    let (family, metric, line) =
        (Family::gaussian(NOISE)?, Metric::evenly_spaced(ARMS)?, Graph::line(ARMS)?);
    let prior = GpPrior::new(Matern::five_halves(0.3)?.with_amplitude(0.5)?).with_mean(0.4)?;
    Ok(Experiment::new(Arms::new(&means, family)?)
        .title("A hill of 41 normal arms, taken as unrelated (KL-UCB, IMED), Lipschitz (POSLB), unimodal (OSUB, Structured IMED) or smooth (GP-UCB)")
        .policy("klucb", KlUcb::new(ARMS, family)?)
        .policy("imed", Imed::new(ARMS, family)?)
        .policy("structured-imed", StructuredImed::new(Unimodal::new(&line, family)?)?)
        .policy("poslb", Poslb::new(&metric, LIPSCHITZ, family)?)
        .policy("osub", Osub::new(&line, family)?)
        .policy("gp-ucb", GpUcb::new(points, prior, NOISE)?)
        .reference("Lai–Robbins asymptote", bounds::lai_robbins(&means, family)?.curve())
        .reference(
            "Lipschitz asymptote",
            bounds::lipschitz(&means, &metric, LIPSCHITZ, family)?.curve(),
        )
        .reference("unimodal asymptote", bounds::unimodal(&means, &line, family)?.curve()))
}

/// The third arm is nearly the first, and the second tells them apart cheaply. An optimist will not
/// play the second once it is known to be poor.
fn linear_arms() -> Result<Experiment<'static, Arms>> {
    let (arms, theta) = (Features::from_rows([[1.0, 0.0], [0.0, 1.0], [0.99, 0.02]])?, [1.0, 0.0]);
    Ok(Experiment::new(Arms::new(arms.scores(&theta)?, Family::gaussian(1.0)?)?)
        .title("Where optimism fails: three linear arms, and the worst tells the best two apart")
        .policy("linucb", LinUcb::new(arms.clone())?)
        .policy("ossb", Ossb::new(Linear::new(&arms, 1.0)?)?)
        .reference("linear asymptote", bounds::linear_gaussian(&arms, &theta, 1.0)?.curve()))
}
