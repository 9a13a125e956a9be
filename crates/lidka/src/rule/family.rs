//! What a rule is, apart from how it is spelled.

use super::{HistoryRule, RangeRule, TableRule};

/// The kinds of rule that need different kernels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Family {
    /// Every rule that looks at which of 3×3 cells are in state 1. More than two states means
    /// Generations. The table is the true one, with B0 as written.
    Window { table: WindowTable, states: u16 },
    /// Larger than Life.
    Range(RangeRule),
    /// A `.rule` file, or one of the von Neumann machines.
    Table(TableRule),
    /// `[R]History`, `[R]Super` and `[R]Investigator`.
    History(HistoryRule),
}

/// The shape of the cells that a rule has in mind. All are stored in rows and columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tiling {
    Square,
    /// The cells to the north-east and south-west do not touch.
    Hexagonal,
    /// The cells point up and down by turns, as the colours of a checkerboard alternate.
    Triangular,
}

/// The next state of a two-state cell for each of the 512 windows of 3×3 cells.
///
/// A window's index has these bits, from high to low: NW N NE W C E SW S SE.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WindowTable([u64; 8]);

impl WindowTable {
    /// The index bit of the cell itself.
    pub(crate) const CENTRE: usize = 1 << 4;
    /// The index bits of all eight neighbours.
    pub(crate) const MOORE: usize = 0b111_101_111;
    /// The index bits of all neighbours but NE and SW.
    pub(crate) const HEXAGONAL: usize = 0b110_101_011;
    /// The index bits of N, W, E and S.
    pub(crate) const VON_NEUMANN: usize = 0b010_101_010;

    pub(crate) fn from_fn(mut lives: impl FnMut(usize) -> bool) -> Self {
        let mut words = [0; 8];
        for window in 0..512 {
            words[window / 64] |= u64::from(lives(window)) << (window % 64);
        }
        Self(words)
    }

    pub(crate) fn get(&self, window: usize) -> bool {
        self.0[window / 64] >> (window % 64) & 1 == 1
    }

    /// The rule in which `lives(is_live, count)` decides, counting the cells in `neighbours`.
    pub(crate) fn totalistic(neighbours: usize, lives: impl Fn(bool, u32) -> bool) -> Self {
        Self::from_fn(|window| {
            lives(window & Self::CENTRE != 0, (window & neighbours).count_ones())
        })
    }

    pub(crate) fn life() -> Self {
        Self::totalistic(Self::MOORE, |is_live, count| count == 3 || is_live && count == 2)
    }

    /// Hexagonal if just the six neighbours of a hexagon matter.
    pub(super) fn tiling(&self) -> Tiling {
        let matters = |bit: usize| !self.depends_only_on(Self::MOORE & !(1 << bit));
        let is_hexagonal = (0..9).all(|bit| matters(bit) == (Self::HEXAGONAL >> bit & 1 == 1));
        if is_hexagonal { Tiling::Hexagonal } else { Tiling::Square }
    }

    /// Whether only the cell itself and those in `neighbours` matter.
    pub(crate) fn depends_only_on(&self, neighbours: usize) -> bool {
        (0..512).all(|window| self.get(window) == self.get(window & (neighbours | Self::CENTRE)))
    }
}
