//! Immutable cells: what readers make, engines load and writers walk.
//!
//! A [`Pattern`] is either a [`Tree`], which stores equal squares once and so can hold 10^30 cells,
//! or a [`Bitmap`], for boards and soups that have nothing to share. Callers cannot tell which, and
//! each turns into the other on demand. Everywhere the least significant bit is the leftmost cell,
//! and plane `p` holds bit `p` of the state.

mod arrays;
mod bitmap;
pub(crate) mod block;
mod block_builder;
mod combine;
mod crop;
mod id_table;
mod levels;
mod matching;
mod quadtree;
mod raster;
mod row_builder;
pub(crate) mod soup;
mod squares;
mod states;
mod survey;
#[cfg(test)]
mod tests;
mod transform;
mod tree;
mod tree_builder;

pub(crate) use bitmap::Bitmap;
pub(crate) use block::Block;
pub(crate) use block_builder::BlockBuilder;
pub(crate) use combine::Operation;
pub(crate) use crop::{CropEdges, Cuts};
pub(crate) use levels::SquaresByLevel;
pub(crate) use matching::Shape;
pub(crate) use quadtree::Quadtree;
pub(crate) use raster::Raster;
pub(crate) use row_builder::RowBuilder;
pub use soup::Soup;
pub use transform::Transform;
pub(crate) use tree::{LEAF_LEVEL, MAX_LEVEL, Tree};
pub(crate) use tree_builder::TreeBuilder;

use crate::budget::Budget;
use crate::{Error, Int, Rect, Result};
use std::fmt;
use std::sync::{Arc, OnceLock};
use survey::Survey;

/// A finite set of live cells at exact positions, each in a state from 1 to 255.
///
/// A pattern never changes and is cheap to clone. Two are equal if they have the same cells at the
/// same positions.
///
/// ```
/// use lidka::{Pattern, Rect, Transform};
///
/// let blinker = Pattern::from_cells([(-1, 0, 1), (0, 0, 1), (1, 0, 1)])?;
/// let cross = blinker.union(&blinker.transform(Transform::RotateClockwise)?)?;
/// assert_eq!(cross.population(), 5.into());
/// assert_eq!(cross.bounds(), Some(Rect::new(-1, -1, 3, 3)));
/// # Ok::<(), lidka::Error>(())
/// ```
#[derive(Clone)]
pub struct Pattern(Arc<Shared>);

struct Shared {
    storage: Storage,
    population: OnceLock<Int>,
    bounds: OnceLock<Option<Rect>>,
    survey: OnceLock<Survey>,
}

enum Storage {
    Tree(Arc<Tree>),
    /// With the cells that it covers.
    Bitmap(Arc<Bitmap>, Rect),
}

type BatchFn<'a> = dyn FnMut(&[(i64, i64, Block)]) -> Result<()> + 'a;

impl Pattern {
    fn new(storage: Storage) -> Self {
        let (population, bounds, survey) = Default::default();
        Self(Arc::new(Shared { storage, population, bounds, survey }))
    }

    fn from_tree(tree: Tree) -> Self {
        Self::new(Storage::Tree(Arc::new(tree)))
    }

    fn from_shared_bitmap(bitmap: Arc<Bitmap>, region: &Rect) -> Self {
        Self::new(Storage::Bitmap(bitmap, region.clone()))
    }

    /// The cells of a bitmap whose corner is at (`x`, `y`).
    pub(crate) fn from_bitmap(bitmap: Bitmap, x: Int, y: Int) -> Self {
        let region = Rect::new(x, y, bitmap.width(), bitmap.height());
        Self::new(Storage::Bitmap(Arc::new(bitmap), region))
    }

    /// The number of cells in any state but 0.
    pub fn population(&self) -> Int {
        let count = || match &self.0.storage {
            Storage::Tree(tree) => tree.population(),
            Storage::Bitmap(bitmap, _) => bitmap.population().into(),
        };
        self.0.population.get_or_init(count).clone()
    }

