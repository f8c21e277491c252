//! The default follows its features' units, and learns whether the steps are alike.

use crate::common::{play, rng};
use manyarms::env::FiniteMdp;
use manyarms::harness::simulate;
use manyarms::mdp::{LsviUcb, OptimisticPlanner, RewardSource, UcbVi};
use manyarms::space::{Features, MdpShape, Stage, Transition};
use manyarms::testing::check_policy;
use manyarms::{Policy, Result};

/// The mean regret of a few runs.
fn regret<R: RewardSource + Clone>(
    policy: OptimisticPlanner<R>,
    mdp: &FiniteMdp,
    episodes: u64,
) -> Result<f64> {
    let rounds = episodes * mdp.shape().steps() as u64;
    let run = |seed| {
        Ok(simulate(&mut policy.clone(), &mut mdp.clone(), rounds, seed, |_| {})?.regret / 4.0)
    };
    (0..4).map(run).sum()
}

#[test]
fn a_linear_map_of_the_features_changes_no_choice() -> Result<()> {
    let shape = MdpShape::new(5, 3, 4)?;
    let mdp = FiniteMdp::low_rank(shape, 3, &mut rng(1))?.with_bernoulli_rewards();
    let features = mdp.features().unwrap();
    // The columns are rescaled and mixed, and the last two add nothing.
    let rows = (0..shape.pairs()).map(|pair| {
        features
            .row(pair)
            .map(|x| [1e-3 * x[0], 1e4 * (x[1] + 50.0 * x[0]), -7.0 * x[2], x[0] - x[2], 0.0])
    });
    let mapped = Features::from_rows(rows.collect::<Result<Vec<_>>>()?)?;
    check_policy(LsviUcb::new(shape, features)?, mdp.clone())
        .in_other_units(LsviUcb::new(shape, &mapped)?, mdp.clone())
        .run()?;
    check_policy(UcbVi::new(shape, features, mdp.rewards())?.pooled()?, mdp.clone())
        .in_other_units(UcbVi::new(shape, &mapped, mdp.rewards())?.pooled()?, mdp.clone())
        .run()
}

#[test]
fn small_one_hot_features_plan_as_a_table_does() -> Result<()> {
    let mut river = FiniteMdp::river_swim(3, 5)?;
    let small = Features::from_fn(6, 6, |pair, j| 1e-3 * f64::from(pair == j))?;
    check_policy(LsviUcb::tabular(river.shape())?, river.clone())
        .in_other_units(LsviUcb::new(river.shape(), &small)?, river.clone())
        .run()?;
    // Features that tell nothing leave every action alike.
    let mut blind = LsviUcb::new(river.shape(), &Features::from_fn(6, 2, |_, _| 0.0)?)?;
    assert!(
        play(&mut blind, &mut river, 20, &mut rng(2))?.iter().all(|choice| choice.1 == Some(0.5))
    );
    Ok(())
}

#[test]
fn the_two_models_are_mixed_as_worked_by_hand() -> Result<()> {
    let mut policy = LsviUcb::tabular(MdpShape::new(1, 1, 2)?)?;
    let stage = |step| Stage { step, state: 0 };
    for (step, reward) in [(0, 0.0), (1, 1.0)] {
        policy.update(&stage(step), &0, &Transition { reward, next_state: 0 })?;
    }
    // In episode 2 the last step's own value is 1. The shared mean is ½, with v = ¼, D = ½ and x = ½ ln 2,
    // so its bonus is cut off at D and it gives 1 too. Two more episodes make the two differ.
    assert!((policy.action_values(&stage(1))?[0] - 1.0).abs() < 1e-9);
    for (step, reward) in [(0, 0.0), (1, 1.0), (0, 0.0), (1, 1.0)] {
        policy.update(&stage(step), &0, &Transition { reward, next_state: 0 })?;
    }
    let x = (1.0f64 + 4.0 / 6.0).ln() / 6.0;
    let shared = 0.5 + (0.5 * x).sqrt() + x / (2.0 + x);
    // The step's mean is 1 above the other's, from three visits each.
    let noise = (0.25 + 0.05) * (2.0 / 3.0) + 0.005 * (4.0 / 9.0);
    let density = |variance: f64| (-0.5 / variance).exp() / variance.sqrt();
    let factor = density(noise + 0.1) / density(noise);
    let odds = (0.5 + 4.0 / 400.0) / 2.0 * (factor + 0.5 + 0.5 * factor);
    let wanted = (odds + shared) / (odds + 1.0);
    assert!((policy.action_values(&stage(1))?[0] - wanted).abs() < 1e-4);
    Ok(())
}

