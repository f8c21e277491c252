//! Cases worked by hand.

use crate::common::rng;
use manyarms::model::ArmStatistics;
use manyarms::ranking::{CascadeThompson, Pie, Rba, SlottedKlUcb, SlottedUcb};
use manyarms::space::PositionRewards;
use manyarms::{Policy, Result};

#[test]
fn items_below_the_click_record_nothing() -> Result<()> {
    fn check<P>(mut policy: P, statistics: fn(&P) -> &ArmStatistics) -> Result<()>
    where
        P: Policy<Context = (), Action = Vec<usize>, Feedback = Option<usize>>,
    {
        policy.update(&(), &vec![3, 1, 4, 0], &Some(1))?;
        assert_eq!(statistics(&policy).counts(), [0.0, 1.0, 0.0, 1.0, 0.0]);
        assert_eq!(statistics(&policy).sums(), [0.0, 1.0, 0.0, 0.0, 0.0]);
        policy.update(&(), &vec![3, 1, 4, 0], &None)?;
        assert_eq!(statistics(&policy).counts(), [1.0, 2.0, 0.0, 2.0, 1.0]);
        assert_eq!(statistics(&policy).sums(), [0.0, 1.0, 0.0, 0.0, 0.0]);
        Ok(())
    }
    check(Pie::new(5, &PositionRewards::constant(4)?)?, Pie::statistics)?;
    check(CascadeThompson::new(5, &PositionRewards::constant(4)?)?, CascadeThompson::statistics)?;
    check(SlottedKlUcb::new(5, 4)?, SlottedKlUcb::statistics)?;
    check(SlottedUcb::new(5, 4)?, SlottedUcb::statistics)
}

#[test]
fn every_slot_of_rba_records_read_or_not() -> Result<()> {
    let (mut policy, list) = (Rba::new(5, 4)?, vec![3, 1, 4, 0]);
    policy.update(&(), &list, &Some(1))?;
    for (slot, &item) in list.iter().enumerate() {
        let seen = policy.statistics(slot)?;
        assert_eq!(
            (seen.rounds(), seen.count(item), seen.mean(item)),
            (1, 1.0, f64::from(slot == 1))
        );
    }
    // With no click in one display and t = 2, the index is 1 − exp(−ln 2).
    assert!((policy.indices(0)?[3] - 0.5).abs() < 1e-12);
    Ok(())
}

#[test]
fn pie_inserts_its_one_candidate_half_of_the_time() -> Result<()> {
    // Means (0.6, 0.4, 0.3, 0.2) from (500, 300, 50, 100) readings. Against the second mean the
    // last two items have evidence 1.08 and 9.15, and f = ln 691 = 6.5 lies between.
    let mut policy = Pie::new(4, &PositionRewards::constant(2)?)?.with_slot(0)?;
    for (list, click, times) in [
        ([0, 1], Some(0), 300),
        ([0, 1], None, 150),
        ([1, 0], Some(0), 95),
        ([3, 1], Some(1), 25),
        ([0, 3], None, 50),
        ([1, 2], None, 30),
        ([2, 3], Some(0), 15),
        ([2, 3], None, 5),
        ([3, 2], Some(0), 20),
    ] {
        (0..times).try_for_each(|_| policy.update(&(), &list.to_vec(), &click))?;
    }
    assert_eq!(policy.statistics().counts(), [500.0, 300.0, 50.0, 100.0]);
    assert_eq!(policy.statistics().means(), [0.6, 0.4, 0.3, 0.2]);
    assert_eq!(policy.candidates(), [2]);
    for (slot, exploring) in [(0, vec![2, 0]), (1, vec![0, 2])] {
        let (mut policy, rng) = (policy.clone().with_slot(slot)?, &mut rng(2));
        let lists = (0..1000).map(|_| policy.select(&(), rng)).collect::<Result<Vec<_>>>()?;
        let count = |wanted: &[usize]| lists.iter().filter(|&list| list == wanted).count();
        assert_eq!(count(&[0, 1]) + count(&exploring), 1000);
        assert!((440..=560).contains(&count(&exploring)));
        assert_eq!(policy.probability(&(), &exploring), Some(0.5));
        assert_eq!(policy.probability(&(), &vec![0, 3]), Some(0.0));
    }
    Ok(())
}

