//! Looking at a pattern by the squares of its tree, without visiting each cell.

use super::block::{self, Block};
use super::combine::PaddedSquare;
use super::tree_builder::Subtree;
use super::{LEAF_LEVEL, Pattern, Quadtree, TreeBuilder, quadtree};
use crate::budget::Budget;
use crate::geometry::SmallRect;
use crate::{Int, Result};
use std::rc::Rc;

/// Offsets within a square of this level fit in 64 bits, with room to spare.
const MAX_SMALL_LEVEL: u32 = 60;

impl Pattern {
    /// One live cell for each square of `level`, from 3 up, that is not empty. The cell (x, y)
    /// stands for the square whose corner is at `x << level` and `(y - 1 << level) + 1`.
    pub(crate) fn coarsened(&self, level: u32, budget: &Budget) -> Result<Self> {
        let tree = self.tree(budget)?;
        if tree.root() == 0 {
            return Ok(Self::default());
        }
        let root_level = tree.level().max(level + LEAF_LEVEL + 1) - level;
        let builder = TreeBuilder::new(1, budget);
        builder.top_down(PaddedSquare::Root, root_level, |builder, square, new_level| {
            if square == PaddedSquare::EMPTY {
                return Ok(Subtree::Built(0));
            } else if new_level > LEAF_LEVEL {
                return Ok(Subtree::Quarters(square.quarters(&tree, new_level + level)));
            }
            let quarters = |(corner, square): (u32, PaddedSquare), digit: u32| {
                let all = square.quarters(&tree, level + digit + 1).into_iter().zip([0, 1, 8, 9]);
                all.filter(|(quarter, _)| *quarter != PaddedSquare::EMPTY)
                    .map(move |(quarter, bit)| (corner + (bit << digit), quarter))
            };
            let halves = quarters((0, square), 2).flat_map(|square| quarters(square, 1));
            let bits = halves.flat_map(|square| quarters(square, 0)).map(|(bit, _)| 1_u64 << bit);
            Ok(Subtree::Built(builder.leaf(&block::padded(&[bits.sum()]))?))
        })
    }

    /// Whether `meets` is true of some live cell. It is asked about squares first, and must be
    /// true of any that holds such a cell. The pattern must lie within 64-bit coordinates.
    pub(crate) fn has_cell_where(
        &self,
        budget: &Budget,
        meets: impl Fn(SmallRect) -> bool,
    ) -> Result<bool> {
        let (tree, mut lease) = (self.tree(budget)?, budget.lease());
        let (left, top) = quadtree::corner(tree.level());
        let corner = [i64::try_from(&left)?, i64::try_from(&top)?];
        let mut pending = vec![(corner, tree.root(), tree.level())];
        while let Some(([x, y], id, level)) = pending.pop() {
            lease.count_item()?;
            if id == 0 || !meets(SmallRect::square((0, 0), 1).scaled(1 << level).moved([x, y])) {
                continue;
            }
            if level == LEAF_LEVEL {
                let cell = |bit| (x + i64::from(bit % 8), y + i64::from(bit / 8));
                let mut bits = block::set_bits(block::live(tree.leaf(id)));
                if bits.any(|bit| meets(SmallRect::square(cell(bit), 1))) {
                    return Ok(true);
                }
                continue;
            }
            let half = 1 << (level - 1);
            let quarters = (0..).zip(tree.children(id));
            pending.extend(
                quarters.map(|(i, id)| ([x + i % 2 * half, y + i / 2 * half], id, level - 1)),
            );
        }
        Ok(false)
    }

    /// Visits the non-empty blocks at any distance. Each comes with the corner of the square of
    /// `level` that it lies in, and its offset from that. A square's blocks come together.
    pub(crate) fn for_each_far_block(
        &self,
        level: u32,
        budget: &Budget,
        mut visit: impl FnMut(&[Int; 2], [i64; 2], &Block) -> Result<()>,
    ) -> Result<()> {
        let tree = self.tree(budget)?;
        let children = |id, _| tree.children(id);
        let root = Root { id: tree.root(), level: tree.level(), offset_level: level };
        root.for_each_square(LEAF_LEVEL, children, |origin, offset, id| {
            visit(origin, offset, &tree.block(id, 0, 0))
        })
    }
}

/// The top of a tree that is centred as a pattern's is, and in which the id 0 is empty.
pub(super) struct Root {
    pub(super) id: u32,
    pub(super) level: u32,
    /// Positions within squares of this level are 64-bit offsets. It is at most 60.
    pub(super) offset_level: u32,
}

impl Root {
    pub(super) fn new(id: u32, level: u32) -> Self {
        Self { id, level, offset_level: MAX_SMALL_LEVEL }
    }

    /// Visits the non-empty squares of `stop_level`, each with an origin and its corner's offset
    /// from that. `children` is given an id and its level.
    pub(super) fn for_each_square(
        &self,
        stop_level: u32,
        children: impl Fn(u32, u32) -> [u32; 4],
        mut visit: impl FnMut(&[Int; 2], [i64; 2], u32) -> Result<()>,
    ) -> Result<()> {
        let origin = Rc::new(<[Int; 2]>::from(quadtree::corner(self.level)));
        let mut pending =
            Vec::from_iter((self.id != 0).then_some((origin, [0; 2], self.id, self.level)));
        while let Some((origin, [x, y], id, level)) = pending.pop() {
            if level == stop_level {
                visit(&origin, [x, y], id)?;
                continue;
            }
            for (quarter, id) in (0..).zip(children(id, level)).filter(|&(_, id)| id != 0) {
                let steps: [i64; 2] = [quarter % 2, quarter / 2];
                pending.push(if level > self.offset_level {
                    let at = |axis: usize| &origin[axis] + (Int::from(steps[axis]) << (level - 1));
                    (Rc::new([at(0), at(1)]), [0; 2], id, level - 1)
                } else {
                    let [dx, dy] = steps.map(|step| step << (level - 1));
                    (origin.clone(), [x + dx, y + dy], id, level - 1)
                });
            }
        }
        Ok(())
    }
}
