//! The closest means under linear inequalities, by a primal-dual interior-point method.
//!
//! The unknowns are the changes `x` to the means. Up to a constant, the distance is a quadratic in `x`
//! less `Σ_i p_i ln s_i`, where each `s_i` is the room left to an end of the family's support. An
//! inequality's barrier `−μ ln s_i` has the same form, so both are rows with a slack `s_i` and a dual
//! variable `z_i`, and Newton steps seek `s_i z_i = p_i + μ` as `μ` falls to 0.

use super::WeightedMeans;
use crate::math::{Family, lp::is_feasible};
use crate::{Error, Result, check, memory};

/// The duality gap at which the search ends, as a part of the distance or of 1.
const ACCURACY: f64 = 1e-9;

const MOST_STEPS: usize = 150;

/// A linear inequality `Σ_j a_j λ_j ≤ b` on the means `λ`, for [`WeightedMeans::closest_where`].
#[derive(Clone, Debug, PartialEq)]
pub struct Inequality {
    terms: Vec<(usize, f64)>,
    bound: f64,
}

impl Inequality {
    /// The inequality with these terms `(j, a_j)` and this bound `b`.
    pub fn new(terms: impl IntoIterator<Item = (usize, f64)>, bound: f64) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_by_key(|&(arm, _)| arm);
        terms.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
            next.0 == kept.0
        });
        terms.retain(|&(_, factor)| factor != 0.0);
        Self { terms, bound }
    }

    /// `λ_lower ≤ λ_higher`, which always holds if they are one arm.
    pub fn ordered(lower: usize, higher: usize) -> Self {
        Self::new([(lower, 1.0), (higher, -1.0)], 0.0)
    }

    fn left_side(&self, point: &[f64]) -> f64 {
        self.terms.iter().map(|&(arm, factor)| factor * point[arm]).sum()
    }

    /// The same inequality on the changes to `means`, in this unit and with a largest factor of 1.
    fn on_changes(mut self, means: &[f64], unit: f64) -> Result<Self> {
        check::finite("the bound of an inequality", self.bound)?;
        let (mut largest, mut size) = (f64::MIN_POSITIVE, self.bound.abs());
        for &(arm, factor) in &self.terms {
            check::index("an arm of an inequality", arm, means.len())?;
            largest = largest.max(check::finite("a factor of an inequality", factor)?.abs());
            size += (factor * means[arm]).abs();
        }
        let room = self.bound - self.left_side(means);
        self.bound =
            if room.abs() <= 4.0 * f64::EPSILON * size { 0.0 } else { room / unit / largest };
        self.terms.iter_mut().for_each(|(_, factor)| *factor /= largest);
        Ok(self)
    }
}

pub(super) fn closest(
    target: &WeightedMeans,
    inequalities: Vec<Inequality>,
) -> Result<Option<Vec<f64>>> {
    let unit = match target.family {
        Family::Gaussian { noise } => noise,
        Family::Bernoulli | Family::Poisson => 1.0,
        family => return Err(Error::invalid("family", family, "Bernoulli, Gaussian or Poisson")),
    };
    let on_changes = |inequality: Inequality| inequality.on_changes(target.means, unit);
    let mut inequalities = inequalities.into_iter().map(on_changes).collect::<Result<Vec<_>>>()?;
    if inequalities.iter().any(|row| row.terms.is_empty() && row.bound < 0.0) {
        return Ok(None);
    }
    inequalities.retain(|row| !row.terms.is_empty());
    let violation = inequalities.iter().fold(0.0, |most, row| (-row.bound).max(most));
    if violation == 0.0 {
        return Ok(Some(target.means.to_vec()));
    }
    let (least, most) = target.family.support().into_inner();
    let mut closest = target.means.to_vec();
    let mut search = Search::new(target, inequalities, violation)?;
    for _ in 0..MOST_STEPS {
        search.step();
        if search.infeasibility <= ACCURACY {
            let changed = target.means.iter().zip(&search.changes);
            closest.clear();
            closest.extend(changed.map(|(mean, change)| (mean + unit * change).clamp(least, most)));
            if search.gap() <= ACCURACY * target.distance(&closest).max(1.0) {
                return Ok(Some(closest));
            }
        }
    }
    let rows =
        search.rows.iter().map(|row| (&*row.inequality.terms, row.inequality.bound / violation));
    match is_feasible(target.arms(), rows)? {
        true => Err(Error::other("the search under these inequalities did not converge")),
        false => Ok(None),
    }
}

