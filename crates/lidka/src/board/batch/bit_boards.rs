//! Small boards under a 3×3 rule, one bit a cell, with different boards in each lane of a vector.
//!
//! A lane holds a row of one board or, side by side, the same row of as many narrow boards as fit.
//! Wider boards are cut into *columns* of 64 cells. A column is stored from top to bottom, between
//! two ghost rows that hold what lies beyond the edges, and with a spare row if the height is odd.
//! After the last column comes one that stays dead. Bits that belong to no board hold anything, and
//! never reach one that does.
//!
//! Bytes come and go by way of a *stream*: each lane's cells in their own order, as bits. A row is
//! at the same offset in every lane's stream, so cutting rows out is vector work too.
//!
//! A rule with more states has more planes, one after another.

use super::{BoardShape, Group, GroupSize, step_with_reports};
use crate::budget::Lease;
use crate::engine::Setup;
use crate::kernel::{Address, BitPlan, Emitter, Encoding, Kernel, Layout, Move, life};
use crate::simd::{InstructionSet, Job, Line, Word, shared};
use crate::{Control, Int, Result};
use bytemuck::{cast_slice, cast_slice_mut};

#[derive(Clone, Copy)]
struct LaneLayout {
    shape: BoardShape,
    boards_per_lane: usize,
    columns: usize,
    column_words: usize,
    /// The leftmost bit of every board in a lane.
    first_bits: u64,
}

impl LaneLayout {
    fn new(shape: BoardShape) -> Self {
        let boards_per_lane = (64 / shape.width).max(1);
        Self {
            shape,
            boards_per_lane,
            columns: shape.width.div_ceil(64),
            column_words: shape.height.next_multiple_of(2) + 2,
            first_bits: (0..boards_per_lane).map(|board| 1 << (board * shape.width)).sum(),
        }
    }

    #[inline(always)]
    fn plane_words(self) -> usize {
        (self.columns + 1).saturating_mul(self.column_words)
    }

    #[inline(always)]
    fn lane_cells(self) -> usize {
        self.boards_per_lane * self.shape.cells()
    }

    /// The bit of a board's rightmost cell in a column, counted from its leftmost.
    #[inline(always)]
    fn last_bit(self, column: usize) -> u32 {
        if column + 1 == self.columns { ((self.shape.width - 1) % 64) as u32 } else { 63 }
    }

    #[inline(always)]
    fn has_side_neighbours(self) -> bool {
        self.shape.wraps || self.columns > 1
    }

