//! A pattern that is being run, on one engine at a time.
//!
//! [`Universe::advance_to`] calls the [`driver`], which adds edges and skips repeats. That calls
//! [`auto`], which chooses an [`Engine`] and runs it. The engine steps cells with a `kernel`.

mod auto;
mod bounded_grid;
mod driver;
mod first_engine;
mod forecast;
#[cfg(test)]
mod forecast_tests;
mod forecaster;
mod history;
mod recurrence;
mod saved_state;
#[cfg(test)]
mod tests;

pub use history::History;
#[cfg(feature = "internal")]
pub(crate) use history::gap_for_age;
pub(crate) use saved_state::SavedState;

use crate::engine::{Engine, Setup};
use crate::pattern::Raster;
use crate::{
    Control, Document, EngineKind, Error, Int, Options, Pattern, Rect, Result, Rule, Topology,
};
use auto::AutoEngine;
use driver::Driver;
use std::fmt;

/// A pattern under a rule, on a grid, at some generation.
///
/// ```
/// use lidka::{Options, Universe};
///
/// let mut universe = Universe::new("acorn".parse()?, &Options::new())?;
/// universe.advance(5206)?;
/// assert_eq!(universe.population(), 633.into());
/// # Ok::<(), lidka::Error>(())
/// ```
pub struct Universe {
    driver: Driver,
    /// Everything but the cells and the generation, which the engine holds.
    description: Document,
}

impl Universe {
    /// Starts from a document's cells, rule, grid and generation.
    ///
    /// # Errors
    /// If the cells do not fit in the memory limit, or the chosen engine cannot run them.
    pub fn new(mut document: Document, options: &Options) -> Result<Self> {
        let generation = document.generation().clone();
        let pattern = document.replace_cells(Pattern::default(), generation.clone());
        let (rule, topology) = (document.rule(), document.topology());
        let setup = Setup::new(rule, topology, options);
        let wanted = first_engine::allowed(options.engine, rule, topology)?;
        let auto = AutoEngine::new(&pattern, &generation, topology, setup, wanted)?;
        let driver = Driver::new(auto, wanted, rule);
        Ok(Self { driver, description: document })
    }

    /// Steps exactly this many generations.
    ///
    /// # Errors
    /// As [`advance_to`](Self::advance_to).
    pub fn advance(&mut self, generations: impl Into<Int>) -> Result<()> {
        self.advance_to(self.generation() + generations, &mut Control::new())
    }

    /// Steps to exactly this generation, under a [`Control`].
    ///
    /// # Errors
    /// If `generation` is past, `control` stops the run, or a limit is reached. The universe then
    /// stands at a whole [`generation`](Self::generation), and calling again goes on from there.
    pub fn advance_to(&mut self, generation: impl Into<Int>, control: &mut Control) -> Result<()> {
        let generation = generation.into();
        if generation < self.generation() {
            return Err(Error::invalid(format!(
                "cannot go back from generation {} to {generation}",
                self.generation()
            )));
        }
        match self.driver.advance_to(&generation, control) {
            // A cancel or a limit that is noticed once the goal is reached is no failure.
            Err(_) if self.generation() == generation => Ok(()),
            outcome => outcome,
        }
    }

    /// The generation that the cells are at.
    pub fn generation(&self) -> Int {
        self.active_engine().generation()
    }

    /// The number of cells in any state but 0.
    pub fn population(&self) -> Int {
        self.active_engine().population()
    }

    /// The smallest rectangle that holds every such cell, if there is one.
    pub fn bounds(&self) -> Option<Rect> {
        self.active_engine().bounds()
    }

    /// The rule.
    pub fn rule(&self) -> &Rule {
        self.description.rule()
    }

    /// The grid.
    pub fn topology(&self) -> &Topology {
        self.description.topology()
    }

    /// The engine at work now; never [`EngineKind::Auto`].
    pub fn engine(&self) -> EngineKind {
        self.driver.auto.kind
    }

    /// The cells in `region`, or all of them.
    ///
    /// # Errors
    /// If they do not fit in the memory limit.
    pub fn copy(&self, region: Option<&Rect>) -> Result<Pattern> {
        self.active_engine().copy(region)
    }

    /// Replaces the cells in `region` by those that `pattern` has there. Any part of the region
    /// that lies outside the grid is left out.
    ///
    /// # Errors
    /// If the pattern has a state that the rule lacks, or a limit is reached.
    pub fn paste(&mut self, region: &Rect, pattern: &Pattern) -> Result<()> {
        let (state, rule) = (pattern.max_state(), self.rule());
        if u16::from(state) >= rule.states() {
            return Err(Error::invalid(format!("the rule {rule} has no state {state}")));
        }
        self.driver.paste(region, pattern)
    }

    /// The present generation as a document, with the name and comments it started with.
    ///
    /// # Errors
    /// If the cells do not fit in the memory limit.
    pub fn document(&self) -> Result<Document> {
        let mut document = self.description.clone();
        document.replace_cells(self.copy(None)?, self.generation());
        Ok(document)
    }

    #[cfg(feature = "internal")]
    pub(crate) fn description(&self) -> &Document {
        &self.description
    }

    #[cfg(feature = "internal")]
    pub(crate) fn document_to_save(&self) -> Result<Document> {
        let budget = &self.driver.auto.setup.budget;
        let _override = budget.override_cancel_check(None);
        self.document().or_else(|_| budget.with_spare_bytes(|| self.document()))
    }

    pub(crate) fn active_engine(&self) -> &dyn Engine {
        self.driver.engine()
    }

    pub(crate) fn draw_raster(&self, raster: &mut Raster) -> Result<()> {
        self.active_engine().draw(raster)
    }
}

impl fmt::Debug for Universe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Universe")
            .field("rule", self.rule())
            .field("topology", self.topology())
            .field("generation", &self.generation())
            .field("engine", &self.engine())
            .finish_non_exhaustive()
    }
}
