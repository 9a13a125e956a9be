//! Shuffles for HashLife's leaves.

pub(crate) trait LeafOps {}

#[cfg(target_arch = "x86_64")]
impl LeafOps for super::x86::Sse2 {}
#[cfg(target_arch = "x86_64")]
impl LeafOps for super::x86::Avx2 {}
#[cfg(target_arch = "x86_64")]
impl LeafOps for super::x86::Avx512 {}
#[cfg(target_arch = "aarch64")]
impl LeafOps for super::neon::Neon {}
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
impl LeafOps for super::wasm::Wasm128 {}
#[cfg(not(any(target_arch = "x86_64", target_feature = "simd128")))]
impl LeafOps for super::portable::Portable {}
