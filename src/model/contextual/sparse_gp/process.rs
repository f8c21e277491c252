//! One arm's sparse online Gaussian process, after Csató and Opper (2002).

use super::Prior;
use super::basis::Basis;
use crate::math::Symmetric;
use crate::math::vector::{Padded, add_scaled, dot};
use crate::model::Query;

/// A basis point stands for the function's value there plus noise with this share of the kernel's
/// variance, which keeps `Q` well conditioned.
const NUGGET: f64 = 1e-4;

/// A point is not added if the basis leaves less than this share of the kernel's variance there.
const LEAST_NOVELTY: f64 = 2.0 * NUGGET;

/// A full basis takes new points only while its coverage of the last `RECENT` observations is below the share
/// `FALLEN` of its mean. Replacing a point loses what it had learnt, so it pays only if the contexts move.
const RECENT: f64 = 64.0;
const FALLEN: f64 = 0.5;

/// The smooth part's variance that the basis leaves shrinks only when a point is added, so exploring it mostly
/// teaches nothing. An arm's *doubt* is its variance less this share of that part.
const SET_ASIDE: f64 = 0.75;

/// A belief about a linear function of the point plus a smooth one.
///
/// The *features* `f` of a point are its linear features, and then the kernel `k` between it and each basis
/// point, times the smooth part's deviation. The mean is `f'weights`. The basis accounts for `k'Qk` of the smooth
/// part's prior variance, where `Q` is `inverse`, and the rest is the point's *novelty*. The doubt is what it was
/// with no data, less `f'Bf`, where `B` is `explained`.
///
/// The basis has one slot more than the prior allows points. Points take the slots in turn, and the slot that
/// comes next is empty: its weights, rows and columns are zero.
#[derive(Clone, Debug)]
pub(super) struct Process {
    basis: Basis,
    /// The number of points that have ever been added.
    added: u64,
    coverage: Coverage,
    /// The first list is the mean's. For real rewards, a second is what the same data would teach if every
    /// reward were 1.
    weights: Vec<Padded>,
    explained: Symmetric,
    inverse: Symmetric,
}

/// The share of the smooth part's prior variance that the basis has accounted for, at the points observed.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Coverage {
    count: f64,
    mean: f64,
    /// The mean over about the last [`RECENT`] observations.
    recent: f64,
}

impl Coverage {
    fn note(&mut self, share: f64) {
        self.count += 1.0;
        self.mean += (share - self.mean) / self.count;
        self.recent += (share - self.recent) / self.count.min(RECENT);
    }

    /// Whether the contexts have moved away from the basis.
    fn has_fallen(&self) -> bool {
        self.recent < FALLEN * self.mean
    }
}

/// What a process expects at a point.
#[derive(Clone, Copy)]
pub(super) struct ScoreForecast {
    /// The mean under each list of weights.
    pub means: [f64; 2],
    pub variance: f64,
}

/// What an observation teaches: the means move by `shifts` times their covariance with the observed
/// score, and the covariances fall by `curvature` times the product of two such.
pub(super) struct ScoreStep {
    pub shifts: [f64; 2],
    pub curvature: f64,
    /// How far the observation pulls on the mean, in the units of the prior.
    pub surprise: f64,
}

impl Process {
    pub fn new(dimension: usize, lists: usize) -> Self {
        let (weights, explained) =
            (vec![Padded::zeros(dimension + 1); lists], Symmetric::zeros(dimension + 1));
        Self {
            basis: Basis::new(dimension),
            added: 0,
            coverage: Coverage::default(),
            weights,
            explained,
            inverse: Symmetric::default(),
        }
    }

    #[inline]
    pub fn dimension(&self) -> usize {
        self.basis.dimension()
    }

    /// The number of observations.
    #[inline]
    pub fn count(&self) -> f64 {
        self.coverage.count
    }

    pub fn points(&self, prior: &Prior) -> usize {
        self.basis.slots().min(prior.most_points)
    }

