//! Restarts on a test or on a schedule, and GLR-klUCB.

use crate::common::{allocates_nothing, keeps_contract, keeps_contract_with, play, rng};
use manyarms::adapt::{Delay, Delayed, Restarting, ScheduledRestarts};
use manyarms::env::{Arms, Drifting};
use manyarms::harness::simulate;
use manyarms::mab::{ChangingArms, Exp3, GlrKlUcb, Imed, KlUcb, Thompson};
use manyarms::math::Family;
use manyarms::testing::check_policy;
use manyarms::{Environment, Policy, Result};
use rand::{Rng, RngExt};

const COIN: Family = Family::Bernoulli;

/// A user's policy: it always plays arm 0, and keeps all that it is told.
#[derive(Clone, Default)]
struct Diary(Vec<(usize, f64)>);

impl Policy for Diary {
    type Context = ();
    type Action = usize;
    type Feedback = f64;

    fn select(&mut self, _: &(), _: &mut dyn Rng) -> Result<usize> {
        Ok(0)
    }

    fn update(&mut self, _: &(), &arm: &usize, &reward: &f64) -> Result<()> {
        self.0.push((arm, reward));
        Ok(())
    }
}

fn feed(
    policy: &mut impl Policy<Context = (), Action = usize, Feedback = f64>,
    arm: usize,
    reward: f64,
    times: usize,
) {
    (0..times).for_each(|_| policy.update(&(), &arm, &reward).unwrap());
}

/// The largest ratio over the splits that `is_split` allows, from the textbook formula.
fn plain_ratio(rewards: &[f64], is_split: impl Fn(usize) -> bool) -> f64 {
    let mean = |part: &[f64]| part.iter().sum::<f64>() / part.len() as f64;
    let all = mean(rewards);
    let misfit = |part: &[f64]| part.len() as f64 * COIN.kl(mean(part), all);
    let splits = (1..rewards.len()).filter(|&split| is_split(split));
    splits.map(|split| misfit(&rewards[..split]) + misfit(&rewards[split..])).fold(0.0, f64::max)
}

#[test]
fn they_keep_the_contract_across_changes() -> Result<()> {
    let phases = [[1.0, 0.2, 0.0], [0.0, 0.2, 0.9], [0.9, 0.2, 0.0]];
    let env = Drifting::piecewise([0, 30, 110].into_iter().zip(phases), COIN)?;
    let bad = [(3, 0.5), (0, 1.5), (0, f64::NAN)];
    let imed = Restarting::new(Imed::bernoulli(3)?, 3)?;
    keeps_contract_with("restarting-imed", imed, env.clone(), |check| {
        bad.into_iter().fold(check.ties(0..3), |check, (arm, reward)| check.rejects(arm, reward))
    });
    check_policy(Restarting::new(Exp3::new(3)?, 3)?, env.clone()).run()?;
    let oracle = ScheduledRestarts::new(Imed::bernoulli(3)?, [30, 110])?;
    keeps_contract("scheduled-restarts", oracle, env.clone(), bad);
    keeps_contract("glr-kl-ucb", GlrKlUcb::new(3, 200)?.local(), env, bad);
    allocates_nothing(
        "restarting",
        Restarting::new(Imed::bernoulli(1)?, 1)?,
        Arms::new([1.0], COIN)?,
    );
    Ok(())
}

#[test]
fn on_clicks_the_test_is_the_bernoulli_ratio_at_the_kept_splits() -> Result<()> {
    let rng = &mut rng(1);
    for (before, after) in [(0.5, 0.1), (0.02, 0.3), (0.7, 1.0)] {
        let (mut policy, mut rewards) = (Restarting::new(Diary::default(), 1)?, Vec::new());
        while policy.restarts() == 0 {
            let reward =
                f64::from(rng.random_bool(if rewards.len() < 150 { before } else { after }));
            rewards.push(reward);
            policy.update(&(), &0, &reward)?;
            let n = rewards.len();
            let ratio = plain_ratio(&rewards, |split| n - split <= 4 << split.trailing_zeros());
            assert_eq!(policy.restarts() == 1, ratio > 6.0 + (n as f64).ln(), "after {n} rewards");
        }
    }
    Ok(())
}

#[test]
fn a_restart_keeps_every_arms_rewards_from_after_the_change() -> Result<()> {
    // With 100 rewards of 7 and k of −3, the ratio is 5.6 for k = 1, 9.8 for 2 and 13.6 for 3, against 10.6.
    let mut policy = Restarting::new(Diary::default(), 2)?;
    for (arm, reward, times) in [(0, 7.0, 100), (1, 1.0, 5), (0, -3.0, 2), (1, 2.0, 1)] {
        feed(&mut policy, arm, reward, times);
    }
    assert_eq!(policy.restarts(), 0);
    feed(&mut policy, 0, -3.0, 1);
    assert_eq!(policy.inner().0, [(0, -3.0), (0, -3.0), (1, 2.0), (0, -3.0)]);
    assert_eq!((policy.restarts(), policy.forgotten()), (1, 105));
    Ok(())
}

