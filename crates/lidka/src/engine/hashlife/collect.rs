//! Collection: marks what is still wanted, and slides it down over the rest.
//!
//! Squares keep their order, so a square's new id is the number of marks before it, and the marks
//! alone, which fit in the cache, translate every id.

use super::store::{LABEL, MEMO, NO_LABEL, Store, children_of, is_leaf, leaf_id, leaf_position};

/// What a collection keeps besides the roots and their memos.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    /// The memo of every square that it keeps.
    Memos,
    /// Only the squares that these are made of.
    Cells,
}

struct Marks {
    bits: Vec<u64>,
    /// For each word of `bits`, the number of marks before it.
    counts: Vec<u32>,
}

impl Marks {
    /// Only the empty square is marked.
    fn new(len: usize) -> Self {
        let mut bits = vec![0; len.div_ceil(64)];
        bits[0] = 1;
        Self { bits, counts: Vec::new() }
    }

    fn has(&self, position: usize) -> bool {
        self.bits[position / 64] >> (position % 64) & 1 == 1
    }

    /// Whether the mark is new.
    fn set(&mut self, position: usize) -> bool {
        let is_new = !self.has(position);
        self.bits[position / 64] |= 1 << (position % 64);
        is_new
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
        self.bits.iter().enumerate().flat_map(|(word, &bits)| {
            let rest = |&bits: &u64| Some(bits & bits.wrapping_sub(1));
            let each = std::iter::successors(Some(bits), rest).take_while(|&bits| bits != 0);
            each.map(move |bits| 64 * word + bits.trailing_zeros() as usize)
        })
    }
}

struct Survivors {
    nodes: Marks,
    leaves: Marks,
}

impl Survivors {
    /// Marks a square, and notes it if its own parts are still to be marked.
    fn mark(&mut self, id: u32, unvisited: &mut Vec<u32>) {
        if is_leaf(id) {
            self.leaves.set(leaf_position(id));
        } else if self.nodes.set(id as usize) {
            unvisited.push(id);
        }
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
    /// Renumbers `root` and `pinned`, whose memos stay too. Every other id becomes meaningless.
    /// Gives the work done.
    pub(super) fn collect(&mut self, root: &mut u32, pinned: &mut [u32], keep: Keep) -> u64 {
        let mut survivors = self.survivors(*root, pinned, keep);
        (self.nodes.len, self.leaves.len) = (survivors.nodes.count(), survivors.leaves.count());
        for (new, old) in survivors.nodes.positions().enumerate() {
            let mut node = self.nodes.parts[old];
            if !survivors.has(node[MEMO]) {
                (node[MEMO], node[LABEL]) = (0, NO_LABEL);
            }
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
        (40 * (self.nodes.len + self.leaves.len) + self.bytes() / 64) as u64
    }

    fn survivors(&self, root: u32, pinned: &[u32], keep: Keep) -> Survivors {
        let mut survivors =
            Survivors { nodes: Marks::new(self.nodes.len), leaves: Marks::new(self.leaves.len) };
        let mut unvisited = Vec::new();
        survivors.mark(root, &mut unvisited);
        for &id in pinned {
            survivors.mark(id, &mut unvisited);
            if !is_leaf(id) {
                survivors.mark(self.nodes.parts[id as usize][MEMO], &mut unvisited);
            }
        }
        while let Some(id) = unvisited.pop() {
            let node = &self.nodes.parts[id as usize];
            for child in children_of(node) {
                survivors.mark(child, &mut unvisited);
            }
            if keep == Keep::Memos {
                survivors.mark(node[MEMO], &mut unvisited);
            }
        }
        survivors
    }
}
