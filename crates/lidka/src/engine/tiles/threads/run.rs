//! One run of several steps on several threads.
//!
//! The tile ids are cut into *parts*, and each thread has a queue of some of them. It steps those,
//! whose cells stay in its cache from step to step, and then helps with the other queues. Whoever
//! finishes the last part adds the missing tiles and opens the next step. So a thread that is not
//! running holds up nobody unless it has begun a part. Every tile gets the same cells as it would
//! on one thread.

use super::TileWorker;
use super::awake_set::AwakeSet;
use crate::engine::spin::SpinWait;
use crate::engine::tiles::batch::{Sources, TileBatch};
use crate::engine::tiles::field::{Field, NEW_TILE_WORK};
use crate::engine::tiles::neighbours::{Change, TileGraph};
use crate::parallel::{self, lock};
use crate::simd::{Line, SharedSlice};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, RwLock};

const UNPOISONED: &str = "no other thread has panicked";

const LEAST_PART_WORK: u64 = 2000;
const MAX_PARTS_PER_QUEUE: u64 = 32;

/// Stands for the open step once the run is over.
const ENDED: u64 = u64::MAX;

/// When a run ends before its goal. Each is the work of one thread.
#[derive(Clone, Copy)]
pub(super) struct RunLimits {
    /// After the step that uses this up.
    pub(super) allowance: u64,
    /// After a step with less.
    pub(super) least_step_work: u64,
    /// Part-way through a step with more.
    pub(super) most_step_work: u64,
}

/// How many parts have been taken from a queue, in all steps so far.
#[derive(Default)]
#[repr(align(128))]
struct Queue(AtomicU64);

/// What the threads share during a run.
struct SharedRun<'a> {
    /// Part `p` has the ids from `first_ids[p]` up to those of the next.
    first_ids: Vec<usize>,
    parts_per_queue: u64,
    queues: Vec<Queue>,
    /// By phase.
    cells: [SharedSlice<'a, Line>; 2],
    awake: &'a [AwakeSet; 2],
    graph: RwLock<&'a mut TileGraph>,
    frontier: Mutex<&'a mut Vec<(u32, Change)>>,
    open_step: AtomicU64,
    /// Those of the open step.
    finished_parts: AtomicUsize,
    step_work: AtomicU64,
    begun_steps: AtomicU64,
    /// Whether the last step was left unfinished.
    is_cut_short: AtomicBool,
    work: AtomicU64,
    wait: SpinWait,
    limits: RunLimits,
    max_steps: u64,
    first_phase: usize,
    first_generation: u64,
    step_generations: usize,
    work_per_visit: u64,
}

/// Steps toward `generation` with a thread for each worker, and says whether they spent most of the
/// time waiting. Gives `None`, with nothing stepped, if the system refuses a thread. The sets in
/// `awake` are empty before and after.
pub(super) fn run(
    field: &mut Field,
    workers: &mut [TileWorker],
    awake: &[AwakeSet; 2],
    generation: u64,
    limits: RunLimits,
) -> Option<bool> {
    let threads = workers.len();
    let thread_work = (field.awake_tiles() / threads) as u64 * field.work_per_visit;
    let parts_per_queue = (thread_work / LEAST_PART_WORK).clamp(2, MAX_PARTS_PER_QUEUE);
    let first_ids = balanced_ranges(
        field.work_lists[1 - field.phase].ids(),
        threads * parts_per_queue as usize,
    );
    let first_lines: Vec<_> = first_ids.iter().map(|id| id * field.kind.tile_lines).collect();
    awake.iter().zip(&mut field.work_lists).for_each(|(set, list)| set.move_from(list));
    let run = SharedRun {
        first_ids,
        parts_per_queue,
        queues: (0..threads).map(|_| Queue::default()).collect(),
        cells: field.cells.each_mut().map(|cells| SharedSlice::new(cells, &first_lines)),
        awake,
        graph: RwLock::new(&mut field.graph),
        frontier: Mutex::new(&mut field.frontier),
        open_step: AtomicU64::new(0),
        finished_parts: AtomicUsize::new(0),
        step_work: AtomicU64::new(0),
        begun_steps: AtomicU64::new(0),
        is_cut_short: AtomicBool::new(false),
        work: AtomicU64::new(0),
        wait: SpinWait::default(),
        limits,
        max_steps: (generation - field.generation) / field.step_generations as u64,
        first_phase: field.phase,
        first_generation: field.generation,
        step_generations: field.step_generations,
        work_per_visit: field.work_per_visit,
    };
    let started = parallel::together(workers.iter_mut().enumerate(), |(thread, worker)| {
        run.run_thread(thread, worker);
    });
    let (work, steps) = (run.work.into_inner(), run.begun_steps.into_inner());
    let whole_steps = steps - u64::from(run.is_cut_short.into_inner());
    let mostly_waited = run.wait.waited_work() > work.saturating_mul(threads as u64 - 1);
    for (set, list) in awake.iter().zip(&mut field.work_lists) {
        set.move_to(list, 0..field.graph.id_limit());
    }
    started?;
    field.work = field.work.wrapping_add(work);
    field.frontier_phase = field.phase ^ ((steps - 1) % 2) as usize;
    field.phase ^= (whole_steps % 2) as usize;
    field.generation += whole_steps * field.step_generations as u64;
    Some(mostly_waited)
}