    /// The means at a query that was prepared for this prior. It leaves the arm's kernel in the query.
    #[inline]
    pub fn means(&self, prior: &Prior, arm: usize, query: &mut Query) -> [f64; 2] {
        let kernel = &mut query.kernels[arm];
        self.basis.kernel(&query.point, prior, kernel);
        let mut means = [0.0; 2];
        for (mean, weights) in means.iter_mut().zip(&self.weights) {
            let (linear, smooth) = weights.split_at(query.linear.len());
            *mean = dot(linear, &query.linear) + dot(smooth, kernel);
        }
        means
    }

    /// The doubt at a query that has been given to [`means`](Self::means).
    #[inline]
    pub fn doubt(&self, prior: &Prior, arm: usize, query: &mut Query) -> f64 {
        let features = &mut query.scratch[0];
        join(&query.linear, &query.kernels[arm], features);
        doubt_left(prior, query.square, self.explained.quadratic(features))
    }

    /// The variance at such a query.
    pub fn variance(&self, prior: &Prior, arm: usize, query: &mut Query) -> f64 {
        let novelty = prior.smooth - self.inverse.quadratic(&query.kernels[arm]);
        self.doubt(prior, arm, query) + SET_ASIDE * novelty.max(0.0)
    }

    /// The gradient at the query's point of the means under the lists of weights, mixed in these proportions.
    pub fn slopes(&self, prior: &Prior, mix: [f64; 2], query: &mut Query, slopes: &mut [f64]) {
        let [weights, pulls, ..] = &mut query.scratch;
        weights.resize(0);
        weights.resize(self.weights[0].len());
        self.weights.iter().zip(mix).for_each(|(list, share)| add_scaled(weights, share, list));
        slopes.iter_mut().zip(&**weights).for_each(|(slope, x)| *slope = prior.linear.sqrt() * x);
        self.basis.add_slopes(&query.point, prior, &weights[slopes.len() + 1..], slopes, pulls);
    }

    /// Learns an observation at a query that was prepared for this prior.
    pub fn learn(
        &mut self,
        prior: &Prior,
        arm: usize,
        query: &mut Query,
        lesson: impl FnOnce(ScoreForecast) -> ScoreStep,
    ) {
        let means = self.means(prior, arm, query);
        let (kernel, [features, reduction, projection, gain]) =
            (&query.kernels[arm], &mut query.scratch);
        join(&query.linear, kernel, features);
        self.explained.multiply(features, reduction);
        self.inverse.multiply(kernel, projection);
        let novelty = (prior.smooth - dot(kernel, projection)).max(0.0);
        let doubt = doubt_left(prior, query.square, dot(features, reduction));
        let lesson = lesson(ScoreForecast { means, variance: doubt + SET_ASIDE * novelty });
        add_scaled(&mut reduction[query.linear.len()..], SET_ASIDE, projection);

        let fullness = self.points(prior) as f64 / prior.most_points as f64;
        self.coverage.note(1.0 - novelty / prior.smooth);
        let is_added = novelty > LEAST_NOVELTY * prior.smooth
            && (fullness < 1.0 || self.coverage.has_fallen())
            && lesson.surprise * novelty > prior.threshold * (1.0 + 9.0 * fullness);
        if is_added {
            self.add_point(prior, &query.point, novelty, projection, [features, gain]);
        }

        // The covariance of any point's score with the observed one is its features times the gain.
        join(&query.linear, projection, gain);
        add_scaled(&mut gain[..reduction.len()], -1.0, reduction);
        for (weights, shift) in self.weights.iter_mut().zip(lesson.shifts) {
            add_scaled(weights, shift, gain);
        }
        self.explained.add_outer(lesson.curvature, gain);
        if is_added && self.basis.slots() > prior.most_points {
            self.empty_slot(self.next_slot(prior), &mut query.scratch);
        }
    }

    fn next_slot(&self, prior: &Prior) -> usize {
        (self.added % (prior.most_points as u64 + 1)) as usize
    }

