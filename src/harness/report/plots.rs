//! A report's plots.

use super::interval::Reach;
use super::track::Track;
use super::{Curve, Report, Tally, summary, unknown};
use crate::Result;
use crate::harness::Plot;

impl Report {
    /// The regret curves with their bands, and the reference curves.
    ///
    /// At each round the bands are 95% [intervals](Summary::interval) that hold together. A round
    /// at which all runs are equal has none.
    pub fn plot(&self) -> Plot {
        let label = format!("Regret against {}", self.comparator());
        let plot = self.plot_of(&label, |tally| Some(&tally.regret));
        self.references.iter().fold(plot, |plot, (name, curve)| {
            // Where a reference has no value, its line has a gap.
            let at = |round: f64| {
                let found = curve.binary_search_by(|point| point.0.total_cmp(&round));
                found.map_or((round, f64::NAN), |index| curve[index])
            };
            plot.reference(name, self.rounds.iter().map(|&round| at(round as f64)))
        })
    }

    /// A metric's curves with bands as in [`plot`](Self::plot), for the policies that have it.
    pub fn metric_plot(&self, metric: &str) -> Result<Plot> {
        if !self.metrics().any(|known| known == metric) {
            return Err(unknown("metric", metric, self.metrics()));
        }
        Ok(self.plot_of(metric, |tally| tally.metrics.get(metric)))
    }

    fn plot_of(&self, label: &str, track: impl Fn(&Tally) -> Option<&Track>) -> Plot {
        let note = match self.runs() {
            1 => "one run".into(),
            runs => format!("mean of {runs} runs, with 95% intervals at each round"),
        };
        let plot = Plot::new("Round", label).title(&self.setup.title).note(note);
        let reach = Reach::new(0.95, self.runs(), self.tallies.len()).ok();
        let tracks = self.entries().filter_map(|(name, tally)| Some((name, track(tally)?)));
        tracks.fold(plot, |plot, (name, track)| {
            let Curve { rounds, mean, se } = self.curve(track);
            let (skewness, last) = (track.skewness(rounds.len() - 1), summary(track).skewness());
            let points = (0..rounds.len()).map(|i| {
                // The last round's skewness stands in where a report has not kept another.
                let skewness = skewness.get(i).copied().filter(|kept| kept.is_finite());
                let around = |reach: &Reach| reach.around(mean[i], se[i], skewness.unwrap_or(last));
                let interval = reach.as_ref().and_then(around);
                (rounds[i] as f64, mean[i], interval.unwrap_or((mean[i], mean[i])))
            });
            plot.intervals(name, points)
        })
    }
}
