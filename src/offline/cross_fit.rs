//! A model of the reward that predicts each row of a log from other rows.

use super::evaluation::target_probability;
use super::moments::{Extremes, Moments};
use super::{Evaluation, Prediction, Probabilities, Record, RecordOf};
use crate::model::Ridge;
use crate::{Policy, Result, check};
use std::borrow::Borrow;
use std::collections::btree_map::{BTreeMap, Entry};

/// What a model of the reward reads in a context. Implement it to evaluate a policy that has a
/// context type of your own.
pub trait Covariates {
    /// Whether two contexts of one category are equal, so that the target is asked about each only once.
    const IS_ONLY_A_CATEGORY: bool = false;

    /// Contexts of different categories share no model.
    fn category(&self) -> usize {
        0
    }

    /// The numbers in which the reward is taken to be linear.
    fn numbers(&self) -> &[f64] {
        &[]
    }
}

impl Covariates for () {
    const IS_ONLY_A_CATEGORY: bool = true;
}

impl Covariates for usize {
    const IS_ONLY_A_CATEGORY: bool = true;

    fn category(&self) -> usize {
        *self
    }
}

impl Covariates for [f64] {
    fn numbers(&self) -> &[f64] {
        self
    }
}

impl Covariates for Vec<f64> {
    fn numbers(&self) -> &[f64] {
        self
    }
}

/// [`evaluate`](super::evaluate), with a model of the reward fitted to the log, so that the result
/// also has its [`doubly_robust`](Evaluation::doubly_robust) and [`direct`](Evaluation::direct)
/// estimates.
///
/// Each arm has a ridge regression on the context's standardised [numbers](Covariates), so their units
/// do not matter. The rows are split into two folds and each is predicted from the other, which keeps
/// the doubly robust estimate unbiased however poor the model is.
///
/// Fails as `evaluate` does, or if the contexts differ in length.
///
/// **Cost:** for `K` arms and `d` numbers, `O(d² + Kd)` and up to `K` of the target's probabilities a
/// row; memory is `O(Kd²)` a category.
///
/// ```
/// use manyarms::offline::{Record, evaluate_doubly_robust};
/// use manyarms::{adapt::IgnoreContext, mab::Uniform};
///
/// // Arm 0 pays x and arm 1 pays 1 − x, so choosing at random is worth 1/2.
/// let record = |i: usize| {
///     let (x, action) = ((i % 11) as f64 / 10.0, i % 2);
///     Record { context: vec![x], action, feedback: [x, 1.0 - x][action], probability: 0.5 }
/// };
/// let log: Vec<_> = (0..1000).map(record).collect();
/// let target = IgnoreContext::<_, [f64]>::new(Uniform::new(2)?);
/// let evaluation = evaluate_doubly_robust(&target, &log)?;
/// assert!((evaluation.doubly_robust()?.value - 0.5).abs() < 1e-3);
/// # Ok::<(), manyarms::Error>(())
/// ```
pub fn evaluate_doubly_robust<P>(target: &P, log: &[RecordOf<P>]) -> Result<Evaluation>
where
    P: Policy<Context: ToOwned + Covariates, Action = usize, Feedback = f64>,
{
    let mut scales = ContextMoments::default();
    Record::for_each(log, |Record { context, action, feedback, .. }| {
        target.validate(context.borrow(), action, feedback)?;
        scales.add(P::Context::numbers(context.borrow()), *feedback)
    })?;

    let mut models = [RewardModel::default(), RewardModel::default()];
    for (row, record) in (0..).zip(log) {
        models[fold_of(row)].mean.add(record.feedback, 1.0);
    }
    let mut features = Vec::new();
    for (row, Record { context, action, feedback, .. }) in (0..).zip(log) {
        let context: &P::Context = context.borrow();
        scales.standardise(context.numbers(), &mut features);
        models[fold_of(row)].learn(context.category(), *action, &features, *feedback)?;
    }

    let mut evaluation = Evaluation::new();
    Record::for_each(log, |Record { context, action, feedback, probability }| {
        let context: &P::Context = context.borrow();
        let model = &mut models[1 - fold_of(evaluation.rows())];
        scales.standardise(context.numbers(), &mut features);
        let prediction = model.predict(target, context, *action, &features)?;
        let target = target_probability(target, context, action)?;
        evaluation.add_predicted(
            *feedback,
            Probabilities { logged: *probability, target },
            prediction,
        )
    })?;
    Ok(evaluation)
}

