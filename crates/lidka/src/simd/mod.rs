//! Vector words, and the choice between them at run time.
//!
//! A kernel is written once, generic over [`Word`]. The word types are private to this module and
//! reach a kernel only through [`InstructionSet::dispatch`], and an [`InstructionSet`] comes only
//! from CPU detection. So holding a word *type* proves that the CPU has its instructions, and
//! kernels are safe code.
//!
//! Every operation is force-inlined, and is fast only once it is inlined into [`Word::enabled`].
//! Mark every function and closure in between `#[inline(always)]`.

#![allow(unsafe_code)]

mod byte_ops;
mod instruction_set;
mod leaf_ops;
mod logic;
pub(crate) mod memory;
#[cfg(target_arch = "aarch64")]
mod neon;
mod pack_ops;
#[cfg(not(any(target_arch = "x86_64", target_feature = "simd128")))]
mod portable;
mod shared_slice;
#[cfg(test)]
mod tests;
mod tile_ops;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use instruction_set::{InstructionSet, Job};
pub use instruction_set::{check_instruction_set, instruction_sets};
pub(crate) use logic::{Logic, Strip};
pub(crate) use shared_slice::SharedSlice;
use std::cell::Cell;
pub(crate) use tile_ops::{Line, Sheet};

/// Words or lines as lanes that a kernel may both read and write.
#[inline(always)]
pub(crate) fn shared<T: bytemuck::Pod>(words: &mut [T]) -> &[Cell<u64>] {
    Cell::from_mut(bytemuck::cast_slice_mut(words)).as_slice_of_cells()
}

/// The most 64-bit lanes that any word has.
pub(crate) const MAX_LANES: usize = 8;

