//! Turns a table's transitions into a decision graph.
//!
//! After some cells have been read, what is left to match of a transition is a *suffix*. A node of
//! the graph is the list of suffixes that can still match, in the table's order. Equal suffixes
//! share an id, so all paths to the same situation give one list, which is expanded once. Under
//! `permute` a suffix is the multiset of its unused sets, and any of them may take the next cell.

use std::ops::Range;

use hashbrown::HashMap;

use super::CENTRE;
use super::graph::{Graph, GraphLevel};
use super::state_set::StateSet;
use super::transitions::{ANY, SetId, Transition, TransitionTable, only};

/// Reading the centre last gives the smallest graphs for rules that count neighbours, but the
/// product of the graphs for each centre when those have little in common. So it is tried first,
/// with little work allowed.
const WORK_WITH_CENTRE_LAST: usize = 40_000;
/// Bounds the time to some tenths of a second, and the graph to 64 MB.
const WORK_WITH_CENTRE_FIRST: usize = 1 << 24;

/// `None` if the graph would be too large.
pub(super) fn graph(table: &TransitionTable) -> Option<Graph> {
    Compiler::run(table, false, WORK_WITH_CENTRE_LAST)
        .or_else(|| Compiler::run(table, true, WORK_WITH_CENTRE_FIRST))
}

type SuffixId = u32;

/// A transition without the cells that have been read: the centre is then [`ANY`], and the other
/// sets move to the front. If they permute, they are in descending order.
type Suffix = Transition;

/// Everything that belongs to one level of the graph.
#[derive(Default)]
struct LevelBuilder {
    suffixes: Vec<Suffix>,
    suffix_ids: HashMap<Suffix, SuffixId>,
    /// For each suffix, its part of `moves`, which is empty until it is needed.
    move_ranges: Vec<Range<u32>>,
    /// A set of states, and the suffix in the next level that they lead to.
    moves: Vec<(SetId, SuffixId)>,
    /// For each suffix, the last list that was seen to hold it.
    last_list: Vec<u32>,
    nodes_by_list: HashMap<Vec<SuffixId>, u32>,
    nodes_by_children: HashMap<Vec<u32>, u32>,
    children: Vec<u32>,
    /// Space for a node's lists, one for each state.
    lists: Vec<Vec<SuffixId>>,
}

impl LevelBuilder {
    fn intern(&mut self, suffix: Suffix) -> SuffixId {
        *self.suffix_ids.entry(suffix).or_insert_with(|| {
            self.suffixes.push(suffix);
            self.move_ranges.push(0..0);
            self.last_list.push(0);
            self.suffixes.len() as SuffixId - 1
        })
    }
}

struct Compiler<'a> {
    table: &'a TransitionTable,
    /// One for each cell of the neighbourhood, and a last one of suffixes that have matched.
    levels: Vec<LevelBuilder>,
    centre_depth: usize,
    lists_seen: u32,
    work_left: usize,
}

impl<'a> Compiler<'a> {
    fn run(table: &'a TransitionTable, centre_is_first: bool, work_left: usize) -> Option<Graph> {
        let mut places = table.ring.to_vec();
        let centre_depth = if centre_is_first { 0 } else { places.len() };
        places.insert(centre_depth, CENTRE);
        let levels = (0..=places.len()).map(|_| LevelBuilder::default()).collect();
        let mut compiler = Self { table, levels, centre_depth, lists_seen: 0, work_left };
        compiler.spend(table.transitions.len() * places.len())?;

        let mut list = Vec::new();
        for mut suffix in table.transitions.iter().copied() {
            if suffix.permutes {
                suffix.neighbours.sort_unstable();
                suffix.neighbours.reverse();
            }
            list.push(compiler.levels[0].intern(suffix));
        }
        // A cell that matches nothing keeps its state.
        for output in (0..table.states).map(|state| state as u8) {
            let keep =
                Suffix { centre: only(output), neighbours: [ANY; 8], permutes: false, output };
            list.push(compiler.levels[0].intern(keep));
        }
        compiler.node(0, &mut list)?;
        let levels = places.into_iter().zip(compiler.levels);
        let levels =
            levels.map(|(place, level)| GraphLevel { place, children: level.children }).collect();
        Some(Graph { states: table.states, levels })
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.work_left = self.work_left.checked_sub(work)?;
        Some(())
    }

