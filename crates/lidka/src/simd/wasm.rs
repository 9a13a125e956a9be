//! The word of WebAssembly.

use super::{Logic, Word, word_basics};
use std::arch::wasm32::*;

/// 128 bits, in a build with the `simd128` feature.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Wasm128(pub(super) v128);

word_basics!(Wasm128: v128_and, v128_or, v128_xor);

impl Logic for Wasm128 {
    #[inline(always)]
    fn splat(bits: u64) -> Self {
        Self(u64x2_splat(bits))
    }
}

impl Word for Wasm128 {
    const LANES: usize = 2;

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self(u64x2_shl(self.0, bits))
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self(u64x2_shr(self.0, bits))
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        !v128_any_true(self.0)
    }
}
