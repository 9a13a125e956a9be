//! The ways of stepping a pattern. No engine uses another: they exchange [`Pattern`]s.

pub(crate) mod dense;
#[cfg(test)]
pub(crate) mod fixtures;
pub(crate) mod hashlife;
mod spin;
pub(crate) mod tiles;

use crate::budget::Budget;
use crate::kernel::Plan;
use crate::pattern::Raster;
use crate::simd::InstructionSet;
use crate::{Control, Int, Options, Pattern, Rect, Result, Rule, Topology};

/// What every engine is built from, besides its cells.
#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) plan: Plan,
    pub(crate) states: u16,
    pub(crate) simd: InstructionSet,
    pub(crate) threads: usize,
    pub(crate) budget: Budget,
}

impl Setup {
    pub(crate) fn new(rule: &Rule, topology: &Topology, options: &Options) -> Self {
        let simd = options.simd();
        Self {
            plan: Plan::new(rule, topology, simd),
            states: rule.states(),
            simd,
            threads: options.thread_count(),
            budget: options.budget(),
        }
    }
}

/// Cells at a generation. *Work* is counted: a unit takes roughly a nanosecond.
pub(crate) trait Engine: Send {
    /// Goes on to `generation`, which is not in the past, and reports its work to `control` about
    /// every millisecond. After any error the engine stands at a whole generation and can go on.
    fn advance_to(&mut self, generation: &Int, control: &mut Control) -> Result<()>;

    fn generation(&self) -> Int;

    /// The generations that unfinished work beyond [`generation`](Self::generation) is worth.
    fn partial_generations(&self) -> f64 {
        0.0
    }

    /// Whether it is moving streams of ships by formula.
    fn has_streams(&self) -> bool {
        false
    }

    /// The number of cells that are not in state 0.
    fn population(&self) -> Int;

    fn bounds(&self) -> Option<Rect>;

    /// The cells in `region`, or all of them.
    fn copy(&self, region: Option<&Rect>) -> Result<Pattern>;

    /// Makes the cells in `region` those of `pattern`.
    fn paste(&mut self, region: &Rect, pattern: &Pattern) -> Result<()>;

    fn draw(&self, raster: &mut Raster) -> Result<()>;
}
