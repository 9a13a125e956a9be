//! Finding small shapes in a pattern of any size.
//!
//! A match belongs to the square that holds its first cell, and lies within that square and the
//! eight around it. So equal groups of 3×3 squares have equal matches, and each is searched once.
//!
//! In a square, a cell can be a shape's first only if those before it are dead. The 8×8 cells
//! around it then choose among all shapes at once, by one table for each row. Whatever a shape has
//! outside that window is compared afterwards.

use super::block::{self, Block};
use super::squares::Root;
use super::{LEAF_LEVEL, Pattern, Quadtree, Tree};
use crate::budget::{Budget, Lease};
use crate::{Control, Error, Int, Result};
use hashbrown::HashMap;
use std::collections::BTreeMap;

/// Where a shape's first cell is in its first window.
const ANCHOR: [i64; 2] = [3, 1];
/// Smaller squares repeat more often, but there are more of them to look up.
const LEAST_SEARCH_LEVEL: u32 = 5;
const WORK_PER_GROUP: u64 = 100;
const WORK_PER_WINDOW: u64 = 30;

/// What 8×8 cells must be.
#[derive(Clone, Copy, Default)]
struct ShapeWindow {
    /// From the shape's first cell.
    corner: [i64; 2],
    /// The cells that matter.
    mask: u64,
    cells: Block,
}

/// Cells that must have given states, among them 0.
pub(crate) struct Shape {
    /// The one around the first cell comes first.
    windows: Vec<ShapeWindow>,
}

impl Shape {
    /// Positions count from the first live cell in row order. The cells to its west and north must
    /// be among those given.
    pub(crate) fn new(cells: impl IntoIterator<Item = ([i64; 2], u8)>) -> Self {
        let mut windows = BTreeMap::<_, ShapeWindow>::new();
        for (position, state) in cells {
            let [x, y] = [0, 1].map(|axis| position[axis] + ANCHOR[axis]);
            let (block, bit) = ([x >> 3, y >> 3], (y & 7) * 8 + (x & 7));
            let window = windows.entry((block != [0, 0], block)).or_default();
            window.corner = [0, 1].map(|axis| 8 * block[axis] - ANCHOR[axis]);
            window.mask |= 1 << bit;
            for (digit, plane) in window.cells.iter_mut().enumerate() {
                *plane |= u64::from(state >> digit & 1) << bit;
            }
        }
        Self { windows: windows.into_values().collect() }
    }

    /// How far from the first cell its windows reach.
    fn reach(&self) -> u64 {
        let corners = self.windows.iter().flat_map(|window| window.corner);
        corners.map(|cells| cells.unsigned_abs() + 8).max().unwrap_or(0)
    }
}

/// The ids of 3×3 squares, row by row.
type Group = [u32; 9];

/// Where a shape's first cell is in a square, and the shape's index.
type Hit = ([i64; 2], usize);

struct Matcher<'a> {
    tree: &'a Tree,
    level: u32,
    shapes: &'a [Shape],
    /// For each 64 shapes, each row of the first window and each byte of live cells in that row:
    /// the shapes that allow it.
    tables: Vec<[[u64; 256]; 8]>,
}

