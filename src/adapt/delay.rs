use crate::{Error, Result, check};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::Exp1;
use std::fmt::{self, Display};

/// How many further updates pass before a piece of feedback is delivered. 0 is at once.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Delay {
    /// Always this many.
    Fixed(u64),
    /// Until this many pieces are held, when all are delivered together.
    Batch(u64),
    /// Uniform over a range.
    Uniform {
        /// The shortest delay.
        min: u64,
        /// The longest delay.
        max: u64,
    },
    /// Geometric on 0, 1, 2, …: each piece held has the same chance of arriving in any round.
    Geometric {
        /// The mean delay.
        mean: f64,
    },
    /// Uniform over a list, such as delays measured in production.
    Empirical(Vec<u64>),
}

impl Display for Delay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(rounds) => write!(f, "{rounds}"),
            Self::Batch(size) => write!(f, "batches of {size}"),
            Self::Uniform { min, max } => write!(f, "uniform from {min} to {max}"),
            Self::Geometric { mean } => write!(f, "geometric with mean {mean}"),
            Self::Empirical(delays) => write!(f, "one of {} listed", delays.len()),
        }
    }
}

/// A checked [`Delay`], and the randomness for its next draws.
#[derive(Clone, Debug)]
pub(super) struct DelaySampler {
    delay: Delay,
    /// The random delay that the last `select` drew, until it is used.
    drawn: Option<u64>,
    /// For the delays of updates that come with no `select` between them.
    seed: u64,
    /// A geometric delay is the whole part of an exponential one with this mean.
    scale: f64,
}

impl DelaySampler {
    pub fn new(delay: Delay) -> Result<Self> {
        let mut scale = 0.0;
        match delay {
            Delay::Batch(0) => return Err(Error::invalid("the batch size", 0, "at least 1")),
            Delay::Uniform { min, max } => _ = check::count("the shortest delay", min, 0..=max)?,
            Delay::Geometric { mean } => {
                scale = check::non_negative("the mean delay", mean)?.abs().recip().ln_1p().recip();
            }
            Delay::Empirical(ref delays) if delays.is_empty() => {
                return Err(Error::invalid("the list of delays", "empty", "at least one delay"));
            }
            _ => {}
        }
        Ok(Self { delay, drawn: None, seed: 0, scale })
    }

    pub fn delay(&self) -> &Delay {
        &self.delay
    }

    /// Takes fresh randomness, if the delay needs any.
    #[inline(always)]
    pub fn prepare(&mut self, rng: &mut dyn Rng) {
        if !matches!(self.delay, Delay::Fixed(_) | Delay::Batch(_)) {
            self.drawn = Some(self.draw(rng));
            self.seed = rng.next_u64();
        }
    }

    /// The delay of a piece of feedback that joins `held` others.
    #[inline(always)]
    pub fn next(&mut self, held: usize) -> u64 {
        match self.delay {
            Delay::Fixed(delay) => delay,
            Delay::Batch(size) => size.saturating_sub(held as u64 + 1),
            _ => self.drawn.take().unwrap_or_else(|| self.draw_from_seed()),
        }
    }

    fn draw_from_seed(&mut self) -> u64 {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(self.seed);
        self.seed = rng.next_u64();
        self.draw(rng)
    }

    #[inline]
    fn draw(&self, rng: &mut dyn Rng) -> u64 {
        match self.delay {
            Delay::Fixed(_) | Delay::Batch(_) => 0,
            Delay::Uniform { min, max } => rng.random_range(min..=max),
            Delay::Geometric { .. } => (self.scale * rng.sample::<f64, _>(Exp1)) as u64,
            Delay::Empirical(ref delays) => delays[rng.random_range(0..delays.len())],
        }
    }
}

saved! {
    DelaySampler as "Schedule" { delay: Delay, drawn: Option<u64>, seed: u64 }
    restore { Ok(Self { drawn, seed, ..Self::new(delay)? }) }
}
