//! Filling an empty field from a pattern.

use super::field::Field;
use crate::budget::Budget;
use crate::simd::Line;
use crate::{Int, Pattern, Result};

impl Field {
    /// Fails at once if even the fullest tiles could not hold `pattern`. Gives their number.
    pub(super) fn check_size(&self, pattern: &Pattern, budget: &Budget) -> Result<usize> {
        let tiles = pattern.block_count() / (self.kind.side as u64 / 8).pow(2);
        let bytes = tiles.saturating_mul((2 * self.kind.tile_lines * size_of::<Line>()) as u64);
        if bytes > (budget.available_bytes() + self.lease.bytes()) as u64 {
            return Err(budget.exhausted());
        }
        Ok(tiles as usize)
    }

    pub(super) fn load(
        &mut self,
        pattern: &Pattern,
        [x, y]: &[Int; 2],
        budget: &Budget,
    ) -> Result<()> {
        let tiles = self.check_size(pattern, budget)?;
        self.make_room(tiles + tiles / 8)?;
        pattern.for_each_block(x, y, |x, y, planes| self.add_block(x, y, planes))?;
        self.postpone_sweep();
        Ok(())
    }
}
