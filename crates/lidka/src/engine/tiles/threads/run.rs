//! One run of several steps on several threads.
//!
//! Each thread owns a range of tile ids. It keeps their work lists and writes their cells in the
//! phase being computed, and may read any tile in the other phase. A tile that it wakes in another
//! range goes to that thread's inbox. Between two steps, all wait while the first thread adds the
//! missing tiles. Every tile gets the same cells as it would on one thread.

use super::barrier::SpinBarrier;
use super::{LEAST_STEP_WORK, TileWorker};
use crate::engine::tiles::batch::{Shard, Sources, TileBatch};
use crate::engine::tiles::field::{Field, NEW_TILE_WORK, this_and_other};
use crate::engine::tiles::neighbours::{Change, TileGraph};
use crate::parallel;
use crate::simd::Line;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, RwLock};

const UNPOISONED: &str = "no other thread has panicked";

/// What the threads share during a run.
struct SharedRun<'a> {
    /// Thread `t` owns the ids from `first_ids[t]` up to those of the next.
    first_ids: Vec<usize>,
    /// By phase and thread.
    shards: [Vec<RwLock<&'a mut [Line]>>; 2],
    /// By phase and thread, the ids that other threads have woken.
    inboxes: [Vec<Mutex<Vec<u32>>>; 2],
    graph: RwLock<&'a mut TileGraph>,
    frontier: Mutex<&'a mut Vec<(u32, Change)>>,
    barrier: SpinBarrier,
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

/// Steps toward `generation` with a thread for each worker, and says whether they spent most of the
/// time waiting. Gives `None`, with nothing stepped, if the system refuses a thread.
pub(super) fn run(
    field: &mut Field,
    workers: &mut [TileWorker],
    generation: u64,
    allowance: u64,
    most_step_work: u64,
) -> Option<bool> {
    let threads = workers.len();
    let first_ids = balanced_ranges(field.work_lists[1 - field.phase].ids(), threads);
    for (phase, work_list) in field.work_lists.iter_mut().enumerate() {
        for &id in work_list.drain() {
            workers[owner(&first_ids, id)].work_lists[phase].wake(id);
        }
    }
    let run = SharedRun {
        shards: field.cells.each_mut().map(|cells| split(cells, &first_ids, field.kind.tile_lines)),
        first_ids,
        inboxes: [0, 1].map(|_| (0..threads).map(|_| Mutex::default()).collect()),
        graph: RwLock::new(&mut field.graph),
        frontier: Mutex::new(&mut field.frontier),
        barrier: SpinBarrier::new(threads),
        stop: AtomicBool::new(false),
        is_cut_short: AtomicBool::new(false),
        most_step_work,
        work: AtomicU64::new(0),
        allowance: allowance.saturating_mul(threads as u64),
        max_steps: (generation - field.generation) / field.step_generations as u64,
        first_phase: field.phase,
        first_generation: field.generation,
        step_generations: field.step_generations,
        work_per_visit: field.work_per_visit,
    };
    let steps = parallel::together(workers.iter_mut().enumerate(), |(thread, worker)| {
        run.run_thread(thread, worker)
    });
    let (work, is_cut_short) = (run.work.into_inner(), run.is_cut_short.into_inner());
    field.work = field.work.wrapping_add(work);
    let mostly_waited =
        run.barrier.waited_work.into_inner() > work.saturating_mul(threads as u64 - 1);
    for worker in workers {
        for (own, common) in worker.work_lists.iter_mut().zip(&mut field.work_lists) {
            own.drain().iter().for_each(|&id| common.wake(id));
        }
    }
    let steps = steps?[0];
    field.frontier_phase = field.phase ^ ((steps - 1) % 2) as usize;
    let whole_steps = steps - u64::from(is_cut_short);
    field.phase ^= (whole_steps % 2) as usize;
    field.generation += whole_steps * field.step_generations as u64;
    Some(mostly_waited)
}

/// The first ids of ranges that each hold about as many of `ids`.
fn balanced_ranges(ids: &[u32], threads: usize) -> Vec<usize> {
    let mut sample: Vec<_> =
        ids.iter().step_by((ids.len() / (512 * threads)) | 1).copied().collect();
    sample.sort_unstable();
    let first_id = |thread| if thread == 0 { 0 } else { sample[sample.len() * thread / threads] };
    (0..threads).map(|thread| first_id(thread) as usize).collect()
}

fn owner(first_ids: &[usize], id: u32) -> usize {
    first_ids.partition_point(|&first| first <= id as usize) - 1
}

/// Cuts the cells of one phase into a shard for each thread.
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
    /// One thread's part of the run. Gives the number of steps begun.
    fn run_thread(&self, thread: usize, worker: &mut TileWorker) -> u64 {
        let _guard = self.barrier.panic_guard();
        let mut steps = 0;
        loop {
            let phase = self.first_phase ^ (steps & 1) as usize;
            let generation = self.first_generation + steps * self.step_generations as u64;
            self.step(thread, worker, phase, generation);
            steps += 1;
            self.barrier.wait();
            if thread == 0 {
                let has_all_tiles = self.add_missing_tiles(phase);
                let is_used_up =
                    self.work.load(Relaxed) > self.allowance || self.is_cut_short.load(Relaxed);
                // Each step counts as some work, so a run with few tiles awake still ends.
                self.work.fetch_add(LEAST_STEP_WORK / 8, Relaxed);
                self.stop.store(!has_all_tiles || is_used_up || steps == self.max_steps, Relaxed);
            }
            self.barrier.wait();
            for id in self.inboxes[phase][thread].lock().expect(UNPOISONED).drain(..) {
                worker.work_lists[phase].wake(id);
            }
            if self.stop.load(Relaxed) {
                return steps;
            }
        }
    }

    fn step(&self, thread: usize, worker: &mut TileWorker, phase: usize, generation: u64) {
        let graph = self.graph.read().expect(UNPOISONED);
        let guards: Vec<_> =
            self.shards[phase].iter().map(|shard| shard.read().expect(UNPOISONED)).collect();
        let shards = guards.iter().zip(&self.first_ids);
        let shards: Vec<_> = shards.map(|(lines, &first_id)| Shard { first_id, lines }).collect();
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
                sources: Sources { links: &graph.links[phase], own: shards[thread], all: &shards },
                target: &mut target,
                next_list,
                frontier: &mut frontier,
            });
        }
        let visits = (awake - work_list.len()) as u64;
        self.work.fetch_add(visits * self.work_per_visit, Relaxed);
        if work_list.len() > 0 {
            self.is_cut_short.store(true, Relaxed);
        }

        let mut foreign = Vec::new();
        next_list.retain(|id| {
            own_ids.contains(&(id as usize)) || {
                foreign.push(id);
                false
            }
        });
        self.send_to_owners(phase, foreign);
        self.frontier.lock().expect(UNPOISONED).append(&mut frontier);
    }

    fn send_to_owners(&self, phase: usize, mut ids: Vec<u32>) {
        ids.sort_unstable();
        let owner = |id: &u32| owner(&self.first_ids, *id);
        for ids in ids.chunk_by(|first, second| owner(first) == owner(second)) {
            self.inboxes[phase][owner(&ids[0])].lock().expect(UNPOISONED).extend_from_slice(ids);
        }
    }

    /// Adds the missing tiles next to the frontier, and says whether there was room for all.
    fn add_missing_tiles(&self, phase: usize) -> bool {
        let mut frontier = self.frontier.lock().expect(UNPOISONED);
        let mut graph = self.graph.write().expect(UNPOISONED);
        self.work.fetch_add(frontier.len() as u64 * NEW_TILE_WORK, Relaxed);
        // Sorting keeps new ids, and so later work counts, independent of thread timing.
        frontier.sort_unstable();
        let mut woken = Vec::new();
        while let Some(change) = frontier.pop_if(|_| graph.room() >= 3) {
            graph.extend(phase, change, |id| woken.push(id));
        }
        self.send_to_owners(phase, woken);
        frontier.is_empty()
    }
}
