//! Set operations on two patterns.

use super::block::{self, Block};
use super::tree::LEAF_LEVEL;
use super::tree_builder::Subtree;
use super::{Bitmap, Pattern, Quadtree, Tree, TreeBuilder};
use crate::budget::Budget;
use crate::{Rect, Result};

#[derive(Clone, Copy)]
pub(crate) enum Operation {
    Union,
    Intersection,
    Difference,
    SymmetricDifference,
    /// Live wherever the states differ.
    Mismatch,
}

impl Operation {
    #[inline(always)]
    fn apply(self, first: Block, second: Block) -> Block {
        let (first_live, second_live) = (block::live(&first), block::live(&second));
        std::array::from_fn(|plane| match self {
            Self::Union => first[plane] | second[plane] & !first_live,
            Self::Intersection => first[plane] & second_live,
            Self::Difference => first[plane] & !second_live,
            Self::SymmetricDifference => first[plane] & !second_live | second[plane] & !first_live,
            Self::Mismatch => first[plane] ^ second[plane],
        })
    }

    fn gives_nothing(self, first_is_empty: bool, second_is_empty: bool) -> bool {
        match self {
            Self::Union | Self::SymmetricDifference | Self::Mismatch => {
                first_is_empty && second_is_empty
            }
            Self::Intersection => first_is_empty || second_is_empty,
            Self::Difference => first_is_empty,
        }
    }
}

/// A square of a tree that is treated as padded with dead cells to a larger root.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum PaddedSquare {
    Stored(u32),
    /// The padded root.
    Root,
    /// A square of padding that has this quarter of the stored root in its corner at the centre.
    Corner(u8),
}

impl PaddedSquare {
    pub(super) const EMPTY: Self = Self::Stored(0);

    #[inline(always)]
    pub(super) fn quarters(self, tree: &Tree, level: u32) -> [Self; 4] {
        let toward_root = |quarter: u8| match tree.children(tree.root())[usize::from(quarter)] {
            id if id == 0 || level == tree.level() => Self::Stored(id),
            _ => Self::Corner(quarter),
        };
        match self {
            Self::Stored(id) => tree.children(id).map(Self::Stored),
            Self::Root => [0, 1, 2, 3].map(toward_root),
            Self::Corner(quarter) => [3, 2, 1, 0].map(|opposite| {
                if opposite == quarter { toward_root(quarter) } else { Self::EMPTY }
            }),
        }
    }

    /// The cells of a square of the leaves' level, which is always a stored one.
    #[inline(always)]
    pub(super) fn block(self, tree: &Tree) -> Block {
        tree.block(if let Self::Stored(id) = self { id } else { 0 }, 0, 0)
    }
}

impl Pattern {
    /// The cells that are live in either pattern. Where both are, this pattern's state stays.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn union(&self, other: &Self) -> Result<Self> {
        self.combine(other, Operation::Union, &Budget::default())
    }

    /// This pattern's cells where `other` is live too.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        self.combine(other, Operation::Intersection, &Budget::default())
    }

    /// This pattern's cells where `other` is dead.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn difference(&self, other: &Self) -> Result<Self> {
        self.combine(other, Operation::Difference, &Budget::default())
    }

    /// The cells that are live in just one of the two patterns.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn symmetric_difference(&self, other: &Self) -> Result<Self> {
        self.combine(other, Operation::SymmetricDifference, &Budget::default())
    }

    /// Whether each of this pattern's cells is in `other` too, in the same state.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn is_subset(&self, other: &Self) -> Result<bool> {
        let shared = other.intersection(self)?;
        Ok(shared.combine(self, Operation::Mismatch, &Budget::default())?.is_empty())
    }

    /// This pattern with the cells of `region` replaced by those that `other` has there.
    pub(crate) fn pasted(&self, region: &Rect, other: &Self, budget: &Budget) -> Result<Self> {
        let new_cells = other.inside(region, budget)?;
        self.outside(region, budget)?.combine(&new_cells, Operation::Union, budget)
    }

    pub(crate) fn combine(&self, other: &Self, how: Operation, budget: &Budget) -> Result<Self> {
        // For a tree, this is far quicker to ask than its bounds.
        if self.is_empty() || other.is_empty() {
            return Ok(match how.gives_nothing(self.is_empty(), other.is_empty()) {
                true => Self::default(),
                false => if self.is_empty() { other } else { self }.clone(),
            });
        }
        let [first_bounds, second_bounds] =
            [self, other].map(|it| it.bounds().expect("it has cells"));
        let planes = self.planes().max(other.planes());
        let region = first_bounds.union(&second_bounds);
        let is_mostly = |pattern: &Self, bounds: &Rect| {
            pattern.as_bitmap().is_some() && region.area() <= bounds.area() * 4
        };
        if is_mostly(self, &first_bounds) || is_mostly(other, &second_bounds) {
            let (first, second) = (self.bitmap(&region, budget)?, other.bitmap(&region, budget)?);
            let mut result = Bitmap::sized_for(&region, planes, budget)?;
            for index in 0..result.plane(0).len() {
                let words = how.apply(first.planes_at(index), second.planes_at(index));
                (0..planes).for_each(|plane| result.plane_mut(plane)[index] = words[plane]);
            }
            return Ok(Self::from_bitmap(result, region.x().clone(), region.y().clone()));
        }
        let (first, second) = (self.tree(budget)?, other.tree(budget)?);
        let (root, level) =
            ((PaddedSquare::Root, PaddedSquare::Root), first.level().max(second.level()));
        TreeBuilder::new(planes, budget).top_down(root, level, |builder, (a, b), level| {
            Ok(if how.gives_nothing(a == PaddedSquare::EMPTY, b == PaddedSquare::EMPTY) {
                Subtree::Built(0)
            } else if level == LEAF_LEVEL {
                Subtree::Built(builder.leaf(&how.apply(a.block(&first), b.block(&second)))?)
            } else {
                let (a, b) = (a.quarters(&first, level), b.quarters(&second, level));
                Subtree::Quarters(std::array::from_fn(|i| (a[i], b[i])))
            })
        })
    }
}
