//! Garbage collection: marks the squares to keep, and compacts the tables in place.
//!
//! Squares keep their order, so a square's new id is the number of marks before it, and the marks
//! alone, which fit in the cache, translate every id.

use super::label::{self, NO_MEMO};
use super::store::{
    LABEL, MEMO, Store, TICKS_PER_TABLE, children_of, is_leaf, leaf_id, leaf_position,
};
use crate::pattern::block::set_bits;

/// A collection caps ages at this, so that they do not wrap around with the 8-bit clock.
const MAX_AGE: u8 = 128;

/// About how many nodes to read for an estimate.
const SAMPLES: usize = 4096;

struct MarkBits {
    bits: Vec<u64>,
    /// For each word of `bits`, the number of marks before it.
    counts: Vec<u32>,
}

impl MarkBits {
    /// Only the empty square is marked.
    fn new(len: usize) -> Self {
        let mut bits = vec![0; len.div_ceil(64)];
        bits[0] = 1;
        Self { bits, counts: Vec::new() }
    }

    fn has(&self, position: usize) -> bool {
        self.bits[position / 64] >> (position % 64) & 1 == 1
    }

    fn set(&mut self, position: usize) {
        self.bits[position / 64] |= 1 << (position % 64);
    }

    /// Gives the number of marks.
    fn count(&mut self) -> usize {
        let mut total = 0;
        self.counts.extend(self.bits.iter().map(|bits| {
            total += bits.count_ones();
            total - bits.count_ones()
        }));
        total as usize
    }

    fn new_position(&self, position: usize) -> u32 {
        let earlier = self.bits[position / 64] & ((1 << (position % 64)) - 1);
        self.counts[position / 64] + earlier.count_ones()
    }

    fn positions(&self) -> impl Iterator<Item = usize> {
        let words = self.bits.iter().enumerate();
        words.flat_map(|(word, &bits)| set_bits(bits).map(move |bit| 64 * word + bit as usize))
    }
}

struct Survivors {
    nodes: MarkBits,
    leaves: MarkBits,
}

impl Survivors {
    fn mark(&mut self, id: u32) {
        if is_leaf(id) { self.leaves.set(leaf_position(id)) } else { self.nodes.set(id as usize) }
    }

    fn has(&self, id: u32) -> bool {
        if is_leaf(id) { self.leaves.has(leaf_position(id)) } else { self.nodes.has(id as usize) }
    }

    fn new_id(&self, id: u32) -> u32 {
        if is_leaf(id) {
            leaf_id(self.leaves.new_position(leaf_position(id)))
        } else {
            self.nodes.new_position(id as usize)
        }
    }
}

impl Store {
    /// The ages of some evenly spaced nodes among the first `len`; `None` for one with no memo.
    fn sample_ages(&self, len: usize) -> impl ExactSizeIterator<Item = Option<u8>> {
        self.nodes.parts[..len].iter().step_by(len / SAMPLES + 1).map(|node| {
            (label::meaning(node[LABEL]) != NO_MEMO)
                .then(|| label::age(node[LABEL], self.clock.now))
        })
    }

    /// The share of the older half of the nodes that was used while the newest quarter was added.
    pub(super) fn reuse_of_old_nodes(&self) -> f32 {
        let ticks = TICKS_PER_TABLE * self.nodes.len / self.nodes.capacity / 4;
        let ages = self.sample_ages(self.nodes.len.div_ceil(2));
        let samples = ages.len();
        ages.flatten().filter(|&age| usize::from(age) <= ticks).count() as f32 / samples as f32
    }

    /// The age below which about `share` of the nodes are.
    fn age_limit(&self, share: f32) -> u8 {
        let mut ages: Vec<_> =
            self.sample_ages(self.nodes.len).map(|age| age.unwrap_or(u8::MAX)).collect();
        let rank = (ages.len() as f32 * share) as usize;
        if rank == 0 { 0 } else { *ages.select_nth_unstable(rank).1 }
    }

    /// Keeps and renumbers `root`, the `pinned` nodes with their memos, and the most recently used
    /// `share` of the nodes with theirs. Every other id becomes meaningless. Gives the work done.
    pub(super) fn collect(&mut self, root: &mut u32, pinned: &mut [u32], share: f32) -> u64 {
        let old_len = self.nodes.len;
        let mut survivors =
            Survivors { nodes: MarkBits::new(old_len), leaves: MarkBits::new(self.leaves.len) };
        survivors.mark(*root);
        for &id in &*pinned {
            survivors.mark(id);
            survivors.mark(self.nodes.parts[id as usize][MEMO]);
        }
        self.mark(&mut survivors, self.age_limit(share));
        (self.nodes.len, self.leaves.len) = (survivors.nodes.count(), survivors.leaves.count());
        for (new, old) in survivors.nodes.positions().enumerate() {
            let mut node = self.nodes.parts[old];
            if !survivors.has(node[MEMO]) {
                (node[MEMO], node[LABEL]) = (0, NO_MEMO);
            }
            let age = label::age(node[LABEL], self.clock.now).min(MAX_AGE);
            node[LABEL] = label::stamped(node[LABEL], self.clock.now.wrapping_sub(age));
            for id in &mut node[..=MEMO] {
                *id = survivors.new_id(*id);
            }
            self.nodes.parts[new] = node;
        }
        let words = self.leaf_words;
        for (new, old) in survivors.leaves.positions().enumerate() {
            self.leaves.parts.copy_within(old * words..(old + 1) * words, new * words);
        }
        for id in pinned.iter_mut().chain([root]) {
            *id = survivors.new_id(*id);
        }
        self.nodes.rebuild_index();
        self.leaves.rebuild_index();
        self.clock.ticked_at = self.nodes.len;
        (10 * old_len + 25 * (self.nodes.len + self.leaves.len)) as u64
    }

    /// Reads the nodes in order, which is far quicker than following their links.
    fn mark(&self, survivors: &mut Survivors, age_limit: u8) {
        let nodes = &self.nodes.parts[..self.nodes.len];
        for (id, node) in nodes.iter().enumerate() {
            let has_memo = label::meaning(node[LABEL]) != NO_MEMO;
            if has_memo && label::age(node[LABEL], self.clock.now) < age_limit {
                survivors.nodes.set(id);
                survivors.mark(node[MEMO]);
            }
        }
        // A parent comes after its children, unless another thread added them to its own range.
        let mut passed = Vec::new();
        for id in (0..nodes.len()).rev() {
            let mut next = survivors.nodes.has(id).then_some(id);
            while let Some(parent) = next {
                for child in children_of(&nodes[parent]) {
                    // A leaf's id is negative as a signed number.
                    if child as i32 > id as i32 && !survivors.has(child) {
                        passed.push(child as usize);
                    }
                    survivors.mark(child);
                }
                next = passed.pop();
            }
        }
    }
}
