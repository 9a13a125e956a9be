//! Leaves of 16×16 cells in bit planes, for every 3×3 rule.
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
use crate::kernel::{Ageing, BitPlan, Circuit, CircuitJob, MAX_PLANES, Row};
use crate::pattern::Block;
use crate::simd::{InstructionSet, MAX_LANES, Strip, Word};

const PLANE_WORDS: usize = 4;

const FULL_GENERATIONS: u32 = 8;

const LOW_FIELDS: u64 = 0x0000_ffff_0000_ffff;

/// One plane of one or more 32×32 squares.
type Squares<W> = Strip<W, 8>;

pub(super) fn kernel(plan: &BitPlan, simd: InstructionSet) -> Box<dyn LeafKernel> {
    struct NewStepper(Ageing);

    impl CircuitJob for NewStepper {
        type Output = Box<dyn StepLeaves>;

        fn run<W: Word, C: Circuit>(self, circuits: [C; 2]) -> Self::Output {
            Box::new(LeafStepper::<W, C> {
                circuits,
                scratch: C::scratch(),
                strip_scratch: C::scratch(),
                ageing: self.0,
                ages: vec![bytemuck::Zeroable::zeroed(); self.0.planes()],
            })
        }
    }
    let stepper = plan.dispatch(simd, NewStepper(plan.ageing));
    Box::new(BitLeaves { ageing: plan.ageing, stepper })
}

struct BitLeaves {
    ageing: Ageing,
    stepper: Box<dyn StepLeaves>,
}

/// The one part of the kernel that is compiled for each instruction set and circuit.
trait StepLeaves: Send {
    fn step(
        &mut self,
        cells: &[LeafWord],
        quads: &[Quad],
        step: LeafStep,
        leaves: &mut [u64],
    ) -> u64;
}

struct LeafStepper<W: Word, C: Circuit> {
    circuits: [C; 2],
    scratch: C::Scratch<W>,
    strip_scratch: C::Scratch<Strip<W, 4>>,
    ageing: Ageing,
    ages: Vec<Squares<W>>,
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

impl<W: Word, C: Circuit> LeafStepper<W, C> {
    /// The circuit's result, one cell up and one left.
    #[allow(clippy::needless_range_loop, reason = "plain indices unroll into registers")]
    #[inline(always)]
    fn next(&mut self, live: Squares<W>, parity: usize) -> Squares<W> {
        let circuit = &self.circuits[parity];
        let mut rows: [Row<W>; 10] = [[W::zero(); 3]; 10];
        for vector in 0..8 {
            let west = live.0[vector];
            rows[vector] = C::row(west, west.shr(1), west.shr(2));
        }
        for vector in 0..2 {
            for part in 0..3 {
                rows[8 + vector][part] = rows[vector][part].slide_32_down();
            }
        }
        let mut next = live;
        if C::WANTS_STRIPS {
            let mut strips = [[Strip([W::zero(); 4]); 3]; 4];
            for row in 0..4 {
                for part in 0..3 {
                    for pair in 0..4 {
                        strips[row][part].0[pair] = rows[2 * pair + row][part];
                    }
                }
            }
            let results = circuit.pair(&mut self.strip_scratch, strips);
            for vector in 0..8 {
                next.0[vector] = results[vector % 2].0[vector / 2];
            }
        } else {
            macro_rules! pairs {
                ($($top:literal)*) => {$(
                    let window = [rows[$top], rows[$top + 1], rows[$top + 2], rows[$top + 3]];
                    [next.0[$top], next.0[$top + 1]] = circuit.pair(&mut self.scratch, window);
                )*};
            }
            pairs!(0 2 4 6);
        }
        next
    }

    #[inline(always)]
    fn step_all<const AGES: bool>(
        &mut self,
        cells: &[LeafWord],
        quads: &[Quad],
        step: LeafStep,
        leaves: &mut [u64],
    ) {
        let age_planes = if AGES { self.ages.len() } else { 0 };
        let leaf_words = PLANE_WORDS * (1 + age_planes);
        let squares = W::LANES / 2;
        for (group, quads) in quads.chunks(squares).enumerate() {
            let leaves = &mut leaves[group * squares * leaf_words..];
            let mut live = gather::<W>(cells, leaf_words, 0, quads);
            for plane in 0..age_planes {
                self.ages[plane] = gather(cells, leaf_words, (plane + 1) * PLANE_WORDS, quads);
            }
            for generation in 0..FULL_GENERATIONS {
                for plane in 0..age_planes {
                    self.ages[plane] = shifted_up_left(self.ages[plane]);
                }
                live = if generation >= step.generations {
                    shifted_up_left(live)
                } else {
                    let wanted = self.next(live, (generation as usize + usize::from(step.odd)) % 2);
                    if age_planes > 0 {
                        self.ageing.step(shifted_up_left(live), wanted, &mut self.ages)
                    } else {
                        wanted
                    }
                };
            }
            scatter(live, leaf_words, 0, leaves);
            for plane in 0..age_planes {
                scatter(self.ages[plane], leaf_words, (plane + 1) * PLANE_WORDS, leaves);
            }
        }
    }
}

impl<W: Word, C: Circuit> StepLeaves for LeafStepper<W, C> {
    fn step(
        &mut self,
        cells: &[LeafWord],
        quads: &[Quad],
        step: LeafStep,
        leaves: &mut [u64],
    ) -> u64 {
        // A circuit that wants strips is too large and slow for a copy without ages to pay.
        if const { !C::WANTS_STRIPS } && self.ages.is_empty() {
            W::enabled(
                #[inline(always)]
                || self.step_all::<false>(cells, quads, step, leaves),
            );
        } else {
            W::enabled(
                #[inline(always)]
                || self.step_all::<true>(cells, quads, step, leaves),
            );
        }
        let operations = self.circuits[0].operations() + 8 * self.ages.len() as u64;
        quads.len().div_ceil(W::LANES / 2) as u64 * (20 + operations * u64::from(step.generations))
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
        PLANE_WORDS * (1 + self.ageing.planes())
    }

    fn state_planes(&self) -> usize {
        self.ageing.state_planes()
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
        self.ageing.join(&planes[..=self.ageing.planes()])
    }

    fn write_block(&self, leaf: &mut [u64], block: usize, states: &[u64]) {
        for (bits, plane) in
            self.ageing.split(states).iter().zip(leaf.chunks_exact_mut(PLANE_WORDS))
        {
            for y in 0..8 {
                let (word, shift) = block_row(block, y);
                plane[word] |= (bits >> (8 * y) & 0xff) << shift;
            }
        }
    }
}
