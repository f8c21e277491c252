//! The prior's covariance among a few nodes.

use super::GraphPrior;
use super::factor::SparseFactor;
use crate::Result;

/// What every refit needs of the graph's own prior, kept from one to the next.
#[derive(Clone, Debug)]
pub(super) struct PriorCovariance {
    /// The factor of `L + λI`.
    pub factor: SparseFactor,
    /// `scale²`.
    variance: f64,
    /// The nodes last asked for, and the lower triangle of their covariance, row after row.
    nodes: Vec<usize>,
    table: Vec<f64>,
}

impl PriorCovariance {
    /// The one in this place, which is made first if the place is empty.
    pub fn made_once<'a>(place: &'a mut Option<Self>, prior: &GraphPrior) -> Result<&'a mut Self> {
        let variance = prior.scale().powi(2);
        let new =
            || prior.factor().map(|factor| Self { factor, variance, nodes: vec![], table: vec![] });
        let covariance = place.take().map_or_else(new, Ok)?;
        Ok(place.insert(covariance))
    }

    /// The lower triangle of the covariance among these nodes. It takes one solve for each, but for
    /// those with which the last list began too.
    pub fn among(&mut self, nodes: &[usize]) -> Vec<f64> {
        let known = nodes.iter().zip(&self.nodes).take_while(|(now, before)| now == before).count();
        self.table.truncate(known * (known + 1) / 2);
        let (mut column, mut front) = (vec![0.0; self.factor.pattern.home.len()], Vec::new());
        for i in known..nodes.len() {
            column.fill(0.0);
            column[nodes[i]] = self.variance;
            self.factor.solve(&mut column, &mut front);
            self.table.extend(nodes[..=i].iter().map(|&node| column[node]));
        }
        nodes.clone_into(&mut self.nodes);
        self.table.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::space::Graph;

    #[test]
    fn it_is_the_dense_inverse_whatever_was_asked_before() -> Result<()> {
        let prior = GraphPrior::new(Graph::grid(4, 3)?, 2.0)?.with_regulariser(0.5)?;
        let mut precision = nalgebra::DMatrix::identity(12, 12) * 0.5;
        prior.graph().laplacian().for_each(|(i, j, value)| precision[(i, j)] += value);
        let (dense, mut place) = (precision.try_inverse().unwrap() * 4.0, None);
        for nodes in [&[7, 0][..], &[7, 0, 11, 4], &[7, 0, 5, 4], &[2]] {
            let table = PriorCovariance::made_once(&mut place, &prior)?.among(nodes);
            let pairs = (0..nodes.len()).flat_map(|i| (0..=i).map(move |j| (nodes[i], nodes[j])));
            assert_eq!(table.len(), pairs.clone().count());
            assert!(pairs.zip(table).all(|(pair, entry)| (dense[pair] - entry).abs() < 1e-12));
        }
        Ok(())
    }
}
