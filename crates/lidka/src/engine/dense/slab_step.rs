//! Applying a rule to the rows of a slab. The walk runs along a row, from column to column.

use super::layout::PatchLayout;
use super::slab::{Patches, Slab};
use crate::kernel::{Address, BitPlan, Emitter, Kernel, Layout, life};
use crate::simd::Word;
use std::cell::Cell;

/// A row is padded to a multiple of this many words.
pub(super) const CHUNK_WORDS: usize = 4;

/// A circuit of at most so many operations steps a whole chunk in each iteration, to spend less on
/// the loop.
const MAX_UNROLLED_OPERATIONS: u64 = 24;

pub(super) struct SlabStepper {
    /// `None` for B3/S23.
    kernel: Option<Kernel<RowLayout>>,
    iterations: usize,
}

impl SlabStepper {
    pub(super) fn new(plan: &BitPlan, layout: &PatchLayout) -> Self {
        let is_unrolled = layout.planes == 1 && plan.operations() <= MAX_UNROLLED_OPERATIONS;
        let columns = if is_unrolled { CHUNK_WORDS } else { 2 };
        // With one plane, boards of all widths share their code.
        let plane_words = layout.plane_start(1.min(layout.planes - 1)) - layout.plane_start(0);
        let kernel =
            plan.kernel(RowLayout { columns, plane_words, is_transposed: layout.transposed });
        Self { kernel, iterations: layout.across.length.div_ceil(columns) }
    }

    pub(super) fn pass<W: Word>(
        &mut self,
        slab: &mut Slab<W>,
        patches: &Patches<W>,
        depth: usize,
        first_is_odd: bool,
    ) {
        let iterations = self.iterations;
        match &mut self.kernel {
            None => W::enabled(
                #[inline(always)]
                || {
                    slab.pass(
                        patches,
                        depth,
                        #[inline(always)]
                        |_, rows| step_life(patches, rows),
                    )
                },
            ),
            Some(kernel) => W::enabled(
                #[inline(always)]
                || {
                    slab.pass(
                        patches,
                        depth,
                        #[inline(always)]
                        |step, rows| {
                            let parity = step + usize::from(first_is_odd);
                            kernel.run(parity, rows.map(W::shared_lanes), iterations);
                            patches.fill_side_ghosts(rows[0]);
                        },
                    )
                },
            ),
        }
    }
}

/// The streams are the north, middle and south rows.
#[derive(Clone, PartialEq)]
struct RowLayout {
    /// How many an iteration steps: an even number.
    columns: usize,
    plane_words: usize,
    is_transposed: bool,
}

impl Layout for RowLayout {
    fn emit(&self, emitter: &mut Emitter) -> usize {
        let (lanes, plane_lanes) = (emitter.lanes, emitter.lanes * self.plane_words);
        let at = |stream: usize, column: usize| Address { stream, lane: column * lanes };
        for first in (0..self.columns).step_by(2) {
            let columns = [0, 1, 2, 3].map(|column| {
                [0, 1, 2].map(|row| emitter.load(at(row, first + column), plane_lanes))
            });
            let next = emitter.pair_of_lines(columns, !self.is_transposed);
            for (column, cells) in (first + 1..).zip(next) {
                emitter.store(at(0, column), plane_lanes, cells);
            }
        }
        self.columns * lanes
    }
}

#[inline(always)]
fn column<W: Word>([north, middle, south]: [&[Cell<W>]; 3], index: usize) -> life::Row<W> {
    life::row(north[index].get(), middle[index].get(), south[index].get())
}

#[inline(always)]
fn step_life<W: Word>(patches: &Patches<W>, [north, middle, south]: [&[Cell<W>]; 3]) {
    let length = patches.layout.padded_length;
    let live = [&north[..length + 2], &middle[..length + 2], &south[..length + 2]];
    let (mut a, mut b) = (column(live, 0), column(live, 1));
    let (north_ahead, _) = live[0][2..].as_chunks::<CHUNK_WORDS>();
    let (middle_ahead, _) = live[1][2..].as_chunks::<CHUNK_WORDS>();
    let (south_ahead, _) = live[2][2..].as_chunks::<CHUNK_WORDS>();
    let (targets, _) = live[0][1..length + 1].as_chunks::<CHUNK_WORDS>();
    for chunk in 0..targets.len() {
        let (ahead, targets) =
            ([&north_ahead[chunk][..], &middle_ahead[chunk], &south_ahead[chunk]], &targets[chunk]);
        // One pair after the other, so that sixteen registers are enough.
        let (c, d) = (column(ahead, 0), column(ahead, 1));
        let [first, second] = life::pair([a, b, c, d]);
        targets[0].set(first);
        targets[1].set(second);
        (a, b) = (column(ahead, 2), column(ahead, 3));
        let [third, fourth] = life::pair([c, d, a, b]);
        targets[2].set(third);
        targets[3].set(fourth);
    }
    patches.fill_plane_ghosts(north);
}
