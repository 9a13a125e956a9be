//! Deciding when to try for a [`Forecast`], so that the tries are a small share of any run.
//!
//! A try comes after each *interval* of stepping, and may do a share of that interval's work. The
//! intervals grow with the work done since the last skip, so that larger ash comes within reach.

use super::auto::AutoEngine;
use super::forecast::Forecast;
use crate::ash::grid::Grid;
use crate::ash::object::ObjectCache;
use crate::ash::stepper::ListStepper;
use crate::{Control, Result, Rule};

const FIRST_INTERVAL_WORK: u64 = 200_000;

/// A try may always take this fraction of its interval's work.
const USUAL_DIVISOR: u64 = 32;
/// Far from the goal it may take this larger fraction,
const EAGER_DIVISOR: u64 = 4;
/// as long as that is at most this fraction of what stepping to the goal would take.
const REMAINING_DIVISOR: f64 = 128.0;

/// A try cannot be paused, so it may exceed a small allowance, but only up to this much work.
const LONGEST_UNPAUSED_WORK: u64 = 100_000_000;
/// A run that is cancelled often, to be saved, can still finish a try of this much work.
const WORK_AFTER_CANCEL: u64 = 2_000_000;

pub(super) struct Forecaster {
    rule: Rule,
    /// Made at the first try.
    cache: Option<ObjectCache>,
    work_since_skip: u64,
    interval_work: u64,
    /// The work and the generations of this interval so far.
    stepped: (u64, f64),
    /// The work for each generation in the last interval.
    rate: f64,
    last_proof_work: u64,
    /// Whether the rest of the run would cost so much that no try matters beside it.
    is_goal_far: bool,
}

impl Forecaster {
    pub(super) fn new(rule: &Rule) -> Self {
        Self {
            rule: rule.clone(),
            cache: None,
            work_since_skip: 0,
            interval_work: FIRST_INTERVAL_WORK,
            stepped: (0, 0.0),
            rate: 0.0,
            last_proof_work: 0,
            is_goal_far: false,
        }
    }

    /// What stepping this far is expected to cost.
    pub(super) fn work_for(&self, generations: f64) -> f64 {
        self.rate * generations
    }

    pub(super) fn work_until_try(&self) -> u64 {
        self.interval_work.saturating_sub(self.stepped.0)
    }

    pub(super) fn count_steps(&mut self, work: u64, generations: f64) {
        self.stepped = (self.stepped.0.saturating_add(work), self.stepped.1 + generations);
    }

    /// After a collision the objects are likely to be about as many, so the next try comes as soon
    /// as it can afford a proof like the last.
    pub(super) fn count_skip(&mut self) {
        self.interval_work = FIRST_INTERVAL_WORK.max(self.last_proof_work * EAGER_DIVISOR * 3 / 2);
        (self.work_since_skip, self.stepped) = (0, (0, 0.0));
    }

    /// Starts the next interval, and gives the work that a try may take, with `horizon` generations
    /// still to come.
    pub(super) fn end_interval(&mut self, horizon: f64) -> u64 {
        let (work, generations) = std::mem::take(&mut self.stepped);
        self.rate = work as f64 / generations.max(1.0);
        self.work_since_skip = self.work_since_skip.saturating_add(work);
        self.interval_work = self.interval_work.max(self.work_since_skip / 2);
        let remaining = self.work_for(horizon);
        self.is_goal_far = remaining / REMAINING_DIVISOR > work as f64;
        let eager = (work / EAGER_DIVISOR).min((remaining / REMAINING_DIVISOR) as u64);
        eager.max(work / USUAL_DIVISOR).min(remaining as u64 / EAGER_DIVISOR)
    }

    /// Tries for a forecast with about `work`. Only a cancel is an error: lack of memory just means
    /// that there is no forecast.
    pub(super) fn try_forecast(
        &mut self,
        auto: &AutoEngine,
        work: u64,
        control: &mut Control,
    ) -> Result<Option<Forecast>> {
        let (engine, budget) = (auto.engine(), &auto.setup.budget);
        let work = (work.min(control.work_left().max(LONGEST_UNPAUSED_WORK)))
            .min(budget.available_bytes() as u64 / 2);
        let population = engine.population().saturating_u64();
        let Some(grid) = Grid::new(&auto.topology).filter(|grid| !grid.is_crowded_by(population))
        else {
            return Ok(None);
        };
        // After a skip, a second engine is built while the first still stands.
        let lacks_memory = budget.available_bytes() < budget.limit_bytes() / 3 * 2;
        if lacks_memory || work < Forecast::least_work(population) {
            return Ok(None);
        }
        let new_cache = || ObjectCache::new(ListStepper::new(&self.rule, auto.setup.simd));
        let (cache, work_before) = (self.cache.get_or_insert_with(new_cache), control.work_done());
        // Most patterns that fail have not settled at all, and long periods would not help.
        let spare_work = if self.is_goal_far { 0 } else { work / 3 * 2 };
        let outcome = control.without_pause(engine.generation(), WORK_AFTER_CANCEL, |control| {
            control.capped(work, |control| {
                Forecast::prove(engine, &auto.topology, grid, cache, budget, spare_work, control)
            })
        });
        cache.clear();
        let forecast = outcome.ok().flatten().flatten();
        if forecast.is_some() {
            let work = control.work_done() - work_before;
            self.last_proof_work = work.max(Forecast::least_work(population));
        } else {
            budget.fail_if_cancelled()?;
        }
        Ok(forecast)
    }
}
