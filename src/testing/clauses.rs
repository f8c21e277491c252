//! What each clause of the contract asks of a run.

use super::run::{CloneablePolicy, PlayedRound, SeededRun};
use super::{PolicyCheck, sample};
use crate::{Error, Result};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use std::fmt::{Arguments, Debug};

/// Frequencies are counted on this many times the usual sample, since they need no clones.
const FREQUENCY_FACTOR: usize = 5;

/// The most actions whose reported probability is compared with their frequency.
const COUNTED_ACTIONS: usize = 32;

/// Late feedback is handed in after this many rounds.
const BATCH: usize = 8;

impl<'a, C: ?Sized, A: PartialEq + Debug, F: Debug> PolicyCheck<'a, C, A, F> {
    pub(super) fn all_clauses(&self) -> Result<()> {
        let mut log = Vec::new();
        self.each_round("ordinary play", |run, _| {
            let round = run.play()?;
            run.policy.validate(round.env.context(), &round.action, &round.feedback)?;
            round.update(&mut *run.policy)?;
            log.push(round);
            Ok(())
        })?;
        require(!log.is_empty(), format_args!("the environment has no rounds to play"))?;
        self.same_seed_repeats(&log)?;
        self.refusals_change_nothing(&log)?;
        self.select_learns_nothing(&log)?;
        self.feedback_may_be_late()?;
        self.twins.iter().try_for_each(|twin| self.units_do_not_matter(twin))
    }

    /// Takes a new run through its rounds, naming the clause and the round in any error.
    pub(super) fn each_round(
        &self,
        clause: &str,
        mut step: impl FnMut(&mut SeededRun<'a, C, A, F>, usize) -> Result<()>,
    ) -> Result<()> {
        let mut run = self.start();
        for t in 0..self.rounds {
            if !run.advance() {
                break;
            }
            step(&mut run, t).map_err(|e| e.within(format_args!("{clause}, round {}", t + 1)))?;
        }
        Ok(())
    }

    fn same_seed_repeats(&self, log: &[PlayedRound<'a, C, A, F>]) -> Result<()> {
        self.each_round("clause 2", |run, t| {
            if t == 0 {
                self.ties_are_uniform(run)?;
            }
            repeat(run, log.get(t), "under the same seed")?.update(&mut *run.policy)
        })
    }

    fn ties_are_uniform(&self, run: &SeededRun<'a, C, A, F>) -> Result<()> {
        if self.ties.is_empty() {
            return Ok(());
        }
        let draws = FREQUENCY_FACTOR * self.draws;
        let choices = self.first_choices(&*run.policy, run.env.context(), draws)?;
        for action in &self.ties {
            let count = choices.iter().filter(|&choice| choice == action).count();
            require(
                sample::is_plausible(count, draws, 1.0 / self.ties.len() as f64),
                format_args!(
                    "{action:?} is one of {} tied actions, but was chosen {count} times in {draws}",
                    self.ties.len()
                ),
            )?;
        }
        Ok(())
    }

    fn refusals_change_nothing(&self, log: &[PlayedRound<'a, C, A, F>]) -> Result<()> {
        self.each_round("clause 1", |run, t| {
            self.offer_bad_updates(&mut *run.policy, run.env.context())?;
            let round = repeat(run, log.get(t), "after bad input")?;
            let policy = &mut *run.policy;
            self.offer_bad_updates(policy, round.env.context())?;
            for context in &self.bad_contexts {
                let refused = policy.select(context, &mut run.rng.clone()).is_err();
                require(refused, format_args!("`select` accepted a bad context"))?;
                refuses(policy, context, &round.action, &round.feedback, self.validates)
                    .map_err(|error| error.within("with a bad context"))?;
            }
            // A policy that takes such a probability must ignore it, as the next rounds will show.
            let bad = [0.0, -0.5, 1.5, f64::NAN][t % 4];
            round.update_logged(policy, Some(bad)).or_else(|_| round.update(policy))
        })
    }

    fn offer_bad_updates(
        &self,
        policy: &mut dyn CloneablePolicy<'a, C, A, F>,
        context: &C,
    ) -> Result<()> {
        let mut bad = self.bad_updates.iter();
        bad.try_for_each(|(action, feedback)| {
            refuses(policy, context, action, feedback, self.validates)
        })
    }

    fn select_learns_nothing(&self, log: &[PlayedRound<'a, C, A, F>]) -> Result<()> {
        let mut reader = self.policy.fork();
        let last = log.len() - 1;
        self.each_round("clause 3", |run, t| {
            if [0, last / 50, last / 8, last].contains(&t) {
                self.compare_choices(&*run.policy, &*reader, run.env.context())?;
            }
            let round = run.play()?;
            round.update_logged(&mut *run.policy, round.probability)?;
            round.update_logged(&mut *reader, round.probability).map_err(|e| e.within("from a log"))
        })
    }

    /// `reader` has had the same feedback as `player`, but has never selected.
    fn compare_choices(
        &self,
        player: &dyn CloneablePolicy<'a, C, A, F>,
        reader: &dyn CloneablePolicy<'a, C, A, F>,
        context: &C,
    ) -> Result<()> {
        let first = self.first_choices(player, context, self.draws)?;
        let reports = player.probability(context, &first[0]).is_some();
        let draws = self.draws * if reports { FREQUENCY_FACTOR } else { 2 };
        let mut repeater = player.fork();
        let in_a_row = self.sample(draws, |rng| repeater.select(context, rng))?;
        require(
            sample::are_alike(&first, &in_a_row[draws - self.draws..]),
            format_args!(
                "choices in a row are not distributed as a first choice is: `select` learns"
            ),
        )?;
        if reports {
            probabilities_match(player, context, &in_a_row)?;
            probabilities_match(&*repeater, context, &in_a_row)?;
        }
        if self.compares_with_log {
            let mut reader = reader.fork();
            let from_log = self.sample(self.draws, |rng| reader.select(context, rng))?;
            require(
                sample::are_alike(&first, &from_log),
                format_args!(
                    "a clone that had the same feedback from a log chooses differently: \
                 `update` depends on what `select` did"
                ),
            )?;
        }
        Ok(())
    }

    fn feedback_may_be_late(&self) -> Result<()> {
        let mut batch = Vec::new();
        self.each_round("clause 3, with late feedback", |run, _| {
            batch.push(run.play()?);
            if batch.len() == BATCH {
                // The newest feedback arrives first, and the oldest is lost.
                for (i, round) in batch.drain(..).enumerate().skip(1).rev() {
                    let probability = round.probability.filter(|_| i % 2 == 0);
                    round.update_logged(&mut *run.policy, probability)?;
                }
            }
            Ok(())
        })
    }

    /// The choices of so many clones.
    fn first_choices(
        &self,
        policy: &dyn CloneablePolicy<'a, C, A, F>,
        context: &C,
        draws: usize,
    ) -> Result<Vec<A>> {
        self.sample(draws, |rng| policy.fork().select(context, rng))
    }

    pub(super) fn sample(
        &self,
        draws: usize,
        mut draw: impl FnMut(&mut Xoshiro256PlusPlus) -> Result<A>,
    ) -> Result<Vec<A>> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(!self.seed);
        (0..draws).map(|_| draw(&mut rng)).collect()
    }
}

/// Fails with this message unless the condition holds.
pub(super) fn require(condition: bool, message: Arguments) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::other(message)) }
}

