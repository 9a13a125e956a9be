//! Golly's `.rule` files.
//!
//! A file has sections. The first `@TABLE` or `@TREE` defines the rule, and `@COLORS` and
//! `@NAMES` describe its states. A table or a tree becomes a [`Graph`] that reads one cell of the
//! neighbourhood at each level. A table whose graph would be too large keeps its transitions in a
//! [`Matcher`] instead.

mod compile;
mod graph;
mod matcher;
mod state_set;
mod styles;
mod symmetry;
mod transitions;
mod tree;

use std::ops::RangeInclusive;
use std::sync::Arc;

pub(crate) use graph::Graph;
pub(crate) use matcher::Matcher;
pub(super) use styles::StateStyles;

use super::cursor::excerpt;
use super::{Family, Tiling, WindowTable};
use crate::{Error, Result};

const MAX_NAME_BYTES: usize = 200;

/// A cell of the 3×3 window, numbered in reading order.
pub(crate) type Place = usize;

const NW: Place = 0;
const N: Place = 1;
const NE: Place = 2;
const W: Place = 3;
pub(crate) const CENTRE: Place = 4;
const E: Place = 5;
const SW: Place = 6;
const S: Place = 7;
const SE: Place = 8;

/// A rule from a `.rule` file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum TableRule {
    Graph(Arc<Graph>),
    Matcher(Arc<Matcher>),
}

impl TableRule {
    pub(crate) fn states(&self) -> u16 {
        match self {
            Self::Graph(graph) => graph.states as u16,
            Self::Matcher(matcher) => matcher.states() as u16,
        }
    }

    /// The next state of the middle cell of `window`, all of whose states must be the rule's.
    pub(crate) fn next(&self, window: &[u8; 9]) -> u8 {
        match self {
            Self::Graph(graph) => graph.next(window),
            Self::Matcher(matcher) => matcher.next(window),
        }
    }

    /// Gives a table that amounts to a two-state or Generations rule to the much faster bit
    /// kernels. Not with B0, which those emulate by inverting the cells.
    fn into_family(self) -> Family {
        let states = self.states();
        let is_window =
            states == 2 || matches!(&self, Self::Graph(graph) if graph.is_generations());
        if !is_window || self.next(&[0; 9]) != 0 {
            return Family::Table(self);
        }
        let cells = |window: usize| std::array::from_fn(|place| (window >> (8 - place) & 1) as u8);
        Family::Window {
            table: WindowTable::from_fn(|window| self.next(&cells(window)) == 1),
            states,
        }
    }
}

/// A line of a section, with neither comment nor surrounding blanks. It is never empty.
#[derive(Clone, Copy)]
struct SectionLine<'a> {
    number: u64,
    text: &'a str,
    /// For a state's name, in which `#` is a character like any other.
    with_comment: &'a str,
}

impl SectionLine<'_> {
    fn error(&self, cause: impl Into<String>) -> Error {
        Error::invalid(cause).at_line(self.number)
    }

    /// Reads `word`, which is part of this line, as a number in `allowed`.
    fn number(&self, word: &str, what: &str, allowed: RangeInclusive<usize>) -> Result<usize> {
        word.parse().ok().filter(|number| allowed.contains(number)).ok_or_else(|| {
            let (low, high) = allowed.into_inner();
            self.error(format!("{what} must be from {low} to {high}, not '{}'", excerpt(word)))
        })
    }
}

/// A section's heading and its lines.
struct Section<'a> {
    heading: SectionLine<'a>,
    lines: Vec<SectionLine<'a>>,
}

fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections: Vec<Section> = Vec::new();
    let text = text.trim_start_matches('\u{feff}');
    for (line, number) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
        let text = line.split('#').next().unwrap_or("").trim();
        let line = SectionLine { number, text, with_comment: line.trim() };
        if line.text.starts_with('@') {
            sections.push(Section { heading: line, lines: Vec::new() });
        } else if let Some(section) = sections.last_mut().filter(|_| !line.text.is_empty()) {
            section.lines.push(line);
        }
    }
    sections
}

/// Whether `name` can be the stem of a rule file. Names come from pattern files, so nothing that
/// could lead out of a folder passes.
pub(super) fn is_file_name(name: &str) -> bool {
    let is_allowed =
        |character: char| character.is_alphanumeric() || "-_.+'&()~!".contains(character);
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && !name.starts_with('.')
        && name.chars().all(is_allowed)
}

/// What a `.rule` file holds.
pub(super) struct RuleFile {
    pub(super) name: String,
    /// `None` if the file only has colours or icons.
    pub(super) family: Option<Family>,
    pub(super) tiling: Tiling,
    pub(super) styles: StateStyles,
}

impl RuleFile {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let sections = sections(text);
        let find = |titles: &[&str]| {
            sections.iter().find(|section| {
                let title = section.heading.text.split_whitespace().next().unwrap_or("");
                titles.iter().any(|wanted| wanted.eq_ignore_ascii_case(title))
            })
        };
        let Some(Section { heading, .. }) = find(&["@RULE"]) else {
            return Err(Error::invalid("a rule file starts with @RULE and a name").at_line(1));
        };
        let name = heading.text["@RULE".len()..].split_whitespace().next().unwrap_or("");
        if !is_file_name(name) {
            return Err(heading.error("@RULE needs a name made of letters, digits, '-' and '_'"));
        }
        let mut tiling = Tiling::Square;
        let rule = match find(&["@TABLE", "@TREE"]) {
            Some(section) if section.heading.text.to_ascii_uppercase().starts_with("@TREE") => {
                Some(TableRule::Graph(Arc::new(tree::parse(section)?)))
            }
            Some(section) => {
                let table = transitions::parse(section)?;
                if table.ring.len() == 6 {
                    tiling = Tiling::Hexagonal;
                }
                Some(match compile::graph(&table) {
                    Some(graph) => TableRule::Graph(Arc::new(graph)),
                    None => TableRule::Matcher(Arc::new(Matcher::new(table))),
                })
            }
            None => None,
        };
        let styles = StateStyles::parse(find(&["@COLORS"]), find(&["@NAMES"]));
        Ok(Self { name: name.to_owned(), family: rule.map(TableRule::into_family), tiling, styles })
    }
}

#[cfg(test)]
pub(crate) mod tests;
