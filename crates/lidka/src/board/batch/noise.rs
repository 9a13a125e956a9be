//! Random flips between generations.
//!
//! A generation's flips are one long row of bits, laid over all the boards' cells in their order.
//! The row is drawn in blocks, each from the seed, the generation and its own number, so no grouping
//! of boards changes the result. Users keep seeds, so none of this may ever change.
//!
//! The bits are decided as a soup's cells are. A soup's generator multiplies, which vectors do
//! slowly, so a block has eight of Blackman and Vigna's xoroshiro128++ side by side instead.

use crate::budget::Lease;
use crate::pattern::soup::{digits_of, draw, eight_words};
use crate::simd::InstructionSet;
use crate::{Error, Result};
use std::ops::Range;

const BLOCK_WORDS: usize = 64;
const BLOCK_CELLS: usize = 64 * BLOCK_WORDS;

#[derive(Clone, Copy)]
pub(super) struct Noise {
    probability_digits: u64,
    seed: u64,
}

/// The flips of some cells in one generation.
pub(super) struct Flips {
    noise: Noise,
    simd: InstructionSet,
    /// Whole blocks, and a word that may hold anything.
    words: Vec<u64>,
    /// The cell of the first bit.
    first_cell: usize,
}

impl Noise {
    /// `None` if no cell ever flips.
    pub(super) fn new(probability: f64, seed: u64) -> Result<Option<Self>> {
        if !(0.0..=1.0).contains(&probability) {
            return Err(Error::invalid(format!("noise must be from 0 to 1, not {probability}")));
        }
        let noise = Self { probability_digits: digits_of(probability), seed: draw(seed, 0) };
        Ok((probability > 0.0).then_some(noise))
    }

    /// Room for the flips of this many cells.
    pub(super) fn flips(
        self,
        cells: usize,
        simd: InstructionSet,
        lease: &mut Lease,
    ) -> Result<Flips> {
        let words = lease.filled((cells / BLOCK_CELLS + 2) * BLOCK_WORDS + 1, 0)?;
        Ok(Flips { noise: self, simd, words, first_cell: 0 })
    }
}

impl Flips {
    /// Draws those that follow a generation, which counts from 1.
    pub(super) fn draw(&mut self, generation: u64, cells: Range<usize>) {
        let blocks = cells.start / BLOCK_CELLS..cells.end.div_ceil(BLOCK_CELLS);
        self.first_cell = blocks.start * BLOCK_CELLS;
        let (digits, seed) = (self.noise.probability_digits, draw(self.noise.seed, generation));
        let words = self.words.as_chunks_mut::<BLOCK_WORDS>().0;
        self.simd.enabled(
            #[inline(always)]
            || {
                for (block, words) in blocks.zip(words) {
                    draw_block(draw(seed, block as u64), digits, words);
                }
            },
        );
    }

    /// A bit for each of the 64 cells from this one, of which the first has been drawn.
    #[inline(always)]
    pub(super) fn word_at(&self, cell: usize) -> u64 {
        let (index, bit) = ((cell - self.first_cell) / 64, cell % 64);
        self.words[index] >> bit | self.words[index + 1] << 1 << (63 - bit)
    }
}

#[inline(always)]
fn draw_block(seed: u64, probability_digits: u64, words: &mut [u64; BLOCK_WORDS]) {
    let (mut first, mut second) = ([0; 8], [0; 8]);
    for lane in 0..8 {
        (first[lane], second[lane]) = (draw(seed, lane as u64), draw(seed, 8 + lane as u64));
    }
    for eight in words.as_chunks_mut().0 {
        *eight = eight_words(
            probability_digits,
            #[inline(always)]
            |lane, _| {
                let (a, mixed) = (first[lane], first[lane] ^ second[lane]);
                let output = a.wrapping_add(second[lane]).rotate_left(17).wrapping_add(a);
                (first[lane], second[lane]) =
                    (a.rotate_left(49) ^ mixed ^ mixed << 21, mixed.rotate_left(28));
                output
            },
        );
    }
}
