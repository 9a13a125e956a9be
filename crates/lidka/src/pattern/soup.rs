//! Random patterns.
//!
//! A cell is live if a random binary fraction is below the density. The 64 cells of a word draw
//! their digits together, most significant first, until every comparison is decided: one draw at
//! density 1/2, and about eight at most others. A draw depends only on the seed, row, word and
//! digit. Users keep seeds, so none of this may ever change.

use super::{Bitmap, Pattern};
use crate::{Error, Int, Options, Rect, Result};
use std::ops::Range;

/// SplitMix64's output for a seed and a position in its sequence.
#[inline(always)]
fn draw(seed: u64, position: u64) -> u64 {
    let mut bits = seed.wrapping_add(position.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// Decides eight words together. Digits drawn after a word is decided do not change it.
#[inline(always)]
fn eight_words(row_seed: u64, first_word: u64, mut density_digits: u64) -> [u64; 8] {
    let (mut live, mut undecided) = ([0; 8], [u64::MAX; 8]);
    let mut digit = 0;
    while density_digits != 0 && undecided != [0; 8] {
        let density_digit = (density_digits as i64 >> 63) as u64;
        for lane in 0..8 {
            let differs = draw(row_seed, (first_word + lane as u64) * 64 + digit);
            live[lane] |= undecided[lane] & differs & density_digit;
            undecided[lane] &= !differs;
        }
        (density_digits, digit) = (density_digits << 1, digit + 1);
    }
    live
}

impl Pattern {
    /// The given `rows` of a random two-state pattern of `width` by `height` cells, whose top-left
    /// cell is at (0, 0). `0..height` gives all of it.
    ///
    /// Each cell is live with probability `density`. The same seed gives the same cells on every
    /// machine and in every version.
    ///
    /// # Errors
    /// If `density` is not from 0 to 1, `rows` reaches past `height`, or memory runs out.
    pub fn soup(
        width: u64,
        height: u64,
        density: f64,
        seed: u64,
        rows: Range<u64>,
        options: &Options,
    ) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::invalid(format!("the density must be from 0 to 1, not {density}")));
        }
        if rows.start > rows.end || rows.end > height {
            return Err(Error::invalid(format!("a soup of {height} rows has no rows {rows:?}")));
        }
        let region = Rect::new(0, rows.start, width, rows.end - rows.start);
        let mut bitmap = Bitmap::sized_for(&region, 1, &options.budget())?;
        let density_digits = (density * (1u128 << 64) as f64) as u64;
        let (mask, seed) = (bitmap.last_word_mask(), draw(seed, 0));
        options.level().enabled(
            #[inline(always)]
            || {
                for y in bitmap.filled_rows() {
                    let row_seed = draw(seed, rows.start + y as u64);
                    let row = bitmap.row_mut(0, y);
                    for (index, words) in row.chunks_mut(8).enumerate() {
                        let live = match density_digits {
                            u64::MAX => [u64::MAX; 8],
                            digits => eight_words(row_seed, 8 * index as u64, digits),
                        };
                        words.copy_from_slice(&live[..words.len()]);
                    }
                    row[row.len() - 1] &= mask;
                }
            },
        );
        Ok(Self::from_bitmap(bitmap, Int::ZERO, rows.start.into()))
    }
}
