//! The fast path of the RLE reader: blocks of text become bits with no branch on the content.
//!
//! The idea is that each *byte* stands for at most 8 cells of the state of its run's letter. The
//! letter stands for 1, and a digit `d` before it for `d - 1`. In the counts 10 to 17, the `1`
//! stands for 8 and the second digit for `d + 1`. A line end stands for none. So a byte's cells
//! depend only on its neighbours, and all the bytes of a block are worked out at once, in loops
//! that the compiler vectorises. Those pieces are joined by fours and by eights with lane shifts,
//! which leaves one scalar append for every 8 bytes of text.
//!
//! Any other byte stops the fast path, at the start of its run. Sparser two-state patterns have
//! too many long counts for it, and take [`expand_sparse`], which is scalar but also branch-free.

// Plain indices vectorise in every build profile, which iterator adapters do not.
#![allow(clippy::needless_range_loop)]

use crate::Result;
use crate::format::row_buffer::RowBuffer;
use crate::simd::InstructionSet;
use std::hint::{black_box, select_unpredictable};

const BLOCK_BYTES: usize = 128;
/// A block, with the byte before it and the two after it.
pub(super) type PaddedBlock = [u8; BLOCK_BYTES + 3];
/// More than the 17 words that a block can touch, and a power of two to mask indices with.
const ROOM_WORDS: usize = 32;

static ONES_THEN_ZEROS: [u8; 2 * BLOCK_BYTES] = {
    let mut bytes = [0; 2 * BLOCK_BYTES];
    let mut index = 0;
    while index < BLOCK_BYTES {
        bytes[index] = u8::MAX;
        index += 1;
    }
    bytes
};

#[derive(Clone, Copy)]
pub(super) enum Alphabet {
    /// `b` and `o`.
    LowerCase,
    /// `.` and this many letters from `A` on.
    Capitals { count: u8 },
}

/// Reads the runs after `text[0]`, which ends a run, and says how many bytes they took.
pub(super) fn expand(
    text: &[u8],
    alphabet: Alphabet,
    buffer: &mut RowBuffer,
    simd: InstructionSet,
) -> Result<usize> {
    simd.enabled(
        #[inline(always)]
        || match alphabet {
            Alphabet::LowerCase => {
                let is_letter = |byte| (byte == b'b') | (byte == b'o');
                expand_blocks(text, is_letter, |letter| letter & 1, 1, buffer)
            }
            Alphabet::Capitals { count } => {
                let is_letter = |byte: u8| (byte == b'.') | (byte.wrapping_sub(b'A') < count);
                let state = |letter: u8| letter.saturating_sub(b'A' - 1);
                expand_blocks(text, is_letter, state, count.ilog2() as usize + 1, buffer)
            }
        },
    )
}

#[inline(always)]
fn expand_blocks(
    text: &[u8],
    is_letter: impl Fn(u8) -> bool + Copy,
    state_of: impl Fn(u8) -> u8 + Copy,
    plane_count: usize,
    buffer: &mut RowBuffer,
) -> Result<usize> {
    let mut used = 0;
    while let Some(padded) = text[used..].first_chunk() {
        let block = TextBlock::classify(padded, is_letter, state_of);
        let (planes, first_bit) = buffer.reserve(ROOM_WORDS, plane_count)?;
        let mut cells = 0;
        for (plane, words) in planes.iter_mut().enumerate().take(plane_count) {
            let room = words[(first_bit / 64) as usize..].first_chunk_mut();
            cells = block.append(1 << plane, room.expect("the words are reserved"), first_bit % 64);
        }
        buffer.commit(cells)?;
        if block.usual_bytes < BLOCK_BYTES {
            return Ok(used + block.usual_bytes);
        }
        // A constant step lets the next block start before this one is classified.
        used += BLOCK_BYTES;
    }
    // The last block may have ended inside a run, which the general parser must not see half of.
    match text[used..] {
        [b'1', units @ b'0'..=b'7', letter, ..] => {
            buffer.run(u64::from(units - b'0') + 2, state_of(letter))?;
            Ok(used + 2)
        }
        _ => Ok(used),
    }
}

/// Reads the runs of `b` and `o` that `text` starts with, up to the first that is very long, and
/// says how many bytes they took.
pub(super) fn expand_sparse(text: &[u8], buffer: &mut RowBuffer) -> Result<usize> {
    const MAX_COUNT: u64 = 400;
    const WORDS: usize = 128;
    let (planes, first_bit) = buffer.reserve(WORDS, 1)?;
    let room: &mut [u64; WORDS] =
        planes[0][(first_bit / 64) as usize..].first_chunk_mut().expect("the words are reserved");
    let (mut bit, mut count, mut used) = (first_bit % 64, 0, 0);
    for index in 0..text.len() {
        let byte = text[index];
        let (digit, is_live) = (u64::from(byte.wrapping_sub(b'0')), byte == b'o');
        let is_letter = is_live | (byte == b'b');
        let length = select_unpredictable(is_letter, count.max(1), 0);
        let live_length = select_unpredictable(is_live, length, 0);
        let is_usual = is_letter | (digit < 10) | ((byte == b'\n') & (count == 0));
        let fits = (count <= MAX_COUNT) & (live_length < 64) & (bit < 64 * (WORDS as u64 - 1));
        if !(is_usual & fits) {
            break;
        }
        let cells = (1 << live_length) - 1;
        room[(bit / 64) as usize % WORDS] |= cells << (bit % 64);
        if bit % 64 + live_length > 64 {
            room[(bit / 64 + 1) as usize % WORDS] |= cells >> (64 - bit % 64);
        }
        bit += length;
        count = select_unpredictable(digit < 10, 10 * count + digit, 0);
        used = select_unpredictable(is_letter, index + 1, used);
    }
    buffer.commit(bit - first_bit % 64)?;
    Ok(used)
}

