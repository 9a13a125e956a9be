//! The word of 64-bit Arm.

use super::{Logic, Word, word_basics};
use std::arch::aarch64::*;

/// 128 bits, on every 64-bit Arm CPU.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Neon(pub(super) uint64x2_t);

word_basics!(Neon: vandq_u64, vorrq_u64, veorq_u64);

impl Logic for Neon {
    #[inline(always)]
    fn splat(bits: u64) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { vdupq_n_u64(bits) })
    }
}

impl Word for Neon {
    const LANES: usize = 2;

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { vshlq_u64(self.0, vdupq_n_s64(i64::from(bits))) })
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { vshlq_u64(self.0, vdupq_n_s64(-i64::from(bits))) })
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        unsafe { vmaxvq_u32(vreinterpretq_u32_u64(self.0)) == 0 }
    }

    #[inline(always)]
    fn shl_each(self, bits: Self) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { vshlq_u64(self.0, vreinterpretq_s64_u64(bits.0)) })
    }

    #[inline(always)]
    fn shr_each(self, bits: Self) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { vshlq_u64(self.0, vnegq_s64(vreinterpretq_s64_u64(bits.0))) })
    }
}
