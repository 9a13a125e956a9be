//! HashLife on the unbounded plane: a quadtree that stores equal squares once, and remembers the
//! future of each. That remembered result is a node's *memo*.
//!
//! - [`store`] holds the squares, in two [`table`]s that each have an [`index`]. Each node has one
//!   memo, with a [`label`]. [`load`] adds those of a pattern, and [`splice`] those of an edit.
//! - [`leap`] advances the [`root`] by a power of two generations, a batch of squares at a time.
//! - [`threads`] share a leap. Each has an [`access`] to the store, and a [`mailbox`].
//!   [`thread_count`] says how many are worth having.
//! - [`leaf`] is all that depends on the rule: [`bits`] or [`bytes`].
//! - [`memory`] decides when to grow and when to [`collect`] garbage.
//!
//! A count of generations runs as one *leap* for each binary digit, from the lowest up, so that the
//! small leaps come before the pattern has grown. The root and the generation change only when a
//! leap ends. An unfinished leap is kept, and the next call resumes it.

mod access;
mod bits;
mod bytes;
mod collect;
mod index;
mod label;
mod leaf;
mod leap;
mod load;
mod mailbox;
mod memory;
mod root;
mod splice;
mod store;
mod table;
#[cfg(test)]
mod tests;
mod thread_count;
mod threads;

use super::{Engine, Setup};
use crate::kernel::Plan;
use crate::pattern::{MAX_LEVEL, Quadtree, Raster};
use crate::{Control, Error, ErrorKind, Int, Pattern, Rect, Result};
pub(crate) use leaf::refusal;
use leap::{Leap, LeapOutcome};
use memory::Pressure;
use root::{Root, StoreView};
use std::cell::RefCell;
use store::{SquareCounts, Store};
use thread_count::ThreadCount;
use threads::LeapWorker;

const WORK_BETWEEN_POLLS: u64 = if cfg!(test) { 10_000 } else { 200_000 };

/// Leaps that take this long stop doubling, so that progress stays visible.
const SLOW_LEAP_WORK: u64 = 50_000_000;

/// The work of starting and ending a leap, and what each level of padding adds.
const WORK_PER_LEAP: u64 = 300;
const WORK_PER_LEVEL: u64 = 30;

/// The state is in a `RefCell`, because even a copy may have to collect garbage to find memory.
pub(crate) struct HashLife(RefCell<State>);

struct State {
    store: Store,
    /// The calling thread's, whose leap is kept between calls.
    worker: LeapWorker,
    helpers: Vec<LeapWorker>,
    thread_count: ThreadCount,
    /// The smallest root above the leaves that holds every cell.
    root: Root,
    generation: Int,
    first_generation: Int,
    /// The work of the latest leap so far.
    leap_work: u64,
    pressure: Pressure,
    setup: Setup,
}

impl HashLife {
    pub(crate) fn new(pattern: &Pattern, generation: &Int, setup: &Setup) -> Result<Self> {
        let kernel = leaf::kernel(setup)?;
        let mut store = Store::new(kernel.words(), setup.threads, &setup.budget)?;
        let root = load::load(&*pattern.tree(&setup.budget)?, &*kernel, &mut store)?;
        Ok(Self(RefCell::new(State {
            store,
            worker: LeapWorker { leap: Leap::new(&setup.budget), kernel },
            helpers: Vec::new(),
            thread_count: ThreadCount::new(),
            root,
            generation: generation.clone(),
            first_generation: generation.clone(),
            leap_work: 0,
            pressure: Pressure::default(),
            setup: setup.clone(),
        })))
    }
}

