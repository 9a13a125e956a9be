//! The words of x86-64.

use super::byte_ops::ByteOps;
use super::{Logic, MAX_LANES, Word, word_basics};
use std::arch::x86_64::*;

/// 128 bits, on every x86-64 CPU.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Sse2(pub(super) __m128i);

word_basics!(Sse2: _mm_and_si128, _mm_or_si128, _mm_xor_si128);

impl Logic for Sse2 {
    #[inline(always)]
    fn splat(bits: u64) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm_set1_epi64x(bits as i64) })
    }
}

impl Word for Sse2 {
    const LANES: usize = 2;

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(self.0, _mm_setzero_si128())) == 0xffff }
    }
}

/// 256 bits.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Avx2(pub(super) __m256i);

word_basics!(Avx2: _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256);

impl Logic for Avx2 {
    #[inline(always)]
    fn splat(bits: u64) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm256_set1_epi64x(bits as i64) })
    }
}

impl Word for Avx2 {
    const LANES: usize = 4;

    #[inline(always)]
    fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_features<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `InstructionSet` detects each of these features before it hands out this type.
        unsafe { with_features(kernel) }
    }

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm256_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm256_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        unsafe { _mm256_testz_si256(self.0, self.0) == 1 }
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u64 {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        let zeros = unsafe {
            _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(self.0, Self::zero().0)))
        };
        zeros as u64 ^ 0xf
    }

    #[inline(always)]
    fn shl_each(self, bits: Self) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm256_sllv_epi64(self.0, bits.0) })
    }

    #[inline(always)]
    fn shr_each(self, bits: Self) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm256_srlv_epi64(self.0, bits.0) })
    }

    #[inline(always)]
    fn add_ones(self, word: Self) -> Self {
        const ONES: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
        let low = Self::splat(0x0f0f_0f0f_0f0f_0f0f);
        let bytes = (word & low).look_up(&ONES).add_bytes((word.shr(4) & low).look_up(&ONES));
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm256_add_epi64(self.0, _mm256_sad_epu8(bytes.0, Self::zero().0)) })
    }

    #[inline(always)]
    fn permutation(sources: [u64; MAX_LANES]) -> Self {
        // The instruction moves 32-bit halves.
        Self::load(&sources.map(|lane| (2 * lane) | ((2 * lane + 1) << 32)))
    }

    #[inline(always)]
    fn permute(self, permutation: Self) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm256_permutevar8x32_epi32(self.0, permutation.0) })
    }
}

/// 512 bits, with three-input logic.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Avx512(pub(super) __m512i);

word_basics!(Avx512: _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512);

impl Logic for Avx512 {
    const HAS_TERNARY: bool = true;

    #[inline(always)]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm512_ternarylogic_epi64::<TABLE>(a.0, b.0, c.0) })
    }

    #[inline(always)]
    fn splat(bits: u64) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm512_set1_epi64(bits as i64) })
    }
}

impl Word for Avx512 {
    const LANES: usize = 8;

    #[inline(always)]
    fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,lzcnt,popcnt")]
        fn with_features<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `InstructionSet` detects each of these features before it hands out this type.
        unsafe { with_features(kernel) }
    }

    #[inline(always)]
    fn with_bit_counts<R>(kernel: impl FnOnce(bool) -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vpopcntdq,popcnt")]
        fn with_features<R>(kernel: impl FnOnce(bool) -> R) -> R {
            kernel(true)
        }
        if !is_x86_feature_detected!("avx512vpopcntdq") {
            return Self::enabled(
                #[inline(always)]
                || kernel(false),
            );
        }
        // SAFETY: that was just detected, and the others before this type was handed out.
        unsafe { with_features(kernel) }
    }

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm512_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm512_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        unsafe { _mm512_test_epi64_mask(self.0, self.0) == 0 }
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u64 {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        unsafe { _mm512_test_epi64_mask(self.0, self.0).into() }
    }

    #[inline(always)]
    fn shl_each(self, bits: Self) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm512_sllv_epi64(self.0, bits.0) })
    }

    #[inline(always)]
    fn shr_each(self, bits: Self) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm512_srlv_epi64(self.0, bits.0) })
    }

    #[inline(always)]
    fn permutation(sources: [u64; MAX_LANES]) -> Self {
        Self::load(&sources)
    }

    #[inline(always)]
    fn permute(self, permutation: Self) -> Self {
        // SAFETY: the word type is reachable only on a CPU with its instructions.
        Self(unsafe { _mm512_permutexvar_epi64(permutation.0, self.0) })
    }
}
