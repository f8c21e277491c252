//! The numbers that a metric or a sweep takes.

/// A number of any usual type, or a `bool`, which counts as 0 or 1.
///
/// `Kind` is always inferred. It only lets the integers that `Into<f64>` leaves out have an implementation too.
pub trait Number<Kind> {
    /// The nearest float.
    fn into_float(self) -> f64;
}

impl<T: Into<f64>> Number<f64> for T {
    #[inline]
    fn into_float(self) -> f64 {
        self.into()
    }
}

impl Number<u64> for usize {
    #[inline]
    fn into_float(self) -> f64 {
        self as f64
    }
}

impl Number<u64> for u64 {
    #[inline]
    fn into_float(self) -> f64 {
        self as f64
    }
}

impl Number<u64> for i64 {
    #[inline]
    fn into_float(self) -> f64 {
        self as f64
    }
}

impl Number<u64> for isize {
    #[inline]
    fn into_float(self) -> f64 {
        self as f64
    }
}