#[test]
fn pie_keeps_the_order_of_items_that_come_to_tie() -> Result<()> {
    for (first, second) in [(0, 1), (1, 0)] {
        let mut policy = Pie::new(3, &PositionRewards::constant(2)?)?;
        policy.update(&(), &vec![second, first], &Some(1))?;
        policy.update(&(), &vec![first, second], &Some(1))?;
        assert_eq!(policy.statistics().means(), [0.5, 0.5, 0.0]);
        assert_eq!(policy.leaders(), [first, second]);
    }
    Ok(())
}

#[test]
fn pie_explores_first_for_constant_rewards_and_last_otherwise() -> Result<()> {
    assert_eq!(Pie::new(9, &PositionRewards::new([0.3, 0.3, 0.3])?)?.slot(), 0);
    assert_eq!(Pie::new(9, &PositionRewards::new([3.0, 2.0, 1.0])?)?.slot(), 2);
    Ok(())
}

#[test]
fn pie_explores_higher_while_the_last_slot_is_seldom_read() -> Result<()> {
    // Both leaders have mean 0.9, so the slots are read with chances 1, 0.1 and 0.01. The least
    // allowed is min(0.2, 40/t), which passes those at t = 400 and 4,000.
    let mut policy = Pie::new(4, &PositionRewards::geometric(3, 0.5)?)?;
    for (cycles, slot) in [(3, 0), (2, 1), (34, 1), (2, 2)] {
        for round in 0..100 * cycles {
            let click = (round % 100 < 99).then_some(usize::from(round % 100 >= 90));
            policy.update(&(), &vec![0, 1, 2], &click)?;
        }
        assert_eq!((policy.slot(), policy.clone().theory()?.slot()), (slot, 2));
        let mut exploring = policy.leaders()[..2].to_vec();
        exploring.insert(slot, 3);
        let chance = 0.9 / policy.candidates().len() as f64;
        assert_eq!(policy.probability(&(), &exploring), Some(chance));
    }
    Ok(())
}

#[test]
fn slotted_indices_follow_their_formulas_in_either_order() -> Result<()> {
    let (mut kl, mut ucb) = (SlottedKlUcb::new(2, 2)?, SlottedUcb::new(2, 2)?.theory()?);
    // Item 0 is clicked 6 times in 10 readings and item 1 in all of its own, so t = 100.
    for (list, click, times) in [([0, 1], Some(0), 6), ([0, 1], Some(1), 4), ([1, 0], Some(0), 89)]
    {
        for _ in 0..times {
            kl.update(&(), &list.to_vec(), &click)?;
            ucb.update(&(), &list.to_vec(), &click)?;
        }
    }
    assert!((kl.indices()[0] - 0.934974).abs() < 1e-6);
    assert!((ucb.indices()[0] - 1.431129).abs() < 1e-6);
    assert_eq!(kl.select(&(), &mut rng(1))?, [1, 0]);
    assert_eq!(kl.increasing().select(&(), &mut rng(1))?, [0, 1]);
    Ok(())
}

#[test]
fn each_policy_says_whose_rule_it_follows() -> Result<()> {
    use manyarms::Origin::{Custom, Default, Published};
    let rewards = PositionRewards::geometric(2, 0.5)?;
    let (pie, thompson) = (Pie::new(4, &rewards)?, CascadeThompson::new(4, &rewards)?);
    let slotted = SlottedKlUcb::new(4, 2)?;
    for (description, origin) in [
        (pie.describe(), Default),
        (pie.clone().with_slot(0)?.describe(), Custom),
        (pie.theory()?.describe(), Published),
        (thompson.describe(), Default),
        (thompson.theory()?.describe(), Published),
        (slotted.describe(), Default),
        (slotted.theory()?.describe(), Published),
    ] {
        assert_eq!(description.origin(), origin, "{description}");
    }
    Ok(())
}
