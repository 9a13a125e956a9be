//! The square that holds the whole pattern: resizing it about its centre, and showing it to the
//! rest of the library.

use super::access::StoreAccess;
use super::leaf::LeafKernel;
use super::store::{Quad, SquareCounts, Store, leaf_id, leaf_position};
use crate::pattern::{Block, LEAF_LEVEL, Quadtree};

/// A node that is centred like the root of a [`Tree`](crate::pattern::Tree).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Root {
    pub(super) id: u32,
    pub(super) level: u32,
}

impl Root {
    /// The room that [`padded`](Self::padded) needs.
    pub(super) fn room_to_pad(self, level: u32) -> SquareCounts {
        SquareCounts { nodes: 4 * (level - self.level) as usize + 1, leaves: 0 }
    }

    /// The same cells under a root of a higher level.
    pub(super) fn padded(self, level: u32, store: &mut StoreAccess) -> Self {
        let mut quad = store.children(self.id);
        for _ in self.level..level {
            let [nw, ne, sw, se] = quad;
            let corners = [[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]];
            quad = corners.map(|corner| store.add_node(corner));
        }
        Self { id: store.add_node(quad), level }
    }

    /// The same cells under the smallest root. There must be room for one node.
    pub(super) fn trimmed(self, group_level: u32, store: &mut StoreAccess) -> Self {
        let (mut quad, mut level) = (store.children(self.id), self.level);
        let live = |quad: Quad| quad.iter().filter(|&&id| id != 0).count();
        while level > group_level + 1 {
            let centre = store.centre(quad);
            if live(centre) != quad.iter().map(|&id| live(store.children(id))).sum::<usize>() {
                break;
            }
            (quad, level) = (centre, level - 1);
        }
        Self { id: store.add_node(quad), level }
    }
}

/// The store as a [`Quadtree`], whose leaves are the [groups](super::leaf) of the store's leaves.
pub(super) struct StoreView<'a> {
    pub(super) root: Root,
    pub(super) store: &'a Store,
    pub(super) kernel: &'a dyn LeafKernel,
}

impl StoreView<'_> {
    fn has_small_leaves(&self) -> bool {
        self.kernel.level() < LEAF_LEVEL
    }

    fn with_group<T>(&self, id: u32, read: impl FnOnce(&[u64]) -> T) -> T {
        if !self.has_small_leaves() {
            return read(self.store.leaf(leaf_id(id)));
        }
        let mut group = Block::default();
        for (cells, leaf) in group.chunks_exact_mut(2).zip(self.store.children(id)) {
            cells.copy_from_slice(self.store.leaf(leaf));
        }
        read(&group)
    }
}

impl Quadtree for StoreView<'_> {
    fn root(&self) -> u32 {
        self.root.id
    }

    fn level(&self) -> u32 {
        self.root.level
    }

    fn leaf_level(&self) -> u32 {
        self.kernel.group_level()
    }

    fn planes(&self) -> usize {
        self.kernel.state_planes()
    }

    fn leaf_ids(&self) -> usize {
        if self.has_small_leaves() { self.store.nodes.len } else { self.store.leaves.len }
    }

    fn branch_ids(&self) -> usize {
        self.store.nodes.len
    }

    #[inline(always)]
    fn children(&self, id: u32) -> Quad {
        self.store.children(id).map(|child| leaf_position(child) as u32)
    }

    fn block(&self, leaf: u32, x: usize, y: usize) -> Block {
        self.with_group(leaf, |group| self.kernel.read_block(group, 2 * y + x))
    }

    fn leaf_population(&self, leaf: u32) -> u32 {
        self.with_group(leaf, |group| self.kernel.population(group))
    }
}