    /// Adds a basis point, which changes no belief. `projection` is `Qk` at that point, and is kept so.
    fn add_point(
        &mut self,
        prior: &Prior,
        point: &[f64],
        novelty: f64,
        projection: &mut Padded,
        [border, widened]: [&mut Padded; 2],
    ) {
        let slot = self.next_slot(prior);
        self.added = self.added.saturating_add(1);
        self.basis.set(slot, point);
        let (slots, features) = (self.basis.slots(), self.basis.slots() + point.len() + 1);
        self.weights.iter_mut().for_each(|weights| weights.resize(features));
        self.explained.grow_to(features);
        self.inverse.grow_to(slots);
        projection.resize(slots);

        let pivot = novelty + NUGGET * prior.smooth;
        border.assign(projection);
        border[slot] = -prior.smooth.sqrt();
        add_scaled(projection, -novelty / pivot, border);
        widened.resize(0);
        widened.resize(features);
        widened[features - slots..].copy_from_slice(border);
        self.inverse.add_outer(pivot.recip(), border);
        self.explained.add_outer(-SET_ASIDE / pivot, widened);
    }

    /// Removes a basis point, and leaves the belief about the others as it was. Its kernel function is
    /// replaced by its projection on theirs.
    fn empty_slot(&mut self, slot: usize, [removed, column, row, sum]: &mut [Padded; 4]) {
        self.inverse.take_row(slot, removed);
        let pivot = std::mem::take(&mut removed[slot]).max(f64::MIN_POSITIVE);
        let linear = self.dimension() + 1;
        // The removed feature is replaced by the features times `column`.
        column.resize(linear + removed.len());
        column[..linear].fill(0.0);
        column[linear..].iter_mut().zip(&**removed).for_each(|(x, q)| *x = -q / pivot);
        self.inverse.add_outer(-pivot.recip(), removed);
        for weights in &mut self.weights {
            let weight = std::mem::take(&mut weights[linear + slot]);
            add_scaled(weights, weight, column);
        }

        // B gains `column row' + row column'`, which is a difference of two squares.
        self.explained.take_row(linear + slot, row);
        let diagonal = std::mem::take(&mut row[linear + slot]);
        add_scaled(row, 0.5 * diagonal, column);
        let balance = (dot(row, row) / dot(column, column)).sqrt();
        if balance.is_normal() {
            for sign in [1.0, -1.0] {
                sum.assign(row);
                add_scaled(sum, sign * balance, column);
                self.explained.add_outer(0.5 * sign / balance, sum);
            }
        }
    }

    /// Checks that a saved process suits its prior and its neighbours.
    #[cfg(feature = "serde")]
    pub fn check_against(
        &self,
        prior: &Prior,
        dimension: usize,
        lists: usize,
    ) -> crate::Result<()> {
        use crate::check::length;
        length("an arm's points", self.dimension(), dimension)?;
        length("an arm's lists of weights", self.weights.len(), lists)?;
        length(
            "an arm's basis",
            self.basis.slots(),
            self.added.min(prior.most_points as u64 + 1) as usize,
        )
    }
}

/// The doubt where the linear features have this squared norm, and `f'Bf` is `explained`.
#[inline]
fn doubt_left(prior: &Prior, square: f64, explained: f64) -> f64 {
    (square + (1.0 - SET_ASIDE) * prior.smooth - explained).max(0.0).min(square + prior.smooth)
}

/// `out` becomes one list followed by the other.
#[inline]
fn join(first: &[f64], second: &[f64], out: &mut Padded) {
    out.resize(first.len() + second.len());
    out[..first.len()].copy_from_slice(first);
    out[first.len()..].copy_from_slice(second);
}

