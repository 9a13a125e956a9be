//! Stepping a field on several threads.
//!
//! For a spell of some steps, each thread owns a range of ids: it writes their cells and keeps
//! their agenda, and reads the other phase of any tile. Wakes for other ranges go by mail. Between
//! two steps all wait while the first thread makes the new tiles. Every tile gets the same cells as
//! on one thread.

use super::field::{Field, NEW_TILE_WORK, this_and_other};
use super::kind::{Shard, Sources, TileBatch, TileStepper};
use super::neighbours::{Change, TileGraph};
use super::work_list::WorkList;
use crate::simd::Line;
use crate::{Result, parallel};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, RwLock};

/// With less to do in a step, a thread mostly waits.
const LEAST_STEP_WORK: u64 = 10_000;

/// With less to do in a spell, a thread is not worth starting.
const LEAST_RUN_WORK: u64 = 300_000;

/// A thread leaves the rest of a step to the next spell after this much, so that a run can stop.
const MOST_STEP_WORK: u64 = 50_000_000;

/// The most chances that a crew lets pass after a spell of mostly waiting.
const LONGEST_REST: u32 = 256;

const UNPOISONED: &str = "no thread of the crew panics";

struct TileWorker {
    stepper: Box<dyn TileStepper>,
    work_lists: [WorkList; 2],
}

pub(super) struct Threads {
    max_threads: usize,
    workers: Vec<TileWorker>,
    /// The least work for a thread in a step, and in a spell.
    pub(super) least_work: (u64, u64),
    pub(super) most_step_work: u64,
    /// Chances still to be let pass, and how many the next poor spell will cost.
    rest: u32,
    next_rest: u32,
}

/// What the threads share during a spell.
struct SharedRun<'a> {
    /// Thread `t` owns the ids from `first_ids[t]` up to those of the next.
    first_ids: Vec<usize>,
    /// By phase and thread.
    shards: [Vec<RwLock<&'a mut [Line]>>; 2],
    mail: [Vec<Mutex<Vec<u32>>>; 2],
    graph: RwLock<&'a mut TileGraph>,
    frontier: Mutex<&'a mut Vec<(u32, Change)>>,
    barrier: Barrier,
    stop: AtomicBool,
    /// Whether the last step was left unfinished.
    is_cut_short: AtomicBool,
    most_step_work: u64,
    work: AtomicU64,
    allowance: u64,
    max_steps: u64,
    first_phase: usize,
    first_generation: u64,
    step_generations: usize,
    work_per_visit: u64,
}

impl Threads {
    pub(super) fn new(max_threads: usize) -> Self {
        let least_work = (LEAST_STEP_WORK, LEAST_RUN_WORK);
        let (workers, most_step_work) = (Vec::new(), MOST_STEP_WORK);
        Self { max_threads, workers, least_work, most_step_work, rest: 0, next_rest: 0 }
    }

    #[cfg(test)]
    pub(super) fn has_worked(&self) -> bool {
        !self.workers.is_empty()
    }

    /// Runs toward `generation` if threads would pay, and says whether it has. Each thread does
    /// about `allowance` work, or one step, or a part of a very long one.
    pub(super) fn run(
        &mut self,
        field: &mut Field,
        generation: u64,
        allowance: u64,
    ) -> Result<bool> {
        if self.threads_for(field, generation, allowance) < 2 {
            return Ok(false);
        }
        if self.rest > 0 {
            self.rest -= 1;
            return Ok(false);
        }
        field.add_missing_tiles()?;
        field.prepare_step(generation - field.generation);
        let threads = self.threads_for(field, generation, allowance);
        // Without the memory for threads there may still be enough for one.
        Ok(threads > 1
            && self.add_workers(field, threads).is_ok()
            && self.run_together(field, generation, allowance, threads))
    }

    fn threads_for(&self, field: &Field, generation: u64, allowance: u64) -> usize {
        let step_work = field.awake_tiles() as u64 * field.work_per_visit;
        let steps = (generation - field.generation).div_ceil(field.step_generations as u64);
        if allowance.max(step_work) < self.least_work.1 {
            return 1;
        }
        let threads = (step_work / self.least_work.0)
            .min(step_work.saturating_mul(steps) / self.least_work.1);
        threads.min(self.max_threads.min(field.awake_tiles()) as u64) as usize
    }

    fn add_workers(&mut self, field: &mut Field, threads: usize) -> Result<()> {
        field.make_room(field.awake_tiles() / 16 + 64 / field.kind.tile_lines + 3)?;
        while self.workers.len() < threads {
            self.workers
                .push(TileWorker { stepper: field.kind.stepper(), work_lists: Default::default() });
        }
        let mut work_lists =
            self.workers[..threads].iter_mut().flat_map(|worker| &mut worker.work_lists);
        work_lists
            .try_for_each(|work_list| work_list.grow(field.graph.capacity(), &mut field.lease))
    }