impl Pattern {
    /// Visits each place of each shape, with the shape's index. The position of its first cell
    /// comes as an origin and an offset. `lease` is first charged `match_bytes` for each match.
    pub(crate) fn for_each_match(
        &self,
        shapes: &[Shape],
        (lease, match_bytes): (&mut Lease, usize),
        budget: &Budget,
        control: &mut Control,
        mut visit: impl FnMut(&[Int; 2], [i64; 2], usize) -> Result<()>,
    ) -> Result<()> {
        let (tree, mut scratch) = (self.tree(budget)?, budget.lease());
        let reach = shapes.iter().map(Shape::reach).max().unwrap_or(0);
        let level = reach.next_power_of_two().ilog2().max(LEAST_SEARCH_LEVEL).min(tree.level());
        let matcher = Matcher::new(&tree, level, shapes, &mut scratch)?;

        // The distinct groups of one level, and above it the indices, from 1, of their quarters.
        let mut groups = vec![[0, 0, 0, 0, tree.root(), 0, 0, 0, 0]];
        let mut branches: Vec<Vec<[u32; 4]>> = Vec::new();
        for _ in level..tree.level() {
            let (above, below) = divide(&tree, &groups, &mut scratch, control)?;
            branches.push(above);
            groups = below;
        }
        let (mut hits, mut ends) = (Vec::new(), vec![0]);
        for group in &groups {
            matcher.search(group, &mut hits, &mut scratch, control)?;
            ends.push(hits.len());
        }

        // Squares with no match are cut off, so that only those with one are walked.
        let mut counts: Vec<u64> = ends.windows(2).map(|two| (two[1] - two[0]) as u64).collect();
        for above in branches.iter_mut().rev() {
            let count = |index: u32| index.checked_sub(1).map_or(0, |at| counts[at as usize]);
            for index in above.as_flattened_mut().iter_mut().filter(|index| count(**index) == 0) {
                *index = 0;
            }
            let total =
                |quarters: &[u32; 4]| quarters.map(count).into_iter().fold(0, u64::saturating_add);
            counts = above.iter().map(total).collect();
        }
        let count = counts.first().copied().unwrap_or(0);
        let bytes = usize::try_from(count).unwrap_or(usize::MAX).saturating_mul(match_bytes);
        lease.grow(bytes).map_err(|error| {
            let count = if count == u64::MAX { "countless".into() } else { count.to_string() };
            let advice = "crop the pattern first";
            Error::new(error.kind(), format!("{count} matches do not fit in memory; {advice}"))
        })?;
        let children =
            |index: u32, at: u32| branches[(tree.level() - at) as usize][index as usize - 1];
        let root = Root::new((count > 0).into(), tree.level());
        root.for_each_square(level, children, |origin, [x, y], index| {
            let found = &hits[ends[index as usize - 1]..ends[index as usize]];
            control.spend(found.len() as u64 * WORK_PER_GROUP, || Int::ZERO)?;
            found.iter().try_for_each(|&([dx, dy], shape)| visit(origin, [x + dx, y + dy], shape))
        })
    }
}

/// The distinct groups around the non-empty quarters of each group's middle square, with the
/// indices of each one's four among them.
fn divide(
    tree: &Tree,
    groups: &[Group],
    lease: &mut Lease,
    control: &mut Control,
) -> Result<(Vec<[u32; 4]>, Vec<Group>)> {
    let (mut above, mut below) = (lease.filled(groups.len(), [0; 4])?, Vec::new());
    let table_bytes = 8 * groups.len() * size_of::<(Group, u32)>();
    lease.grow(table_bytes)?;
    let mut indices = HashMap::<Group, u32>::with_capacity(2 * groups.len());
    for (group, quarters) in groups.iter().zip(&mut above) {
        let children = group.map(|id| tree.children(id));
        let at = |x: usize, y: usize| children[y / 2 * 3 + x / 2][y % 2 * 2 + x % 2];
        lease.reserve(&mut below, 4)?;
        for quarter in (0..4).filter(|&quarter| children[4][quarter] != 0) {
            let inner: Group =
                std::array::from_fn(|i| at(1 + quarter % 2 + i % 3, 1 + quarter / 2 + i / 3));
            quarters[quarter] = *indices.entry(inner).or_insert_with(|| {
                below.push(inner);
                below.len() as u32
            });
        }
        control.spend(WORK_PER_GROUP, || Int::ZERO)?;
    }
    lease.shrink(table_bytes);
    Ok((above, below))
}

impl<'a> Matcher<'a> {
    fn new(tree: &'a Tree, level: u32, shapes: &'a [Shape], lease: &mut Lease) -> Result<Self> {
        let mut tables = lease.filled(shapes.len().div_ceil(64), [[0; 256]; 8])?;
        for (index, shape) in shapes.iter().enumerate() {
            let ShapeWindow { mask, cells, .. } = &shape.windows[0];
            let rows = mask.to_le_bytes().into_iter().zip(block::live(cells).to_le_bytes());
            for (table, (mask, live)) in tables[index / 64].iter_mut().zip(rows) {
                for (entry, byte) in table.iter_mut().zip(0..=255) {
                    *entry |= u64::from(byte & mask == live) << (index % 64);
                }
            }
        }
        Ok(Self { tree, level, shapes, tables })
    }

