//! Rule tables whose states fall into two *classes* as neighbours, like the heads of WireWorld and
//! all else. Each state of the centre then follows a few two-state rules.

use super::{Functions, RuleLogic, Window, planes, state_and_bits};
use crate::kernel::circuit::{INPUTS, Partial, TruthTable};
use crate::kernel::{Cells, Encoding};
use crate::rule::{CENTRE, Graph, WindowTable};

/// One digit of the next state.
#[derive(Clone, Copy)]
struct Digit {
    /// The two-state rule that gives it, if it depends on the neighbours.
    rule: Option<usize>,
    is_inverted: bool,
}

pub(in crate::kernel) struct TwoClassTable {
    digits: usize,
    /// By state, whether neighbours tell it from state 0.
    is_live: Vec<bool>,
    /// For a centre of each class, functions of the window that do not depend on the centre. Those
    /// in the same place make up one two-state rule.
    rules: [Vec<TruthTable>; 2],
    /// By state.
    next: Vec<Vec<Digit>>,
}

impl TwoClassTable {
    /// `None` if the table has more classes, fills empty space, or has too much for one circuit to
    /// choose from.
    pub(in crate::kernel) fn new(graph: &Graph) -> Option<Self> {
        let around = || graph.levels.iter().filter(|level| level.place != CENTRE);
        let are_alike = |a: usize, b: usize| {
            around().all(|level| level.children.chunks(graph.states).all(|node| node[a] == node[b]))
        };
        let live = (1..graph.states).find(|&state| !are_alike(0, state)).unwrap_or(0);
        let class = |state| [0, live].into_iter().position(|other| are_alike(state, other));
        let is_live = (0..graph.states).map(|state| Some(class(state)? == 1));
        let (is_live, digits) =
            (is_live.collect::<Option<_>>()?, Encoding::digits(graph.states as u16).planes());
        let mut table = Self { digits, is_live, rules: Default::default(), next: Vec::new() };
        for state in 0..graph.states {
            let outcome = |window: usize| {
                let mut cells = std::array::from_fn(|place| (window >> (8 - place) & 1) * live);
                cells[CENTRE] = state;
                graph.next(&cells.map(|state| state as u8))
            };
            let outcomes: Vec<u8> = (0..512).map(outcome).collect();
            let rules = &mut table.rules[usize::from(table.is_live[state])];
            let digit = |digit: usize| {
                let changes =
                    TruthTable::from_fn(|it| (outcomes[it] ^ outcomes[0]) >> digit & 1 == 1);
                let rule = (changes != TruthTable::ZERO).then(|| {
                    rules.iter().position(|&known| known == changes).unwrap_or_else(|| {
                        rules.push(changes);
                        rules.len() - 1
                    })
                });
                Digit { rule, is_inverted: outcomes[0] >> digit & 1 == 1 }
            };
            table.next.push((0..digits).map(digit).collect());
            if digits + table.rule_count() > INPUTS {
                return None;
            }
        }
        (graph.next(&[0; 9]) == 0).then_some(table)
    }

    fn rule_count(&self) -> usize {
        self.rules[0].len().max(self.rules[1].len())
    }

    fn rule(&self, index: usize) -> Partial {
        let [dead, live] = self.rules.each_ref().map(|rules| rules.get(index).copied());
        let is_live = TruthTable::input(WindowTable::CENTRE.ilog2() as usize);
        let values = |rule: Option<TruthTable>| rule.or(dead).or(live).unwrap_or(TruthTable::ZERO);
        let care = |rule: Option<TruthTable>, rows| rule.map_or(TruthTable::ZERO, |_| rows);
        Partial {
            values: values(dead) & !is_live | values(live) & is_live,
            care: care(dead, !is_live) | care(live, is_live),
        }
    }
}

const CLASS: usize = 0;
const RULES: usize = 1;
/// Takes the state, and the outcome of each two-state rule.
const NEXT_STATE: usize = 2;

impl RuleLogic for TwoClassTable {
    fn functions(&self) -> Vec<Functions> {
        let state = |row| state_and_bits(row, self.digits, self.next.len() as u16);
        let is_live = |(state, _): (u8, usize)| self.is_live[usize::from(state)].into();
        let next = |(state, outcomes): (u8, usize)| {
            let value = |digit: &Digit| {
                digit.rule.is_some_and(|rule| outcomes >> rule & 1 == 1) != digit.is_inverted
            };
            let digits = self.next[usize::from(state)].iter().rev();
            digits.fold(0, |next, digit| next << 1 | u32::from(value(digit)))
        };
        let (digits, rules) = (self.digits, self.rule_count());
        vec![
            Functions::of_bits(digits, 1, |row| state(row).map(is_live)),
            Functions { outputs: (0..rules).map(|it| self.rule(it)).collect(), is_window: true },
            Functions::of_bits(digits + rules, digits, |row| state(row).map(next)),
        ]
    }

    fn next(&self, window: &mut Window) -> Cells {
        let classes = window.apply_to_each(CLASS).map(|class| class[0]);
        let outcomes = window.apply_to_window(RULES, classes);
        let inputs = [&window.cells[CENTRE][..self.digits], &outcomes].concat();
        planes(&window.apply(NEXT_STATE, &inputs))
    }
}
