use crate::common::*;
use manyarms::env::{Bernoulli, Continuum, Gaussian};
use manyarms::lipschitz::{CklUcb, Discretised, Hoo, Oslb, Poslb};
use manyarms::math::Family;
use manyarms::space::Metric;
use manyarms::{Policy, Result};

const MEANS: [f64; 5] = [0.3, 0.5, 0.7, 0.6, 0.4];
const BAD: [(usize, f64); 4] = [(5, 0.5), (0, f64::NAN), (0, f64::INFINITY), (1, -1e60)];

#[test]
fn policies_on_arms_keep_the_contract() -> Result<()> {
    let (metric, arms) = (Metric::evenly_spaced(5)?, || Bernoulli::new(MEANS));
    let bad = || BAD.into_iter().chain([(0, 1.5)]);
    keeps_contract("poslb-trusted", Poslb::bernoulli(&metric, 1.0)?, arms()?, bad());
    let gaussian = Poslb::gaussian(&metric, 1.0, 0.5)?.theory()?;
    keeps_contract("poslb-gaussian-theory", gaussian, Gaussian::new(MEANS, 0.5)?, BAD);
    keeps_contract("ckl-ucb", CklUcb::bernoulli(&metric, 1.0)?, arms()?, bad());
    keeps_contract("oslb-trusted", Oslb::bernoulli(&metric, 1.0)?, arms()?, bad());
    keeps_contract("oslb-theory", Oslb::bernoulli(&metric, 1.0)?.theory(0.1)?, arms()?, bad());
    Ok(())
}

#[test]
fn policies_on_an_interval_keep_the_contract() -> Result<()> {
    let (env, bad) =
        (Continuum::quadratic(Family::Bernoulli)?, [(1.5, 0.5), (f64::NAN, 0.5), (0.5, 2.0)]);
    keeps_contract("hoo", Hoo::bernoulli(0.0..=1.0, 3.2, 100)?, env.clone(), bad);
    let discretised = Discretised::new(0.0..=1.0, 6, |arms| Poslb::bernoulli(arms, 3.2))?;
    keeps_contract("discretised", discretised, env, bad);
    Ok(())
}

#[test]
fn rounds_allocate_nothing() -> Result<()> {
    let metric = Metric::evenly_spaced(5)?;
    allocates_nothing("poslb", Poslb::bernoulli(&metric, 1.0)?, Bernoulli::new(MEANS)?);
    allocates_nothing("ckl-ucb", CklUcb::bernoulli(&metric, 1.0)?, Bernoulli::new(MEANS)?);
    allocates_nothing(
        "hoo",
        Hoo::bernoulli(0.0..=1.0, 0.5, 2500)?,
        Continuum::triangular(Family::Bernoulli)?,
    );
    Ok(())
}

#[test]
fn one_arm_and_rewards_of_any_size_stop_no_policy() -> Result<()> {
    type Boxed = Box<dyn Policy<Context = (), Action = usize, Feedback = f64>>;
    for (means, noise) in [
        (&[0.5][..], 1.0),
        (&[1e49, -1e49, 0.0], 1e-50),
        (&[1e-40, 0.0, 2e-40], 1e45),
        (&[1e12; 3], 1e-4),
    ] {
        let metric = Metric::evenly_spaced(means.len())?;
        let policies: [Boxed; 3] = [
            Box::new(Poslb::gaussian(&metric, 1.0, noise)?),
            Box::new(CklUcb::gaussian(&metric, 1.0, noise)?),
            Box::new(Oslb::gaussian(&metric, 1.0, noise)?),
        ];
        for mut policy in policies {
            let choices = play(&mut policy, &mut Gaussian::new(means, noise)?, 200, &mut rng(1))?;
            assert!(choices.iter().all(|&(_, chance)| chance > Some(0.0)), "{means:?}");
        }
    }
    Ok(())
}

#[test]
fn bad_parameters_are_refused() -> Result<()> {
    let metric = Metric::evenly_spaced(3)?;
    assert!(Poslb::bernoulli(&metric, 0.0).unwrap_err().to_string().starts_with("lipschitz is 0"));
    assert!(CklUcb::new(&metric, 1.0, Family::Exponential).is_err());
    assert!(Poslb::bernoulli(&metric, 1.0)?.with_log_log(f64::NAN).is_err());
    assert!(Oslb::bernoulli(&metric, 1.0)?.theory(0.0).is_err());
    assert!(Oslb::bernoulli(&metric, 1.0)?.with_patience(0.5).is_err());
    Ok(())
}