    fn run_together(
        &mut self,
        field: &mut Field,
        generation: u64,
        allowance: u64,
        threads: usize,
    ) -> bool {
        let first_ids = fair_shares(field.work_lists[1 - field.phase].ids(), threads);
        let workers = &mut self.workers[..threads];
        for (phase, work_list) in field.work_lists.iter_mut().enumerate() {
            for &id in work_list.drain() {
                workers[owner(&first_ids, id)].work_lists[phase].wake(id);
            }
        }
        let run = SharedRun {
            shards: field
                .cells
                .each_mut()
                .map(|cells| split(cells, &first_ids, field.kind.tile_lines)),
            first_ids,
            mail: [0, 1].map(|_| (0..threads).map(|_| Mutex::default()).collect()),
            graph: RwLock::new(&mut field.graph),
            frontier: Mutex::new(&mut field.frontier),
            barrier: Barrier { threads, arrivals: AtomicUsize::new(0), waited: AtomicU64::new(0) },
            stop: AtomicBool::new(false),
            is_cut_short: AtomicBool::new(false),
            most_step_work: self.most_step_work,
            work: AtomicU64::new(0),
            allowance: allowance.saturating_mul(threads as u64),
            max_steps: (generation - field.generation) / field.step_generations as u64,
            first_phase: field.phase,
            first_generation: field.generation,
            step_generations: field.step_generations,
            work_per_visit: field.work_per_visit,
        };
        let steps = parallel::together(workers.iter_mut().enumerate(), |(thread, worker)| {
            run.work(thread, worker)
        });
        let (work, is_cut_short) = (run.work.into_inner(), run.is_cut_short.into_inner());
        field.work = field.work.wrapping_add(work);
        // On a busy machine the threads wait so long for each other that one alone is faster.
        if run.barrier.waited.into_inner() > work.saturating_mul(threads as u64 - 1) {
            (self.rest, self.next_rest) =
                (self.next_rest, (2 * self.next_rest + 1).min(LONGEST_REST));
        } else {
            self.next_rest /= 2;
        }
        for worker in workers {
            for (own, common) in worker.work_lists.iter_mut().zip(&mut field.work_lists) {
                own.drain().iter().for_each(|&id| common.wake(id));
            }
        }
        let Some(steps) = steps else {
            self.max_threads = 1;
            return false;
        };
        field.frontier_phase = field.phase ^ ((steps[0] - 1) % 2) as usize;
        let whole_steps = steps[0] - u64::from(is_cut_short);
        field.phase ^= (whole_steps % 2) as usize;
        field.generation += whole_steps * field.step_generations as u64;
        true
    }
}

/// The first ids of ranges that each hold about as many of `ids`.
fn fair_shares(ids: &[u32], threads: usize) -> Vec<usize> {
    let mut sample: Vec<_> =
        ids.iter().step_by((ids.len() / (512 * threads)) | 1).copied().collect();
    sample.sort_unstable();
    let first_id = |thread| if thread == 0 { 0 } else { sample[sample.len() * thread / threads] };
    (0..threads).map(|thread| first_id(thread) as usize).collect()
}

fn owner(first_ids: &[usize], id: u32) -> usize {
    first_ids.partition_point(|&first| first <= id as usize) - 1
}

fn split<'a>(
    mut lines: &'a mut [Line],
    first_ids: &[usize],
    tile_lines: usize,
) -> Vec<RwLock<&'a mut [Line]>> {
    let mut shards = Vec::new();
    for first_id in first_ids.iter().rev() {
        let (before, shard) = lines.split_at_mut(first_id * tile_lines);
        shards.push(RwLock::new(shard));
        lines = before;
    }
    shards.reverse();
    shards
}

