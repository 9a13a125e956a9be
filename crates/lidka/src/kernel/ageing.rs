//! The dying states of Generations rules, as a bit-sliced counter.
//!
//! Engines keep a *live* plane (state 1), which is all that neighbours see, followed by the planes
//! of an *age*: state − 1 for a dying cell, and 0 for any other.

// Iterator adaptors are not always inlined into a kernel, so its loops use indices.
#![allow(clippy::needless_range_loop)]

use crate::simd::Logic;

/// The most planes that a cell needs: the live one, and eight for the age.
pub(crate) const MAX_PLANES: usize = 9;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ageing {
    last_age: u8,
}

impl Ageing {
    /// Two states give no age planes, and then every method leaves the live plane as it is.
    pub(super) fn new(states: u16) -> Self {
        Self { last_age: (states - 2) as u8 }
    }

    /// The number of age planes.
    #[inline(always)]
    pub(crate) fn planes(self) -> usize {
        (u8::BITS - self.last_age.leading_zeros()) as usize
    }

    /// The number of binary digits of a state.
    pub(crate) fn state_planes(self) -> usize {
        (u8::BITS - (self.last_age + 1).leading_zeros()) as usize
    }

    /// Steps `ages`, and gives the new live plane. `wanted` is the circuit's result for `live`.
    #[inline(always)]
    pub(crate) fn step<L: Logic>(self, live: L, wanted: L, ages: &mut [L]) -> L {
        let (mut dying, mut expiring) = (L::zero(), L::splat(!0));
        for digit in 0..ages.len() {
            let age = ages[digit];
            dying = dying | age;
            // No age exceeds the last, so only the last has all of its ones.
            expiring =
                expiring & (age | L::splat(u64::from(self.last_age >> digit & 1).wrapping_sub(1)));
        }
        let mut carry = dying | (live & !wanted);
        for age in ages {
            (*age, carry) = ((*age ^ carry) & !expiring, *age & carry);
        }
        wanted & !dying
    }

    /// From the binary digits of states (missing ones are 0) to the live plane and the ages.
    #[inline(always)]
    pub(crate) fn split<L: Logic>(self, states: &[L]) -> [L; MAX_PLANES] {
        let mut dying = L::zero();
        for digit in 1..states.len() {
            dying = dying | states[digit];
        }
        let mut planes = [L::zero(); MAX_PLANES];
        planes[0] = *states.first().unwrap_or(&dying) & !dying;
        let mut borrow = dying;
        for digit in 0..states.len().min(MAX_PLANES - 1) {
            planes[digit + 1] = (states[digit] ^ borrow) & dying;
            borrow = borrow & !states[digit];
        }
        planes
    }

    /// The reverse of [`split`](Self::split).
    #[inline(always)]
    pub(crate) fn join<L: Logic>(self, planes: &[L]) -> [L; 8] {
        let mut carry = L::zero();
        for &plane in planes {
            carry = carry | plane;
        }
        let mut states = [L::zero(); 8];
        for digit in 0..self.state_planes() {
            let age = if digit + 1 < planes.len() { planes[digit + 1] } else { L::zero() };
            (states[digit], carry) = (age ^ carry, age & carry);
        }
        states
    }
}
