//! The distinct squares under some roots, listed level by level.
//!
//! A square's *index* is its position in its level's list, counted from 1; 0 stays the empty
//! square. Each branch is recorded as the indices of its quarters, so a sum over the tree reads
//! only small consecutive tables and never the store itself.

use super::Quadtree;
use crate::Int;
use crate::simd::InstructionSet;

pub(crate) struct SquaresByLevel {
    /// From the top down.
    branches: Vec<Vec<[u32; 4]>>,
    /// The ids on the last level reached.
    pub(crate) lowest: Vec<u32>,
    pub(super) lowest_level: u32,
    /// The index of each id on the levels above the leaves.
    indices: Vec<u32>,
}

/// Gives `id` an index in `list` unless it has one.
#[inline(always)]
fn index_of(id: u32, indices: &mut [u32], list: &mut Vec<u32>) -> u32 {
    let index = &mut indices[id as usize];
    if *index == 0 && id != 0 {
        list.push(id);
        *index = list.len() as u32;
    }
    *index
}

impl SquaresByLevel {
    /// Everything under the root.
    pub(crate) fn of(tree: &impl Quadtree) -> Self {
        let mut levels = Self::starting_at(tree, tree.level());
        levels.add_root(tree.root());
        levels.descend(tree, usize::MAX);
        levels
    }

    /// No squares yet. Zeroed tables cost only the pages that get used.
    pub(super) fn starting_at(tree: &impl Quadtree, level: u32) -> Self {
        let ids = if level > tree.leaf_level() { tree.branch_ids() } else { tree.leaf_ids() };
        let indices = vec![0; ids.max(1)];
        Self { branches: Vec::new(), lowest: Vec::new(), lowest_level: level, indices }
    }

    /// Adds a square of the starting level, and gives its index.
    #[inline]
    pub(super) fn add_root(&mut self, id: u32) -> u32 {
        index_of(id, &mut self.indices, &mut self.lowest)
    }

    /// Lists level after level, down to the leaves or until about `max_squares` are listed.
    pub(super) fn descend(&mut self, tree: &impl Quadtree, max_squares: usize) {
        let mut listed = self.lowest.len();
        while self.lowest_level > tree.leaf_level() && listed <= max_squares {
            self.lowest_level -= 1;
            if self.lowest_level == tree.leaf_level() {
                self.indices = vec![0; tree.leaf_ids().max(1)];
            }
            let mut branches: Vec<_> = self.lowest.iter().map(|&id| tree.children(id)).collect();
            self.lowest.clear();
            for id in branches.as_flattened_mut() {
                *id = index_of(*id, &mut self.indices, &mut self.lowest);
            }
            self.branches.push(branches);
            listed += self.lowest.len();
        }
        self.indices = Vec::new();
    }

    pub(crate) fn branches_upward(&self) -> impl DoubleEndedIterator<Item = &[[u32; 4]]> {
        self.branches.iter().rev().map(Vec::as_slice)
    }

    /// The total of `count` over every leaf under the one root, repeats included. Sums are machine
    /// words up to the level where one could overflow.
    pub(super) fn sum(&self, count: impl Fn(u32) -> u32) -> Int {
        let mut small = Vec::with_capacity(self.lowest.len() + 1);
        small.push(0);
        InstructionSet::best().enabled(
            #[inline(always)]
            || {
                for &leaf in &self.lowest {
                    small.push(u64::from(count(leaf)));
                }
            },
        );
        let mut upward = self.branches_upward().peekable();
        while let Some(branches) = upward.next_if(|_| small.iter().all(|&sum| sum < 1 << 62)) {
            let add = |indices: &[u32; 4]| indices.iter().map(|&index| small[index as usize]).sum();
            small = std::iter::once(0).chain(branches.iter().map(add)).collect();
        }
        let mut large: Vec<Int> = small.into_iter().map(Int::from).collect();
        for branches in upward {
            let add = |indices: &[u32; 4]| {
                indices.iter().fold(Int::ZERO, |sum, &index| sum + &large[index as usize])
            };
            large = std::iter::once(Int::ZERO).chain(branches.iter().map(add)).collect();
        }
        large.pop().unwrap_or_default()
    }
}
