//! Rules and grids: plain data, and the notations that spell them.
//!
//! Each notation has a file that parses it into a [`Family`] and spells it back. The canonical
//! name is computed from the family, so all spellings of a rule give equal values.

mod birth_survival;
mod cursor;
mod empty_space;
mod family;
mod golly_folders;
mod held;
mod hensel;
mod history;
mod lookup;
mod map;
mod names;
mod range;
mod table;
#[cfg(test)]
mod tests;
mod topology;
mod unsupported;
mod von_neumann;
mod wolfram;

use std::any::Any;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::{Arc, Mutex};

use cursor::Cursor;
use family::Family;
pub(crate) use family::{Tiling, WindowTable};
pub(crate) use held::HeldRuleFiles;
pub(crate) use history::{HistoryRule, Suffix};
#[cfg(feature = "internal")]
pub(crate) use lookup::missing_rule;
pub(crate) use lookup::{MAX_RULE_FILE_BYTES, file_stem};
pub(crate) use range::{Neighbourhood, RangeRule};
#[cfg(test)]
pub(crate) use table::tests as table_samples;
pub(crate) use table::{CENTRE, Graph, Matcher, Place, TableRule};
use table::{RuleFile, StateStyles};
pub use topology::{Edges, Topology};

use crate::parallel::lock;
use crate::{Error, Result};

/// How a cell's next state follows from its neighbours. It prints in one canonical form.
///
/// ```
/// let rule: lidka::Rule = "23/36".parse()?;
/// assert_eq!(rule.to_string(), "B36/S23");
/// # Ok::<(), lidka::Error>(())
/// ```
#[derive(Clone)]
pub struct Rule(Arc<Definition>);

#[derive(Clone)]
struct Definition {
    name: String,
    family: Family,
    /// Golly raises shorter sides of a grid to this. It is 0 except for Larger than Life.
    min_grid_side: u64,
    tiling: Tiling,
    styles: StateStyles,
    table: Option<(String, TableSource)>,
    /// See [`Rule::remembered`].
    remembered: Arc<Mutex<Vec<Box<dyn Any + Send>>>>,
}

/// Where the text of a table came from.
#[derive(Clone, Copy, PartialEq)]
enum TableSource {
    /// The rule's name led to it, and will do so again.
    Name,
    /// It was handed over as text, of which there may be no other copy.
    Text,
}

impl Definition {
    fn new(name: String, family: Family) -> Self {
        let (tiling, styles) = (Tiling::Square, StateStyles::default());
        Self {
            name,
            family,
            min_grid_side: 0,
            tiling,
            styles,
            table: None,
            remembered: Arc::default(),
        }
    }
}

impl Rule {
    pub(crate) fn from_window(table: WindowTable, states: u16) -> Self {
        let name = birth_survival::spell(&table, states)
            .or_else(|| wolfram::spell(&table, states))
            .unwrap_or_else(|| map::spell(&table, states));
        let definition = Definition::new(name, Family::Window { table, states });
        Self(Arc::new(Definition { tiling: table.tiling(), ..definition }))
    }

    fn from_range(rule: RangeRule) -> Self {
        let (name, min_grid_side, tiling) = (rule.spell(), 2 * rule.reach() as u64, rule.tiling());
        let window = rule.as_window().map(|table| Family::Window { table, states: rule.states });
        let definition = Definition::new(name, window.unwrap_or(Family::Range(rule)));
        Self(Arc::new(Definition { min_grid_side, tiling, ..definition }))
    }

    fn from_history(rule: HistoryRule) -> Self {
        let is_hexagonal = rule.neighbours == WindowTable::HEXAGONAL;
        let has_table = rule == HistoryRule::life_history();
        Self(Arc::new(Definition {
            tiling: if is_hexagonal { Tiling::Hexagonal } else { Tiling::Square },
            styles: rule.styles(),
            table: has_table.then(|| (history::LIFE_HISTORY_TABLE.to_owned(), TableSource::Name)),
            ..Definition::new(rule.spell(), Family::History(rule))
        }))
    }

