//! Building a tree from cells that come row by row, from the top down.
//!
//! Eight rows make a *band* of leaves, and two bands make one of the next level, so only about one
//! band of each level is ever waiting. A band lists the columns at which its square changes. Gaps
//! and long runs therefore cost the same at any length.

use super::block::{self, Block};
use super::{LEAF_LEVEL, Pattern, TreeBuilder, quadtree};
use crate::budget::{Budget, Lease};
use crate::{Int, Result};

/// Squares are looked up this many at a time, so that their cache misses overlap.
const QUADS_PER_BATCH: usize = 128;

/// Cells to invert in one row of a leaf.
#[derive(Clone, Copy)]
struct Flip {
    /// Counted in leaves.
    column: u64,
    row: u8,
    cells: u8,
    /// The planes to flip.
    state: u8,
    /// Whether they are also inverted in every leaf to the right.
    extends_right: bool,
}

/// A band: a row of squares of one level. Its row and columns count such squares.
struct SquareRow {
    level: u32,
    row: u64,
    /// Each column at which the id changes, with the new id. Before the first, the id is 0.
    changes: Vec<(u64, u32)>,
    lease: Lease,
}

impl SquareRow {
    #[inline]
    fn set_from(&mut self, column: u64, id: u32) -> Result<()> {
        if id != self.changes.last().map_or(0, |change| change.1) {
            self.lease.reserve(&mut self.changes, 1)?;
            self.changes.push((column, id));
        }
        Ok(())
    }
}

/// Reads a band from left to right.
#[derive(Default)]
struct RowCursor<'a> {
    changes: &'a [(u64, u32)],
    id: u32,
}

impl RowCursor<'_> {
    /// Every column that has a change must be asked for.
    #[inline]
    fn id_at(&mut self, column: u64) -> u32 {
        if let [(next, id), rest @ ..] = self.changes
            && *next == column
        {
            (self.id, self.changes) = (*id, rest);
        }
        self.id
    }

    #[inline]
    fn next_change(&self) -> u64 {
        self.changes.first().map_or(u64::MAX, |change| change.0)
    }
}

/// Collects cells that do not overlap, at offsets from a corner of any size.
pub(crate) struct RowBuilder {
    builder: TreeBuilder,
    /// The cells lie within 2x2 squares of this level.
    top_level: u32,
    /// The first of those squares, and where the corner lies within it.
    origin: (Int, Int),
    inset: (u64, u64),
    /// The band of leaves that is being filled.
    row: u64,
    flips: Vec<Flip>,
    /// Bands whose parent may get more cells, the highest level first.
    waiting: Vec<SquareRow>,
    lease: Lease,
    budget: Budget,
}

impl RowBuilder {
    /// For cells at offsets below `side`, which is at most 2^62.
    pub(crate) fn new((x, y): (Int, Int), side: u64, planes: usize, budget: &Budget) -> Self {
        let (top_level, y) = (side.next_power_of_two().ilog2().max(LEAF_LEVEL), y - 1);
        Self {
            builder: TreeBuilder::new(planes, budget),
            top_level,
            inset: (quadtree::low_word(&x, top_level), quadtree::low_word(&y, top_level)),
            origin: (x >> top_level, y >> top_level),
            row: 0,
            flips: Vec::new(),
            waiting: Vec::new(),
            lease: budget.lease(),
            budget: budget.clone(),
        }
    }

    /// Adds 64 cells of one plane, rightward from (`x`, `y`).
    #[inline]
    pub(crate) fn add_word(&mut self, x: u64, y: u64, plane: usize, word: u64) -> Result<()> {
        let (x, row) = (x + self.inset.0, self.move_to(y)?);
        let mut rest = u128::from(word) << (x % 8);
        self.lease.reserve(&mut self.flips, 9)?;
        while rest != 0 {
            let shift = rest.trailing_zeros() & !7;
            let (column, cells) = ((x + u64::from(shift)) / 8, (rest >> shift) as u8);
            self.flips.push(Flip { column, row, cells, state: 1 << plane, extends_right: false });
            rest &= !(0xFF << shift);
        }
        Ok(())
    }

