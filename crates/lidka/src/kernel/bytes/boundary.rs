//! Describes a Larger than Life neighbourhood by the straight pieces of its outline.
//!
//! Let P be the number of live cells to the left of a position in its row. A neighbourhood's count
//! is the sum of P down its right edge minus the sum down its left edge. Along a straight piece of
//! an edge, that sum is the difference of two running totals of P, however long the piece is. A
//! square has two pieces, a diamond four, and a circle a number that grows with its range.

use crate::rule::RangeRule;

/// The line along which P is totalled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    /// P itself.
    None,
    /// Down one row, and this many columns to the right.
    Down(isize),
}

/// One total, by its position from the top-left corner of the square around the neighbourhood.
/// Rows and columns count from 1, since a piece starts from the total just before it.
#[derive(Clone, Copy)]
pub(super) struct Term {
    /// An index into [`Boundary::directions`].
    pub(super) direction: usize,
    pub(super) row: usize,
    pub(super) column: usize,
}

#[derive(Default)]
pub(super) struct Boundary {
    pub(super) directions: Vec<Direction>,
    /// The count is the sum of the first term of each pair minus the second.
    pub(super) pairs: Vec<[Term; 2]>,
}

impl Boundary {
    pub(super) fn new(rule: &RangeRule) -> Self {
        let range = rule.range;
        let half_widths: Vec<usize> =
            (0..=2 * range).map(|row| rule.half_width(row.abs_diff(range))).collect();
        let mut boundary = Self::default();
        let mut top = 0;
        while let Some(&first) = half_widths.get(top) {
            let piece = |slope: isize| {
                let is_on_line = |&(&half_width, down): &(&usize, isize)| {
                    half_width as isize == first as isize + slope * down
                };
                (half_widths[top..].iter().zip(0..).take_while(is_on_line).count(), slope)
            };
            let (rows, slope) = piece(0).max(piece(1)).max(piece(-1));
            let mut edges = |direction: fn(isize) -> Direction, row: usize, half_width: isize| {
                let middle = 1 + range as isize;
                let right = boundary.term(direction(slope), row, middle + half_width + 1);
                [right, boundary.term(direction(-slope), row, middle - half_width)]
            };
            if rows == 1 {
                let pair = edges(|_| Direction::None, top + 1, first as isize);
                boundary.pairs.push(pair);
            } else {
                let [right_before, left_before] =
                    edges(Direction::Down, top, first as isize - slope);
                let last = edges(Direction::Down, top + rows, half_widths[top + rows - 1] as isize);
                boundary.pairs.extend([last, [left_before, right_before]]);
            }
            top += rows;
        }
        boundary
    }

    fn term(&mut self, direction: Direction, row: usize, column: isize) -> Term {
        let known = self.directions.iter().position(|&known| known == direction);
        let direction = known.unwrap_or_else(|| {
            self.directions.push(direction);
            self.directions.len() - 1
        });
        Term { direction, row, column: column as usize }
    }
}