impl SharedRun<'_> {
    /// One thread's part. Gives the number of steps begun.
    fn work(&self, thread: usize, worker: &mut TileWorker) -> u64 {
        let _alarm = self.barrier.alarm();
        let mut steps = 0;
        loop {
            let phase = self.first_phase ^ (steps & 1) as usize;
            self.step(
                thread,
                worker,
                phase,
                self.first_generation + steps * self.step_generations as u64,
            );
            steps += 1;
            self.barrier.wait();
            if thread == 0 {
                let has_all_tiles = self.add_missing_tiles(phase);
                let is_used_up = self.work.load(Ordering::Relaxed) > self.allowance
                    || self.is_cut_short.load(Ordering::Relaxed);
                // Counting a least share for each step ends a spell whose work has dwindled.
                self.work.fetch_add(LEAST_STEP_WORK / 8, Ordering::Relaxed);
                self.stop.store(
                    !has_all_tiles || is_used_up || steps == self.max_steps,
                    Ordering::Relaxed,
                );
            }
            self.barrier.wait();
            for id in self.mail[phase][thread].lock().expect(UNPOISONED).drain(..) {
                worker.work_lists[phase].wake(id);
            }
            if self.stop.load(Ordering::Relaxed) {
                return steps;
            }
        }
    }

    fn step(&self, thread: usize, worker: &mut TileWorker, phase: usize, generation: u64) {
        let graph = self.graph.read().expect(UNPOISONED);
        let guards: Vec<_> =
            self.shards[phase].iter().map(|shard| shard.read().expect(UNPOISONED)).collect();
        let sources = guards.iter().zip(&self.first_ids);
        let sources: Vec<_> = sources.map(|(lines, &first_id)| Shard { first_id, lines }).collect();
        let mut target = self.shards[1 - phase][thread].write().expect(UNPOISONED);
        let (next_list, work_list) = this_and_other(&mut worker.work_lists, phase);
        let awake = work_list.len();
        let postponed =
            awake.saturating_sub((self.most_step_work / self.work_per_visit) as usize + 1);

        let own_ids =
            self.first_ids[thread]..self.first_ids.get(thread + 1).copied().unwrap_or(usize::MAX);
        work_list.sort(own_ids.start..own_ids.end.min(graph.id_limit()));

        let mut frontier = Vec::new();
        while work_list.len() > postponed {
            worker.stepper.step(&mut TileBatch {
                tiles: work_list.take(worker.stepper.batch_len()),
                phase,
                generations: self.step_generations,
                from_odd_generation: generation % 2 == 1,
                sources: Sources {
                    links: &graph.links[phase],
                    own: sources[thread],
                    all: &sources,
                },
                target: &mut target,
                next_list,
                frontier: &mut frontier,
            });
        }
        let visits = (awake - work_list.len()) as u64;
        self.work.fetch_add(visits * self.work_per_visit, Ordering::Relaxed);
        if work_list.len() > 0 {
            self.is_cut_short.store(true, Ordering::Relaxed);
        }

        let mut foreign = Vec::new();
        next_list.retain(|id| {
            own_ids.contains(&(id as usize)) || {
                foreign.push(id);
                false
            }
        });
        self.post(phase, foreign);
        self.frontier.lock().expect(UNPOISONED).append(&mut frontier);
    }

    fn post(&self, phase: usize, mut ids: Vec<u32>) {
        ids.sort_unstable();
        let owner = |id: &u32| owner(&self.first_ids, *id);
        for ids in ids.chunk_by(|first, second| owner(first) == owner(second)) {
            self.mail[phase][owner(&ids[0])].lock().expect(UNPOISONED).extend_from_slice(ids);
        }
    }

    /// Makes the tiles that the frontier calls for, and says whether there was room for all.
    fn add_missing_tiles(&self, phase: usize) -> bool {
        let mut frontier = self.frontier.lock().expect(UNPOISONED);
        let mut graph = self.graph.write().expect(UNPOISONED);
        self.work.fetch_add(frontier.len() as u64 * NEW_TILE_WORK, Ordering::Relaxed);
        // Ids, and so later work counts, must not depend on which thread was first.
        frontier.sort_unstable();
        let mut woken = Vec::new();
        while let Some(change) = frontier.pop_if(|_| graph.room() >= 3) {
            graph.extend(phase, change, |id| woken.push(id));
        }
        self.post(phase, woken);
        frontier.is_empty()
    }
}

/// A barrier that spins, because waking a sleeping thread takes longer than many a step.
struct Barrier {
    threads: usize,
    arrivals: AtomicUsize,
    /// Roughly the nanoseconds that threads have waited.
    waited: AtomicU64,
}

const SPINS_BEFORE_YIELDING: u64 = 500;
const WORK_PER_SPIN: u64 = 20;
const WORK_PER_YIELD: u64 = 400;

/// The count of arrivals at a barrier that a thread will never reach.
const BROKEN: usize = usize::MAX / 2;

impl Barrier {
    fn wait(&self) {
        let arrival = self.arrivals.fetch_add(1, Ordering::AcqRel);
        let complete = (arrival + 1).next_multiple_of(self.threads);
        let mut spins = 0_u64;
        while self.arrivals.load(Ordering::Acquire) < complete.min(BROKEN) {
            spins += 1;
            if spins < SPINS_BEFORE_YIELDING {
                std::hint::spin_loop()
            } else {
                std::thread::yield_now()
            }
        }
        let yields = spins.saturating_sub(SPINS_BEFORE_YIELDING);
        self.waited.fetch_add(spins * WORK_PER_SPIN + yields * WORK_PER_YIELD, Ordering::Relaxed);
        assert!(self.arrivals.load(Ordering::Relaxed) < BROKEN, "{UNPOISONED}");
    }

    /// Turns a panic on this thread into one on all, instead of a hang.
    fn alarm(&self) -> impl Drop {
        struct Alarm<'a>(&'a AtomicUsize);

        impl Drop for Alarm<'_> {
            fn drop(&mut self) {
                if std::thread::panicking() {
                    self.0.store(BROKEN, Ordering::Relaxed);
                }
            }
        }
        Alarm(&self.arrivals)
    }
}
