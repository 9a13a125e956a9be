//! Joining the bands of one tall board, which lie in the lanes of vectors.

use crate::simd::{MAX_LANES, Word};

/// Fills the ghost rows of a column whose lanes are bands. That of a short band is its last row.
#[inline(always)]
pub(super) fn join_bands<W: Word>(column: &mut [W], height: usize, tall_bands: usize, wraps: bool) {
    let (is_tall, open) = (first_lanes::<W>(tall_bands), W::splat(u64::from(wraps).wrapping_neg()));
    let below = rotated(column[1], 1) & (open | first_lanes(W::LANES - 1));
    let last_rows = is_tall.select(column[height], column[height - 1]);
    column[0] = rotated(last_rows, W::LANES - 1) & (open | !first_lanes::<W>(1));
    (column[height], column[height + 1]) = (is_tall.select(column[height], below), below);
}

/// Each lane takes the one that is `by` further on, counting round.
#[inline(always)]
fn rotated<W: Word>(word: W, by: usize) -> W {
    let mut sources = [0; MAX_LANES];
    for (lane, source) in sources.iter_mut().enumerate() {
        *source = ((lane + by) % W::LANES) as u64;
    }
    word.permute(W::permutation(sources))
}

/// All ones in this many lanes.
#[inline(always)]
pub(super) fn first_lanes<W: Word>(count: usize) -> W {
    const EDGE: [[u64; MAX_LANES]; 2] = [[u64::MAX; MAX_LANES], [0; MAX_LANES]];
    W::load(&EDGE.as_flattened()[MAX_LANES - count..])
}
