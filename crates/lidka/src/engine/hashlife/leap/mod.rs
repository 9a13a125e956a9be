//! One leap of `2^exponent` generations, or one thread's share of it.
//!
//! The memo of a level-`L` node is its centre after `2^min(exponent, L - 2)` generations. It comes
//! from the memos of nine overlapping squares, then those of four squares made from these. A node
//! too large to go at full speed skips the second round, and only takes the centres of the four.
//!
//! Squares of one level do not depend on each other, so each of the [`stages`] is done for a whole
//! *batch* of them at once. Their cache misses overlap, loops replace unpredictable branches, and
//! the leaf kernel fills its vectors.
//!
//! There is no recursion. Each level in progress has a [`LevelFrame`], and owns a stretch of one
//! stack of ids: its *queue* of nodes that lack a memo, then the *parts* of its current batch. A
//! queued node is labelled as pending, so it is queued only once. Between any two stages the leap
//! can pause, and a collection can renumber the stack.

mod stages;

use super::access::StoreAccess;
use super::index::HashPlace;
use super::label::{self, NO_MEMO, PENDING};
use super::leaf::LeafKernel;
use super::mailbox::Mailboxes;
use super::root::Root;
use super::store::{LABEL, MEMO, Quad, SquareCounts, Store};
use crate::Result;
use crate::budget::{Budget, Lease};
use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub(super) const MAX_BATCH: usize = 512;

/// The most ids that one stage adds to the stack for each node: nine parts, all queued.
const STACK_PER_NODE: usize = 18;

/// A small batch mostly waits for memory, so half of it would take as long as all. Another thread
/// gets at least this many nodes, which must stand for this many squares of the lowest level.
const LEAST_SHARED_NODES: usize = if cfg!(test) { 1 } else { 8 };
const LEAST_SHARED_SQUARES: usize = if cfg!(test) { 4 } else { 64 };

