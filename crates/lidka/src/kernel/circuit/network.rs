//! A circuit that is being built or changed, with the truth table of each node.
//!
//! Every node is 0 when all inputs are, so no inverter is needed except at an output.

use super::truth_table::{INPUTS, Partial, TruthTable};
use crate::kernel::gate::{Gate, INPUT_TABLES, Node, ZERO, depends_on, formula_length, table_of};

pub(super) const FIRST_GATE: usize = 1 + INPUTS;

/// Costs are in sixths of a gate, so that two or three cells can share one.
pub(super) const GATE_COST: u32 = 6;

/// The rows of a gate's table that must be 1, and those that may be either.
#[derive(Clone, Copy)]
pub(super) struct PartialGate {
    pub(super) set: u8,
    pub(super) free: u8,
}

#[derive(Clone)]
pub(super) struct Network {
    /// By node, each after its inputs. Those before [`FIRST_GATE`] mean nothing.
    pub(super) gates: Vec<Gate>,
    pub(super) tables: Vec<TruthTable>,
    /// The costs of the first nodes, which never change: the inputs, and gates that neighbouring
    /// cells share.
    fixed_costs: Vec<u32>,
    pub(super) outputs: Vec<Node>,
    /// Whether a gate may have three inputs.
    pub(super) is_ternary: bool,
}

impl Network {
    pub(super) fn new(is_ternary: bool) -> Self {
        let inputs = (0..INPUTS).map(TruthTable::input);
        Self {
            gates: vec![Gate { inputs: [ZERO; 3], table: 0 }; FIRST_GATE],
            tables: std::iter::once(TruthTable::ZERO).chain(inputs).collect(),
            fixed_costs: vec![0; FIRST_GATE],
            outputs: Vec::new(),
            is_ternary,
        }
    }

    pub(super) fn fixed(&self) -> usize {
        self.fixed_costs.len()
    }

    /// Fixes the gates that were added since the last call, as ones that so many cells share.
    pub(super) fn share(&mut self, cells: u32) {
        self.fixed_costs.resize(self.gates.len(), GATE_COST / cells);
    }

    /// Adds a gate, whose table is even, or the two-input gates that make it.
    pub(super) fn add(&mut self, gate: Gate) -> Node {
        let gate = Gate::new(gate.inputs, gate.table);
        let is_ternary = self.is_ternary;
        let mut push = |gate: Gate| {
            self.tables.push(TruthTable::of_gate(gate, &self.tables));
            self.gates.push(gate);
            self.gates.len() as Node - 1
        };
        if is_ternary { gate.copied().unwrap_or_else(|| push(gate)) } else { gate.split(&mut push) }
    }

    pub(super) fn logic(&mut self, inputs: [Node; 3], function: fn(u8, u8, u8) -> u8) -> Node {
        self.add(Gate { inputs, table: table_of(function) })
    }

    /// What a gate on `inputs` must do to give `function`. `None` if they do not determine it.
    #[inline(always)]
    pub(super) fn fit(&self, inputs: [Node; 3], function: &Partial) -> Option<PartialGate> {
        let table = |input: usize, row: u8| {
            let table = self.tables[inputs[input] as usize];
            if INPUT_TABLES[input] >> row & 1 == 1 { table } else { !table }
        };
        let (mut set, mut clear) = (0, 0);
        for row in 0..8 {
            let rows = function.care & table(0, row) & table(1, row) & table(2, row);
            set |= u8::from(!(rows & function.values).is_zero()) << row;
            clear |= u8::from(!(rows & !function.values).is_zero()) << row;
        }
        (set & clear == 0).then_some(PartialGate { set, free: !(set | clear) })
    }

