//! One leap on several threads.
//!
//! All threads use one store, and each has its own queues. One that has run out of work, or needs a
//! memo that is pending on another thread, asks for half of someone's queue. While it waits for a
//! node, it takes only nodes of that level or lower. So every thread waits for a lower level than
//! any it has queued, and there can be no deadlock.
//!
//! A *run* ends when the leap does, when the store is full, or when the caller stops it. The other
//! threads then give up their queues, and only the calling thread's are kept. Growing, collecting
//! and pausing thus work as on one thread.

use super::access::{StoreAccess, room_for_threads};
use super::label::PENDING;
use super::leaf::LeafKernel;
use super::leap::{Leap, LeapOutcome, MAX_BATCH, room_for_batch};
use super::mailbox::{ANY_LEVEL, MOST_IDS, Mailbox, Mailboxes};
use super::thread_count::ThreadShare;
use super::{State, WORK_BETWEEN_POLLS, leaf};
use crate::simd::InstructionSet;
use crate::{Control, Int, Result, parallel};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

/// The room that threads hold in reserve is at most this share of the store.
const STORE_PER_RESERVE: usize = if cfg!(test) { 0 } else { 8 };

/// What a thread works with, apart from the store.
#[repr(align(128))]
pub(super) struct LeapWorker {
    pub(super) leap: Leap,
    pub(super) kernel: Box<dyn LeafKernel>,
}

/// What the threads of a run tell each other.
struct SharedRun {
    mailboxes: Vec<Mailbox>,
    is_over: AtomicBool,
    /// Work that has not been reported to the caller yet.
    work: AtomicU64,
    /// The run ends once a thread has done this much work.
    most_work: u64,
    simd: InstructionSet,
}

/// Ends the run when a thread returns or panics.
struct EndOnDrop<'a>(&'a AtomicBool);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl State {
    /// How many threads the present leap should go on with.
    pub(super) fn threads_for_leap(&self, allowance: u64) -> usize {
        if self.is_short_of_memory() {
            return 1;
        }
        let reserve = room_for_threads(1, room_for_batch(MAX_BATCH)).nodes * STORE_PER_RESERVE;
        let wanted = self.thread_count.wanted(self.leap_work, allowance);
        self.setup.threads.min(wanted).min(self.store.nodes.capacity / reserve.max(1))
    }

    /// Goes on with the leap on this many threads, and reports their work to `control`.
    pub(super) fn run_on_threads(
        &mut self,
        threads: usize,
        control: &mut Control,
    ) -> Result<LeapOutcome> {
        while self.helpers.len() < threads - 1 {
            let (leap, kernel) = (Leap::new(&self.setup.budget), leaf::kernel(&self.setup)?);
            self.helpers.push(LeapWorker { leap, kernel });
        }
        let Self { worker, helpers, store, generation, .. } = self;
        let helpers = &mut helpers[..threads - 1];
        worker.leap.is_shared = true;
        helpers.iter_mut().for_each(|helper| helper.leap.join_in(&worker.leap));
        let run = SharedRun {
            mailboxes: (0..threads).map(|_| Mailbox::default()).collect(),
            is_over: AtomicBool::new(false),
            work: AtomicU64::new(0),
            most_work: self.thread_count.run_work,
            simd: self.setup.simd,
        };
        let (each, work_before) = (room_for_batch(MAX_BATCH), control.work_done());
        let outcomes = store.shared(threads, each, |accesses| {
            let workers = std::iter::once(&mut *worker).chain(&mut *helpers);
            let mut caller = Some((&mut *control, &*generation));
            let items = workers.zip(accesses).enumerate().map(|item| (item, caller.take()));
            parallel::together(items, |((thread, (worker, store)), caller)| {
                run.run_thread(thread, worker, store, caller)
            })
        });
        helpers.iter_mut().for_each(|helper| helper.leap.abandon(store));
        worker.leap.work += run.work.into_inner();
        self.leap_work += control.work_done() - work_before;
        let Some(outcomes) = outcomes else {
            // The system has refused a thread.
            self.setup.threads = 1;
            return Ok(LeapOutcome::Paused);
        };
        let outcomes = outcomes.into_iter().collect::<Result<Vec<_>>>()?;
        self.thread_count.count_run(&outcomes.iter().map(|outcome| outcome.1).collect::<Vec<_>>());
        let needs_room = outcomes.iter().any(|outcome| matches!(outcome.0, LeapOutcome::Needs(_)));
        Ok(match outcomes[0].0 {
            LeapOutcome::Done => LeapOutcome::Done,
            _ if needs_room => LeapOutcome::Needs(room_for_threads(threads, each)),
            _ => LeapOutcome::Paused,
        })
    }
}

