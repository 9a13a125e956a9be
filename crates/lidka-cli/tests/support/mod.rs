//! Running the built command as a user would, in a folder of its own.

#![allow(dead_code, reason = "each test program uses a part")]

mod program;
#[cfg(unix)]
pub mod pty;

pub use program::PROGRAM;

use serde_json::Value;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

/// A working directory that goes when the test ends.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn file_names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The command with the arguments that blanks separate, and all three streams piped.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&*PROGRAM);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn lidka(&self, arguments: &str) -> Run {
        self.piped("", arguments)
    }

    pub fn piped(&self, input: &str, arguments: &str) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            // The command may stop reading early.
            scope.spawn(move || pipe.write_all(input.as_bytes()).ok());
            Run::of(child)
        })
    }
}

/// Runs `lidka` with nothing on standard input.
pub fn lidka(arguments: &str) -> Run {
    Folder::new().lidka(arguments)
}

/// Runs `lidka` with `input` on standard input.
pub fn piped(input: &str, arguments: &str) -> Run {
    Folder::new().piped(input, arguments)
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub output: String,
    pub errors: String,
}

impl Run {
    /// Waits for `child` to end.
    pub fn of(child: Child) -> Self {
        let end = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: end.status.code(), output: text(&end.stdout), errors: text(&end.stderr) }
    }

    /// The output of a run that must have succeeded.
    #[track_caller]
    pub fn text(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.output
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// Checks that it ended with `code`, printed no result, and said each of `phrases`.
    #[track_caller]
    pub fn fails(self, code: i32, phrases: &[&str]) {
        assert!(self.code == Some(code) && self.output.is_empty(), "{self:?}");
        for phrase in phrases {
            assert!(self.errors.contains(phrase), "no `{phrase}` in {self:?}");
        }
    }
}
