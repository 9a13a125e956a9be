//! Golly's `[R]History`, `[R]Super` and `[R]Investigator`: a two-state 3×3 rule, the *base*, with
//! more states that mark cells or act on their neighbours. The kernel says what each state does.

use super::cursor::Cursor;
use super::table::StateStyles;
use super::{Rule, Topology, WindowTable, birth_survival, map};
use crate::Result;

/// LifeHistory as a rule file, for programs that ask for one. Pickles hold this text too.
pub(super) const LIFE_HISTORY_TABLE: &str = include_str!("builtin/LifeHistory.rule");

/// Which states are added to the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Suffix {
    History,
    Super,
    Investigator,
}

impl Suffix {
    /// Takes the suffix off the end of `cursor`, if it has one.
    pub(super) fn strip(cursor: &mut Cursor) -> Option<Self> {
        [Self::History, Self::Super, Self::Investigator]
            .into_iter()
            .find(|suffix| cursor.eat_last(suffix.word()))
    }

    fn word(self) -> &'static str {
        match self {
            Self::History => "History",
            Self::Super => "Super",
            Self::Investigator => "Investigator",
        }
    }

    pub(crate) fn states(self) -> u16 {
        self.styles().len() as u16
    }

    /// Each state's colour in Golly, and its name.
    fn styles(self) -> &'static [(u32, &'static str)] {
        match self {
            Self::History => HISTORY_STYLES,
            Self::Super => SUPER_STYLES,
            Self::Investigator => INVESTIGATOR_STYLES,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HistoryRule {
    /// As it is written. See [`lives`](Self::lives).
    base: WindowTable,
    /// The window bits of the cells that a state can act on, even if the base ignores some.
    pub(crate) neighbours: usize,
    pub(crate) suffix: Suffix,
}

impl HistoryRule {
    /// Under History and Super, this state never changes, and kills the live cells beside it.
    pub(crate) const BOUNDARY: u8 = 6;

    /// An error is placed at `start`.
    pub(super) fn new(
        (base, states, neighbours): (WindowTable, u16, usize),
        suffix: Suffix,
        start: &Cursor,
    ) -> Result<Self> {
        let word = suffix.word();
        if states > 2 {
            Err(start.error(format!("only a rule with two states can end in {word}")))
        } else if base.get(0) && !base.get(511) {
            let most = neighbours.count_ones();
            Err(start.error(format!("a rule that ends in {word} can have B0 only with S{most}")))
        } else {
            Ok(Self { base, neighbours, suffix })
        }
    }

    pub(super) fn life_history() -> Self {
        Self { base: WindowTable::life(), neighbours: WindowTable::MOORE, suffix: Suffix::History }
    }

    /// Whether the base keeps or makes a cell live. Under B0 the background is always live, and the
    /// cells that count as live are those that differ from it.
    pub(crate) fn lives(&self, window: usize) -> bool {
        let is_inverted = self.base.get(0);
        self.base.get(if is_inverted { window ^ 511 } else { window }) != is_inverted
    }

    /// The two-state rule that the live cells follow on `topology`. A board holds true states, so
    /// under B0 its rule is the one that the cells which differ from the background follow.
    pub(crate) fn base_on(&self, topology: &Topology) -> Rule {
        let relative = WindowTable::from_fn(|window| self.lives(window));
        Rule::from_window(if topology.is_board() { relative } else { self.base }, 2)
    }

    /// Whether a cell in this state is a live one of the base rule.
    pub(crate) fn is_live(&self, state: u8) -> bool {
        if self.suffix == Suffix::Investigator { state == 1 } else { state % 2 == 1 }
    }

    /// Whether a cell in this state makes the live cells evolve otherwise than under the base.
    pub(crate) fn acts_on_others(&self, state: u8) -> bool {
        if self.suffix == Suffix::Investigator { state > 1 } else { state == Self::BOUNDARY }
    }

    pub(super) fn styles(&self) -> StateStyles {
        StateStyles::built_in(self.suffix.styles().iter().copied())
    }

    /// The canonical spelling.
    pub(super) fn spell(&self) -> String {
        let base = match birth_survival::spell_on(&self.base, 2, self.neighbours) {
            Some(base) if base == "B3/S23" => "Life".to_owned(),
            Some(base) => base,
            None => return self.spell_as_map(),
        };
        base + self.suffix.word()
    }

    pub(super) fn spell_as_map(&self) -> String {
        map::spell_on(&self.base, 2, true, self.neighbours) + self.suffix.word()
    }

    pub(super) fn has_hexagonal_letters(&self) -> bool {
        self.neighbours == WindowTable::HEXAGONAL
            && birth_survival::has_hexagonal_letters(&self.base)
    }
}

const HISTORY_STYLES: &[(u32, &str)] = &[
    (0x303030, "off"),
    (0x00ff00, "on"),
    (0x000080, "history"),
    (0xd8ffd8, "marked on"),
    (0xff0000, "marked off"),
    (0xffff00, "start on"),
    (0x606060, "boundary"),
];

const SUPER_STYLES: &[(u32, &str)] = &[
    (0x303030, "off"),
    (0x00ff00, "on, trail 1"),
    (0x0000a0, "trail 1"),
    (0xffd8ff, "marked on"),
    (0xff0000, "marked off"),
    (0xffff00, "start on"),
    (0x606060, "boundary"),
    (0xff69b4, "no-trail boundary on"),
    (0x800080, "no-trail boundary off"),
    (0x00bfff, "on, trail 2"),
    (0x004080, "trail 2"),
    (0x40e0d0, "on, trail 3"),
    (0x008040, "trail 3"),
    (0xffffff, "on, no trail 1"),
    (0xff6347, "vanishing label"),
    (0xfa8072, "on, no trail 2"),
    (0xdb7093, "removable label"),
    (0xffa500, "on, no trail 3"),
    (0xf5deb3, "cyclable label 1"),
    (0x00ffff, "on, no trail 4"),
    (0xc0c0c0, "cyclable label 2"),
    (0xc0ff80, "on, no trail 5"),
    (0xffb6c1, "cyclable label 3"),
    (0x00ff7f, "on, no trail 6"),
    (0x010101, "hidden label"),
    (0xff007f, "on, no trail 7"),
];

const INVESTIGATOR_STYLES: &[(u32, &str)] = &[
    (0x000000, "off"),
    (0x00ec5b, "on"),
    (0x00c0fe, "killer on"),
    (0xfe0000, "killer off"),
    (0xfefefe, "eternal on"),
    (0x4b4b4b, "eternal off"),
    (0xef29fe, "p2 killer on"),
    (0x400080, "p2 killer off"),
    (0xfee600, "egg on"),
    (0x968000, "egg off"),
    (0x82c800, "p2 on"),
    (0x007828, "p2 off"),
    (0xfe8c00, "p2 egg on"),
    (0x8c4600, "p2 egg off"),
    (0x0000fe, "inverter"),
    (0xc0c0c0, "catalyst"),
    (0x808080, "catalyst killer"),
    (0xfe708c, "on for births"),
    (0xae00a8, "off for births"),
    (0x00987f, "p2 on for births"),
    (0x00493b, "p2 off for births"),
];
