//! The word of CPUs with no vector instructions that Lidka knows.

use super::{Logic, Strip, Word, word_basics};
use std::ops::{BitAnd, BitOr, BitXor};

/// Two plain integers.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Portable(pub(super) Strip<u64, 2>);

word_basics!(Portable: BitAnd::bitand, BitOr::bitor, BitXor::bitxor);

impl Logic for Portable {
    #[inline(always)]
    fn splat(bits: u64) -> Self {
        Self(Strip([bits; 2]))
    }
}

impl Word for Portable {
    const LANES: usize = 2;

    #[inline(never)]
    fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self(Strip(self.0.0.map(|lane| lane << bits)))
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self(Strip(self.0.0.map(|lane| lane >> bits)))
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.0.0 == [0; 2]
    }
}
