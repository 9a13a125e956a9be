//! Running on any topology. Engines that know only the plane get their edges from [`bounded_grid`],
//! and repeats that the engine does not skip by itself are left to [`Recurrence`].

use super::auto::AutoEngine;
use super::bounded_grid;
use super::recurrence::Recurrence;
use crate::{Control, EngineKind, ErrorKind, Int, Pattern, Rect, Result, Topology};

/// Shorter runs are not checked for repeats.
const LEAST_GENERATIONS_TO_SEEK_REPEATS: f64 = 100_000.0;

pub(super) struct Driver {
    pub(super) auto: AutoEngine,
    recurrence: Option<Recurrence>,
    /// Generations run by calls that have ended. A viewer's many short calls are likely to go on.
    past_generations: f64,
}

impl Driver {
    pub(super) fn new(auto: AutoEngine) -> Self {
        Self { auto, recurrence: None, past_generations: 0.0 }
    }

    pub(super) fn paste(&mut self, region: &Rect, pattern: &Pattern) -> Result<()> {
        self.recurrence = None;
        let region = self.auto.topology.fit(region).intersection(region);
        region.map_or(Ok(()), |region| self.auto.paste(&region, pattern))
    }

    pub(super) fn advance_to(&mut self, generation: &Int, control: &mut Control) -> Result<()> {
        // The control's flag stops copies between engines only during this call, so that a
        // cancelled run can still be copied. A check from the options takes priority, since it
        // notices a signal before the flag is raised.
        let budget = &self.auto.setup.budget;
        let check = control.cancel_check().filter(|_| budget.cancel_check().is_none());
        let _override = check.map(|check| budget.override_cancel_check(Some(check)));
        let outcome = self.run_to(generation, control);
        // A cancel may have kept `Recurrence` from saving the cells, and it would not try again
        // before the goal. So it starts afresh.
        if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled) {
            self.recurrence.take_if(|recurrence| recurrence.saved.is_none());
        }
        self.auto.drop_large_trial();
        outcome
    }

    fn run_to(&mut self, generation: &Int, control: &mut Control) -> Result<()> {
        let distance = (generation - self.auto.engine().generation()).to_f64();
        loop {
            let now = self.auto.engine().generation();
            let remaining = (generation - &now).to_f64();
            if now == *generation {
                self.past_generations += distance;
                return Ok(());
            }
            let mut stop = generation.clone();
            if self.auto.skips_repeats() || remaining < LEAST_GENERATIONS_TO_SEEK_REPEATS {
                self.recurrence = None;
            } else {
                let recurrence = self.recurrence.get_or_insert_with(|| Recurrence::new(&now));
                if now >= recurrence.next_check {
                    recurrence.check(&mut self.auto, generation);
                    continue;
                }
                stop = stop.min(recurrence.next_check.clone());
            }
            self.advance_toward(stop, remaining + self.past_generations, control)?;
        }
    }

    fn advance_toward(&mut self, stop: Int, horizon: f64, control: &mut Control) -> Result<()> {
        let auto = &mut self.auto;
        let needs_edges = auto.kind != EngineKind::Dense && auto.topology != Topology::PLANE;
        let Some(bounds) = needs_edges.then(|| auto.engine().bounds()).flatten() else {
            return auto.advance_toward(&stop, horizon, control);
        };
        let (topology, reach) = (auto.topology.clone(), auto.setup.plan.reach());
        let safe = bounded_grid::clearance(&topology, &bounds).div_mod_floor(&reach.into()).0;
        if safe <= Int::ZERO {
            return auto.run_on_tiles(horizon, control, |tiles, control| {
                bounded_grid::step_at_edge(tiles, &topology, &bounds, reach, control)
            });
        }
        auto.advance_toward(&stop.min(auto.engine().generation() + safe), horizon, control)
    }
}
