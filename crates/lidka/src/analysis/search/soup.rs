//! Soups, cell for cell as apgsearch makes them.
//!
//! The SHA-256 digest of the seed and the soup's number is a square of 16×16 cells with its corner
//! at the origin. A symmetry adds mirrored or turned copies to the left and above. A copy either
//! lies beside the square or shares its first row or column.

use crate::{Error, Result};
use sha2::{Digest, Sha256};
use std::{fmt, str::FromStr};

/// The symmetry of a search's soups, by apgsearch's name for it, such as `C1` or `D4_+2`.
///
/// The number after `_` tells what the centre is: 1 a cell, 2 the middle of an edge, 4 a corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symmetry {
    name: &'static str,
    /// Whether the square is made symmetric about its diagonal.
    is_folded: bool,
    copies: Copies,
    /// For x and y: whether the copies share the square's first column or row.
    is_shared: [bool; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Copies {
    None,
    Above,
    Opposite,
    /// The opposite copy, and two mirrored ones.
    Mirrored,
    /// The opposite copy, and two mirrored ones of the transposed square.
    Turned,
}

const fn symmetry(
    name: &'static str,
    is_folded: bool,
    copies: Copies,
    is_shared: [bool; 2],
) -> Symmetry {
    Symmetry { name, is_folded, copies, is_shared }
}

const SYMMETRIES: [Symmetry; 16] = [
    symmetry("C1", false, Copies::None, [false; 2]),
    symmetry("C2_1", false, Copies::Opposite, [true; 2]),
    symmetry("C2_2", false, Copies::Opposite, [false, true]),
    symmetry("C2_4", false, Copies::Opposite, [false; 2]),
    symmetry("C4_1", false, Copies::Turned, [true; 2]),
    symmetry("C4_4", false, Copies::Turned, [false; 2]),
    symmetry("D2_+1", false, Copies::Above, [true; 2]),
    symmetry("D2_+2", false, Copies::Above, [false; 2]),
    symmetry("D2_x", true, Copies::None, [false; 2]),
    symmetry("D4_+1", false, Copies::Mirrored, [true; 2]),
    symmetry("D4_+2", false, Copies::Mirrored, [false, true]),
    symmetry("D4_+4", false, Copies::Mirrored, [false; 2]),
    symmetry("D4_x1", true, Copies::Turned, [true; 2]),
    symmetry("D4_x4", true, Copies::Turned, [false; 2]),
    symmetry("D8_1", true, Copies::Mirrored, [true; 2]),
    symmetry("D8_4", true, Copies::Mirrored, [false; 2]),
];

/// The x and y of bit 0 of a [`SoupRows`]'s first row.
pub(super) const CORNER: i64 = -16;

/// Rows of cells, with the leftmost in the least significant bit.
pub(super) type SoupRows = [u32; 32];

type SeedSquare = [u16; 16];

/// Soups that run together lie this many cells apart along the x axis. It is a whole number of
/// tiles, and far more than a soup can cross.
pub(super) const SLOT_WIDTH_CELLS: i64 = 3 << 20;

/// Which of the soups that run together owns the cells with this x.
#[inline]
pub(super) fn slot_at(x: i64) -> usize {
    (x + SLOT_WIDTH_CELLS / 2).div_euclid(SLOT_WIDTH_CELLS) as usize
}

impl Symmetry {
    pub(super) fn soup(self, seed: &str, number: u64) -> SoupRows {
        let digest = Sha256::new().chain_update(seed).chain_update(number.to_string()).finalize();
        let mut square: SeedSquare = std::array::from_fn(|y| {
            u16::from_be_bytes([digest[2 * y], digest[2 * y + 1]]).reverse_bits()
        });
        // apgsearch keeps seeds that begin with `l_` as one of its versions wrongly made them.
        if self.name == "C2_2" && !seed.starts_with("l_") {
            square = transposed(&square);
        }
        let mut side = if self.copies == Copies::Turned { transposed(&square) } else { square };
        if self.is_folded {
            (square, side) = (folded(&square), folded(&side));
        }
        let mut soup = [0; 32];
        let mut add = |square: &SeedSquare, is_left: bool, is_above: bool| {
            let [shares_column, shares_row] = self.is_shared.map(usize::from);
            for (y, row) in square.iter().enumerate() {
                soup[if is_above { 15 + shares_row - y } else { 16 + y }] |= match is_left {
                    true => u32::from(row.reverse_bits()) << shares_column,
                    false => u32::from(*row) << 16,
                };
            }
        };
        add(&square, false, false);
        match self.copies {
            Copies::None => {}
            Copies::Above => add(&square, false, true),
            Copies::Opposite => add(&square, true, true),
            Copies::Mirrored | Copies::Turned => {
                add(&square, true, true);
                add(&side, false, true);
                add(&side, true, false);
            }
        }
        soup
    }
}

fn transposed(square: &SeedSquare) -> SeedSquare {
    std::array::from_fn(|y| (0..16).map(|x| (square[x] >> y & 1) << x).sum())
}

/// The part on and above the diagonal, and its mirror image.
fn folded(square: &SeedSquare) -> SeedSquare {
    let mirrored = transposed(square);
    std::array::from_fn(|y| square[y] & u16::MAX << y | mirrored[y] & !(u16::MAX << y))
}

impl Default for Symmetry {
    fn default() -> Self {
        SYMMETRIES[0]
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        SYMMETRIES.into_iter().find(|symmetry| symmetry.name.eq_ignore_ascii_case(name)).ok_or_else(
            || {
                let names = SYMMETRIES.map(|symmetry| symmetry.name).join(", ");
                Error::invalid(format!("`{name}` is not a symmetry: choose one of {names}"))
            },
        )
    }
}