impl State {
    fn view(&self) -> StoreView<'_> {
        StoreView { root: self.root, store: &self.store, kernel: &*self.worker.kernel }
    }

    /// Whether the rule depends on the parity of the generation.
    fn alternates(&self) -> bool {
        matches!(&self.setup.plan, Plan::Bits(plan) if plan.alternates())
    }

    /// Works toward `target` for a while, and at most to the end of one leap.
    fn work_toward(&mut self, target: &Int, control: &mut Control) -> Result<()> {
        let remaining = target - &self.generation;
        let exponent = match self.worker.leap.exponent() {
            Some(exponent) if u64::from(exponent) < remaining.bits() => exponent,
            _ => self.start_leap(&remaining)?,
        };
        loop {
            let outcome = match self.threads_for_leap(control.work_left()) {
                threads @ 2.. => self.run_on_threads(threads, control)?,
                _ => {
                    let allowance = control.work_left().min(WORK_BETWEEN_POLLS);
                    let Self { worker, store, setup, .. } = self;
                    store.alone(|store| worker.run(store, setup.simd, allowance, None))?
                }
            };
            match outcome {
                LeapOutcome::Needs(room) => self.make_room(room)?,
                LeapOutcome::Paused => return Ok(()),
                LeapOutcome::Done => return self.finish_leap(exponent, &remaining),
                LeapOutcome::Waits { .. } => unreachable!("no other thread is at work"),
            }
        }
    }

    /// The longest leap worth taking. One giant leap would show no progress, and a stop would lose
    /// all of it. A shorter leap repeats only the levels above its own, which costs next to nothing
    /// unless it is far shorter than the pattern's width or the run so far.
    fn suitable_exponent(&self, remaining: &Int) -> u64 {
        let run_so_far = (&self.generation - &self.first_generation).bits();
        let by_run = run_so_far.saturating_sub(if self.leap_work > SLOW_LEAP_WORK { 5 } else { 1 });
        let by_width = u64::from(self.root.level).saturating_sub(6);
        by_run.max(by_width).max(remaining.bits().saturating_sub(64)).max(8)
    }

    /// Gives the leap's exponent.
    fn start_leap(&mut self, remaining: &Int) -> Result<u32> {
        if self.worker.leap.exponent().is_some() {
            self.worker.leap.abandon(&mut self.store);
        }
        let longest = self.suitable_exponent(remaining).min(self.pressure.longest_exponent.into());
        self.leap_work = 0;
        let exponent = remaining.trailing_zeros().unwrap_or(0).min(longest) as u32;
        self.pressure.start_leap(exponent);

        // The centre of this root holds all that the pattern can reach.
        let level = (self.root.level + 2).max(exponent + 3);
        self.worker.leap.work +=
            WORK_PER_LEAP + WORK_PER_LEVEL * u64::from(level - self.root.level);
        self.make_room(self.root.room_to_pad(level))?;
        let root = self.store.alone(|store| self.root.padded(level, store));
        let odd = self.alternates() && self.generation.is_odd();
        self.worker.leap.start(&mut self.store, root, exponent, odd)?;
        Ok(exponent)
    }

    fn finish_leap(&mut self, exponent: u32, remaining: &Int) -> Result<()> {
        self.make_room(SquareCounts { nodes: 1, leaves: 0 })?;
        let centre = self.worker.leap.finish(&self.store);
        let root =
            self.store.alone(|store| centre.trimmed(self.worker.kernel.group_level(), store));
        if root.level > MAX_LEVEL {
            return Err(Error::limit(format!(
                "the pattern would reach more than 2^{} cells from the origin",
                MAX_LEVEL - 1
            )));
        }
        // A pattern that one leap leaves as it was stays so after any number of them.
        let repeats = root == self.root && (exponent > 0 || !self.alternates());
        let leaps = if repeats { remaining >> exponent } else { Int::from(1) };
        self.generation += leaps << exponent;
        self.root = root;
        self.ease_limits();
        Ok(())
    }

    /// Runs `job`. If that runs out of memory, frees every memo and runs it once more.
    fn with_all_memory<T>(&mut self, job: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        match job(self) {
            Err(error) if error.kind() == ErrorKind::Memory => {
                self.release_memory();
                job(self)
            }
            outcome => outcome,
        }
    }
}

impl Engine for HashLife {
    fn advance_to(&mut self, generation: &Int, control: &mut Control) -> Result<()> {
        let state = self.0.get_mut();
        while state.generation < *generation {
            match state.work_toward(generation, control) {
                Err(error) if error.kind() == ErrorKind::Memory => {
                    if !state.tighten_limits(&(generation - &state.generation)) {
                        return Err(error);
                    }
                }
                outcome => outcome?,
            }
            let work = std::mem::take(&mut state.worker.leap.work);
            state.leap_work += work;
            // Tests use threads however little they gain.
            state.thread_count.count_work_alone(if cfg!(test) { u64::MAX } else { work });
            control.spend(work, || state.generation.clone())?;
        }
        Ok(())
    }

    fn generation(&self) -> Int {
        self.0.borrow().generation.clone()
    }

    fn partial_generations(&self) -> f64 {
        self.0.borrow().worker.leap.partial_generations()
    }

    fn population(&self) -> Int {
        self.0.borrow().view().population()
    }

    fn bounds(&self) -> Option<Rect> {
        self.0.borrow().view().bounds()
    }

    fn copy(&self, region: Option<&Rect>) -> Result<Pattern> {
        self.0.borrow_mut().with_all_memory(|state| state.view().copy(region, &state.store.budget))
    }

    fn paste(&mut self, region: &Rect, pattern: &Pattern) -> Result<()> {
        let state = self.0.get_mut();
        state.worker.leap.abandon(&mut state.store);
        state.root = state.with_all_memory(|state| state.pasted_root(region, pattern))?;
        Ok(())
    }

    fn draw(&self, raster: &mut Raster) -> Result<()> {
        raster.add_tree(&self.0.borrow().view())
    }
}
