//! The word of CPUs with no vector instructions that Lidka knows.

use super::{Logic, Word, word_basics};

/// Fields, because an array stays in memory until late, and the kernels take minutes to compile.
#[derive(Clone, Copy)]
#[repr(C)]
struct Lanes(u64, u64);

/// Two plain integers.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Portable(Lanes);

#[inline(always)]
fn and(a: Lanes, b: Lanes) -> Lanes {
    Lanes(a.0 & b.0, a.1 & b.1)
}

#[inline(always)]
fn or(a: Lanes, b: Lanes) -> Lanes {
    Lanes(a.0 | b.0, a.1 | b.1)
}

#[inline(always)]
fn xor(a: Lanes, b: Lanes) -> Lanes {
    Lanes(a.0 ^ b.0, a.1 ^ b.1)
}

word_basics!(Portable: and, or, xor);

impl Logic for Portable {
    #[inline(always)]
    fn splat(bits: u64) -> Self {
        Self(Lanes(bits, bits))
    }
}

impl Word for Portable {
    const LANES: usize = 2;

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self(Lanes(self.0.0 << bits, self.0.1 << bits))
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self(Lanes(self.0.0 >> bits, self.0.1 >> bits))
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.0.0 | self.0.1 == 0
    }
}
