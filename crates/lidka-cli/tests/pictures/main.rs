//! `lidka render`, `lidka view` and the population series of `lidka info`.

#[path = "../support/program.rs"]
mod program;
#[cfg(unix)]
#[path = "../support/pty.rs"]
mod pty;
mod render;
mod series;
#[cfg(unix)]
mod session;
#[cfg(unix)]
mod view;

use program::PROGRAM;
use std::path::Path;
use std::process::{Command, Stdio};

/// Runs the command in `folder`, and gives its exit code, output and errors.
fn lidka(folder: &Path, arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(&*PROGRAM);
    command.args(arguments.split(' ')).current_dir(folder).stdin(Stdio::null());
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}
