//! Trying HashLife on a copy of the cells, while tiles or the dense engine are active.
//!
//! The trial runs in turns, keeps its memos in between, and becomes the active engine once it is
//! ahead and faster. So none of its work is lost if it wins.

use super::pace::{Pace, Spent};
use super::{AutoEngine, MOVE_SECONDS, build, cannot_fit, progress, run_for};
use crate::{Control, EngineKind, Int, Result, Topology};

/// HashLife is not tried for calls that go fewer generations than this.
const LEAST_HASHLIFE_GENERATIONS: f64 = 256.0;

impl AutoEngine {
    /// Must be called when the cells no longer follow from earlier ones as they would on the plane.
    pub(super) fn end_trial(&mut self) {
        (self.trial, self.first_cells) = (None, None);
    }

    /// Drops the trial if it may hold the memory that a caller needs for a copy.
    pub(in crate::universe) fn drop_large_trial(&mut self) {
        // HashLife stores less than a byte for each unit of work.
        if self.choice.hashlife.total.work > self.setup.budget.available_bytes() as f64 / 4.0 {
            self.trial = None;
        }
    }

    pub(super) fn is_long_call(&self, goal: &Int) -> bool {
        (goal - self.engine.generation()).to_f64() >= LEAST_HASHLIFE_GENERATIONS
    }

    pub(super) fn trial_seconds_left(&self, goal: &Int, horizon: f64) -> f64 {
        let trial =
            self.trial.as_ref().filter(|it| self.is_long_call(goal) && it.generation() <= *goal);
        trial.map_or(0.0, |trial| {
            let lag = -progress(&**trial, &self.engine.generation());
            self.choice.trial_seconds_left(horizon, lag, self.engine.has_streams())
        })
    }

    pub(super) fn run_trial(
        &mut self,
        goal: &Int,
        seconds: f64,
        control: &mut Control,
    ) -> Result<()> {
        let Some(mut trial) = self.trial.take() else { return Ok(()) };
        let (seconds, _, outcome) = control.reporting(self.engine.generation(), |control| {
            run_for(&mut *trial, &mut self.choice.hashlife, seconds, goal, control)
        });
        self.choice.trial_seconds += seconds;
        if outcome.as_ref().is_err_and(cannot_fit) {
            return Ok(());
        }
        let is_ahead = trial.generation() > self.engine.generation();
        if trial.generation() == *goal || is_ahead && self.choice.hashlife_ratio() < 1.0 {
            (self.engine, self.kind) = (trial, EngineKind::HashLife);
            self.choice.active_seconds += std::mem::take(&mut self.choice.trial_seconds);
            self.choice.sampled_at = self.choice.active_seconds;
        } else {
            self.trial = Some(trial);
        }
        outcome
    }

    /// Drops a trial that is out of date, and starts one if there is none and it can be afforded.
    pub(super) fn renew_trial(&mut self, goal: &Int, horizon: f64, control: &mut Control) {
        // HashLife knows no edges. On a bounded grid only tiles stop before they reach one, so a
        // trial is valid only beside them.
        let avoids_edges = self.kind == EngineKind::Tiles || self.topology == Topology::PLANE;
        if self.kind == EngineKind::HashLife || !self.may_use_hashlife || !avoids_edges {
            return;
        }
        self.choice.note_change(self.dense_population());
        if self.choice.has_outlived_trial() && self.trial.is_some() {
            self.end_trial();
        }
        if self.trial.is_some() {
            return;
        }
        (self.choice.hashlife, self.choice.peak_activity) = (Pace::default(), 0.0);
        let seconds = self.choice.trial_seconds_left(horizon, 0.0, self.engine.has_streams()) / 2.0;
        let is_due = |auto: &Self| seconds > auto.move_seconds();
        // What looks steady to the dense engine is mostly ash, which tiles are quicker to try.
        if self.kind == EngineKind::Dense && self.choice.sample_seconds == 0.0 && is_due(self) {
            if let Some(bounds) = self.measure() {
                self.sample_now(&bounds, goal, horizon, control);
            }
            return;
        }
        let (spent, trial) = Spent::on(control, |_| {
            let kind = EngineKind::HashLife;
            if let Some((cells, generation)) = self.first_cells.take_if(|_| seconds > MOVE_SECONDS)
            {
                return Some(build(kind, &cells, &generation, &self.topology, &self.setup));
            }
            (is_due(self) && self.measure().is_some() && is_due(self)).then(|| self.copy_to(kind))
        });
        // Where there is no clock, a move would otherwise seem free.
        self.choice.trial_seconds +=
            spent.seconds.max(if trial.is_some() { MOVE_SECONDS } else { 0.0 });
        self.trial = trial.and_then(Result::ok);
    }
}
