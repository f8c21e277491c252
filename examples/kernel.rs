//! Kernel bandits against ones that ignore where the points lie, and a picture of what GP-UCB believes.

mod common;

use clap::{Parser, ValueEnum};
use common::{Defaults, Race, print};
use manyarms::Result;
use manyarms::env::Gaussian;
use manyarms::harness::{Experiment, Plot, simulate};
use manyarms::kernel::{GpUcb, KernelTs, KernelUcb};
use manyarms::mab::{Imed, Thompson, Ucb, Uniform};
use manyarms::model::GpFit;
use manyarms::space::kernels::{Matern, Rbf};
use manyarms::space::{Features, Kernel, Region};
use std::process::ExitCode;
use std::sync::Arc;

/// Looks for the highest of several peaks on [0, 1]. Beside the regret, it plots GP-UCB's posterior
/// after a few rounds, and fits a length scale and a noise to what that run saw.
///
/// The kernel policies are told nothing but the points, unless --kernel or --length-scale is given.
/// They then start from that kernel and the noise. gp-ucb-theory always needs those, and keeps to them.
///
/// Policies: imed, thompson, gp-ucb, kernel-ucb, kernel-ts, gp-ucb-theory, ucb1, uniform
#[derive(Parser)]
struct Options {
    /// Evenly spaced points to choose from
    #[arg(long, value_name = "N", default_value_t = 200)]
    points: usize,
    /// A kernel to state [default: matern52]
    #[arg(long, value_enum)]
    kernel: Option<Shape>,
    /// Its length scale [default: 0.06]
    #[arg(long, value_name = "X")]
    length_scale: Option<f64>,
    /// Standard deviation of a reward about its mean
    #[arg(long, value_name = "SD", default_value_t = 0.1)]
    noise: f64,
    /// Rounds before the posterior is plotted
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = 2..=100_000)]
    snapshot: i64,
    #[command(flatten)]
    race: Race,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Shape {
    Rbf,
    Matern12,
    Matern32,
    #[default]
    Matern52,
}

impl Shape {
    fn kernel(self, length_scale: f64) -> Result<Arc<dyn Kernel + Send + Sync>> {
        Ok(match self {
            Self::Rbf => Arc::new(Rbf::new(length_scale)?),
            Self::Matern12 => Arc::new(Matern::one_half(length_scale)?),
            Self::Matern32 => Arc::new(Matern::three_halves(length_scale)?),
            Self::Matern52 => Arc::new(Matern::five_halves(length_scale)?),
        })
    }
}

fn peaks(x: &[f64]) -> f64 {
    (13.0 * x[0]).sin() * (27.0 * x[0]).sin()
}

fn main() -> ExitCode {
    let policies = "imed,thompson,gp-ucb,kernel-ucb,kernel-ts";
    common::main_with(Defaults { horizon: 1000, runs: 50, policies }, |options: Options| {
        let (points, noise) = (Region::unit(1)?.grid(options.points)?, options.noise);
        let kernel =
            options.kernel.unwrap_or_default().kernel(options.length_scale.unwrap_or(0.06))?;
        let stated = GpUcb::new(points.clone(), kernel, noise)?;
        let env = Gaussian::of_function(&points, peaks, noise)?;
        let experiment = Experiment::new(env.clone())
            .title(format!(
                "sin(13x) sin(27x) at {} points of [0, 1], noise σ = {noise}",
                points.arms()
            ))
            .policy("uniform", Uniform::new(points.arms())?)
            .policy("ucb1", Ucb::gaussian(points.arms(), noise)?)
            .policy("imed", Imed::gaussian(points.arms(), noise)?)
            .policy("thompson", Thompson::gaussian(points.arms(), noise)?)
            .policy("gp-ucb-theory", stated.clone().theory(0.05)?);
        match (options.kernel, options.length_scale) {
            (None, None) => race(experiment, GpUcb::auto(points)?, env, &options),
            _ => race(experiment, stated, env, &options),
        }
    })
}

/// Adds this policy to the race, and the others that start from its posterior.
fn race<K: Kernel + Clone + Send + Sync + 'static>(
    experiment: Experiment<'static, Gaussian>,
    gp_ucb: GpUcb<K>,
    env: Gaussian,
    options: &Options,
) -> Result<()> {
    let start = || gp_ucb.posterior().clone();
    let mut experiment =
        experiment.policy("gp-ucb", gp_ucb.clone()).policy("kernel-ucb", KernelUcb::from(start()));
    if options.race.wants("kernel-ts") {
        experiment = experiment.policy("kernel-ts", KernelTs::try_from(start())?);
    }
    options.race.run(experiment)?;
    snapshot(gp_ucb, env, options)
}

fn snapshot(mut policy: GpUcb<impl Kernel>, mut env: Gaussian, options: &Options) -> Result<()> {
    let xs = policy.posterior().points().to_matrix();
    let (rounds, mut played) = (options.snapshot as u64, Vec::new());
    simulate(&mut policy, &mut env, rounds, options.race.seed, |round| {
        played.push((xs[*round.action], round.outcome.reward));
    })?;
    let (means, deviations) = (policy.posterior().means(), policy.posterior().deviations());
    let path = options.race.out.join("posterior.svg");
    Plot::new("Point x", "Reward")
        .title(format!("What GP-UCB believes of sin(13x) sin(27x) after {rounds} rounds"))
        .note("the band is two posterior deviations either side of the mean")
        .band("Posterior mean", (0..xs.len()).map(|i| (xs[i], means[i], 2.0 * deviations[i])))
        .reference("True mean", xs.iter().copied().zip(env.means().iter().copied()))
        .points("Rewards seen", played.iter().copied())
        .save(&path)?;
    print(format_args!("The posterior is in {}", path.display()));

    let (seen, rewards): (Vec<f64>, Vec<f64>) = played.into_iter().unzip();
    let kernel = |length_scale| options.kernel.unwrap_or_default().kernel(length_scale);
    let fit = GpFit::new(&Features::from_slice(1, &seen)?, &rewards, kernel)?;
    let (length_scale, noise) = (fit.length_scales[0], fit.noise);
    print(format_args!("Its rewards suggest length scale {length_scale:.3} and noise {noise:.3}"));
    Ok(())
}
