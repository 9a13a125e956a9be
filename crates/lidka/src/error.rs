//! The library's one error type.

use std::{fmt, io};

/// The result of anything in Lidka that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A pattern, rule, board or number is not valid.
    Invalid,
    /// The input is valid, but the chosen engine or format cannot do the job.
    Unsupported,
    /// Reading or writing failed; [`std::error::Error::source`] gives the [`io::Error`].
    Io,
    /// A stated limit on size was reached.
    Limit,
    /// The memory limit was reached.
    Memory,
    /// The [`CancelFlag`](crate::CancelFlag) was raised.
    Cancelled,
    /// The [work allowance](crate::Control::allowance) is used up.
    Paused,
}

/// A failure, with its cause in words and, for text, its line and column.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    line: Option<u64>,
    column: Option<u64>,
    source: Option<io::Error>,
}

impl Error {
    /// An error of the given kind. Control characters in `message` are escaped, since messages
    /// quote input and end up in terminals.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = printable(&message.into());
        Self(Box::new(Details { kind, message, line: None, column: None, source: None }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "interrupted")
    }

    /// The system refused an allocation that the memory limit allows.
    pub(crate) fn out_of_memory() -> Self {
        Self::new(ErrorKind::Memory, "the system has no more memory to give")
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub(crate) fn at_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(crate) fn at_column(mut self, column: u64) -> Self {
        self.0.column = Some(column);
        self
    }

    /// The error of another file than the caller named, whose line and column go into the message.
    pub(crate) fn in_file(self, name: impl fmt::Display) -> Self {
        Self::new(self.kind(), format!("{name}: {self}"))
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause in words, without the position.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The line of the input, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The column of the input, counted from 1.
    pub fn column(&self) -> Option<u64> {
        self.0.column
    }
}

/// The system's own error behind `error`, if there is one.
pub fn io_source(error: &Error) -> Option<&io::Error> {
    error.0.source.as_ref()
}

/// `1 cell`, `2 cells`.
pub(crate) fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// `text` with the control characters that could steer a terminal written out. Line feeds stay.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && character != '\n' {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.line, self.0.column) {
            (Some(line), Some(column)) => write!(f, "line {line}, column {column}: ")?,
            (Some(line), None) => write!(f, "line {line}: ")?,
            (None, Some(column)) => write!(f, "column {column}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        io_source(self).map(|source| source as _)
    }
}

impl From<io::Error> for Error {
    /// An [`Error`] that travelled through a reader or writer inside an [`io::Error`] comes back
    /// as it was.
    fn from(source: io::Error) -> Self {
        source.downcast::<Self>().unwrap_or_else(|source| {
            let mut error = Self::new(ErrorKind::Io, source.to_string());
            error.0.source = Some(source);
            error
        })
    }
}
