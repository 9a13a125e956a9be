//! Rules and grids: plain data, and the notations that spell them.
//!
//! Each notation has a file that parses it into a [`Family`] and spells it back. The canonical
//! name is computed from the family, so all spellings of a rule give equal values.

mod birth_survival;
mod cursor;
mod family;
mod held;
mod hensel;
mod lookup;
mod map;
mod names;
mod range;
mod table;
#[cfg(test)]
mod tests;
mod topology;
mod wolfram;

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use cursor::Cursor;
use family::Family;
pub(crate) use family::WindowTable;
pub(crate) use held::HeldRuleFiles;
pub(crate) use lookup::MAX_RULE_FILE_BYTES;
#[cfg(feature = "internal")]
pub(crate) use lookup::missing_rule;
pub(crate) use range::{Neighbourhood, RangeRule};
#[cfg(test)]
pub(crate) use table::tests as table_samples;
pub(crate) use table::{Graph, Matcher, Place, TableRule};
use table::{RuleColors, RuleFile};
pub use topology::{Edges, Topology};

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
    colors: RuleColors,
    table: Option<(String, TableSource)>,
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
        Self { name, family, min_grid_side: 0, colors: RuleColors::default(), table: None }
    }
}

impl Rule {
    fn new(name: String, family: Family) -> Self {
        Self(Arc::new(Definition::new(name, family)))
    }

    fn from_window(table: WindowTable, states: u16) -> Self {
        let name = birth_survival::spell(&table, states)
            .or_else(|| wolfram::spell(&table, states))
            .unwrap_or_else(|| map::spell(&table, states));
        Self::new(name, Family::Window { table, states })
    }

    fn from_notation(mut cursor: Cursor) -> Result<Self> {
        if RangeRule::is_spelled_at(cursor.clone()) {
            let rule = RangeRule::parse(cursor)?;
            let window =
                rule.as_window().map(|table| Family::Window { table, states: rule.states });
            let (name, min_grid_side) = (rule.to_string(), 2 * rule.range as u64);
            let definition = Definition::new(name, window.unwrap_or(Family::Range(rule)));
            return Ok(Self(Arc::new(Definition { min_grid_side, ..definition })));
        }
        let start = cursor.clone();
        let (table, states) = if cursor.eat("MAP") {
            map::parse(cursor)?
        } else if cursor.eat("W") {
            (wolfram::parse(cursor)?, 2)
        } else {
            birth_survival::parse(cursor)?
        };
        if states > 2 && table.get(0) {
            return Err(start.error("a Generations rule cannot have B0"));
        }
        Ok(Self::from_window(table, states))
    }

    /// Reads the text of a Golly `.rule` file that has a `@TABLE` or a `@TREE`. A pattern under
    /// such a rule is written as RLE with that text after it.
    pub fn from_table(text: &str) -> Result<Self> {
        Self::from_file(RuleFile::parse(text)?, text, TableSource::Text)
    }

    fn from_file(file: RuleFile, text: &str, source: TableSource) -> Result<Self> {
        let family =
            file.family.ok_or_else(|| Error::invalid("the rule has no @TABLE or @TREE"))?;
        let (colors, table) = (file.colors, Some((text.to_owned(), source)));
        Ok(Self(Arc::new(Definition { colors, table, ..Definition::new(file.name, family) })))
    }

    fn with_colors(mut self, colors: RuleColors) -> Self {
        Arc::make_mut(&mut self.0).colors = colors;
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

    /// The number of states, from 2 to 256.
    #[inline]
    pub fn states(&self) -> u16 {
        match self.family() {
            Family::Window { states, .. } => *states,
            Family::Range(rule) => rule.states,
            Family::Table(rule) => rule.states(),
        }
    }

    /// The red, green and blue that the rule's `@COLORS` section gives to `state`.
    pub(crate) fn color(&self, state: u8) -> Option<[u8; 3]> {
        self.0.colors.get(state, self.states())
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

    /// The definition of a Larger than Life rule that has no [window table](Self::window_table).
    pub(crate) fn range_rule(&self) -> Option<&RangeRule> {
        if let Family::Range(rule) = self.family() { Some(rule) } else { None }
    }

    /// The definition of a `.rule` file that has no [window table](Self::window_table).
    pub(crate) fn table_rule(&self) -> Option<&TableRule> {
        if let Family::Table(rule) = self.family() { Some(rule) } else { None }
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
        self.table_rule().is_none() && self.states() > 2
    }

    /// How many cells away a neighbour can be.
    pub fn reach(&self) -> usize {
        match self.family() {
            Family::Range(rule) => rule.range,
            Family::Window { .. } | Family::Table(_) => 1,
        }
    }

    /// Whether, under Golly's convention for B0, stored cells are the inverse of true ones.
    pub(crate) fn background_is_live(&self, generation_is_odd: bool) -> bool {
        self.window_table()
            .is_some_and(|table| table.get(0) && (generation_is_odd || table.get(511)))
    }

    /// Whether empty space comes alive on this grid. A board holds true states, so there it also
    /// does under B0.
    pub(crate) fn fills_empty_space_on(&self, topology: &Topology) -> bool {
        self.fills_empty_space() || topology.is_board() && self.background_is_live(true)
    }

    /// Whether a dead cell with no live neighbours is born, and Golly's convention for B0 does not
    /// apply. Such a rule holds true states, and every cell of its grid must be computed.
    pub(crate) fn fills_empty_space(&self) -> bool {
        match self.family() {
            Family::Window { .. } => false,
            Family::Range(rule) => rule.has_b0(),
            Family::Table(rule) => rule.next(&[0; 9]) != 0,
        }
    }

    /// Whether reading `topology` as this rule's suffix would lengthen a side.
    pub(crate) fn enlarges(&self, topology: &Topology) -> bool {
        topology.width().min(topology.height()).is_some_and(|side| side < self.0.min_grid_side)
    }

    /// Refuses a grid on which this rule has no meaning.
    pub(crate) fn check_grid(&self, topology: &Topology) -> Result<()> {
        if self.fills_empty_space() && topology.area().is_none() {
            return Err(Error::invalid(format!(
                "the rule {self} brings empty space to life, so it needs a finite grid, \
                 such as {self}:T256,256"
            )));
        }
        if self.reach() > 1 && topology.edges().is_none() {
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
        let lives = |is_live, count| count == 3 || is_live && count == 2;
        let table = WindowTable::totalistic(WindowTable::MOORE, lives);
        Self::new("B3/S23".to_owned(), Family::Window { table, states: 2 })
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
