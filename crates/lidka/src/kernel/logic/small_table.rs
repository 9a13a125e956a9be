//! Any rule table whose decision graph is small. Each node of the graph becomes a signal that says
//! for which cells the walk passes it, so each edge is one gate.

use super::{Functions, RuleLogic, Window, planes, state_and_bits};
use crate::kernel::gate::ZERO;
use crate::kernel::program::ONES;
use crate::kernel::{Cells, Encoding};
use crate::rule::{CENTRE, Graph, Place};

/// With more edges the byte kernels are about as fast, and take less time to make.
const MAX_EDGES: usize = 500;

/// A set of states has a bit for each.
type StateSet = u32;

/// A walk goes from a node to one of the next level if the cell is in a set of states. After the
/// last level, `to` is a digit in which the cell changes.
struct Edge {
    from: usize,
    to: usize,
    /// By its place in the table's list.
    set: usize,
}

pub(in crate::kernel) struct SmallTable {
    states: u16,
    /// Only the edges that lead to a change, which in most tables are few.
    levels: Vec<(Place, Vec<Edge>)>,
    sets: Vec<StateSet>,
}

impl SmallTable {
    /// `None` if the graph is too large, or the rule fills empty space. Also if it does not read
    /// the centre last, like those of the von Neumann machines, whose patterns gain nothing.
    pub(in crate::kernel) fn new(graph: &Graph) -> Option<Self> {
        let states = graph.states;
        let is_large = graph.levels.iter().any(|level| level.children.len() > MAX_EDGES * states);
        if is_large || states > StateSet::BITS as usize || graph.next(&[0; 9]) != 0 {
            return None;
        }
        if graph.levels.last()?.place != CENTRE {
            return None;
        }
        let mut table = Self { states: states as u16, levels: Vec::new(), sets: Vec::new() };
        let (mut needed, mut count): (Vec<usize>, _) = ((0..table.digits()).collect(), 0);
        for level in graph.levels.iter().rev() {
            let leads_to = |state: usize, child: usize, to: usize| match table.levels.is_empty() {
                true => (child ^ state) >> to & 1 == 1,
                false => child == to,
            };
            let mut edges = Vec::new();
            for (from, children) in level.children.chunks(states).enumerate() {
                for &to in &needed {
                    let members = (0..states).filter(|&it| leads_to(it, children[it] as usize, to));
                    let set: StateSet = members.map(|state| 1 << state).sum();
                    if set != 0 {
                        let place = table.sets.iter().take_while(|&&known| known != set).count();
                        table.sets.extend((place == table.sets.len()).then_some(set));
                        edges.push(Edge { from, to, set: place });
                    }
                }
                if count + edges.len() > MAX_EDGES {
                    return None;
                }
            }
            count += edges.len();
            needed = edges.iter().map(|edge| edge.from).collect();
            needed.dedup();
            table.levels.insert(0, (level.place, edges));
        }
        Some(table)
    }

    fn digits(&self) -> usize {
        Encoding::digits(self.states).planes()
    }
}

impl RuleLogic for SmallTable {
    fn functions(&self) -> Vec<Functions> {
        let outputs = self.sets.iter().flat_map(|set| {
            let is_member = |(state, _): (u8, usize)| set >> state & 1;
            let state = |row| state_and_bits(row, self.digits(), self.states);
            Functions::of_bits(self.digits(), 1, |row| state(row).map(is_member)).outputs
        });
        vec![Functions { outputs: outputs.collect(), is_window: false }]
    }

    fn next(&self, window: &mut Window) -> Cells {
        let mut reached = vec![ONES];
        for (place, edges) in &self.levels {
            let is_in_set = window.apply(0, &window.cells[*place].clone());
            let mut next = vec![ZERO; edges.iter().map(|edge| edge.to + 1).max().unwrap_or(0)];
            for &Edge { from, to, set } in edges {
                let inputs = [next[to], *reached.get(from).unwrap_or(&ZERO), is_in_set[set]];
                next[to] = window.program.logic(inputs, |others, from, set| others | from & set);
            }
            reached = next;
        }
        let mut cells = planes(&reached);
        for (digit, own) in cells.iter_mut().zip(window.cells[CENTRE]) {
            *digit = window.program.logic([*digit, own, ZERO], |change, own, _| change ^ own);
        }
        cells
    }
}
