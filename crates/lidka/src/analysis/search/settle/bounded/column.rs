//! A *column* of rows, each of 64 cells, in vectors.
//!
//! A row is a 64-bit lane. With `n` vectors, row `y` is lane `y / n` of vector `y % n`. So the rows
//! above and below those of one vector fill the vectors before and after it, and only the two ends
//! need a shuffle. The first row and the last are neighbours.

// Iterator adaptors are not always inlined into a kernel, so its loops use indices.
#![allow(clippy::needless_range_loop)]

use crate::kernel::life;
use crate::simd::{MAX_LANES, Word};

/// Makes `count` vectors of the column, which lie `stride` apart, and perhaps a few more.
/// `rows_from` gives a vector of the rows from some row on.
#[inline(always)]
pub(super) fn interleave<W: Word>(
    count: usize,
    column: &mut [W],
    stride: usize,
    rows_from: impl Fn(usize) -> W,
) {
    for block in 0..count.div_ceil(W::LANES) {
        let (first, mut words) = (block * W::LANES, [W::zero(); MAX_LANES]);
        for lane in 0..W::LANES {
            words[lane] = rows_from(lane * count + first);
        }
        transpose(&mut words);
        for index in 0..W::LANES {
            column[(first + index) * stride] = words[index];
        }
    }
}

/// The reverse of [`interleave`].
#[inline(always)]
pub(super) fn deinterleave<W: Word>(column: &[W], stride: usize, count: usize, rows: &mut [u64]) {
    // The last block may spill into the rows of the first, so it goes before them.
    for block in (0..count.div_ceil(W::LANES)).rev() {
        let (first, mut words) = (block * W::LANES, [W::zero(); MAX_LANES]);
        for index in 0..W::LANES {
            words[index] = column[(first + index) * stride];
        }
        transpose(&mut words);
        for lane in 0..W::LANES {
            words[lane].store(&mut rows[lane * count + first..]);
        }
    }
}

/// Swaps lane `i` of word `j` with lane `j` of word `i`.
#[inline(always)]
fn transpose<W: Word>(words: &mut [W; MAX_LANES]) {
    for stage in 0..W::LANES.ilog2() {
        let distance = 1 << stage;
        let (mut sources, mut upper) = ([0; MAX_LANES], [0; MAX_LANES]);
        for lane in 0..MAX_LANES {
            sources[lane] = (lane ^ distance) as u64;
            upper[lane] = if lane & distance == 0 { 0 } else { !0 };
        }
        let (swap, upper) = (W::permutation(sources), W::load(&upper));
        for index in 0..W::LANES {
            if index & distance == 0 {
                let (low, high) = (words[index], words[index + distance]);
                words[index] = upper.select(high.permute(swap), low);
                words[index + distance] = upper.select(high, low.permute(swap));
            }
        }
    }
}

/// The number of each row in the first of `count` vectors.
#[inline(always)]
pub(super) fn first_rows<W: Word>(count: usize) -> W {
    let mut rows = [0; MAX_LANES];
    for lane in 0..W::LANES {
        rows[lane] = (lane * count) as u64;
    }
    W::load(&rows)
}

/// Sets the vectors before and after `count` others to the rows beside those, as a compiled kernel
/// needs them. The planes are side by side.
#[inline(always)]
pub(super) fn wrap_ends<W: Word>(words: &mut [W], count: usize, planes: usize) {
    for plane in 0..planes {
        words[plane] = rotated(words[count * planes + plane], W::LANES - 1);
        words[(count + 1) * planes + plane] = rotated(words[planes + plane], 1);
    }
}

/// Gives `put` the index and the next generation of each of an even number of vectors.
#[inline(always)]
pub(super) fn step_life<W: Word>(words: &[W], mut put: impl FnMut(usize, W)) {
    let count = words.len();
    let (mut above, mut upper) = (row(rotated(words[count - 1], W::LANES - 1)), row(words[0]));
    let mut index = 0;
    while index + 2 < count {
        let (lower, below) = (row(words[index + 1]), row(words[index + 2]));
        let next = life::pair([above, upper, lower, below]);
        put(index, next[0]);
        put(index + 1, next[1]);
        (above, upper, index) = (lower, below, index + 2);
    }
    let next = life::pair([above, upper, row(words[count - 1]), row(rotated(words[0], 1))]);
    put(count - 2, next[0]);
    put(count - 1, next[1]);
}

#[inline(always)]
fn row<W: Word>(cells: W) -> life::Row<W> {
    life::row(cells.shl(1), cells, cells.shr(1))
}

/// Rotates the lanes, so that lane `i` gets lane `i + lanes`.
#[inline(always)]
fn rotated<W: Word>(word: W, lanes: usize) -> W {
    let mut sources = [0; MAX_LANES];
    for lane in 0..MAX_LANES {
        sources[lane] = ((lane + lanes) % W::LANES) as u64;
    }
    word.permute(W::permutation(sources))
}
