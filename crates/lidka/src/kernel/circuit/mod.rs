//! From truth tables to a small circuit.
//!
//! A first circuit takes some microseconds, and a [`CircuitSearch`] improves it for as long as it
//! is asked to. The search is seeded, so equal efforts give equal circuits.

mod decomposition;
mod network;
mod resubstitution;
mod signals;
mod truth_table;

use super::gate::{Gate, Node};
use crate::simd::InstructionSet;
use fastrand::Rng;
use network::{FIRST_GATE, GATE_COST, Network};
use resubstitution::MoveScratch;
use signals::Signals;
pub(super) use signals::{TRANSPOSED, TURNED_OVER};
pub(super) use truth_table::{INPUTS, Partial, TruthTable};

/// Roughly the nanoseconds of a move: a fixed part, and one for each gate of the circuit.
const WORK_PER_MOVE: u64 = 1000;
const WORK_PER_GATE: u64 = 25;

/// Node 0 is the constant 0, the next nine are the inputs, and the gates follow.
pub(super) struct Circuit {
    pub(super) gates: Vec<Gate>,
    /// Each with whether it is inverted.
    pub(super) outputs: Vec<(Node, bool)>,
}

impl Circuit {
    /// Runs the network's gates afresh on all 512 rows. `None` if they do not give `functions`.
    fn checked(network: &Network, functions: &[Partial]) -> Option<Self> {
        let gates = network.gates[FIRST_GATE..].to_vec();
        let mut tables = Network::new(false).tables;
        for &gate in &gates {
            tables.push(TruthTable::of_gate(gate, &tables));
        }
        let outputs = network.outputs.iter().zip(functions).map(|(&node, function)| {
            let difference = tables[node as usize] ^ function.values;
            let is_inverted = !(difference & function.care).is_zero();
            difference.is_constant_on(function.care).then_some((node, is_inverted))
        });
        Some(Self { outputs: outputs.collect::<Option<_>>()?, gates })
    }
}

pub(super) struct CircuitSearch {
    functions: Vec<Partial>,
    signals: &'static [Signals],
    best: Network,
    random: Rng,
    simd: InstructionSet,
}

impl CircuitSearch {
    /// With `is_window`, the inputs are the cells of a window.
    pub(super) fn new(
        functions: Vec<Partial>,
        is_window: bool,
        is_ternary: bool,
        simd: InstructionSet,
    ) -> Self {
        let signals = if is_window { Signals::for_window(&functions) } else { &[Signals::Digits] };
        let (best, random) = (Network::new(is_ternary), Rng::with_seed(0));
        let mut search = Self { functions, signals, best, random, simd };
        let starts = signals.iter().map(|&signals| search.start(signals, false));
        search.best = starts.min_by_key(Network::cost).expect("there are always some signals");
        search
    }

    fn start(&mut self, signals: Signals, is_shuffled: bool) -> Network {
        let mut network = Network::new(self.best.is_ternary);
        let mut groups = signals.add_to(&mut network, &self.functions);
        if is_shuffled {
            groups.iter_mut().for_each(|group| self.random.shuffle(group));
        }
        for function in &self.functions {
            let node = network.decompose(function, &groups.concat(), self.simd);
            network.outputs.push(node);
        }
        network.sweep();
        network
    }

    /// The gates for one cell, not counting those that its neighbours pay for.
    pub(super) fn size(&self) -> u64 {
        self.best.cost().div_ceil(GATE_COST).into()
    }

    /// Searches for about `work` nanoseconds, and says whether that gave a smaller circuit.
    pub(super) fn improve(&mut self, work: u64) -> bool {
        let before = self.best.cost();
        let moves = work / (WORK_PER_MOVE + WORK_PER_GATE * self.size());
        let mut networks = vec![self.best.clone()];
        // There is a fresh start for every few moves that each gate can have.
        for _ in 0..moves / (4 * self.size() + 20) {
            let signals = self.signals[self.random.u32(..self.signals.len() as u32) as usize];
            networks.push(self.start(signals, true));
        }
        // Each round gives all the same number of moves, and keeps the better half.
        let rounds = u64::from(networks.len().ilog2()) + 1;
        for _ in 0..rounds {
            let each = moves / rounds / networks.len() as u64;
            networks.iter_mut().for_each(|network| self.walk(network, each));
            networks.sort_by_cached_key(Network::cost);
            networks.truncate((networks.len() / 2).max(1));
        }
        self.best = networks.swap_remove(0);
        self.best.cost() < before
    }

    fn walk(&mut self, network: &mut Network, moves: u64) {
        let mut scratch = MoveScratch::default();
        self.simd.enabled(
            #[inline(always)]
            || {
                for _ in 0..moves {
                    if network.gates.len() > network.fixed() {
                        network.resubstitute(&self.functions, &mut self.random, &mut scratch);
                    }
                }
            },
        );
    }

    /// The best circuit so far.
    pub(super) fn circuit(&self) -> Circuit {
        Circuit::checked(&self.best, &self.functions).expect("no move changes an output")
    }
}
