//! Leaves of 16×16 cells in bit planes.
//!
//! A plane is four words, and 16-bit field `f` of word `w` is row `4f + w`. Four leaves become
//! eight vectors, in which 32-bit lane `l` of vector `v` is row `8l + v`. The rows above and below
//! a vector are then other whole vectors, and each 128 bits of a vector serve a different square.
//!
//! Each generation moves the cells one up and one left, so that the centre ends in the corner, and
//! the cells that lack neighbours spoil only the far sides.

use super::access::LeafWord;
use super::leaf::{LeafKernel, LeafStep};
use super::store::{Quad, leaf_position};
use crate::kernel::{Address, BitPlan, Emitter, Encoding, Kernel, Layout, MAX_PLANES, Move, life};
use crate::pattern::Block;
use crate::simd::{InstructionSet, Job, MAX_LANES, Strip, Word, shared};

const PLANE_WORDS: usize = 4;

const FULL_GENERATIONS: u32 = 8;

const LOW_FIELDS: u64 = 0x0000_ffff_0000_ffff;

/// Several groups of squares keep more of the processor busy than one.
const GROUPS_PER_BATCH: usize = 8;

/// One plane of a *group*: the one or more 32×32 squares that share their vectors.
type Squares<W> = Strip<W, 8>;

pub(super) fn kernel(plan: &BitPlan, simd: InstructionSet) -> Box<dyn LeafKernel> {
    struct NewStepper<'a>(&'a BitPlan);

    impl Job for NewStepper<'_> {
        type Output = Box<dyn StepLeaves>;

        fn run<W: Word>(self) -> Self::Output {
            let (planes, operations) = (self.0.encoding.planes(), self.0.operations());
            let kernel = self.0.kernel(GroupLayout);
            let length = if kernel.is_some() { GROUPS_PER_BATCH * planes } else { 0 };
            let squares = [(); 2].map(|()| vec![bytemuck::Zeroable::zeroed(); length]);
            Box::new(LeafStepper::<W> { kernel, planes, operations, squares })
        }
    }
    Box::new(BitLeaves { encoding: plan.encoding, stepper: simd.dispatch(NewStepper(plan)) })
}

struct BitLeaves {
    encoding: Encoding,
    stepper: Box<dyn StepLeaves>,
}

/// The one part of the kernel that is compiled for each instruction set.
trait StepLeaves: Send {
    fn step(
        &mut self,
        cells: &[LeafWord],
        quads: &[Quad],
        step: LeafStep,
        leaves: &mut [u64],
    ) -> u64;
}

struct LeafStepper<W> {
    /// `None` for B3/S23.
    kernel: Option<Kernel<GroupLayout>>,
    planes: usize,
    operations: u64,
    /// The planes of each group of a batch, before and after a generation.
    squares: [Vec<Squares<W>>; 2],
}

/// Reads the plane that starts `offset` words into each leaf.
#[inline(always)]
fn gather<W: Word>(
    cells: &[LeafWord],
    leaf_words: usize,
    offset: usize,
    quads: &[Quad],
) -> Squares<W> {
    let mut sides = [[[0; MAX_LANES]; PLANE_WORDS]; 2];
    for square in 0..W::LANES / 2 {
        let quad = quads[square.min(quads.len() - 1)];
        for corner in 0..4 {
            let plane = &cells[leaf_position(quad[corner]) * leaf_words + offset..][..PLANE_WORDS];
            for word in 0..PLANE_WORDS {
                sides[corner % 2][word][2 * square + corner / 2] = plane[word].get();
            }
        }
    }
    let low = W::splat(LOW_FIELDS);
    Strip::from_fn(
        #[inline(always)]
        |vector| {
            let (west, east) = (W::load(&sides[0][vector % 4]), W::load(&sides[1][vector % 4]));
            if vector < 4 { low.select(west, east.shl(16)) } else { low.select(west.shr(16), east) }
        },
    )
}

/// Writes the north-west quarter of each square as a plane of a leaf.
#[inline(always)]
fn scatter<W: Word>(squares: Squares<W>, leaf_words: usize, offset: usize, leaves: &mut [u64]) {
    for word in 0..PLANE_WORDS {
        let lanes = W::splat(LOW_FIELDS).select(squares.0[word], squares.0[word + 4].shl(16));
        let lanes = lanes.lanes();
        for square in 0..W::LANES / 2 {
            if let Some(target) = leaves.get_mut(square * leaf_words + offset + word) {
                *target = lanes[2 * square];
            }
        }
    }
}

/// The same cells, one up and one left.
#[inline(always)]
fn shifted_up_left<W: Word>(squares: Squares<W>) -> Squares<W> {
    Strip::from_fn(
        #[inline(always)]
        |vector| {
            if vector < 7 { squares.0[vector + 1] } else { squares.0[0].slide_32_down() }.shr(1)
        },
    )
}

/// Stream 0 holds groups, plane after plane, and stream 1 takes their next generation, one cell up
/// and one left. An iteration steps one group.
#[derive(Clone, PartialEq)]
struct GroupLayout;

impl Layout for GroupLayout {
    fn emit(&self, emitter: &mut Emitter) -> usize {
        let (lanes, plane_lanes) = (emitter.lanes, 8 * emitter.lanes);
        let rows: [_; 10] = std::array::from_fn(|vector| {
            let west = emitter.load(Address { stream: 0, lane: vector % 8 * lanes }, plane_lanes);
            let row = [0, 1, 2].map(|cells| emitter.moved(Move::Right(cells), west));
            if vector < 8 { row } else { row.map(|cells| emitter.moved(Move::RotateDown, cells)) }
        });
        for top in (0..8).step_by(2) {
            let pair = emitter.pair([rows[top], rows[top + 1], rows[top + 2], rows[top + 3]]);
            for (vector, cells) in (top..).zip(pair) {
                emitter.store(Address { stream: 1, lane: vector * lanes }, plane_lanes, cells);
            }
        }
        plane_lanes * emitter.planes
    }
}