saved! {
    Process as "SparseProcess" {
        basis: Basis, added: u64, coverage: Coverage, weights: Vec<Padded>, explained: Symmetric, inverse: Symmetric
    }
    restore {
        use crate::check;
        check::length("the inverse of the kernel matrix", inverse.size(), basis.slots())?;
        check::length("the explained covariance", explained.size(), basis.dimension() + 1 + basis.slots())?;
        for list in &weights {
            check::length("the weights", list.len(), explained.size())?;
            check::all_within("the weights", list, -1e100..=1e100)?;
        }
        check::all_finite("the coverage", &[coverage.count, coverage.mean, coverage.recent])?;
        Ok(Self { basis, added, coverage, weights, explained, inverse })
    }
}

#[cfg(test)]
mod tests {
    use super::super::likelihood::{NormalRecord, PriorRecord};
    use super::*;
    use nalgebra::{DMatrix, DVector};

    /// Every novel point joins the basis.
    const PRIOR: Prior =
        Prior { linear: 2.0, smooth: 3.0, sharpness: 6.0, most_points: 11, threshold: 0.0 };

    fn point(i: usize) -> [f64; 3] {
        [1.0, 2.3, 3.7].map(|step| (step * i as f64).sin())
    }

    fn query(point: &[f64]) -> Query {
        let mut query = Query::default();
        query.point.assign(point);
        PRIOR.prepare(1, &mut query);
        query
    }

    fn forecast(process: &Process, point: &[f64]) -> ScoreForecast {
        let query = &mut query(point);
        ScoreForecast {
            means: process.means(&PRIOR, 0, query),
            variance: process.variance(&PRIOR, 0, query),
        }
    }

    fn correlation(x: &[f64], y: &[f64]) -> f64 {
        let distance = (6.0 * x.iter().zip(y).map(|(x, y)| (x - y).powi(2)).sum::<f64>()).sqrt();
        (1.0 + distance) * (-distance).exp()
    }

    fn taught(rewards: &[f64]) -> (Process, PriorRecord) {
        let (mut process, mut record) =
            (Process::new(3, 2), PriorRecord::Real(NormalRecord::default()));
        for (i, &reward) in rewards.iter().enumerate() {
            process
                .learn(&PRIOR, 0, &mut query(&point(i)), |forecast| record.learn(forecast, reward));
        }
        (process, record)
    }

    const REWARDS: [f64; 11] = [0.0, 1.3, -0.4, 2.2, 0.9, 3.1, -1.0, 0.2, 1.7, 0.6, 2.5];

    #[test]
    fn with_every_point_in_the_basis_it_is_textbook_regression() {
        let (process, record) = taught(&REWARDS);
        let kernel =
            |i, j| 0.64 + 2.0 * dot(&point(i), &point(j)) + 3.0 * correlation(&point(i), &point(j));
        let covariance = DMatrix::from_fn(11, 11, kernel) + DMatrix::identity(11, 11);
        let inverse = covariance.clone().try_inverse().unwrap();
        let (rewards, ones) = (DVector::from_row_slice(&REWARDS), DVector::repeat(11, 1.0));
        let level = ones.dot(&(&inverse * &rewards)) / inverse.sum();
        let errors = rewards - level * ones;
        let noise = (errors.dot(&(&inverse * &errors)) / 11.0).sqrt();
        let evidence = -0.5 * covariance.determinant().ln() - 11.0 * noise.ln();
        // The nugget is the only approximation.
        let is_close = |got: f64, expected: f64| (got - expected).abs() < 20.0 * NUGGET;
        assert!(is_close(record.unit(), noise) && is_close(record.evidence(), evidence));
        for i in 0..20 {
            let (got, k) =
                (forecast(&process, &point(i)), DVector::from_fn(11, |j, _| kernel(i, j)));
            assert!(is_close(record.mean(got.means), level + k.dot(&(&inverse * &errors))));
            assert!(is_close(got.variance, kernel(i, i) - k.dot(&(&inverse * &k))));
        }
    }

