//! Every distinct square, stored once.
//!
//! A square is known by a 32-bit id, and 0 is the empty square of any size. The id of a leaf has
//! its top bit set, so a node's children imply its level. A node is 24 bytes: four children, a
//! memo, and a label that says what the memo is.

use super::index::mix;
use super::table::{Part, UniqueTable};
use crate::Result;
use crate::budget::Budget;

/// The ids of four squares: north-west, north-east, south-west, south-east.
pub(super) type Quad = [u32; 4];

/// A [`Quad`], then [`MEMO`] and [`LABEL`].
pub(super) type QuadNode = [u32; 6];

/// The node's centre, some generations later.
pub(super) const MEMO: usize = 4;

/// See [`label`](super::label).
pub(super) const LABEL: usize = 5;

/// The clock ticks this often while as many nodes are added as the table holds.
pub(super) const TICKS_PER_TABLE: usize = 32;

const LEAF_BIT: u32 = 1 << 31;

#[inline(always)]
pub(super) fn is_leaf(id: u32) -> bool {
    id & LEAF_BIT != 0
}

#[inline(always)]
pub(super) fn leaf_position(id: u32) -> usize {
    (id & !LEAF_BIT) as usize
}

#[inline(always)]
pub(super) fn leaf_id(position: u32) -> u32 {
    if position == 0 { 0 } else { position | LEAF_BIT }
}

#[inline(always)]
pub(super) fn children_of(node: &QuadNode) -> Quad {
    [node[0], node[1], node[2], node[3]]
}

impl Part for QuadNode {
    #[inline(always)]
    fn hash(item: &[Self]) -> u64 {
        let [north, south] = bytemuck::cast(children_of(&item[0]));
        mix(north, south)
    }

    #[inline(always)]
    fn is_zero(item: &[Self]) -> bool {
        children_of(&item[0]) == [0; 4]
    }
}

impl Part for u64 {
    #[inline(always)]
    fn hash(item: &[Self]) -> u64 {
        item.as_chunks().0.iter().fold(0, |hash, [first, second]| mix(first ^ hash, *second))
    }

    #[inline(always)]
    fn is_zero(item: &[Self]) -> bool {
        item.as_chunks().0.iter().fold(0, |any, [first, second]| any | first | second) == 0
    }
}

/// Stamps the nodes that are in use. It follows the ids of new nodes, so all threads agree on it.
#[derive(Clone, Copy, Default)]
pub(super) struct Clock {
    /// It wraps around.
    pub(super) now: u8,
    /// The number of nodes at the last tick.
    pub(super) ticked_at: usize,
    nodes_per_tick: usize,
}

impl Clock {
    pub(super) fn fit(&mut self, capacity: usize) {
        self.nodes_per_tick = capacity.div_ceil(TICKS_PER_TABLE);
    }

    #[inline(always)]
    pub(super) fn tick(&mut self, nodes: usize) {
        while nodes > self.ticked_at + self.nodes_per_tick {
            self.now = self.now.wrapping_add(1);
            self.ticked_at += self.nodes_per_tick;
        }
    }
}

pub(super) struct Store {
    pub(super) nodes: UniqueTable<QuadNode>,
    pub(super) leaves: UniqueTable<u64>,
    pub(super) leaf_words: usize,
    pub(super) budget: Budget,
    pub(super) clock: Clock,
}

/// A number of nodes and of leaves.
#[derive(Clone, Copy)]
pub(super) struct SquareCounts {
    pub(super) nodes: usize,
    pub(super) leaves: usize,
}

impl Store {
    pub(super) fn new(leaf_words: usize, threads: usize, budget: &Budget) -> Result<Self> {
        let nodes = UniqueTable::new(1, threads, budget)?;
        let leaves = UniqueTable::new(leaf_words, threads, budget)?;
        Ok(Self { nodes, leaves, leaf_words, budget: budget.clone(), clock: Clock::default() })
    }

    pub(super) fn bytes(&self) -> usize {
        self.nodes.bytes() + self.leaves.bytes()
    }

    #[inline(always)]
    pub(super) fn has_room(&self, room: SquareCounts) -> bool {
        self.nodes.room() >= room.nodes && self.leaves.room() >= room.leaves
    }

    pub(super) fn reserve(&mut self, room: SquareCounts) -> Result<()> {
        self.nodes.reserve(room.nodes, &self.budget)?;
        self.leaves.reserve(room.leaves, &self.budget)
    }

    pub(super) fn trim(&mut self) {
        self.nodes.trim();
        self.leaves.trim();
    }

    #[inline(always)]
    pub(super) fn children(&self, id: u32) -> Quad {
        children_of(&self.nodes.parts[id as usize])
    }

    #[inline]
    pub(super) fn leaf(&self, id: u32) -> &[u64] {
        &self.leaves.parts[leaf_position(id) * self.leaf_words..][..self.leaf_words]
    }
}