/// For each byte of text, how many cells it stands for and their state.
struct TextBlock {
    lengths: [u8; BLOCK_BYTES],
    states: [u8; BLOCK_BYTES],
    /// How many bytes the fast path can read. The lengths from here on are 0.
    usual_bytes: usize,
}

#[inline(always)]
fn mask(condition: bool) -> u8 {
    u8::from(condition).wrapping_neg()
}

impl TextBlock {
    #[inline(always)]
    fn classify(
        padded: &PaddedBlock,
        is_letter: impl Fn(u8) -> bool,
        state_of: impl Fn(u8) -> u8,
    ) -> Self {
        let (mut lengths, mut states) = ([0; BLOCK_BYTES], [0; BLOCK_BYTES]);
        let mut usual_bytes = u8::MAX;
        for index in 0..BLOCK_BYTES {
            let (before, byte) = (padded[index], padded[index + 1]);
            let (next, after) = (padded[index + 2], padded[index + 3]);
            let digit = byte.wrapping_sub(b'0');
            let letter = mask(is_letter(byte));
            let tens = mask((byte == b'1') & (next.wrapping_sub(b'0') < 8) & is_letter(after));
            let digit_cells =
                digit.wrapping_sub(1).wrapping_add(mask(before.wrapping_sub(b'0') < 10) & 2);
            let units = mask((digit < 10) & is_letter(next) & (digit_cells <= 8));
            lengths[index] = (letter & 1) | (tens & 8) | (units & digit_cells);
            states[index] = state_of((letter & byte) | (tens & after) | (units & next));
            usual_bytes =
                usual_bytes.min(index as u8 | letter | tens | units | mask(byte == b'\n'));
        }
        let usual_bytes = usize::from(usual_bytes).min(BLOCK_BYTES);
        if usual_bytes < BLOCK_BYTES {
            // `black_box` keeps this a branch, which most blocks skip.
            let kept = &black_box(&ONES_THEN_ZEROS)[BLOCK_BYTES - usual_bytes..][..BLOCK_BYTES];
            for index in 0..BLOCK_BYTES {
                lengths[index] &= kept[index];
            }
        }
        Self { lengths, states, usual_bytes }
    }

    /// Writes one plane's bits from bit `first_bit` of `room` on, and gives their number.
    #[inline(always)]
    fn append(&self, state_bit: u8, room: &mut [u64; ROOM_WORDS], first_bit: u64) -> u64 {
        let mut pieces = [0; BLOCK_BYTES];
        for index in 0..BLOCK_BYTES {
            pieces[index] =
                low_bits(self.lengths[index]) & mask(self.states[index] & state_bit != 0);
        }
        let (mut fours, mut four_lengths) = ([[0; 4]; BLOCK_BYTES / 4], [[0; 4]; BLOCK_BYTES / 4]);
        for index in 0..BLOCK_BYTES / 4 {
            let bits = u32::from_le_bytes(pieces.as_chunks().0[index]);
            // Each byte of the product is the sum of the lengths up to it.
            let ends =
                u32::from_le_bytes(self.lengths.as_chunks().0[index]).wrapping_mul(0x0101_0101);
            let joined = (bits & 0xFF)
                | (bits >> 8 & 0xFF) << (ends & 31)
                | (bits >> 16 & 0xFF) << (ends >> 8 & 31)
                | (bits >> 24) << (ends >> 16 & 31);
            (fours[index], four_lengths[index]) =
                (joined.to_le_bytes(), (ends >> 24).to_le_bytes());
        }
        let (mut eights, mut eight_lengths) = ([0; BLOCK_BYTES / 8], [0; BLOCK_BYTES / 8]);
        for index in 0..BLOCK_BYTES / 8 {
            let bits = u64::from_le_bytes(fours.as_flattened().as_chunks().0[index]);
            let lengths = u64::from_le_bytes(four_lengths.as_flattened().as_chunks().0[index]);
            eights[index] = (bits & 0xFFFF_FFFF) | (bits >> 32) << (lengths & 63);
            eight_lengths[index] = (lengths & 0xFF) + (lengths >> 32);
        }
        // Going through memory keeps the compiler from moving lanes out one by one.
        let (eights, eight_lengths) = black_box((&eights, &eight_lengths));

        let (mut word, mut bit) = (room[0], first_bit);
        for index in 0..BLOCK_BYTES / 8 {
            let (bits, length) = (eights[index], eight_lengths[index]);
            word |= bits << (bit % 64);
            room[(bit / 64) as usize % ROOM_WORDS] = word;
            let overflow = bits >> 1 >> (!bit % 64);
            word = select_unpredictable(bit % 64 + length >= 64, overflow, word);
            bit += length;
        }
        room[(bit / 64) as usize % ROOM_WORDS] = word;
        bit - first_bit
    }
}

/// `(1 << count) - 1` for a count up to 8. Few CPUs can shift each byte by a count of its own.
#[inline(always)]
fn low_bits(count: u8) -> u8 {
    let mut power = (count & 1) + 1;
    power = if count & 2 != 0 { power << 2 } else { power };
    power = if count & 4 != 0 { power << 4 } else { power };
    (power - 1) | mask(count == 8)
}