#[test]
fn a_poor_arm_is_probed_when_its_allowance_passes_its_loss() -> Result<()> {
    // Arm 1 has lost 2 with σ = ½, and 0.3 σ √(s/2) passes 2 at s = 356. Its turn is next.
    let mut policy = Restarting::new(Diary::default(), 2)?;
    feed(&mut policy, 1, 0.0, 2);
    feed(&mut policy, 0, 1.0, 354);
    assert_eq!(policy.select(&(), &mut rng(1))?, 0);
    feed(&mut policy, 0, 1.0, 1);
    assert_eq!(policy.probability(&(), &1), Some(1.0));
    assert_eq!(policy.clone().select_batch(&[&(); 3], &mut rng(1))?, [1, 0, 0]);
    assert_eq!(policy.clone().without_probes().select(&(), &mut rng(1))?, 0);
    for (reward, next) in [(0.0, 0), (1.2, 1)] {
        let mut policy = policy.clone();
        feed(&mut policy, 1, reward, 1);
        assert_eq!(policy.select(&(), &mut rng(1))?, next);
    }
    Ok(())
}

#[test]
fn after_a_change_probes_have_an_allowance_of_their_own() -> Result<()> {
    // Arm 1 has lost 20, far over the first allowance. With c = 1 and t = s + 100, the second is
    // ½ s √(1 / 20t), which is 1.6 at s = 273 and 3.3 at s = 973. Each probe loses 1.
    let (mut policy, rng) = (Restarting::new(Diary::default(), 2)?, &mut rng(1));
    for (arm, reward, times) in [(0, 0.0, 100), (0, 1.0, 3), (1, 0.0, 20)] {
        feed(&mut policy, arm, reward, times);
    }
    for (rounds, probes) in [(250, 2), (700, 4)] {
        for _ in 0..rounds {
            let arm = policy.select(&(), rng)?;
            policy.update(&(), &arm, &f64::from(arm == 0))?;
        }
        assert_eq!(policy.inner().0.iter().filter(|round| round.0 == 1).count(), 20 + probes);
    }
    Ok(())
}