/// The first ids of ranges that each hold about as many of `ids`.
fn balanced_ranges(ids: &[u32], ranges: usize) -> Vec<usize> {
    let mut sample: Vec<_> = ids.iter().step_by((ids.len() / (32 * ranges)) | 1).copied().collect();
    sample.sort_unstable();
    let first_id = |range| if range == 0 { 0 } else { sample[sample.len() * range / ranges] };
    (0..ranges).map(|range| first_id(range) as usize).collect()
}

impl SharedRun<'_> {
    fn run_thread(&self, thread: usize, worker: &mut TileWorker) {
        let _guard = self.wait.panic_guard();
        let mut step = 0;
        while step != ENDED {
            // A thread that holds a part knows that the step is still open.
            let mut parts = self.take_parts(thread, step).peekable();
            if parts.peek().is_some() {
                let count = self.step_parts(worker, step, &mut parts);
                if self.finished_parts.fetch_add(count, AcqRel) + count == self.first_ids.len() {
                    self.finish_step(step);
                }
            }
            step =
                self.wait.until(|| Some(self.open_step.load(Acquire)).filter(|&open| open > step));
        }
    }

    /// Takes parts from the thread's own queue, and then from the others.
    fn take_parts(&self, thread: usize, step: u64) -> impl Iterator<Item = usize> {
        let (threads, per_queue) = (self.queues.len(), self.parts_per_queue);
        (thread..threads).chain(0..thread).flat_map(move |queue| {
            std::iter::from_fn(move || {
                let take = |taken| (taken < (step + 1) * per_queue).then_some(taken + 1);
                let taken = self.queues[queue].0.fetch_update(Relaxed, Relaxed, take).ok()?;
                // Downward, like the ids within a part.
                Some(((queue as u64 + 1) * per_queue - 1 - taken % per_queue) as usize)
            })
        })
    }

    fn phase(&self, step: u64) -> usize {
        self.first_phase ^ (step % 2) as usize
    }

    /// Gives the number of parts.
    fn step_parts(
        &self,
        TileWorker { stepper, work_list, next_list }: &mut TileWorker,
        step: u64,
        parts: &mut dyn Iterator<Item = usize>,
    ) -> usize {
        let (phase, graph) = (self.phase(step), self.graph.read().expect(UNPOISONED));
        let generation = self.first_generation + step * self.step_generations as u64;
        let (mut count, mut work, mut frontier) = (0, 0, Vec::new());
        let mut step_part = |part: usize, lines: &[Line], target: &mut [Line]| {
            let first_id = self.first_ids[part];
            let end_id = self.first_ids.get(part + 1).copied().unwrap_or(graph.id_limit());
            self.awake[1 - phase].move_to(work_list, first_id..end_id);
            while work_list.len() > 0 && work < self.limits.most_step_work {
                let tiles = work_list.take(stepper.batch_len());
                work += tiles.ids.len() as u64 * self.work_per_visit;
                stepper.step(&mut TileBatch {
                    tiles,
                    phase,
                    generations: self.step_generations,
                    from_odd_generation: generation % 2 == 1,
                    sources: Sources { links: &graph.links[phase], lines },
                    target,
                    first_target_id: first_id as u32,
                    next_list,
                    frontier: &mut frontier,
                });
            }
            if work_list.len() > 0 {
                self.is_cut_short.store(true, Relaxed);
                self.awake[1 - phase].move_from(work_list);
            }
            count += 1;
        };
        self.cells[phase].read(|lines| {
            self.cells[1 - phase].write(|targets| {
                parts.for_each(|part| targets.with(part, |target| step_part(part, lines, target)));
            });
        });
        self.awake[phase].move_from(next_list);
        self.step_work.fetch_add(work, Relaxed);
        if !frontier.is_empty() {
            lock(&self.frontier).append(&mut frontier);
        }
        count
    }

    /// Opens the next step or ends the run. No other thread is at work.
    fn finish_step(&self, step: u64) {
        let (threads, step_work) = (self.queues.len() as u64, self.step_work.swap(0, Relaxed));
        let has_all_tiles = self.add_missing_tiles(self.phase(step));
        let work = self.work.fetch_add(step_work, Relaxed) + step_work;
        let goes_on = has_all_tiles
            && !self.is_cut_short.load(Relaxed)
            && work / threads <= self.limits.allowance
            && step_work / threads >= self.limits.least_step_work
            && step + 1 < self.max_steps;
        self.begun_steps.store(step + 1, Relaxed);
        self.finished_parts.store(0, Relaxed);
        self.open_step.store(if goes_on { step + 1 } else { ENDED }, Release);
    }

    /// Adds the missing tiles next to the frontier, and says whether there was room for all.
    fn add_missing_tiles(&self, phase: usize) -> bool {
        let mut frontier = lock(&self.frontier);
        let mut graph = self.graph.write().expect(UNPOISONED);
        self.work.fetch_add(frontier.len() as u64 * NEW_TILE_WORK, Relaxed);
        // Sorting keeps new ids, and so later work counts, independent of thread timing.
        frontier.sort_unstable();
        while let Some(change) = frontier.pop_if(|_| graph.room() >= 3) {
            graph.extend(phase, change, |id| self.awake[phase].wake(id));
        }
        frontier.is_empty()
    }
}
