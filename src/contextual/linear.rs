//! The linear and generalised linear models of separate arms, as regressors.

use crate::linear::{ArmSet, Disjoint, LinearPolicy, LinearRule};
use crate::model::{LinearModel, Link, Regressor};
use crate::{Policy, Result, check};

/// A policy made by `disjoint` lends its models, with their prior and the scales that they learn. Its rule is not used.
impl<R: LinearRule, M, Fit: LinearModel> Regressor for LinearPolicy<R, M, Disjoint<Fit>> {
    type Context = [f64];

    fn arms(&self) -> usize {
        self.arms.models().len()
    }

    fn predict(&self, context: &[f64], means: &mut [f64]) -> Result<()> {
        let models = self.arms.models();
        self.arms.check(context, &0)?;
        check::length("means", means.len(), models.len())?;
        for (mean, model) in means.iter_mut().zip(models) {
            *mean = model.link().mean(model.ridge().mean_of(context));
        }
        Ok(())
    }

    fn learn(&mut self, context: &[f64], arm: usize, reward: f64) -> Result<()> {
        self.update(context, &arm, &reward)
    }

    fn check_update(&self, context: &[f64], arm: usize, reward: f64) -> Result<()> {
        self.validate(context, &arm, &reward)
    }

    fn has_unit_range(&self) -> bool {
        matches!(self.arms.models()[0].link(), Link::Logistic | Link::Probit)
    }

    fn name(&self) -> String {
        match self.arms.models()[0].link() {
            Link::Identity => "ridge".into(),
            link => format!("{link:?} GLM"),
        }
    }
}
