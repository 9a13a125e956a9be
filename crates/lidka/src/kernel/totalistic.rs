//! Any Life-like rule: an adder counts the window's nine cells, and the rule picks by that count.

use super::circuit::{Circuit, Row, add};
use crate::rule::WindowTable;
use crate::simd::{Logic, Strip};

/// For a dead and for a live centre, bit `count` says whether the cell lives.
#[derive(Clone, Copy)]
pub(super) struct LivingCounts([u16; 2]);

impl LivingCounts {
    /// `None` unless the rule depends only on the centre and the number of its eight neighbours.
    pub(super) fn new(table: &WindowTable) -> Option<Self> {
        let place =
            |window: usize| (usize::from(window & WindowTable::CENTRE != 0), window.count_ones());
        let mut counts = [0; 2];
        for (centre, count) in (0..512).filter(|&window| table.get(window)).map(place) {
            counts[centre] |= 1 << count;
        }
        let rebuilt =
            WindowTable::from_fn(|window| counts[place(window).0] >> place(window).1 & 1 == 1);
        (rebuilt == *table).then_some(Self(counts))
    }
}

/// `(factor & term) ^ rest`.
#[inline(always)]
fn multiply_add<L: Logic>(factor: L, term: L, rest: L) -> L {
    if L::HAS_TERNARY { L::ternary::<0x6a>(factor, term, rest) } else { (factor & term) ^ rest }
}

/// The binary digits of the count of a window, lowest first.
#[inline(always)]
fn count<L: Logic>(outer: Row<L>, b: Row<L>, c: Row<L>) -> [L; 4] {
    if L::HAS_TERNARY {
        let (ones, carry) = add(outer[0], b[0], c[0]);
        let (twos, fours) = add(outer[1], b[1], c[1]);
        return [ones, carry ^ twos, multiply_add(carry, twos, fours), carry & twos & fours];
    }
    // Both windows of a pair begin with these same operations, so they are done once.
    let shared_ones = b[0] ^ c[0];
    let (shared_twos, shared_fours) = add(b[1], b[0] & c[0], c[1]);
    let (twos, carry) = add(shared_twos, shared_ones & outer[0], outer[1]);
    [shared_ones ^ outer[0], twos, shared_fours ^ carry, shared_fours & carry]
}

/// The rule as a polynomial in the centre and the count modulo 8, with masks for coefficients.
#[derive(Clone, Copy)]
pub(crate) struct Totalistic {
    counts: LivingCounts,
    terms: [u64; 16],
    /// Whether count 8 with a dead centre, and count 9, differ from counts 0 and 1. In most rules
    /// neither does.
    overflow: Option<[u64; 2]>,
}

impl Totalistic {
    pub(super) fn new(counts: LivingCounts) -> Self {
        let mask = |bits: u16| u64::from(bits & 1).wrapping_neg();
        let LivingCounts([dead, live]) = counts;
        // A live centre never has count 0, so that place is free for count 8.
        let mut terms = dead & 0xff | (live & 0xfe | live >> 8 & 1) << 8;
        for (distance, lower) in [(1, 0x5555), (2, 0x3333), (4, 0x0f0f), (8, 0x00ff)] {
            terms ^= (terms & lower) << distance;
        }
        let overflow = [mask(dead >> 8 ^ dead), mask(live >> 9 ^ live >> 1)];
        Self {
            counts,
            terms: std::array::from_fn(|term| mask(terms >> term)),
            overflow: (overflow != [0; 2]).then_some(overflow),
        }
    }

    pub(super) fn with_jumps(&self) -> Jumps {
        let LivingCounts([dead, live]) = self.counts;
        let by_half =
            |counts: u16| (0..5).map(|half| (counts >> (2 * half) & 1) << half).sum::<u16>() as u8;
        Jumps([dead, dead ^ dead >> 1, dead ^ live, dead ^ live ^ (dead ^ live) >> 1].map(by_half))
    }

    #[inline(always)]
    fn linear<L: Logic>(&self, first_term: usize, ones: L) -> L {
        multiply_add(ones, L::splat(self.terms[first_term + 1]), L::splat(self.terms[first_term]))
    }

