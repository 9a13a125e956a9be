//! Describes a Larger than Life neighbourhood by the straight pieces of its outline.
//!
//! Let P be the number of live cells to the left of a position in its row. A count is then a sum of
//! P at the places where the weight changes along a row, each times that change. For a plain shape
//! that is P down its right edge minus P down its left edge. Along a straight piece of an edge, the
//! sum is the difference of two running totals of P, however long the piece is. A square has two
//! pieces, a diamond four, and a circle a number that grows with its range.
//!
//! For a checkerboard, P counts every other cell, and a piece takes every other row.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::rule::{Neighbourhood, RangeRule, Tiling};

/// Keeping totals along a line costs about as much as this many terms.
const TERMS_PER_DIRECTION: usize = 2;

/// The line along which P is totalled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    /// P itself.
    None,
    /// Down one row, and this many columns to the right.
    Down(isize),
    TwoRowsDown,
}

impl Direction {
    /// The rows and columns from one total to the next.
    pub(super) fn step(self) -> (usize, isize) {
        match self {
            Self::None => (0, 0),
            Self::Down(slope) => (1, slope),
            Self::TwoRowsDown => (2, 0),
        }
    }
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

/// The terms that are added or subtracted with one factor, as parts of [`Boundary::terms`].
pub(super) struct TermGroup {
    pub(super) factor: u32,
    pub(super) added: Range<usize>,
    pub(super) subtracted: Range<usize>,
}

#[derive(Default)]
pub(super) struct Boundary {
    pub(super) directions: Vec<Direction>,
    /// Whether P counts only the cells in every other column.
    pub(super) is_checkerboard: bool,
    pub(super) terms: Vec<Term>,
    /// The count is the sum of these groups.
    pub(super) groups: Vec<TermGroup>,
    /// The same for a triangle that points the other way.
    pub(super) flipped_groups: Option<Vec<TermGroup>>,
}

/// Equal changes of weight along a line.
struct Piece {
    row: usize,
    column: usize,
    length: usize,
    direction: Direction,
    change: i32,
}

impl Boundary {
    pub(super) fn new(rule: &RangeRule) -> Self {
        use Neighbourhood::{AlignedCheckerboard, Checkerboard};
        let is_checkerboard = matches!(rule.neighbourhood, Checkerboard | AlignedCheckerboard);
        let mut boundary = Self { is_checkerboard, ..Self::default() };
        boundary.groups = boundary.add(&boundary.pieces(rule, 1));
        if rule.tiling() == Tiling::Triangular {
            boundary.flipped_groups = Some(boundary.add(&boundary.pieces(rule, -1)));
        }
        boundary
    }

    fn lines(&self) -> &'static [Direction] {
        match self.is_checkerboard {
            true => &[Direction::TwoRowsDown],
            false => &[Direction::Down(-1), Direction::Down(0), Direction::Down(1)],
        }
    }

    fn add(&mut self, pieces: &[Piece]) -> Vec<TermGroup> {
        let is_worth_totals = |line: &&Direction| {
            let along = pieces.iter().filter(|piece| piece.direction == **line);
            along.map(|piece| piece.length.saturating_sub(2)).sum::<usize>() > TERMS_PER_DIRECTION
        };
        let totalled: Vec<_> = self.lines().iter().filter(is_worth_totals).collect();
        let mut by_factor = BTreeMap::<u32, [Vec<Term>; 2]>::new();
        for piece in pieces {
            let terms = by_factor.entry(piece.change.unsigned_abs()).or_default();
            let (sign, length) = (usize::from(piece.change < 0), piece.length as isize);
            // No total is kept two rows above the neighbourhood, so such a piece starts with P
            // itself.
            let singles = match piece.direction {
                _ if length == 1 || !totalled.contains(&&piece.direction) => length,
                direction => isize::from(direction == Direction::TwoRowsDown),
            };
            terms[sign].extend((0..singles).map(|steps| self.term(Direction::None, piece, steps)));
            if singles < length {
                terms[sign].push(self.term(piece.direction, piece, length - 1));
                terms[1 - sign].push(self.term(piece.direction, piece, singles - 1));
            }
        }
        let group = |(factor, terms): (u32, [Vec<Term>; 2])| {
            let [added, subtracted] = terms.map(|terms| {
                let start = self.terms.len();
                self.terms.extend(terms);
                start..self.terms.len()
            });
            TermGroup { factor, added, subtracted }
        };
        by_factor.into_iter().map(group).collect()
    }

    /// The term that lies some `steps` along a piece.
    fn term(&mut self, direction: Direction, piece: &Piece, steps: isize) -> Term {
        let known = self.directions.iter().position(|&known| known == direction);
        let direction = known.unwrap_or_else(|| {
            self.directions.push(direction);
            self.directions.len() - 1
        });
        let (rows, slope) = piece.direction.step();
        let row = piece.row.wrapping_add_signed(rows as isize * steps);
        Term { direction, row, column: piece.column.wrapping_add_signed(slope * steps) }
    }

    /// Covers the changes of weight, from the top, each time with the longest piece that starts
    /// there. With a `flip` of -1, the neighbourhood is upside down.
    fn pieces(&self, rule: &RangeRule, flip: i32) -> Vec<Piece> {
        let (reach, side) = (rule.reach() as i32, 2 * rule.reach() + 1);
        // A margin of zeros ends every piece.
        let pitch = side + 3;
        let mut changes = vec![0; (side + 2) * pitch];
        for (y, row) in (-reach..=reach).zip(changes.chunks_mut(pitch).skip(1)) {
            for (x, column) in (-reach..=reach).zip(1..) {
                let weight = rule.weight(x, flip * y);
                row[column] -= weight;
                row[column + 1 + usize::from(self.is_checkerboard)] += weight;
            }
        }
        let stride = |direction: Direction| {
            let (rows, slope) = direction.step();
            (rows * pitch).wrapping_add_signed(slope)
        };
        let mut pieces = Vec::new();
        for start in 0..changes.len() {
            let change = changes[start];
            let along = |&direction: &Direction| {
                let line = changes[start..].iter().step_by(stride(direction));
                (line.take_while(|&&other| other == change).count(), direction)
            };
            let lines = if change == 0 { &[] } else { self.lines() };
            if let Some((length, direction)) = lines.iter().map(along).max_by_key(|it| it.0) {
                let covered = changes[start..].iter_mut().step_by(stride(direction)).take(length);
                covered.for_each(|done| *done = 0);
                let (row, column) = (start / pitch, start % pitch);
                pieces.push(Piece { row, column, length, direction, change });
            }
        }
        pieces
    }
}
