//! One leap of `2^exponent` generations.
//!
//! The memo of a level-`L` node is its centre after `2^min(exponent, L - 2)` generations. It comes
//! from the memos of nine overlapping squares, then those of four squares made from these. A node
//! too large to go at full speed skips the second round, and only takes the centres of the four.
//!
//! Squares of one level do not depend on each other, so each stage is done for a whole *batch* of
//! them at once. Their cache misses overlap, loops replace unpredictable branches, and the leaf
//! kernel fills its vectors.
//!
//! There is no recursion. Each level in progress has a [`LevelFrame`], and owns a stretch of one
//! stack of ids: its *queue* of nodes that lack a memo, then the *parts* of its current batch. A
//! queued node already carries the label of the memo it waits for, so it is queued only once.
//! Between any two stages the leap can pause, and a collection can renumber the stack.

use super::label::{self, NO_MEMO};
use super::leaf::{LeafKernel, LeafStep};
use super::root::Root;
use super::store::{LABEL, MEMO, Quad, SquareCounts, Store, children_of};
use crate::Result;
use crate::budget::{Budget, Lease};
use crate::simd::memory::prefetch_both_ends;

pub(super) const MAX_BATCH: usize = 512;

/// The most ids that one stage adds to the stack for each node: nine parts, all queued.
const STACK_PER_NODE: usize = 18;

#[derive(Clone, Copy, PartialEq, Eq)]
enum LeapStage {
    /// Take the next batch, and find its nine squares.
    Nine,
    /// Find the four squares that the memos of the nine make.
    Four,
    /// Join the memos of the four.
    Join,
}

#[derive(Clone, Copy)]
struct LevelFrame {
    /// The first node of the queue that has no memo yet, and so the start of the batch.
    next: usize,
    batch_len: usize,
    /// Where the queue ends and the parts begin.
    queue_end: usize,
    stage: LeapStage,
}

/// Why [`Leap::run`] returned.
pub(super) enum LeapOutcome {
    /// The centre of the root, at the end of the leap.
    Done(Root),
    /// The store must have this much room for the leap to go on.
    Needs(SquareCounts),
    /// The allowance is used up.
    Paused,
}

pub(super) struct Leap {
    exponent: u32,
    odd: bool,
    root_level: u32,
    /// Empty when no leap is under way.
    frames: Vec<LevelFrame>,
    stack: Vec<u32>,
    /// The length of the stack's used part.
    top: usize,
    /// The most nodes in a batch. Smaller batches pin less memory.
    pub(super) batch_limit: usize,
    /// Work that has not been reported yet.
    pub(super) work: u64,
    quads: Vec<Quad>,
    ids: Vec<u32>,
    leaves: Vec<u64>,
    lease: Lease,
}

/// The four overlapping quads of a 3×3 grid.
#[inline(always)]
fn overlapping([nw, n, ne, w, c, e, sw, s, se]: [u32; 9]) -> [Quad; 4] {
    [[nw, n, w, c], [n, ne, c, e], [w, c, sw, s], [c, e, s, se]]
}

/// A buffer of `len` items, with whatever they last held.
#[inline(always)]
pub(super) fn scratch<T: Copy + Default>(items: &mut Vec<T>, len: usize) -> &mut [T] {
    if items.len() < len {
        items.resize(len, T::default());
    }
    &mut items[..len]
}

impl Leap {
    pub(super) fn new(budget: &Budget) -> Self {
        Self {
            exponent: 0,
            odd: false,
            root_level: 0,
            frames: Vec::new(),
            stack: Vec::new(),
            top: 0,
            batch_limit: MAX_BATCH,
            work: 0,
            quads: Vec::new(),
            ids: Vec::new(),
            leaves: Vec::new(),
            lease: budget.lease(),
        }
    }

    /// The exponent of the leap that is under way.
    pub(super) fn exponent(&self) -> Option<u32> {
        (self.top > 0).then_some(self.exponent)
    }

    /// The ids that a collection must keep, with their memos.
    pub(super) fn pinned(&mut self) -> &mut [u32] {
        &mut self.stack[..self.top]
    }

    /// `root` is at least `exponent + 2` levels high, and above the leaves. `odd` is the parity of
    /// its generation, if the rule cares.
    pub(super) fn start(
        &mut self,
        store: &mut Store,
        root: Root,
        exponent: u32,
        odd: bool,
    ) -> Result<()> {
        self.reserve_stack(2)?;
        (self.exponent, self.odd, self.root_level) = (exponent, odd, root.level);
        (self.stack[0], self.top) = (root.id, 1);
        self.queue_parts(store, 0, root.level);
        Ok(())
    }

