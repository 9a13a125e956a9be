//! An earlier generation, kept to see whether the pattern returns to it.

use crate::budget::Budget;
use crate::engine::Engine;
use crate::{Int, Pattern, Rect, Result};

pub(crate) struct SavedState {
    pub(crate) generation: Int,
    pub(crate) population: Int,
    pub(crate) bounds: Option<Rect>,
    pub(crate) pattern: Pattern,
}

impl SavedState {
    pub(crate) fn of(engine: &dyn Engine) -> Result<Self> {
        let (generation, population) = (engine.generation(), engine.population());
        Ok(Self { generation, population, bounds: engine.bounds(), pattern: engine.copy(None)? })
    }

    /// The only move that could turn this state into the engine's, going by bounds and population.
    pub(crate) fn possible_shift(&self, engine: &dyn Engine) -> Option<[Int; 2]> {
        let (before, after) = match (&self.bounds, engine.bounds()) {
            (Some(before), Some(after)) => (before, after),
            (before, after) => return (*before == after).then_some([Int::ZERO; 2]),
        };
        let is_same_size = (before.width(), before.height()) == (after.width(), after.height());
        (is_same_size && engine.population() == self.population)
            .then(|| [after.x() - before.x(), after.y() - before.y()])
    }

    /// Whether these cells, moved by `shift`, are the engine's. This copies and compares them all.
    pub(crate) fn matches(
        &self,
        engine: &dyn Engine,
        shift: &[Int; 2],
        budget: &Budget,
    ) -> Result<bool> {
        Ok(self.pattern.moved(&shift[0], &shift[1], budget)? == engine.copy(None)?)
    }
}
