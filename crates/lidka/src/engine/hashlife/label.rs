//! The word of a node that says what its memo means, and when it was last used.
//!
//! The top byte is a timestamp: the store's clock at the last use. The next bit says that the memo
//! is *pending*: the node is in some thread's queue. The rest is the *meaning*: how many generations
//! ahead the memo lies, and from which parity.

pub(super) const NO_MEMO: u32 = 0;

const STAMP_SHIFT: u32 = 24;

pub(super) const PENDING: u32 = 1 << (STAMP_SHIFT - 1);

pub(super) const MAX_EXPONENT: u32 = PENDING / 2 - 2;

/// The meaning of a memo that lies `2^exponent` generations after one of the given parity.
#[inline(always)]
pub(super) fn ahead_by(exponent: u32, odd: bool) -> u32 {
    2 * (exponent + 1) + u32::from(odd)
}

#[inline(always)]
pub(super) fn meaning(label: u32) -> u32 {
    label & (PENDING - 1)
}

#[inline(always)]
pub(super) fn unstamped(label: u32) -> u32 {
    label & ((1 << STAMP_SHIFT) - 1)
}

#[inline(always)]
pub(super) fn stamped(label: u32, clock: u8) -> u32 {
    unstamped(label) | u32::from(clock) << STAMP_SHIFT
}

/// The ticks since the last use.
#[inline(always)]
pub(super) fn age(label: u32, clock: u8) -> u8 {
    clock.wrapping_sub((label >> STAMP_SHIFT) as u8)
}
