//! SquareCB and FastCB against numbers worked by hand, on a regressor of the user's own.

use crate::common::rng;
use manyarms::contextual::{FastCb, SquareCb};
use manyarms::live::{Restrict, Retire};
use manyarms::model::Regressor;
use manyarms::{Policy, Result};

/// It predicts its context.
#[derive(Clone)]
struct Echo;

impl Regressor for Echo {
    type Context = [f64; 4];

    fn arms(&self) -> usize {
        4
    }

    fn predict(&self, context: &[f64; 4], means: &mut [f64]) -> Result<()> {
        means.copy_from_slice(context);
        Ok(())
    }

    fn learn(&mut self, _: &[f64; 4], _: usize, _: f64) -> Result<()> {
        Ok(())
    }
}

const MEANS: [f64; 4] = [0.8, 0.2, 0.8, 0.7];

#[track_caller]
fn assert_chances(got: Vec<f64>, expected: [f64; 4]) {
    assert!(
        got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() < 1e-12),
        "{got:?}"
    );
}

#[test]
fn probabilities_follow_the_papers() -> Result<()> {
    // With γ = 10, SquareCB gives 1/(4 + 6) and 1/(4 + 1). FastCB has ℓ = 0.2, and gives 0.2/6.8 and 0.2/1.8.
    let mut square = SquareCb::new(Echo)?.with_reward_range(0.0..=1.0)?.with_gamma(10.0)?;
    assert_chances(square.probabilities(&MEANS)?, [0.35, 0.1, 0.35, 0.2]);
    let fast = FastCb::new(Echo)?.with_reward_range(0.0..=1.0)?.with_gamma(10.0)?;
    let best = (1.0 - 1.0 / 34.0 - 1.0 / 9.0) / 2.0;
    assert_chances(fast.probabilities(&MEANS)?, [best, 1.0 / 34.0, best, 1.0 / 9.0]);

    // Between arms 1 and 3 alone, the gap is 0.5. Without arm 0, there are three arms.
    let among = (0..4).map(|arm| square.probability_allowed(&MEANS, &[3, 1], &arm).unwrap());
    assert_chances(among.collect(), [0.0, 1.0 / 7.0, 0.0, 6.0 / 7.0]);
    square.retire(0)?;
    assert_chances(square.probabilities(&MEANS)?, [0.0, 1.0 / 9.0, 23.0 / 36.0, 0.25]);
    // A gap counts as at most the rewards' range.
    assert_eq!(square.probability(&[0.0, -50.0, 3.0, 3.0], &1), Some(1.0 / 13.0));
    Ok(())
}

#[test]
fn the_range_is_learnt_from_the_rewards() -> Result<()> {
    let (mut policy, means) = (SquareCb::new(Echo)?, MEANS.map(|mean| 50.0 * mean - 10.0));
    for reward in [40.0, 40.0, -10.0] {
        assert_chances(policy.probabilities(&means)?, [0.25; 4]);
        policy.update(&means, &0, &reward)?;
    }
    // In round 4, γ = 6 √16.
    let best = (1.0 - 1.0 / 18.4 - 1.0 / 6.4) / 2.0;
    assert_chances(policy.probabilities(&means)?, [best, 1.0 / 18.4, best, 1.0 / 6.4]);
    Ok(())
}

#[test]
fn a_prediction_that_is_not_a_number_is_an_error() -> Result<()> {
    let (mut policy, means) = (FastCb::new(Echo)?, [0.1, f64::NAN, 0.2, 0.3]);
    let error = policy.select(&means, &mut rng(1)).unwrap_err().to_string();
    assert!(error.starts_with("the predicted means[1] is NaN"), "{error}");
    assert_eq!(policy.probability(&means, &0), None);
    Ok(())
}
