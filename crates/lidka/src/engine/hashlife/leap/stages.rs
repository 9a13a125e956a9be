//! What each stage of a leap does to one batch of nodes.

use super::{Leap, LeapStage, LevelFrame, scratch};
use crate::engine::hashlife::access::StoreAccess;
use crate::engine::hashlife::label;
use crate::engine::hashlife::leaf::{LeafKernel, LeafStep};
use crate::engine::hashlife::store::Quad;
use crate::simd::memory::prefetch_both_ends;
use std::sync::atomic::Ordering::{Relaxed, Release};

/// The four overlapping quads of a 3×3 grid.
#[inline(always)]
fn overlapping([nw, n, ne, w, c, e, sw, s, se]: [u32; 9]) -> [Quad; 4] {
    [[nw, n, w, c], [n, ne, c, e], [w, c, sw, s], [c, e, s, se]]
}

impl Leap {
    /// The parts become the nine squares of each node.
    #[inline(always)]
    pub(super) fn find_nine(&mut self, store: &mut StoreAccess, frame: LevelFrame) {
        let nodes = store.nodes;
        let children = |id: u32| nodes[id as usize].children();
        let (queue, parts) = self.stack.split_at_mut(frame.queue_end);
        let nines = parts[..9 * frame.batch_len].as_chunks_mut::<9>().0;
        for (nine, &id) in nines.iter_mut().zip(&queue[frame.next..]) {
            let corners = children(id);
            [nine[0], nine[2], nine[6], nine[8]] = corners;
            for child in corners {
                prefetch_both_ends(nodes, child as usize);
            }
        }
        let quads = scratch(&mut self.quads, 5 * frame.batch_len);
        for (quads, nine) in quads.as_chunks_mut().0.iter_mut().zip(&*nines) {
            let (nw, ne) = (children(nine[0]), children(nine[2]));
            let (sw, se) = (children(nine[6]), children(nine[8]));
            *quads = [
                [nw[1], ne[0], nw[3], ne[2]],
                [nw[2], nw[3], sw[0], sw[1]],
                [nw[3], ne[2], sw[1], se[0]],
                [ne[2], ne[3], se[0], se[1]],
                [sw[1], se[0], sw[3], se[2]],
            ];
        }
        let sides = scratch(&mut self.ids, quads.len());
        store.add_nodes(quads, &mut self.places, sides);
        for (nine, &sides) in nines.iter_mut().zip(sides.as_chunks().0) {
            [nine[1], nine[3], nine[4], nine[5], nine[7]] = sides;
        }
        self.top = frame.queue_end + 9 * frame.batch_len;
        self.work += 10 * store.work_per_lookup() * frame.batch_len as u64;
    }

    /// Fills `quads` with four for each node, from the memos of its nine.
    #[inline(always)]
    pub(super) fn gather_four(&mut self, store: &StoreAccess, frame: LevelFrame) {
        let (nodes, nines) =
            (store.nodes, self.stack[frame.queue_end..self.top].as_chunks::<9>().0);
        let quads = scratch(&mut self.quads, 4 * frame.batch_len).as_chunks_mut().0;
        for (quads, &(mut nine)) in quads.iter_mut().zip(nines) {
            for id in &mut nine {
                *id = nodes[*id as usize].memo().load(Relaxed);
            }
            *quads = overlapping(nine);
        }
    }

    /// The parts become the centres of the four `quads` of each node.
    #[inline(always)]
    pub(super) fn take_centres(
        &mut self,
        store: &mut StoreAccess,
        kernel: &mut dyn LeafKernel,
        frame: LevelFrame,
        of_leaves: bool,
    ) {
        let parts = &mut self.stack[frame.queue_end..][..4 * frame.batch_len];
        let quads = &mut self.quads[..parts.len()];
        if of_leaves {
            let leaves = scratch(&mut self.leaves, quads.len() * store.leaf_words);
            let step = LeafStep { generations: 0, odd: false };
            self.work += kernel.step(store.leaves, quads, step, leaves);
            store.add_leaves(leaves, &mut self.places, parts);
        } else {
            for quad in &mut *quads {
                *quad = store.centre(*quad);
            }
            store.add_nodes(quads, &mut self.places, parts);
        }
    }

    /// The parts are the quarters of each node's memo.
    #[inline(always)]
    pub(super) fn join(&mut self, store: &mut StoreAccess, frame: LevelFrame) {
        let quads = self.stack[frame.queue_end..][..4 * frame.batch_len].as_chunks().0;
        store.add_nodes(quads, &mut self.places, scratch(&mut self.ids, frame.batch_len));
        self.finish_batch(store, frame);
    }

    #[inline(always)]
    pub(super) fn step_leaves(
        &mut self,
        store: &mut StoreAccess,
        kernel: &mut dyn LeafKernel,
        frame: LevelFrame,
    ) {
        let quads = scratch(&mut self.quads, frame.batch_len);
        for (quad, &id) in quads.iter_mut().zip(&self.stack[frame.next..]) {
            *quad = store.children(id);
            store.prefetch_leaves(*quad);
        }
        let leaves = scratch(&mut self.leaves, frame.batch_len * store.leaf_words);
        let step =
            LeafStep { generations: 1 << self.exponent.min(kernel.level() - 1), odd: self.odd };
        self.work += kernel.step(store.leaves, quads, step, leaves);
        self.work += 4 * store.work_per_lookup() * frame.batch_len as u64;
        store.add_leaves(leaves, &mut self.places, scratch(&mut self.ids, frame.batch_len));
        self.finish_batch(store, frame);
    }

    /// Makes `ids` the memos of the batch, and closes the frame if that was its last.
    #[inline(always)]
    fn finish_batch(&mut self, store: &StoreAccess, frame: LevelFrame) {
        let (nodes, next) = (store.nodes, frame.next + frame.batch_len);
        let ready = label::stamped(self.meaning(frame.level), store.clock.now);
        for (&id, &memo) in self.stack[frame.next..next].iter().zip(&self.ids) {
            nodes[id as usize].memo().store(memo, Relaxed);
            nodes[id as usize].label().store(ready, Release);
        }
        self.frames.pop();
        if next < frame.own_end {
            self.frames.push(LevelFrame { next, batch_len: 0, stage: LeapStage::Nine, ..frame });
            self.top = frame.queue_end;
        } else {
            self.top = frame.queue_start;
        }
    }
}
