//! Between the bytes of boards and the planes of a [`LaneLayout`].
//!
//! Bytes come and go by way of a *stream*: each lane's cells in their own order, as bits. A row is
//! at the same offset in every lane's stream, so cutting rows out is vector work too.

use super::lane_layout::LaneLayout;
use crate::simd::Word;
use bytemuck::{cast_slice, cast_slice_mut};

/// The 64 bits from this offset in each lane's stream.
#[inline(always)]
pub(super) fn piece_of<W: Word>(stream: &[W], offset: usize) -> W {
    let (word, bit) = (offset / 64, (offset % 64) as u32);
    stream[word].shr(bit) | stream[word + 1].shl(1).shl(63 - bit)
}

/// Fills `plane` with one binary digit of the cells of `boards`.
pub(super) fn load_plane<W: Word>(
    layout: LaneLayout,
    boards: &[u8],
    digit: usize,
    stream: &mut [W],
    plane: &mut [W],
) {
    W::enabled(
        #[inline(always)]
        || {
            for (lane, span) in layout.lane_spans(boards.len()).enumerate() {
                W::pack(&boards[span], digit, &mut cast_slice_mut(stream)[lane..], W::LANES);
            }
            layout.for_each_piece(
                #[inline(always)]
                |index, shift, mask, offset| {
                    let piece = piece_of(stream, offset);
                    plane[index] = W::splat(mask << shift).select(piece.shl(shift), plane[index]);
                },
            );
        },
    );
}

/// The reverse of [`load_plane`]. Digit 0 replaces the cells, and the others add to them.
pub(super) fn store_plane<W: Word>(
    layout: LaneLayout,
    plane: &[W],
    stream: &mut [W],
    digit: usize,
    boards: &mut [u8],
) {
    W::enabled(
        #[inline(always)]
        || {
            stream.fill(W::zero());
            layout.for_each_piece(
                #[inline(always)]
                |index, shift, mask, offset| {
                    let (word, bit) = (offset / 64, (offset % 64) as u32);
                    let piece = plane[index].shr(shift) & W::splat(mask);
                    stream[word] = stream[word] | piece.shl(bit);
                    if mask.leading_zeros() < bit {
                        stream[word + 1] = stream[word + 1] | piece.shr(64 - bit);
                    }
                },
            );
            for (lane, span) in layout.lane_spans(boards.len()).enumerate() {
                W::unpack(&cast_slice(stream)[lane..], W::LANES, digit, &mut boards[span]);
            }
        },
    );
}
