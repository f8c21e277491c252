//! The stored forms of the linear policies and their arm sets.

use super::arms::{ArmList, OwnArms, PerRoundRows, Shared};
use super::{
    ArmSet, DiscountedLinUcb, Disjoint, LearntScales, LinTs, LinUcb, LinearPolicy, LinearRule,
    Radius, Rows, StatedScales, Tracked,
};
use crate::model::{DiscountedRidge, FixedRidge, LinearModel, Ridge};
use serde::{Deserialize, Serialize};

saved! {
    impl[L: ArmList<Ridge> + Stored] Shared<L, Ridge> as "Listed" { list: L, model: Ridge }
    restore { Self::new(list, model) }
}

saved! {
    Tracked as "Carried" { model: FixedRidge }
    restore { Self::new(OwnArms, model) }
}

saved! {
    impl[M: LinearModel + Stored] Rows<M> as "Rows" { model: M }
    restore { Self::new(PerRoundRows, model) }
}

saved! {
    impl[M: LinearModel + Stored] Disjoint<M> as "Disjoint" { prior: M, models: Vec<M> }
    restore { Self::of_models(models, prior) }
}

saved! {
    impl[A: ArmSet + Stored] LinUcb<A> as "LinUcb" { arms: A, stated: StatedScales, radius: Radius }
    adding { learnt: Box<LearntScales> = |policy| policy.learnt.as_ref() }
    retiring { roster }
    restore { Self::restored(arms, stated, radius, learnt) }
}

// Any new rule is saved through this form, once the rule itself has serde's traits. `Optimism`, `Sampling`
// and `DiscountedOptimism` have none, so that this form does not overlap their policies' own.
saved! {
    impl[R: LinearRule + Stored, M, A: ArmSet + Stored] LinearPolicy<R, M, A> as "LinearPolicy"<R> {
        rule: R, arms: A, stated: StatedScales, radius: Radius
    }
    adding { learnt: Box<LearntScales> = |policy| policy.learnt.as_ref() }
    retiring { roster }
    restore { Ok(Self::restored(arms, stated, radius, learnt)?.with_rule(rule)) }
}

/// The radii that a [`LinTs`] can have.
#[derive(Serialize, Deserialize)]
enum Spread {
    TimesNoise(f64),
    Constant(f64),
}

saved! {
    impl[A: ArmSet + Stored] LinTs<A> as "LinTs" { arms: A, stated: StatedScales, spread: Spread }
    from |policy| {
        let spread = match policy.radius {
            Radius::TimesNoise(factor) => Spread::TimesNoise(factor),
            _ => Spread::Constant(policy.exploration()),
        };
        (&policy.arms, policy.stated, spread)
    }
    adding { learnt: Box<LearntScales> = |policy| policy.learnt.as_ref() }
    retiring { roster }
    restore {
        let radius = match spread {
            Spread::TimesNoise(factor) => Radius::TimesNoise(factor),
            Spread::Constant(radius) => Radius::Constant(radius),
        };
        Self::restored(arms, stated, radius, learnt)
    }
}

/// The radii that a [`DiscountedLinUcb`] can have.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Width")]
enum DiscountedRadius {
    Growing,
    Constant(f64),
    Theory { feature_bound: f64, delta: f64 },
}

impl DiscountedRadius {
    fn of(radius: Radius) -> Self {
        match radius {
            Radius::Constant(radius) => Self::Constant(radius),
            Radius::ClosedForm { delta, feature_bound } => Self::Theory { feature_bound, delta },
            _ => Self::Growing,
        }
    }

    fn radius(self) -> Radius {
        match self {
            Self::Growing => Radius::Growing,
            Self::Constant(radius) => Radius::Constant(radius),
            Self::Theory { feature_bound, delta } => Radius::ClosedForm { delta, feature_bound },
        }
    }
}

saved! {
    impl[L: ArmList<DiscountedRidge> + Stored] DiscountedLinUcb<Shared<L, DiscountedRidge>> as "DiscountedLinUcb" {
        list: L, model: DiscountedRidge, stated: StatedScales, radius: DiscountedRadius
    }
    from |policy| (&policy.arms.list, &policy.arms.model, policy.stated, DiscountedRadius::of(policy.radius))
    adding { learnt: Box<LearntScales> = |policy| policy.learnt.as_ref() }
    retiring { roster }
    restore { Self::restored(Shared::new(list, model)?, stated, radius.radius(), learnt) }
}

// Rows and a model per arm have a form of their own, so the policy holds that.
saved! {
    impl[A: ArmSet + Stored] DiscountedLinUcb<A> as "DiscountedLinUcb" {
        arms: A, stated: StatedScales, radius: DiscountedRadius
    }
    from |policy| (&policy.arms, policy.stated, DiscountedRadius::of(policy.radius))
    adding { learnt: Box<LearntScales> = |policy| policy.learnt.as_ref() }
    retiring { roster }
    restore { Self::restored(arms, stated, radius.radius(), learnt) }
}
