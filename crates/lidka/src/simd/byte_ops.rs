//! Operations on single bytes, for rule tables.

/// The defaults go byte by byte.
pub(crate) trait ByteOps: bytemuck::Pod {
    /// Whether [`look_up`](Self::look_up) is an instruction or two.
    const HAS_LOOK_UP: bool = false;

    /// Adds bytes, which wrap around.
    #[inline(always)]
    fn add_bytes(mut self, other: Self) -> Self {
        for (byte, &other) in
            bytemuck::bytes_of_mut(&mut self).iter_mut().zip(bytemuck::bytes_of(&other))
        {
            *byte = byte.wrapping_add(other);
        }
        self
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

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128"))]
macro_rules! byte_ops {
    ($Word:ty, $add:path, |$index:ident, $table:ident| $looked_up:expr) => {
        impl ByteOps for $Word {
            const HAS_LOOK_UP: bool = true;

            #[inline(always)]
            #[allow(unused_unsafe)]
            fn add_bytes(self, other: Self) -> Self {
                // SAFETY: the word type is reachable only on a CPU with its instructions.
                Self(unsafe { $add(self.0, other.0) })
            }

            #[inline(always)]
            #[allow(unused_unsafe)]
            fn look_up(self, table: &[u8; 16]) -> Self {
                let ($index, $table) = (self.0, table);
                // SAFETY: the word type is reachable only on a CPU with its instructions.
                Self(unsafe { $looked_up })
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::ByteOps;
    use crate::simd::x86::{Avx2, Avx512, Sse2};
    use bytemuck::cast;
    use std::arch::x86_64::*;

    impl ByteOps for Sse2 {}
    byte_ops!(Avx2, _mm256_add_epi8, |index, table| _mm256_shuffle_epi8(
        _mm256_broadcastsi128_si256(cast(*table)),
        index
    ));
    byte_ops!(Avx512, _mm512_add_epi8, |index, table| _mm512_shuffle_epi8(
        _mm512_broadcast_i32x4(cast(*table)),
        index
    ));
}

#[cfg(target_arch = "aarch64")]
mod neon {
    use super::ByteOps;
    use std::arch::aarch64::*;

    #[inline]
    #[target_feature(enable = "neon")]
    fn add(a: uint64x2_t, b: uint64x2_t) -> uint64x2_t {
        vreinterpretq_u64_u8(vaddq_u8(vreinterpretq_u8_u64(a), vreinterpretq_u8_u64(b)))
    }

    byte_ops!(crate::simd::neon::Neon, add, |index, table| {
        let index = vandq_u8(vreinterpretq_u8_u64(index), vdupq_n_u8(0x8f));
        vreinterpretq_u64_u8(vqtbl1q_u8(vld1q_u8(table.as_ptr()), index))
    });
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm {
    use super::ByteOps;
    use std::arch::wasm32::*;

    byte_ops!(crate::simd::wasm::Wasm128, u8x16_add, |index, table| u8x16_swizzle(
        v128_load(table.as_ptr().cast()),
        v128_and(index, u8x16_splat(0x8f))
    ));
}

#[cfg(not(any(target_arch = "x86_64", target_feature = "simd128")))]
impl ByteOps for super::portable::Portable {}