    /// Gives up the leap. Finished memos stay.
    pub(super) fn abandon(&mut self, store: &mut Store) {
        for frame in self.frames.drain(..) {
            for &id in &self.stack[frame.next..frame.queue_end] {
                store.nodes.parts[id as usize][LABEL] = NO_MEMO;
            }
        }
        (self.stack, self.top) = (Vec::new(), 0);
        self.lease.shrink(self.lease.bytes());
    }

    #[cold]
    fn reserve_stack(&mut self, room: usize) -> Result<()> {
        let missing = (self.top + room).saturating_sub(self.stack.len());
        self.lease.reserve(&mut self.stack, missing)?;
        self.stack.resize(self.stack.capacity(), 0);
        Ok(())
    }

    /// Goes on until `work` reaches `allowance`, and for at least one stage.
    #[inline(always)]
    pub(super) fn run(
        &mut self,
        store: &mut Store,
        kernel: &mut dyn LeafKernel,
        allowance: u64,
    ) -> Result<LeapOutcome> {
        let lowest_level = kernel.level() + 1;
        while let Some(&frame) = self.frames.last() {
            let depth = self.frames.len() - 1;
            let level = self.root_level - depth as u32;
            let batch_len = match frame.stage {
                LeapStage::Nine => (frame.queue_end - frame.next).min(self.batch_limit),
                LeapStage::Four | LeapStage::Join => frame.batch_len,
            };
            let frame = LevelFrame { batch_len, ..frame };
            let room = SquareCounts { nodes: 5 * batch_len, leaves: 4 * batch_len };
            if !store.has_room(room) {
                return Ok(LeapOutcome::Needs(room));
            }
            if self.stack.len() - self.top < STACK_PER_NODE * batch_len {
                self.reserve_stack(STACK_PER_NODE * batch_len)?;
            }
            self.work += store.work_per_batch();
            store.tick();
            match frame.stage {
                LeapStage::Nine if level == lowest_level => self.step_leaves(store, kernel, frame),
                LeapStage::Nine => {
                    self.find_nine(store, frame);
                    self.frames[depth] = LevelFrame { stage: LeapStage::Four, ..frame };
                    self.queue_parts(store, frame.queue_end, level - 1);
                }
                LeapStage::Four if level - 2 <= self.exponent => {
                    self.gather_four(store, frame);
                    let parts = &mut self.stack[frame.queue_end..][..4 * batch_len];
                    store.add_nodes(&self.quads[..parts.len()], parts);
                    self.top = frame.queue_end + parts.len();
                    self.frames[depth].stage = LeapStage::Join;
                    self.queue_parts(store, frame.queue_end, level - 1);
                }
                LeapStage::Four => {
                    self.gather_four(store, frame);
                    self.take_centres(store, kernel, frame, level == lowest_level + 1);
                    self.join(store, frame);
                }
                LeapStage::Join => {
                    for id in &mut self.stack[frame.queue_end..self.top] {
                        *id = store.nodes.parts[*id as usize][MEMO];
                    }
                    self.join(store, frame);
                }
            }
            if self.work >= allowance && !self.frames.is_empty() {
                return Ok(LeapOutcome::Paused);
            }
        }
        // The caller adds one node, to trim the result.
        let room = SquareCounts { nodes: 1, leaves: 0 };
        if !store.has_room(room) {
            return Ok(LeapOutcome::Needs(room));
        }
        self.top = 0;
        let id = store.nodes.parts[self.stack[0] as usize][MEMO];
        Ok(LeapOutcome::Done(Root { id, level: self.root_level - 1 }))
    }

    /// Opens a frame for those of the ids from `start` up that lack the memo of their level.
    #[inline(always)]
    fn queue_parts(&mut self, store: &mut Store, start: usize, level: u32) {
        let meaning = label::ahead_by(self.exponent.min(level - 2), self.odd);
        let (nodes, label) = (&mut *store.nodes.parts, label::stamped(meaning, store.clock));
        // The empty square is its own future.
        nodes[0][LABEL] = label;
        let (parts, queue) = self.stack[start..].split_at_mut(self.top - start);
        let mut len = 0;
        for &id in &*parts {
            queue[len] = id;
            let old_label = std::mem::replace(&mut nodes[id as usize][LABEL], label);
            len += usize::from(label::meaning(old_label) != meaning);
        }
        if len > 0 {
            let (next, queue_end) = (self.top, self.top + len);
            self.frames.push(LevelFrame { next, batch_len: 0, queue_end, stage: LeapStage::Nine });
            self.top = queue_end;
        }
    }

