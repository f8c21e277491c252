use crate::math::vector::largest;

/// What regret is measured against when the best arm changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparator {
    /// The best arm of each round. Regret never falls.
    EachRound,
    /// The one arm that is best in hindsight over the rounds so far, so that the regret curve is
    /// right at every horizon. Regret can fall, and be negative.
    BestFixedArm,
}

impl Comparator {
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::EachRound => "each round's best arm",
            Self::BestFixedArm => "the best fixed arm in hindsight",
        }
    }
}

/// Follows the best fixed arm through the rounds.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Hindsight {
    /// Each arm's total less the best total.
    deficits: Vec<f64>,
}

impl Hindsight {
    pub fn new(arms: usize) -> Self {
        Self { deficits: vec![0.0; arms] }
    }

    /// How much the best total grows in a round with these rewards.
    pub fn gain(&mut self, rewards: &[f64]) -> f64 {
        self.deficits.iter_mut().zip(rewards).for_each(|(deficit, reward)| *deficit += reward);
        let gain = largest(&self.deficits);
        self.deficits.iter_mut().for_each(|deficit| *deficit -= gain);
        gain
    }
}