#[test]
fn late_feedback_does_not_raise_the_probes_allowance() -> Result<()> {
    // As above, the allowance is 10.9 at s = 9,623, and each probe loses 1. A batch cannot be cut short.
    for (delay, most) in
        [(Delay::Fixed(50), 11), (Delay::Geometric { mean: 100.0 }, 11), (Delay::Batch(20), 20)]
    {
        let mut policy = Restarting::new(Diary::default(), 2)?;
        for (arm, reward, times) in [(0, 0.0, 100), (0, 1.0, 3), (1, 0.0, 20)] {
            feed(&mut policy, arm, reward, times);
        }
        let mut policy = Delayed::new(policy, delay.clone())?;
        let choices = play(&mut policy, &mut Arms::new([1.0, 0.0], COIN)?, 9600, &mut rng(1))?;
        let probes = choices.iter().filter(|choice| choice.0 == 1).count();
        assert_eq!(probes, most, "{delay}");
    }
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn unanswered_probes_are_saved() -> Result<()> {
    let mut policy = Restarting::new(Imed::bernoulli(2)?, 2)?;
    feed(&mut policy, 1, 0.0, 2);
    feed(&mut policy, 0, 1.0, 355);
    for _ in 0..3 {
        assert_eq!(policy.select(&(), &mut rng(1))?, 1);
    }
    let env = Arms::new([1.0, 0.0], COIN)?;
    crate::common::saved::keeps_saved_state("restarting-unanswered", policy, env);
    Ok(())
}

#[test]
fn the_threshold_grows_with_the_number_of_arms_beyond_five() -> Result<()> {
    // With 100 zeros and k ones, the ratio is 13.6 for k = 3, 17.0 for 4 and 20.1 for 5. The threshold is
    // 10.6 for up to five arms, 15.2 for 500 and 17.6 for 5,000.
    for (arms, ones) in [(5, 3), (500, 4), (5000, 5)] {
        let mut policy = Restarting::new(Diary::default(), arms)?;
        feed(&mut policy, 0, 0.0, 100);
        feed(&mut policy, 0, 1.0, ones - 1);
        assert_eq!(policy.restarts(), 0);
        feed(&mut policy, 0, 1.0, 1);
        assert_eq!(policy.restarts(), 1);
    }
    Ok(())
}

#[test]
fn a_poor_arm_that_silently_becomes_best_is_found() -> Result<()> {
    let env = Drifting::piecewise([(0, [0.5, 0.1]), (4000, [0.5, 0.8])], COIN)?;
    let policy = Restarting::new(Thompson::bernoulli(2)?, 2)?;
    let regret = |policy: &Restarting<Thompson>| -> Result<f64> {
        let run = |seed| {
            Ok(simulate(&mut policy.clone(), &mut env.clone(), 10_000, seed, |_| {})?.regret)
        };
        (0..8).map(run).sum()
    };
    assert!(regret(&policy)? < 0.6 * regret(&policy.without_probes())?);
    Ok(())
}

#[test]
fn the_rewards_unit_changes_no_choice() -> Result<()> {
    let choices = |scale: f64, offset: f64| -> Result<_> {
        let family = Family::gaussian(scale)?;
        let phases = [[2.0, 0.0, -1.0], [2.0, 0.0, 4.0], [2.0, 0.0, -1.0]];
        let phases = phases.map(|means| means.map(|mean| scale * mean + offset));
        let mut env = Drifting::piecewise([0, 1500, 3000].into_iter().zip(phases), family)?;
        let mut policy = Restarting::new(Imed::new(3, family)?, 3)?;
        Ok((play(&mut policy, &mut env, 4000, &mut rng(1))?, policy.restarts()))
    };
    let plain = choices(1.0, 0.0)?;
    assert!(plain.1 > 0);
    assert!(choices(1e-7, 0.3)? == plain && choices(1e9, -1e13)? == plain);
    Ok(())
}

#[test]
fn false_alarms_are_rare_under_every_law() -> Result<()> {
    for (family, mean) in [(COIN, 0.01), (Family::gaussian(1.0)?, 0.0), (Family::Exponential, 3.0)]
    {
        let mut alarms = 0;
        for seed in 0..20 {
            let mut policy = Restarting::new(Diary::default(), 1)?;
            simulate(&mut policy, &mut Arms::new([mean], family)?, 2000, seed, |_| {})?;
            alarms += policy.restarts();
        }
        assert!(alarms <= 3, "{family}: {alarms}");
    }
    Ok(())
}

#[test]
fn an_added_arm_outlives_a_restart_and_a_sleeping_one_is_not_probed() -> Result<()> {
    let mut policy = Restarting::new(KlUcb::bernoulli(1)?, 1)?;
    assert_eq!(policy.add_arm()?, 1);
    for (arm, reward, times) in [(0, 0.0, 100), (0, 1.0, 3), (1, 0.0, 1), (0, 1.0, 300)] {
        feed(&mut policy, arm, reward, times);
    }
    assert_eq!(policy.inner().statistics().counts(), [303.0, 1.0]);
    assert_eq!(policy.probability_among(&[0, 1], 1), Some(1.0));
    assert_eq!(policy.select_among(&[0], &mut rng(1))?, 0);
    Ok(())
}

#[test]
fn bad_input_is_named() -> Result<()> {
    let mut policy = Restarting::new(Diary::default(), 2)?;
    assert!(policy.update(&(), &2, &0.0).unwrap_err().to_string().starts_with("arm is 2"));
    assert!(policy.update(&(), &0, &f64::INFINITY).is_err() && policy.inner().0.is_empty());
    assert!(Restarting::new(Diary::default(), 0).is_err() && GlrKlUcb::new(2, 0).is_err());
    let error = ScheduledRestarts::new(KlUcb::bernoulli(2)?, [5, 5]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the round of a restart is 5, expected more than the one before, 5"
    );
    Ok(())
}

#[test]
fn glr_kl_ucb_follows_the_papers_algorithm() -> Result<()> {
    let (rng, horizon) = (&mut rng(1), 1200.0f64);
    for is_local in [false, true] {
        let phases = [[0.9, 0.5, 0.3], [0.1, 0.5, 0.3], [0.1, 0.1, 0.9]];
        let mut env = Drifting::piecewise([0, 400, 800].into_iter().zip(phases), COIN)?;
        let policy = GlrKlUcb::new(3, 1200)?;
        let mut policy = if is_local { policy.local() } else { policy };
        let (mut episode, mut seen) = (1.0, vec![(0, Vec::<f64>::new()); 3]);
        for t in 1..=1200usize {
            let index = |(start, rewards): &(usize, Vec<f64>)| match rewards.len() as f64 {
                0.0 => f64::INFINITY,
                n => COIN.upper_bound(
                    rewards.iter().sum::<f64>() / n,
                    ((t - 1 - start) as f64).ln() / n,
                ),
            };
            env.advance(rng);
            let arm = policy.select(&(), rng)?;
            match t % (3.0 / (episode * 3.0 * horizon.ln() / horizon).sqrt()).ceil() as usize {
                turn @ 1..=3 => assert_eq!(arm + 1, turn),
                _ => assert!(seen.iter().all(|other| index(other) <= index(&seen[arm]) + 1e-9)),
            }
            let reward = env.play(&arm, rng)?.feedback;
            policy.update(&(), &arm, &reward)?;
            seen[arm].1.push(reward);
            let n = seen[arm].1.len();
            let threshold = ((n as f64).powf(1.5) * horizon.sqrt()).ln();
            if n % 10 == 0 && plain_ratio(&seen[arm].1, |split| split % 5 == 0) > threshold {
                seen[if is_local { arm..arm + 1 } else { 0..3 }].fill((t, Vec::new()));
                episode += 1.0;
            }
            assert_eq!(policy.restarts() as f64, episode - 1.0);
        }
        assert!(policy.restarts() >= 2);
    }
    Ok(())
}