impl SharedRun {
    /// One thread's part of the run, and what it did. The calling thread has the control,
    /// and the generation to report.
    fn run_thread(
        &self,
        thread: usize,
        worker: &mut LeapWorker,
        store: &mut StoreAccess,
        mut caller: Option<(&mut Control, &Int)>,
    ) -> Result<(LeapOutcome, ThreadShare)> {
        let (_end, mut own_work) = (EndOnDrop(&self.is_over), 0);
        let (start, mut idle) = (Instant::now(), Duration::ZERO);
        let mut others = Mailboxes::new(&self.mailboxes, thread);
        let mut report = |work: u64| match &mut caller {
            Some((control, generation)) if work > 0 || self.work.load(Relaxed) > 0 => {
                control.spend(work + self.work.swap(0, Relaxed), || (*generation).clone())
            }
            None if work > 0 => Ok(_ = self.work.fetch_add(work, Relaxed)),
            _ => Ok(()),
        };
        let outcome = loop {
            let outcome = worker.run(store, self.simd, WORK_BETWEEN_POLLS, Some(&mut others))?;
            if worker.leap.work >= WORK_BETWEEN_POLLS {
                own_work += worker.leap.work;
                report(std::mem::take(&mut worker.leap.work))?;
            }
            let (awaited, level) = match outcome {
                LeapOutcome::Done if thread == 0 => break outcome,
                LeapOutcome::Needs(_) => break outcome,
                _ if self.is_over.load(Relaxed) || own_work > self.most_work => {
                    break LeapOutcome::Paused;
                }
                LeapOutcome::Paused => continue,
                LeapOutcome::Done => {
                    store.prepare_memory();
                    (None, ANY_LEVEL)
                }
                LeapOutcome::Waits { id, level } => (Some(&store.nodes[id as usize]), level),
            };
            worker.leap.reserve_stack(MOST_IDS)?;
            let mut reported = Ok(());
            let is_over = || {
                if reported.is_ok() {
                    reported = report(0);
                }
                reported.is_err()
                    || self.is_over.load(Relaxed)
                    || awaited.is_some_and(|node| node.label().load(Relaxed) & PENDING == 0)
            };
            let asked = Instant::now();
            others.ask(level, is_over, |level, ids| worker.leap.receive(level, ids));
            idle += asked.elapsed();
            reported?;
        };
        let work = own_work + worker.leap.work;
        self.work.fetch_add(std::mem::take(&mut worker.leap.work), Relaxed);
        Ok((outcome, ThreadShare { work, idle: idle.div_duration_f64(start.elapsed()) }))
    }
}

impl LeapWorker {
    /// [`Leap::run`], compiled once for each instruction set.
    #[inline(never)]
    pub(super) fn run(
        &mut self,
        store: &mut StoreAccess,
        simd: InstructionSet,
        allowance: u64,
        others: Option<&mut Mailboxes>,
    ) -> Result<LeapOutcome> {
        simd.enabled(
            #[inline(always)]
            || self.leap.run(store, &mut *self.kernel, allowance, others),
        )
    }
}
