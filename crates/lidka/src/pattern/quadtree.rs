//! What every quadtree can do, written once for [`Tree`](super::Tree) and for HashLife's store.
//!
//! No walk here recurses, so depth costs no stack. Most go a level at a time, which also lets the
//! processor overlap the cache misses of a large store.

use super::block::{self, Block};
use super::levels::SquaresByLevel;
use super::tree::{LEAF_LEVEL, check_level};
use super::{Pattern, TreeBuilder, crop};
use crate::budget::Budget;
use crate::{Int, Rect, Result};

/// A tree of squares under a root that is centred as in Golly: see [`corner`].
///
/// Id 0 is the empty square of every level, and **any other id has a live cell**. A branch's id is
/// used at one level only; leaves may be numbered with the branches or separately.
pub(crate) trait Quadtree: Sized {
    fn root(&self) -> u32;

    /// The root's level, which is above the leaves'.
    fn level(&self) -> u32;

    /// From 3 (8x8) to 6 (64x64).
    fn leaf_level(&self) -> u32;

    fn planes(&self) -> usize;

    /// More than the highest id of a leaf. Side tables have this many entries.
    fn leaf_ids(&self) -> usize;

    /// More than the highest id of a branch.
    fn branch_ids(&self) -> usize;

    /// North-west, north-east, south-west, south-east. `id` is not 0.
    fn children(&self, id: u32) -> [u32; 4];

    /// The block in column `x` and row `y` of a leaf's blocks. `leaf` is not 0.
    fn block(&self, leaf: u32, x: usize, y: usize) -> Block;

    /// The live cells of a leaf. Worth replacing where a leaf is not stored as blocks.
    #[inline(always)]
    fn leaf_population(&self, leaf: u32) -> u32 {
        blocks_of(self, leaf).map(|(_, _, block)| block::live(&block).count_ones()).sum()
    }

    fn population(&self) -> Int {
        SquaresByLevel::of(self).sum(|leaf| self.leaf_population(leaf))
    }

    fn bounds(&self) -> Option<Rect> {
        if self.root() == 0 {
            return None;
        }
        let (left, top) = corner(self.level());
        let side = Int::power_of_two(self.level());
        Some(Rect::from_edges(
            &left + margin(self, [0, 2], |x, _| x, |live| columns(live).trailing_zeros()),
            &top + margin(self, [0, 1], |_, y| y, |live| live.trailing_zeros() / 8),
            left + &side - margin(self, [1, 3], |x, _| !x, |live| columns(live).leading_zeros()),
            top + &side - margin(self, [2, 3], |_, y| !y, |live| live.leading_zeros() / 8),
        ))
    }

    /// A pattern of the cells in `region`, or of all of them.
    fn copy(&self, region: Option<&Rect>, budget: &Budget) -> Result<Pattern> {
        check_level(self.level().into())?;
        match region.filter(|region| !region.contains(&root_square(self.level()))) {
            Some(region) => crop::crop(self, region, crop::Keep::Inside, budget),
            None => copy_all(self, budget),
        }
    }
}

/// The top-left cell of a root. Golly puts the centre at (0, 1), so that is where the south-east
/// quarter starts.
pub(crate) fn corner(level: u32) -> (Int, Int) {
    let left = -Int::power_of_two(level - 1);
    let top = &left + 1;
    (left, top)
}

pub(super) fn root_square(level: u32) -> Rect {
    let ((left, top), side) = (corner(level), Int::power_of_two(level));
    Rect::new(left, top, &side, &side)
}

/// The level of the smallest root that holds `region`.
pub(super) fn level_for(region: &Rect) -> Result<u32> {
    let reach = [-region.x(), region.right(), -region.y() + 1, region.bottom() - 1];
    let farthest = reach.into_iter().fold(Int::from(8), Int::max);
    check_level((farthest - 1).bits() + 1)
}

/// The lowest `bits` binary digits of a number in two's complement, up to 64.
pub(super) fn low_word(number: &Int, bits: u32) -> u64 {
    match number.to_i64() {
        Some(small) => small as u64 & block::low_bits(bits as usize),
        None => (number - ((number >> bits) << bits)).saturating_u64(),
    }
}

/// The blocks of a leaf, each after its column and row.
#[inline(always)]
pub(super) fn blocks_of(
    tree: &impl Quadtree,
    leaf: u32,
) -> impl Iterator<Item = (usize, usize, Block)> {
    let bits = tree.leaf_level() - LEAF_LEVEL;
    (0..1usize << (2 * bits)).map(move |index| {
        let (x, y) = (index & ((1 << bits) - 1), index >> bits);
        (x, y, tree.block(leaf, x, y))
    })
}

/// The columns of a block that hold a live cell.
fn columns(live: u64) -> u8 {
    live.to_le_bytes().iter().fold(0, |columns, row| columns | row)
}

