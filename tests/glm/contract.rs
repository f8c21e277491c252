use crate::common::{allocates_nothing, keeps_contract, keeps_contract_with, rng};
use manyarms::env::{ChangingLinear, Linear, Response};
use manyarms::glm::{GlmUcb, LaplaceTs, Link, NormBounds};
use manyarms::space::Features;
use manyarms::{Policy, Result};

#[test]
fn on_fixed_arms() -> Result<()> {
    macro_rules! check {
        ($($name:literal, $response:ident: $build:expr,)+) => {$(
            let env = Linear::random(5, 3, 1.0, Response::$response, &mut rng(1))?;
            let policy = $build(env.features().clone(), Link::$response)?;
            let above = if Link::$response == Link::Poisson { f64::INFINITY } else { 1.5 };
            let rejected = [(5, 0.0), (0, f64::NAN), (0, -0.5), (0, above)];
            keeps_contract($name, policy.clone(), env.clone(), rejected);
            allocates_nothing($name, policy, env);
        )+};
    }
    check! {
        "glm-ucb", Logistic: |arms, link| GlmUcb::new(arms, link)?.with_fixed_prior(),
        "glm-ucb-whitened", Logistic: GlmUcb::new,
        "glm-ucb-poisson", Poisson: GlmUcb::new,
        "glm-ucb-online-whitened", Probit: GlmUcb::online,
        "laplace-ts", Probit: LaplaceTs::new,
        "laplace-ts-online", Poisson: LaplaceTs::online,
        "filippi-ucb", Logistic: |arms, link| GlmUcb::new(arms, link)?.filippi(1.0),
        "filippi-ucb-theory", Logistic: |arms, link| GlmUcb::new(arms, link)?.theory(NormBounds { parameter: 0.5, features: 1.0 }, 0.05),
    }
    Ok(())
}

#[test]
fn under_the_identity_link() -> Result<()> {
    let env = Linear::random(5, 3, 1.0, 0.5, &mut rng(3))?;
    let policy = LaplaceTs::new(env.features().clone(), Link::Identity)?;
    allocates_nothing("identity", policy.clone(), env.clone());
    keeps_contract("laplace-ts-identity-learnt", policy, env, [(5, 0.0), (0, f64::NAN)]);
    Ok(())
}

#[test]
fn on_changing_arms() -> Result<()> {
    let env = ChangingLinear::random(5, 3, 1.0, Response::Logistic, &mut rng(2))?;
    let narrow = Features::one_hot(2)?;
    macro_rules! check {
        ($($name:literal: $policy:expr,)+) => {$(
            let policy = $policy;
            allocates_nothing($name, policy.clone(), env.clone());
            keeps_contract_with($name, policy, env.clone(), |check| {
                check.rejects_context(&narrow).rejects(5, 1.0).rejects(0, 2.0)
            });
        )+};
    }
    check! {
        "glm-ucb-changing-learnt": GlmUcb::changing(3, Link::Logistic)?,
        "laplace-ts-changing": LaplaceTs::changing(3, Link::Logistic)?,
        "filippi-ucb-changing": GlmUcb::changing(3, Link::Logistic)?.filippi(1.0)?,
    }
    Ok(())
}

#[test]
fn setters_check_their_values_and_keep_the_data_or_refuse() -> Result<()> {
    let fresh = GlmUcb::new(Features::one_hot(2)?, Link::Identity)?;
    for bad in [0.0, -1.0, f64::NAN] {
        let error = fresh.clone().with_regulariser(bad).unwrap_err();
        assert!(error.to_string().starts_with("regulariser is"));
        assert!(fresh.clone().theory(NormBounds { parameter: bad, features: 1.0 }, 0.05).is_err());
        assert!(fresh.clone().theory(NormBounds { parameter: 1.0, features: 1.0 }, bad).is_err());
    }
    assert!(
        fresh
            .clone()
            .theory(NormBounds { parameter: 1.0, features: 0.5 }, 0.05)
            .unwrap_err()
            .to_string()
            .starts_with("the bound on the features")
    );
    assert!(
        GlmUcb::changing(2, Link::Logistic)?
            .theory(NormBounds { parameter: 1e3, features: 1.0 }, 0.05)
            .is_err()
    );

    let (mut exact, mut online) =
        (fresh, LaplaceTs::online(Features::one_hot(2)?, Link::Identity)?);
    exact.update(&(), &0, &8.0)?;
    online.update(&(), &0, &8.0)?;
    assert!((exact.clone().with_regulariser(3.0)?.model().estimate()[0] - 2.0).abs() < 1e-12);
    assert!(
        exact.theory(NormBounds { parameter: 1.0, features: 1.0 }, 0.05).is_err()
            && online.with_regulariser(3.0).is_err()
    );
    Ok(())
}