    /// Adds `length` cells rightward from (`x`, `y`).
    pub(crate) fn add_run(&mut self, x: u64, y: u64, length: u64, state: u8) -> Result<()> {
        let (x, row) = (x + self.inset.0, self.move_to(y)?);
        self.lease.reserve(&mut self.flips, 4)?;
        // Each end inverts the rest of the row: whole leaves, and then the cells before it again.
        for end in [x, x + length] {
            let flip =
                |cells, extends_right| Flip { column: end / 8, row, cells, state, extends_right };
            self.flips.extend([flip(0xFF, true), flip(!(0xFF << (end % 8)), false)]);
        }
        Ok(())
    }

    /// Gives the row of `y` within its leaves.
    #[inline]
    fn move_to(&mut self, y: u64) -> Result<u8> {
        let y = y + self.inset.1;
        if y / 8 != self.row {
            self.end_leaves()?;
            self.row = y / 8;
            let is_complete = |band: &mut SquareRow| band.row / 2 != y >> (band.level + 1);
            while let Some(band) = self.waiting.pop_if(is_complete) {
                self.merge_upward(band)?;
            }
        }
        Ok((y % 8) as u8)
    }

    fn band(&self, level: u32, row: u64) -> SquareRow {
        SquareRow { level, row, changes: Vec::new(), lease: self.budget.lease() }
    }

    fn end_leaves(&mut self) -> Result<()> {
        if self.flips.is_empty() {
            return Ok(());
        }
        let mut band = self.band(LEAF_LEVEL, self.row);
        let (mut carried, mut carried_id) = (Block::default(), 0);
        self.flips.sort_unstable_by_key(|flip| flip.column);
        let mut leaves = self.flips.chunk_by(|a, b| a.column == b.column).peekable();
        while let Some(flips) = leaves.next() {
            let (column, mut leaf) = (flips[0].column, carried);
            for flip in flips {
                let cells = u64::from(flip.cells) << (8 * flip.row);
                for plane in block::set_bits(flip.state.into()) {
                    leaf[plane as usize] ^= cells;
                    carried[plane as usize] ^= if flip.extends_right { cells } else { 0 };
                }
            }
            if flips.iter().any(|flip| flip.extends_right) {
                carried_id = self.builder.leaf(&carried)?;
            }
            band.set_from(column, self.builder.leaf(&leaf)?)?;
            if leaves.peek().is_none_or(|next| next[0].column > column + 1) {
                band.set_from(column + 1, carried_id)?;
            }
        }
        self.flips.clear();
        self.waiting.push(band);
        Ok(())
    }

    /// Replaces `band`, and the one above it if that is waiting, by their parent.
    fn merge_upward(&mut self, band: SquareRow) -> Result<()> {
        let above = self.waiting.pop_if(|other| other.level == band.level);
        let mut halves = [RowCursor::default(), RowCursor::default()];
        for half in above.iter().chain([&band]) {
            halves[(half.row % 2) as usize].changes = &half.changes;
        }
        let mut parent = self.band(band.level + 1, band.row / 2);
        let (mut next_column, mut quads) = (Some(0), Vec::new());
        while next_column.is_some() {
            while let Some(column) = next_column.filter(|_| quads.len() < QUADS_PER_BATCH) {
                let [[nw, ne], [sw, se]] = halves
                    .each_mut()
                    .map(|half| [half.id_at(2 * column), half.id_at(2 * column + 1)]);
                quads.push((column, [nw, ne, sw, se]));
                next_column = match halves[0].next_change().min(halves[1].next_change()) {
                    _ if (nw, sw) != (ne, se) => Some(column + 1),
                    u64::MAX => None,
                    next => Some(next / 2),
                };
            }
            self.builder.expect_branches(parent.level, quads.iter().map(|quad| quad.1));
            for (column, quad) in quads.drain(..) {
                parent.set_from(column, self.builder.branch(parent.level, quad)?)?;
            }
        }
        self.waiting.push(parent);
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<Pattern> {
        self.end_leaves()?;
        while let Some(band) = self.waiting.pop_if(|band| band.level < self.top_level) {
            self.merge_upward(band)?;
        }
        let mut squares = Vec::new();
        for band in &self.waiting {
            let mut cursor = RowCursor { changes: &band.changes, id: 0 };
            squares.extend([0, 1].map(|x| (band.row as i64, x as i64, cursor.id_at(x))));
        }
        squares.retain(|square| square.2 != 0);
        self.builder.assemble(squares, self.top_level, self.origin)
    }
}
