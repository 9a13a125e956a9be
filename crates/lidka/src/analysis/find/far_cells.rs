//! Making a pattern from listed cells that lie at any distance from each other.

use crate::ash::cells::LiveCell;
use crate::budget::Budget;
use crate::pattern::{BlockBuilder, Operation};
use crate::{Int, Pattern, Result};
use hashbrown::HashMap;
use std::sync::Arc;

/// Collects cells at offsets from a few origins of any size.
pub(super) struct FarCells<'a> {
    builders: HashMap<Arc<[Int; 2]>, BlockBuilder>,
    budget: &'a Budget,
}

impl<'a> FarCells<'a> {
    pub(super) fn new(budget: &'a Budget) -> Self {
        Self { builders: HashMap::new(), budget }
    }

    pub(super) fn add(
        &mut self,
        origin: &Arc<[Int; 2]>,
        mut cells: impl Iterator<Item = LiveCell>,
    ) -> Result<()> {
        let new = || BlockBuilder::new(origin[0].clone(), origin[1].clone(), self.budget);
        let builder = self.builders.entry(origin.clone()).or_insert_with(new);
        cells.try_for_each(|cell| builder.set_cell(cell.x, cell.y, cell.state))
    }

    pub(super) fn finish(self) -> Result<Pattern> {
        let patterns = self.builders.into_values().map(BlockBuilder::finish);
        let mut patterns = patterns.collect::<Result<std::collections::VecDeque<_>>>()?;
        // Joining them in pairs copies each cell only a few times.
        while let Some(first) = patterns.pop_front() {
            let Some(second) = patterns.pop_front() else { return Ok(first) };
            patterns.push_back(first.combine(&second, Operation::Union, self.budget)?);
        }
        Ok(Pattern::default())
    }
}
