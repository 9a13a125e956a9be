//! Shuffles for HashLife's leaves.

pub(crate) trait LeafOps: bytemuck::Pod {
    /// Moves each 32-bit lane to the one below it. What arrives in the highest lane of each 128
    /// bits is unspecified.
    #[inline(always)]
    fn slide_32_down(self) -> Self {
        let mut slid = self;
        for lanes in bytemuck::bytes_of_mut(&mut slid).as_chunks_mut::<16>().0 {
            let [low, high]: [u64; 2] = bytemuck::cast(*lanes);
            *lanes = bytemuck::cast([low >> 32 | high << 32, high >> 32]);
        }
        slid
    }
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128"))]
macro_rules! leaf_ops {
    ($Word:ty, |$word:ident| $slid:expr) => {
        impl LeafOps for $Word {
            #[inline(always)]
            #[allow(unused_unsafe)]
            fn slide_32_down(self) -> Self {
                let $word = self.0;
                // SAFETY: the word type is reachable only on a CPU with its instructions.
                Self(unsafe { $slid })
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
leaf_ops!(super::x86::Sse2, |word| std::arch::x86_64::_mm_bsrli_si128::<4>(word));
#[cfg(target_arch = "x86_64")]
leaf_ops!(super::x86::Avx2, |word| std::arch::x86_64::_mm256_bsrli_epi128::<4>(word));
#[cfg(target_arch = "x86_64")]
leaf_ops!(super::x86::Avx512, |word| std::arch::x86_64::_mm512_bsrli_epi128::<4>(word));
#[cfg(target_arch = "aarch64")]
leaf_ops!(super::neon::Neon, |word| {
    use std::arch::aarch64::{vextq_u32, vreinterpretq_u32_u64, vreinterpretq_u64_u32};
    let lanes = vreinterpretq_u32_u64(word);
    vreinterpretq_u64_u32(vextq_u32::<1>(lanes, lanes))
});
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
leaf_ops!(super::wasm::Wasm128, |word| std::arch::wasm32::u32x4_shuffle::<1, 2, 3, 0>(word, word));
#[cfg(not(any(target_arch = "x86_64", target_feature = "simd128")))]
impl LeafOps for super::portable::Portable {}