    /// Lists the `candidates` that determine `function` together with `a` and `b`.
    #[inline(always)]
    pub(super) fn third_inputs(
        &self,
        [a, b]: [Node; 2],
        function: &Partial,
        candidates: &[Node],
        found: &mut Vec<Node>,
    ) {
        let Partial { values, care } = *function;
        let (a, b) = (self.tables[a as usize], self.tables[b as usize]);
        // Wherever the first two leave the function open, the third must be it or its complement.
        let mut open = [care & a & b, care & a & !b, care & !a & b, care & !a & !b];
        let (mut fullest, mut word) = (0, 0);
        for rows in &mut open {
            if values.is_constant_on(*rows) {
                *rows = TruthTable::ZERO;
            }
            for index in 0..8 {
                let (set, clear) =
                    (rows.0[index] & values.0[index], rows.0[index] & !values.0[index]);
                if set.count_ones() * clear.count_ones() > fullest {
                    (fullest, word) = (set.count_ones() * clear.count_ones(), index);
                }
            }
        }
        found.clear();
        for &node in candidates {
            // One word rules out nearly all.
            let sample = self.tables[node as usize].0[word] ^ values.0[word];
            let mut passes = true;
            for rows in &open {
                passes &= (sample & rows.0[word] == 0) | (!sample & rows.0[word] == 0);
            }
            if passes {
                let difference = self.tables[node as usize] ^ values;
                for &rows in &open {
                    passes &= difference.is_constant_on(rows);
                }
                if passes {
                    found.push(node);
                }
            }
        }
    }

    /// How many gates a table takes.
    #[inline(always)]
    pub(super) fn length(&self, table: u8) -> u8 {
        formula_length(table).min(if self.is_ternary { 1 } else { u8::MAX })
    }

    /// Drops the gates that no output needs, and puts the others in order again.
    #[inline(always)]
    pub(super) fn sweep(&mut self) {
        let mut renamed: Vec<_> = (0..self.fixed() as Node).map(Some).collect();
        renamed.resize(self.gates.len(), None);
        let mut gates = Vec::with_capacity(self.gates.len() + 4);
        gates.extend(&self.gates[..self.fixed()]);
        for output in &mut self.outputs {
            *output = keep(*output, &self.gates, &mut renamed, &mut gates);
        }
        self.tables.truncate(self.fixed());
        for &gate in &gates[self.fixed()..] {
            self.tables.push(TruthTable::of_gate(gate, &self.tables));
        }
        self.gates = gates;
    }

    /// The cost of the gates that the outputs need.
    pub(super) fn cost(&self) -> u32 {
        let mut is_needed = vec![false; self.gates.len()];
        self.outputs.iter().for_each(|&node| is_needed[node as usize] = true);
        let mut cost = 0;
        for node in (FIRST_GATE..self.gates.len()).rev() {
            if is_needed[node] {
                self.gates[node].inputs.iter().for_each(|&input| is_needed[input as usize] = true);
                cost += self.fixed_costs.get(node).unwrap_or(&GATE_COST);
            }
        }
        cost
    }
}

/// Copies a node to `new` after its inputs, and gives its place there.
fn keep(node: Node, old: &[Gate], renamed: &mut [Option<Node>], new: &mut Vec<Gate>) -> Node {
    if let Some(node) = renamed[node as usize] {
        return node;
    }
    let mut gate = old[node as usize];
    for (position, input) in gate.inputs.iter_mut().enumerate() {
        let is_used = depends_on(gate.table, position);
        *input = if is_used { keep(*input, old, renamed, new) } else { ZERO };
    }
    let [a, b, c] = gate.inputs;
    let is_used = |position| depends_on(gate.table, position);
    let has_constant = (0..3).any(|position| is_used(position) && gate.inputs[position] == ZERO);
    if has_constant || a == b || b == c || a == c {
        gate = Gate::new(gate.inputs, gate.table);
    }
    *renamed[node as usize].insert(gate.copied().unwrap_or_else(|| {
        new.push(gate);
        new.len() as Node - 1
    }))
}

impl PartialGate {
    /// Every table that it allows.
    #[inline(always)]
    pub(super) fn tables(self) -> impl Iterator<Item = u8> {
        let fewer = move |&chosen: &u8| chosen.checked_sub(1).map(|less| less & self.free);
        std::iter::successors(Some(self.free), fewer).map(move |chosen| self.set | chosen)
    }
}
