//! The rewards, reduced to what a fit of the prior reads.

use super::{Calibrated, Stated};
use crate::math::{ROUND_OFF, vector::largest};
use crate::model::Arm;

/// The noise is read from repeated plays once there are so many, and before that from the likelihood.
const REPEATS: f64 = 4.0;

/// A stated noise gives way once the rewards show this many times its variance.
const UNDERSTATED: f64 = 4.0;

/// A sample of the arms' averages, and the scales that all the rewards show.
pub(super) struct Rewards {
    /// The arms that the likelihood reads.
    pub sample: Vec<usize>,
    /// Their numbers of rewards.
    pub counts: Vec<f64>,
    /// Their averages, less the `centre`.
    pub averages: Vec<f64>,
    /// The plain average of their averages.
    pub centre: f64,
    /// The variance between arms.
    pub spread: f64,
    /// The least variance that a prior may give the arms. Under it, an arm of which nothing is known
    /// would be given up for the best one known.
    pub floor: f64,
    /// The variances that the noise may have. A stated one that is still credible comes first.
    pub noises: Vec<f64>,
}

impl Rewards {
    /// `None` if the rewards show no scale, because they are all equal and no noise is stated.
    pub fn new<P: Calibrated + ?Sized>(posterior: &P, stated: Option<Stated>) -> Option<Self> {
        let (seen, tried) = (posterior.seen(), posterior.calibration()?.tried());
        let all = || tried.iter().map(|&arm| seen[arm]);
        // Round-off in the averages of equal rewards must not pass for a scale.
        let first = all().next()?.mean;
        let departure = |arm: Arm| (arm.mean - first).abs().max(arm.variance.sqrt());
        if stated.is_none() && all().all(|arm| departure(arm) <= ROUND_OFF * first.abs()) {
            return None;
        }
        let rounds: f64 = all().map(|arm| arm.count).sum();
        let repeats = rounds - tried.len() as f64;
        let scatter: f64 = all().map(|arm| arm.count * arm.variance).sum();
        let repeated_noise = scatter / repeats.max(1.0);

        // The leader is the first arm whose lower bound is the largest but for round-off.
        let bounds: Vec<f64> = all().map(|arm| lower_bound(arm, repeated_noise) - first).collect();
        let best = largest(&bounds);
        let leader = bounds.iter().position(|&bound| bound >= best - 1e-6 * best.abs())?;
        let sample = sample(tried, tried[leader], posterior.sample_size());
        let size = sample.len() as f64;
        let centre = sample.iter().map(|&arm| seen[arm].mean).sum::<f64>() / size;
        let averages: Vec<f64> = sample.iter().map(|&arm| seen[arm].mean - centre).collect();
        let counts: Vec<f64> = sample.iter().map(|&arm| seen[arm].count).collect();

        // One arm that stands out counts even if the sample has missed it.
        let farthest = all().map(|arm| (arm.mean - centre).powi(2)).fold(0.0, f64::max);
        let variance = averages.iter().map(|y| y * y).sum::<f64>() / (size - 1.0).max(1.0);
        let spread = variance.max(farthest / tried.len() as f64);

        let stated_noise = stated.map(|stated| stated.noise.powi(2));
        let noise = match stated_noise {
            Some(stated) if repeats < REPEATS || repeated_noise < UNDERSTATED * stated => stated,
            // One imagined repeat keeps the noise above 0.
            _ => (scatter + 0.1 * spread) / (repeats + 1.0),
        };
        let is_noise_known =
            P::HAS_FIXED_ARMS && (repeats >= REPEATS || stated.is_some() || spread == 0.0);
        let noises = if is_noise_known { vec![noise] } else { guesses(spread, stated_noise) };
        let spread = spread.max(counts.iter().map(|count| noise / count).sum::<f64>() / size);

        // A few arms easily understate the spread.
        let cautious_spread = spread * (1.0 + 6.0 / size);
        // Once there have been rounds enough to try every arm, an unknown one must be able to rival the
        // leader. That takes a variance of `(lead / radius)²`, and a default radius is about 1/√0.15.
        let lead = all().map(|arm| lower_bound(arm, noise) - centre).fold(0.0, f64::max);
        let affordable = (rounds / seen.len() as f64).min(1.0);
        let floor = cautious_spread.max(0.15 * affordable * lead * lead);
        Some(Self { sample, counts, averages, centre, spread, floor, noises })
    }
}

/// An arm's average less two standard errors, under a noise of this variance.
fn lower_bound(arm: Arm, noise: f64) -> f64 {
    arm.mean - 2.0 * (noise / arm.count).sqrt()
}

/// Variances of the noise for the likelihood to weigh: a stated one, and then parts of the spread
/// that are well above it.
fn guesses(spread: f64, stated: Option<f64>) -> Vec<f64> {
    let parts = (0..8).map(|step| spread / 4f64.powi(step));
    let least = UNDERSTATED * stated.unwrap_or(0.0);
    stated.into_iter().chain(parts.filter(|&part| part > least)).collect()
}

/// At most `size` arms: the first ones tried, which lie far apart, then later ones at an even stride,
/// and the leader. The most played arms would lie close together, and make the function look rough.
fn sample(tried: &[usize], leader: usize, size: usize) -> Vec<usize> {
    let (first, later) = tried.split_at(tried.len().min(size * 5 / 8));
    let picks = later.len().min(size - first.len());
    let mut sample = first.to_vec();
    sample.extend((0..picks).map(|pick| later[pick * later.len() / picks]));
    if !sample.contains(&leader) {
        sample[size - 1] = leader;
    }
    sample
}