    /// The node at `depth` that decides as `list` does. Past the last level, the new state.
    fn node(&mut self, depth: usize, list: &mut Vec<SuffixId>) -> Option<u32> {
        self.spend(1 + list.len())?;
        if depth + 1 == self.levels.len() {
            return Some(u32::from(self.levels[depth].suffixes[list[0] as usize].output));
        }
        self.simplify(depth, list);
        if let Some(&node) = self.levels[depth].nodes_by_list.get(list) {
            return Some(node);
        }

        let mut lists = std::mem::take(&mut self.levels[depth].lists);
        lists.resize(self.table.states, Vec::new());
        lists.iter_mut().for_each(Vec::clear);
        for &suffix in list.iter() {
            for index in self.moves(depth, suffix)? {
                let (set, next) = self.levels[depth].moves[index as usize];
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

        let level = &mut self.levels[depth];
        level.lists = lists;
        let fresh = level.nodes_by_children.len() as u32;
        let entry = level.nodes_by_children.entry(children);
        let node = *entry.or_insert_with_key(|children| {
            level.children.extend(children);
            fresh
        });
        level.nodes_by_list.insert(list.clone(), node);
        Some(node)
    }

    /// Drops the suffixes that cannot come first, and sorts those whose order makes no difference.
    fn simplify(&mut self, depth: usize, list: &mut Vec<SuffixId>) {
        self.lists_seen += 1;
        let LevelBuilder { suffixes, last_list, .. } = &mut self.levels[depth];
        let mut decided_centres = StateSet::default();
        list.retain(|&id| {
            let suffix = &suffixes[id as usize];
            let with_this = decided_centres.union(&self.table.sets[suffix.centre as usize]);
            let is_repeat =
                std::mem::replace(&mut last_list[id as usize], self.lists_seen) == self.lists_seen;
            let can_come_first = !is_repeat && with_this != decided_centres;
            if suffix.neighbours == [ANY; 8] {
                decided_centres = with_this;
            }
            can_come_first
        });
        for run in
            list.chunk_by_mut(|&a, &b| suffixes[a as usize].output == suffixes[b as usize].output)
        {
            run.sort_unstable();
        }
    }

    /// The ways in which a suffix can take the cell that is read at `depth`.
    fn moves(&mut self, depth: usize, id: SuffixId) -> Option<Range<u32>> {
        let [level, next_level] = self.levels.get_disjoint_mut([depth, depth + 1]).ok()?;
        let (suffix, known) = (level.suffixes[id as usize], level.move_ranges[id as usize].clone());
        if !known.is_empty() {
            return Some(known);
        }
        let first = level.moves.len() as u32;
        if depth == self.centre_depth {
            level.moves.push((suffix.centre, next_level.intern(Suffix { centre: ANY, ..suffix })));
        } else {
            let unread = self.table.ring.len() + usize::from(depth > self.centre_depth) - depth;
            for taken in 0..if suffix.permutes { unread } else { 1 } {
                if taken == 0 || suffix.neighbours[taken] != suffix.neighbours[taken - 1] {
                    let mut neighbours = suffix.neighbours;
                    neighbours.copy_within(taken + 1.., taken);
                    neighbours[7] = ANY;
                    let next = next_level.intern(Suffix { neighbours, ..suffix });
                    level.moves.push((suffix.neighbours[taken], next));
                }
            }
        }
        let range = first..level.moves.len() as u32;
        level.move_ranges[id as usize] = range.clone();
        // A new suffix takes as much memory as some twenty list entries.
        self.spend(range.len() * if self.centre_depth == 0 { 20 } else { 1 })?;
        Some(range)
    }
}
