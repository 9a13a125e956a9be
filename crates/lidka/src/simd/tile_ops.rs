//! Shuffles for the tile engine.
//!
//! A *group* is eight rows of 32 cells, two rows to a 64-bit lane, and a *sheet* is two groups.

use super::{Logic, Strip, Word};
use crate::packing::pack_nonzero;

/// One cache line of a tile.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C, align(64))]
pub(crate) struct Line(pub(crate) [u64; 8]);

// SAFETY: 64 bytes of integers with no padding, for which any bits are valid.
unsafe impl bytemuck::Zeroable for Line {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Line {}

pub(crate) trait TileOps {
    type Sheet: Sheet;
}

/// Two groups. All operations but the last two treat both alike.
pub(crate) trait Sheet: Logic {
    /// Moves cells east. The first row of a lane spills into the second.
    fn eastward(self, cells: u32) -> Self;

    /// Moves cells west. The second row of a lane spills into the first.
    fn westward(self, cells: u32) -> Self;

    /// Row `i` takes the cells of row `i + 1`, and the last those of the first.
    fn rotated_up(self) -> Self;

    fn rotated_down(self) -> Self;

    /// Replaces the last lane with lane `LANE` of `other`, which is 0 or 2.
    fn with_last_lane<const LANE: usize>(self, other: Self) -> Self;

    /// Bit `i` is set if byte `i` of either group is not zero.
    fn nonzero_bytes(self) -> u32;

    /// The second group, and then the first one rotated up.
    fn advanced(self) -> Self;

    /// The reverse of [`advanced`](Self::advanced).
    fn retreated(self) -> Self;
}

/// A word of two lanes, of which four make a sheet.
pub(super) trait Narrow: Word {
    /// The four rows that begin `ROWS` rows into `self` and go on into `next`.
    #[inline(always)]
    fn window<const ROWS: usize>(self, next: Self) -> Self {
        let rows: [u32; 8] = bytemuck::cast([self, next]);
        bytemuck::cast([rows[ROWS], rows[ROWS + 1], rows[ROWS + 2], rows[ROWS + 3]])
    }

    /// Bit `i` is set if byte `i` is not zero.
    #[inline(always)]
    fn nonzero_byte_mask(self) -> u32 {
        let lanes = self.lanes();
        (pack_nonzero(lanes[0]) | pack_nonzero(lanes[1]) << 8) as u32
    }
}

impl<W: Narrow> Sheet for Strip<W, 4> {
    #[inline(always)]
    fn eastward(self, cells: u32) -> Self {
        let [a, b, c, d] = self.0;
        Strip([a.shl(cells), b.shl(cells), c.shl(cells), d.shl(cells)])
    }

    #[inline(always)]
    fn westward(self, cells: u32) -> Self {
        let [a, b, c, d] = self.0;
        Strip([a.shr(cells), b.shr(cells), c.shr(cells), d.shr(cells)])
    }

    #[inline(always)]
    fn rotated_up(self) -> Self {
        self.advanced().advanced()
    }

    #[inline(always)]
    fn rotated_down(self) -> Self {
        self.retreated().retreated()
    }

    #[inline(always)]
    fn with_last_lane<const LANE: usize>(self, other: Self) -> Self {
        let [a, b, c, d] = self.0;
        let lanes: [u64; 8] = bytemuck::cast(other);
        let b = W::load(&[b.lanes()[0], lanes[LANE]]);
        Strip([a, b, c, W::load(&[d.lanes()[0], lanes[4 + LANE]])])
    }

    #[inline(always)]
    fn nonzero_bytes(self) -> u32 {
        let [a, b, c, d] = self.0;
        (a | c).nonzero_byte_mask() | (b | d).nonzero_byte_mask() << 16
    }

    #[inline(always)]
    fn advanced(self) -> Self {
        let [a, b, c, d] = self.0;
        Strip([c, d, a.window::<1>(b), b.window::<1>(a)])
    }

    #[inline(always)]
    fn retreated(self) -> Self {
        let [a, b, c, d] = self.0;
        Strip([d.window::<3>(c), c.window::<3>(d), a, b])
    }
}

#[cfg(not(target_arch = "x86_64"))]
macro_rules! narrow {
    ($Word:ty) => {
        impl Narrow for $Word {}

        impl TileOps for $Word {
            type Sheet = Strip<Self, 4>;
        }
    };
}
#[cfg(target_arch = "aarch64")]
narrow!(super::neon::Neon);
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
narrow!(super::wasm::Wasm128);
#[cfg(not(any(target_arch = "x86_64", target_feature = "simd128")))]
narrow!(super::portable::Portable);

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::super::x86::{Avx2, Avx512, Sse2};
    use super::{Narrow, Sheet, Strip, TileOps, Word};
    use std::arch::x86_64::*;

