//! The closest means under linear inequalities, by a primal-dual interior-point method.
//!
//! The unknowns are the changes `x` to the means. Up to a constant, the distance is a quadratic in `x`
//! less `Σ_i p_i ln s_i`, where each `s_i` is the room left to an end of the family's support. An
//! inequality's barrier `−μ ln s_i` has the same form, so both are rows with a slack `s_i` and a dual
//! variable `z_i`, and Newton steps seek `s_i z_i = p_i + μ` as `μ` falls to 0.
//!
//! Inequalities may leave no room between them, as the two halves of an equation do. So each is widened
//! by its round-off, and Newton's equations are solved as least squares, in which such a stiff row does
//! not drown a light arm.

use super::WeightedMeans;
use super::least_squares::GivensSystem;
use crate::math::{Family, vector::largest};
use crate::{Error, Result, check};

/// The duality gap at which the search ends, as a part of the distance.
const ACCURACY: f64 = 1e-9;

/// A distance below this part of the largest weight is found no more finely than one of that size.
const LEAST_DISTANCE: f64 = 1e-17;

/// An inequality is widened by this part of the numbers that go into it, to cover their round-off.
const LEEWAY: f64 = 2.0 * f64::EPSILON;

/// The part of the largest change by which the answer may miss an inequality.
const TOLERANCE: f64 = 1e-12;

/// Steps shrink fast where the inequalities contradict each other. One this short ends the search.
const LEAST_STRIDE: f64 = 1e-12;

const MOST_STEPS: usize = 500;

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

    /// The two inequalities that together say `Σ_j a_j λ_j = b`.
    pub fn equation(terms: impl IntoIterator<Item = (usize, f64)>, value: f64) -> [Self; 2] {
        let at_most = Self::new(terms, value);
        [Self::new(at_most.terms.iter().map(|&(arm, factor)| (arm, -factor)), -value), at_most]
    }

    /// `b − Σ_j a_j x_j`, which is negative where the inequality fails.
    fn room(&self, point: &[f64]) -> f64 {
        self.bound - self.left_side(point)
    }

    fn left_side(&self, point: &[f64]) -> f64 {
        self.terms.iter().map(|&(arm, factor)| factor * point[arm]).sum()
    }

    /// The same inequality on the changes to `means`, in this unit and with a largest factor of 1.
    fn on_changes(mut self, means: &[f64], unit: f64) -> Result<Self> {
        check::finite("the bound of an inequality", self.bound)?;
        let (mut largest, mut size) = (f64::MIN_POSITIVE, 0.0);
        for &(arm, factor) in &self.terms {
            check::index("an arm of an inequality", arm, means.len())?;
            largest = largest.max(check::finite("a factor of an inequality", factor)?.abs());
            size += (factor * means[arm]).abs();
        }
        let room = self.room(means) + LEEWAY * size;
        self.bound = (room / unit / largest).clamp(-1e150, 1e150);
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
    // A violation this small counts as none, since its square could underflow.
    if violation < 1e-100 {
        return Ok(Some(target.means.to_vec()));
    }
    let heaviest = largest(target.weights).max(f64::MIN_POSITIVE);
    let weights: Vec<f64> = target.weights.iter().map(|weight| weight / heaviest).collect();
    let target = WeightedMeans { weights: &weights, ..*target };
    let mut search = Search::new(target, inequalities, violation)?;
    if let Some(closest) = search.run(unit, |distance| ACCURACY * distance.max(LEAST_DISTANCE)) {
        return Ok(Some(closest));
    }
    match are_contradictory(search.rows, target.arms(), violation)? {
        true => Ok(None),
        false => Err(Error::other("the search under these inequalities did not converge")),
    }
}

/// Whether all rows must be widened by some `t > 0` for any changes to meet them. The least `t` is found by
/// the same search: it is the mean of one more arm, and no other arm has any weight.
fn are_contradictory(rows: Vec<BarrierRow>, arms: usize, violation: f64) -> Result<bool> {
    let mut inequalities: Vec<_> = rows.into_iter().map(|row| row.inequality).collect();
    inequalities.iter_mut().for_each(|inequality| inequality.terms.push((arms, -1.0)));
    let (means, mut weights) = (vec![0.0; arms + 1], vec![0.0; arms + 1]);
    weights[arms] = 1.0;
    let family = Family::Gaussian { noise: 1.0 };
    let target = WeightedMeans { means: &means, weights: &weights, family };
    // A gap that is well below the distance shows that the distance is not 0.
    Ok(Search::new(target, inequalities, violation)?.run(1.0, |distance| 1e-3 * distance).is_some())
}

struct Search<'a> {
    target: WeightedMeans<'a>,
    changes: Vec<f64>,
    /// The scale of the changes: the start's largest violation, or the largest change so far.
    reach: f64,
    /// The ends of each arm's support, and then the inequalities in the order of their first arms.
    rows: Vec<BarrierRow>,
    /// The length of the last step, from 0 to 1.
    stride: f64,
    newton: GivensSystem,
}

struct BarrierRow {
    inequality: Inequality,
    /// `p`, which is 0 but at an end of the support.
    pull: f64,
    /// How far it is widened, as a part of the search's reach. An end of the support is not.
    leeway: f64,
    slack: f64,
    dual: f64,
    slack_step: f64,
    dual_step: f64,
}

