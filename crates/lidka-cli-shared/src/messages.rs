//! Warnings and other lines for standard error.

use lidka::internal::printable;
use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

/// How long a command works before it says anything about its progress.
pub const QUIET_TIME: Duration = Duration::from_secs(1);

/// Writes a warning to standard error.
pub fn warn(message: impl Display) {
    tell(format_args!("warning: {message}"));
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn tell(message: impl Display) {
    let _ = io::stderr().write_all(printable(&format!("{message}\n")).as_bytes());
}
