//! Every distinct square, stored once.
//!
//! A square is known by a 32-bit id, and 0 is the empty square of any size. The id of a leaf has
//! its top bit set, so a node's children imply its level. A node is 24 bytes: four children, a
//! memo, and a label that says what the memo is. A child is always older than its parent.
//!
//! Squares are looked up in batches, in three passes: fetch the buckets, fetch the likely items,
//! compare. The cache misses of a batch then overlap.

use super::index::{HashPlace, mix};
use super::label::NO_MEMO;
use super::table::{Part, UniqueTable};
use crate::Result;
use crate::budget::Budget;
use crate::simd::memory::{prefetch, prefetch_both_ends};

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

/// About how many nodes a processor's caches hold.
const CACHED_NODES: usize = 1 << 17;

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

#[inline(always)]
fn hash_quad(quad: Quad) -> u64 {
    let [north, south] = bytemuck::cast(quad);
    mix(north, south)
}

#[inline(always)]
fn same_quad(first: Quad, second: Quad) -> bool {
    bytemuck::cast::<_, u128>(first) == bytemuck::cast(second)
}

impl Part for QuadNode {
    #[inline(always)]
    fn hash(item: &[Self]) -> u64 {
        hash_quad(children_of(&item[0]))
    }
}

impl Part for u64 {
    #[inline(always)]
    fn hash(item: &[Self]) -> u64 {
        item.as_chunks().0.iter().fold(0, |hash, [first, second]| mix(first ^ hash, *second))
    }
}

pub(super) struct Store {
    pub(super) nodes: UniqueTable<QuadNode>,
    pub(super) leaves: UniqueTable<u64>,
    pub(super) leaf_words: usize,
    pub(super) budget: Budget,
    /// Stamps the nodes that are in use. It wraps around.
    pub(super) clock: u8,
    /// The number of nodes at the last tick.
    pub(super) ticked_at: usize,
    places: Vec<HashPlace>,
}

/// A number of nodes and of leaves.
#[derive(Clone, Copy)]
pub(super) struct SquareCounts {
    pub(super) nodes: usize,
    pub(super) leaves: usize,
}

