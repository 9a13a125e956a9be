//! A Boolean function of nine inputs, as its 512 values.

use crate::kernel::gate::Gate;
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// The inputs of a [`TruthTable`]: as many as a window has cells.
pub(in crate::kernel) const INPUTS: usize = 9;

/// Bit `i` of a row's number is the value of input `i` there.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(64))]
pub(in crate::kernel) struct TruthTable(pub(super) [u64; 8]);

/// A function that matters only on some rows.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Partial {
    pub(in crate::kernel) values: TruthTable,
    pub(in crate::kernel) care: TruthTable,
}

impl TruthTable {
    pub(in crate::kernel) const ZERO: Self = Self([0; 8]);

    pub(in crate::kernel) fn from_fn(value: impl Fn(usize) -> bool) -> Self {
        let word = |word: usize| (0..64).map(|bit| u64::from(value(64 * word + bit)) << bit).sum();
        Self(std::array::from_fn(word))
    }

    pub(in crate::kernel) fn input(input: usize) -> Self {
        Self(std::array::from_fn(|word| match input {
            0..6 => !(u64::MAX / ((1 << (1 << input)) + 1)),
            _ => (word as u64 >> (input - 6) & 1).wrapping_neg(),
        }))
    }

    pub(in crate::kernel) fn get(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }

    #[inline(always)]
    pub(super) fn is_zero(self) -> bool {
        let mut any = 0;
        for word in 0..8 {
            any |= self.0[word];
        }
        any == 0
    }

    /// Whether it has the same value on all of `rows`.
    #[inline(always)]
    pub(super) fn is_constant_on(self, rows: Self) -> bool {
        (self & rows).is_zero() || (!self & rows).is_zero()
    }

    /// The output of `gate`, given the table of every node.
    #[inline(always)]
    pub(super) fn of_gate(gate: Gate, tables: &[Self]) -> Self {
        let [a, b, c] = gate.inputs;
        let (a, b, mut table) = (&tables[a as usize], &tables[b as usize], tables[c as usize]);
        for word in 0..8 {
            table.0[word] = gate.apply([a.0[word], b.0[word], table.0[word]]);
        }
        table
    }

    pub(super) fn depends_on(&self, input: usize) -> bool {
        let differs = |word: usize| match input {
            0..6 => self.0[word] ^ self.0[word] << (1 << input),
            _ => self.0[word] ^ self.0[word ^ 1 << (input - 6)],
        };
        !(Self(std::array::from_fn(differs)) & Self::input(input)).is_zero()
    }
}

impl Partial {
    /// Whether it stays the same when each input `i` is moved to `inputs[i]`.
    pub(in crate::kernel) fn has_symmetry(&self, inputs: [usize; INPUTS]) -> bool {
        let moved = |row: usize, first: usize| -> usize {
            (0..5).filter(|bit| row >> bit & 1 == 1).map(|bit| 1 << inputs[first + bit]).sum()
        };
        let low: [usize; 32] = std::array::from_fn(|row| moved(row, 0));
        let high: [usize; 16] = std::array::from_fn(|row| moved(row, 5));
        let is_same = |table: TruthTable| {
            table.is_constant_on(!TruthTable::ZERO)
                || table == TruthTable::from_fn(|row| table.get(high[row / 32] | low[row % 32]))
        };
        is_same(self.values) && is_same(self.care)
    }
}

macro_rules! operators {
    ($($Op:ident $op:ident),*) => {$(
        impl $Op for TruthTable {
            type Output = Self;

            #[inline(always)]
            fn $op(mut self, other: Self) -> Self {
                for word in 0..8 {
                    self.0[word] = self.0[word].$op(other.0[word]);
                }
                self
            }
        }
    )*};
}
operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for TruthTable {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self([!0; 8])
    }
}
