//! The two ways in which a forecast is made optimistic; see
//! [`OptimisticPlanner`](super::OptimisticPlanner).

use super::step_model::Forecast;

/// The papers' `clamp(q + β |φ|, 0, most)`.
pub(super) fn constant(forecast: &Forecast, exploration: f64, most: f64, out: &mut [f64]) {
    let means = forecast.rewards.iter().zip(forecast.futures);
    for ((out, (reward, future)), width) in out.iter_mut().zip(means).zip(forecast.squared_widths) {
        *out = (reward + future + exploration * width.sqrt()).max(0.0).min(most);
    }
}

/// What a pair's step is expected to bring: its reward plus the next state's value.
#[derive(Clone, Copy)]
pub(super) struct Prospect {
    /// `q`.
    pub mean: f64,
    /// `v`.
    pub variance: f64,
    /// `D`: how far the mean lies below the best that can happen.
    room: f64,
}

/// The prospect of each of so many pairs, if no next state is worth more than `best_next`.
#[inline(always)]
pub(super) fn prospects(
    forecast: &Forecast,
    pairs: usize,
    best_next: f64,
) -> impl Iterator<Item = Prospect> {
    let is_estimated = f64::from(forecast.are_rewards_estimated);
    let futures = forecast.futures[..pairs].iter().zip(&forecast.squares[..pairs]);
    forecast.rewards[..pairs].iter().zip(futures).map(move |(reward, (future, square))| {
        let (reward, future) = (reward.clamp(0.0, 1.0), future.max(0.0).min(best_next));
        let shortfall = is_estimated * (1.0 - reward);
        let variance = (square - future * future).max(0.0) + reward * shortfall;
        Prospect { mean: reward + future, variance, room: best_next - future + shortfall }
    })
}

/// The estimate plus the default bonus, of Bernstein's form, in this `episode`.
pub(super) fn adaptive(forecast: &Forecast, episode: f64, best_next: f64, out: &mut [f64]) {
    // Every `x` is put in `out` first, so that the main loop has no logarithm and is vectorised.
    for (out, width) in out.iter_mut().zip(forecast.squared_widths) {
        *out = (1.0 + episode * width).ln() * width;
    }
    for (Prospect { mean, variance, room }, out) in
        prospects(forecast, out.len(), best_next).zip(out)
    {
        let fraction = 2.0 * *out / (2.0 + *out);
        *out = mean + ((2.0 * variance * *out).sqrt() + fraction * room).min(room);
    }
}