    /// The columns to the west and to the east.
    #[inline(always)]
    fn neighbours(self, column: usize) -> (usize, usize) {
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
    fn for_each_piece(self, mut visit: impl FnMut(usize, u32, u64, usize)) {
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

pub(super) fn size(shape: BoardShape, plan: &BitPlan, simd: InstructionSet) -> GroupSize {
    let (layout, lanes) = (LaneLayout::new(shape), simd.lanes());
    let words = layout.columns.saturating_mul(layout.column_words);
    GroupSize {
        boards: lanes * layout.boards_per_lane,
        computed_cells: words.saturating_mul(64 * lanes),
        bytes: words.saturating_mul(8 * lanes * (1 + 2 * plan.encoding.planes())),
    }
}

pub(super) fn boxed(
    shape: BoardShape,
    plan: &BitPlan,
    setup: &Setup,
    work_per_cell: f64,
) -> Result<Box<dyn Group>> {
    struct BuildBitBoards<'a>(LaneLayout, &'a BitPlan, f64, Lease);

    impl Job for BuildBitBoards<'_> {
        type Output = Result<Box<dyn Group>>;

        fn run<W: Word>(self) -> Self::Output {
            BitBoards::<W>::boxed(self.0, self.1, self.2, self.3)
        }
    }
    let layout = LaneLayout::new(shape);
    setup.simd.dispatch(BuildBitBoards(layout, plan, work_per_cell, setup.budget.lease()))
}

/// The streams are a column, those to its west and east, and the next generation of the first from
/// its first row on. An iteration steps two rows.
#[derive(Clone, PartialEq)]
struct ColumnLayout {
    plane_words: usize,
    first_bits: u64,
    /// Where the rightmost cell of a board is, in the column to the west and in this one.
    last_bits: [u32; 2],
    has_side_neighbours: bool,
}

impl Layout for ColumnLayout {
    fn emit(&self, emitter: &mut Emitter) -> usize {
        let (lanes, plane_lanes) = (emitter.lanes, emitter.lanes * self.plane_words);
        let [west_shift, east_shift] = self.last_bits.map(|bit| bit as u8);
        let rows = [0, 1, 2, 3].map(|row| {
            let [own, west, east] = [0, 1, 2]
                .map(|stream| emitter.load(Address { stream, lane: row * lanes }, plane_lanes));
            let [from_west, _, from_east] = emitter.row(own);
            let mut side = |inner, edge: u64, way, beyond| {
                let beyond = self.has_side_neighbours.then(|| emitter.moved(way, beyond));
                emitter.select(Line([!edge; 8]), inner, beyond)
            };
            [
                side(from_west, self.first_bits, Move::Right(west_shift), west),
                own,
                side(from_east, self.first_bits << east_shift, Move::Left(east_shift), east),
            ]
        });
        for (row, cells) in emitter.pair(rows).into_iter().enumerate() {
            emitter.store(Address { stream: 3, lane: row * lanes }, plane_lanes, cells);
        }
        2 * lanes
    }
}

/// Applies B3/S23 to `cells`. It leaves garbage in the lower ghost rows of `next`.
#[inline(always)]
fn sweep_life<W: Word>(layout: LaneLayout, cells: &[W], next: &mut [W]) {
    let (words, pairs) = (layout.column_words, layout.column_words / 2);
    let has_side_neighbours = layout.has_side_neighbours();
    for column in 0..layout.columns {
        let (west_column, east_column) = layout.neighbours(column);
        let (west_shift, east_shift) = (layout.last_bit(west_column), layout.last_bit(column));
        let first = W::splat(layout.first_bits);
        let last = W::splat(layout.first_bits << east_shift);
        let own = &cells[column * words..].as_chunks::<2>().0[..pairs];
        let west = &cells[west_column * words..].as_chunks::<2>().0[..pairs];
        let east = &cells[east_column * words..].as_chunks::<2>().0[..pairs];
        let next = &mut next[column * words + 1..].as_chunks_mut::<2>().0[..pairs];
        macro_rules! row {
            ($pair:expr, $half:literal) => {{
                let centre = own[$pair][$half];
                let (from_west, from_east) = (centre.shl(1), centre.shr(1));
                if has_side_neighbours {
                    let from_west = first.select(west[$pair][$half].shr(west_shift), from_west);
                    let from_east = last.select(east[$pair][$half].shl(east_shift), from_east);
                    life::row(from_west, centre, from_east)
                } else {
                    life::row(from_west & !first, centre, from_east & !last)
                }
            }};
        }
        let (mut a, mut b) = (row!(0, 0), row!(0, 1));
        for pair in 1..pairs {
            let (c, d) = (row!(pair, 0), row!(pair, 1));
            next[pair - 1] = life::pair([a, b, c, d]);
            (a, b) = (c, d);
        }
    }
}

struct BitBoards<W> {
    layout: LaneLayout,
    encoding: Encoding,
    /// For the first column, the last, and those between. None for B3/S23.
    kernels: Vec<Kernel<ColumnLayout>>,
    work_per_generation: f64,
    cells: Vec<W>,
    next: Vec<W>,
    stream: Vec<W>,
    /// For a Generations rule, a byte for each cell.
    recoded: Vec<u8>,
    _lease: Lease,
}

impl<W: Word> BitBoards<W> {
    fn boxed(
        layout: LaneLayout,
        plan: &BitPlan,
        work_per_cell: f64,
        mut lease: Lease,
    ) -> Result<Box<dyn Group>> {
        let (words, encoding) = (layout.plane_words(), plan.encoding);
        let recoded = if encoding.has_ages() { W::LANES * layout.lane_cells() } else { 0 };
        let kernel = |column: usize| {
            plan.kernel(ColumnLayout {
                plane_words: words,
                first_bits: layout.first_bits,
                last_bits: [layout.neighbours(column).0, column].map(|it| layout.last_bit(it)),
                has_side_neighbours: layout.has_side_neighbours(),
            })
        };
        let columns = [0, layout.columns - 1, 1].into_iter().take(layout.columns);
        Ok(Box::new(Self {
            layout,
            encoding,
            kernels: columns.filter_map(kernel).collect(),
            work_per_generation: ((words - layout.column_words) * 64 * W::LANES) as f64
                * work_per_cell,
            cells: lease.filled(words * encoding.planes(), W::zeroed())?,
            next: lease.filled(words * encoding.planes(), W::zeroed())?,
            stream: lease.filled(layout.lane_cells() / 64 + 2, W::zeroed())?,
            recoded: lease.filled(recoded, 0)?,
            _lease: lease,
        }))
    }

