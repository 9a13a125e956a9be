//! The words that a verdict can have.

use std::fmt;

/// What a pattern is, or what becomes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// It never changes.
    StillLife,
    /// It returns to its first state, in the same place.
    Oscillator,
    /// It returns to its first state, in another place.
    Spaceship,
    /// No cell is left in the end.
    Dies,
    /// It ends as objects that never meet again or, on a bounded grid, in a cycle.
    Settles,
    /// Its population rises without end.
    Grows,
    /// A limit was reached first.
    Unknown,
}

impl fmt::Display for Kind {
    /// The name that JSON has for it, such as `still-life`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::StillLife => "still-life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Dies => "dies",
            Self::Settles => "settles",
            Self::Grows => "grows",
            Self::Unknown => "unknown",
        })
    }
}

/// How fast a population rises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Growth {
    /// In step with time, as a gun's does.
    Linear,
    /// With the square of time, as a breeder's does.
    Quadratic,
}

impl fmt::Display for Growth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Linear => "linear",
            Self::Quadratic => "quadratic",
        })
    }
}

/// What makes a population rise in step with time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Class {
    /// It stays in place and emits spaceships.
    Gun,
    /// It moves and emits only spaceships.
    Rake,
    /// It moves and leaves still lifes or oscillators, and perhaps spaceships too.
    Puffer,
    /// It lengthens a line of cells that holds together only as a whole.
    Wickstretcher,
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gun => "gun",
            Self::Rake => "rake",
            Self::Puffer => "puffer",
            Self::Wickstretcher => "wickstretcher",
        })
    }
}

/// One of the [`Limits`](crate::analysis::Limits).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// The limit on generations.
    Generations,
    /// The limit on cells.
    Population,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Generations => "generations",
            Self::Population => "population",
        })
    }
}
