//! What observers record in one run.

use crate::Result;
use crate::harness::Number;
use crate::harness::report::{check_figure, check_metric_name};
use std::collections::BTreeMap;

/// The named figures that observers record in one run.
///
/// Each gets a curve, a band and a final value for every run, as regret does. A metric is 0 until
/// it is first added to or set, and must be finite. Its name may not be that of another column of
/// the CSV files.
#[derive(Debug, Default)]
pub struct Metrics {
    named: BTreeMap<String, MetricSeries>,
    pub(super) due: bool,
}

#[derive(Debug, Default)]
struct MetricSeries {
    value: f64,
    at_checkpoints: Vec<f64>,
}

impl Metrics {
    /// Adds to a running total, such as the pulls of an arm. `true` counts as 1.
    #[inline]
    pub fn add<Kind>(&mut self, name: &str, amount: impl Number<Kind>) {
        let amount = amount.into_float();
        self.change(name, |value| value + amount);
    }

    /// Sets a current value, such as the error of an estimate. `true` counts as 1.
    #[inline]
    pub fn set<Kind>(&mut self, name: &str, value: impl Number<Kind>) {
        let value = value.into_float();
        self.change(name, |_| value);
    }

    /// Whether this round is one of the checkpoints at which curves are kept, so that a costly
    /// value need only be [`set`](Self::set) now. The horizon is one; the early end of a finite
    /// environment may not be.
    #[inline]
    pub fn due(&self) -> bool {
        self.due
    }

    #[inline]
    fn change(&mut self, name: &str, change: impl FnOnce(f64) -> f64) {
        let metric = match self.named.get_mut(name) {
            Some(metric) => metric,
            None => self.named.entry(name.to_owned()).or_default(),
        };
        metric.value = change(metric.value);
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.named.is_empty()
    }

    /// Keeps the current values as those of checkpoint `index`.
    pub(super) fn keep(&mut self, index: usize) -> Result<()> {
        for (name, metric) in &mut self.named {
            if metric.at_checkpoints.is_empty() {
                check_metric_name(name)?;
                metric.at_checkpoints.resize(index, 0.0);
            }
            metric.at_checkpoints.push(check_figure(name, metric.value)?);
        }
        Ok(())
    }

    pub(super) fn into_curves(self) -> Vec<(String, Vec<f64>)> {
        self.named.into_iter().map(|(name, metric)| (name, metric.at_checkpoints)).collect()
    }
}
