//! What every two-state 3×3 kernel offers, and the one for B3/S23.

use crate::simd::Logic;

/// Three cells side by side, as the three windows that hold them need them. By default that is
/// their two-bit sum and the middle cell. A circuit may choose another encoding, so callers may only
/// move the three words about, all in the same way.
pub(crate) type Row<L> = [L; 3];

/// A function of the centre: a mask for a dead one, and its difference from that for a live one.
pub(super) type ByCentre = [u64; 2];

/// Takes the values, 0 or 1, for a dead centre and for a live one.
pub(super) fn by_centre([dead, live]: [u64; 2]) -> ByCentre {
    [dead.wrapping_neg(), (dead ^ live).wrapping_neg()]
}

/// A rule as bitwise logic. Each bit position of `L` is a separate window.
pub(crate) trait Circuit: Clone + Send + Sync + 'static {
    /// Whether a call has a fixed cost, so that `L` should be a strip of at least two words.
    const WANTS_STRIPS: bool;

    /// Whether it needs so many registers that strips are slower on a CPU with only sixteen.
    const WANTS_REGISTERS: bool = false;

    /// Whether it is so short that a copy of it in each of several loops costs little.
    const IS_SHORT: bool = false;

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

/// B3/S23 in 17 two-input or 8 three-input operations a word. Those are 2 for a row's sum, half of
/// the 4 for the sum of the middle rows of a pair, and 4 more. Both circuits came from a search;
/// the tests try them on every window.
#[derive(Clone, Copy)]
pub(crate) struct Life;

impl Life {
    /// The first argument is the sum of the two middle rows, one of which holds `centre`.
    #[inline(always)]
    fn next_by_ternary<L: Logic>([ones, twos, fours]: [L; 3], outer: Row<L>, centre: L) -> L {
        let by_ones = L::ternary::<0xda>(outer[0], centre, ones);
        let by_twos = L::ternary::<0x94>(outer[1], twos, fours);
        let by_centre = L::ternary::<0x84>(outer[1], centre, twos);
        L::ternary::<0x18>(by_centre, by_ones, by_twos)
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
    const IS_SHORT: bool = true;

    type Scratch<L: Logic> = ();

    fn operations(&self) -> u64 {
        12
    }

    fn scratch<L: Logic>() {}

    #[inline(always)]
    fn pair<L: Logic>(&self, (): &mut (), [a, b, c, d]: [Row<L>; 4]) -> [L; 2] {
        if L::HAS_TERNARY {
            let (twos, fours) = add(b[0] & c[0], b[1], c[1]);
            let sum = [b[0] ^ c[0], twos, fours];
            return [Self::next_by_ternary(sum, a, b[2]), Self::next_by_ternary(sum, d, c[2])];
        }
        let (one_low, any_low, one_high) = (b[0] ^ c[0], b[0] | c[0], b[1] ^ c[1]);
        let shared = [one_low, any_low ^ one_high, one_high | (c[1] ^ any_low)];
        [Self::next_from_shared(shared, a, b[2]), Self::next_from_shared(shared, d, c[2])]
    }
}