/// The fold of a row, counted from 0: the parity of its binary digits, which no periodic pattern in
/// a log follows.
#[inline]
pub(super) fn fold_of(row: u64) -> usize {
    row.count_ones() as usize % 2
}

/// The mean and the spread of each of the contexts' numbers.
#[derive(Default)]
struct ContextMoments(Option<Vec<Moments>>);

impl ContextMoments {
    fn add(&mut self, numbers: &[f64], reward: f64) -> Result<()> {
        let columns = self.0.get_or_insert_with(|| vec![Moments::default(); numbers.len()]);
        check::length("the context", numbers.len(), columns.len())?;
        check::all_finite("context", numbers)?;
        check::finite("reward", reward)?;
        columns.iter_mut().zip(numbers).for_each(|(column, &number)| column.add(number, 1.0));
        Ok(())
    }

    /// Writes features for a ridge regression with `λ = 1`. The numbers together have a variance of 1,
    /// so the prior expects them to explain as much as the noise does. A constant comes last, and is
    /// large so that an arm's own mean is barely shrunk.
    fn standardise(&self, numbers: &[f64], features: &mut Vec<f64>) {
        let scaled = numbers.iter().zip(self.0.iter().flatten()).map(|(number, column)| {
            let spread = (column.squares / column.weight * numbers.len() as f64).sqrt();
            if spread > 0.0 { (number - column.mean) / spread } else { 0.0 }
        });
        features.clear();
        features.extend(scaled.chain([3.0]));
    }
}

/// The model of one fold.
#[derive(Default)]
struct RewardModel {
    /// Of the fold's rewards. An arm that the fold lacks is predicted to earn this mean.
    mean: Moments,
    /// For each category and arm, a regression of the reward less that mean.
    arms: BTreeMap<(usize, usize), Ridge>,
    /// Of the rewards less that mean. No prediction goes beyond them.
    deviations: Extremes,
    /// The target's predicted value in each category, if a context is only a category.
    values: BTreeMap<usize, f64>,
}

impl RewardModel {
    fn learn(&mut self, category: usize, arm: usize, features: &[f64], reward: f64) -> Result<()> {
        check::table("the model", self.arms.len() + 1, features.len().saturating_pow(2))?;
        let ridge = match self.arms.entry((category, arm)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Ridge::new(features.len(), 1.0)?),
        };
        self.deviations.add(reward - self.mean.mean);
        ridge.update(features, reward - self.mean.mean)
    }

    fn predict<P: Policy<Context: Covariates, Action = usize>>(
        &mut self,
        target: &P,
        context: &P::Context,
        logged_arm: usize,
        features: &[f64],
    ) -> Result<Prediction> {
        let (category, mean) = (context.category(), self.mean.mean);
        let Extremes { least, largest } = self.deviations;
        let deviation = |ridge: &Ridge| ridge.mean(features).map(|x| x.clamp(least, largest));
        let logged = mean + self.arms.get(&(category, logged_arm)).map_or(Ok(0.0), deviation)?;
        if let Some(&target) = self.values.get(&category) {
            return Ok(Prediction { logged, target });
        }

        let mut value = mean;
        for ((_, arm), ridge) in self.arms.range((category, 0)..=(category, usize::MAX)) {
            let chance = target_probability(target, context, arm)?;
            if check::unit("the target's probability", chance)? > 0.0 {
                value += chance * deviation(ridge)?;
            }
        }
        if P::Context::IS_ONLY_A_CATEGORY {
            self.values.insert(category, value);
        }
        Ok(Prediction { logged, target: value })
    }
}
