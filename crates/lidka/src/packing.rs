//! Between a byte a cell and a bit a cell, by multiplication in 64-bit integers.
//!
//! The first byte in memory is the lowest bit. Plane `p` is bit `p` of each byte. Code that has a
//! vector word calls `simd`'s `PackOps`, which is faster on x86 and uses these functions elsewhere.

/// The lowest bit of each byte.
pub(crate) const LOW_BITS: u64 = u64::from_le_bytes([1; 8]);
/// Bit `i` of byte `i`.
pub(crate) const DIAGONAL: u64 = 0x8040_2010_0804_0201;

/// Bit `i` of the result is the lowest bit of byte `i`.
#[inline(always)]
pub(crate) fn pack_eight(bytes: u64) -> u64 {
    (u64::from_le(bytes) & LOW_BITS).wrapping_mul(DIAGONAL.swap_bytes()) >> 56
}

/// The reverse of [`pack_eight`], for the low 8 bits. Each byte is 0 or 1.
#[inline(always)]
pub(crate) fn unpack_eight(bits: u64) -> u64 {
    let own_bits = ((bits & 0xff) * LOW_BITS) & DIAGONAL;
    ((own_bits + 0x7f * LOW_BITS) >> 7 & LOW_BITS).to_le()
}

/// Bit `i` of the result is set if byte `i` is not zero.
#[inline(always)]
pub(crate) fn pack_nonzero(bytes: u64) -> u64 {
    pack_eight((((bytes & (0x7f * LOW_BITS)) + 0x7f * LOW_BITS) | bytes) >> 7)
}

/// Bit `plane` of each byte.
#[inline(always)]
pub(crate) fn pack_plane(bytes: &[u8; 64], plane: usize) -> u64 {
    let mut bits = 0;
    for (index, eight) in bytes.as_chunks().0.iter().enumerate() {
        bits |= pack_eight(u64::from_ne_bytes(*eight) >> plane) << (8 * index);
    }
    bits
}

/// Flips bit `plane` of each byte whose bit is set in `bits`. On zeros, that unpacks a plane.
#[inline(always)]
pub(crate) fn flip_plane(bytes: &mut [u8; 64], bits: u64, plane: usize) {
    for (index, eight) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
        let flips = unpack_eight(bits >> (8 * index)) << plane;
        *eight = (u64::from_ne_bytes(*eight) ^ flips).to_ne_bytes();
    }
}
