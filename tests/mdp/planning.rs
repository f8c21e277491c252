use crate::common::{play, rng};
use manyarms::env::FiniteMdp;
use manyarms::mdp::{LsviUcb, OptimisticPlanner, RewardSource, UcbVi};
use manyarms::nalgebra::{DMatrix, DVector};
use manyarms::space::{Features, MdpShape, Stage, Transition};
use manyarms::{Environment, Policy, Result};

type History = [(Stage, usize, Transition)];

/// The plan as the papers write it: a fresh regression on the whole history at every step.
fn textbook_plan<R: RewardSource>(
    policy: &OptimisticPlanner<R>,
    features: &DMatrix<f64>,
    rewards: Option<&[f64]>,
    pooled: bool,
    history: &History,
) -> Vec<Vec<f64>> {
    let (shape, d) = (policy.shape(), features.ncols());
    let phi = |pair: usize| features.row(pair).transpose();
    let mut values = vec![0.0; shape.states()];
    let mut plan = vec![Vec::new(); shape.steps()];
    for step in (0..shape.steps()).rev() {
        let mut gram = DMatrix::identity(d, d) * policy.regulariser();
        let mut targets = [0; 3].map(|_| DVector::zeros(d));
        for (stage, action, seen) in history.iter().filter(|seen| pooled || seen.0.step == step) {
            let (x, next) = (phi(stage.state * shape.actions() + action), values[seen.next_state]);
            gram += &x * x.transpose();
            targets
                .iter_mut()
                .zip([seen.reward, next, next * next])
                .for_each(|(b, y)| *b += &x * y);
        }
        let inverse = gram.try_inverse().unwrap();
        let top = values.iter().copied().fold(0.0, f64::max);
        let q = |pair| {
            let solved = &inverse * phi(pair);
            let [fitted, future, square] = targets.each_ref().map(|b| solved.dot(b));
            let (reward, w) = (rewards.map_or(fitted, |known| known[pair]), solved.dot(&phi(pair)));
            if let Some(beta) = policy.exploration() {
                return (reward + future + beta * w.sqrt())
                    .clamp(0.0, (shape.steps() - step) as f64);
            }
            let (reward, future) = (reward.clamp(0.0, 1.0), future.clamp(0.0, top));
            let (mut v, mut room) = ((square - future * future).max(0.0), top - future);
            if rewards.is_none() {
                (v, room) = (v + reward * (1.0 - reward), room + 1.0 - reward);
            }
            let episode = (history.len() / shape.steps() + 1) as f64;
            let x = w * (1.0 + episode * w).ln();
            reward + future + room.min((2.0 * v * x).sqrt() + room * x / (1.0 + x / 2.0))
        };
        plan[step] = (0..shape.pairs()).map(q).collect();
        let best = |q: &[f64]| q.iter().copied().fold(0.0, f64::max);
        values = plan[step].chunks(shape.actions()).map(best).collect();
    }
    plan
}

fn follows_the_textbook<R: RewardSource + Clone>(
    policy: OptimisticPlanner<R>,
    mut mdp: FiniteMdp,
    features: &DMatrix<f64>,
    rewards: Option<&[f64]>,
    pooled: bool,
) -> Result<()> {
    if policy.exploration().is_none() {
        let constant = policy.clone().with_exploration(0.3)?;
        follows_the_textbook(constant, mdp.clone(), features, rewards, pooled)?;
    }
    let policy = policy.with_fixed_prior()?;
    let mut policy = if pooled { policy.pooled()? } else { policy };
    let (shape, rng, mut history) = (mdp.shape(), &mut rng(4), Vec::new());
    for _ in 0..40 {
        let plan = textbook_plan(&policy, features, rewards, pooled, &history);
        for (step, plan) in plan.iter().enumerate() {
            for (state, wanted) in plan.chunks(shape.actions()).enumerate() {
                let got = policy.action_values(&Stage { step, state })?;
                assert!(
                    got.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-8),
                    "{got:?} {wanted:?}"
                );
            }
            mdp.advance(rng);
            let (stage, action) = (*mdp.context(), policy.select(mdp.context(), rng)?);
            let seen = mdp.play(&action, rng)?.feedback;
            policy.update(&stage, &action, &seen)?;
            history.push((stage, action, seen));
        }
    }
    Ok(())
}

#[test]
fn plans_equal_a_fresh_regression_on_the_history() -> Result<()> {
    let shape = MdpShape::new(4, 3, 5)?;
    let mdp = FiniteMdp::low_rank(shape, 3, &mut rng(5))?.with_bernoulli_rewards();
    let (r, identity) = (mdp.rewards(), DMatrix::identity(12, 12));
    for pooled in [false, true] {
        for features in [mdp.features().unwrap(), &Features::from_matrix(&identity)?] {
            let phi = &features.to_matrix();
            follows_the_textbook(
                UcbVi::new(shape, features, r)?,
                mdp.clone(),
                phi,
                Some(r),
                pooled,
            )?;
            follows_the_textbook(LsviUcb::new(shape, features)?, mdp.clone(), phi, None, pooled)?;
        }
        follows_the_textbook(UcbVi::tabular(shape, r)?, mdp.clone(), &identity, Some(r), pooled)?;
        follows_the_textbook(LsviUcb::tabular(shape)?, mdp.clone(), &identity, None, pooled)?;
    }
    Ok(())
}

