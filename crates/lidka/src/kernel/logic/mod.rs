//! What each family of rules does to a cell's planes: the truth tables that it needs circuits for,
//! and how those are joined.

mod generations;
mod history;
mod investigator;
mod small_table;
mod super_states;
mod two_class_table;

use super::circuit::{Circuit, INPUTS, Partial, TRANSPOSED, TURNED_OVER, TruthTable};
use super::gate::{Gate, Node, ZERO};
use super::program::{ONES, Program};
use super::{Cells, MAX_PLANES};
use crate::rule::{CENTRE, HistoryRule, Suffix};
pub(super) use generations::Generations;
pub(super) use small_table::SmallTable;
use std::panic::RefUnwindSafe;
pub(super) use two_class_table::TwoClassTable;

/// A `Batch` holds one, and has these traits.
pub(super) trait RuleLogic: Send + Sync + RefUnwindSafe {
    /// The circuits that [`next`](Self::next) uses, by their places in this list.
    fn functions(&self) -> Vec<Functions>;

    fn next(&self, window: &mut Window) -> Cells;
}

pub(super) fn for_history_rule(rule: &HistoryRule) -> Box<dyn RuleLogic> {
    match rule.suffix {
        Suffix::History => Box::new(history::History(rule.clone())),
        Suffix::Super => Box::new(super_states::Super(rule.clone())),
        Suffix::Investigator => Box::new(investigator::Investigator(rule.clone())),
    }
}

/// The outputs of one circuit.
pub(super) struct Functions {
    pub(super) outputs: Vec<Partial>,
    /// Whether its inputs are the cells of a window, with the first as the highest bit of a row.
    pub(super) is_window: bool,
}

impl Functions {
    fn of_window(lives: impl Fn(usize) -> bool) -> Self {
        let output = Partial { values: TruthTable::from_fn(lives), care: !TruthTable::ZERO };
        Self { outputs: vec![output], is_window: true }
    }

    /// The lowest `outputs` bits of a function of so many bits. Where it is `None`, any will do.
    fn of_bits(inputs: usize, outputs: usize, function: impl Fn(usize) -> Option<u32>) -> Self {
        let results: Vec<_> = (0..1 << inputs).map(function).collect();
        let result = |row: usize| results[row & (results.len() - 1)];
        let care = TruthTable::from_fn(|row| result(row).is_some());
        let values = |bit| TruthTable::from_fn(|row| result(row).unwrap_or(0) >> bit & 1 == 1);
        let outputs = (0..outputs).map(|bit| Partial { values: values(bit), care });
        Self { outputs: outputs.collect(), is_window: false }
    }

    /// For a window in rows or in columns, and for the first and the second of a pair: the places
    /// that a circuit's inputs are best taken from. A circuit shares the most work if its rows are
    /// the engine's lines, and the second window is turned over, but only a symmetry allows that.
    pub(super) fn orientations(&self) -> Orientations {
        let allowed = |places: Places| {
            let has_it = self.is_window && self.outputs.iter().all(|it| it.has_symmetry(places));
            if has_it { places } else { std::array::from_fn(|place| place) }
        };
        let (transposed, turned) = (allowed(TRANSPOSED), allowed(TURNED_OVER));
        let both = turned.map(|place| transposed[place]);
        [[std::array::from_fn(|place| place), turned], [transposed, both]]
    }
}

type Places = [usize; INPUTS];
pub(super) type Orientations = [[Places; 2]; 2];
pub(super) type Circuits = [(Circuit, Orientations)];

/// A word of cells with their neighbours, in a program that is being written.
pub(super) struct Window<'a> {
    pub(super) program: &'a mut Program,
    pub(super) circuits: &'a Circuits,
    /// In reading order.
    pub(super) cells: [Cells; 9],
    /// Whether the engine walks from column to column.
    pub(super) are_columns: bool,
    pub(super) is_second: bool,
}

impl Window<'_> {
    /// The outputs of a circuit. The first input is the lowest bit of a row.
    fn apply(&mut self, circuit: usize, inputs: &[Node]) -> Vec<Node> {
        let Circuit { gates, outputs } = &self.circuits[circuit].0;
        let mut nodes = [&[ZERO], inputs].concat();
        nodes.resize(1 + INPUTS, ZERO);
        for gate in gates {
            let inputs = gate.inputs.map(|input| nodes[input as usize]);
            nodes.push(self.program.gate(Gate { inputs, ..*gate }));
        }
        let output = |&(node, is_inverted): &(Node, bool)| {
            let inputs = [nodes[node as usize], if is_inverted { ONES } else { ZERO }, ZERO];
            self.program.logic(inputs, |value, inversion, _| value ^ inversion)
        };
        outputs.iter().map(output).collect()
    }

    /// The outputs of a circuit for the planes of each cell.
    fn apply_to_each(&mut self, circuit: usize) -> [Vec<Node>; 9] {
        self.cells.map(|cells| self.apply(circuit, &cells))
    }

    /// The outputs of a circuit of a window, given a node for each cell.
    fn apply_to_window(&mut self, circuit: usize, nodes: [Node; 9]) -> Vec<Node> {
        let orientations = &self.circuits[circuit].1;
        let mut places = orientations[usize::from(self.are_columns)][usize::from(self.is_second)];
        places.reverse();
        self.apply(circuit, &places.map(|place| nodes[place]))
    }

    /// Whether `node` is 1 for the cell itself, or for one at the window bits `neighbours`.
    fn any(&mut self, neighbours: usize, node: impl Fn(usize) -> Node) -> Node {
        let counted = |place: usize| {
            let place = if self.are_columns { TRANSPOSED[place] } else { place };
            if place == CENTRE || neighbours >> (8 - place) & 1 == 1 { node(place) } else { ZERO }
        };
        let lines = [0, 3, 6].map(|first| [first, first + 1, first + 2].map(counted));
        let lines = lines.map(|line| self.program.logic(line, |a, b, c| a | b | c));
        self.program.logic(lines, |a, b, c| a | b | c)
    }
}

/// These planes, and 0 for the rest.
fn planes(nodes: &[Node]) -> Cells {
    let mut cells = [ZERO; MAX_PLANES];
    cells[..nodes.len()].copy_from_slice(nodes);
    cells
}

/// Cuts the number of a row into a state of so many digits, and the bits above that. `None` if the
/// rule has no such state.
fn state_and_bits(row: usize, digits: usize, states: u16) -> Option<(u8, usize)> {
    let state = row % (1 << digits);
    (state < states.into()).then_some((state as u8, row >> digits))
}
