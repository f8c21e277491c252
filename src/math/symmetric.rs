//! A symmetric matrix that can grow, stored as one triangle.

use super::vector::*;

/// Four rows of four columns, row by row.
type RowTile = [Quad; 4];

/// Every four rows form a panel, stored as the tiles up to and including the diagonal one, so that a
/// new row goes on the end. Rows and columns past the size are zero.
///
/// Every vector that a method takes has the matrix's size.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symmetric {
    size: usize,
    entries: Padded,
}

impl Symmetric {
    pub fn zeros(size: usize) -> Self {
        let mut matrix = Self::default();
        matrix.grow_to(size);
        matrix
    }

    /// Adds rows and columns of zeros.
    pub fn grow_to(&mut self, size: usize) {
        self.entries.resize(16 * panel_tiles(size.div_ceil(4)).start);
        self.size = size;
    }

    #[inline]
    fn position(row: usize, column: usize) -> usize {
        let (row, column) = if row / 4 < column / 4 { (column, row) } else { (row, column) };
        16 * (panel_tiles(row / 4).start + column / 4) + 4 * (row % 4) + column % 4
    }

    pub fn get(&self, row: usize, column: usize) -> f64 {
        self.entries[Self::position(row, column)]
    }

    pub fn set(&mut self, row: usize, column: usize, value: f64) {
        self.entries[Self::position(row, column)] = value;
        self.entries[Self::position(column, row)] = value;
    }

    /// Moves a row into `out`, and leaves zeros in that row and its column.
    pub fn take_row(&mut self, row: usize, out: &mut Padded) {
        out.resize(self.size);
        for (column, out) in out.iter_mut().enumerate() {
            *out = self.get(row, column);
            self.set(row, column, 0.0);
        }
    }

    /// `x'Ax`.
    pub fn quadratic(&self, x: &Padded) -> f64 {
        let (tiles, x): (&[RowTile], _) = (self.entries.quads().as_chunks().0, x.quads());
        vectorised!(simd => {
            let mut total = f64x4::splat(simd, 0.0);
            for (panel, own) in x.iter().enumerate() {
                let tiles = &tiles[panel_tiles(panel)];
                // The tiles below the diagonal count twice.
                let half = load4(simd, own) * 0.5;
                let mut sums = [f64x4::splat(simd, 0.0); 4];
                for row in 0..4 {
                    sums[row] = load4(simd, &tiles[panel][row]) * half;
                }
                for (tile, x) in tiles[..panel].iter().zip(x) {
                    for row in 0..4 {
                        sums[row] = load4(simd, &tile[row]).mul_add(load4(simd, x), sums[row]);
                    }
                }
                total = sum_each(simd, sums).mul_add(load4(simd, own), total);
            }
            2.0 * total.reduce_sum()
        })
    }

    /// `out = Ax`, in one pass over the triangle.
    pub fn multiply(&self, x: &Padded, out: &mut Padded) {
        out.resize(self.size);
        let (tiles, x): (&[RowTile], _) = (self.entries.quads().as_chunks().0, x.quads());
        let out = out.quads_mut();
        vectorised!(simd => for (panel, &own) in x.iter().enumerate() {
            let tiles = &tiles[panel_tiles(panel)];
            let mut sums = [f64x4::splat(simd, 0.0); 4];
            for row in 0..4 {
                sums[row] = load4(simd, &tiles[panel][row]) * load4(simd, &own);
            }
            for ((tile, x), out) in tiles[..panel].iter().zip(x).zip(&mut *out) {
                let (x, mut mirrored) = (load4(simd, x), load4(simd, out));
                for row in 0..4 {
                    let entries = load4(simd, &tile[row]);
                    sums[row] = entries.mul_add(x, sums[row]);
                    mirrored = entries.mul_add(own[row], mirrored);
                }
                mirrored.store_array(out);
            }
            sum_each(simd, sums).store_array(&mut out[panel]);
        });
    }

    /// `A += weight · xx'`. It scales `x` by `√|weight|`, which keeps `A` symmetric to the last bit.
    pub fn add_outer(&mut self, weight: f64, x: &mut Padded) {
        let (root, sign) = (weight.abs().sqrt(), weight.signum());
        x.iter_mut().for_each(|x| *x *= root);
        let (tiles, x): (&mut [RowTile], _) =
            (self.entries.quads_mut().as_chunks_mut().0, x.quads());
        vectorised!(simd => for (panel, own) in x.iter().enumerate() {
            let own = (load4(simd, own) * sign).to_array();
            for (tile, x) in tiles[panel_tiles(panel)].iter_mut().zip(x) {
                let x = load4(simd, x);
                for row in 0..4 {
                    x.mul_add(own[row], load4(simd, &tile[row])).store_array(&mut tile[row]);
                }
            }
        });
    }

    #[cfg(feature = "serde")]
    pub fn size(&self) -> usize {
        self.size
    }
}

saved! {
    Symmetric as "Symmetric" { rows: Vec<Vec<f64>> }
    from |matrix| (
        (0..matrix.size).map(|i| (0..=i).map(|j| matrix.get(i, j)).collect()).collect::<Vec<Vec<_>>>(),
    )
    restore {
        let mut matrix = Self::default();
        for (i, row) in rows.iter().enumerate() {
            crate::check::length("a row of the triangle", row.len(), i + 1)?;
            crate::check::all_finite("a row of the triangle", row)?;
            matrix.grow_to(i + 1);
            row.iter().enumerate().for_each(|(j, &entry)| matrix.set(i, j, entry));
        }
        Ok(matrix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use nalgebra::{DMatrix, DVector};

    #[test]
    fn agrees_with_a_dense_matrix_while_it_grows() {
        let (mut matrix, mut dense) = (Symmetric::default(), DMatrix::zeros(0, 0));
        for size in 1..23 {
            let vector = |seed: usize| DVector::from_fn(size, |i, _| ((i * i + seed) as f64).sin());
            let (x, y, weight) = (vector(size), vector(3 * size), (size as f64).cos());
            matrix.grow_to(size);
            matrix.add_outer(weight, &mut Padded::from_slice(x.as_slice()));
            dense = dense.resize(size, size, 0.0) + weight * &x * x.transpose();

            let (padded, mut out) = (Padded::from_slice(y.as_slice()), Padded::default());
            matrix.multiply(&padded, &mut out);
            assert!((DVector::from_column_slice(&out) - &dense * &y).amax() < 1e-12);
            assert!((matrix.quadratic(&padded) - y.dot(&(&dense * &y))).abs() < 1e-11);

            matrix.take_row(size / 3, &mut out);
            assert!((DVector::from_column_slice(&out) - dense.column(size / 3)).amax() < 1e-12);
            dense.fill_row(size / 3, 0.0);
            dense.fill_column(size / 3, 0.0);
        }
    }
}
