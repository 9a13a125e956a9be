//! Isotropic hexagonal rules, totalistic ones included.
//!
//! Six neighbours have 13 arrangements, up to rotation and reflection. These are told apart by the
//! live cells in each of the two triples of alternate neighbours, and by how many of the three pairs
//! of opposite neighbours differ.

use super::circuit::{Circuit, Row, add};
use crate::rule::WindowTable;
use crate::simd::Logic;

/// The live neighbours of each arrangement, as window bits. In Callahan's letters they are 0, 2p,
/// 4p, 6, 4o, 2o, 2m, 4m, 1, 5, 3m, 3o and 3p.
const ARRANGEMENTS: [usize; 13] =
    [0o000, 0o202, 0o252, 0o653, 0o213, 0o210, 0o201, 0o251, 0o200, 0o253, 0o212, 0o211, 0o241];

/// For each arrangement, a mask of the outcome for a dead centre, and its difference from that for a
/// live one.
#[derive(Clone, Copy)]
pub(super) struct Hexagonal([[u64; 2]; 13]);

impl Hexagonal {
    /// `None` unless the table is of such a rule.
    pub(super) fn new(table: &WindowTable) -> Option<Self> {
        let circuit = Self(ARRANGEMENTS.map(|live| {
            let [dead, alive] = [0, WindowTable::CENTRE].map(|centre| table.get(live | centre));
            [dead, dead != alive].map(|is_set| u64::from(is_set).wrapping_neg())
        }));
        let agrees = |window: usize| {
            let row = |first: usize| [0, 1, 2].map(|x| (window >> (8 - first - x) & 1) as u64);
            (circuit.next(row(0), row(3), row(6)) & 1 == 1) == table.get(window)
        };
        (0..512).all(agrees).then_some(circuit)
    }

    #[inline(always)]
    fn outcome<L: Logic>(&self, arrangement: usize, centre: L) -> L {
        const FIRST_XOR_BOTH_OTHERS: i32 = 0x78;
        let [dead, difference] = self.0[arrangement];
        L::ternary::<FIRST_XOR_BOTH_OTHERS>(L::splat(dead), L::splat(difference), centre)
    }

    #[inline(always)]
    fn either<L: Logic>(&self, choice: L, [if_clear, if_set]: [usize; 2], centre: L) -> L {
        choice.select(self.outcome(if_set, centre), self.outcome(if_clear, centre))
    }

    #[inline(always)]
    fn next<L: Logic>(&self, [nw, n, _]: Row<L>, [w, centre, e]: Row<L>, [_, s, se]: Row<L>) -> L {
        let ((low, high), (_, other_high)) = (add(n, se, w), add(e, s, nw));
        let (is_odd, most_pairs_differ) = add(n ^ s, se ^ nw, w ^ e);
        let highs_differ = high ^ other_high;
        let symmetric =
            high.select(self.either(low, [2, 3], centre), self.either(low, [0, 1], centre));
        let other_even =
            highs_differ.select(self.either(low, [6, 7], centre), self.either(low, [4, 5], centre));
        let one_differs =
            highs_differ.select(self.outcome(10, centre), self.either(high, [8, 9], centre));
        let all_differ = self.either(low ^ high, [12, 11], centre);
        is_odd.select(
            most_pairs_differ.select(all_differ, one_differs),
            most_pairs_differ.select(other_even, symmetric),
        )
    }
}

impl Circuit for Hexagonal {
    const WANTS_STRIPS: bool = false;

    type Scratch<L: Logic> = ();

    fn operations(&self) -> u64 {
        50
    }

    fn scratch<L: Logic>() {}

    #[inline(always)]
    fn row<L: Logic>(west: L, centre: L, east: L) -> Row<L> {
        [west, centre, east]
    }

    #[inline(always)]
    fn pair<L: Logic>(&self, (): &mut (), [a, b, c, d]: [Row<L>; 4]) -> [L; 2] {
        [self.next(a, b, c), self.next(b, c, d)]
    }
}
