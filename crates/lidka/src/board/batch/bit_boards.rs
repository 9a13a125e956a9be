//! Boards under a 3×3 rule, one bit a cell, in the lanes of vectors as [`LaneLayout`] has them.
//!
//! A rule with more states has more planes, one after another.

use super::bands::join_bands;
use super::board_rules::{BoardRule, RuleMasks};
use super::counts::{Counts, LaneCounts};
use super::lane_layout::LaneLayout;
use super::noise::{Flips, Noise};
use super::streams::{load_plane, piece_of, store_plane};
use super::{Batch, Group, GroupSize, step_with_reports};
use crate::budget::Lease;
use crate::kernel::{Address, BitPlan, Emitter, Encoding, Kernel, Layout, Move, life};
use crate::simd::{InstructionSet, Job, Line, Word, shared};
use crate::{Control, Int, Result};
use bytemuck::cast_slice_mut;
use std::sync::Arc;

pub(super) fn size(layout: LaneLayout, plan: &BitPlan, simd: InstructionSet) -> GroupSize {
    let (words, lanes) = (layout.columns.saturating_mul(layout.column_words), simd.lanes());
    GroupSize {
        boards: if layout.tall_bands.is_some() { 1 } else { lanes * layout.boards_per_lane },
        computed_cells: words.saturating_mul(64 * lanes),
        bytes: words.saturating_mul(8 * lanes * (1 + 2 * plan.encoding.planes())),
    }
}

pub(super) fn boxed(layout: LaneLayout, plan: &BitPlan, batch: &Batch) -> Result<Box<dyn Group>> {
    struct BuildBitBoards<'a>(LaneLayout, &'a BitPlan, &'a Batch);

    impl Job for BuildBitBoards<'_> {
        type Output = Result<Box<dyn Group>>;

        fn run<W: Word>(self) -> Self::Output {
            BitBoards::<W>::boxed(self.0, self.1, self.2)
        }
    }
    batch.setup.simd.dispatch(BuildBitBoards(layout, plan, batch))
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

/// Applies a rule that is compiled in, which takes the place of [`life::pair`], to `cells`. It
/// leaves garbage in the lower ghost rows of `next`.
#[inline(always)]
fn sweep<W: Word>(
    layout: LaneLayout,
    cells: &[W],
    next: &mut [W],
    rule: impl Fn([life::Row<W>; 4]) -> [W; 2],
) {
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
            next[pair - 1] = rule([a, b, c, d]);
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
    /// The rules of all the batch's boards, which are Life-like, and those of the loaded ones.
    own_rules: Option<(Arc<[BoardRule]>, RuleMasks<W>)>,
    noise: Option<Flips>,
    /// The cells of the batch that are loaded.
    loaded: std::ops::Range<usize>,
    /// How many generations of noise they have had.
    generation: u64,
    /// Two planes for the cells that are in any state but 0, if there are several such states.
    occupied: [Vec<W>; 2],
    board_cells: usize,
    lease: Lease,
}

