//! What the kernels of Larger than Life share: counts, their prefix sums, and the next state.

use std::num::Wrapping;
use std::ops::{Add, BitAnd, Mul, RangeInclusive, Sub};

use bytemuck::Pod;

use super::grown;
use crate::simd::Line;

pub(super) const LANES: usize = 32;
/// The cells in a band, which with its sums should fit the first-level cache.
pub(super) const BAND_CELLS: usize = 2048;

/// A wrapping integer.
pub(super) trait Count:
    Pod + Ord + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + BitAnd<Output = Self>
{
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
    pub(super) fn new(counts: &RangeInclusive<i32>) -> Self {
        let (low, high) = (*counts.start(), *counts.end());
        Self { low: C::new(low.cast_unsigned()), span: C::new(high.abs_diff(low)) }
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

/// Room for `length` values. It starts on a cache line, since a store across two is slow.
#[inline(always)]
pub(super) fn aligned<T: Pod>(buffer: &mut Vec<Line>, length: usize) -> &mut [T] {
    let lines = (length * size_of::<T>()).div_ceil(size_of::<Line>());
    &mut bytemuck::cast_slice_mut(grown(buffer, lines))[..length]
}

/// Sets `prefixes[i]` to the sum of `value`, which is -1, 0 or 1, over `band[..L + i]`, whose first
/// `L` are 0. Each is the one `L` earlier plus a sum of `L` values, so no lane waits for another.
///
/// `L` is 32 or 64. `band` is `4 * L` longer than `prefixes`, and `room` twice as long as `band`.
#[inline(always)]
pub(super) fn sum_prefixes<C: Count, const L: usize>(
    band: &[u8],
    value: impl Fn(u8) -> u8 + Copy,
    room: &mut [u8],
    prefixes: &mut [C],
) {
    // A compiler that sees the loads overlap rebuilds them with shuffles, at five times the cost.
    let [one, four, sixteen] = std::hint::black_box([1_u8, 4, 16]).map(usize::from);
    let chunks = prefixes.len() / L;
    let (fours, sixteens) = room.split_at_mut((chunks + 2) * L);
    sum_fours::<L>(band, value, one, fours);
    if const { L == 32 } {
        accumulate::<C, L, 8>(shifted(fours, four, chunks), prefixes);
    } else {
        let sixteens = &mut sixteens[..(chunks + 1) * L];
        sum_fours::<L>(fours, |sum| sum, four, sixteens);
        accumulate::<C, L, 4>(shifted(sixteens, sixteen, chunks), prefixes);
    }
}

/// Each sum is of four values that lie `step` apart.
#[inline(always)]
fn sum_fours<const L: usize>(
    bytes: &[u8],
    value: impl Fn(u8) -> u8 + Copy,
    step: usize,
    sums: &mut [u8],
) {
    let chunks = sums.len() / L;
    let views = shifted::<L, 4>(bytes, step, chunks);
    for (index, sums) in (0..chunks).zip(sums.as_chunks_mut::<L>().0) {
        *sums = sum_views(views, index, value);
    }
}

#[inline(always)]
fn accumulate<C: Count, const L: usize, const N: usize>(views: [&[[u8; L]]; N], totals: &mut [C]) {
    let mut running = [C::zeroed(); L];
    for (index, totals) in (0..totals.len() / L).zip(totals.as_chunks_mut::<L>().0) {
        let live = sum_views(views, index, |sum| sum);
        for lane in 0..L {
            running[lane] = running[lane] + C::new(live[lane] as i8 as u32);
        }
        *totals = running;
    }
}

/// The sum, lane by lane, of `value` over chunk `index` of each view.
#[inline(always)]
fn sum_views<const L: usize, const N: usize>(
    views: [&[[u8; L]]; N],
    index: usize,
    value: impl Fn(u8) -> u8,
) -> [u8; L] {
    let mut sums = [0_u8; L];
    for view in views {
        for lane in 0..L {
            sums[lane] = sums[lane].wrapping_add(value(view[index][lane]));
        }
    }
    sums
}

/// `N` views of `bytes`, each `step` further along than the last.
#[inline(always)]
fn shifted<const L: usize, const N: usize>(
    bytes: &[u8],
    step: usize,
    chunks: usize,
) -> [&[[u8; L]]; N] {
    let mut views = [&[][..]; N];
    for (index, view) in views.iter_mut().enumerate() {
        *view = &bytes[index * step..].as_chunks().0[..chunks];
    }
    views
}
