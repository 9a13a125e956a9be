//! Where the cells of boards lie in the lanes of vectors.
//!
//! A lane holds a row of one board or, side by side, the same row of as many narrow boards as fit.
//! Or one tall board is cut into *bands*, one for each lane, of which the last few are a row
//! shorter.
//!
//! Wider boards are cut into *columns* of 64 cells. A column is stored from top to bottom, between
//! two ghost rows that hold what lies beyond the edges, and with a spare row if the height is odd.
//! After the last column comes one that stays dead. Bits that belong to no board hold anything, and
//! never reach one that does.

use super::BoardShape;
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct LaneLayout {
    /// Of a board, or of a band that is not short.
    pub(super) shape: BoardShape,
    pub(super) boards_per_lane: usize,
    pub(super) columns: usize,
    pub(super) column_words: usize,
    /// The leftmost bit of every board in a lane.
    pub(super) first_bits: u64,
    /// If the lanes are bands: how many are not short.
    pub(super) tall_bands: Option<usize>,
}

impl LaneLayout {
    pub(super) fn new(shape: BoardShape) -> Self {
        Self::with_boards_per_lane(shape, (64 / shape.width).max(1))
    }

    /// `None` if the board has too few rows.
    pub(super) fn in_bands(board: BoardShape, lanes: usize) -> Option<Self> {
        let band = BoardShape { height: board.height.div_ceil(lanes), ..board };
        let tall_bands = Some(lanes + board.height - lanes * band.height);
        (band.height > 1).then(|| Self { tall_bands, ..Self::with_boards_per_lane(band, 1) })
    }

    fn with_boards_per_lane(shape: BoardShape, boards_per_lane: usize) -> Self {
        Self {
            shape,
            boards_per_lane,
            columns: shape.width.div_ceil(64),
            column_words: shape.height.next_multiple_of(2) + 2,
            first_bits: (0..boards_per_lane).map(|board| 1 << (board * shape.width)).sum(),
            tall_bands: None,
        }
    }

    /// The cells of a group, of which there are `count`, that each lane holds.
    pub(super) fn lane_spans(self, count: usize) -> impl Iterator<Item = Range<usize>> {
        let short_bands =
            move |lane: usize| self.tall_bands.map_or(0, |tall| lane.saturating_sub(tall));
        let start = move |lane| lane * self.lane_cells() - short_bands(lane) * self.shape.width;
        (0..)
            .map(move |lane| start(lane)..start(lane + 1).min(count))
            .take_while(|span| !span.is_empty())
    }

    /// The bits of one of a lane's boards in a column.
    #[inline(always)]
    pub(super) fn board_bits(self, board: usize, column: usize) -> u64 {
        u64::MAX >> (63 - self.last_bit(column)) << (board * self.shape.width)
    }

    #[inline(always)]
    pub(super) fn plane_words(self) -> usize {
        (self.columns + 1).saturating_mul(self.column_words)
    }

    #[inline(always)]
    pub(super) fn lane_cells(self) -> usize {
        self.boards_per_lane * self.shape.cells()
    }

    /// The bit of a board's rightmost cell in a column, counted from its leftmost.
    #[inline(always)]
    pub(super) fn last_bit(self, column: usize) -> u32 {
        if column + 1 == self.columns { ((self.shape.width - 1) % 64) as u32 } else { 63 }
    }

    #[inline(always)]
    pub(super) fn has_side_neighbours(self) -> bool {
        self.shape.wraps || self.columns > 1
    }

    /// The columns to the west and to the east.
    #[inline(always)]
    pub(super) fn neighbours(self, column: usize) -> (usize, usize) {
        let (last, dead) = (self.columns - 1, self.columns);
        let (before, after) = if self.shape.wraps { (last, 0) } else { (dead, dead) };
        (
            if column == 0 { before } else { column - 1 },
            if column == last { after } else { column + 1 },
        )
    }

    /// Visits each board's share of each word of a plane, with the word's index, the share's shift
    /// and mask, and its offset in the stream.
    #[inline(always)]
    pub(super) fn for_each_piece(self, mut visit: impl FnMut(usize, u32, u64, usize)) {
        let BoardShape { width, height, .. } = self.shape;
        for board in 0..self.boards_per_lane {
            for column in 0..self.columns {
                let mask = u64::MAX >> (63 - self.last_bit(column));
                for y in 0..height {
                    let offset = (board * height + y) * width + 64 * column;
                    visit(column * self.column_words + 1 + y, (board * width) as u32, mask, offset);
                }
            }
        }
    }
}
