//! What every two-state 3×3 kernel offers, and the one for B3/S23.

use crate::simd::Logic;

/// Three cells side by side, as the three windows that hold them need them. By default that is
/// their two-bit sum and the middle cell. A circuit may choose another encoding, so callers may only
/// move the three words about, all in the same way.
pub(crate) type Row<L> = [L; 3];

/// A rule as bitwise logic. Each bit position of `L` is a separate window.
pub(crate) trait Circuit: Clone + Send + Sync + 'static {
    /// Whether a call has a fixed cost, so that `L` should be a strip of at least two words.
    const WANTS_STRIPS: bool;

    /// Whether it needs so many registers that strips are slower on a CPU with only sixteen.
    const WANTS_REGISTERS: bool = false;

    /// Roughly how many vector operations a word of output takes, as one figure for every CPU.
    fn operations(&self) -> u64;

    /// Working memory for [`pair`](Self::pair). Make it once, outside hot loops.
    type Scratch<L: Logic>: Send;

    fn scratch<L: Logic>() -> Self::Scratch<L>;

    #[inline(always)]
    fn row<L: Logic>(west: L, centre: L, east: L) -> Row<L> {
        let (low, high) = add(west, centre, east);
        [low, high, centre]
    }

    /// The next states of the middle two of four rows, which run from north to south.
    fn pair<L: Logic>(&self, scratch: &mut Self::Scratch<L>, rows: [Row<L>; 4]) -> [L; 2];

    /// The same rule with north and west exchanged.
    fn transposed(&self) -> Self {
        self.clone()
    }
}

/// The low and high bit of the sum of three bits.
#[inline(always)]
pub(super) fn add<L: Logic>(a: L, b: L, c: L) -> (L, L) {
    const XOR: i32 = 0x96;
    const MAJORITY: i32 = 0xe8;
    if L::HAS_TERNARY {
        (L::ternary::<XOR>(a, b, c), L::ternary::<MAJORITY>(a, b, c))
    } else {
        let differ = a ^ c;
        (differ ^ b, (a & c) | (differ & b))
    }
}

/// B3/S23 in 17 two-input or 9 three-input operations a word, row sums included. Both circuits
/// came from a search; the tests try them on every window.
#[derive(Clone, Copy)]
pub(crate) struct Life;

impl Life {
    #[inline(always)]
    fn next_by_ternary<L: Logic>(north: Row<L>, middle: Row<L>, south: Row<L>) -> L {
        // The window holds ones + 2 (carry + twos) + 4 fours live cells, and 3 or 4 matter.
        let (ones, carry) = add(north[0], middle[0], south[0]);
        let (twos, fours) = add(north[1], middle[1], south[1]);
        let by_centre = L::ternary::<0x35>(ones, fours, middle[2]);
        let by_count = L::ternary::<0x43>(carry, twos, fours);
        L::ternary::<0x42>(ones, by_centre, by_count)
    }

    /// `shared` encodes the sum of the two middle rows.
    #[inline(always)]
    fn next_from_shared<L: Logic>(shared: [L; 3], outer: Row<L>, centre: L) -> L {
        let odd = shared[0] ^ outer[0];
        let borrow = !shared[0] & odd;
        !(shared[1] ^ borrow ^ outer[1]) & (shared[2] ^ (!shared[1] & borrow)) & (centre | odd)
    }
}

impl Circuit for Life {
    const WANTS_STRIPS: bool = false;

    type Scratch<L: Logic> = ();

    fn operations(&self) -> u64 {
        12
    }

    fn scratch<L: Logic>() {}

    #[inline(always)]
    fn pair<L: Logic>(&self, (): &mut (), [a, b, c, d]: [Row<L>; 4]) -> [L; 2] {
        if L::HAS_TERNARY {
            return [Self::next_by_ternary(a, b, c), Self::next_by_ternary(b, c, d)];
        }
        let (one_low, any_low, one_high) = (b[0] ^ c[0], b[0] | c[0], b[1] ^ c[1]);
        let shared = [one_low, any_low ^ one_high, one_high | (c[1] ^ any_low)];
        [Self::next_from_shared(shared, a, b[2]), Self::next_from_shared(shared, d, c[2])]
    }
}
