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
pub(crate) fn draw(seed: u64, position: u64) -> u64 {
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

/// A rectangle of random two-state cells, whose top-left one is at (0, 0).
///
/// The same seed gives the same cells on every machine and in every version.
///
/// ```
/// use lidka::{Options, Soup};
///
/// let cells = Soup::new(100, 100).density(0.3).seed(7).pattern(&Options::new())?;
/// assert!(cells.population() > 2500.into() && cells.population() < 3500.into());
/// # Ok::<(), lidka::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Soup {
    width: u64,
    height: u64,
    density: f64,
    seed: u64,
    rows: Range<u64>,
}

impl Soup {
    /// A soup of this size, with density 1/2 and seed 0.
    pub fn new(width: u64, height: u64) -> Self {
        Self { width, height, density: 0.5, seed: 0, rows: 0..height }
    }

    /// Makes each cell live with this probability.
    #[must_use]
    pub fn density(mut self, density: f64) -> Self {
        self.density = density;
        self
    }

    /// Uses this seed.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Makes only these rows, with the cells and positions that they have in the whole.
    #[must_use]
    pub fn rows(mut self, rows: Range<u64>) -> Self {
        self.rows = rows;
        self
    }

    /// The cells.
    ///
    /// # Errors
    /// If the density is not from 0 to 1, the rows reach past the height, or memory runs out.
    pub fn pattern(&self, options: &Options) -> Result<Pattern> {
        let Self { width, height, density, seed, rows } = self.clone();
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
        options.simd().enabled(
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
        Ok(Pattern::from_bitmap(bitmap, Int::ZERO, rows.start.into()))
    }
}
