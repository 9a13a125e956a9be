//! Turns a table's transitions into a decision graph.
//!
//! After some cells have been read, what is left of a transition is a *rest*. A node of the graph
//! is the list of rests that can still match, in the table's order. Equal rests share an id, so
//! the many ways to reach the same situation meet in one list, which is expanded once. A rest of a
//! permuted transition is the multiset of its unused sets, and any of them may take the next cell.

use std::ops::Range;

use hashbrown::HashMap;

use super::CENTRE;
use super::graph::{Graph, GraphLevel};
use super::state_set::StateSet;
use super::transitions::{ANY, SetId, Table, only};

/// Reading the centre last gives the smallest graphs for rules that count neighbours, but the
/// product of the graphs for each centre when those have little in common. It gets a short try.
const WORK_WITH_CENTRE_LAST: usize = 40_000;
/// Bounds the time to some tenths of a second, and the graph to 64 MB.
const WORK_WITH_CENTRE_FIRST: usize = 1 << 24;

/// `None` if the graph would be too large.
pub(super) fn graph(table: &Table) -> Option<Graph> {
    Compiler::run(table, false, WORK_WITH_CENTRE_LAST)
        .or_else(|| Compiler::run(table, true, WORK_WITH_CENTRE_FIRST))
}

type RestId = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Rest {
    /// [`ANY`] once it has been read.
    centre: SetId,
    /// The sets not yet used, followed by [`ANY`]. If they permute, they are in descending order.
    neighbours: [SetId; 8],
    permutes: bool,
    output: u8,
}

/// Everything that belongs to one level of the graph.
#[derive(Default)]
struct Layer {
    rests: Vec<Rest>,
    rest_ids: HashMap<Rest, RestId>,
    /// For each rest, its part of `moves`, which is empty until it is needed.
    move_ranges: Vec<Range<u32>>,
    /// A set of states, and the rest in the next layer that they lead to.
    moves: Vec<(SetId, RestId)>,
    /// For each rest, the last list that was seen to hold it.
    last_list: Vec<u32>,
    nodes_by_list: HashMap<Vec<RestId>, u32>,
    nodes_by_children: HashMap<Vec<u32>, u32>,
    children: Vec<u32>,
    /// Space for a node's lists, one for each state.
    lists: Vec<Vec<RestId>>,
}

impl Layer {
    fn intern(&mut self, rest: Rest) -> RestId {
        *self.rest_ids.entry(rest).or_insert_with(|| {
            self.rests.push(rest);
            self.move_ranges.push(0..0);
            self.last_list.push(0);
            self.rests.len() as RestId - 1
        })
    }
}

struct Compiler<'a> {
    table: &'a Table,
    /// One for each cell of the neighbourhood, and a last one of rests that have matched.
    layers: Vec<Layer>,
    centre_depth: usize,
    lists_seen: u32,
    work_left: usize,
}

impl<'a> Compiler<'a> {
    fn run(table: &'a Table, centre_is_first: bool, work_left: usize) -> Option<Graph> {
        let mut places = table.ring.to_vec();
        let centre_depth = if centre_is_first { 0 } else { places.len() };
        places.insert(centre_depth, CENTRE);
        let layers = (0..=places.len()).map(|_| Layer::default()).collect();
        let mut compiler = Self { table, layers, centre_depth, lists_seen: 0, work_left };
        compiler.spend(table.transitions.len() * places.len())?;

        let mut list = Vec::new();
        for transition in &table.transitions {
            let (centre, permutes, output) =
                (transition.centre, transition.permutes, transition.output);
            let mut rest = Rest { centre, neighbours: transition.neighbours, permutes, output };
            if permutes {
                rest.neighbours.sort_unstable_by(|a, b| b.cmp(a));
            }
            list.push(compiler.layers[0].intern(rest));
        }
        // A cell that matches nothing keeps its state.
        for state in 0..table.states {
            let (centre, output) = (only(state as u8), state as u8);
            list.push(compiler.layers[0].intern(Rest {
                centre,
                neighbours: [ANY; 8],
                permutes: false,
                output,
            }));
        }
        compiler.node(0, &mut list)?;
        let levels = places.into_iter().zip(compiler.layers);
        let levels =
            levels.map(|(place, layer)| GraphLevel { place, children: layer.children }).collect();
        Some(Graph { states: table.states, levels })
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.work_left = self.work_left.checked_sub(work)?;
        Some(())
    }

