//! apgsearch's symmetries: how each makes a soup from a rectangle of random cells.
//!
//! The rectangle has its corner at the origin. A symmetry adds mirrored or turned copies to the left
//! and above. A copy either lies beside the rectangle or shares its first row or column.

use crate::ash::cells::Point;
use crate::{Error, Result};
use std::{fmt, str::FromStr};

/// The symmetry of a search's soups, by apgsearch's name for it, such as `C1` or `D4_+2`.
///
/// The number after `_` tells what the centre is: 1 a cell, 2 the middle of an edge, 4 a corner.
/// `8x32`, `4x64`, `2x128` and `1x256` are soups of that height and width with no symmetry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symmetry {
    name: &'static str,
    /// The rows of 256 random cells.
    pub(super) rows: i64,
    /// Whether the square is made symmetric about its diagonal.
    pub(super) is_folded: bool,
    copies: Copies,
    /// For x and y: whether the copies share the square's first column or row.
    is_shared: [bool; 2],
    /// How many turned copies of all that make up a soup of hexagons: 1, 3 or 6.
    pub(super) hexagonal_turns: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Copies {
    None,
    /// The copy above, in place of the square itself.
    OnlyAbove,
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
    Symmetry { name, rows: 16, is_folded, copies, is_shared, hexagonal_turns: 1 }
}

const C1: Symmetry = symmetry("C1", false, Copies::None, [false; 2]);
const C2_1: Symmetry = symmetry("C2_1", false, Copies::Opposite, [true; 2]);
pub(super) const C2_2: Symmetry = symmetry("C2_2", false, Copies::Opposite, [false, true]);
const D2_X: Symmetry = symmetry("D2_x", true, Copies::None, [false; 2]);
const D2_XO: Symmetry = symmetry("D2_xo", true, Copies::OnlyAbove, [true; 2]);

const SYMMETRIES: [Symmetry; 26] = [
    C1,
    C2_1,
    C2_2,
    symmetry("C2_4", false, Copies::Opposite, [false; 2]),
    symmetry("C4_1", false, Copies::Turned, [true; 2]),
    symmetry("C4_4", false, Copies::Turned, [false; 2]),
    symmetry("D2_+1", false, Copies::Above, [true; 2]),
    symmetry("D2_+2", false, Copies::Above, [false; 2]),
    D2_X,
    symmetry("D4_+1", false, Copies::Mirrored, [true; 2]),
    symmetry("D4_+2", false, Copies::Mirrored, [false, true]),
    symmetry("D4_+4", false, Copies::Mirrored, [false; 2]),
    symmetry("D4_x1", true, Copies::Turned, [true; 2]),
    symmetry("D4_x4", true, Copies::Turned, [false; 2]),
    symmetry("D8_1", true, Copies::Mirrored, [true; 2]),
    symmetry("D8_4", true, Copies::Mirrored, [false; 2]),
    D2_XO,
    Symmetry { name: "C3_1", hexagonal_turns: 3, ..C1 },
    Symmetry { name: "C6", hexagonal_turns: 3, ..C2_1 },
    Symmetry { name: "D6_1", hexagonal_turns: 3, ..D2_X },
    Symmetry { name: "D6_1o", hexagonal_turns: 3, ..D2_XO },
    Symmetry { name: "D12", hexagonal_turns: 6, ..D2_X },
    Symmetry { name: "8x32", rows: 8, ..C1 },
    Symmetry { name: "4x64", rows: 4, ..C1 },
    Symmetry { name: "2x128", rows: 2, ..C1 },
    Symmetry { name: "1x256", rows: 1, ..C1 },
];

impl Symmetry {
    /// Whether the soup is the rectangle as it is.
    pub(super) fn is_plain(self) -> bool {
        Self { name: C1.name, rows: C1.rows, ..self } == C1
    }

    /// The cells of the rectangle with their copies on squares. A place may come more than once.
    pub(super) fn copied(self, mut cells: Vec<Point>) -> Vec<Point> {
        let mut side =
            if self.copies == Copies::Turned { transposed(&cells) } else { cells.clone() };
        if self.is_folded {
            (cells, side) = (folded(cells), folded(side));
        }
        let copies: &[(&[Point], [bool; 2])] = match self.copies {
            Copies::None => return cells,
            Copies::OnlyAbove => &[(&cells, [false, true])],
            Copies::Above => &[(&cells, [false; 2]), (&cells, [false, true])],
            Copies::Opposite => &[(&cells, [false; 2]), (&cells, [true; 2])],
            Copies::Mirrored | Copies::Turned => &[
                (&cells, [false; 2]),
                (&cells, [true; 2]),
                (&side, [false, true]),
                (&side, [true, false]),
            ],
        };
        let flipped = |place: Point, flips: [bool; 2]| {
            let beyond = |axis: usize| i64::from(self.is_shared[axis]) - 1 - place[axis];
            [0, 1].map(|axis| if flips[axis] { beyond(axis) } else { place[axis] })
        };
        let copies = copies.iter();
        copies.flat_map(|&(cells, flips)| cells.iter().map(move |&at| flipped(at, flips))).collect()
    }

    /// The cells with their copies on hexagons, which are turned about the origin.
    pub(super) fn turned_on_hexagons(self, cells: &[Point]) -> Vec<Point> {
        let turns =
            |&[x, y]: &Point| [[x, y], [-y, x - y], [y - x, -x], [-x, -y], [y, y - x], [x - y, x]];
        cells
            .iter()
            .flat_map(|at| turns(at).into_iter().take(self.hexagonal_turns.into()))
            .collect()
    }

    /// Whether apgsearch keeps the square in one piece, which it puts at (8, 8).
    pub(super) fn has_no_copies(self) -> bool {
        self.copies == Copies::None
    }
}

pub(super) fn transposed(cells: &[Point]) -> Vec<Point> {
    cells.iter().map(|&[x, y]| [y, x]).collect()
}

/// The part on and above the diagonal, and its mirror image.
fn folded(mut cells: Vec<Point>) -> Vec<Point> {
    cells.retain(|&[x, y]| x >= y);
    [transposed(&cells), cells].concat()
}

impl Default for Symmetry {
    fn default() -> Self {
        C1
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
