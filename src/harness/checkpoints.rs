//! The rounds at which curves are kept.

use crate::{Result, check};

/// The most that a user may choose. Each takes some hundred numbers for each curve.
pub(super) const MOST_CHECKPOINTS: usize = 100_000;

/// Round numbers up to and including `horizon`, spaced to suit a linear and a log axis alike: no
/// step is over a tenth of the round it starts from, or a hundredth of the horizon, unless it is 1.
pub(super) fn checkpoints(horizon: u64) -> Vec<u64> {
    let next = |&round: &u64| {
        let step = round_down((round / 10).min(horizon / 100));
        (round < horizon).then(|| (round / step + 1).saturating_mul(step).min(horizon))
    };
    std::iter::successors(Some(1), next).collect()
}

/// The user's rounds in increasing order, each once and with the horizon last. Those past it are never reached.
pub(super) fn chosen_checkpoints(rounds: &[u64], horizon: u64) -> Result<Vec<u64>> {
    let reached = rounds.iter().copied().filter(|round| (1..horizon).contains(round));
    let chosen: std::collections::BTreeSet<_> = reached.chain([horizon]).collect();
    check::count("the number of checkpoints", rounds.len(), 0..=MOST_CHECKPOINTS)?;
    Ok(chosen.into_iter().collect())
}

/// The largest of 1, 2, 5, 10, 20, 50, … that is at most `limit`, or 1.
fn round_down(limit: u64) -> u64 {
    let power = 10u64.pow(limit.max(1).ilog10());
    [5 * power, 2 * power].into_iter().find(|&step| step <= limit).unwrap_or(power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checkpoints_are_few_and_close_on_both_axes() {
        for horizon in [1, 2, 99, 100, 101, 8_124, 10_000, 499_999, 1_000_000_000, u64::MAX] {
            let rounds = checkpoints(horizon);
            assert_eq!((rounds[0], rounds[rounds.len() - 1]), (1, horizon));
            assert!(rounds.len() < if horizon == u64::MAX { 900 } else { 450 }, "{horizon}");
            for pair in rounds.windows(2) {
                let longest = (pair[0] / 10).min(horizon / 100).max(1);
                assert!((1..=longest).contains(&(pair[1] - pair[0])), "{horizon}: {pair:?}");
            }
            let mut powers = (0..=horizon.ilog10()).map(|exponent| 10u64.pow(exponent));
            assert!(powers.all(|power| rounds.contains(&power)));
        }
    }
}
