//! Cutting a tree along the edges of a rectangle.
//!
//! An edge meets every square of one level that it passes through at the same offset. So a square
//! need only remember *which* edges pass through it, in four bits, and a walk reads one binary
//! digit of each edge per level, however large the coordinates are.

use super::tree_builder::Subtree;
use super::{Pattern, Quadtree, TreeBuilder, block, quadtree};
use crate::budget::Budget;
use crate::{Rect, Result};

/// One bit for each of the left, right, top and bottom edges.
pub(crate) type Cuts = u8;

/// The first and last columns and rows of a region, as offsets from a root's corner.
pub(crate) struct CropEdges {
    /// For each binary digit, the edges in which it is 1.
    digits: Vec<Cuts>,
}

impl CropEdges {
    pub(crate) const ALL: Cuts = 0b1111;

    /// `None` if the region misses the root.
    pub(crate) fn new(region: &Rect, root_level: u32) -> Option<Self> {
        let root = quadtree::root_square(root_level);
        let region = region.intersection(&root)?;
        let edges = [
            region.x() - root.x(),
            region.right() - 1 - root.x(),
            region.y() - root.y(),
            region.bottom() - 1 - root.y(),
        ];
        let digit =
            |bit| edges.iter().rev().fold(0, |all, edge| all << 1 | u8::from(edge.bit(bit)));
        Some(Self { digits: (0..root_level.into()).map(digit).collect() })
    }

    /// The edges that pass through each quarter of a square, or `None` for one outside the region.
    #[inline(always)]
    pub(crate) fn quarters(&self, cuts: Cuts, level: u32) -> [Option<Cuts>; 4] {
        let digits = self.digits[level as usize - 1];
        [0b0000, 0b0011, 0b1100, 0b1111].map(|quarter: Cuts| {
            let (edge_after, edge_before) = (digits & !quarter, !digits & quarter);
            let is_outside = cuts & (edge_after & 0b0101 | edge_before & 0b1010) != 0;
            (!is_outside).then_some(cuts & !(digits ^ quarter))
        })
    }

    /// The cells inside the region, for the block in column `x` and row `y` of a leaf.
    fn mask(&self, cuts: Cuts, level: u32, x: usize, y: usize) -> u64 {
        let offset = |edge: u32, uncut: i64, block: usize| {
            let digits = self.digits[..level as usize].iter().rev();
            let offset = digits.fold(0, |offset, digit| offset << 1 | i64::from(digit >> edge & 1));
            (if cuts >> edge & 1 == 1 { offset } else { uncut }) - 8 * block as i64
        };
        block::mask(offset(0, 0, x)..offset(1, 63, x) + 1, offset(2, 0, y)..offset(3, 63, y) + 1)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keep {
    Inside,
    Outside,
}

pub(super) fn crop(
    tree: &impl Quadtree,
    region: &Rect,
    keep: Keep,
    budget: &Budget,
) -> Result<Pattern> {
    let Some(edges) = CropEdges::new(region, tree.level()) else {
        return if keep == Keep::Inside { Ok(Pattern::default()) } else { tree.copy(None, budget) };
    };
    let (dropped, inversion) = if keep == Keep::Inside { (None, 0) } else { (Some(0), u64::MAX) };
    let root = (tree.root(), Some(CropEdges::ALL));
    let builder = TreeBuilder::new(tree.planes(), budget);
    builder.top_down(root, tree.level(), |builder, (id, cuts), level| {
        if id == 0 || cuts == dropped {
            return Ok(Subtree::Built(0));
        }
        if level > tree.leaf_level() {
            let children = tree.children(id);
            let cuts = cuts.map_or([None; 4], |cuts| edges.quarters(cuts, level));
            return Ok(Subtree::Quarters(std::array::from_fn(|i| (children[i], cuts[i]))));
        }
        let id = builder.small_square(level, |x, y| {
            let inside = match cuts {
                None => 0,
                Some(0) => u64::MAX,
                Some(cuts) => edges.mask(cuts, level, x, y),
            };
            tree.block(id, x, y).map(|plane| plane & (inside ^ inversion))
        })?;
        Ok(Subtree::Built(id))
    })
}

impl Pattern {
    /// The cells inside `region`.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn crop(&self, region: &Rect) -> Result<Self> {
        self.inside(region, &Budget::default())
    }

    pub(crate) fn inside(&self, region: &Rect, budget: &Budget) -> Result<Self> {
        let Some(bounds) = self.bounds().filter(|bounds| !region.contains(bounds)) else {
            return Ok(self.clone());
        };
        let Some(region) = region.intersection(&bounds) else {
            return Ok(Self::default());
        };
        if self.as_bitmap().is_some() {
            return Ok(Self::from_shared_bitmap(self.bitmap(&region, budget)?, &region));
        }
        crop(&*self.tree(budget)?, &region, Keep::Inside, budget)
    }

    /// The cells that are not in `region`.
    pub(crate) fn outside(&self, region: &Rect, budget: &Budget) -> Result<Self> {
        match self.bounds() {
            Some(bounds) if region.contains(&bounds) => Ok(Self::default()),
            Some(bounds) if region.intersection(&bounds).is_some() => {
                crop(&*self.tree(budget)?, region, Keep::Outside, budget)
            }
            _ => Ok(self.clone()),
        }
    }

    /// Every cell of `region` in one state.
    #[cfg(test)]
    pub(crate) fn filled(region: &Rect, state: u8, budget: &Budget) -> Result<Self> {
        let root_level = quadtree::level_for(region)?;
        let mut builder = TreeBuilder::new(block::planes_for(state), budget);
        let planes: block::Block =
            std::array::from_fn(|plane| u64::from(state >> plane & 1).wrapping_neg());
        let mut root = builder.leaf(&planes)?;
        for level in 4..=root_level {
            root = builder.branch(level, [root; 4])?;
        }
        crop(&*builder.finish(root, root_level)?.tree(budget)?, region, Keep::Inside, budget)
    }
}