/// A vector register of two to eight 64-bit lanes. The default shifts and permutation are for two.
pub(crate) trait Word:
    Logic + byte_ops::ByteOps + leaf_ops::LeafOps + pack_ops::PackOps + tile_ops::TileOps
{
    const LANES: usize;

    /// Runs `kernel` in a function of its own that is compiled with this word's instructions.
    /// The default suits a word whose instructions every CPU of its architecture has.
    #[inline(never)]
    fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    /// Like [`enabled`](Self::enabled), with an instruction that counts each lane's bits if the CPU
    /// has one. The kernel is told whether it has, and is compiled for both cases.
    #[inline(always)]
    fn with_bit_counts<R>(kernel: impl FnOnce(bool) -> R) -> R {
        Self::enabled(
            #[inline(always)]
            || kernel(false),
        )
    }

    /// Reads the first `LANES` values, at any alignment.
    #[inline(always)]
    fn load(lanes: &[u64]) -> Self {
        let source = &lanes[..Self::LANES];
        // SAFETY: a word is `LANES` integers, and `source` holds that many.
        unsafe { source.as_ptr().cast::<Self>().read_unaligned() }
    }

    /// Writes the first `LANES` values, at any alignment.
    #[inline(always)]
    fn store(self, lanes: &mut [u64]) {
        let target = &mut lanes[..Self::LANES];
        // SAFETY: a word is `LANES` integers, and `target` has room for that many.
        unsafe { target.as_mut_ptr().cast::<Self>().write_unaligned(self) }
    }

    /// Fills `words` from `lanes`, where they start `stride` apart.
    #[inline(always)]
    fn load_each(lanes: &[Cell<u64>], stride: usize, words: &[Cell<Self>]) {
        assert!(holds_words::<Self>(lanes, stride, words.len()));
        for (index, word) in words.iter().enumerate() {
            // SAFETY: a word is `LANES` integers, and the last one ends within `lanes`.
            word.set(unsafe { lanes.as_ptr().add(index * stride).cast::<Self>().read_unaligned() });
        }
    }

    /// The reverse of [`load_each`](Self::load_each).
    #[inline(always)]
    fn store_each(words: &[Cell<Self>], lanes: &[Cell<u64>], stride: usize) {
        assert!(holds_words::<Self>(lanes, stride, words.len()));
        for (index, word) in words.iter().enumerate() {
            // SAFETY: as there, and cells may be written through a shared reference.
            unsafe {
                let target = lanes.as_ptr().add(index * stride).cast::<Self>().cast_mut();
                target.write_unaligned(word.get());
            }
        }
    }

    /// The lanes of words, one after another.
    #[inline(always)]
    fn shared_lanes(words: &[Cell<Self>]) -> &[Cell<u64>] {
        // SAFETY: a word is `LANES` integers, is aligned like one or more, and may hold any bits.
        unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), words.len() * Self::LANES) }
    }

    /// Shifts each lane toward its most significant bit, by less than 64.
    fn shl(self, bits: u32) -> Self;

    /// Shifts each lane toward its least significant bit, by less than 64.
    fn shr(self, bits: u32) -> Self;

    fn is_zero(self) -> bool;

    /// Shifts each lane left by the same lane of `bits`, which is less than 64.
    #[inline(always)]
    fn shl_each(self, bits: Self) -> Self {
        let (lanes, bits) = (self.lanes(), bits.lanes());
        Self::load(&[lanes[0] << bits[0], lanes[1] << bits[1]])
    }

    /// Shifts each lane right by the same lane of `bits`, which is less than 64.
    #[inline(always)]
    fn shr_each(self, bits: Self) -> Self {
        let (lanes, bits) = (self.lanes(), bits.lanes());
        Self::load(&[lanes[0] >> bits[0], lanes[1] >> bits[1]])
    }

    /// The control word with which [`permute`](Self::permute) fills lane `i` from `sources[i]`.
    #[inline(always)]
    fn permutation(sources: [u64; MAX_LANES]) -> Self {
        Self::load(&sources.map(u64::wrapping_neg))
    }

    #[inline(always)]
    fn permute(self, permutation: Self) -> Self {
        let lanes = self.lanes();
        permutation.select(Self::splat(lanes[1]), Self::splat(lanes[0]))
    }

    /// The lanes, followed by zeros.
    #[inline(always)]
    fn lanes(self) -> [u64; MAX_LANES] {
        let mut lanes = [0; MAX_LANES];
        self.store(&mut lanes);
        lanes
    }

    /// Adds the same lanes of two words, wrapping.
    #[inline(always)]
    fn add_lanes(self, other: Self) -> Self {
        let (mut sums, lanes) = (self.lanes(), other.lanes());
        for lane in 0..Self::LANES {
            sums[lane] = sums[lane].wrapping_add(lanes[lane]);
        }
        Self::load(&sums)
    }

    /// Bit `i` is set if lane `i` is not zero.
    #[inline(always)]
    fn nonzero_lanes(self) -> u64 {
        let lanes = self.lanes();
        u64::from(lanes[0] != 0) | u64::from(lanes[1] != 0) << 1
    }

    /// Adds to each lane the number of bits that are set in the same lane of `word`.
    #[inline(always)]
    fn add_ones(self, word: Self) -> Self {
        let (mut sums, lanes) = (self.lanes(), word.lanes());
        for lane in 0..Self::LANES {
            sums[lane] = sums[lane].wrapping_add(lanes[lane].count_ones().into());
        }
        Self::load(&sums)
    }

    #[inline(always)]
    fn count_ones(self) -> u64 {
        let mut count = 0;
        for lane in self.lanes() {
            count += u64::from(lane.count_ones());
        }
        count
    }
}

/// Whether `count` words that start `stride` apart lie within `lanes`.
#[inline(always)]
fn holds_words<W: Word>(lanes: &[Cell<u64>], stride: usize, count: usize) -> bool {
    count == 0 || (count - 1).saturating_mul(stride).saturating_add(W::LANES) <= lanes.len()
}

/// Makes a word plain data, and gives it the bit operators from the intrinsics that do them.
macro_rules! word_basics {
    ($Word:ident: $and:path, $or:path, $xor:path) => {
        // SAFETY: a transparent wrapper of a vector of integers, for which any bits are valid.
        unsafe impl bytemuck::Zeroable for $Word {}
        // SAFETY: as above.
        unsafe impl bytemuck::Pod for $Word {}

        $crate::simd::word_basics!($Word, BitAnd, bitand, $and);
        $crate::simd::word_basics!($Word, BitOr, bitor, $or);
        $crate::simd::word_basics!($Word, BitXor, bitxor, $xor);

        impl std::ops::Not for $Word {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                self ^ Self::splat(!0)
            }
        }
    };
    ($Word:ident, $Op:ident, $op:ident, $intrinsic:path) => {
        impl std::ops::$Op for $Word {
            type Output = Self;

            #[inline(always)]
            #[allow(unused_unsafe)]
            fn $op(self, other: Self) -> Self {
                // SAFETY: the word type is reachable only on a CPU with its instructions.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    };
}
use word_basics;
