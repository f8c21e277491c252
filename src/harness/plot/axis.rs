//! The range of an axis, the places of values on it, and its ticks.

use super::shape::is_within;
use crate::{Error, Result};
use kuva::render::render_utils::{auto_nice_range, compute_tick_step};
use std::ops::{Bound, RangeBounds};

/// The number of steps that an axis with room for them aims at.
const STEPS: usize = 5;

/// What the user asked of an axis.
#[derive(Clone, Debug, Default)]
pub(super) struct Scale {
    pub label: String,
    pub log: bool,
    low: Option<f64>,
    high: Option<f64>,
}

impl Scale {
    pub fn limited(self, limits: impl RangeBounds<f64>) -> Result<Self> {
        let end = |bound: Bound<&f64>| match bound {
            Bound::Unbounded => Ok(None),
            Bound::Included(&end) | Bound::Excluded(&end) if can_show(end, false) => Ok(Some(end)),
            Bound::Included(end) | Bound::Excluded(end) => {
                let end = format_args!("{end:e}");
                Err(Error::invalid("an axis limit", end, "a number of size at most 1e150"))
            }
        };
        let (low, high) = (end(limits.start_bound())?, end(limits.end_bound())?);
        if let Some((low, high)) = low.zip(high).filter(|&ends| !is_wide(ends)) {
            let expected = format_args!("clearly above the lower one, {low:?}");
            return Err(Error::invalid("the upper axis limit", format_args!("{high:?}"), expected));
        }
        Ok(Self { low, high, ..self })
    }

    /// An axis that holds the values. Where it has no limit, it ends at a round number.
    pub fn axis(&self, values: impl Iterator<Item = f64>) -> Axis {
        let log = self.log;
        let [floor, ceiling] = [self.low, self.high].map(|end| end.filter(|&at| can_show(at, log)));
        let values = values.filter(|&value| can_show(value, log));
        let values = values.map(|at| at.max(floor.unwrap_or(at)).min(ceiling.unwrap_or(f64::MAX)));
        let (low, high) = range(values.chain(floor).chain(ceiling), log);
        let step = compute_tick_step(low, high, STEPS);
        let (low, high) =
            if log { log_ends((low, high)) } else { auto_nice_range(low, high, STEPS) };
        let (low, high) = (floor.unwrap_or(low), ceiling.unwrap_or(high));
        // The ends meet only if nothing lies below a ceiling of 0.
        Axis { log, low: if low < high { low } else { -1.0 }, high, step }
    }
}

pub(super) struct Axis {
    pub log: bool,
    pub low: f64,
    pub high: f64,
    /// The distance between ticks on a linear axis with room for them.
    step: f64,
}

pub(super) struct Tick {
    /// From 0 to 1.
    pub place: f64,
    pub label: String,
}

impl Axis {
    /// The place of a value: 0 at the low end and 1 at the high one. A value that is very far off is
    /// brought near enough to compute with, which no eye can see.
    pub fn place(&self, value: f64) -> f64 {
        let [value, low, high] =
            [value, self.low, self.high].map(|at| if self.log { at.ln() } else { at });
        ((value - low) / (high - low)).clamp(-1e6, 1e6)
    }

    /// The value at a place.
    pub fn value(&self, place: f64) -> f64 {
        match self.log {
            true => self.low * (self.high / self.low).powf(place),
            false => self.low + place * (self.high - self.low),
        }
    }

    /// The closest round ticks that fit, if a label takes up this share of the axis.
    pub fn ticks(&self, share: impl Fn(&str) -> f64) -> Vec<Tick> {
        let mut choices = if self.log { self.log_ticks() } else { Vec::new() };
        if choices.is_empty() {
            let wider = [4, 3, 2, 1].map(|steps| compute_tick_step(self.low, self.high, steps));
            choices.extend([self.step].into_iter().chain(wider).map(|step| self.multiples(step)));
        }
        let fits = |ticks: &Vec<Tick>| {
            let is_apart =
                |[a, b]: &[Tick; 2]| b.place - a.place >= (share(&a.label) + share(&b.label)) / 2.0;
            (2..=9).contains(&ticks.len()) && ticks.array_windows().all(is_apart)
        };
        choices.into_iter().find(fits).unwrap_or_else(|| self.ticks_at([self.low, self.high]))
    }