impl Store {
    pub(super) fn new(leaf_words: usize, budget: &Budget) -> Result<Self> {
        let (nodes, leaves) = (UniqueTable::new(1, budget)?, UniqueTable::new(leaf_words, budget)?);
        Ok(Self {
            nodes,
            leaves,
            leaf_words,
            budget: budget.clone(),
            clock: 0,
            ticked_at: 0,
            places: Vec::new(),
        })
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

    #[inline(always)]
    pub(super) fn tick(&mut self) {
        if self.nodes.len > self.ticked_at + self.nodes.capacity / TICKS_PER_TABLE {
            (self.clock, self.ticked_at) = (self.clock.wrapping_add(1), self.nodes.len);
        }
    }

    /// The fixed work of a batch. Once the store is large, even a small one waits for a cache miss.
    #[inline(always)]
    pub(super) fn work_per_batch(&self) -> u64 {
        if self.nodes.len < CACHED_NODES { 30 } else { 150 }
    }

    /// The work that each square adds to a batch.
    #[inline(always)]
    pub(super) fn work_per_lookup(&self) -> u64 {
        if self.nodes.len < CACHED_NODES { 5 } else { 9 }
    }

    pub(super) fn trim(&mut self) {
        self.nodes.trim();
        self.leaves.trim();
    }

    #[inline(always)]
    pub(super) fn children(&self, id: u32) -> Quad {
        children_of(&self.nodes.parts[id as usize])
    }

    /// The children of the centre of four nodes.
    #[inline(always)]
    pub(super) fn centre(&self, [nw, ne, sw, se]: Quad) -> Quad {
        [self.children(nw)[3], self.children(ne)[2], self.children(sw)[1], self.children(se)[0]]
    }

    #[inline(always)]
    pub(super) fn prefetch_leaves(&self, quad: Quad) {
        for id in quad {
            prefetch(&self.leaves.parts, leaf_position(id) * self.leaf_words);
        }
    }

    #[inline]
    pub(super) fn leaf(&self, id: u32) -> &[u64] {
        &self.leaves.parts[leaf_position(id) * self.leaf_words..][..self.leaf_words]
    }

    /// The id of one node. The table grows if it must, and no id changes.
    pub(super) fn add_node(&mut self, children: Quad) -> Result<u32> {
        self.nodes.reserve(1, &self.budget)?;
        Ok(self.add_reserved_node(children))
    }

    /// The id of one node, for which there must be room.
    pub(super) fn add_reserved_node(&mut self, children: Quad) -> u32 {
        let mut id = [0];
        self.add_few_nodes(&[children], &mut id);
        id[0]
    }

    /// Like [`add_node`](Self::add_node).
    pub(super) fn add_leaf(&mut self, leaf: &[u64]) -> Result<u32> {
        self.leaves.reserve(1, &self.budget)?;
        let mut id = [0];
        self.add_leaves(leaf, &mut id);
        Ok(id[0])
    }

    /// [`add_nodes`](Self::add_nodes), outside the hot loops.
    #[inline(never)]
    pub(super) fn add_few_nodes(&mut self, quads: &[Quad], ids: &mut [u32]) {
        self.add_nodes(quads, ids);
    }

    /// Finds the id of each quad. There must be room for all to be new.
    #[inline(always)]
    pub(super) fn add_nodes(&mut self, quads: &[Quad], ids: &mut [u32]) {
        let (nodes, index) = (&mut *self.nodes.parts, &mut self.nodes.index);
        self.places.clear();
        self.places.extend(quads.iter().map(|&quad| index.locate(hash_quad(quad))));
        for (id, &place) in ids.iter_mut().zip(&self.places) {
            *id = index.guess(place);
            prefetch_both_ends(nodes, *id as usize);
        }
        for ((id, &place), &quad) in ids.iter_mut().zip(&self.places).zip(quads) {
            let is_match = |id: u32| same_quad(children_of(&nodes[id as usize]), quad);
            if !is_match(*id) {
                let new = self.nodes.len;
                *id = index.find_or_insert(place, new as u32, is_match);
                if *id as usize == new {
                    nodes[new] = [quad[0], quad[1], quad[2], quad[3], 0, NO_MEMO];
                    self.nodes.len += 1;
                }
            }
        }
    }

    /// Finds the id of each leaf. There must be room for all to be new.
    #[inline(always)]
    pub(super) fn add_leaves(&mut self, leaves: &[u64], ids: &mut [u32]) {
        // Two-state leaves get loops of a known length.
        match self.leaf_words {
            4 => self.add_leaves_of(4, leaves, ids),
            words => self.add_leaves_of(words, leaves, ids),
        }
    }

    #[inline(always)]
    fn add_leaves_of(&mut self, words: usize, leaves: &[u64], ids: &mut [u32]) {
        let (cells, index) = (&mut *self.leaves.parts, &mut self.leaves.index);
        self.places.clear();
        self.places.extend(leaves.chunks_exact(words).map(|leaf| index.locate(u64::hash(leaf))));
        for &place in &self.places {
            prefetch(cells, index.guess(place) as usize * words);
        }
        for ((id, &place), leaf) in ids.iter_mut().zip(&self.places).zip(leaves.chunks_exact(words))
        {
            let new = self.leaves.len;
            let position = index.find_or_insert(place, new as u32, |position| {
                let stored = &cells[position as usize * words..][..words];
                stored.iter().zip(leaf).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
            });
            if position as usize == new {
                cells[new * words..][..words].copy_from_slice(leaf);
                self.leaves.len += 1;
            }
            *id = leaf_id(position);
        }
    }
}
