//! Any Life-like rule: an adder counts the window's nine cells, and the rule picks by that count.
//!
//! The count is kept modulo 8, so the rule is two functions of three bits: one for dead centres,
//! and its difference from the one for live centres. Counts 8 and 9 are put right afterwards, for
//! the few rules that tell them from 0 and 1.

use super::circuit::{Circuit, Row, add};
use crate::rule::WindowTable;
use crate::simd::{Logic, Strip};

/// With `JUMPS`, each of the two functions is picked from 256 compiled ones by a jump, which
/// halves the operations but makes much code. Without, it is a polynomial with masks for terms.
#[derive(Clone, Copy)]
pub(crate) struct Totalistic<const JUMPS: bool> {
    /// Bit `count % 8` of each function.
    tables: [u8; 2],
    terms: [[u64; 8]; 2],
    /// Whether count 8 with a dead centre, and count 9, need their result inverted.
    overflow: Option<[u64; 2]>,
}

fn mask(set: bool) -> u64 {
    u64::from(set).wrapping_neg()
}

impl Totalistic<false> {
    /// `None` unless the rule depends only on the centre and the number of its eight neighbours.
    pub(super) fn new(table: &WindowTable) -> Option<Self> {
        let mut lives = [[None; 10]; 2];
        for window in 0..512usize {
            let centre = usize::from(window & WindowTable::CENTRE != 0);
            let entry = &mut lives[centre][window.count_ones() as usize];
            if *entry.get_or_insert(table.get(window)) != table.get(window) {
                return None;
            }
        }
        // A live centre never has count 0, so that place is free for count 8.
        lives[1][0] = lives[1][8];
        let [dead, live] = lives.map(|lives| {
            (0..8).map(|count| u8::from(lives[count] == Some(true)) << count).sum::<u8>()
        });
        let overflow = [lives[0][8] != lives[0][0], lives[1][9] != lives[1][1]];
        let tables = [dead, dead ^ live];
        Some(Self {
            tables,
            terms: tables.map(polynomial),
            overflow: overflow.contains(&true).then(|| overflow.map(mask)),
        })
    }

    pub(crate) fn with_jumps(&self) -> Totalistic<true> {
        Totalistic { tables: self.tables, terms: self.terms, overflow: self.overflow }
    }
}

/// The coefficients of a function's algebraic normal form.
fn polynomial(mut table: u8) -> [u64; 8] {
    table ^= (table & 0x55) << 1;
    table ^= (table & 0x33) << 2;
    table ^= table << 4;
    std::array::from_fn(|term| mask(table >> term & 1 == 1))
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

impl<const JUMPS: bool> Totalistic<JUMPS> {
    #[inline(always)]
    fn function<L: Logic>(&self, which: usize, ones: L, twos: L, fours: L) -> L {
        macro_rules! by_table {
            ($($high:literal)*) => { by_table!(@ $($high [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15])*) };
            (@ $($high:literal [$($low:literal)*])*) => {{
                let table = self.tables[which];
                $($(if table == $high * 16 + $low {
                    return L::ternary::<{ $high * 16 + $low }>(fours, twos, ones);
                })*)*
                unreachable!()
            }};
        }
        if JUMPS {
            #[allow(clippy::erasing_op, clippy::identity_op)]
            return by_table!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        }
        let terms = &self.terms[which];
        let Strip([a, b, c, d]) = Strip::from_fn(
            #[inline(always)]
            |pair| multiply_add(ones, L::splat(terms[2 * pair + 1]), L::splat(terms[2 * pair])),
        );
        multiply_add(fours, multiply_add(twos, d, c), multiply_add(twos, b, a))
    }
}

impl<const JUMPS: bool> Circuit for Totalistic<JUMPS> {
    const WANTS_STRIPS: bool = JUMPS;

    type Scratch<L: Logic> = ();

    fn operations(&self) -> u64 {
        if JUMPS { 18 } else { 32 }
    }

    fn scratch<L: Logic>() {}

    #[inline(always)]
    fn pair<L: Logic>(&self, (): &mut (), [a, b, c, d]: [Row<L>; 4]) -> [L; 2] {
        let (north, south) = (count(a, b, c), count(d, b, c));
        let Strip([ones, twos, fours, eights]) = Strip::from_fn(
            #[inline(always)]
            |digit| Strip([north[digit], south[digit]]),
        );
        let centre = Strip([b[2], c[2]]);
        let dead = self.function(0, ones, twos, fours);
        let mut next = multiply_add(centre, self.function(1, ones, twos, fours), dead);
        if let Some([eight, nine]) = self.overflow {
            let wrong = centre.select(ones & Logic::splat(nine), Logic::splat(eight));
            next = multiply_add(eights, wrong, next);
        }
        next.0
    }
}
