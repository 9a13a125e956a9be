//! Reading all that a program writes to a pseudo-terminal.

use pty_process::blocking::Pty;
use std::io::Read;

/// Reads some output and returns its length, which is 0 once the program has ended.
pub fn read(mut pty: &Pty, buffer: &mut [u8]) -> usize {
    // The end comes as an error. Linux may report it just before the last bytes have arrived, and
    // then gives them to the next read.
    pty.read(buffer).or_else(|_| pty.read(buffer)).unwrap_or(0)
}
