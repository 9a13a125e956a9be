//! How an engine says where its cells lie, without knowing the rule.

use super::MAX_PLANES;
use super::gate::{Node, ZERO};
use super::logic::{Circuits, RuleLogic, Window};
use super::program::{Address, Move, Program};
use crate::simd::Line;
use std::any::Any;

/// The loop of one engine. Equal layouts share their code.
pub(crate) trait Layout: Any + Clone + PartialEq + Send {
    /// Writes one iteration, and gives the 64-bit lanes by which the streams then move on. The
    /// module `program` says what a loop may do.
    fn emit(&self, emitter: &mut Emitter) -> usize;
}

/// A word of cells, as a node for each plane.
pub(crate) type Cells = [Node; MAX_PLANES];

pub(crate) struct Emitter<'a> {
    pub(super) program: &'a mut Program,
    pub(super) logic: &'a dyn RuleLogic,
    pub(super) circuits: &'a Circuits,
    /// The 64-bit lanes of a word.
    pub(crate) lanes: usize,
    pub(crate) planes: usize,
}

impl Emitter<'_> {
    /// `first` is the word of the first plane, and the others follow so many lanes apart.
    pub(crate) fn load(&mut self, first: Address, plane_lanes: usize) -> Cells {
        let mut cells = [ZERO; MAX_PLANES];
        for (plane, node) in cells[..self.planes].iter_mut().enumerate() {
            *node = self.program.load(Address { lane: first.lane + plane * plane_lanes, ..first });
        }
        cells
    }

    pub(crate) fn store(&mut self, first: Address, plane_lanes: usize, cells: Cells) {
        for (plane, &node) in cells[..self.planes].iter().enumerate() {
            self.program.store(Address { lane: first.lane + plane * plane_lanes, ..first }, node);
        }
    }

    pub(crate) fn moved(&mut self, way: Move, cells: Cells) -> Cells {
        cells.map(|node| self.program.moved(way, node))
    }

    /// The move that fills 32-bit lane `i` from `sources[i]`.
    pub(crate) fn permutation(&mut self, sources: [u32; 16]) -> Move {
        Move::Permute(self.program.constant(bytemuck::cast(sources)))
    }

    /// `set` where `mask` is 1, and elsewhere `clear` or, without that, state 0.
    pub(crate) fn select(&mut self, mask: Line, set: Cells, clear: Option<Cells>) -> Cells {
        let (mask, clear) = (self.program.constant(mask), clear.unwrap_or([ZERO; MAX_PLANES]));
        std::array::from_fn(|plane| self.program.select(mask, set[plane], clear[plane]))
    }

    /// Cells that lie side by side in each lane, between their neighbours to the west and east.
    pub(crate) fn row(&mut self, cells: Cells) -> [Cells; 3] {
        [self.moved(Move::Left(1), cells), cells, self.moved(Move::Right(1), cells)]
    }

    /// The next generation of the middle cells of the middle two rows. Rows run from north to
    /// south, and each from west to east.
    pub(crate) fn pair(&mut self, rows: [[Cells; 3]; 4]) -> [Cells; 2] {
        self.pair_of_lines(rows, false)
    }

    /// Like [`pair`](Self::pair), but with `are_columns` the lines run from west to east, and each
    /// from north to south.
    pub(crate) fn pair_of_lines(
        &mut self,
        lines: [[Cells; 3]; 4],
        are_columns: bool,
    ) -> [Cells; 2] {
        [0, 1].map(|first| {
            let cells = std::array::from_fn(|place| match are_columns {
                true => lines[first + place % 3][place / 3],
                false => lines[first + place / 3][place % 3],
            });
            let (program, circuits, is_second) = (&mut *self.program, self.circuits, first == 1);
            self.logic.next(&mut Window { program, circuits, cells, are_columns, is_second })
        })
    }
}

/// Walks down a column of words whose cells lie side by side in each lane. Stream 0 holds the rows
/// from the one above the first, and stream 1 takes their next generation. An iteration steps two.
#[derive(Clone, PartialEq)]
pub(crate) struct Column;

impl Layout for Column {
    fn emit(&self, emitter: &mut Emitter) -> usize {
        let (lanes, row_lanes) = (emitter.lanes, emitter.lanes * emitter.planes);
        let rows = [0, 1, 2, 3].map(|row| {
            let cells = emitter.load(Address { stream: 0, lane: row * row_lanes }, lanes);
            emitter.row(cells)
        });
        for (row, cells) in emitter.pair(rows).into_iter().enumerate() {
            emitter.store(Address { stream: 1, lane: row * row_lanes }, lanes, cells);
        }
        2 * row_lanes
    }
}
