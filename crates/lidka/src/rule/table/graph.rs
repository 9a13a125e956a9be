//! A rule as a layered decision graph.
//!
//! A walk starts at node 0 of the first level. Each level reads one cell of the window, whose state
//! picks a node of the next level; the last level picks the new state.

use hashbrown::HashMap;

use super::{CENTRE, E, N, Place, S, W};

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
    /// The graph of `next`, which takes the centre and the neighbours to the east, north, west and
    /// south. Given a centre and one of those sides, `class` says which states have the same
    /// effect.
    pub(in crate::rule) fn of_von_neumann_rule<C: PartialEq>(
        states: usize,
        class: impl Fn(u8, usize, u8) -> C,
        next: impl Fn(u8, [u8; 4]) -> u8,
    ) -> Self {
        let levels = [CENTRE, E, N, W, S].map(|place| GraphLevel { place, children: Vec::new() });
        let mut builder = GraphBuilder { levels, nodes: Default::default() };
        for centre in (0..states).map(|state| state as u8) {
            let firsts = [0, 1, 2, 3].map(|side| {
                let classes: Vec<C> = (0..states).map(|it| class(centre, side, it as u8)).collect();
                let first = |own| classes.iter().take_while(|&other| other != own).count();
                classes.iter().map(first).collect()
            });
            let node = builder.node(0, [0; 4], &firsts, &|neighbours| next(centre, neighbours));
            builder.levels[0].children.push(node);
        }
        Self { states, levels: builder.levels.into() }
    }

    pub(crate) fn next(&self, window: &[u8; 9]) -> u8 {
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

/// Tries one state of each class on each side, and keeps equal nodes once.
struct GraphBuilder {
    levels: [GraphLevel; 5],
    /// For each side, its nodes by their children.
    nodes: [HashMap<Vec<u32>, u32>; 4],
}

impl GraphBuilder {
    /// The node that reads `side`, after the `neighbours` before it. `firsts` has, for each side
    /// and state, the first state of its class.
    fn node(
        &mut self,
        side: usize,
        mut neighbours: [u8; 4],
        firsts: &[Vec<usize>; 4],
        next: &impl Fn([u8; 4]) -> u8,
    ) -> u32 {
        let mut children = Vec::with_capacity(firsts[side].len());
        for (state, &first) in firsts[side].iter().enumerate() {
            neighbours[side] = state as u8;
            children.push(match side {
                _ if first < state => children[first],
                3 => next(neighbours).into(),
                _ => self.node(side + 1, neighbours, firsts, next),
            });
        }
        let fresh = self.nodes[side].len() as u32;
        *self.nodes[side].entry(children).or_insert_with_key(|children| {
            self.levels[1 + side].children.extend(children);
            fresh
        })
    }
}
