//! Isotropic hexagonal rules, totalistic ones included.
//!
//! Six neighbours have 13 arrangements, up to rotation and reflection. These are told apart by the
//! live cells in each of the two triples of alternate neighbours, and by how many of the three
//! pairs of opposite neighbours differ.

use super::circuit::{ByCentre, Circuit, Row, add, by_centre};
use crate::rule::WindowTable;
use crate::simd::Logic;

/// The number of live neighbours and Callahan's letter, so that `N2p` is the `2p` of a rule.
#[derive(Clone, Copy)]
enum Arrangement {
    N0,
    N1,
    N2o,
    N2m,
    N2p,
    N3o,
    N3m,
    N3p,
    N4o,
    N4m,
    N4p,
    N5,
    N6,
}

/// The live neighbours of each [`Arrangement`] in turn, as window bits.
const LIVE_NEIGHBOURS: [usize; 13] =
    [0o000, 0o200, 0o210, 0o201, 0o202, 0o211, 0o212, 0o241, 0o213, 0o251, 0o252, 0o253, 0o653];

/// The next state for each [`Arrangement`].
#[derive(Clone, Copy)]
pub(super) struct Hexagonal([ByCentre; 13]);

impl Hexagonal {
    /// `None` unless the table is of such a rule.
    pub(super) fn new(table: &WindowTable) -> Option<Self> {
        let circuit = Self(LIVE_NEIGHBOURS.map(|live| {
            by_centre([0, WindowTable::CENTRE].map(|centre| table.get(live | centre).into()))
        }));
        let agrees = |window: usize| {
            let row = |first: usize| [0, 1, 2].map(|x| (window >> (8 - first - x) & 1) as u64);
            (circuit.next(row(0), row(3), row(6)) & 1 == 1) == table.get(window)
        };
        (0..512).all(agrees).then_some(circuit)
    }

    #[inline(always)]
    fn outcome<L: Logic>(&self, arrangement: Arrangement, centre: L) -> L {
        const FIRST_XOR_BOTH_OTHERS: i32 = 0x78;
        let [dead, difference] = self.0[arrangement as usize];
        L::ternary::<FIRST_XOR_BOTH_OTHERS>(L::splat(dead), L::splat(difference), centre)
    }

    #[inline(always)]
    fn either<L: Logic>(&self, choice: L, [if_clear, if_set]: [Arrangement; 2], centre: L) -> L {
        choice.select(self.outcome(if_set, centre), self.outcome(if_clear, centre))
    }

    #[inline(always)]
    fn next<L: Logic>(&self, [nw, n, _]: Row<L>, [w, centre, e]: Row<L>, [_, s, se]: Row<L>) -> L {
        use Arrangement::*;
        let ((low, high), (_, other_high)) = (add(n, se, w), add(e, s, nw));
        let (is_odd, most_pairs_differ) = add(n ^ s, se ^ nw, w ^ e);
        let highs_differ = high ^ other_high;
        let symmetric =
            high.select(self.either(low, [N4p, N6], centre), self.either(low, [N0, N2p], centre));
        let other_even = highs_differ
            .select(self.either(low, [N2m, N4m], centre), self.either(low, [N4o, N2o], centre));
        let one_differs =
            highs_differ.select(self.outcome(N3m, centre), self.either(high, [N1, N5], centre));
        let all_differ = self.either(low ^ high, [N3p, N3o], centre);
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