/// The next generation under B3/S23, one cell up and one left.
#[allow(clippy::needless_range_loop, reason = "plain indices unroll into registers")]
#[inline(always)]
fn next_of_life<W: Word>(live: Squares<W>) -> Squares<W> {
    let mut rows: [life::Row<W>; 10] = [[W::zero(); 3]; 10];
    for vector in 0..8 {
        let west = live.0[vector];
        rows[vector] = life::row(west, west.shr(1), west.shr(2));
    }
    for vector in 0..2 {
        for part in 0..3 {
            rows[8 + vector][part] = rows[vector][part].slide_32_down();
        }
    }
    let mut next = live;
    macro_rules! pairs {
        ($($top:literal)*) => {$(
            let window = [rows[$top], rows[$top + 1], rows[$top + 2], rows[$top + 3]];
            [next.0[$top], next.0[$top + 1]] = life::pair(window);
        )*};
    }
    pairs!(0 2 4 6);
    next
}

#[inline(always)]
fn step_life<W: Word>(cells: &[LeafWord], quads: &[Quad], step: LeafStep, leaves: &mut [u64]) {
    let squares = W::LANES / 2;
    for (group, quads) in quads.chunks(squares).enumerate() {
        let mut live = gather::<W>(cells, PLANE_WORDS, 0, quads);
        for generation in 0..FULL_GENERATIONS {
            live = if generation < step.generations {
                next_of_life(live)
            } else {
                shifted_up_left(live)
            };
        }
        scatter(live, PLANE_WORDS, 0, &mut leaves[group * squares * PLANE_WORDS..]);
    }
}

impl<W: Word> StepLeaves for LeafStepper<W> {
    fn step(
        &mut self,
        cells: &[LeafWord],
        quads: &[Quad],
        step: LeafStep,
        leaves: &mut [u64],
    ) -> u64 {
        let (planes, squares, [before, after]) = (self.planes, W::LANES / 2, &mut self.squares);
        let leaf_words = PLANE_WORDS * planes;
        match &mut self.kernel {
            None => W::enabled(
                #[inline(always)]
                || step_life::<W>(cells, quads, step, leaves),
            ),
            Some(kernel) => W::enabled(
                #[inline(always)]
                || {
                    for (batch, quads) in quads.chunks(GROUPS_PER_BATCH * squares).enumerate() {
                        let groups = quads.len().div_ceil(squares);
                        for (group, quads) in quads.chunks(squares).enumerate() {
                            for plane in 0..planes {
                                before[group * planes + plane] =
                                    gather(cells, leaf_words, plane * PLANE_WORDS, quads);
                            }
                        }
                        for generation in 0..step.generations as usize {
                            let parity = generation + usize::from(step.odd);
                            kernel.run(parity, [shared(before), shared(after)], groups);
                            std::mem::swap(before, after);
                        }
                        for group in 0..groups {
                            let first = (batch * GROUPS_PER_BATCH + group) * squares * leaf_words;
                            for plane in 0..planes {
                                let mut next = before[group * planes + plane];
                                for _ in step.generations..FULL_GENERATIONS {
                                    next = shifted_up_left(next);
                                }
                                scatter(
                                    next,
                                    leaf_words,
                                    plane * PLANE_WORDS,
                                    &mut leaves[first..],
                                );
                            }
                        }
                    }
                },
            ),
        }
        let per_group = 20 * planes as u64 + self.operations * u64::from(step.generations);
        quads.len().div_ceil(squares) as u64 * per_group
    }
}

/// Where row `y` of a block lies in a plane: the word, and the shift within it.
fn block_row(block: usize, y: usize) -> (usize, usize) {
    let row = 8 * (block / 2) + y;
    (row % 4, 16 * (row / 4) + 8 * (block % 2))
}

impl LeafKernel for BitLeaves {
    fn level(&self) -> u32 {
        4
    }

    fn words(&self) -> usize {
        PLANE_WORDS * self.encoding.planes()
    }

    fn state_planes(&self) -> usize {
        self.encoding.state_planes()
    }

    fn step(
        &mut self,
        cells: &[LeafWord],
        quads: &[Quad],
        step: LeafStep,
        leaves: &mut [u64],
    ) -> u64 {
        self.stepper.step(cells, quads, step, leaves)
    }

    fn population(&self, leaf: &[u64]) -> u32 {
        let live = |word| leaf.chunks_exact(PLANE_WORDS).fold(0, |live, plane| live | plane[word]);
        (0..PLANE_WORDS).map(|word: usize| live(word).count_ones()).sum()
    }

    fn read_block(&self, leaf: &[u64], block: usize) -> Block {
        let mut planes = [0; MAX_PLANES];
        for (bits, plane) in planes.iter_mut().zip(leaf.chunks_exact(PLANE_WORDS)) {
            for y in 0..8 {
                let (word, shift) = block_row(block, y);
                *bits |= (plane[word] >> shift & 0xff) << (8 * y);
            }
        }
        self.encoding.join(&planes[..self.encoding.planes()])
    }

    fn write_block(&self, leaf: &mut [u64], block: usize, states: &[u64]) {
        for (bits, plane) in
            self.encoding.split(states).iter().zip(leaf.chunks_exact_mut(PLANE_WORDS))
        {
            for y in 0..8 {
                let (word, shift) = block_row(block, y);
                plane[word] |= (bits >> (8 * y) & 0xff) << shift;
            }
        }
    }
}