/// Plays a round, which must come out as it did in the first run.
fn repeat<'a, C: ?Sized, A: PartialEq + Debug, F>(
    run: &mut SeededRun<'a, C, A, F>,
    first: Option<&PlayedRound<'a, C, A, F>>,
    when: &str,
) -> Result<PlayedRound<'a, C, A, F>> {
    let round = run.play()?;
    let first = first.ok_or_else(|| Error::other("the environment lasted longer than before"))?;
    let [now, then] = [&round, first].map(|r| (&r.action, r.probability.map(f64::to_bits)));
    require(
        now == then,
        format_args!(
            "{when}, a clone chose {:?} with probability {:?} in place of {:?} with {:?}",
            round.action, round.probability, first.action, first.probability
        ),
    )?;
    Ok(round)
}

fn refuses<C: ?Sized, A: Debug, F: Debug>(
    policy: &mut dyn CloneablePolicy<'_, C, A, F>,
    context: &C,
    action: &A,
    feedback: &F,
    validates: bool,
) -> Result<()> {
    // Whatever it answers, it must not panic.
    policy.probability(context, action);
    let results = [
        ("update", policy.update(context, action, feedback)),
        ("update_logged", policy.update_logged(context, action, feedback, 0.5)),
        ("validate", policy.validate(context, action, feedback)),
    ];
    for (method, result) in results.into_iter().take(if validates { 3 } else { 2 }) {
        require(
            result.is_err(),
            format_args!("`{method}` accepted action {action:?}, feedback {feedback:?}"),
        )?;
    }
    Ok(())
}

fn probabilities_match<C: ?Sized, A: PartialEq + Debug, F>(
    policy: &dyn CloneablePolicy<'_, C, A, F>,
    context: &C,
    choices: &[A],
) -> Result<()> {
    let mut counted = Vec::new();
    let mut total = 0.0;
    for action in choices {
        if counted.len() == COUNTED_ACTIONS || counted.contains(&action) {
            continue;
        }
        counted.push(action);
        let Some(p) = policy.probability(context, action) else { continue };
        let count = choices.iter().filter(|&choice| choice == action).count();
        require(
            p > 0.0 && sample::is_plausible(count, choices.len(), p),
            format_args!(
                "`probability` gives {p} for {action:?}, which was chosen {count} times in {}",
                choices.len()
            ),
        )?;
        total += p;
    }
    require(
        total <= 1.0 + 1e-9,
        format_args!("`probability` sums to {total} over the actions chosen"),
    )?;
    Ok(())
}
