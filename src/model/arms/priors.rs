//! The arms' priors in Thompson sampling.

use super::Posterior;
use crate::Result;

/// A prior that the arms have in common, unless they have their own.
#[derive(Clone, Debug)]
pub(crate) struct Priors {
    pub common: Posterior,
    /// Those of the first arms. An arm that is added later has none.
    own: Vec<Posterior>,
}

impl From<Posterior> for Priors {
    fn from(common: Posterior) -> Self {
        Self { common, own: Vec::new() }
    }
}

impl Priors {
    /// Fails unless each arm's `own` prior is of the common one's family.
    pub fn new(common: Posterior, own: Vec<Posterior>) -> Result<Self> {
        for (arm, prior) in own.iter().enumerate() {
            prior
                .checked(common.family())
                .map_err(|error| error.within(format_args!("arm {arm}")))?;
        }
        Ok(Self { common, own })
    }

    #[inline(always)]
    pub fn has_own(&self) -> bool {
        !self.own.is_empty()
    }

    #[inline(always)]
    pub fn of(&self, arm: usize) -> Posterior {
        self.own.get(arm).copied().unwrap_or(self.common)
    }
}

// With no arm's own prior, this is the stored form of the common one.
saved! {
    Priors as "Posterior" { family: crate::math::Family, sum: f64, weight: f64 }
    from |priors| (priors.common.family, priors.common.sum, priors.common.weight)
    adding { own: Vec<Posterior> = |priors| priors.has_own().then_some(&priors.own) }
    restore { Self::new(Posterior { family, sum, weight }.checked(family)?, own.unwrap_or_default()) }
}
