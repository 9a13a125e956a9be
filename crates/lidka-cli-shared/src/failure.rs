//! Why a command stopped: a message for a person and an exit code for a script.

use crate::interrupt::{CTRL_C_CODE, signal_code};
use crate::messages::tell;
use lidka::internal::io_source;
use lidka::{ErrorKind, Int};
use std::fmt::{self, Display};
use std::io;
use std::path::Path;

/// What a command, or a step of one, comes to.
pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    /// Whoever read the output has seen enough.
    ClosedPipe,
    BadInput,
    Usage,
    Limit,
    Interrupted,
}

/// A reason to stop.
#[derive(Debug)]
pub struct Failure {
    cause: Cause,
    message: String,
}

impl Failure {
    fn new(cause: Cause, message: impl Display) -> Self {
        Self { cause, message: message.to_string() }
    }

    /// Bad input, or a file that could not be read or written.
    pub fn input(message: impl Display) -> Self {
        Self::new(Cause::BadInput, message)
    }

    /// Arguments that make no sense.
    pub fn usage(message: impl Display) -> Self {
        Self::new(Cause::Usage, message)
    }

    /// Ctrl-C, or a signal that means the same.
    pub fn interrupted(message: impl Display) -> Self {
        Self::new(Cause::Interrupted, message)
    }

    /// Puts the file or option at fault before the message.
    #[must_use]
    pub fn about(self, subject: impl Display) -> Self {
        Self::new(self.cause, format_args!("{subject}: {}", self.message))
    }

    /// Puts what came of it after the message.
    #[must_use]
    pub fn and(self, result: impl Display) -> Self {
        Self::new(self.cause, format_args!("{}; {result}", self.message))
    }

    /// Adds which files hold the last generation of a run that has stopped.
    #[must_use]
    pub fn after_saving(self, generation: &Int, files: &[&Path]) -> Self {
        let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        match files {
            [] => self.and(format_args!("generation {generation} could not be saved")),
            _ => self.and(format_args!("saved generation {generation} to {}", names.join(" and "))),
        }
    }

    pub fn is_interrupt(&self) -> bool {
        self.cause == Cause::Interrupted
    }

    /// The process's exit code.
    pub fn code(&self) -> u8 {
        match self.cause {
            Cause::ClosedPipe => 0,
            Cause::BadInput => 1,
            Cause::Usage => 2,
            Cause::Limit => 3,
            Cause::Interrupted => signal_code().unwrap_or(CTRL_C_CODE),
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<lidka::Error> for Failure {
    fn from(error: lidka::Error) -> Self {
        if io_source(&error).is_some_and(is_closed_pipe) {
            return Self::new(Cause::ClosedPipe, error);
        }
        match error.kind() {
            ErrorKind::Memory => {
                Self::new(Cause::Limit, format_args!("{error}; --memory sets the limit"))
            }
            ErrorKind::Limit => Self::new(Cause::Limit, error),
            ErrorKind::Cancelled => Self::interrupted(error),
            _ => Self::input(error),
        }
    }
}

fn is_closed_pipe(error: &io::Error) -> bool {
    const WINDOWS_PIPE_NOT_CONNECTED: i32 = 233;
    error.kind() == io::ErrorKind::BrokenPipe
        || cfg!(windows) && error.raw_os_error() == Some(WINDOWS_PIPE_NOT_CONNECTED)
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        lidka::Error::from(error).into()
    }
}

/// Says on standard error what went wrong, if anything did, and gives the exit code.
pub fn exit_code(outcome: Outcome) -> u8 {
    let Err(failure) = outcome else {
        return 0;
    };
    match failure.cause {
        Cause::ClosedPipe => {}
        Cause::Interrupted => tell(&failure),
        _ => tell(format_args!("error: {failure}")),
    }
    failure.code()
}
