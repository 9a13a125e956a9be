//! Random flips between generations.
//!
//! A generation's flips are one long row of bits, laid over all the boards' cells in their order.
//! The row is drawn in blocks, each from the seed, the generation and its own number, so no
//! grouping of boards changes the result. Users keep seeds, so none of this may ever change.
//!
//! A probability is split in two. Its first few binary digits take one random word each, for 64
//! cells at once. For the small rest, single cells of the block are picked at random. Their number
//! has a Poisson distribution, which makes the cells independent of each other.

use crate::budget::Lease;
use crate::pattern::soup::draw;
use crate::simd::InstructionSet;
use crate::{Error, Result};
use std::ops::Range;
use std::sync::Arc;

const BLOCK_WORDS: usize = 64;
const BLOCK_CELLS: usize = 64 * BLOCK_WORDS;
const LEADING_DIGITS: u32 = 5;
const PICKS_PER_DRAW: usize = 64 / BLOCK_CELLS.ilog2() as usize;
/// The mean is at most 265, and more picks than this are less likely than 2^-64.
const MAX_PICKS: usize = 512;

#[derive(Clone)]
pub(super) struct Noise {
    seed: u64,
    /// Above a half, the cells that do not flip are drawn.
    is_inverted: bool,
    leading_digits: u32,
    /// A block has as many picks as there are entries above a random number.
    pick_thresholds: Arc<[u64]>,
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
        let (drawn, scale) = (probability.min(1.0 - probability), f64::from(1 << LEADING_DIGITS));
        let leading_digits = (drawn * scale) as u32;
        let leading = f64::from(leading_digits) / scale;
        Ok((probability > 0.0).then(|| Self {
            seed: draw(seed, 0),
            is_inverted: probability > 0.5,
            leading_digits,
            pick_thresholds: pick_thresholds((drawn - leading) / (1.0 - leading)),
        }))
    }

    /// Room for the flips of this many cells.
    pub(super) fn flips(
        &self,
        cells: usize,
        simd: InstructionSet,
        lease: &mut Lease,
    ) -> Result<Flips> {
        let words = lease.filled((cells / BLOCK_CELLS + 2) * BLOCK_WORDS + 1, 0)?;
        Ok(Flips { noise: self.clone(), simd, words, first_cell: 0 })
    }

    #[inline(always)]
    fn draw_block(&self, seed: u64, words: &mut [u64; BLOCK_WORDS]) {
        words.fill(0);
        // From the last digit to the first, each halves the chance so far, and a 1 adds a half.
        for digit in self.leading_digits.trailing_zeros()..LEADING_DIGITS {
            let seed = draw(seed, digit.into());
            let is_set = u64::from(self.leading_digits >> digit & 1).wrapping_neg();
            for (index, word) in words.iter_mut().enumerate() {
                let random = draw(seed, index as u64);
                *word = *word & random | (*word | random) & is_set;
            }
        }
        let seed = draw(seed, LEADING_DIGITS.into());
        let chance = draw(seed, 0);
        let picks = self.pick_thresholds.partition_point(|&threshold| threshold > chance);
        for first in (0..picks).step_by(PICKS_PER_DRAW) {
            let mut random = draw(seed, first as u64 + 1);
            for pick in first..first + PICKS_PER_DRAW {
                let cell = (random % BLOCK_CELLS as u64) as usize;
                words[cell / 64] |= u64::from(pick < picks) << (cell % 64);
                random /= BLOCK_CELLS as u64;
            }
        }
        if self.is_inverted {
            words.iter_mut().for_each(|word| *word = !*word);
        }
    }
}

/// For each count from 1, the chance of at least that many picks, in units of 2^-64, if each cell
/// is to be picked with `probability`. It uses no `ln` or `exp`, whose last digits vary by
/// platform.
fn pick_thresholds(probability: f64) -> Arc<[u64]> {
    let log_series = (1..=16).rev().fold(0.0, |sum, n| (sum + 1.0 / f64::from(n)) * probability);
    let mean = log_series * BLOCK_CELLS as f64;
    let mut weights = vec![1.0; MAX_PICKS + 1];
    for count in 1..=MAX_PICKS {
        weights[count] = weights[count - 1] * mean / count as f64;
    }
    for count in (0..MAX_PICKS).rev() {
        weights[count] += weights[count + 1];
    }
    let scaled = weights[1..].iter().map(|tail| (tail / weights[0] * (1_u128 << 64) as f64) as u64);
    scaled.take_while(|&threshold| threshold > 0).collect()
}

impl Flips {
    /// Draws those that follow a generation, which counts from 1.
    pub(super) fn draw(&mut self, generation: u64, cells: Range<usize>) {
        let blocks = cells.start / BLOCK_CELLS..cells.end.div_ceil(BLOCK_CELLS);
        self.first_cell = blocks.start * BLOCK_CELLS;
        let (seed, words) = (draw(self.noise.seed, generation), self.words.as_chunks_mut().0);
        self.simd.enabled(
            #[inline(always)]
            || {
                for (block, words) in blocks.zip(words) {
                    self.noise.draw_block(draw(seed, block as u64), words);
                }
            },
        );
    }

    /// A bit for each of these cells, which have been drawn. The last word may have more.
    #[inline(always)]
    pub(super) fn words(&self, cells: Range<usize>) -> impl Iterator<Item = u64> {
        let (index, bit) = ((cells.start - self.first_cell) / 64, cells.start % 64);
        let pairs = self.words[index..=index + cells.len().div_ceil(64)].windows(2);
        pairs.map(move |pair| pair[0] >> bit | pair[1] << 1 << (63 - bit))
    }
}
