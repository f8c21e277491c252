//! The hash by which an instance or a policy is known again.

use crate::harness::streams::mix;
use std::fmt::{self, Debug, Write};

/// A hash of a value's `Debug` text, which is never held in memory.
pub(in crate::harness) fn hash_of<T: Debug>(value: &T) -> u64 {
    hash_of_first(usize::MAX, value)
}

/// A hash of the first few hundred numbers of that text, which is cheap enough to take in every run.
pub(super) fn hash_of_start<T: Debug>(value: &T) -> u64 {
    hash_of_first(4096, value)
}

fn hash_of_first(bytes: usize, value: &dyn Debug) -> u64 {
    struct Hash {
        state: u64,
        room: usize,
    }
    impl Write for Hash {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.room = self.room.checked_sub(text.len()).ok_or(fmt::Error)?;
            self.state = text.bytes().map(u64::from).fold(self.state, mix);
            Ok(())
        }
    }
    let mut hash = Hash { state: 0, room: bytes };
    // An error only ends the text early.
    write!(hash, "{value:?}").ok();
    hash.state
}
