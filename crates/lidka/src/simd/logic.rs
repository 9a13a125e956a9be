//! Bitwise logic on many cells at once, which is all that a circuit needs.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Any number of independent bits.
pub(crate) trait Logic:
    bytemuck::Pod
    + Send
    + Sync
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
{
    /// Whether [`ternary`](Self::ternary) is one instruction.
    const HAS_TERNARY: bool = false;

    /// `bits` in every 64-bit lane.
    fn splat(bits: u64) -> Self;

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0)
    }

    /// Any function of three inputs: bit `4a + 2b + c` of `TABLE` is its value.
    #[inline(always)]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        binary::<Self, TABLE, false>(b, c) ^ (a & binary::<Self, TABLE, true>(b, c))
    }

    /// `set` where `self` is 1, and `clear` elsewhere.
    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        Self::ternary::<0xca>(self, set, clear)
    }
}

/// The function of two inputs with the low half of `TABLE`, or with the difference of its halves.
#[inline(always)]
fn binary<L: Logic, const TABLE: i32, const DIFFERENCE: bool>(a: L, b: L) -> L {
    const fn half(table: i32, difference: bool) -> i32 {
        if difference { table ^ (table >> 4) } else { table }
    }
    let value = match const { (half(TABLE, DIFFERENCE) ^ -(half(TABLE, DIFFERENCE) & 1)) & 0b1110 }
    {
        0b0000 => L::zero(),
        0b0010 => !a & b,
        0b0100 => a & !b,
        0b0110 => a ^ b,
        0b1000 => a & b,
        0b1010 => b,
        0b1100 => a,
        _ => a | b,
    };
    if const { half(TABLE, DIFFERENCE) & 1 == 1 } { !value } else { value }
}

impl Logic for u64 {
    #[inline(always)]
    fn splat(bits: u64) -> Self {
        bits
    }
}

/// Up to eight words treated as one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Strip<L, const N: usize>(pub(crate) [L; N]);

// SAFETY: a transparent array of plain data.
unsafe impl<L: Logic, const N: usize> bytemuck::Zeroable for Strip<L, N> {}
// SAFETY: as above.
unsafe impl<L: Logic, const N: usize> bytemuck::Pod for Strip<L, N> {}

/// A strip with each word from an expression. A kernel inlines many of these, and a loop or a
/// closure in each would make it slow to compile.
macro_rules! unrolled {
    (|$index:ident| $word:expr) => {{
        let $index = 0;
        let mut words = [$word; N];
        unrolled!(words, $index, $word, 1 2 3 4 5 6 7);
        const { assert!(N <= 8) };
        Strip(words)
    }};
    ($words:ident, $index:ident, $word:expr, $($position:literal)*) => {$(
        if const { N > $position } {
            let $index = const { $position % N };
            $words[$index] = $word;
        }
    )*};
}

impl<L: Logic, const N: usize> Strip<L, N> {
    /// Like `array::from_fn`, which is not always inlined.
    #[inline(always)]
    pub(crate) fn from_fn(mut word: impl FnMut(usize) -> L) -> Self {
        unrolled!(|index| word(index))
    }
}

macro_rules! strip_operators {
    ($($Op:ident $op:ident),*) => {$(
        impl<L: Logic, const N: usize> $Op for Strip<L, N> {
            type Output = Self;

            #[inline(always)]
            fn $op(self, other: Self) -> Self {
                unrolled!(|index| self.0[index].$op(other.0[index]))
            }
        }
    )*};
}
strip_operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<L: Logic, const N: usize> Not for Strip<L, N> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(!0)
    }
}

impl<L: Logic, const N: usize> Logic for Strip<L, N> {
    const HAS_TERNARY: bool = L::HAS_TERNARY;

    #[inline(always)]
    fn splat(bits: u64) -> Self {
        Self([L::splat(bits); N])
    }

    #[inline(always)]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        unrolled!(|index| L::ternary::<TABLE>(a.0[index], b.0[index], c.0[index]))
    }
}