    /// The smallest rectangle that holds every live cell, if there is one.
    pub fn bounds(&self) -> Option<Rect> {
        let measure = || match &self.0.storage {
            Storage::Tree(tree) => tree.bounds(),
            Storage::Bitmap(bitmap, at) => bitmap.bounds().map(|(columns, rows)| {
                Rect::new(at.x() + columns.start, at.y() + rows.start, columns.len(), rows.len())
            }),
        };
        self.0.bounds.get_or_init(measure).clone()
    }

    /// Whether no cell is live.
    pub fn is_empty(&self) -> bool {
        match &self.0.storage {
            Storage::Tree(tree) => tree.root() == 0,
            Storage::Bitmap(..) => self.bounds().is_none(),
        }
    }

    /// The state of one cell; 0 is dead.
    pub fn get(&self, x: impl Into<Int>, y: impl Into<Int>) -> u8 {
        let (x, y) = (x.into(), y.into());
        match &self.0.storage {
            Storage::Tree(tree) => tree.get(&x, &y),
            Storage::Bitmap(bitmap, at) => {
                let index = |offset: Int| usize::try_from(offset.to_i64()?).ok();
                match (index(x - at.x()), index(y - at.y())) {
                    (Some(x), Some(y)) if x < bitmap.width() && y < bitmap.height() => {
                        bitmap.get(x, y)
                    }
                    _ => 0,
                }
            }
        }
    }

    /// The highest state of any cell.
    pub(crate) fn max_state(&self) -> u8 {
        match &self.0.storage {
            Storage::Tree(tree) if tree.planes() == 1 => (tree.root() != 0).into(),
            Storage::Tree(tree) => {
                let of_leaf = |&leaf: &u32| block::max_state(tree.leaf(leaf));
                SquaresByLevel::of(&**tree).lowest.iter().map(of_leaf).max().unwrap_or(0)
            }
            Storage::Bitmap(bitmap, _) => bitmap.max_state(),
        }
    }

    /// The planes stored: at least enough for the cells' states, but perhaps not for the rule's.
    pub(crate) fn planes(&self) -> usize {
        match &self.0.storage {
            Storage::Tree(tree) => tree.planes(),
            Storage::Bitmap(bitmap, _) => bitmap.planes(),
        }
    }

    /// The memory that the cells take.
    pub(crate) fn size_bytes(&self) -> usize {
        match &self.0.storage {
            Storage::Tree(tree) => tree.lease.bytes(),
            Storage::Bitmap(bitmap, _) => bitmap.planes() * size_of_val(bitmap.plane(0)),
        }
    }

    /// The bitmap and its corner, if the pattern is held as one.
    pub(crate) fn as_bitmap(&self) -> Option<(&Bitmap, &Int, &Int)> {
        match &self.0.storage {
            Storage::Tree(_) => None,
            Storage::Bitmap(bitmap, at) => Some((bitmap, at.x(), at.y())),
        }
    }

    /// The cells of `region`, with this pattern's planes. Shared if the pattern is just that.
    pub(crate) fn bitmap(&self, region: &Rect, budget: &Budget) -> Result<Arc<Bitmap>> {
        if let Storage::Bitmap(bitmap, at) = &self.0.storage
            && at == region
        {
            return Ok(bitmap.clone());
        }
        let mut result = Bitmap::sized_for(region, self.planes(), budget)?;
        let mut lease = budget.lease();
        match &self.0.storage {
            Storage::Tree(tree) => quadtree::for_each_block(&**tree, region, |x, y, planes| {
                result.add_block(x, y, planes);
                lease.count_item()
            })?,
            Storage::Bitmap(bitmap, at) if at.intersection(region).is_some() => {
                let (x, y) = (region.x() - at.x(), region.y() - at.y());
                result.copy_from(bitmap, i64::try_from(&x)?, i64::try_from(&y)?);
            }
            Storage::Bitmap(..) => {}
        }
        Ok(Arc::new(result))
    }

    /// The cells as a tree. Shared if the pattern is one.
    pub(crate) fn tree(&self, budget: &Budget) -> Result<Arc<Tree>> {
        match &self.0.storage {
            Storage::Tree(tree) => Ok(tree.clone()),
            Storage::Bitmap(bitmap, at) => TreeBuilder::convert(bitmap, at, budget)?.tree(budget),
        }
    }