    #[inline(always)]
    fn cubic<L: Logic>(&self, first_term: usize, [ones, twos, fours, _]: [L; 4]) -> L {
        let low =
            multiply_add(twos, self.linear(first_term + 2, ones), self.linear(first_term, ones));
        let high = multiply_add(
            twos,
            self.linear(first_term + 6, ones),
            self.linear(first_term + 4, ones),
        );
        multiply_add(fours, high, low)
    }

    #[inline(always)]
    fn next<L: Logic>(&self, count: [L; 4], centre: L) -> L {
        let next = multiply_add(centre, self.cubic(8, count), self.cubic(0, count));
        match self.overflow {
            None => next,
            Some([eight, nine]) => multiply_add(
                count[3],
                centre.select(count[0] & L::splat(nine), L::splat(eight)),
                next,
            ),
        }
    }
}

impl Circuit for Totalistic {
    const WANTS_STRIPS: bool = false;

    type Scratch<L: Logic> = ();

    fn operations(&self) -> u64 {
        30
    }

    fn scratch<L: Logic>() {}

    #[inline(always)]
    fn pair<L: Logic>(&self, (): &mut (), [a, b, c, d]: [Row<L>; 4]) -> [L; 2] {
        [self.next(count(a, b, c), b[2]), self.next(count(d, b, c), c[2])]
    }
}

/// The rule as a polynomial in the centre and the count's lowest digit. Each of its four
/// coefficients is one of the 32 functions of half the count, all compiled and picked by a jump.
/// That takes half the operations of [`Totalistic`], and far more code.
#[derive(Clone, Copy)]
pub(crate) struct Jumps([u8; 4]);

/// The three-input table that gives bit `half` of `function` for the inputs of [`Jumps::halves`].
const fn ternary_table(function: i32, has_ternary: bool) -> i32 {
    let (mut table, mut inputs) = (0, 0);
    while inputs < 8 {
        let value = if has_ternary {
            function >> (2 * (inputs >> 2) + (inputs >> 1 & 1) + (inputs & 1))
        } else {
            // With the top input set the others are clear; this filling takes the fewest gates.
            function >> (inputs & 3) ^ (inputs >> 2) & (function >> 4 ^ function)
        };
        table |= (value & 1) << inputs;
        inputs += 1;
    }
    table
}

impl Jumps {
    /// The count's lowest digit, and three words that tell the rest of it.
    #[inline(always)]
    fn halves<L: Logic>(outer: Row<L>, b: Row<L>, c: Row<L>) -> [L; 4] {
        if !L::HAS_TERNARY {
            return count(outer, b, c);
        }
        let (ones, carry) = add(outer[0], b[0], c[0]);
        let (twos, fours) = add(outer[1], b[1], c[1]);
        [ones, carry, twos, fours]
    }

    #[inline(always)]
    fn coefficient<L: Logic>(&self, which: usize, [_, low, middle, high]: [L; 4]) -> L {
        macro_rules! jump {
            ($($function:literal)*) => {
                match self.0[which] {
                    $($function => if L::HAS_TERNARY {
                        L::ternary::<{ ternary_table($function, true) }>(high, middle, low)
                    } else {
                        L::ternary::<{ ternary_table($function, false) }>(high, middle, low)
                    })*
                    _ => L::splat(!0),
                }
            };
        }
        jump!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30)
    }
}

impl Circuit for Jumps {
    const WANTS_STRIPS: bool = true;
    const WANTS_REGISTERS: bool = true;

    type Scratch<L: Logic> = ();

    fn operations(&self) -> u64 {
        18
    }

    fn scratch<L: Logic>() {}

    #[inline(always)]
    fn pair<L: Logic>(&self, (): &mut (), [a, b, c, d]: [Row<L>; 4]) -> [L; 2] {
        let (north, south) = (Self::halves(a, b, c), Self::halves(d, b, c));
        let count = [
            Strip([north[0], south[0]]),
            Strip([north[1], south[1]]),
            Strip([north[2], south[2]]),
            Strip([north[3], south[3]]),
        ];
        let live = multiply_add(count[0], self.coefficient(3, count), self.coefficient(2, count))
            & Strip([b[2], c[2]]);
        (multiply_add(count[0], self.coefficient(1, count), live) ^ self.coefficient(0, count)).0
    }
}
