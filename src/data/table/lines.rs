//! Text with one kind of line end, since the csv crate counts lines by `\n` alone.

use std::io::{self, Read};

/// Turns `\r\n` and `\r` into `\n`, and adds a `\n` at the end. If the separator is a space, it also
/// turns each run of spaces and tabs into one space, or into none at the start of a line.
pub struct Lines<R> {
    source: R,
    squeezes: bool,
    previous: u8,
    /// How often the end of the source has been met: first for the last `\n`, then for good.
    ends: u8,
}

impl<R> Lines<R> {
    pub fn new(source: R, separator: u8) -> Self {
        Self { source, squeezes: separator == b' ', previous: b'\n', ends: 0 }
    }

    /// Whether more has been asked for after the last `\n`.
    pub fn is_used_up(&self) -> bool {
        self.ends > 1
    }
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let squeezes = self.squeezes;
        while self.ends == 0 {
            let read = self.source.read(buffer)?;
            if read == 0 {
                break;
            }
            if !squeezes && self.previous != b'\r' && !buffer[..read].contains(&b'\r') {
                return Ok(read);
            }
            let mut kept = 0;
            for i in 0..read {
                let byte = if squeezes && buffer[i] == b'\t' { b' ' } else { buffer[i] };
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(match (self.previous, byte) {
                    (b'\r', b'\n') => false,
                    (b' ' | b'\r' | b'\n', b' ') => !squeezes,
                    _ => true,
                });
                self.previous = byte;
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
        self.ends = self.ends.saturating_add(1);
        if self.is_used_up() { Ok(0) } else { b"\n".as_slice().read(buffer) }
    }
}
