//! How bit planes hold states. In state 0, every plane is 0.

// Iterator adaptors are not always inlined into a kernel, so its loops use indices.
#![allow(clippy::needless_range_loop)]

use crate::pattern::block::planes_for;
use crate::simd::Logic;

/// The most planes that a cell needs: the live one, and eight for the age.
pub(crate) const MAX_PLANES: usize = 9;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoding {
    last_state: u8,
    has_ages: bool,
}

impl Encoding {
    /// The binary digits of the state, lowest first.
    pub(crate) fn digits(states: u16) -> Self {
        Self { last_state: (states - 1) as u8, has_ages: false }
    }

    /// For Generations: a *live* plane (state 1), which is all that neighbours see, and then the
    /// digits of an *age*, which is state − 1 for a dying cell and 0 for any other.
    pub(super) fn ages(states: u16) -> Self {
        Self { has_ages: states > 2, ..Self::digits(states) }
    }

    #[inline(always)]
    pub(crate) fn planes(self) -> usize {
        let last_age = self.last_state - 1;
        if self.has_ages { 1 + planes_for(last_age) } else { self.state_planes() }
    }

    /// How many of the first planes a cell's neighbours depend on.
    #[inline(always)]
    pub(crate) fn visible_planes(self) -> usize {
        if self.has_ages { 1 } else { self.planes() }
    }

    /// The number of binary digits of a state.
    #[inline(always)]
    pub(crate) fn state_planes(self) -> usize {
        planes_for(self.last_state)
    }

    /// Whether the planes are other than the digits of the state.
    #[inline(always)]
    pub(crate) fn has_ages(self) -> bool {
        self.has_ages
    }

    /// From the binary digits of states (missing ones are 0) to the planes.
    #[inline(always)]
    pub(crate) fn split<L: Logic>(self, states: &[L]) -> [L; MAX_PLANES] {
        let mut planes = [L::zero(); MAX_PLANES];
        if !self.has_ages {
            planes[..states.len()].copy_from_slice(states);
            return planes;
        }
        let mut dying = L::zero();
        for digit in 1..states.len() {
            dying = dying | states[digit];
        }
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
        let mut states = [L::zero(); 8];
        if !self.has_ages {
            states[..planes.len()].copy_from_slice(planes);
            return states;
        }
        let mut carry = L::zero();
        for &plane in planes {
            carry = carry | plane;
        }
        for digit in 0..self.state_planes() {
            let age = if digit + 1 < planes.len() { planes[digit + 1] } else { L::zero() };
            (states[digit], carry) = (age ^ carry, age & carry);
        }
        states
    }
}