    /// The parts become the five new squares of each node, and after all those, its four children.
    #[inline(always)]
    fn find_nine(&mut self, store: &mut Store, frame: LevelFrame) {
        let (queue, parts) = self.stack.split_at_mut(frame.queue_end);
        let (sides, corners) = parts[..9 * frame.batch_len].split_at_mut(5 * frame.batch_len);
        let corners = corners.as_chunks_mut().0;
        for (corners, &id) in corners.iter_mut().zip(&queue[frame.next..]) {
            *corners = store.children(id);
            for child in *corners {
                prefetch_both_ends(&store.nodes.parts, child as usize);
            }
        }
        let quads = scratch(&mut self.quads, sides.len());
        for (quads, corners) in quads.as_chunks_mut().0.iter_mut().zip(&*corners) {
            let (nw, ne) = (store.children(corners[0]), store.children(corners[1]));
            let (sw, se) = (store.children(corners[2]), store.children(corners[3]));
            *quads = [
                [nw[1], ne[0], nw[3], ne[2]],
                [nw[2], nw[3], sw[0], sw[1]],
                [nw[3], ne[2], sw[1], se[0]],
                [ne[2], ne[3], se[0], se[1]],
                [sw[1], se[0], sw[3], se[2]],
            ];
        }
        store.add_nodes(quads, sides);
        self.top = frame.queue_end + 9 * frame.batch_len;
        self.work += 10 * store.work_per_lookup() * frame.batch_len as u64;
    }

    /// Fills `quads` with four for each node, from the memos of its nine.
    #[inline(always)]
    fn gather_four(&mut self, store: &Store, frame: LevelFrame) {
        let (sides, corners) = self.stack[frame.queue_end..self.top].split_at(5 * frame.batch_len);
        let quads = scratch(&mut self.quads, 4 * frame.batch_len).as_chunks_mut().0;
        let nines = sides.as_chunks().0.iter().zip(corners.as_chunks().0);
        for (quads, (&[n, w, c, e, s], &[nw, ne, sw, se])) in quads.iter_mut().zip(nines) {
            let mut nine = [nw, n, ne, w, c, e, sw, s, se];
            for id in &mut nine {
                *id = store.nodes.parts[*id as usize][MEMO];
            }
            *quads = overlapping(nine);
        }
    }

    /// The parts become the centres of the four `quads` of each node.
    #[inline(always)]
    fn take_centres(
        &mut self,
        store: &mut Store,
        kernel: &mut dyn LeafKernel,
        frame: LevelFrame,
        of_leaves: bool,
    ) {
        let parts = &mut self.stack[frame.queue_end..][..4 * frame.batch_len];
        let quads = &mut self.quads[..parts.len()];
        if of_leaves {
            let leaves = scratch(&mut self.leaves, quads.len() * store.leaf_words);
            let step = LeafStep { generations: 0, odd: false };
            self.work += kernel.step(&store.leaves.parts, quads, step, leaves);
            store.add_leaves(leaves, parts);
        } else {
            for quad in &mut *quads {
                *quad = store.centre(*quad);
            }
            store.add_nodes(quads, parts);
        }
    }

    /// The parts are the quarters of each node's memo.
    #[inline(always)]
    fn join(&mut self, store: &mut Store, frame: LevelFrame) {
        let quads = self.stack[frame.queue_end..][..4 * frame.batch_len].as_chunks().0;
        store.add_nodes(quads, scratch(&mut self.ids, frame.batch_len));
        self.finish_batch(store, frame);
    }

    #[inline(always)]
    fn step_leaves(&mut self, store: &mut Store, kernel: &mut dyn LeafKernel, frame: LevelFrame) {
        let quads = scratch(&mut self.quads, frame.batch_len);
        for (quad, &id) in quads.iter_mut().zip(&self.stack[frame.next..]) {
            *quad = children_of(&store.nodes.parts[id as usize]);
            store.prefetch_leaves(*quad);
        }
        let leaves = scratch(&mut self.leaves, frame.batch_len * store.leaf_words);
        let step =
            LeafStep { generations: 1 << self.exponent.min(kernel.level() - 1), odd: self.odd };
        self.work += kernel.step(&store.leaves.parts, quads, step, leaves);
        self.work += 4 * store.work_per_lookup() * frame.batch_len as u64;
        store.add_leaves(leaves, scratch(&mut self.ids, frame.batch_len));
        self.finish_batch(store, frame);
    }

    /// Makes `ids` the memos of the batch, and closes the frame if that was its last.
    #[inline(always)]
    fn finish_batch(&mut self, store: &mut Store, frame: LevelFrame) {
        let next = frame.next + frame.batch_len;
        for (&id, &memo) in self.stack[frame.next..next].iter().zip(&self.ids) {
            store.nodes.parts[id as usize][MEMO] = memo;
        }
        self.frames.pop();
        if next < frame.queue_end {
            self.frames.push(LevelFrame { next, stage: LeapStage::Nine, ..frame });
            self.top = frame.queue_end;
        } else {
            self.top = self.frames.last().map_or(1, LevelFrame::parts_end);
        }
    }
}

impl LevelFrame {
    /// Where the queue of the level below starts.
    fn parts_end(&self) -> usize {
        self.queue_end + self.batch_len * if self.stage == LeapStage::Four { 9 } else { 4 }
    }
}
