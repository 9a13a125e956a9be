//! Reads a `@TABLE` section into a flat list of transitions, of which the first match wins.
//!
//! Bound variables, rotations and reflections are written out. Permutations are not, since eight
//! neighbours have 40,320 of them.

use hashbrown::HashMap;

use super::state_set::StateSet;
use super::symmetry::{TableNeighbourhood, TableSymmetry};
use super::{Place, Section, SectionLine};
use crate::rule::cursor::excerpt;
use crate::{Error, Result};

/// The most transitions, once written out.
const MAX_TRANSITIONS: usize = 1 << 20;
/// The most transitions times states. A matcher takes nine bits for each.
const MAX_TRANSITION_STATES: usize = 1 << 26;

/// An index into [`TransitionTable::sets`].
pub(super) type SetId = u32;
/// The set of all the rule's states.
pub(super) const ANY: SetId = 0;

/// The set of one state.
pub(super) fn only(state: u8) -> SetId {
    1 + SetId::from(state)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Transition {
    pub(super) centre: SetId,
    /// What each place of [`TransitionTable::ring`] must hold, followed by [`ANY`].
    pub(super) neighbours: [SetId; 8],
    /// Whether the neighbours may come in any order.
    pub(super) permutes: bool,
    pub(super) output: u8,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct TransitionTable {
    pub(super) states: usize,
    pub(super) ring: &'static [Place],
    /// No two are equal.
    pub(super) sets: Vec<StateSet>,
    pub(super) transitions: Vec<Transition>,
}

pub(super) fn parse(section: &Section) -> Result<TransitionTable> {
    let (mut states, mut neighbourhood, mut symmetry_line) = (None, None, None);
    let mut lines = section.lines.iter().peekable();
    while let Some((line, (key, value))) =
        lines.peek().and_then(|&line| Some((line, descriptor(line)?)))
    {
        match key.as_str() {
            "n_states" => states = Some(line.number(value, "n_states", 2..=256)?),
            "neighborhood" => neighbourhood = Some(TableNeighbourhood::named(value, line)?),
            "symmetries" => symmetry_line = Some((line, value)),
            _ => return Err(line.error(format!("unknown descriptor '{}'", excerpt(&key)))),
        }
        lines.next();
    }
    let (Some(states), Some(neighbourhood), Some((line, symmetry))) =
        (states, neighbourhood, symmetry_line)
    else {
        let line = lines.next().unwrap_or(&section.heading);
        return Err(line.error("a table starts with n_states, neighborhood and symmetries"));
    };
    let mut parser =
        TableParser::new(states, neighbourhood.ring, neighbourhood.symmetry(symmetry, line)?);
    for line in lines {
        match descriptor(line) {
            Some((key, value)) if key == "symmetries" => {
                parser.set_symmetry(neighbourhood.symmetry(value, line)?)
            }
            Some(_) => return Err(line.error("only symmetries can change within a table")),
            None => parser.read(line)?,
        }
    }
    Ok(parser.table)
}

fn descriptor<'a>(line: &SectionLine<'a>) -> Option<(String, &'a str)> {
    let (key, value) = line.text.split_once(':')?;
    Some((key.trim().to_ascii_lowercase(), value.split_whitespace().next().unwrap_or("")))
}

struct Variable {
    /// In the order written, which decides between bindings that match the same cells.
    states: Vec<u8>,
    set: SetId,
}

/// One column of a written transition.
#[derive(Clone, Copy)]
enum Column {
    State(u8),
    Free(SetId),
    /// An index among the transition's bound variables.
    Bound(usize),
}

struct TableParser<'a> {
    table: TransitionTable,
    set_ids: HashMap<StateSet, SetId>,
    variables: HashMap<&'a str, Variable>,
    images: Vec<Vec<usize>>,
    permutes: bool,
}

impl<'a> TableParser<'a> {
    fn new(states: usize, ring: &'static [Place], symmetry: TableSymmetry) -> Self {
        let mut parser = Self {
            table: TransitionTable { states, ring, sets: Vec::new(), transitions: Vec::new() },
            set_ids: HashMap::new(),
            variables: HashMap::new(),
            images: Vec::new(),
            permutes: false,
        };
        parser.set_symmetry(symmetry);
        parser.intern((0..states).map(|state| state as u8).collect());
        for state in 0..states {
            parser.intern([state as u8].into_iter().collect());
        }
        parser
    }

    fn set_symmetry(&mut self, symmetry: TableSymmetry) {
        self.images = symmetry.images(self.table.ring.len());
        self.permutes = matches!(symmetry, TableSymmetry::Permute);
    }

    fn intern(&mut self, set: StateSet) -> SetId {
        *self.set_ids.entry(set).or_insert_with(|| {
            self.table.sets.push(set);
            self.table.sets.len() as SetId - 1
        })
    }

