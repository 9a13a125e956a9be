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
//! A Generations rule has the planes of [`Ageing`] besides, each laid out like the live one.

use super::{BoardShape, Group, GroupSize, step_with_reports};
use crate::budget::Lease;
use crate::engine::Setup;
use crate::kernel::{Ageing, BitPlan, Circuit, CircuitJob, MAX_PLANES};
use crate::simd::{InstructionSet, Job, Word};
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
    struct LaneCount;

    impl Job for LaneCount {
        type Output = usize;

        fn run<W: Word>(self) -> usize {
            W::LANES
        }
    }
    let (layout, lanes) = (LaneLayout::new(shape), simd.dispatch(LaneCount));
    let words = layout.columns.saturating_mul(layout.column_words);
    GroupSize {
        boards: lanes * layout.boards_per_lane,
        computed_cells: words.saturating_mul(64 * lanes),
        bytes: words.saturating_mul(8 * lanes * (3 + plan.ageing.planes())),
    }
}

pub(super) fn boxed(
    shape: BoardShape,
    plan: &BitPlan,
    setup: &Setup,
    work_per_cell: f64,
) -> Result<Box<dyn Group>> {
    struct BuildBitBoards(LaneLayout, Ageing, f64, Lease);

    impl CircuitJob for BuildBitBoards {
        type Output = Result<Box<dyn Group>>;

        // With true states, both parities have the same circuit.
        fn run<W: Word, C: Circuit>(self, [circuit, _]: [C; 2]) -> Self::Output {
            let Self(layout, ageing, work_per_cell, lease) = self;
            let mut scratch = C::scratch();
            let sweep = move |layout: &LaneLayout, cells: &[W], next: &mut [W]| {
                W::enabled(
                    #[inline(always)]
                    || sweep(*layout, &circuit, &mut scratch, cells, next),
                );
            };
            BitBoards::boxed(layout, ageing, Box::new(sweep), work_per_cell, lease)
        }
    }
    let build =
        BuildBitBoards(LaneLayout::new(shape), plan.ageing, work_per_cell, setup.budget.lease());
    plan.dispatch(setup.simd, build)
}

/// Applies the circuit to `cells`. It leaves garbage in the lower ghost rows of `next`.
#[inline(always)]
fn sweep<W: Word, C: Circuit>(
    layout: LaneLayout,
    circuit: &C,
    scratch: &mut C::Scratch<W>,
    cells: &[W],
    next: &mut [W],
) {
    let (words, pairs) = (layout.column_words, layout.column_words / 2);
    let has_side_neighbours = layout.shape.wraps || layout.columns > 1;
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
                    C::row(from_west, centre, from_east)
                } else {
                    C::row(from_west & !first, centre, from_east & !last)
                }
            }};
        }
        let (mut a, mut b) = (row!(0, 0), row!(0, 1));
        for pair in 1..pairs {
            let (c, d) = (row!(pair, 0), row!(pair, 1));
            next[pair - 1] = circuit.pair(scratch, [a, b, c, d]);
            (a, b) = (c, d);
        }
    }
}

/// [`sweep`] with its circuit. It is boxed so that nothing else is compiled for each circuit.
type Sweep<W> = Box<dyn FnMut(&LaneLayout, &[W], &mut [W])>;

struct BitBoards<W> {
    layout: LaneLayout,
    ageing: Ageing,
    sweep: Sweep<W>,
    work_per_generation: f64,
    live: Vec<W>,
    next: Vec<W>,
    ages: Vec<W>,
    stream: Vec<W>,
    /// For a Generations rule, a byte for each cell.
    recoded: Vec<u8>,
    _lease: Lease,
}

impl<W: Word> BitBoards<W> {
    fn boxed(
        layout: LaneLayout,
        ageing: Ageing,
        sweep: Sweep<W>,
        work_per_cell: f64,
        mut lease: Lease,
    ) -> Result<Box<dyn Group>> {
        let words = layout.plane_words();
        let recoded = if ageing.planes() > 0 { W::LANES * layout.lane_cells() } else { 0 };
        Ok(Box::new(Self {
            layout,
            ageing,
            sweep,
            work_per_generation: ((words - layout.column_words) * 64 * W::LANES) as f64
                * work_per_cell,
            live: lease.filled(words, W::zeroed())?,
            next: lease.filled(words, W::zeroed())?,
            ages: lease.filled(words * ageing.planes(), W::zeroed())?,
            stream: lease.filled(layout.lane_cells() / 64 + 2, W::zeroed())?,
            recoded: lease.filled(recoded, 0)?,
            _lease: lease,
        }))
    }

    #[inline(always)]
    fn step(&mut self) {
        let Self { layout, ageing, live, next, .. } = self;
        let height = layout.shape.height;
        for index in 0..layout.columns {
            let column = &mut live[index * layout.column_words..];
            (column[0], column[height + 1]) = if layout.shape.wraps {
                (column[height], column[1])
            } else {
                (W::zero(), W::zero())
            };
        }
        (self.sweep)(layout, live, next);
        let (planes, words) = (ageing.planes(), layout.plane_words());
        if planes > 0 {
            let mut ages = [W::zero(); MAX_PLANES];
            for index in 0..words - layout.column_words {
                for (plane, age) in ages[..planes].iter_mut().enumerate() {
                    *age = self.ages[plane * words + index];
                }
                next[index] = ageing.step(live[index], next[index], &mut ages[..planes]);
                for (plane, age) in ages[..planes].iter().enumerate() {
                    self.ages[plane * words + index] = *age;
                }
            }
        }
        std::mem::swap(live, next);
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
        let Self { layout, stream, live, .. } = self;
        if self.ages.is_empty() {
            load_plane(*layout, boards, 0, stream, live);
            return Ok(());
        }
        let recoded = &mut self.recoded[..boards.len()];
        recoded
            .iter_mut()
            .zip(boards)
            .for_each(|(is_live, &state)| *is_live = u8::from(state == 1));
        load_plane(*layout, recoded, 0, stream, live);
        recoded.iter_mut().zip(boards).for_each(|(age, state)| *age = state.saturating_sub(1));
        for (digit, plane) in self.ages.chunks_exact_mut(layout.plane_words()).enumerate() {
            load_plane(*layout, recoded, digit, stream, plane);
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
        store_plane(*layout, &self.live, stream, 0, boards);
        for (digit, plane) in self.ages.chunks_exact(layout.plane_words()).enumerate() {
            store_plane(*layout, plane, stream, digit, &mut self.recoded[..boards.len()]);
        }
        for (state, &age) in boards.iter_mut().zip(&self.recoded) {
            *state |= age.wrapping_add(u8::from(age != 0));
        }
        Ok(())
    }
}
