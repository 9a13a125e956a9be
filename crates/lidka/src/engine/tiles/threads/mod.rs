//! Deciding when to step a field on several threads, and on how many.
//!
//! Threads are started for one [`run`] of some steps, and each step waits for the one before.
//! That pays only if there is enough work, and if the machine has free cores. So after a run that
//! was mostly waiting, the field is left to one thread for some calls, twice as many each time.

mod awake_set;
mod run;

use super::batch::TileStepper;
use super::field::Field;
use super::work_list::WorkList;
use crate::Result;
use awake_set::AwakeSet;
use run::RunLimits;

/// With less work than this in each step, a thread mostly waits for the others.
const LEAST_STEP_WORK: u64 = 10_000;

/// With less work than this in a whole run, a thread is not worth starting.
const LEAST_RUN_WORK: u64 = 300_000;

/// Starting threads and sharing out the tiles takes a while, so a run is longer than on one thread.
const MOST_RUN_WORK: u64 = 10_000_000;

/// After this much work a thread leaves the rest of its step to the next run, to notice a cancel.
const MOST_STEP_WORK: u64 = 50_000_000;

/// The most calls that are left to one thread after a run that was mostly waiting.
const MAX_BACKOFF_CALLS: u32 = 256;

struct TileWorker {
    stepper: Box<dyn TileStepper>,
    /// The awake tiles of the part that it is stepping.
    work_list: WorkList,
    /// The tiles that it has woken in this step.
    next_list: WorkList,
}

#[derive(Default)]
pub(super) struct Threads {
    max_threads: usize,
    workers: Vec<TileWorker>,
    /// By phase, what stands for the field's work lists during a run.
    awake: [AwakeSet; 2],
    /// The least work for a thread in a step, and in a run. Tests lower these limits.
    pub(super) least_work: (u64, u64),
    pub(super) most_step_work: u64,
    /// The calls still to be left to one thread, and how many the next poor run will add.
    backoff_calls: u32,
    next_backoff_calls: u32,
}

impl Threads {
    pub(super) fn new(max_threads: usize) -> Self {
        let least_work = (LEAST_STEP_WORK, LEAST_RUN_WORK);
        Self { max_threads, least_work, most_step_work: MOST_STEP_WORK, ..Self::default() }
    }

    #[cfg(test)]
    pub(super) fn has_worked(&self) -> bool {
        !self.workers.is_empty()
    }

    /// Runs toward `generation` if threads would pay, and says whether it did. Each thread stops
    /// after the step that uses up `allowance`, or part-way through a very long step.
    pub(super) fn run(
        &mut self,
        field: &mut Field,
        generation: u64,
        allowance: u64,
    ) -> Result<bool> {
        if self.threads_for(field, generation, allowance) < 2 {
            return Ok(false);
        }
        if self.backoff_calls > 0 {
            self.backoff_calls -= 1;
            return Ok(false);
        }
        field.add_missing_tiles()?;
        field.prepare_step(generation - field.generation);
        let threads = self.threads_for(field, generation, allowance);
        // If there is no memory for the workers, there may still be enough to step on one thread.
        if threads < 2 || self.add_workers(field, threads).is_err() {
            return Ok(false);
        }
        let workers = &mut self.workers[..threads];
        let limits = RunLimits {
            allowance: allowance.min(MOST_RUN_WORK),
            least_step_work: self.least_work.0.div_ceil(2),
            most_step_work: self.most_step_work,
        };
        let mostly_waited = run::run(field, workers, &self.awake, generation, limits);
        match mostly_waited {
            None => self.max_threads = 1,
            Some(false) => self.next_backoff_calls /= 2,
            Some(true) => {
                self.backoff_calls = self.next_backoff_calls;
                self.next_backoff_calls = (2 * self.next_backoff_calls + 1).min(MAX_BACKOFF_CALLS);
            }
        }
        Ok(mostly_waited.is_some())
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

    /// Makes the workers, and room for new tiles: the field cannot grow while threads share it.
    fn add_workers(&mut self, field: &mut Field, threads: usize) -> Result<()> {
        field.make_room(field.awake_tiles() / 16 + 64 / field.kind.tile_lines + 3)?;
        while self.workers.len() < threads {
            let (work_list, next_list) = Default::default();
            self.workers.push(TileWorker { stepper: field.kind.stepper(), work_list, next_list });
        }
        let (capacity, lease) = (field.graph.capacity(), &mut field.lease);
        for worker in &mut self.workers[..threads] {
            worker.work_list.grow(capacity, lease)?;
            worker.next_list.grow(capacity, lease)?;
        }
        self.awake.iter_mut().try_for_each(|set| set.grow(capacity, lease))
    }
}
