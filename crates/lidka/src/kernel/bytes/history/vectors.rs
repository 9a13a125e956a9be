//! Tables and tests for a vector of cells, one byte each.

use crate::simd::Word;

/// A table of `16 * PARTS` bytes.
pub(super) struct Table<const PARTS: usize> {
    entries: [[u8; 16]; PARTS],
    /// Each part XORed with the one before, so that the XOR of the parts up to an index's own is
    /// its entry.
    differences: [[u8; 16]; PARTS],
}

impl<const PARTS: usize> Table<PARTS> {
    pub(super) fn new(entry: impl Fn(u8) -> u8) -> Self {
        let entries: [[u8; 16]; PARTS] = std::array::from_fn(|part| {
            std::array::from_fn(|index| entry((16 * part + index) as u8))
        });
        let mut differences = entries;
        let later = differences.as_flattened_mut().iter_mut().skip(16);
        later.zip(entries.as_flattened()).for_each(|(entry, before)| *entry ^= before);
        Self { entries, differences }
    }

    #[inline(always)]
    pub(super) fn look_up<W: Word>(&self, mut indexes: W) -> W {
        if !W::HAS_LOOK_UP {
            for index in bytemuck::bytes_of_mut(&mut indexes) {
                *index = self.entries.as_flattened()[usize::from(*index) % (16 * PARTS)];
            }
            return indexes;
        }
        let mut entries = W::zero();
        for part in &self.differences {
            entries = entries ^ indexes.look_up(part);
            indexes = indexes.add_bytes(bytes(16_u8.wrapping_neg()));
        }
        entries
    }
}

#[inline(always)]
pub(super) fn bytes<W: Word>(value: u8) -> W {
    W::splat(u64::from_le_bytes([value; 8]))
}

/// A mask of the bytes that equal `value`.
#[inline(always)]
pub(super) fn is<W: Word>(cells: W, value: u8) -> W {
    cells.equal_bytes(bytes(value))
}

/// A mask of the bytes that have `bit`.
#[inline(always)]
pub(super) fn has<W: Word>(cells: W, bit: u8) -> W {
    is(cells & bytes(bit), bit)
}
