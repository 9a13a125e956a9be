//! Blocks of 8x8 cells.
//!
//! One plane of a block is a `u64`: byte `y` is row `y`, and its least significant bit is the
//! leftmost cell. Plane `p` holds bit `p` of each cell's state.

use std::ops::Range;

/// A state has eight bits.
pub(crate) const MAX_PLANES: usize = 8;

/// A block with all its planes; those that a pattern does not use are zero.
pub(crate) type Block = [u64; MAX_PLANES];

/// The leftmost cell of each row.
pub(crate) const FIRST_COLUMN: u64 = crate::packing::LOW_BITS;

/// How many planes hold the states up to `max_state`: at least one.
#[inline]
pub(crate) fn planes_for(max_state: u8) -> usize {
    (max_state | 1).ilog2() as usize + 1
}

/// The block with these first planes.
#[inline(always)]
pub(crate) fn padded(planes: &[u64]) -> Block {
    let mut block = Block::default();
    match *planes {
        [only] => block[0] = only,
        _ => block[..planes.len()].copy_from_slice(planes),
    }
    block
}

/// The cells that are in any state but 0.
#[inline(always)]
pub(crate) fn live(planes: &[u64]) -> u64 {
    planes.iter().fold(0, |live, plane| live | plane)
}

/// The state of the cell at a bit position.
#[inline(always)]
pub(crate) fn state_at(planes: &[u64], bit: u32) -> u8 {
    planes.iter().rev().fold(0, |state, plane| state << 1 | (plane >> bit & 1) as u8)
}

#[inline]
pub(crate) fn max_state(planes: &[u64]) -> u8 {
    let mut highest = u64::MAX;
    for plane in planes.iter().rev() {
        if highest & plane != 0 {
            highest &= plane;
        }
    }
    state_at(planes, highest.trailing_zeros())
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(bit)
    })
}

/// A word with its lowest `count` bits set, or all of them.
#[inline(always)]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// The cells in the given columns and rows, which may reach outside the block.
#[inline(always)]
pub(crate) fn mask(columns: Range<i64>, rows: Range<i64>) -> u64 {
    let before = |end: i64, unit: usize| low_bits(end.clamp(0, 8) as usize * unit);
    let row = before(columns.end, 1) & !before(columns.start, 1);
    (row * FIRST_COLUMN) & before(rows.end, 8) & !before(rows.start, 8)
}

/// The block moved right and down by -8 to 8 cells. Cells that leave it are lost.
#[inline(always)]
pub(crate) fn shifted(plane: u64, dx: i64, dy: i64) -> u64 {
    let kept = plane & mask(-dx..8 - dx, -dy..8 - dy);
    kept.rotate_left((dy * 8 + dx) as u32 % 64)
}

/// Swaps rows with columns.
#[inline]
pub(crate) fn transposed(mut plane: u64) -> u64 {
    for (distance, mask) in
        [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0x0000_0000_f0f0_f0f0)]
    {
        let difference = (plane ^ plane >> distance) & mask;
        plane ^= difference ^ difference << distance;
    }
    plane
}

/// One round of a transposition: swaps the off-diagonal quarters of every square of `2 * rows`
/// words by `2 * bits` bits.
#[inline(always)]
fn swap_quarters(words: &mut [u64], rows: usize, bits: u32) {
    let mask = u64::MAX / ((1 << bits) + 1);
    for square in words.chunks_exact_mut(2 * rows) {
        let (upper, lower) = square.split_at_mut(rows);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let difference = (*upper >> bits ^ *lower) & mask;
            *upper ^= difference << bits;
            *lower ^= difference;
        }
    }
}

/// Turns eight rows of 64 cells into eight blocks side by side, or back.
#[inline(always)]
pub(crate) fn transpose_bytes(words: &mut [u64; 8]) {
    swap_quarters(words, 4, 32);
    swap_quarters(words, 2, 16);
    swap_quarters(words, 1, 8);
}

/// Swaps the rows and columns of 64x64 cells.
#[inline(always)]
pub(crate) fn transpose_64(rows: &mut [u64; 64]) {
    swap_quarters(rows, 32, 32);
    swap_quarters(rows, 16, 16);
    swap_quarters(rows, 8, 8);
    swap_quarters(rows, 4, 4);
    swap_quarters(rows, 2, 2);
    swap_quarters(rows, 1, 1);
}

/// `cells` and their neighbours in the block.
#[inline]
pub(crate) fn dilated(cells: u64) -> u64 {
    let rows = cells | cells << 8 | cells >> 8;
    rows | (rows << 1 & !FIRST_COLUMN) | (rows & !FIRST_COLUMN) >> 1
}
