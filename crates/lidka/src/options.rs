//! The resources that a job may use. None of them changes a result.

use crate::budget::Budget;
use crate::control::CancelCheck;
use crate::simd::InstructionSet;
use crate::{Error, Result};
use std::{fmt, str::FromStr};

/// A way of stepping a pattern. The choice changes the time taken, never the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EngineKind {
    /// Picks one of the others, and picks again as the pattern changes.
    #[default]
    Auto,
    /// Computes every cell of a rectangle. Best on boards and crowded patterns.
    Dense,
    /// Computes only the tiles where something happens. Best on sparse, chaotic patterns.
    Tiles,
    /// Remembers the future of every square it has seen. Best on regular patterns and long runs.
    HashLife,
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Dense => "dense",
            Self::Tiles => "tiles",
            Self::HashLife => "hashlife",
        })
    }
}

impl FromStr for EngineKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        [Self::Auto, Self::Dense, Self::Tiles, Self::HashLife]
            .into_iter()
            .find(|kind| kind.to_string().eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                Error::invalid(format!(
                    "`{name}` is not an engine: choose auto, dense, tiles or hashlife"
                ))
            })
    }
}

/// Threads, memory, engine and instruction set for a job.
///
/// ```
/// let options = lidka::Options::new().threads(1).memory(500 << 20);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Options {
    threads: usize,
    memory_limit_bytes: Option<u64>,
    pub(crate) engine: EngineKind,
    simd: Option<InstructionSet>,
    cancel_check: Option<CancelCheck>,
}

impl Options {
    /// All cores, half of the machine's or container's memory, and the automatic engine.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses at most this many threads; 0 means one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Uses at most this many bytes for cells and tables.
    #[must_use]
    pub fn memory(mut self, bytes: u64) -> Self {
        self.memory_limit_bytes = Some(bytes);
        self
    }

    /// Uses this engine.
    #[must_use]
    pub fn engine(mut self, engine: EngineKind) -> Self {
        self.engine = engine;
        self
    }

    /// Uses one of [`instruction_sets`](crate::instruction_sets) in place of the first.
    ///
    /// # Errors
    /// If it is not in that list.
    pub fn instruction_set(mut self, name: &str) -> Result<Self> {
        self.simd = Some(InstructionSet::named(name)?);
        Ok(self)
    }

    pub(crate) fn simd(&self) -> InstructionSet {
        self.simd.unwrap_or_else(InstructionSet::best)
    }

    pub(crate) fn thread_count(&self) -> usize {
        crate::parallel::usable_threads(self.threads)
    }

    /// Lets `check` stop every conversion under these options, unless they have a check already.
    pub(crate) fn cancelled_by(&self, check: Option<CancelCheck>) -> Self {
        Self { cancel_check: self.cancel_check.clone().or(check), ..self.clone() }
    }

    pub(crate) fn with_default_memory(&self) -> Self {
        Self { memory_limit_bytes: None, ..self.clone() }
    }

    /// A fresh budget of the chosen size.
    pub(crate) fn budget(&self) -> Budget {
        let budget = self.memory_limit_bytes.map_or_else(Budget::default, |bytes| {
            Budget::new(usize::try_from(bytes).unwrap_or(usize::MAX))
        });
        budget.cancel_check().clone_from(&self.cancel_check);
        budget
    }
}
