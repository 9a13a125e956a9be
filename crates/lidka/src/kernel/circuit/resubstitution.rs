//! Making a circuit smaller, one gate at a time.
//!
//! A *move* picks a gate, finds the rows on which an output depends on it, and makes it anew from
//! other nodes that give the same values there. The gates that only it used then fall away. Most
//! moves save nothing, but change the circuit so that later ones do.

use super::network::Network;
use super::truth_table::{Partial, TruthTable};
use crate::kernel::gate::{Gate, INPUT_TABLES, Node, ZERO, depends_on};
use fastrand::Rng;

/// A move tries so many pairs of inputs, and so many third inputs with each. More find a little
/// more, in far more time.
const PAIRS: usize = 2;
const THIRD_INPUTS: usize = 3;

/// Lists that each move fills anew. Those of flags, counts and tables are by node.
#[derive(Default)]
pub(super) struct MoveScratch {
    /// The tables if the chosen gate is inverted.
    inverted: Vec<TruthTable>,
    follows: Vec<bool>,
    uses: Vec<u32>,
    /// Of the gates that only the chosen one needs, each with a bit: those that a node needs.
    needs: Vec<u64>,
    /// The nodes that do not depend on the chosen gate.
    candidates: Vec<Node>,
    nearby: Vec<Node>,
    found: Vec<Node>,
}

impl Network {
    /// Tries one move. The outputs give `functions`, and there must be a gate that is not fixed.
    #[inline(always)]
    pub(super) fn resubstitute(
        &mut self,
        functions: &[Partial],
        random: &mut Rng,
        scratch: &mut MoveScratch,
    ) {
        let node = random.u32(self.fixed() as Node..self.gates.len() as Node) as usize;
        let function = self.observed(node, functions, scratch);
        let freed = self.mark_freed(node, scratch);
        let MoveScratch { needs, candidates, nearby, found, .. } = scratch;
        nearby.clear();
        for input in self.gates[node].inputs {
            nearby.push(input);
            if input as usize >= self.fixed() {
                nearby.extend(self.gates[input as usize].inputs);
            }
        }
        nearby.retain(|&node| node != ZERO);
        let (mut most, mut best, mut ties) = (freed, None, 0);
        for _ in 0..PAIRS {
            let second = if random.u32(..4) == 0 { &*candidates } else { &*nearby };
            let [a, b] =
                [&*nearby, second].map(|nodes| nodes[random.u32(..nodes.len() as u32) as usize]);
            self.third_inputs([a, b], &function, candidates, found);
            for _ in 0..found.len().min(THIRD_INPUTS) {
                let inputs = [a, b, found.swap_remove(random.u32(..found.len() as u32) as usize)];
                let Some(partial) = self.fit(inputs, &function) else { continue };
                for table in partial.tables() {
                    let mut kept = 0;
                    for position in 0..3 {
                        if depends_on(table, position) {
                            kept |= needs[inputs[position] as usize];
                        }
                    }
                    let size = kept.count_ones() + u32::from(self.length(table));
                    let is_new = || inputs.iter().any(|it| !self.gates[node].inputs.contains(it));
                    if size < most || size == most && is_new() {
                        ties = if size < most { 1 } else { ties + 1 };
                        most = size;
                        if random.u32(..ties) == 0 {
                            best = Some(Gate { inputs, table });
                        }
                    }
                }
            }
        }
        if let Some(gate) = best {
            self.gates[node] =
                Gate { inputs: [self.add(gate), ZERO, ZERO], table: INPUT_TABLES[0] };
            self.sweep();
        }
    }

    /// What the outputs need of a node. Lists the candidates too.
    #[inline(always)]
    fn observed(&self, node: usize, functions: &[Partial], scratch: &mut MoveScratch) -> Partial {
        let MoveScratch { inverted, follows, candidates, .. } = scratch;
        inverted.clone_from(&self.tables);
        inverted[node] = !inverted[node];
        follows.clear();
        follows.resize(self.gates.len(), false);
        follows[node] = true;
        candidates.clear();
        candidates.extend(0..node as Node);
        for later in node + 1..self.gates.len() {
            let gate = self.gates[later];
            follows[later] = gate.inputs.iter().any(|&input| follows[input as usize]);
            if follows[later] {
                inverted[later] = TruthTable::of_gate(gate, inverted);
            } else {
                candidates.push(later as Node);
            }
        }
        // The first row always matters, so that the node stays 0 there.
        let mut care = TruthTable([1, 0, 0, 0, 0, 0, 0, 0]);
        for (&output, function) in self.outputs.iter().zip(functions) {
            care =
                care | (inverted[output as usize] ^ self.tables[output as usize]) & function.care;
        }
        Partial { values: self.tables[node], care }
    }

    /// Fills `needs`, and gives the number of gates that would go with `node`, itself included.
    #[inline(always)]
    fn mark_freed(&self, node: usize, scratch: &mut MoveScratch) -> u32 {
        let MoveScratch { uses, needs, .. } = scratch;
        uses.clear();
        uses.resize(self.gates.len(), 0);
        self.outputs.iter().for_each(|&output| uses[output as usize] += 1);
        uses[node] = 0;
        for user in (self.fixed()..self.gates.len()).rev() {
            if user != node && uses[user] > 0 {
                self.gates[user].inputs.iter().for_each(|&input| uses[input as usize] += 1);
            }
        }
        needs.clear();
        needs.resize(self.gates.len(), 0);
        let mut freed = 0;
        for earlier in (self.fixed()..node).filter(|&earlier| uses[earlier] == 0) {
            let [a, b, c] = self.gates[earlier].inputs.map(|input| needs[input as usize]);
            needs[earlier] = a | b | c | 1 << (freed % 64);
            freed += 1;
        }
        freed.min(64) + 1
    }
}
