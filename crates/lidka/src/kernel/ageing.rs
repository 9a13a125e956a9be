//! The dying states of Generations rules, as a bit-sliced counter.
//!
//! Engines keep a *live* plane (state 1), which is all that neighbours see, followed by the planes
//! of an *age*: state − 1 for a dying cell, and 0 for any other.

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
        for (digit, &age) in ages.iter().enumerate() {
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
    pub(crate) fn split(self, states: &[u64]) -> [u64; MAX_PLANES] {
        let dying = states.iter().skip(1).fold(0, |dying, digit| dying | digit);
        let mut planes = [0; MAX_PLANES];
        planes[0] = states.first().map_or(0, |digit| digit & !dying);
        let mut borrow = dying;
        for (age, digit) in planes[1..].iter_mut().zip(states) {
            *age = (digit ^ borrow) & dying;
            borrow &= !digit;
        }
        planes
    }

    /// The reverse of [`split`](Self::split).
    pub(crate) fn join(self, planes: &[u64]) -> [u64; 8] {
        let mut carry = planes.iter().fold(0, |occupied, plane| occupied | plane);
        let mut states = [0; 8];
        for (digit, state) in states.iter_mut().enumerate().take(self.state_planes()) {
            let age = planes.get(digit + 1).copied().unwrap_or(0);
            (*state, carry) = (age ^ carry, age & carry);
        }
        states
    }
}
