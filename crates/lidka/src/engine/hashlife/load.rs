//! Adding the squares of a pattern to the store, a level at a time from the blocks up.

use super::index::HashPlace;
use super::leaf::LeafKernel;
use super::root::Root;
use super::store::{Quad, SquareCounts, Store};
use crate::Result;
use crate::budget::Lease;
use crate::pattern::{LEAF_LEVEL, Quadtree, SquaresByLevel, Tree};

/// Squares are looked up this many at a time.
const BATCH: usize = if cfg!(test) { 8 } else { 256 };

struct Loader<'a> {
    store: &'a mut Store,
    lease: Lease,
    places: [HashPlace; BATCH],
}

/// The tables of `store` grow if they must, and no id changes.
pub(super) fn load(tree: &Tree, kernel: &dyn LeafKernel, store: &mut Store) -> Result<Root> {
    let levels = SquaresByLevel::of(tree);
    let (mut upward, blocks) = (levels.branches_upward(), &levels.lowest);
    let (words, mut lease) = (store.leaf_words, store.budget.lease());
    lease.grow(levels.branches_upward().map(size_of_val).sum())?;
    let mut loader = Loader { store, lease, places: [HashPlace::default(); BATCH] };
    if tree.root() == 0 {
        return Ok(Root { id: 0, level: kernel.group_level() + 1 });
    }
    let write_leaf = |cells: &mut [u64], quad: Quad| {
        for (position, index) in quad.into_iter().enumerate().filter(|(_, index)| *index != 0) {
            kernel.write_block(cells, position, tree.leaf(blocks[index as usize - 1]));
        }
    };
    let mut ids = if kernel.level() < LEAF_LEVEL {
        let leaves = loader.add_leaves(4 * blocks.len(), |first, cells| {
            for (group, &block) in cells.chunks_exact_mut(4 * words).zip(&blocks[first / 4..]) {
                kernel.write_block(group, 0, tree.leaf(block));
            }
        })?;
        loader.add_nodes(leaves[1..].as_chunks().0, |id| id)?
    } else if kernel.level() == LEAF_LEVEL {
        loader.add_leaves(blocks.len(), |first, cells| {
            for (leaf, &block) in cells.chunks_exact_mut(words).zip(&blocks[first..]) {
                kernel.write_block(leaf, 0, tree.leaf(block));
            }
        })?
    } else if tree.level() == kernel.level() {
        // The root is one leaf wide, but lies across four.
        let [nw, ne, sw, se] = upward.next().map_or([0; 4], |root| root[0]);
        let quads = [[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]];
        let leaves = loader.add_leaves(4, |_, cells| {
            cells
                .chunks_exact_mut(words)
                .zip(quads)
                .for_each(|(leaf, quad)| write_leaf(leaf, quad));
        })?;
        loader.add_nodes(leaves[1..].as_chunks().0, |id| id)?
    } else {
        let quads = upward.next().unwrap_or_default();
        loader.add_leaves(quads.len(), |first, cells| {
            let leaves = cells.chunks_exact_mut(words).zip(&quads[first..]);
            leaves.for_each(|(leaf, &quad)| write_leaf(leaf, quad));
        })?
    };
    for quads in upward {
        ids = loader.add_nodes(quads, |index| ids[index as usize])?;
    }
    Ok(Root { id: ids[1], level: tree.level().max(kernel.level() + 1) })
}

impl Loader<'_> {
    /// Gives 0, and then the id of each leaf. `write` fills the leaves from some number on.
    fn add_leaves(&mut self, count: usize, write: impl Fn(usize, &mut [u64])) -> Result<Vec<u32>> {
        let (mut ids, words) = (self.lease.filled(count + 1, 0)?, self.store.leaf_words);
        self.store.reserve(SquareCounts { nodes: 0, leaves: count })?;
        let mut cells = vec![0; BATCH.min(count) * words];
        for (batch, ids) in ids[1..].chunks_mut(BATCH).enumerate() {
            self.store.budget.fail_if_cancelled()?;
            let cells = &mut cells[..ids.len() * words];
            cells.fill(0);
            write(batch * BATCH, cells);
            self.store.alone(|store| store.add_leaves(cells, &mut self.places, ids));
        }
        Ok(ids)
    }

    /// Gives 0, and then the id of each quad, whose children `id_of` turns into ids.
    fn add_nodes(&mut self, quads: &[Quad], id_of: impl Fn(u32) -> u32) -> Result<Vec<u32>> {
        let mut ids = self.lease.filled(quads.len() + 1, 0)?;
        self.store.reserve(SquareCounts { nodes: quads.len(), leaves: 0 })?;
        for (quads, ids) in quads.chunks(BATCH).zip(ids[1..].chunks_mut(BATCH)) {
            self.store.budget.fail_if_cancelled()?;
            let quads: Vec<_> = quads.iter().map(|quad| quad.map(&id_of)).collect();
            self.store.alone(|store| store.add_nodes(&quads, &mut self.places, ids));
        }
        Ok(ids)
    }
}