    impl Narrow for Sse2 {
        #[inline(always)]
        fn nonzero_byte_mask(self) -> u32 {
            // SAFETY: the word type is reachable only on a CPU with its instructions.
            unsafe {
                _mm_movemask_epi8(_mm_cmpeq_epi8(self.0, _mm_setzero_si128())) as u32 ^ 0xffff
            }
        }
    }

    impl TileOps for Sse2 {
        type Sheet = Strip<Self, 4>;
    }

    impl Avx2 {
        #[inline(always)]
        fn rows(self, sources: [u32; 8]) -> Self {
            // SAFETY: the word type is reachable only on a CPU with its instructions.
            Self(unsafe { _mm256_permutevar8x32_epi32(self.0, bytemuck::cast(sources)) })
        }

        #[inline(always)]
        fn with_last_lane(self, lane: u64) -> Self {
            // SAFETY: the word type is reachable only on a CPU with its instructions.
            Self(unsafe { _mm256_blend_epi32::<0xc0>(self.0, _mm256_set1_epi64x(lane as i64)) })
        }
    }

    impl TileOps for Avx2 {
        type Sheet = Strip<Self, 2>;
    }

    impl Sheet for Strip<Avx2, 2> {
        #[inline(always)]
        fn eastward(self, cells: u32) -> Self {
            Strip([self.0[0].shl(cells), self.0[1].shl(cells)])
        }

        #[inline(always)]
        fn westward(self, cells: u32) -> Self {
            Strip([self.0[0].shr(cells), self.0[1].shr(cells)])
        }

        #[inline(always)]
        fn rotated_up(self) -> Self {
            self.advanced().advanced()
        }

        #[inline(always)]
        fn rotated_down(self) -> Self {
            self.retreated().retreated()
        }

        #[inline(always)]
        fn with_last_lane<const LANE: usize>(self, other: Self) -> Self {
            let ([first, second], lanes) = (self.0, bytemuck::cast::<_, [u64; 8]>(other));
            Strip([first.with_last_lane(lanes[LANE]), second.with_last_lane(lanes[4 + LANE])])
        }

        #[inline(always)]
        fn nonzero_bytes(self) -> u32 {
            let Avx2(both) = self.0[0] | self.0[1];
            // SAFETY: the word type is reachable only on a CPU with its instructions.
            unsafe { !_mm256_movemask_epi8(_mm256_cmpeq_epi8(both, _mm256_setzero_si256())) as u32 }
        }

        #[inline(always)]
        fn advanced(self) -> Self {
            Strip([self.0[1], self.0[0].rows([1, 2, 3, 4, 5, 6, 7, 0])])
        }

        #[inline(always)]
        fn retreated(self) -> Self {
            Strip([self.0[1].rows([7, 0, 1, 2, 3, 4, 5, 6]), self.0[0]])
        }
    }

    impl Avx512 {
        #[inline(always)]
        fn rows(self, sources: [u32; 16]) -> Self {
            // SAFETY: the word type is reachable only on a CPU with its instructions.
            Self(unsafe { _mm512_permutexvar_epi32(bytemuck::cast::<_, Self>(sources).0, self.0) })
        }
    }

    impl TileOps for Avx512 {
        type Sheet = Self;
    }

    impl Sheet for Avx512 {
        #[inline(always)]
        fn eastward(self, cells: u32) -> Self {
            self.shl(cells)
        }

        #[inline(always)]
        fn westward(self, cells: u32) -> Self {
            self.shr(cells)
        }

        #[inline(always)]
        fn rotated_up(self) -> Self {
            self.rows([1, 2, 3, 4, 5, 6, 7, 0, 9, 10, 11, 12, 13, 14, 15, 8])
        }

        #[inline(always)]
        fn rotated_down(self) -> Self {
            self.rows([7, 0, 1, 2, 3, 4, 5, 6, 15, 8, 9, 10, 11, 12, 13, 14])
        }

        #[inline(always)]
        fn with_last_lane<const LANE: usize>(self, other: Self) -> Self {
            let sources = Self::load(&[0, 1, 2, 8 + LANE as u64, 4, 5, 6, 12 + LANE as u64]).0;
            // SAFETY: the word type is reachable only on a CPU with its instructions.
            Self(unsafe { _mm512_permutex2var_epi64(self.0, sources, other.0) })
        }

        #[inline(always)]
        fn nonzero_bytes(self) -> u32 {
            // SAFETY: the word type is reachable only on a CPU with its instructions.
            let mask = unsafe { _mm512_test_epi8_mask(self.0, self.0) };
            (mask | mask >> 32) as u32
        }

        #[inline(always)]
        fn advanced(self) -> Self {
            self.rows([8, 9, 10, 11, 12, 13, 14, 15, 1, 2, 3, 4, 5, 6, 7, 0])
        }

        #[inline(always)]
        fn retreated(self) -> Self {
            self.rows([15, 8, 9, 10, 11, 12, 13, 14, 0, 1, 2, 3, 4, 5, 6, 7])
        }
    }
}
