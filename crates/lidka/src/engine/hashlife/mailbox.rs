//! Passing queued nodes from a busy thread to one that has nothing to do.
//!
//! An idle thread asks for work in its own mailbox, and busy ones look at a few mailboxes between
//! stages. So no queue is ever touched by two threads, and a thread that is never asked pays little.

use super::leap::MAX_BATCH;
use crate::parallel::{Backoff, lock};
use std::sync::Mutex;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// The most ids in one delivery: half of the longest queue.
pub(super) const MOST_IDS: usize = 9 * MAX_BATCH / 2;

/// A busy thread looks at this many mailboxes between two stages.
const LOOKS: usize = 4;

pub(super) const ANY_LEVEL: u32 = FILLING - 1;

/// A mailbox's state is one of these, or else the highest level at which its thread wants nodes.
const CLOSED: u32 = 0;
const FILLING: u32 = u32::MAX - 1;
const FULL: u32 = u32::MAX;

/// It has its cache lines to itself.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Mailbox {
    state: AtomicU32,
    /// A level, and the ids of nodes of that level.
    nodes: Mutex<(u32, Vec<u32>)>,
}

/// One thread's view of all mailboxes.
pub(super) struct Mailboxes<'a> {
    all: &'a [Mailbox],
    own: &'a Mailbox,
    /// The one that it last looked at.
    latest: usize,
}

impl<'a> Mailboxes<'a> {
    pub(super) fn new(all: &'a [Mailbox], thread: usize) -> Self {
        Self { all, own: &all[thread], latest: thread }
    }

    /// The highest level at which some other thread wants nodes, if one is found to want any.
    #[inline(always)]
    pub(super) fn next_request(&mut self) -> Option<u32> {
        for _ in 0..LOOKS.min(self.all.len()) {
            self.latest = if self.latest + 1 == self.all.len() { 0 } else { self.latest + 1 };
            let state = self.all[self.latest].state.load(Relaxed);
            if state != CLOSED && state < FILLING {
                return Some(state);
            }
        }
        None
    }

    /// Answers the request just found, and says whether it was still open.
    #[inline(never)]
    pub(super) fn send(&self, level: u32, ids: &[u32]) -> bool {
        let mailbox = &self.all[self.latest];
        let claim = |state| (level..FILLING).contains(&state).then_some(FILLING);
        if mailbox.state.fetch_update(Acquire, Relaxed, claim).is_err() {
            return false;
        }
        let mut nodes = lock(&mailbox.nodes);
        nodes.0 = level;
        ids.clone_into(&mut nodes.1);
        drop(nodes);
        mailbox.state.store(FULL, Release);
        true
    }

    /// Asks for nodes up to `level` until `is_over` says so, and hands any that come to `receive`.
    pub(super) fn ask(
        &self,
        level: u32,
        mut is_over: impl FnMut() -> bool,
        receive: impl FnOnce(u32, &[u32]),
    ) {
        let (state, mut backoff) = (&self.own.state, Backoff::default());
        state.store(level, Release);
        while state.load(Acquire) != FULL {
            if is_over() && state.compare_exchange(level, CLOSED, Relaxed, Relaxed).is_ok() {
                return;
            }
            backoff.wait();
        }
        let nodes = lock(&self.own.nodes);
        receive(nodes.0, &nodes.1);
        state.store(CLOSED, Relaxed);
    }
}