#[test]
fn one_hot_values_match_a_case_worked_by_hand() -> Result<()> {
    fn first_value<R: RewardSource>(policy: OptimisticPlanner<R>) -> Result<f64> {
        let mut policy = policy.with_exploration(0.2)?.with_regulariser(1.0)?;
        let start = Stage { step: 0, state: 0 };
        for next_state in [0, 1, 1] {
            policy.update(&start, &0, &Transition { reward: 0.4, next_state })?;
            policy.update(
                &Stage { step: 1, state: 0 },
                &0,
                &Transition { reward: 0.4, next_state },
            )?;
        }
        Ok(policy.action_values(&start)?[0])
    }
    // With n = 3 and λ = 1 the bonus is 0.1, and the successors weigh 1/4 and 2/4. State 1 is untried
    // and has the bonus 0.2. LSVI-UCB takes the reward 0.4 for 0.4 n / (n + λ) = 0.3.
    let shape = MdpShape::new(2, 1, 2)?;
    let known = 0.4 + 0.25 * (0.4 + 0.1) + 0.5 * (0.6 + 0.2) + 0.1;
    let learnt = 0.3 + 0.25 * (0.3 + 0.1) + 0.5 * 0.2 + 0.1;
    assert!((first_value(UcbVi::tabular(shape, [0.4, 0.6])?)? - known).abs() < 1e-12);
    assert!((first_value(LsviUcb::tabular(shape)?)? - learnt).abs() < 1e-12);
    Ok(())
}

#[test]
fn defaults_find_the_far_end_of_the_river() -> Result<()> {
    fn shortfall<R: RewardSource>(
        mut policy: OptimisticPlanner<R>,
        river: &FiniteMdp,
    ) -> Result<f64> {
        play(&mut policy, &mut river.clone(), 20 * 2000, &mut rng(6))?;
        let value = river.evaluate(|stage, action| policy.probability(stage, &action).unwrap())?;
        Ok(river.optimal_value() - value)
    }
    let river = FiniteMdp::river_swim(6, 20)?;
    // Staying on the left bank falls short by 3.3.
    assert!(shortfall(UcbVi::tabular(river.shape(), river.rewards())?, &river)? < 0.1);
    assert!(shortfall(LsviUcb::tabular(river.shape())?.pooled()?, &river)? < 0.1);
    Ok(())
}

#[test]
fn lsvi_ucb_does_not_give_up_on_an_unlucky_action() -> Result<()> {
    let shape = MdpShape::new(1, 2, 1)?;
    let mut coins =
        FiniteMdp::new(shape, [vec![1.0], vec![1.0]], [0.4, 0.7])?.with_bernoulli_rewards();
    for seed in 0..30 {
        let played = play(&mut LsviUcb::tabular(shape)?, &mut coins, 1000, &mut rng(seed))?;
        assert!(played.iter().filter(|(action, _)| *action == 1).count() > 500);
    }
    Ok(())
}

#[test]
fn ucb_vi_does_not_give_up_on_an_action_that_fell_into_a_trap() -> Result<()> {
    // From state 0, the actions reach a state that pays 1 for good with chances 0.8 and 0.6.
    let stay = |state: usize| (0..3).map(|next| f64::from(next == state)).collect::<Vec<_>>();
    let laws = [vec![0.0, 0.8, 0.2], vec![0.0, 0.6, 0.4], stay(1), stay(1), stay(2), stay(2)];
    let mut mdp = FiniteMdp::new(MdpShape::new(3, 2, 10)?, laws, [0.0, 0.0, 1.0, 1.0, 0.0, 0.0])?;
    for seed in 0..40 {
        let mut policy = UcbVi::tabular(mdp.shape(), mdp.rewards())?;
        let played = play(&mut policy, &mut mdp, 10 * 2000, &mut rng(seed))?;
        assert!(played.iter().step_by(10).filter(|(action, _)| *action == 0).count() > 1000);
    }
    Ok(())
}

#[test]
fn counts_carry_past_sixteen_bits() -> Result<()> {
    let policy = UcbVi::tabular(MdpShape::new(2, 1, 2)?, [0.0, 1.0])?;
    let mut policy = policy.with_exploration(0.0)?;
    let start = Stage { step: 0, state: 0 };
    for round in 0..200_000 {
        let next_state = usize::from(round % 4 > 0);
        policy.update(&start, &0, &Transition { reward: 0.0, next_state })?;
    }
    assert!((policy.action_values(&start)?[0] - 0.75).abs() < 1e-12);
    Ok(())
}

#[test]
fn settings_follow_their_formulas() -> Result<()> {
    let policy = LsviUcb::tabular(MdpShape::new(6, 2, 20)?)?;
    assert_eq!((policy.exploration(), policy.regulariser()), (None, 1e-4));
    assert!((policy.clone().with_exploration(2.0)?.regulariser() - 0.01).abs() < 1e-15);
    let theory = policy.theory(1000, 0.05, 1.0)?;
    assert_eq!((theory.exploration().map(f64::round), theory.regulariser()), (Some(962.0), 1.0));
    Ok(())
}
