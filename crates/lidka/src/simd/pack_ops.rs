//! The vector forms of [`packing`], for whole rows of cells.

use crate::packing;

pub(crate) trait PackOps {
    /// Bit `plane` of each byte.
    #[inline(always)]
    fn gather_bits(bytes: &[u8; 64], plane: usize) -> u64 {
        packing::pack_plane(bytes, plane)
    }

    /// Bytes that each hold one of `bits` as their bit `plane`, and nothing else.
    #[inline(always)]
    fn scatter_bits(bits: u64, plane: usize) -> [u8; 64] {
        let mut bytes = [0; 64];
        packing::flip_plane(&mut bytes, bits, plane);
        bytes
    }

    /// Writes bit `plane` of `states` to every `stride`-th of `words`, with zeros after the last.
    #[inline(always)]
    fn pack(states: &[u8], plane: usize, words: &mut [u64], stride: usize) {
        let (whole, rest) = states.as_chunks::<64>();
        for (index, states) in whole.iter().enumerate() {
            words[index * stride] = Self::gather_bits(states, plane);
        }
        if !rest.is_empty() {
            let mut last = [0; 64];
            last[..rest.len()].copy_from_slice(rest);
            words[whole.len() * stride] = Self::gather_bits(&last, plane);
        }
    }

    /// The reverse of [`pack`](Self::pack). Plane 0 replaces `states`, and the others add to them.
    #[inline(always)]
    fn unpack(words: &[u64], stride: usize, plane: usize, states: &mut [u8]) {
        let (whole, rest) = states.as_chunks_mut::<64>();
        for (index, states) in whole.iter_mut().enumerate() {
            let mut bytes = Self::scatter_bits(words[index * stride], plane);
            if plane > 0 {
                for (byte, state) in bytes.iter_mut().zip(&*states) {
                    *byte |= state;
                }
            }
            *states = bytes;
        }
        if !rest.is_empty() {
            let bytes = Self::scatter_bits(words[whole.len() * stride], plane);
            let kept = if plane > 0 { u8::MAX } else { 0 };
            for (state, byte) in rest.iter_mut().zip(&bytes) {
                *state = *state & kept | byte;
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::super::x86::{Avx2, Avx512, Sse2};
    use super::PackOps;
    use crate::packing::{DIAGONAL, LOW_BITS};
    use bytemuck::cast;
    use std::arch::x86_64::*;

    impl PackOps for Sse2 {
        #[inline(always)]
        fn gather_bits(bytes: &[u8; 64], plane: usize) -> u64 {
            let mut bits = [0u16; 4];
            for (bits, part) in bits.iter_mut().zip(cast::<_, [__m128i; 4]>(*bytes)) {
                // SAFETY: the word type is reachable only on a CPU with its instructions.
                *bits = unsafe {
                    _mm_movemask_epi8(_mm_sll_epi64(part, _mm_cvtsi32_si128(7 - plane as i32)))
                } as u16;
            }
            cast(bits)
        }
    }

    impl PackOps for Avx2 {
        #[inline(always)]
        fn gather_bits(bytes: &[u8; 64], plane: usize) -> u64 {
            let [low, high]: [__m256i; 2] = cast(*bytes);
            // SAFETY: the word type is reachable only on a CPU with its instructions.
            unsafe {
                let to_top = _mm_cvtsi32_si128(7 - plane as i32);
                let low = _mm256_movemask_epi8(_mm256_sll_epi64(low, to_top));
                cast([low, _mm256_movemask_epi8(_mm256_sll_epi64(high, to_top))])
            }
        }

        #[inline(always)]
        fn scatter_bits(bits: u64, plane: usize) -> [u8; 64] {
            const SOURCES: [[u64; 4]; 2] = [
                [0, LOW_BITS, 2 * LOW_BITS, 3 * LOW_BITS],
                [4 * LOW_BITS, 5 * LOW_BITS, 6 * LOW_BITS, 7 * LOW_BITS],
            ];
            let mut halves: [__m256i; 2] = cast(SOURCES);
            for half in &mut halves {
                // SAFETY: the word type is reachable only on a CPU with its instructions.
                *half = unsafe {
                    let copies = _mm256_shuffle_epi8(_mm256_set1_epi64x(bits as i64), *half);
                    let own_bits = _mm256_and_si256(copies, cast([DIAGONAL; 4]));
                    let is_set = _mm256_cmpeq_epi8(own_bits, cast([DIAGONAL; 4]));
                    _mm256_and_si256(is_set, _mm256_set1_epi8(1 << plane))
                };
            }
            cast(halves)
        }
    }

    impl PackOps for Avx512 {
        #[inline(always)]
        fn gather_bits(bytes: &[u8; 64], plane: usize) -> u64 {
            // SAFETY: the word type is reachable only on a CPU with its instructions.
            unsafe {
                _mm512_test_epi8_mask(cast::<_, Self>(*bytes).0, _mm512_set1_epi8(1 << plane))
            }
        }

        #[inline(always)]
        fn scatter_bits(bits: u64, plane: usize) -> [u8; 64] {
            // SAFETY: the word type is reachable only on a CPU with its instructions.
            cast(Self(unsafe { _mm512_maskz_set1_epi8(bits, 1 << plane) }))
        }
    }
}

#[cfg(target_arch = "aarch64")]
impl PackOps for super::neon::Neon {}
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
impl PackOps for super::wasm::Wasm128 {}
#[cfg(not(any(target_arch = "x86_64", target_feature = "simd128")))]
impl PackOps for super::portable::Portable {}

#[cfg(test)]
mod tests {
    use super::PackOps;
    use crate::simd::{InstructionSet, Job, Word};

    fn check<B: PackOps>() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in [0, 1, 63, 64, 65, 200] {
            let states: Vec<_> = (0..length).map(|_| random.u8(..)).collect();
            let mut unpacked = vec![0xff; length];
            for plane in 0..8 {
                let (mut words, mut expected) = ([0; 12], [0; 12]);
                for (x, state) in states.iter().enumerate() {
                    expected[x / 64 * 3] |= u64::from(state >> plane & 1) << (x % 64);
                }
                B::pack(&states, plane, &mut words, 3);
                assert_eq!(words, expected);
                B::unpack(&words, 3, plane, &mut unpacked);
            }
            assert_eq!(unpacked, states);
        }
    }

    #[test]
    fn bytes_become_bits_and_come_back() {
        struct Check;
        impl PackOps for Check {}
        impl Job for Check {
            type Output = ();

            fn run<W: Word>(self) {
                check::<W>();
            }
        }
        check::<Check>();
        InstructionSet::all().into_iter().for_each(|simd| simd.dispatch(Check));
    }
}