    fn from_notation(mut cursor: Cursor) -> Result<Self> {
        if RangeRule::is_spelled_at(cursor.clone()) {
            return RangeRule::parse(cursor).map(Self::from_range);
        }
        let start = cursor.clone();
        if cursor.eat("W") {
            return Ok(Self::from_window(wolfram::parse(cursor)?, 2));
        }
        let suffix = Suffix::strip(&mut cursor);
        let base @ (table, states, _) = if cursor.eat("MAP") {
            map::parse(cursor, suffix.is_some())?
        } else {
            birth_survival::parse(cursor)?
        };
        if let Some(suffix) = suffix {
            return HistoryRule::new(base, suffix, &start).map(Self::from_history);
        } else if states > 2 && table.get(0) {
            return Err(start.error("a Generations rule cannot have B0"));
        }
        Ok(Self::from_window(table, states))
    }

    /// Reads the text of a Golly `.rule` file that has a `@TABLE` or a `@TREE`. A pattern under
    /// such a rule is written as RLE with that text after it.
    pub fn from_table(text: &str) -> Result<Self> {
        Self::from_file(RuleFile::parse(text)?, text, TableSource::Text)
    }

    /// The same under a name of its own, as a rule has that was found by its file's name.
    pub(crate) fn from_named_table(name: &str, text: &str) -> Result<Self> {
        let file = RuleFile { name: crate::error::printable(name), ..RuleFile::parse(text)? };
        Self::from_file(file, text, TableSource::Text)
    }

    fn from_file(file: RuleFile, text: &str, source: TableSource) -> Result<Self> {
        let family =
            file.family.ok_or_else(|| Error::invalid("the rule has no @TABLE or @TREE"))?;
        let life_history = history::LIFE_HISTORY_TABLE.split("@COLORS").next();
        let is_life_history = text.split("@COLORS").next() == life_history;
        let family =
            if is_life_history { Family::History(HistoryRule::life_history()) } else { family };
        let (tiling, styles, table) = (file.tiling, file.styles, Some((text.to_owned(), source)));
        Ok(Self(Arc::new(Definition {
            tiling,
            styles,
            table,
            ..Definition::new(file.name, family)
        })))
    }

    /// What `make` gave when this rule, or a clone of it, was first asked for `key`. A search
    /// starts a universe for each of many soups, and must not compile the rule for each.
    pub(crate) fn remembered<K, T>(&self, key: K, make: impl FnOnce() -> T) -> T
    where
        K: Any + PartialEq + Send,
        T: Any + Clone + Send,
    {
        let mut entries = lock(&self.0.remembered);
        let mut known = entries.iter().filter_map(|entry| entry.downcast_ref::<(K, T)>());
        if let Some((_, value)) = known.find(|entry| entry.0 == key) {
            return value.clone();
        }
        let value = make();
        entries.push(Box::new((key, value.clone())));
        value
    }

    fn with_styles(mut self, styles: StateStyles) -> Self {
        Arc::make_mut(&mut self.0).styles.extend(styles);
        self
    }

    /// Reads a rule and its grid, such as `B3/S23:T64,64`.
    ///
    /// A name is looked for as `NAME.rule` in each of `rule_dirs`, then among the built-in rules,
    /// then in the folders of an installed Golly.
    pub fn parse_with_grid(text: &str, rule_dirs: &[PathBuf]) -> Result<(Self, Topology)> {
        Self::find_with_grid(text, &HeldRuleFiles::default(), rule_dirs)
    }

