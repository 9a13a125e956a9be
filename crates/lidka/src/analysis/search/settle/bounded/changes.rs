//! From the cells that changed in 64 columns to a few tight rectangles.

use crate::ash::cells::Point;
use crate::geometry::SmallRect;
use crate::simd::{MAX_LANES, Word};

/// Changes are separate if this many rows or columns between them have none. It is a power of two.
const GAP: u32 = 8;

/// Some changes that lie close together.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub(super) area: SmallRect,
    /// It is equal for equal changes, wherever they are.
    pub(super) signature: u64,
}

impl Change {
    /// A change that no step has made.
    pub(super) fn of(area: SmallRect) -> Self {
        Self { area, signature: 0 }
    }

    pub(super) fn joined(self, other: Self) -> Self {
        Self {
            area: self.area.union(other.area),
            signature: mixed(other.signature, self.signature),
        }
    }
}

/// Some of the rows and columns that are searched for changes. The rows are at most 64.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    first_row: usize,
    rows: usize,
    columns: u64,
}

/// What is known of the changes in at most 64 rows.
pub(super) struct Survey<W> {
    used_rows: u64,
    any: W,
    /// It may overflow if the changes are in the last columns, which only spoils their signature.
    sum: W,
}

impl<W: Word> Survey<W> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { used_rows: 0, any: W::zero(), sum: W::zero() }
    }

    /// Adds a vector of rows from this one on.
    #[inline(always)]
    pub(super) fn add(&mut self, row: usize, cells: W) {
        self.used_rows |= cells.nonzero_lanes().wrapping_shl(row as u32);
        (self.any, self.sum) = (self.any | cells, self.sum.add_lanes(cells));
    }

    #[inline(always)]
    fn of(rows: &[u64], piece: Piece) -> Self {
        let mut survey = Self::new();
        let rows = &rows[piece.first_row..][..piece.rows.next_multiple_of(W::LANES)];
        for (index, lanes) in rows.chunks_exact(W::LANES).enumerate() {
            let row = index * W::LANES;
            survey
                .add(row, W::load(lanes) & W::splat(piece.columns) & first_lanes(piece.rows - row));
        }
        survey
    }

    /// Of the changes, if the first bit of the first row is at this place.
    #[inline(always)]
    pub(super) fn bounds(&self, corner: Point) -> SmallRect {
        let (rows, columns, _) = self.totals();
        if rows == 0 { SmallRect::EMPTY } else { bounds_of_bits(corner, rows, columns) }
    }

    /// The rows and the columns that have changes, and the sum of the rows.
    #[inline(always)]
    fn totals(&self) -> (u64, u64, u64) {
        let mut used_columns = 0;
        for lane in &self.any.lanes()[..W::LANES] {
            used_columns |= lane;
        }
        (self.used_rows, used_columns, sum_of_lanes(self.sum))
    }
}

/// The bounds of the rows and columns whose bits are set, counted from this corner. Both have some.
#[inline(always)]
fn bounds_of_bits([x, y]: Point, rows: u64, columns: u64) -> SmallRect {
    SmallRect {
        start: [x + i64::from(columns.trailing_zeros()), y + i64::from(rows.trailing_zeros())],
        end: [x + i64::from(columns.ilog2()) + 1, y + i64::from(rows.ilog2()) + 1],
    }
}

#[inline(always)]
fn sum_of_lanes<W: Word>(word: W) -> u64 {
    let mut sum = 0_u64;
    for &lane in &word.lanes()[..W::LANES] {
        sum = sum.wrapping_add(lane);
    }
    sum
}

/// Adds the changes that are set in `rows`, whose first bit is at `corner`. The last [`MAX_LANES`]
/// rows are spare. `pieces` is working memory.
#[inline(always)]
pub(super) fn add_changes<W: Word>(
    changes: &mut Vec<Change>,
    corner: Point,
    rows: &[u64],
    pieces: &mut Vec<Piece>,
) {
    let count = rows.len() - MAX_LANES;
    let mut piece = Piece { first_row: 0, rows: count.min(64), columns: !0 };
    for first_row in (64..count).step_by(64) {
        pieces.push(Piece { first_row, rows: (count - first_row).min(64), columns: !0 });
    }
    loop {
        let (used_rows, used_columns, sum) = Survey::<W>::of(rows, piece).totals();
        if used_rows != 0 {
            let (first_rows, first_columns) = (first_run(used_rows), first_run(used_columns));
            let (left, top) = (used_columns.trailing_zeros(), used_rows.trailing_zeros());
            if first_rows != used_rows {
                let part = |used: u64| Piece {
                    first_row: piece.first_row + used.trailing_zeros() as usize,
                    rows: (used.ilog2() + 1 - used.trailing_zeros()) as usize,
                    ..piece
                };
                pieces.push(part(used_rows ^ first_rows));
                piece = part(first_rows);
                continue;
            } else if first_columns != used_columns {
                pieces.push(Piece { columns: used_columns ^ first_columns, ..piece });
                piece.columns = first_columns;
                continue;
            }
            let corner = [corner[0], corner[1] + piece.first_row as i64];
            let signature = mixed(mixed(used_rows >> top, used_columns >> left), sum >> left);
            changes
                .push(Change { area: bounds_of_bits(corner, used_rows, used_columns), signature });
        }
        let Some(next) = pieces.pop() else { return };
        piece = next;
    }
}

/// A hash of two numbers that is the same on every machine.
#[inline(always)]
pub(super) fn mixed(a: u64, b: u64) -> u64 {
    a.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29) ^ b
}

/// All bits of the first `count` lanes.
#[inline(always)]
pub(super) fn first_lanes<W: Word>(count: usize) -> W {
    static EDGE: [[u64; MAX_LANES]; 2] = [[!0; MAX_LANES], [0; MAX_LANES]];
    W::load(&EDGE.as_flattened()[MAX_LANES.saturating_sub(count)..])
}

/// The set bits that come before the first gap.
#[inline(always)]
fn first_run(bits: u64) -> u64 {
    let mut filled = bits;
    for doubling in 0..GAP.ilog2() {
        filled |= filled << (1 << doubling);
    }
    bits & !filled.wrapping_add(bits & bits.wrapping_neg())
}