    fn read(&mut self, line: &SectionLine<'a>) -> Result<()> {
        let (text, columns) = (line.text, self.table.ring.len() + 2);
        let is_variable =
            text.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("var"));
        let separators: &[char] =
            if is_variable { &[' ', '\t', ',', '=', '{', '}'] } else { &[' ', '\t', ','] };
        let mut words: Vec<&str> = text.split(separators).filter(|word| !word.is_empty()).collect();
        if is_variable {
            return self.read_variable(&words[1..], line);
        }
        if self.table.states <= 10
            && let Some(&digits) = words.first()
            && digits.len() >= columns
            && digits.bytes().all(|b| b.is_ascii_digit())
        {
            words = (0..digits.len()).map(|column| &digits[column..=column]).collect();
        }
        // Golly ignores whatever follows the last column, and published tables keep notes there.
        if words.len() < columns {
            let message = format!("a transition needs {columns} entries, not {}", words.len());
            return Err(line.error(message));
        }
        self.read_transition(&words[..columns], line)
    }

    fn state(&self, word: &str, line: &SectionLine) -> Result<u8> {
        if !word.starts_with(|first: char| first.is_ascii_digit()) {
            return Err(line.error(format!("unknown variable '{}'", excerpt(word))));
        }
        Ok(line.number(word, "a state", 0..=self.table.states - 1)? as u8)
    }

    fn read_variable(&mut self, words: &[&'a str], line: &SectionLine) -> Result<()> {
        let Some((name, members)) = words.split_first().filter(|(_, members)| !members.is_empty())
        else {
            return Err(line.error("a variable is written as in var a={0,1}"));
        };
        let (mut states, mut is_listed) = (Vec::new(), [false; 256]);
        let mut add = |state: u8| {
            if !std::mem::replace(&mut is_listed[usize::from(state)], true) {
                states.push(state);
            }
        };
        for member in members {
            match self.variables.get(member) {
                Some(variable) => variable.states.iter().copied().for_each(&mut add),
                None => add(self.state(member, line)?),
            }
        }
        let set = self.intern(states.iter().copied().collect());
        self.variables.insert(name, Variable { states, set });
        Ok(())
    }

    fn read_transition(&mut self, words: &[&str], line: &SectionLine) -> Result<()> {
        // Golly runs through bindings with the alphabetically first variable changing fastest.
        let mut bound: Vec<(&str, &[u8])> = Vec::new();
        let find = |bound: &[(&str, &[u8])], word| {
            bound.binary_search_by(|(name, _)| str::cmp(name, word))
        };
        for (index, &word) in words.iter().enumerate() {
            if let (Some(variable), Err(at)) = (self.variables.get(word), find(&bound, word))
                && words[..index].contains(&word)
            {
                bound.insert(at, (word, &variable.states));
            }
        }
        let column_of = |&word| match (find(&bound, word), self.variables.get(word)) {
            (Ok(index), _) => Ok(Column::Bound(index)),
            (_, Some(Variable { states, .. })) if states.len() == 1 => Ok(Column::State(states[0])),
            (_, Some(variable)) => Ok(Column::Free(variable.set)),
            (_, None) => self.state(word, line).map(Column::State),
        };
        let columns = words.iter().map(column_of).collect::<Result<Vec<Column>>>()?;

        let bindings =
            bound.iter().fold(1_usize, |count, (_, states)| count.saturating_mul(states.len()));
        let most = MAX_TRANSITIONS.min(MAX_TRANSITION_STATES / self.table.states);
        let transitions = &mut self.table.transitions;
        for mut binding in 0..bindings {
            let mut values = [0; 5];
            for (value, (_, states)) in values.iter_mut().zip(&bound) {
                *value = states[binding % states.len()];
                binding /= states.len();
            }
            let set = |column: usize| match columns[column] {
                Column::State(state) => only(state),
                Column::Bound(index) => only(values[index]),
                Column::Free(set) => set,
            };
            let output = match columns[columns.len() - 1] {
                Column::State(state) => state,
                Column::Bound(index) => values[index],
                Column::Free(_) => {
                    return Err(line.error("a variable in the result must also be an input"));
                }
            };
            let first = transitions.len();
            for image in &self.images {
                let neighbours = std::array::from_fn(|place| {
                    image.get(place).map_or(ANY, |written| set(1 + written))
                });
                let transition =
                    Transition { centre: set(0), neighbours, permutes: self.permutes, output };
                if !transitions[first..].contains(&transition) {
                    transitions.push(transition);
                }
            }
            if transitions.len() > most {
                return Err(Error::limit(format!(
                    "the table expands to more than {most} transitions; a variable that is \
                     repeated in a line stands for one state at a time, so give free ones \
                     different names"
                ))
                .at_line(line.number));
            }
        }
        Ok(())
    }
}
