//! A first circuit for a function: it is split by one signal after another, as in a decision
//! diagram, and each part reuses any node that agrees with it on the rows that reach it.

use super::network::{Network, PartialGate};
use super::truth_table::{Partial, TruthTable};
use crate::kernel::gate::{Gate, Node, ZERO, formula_length, made_even};
use crate::simd::InstructionSet;

impl Network {
    /// A node that is `function` or its complement. The `signals` must determine it.
    pub(super) fn decompose(
        &mut self,
        function: &Partial,
        signals: &[Node],
        simd: InstructionSet,
    ) -> Node {
        let Partial { values, care } = *function;
        if let Some(node) = self.tables.iter().position(|&it| (it ^ values).is_constant_on(care)) {
            return node as Node;
        }
        let splits = |&node: &Node| !self.tables[node as usize].is_constant_on(care);
        let signals: Vec<Node> = signals.iter().copied().filter(splits).collect();
        let first_three = [0, 1, 2].map(|index| *signals.get(index).unwrap_or(&ZERO));
        if let Some(gate) = self.fit(first_three, function) {
            return self.add_shortest(first_three, gate);
        }
        let (&signal, later) = signals.split_first().expect("the signals determine the function");
        let by_signal = self.tables[signal as usize];
        let mut sides = [care & !by_signal, care & by_signal];
        if values.is_constant_on(sides[0]) {
            sides.reverse();
        }
        let first = self.decompose(&Partial { values, care: sides[0] }, later, simd);
        let mut second = ZERO;
        if self.fit([signal, first, ZERO], function).is_none() {
            // Choosing between two nodes takes three two-input gates, and correcting one takes two.
            let correction =
                if self.is_ternary { TruthTable::ZERO } else { self.tables[first as usize] };
            let (nodes, mut found): (Vec<_>, _) = ((0..self.gates.len() as Node).collect(), vec![]);
            simd.enabled(
                #[inline(always)]
                || self.third_inputs([signal, first], function, &nodes, &mut found),
            );
            second = found.first().copied().unwrap_or_else(|| {
                self.decompose(
                    &Partial { values: values ^ correction, care: sides[1] },
                    later,
                    simd,
                )
            });
        }
        let inputs = [signal, first, second];
        self.add_shortest(inputs, self.fit(inputs, function).expect("each side has its node"))
    }

    fn add_shortest(&mut self, inputs: [Node; 3], gate: PartialGate) -> Node {
        let table = gate.tables().min_by_key(|&table| formula_length(table)).unwrap_or(gate.set);
        self.add(Gate { inputs, table: made_even(table) })
    }
}