    /// The leaf in a column and row of leaves, which count from the corner of the middle square.
    #[inline(always)]
    fn leaf(&self, group: &Group, x: i64, y: i64) -> &[u64] {
        let depth = self.level - LEAF_LEVEL;
        let mut id = match [(x >> depth) + 1, (y >> depth) + 1] {
            [column @ 0..3, row @ 0..3] => group[(3 * row + column) as usize],
            _ => 0,
        };
        for bit in (0..depth).rev() {
            id = self.tree.children(id)[((y >> bit & 1) * 2 + (x >> bit & 1)) as usize];
        }
        self.tree.leaf(id)
    }

    fn holds(&self, group: &Group, first: [i64; 2], window: &ShapeWindow) -> bool {
        let [x, y] = [0, 1].map(|axis| first[axis] + window.corner[axis]);
        let leaves = [0, 1, 2, 3].map(|i| self.leaf(group, (x >> 3) + i % 2, (y >> 3) + i / 2));
        let plane = |plane: usize| cut(leaves.map(|leaf| leaf[plane]), x & 7, y & 7);
        window.cells.iter().enumerate().all(|(index, &wanted)| {
            wanted == if index < self.tree.planes() { plane(index) & window.mask } else { 0 }
        })
    }

    /// Adds the matches in the group's middle square.
    fn search(
        &self,
        group: &Group,
        hits: &mut Vec<Hit>,
        lease: &mut Lease,
        control: &mut Control,
    ) -> Result<()> {
        let mut pending = Vec::with_capacity(8);
        pending.push((group[4], self.level, 0_i64, 0_i64));
        while let Some((id, level, x, y)) = pending.pop() {
            if level == LEAF_LEVEL {
                control.spend(self.search_leaf(group, [x, y], hits, lease)?, || Int::ZERO)?;
                continue;
            }
            for (quarter, id) in (0..).zip(self.tree.children(id)).filter(|&(_, id)| id != 0) {
                pending.push((id, level - 1, 2 * x + quarter % 2, 2 * y + quarter / 2));
            }
        }
        Ok(())
    }

    /// Adds the matches whose first cell is in one leaf, and gives the work done.
    fn search_leaf(
        &self,
        group: &Group,
        [column, row]: [i64; 2],
        hits: &mut Vec<Hit>,
        lease: &mut Lease,
    ) -> Result<u64> {
        let around: [u64; 9] = std::array::from_fn(|i| {
            block::live(self.leaf(group, column + i as i64 % 3 - 1, row + i as i64 / 3 - 1))
        });
        // The live cells of the window whose corner is this far from the leaf's, from -8 to 7.
        let window = |x: i64, y: i64| {
            let first = (((y >> 3) + 1) * 3 + (x >> 3) + 1) as usize;
            cut([0, 1, 3, 4].map(|offset| around[first + offset]), x & 7, y & 7)
        };
        let mut windows = 3;
        for bit in block::set_bits(around[4] & !window(-1, 0) & !window(0, -1)) {
            let (x, y) = (i64::from(bit % 8), i64::from(bit / 8));
            let rows = window(x - ANCHOR[0], y - ANCHOR[1]).to_le_bytes();
            let first = [8 * column + x, 8 * row + y];
            for (chunk, table) in self.tables.iter().enumerate() {
                windows += 1;
                let allowed =
                    (0..8).fold(u64::MAX, |all, row| all & table[row][rows[row] as usize]);
                for index in block::set_bits(allowed).map(|bit| 64 * chunk + bit as usize) {
                    // The tables have settled the first window, unless there are several states.
                    let shape = &self.shapes[index].windows;
                    let is_settled = self.tree.planes() == 1 && shape[0].cells[1..] == [0; 7];
                    let mut rest =
                        shape[usize::from(is_settled)..].iter().inspect(|_| windows += 1);
                    if rest.all(|window| self.holds(group, first, window)) {
                        lease.reserve(hits, 1)?;
                        hits.push((first, index));
                    }
                }
            }
        }
        Ok(windows * WORK_PER_WINDOW)
    }
}

/// The 8×8 cells whose corner is at (`x`, `y`), each from 0 to 7, in the first of 2×2 blocks.
#[inline(always)]
fn cut([north_west, north_east, south_west, south_east]: [u64; 4], x: i64, y: i64) -> u64 {
    let rows =
        |north: u64, south: u64| ((u128::from(south) << 64 | u128::from(north)) >> (8 * y)) as u64;
    let from_west = block::FIRST_COLUMN * (0xff >> x);
    rows(north_west, south_west) >> x & from_west
        | rows(north_east, south_east) << (8 - x) & !from_west
}
