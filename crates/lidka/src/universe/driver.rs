//! Running on any topology. Engines that know only the plane get their edges from [`bounded_grid`].
//!
//! What the engine does not skip by itself is skipped here. A [`Forecast`] takes separate objects
//! to their next collision. [`Recurrence`] finds that the whole pattern repeats, however large its
//! parts are, and [`Laps`] that a series of skips does.

use super::auto::AutoEngine;
use super::bounded_grid;
use super::forecast::Forecast;
use super::forecaster::Forecaster;
use super::recurrence::{Laps, Recurrence};
use crate::engine::Engine;
use crate::{Control, EngineKind, ErrorKind, Int, Pattern, Rect, Result, Rule, Topology};

/// Shorter runs are not checked for repeats.
const LEAST_GENERATIONS_TO_SEEK_REPEATS: f64 = 100_000.0;

/// What one call of the engine costs beyond the work that it counts.
const CALL_WORK: u64 = 500;

pub(super) struct Driver {
    pub(super) auto: AutoEngine,
    wanted: EngineKind,
    /// `None` if empty space comes alive, so that no object can run alone, and for triangles.
    pub(super) forecaster: Option<Forecaster>,
    /// While it is ahead of the engine, it holds the cells.
    forecast: Option<Forecast>,
    recurrence: Option<Recurrence>,
    laps: Laps,
    /// Generations run by calls that have ended. A viewer's many short calls are likely to go on.
    past_generations: f64,
}

impl Driver {
    pub(super) fn new(auto: AutoEngine, wanted: EngineKind, rule: &Rule) -> Self {
        let has_objects = !rule.fills_empty_space_on(&auto.topology) && !rule.is_triangular();
        Self {
            auto,
            wanted,
            forecaster: has_objects.then(|| Forecaster::new(rule)),
            forecast: None,
            recurrence: None,
            laps: Laps::default(),
            past_generations: 0.0,
        }
    }

    /// What holds the present cells.
    pub(super) fn engine(&self) -> &dyn Engine {
        self.leading_forecast().map_or(self.auto.engine(), |forecast| forecast)
    }

    fn leading_forecast(&self) -> Option<&Forecast> {
        let is_ahead = |ahead: &&Forecast| ahead.generation() > self.auto.engine().generation();
        self.forecast.as_ref().filter(is_ahead)
    }

    /// Brings the engine up to the forecast. The cells may now suit another kind of engine.
    fn load_forecast(&mut self) -> Result<()> {
        if let Some(forecast) = self.leading_forecast() {
            let (pattern, generation) = (forecast.copy(None)?, forecast.generation());
            let (topology, setup) = (&self.auto.topology, self.auto.setup.clone());
            self.auto = AutoEngine::new(&pattern, &generation, topology, setup, self.wanted)?;
        }
        Ok(())
    }

    pub(super) fn paste(&mut self, region: &Rect, pattern: &Pattern) -> Result<()> {
        self.load_forecast()?;
        (self.forecast, self.recurrence, self.laps) = (None, None, Laps::default());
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

    fn run_to(&mut self, goal: &Int, control: &mut Control) -> Result<()> {
        let distance = (goal - self.engine().generation()).to_f64();
        loop {
            let now = self.engine().generation();
            let remaining = (goal - &now).to_f64();
            if now == *goal {
                self.past_generations += distance;
                return Ok(());
            }
            if self.skip_by_forecast(&now, goal, control)? {
                continue;
            }
            let mut stop = goal.clone();
            if self.auto.skips_repeats() || remaining < LEAST_GENERATIONS_TO_SEEK_REPEATS {
                self.recurrence = None;
            } else {
                let recurrence = self.recurrence.get_or_insert_with(|| Recurrence::new(&now));
                if now >= recurrence.next_check {
                    if recurrence.check(&mut self.auto, goal) {
                        self.finish_skip(goal);
                    }
                    continue;
                }
                stop = stop.min(recurrence.next_check.clone());
            }
            self.step_and_forecast(&now, stop, remaining + self.past_generations, control)?;
        }
    }

    /// Goes as far toward `goal` as the forecast reaches, if that is cheaper than stepping, and
    /// says whether it did. If not, the engine holds the cells.
    fn skip_by_forecast(&mut self, now: &Int, goal: &Int, control: &mut Control) -> Result<bool> {
        let (Some(forecast), Some(forecaster)) = (&self.forecast, &self.forecaster) else {
            return Ok(false);
        };
        let stop = forecast.end.as_ref().map_or(goal, |end| end.min(goal)).clone();
        if stop <= *now {
            let has_skipped = self.leading_forecast().is_some();
            self.load_forecast()?;
            self.forecast = None;
            if has_skipped {
                self.forecaster.iter_mut().for_each(Forecaster::count_skip);
                self.finish_skip(goal);
            }
            return Ok(has_skipped);
        }
        let is_short = forecaster.work_for((&stop - now).to_f64()) < forecast.work_per_skip as f64;
        if is_short && self.load_forecast().is_ok() {
            return Ok(false);
        }
        match self.forecast.as_mut().map(|forecast| forecast.advance_to(&stop, control)) {
            Some(Err(error)) if error.kind() == ErrorKind::Memory => {
                self.load_forecast()?;
                self.forecast = None;
                Ok(false)
            }
            outcome => outcome.transpose().map(|_| true),
        }
    }

    fn finish_skip(&mut self, goal: &Int) {
        self.recurrence = None;
        self.laps.check(&mut self.auto, goal);
    }

    /// Steps some way toward `stop`, or tries for a forecast if that is due.
    fn step_and_forecast(
        &mut self,
        now: &Int,
        stop: Int,
        horizon: f64,
        control: &mut Control,
    ) -> Result<()> {
        // On the plane, HashLife skips ash with no help.
        let needs_help = self.auto.topology != Topology::PLANE || !self.auto.skips_repeats();
        let Some(forecaster) = self.forecaster.as_mut().filter(|_| needs_help) else {
            return Self::advance_toward(&mut self.auto, stop, horizon, control);
        };
        if forecaster.work_until_try() == 0 {
            let work = forecaster.end_interval(horizon);
            if self.forecast.is_none() {
                self.forecast = forecaster.try_forecast(&self.auto, work, control)?;
            }
            return Ok(());
        }
        let work_before = control.work_done();
        let outcome = control.capped(forecaster.work_until_try(), |control| {
            Self::advance_toward(&mut self.auto, stop, horizon, control)
        });
        let generations = (self.auto.engine().generation() - now).to_f64();
        forecaster.count_steps(control.work_done() - work_before + CALL_WORK, generations);
        outcome.map(drop)
    }

    fn advance_toward(
        auto: &mut AutoEngine,
        stop: Int,
        horizon: f64,
        control: &mut Control,
    ) -> Result<()> {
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