    /// The number of non-empty 8x8 blocks, saturating. For a large bitmap it is an estimate.
    pub(crate) fn block_count(&self) -> u64 {
        self.survey().blocks
    }

    pub(crate) fn survey(&self) -> &Survey {
        self.0.survey.get_or_init(|| match &self.0.storage {
            Storage::Tree(tree) => Survey::of_tree(tree),
            Storage::Bitmap(bitmap, _) => Survey::of_bitmap(bitmap.block_count()),
        })
    }

    /// Visits the non-empty 8x8 blocks, which do not overlap, with the offsets of their corners
    /// from the origin. All offsets in x leave the same remainder by 8, and so do those in y.
    ///
    /// Fails before the first visit if an offset would not fit.
    pub(crate) fn for_each_block(
        &self,
        origin_x: &Int,
        origin_y: &Int,
        mut visit: impl FnMut(i64, i64, &[u64]) -> Result<()>,
    ) -> Result<()> {
        let planes = self.planes();
        self.for_each_batch(origin_x, origin_y, &mut |batch| {
            batch.iter().try_for_each(|(x, y, block)| visit(*x, *y, &block[..planes]))
        })
    }

    /// Hands over several blocks a call, so that the walk is compiled once for all callers.
    fn for_each_batch(&self, origin_x: &Int, origin_y: &Int, visit: &mut BatchFn) -> Result<()> {
        let Some(bounds) = self.bounds() else {
            return Ok(());
        };
        let (x, y) = (bounds.x() - origin_x, bounds.y() - origin_y);
        let (right, bottom) = (&x + bounds.width() - 1, &y + bounds.height() - 1);
        let [Some(x), Some(y), Some(_), Some(_)] = [x, y, right, bottom].map(|at| at.to_i64())
        else {
            return Err(Error::limit("the pattern reaches past what 64-bit coordinates hold"));
        };
        let (mut batch, mut len) = ([(0, 0, Block::default()); 32], 0);
        let mut add = |x, y, planes: &[u64]| {
            batch[len] = (x, y, block::padded(planes));
            len = (len + 1) % batch.len();
            if len == 0 { visit(&batch) } else { Ok(()) }
        };
        match &self.0.storage {
            Storage::Tree(tree) => quadtree::for_each_block(&**tree, &bounds, |dx, dy, planes| {
                add(x.wrapping_add(dx), y.wrapping_add(dy), planes)
            })?,
            Storage::Bitmap(bitmap, at) => {
                // Blocks at multiples of 8 from the origin suit every caller best.
                let span = |inset: Int, len: &Int, offset: i64| -> Result<_> {
                    let start = i64::try_from(&inset)?;
                    let range = start - (offset & 7)..start + i64::try_from(len)?;
                    Ok((range, offset.wrapping_sub(start)))
                };
                let (columns, x) = span(bounds.x() - at.x(), bounds.width(), x)?;
                let (rows, y) = span(bounds.y() - at.y(), bounds.height(), y)?;
                bitmap.for_each_block(columns, rows, |dx, dy, planes| {
                    add(x.wrapping_add(dx), y.wrapping_add(dy), planes)
                })?;
            }
        }
        visit(&batch[..len])
    }
}

/// The pattern with no live cell.
impl Default for Pattern {
    fn default() -> Self {
        Self::from_tree(TreeBuilder::new(1, &Budget::new(0)).tree)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        let mismatch = || self.combine(other, Operation::Mismatch, &Budget::new(usize::MAX));
        Arc::ptr_eq(&self.0, &other.0)
            || self.bounds() == other.bounds()
                && self.population() == other.population()
                && mismatch().is_ok_and(|cells| cells.is_empty())
    }
}

impl Eq for Pattern {}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Pattern");
        fields.field("population", &self.population()).field("bounds", &self.bounds());
        if let Some(Ok(cells)) = (self.population() <= Int::from(64)).then(|| self.cells()) {
            fields.field("cells", &cells);
        }
        fields.finish()
    }
}