struct Search<'a> {
    target: &'a WeightedMeans<'a>,
    changes: Vec<f64>,
    rows: Vec<Row>,
    /// The part that is left of the start's violation of the inequalities.
    infeasibility: f64,
    /// The length of the last step, from 0 to 1.
    stride: f64,
    system: Skyline,
    direction: Vec<f64>,
}

struct Row {
    inequality: Inequality,
    /// `p`, which is 0 but at an end of the support.
    pull: f64,
    slack: f64,
    dual: f64,
    /// The Newton step of the slack and of the dual.
    step: (f64, f64),
}

impl Row {
    /// How far the slack is above what the changes leave.
    fn residual(&self, changes: &[f64]) -> f64 {
        self.inequality.left_side(changes) + self.slack - self.inequality.bound
    }
}

impl<'a> Search<'a> {
    /// Starts inside the support, with slacks and duals large enough to mend the largest violation.
    fn new(
        target: &'a WeightedMeans<'a>,
        inequalities: Vec<Inequality>,
        violation: f64,
    ) -> Result<Self> {
        let heaviest = crate::math::vector::largest(target.weights);
        let barrier = (heaviest * violation * violation.max(1.0)).max(1.0);
        let row = |inequality, pull, slack| Row {
            inequality,
            pull,
            slack,
            dual: (pull + barrier) / slack,
            step: (0.0, 0.0),
        };
        let (mut changes, mut rows) = (vec![0.0; target.arms()], Vec::new());
        for (arm, (&mean, &weight)) in target.means.iter().zip(target.weights).enumerate() {
            let mut end = |sign: f64, room: f64, change: f64| {
                rows.push(row(
                    Inequality::new([(arm, sign)], room),
                    weight * room,
                    room - sign * change,
                ));
            };
            if target.family == Family::Bernoulli {
                changes[arm] = (1.0 - 2.0 * mean) * violation / (1.0 + 2.0 * violation);
                end(1.0, 1.0 - mean, changes[arm]);
            } else if target.family == Family::Poisson {
                changes[arm] = violation;
            } else {
                continue;
            }
            end(-1.0, mean, changes[arm]);
        }
        for inequality in inequalities {
            let slack = (inequality.bound - inequality.left_side(&changes)).abs() + violation;
            rows.push(row(inequality, 0.0, slack));
        }
        let system = Skyline::new(target.arms(), rows.iter().map(|row| &row.inequality))?;
        let direction = changes.clone();
        Ok(Self { target, changes, rows, infeasibility: 1.0, stride: 0.5, system, direction })
    }

    /// About the duality gap. A row with a large pull adds only the square of its error.
    fn gap(&self) -> f64 {
        let part = |row: &Row| {
            let error = (row.slack * row.dual - row.pull).abs();
            error * error / (error + row.pull + f64::MIN_POSITIVE)
        };
        self.rows.iter().map(part).sum()
    }

    fn step(&mut self) {
        // After a short step the barrier is lowered less, which leads back to the central path.
        let barrier = (1.0 - self.stride).powi(2).max(0.03) * self.gap() / self.rows.len() as f64;
        self.find_direction(barrier);
        let mut steepest: f64 = 0.0;
        for row in &mut self.rows {
            let slack = -row.residual(&self.changes) - row.inequality.left_side(&self.direction);
            let dual = (row.pull + barrier - row.dual * slack) / row.slack - row.dual;
            row.step = (slack, dual);
            steepest = steepest.max(-slack / row.slack).max(-dual / row.dual);
        }
        let stride = (0.99 / steepest).min(1.0);
        self.changes.iter_mut().zip(&self.direction).for_each(|(x, step)| *x += stride * step);
        for row in &mut self.rows {
            row.slack += stride * row.step.0;
            row.dual += stride * row.step.1;
        }
        (self.stride, self.infeasibility) = (stride, (1.0 - stride) * self.infeasibility);
    }