    #[inline(always)]
    fn step(&mut self) {
        let Self { layout, encoding, kernels, cells, next, .. } = self;
        let (height, words) = (layout.shape.height, layout.column_words);
        for plane in 0..encoding.visible_planes() {
            for index in 0..layout.columns {
                let column = &mut cells[plane * layout.plane_words() + index * words..];
                (column[0], column[height + 1]) = if layout.shape.wraps {
                    (column[height], column[1])
                } else {
                    (W::zero(), W::zero())
                };
            }
        }
        if kernels.is_empty() {
            sweep_life(*layout, cells, next);
        } else {
            let (cells, next) = (shared(cells), shared(next));
            for column in 0..layout.columns {
                let (west, east) = layout.neighbours(column);
                let [own, west, east] =
                    [column, west, east].map(|it| &cells[it * words * W::LANES..]);
                let next = &next[(column * words + 1) * W::LANES..];
                let kind =
                    if column == 0 { 0 } else { 1 + usize::from(column + 1 < layout.columns) };
                // With true states, both parities have the same circuit.
                kernels[kind].run(0, [own, west, east, next], words / 2 - 1);
            }
        }
        std::mem::swap(cells, next);
    }
}

/// Fills `plane` with one binary digit of the cells of `boards`.
fn load_plane<W: Word>(
    layout: LaneLayout,
    boards: &[u8],
    digit: usize,
    stream: &mut [W],
    plane: &mut [W],
) {
    W::enabled(
        #[inline(always)]
        || {
            for (lane, cells) in boards.chunks(layout.lane_cells()).enumerate() {
                W::pack(cells, digit, &mut cast_slice_mut(stream)[lane..], W::LANES);
            }
            layout.for_each_piece(
                #[inline(always)]
                |index, shift, mask, offset| {
                    let (word, bit) = (offset / 64, (offset % 64) as u32);
                    let piece = stream[word].shr(bit) | stream[word + 1].shl(1).shl(63 - bit);
                    plane[index] = W::splat(mask << shift).select(piece.shl(shift), plane[index]);
                },
            );
        },
    );
}

/// The reverse of [`load_plane`]. Digit 0 replaces the cells, and the others add to them.
fn store_plane<W: Word>(
    layout: LaneLayout,
    plane: &[W],
    stream: &mut [W],
    digit: usize,
    boards: &mut [u8],
) {
    W::enabled(
        #[inline(always)]
        || {
            stream.fill(W::zero());
            layout.for_each_piece(
                #[inline(always)]
                |index, shift, mask, offset| {
                    let (word, bit) = (offset / 64, (offset % 64) as u32);
                    let piece = plane[index].shr(shift) & W::splat(mask);
                    stream[word] = stream[word] | piece.shl(bit);
                    if mask.leading_zeros() < bit {
                        stream[word + 1] = stream[word + 1] | piece.shr(64 - bit);
                    }
                },
            );
            for (lane, cells) in boards.chunks_mut(layout.lane_cells()).enumerate() {
                W::unpack(&cast_slice(stream)[lane..], W::LANES, digit, cells);
            }
        },
    );
}

impl<W: Word> Group for BitBoards<W> {
    fn load(&mut self, boards: &[u8]) -> Result<()> {
        let Self { layout, stream, cells, .. } = self;
        let mut planes = cells.chunks_exact_mut(layout.plane_words());
        let mut digits = boards;
        if self.encoding.has_ages() {
            let recoded = &mut self.recoded[..boards.len()];
            recoded.iter_mut().zip(boards).for_each(|(live, &state)| *live = u8::from(state == 1));
            load_plane(*layout, recoded, 0, stream, planes.next().expect("there is a live plane"));
            recoded.iter_mut().zip(boards).for_each(|(age, state)| *age = state.saturating_sub(1));
            digits = recoded;
        }
        for (digit, plane) in planes.enumerate() {
            load_plane(*layout, digits, digit, stream, plane);
        }
        Ok(())
    }

    fn advance(&mut self, generations: &Int, control: &mut Control) -> Result<()> {
        step_with_reports(generations, self.work_per_generation, control, |count| {
            W::enabled(
                #[inline(always)]
                || {
                    for _ in 0..count {
                        self.step();
                    }
                },
            );
        })
    }

    fn store(&mut self, boards: &mut [u8]) -> Result<()> {
        let Self { layout, stream, .. } = self;
        for (index, plane) in self.cells.chunks_exact(layout.plane_words()).enumerate() {
            match index.checked_sub(1).filter(|_| self.encoding.has_ages()) {
                None => store_plane(*layout, plane, stream, index, boards),
                Some(digit) => {
                    store_plane(*layout, plane, stream, digit, &mut self.recoded[..boards.len()]);
                }
            }
        }
        for (state, &age) in boards.iter_mut().zip(&self.recoded) {
            *state |= age.wrapping_add(u8::from(age != 0));
        }
        Ok(())
    }
}
