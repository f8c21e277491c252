//! Sparse least squares whose weights may be thirty orders apart.

use crate::{Result, memory};

/// Finds the `x` of least `Σ_i w_i (a_i'x − t_i)²`, given one equation `a_i'x = t_i` at a time.
///
/// The normal equations would lose every weight below 1e-16 of the largest. So each equation is rotated
/// into a triangular system instead, by Gentleman's form of Givens rotations, which takes no square root.
pub(super) struct GivensSystem {
    triangle: Vec<Equation>,
    /// The factors of the equation that is being added, and afterwards the solution.
    vector: Vec<f64>,
}

/// The equation `x_j + Σ a_k x_k = target` of the triangle, for unknowns `k` after `j`.
#[derive(Clone, Default)]
struct Equation {
    later: Vec<(usize, f64)>,
    target: f64,
    weight: f64,
}

impl GivensSystem {
    /// Room for equations with these terms `(k, a_k)`, each listed by rising `k`.
    pub fn new<'a>(
        unknowns: usize,
        equations: impl Iterator<Item = &'a [(usize, f64)]>,
    ) -> Result<Self> {
        // Rotations can join an unknown to any other, back to the first that shares an equation with it.
        let mut first: Vec<usize> = (0..unknowns).collect();
        for terms in equations {
            terms.iter().for_each(|&(k, _)| first[k] = first[k].min(terms[0].0));
        }
        memory::table("Newton's equations", (0..unknowns).map(|k| k - first[k]).sum(), 2)?;
        let mut triangle = vec![Equation::default(); unknowns];
        for (k, &first) in first.iter().enumerate() {
            triangle[first..k].iter_mut().for_each(|equation| equation.later.push((k, 0.0)));
        }
        Ok(Self { triangle, vector: vec![0.0; unknowns] })
    }

    /// Forgets all equations.
    pub fn clear(&mut self) {
        self.vector.fill(0.0);
        for equation in &mut self.triangle {
            (equation.target, equation.weight) = (0.0, 0.0);
            equation.later.iter_mut().for_each(|(_, factor)| *factor = 0.0);
        }
    }

    /// Adds an equation. That is quickest if they come in the order of their first unknowns.
    #[inline]
    pub fn add(&mut self, terms: &[(usize, f64)], mut target: f64, mut weight: f64) {
        terms.iter().for_each(|&(k, factor)| self.vector[k] = factor);
        let mut next = Some(terms[0].0);
        while let Some(j) = next.take() {
            let (pivot, kept) = (std::mem::take(&mut self.vector[j]), &mut self.triangle[j]);
            let total = kept.weight + weight * pivot * pivot;
            let (old, new) = (kept.weight / total, weight * pivot / total);
            let rotate = |kept: &mut f64, added: &mut f64| {
                (*kept, *added) = (old * *kept + new * *added, *added - pivot * *kept);
            };
            for (k, factor) in kept.later.iter_mut().rev() {
                rotate(factor, &mut self.vector[*k]);
                next = if self.vector[*k] == 0.0 { next } else { Some(*k) };
            }
            rotate(&mut kept.target, &mut target);
            (kept.weight, weight) = (total, old * weight);
        }
    }

    /// The solution. Each unknown's first equation must have been on it alone.
    pub fn solve(&mut self) -> &[f64] {
        for (j, Equation { later, target, .. }) in self.triangle.iter().enumerate().rev() {
            let known: f64 = later.iter().map(|&(k, factor)| factor * self.vector[k]).sum();
            self.vector[j] = target - known;
        }
        &self.vector
    }
}
