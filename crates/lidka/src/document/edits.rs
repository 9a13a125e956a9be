//! Changing a document's cells, and keeping its rule, grid, generation and notes.

use super::Document;
use crate::budget::Budget;
use crate::{Options, Pattern, Result};

impl Document {
    /// Other cells in its place. Those outside the grid are dropped, with a warning.
    pub(crate) fn with_cells(&self, pattern: Pattern) -> Result<Self> {
        let mut document = Self { pattern, frame: None, warnings: Vec::new(), ..self.clone() };
        document.check_states()?;
        document.clip()?;
        Ok(document)
    }

    /// The live cells of a History, Super or Investigator pattern, under its base rule. Marks and
    /// the cells that act on others are dropped. Any other pattern stays as it is.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn plain(&self, options: &Options) -> Result<Self> {
        self.without_marks(&options.budget())
    }

    /// The same, but an Investigator pattern stays as it is, since none of its states is a mark.
    pub(crate) fn live_cells(&self, budget: &Budget) -> Result<Self> {
        if self.rule.has_marks() { self.without_marks(budget) } else { Ok(self.clone()) }
    }

    /// The plain pattern if that evolves as this one's live cells do, and else this one.
    pub(crate) fn without_idle_marks(&self, budget: &Budget) -> Result<Self> {
        let Some(rule) = self.rule.history_rule() else { return Ok(self.clone()) };
        let acting = self.pattern.map_states(|state| rule.acts_on_others(state).into(), budget)?;
        if acting.is_empty() { self.without_marks(budget) } else { Ok(self.clone()) }
    }

    fn without_marks(&self, budget: &Budget) -> Result<Self> {
        let Some(rule) = self.rule.history_rule() else { return Ok(self.clone()) };
        let cells = self.pattern.map_states(|state| rule.is_live(state).into(), budget)?;
        Ok(Self { rule: rule.base_on(&self.topology), ..self.with_cells(cells)? })
    }
}
