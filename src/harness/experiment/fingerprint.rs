//! The hash by which an instance or a policy is known again.

use crate::harness::streams::mix;
use std::fmt::{self, Debug, Write};

/// A hash of a value's `Debug` text, which is never held in memory.
pub(in crate::harness) fn hash_of<T: Debug>(value: &T) -> u64 {
    struct Hash(u64);
    impl Write for Hash {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 = text.bytes().map(u64::from).fold(self.0, mix);
            Ok(())
        }
    }
    let mut hash = Hash(0);
    write!(hash, "{value:?}").map_or(0, |()| hash.0)
}