impl<'a> Search<'a> {
    /// Starts inside the support, with slacks and duals large enough to mend the largest violation.
    fn new(
        target: WeightedMeans<'a>,
        mut inequalities: Vec<Inequality>,
        violation: f64,
    ) -> Result<Self> {
        let is_gaussian = matches!(target.family, Family::Gaussian { .. });
        let barrier = if is_gaussian { violation * violation } else { violation };
        let row = |inequality, pull, leeway, slack| BarrierRow {
            inequality,
            pull,
            leeway,
            slack,
            dual: (pull + barrier) / slack,
            slack_step: 0.0,
            dual_step: 0.0,
        };
        let (mut changes, mut rows) = (vec![0.0; target.arms()], Vec::new());
        for (arm, (&mean, &weight)) in target.means.iter().zip(target.weights).enumerate() {
            let mut end = |sign: f64, room: f64, change: f64| {
                let inequality = Inequality::new([(arm, sign)], room);
                rows.push(row(inequality, weight * room, 0.0, room - sign * change));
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
        inequalities.sort_by_key(|inequality| inequality.terms[0].0);
        for inequality in inequalities {
            let leeway = LEEWAY * inequality.terms.len() as f64;
            let slack = inequality.room(&changes).abs() + violation;
            rows.push(row(inequality, 0.0, leeway, slack));
        }
        let newton =
            GivensSystem::new(target.arms(), rows.iter().map(|row| &*row.inequality.terms))?;
        Ok(Self { target, changes, reach: violation, rows, stride: 0.5, newton })
    }

    /// The closest means, for changes in this unit, once the gap is what is allowed at their distance.
    fn run(&mut self, unit: f64, allowed_gap: fn(f64) -> f64) -> Option<Vec<f64>> {
        for _ in 0..MOST_STEPS {
            self.step();
            if self.stride < LEAST_STRIDE {
                break;
            }
            let is_met =
                |row: &BarrierRow| row.inequality.room(&self.changes) >= -TOLERANCE * self.reach;
            if self.rows.iter().all(is_met) {
                let closest = self.means(unit);
                if self.gap() < allowed_gap(self.target.distance(&closest)) {
                    return Some(closest);
                }
            }
        }
        None
    }

    /// The changed means. Round-off takes none to an end of the support, where the distance is infinite.
    fn means(&self, unit: f64) -> Vec<f64> {
        let (least, most) = self.target.family.support().into_inner();
        let changed = |(&mean, change): (&f64, &f64)| {
            let lowest = least + f64::EPSILON * (mean - least);
            (mean + unit * change).clamp(lowest.min(mean), most.next_down().max(mean))
        };
        self.target.means.iter().zip(&self.changes).map(changed).collect()
    }

    /// About the duality gap. A row with a large pull adds only the square of its error.
    fn gap(&self) -> f64 {
        let part = |row: &BarrierRow| {
            let error = (row.slack * row.dual - row.pull).abs();
            error * (error / (error + row.pull + f64::MIN_POSITIVE))
        };
        self.rows.iter().map(part).sum()
    }

    fn step(&mut self) {
        // After a short step the barrier is lowered less, which leads back to the central path.
        let barrier = (1.0 - self.stride).powi(2).max(0.03) * self.gap() / self.rows.len() as f64;
        self.set_equations(barrier);
        let direction = self.newton.solve();
        let mut steepest: f64 = 0.0;
        for BarrierRow { inequality, pull, slack, dual, slack_step, dual_step, .. } in
            &mut self.rows
        {
            *slack_step -= inequality.left_side(direction);
            *dual_step = (*pull + barrier - *dual * *slack_step) / *slack - *dual;
            steepest = steepest.max(-*slack_step / *slack).max(-*dual_step / *dual);
        }
        self.stride = (0.99 / steepest).min(1.0);
        for (change, step) in self.changes.iter_mut().zip(direction) {
            *change += self.stride * step;
            self.reach = self.reach.max(change.abs());
        }
        for row in &mut self.rows {
            row.slack += self.stride * row.slack_step;
            row.dual += self.stride * row.dual_step;
        }
    }

    /// Newton's equations for the step of the changes, with the slacks and duals eliminated. Each row's
    /// slack is left with the step that it would take if the changes stayed as they are.
    fn set_equations(&mut self, barrier: f64) {
        self.newton.clear();
        // A spring, which fades with the barrier, keeps the rows from pushing an arm of little weight
        // beyond the reach.
        let spring = barrier * self.rows.len() as f64 / self.reach.powi(2);
        for (arm, (&change, &weight)) in self.changes.iter().zip(self.target.weights).enumerate() {
            let (slope, curvature) = match self.target.family {
                Family::Gaussian { .. } => (weight * change, weight),
                Family::Poisson => (weight, 0.0),
                _ => (0.0, 0.0),
            };
            let stiffness = curvature + spring;
            self.newton.add(&[(arm, 1.0)], -(slope + spring * change) / stiffness, stiffness);
        }
        for row in &mut self.rows {
            row.slack_step =
                row.inequality.room(&self.changes) + row.leeway * self.reach - row.slack;
            let wanted_slack = (row.pull + barrier) / row.dual;
            self.newton.add(
                &row.inequality.terms,
                row.slack_step - wanted_slack,
                row.dual / row.slack,
            );
        }
    }
}
