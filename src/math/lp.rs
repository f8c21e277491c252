//! Covering programmes and a test of feasibility, on the LP library.

use crate::{Error, Result};
use microlp::{ComparisonOp, OptimizationDirection, Problem};

/// The solver gives up on entries this far below their row's largest, so it is not shown them.
const NEGLIGIBLE: f64 = 1e-9;

/// It also gives up on some rows that are nearly equal. It is then asked again with the entries
/// rounded down to each of these steps in turn, which costs about as much of the value's accuracy.
const STEPS: [f64; 3] = [1e-7, 1e-5, 1e-3];

/// The largest right-hand side that the solver sees, far above its absolute tolerance of 1e-7.
const LARGEST_DEMAND: f64 = 1e4;

/// The programme `min w'c` subject to `A c ≥ 1` and `c ≥ 0`, where `A ≥ 0` and `w > 0`.
///
/// It is kept in units that make near ties harmless. A variable is the cost `w_j c_j` spent on a
/// column, and each row is divided by its largest entry. Then a row that falls short by `x` is
/// repaired at a cost of `x`, so what the solver neglects is negligible in the value too.
#[derive(Debug)]
pub(crate) struct Covering {
    costs: Vec<f64>,
    rows: Vec<Row>,
}

#[derive(Debug)]
struct Row {
    entries: Vec<(usize, f64)>,
    /// The column whose entry is 1.
    cheapest: usize,
    /// The right-hand side: what it costs to meet this row alone.
    demand: f64,
}

/// A feasible point of a [`Covering`], and the proof of how good it is.
#[derive(Debug)]
pub(crate) struct Cover {
    pub amounts: Vec<f64>,
    /// The value of a feasible point of the dual, which no cover can beat.
    pub dual_value: f64,
}

impl Covering {
    /// A programme with these costs `w` and no rows yet. Only the columns in a row need `w > 0`.
    pub fn new(costs: Vec<f64>) -> Self {
        Self { costs, rows: Vec::new() }
    }

    /// Adds a row of `(column, entry)` pairs. One with an infinite entry is met at no cost.
    pub fn require(&mut self, row: impl IntoIterator<Item = (usize, f64)>) {
        let positive = row.into_iter().filter(|&(_, entry)| entry > 0.0);
        let mut entries: Vec<_> = positive.map(|(j, entry)| (j, entry / self.costs[j])).collect();
        let (cheapest, largest) =
            entries.iter().fold((0, 0.0), |best, &next| if next.1 > best.1 { next } else { best });
        if largest.is_finite() {
            entries.iter_mut().for_each(|(_, entry)| *entry /= largest);
            self.rows.push(Row { entries, cheapest, demand: largest.recip() });
        }
    }

    /// Fails if a row has no positive entry, or if the solver does.
    pub fn solve(&self) -> Result<Cover> {
        let rounded = |step: f64| self.solve_roughly(|entry| (entry / step).floor() * step);
        let retry = |outcome: Result<_>, step| outcome.or_else(|_| rounded(step));
        let (mut spent, prices) =
            STEPS.into_iter().fold(self.solve_roughly(|entry| entry), retry)?;
        let mut loads = vec![0.0; spent.len()];
        let mut dual_value = 0.0;
        for (row, price) in self.rows.iter().zip(prices) {
            let met: f64 = row.entries.iter().map(|&(j, entry)| entry * spent[j]).sum();
            spent[row.cheapest] += (row.demand - met).max(0.0);
            row.entries.iter().for_each(|&(j, entry)| loads[j] += entry * price);
            dual_value += row.demand * price;
        }
        let amount = |(&spent, cost): (&f64, &f64)| if spent > 0.0 { spent / cost } else { 0.0 };
        Ok(Cover {
            amounts: spent.iter().zip(&self.costs).map(amount).collect(),
            dual_value: dual_value / loads.into_iter().fold(1.0, f64::max),
        })
    }

    /// The primal and dual solutions, feasible to within the solver's tolerances.
    fn solve_roughly(&self, round: impl Fn(f64) -> f64) -> Result<(Vec<f64>, Vec<f64>)> {
        let unit = self.rows.iter().map(|row| row.demand).fold(0.0, f64::max) / LARGEST_DEMAND;
        if !unit.is_finite() {
            return Err(failure(&"two means are too close to tell apart"));
        }
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        let columns: Vec<_> =
            self.costs.iter().map(|_| problem.add_var(1.0, (0.0, f64::INFINITY))).collect();
        for row in &self.rows {
            let terms = row.entries.iter().map(|&(j, entry)| (columns[j], round(entry)));
            let shown = terms.filter(|&(_, entry)| entry >= NEGLIGIBLE);
            problem.add_constraint(shown, ComparisonOp::Ge, row.demand / unit);
        }
        let outcome = problem.solve().map_err(|cause| failure(&cause))?;
        let solution = outcome.solution().ok_or_else(|| failure(&"it was interrupted"))?;
        let spent = columns.iter().map(|&column| unit * solution.var_value(column).max(0.0));
        let prices = solution.duals().ok_or_else(|| failure(&"it has no dual solution"))?;
        Ok((spent.collect(), prices.iter().map(|price| price.max(0.0)).collect()))
    }
}

fn failure(cause: &dyn std::fmt::Display) -> Error {
    Error::other(format_args!("the linear programme failed: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::Covering;

    #[test]
    fn finds_the_vertex_and_its_certificate_in_any_units() {
        // 2x + y ≥ 1 and x + 3y ≥ 1 meet at (2/5, 1/5); the dual solution is the same point.
        for unit in [1.0, 1e-30, 1e30] {
            let mut programme = Covering::new(vec![unit, 1.0, 0.0]);
            programme.require([(0, 2.0 * unit), (1, 1.0)]);
            programme.require([(0, unit), (1, 3.0), (2, 0.0)]);
            programme.require([(0, 1e-40), (1, f64::INFINITY)]);
            let cover = programme.solve().unwrap();
            assert!((cover.amounts[0] * unit - 0.4).abs() < 1e-12);
            assert!((cover.amounts[1] - 0.2).abs() < 1e-12);
            assert_eq!(cover.amounts[2], 0.0);
            assert!((cover.dual_value - 0.6).abs() < 1e-12);
        }
    }

    #[test]
    fn no_rows_cost_nothing_and_an_empty_row_is_an_error() {
        let mut programme = Covering::new(vec![1.0]);
        assert_eq!(programme.solve().unwrap().amounts, [0.0]);
        programme.require([(0, 0.0)]);
        assert!(programme.solve().is_err());
    }
}
