//! Moving, turning and mirroring.

use super::block::{self, Block};
use super::combine::PaddedSquare;
use super::tree::LEAF_LEVEL;
use super::tree_builder::Subtree;
use super::{Pattern, Quadtree, Storage, Tree, TreeBuilder, quadtree};
use crate::budget::Budget;
use crate::{Int, Rect, Result};
use std::sync::Arc;

/// A rotation or reflection that keeps the cell (0, 0) in place. Remember that y grows downward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Transform {
    /// (x, y) stays (x, y).
    Identity,
    /// (x, y) goes to (-y, x).
    RotateClockwise,
    /// (x, y) goes to (-x, -y).
    Rotate180,
    /// (x, y) goes to (y, -x).
    RotateCounterclockwise,
    /// (x, y) goes to (-x, y).
    FlipX,
    /// (x, y) goes to (x, -y).
    FlipY,
    /// (x, y) goes to (y, x).
    Transpose,
    /// (x, y) goes to (-y, -x).
    AntiTranspose,
}

impl Transform {
    /// Whether to swap x and y, then whether to negate x and whether to negate y.
    pub(crate) fn steps(self) -> (bool, bool, bool) {
        match self {
            Self::Identity => (false, false, false),
            Self::RotateClockwise => (true, true, false),
            Self::Rotate180 => (false, true, true),
            Self::RotateCounterclockwise => (true, false, true),
            Self::FlipX => (false, true, false),
            Self::FlipY => (false, false, true),
            Self::Transpose => (true, false, false),
            Self::AntiTranspose => (true, true, true),
        }
    }

    pub(crate) fn of_rect(self, rect: &Rect) -> Rect {
        let (swap, flip_x, flip_y) = self.steps();
        let (columns, rows) = ((rect.x(), rect.width()), (rect.y(), rect.height()));
        let ((x, width), (y, height)) = if swap { (rows, columns) } else { (columns, rows) };
        let start = |flip, start: &Int, len| if flip { -start - len + 1 } else { start.clone() };
        Rect::new(start(flip_x, x, width), start(flip_y, y, height), width, height)
    }

    /// Transforms a tree within its root.
    fn of_tree(self, tree: &Tree, budget: &Budget) -> Result<Pattern> {
        let (swap, flip_x, flip_y) = self.steps();
        let of_plane = |plane: u64| {
            let plane = if swap { block::transposed(plane) } else { plane };
            let plane = if flip_x { plane.reverse_bits() } else { plane };
            if flip_x == flip_y { plane } else { plane.swap_bytes() }
        };
        let flips = usize::from(flip_x) + 2 * usize::from(flip_y);
        let order = if swap { [0, 2, 1, 3] } else { [0, 1, 2, 3] };
        let builder = TreeBuilder::new(tree.planes(), budget);
        builder.top_down(tree.root(), tree.level(), |builder, id, level| {
            Ok(if id == 0 {
                Subtree::Built(0)
            } else if level == LEAF_LEVEL {
                Subtree::Built(builder.leaf(&tree.block(id, 0, 0).map(of_plane))?)
            } else {
                Subtree::Quarters(std::array::from_fn(|i| tree.children(id)[order[i ^ flips]]))
            })
        })
    }
}