    /// Ever sparser choices of ticks. A short axis has none.
    fn log_ticks(&self) -> Vec<Vec<Tick>> {
        let exponents = self.low.log10().floor() as i32..=self.high.log10().ceil() as i32;
        let powers = |stride: i32| {
            exponents.clone().filter(move |power| power % stride == 0).map(|n| 10f64.powi(n))
        };
        let fine = self.ticks_at(powers(1).flat_map(|power| [power, 2.0 * power, 5.0 * power]));
        let coarse = [1, 2, 3, 5, 10, 20, 50, 100].map(|stride| self.ticks_at(powers(stride)));
        if fine.len() < 3 { Vec::new() } else { [fine].into_iter().chain(coarse).collect() }
    }

    fn multiples(&self, step: f64) -> Vec<Tick> {
        let counts = (self.low / step).floor() as i64..=(self.high / step).ceil() as i64;
        self.ticks_at(counts.map(|count| count as f64 * step))
    }

    fn ticks_at(&self, values: impl IntoIterator<Item = f64>) -> Vec<Tick> {
        let tick = |value| Tick { place: self.place(value), label: self.label(value) };
        values.into_iter().map(tick).filter(|tick| is_within(tick.place)).collect()
    }

    /// Plain numbers of ordinary size, and powers of ten beyond.
    fn label(&self, value: f64) -> String {
        let ordinary = 1e-3..1e5 + 1.0;
        let plain = ordinary.contains(&self.low.abs().max(self.high.abs()))
            && (!self.log || ordinary.contains(&self.low));
        // Twelve digits drop the round-off of a multiple.
        let size: f64 = format!("{:.11e}", value.abs()).parse().unwrap_or(value);
        let sign = if value < 0.0 { "−" } else { "" };
        match format!("{size:e}").split_once('e').filter(|_| !plain && size > 0.0) {
            Some(("1", exponent)) => format!("{sign}10{}", superscript(exponent)),
            Some((digits, exponent)) => format!("{sign}{digits}×10{}", superscript(exponent)),
            None => format!("{sign}{size}"),
        }
    }
}

/// Whether an axis can tell the ends apart.
fn is_wide((low, high): (f64, f64)) -> bool {
    let size = low.abs().max(high.abs());
    high - low > 1e-9 * size && size > 1e-150
}

/// Whether a value has a place on the axis.
pub(super) fn can_show(value: f64, log: bool) -> bool {
    value.abs() <= 1e150 && (!log || value >= 1e-150)
}

/// A range of some width that holds the values.
pub(super) fn range(values: impl Iterator<Item = f64>, log: bool) -> (f64, f64) {
    let shown = values.filter(|&value| can_show(value, log));
    let ends = shown.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = ends.unwrap_or((1.0, 1.0));
    let size = low.abs().max(high.abs());
    match (log, is_wide((low, high))) {
        (true, true) => (low, high),
        (true, false) => (low / 2.0, high * 2.0),
        // An axis that nearly reaches 0 starts there.
        (false, true) if low > 0.0 && low < 0.2 * high => (0.0, high),
        (false, true) => (low, high),
        (false, false) if size > 1e-150 => (low - size, high + size),
        (false, false) => (0.0, 1.0),
    }
}

/// The range widened to the nearest of 1, 2 and 5 times a power of ten.
fn log_ends((low, high): (f64, f64)) -> (f64, f64) {
    let marks = |value: f64| {
        [0.5, 1.0, 2.0, 5.0, 10.0].map(|mark| mark * 10f64.powf(value.log10().floor()))
    };
    let below = marks(low).into_iter().rfind(|&mark| mark <= low);
    let above = marks(high).into_iter().find(|&mark| mark >= high);
    (below.unwrap_or(low), above.unwrap_or(high))
}

fn superscript(exponent: &str) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    exponent.chars().map(|c| c.to_digit(10).map_or('⁻', |digit| DIGITS[digit as usize])).collect()
}
