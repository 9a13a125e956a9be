//! Shuffles for the tile engine.

pub(crate) trait TileOps {}

#[cfg(target_arch = "x86_64")]
impl TileOps for super::x86::Sse2 {}
#[cfg(target_arch = "x86_64")]
impl TileOps for super::x86::Avx2 {}
#[cfg(target_arch = "x86_64")]
impl TileOps for super::x86::Avx512 {}
#[cfg(target_arch = "aarch64")]
impl TileOps for super::neon::Neon {}
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
impl TileOps for super::wasm::Wasm128 {}
#[cfg(not(any(target_arch = "x86_64", target_feature = "simd128")))]
impl TileOps for super::portable::Portable {}