    #[test]
    fn removing_a_point_leaves_the_belief_at_the_others() {
        let (mut process, _) = taught(&REWARDS);
        let before: Vec<_> = (0..11).map(|i| forecast(&process, &point(i))).collect();
        process.empty_slot(4, &mut Default::default());
        for (i, before) in before.iter().enumerate() {
            let after = forecast(&process, &point(i));
            let change = (after.means[0] - before.means[0])
                .abs()
                .max((after.variance - before.variance).abs());
            assert_eq!(change < 20.0 * NUGGET, i != 4, "point {i} changed by {change}");
        }
    }

    #[test]
    fn the_inverse_stays_accurate_while_close_points_replace_each_other() {
        let (mut process, mut record) = taught(&[]);
        for t in 0..20_000 {
            let x = [(0.013 * f64::from(t)).sin() + 0.1 * f64::from(t).sin(), 0.0, 0.0];
            process.coverage = Coverage { count: 1e9, mean: 1e9, recent: 0.0 };
            process.learn(&PRIOR, 0, &mut query(&x), |forecast| record.learn(forecast, x[0].cos()));
        }
        assert!(process.added > 2000 && process.basis.slots() == 12, "{}", process.added);
        let held: Vec<_> = (0..12).filter(|&slot| slot != process.next_slot(&PRIOR)).collect();
        let at = |i: usize| process.basis.point(held[i]);
        let kernel = DMatrix::from_fn(11, 11, |i, j| {
            correlation(&at(i), &at(j)) + f64::from(i == j) * NUGGET
        });
        let inverse = DMatrix::from_fn(11, 11, |i, j| process.inverse.get(held[i], held[j]));
        assert!((kernel * inverse - DMatrix::identity(11, 11)).amax() < 1e-6);
    }

    #[test]
    fn a_full_basis_changes_only_when_the_contexts_move() {
        let (mut process, mut record) = taught(&[]);
        for t in 0..1200 {
            let x = point(t).map(|x| 0.3 * x + if t < 1000 { 0.0 } else { 5.0 });
            process.learn(&PRIOR, 0, &mut query(&x), |forecast| record.learn(forecast, x[0]));
            assert!(t >= 1000 || process.added <= 11, "round {t}");
        }
        // The oldest points have given way, until the basis covers the new contexts.
        assert!(process.basis.point(0)[0] > 4.0 && !process.coverage.has_fallen());
        assert_eq!(process.points(&PRIOR), 11);
    }

    #[test]
    fn a_click_gives_the_moments_of_the_exact_posterior() {
        // Under the prior N(0, 3), a click leaves a skew normal: its mean is 3/√(2π), and its variance 3 − 9/2π.
        let (mut process, mut record) =
            (Process::new(3, 1), PriorRecord::Clicks { log_likelihood: 0.0 });
        let lesson = record.learn(ScoreForecast { means: [0.0; 2], variance: 3.0 }, 1.0);
        assert!((3.0 * lesson.shifts[0] - 1.196_826_841).abs() < 1e-8);
        assert!((3.0 - 9.0 * lesson.curvature - 1.567_605_512).abs() < 1e-8);
        assert!((record.evidence() - 0.5f64.ln()).abs() < 1e-12);
        process.learn(&PRIOR, 0, &mut query(&[0.0; 3]), |_| lesson);
        assert!((forecast(&process, &[0.0; 3]).means[0] - 3.64 * 1.196_826_841 / 3.0).abs() < 1e-3);
    }

    #[test]
    fn slopes_are_the_gradient_of_the_mean() {
        let ((process, _), x, mut slopes) = (taught(&REWARDS), point(15), [0.0; 3]);
        process.slopes(&PRIOR, [1.0, -0.5], &mut query(&x), &mut slopes);
        for (j, slope) in slopes.iter().enumerate() {
            let [below, above] = [-1e-5, 1e-5].map(|step| {
                let moved: [f64; 3] = std::array::from_fn(|i| x[i] + f64::from(i == j) * step);
                dot(&forecast(&process, &moved).means, &[1.0, -0.5])
            });
            assert!((slope - (above - below) / 2e-5).abs() < 1e-6);
        }
    }
}