#[test]
fn steps_that_are_alike_are_learnt_as_if_it_were_told() -> Result<()> {
    let river = FiniteMdp::river_swim(8, 25)?;
    let policy = UcbVi::tabular(river.shape(), river.rewards())?;
    let pooled = regret(policy.clone().pooled()?, &river, 150)?;
    assert!(regret(policy.clone(), &river, 150)? < 1.2 * pooled);
    assert!(regret(policy.with_fixed_prior()?, &river, 150)? > 5.0 * pooled);
    Ok(())
}

#[test]
fn steps_that_differ_are_told_apart() -> Result<()> {
    // The action that pays alternates with the step, so on average the two are alike.
    let rewards = [[0.8, 0.3], [0.3, 0.8]].repeat(3).concat();
    let mdp = FiniteMdp::new(MdpShape::new(1, 2, 6)?, [vec![1.0], vec![1.0]], rewards)?
        .with_bernoulli_rewards();
    let policy = LsviUcb::tabular(mdp.shape())?;
    let separate = regret(policy.clone().with_fixed_prior()?, &mdp, 1000)?;
    assert!(regret(policy.clone(), &mdp, 1000)? < 2.0 * separate);
    assert!(regret(policy.pooled()?, &mdp, 1000)? > 10.0 * separate);
    Ok(())
}

#[test]
fn an_action_that_pays_at_one_step_only_is_found() -> Result<()> {
    let mut rewards = [0.5, 0.1].repeat(4);
    rewards[7] = 0.9;
    let mut mdp = FiniteMdp::new(MdpShape::new(1, 2, 4)?, [vec![1.0], vec![1.0]], rewards)?
        .with_bernoulli_rewards();
    for seed in 0..10 {
        let mut policy = LsviUcb::tabular(mdp.shape())?;
        // After 200 H²d episodes the prior odds are over 1.
        play(&mut policy, &mut mdp, 4 * 6400, &mut rng(seed))?;
        assert_eq!(policy.probability(&Stage { step: 3, state: 0 }, &1), Some(1.0), "{seed}");
    }
    Ok(())
}

#[test]
fn only_the_papers_algorithm_is_called_published() -> Result<()> {
    use manyarms::Origin::{Custom, Default, Published};
    let mut mdp = FiniteMdp::low_rank(MdpShape::new(3, 2, 2)?, 2, &mut rng(1))?;
    let fresh = LsviUcb::new(mdp.shape(), mdp.features().unwrap())?;
    let (new, mut trained) = (|| fresh.clone(), fresh.clone());
    play(&mut trained, &mut mdp, 2, &mut rng(1))?;
    for (policy, origin) in [
        (new(), Default),
        (new().pooled()?, Default),
        (new().theory(10, 0.1, 1.0)?, Published),
        (new().with_exploration(0.1)?, Published),
        (new().theory(10, 0.1, 1.0)?.pooled()?, Custom),
        (new().pooled()?.with_exploration(0.1)?, Custom),
        (new().with_exploration(0.0)?, Custom),
        (new().with_regulariser(0.1)?, Custom),
        (trained.with_exploration(0.1)?, Custom),
    ] {
        assert_eq!(policy.describe().origin(), origin, "{}", policy.describe());
    }
    Ok(())
}