/// The most squares that one stage adds for a batch of this many nodes.
pub(super) const fn room_for_batch(len: usize) -> SquareCounts {
    SquareCounts { nodes: 5 * len, leaves: 4 * len }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LeapStage {
    /// Take the next batch, and find its nine squares.
    Nine,
    /// Find the four squares that the memos of the nine make.
    Four,
    /// Join the memos of the four.
    Join,
}

/// Positions are those in the stack.
#[derive(Clone, Copy)]
struct LevelFrame {
    level: u32,
    stage: LeapStage,
    queue_start: usize,
    /// The first node of the queue that has no memo yet, and so the start of the batch.
    next: usize,
    /// 0 until the batch is taken.
    batch_len: usize,
    /// Where the queue ends and the parts begin.
    queue_end: usize,
    /// The nodes from here to the end of the queue were given to other threads.
    own_end: usize,
    /// The parts before this are known to have their memos.
    ready_end: usize,
}

/// Why [`Leap::run`] returned.
pub(super) enum LeapOutcome {
    /// Every queue is finished.
    Done,
    /// The store must have this much room for the leap to go on.
    Needs(SquareCounts),
    /// The allowance is used up.
    Paused,
    /// Another thread is still working on this node.
    Waits { id: u32, level: u32 },
}

pub(super) struct Leap {
    exponent: u32,
    odd: bool,
    root_level: u32,
    /// By falling level.
    frames: Vec<LevelFrame>,
    stack: Vec<u32>,
    /// The length of the stack's used part. It is 0 when no leap is under way.
    top: usize,
    /// Whether other threads have had a share in this leap.
    pub(super) is_shared: bool,
    /// The most nodes in a batch. Smaller batches pin less memory.
    pub(super) batch_limit: usize,
    /// Work that has not been reported yet.
    pub(super) work: u64,
    /// Written in place of a label, which avoids a branch.
    unused_label: AtomicU32,
    quads: Vec<Quad>,
    places: Vec<HashPlace>,
    ids: Vec<u32>,
    leaves: Vec<u64>,
    lease: Lease,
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
            is_shared: false,
            batch_limit: MAX_BATCH,
            work: 0,
            unused_label: AtomicU32::new(0),
            quads: Vec::new(),
            places: Vec::new(),
            ids: Vec::new(),
            leaves: Vec::new(),
            lease: budget.lease(),
        }
    }

    /// The exponent of the leap that is under way.
    pub(super) fn exponent(&self) -> Option<u32> {
        (self.top > 0).then_some(self.exponent)
    }

    /// The leap's generations, times roughly the share of it that is done.
    pub(super) fn partial_generations(&self) -> f64 {
        // The lowest frame waits for nothing.
        let share = self.frames.iter().rev().fold(1.0, |below: f64, frame| {
            let of_batch = match frame.stage {
                LeapStage::Four if frame.level - 2 > self.exponent => below,
                LeapStage::Join => (1.0 + below) / 2.0,
                _ => below / 2.0,
            };
            let done = (frame.next - frame.queue_start) as f64 + of_batch * frame.batch_len as f64;
            done / (frame.own_end - frame.queue_start) as f64
        });
        let share = if self.frames.is_empty() { 0.0 } else { share };
        share * f64::from(self.exponent.min(512)).exp2()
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
        (self.stack[0], self.top, self.is_shared) = (root.id, 1, false);
        store.alone(|store| self.queue_parts(store, 0, root.level));
        Ok(())
    }

    /// Makes this a share, with no queue yet, in the same leap as `other`.
    pub(super) fn join_in(&mut self, other: &Self) {
        (self.exponent, self.odd, self.batch_limit) =
            (other.exponent, other.odd, other.batch_limit);
        self.is_shared = true;
    }

    /// Ends a leap that is done, and gives the centre of its root.
    pub(super) fn finish(&mut self, store: &Store) -> Root {
        self.top = 0;
        Root { id: store.nodes.parts[self.stack[0] as usize][MEMO], level: self.root_level - 1 }
    }

    /// Gives up every queue. Finished memos stay, and count as just used.
    pub(super) fn abandon(&mut self, store: &mut Store) {
        for &id in &self.stack[..self.top] {
            let label = &mut store.nodes.parts[id as usize][LABEL];
            *label = label::stamped(*label, store.clock.now);
        }
        for frame in self.frames.drain(..) {
            for &id in &self.stack[frame.next..frame.own_end] {
                let label = &mut store.nodes.parts[id as usize][LABEL];
                if *label & PENDING != 0 {
                    *label = NO_MEMO;
                }
            }
        }
        (self.stack, self.top) = (Vec::new(), 0);
        self.lease.shrink(self.lease.bytes());
    }

    #[cold]
    pub(super) fn reserve_stack(&mut self, room: usize) -> Result<()> {
        let missing = (self.top + room).saturating_sub(self.stack.len());
        self.lease.reserve(&mut self.stack, missing)?;
        self.stack.resize(self.stack.capacity(), 0);
        Ok(())
    }

    /// Goes on until `work` reaches `allowance`, and for at least one stage. With `others`, it
    /// shares its queues with the threads that ask for work.
    #[inline(always)]
    pub(super) fn run(
        &mut self,
        store: &mut StoreAccess,
        kernel: &mut dyn LeafKernel,
        allowance: u64,
        mut others: Option<&mut Mailboxes>,
    ) -> Result<LeapOutcome> {
        let (nodes, lowest_level) = (store.nodes, kernel.level() + 1);
        while !self.frames.is_empty() {
            if let Some(others) = &mut others
                && let Some(level) = others.next_request()
            {
                self.share_queue(others, level, lowest_level);
            }
            let depth = self.frames.len() - 1;
            let mut frame = self.frames[depth];
            if frame.stage == LeapStage::Nine {
                frame.batch_len = (frame.own_end - frame.next).min(self.batch_limit);
            }
            let LevelFrame { level, batch_len, .. } = frame;
            if !store.has_room(room_for_batch(batch_len)) {
                return Ok(LeapOutcome::Needs(room_for_batch(batch_len)));
            }
            if self.stack.len() - self.top < STACK_PER_NODE * batch_len {
                self.reserve_stack(STACK_PER_NODE * batch_len)?;
            }
            if self.is_shared
                && frame.stage != LeapStage::Nine
                && let Some((id, is_pending)) = self.first_unready_part(store)
            {
                if is_pending {
                    return Ok(LeapOutcome::Waits { id, level: level - 1 });
                }
                // The thread that had queued it has stopped since.
                self.queue_parts(store, frame.queue_end, level - 1);
                continue;
            }
            self.work += store.work_per_batch();
            store.tick();
            scratch(&mut self.places, 5 * batch_len);
            frame.ready_end = frame.queue_end;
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
                    store.add_nodes(&self.quads[..parts.len()], &mut self.places, parts);
                    self.top = frame.queue_end + parts.len();
                    self.frames[depth] = LevelFrame { stage: LeapStage::Join, ..frame };
                    self.queue_parts(store, frame.queue_end, level - 1);
                }
                LeapStage::Four => {
                    self.gather_four(store, frame);
                    self.take_centres(store, kernel, frame, level == lowest_level + 1);
                    self.join(store, frame);
                }
                LeapStage::Join => {
                    for id in &mut self.stack[frame.queue_end..self.top] {
                        *id = nodes[*id as usize].memo().load(Relaxed);
                    }
                    self.join(store, frame);
                }
            }
            if self.work >= allowance && !self.frames.is_empty() {
                return Ok(LeapOutcome::Paused);
            }
        }
        Ok(LeapOutcome::Done)
    }

    /// What the memo of a node of this level must mean.
    #[inline(always)]
    fn meaning(&self, level: u32) -> u32 {
        label::ahead_by(self.exponent.min(level - 2), self.odd)
    }

    /// Opens a frame for those of the ids from `start` up that lack the memo of their level, and
    /// are in no queue yet. The empty square is its own future.
    ///
    /// Two threads may queue a node at the same moment. Then both find the same memo.
    #[inline(always)]
    fn queue_parts(&mut self, store: &StoreAccess, start: usize, level: u32) {
        let (nodes, ready) = (store.nodes, label::stamped(self.meaning(level), store.clock.now));
        let (parts, queue) = self.stack[start..].split_at_mut(self.top - start);
        let mut len = 0;
        for &id in &*parts {
            let label = nodes[id as usize].label();
            let changes = select_unpredictable(id == 0, 0, label.load(Acquire) ^ ready);
            let is_missing = label::meaning(changes) != 0;
            // A pending label belongs to the thread that has queued the node. And writing a label
            // that stays as it is would take its cache line from other threads.
            let changes = select_unpredictable(label::unstamped(changes) == PENDING, 0, changes);
            let target = select_unpredictable(changes == 0, &self.unused_label, label);
            target.store(ready | (u32::from(is_missing) * PENDING), Release);
            queue[len] = id;
            len += usize::from(is_missing);
        }
        self.open_frame(level, len);
    }

    /// Makes a queue of the `len` ids above the top of the stack, if there are any.
    #[inline(always)]
    fn open_frame(&mut self, level: u32, len: usize) {
        if len > 0 {
            let (start, end) = (self.top, self.top + len);
            self.frames.push(LevelFrame {
                level,
                stage: LeapStage::Nine,
                queue_start: start,
                next: start,
                batch_len: 0,
                queue_end: end,
                own_end: end,
                ready_end: end,
            });
            self.top = end;
        }
    }

    /// The first part of the lowest frame that lacks its memo, and whether that is pending.
    #[inline(always)]
    fn first_unready_part(&mut self, store: &StoreAccess) -> Option<(u32, bool)> {
        let (nodes, ready) = (store.nodes, self.meaning(self.frames.last()?.level - 1));
        let frame = self.frames.last_mut()?;
        for (position, &id) in (frame.ready_end..).zip(&self.stack[frame.ready_end..self.top]) {
            let label = label::unstamped(nodes[id as usize].label().load(Acquire));
            if select_unpredictable(id == 0, ready, label) != ready {
                frame.ready_end = position;
                return Some((id, label == ready | PENDING));
            }
        }
        None
    }

    /// Gives half of the highest queue that is not above `level` to the thread that has asked, if
    /// that is worth the time of sending it.
    #[inline(always)]
    fn share_queue(&mut self, others: &mut Mailboxes, level: u32, lowest_level: u32) {
        for frame in self.frames.iter_mut().filter(|frame| frame.level <= level) {
            let waiting = frame.own_end - frame.next - frame.batch_len;
            let count = (waiting + usize::from(frame.batch_len > 0)) / 2;
            // Each level at full speed doubles the generations that a node stands for.
            let doublings = frame.level.min(self.exponent + 2).saturating_sub(lowest_level);
            if count << doublings.min(16) >= LEAST_SHARED_SQUARES && count >= LEAST_SHARED_NODES {
                if others.send(frame.level, &self.stack[frame.own_end - count..frame.own_end]) {
                    frame.own_end -= count;
                }
                return;
            }
        }
    }

    /// Queues nodes that another thread has sent, for which the stack must have room.
    pub(super) fn receive(&mut self, level: u32, ids: &[u32]) {
        self.stack[self.top..][..ids.len()].copy_from_slice(ids);
        self.open_frame(level, ids.len());
    }
}