impl<W: Word> BitBoards<W> {
    fn boxed(layout: LaneLayout, plan: &BitPlan, batch: &Batch) -> Result<Box<dyn Group>> {
        let (work_per_cell, mut lease) = (batch.work_per_shared_cell(), batch.setup.budget.lease());
        let flips = |noise: &Noise| {
            noise.flips(W::LANES * layout.lane_cells(), batch.setup.simd, &mut lease)
        };
        let noise = batch.noise.as_ref().map(flips).transpose()?;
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
            own_rules: batch.own_rules.clone().map(|rules| (rules, RuleMasks::default())),
            noise,
            loaded: 0..0,
            generation: 0,
            occupied: [Vec::new(), Vec::new()],
            board_cells: batch.shape.cells(),
            lease,
        }))
    }

    #[inline(always)]
    fn step(&mut self) {
        let Self { layout, encoding, kernels, cells, next, own_rules, .. } = self;
        let (height, words) = (layout.shape.height, layout.column_words);
        for plane in 0..encoding.visible_planes() {
            for index in 0..layout.columns {
                let column = &mut cells[plane * layout.plane_words() + index * words..];
                if let Some(tall) = layout.tall_bands {
                    join_bands(column, height, tall, layout.shape.wraps);
                } else if layout.shape.wraps {
                    (column[0], column[height + 1]) = (column[height], column[1]);
                } else {
                    (column[0], column[height + 1]) = (W::zero(), W::zero());
                }
            }
        }
        if let Some((_, masks)) = own_rules {
            let masks = *masks;
            sweep(
                *layout,
                cells,
                next,
                #[inline(always)]
                move |rows| masks.pair(rows),
            );
        } else if kernels.is_empty() {
            sweep(
                *layout,
                cells,
                next,
                #[inline(always)]
                |rows| life::pair(rows),
            );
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

    fn run(&mut self, generations: u64) {
        W::enabled(
            #[inline(always)]
            || {
                for _ in 0..generations {
                    self.step();
                    self.add_noise();
                }
            },
        );
    }

    #[inline(always)]
    fn add_noise(&mut self) {
        if self.noise.is_some() {
            self.flip_cells();
        }
    }

    #[inline(never)]
    fn flip_cells(&mut self) {
        let Self { layout, noise: Some(flips), stream, cells, loaded, .. } = self else {
            return;
        };
        let (layout, plane_words) = (*layout, layout.plane_words());
        self.generation += 1;
        flips.draw(self.generation, loaded.clone());
        W::enabled(
            #[inline(always)]
            || {
                for (lane, span) in layout.lane_spans(loaded.len()).enumerate() {
                    let lanes: &mut [u64] = cast_slice_mut(stream);
                    let words = flips.words(loaded.start + span.start..loaded.start + span.end);
                    for (lanes, word) in lanes.chunks_exact_mut(W::LANES).zip(words) {
                        lanes[lane] = word;
                    }
                }
                layout.for_each_piece(
                    #[inline(always)]
                    |index, shift, mask, offset| {
                        let flips = (piece_of(stream, offset) & W::splat(mask)).shl(shift);
                        let (mut occupied, mut at) = (cells[index], index + plane_words);
                        while at < cells.len() {
                            occupied = occupied | cells[at];
                            (cells[at], at) = (cells[at] & !flips, at + plane_words);
                        }
                        cells[index] = flips.select(!occupied, cells[index]);
                    },
                );
            },
        );
    }

    /// The cells that are in any state but 0, now and when this was last called.
    #[inline(always)]
    fn occupied_planes(&mut self) -> [&mut [W]; 2] {
        let Self { cells, next, occupied: [now, before], .. } = self;
        if now.is_empty() {
            return [cells, next];
        }
        std::mem::swap(now, before);
        let (words, now, cells) = (now.len(), &mut now[..], &cells[..]);
        let (first, second) = (&cells[..words], &cells[words..][..words]);
        for index in 0..words {
            now[index] = first[index] | second[index];
        }
        for plane in 2..cells.len() / words {
            let plane = &cells[plane * words..][..words];
            for index in 0..words {
                now[index] = now[index] | plane[index];
            }
        }
        [now, before]
    }
}

impl<W: Word> Group for BitBoards<W> {
    fn load(&mut self, boards: &[u8], first_cell: usize) -> Result<()> {
        (self.loaded, self.generation) = (first_cell..first_cell + boards.len(), 0);
        if let Some((rules, masks)) = &mut self.own_rules {
            let rules = &rules[first_cell / self.board_cells..][..boards.len() / self.board_cells];
            *masks = RuleMasks::new(rules, self.layout);
        }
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
        step_with_reports(generations, self.work_per_generation, control, |count| self.run(count))
    }

    fn series(
        &mut self,
        counts: &mut [Counts],
        length: usize,
        control: &mut Control,
    ) -> Result<()> {
        if self.encoding.planes() > 1 && self.occupied[0].is_empty() {
            for plane in &mut self.occupied {
                *plane = self.lease.filled(self.layout.plane_words(), W::zeroed())?;
            }
        }
        let (layout, mut totals, mut done) = (self.layout, LaneCounts::new(self.layout), 0);
        step_with_reports(&length.into(), self.work_per_generation, control, |count| {
            W::with_bit_counts(
                #[inline(always)]
                |has_instruction| {
                    for time in done..done + count as usize {
                        if time > 0 {
                            self.step();
                            self.add_noise();
                        }
                        totals.count(layout, self.occupied_planes(), has_instruction);
                        totals.write(layout, counts, length, time);
                    }
                },
            );
            done += count as usize;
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