/// The number of dead columns or rows along one edge of the root. `near` are the quarters on that
/// edge; `blocks_before` and `cells_before` measure from it within a leaf and within a block.
fn margin(
    tree: &impl Quadtree,
    near: [usize; 2],
    blocks_before: fn(usize, usize) -> usize,
    cells_before: fn(u64) -> u32,
) -> Int {
    let (mut margin, mut along_edge) = (Int::ZERO, vec![tree.root()]);
    for level in (tree.leaf_level()..tree.level()).rev() {
        let quarters = |which: [usize; 2]| -> Vec<u32> {
            let pairs =
                along_edge.iter().flat_map(|&id| which.map(|index| tree.children(id)[index]));
            pairs.filter(|&id| id != 0).collect()
        };
        let mut next = quarters(near);
        if next.is_empty() {
            margin += Int::power_of_two(level);
            next = quarters(near.map(|index| 3 - index));
        }
        next.sort_unstable();
        next.dedup();
        along_edge = next;
    }
    let last_block = (1 << (tree.leaf_level() - LEAF_LEVEL)) - 1;
    let within_leaf =
        along_edge.iter().flat_map(|&leaf| blocks_of(tree, leaf)).filter_map(|(x, y, b)| {
            let live = block::live(&b);
            (live != 0).then(|| 8 * (blocks_before(x, y) & last_block) as u32 + cells_before(live))
        });
    margin + within_leaf.min().unwrap_or(0)
}

/// The source's squares are distinct already, so only its leaves' parts need hashing.
fn copy_all(tree: &impl Quadtree, budget: &Budget) -> Result<Pattern> {
    let (levels, mut lease) = (SquaresByLevel::of(tree), budget.lease());
    lease.grow(levels.branches_upward().map(size_of_val).sum())?;
    let mut builder = TreeBuilder::new(tree.planes(), budget);
    let mut ids = vec![0];
    for &leaf in &levels.lowest {
        ids.push(builder.small_square(tree.leaf_level(), |x, y| tree.block(leaf, x, y))?);
    }
    for branches in levels.branches_upward() {
        let copy =
            |indices: &[u32; 4]| builder.new_branch(indices.map(|index| ids[index as usize]));
        ids = std::iter::once(Ok(0)).chain(branches.iter().map(copy)).collect::<Result<_>>()?;
    }
    builder.finish(ids.get(1).copied().unwrap_or(0), tree.level())
}

/// Visits the non-empty squares of `stop_level` that meet `region`, north-west first, with the low
/// 64 bits of their corners' offsets from the region's corner, in units of `2^unit_level` cells.
#[inline(always)]
pub(super) fn for_each_square(
    tree: &impl Quadtree,
    region: &Rect,
    stop_level: u32,
    unit_level: u32,
    mut visit: impl FnMut(i64, i64, u32) -> Result<()>,
) -> Result<()> {
    let Some(edges) = crop::CropEdges::new(region, tree.level()).filter(|_| tree.root() != 0)
    else {
        return Ok(());
    };
    let (left, top) = corner(tree.level());
    let offset = |cells: Int| low_word(&(cells >> unit_level), 64) as i64;
    let (x, y) = (offset(left - region.x()), offset(top - region.y()));
    let mut pending = vec![(x, y, tree.root(), tree.level(), crop::CropEdges::ALL)];
    while let Some((x, y, id, level, cuts)) = pending.pop() {
        if level <= stop_level {
            visit(x, y, id)?;
            continue;
        }
        let half = 1i64.checked_shl(level - 1 - unit_level).unwrap_or(0);
        let (children, cuts) = (tree.children(id), edges.quarters(cuts, level));
        for quarter in (0..4).rev() {
            if let Some(cuts) = cuts[quarter].filter(|_| children[quarter] != 0) {
                let x = x.wrapping_add(if quarter % 2 == 1 { half } else { 0 });
                let y = y.wrapping_add(if quarter >= 2 { half } else { 0 });
                pending.push((x, y, children[quarter], level - 1, cuts));
            }
        }
    }
    Ok(())
}

/// Visits the non-empty blocks of the leaves that meet `region`, with their offsets from its
/// corner.
#[inline(always)]
pub(super) fn for_each_block(
    tree: &impl Quadtree,
    region: &Rect,
    mut visit: impl FnMut(i64, i64, &[u64]) -> Result<()>,
) -> Result<()> {
    for_each_square(tree, region, tree.leaf_level(), 0, |x, y, leaf| {
        for (column, row, block) in blocks_of(tree, leaf) {
            let planes = &block[..tree.planes()];
            if block::live(planes) != 0 {
                visit(x.wrapping_add(8 * column as i64), y.wrapping_add(8 * row as i64), planes)?;
            }
        }
        Ok(())
    })
}
