//! B3/S23 in 17 two-input or 8 three-input operations a word. Those are 2 for a row's sum, half of
//! the 4 for the sum of the middle rows of a pair, and 4 more. Both circuits came from a long
//! search; the tests try them on every window.

use crate::simd::Logic;

/// Three cells side by side, as the three windows that hold them need them: their two-bit sum, and
/// the middle cell. Each bit position of `L` is a separate window.
pub(crate) type Row<L> = [L; 3];

#[inline(always)]
pub(crate) fn row<L: Logic>(west: L, centre: L, east: L) -> Row<L> {
    let (low, high) = add(west, centre, east);
    [low, high, centre]
}

/// The next states of the middle two of four rows, which run from north to south.
#[inline(always)]
pub(crate) fn pair<L: Logic>([a, b, c, d]: [Row<L>; 4]) -> [L; 2] {
    if L::HAS_TERNARY {
        let (twos, fours) = add(b[0] & c[0], b[1], c[1]);
        let sum = [b[0] ^ c[0], twos, fours];
        return [next_by_ternary(sum, a, b[2]), next_by_ternary(sum, d, c[2])];
    }
    let (one_low, any_low, one_high) = (b[0] ^ c[0], b[0] | c[0], b[1] ^ c[1]);
    let shared = [one_low, any_low ^ one_high, one_high | (c[1] ^ any_low)];
    [next_from_shared(shared, a, b[2]), next_from_shared(shared, d, c[2])]
}

/// The low and high bit of the sum of three bits.
#[inline(always)]
pub(crate) fn add<L: Logic>(a: L, b: L, c: L) -> (L, L) {
    const XOR: i32 = 0x96;
    const MAJORITY: i32 = 0xe8;
    if L::HAS_TERNARY {
        (L::ternary::<XOR>(a, b, c), L::ternary::<MAJORITY>(a, b, c))
    } else {
        let differ = a ^ c;
        (differ ^ b, (a & c) | (differ & b))
    }
}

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
