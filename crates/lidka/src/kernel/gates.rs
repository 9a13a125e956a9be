//! Any 3×3 rule, as a list of gates that run over whole vectors.
//!
//! The rule's table becomes a reduced binary decision diagram. Each node is one gate that selects,
//! by one of the nine cells, between two earlier results. All gates are alike, so the interpreter
//! has no branch but its loops.

use super::circuit::{Circuit, Row};
use crate::rule::WindowTable;
use crate::simd::{Logic, Strip};
use std::sync::Arc;

/// Slots 0 and 1 hold those constants; a diagram of nine inputs has at most 141 nodes.
const SLOTS: usize = 256;

#[derive(Clone, Copy)]
struct Gate {
    target: u8,
    if_dead: u8,
    if_live: u8,
}

#[derive(Clone)]
pub(crate) struct Gates {
    /// The gates, in stages that each select by one cell.
    gates: Arc<[Gate]>,
    stage_lengths: [u8; 9],
    /// For each stage, its cell of the window in reading order.
    stage_cells: [u8; 9],
    result: u8,
}

impl Gates {
    /// Moves one cell at a time in the order of the stages while that makes the list shorter.
    pub(super) fn new(table: &WindowTable) -> Self {
        let mut best = Self::in_order(table, [0, 1, 2, 5, 8, 7, 6, 3, 4]);
        for from in (0..9).rev() {
            let start = best.stage_cells;
            for to in (0..9).filter(|&to| to != from) {
                let mut order = start;
                if to < from {
                    order[to..=from].rotate_right(1);
                } else {
                    order[from..=to].rotate_left(1);
                }
                let candidate = Self::in_order(table, order);
                if candidate.gates.len() < best.gates.len() {
                    best = candidate;
                }
            }
        }
        best
    }

    fn in_order(table: &WindowTable, stage_cells: [u8; 9]) -> Self {
        let mut windows = [0; 512];
        for index in 1..512usize {
            windows[index] =
                windows[index & (index - 1)] | 256 >> stage_cells[index.trailing_zeros() as usize];
        }
        // The slot that holds the result for each setting of the cells not yet used.
        let mut results = windows.map(|window| u8::from(table.get(window))).to_vec();
        let (mut gates, mut stage_lengths) = (Vec::<Gate>::new(), [0; 9]);
        for stage_length in &mut stage_lengths {
            // Reusing slots keeps them in the first-level cache.
            let mut in_use = [false; SLOTS];
            results.iter().for_each(|&slot| in_use[usize::from(slot)] = true);
            let mut free = (2..=u8::MAX).filter(|&slot| !in_use[usize::from(slot)]);
            let first = gates.len();
            let mut slot_for = |if_dead: u8, if_live: u8| {
                if if_dead == if_live {
                    return if_dead;
                }
                let same = |gate: &&Gate| (gate.if_dead, gate.if_live) == (if_dead, if_live);
                gates[first..].iter().find(same).map(|gate| gate.target).unwrap_or_else(|| {
                    let target = free.next().expect("more slots than nodes");
                    gates.push(Gate { target, if_dead, if_live });
                    target
                })
            };
            results = results.chunks(2).map(|pair| slot_for(pair[0], pair[1])).collect();
            *stage_length = (gates.len() - first) as u8;
        }
        Self { gates: gates.into(), stage_lengths, stage_cells, result: results[0] }
    }
}

impl Circuit for Gates {
    const WANTS_STRIPS: bool = true;

    type Scratch<L: Logic> = Box<[Strip<L, 2>; SLOTS]>;

    fn operations(&self) -> u64 {
        10 + 4 * self.gates.len() as u64
    }

    fn scratch<L: Logic>() -> Self::Scratch<L> {
        let mut slots = vec![Strip::zero(); SLOTS];
        slots[1] = !slots[0];
        slots.try_into().unwrap_or_else(|_| unreachable!("the length is SLOTS"))
    }

    #[inline(always)]
    fn row<L: Logic>(west: L, centre: L, east: L) -> Row<L> {
        [west, centre, east]
    }

    #[inline(always)]
    fn pair<L: Logic>(&self, slots: &mut Self::Scratch<L>, rows: [Row<L>; 4]) -> [L; 2] {
        let cells = rows.as_flattened();
        let mut gates = &self.gates[..];
        for stage in 0..9 {
            let cell = usize::from(self.stage_cells[stage]);
            let selector = Strip([cells[cell], cells[cell + 3]]);
            let (now, later) = gates.split_at(usize::from(self.stage_lengths[stage]));
            for gate in now {
                slots[usize::from(gate.target)] = selector
                    .select(slots[usize::from(gate.if_live)], slots[usize::from(gate.if_dead)]);
            }
            gates = later;
        }
        slots[usize::from(self.result)].0
    }

    fn transposed(&self) -> Self {
        Self { stage_cells: self.stage_cells.map(|cell| cell % 3 * 3 + cell / 3), ..self.clone() }
    }
}
