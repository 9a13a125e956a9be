//! What the kernels of Larger than Life share: counts, their prefix sums, and the next state.

use std::num::Wrapping;
use std::ops::{Add, RangeInclusive, Sub};

use bytemuck::Pod;

use super::grown;

pub(super) const LANES: usize = 32;
/// The cells in a band, which with its sums should fit the first-level cache.
pub(super) const BAND_CELLS: usize = 2048;

/// A wrapping integer.
pub(super) trait Count: Pod + Ord + Add<Output = Self> + Sub<Output = Self> {
    fn new(value: u32) -> Self;
}

macro_rules! counts {
    ($($Integer:ty),*) => {$(
        impl Count for Wrapping<$Integer> {
            #[inline(always)]
            fn new(value: u32) -> Self {
                Self(value as $Integer)
            }
        }
    )*};
}
counts!(u8, u16, u32);

#[derive(Clone, Copy)]
pub(super) struct Interval<C> {
    low: C,
    span: C,
}

impl<C: Count> Interval<C> {
    #[inline(always)]
    pub(super) fn new(counts: &RangeInclusive<u32>) -> Self {
        Self { low: C::new(*counts.start()), span: C::new(counts.end() - counts.start()) }
    }

    /// Gives a mask.
    #[inline(always)]
    pub(super) fn has(self, count: C) -> u8 {
        mask(count - self.low <= self.span)
    }
}

#[inline(always)]
pub(super) fn mask(condition: bool) -> u8 {
    u8::from(condition).wrapping_neg()
}

/// `is_born` and `survives` are masks.
#[inline(always)]
pub(super) fn next_state(cell: u8, is_born: u8, survives: u8, last_state: u8) -> u8 {
    let (is_dead, is_live) = (mask(cell == 0), mask(cell == 1));
    let lives = is_dead & is_born | is_live & survives;
    let older = cell.wrapping_add(1) & !(is_dead | mask(cell == last_state) | lives);
    older | lives & 1
}

#[inline(always)]
pub(super) fn as_counts<C: Count>(buffer: &mut Vec<u32>, length: usize) -> &mut [C] {
    &mut bytemuck::cast_slice_mut(grown(buffer, (length * size_of::<C>()).div_ceil(4)))[..length]
}

/// Sets `prefixes[i]` to the sum of `value`, which is -1, 0 or 1, over `band[..LANES + i]`, whose
/// first `LANES` are 0. Each is the one `LANES` earlier plus a sum of `LANES` values, so no lane
/// waits for another.
#[inline(always)]
pub(super) fn sum_prefixes<C: Count>(
    band: &[u8],
    value: impl Fn(u8) -> u8,
    fours: &mut [u8],
    prefixes: &mut [C],
) {
    // A compiler that sees the loads overlap rebuilds them with shuffles, at five times the cost.
    let [one, four] = std::hint::black_box([1_u8, 4]).map(usize::from);
    let chunks = prefixes.len() / LANES;
    let views = shifted::<4>(band, one, chunks + 1);
    for (index, sums) in (0..chunks + 1).zip(fours.as_chunks_mut::<LANES>().0) {
        let mut live = [0_u8; LANES];
        for view in views {
            for lane in 0..LANES {
                live[lane] = live[lane].wrapping_add(value(view[index][lane]));
            }
        }
        *sums = live;
    }
    let views = shifted::<{ LANES / 4 }>(fours, four, chunks);
    let mut running = [C::zeroed(); LANES];
    for (index, prefixes) in (0..chunks).zip(prefixes.as_chunks_mut::<LANES>().0) {
        let mut live = [0_u8; LANES];
        for view in views {
            for lane in 0..LANES {
                live[lane] = live[lane].wrapping_add(view[index][lane]);
            }
        }
        for lane in 0..LANES {
            running[lane] = running[lane] + C::new(live[lane] as i8 as u32);
        }
        *prefixes = running;
    }
}

/// `N` views of `bytes`, each `step` further along than the last.
#[inline(always)]
fn shifted<const N: usize>(bytes: &[u8], step: usize, chunks: usize) -> [&[[u8; LANES]]; N] {
    let mut views = [&[][..]; N];
    for (index, view) in views.iter_mut().enumerate() {
        *view = &bytes[index * step..].as_chunks().0[..chunks];
    }
    views
}
