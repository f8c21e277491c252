//! The set-ups of `references/mdp.csv`.

use crate::common::print;
use crate::evidence::Evidence;
use manyarms::Result;
use manyarms::env::FiniteMdp;
use manyarms::harness::Experiment;
use manyarms::mdp::{LsviUcb, UcbVi};
use manyarms::rand::{Rng, RngExt};
use manyarms::space::{Features, MdpShape, Stage};

const STEPS: usize = 20;

pub fn check(evidence: &mut Evidence) -> Result<()> {
    let river = FiniteMdp::river_swim(6, STEPS)?;
    evidence.measure("RiverSwim values", |_| {
        let swimming = |share: f64| river.evaluate(|_, action| [1.0 - share, share][action]);
        Ok(vec![
            ("optimal", river.optimal_value()),
            ("always right", swimming(1.0)?),
            ("always left", swimming(0.0)?),
            ("uniform", swimming(0.5)?),
        ])
    })?;
    for episodes in [500, 1000] {
        evidence.race(&format!("RiverSwim {episodes} episodes"), || ucb_vi(&river, episodes))?;
    }
    evidence.measure("defaults", |_| defaults())
}

/// The default against the same planner told whether the steps are alike, over 10⁴ rounds or more.
fn defaults() -> Result<Vec<(&'static str, f64)>> {
    let (small, large) = (MdpShape::new(7, 3, 9)?, MdpShape::new(30, 4, 12)?);
    let ratios = [
        ratio_to_told("RiverSwim(9, 30)", (10, 10_000), |_| FiniteMdp::river_swim(9, 30))?,
        ratio_to_told("RiverSwim(25, 100)", (4, 50_000), |_| FiniteMdp::river_swim(25, 100))?,
        ratio_to_told("rank 3", (100, 10_000), |rng| FiniteMdp::low_rank(small, 3, rng))?,
        ratio_to_told("rank 8", (40, 10_000), |rng| FiniteMdp::low_rank(large, 8, rng))?,
        ratio_to_told("2 steps differ", (40, 10_000), |rng| with_other_steps(small, 2, rng))?,
        ratio_to_told("most steps differ", (40, 10_000), |rng| with_other_steps(small, 20, rng))?,
    ];
    let ratios = ratios.as_flattened();
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    Ok(vec![("ratio to told", mean.max(1.0))])
}

/// For UCB-VI and for LSVI-UCB. Any features are given in random units.
fn ratio_to_told(
    name: &str,
    (runs, horizon): (usize, u64),
    draw: impl Fn(&mut dyn Rng) -> Result<FiniteMdp> + Sync,
) -> Result<[f64; 2]> {
    let in_other_units = |features: &Features| {
        let table = features.to_matrix();
        Features::from_fn(table.nrows(), table.ncols(), |pair, j| {
            table[(pair, j)] * [1e-3, 1.0, 1e3][j % 3]
        })
    };
    let ucb_vi = |mdp: &FiniteMdp| match mdp.features() {
        Some(features) => UcbVi::new(mdp.shape(), &in_other_units(features)?, mdp.rewards()),
        None => UcbVi::tabular(mdp.shape(), mdp.rewards()),
    };
    let lsvi_ucb = |mdp: &FiniteMdp| match mdp.features() {
        Some(features) => LsviUcb::new(mdp.shape(), &in_other_units(features)?),
        None => LsviUcb::tabular(mdp.shape()),
    };
    let are_alike = |mdp: &FiniteMdp| mdp.rewards().len() == mdp.shape().pairs();
    let report = Experiment::random(|rng| draw(rng).map(FiniteMdp::with_bernoulli_rewards))
        .policy_with("UcbVi", ucb_vi)
        .policy_with("LsviUcb", lsvi_ucb)
        .policy_with("UcbVi told", |mdp| {
            if are_alike(mdp) { ucb_vi(mdp)?.pooled() } else { ucb_vi(mdp)?.with_fixed_prior() }
        })
        .policy_with("LsviUcb told", |mdp| {
            if are_alike(mdp) { lsvi_ucb(mdp)?.pooled() } else { lsvi_ucb(mdp)?.with_fixed_prior() }
        })
        .horizon(horizon)
        .runs(runs)
        .run()?;
    let ratio = |policy: &str| {
        let (default, told) = (report.regret(policy)?, report.regret(&format!("{policy} told"))?);
        let [own, its] = [&default, &told].map(|regret| {
            format!("{:.1} / {:.1}", regret.mean, regret.quantile(1.0).unwrap_or(f64::NAN))
        });
        print(format_args!(
            "  {:<30} mean / worst {own:>16}, told {its:>16}",
            format!("{policy}, {name}")
        ));
        Ok::<_, manyarms::Error>(default.mean / told.mean)
    };
    Ok([ratio("UcbVi")?, ratio("LsviUcb")?])
}

/// A random MDP in which a random step is drawn anew, so many times over.
fn with_other_steps(shape: MdpShape, redraws: usize, rng: &mut dyn Rng) -> Result<FiniteMdp> {
    let mut steps = vec![FiniteMdp::low_rank(shape, shape.pairs(), rng)?; shape.steps()];
    for _ in 0..redraws {
        steps[rng.random_range(0..shape.steps())] = FiniteMdp::low_rank(shape, shape.pairs(), rng)?;
    }
    let laws = steps.iter().flat_map(|mdp| {
        let stage = move |pair| Stage { step: 0, state: pair / shape.actions() };
        (0..shape.pairs()).map(move |pair| mdp.transition(&stage(pair), pair % shape.actions()))
    });
    let rewards: Vec<f64> = steps.iter().flat_map(FiniteMdp::rewards).copied().collect();
    FiniteMdp::new(shape, laws.collect::<Result<Vec<_>>>()?, rewards)
}

fn ucb_vi(river: &FiniteMdp, episodes: u64) -> Result<Experiment<'static, FiniteMdp>> {
    let tabular = || UcbVi::tabular(river.shape(), river.rewards());
    let tuned = |beta, lambda| tabular()?.with_exploration(beta)?.with_regulariser(lambda);
    let optimistic = tuned(0.3, (0.3 / STEPS as f64).powi(2))?;
    Ok(Experiment::new(river.clone())
        .policy("β = 0.3", optimistic.clone())
        .policy("pooled β = 0.3", optimistic.pooled()?)
        .policy("β = λ = 1", tuned(1.0, 1.0)?)
        .policy("pooled β = 0 λ = 1", tuned(0.0, 1.0)?.pooled()?)
        .policy("pooled theory", tabular()?.theory(episodes, 0.05, 1.0)?.pooled()?)
        .horizon(episodes * STEPS as u64)
        .runs(20)
        .seed(1))
}