    /// Solves Newton's equations for the step of the changes, with the slacks and duals eliminated.
    fn find_direction(&mut self, barrier: f64) {
        self.system.entries.fill(0.0);
        for (arm, (&change, &weight)) in self.changes.iter().zip(self.target.weights).enumerate() {
            let (slope, curvature) = match self.target.family {
                Family::Gaussian { .. } => (weight * change, weight),
                Family::Poisson => (weight, 0.0),
                _ => (0.0, 0.0),
            };
            (self.direction[arm], *self.system.at(arm, arm)) = (-slope, curvature);
        }
        for row in &self.rows {
            let force = (row.pull + barrier + row.dual * row.residual(&self.changes)) / row.slack;
            let (terms, stiffness) = (&row.inequality.terms, row.dual / row.slack);
            for (n, &(arm, factor)) in terms.iter().enumerate() {
                self.direction[arm] -= factor * force;
                for &(other, its_factor) in &terms[..=n] {
                    *self.system.at(arm, other) += stiffness * factor * its_factor;
                }
            }
        }
        self.system.solve(&mut self.direction);
    }
}

/// The lower half of a symmetric matrix, with each row stored from its first entry that can be
/// nonzero. A Cholesky factor fits in the same places.
struct Skyline {
    /// Each row's first column, and where it starts among the entries.
    rows: Vec<(usize, usize)>,
    entries: Vec<f64>,
}

impl Skyline {
    /// Room for the arms that an inequality joins.
    fn new<'a>(arms: usize, inequalities: impl Iterator<Item = &'a Inequality>) -> Result<Self> {
        let mut rows: Vec<_> = (0..arms).map(|arm| (arm, 0)).collect();
        for Inequality { terms, .. } in inequalities {
            terms.iter().for_each(|&(arm, _)| rows[arm].0 = rows[arm].0.min(terms[0].0));
        }
        let mut size = 0;
        for (arm, (first, start)) in rows.iter_mut().enumerate() {
            (*start, size) = (size, size + arm + 1 - *first);
        }
        Ok(Self { rows, entries: vec![0.0; memory::table("Newton's equations", size, 1)?] })
    }

    #[inline]
    fn place(&self, row: usize, column: usize) -> usize {
        self.rows[row].1 + column - self.rows[row].0
    }

    #[inline]
    fn at(&mut self, row: usize, column: usize) -> &mut f64 {
        let place = self.place(row, column);
        &mut self.entries[place]
    }

    /// Overwrites the matrix with its factor, and the right-hand side with the solution.
    fn solve(&mut self, vector: &mut [f64]) {
        for i in 0..vector.len() {
            for j in self.rows[i].0..=i {
                let from = self.rows[i].0.max(self.rows[j].0);
                let part = |row| &self.entries[self.place(row, from)..self.place(row, j)];
                let overlap: f64 = part(i).iter().zip(part(j)).map(|(a, b)| a * b).sum();
                let (left, pivot) = (*self.at(i, j) - overlap, *self.at(j, j));
                if j < i {
                    *self.at(i, j) = left / pivot;
                    vector[i] -= left / pivot * vector[j];
                } else {
                    // Where round-off has swallowed a pivot, an infinite one leaves that unknown alone.
                    *self.at(i, i) = if left > 1e-15 * pivot { left.sqrt() } else { f64::INFINITY };
                    vector[i] /= *self.at(i, i);
                }
            }
        }
        for i in (0..vector.len()).rev() {
            vector[i] /= *self.at(i, i);
            for j in self.rows[i].0..i {
                vector[j] -= *self.at(i, j) * vector[i];
            }
        }
    }
}
