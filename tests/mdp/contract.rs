use crate::common::{Saveable, allocates_nothing, keeps_contract_with, play, rng};
use manyarms::Result;
use manyarms::env::FiniteMdp;
use manyarms::mdp::{LsviUcb, OptimisticPlanner, RewardSource, UcbVi};
use manyarms::space::{Features, MdpShape, Stage, Transition};
use std::fmt::Debug;

fn check<R>(name: &str, policy: OptimisticPlanner<R>, mdp: &FiniteMdp)
where
    R: RewardSource + Clone + Debug + Send + Sync + 'static,
    OptimisticPlanner<R>: Saveable,
{
    let seen = |reward, next_state| Transition { reward, next_state };
    allocates_nothing(name, policy.clone(), mdp.clone());
    keeps_contract_with(name, policy, mdp.clone(), |check| {
        [f64::NAN, f64::INFINITY, -0.1, 1.1]
            .into_iter()
            .fold(check, |check, reward| check.rejects(0, seen(reward, 0)))
            .rejects(2, seen(0.5, 0))
            .rejects(0, seen(0.5, 3))
            .rejects_context(&Stage { step: 3, state: 0 })
            .rejects_context(&Stage { step: 0, state: 3 })
    });
}

#[test]
fn every_policy_keeps_the_contract() -> Result<()> {
    let shape = MdpShape::new(3, 2, 3)?;
    let mdp = FiniteMdp::low_rank(shape, 2, &mut rng(1))?.with_bernoulli_rewards();
    let features = mdp.features().unwrap();
    let ucb_vi = UcbVi::new(shape, features, mdp.rewards())?;
    check("ucb_vi", ucb_vi.clone().with_fixed_prior()?, &mdp);
    check("ucb_vi_sharing", ucb_vi, &mdp);
    check("ucb_vi_tabular", UcbVi::tabular(shape, mdp.rewards())?.pooled()?, &mdp);
    check("lsvi_ucb", LsviUcb::new(shape, features)?.with_fixed_prior()?.pooled()?, &mdp);
    check("lsvi_ucb_tabular", LsviUcb::tabular(shape)?.with_fixed_prior()?, &mdp);
    check("lsvi_ucb_tabular_sharing", LsviUcb::tabular(shape)?, &mdp);
    Ok(())
}

#[test]
fn memory_at_episode_ten_thousand_is_that_at_one_hundred() -> Result<()> {
    let (shape, rng) = (MdpShape::new(5, 2, 4)?, &mut rng(2));
    let mut mdp = FiniteMdp::low_rank(shape, 3, rng)?;
    for mut policy in [LsviUcb::tabular(shape)?, LsviUcb::new(shape, mdp.features().unwrap())?] {
        play(&mut policy, &mut mdp, 4 * 100, rng)?;
        let later =
            allocation_counter::measure(|| drop(play(&mut policy, &mut mdp, 4 * 9_900, rng)));
        assert_eq!((later.bytes_current, policy.rounds()), (0, 40_000));
    }
    Ok(())
}

#[test]
fn bad_parameters_are_refused() -> Result<()> {
    let shape = MdpShape::new(2, 1, 3)?;
    let refusal = |rows: &[[f64; 1]]| {
        LsviUcb::new(shape, &Features::from_rows(rows)?)?.with_exploration(1.0).map(drop)
    };
    let message = refusal(&[[1.0], [2.0]]).unwrap_err().to_string();
    assert_eq!(message, "the largest norm of the features is 2, expected at most 1");
    assert!(refusal(&[[1.0]]).is_err());
    assert!(UcbVi::tabular(shape, [0.5]).is_err() && UcbVi::tabular(shape, [0.5, 2.0]).is_err());
    assert!(LsviUcb::tabular(MdpShape::new(20_000, 2, 10)?).is_err());

    let mut policy = LsviUcb::tabular(MdpShape::new(3, 2, 4)?)?;
    for regulariser in [0.0, -1.0, f64::NAN] {
        let error = policy.clone().with_regulariser(regulariser).unwrap_err();
        assert!(error.to_string().starts_with("regulariser is"));
    }
    assert!(policy.clone().with_exploration(-1.0).is_err());
    play(&mut policy, &mut FiniteMdp::river_swim(3, 4)?, 5, &mut rng(3))?;
    assert!(policy.clone().pooled().is_err() && policy.clone().with_fixed_prior().is_err());
    assert_eq!(policy.with_exploration(1.0)?.rounds(), 5);
    Ok(())
}
