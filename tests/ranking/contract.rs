use crate::common::{Saveable, allocates_at_most, keeps_contract, keeps_contract_with};
use manyarms::env::Cascade;
use manyarms::ranking::{
    CascadeKlUcb, CascadeThompson, CascadeUcb1, Pie, Rba, SlottedKlUcb, SlottedUcb,
};
use manyarms::space::PositionRewards;
use manyarms::{Policy, Result};
use std::fmt::Debug;

fn check<P>(name: &str, policy: P) -> Result<()>
where
    P: Policy<Context = (), Action = Vec<usize>, Feedback = Option<usize>>,
    P: Clone + Debug + Send + Sync + Saveable + 'static,
{
    let env = Cascade::new([0.2, 0.6, 0.05, 0.4], PositionRewards::new([1.0, 0.5])?)?;
    allocates_at_most(name, policy.clone(), env.clone(), 1);
    let lists = (0..16).map(|pair| vec![pair / 4, pair % 4]).filter(|list| list[0] != list[1]);
    keeps_contract_with(name, policy, env, |check| {
        [vec![1, 1], vec![0, 4], vec![usize::MAX, 0], vec![0], vec![], vec![0, 1, 2, 3, 4]]
            .into_iter()
            .fold(check, |check, list| check.rejects(list, Some(0)))
            .rejects(vec![0, 1], Some(2))
            .ties(lists)
    });
    Ok(())
}

#[test]
fn every_policy_keeps_the_contract() -> Result<()> {
    let (falling, constant) = (PositionRewards::new([1.0, 0.5])?, PositionRewards::constant(2)?);
    check("cascade_thompson", CascadeThompson::new(4, &falling)?)?;
    check("cascade_thompson_constant", CascadeThompson::new(4, &constant)?)?;
    check("pie_imed", Pie::new(4, &falling)?)?;
    check("pie", Pie::new(4, &falling)?.with_slot(1)?)?;
    check("pie_theory", Pie::new(4, &constant)?.theory()?)?;
    check("slotted_kl_ucb", SlottedKlUcb::new(4, 2)?)?;
    check("slotted_ucb", SlottedUcb::new(4, 2)?)?;
    check("cascade_kl_ucb", CascadeKlUcb::new(4, 2)?.theory()?.increasing())?;
    check("cascade_ucb1", CascadeUcb1::new(4, 2)?.theory()?)?;
    check("rba", Rba::new(4, 2)?)
}

#[test]
fn slotted_policies_keep_the_contract_on_a_catalogue_too_large_to_scan() -> Result<()> {
    let env = Cascade::new([0.1, 0.5].repeat(40), PositionRewards::constant(2)?)?;
    let repeated = || [(vec![7, 7], None)];
    keeps_contract("slotted_kl_ucb_sparse", SlottedKlUcb::new(80, 2)?, env.clone(), repeated());
    keeps_contract("slotted_ucb_sparse", SlottedUcb::new(80, 2)?, env, repeated());
    Ok(())
}

#[test]
fn impossible_sizes_are_refused() -> Result<()> {
    let rewards = PositionRewards::constant(3)?;
    for items in [0, 2, usize::MAX] {
        assert!(Pie::new(items, &rewards).is_err() && Rba::new(items, 3).is_err());
        assert!(CascadeThompson::new(items, &rewards).is_err());
        assert!(SlottedKlUcb::new(items, 3).is_err() && SlottedUcb::new(items, 3).is_err());
    }
    assert!(SlottedKlUcb::new(3, 0).is_err() && Rba::new(1 << 20, 1 << 20).is_err());
    assert!(Pie::new(5, &rewards)?.with_slot(3).is_err());
    let refusal = Rba::new(3, 2)?.update(&(), &vec![0, 1], &Some(2)).unwrap_err();
    assert_eq!(refusal.to_string(), "the clicked slot is 2, expected less than 2");
    Ok(())
}
