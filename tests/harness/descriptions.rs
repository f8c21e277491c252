//! A report says what each of its policies is.

use manyarms::adapt::{Delay, Delayed};
use manyarms::env::Bernoulli;
use manyarms::harness::{Experiment, Report};
use manyarms::mab::{EpsilonGreedy, ForgettingUcb, KlUcb, Memory, Moss, Thompson, Ucb};
use manyarms::rand::{Rng, RngExt};
use manyarms::{Description, Origin, Policy, Result};

#[test]
fn the_published_rule_the_default_and_a_users_setting_are_told_apart() -> Result<()> {
    let late = Delayed::new(Ucb::new(2)?.with_reward_range(1.0..=5.0)?, Delay::Batch(20))?;
    for (description, expected) in [
        (Moss::new(2)?.theory()?.describe(), "MOSS (exploration = 1.175), as published"),
        (Moss::new(2)?.describe(), "MOSS (exploration = 0.5), manyarms' default"),
        (Ucb::new(2)?.with_exploration(0.1)?.describe(), "UCB (c = 0.1), custom"),
        (Ucb::gaussian(2, 0.1)?.describe(), "UCB (c = 0.02), manyarms' default"),
        (
            Ucb::new(2)?.with_reward_range(0.0..=1e30)?.describe(),
            "UCB (c = 2, range = 0 to 1e30), as published",
        ),
        (late.describe(), "UCB (c = 2, range = 1 to 5, delay = batches of 20), as published"),
        (
            ForgettingUcb::new(2, Memory::Discount(0.999))?.describe(),
            "UCB (c = 0.6, 1 − γ = 0.001), as published",
        ),
        (
            KlUcb::exponential(2)?.plus()?.describe(),
            "KL-UCB+ (rewards = exponential, weight of ln ln t = 0), manyarms' default",
        ),
        (
            Thompson::gaussian(2, 0.5)?.describe(),
            "Thompson sampling (rewards = Gaussian, σ = 0.5, prior = flat), as published",
        ),
    ] {
        assert_eq!(description.to_string(), expected);
    }
    Ok(())
}

#[test]
fn floats_are_rounded_but_counts_and_texts_are_not() {
    let rule = Description::new("mine", Origin::Custom).with("rate", 2.0 / 3.0).with("cap", 1e30);
    let rule = rule.with("seed", 123_456_789).with("version", "1.10");
    assert_eq!(
        rule.to_string(),
        "mine (rate = 0.666667, cap = 1e30, seed = 123456789, version = 1.10), custom"
    );
}

/// Always plays the first arm, and calls its rule by the given name, if any.
#[derive(Clone)]
struct First(Option<&'static str>);

impl Policy for First {
    type Context = ();
    type Action = usize;
    type Feedback = f64;

    fn select(&mut self, _: &(), _: &mut dyn Rng) -> Result<usize> {
        Ok(0)
    }

    fn update(&mut self, _: &(), _: &usize, _: &f64) -> Result<()> {
        Ok(())
    }

    fn describe(&self) -> Description {
        self.0.map_or_else(Description::of_type::<Self>, |rule| {
            Description::new(rule, Origin::Custom)
        })
    }
}

fn race() -> Experiment<'static, Bernoulli> {
    Experiment::random(|rng| Bernoulli::new([rng.random(), 0.5]))
        .policy_with("boxed", |_| Ucb::new(2).map(Box::new))
        .policy_with("told", |env| EpsilonGreedy::new(2)?.with_epsilon(env.means()[0]))
        .policy("mine", First(None))
        .policy("formula", First(Some("=1+1")))
        .horizon(10)
        .runs(3)
}

const PRINTED: &str = "

boxed: UCB (c = 2), as published
told: ε-greedy (ε = varies by run), as published
mine: First, custom
formula: =1+1, custom";

#[test]
fn descriptions_are_printed_and_saved() -> Result<()> {
    let (report, folder) = (race().run()?, tempfile::tempdir().unwrap());
    assert!(report.to_string().ends_with(PRINTED), "{report}");
    assert_eq!(report.description("mine")?.map(Description::rule), Some("First"));
    report.save(&folder)?;
    let expected = "policy,rule,settings,origin\nboxed,UCB,c = 2,as published\n\
        told,ε-greedy,ε = varies by run,as published\nmine,First,,custom\nformula,'=1+1,,custom\n";
    assert_eq!(std::fs::read_to_string(folder.path().join("policies.csv")).unwrap(), expected);
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn descriptions_outlast_saving_and_merging() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let reloaded = |index| {
        let path = folder.path().join("shard.bin");
        manyarms::save(&race().shard(index, 3).run()?, &path)?;
        manyarms::load(&path)
    };
    let merged = Report::merge((0..3).map(reloaded).collect::<Result<Vec<Report>>>()?)?;
    assert!(merged.to_string().ends_with(PRINTED), "{merged}");
    Ok(())
}