    /// The node at `depth` that decides as `list` does. Past the last level, the new state.
    fn node(&mut self, depth: usize, list: &mut Vec<RestId>) -> Option<u32> {
        self.spend(1 + list.len())?;
        if depth + 1 == self.layers.len() {
            return Some(u32::from(self.layers[depth].rests[list[0] as usize].output));
        }
        self.simplify(depth, list);
        if let Some(&node) = self.layers[depth].nodes_by_list.get(list) {
            return Some(node);
        }

        let mut lists = std::mem::take(&mut self.layers[depth].lists);
        lists.resize(self.table.states, Vec::new());
        lists.iter_mut().for_each(Vec::clear);
        for &rest in list.iter() {
            for index in self.moves(depth, rest)? {
                let (set, next) = self.layers[depth].moves[index as usize];
                let pushed = self.table.sets[set as usize]
                    .iter()
                    .map(|state| lists[usize::from(state)].push(next));
                self.spend(pushed.count())?;
            }
        }
        let children = lists
            .iter_mut()
            .map(|list| self.node(depth + 1, list))
            .collect::<Option<Vec<u32>>>()?;

        let layer = &mut self.layers[depth];
        layer.lists = lists;
        let fresh = layer.nodes_by_children.len() as u32;
        let entry = layer.nodes_by_children.entry(children);
        let node = *entry.or_insert_with_key(|children| {
            layer.children.extend(children);
            fresh
        });
        layer.nodes_by_list.insert(list.clone(), node);
        Some(node)
    }

    /// Drops the rests that cannot come first, and sorts those whose order makes no difference.
    fn simplify(&mut self, depth: usize, list: &mut Vec<RestId>) {
        self.lists_seen += 1;
        let Layer { rests, last_list, .. } = &mut self.layers[depth];
        let mut decided_centres = StateSet::default();
        list.retain(|&id| {
            let rest = &rests[id as usize];
            let with_this = decided_centres.union(&self.table.sets[rest.centre as usize]);
            let is_repeat =
                std::mem::replace(&mut last_list[id as usize], self.lists_seen) == self.lists_seen;
            let can_come_first = !is_repeat && with_this != decided_centres;
            if rest.neighbours == [ANY; 8] {
                decided_centres = with_this;
            }
            can_come_first
        });
        for run in list.chunk_by_mut(|&a, &b| rests[a as usize].output == rests[b as usize].output)
        {
            run.sort_unstable();
        }
    }

    /// The ways in which a rest can take the cell that is read at `depth`.
    fn moves(&mut self, depth: usize, id: RestId) -> Option<Range<u32>> {
        let [layer, next_layer] = self.layers.get_disjoint_mut([depth, depth + 1]).ok()?;
        let (rest, known) = (layer.rests[id as usize], layer.move_ranges[id as usize].clone());
        if !known.is_empty() {
            return Some(known);
        }
        let first = layer.moves.len() as u32;
        if depth == self.centre_depth {
            layer.moves.push((rest.centre, next_layer.intern(Rest { centre: ANY, ..rest })));
        } else {
            let unread = self.table.ring.len() + usize::from(depth > self.centre_depth) - depth;
            for taken in 0..if rest.permutes { unread } else { 1 } {
                if taken == 0 || rest.neighbours[taken] != rest.neighbours[taken - 1] {
                    let mut neighbours = rest.neighbours;
                    neighbours.copy_within(taken + 1.., taken);
                    neighbours[7] = ANY;
                    layer.moves.push((
                        rest.neighbours[taken],
                        next_layer.intern(Rest { neighbours, ..rest }),
                    ));
                }
            }
        }
        let range = first..layer.moves.len() as u32;
        layer.move_ranges[id as usize] = range.clone();
        // A new rest takes as much memory as some twenty list entries.
        self.spend(range.len() * if self.centre_depth == 0 { 20 } else { 1 })?;
        Some(range)
    }
}