    /// As [`parse_with_grid`](Self::parse_with_grid), with `held` looked at before any folder.
    pub(crate) fn find_with_grid(
        text: &str,
        held: &HeldRuleFiles,
        rule_dirs: &[PathBuf],
    ) -> Result<(Self, Topology)> {
        let colon = text.find(':').unwrap_or(text.len());
        let rule = lookup::find(Cursor::new(text, 0, colon), held, Some(rule_dirs))?;
        let topology = Topology::parse(Cursor::new(text, text.len().min(colon + 1), text.len()))?;
        let topology = match rule.0.min_grid_side {
            0 => topology,
            length => topology.with_sides_at_least(length),
        };
        Ok((rule, topology))
    }

    /// The rule as [`parse_with_grid`](Self::parse_with_grid) takes it, and as every report gives
    /// it. A [board](Topology::board) takes its size from its cells, and so adds no suffix.
    pub fn to_string_with_grid(&self, topology: &Topology) -> String {
        if topology.is_board() { self.to_string() } else { format!("{self}{topology}") }
    }

    /// The rule and its grid for the header of a pattern file, spelled so that Golly runs it.
    pub(crate) fn to_string_for_golly(&self, topology: &Topology) -> String {
        let name = match self.family() {
            // Golly miscounts the middle cell of a live background under M1.
            Family::Range(rule) if self.background_is_live_on(topology, true) => {
                rule.spell_as_hrot()
            }
            Family::Window { table, states } if self.has_hexagonal_letters() => {
                map::spell_on(table, *states, false, WindowTable::HEXAGONAL)
            }
            Family::History(rule) if self.has_hexagonal_letters() => rule.spell_as_map(),
            _ => self.to_string(),
        };
        format!("{name}{topology}")
    }

    /// Whether its name is that of an isotropic hexagonal rule, which Golly cannot read.
    fn has_hexagonal_letters(&self) -> bool {
        match self.family() {
            _ if self.0.table.is_some() || self.is_larger_than_life() => false,
            Family::Window { table, .. } => birth_survival::has_hexagonal_letters(table),
            Family::History(rule) => rule.has_hexagonal_letters(),
            _ => false,
        }
    }

    /// The number of states, from 2 to 256.
    #[inline]
    pub fn states(&self) -> u16 {
        match self.family() {
            Family::Window { states, .. } => *states,
            Family::Range(rule) => rule.states,
            Family::Table(rule) => rule.states(),
            Family::History(rule) => rule.suffix.states(),
        }
    }

    /// The red, green and blue that the rule itself gives to `state`, as in a `@COLORS` section.
    pub(crate) fn color(&self, state: u8) -> Option<[u8; 3]> {
        self.0.styles.color(state, self.states())
    }

    /// What the rule calls `state`, as in a `@NAMES` section.
    #[cfg(feature = "internal")]
    pub(crate) fn state_name(&self, state: u8) -> Option<&str> {
        self.0.styles.name(state)
    }

    pub(crate) fn is_hexagonal(&self) -> bool {
        self.0.tiling == Tiling::Hexagonal
    }

    /// Whether the cells are triangles. A move by an odd number of cells, counted along both axes,
    /// then turns them over and changes how they evolve.
    pub(crate) fn is_triangular(&self) -> bool {
        self.0.tiling == Tiling::Triangular
    }

    /// The text of the `.rule` file that defines this rule, if one does.
    pub fn table_text(&self) -> Option<&str> {
        self.0.table.as_ref().map(|(text, _)| text.as_str())
    }

    /// That text, if the rule's name does not lead to it, so that a file must carry it.
    pub(crate) fn embedded_table(&self) -> Option<&str> {
        self.table_text().filter(|_| matches!(self.0.table, Some((_, TableSource::Text))))
    }

    /// Whether Golly runs it as Larger than Life, even if its range is 1.
    pub(crate) fn is_larger_than_life(&self) -> bool {
        self.0.min_grid_side > 0
    }

    fn family(&self) -> &Family {
        &self.0.family
    }

    /// The 512 outcomes of a rule that looks at which of 3×3 cells are in state 1.
    pub(crate) fn window_table(&self) -> Option<&WindowTable> {
        if let Family::Window { table, .. } = self.family() { Some(table) } else { None }
    }

