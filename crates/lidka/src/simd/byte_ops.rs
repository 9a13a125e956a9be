//! Operations on single bytes, for the rules that have one byte a cell.

/// The defaults go byte by byte.
pub(crate) trait ByteOps: bytemuck::Pod {
    /// Whether [`look_up`](Self::look_up) is an instruction or two.
    const HAS_LOOK_UP: bool = false;

    /// Adds bytes, which wrap around.
    #[inline(always)]
    fn add_bytes(self, other: Self) -> Self {
        each_pair(self, other, u8::wrapping_add)
    }

    /// Gives 0xff where the bytes are equal, and 0 elsewhere.
    #[inline(always)]
    fn equal_bytes(self, other: Self) -> Self {
        each_pair(self, other, |first, second| u8::from(first == second).wrapping_neg())
    }

    #[inline(always)]
    fn min_bytes(self, other: Self) -> Self {
        each_pair(self, other, u8::min)
    }

    #[inline(always)]
    fn max_bytes(self, other: Self) -> Self {
        each_pair(self, other, u8::max)
    }

    /// Replaces each byte by `table[byte % 16]`, or by 0 if it is 128 or more.
    #[inline(always)]
    fn look_up(mut self, table: &[u8; 16]) -> Self {
        for byte in bytemuck::bytes_of_mut(&mut self) {
            *byte = if *byte < 128 { table[usize::from(*byte % 16)] } else { 0 };
        }
        self
    }
}

#[inline(always)]
fn each_pair<W: bytemuck::Pod>(mut word: W, other: W, operation: impl Fn(u8, u8) -> u8) -> W {
    for (byte, &other) in
        bytemuck::bytes_of_mut(&mut word).iter_mut().zip(bytemuck::bytes_of(&other))
    {
        *byte = operation(*byte, other);
    }
    word
}

/// Takes the intrinsics that add, compare, and give the lesser and the greater of unsigned bytes.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128"))]
macro_rules! byte_ops {
    ($Word:ty, [$add:path, $equal:path, $min:path, $max:path]
        $(, |$index:ident, $table:ident| $looked_up:expr)?) => {
        impl ByteOps for $Word {
            byte_ops!(@each add_bytes: $add, equal_bytes: $equal, min_bytes: $min, max_bytes: $max);
            $(
                const HAS_LOOK_UP: bool = true;

                #[inline(always)]
                #[allow(unused_unsafe)]
                fn look_up(self, table: &[u8; 16]) -> Self {
                    let ($index, $table) = (self.0, table);
                    // SAFETY: the word type is reachable only on a CPU with its instructions.
                    Self(unsafe { $looked_up })
                }
            )?
        }
    };
    (@each $($name:ident: $intrinsic:path),*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe)]
        fn $name(self, other: Self) -> Self {
            // SAFETY: the word type is reachable only on a CPU with its instructions.
            Self(unsafe { $intrinsic(self.0, other.0) })
        }
    )*};
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::ByteOps;
    use crate::simd::x86::{Avx2, Avx512, Sse2};
    use bytemuck::cast;
    use std::arch::x86_64::*;

    #[inline]
    #[target_feature(enable = "avx512bw")]
    fn equal_512(a: __m512i, b: __m512i) -> __m512i {
        _mm512_movm_epi8(_mm512_cmpeq_epi8_mask(a, b))
    }

    byte_ops!(Sse2, [_mm_add_epi8, _mm_cmpeq_epi8, _mm_min_epu8, _mm_max_epu8]);
    byte_ops!(
        Avx2,
        [_mm256_add_epi8, _mm256_cmpeq_epi8, _mm256_min_epu8, _mm256_max_epu8],
        |index, table| _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(cast(*table)), index)
    );
    byte_ops!(
        Avx512,
        [_mm512_add_epi8, equal_512, _mm512_min_epu8, _mm512_max_epu8],
        |index, table| _mm512_shuffle_epi8(_mm512_broadcast_i32x4(cast(*table)), index)
    );
}

#[cfg(target_arch = "aarch64")]
mod neon {
    use super::ByteOps;
    use std::arch::aarch64::*;

    /// The word holds 64-bit lanes, and these intrinsics take bytes.
    macro_rules! on_bytes {
        ($($name:ident: $intrinsic:ident),*) => {$(
            #[inline]
            #[target_feature(enable = "neon")]
            fn $name(a: uint64x2_t, b: uint64x2_t) -> uint64x2_t {
                vreinterpretq_u64_u8($intrinsic(vreinterpretq_u8_u64(a), vreinterpretq_u8_u64(b)))
            }
        )*};
    }
    on_bytes!(add: vaddq_u8, equal: vceqq_u8, min: vminq_u8, max: vmaxq_u8);

    byte_ops!(crate::simd::neon::Neon, [add, equal, min, max], |index, table| {
        let index = vandq_u8(vreinterpretq_u8_u64(index), vdupq_n_u8(0x8f));
        vreinterpretq_u64_u8(vqtbl1q_u8(vld1q_u8(table.as_ptr()), index))
    });
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm {
    use super::ByteOps;
    use std::arch::wasm32::*;

    byte_ops!(
        crate::simd::wasm::Wasm128,
        [u8x16_add, u8x16_eq, u8x16_min, u8x16_max],
        |index, table| u8x16_swizzle(
            v128_load(table.as_ptr().cast()),
            v128_and(index, u8x16_splat(0x8f))
        )
    );
}

#[cfg(not(any(target_arch = "x86_64", target_feature = "simd128")))]
impl ByteOps for super::portable::Portable {}