/// Each new square overlaps 2x2 old ones of its size, at an offset that depends only on the
/// level. `bounds` are the old tree's.
fn translate_tree(
    tree: &Tree,
    bounds: &Rect,
    (dx, dy): (&Int, &Int),
    budget: &Budget,
) -> Result<Pattern> {
    let moved = bounds.moved(dx, dy);
    let root_level = quadtree::level_for(&moved)?.max(tree.level());
    // The new root lies somewhere in the 3x3 roots that have the old one in the middle.
    let side = Int::power_of_two(root_level);
    let (x, y) = (&side - dx, &side - dy);
    let digits = |bit: u32| (usize::from(x.bit(bit.into())), usize::from(y.bit(bit.into())));
    let mut root = [PaddedSquare::EMPTY; 4];
    root[3 - digits(root_level).0 - 2 * digits(root_level).1] = PaddedSquare::Root;
    let offsets: Vec<_> = (0..root_level).map(digits).collect();
    let (cells_x, cells_y) = (quadtree::low_word(&x, 3) as i64, quadtree::low_word(&y, 3) as i64);
    TreeBuilder::new(tree.planes(), budget).top_down(root, root_level, |builder, old, level| {
        if old == [PaddedSquare::EMPTY; 4] {
            return Ok(Subtree::Built(0));
        }
        if level == LEAF_LEVEL {
            let mut cells = Block::default();
            for (index, square) in (0..).zip(old) {
                let (dx, dy) = (index % 2 * 8 - cells_x, index / 2 * 8 - cells_y);
                for (new, old) in cells.iter_mut().zip(square.block(tree)).take(tree.planes()) {
                    *new |= block::shifted(old, dx, dy);
                }
            }
            return Ok(Subtree::Built(builder.leaf(&cells)?));
        }
        let parts = old.map(|square| square.quarters(tree, level));
        let (left, top) = offsets[level as usize - 1];
        Ok(Subtree::Quarters(std::array::from_fn(|quarter| {
            std::array::from_fn(|part| {
                let (x, y) = (left + quarter % 2 + part % 2, top + quarter / 2 + part / 2);
                parts[y / 2 * 2 + x / 2][y % 2 * 2 + x % 2]
            })
        })))
    })
}

impl Pattern {
    /// The pattern moved right by `dx` and down by `dy`.
    ///
    /// # Errors
    /// If memory runs out, or a cell would lie more than 2^4095 from the origin.
    #[doc(alias = "move")]
    pub fn translate(&self, dx: impl Into<Int>, dy: impl Into<Int>) -> Result<Self> {
        self.moved(&dx.into(), &dy.into(), &Budget::default())
    }

    pub(crate) fn moved(&self, dx: &Int, dy: &Int, budget: &Budget) -> Result<Self> {
        match (&self.0.storage, self.bounds()) {
            _ if dx.is_zero() && dy.is_zero() => Ok(self.clone()),
            (Storage::Bitmap(bitmap, at), _) => {
                let region = at.moved(dx, dy);
                quadtree::level_for(&region)?;
                Ok(Self::from_shared_bitmap(bitmap.clone(), &region))
            }
            (Storage::Tree(tree), Some(bounds)) => translate_tree(tree, &bounds, (dx, dy), budget),
            (Storage::Tree(_), None) => Ok(self.clone()),
        }
    }

    /// The pattern turned or mirrored about the cell (0, 0).
    ///
    /// # Errors
    /// If memory runs out.
    pub fn transform(&self, transform: Transform) -> Result<Self> {
        self.transformed(transform, &Budget::default())
    }

    /// The pattern turned or mirrored where it stands: the top-left corner of its
    /// [`bounds`](Self::bounds) stays.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn transform_in_place(&self, transform: Transform) -> Result<Self> {
        self.transformed_in_place(transform, &Budget::default())
    }

    pub(crate) fn transformed_in_place(
        &self,
        transform: Transform,
        budget: &Budget,
    ) -> Result<Self> {
        let Some(bounds) = self.bounds() else { return Ok(self.clone()) };
        let image = transform.of_rect(&bounds);
        let (dx, dy) = (bounds.x() - image.x(), bounds.y() - image.y());
        self.transformed(transform, budget)?.moved(&dx, &dy, budget)
    }

    pub(crate) fn transformed(&self, transform: Transform, budget: &Budget) -> Result<Self> {
        match &self.0.storage {
            _ if transform == Transform::Identity => Ok(self.clone()),
            Storage::Bitmap(bitmap, region) => {
                let (swap, flip_x, flip_y) = transform.steps();
                let mut bitmap = bitmap.clone();
                if swap {
                    bitmap = Arc::new(bitmap.transposed(budget)?);
                }
                if flip_x || flip_y {
                    bitmap = Arc::new(bitmap.mirrored(flip_x, flip_y, budget)?);
                }
                Ok(Self::from_shared_bitmap(bitmap, &transform.of_rect(region)))
            }
            Storage::Tree(tree) => {
                let root = quadtree::root_square(tree.level());
                let image = transform.of_rect(&root);
                let (dx, dy) = (image.x() - root.x(), image.y() - root.y());
                transform.of_tree(tree, budget)?.moved(&dx, &dy, budget)
            }
        }
    }
}
