//! Changing the states of cells.

use super::block::{self, Block};
use super::tree_builder::Subtree;
use super::{LEAF_LEVEL, Pattern, Quadtree, TreeBuilder};
use crate::Result;
use crate::budget::Budget;

impl Pattern {
    /// Gives every cell that is not in state 0 the state that `map` has for its own.
    pub(crate) fn map_states(&self, map: impl Fn(u8) -> u8, budget: &Budget) -> Result<Self> {
        let tree = self.tree(budget)?;
        let planes = block::planes_for((1..=self.max_state()).map(&map).max().unwrap_or(0));
        TreeBuilder::new(planes, budget).top_down(
            tree.root(),
            tree.level(),
            |builder, id, level| {
                if id == 0 {
                    return Ok(Subtree::Built(0));
                } else if level > LEAF_LEVEL {
                    return Ok(Subtree::Quarters(tree.children(id)));
                }
                let (old, mut new) = (tree.block(id, 0, 0), Block::default());
                for bit in block::set_bits(block::live(&old)) {
                    let state = map(block::state_at(&old, bit));
                    for (index, plane) in new.iter_mut().enumerate() {
                        *plane |= u64::from(state >> index & 1) << bit;
                    }
                }
                Ok(Subtree::Built(builder.leaf(&new)?))
            },
        )
    }
}
