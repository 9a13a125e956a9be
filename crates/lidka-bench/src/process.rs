//! Running one program, and measuring its time and memory.

use anyhow::{Context, Result, ensure};
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::io::{BufRead, BufReader, Read, Seek};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use wait4::Wait4;

/// A command line that can be run many times.
#[derive(Clone)]
pub struct Program {
    words: Vec<OsString>,
    environment: Vec<(&'static str, String)>,
}

/// A run that succeeded.
pub struct Finished {
    /// Standard output, each line with the time at which it arrived.
    pub lines: Vec<(Duration, String)>,
    pub wall_time: Duration,
    pub cpu_time: Duration,
    /// Linux counts in the peak of the parent, so the benchmark itself must stay small.
    pub peak_bytes: u64,
}

impl Finished {
    pub fn last_line(&self) -> &str {
        self.lines.last().map_or("", |(_, line)| line)
    }
}

impl Program {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self { words: vec![program.as_ref().into()], environment: Vec::new() }
    }

    /// Adds one argument.
    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.words.push(argument.as_ref().into());
        self
    }

    /// Adds the arguments that blanks separate.
    pub fn args(self, arguments: impl AsRef<str>) -> Self {
        arguments.as_ref().split_whitespace().fold(self, Self::arg)
    }

    pub fn env(mut self, name: &'static str, value: &str) -> Self {
        self.environment.push((name, value.into()));
        self
    }

    /// Runs it to its end.
    pub fn run(&self) -> Result<Finished> {
        self.run_within(Duration::from_secs(3600))?.with_context(|| format!("`{self}` hangs"))
    }

    /// Runs it, or stops it at `limit` and gives `None`.
    pub fn run_within(&self, limit: Duration) -> Result<Option<Finished>> {
        let mut errors = tempfile::tempfile()?;
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).envs(self.environment.iter().cloned());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(errors.try_clone()?);

        let started = Instant::now();
        let mut child = command.spawn().with_context(|| format!("cannot start `{self}`"))?;
        let output = BufReader::new(child.stdout.take().context("no pipe")?);
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let lines = output.lines().map_while(Result::ok);
            sender.send(lines.map(|line| (started.elapsed(), line)).collect()).ok()
        });
        let lines = receiver.recv_timeout(limit);
        if lines == Err(RecvTimeoutError::Timeout) {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        }
        let end = child.wait4()?;
        let finished = Finished {
            wall_time: started.elapsed(),
            lines: lines?,
            cpu_time: end.rusage.utime + end.rusage.stime,
            peak_bytes: end.rusage.maxrss,
        };

        let mut message = Vec::new();
        errors.rewind()?;
        errors.read_to_end(&mut message)?;
        let message = String::from_utf8_lossy(&message);
        let (status, last_line) = (end.status, finished.last_line());
        ensure!(status.success(), "`{self}`: {status}\n{message}{last_line}");
        Ok(Some(finished))
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.words.join(OsStr::new(" ")).display().fmt(f)
    }
}
