//! A rule as a layered decision graph.
//!
//! A walk starts at node 0 of the first level. Each level reads one cell of the window, whose state
//! picks a node of the next level; the last level picks the new state.

use super::{CENTRE, Place};

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct GraphLevel {
    pub(crate) place: Place,
    /// The child of `node` for `state` is at `node * states + state`.
    pub(crate) children: Vec<u32>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Graph {
    pub(crate) states: usize,
    pub(crate) levels: Vec<GraphLevel>,
}

impl Graph {
    pub(super) fn next(&self, window: &[u8; 9]) -> u8 {
        let child = |node: u32, level: &GraphLevel| {
            level.children[node as usize * self.states + usize::from(window[level.place])]
        };
        self.levels.iter().fold(0, child) as u8
    }

    /// Whether only neighbours in state 1 count, and a cell that fails to live ages back to 0.
    pub(super) fn is_generations(&self) -> bool {
        let Some((last, others)) = self.levels.split_last() else { return false };
        let ignores_age = |node: &[u32]| node[2..].iter().all(|&child| child == node[0]);
        let ages = |node: &[u32]| {
            let older = |state: usize| ((state + 1) % self.states) as u32;
            node[0] <= 1
                && [1, older(1)].contains(&node[1])
                && (2..self.states).all(|state| node[state] == older(state))
        };
        last.place == CENTRE
            && last.children.chunks(self.states).all(ages)
            && others.iter().all(|level| level.children.chunks(self.states).all(ignores_age))
    }
}