    /// The least and the greatest isotropic rule that agree with this one on the `used` windows.
    pub(crate) fn isotropic_range(&self, used: &WindowTable) -> Option<[Self; 2]> {
        let tables = birth_survival::isotropic_range(self.window_table()?, used)?;
        Some(tables.map(|table| Self::from_window(table, self.states())))
    }

    /// The definition of a Larger than Life rule that has no [window table](Self::window_table).
    pub(crate) fn range_rule(&self) -> Option<&RangeRule> {
        if let Family::Range(rule) = self.family() { Some(rule) } else { None }
    }

    /// The definition of a `.rule` file that has no [window table](Self::window_table).
    pub(crate) fn table_rule(&self) -> Option<&TableRule> {
        if let Family::Table(rule) = self.family() { Some(rule) } else { None }
    }

    pub(crate) fn history_rule(&self) -> Option<&HistoryRule> {
        if let Family::History(rule) = self.family() { Some(rule) } else { None }
    }

    /// Whether it is a History or Super rule, whose odd states are live and whose others are marks.
    pub(crate) fn has_marks(&self) -> bool {
        self.history_rule().is_some_and(|rule| rule.suffix != Suffix::Investigator)
    }

    /// Whether it steps cells as B3/S23 does, under whatever name.
    pub(crate) fn is_life(&self) -> bool {
        self.family() == Self::default().family()
    }

    pub(crate) fn is_two_state_3x3(&self) -> bool {
        matches!(self.family(), Family::Window { states: 2, .. })
    }

    /// Whether the states above 1 are those of a dying cell, as in Generations.
    pub(crate) fn has_dying_states(&self) -> bool {
        matches!(self.family(), Family::Window { .. } | Family::Range(_)) && self.states() > 2
    }

    /// How many cells away a neighbour can be.
    pub fn reach(&self) -> usize {
        self.range_rule().map_or(1, RangeRule::reach)
    }

    /// Whether reading `topology` as this rule's suffix would lengthen a side.
    pub(crate) fn enlarges(&self, topology: &Topology) -> bool {
        topology.width().min(topology.height()).is_some_and(|side| side < self.0.min_grid_side)
    }

    /// Refuses a grid on which this rule has no meaning.
    pub(crate) fn check_grid(&self, topology: &Topology) -> Result<()> {
        if self.fills_empty_space_on(topology) && topology.area().is_none() {
            return Err(Error::invalid(format!(
                "the rule {self} brings empty space to life, so it needs a finite grid, \
                 such as {self}:T256,256"
            )));
        }
        if (self.reach() > 1 || self.is_triangular()) && topology.edges().is_none() {
            return Err(Error::invalid(format!(
                "Larger than Life runs on a plane or an unshifted torus, not on {topology}"
            )));
        }
        Ok(())
    }
}

impl PartialEq for Rule {
    /// Colours and the wording of a `.rule` file make no difference.
    fn eq(&self, other: &Self) -> bool {
        self.0.name == other.0.name && self.0.family == other.0.family
    }
}

impl Eq for Rule {}

impl Default for Rule {
    /// Conway's Life, B3/S23.
    fn default() -> Self {
        let family = Family::Window { table: WindowTable::life(), states: 2 };
        Self(Arc::new(Definition::new("B3/S23".to_owned(), family)))
    }
}

impl FromStr for Rule {
    type Err = Error;

    /// Reads a rule with no grid. It opens no file: see [`Rule::parse_with_grid`].
    fn from_str(text: &str) -> Result<Self> {
        if let Some(colon) = text.find(':') {
            return Err(Cursor::new(text, colon, text.len()).error("a grid is not allowed here"));
        }
        lookup::find(Cursor::new(text, 0, text.len()), &HeldRuleFiles::default(), None)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.name)
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rule").field(&self.0.name).finish()
    }
}
