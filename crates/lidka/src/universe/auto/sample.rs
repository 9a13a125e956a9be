//! Trying tiles or the dense engine for a few generations, on a copy of the cells.

use super::AutoEngine;
use super::choice::Choice;
use super::pace::Spent;
use crate::engine::{Engine, dense};
use crate::{Control, EngineKind, Int, Rect, Result, Topology};

/// All tiles start awake, so a sample runs this many generations before it times at least as many.
const SAMPLE_GENERATIONS: u64 = 12;

/// A sample cannot be paused, so it may exceed a small allowance, but only up to this much work.
const LONGEST_SAMPLE_WORK: u64 = 300_000_000;

impl AutoEngine {
    /// Samples the other stepping engine if that can be afforded, and moves there if it is faster.
    pub(super) fn sample_if_due(&mut self, goal: &Int, horizon: f64, control: &mut Control) {
        let rate = self.active_pace().rate().unwrap_or(0.0);
        let price =
            if self.kind == EngineKind::HashLife { self.choice.sample_price() } else { 1.0 };
        // Counting takes a pass over the board, and is of use only beside an earlier sample.
        let population = self.choice.tiles_sample.and_then(|_| self.dense_population());
        let is_due = |auto: &Self| {
            let seconds = auto.move_seconds() + 2.0 * SAMPLE_GENERATIONS as f64 * rate;
            let may_win = |it| auto.choice.expects_tiles_to_win(seconds, rate, horizon, it);
            auto.choice.affords_sample(seconds, price, rate * horizon)
                || population.is_some_and(may_win)
        };
        if let Some(bounds) =
            is_due(self).then(|| self.measure()).flatten().filter(|_| is_due(self))
        {
            self.sample_now(&bounds, goal, horizon, control);
        }
    }

    /// The population, if the dense engine is active. Its work does not show how busy a pattern is.
    pub(super) fn dense_population(&self) -> Option<f64> {
        (self.kind == EngineKind::Dense).then(|| self.engine.population().to_f64())
    }

    pub(super) fn sample_now(
        &mut self,
        bounds: &Rect,
        goal: &Int,
        horizon: f64,
        control: &mut Control,
    ) {
        let pace = self.active_pace();
        let (rate, activity) = (pace.rate().unwrap_or(0.0), pace.activity());
        self.choice.sampled_at = self.choice.active_seconds;
        // The dense engine's cost follows from the area, so a vast one need not be allocated.
        let dense_work = || dense::work_per_generation(bounds, &self.topology, &self.setup);
        let other = match self.kind {
            EngineKind::Tiles if dense_work() < activity => EngineKind::Dense,
            EngineKind::Dense | EngineKind::HashLife if !self.has_outgrown_tiles => {
                EngineKind::Tiles
            }
            _ => return,
        };
        // A few generations of a small pattern are too quick to time.
        let generations = (self.move_seconds() / 4.0 / rate).min(horizon / 8.0).min(1e4) as u64;
        let generations = generations.max(1).next_multiple_of(SAMPLE_GENERATIONS);
        let most_work = control.work_left().max(LONGEST_SAMPLE_WORK);
        let (spent, sample) = Spent::on(control, |control| {
            control.without_pause(self.engine.generation(), 0, |control| {
                control.capped(most_work, |control| self.sample(other, generations, control))
            })
        });
        self.choice.sample_seconds += spent.seconds;
        let other_rate = sample.as_ref().ok().and_then(Option::as_ref).map(|&(_, rate)| rate);
        self.choice.tiles_sample = other_rate.zip(self.dense_population());
        // An engine that fills the memory leaves no room for the copy that would move it back.
        let has_room = self.setup.budget.available_bytes() > self.setup.budget.limit_bytes() / 2;
        if let Ok(Some((engine, other_rate))) = sample
            && (has_room || self.kind != EngineKind::HashLife)
            && Choice::is_worth_moving(rate, other_rate)
        {
            self.take_over(engine, other, goal);
        }
    }

    /// An engine of this kind that has run a little way on, and its seconds for each generation.
    fn sample(
        &self,
        kind: EngineKind,
        generations: u64,
        control: &mut Control,
    ) -> Result<(Box<dyn Engine>, f64)> {
        let mut engine = self.copy_to(kind)?;
        let start = engine.generation() + SAMPLE_GENERATIONS;
        let (spent, outcome) = Spent::on(control, |control| engine.advance_to(&start, control));
        outcome?;
        // The generations were chosen by the active engine's rate, and this one may be far slower.
        let affordable = ((self.move_seconds() / spent.seconds) as u64).max(1);
        let generations = generations.min(affordable.saturating_mul(SAMPLE_GENERATIONS));
        let end = engine.generation() + generations;
        let (spent, outcome) = Spent::on(control, |control| engine.advance_to(&end, control));
        outcome.map(|()| (engine, spent.seconds / generations as f64))
    }

    /// Moves to the kind of engine that has won a sample. HashLife stays on as the trial.
    fn take_over(&mut self, sample: Box<dyn Engine>, kind: EngineKind, goal: &Int) {
        // Tiles have run the sample with no regard for edges.
        let is_usable = sample.generation() <= *goal && self.topology == Topology::PLANE;
        let was_hashlife = self.kind == EngineKind::HashLife;
        let Ok(engine) = is_usable.then_some(sample).map_or_else(|| self.copy_to(kind), Ok) else {
            return;
        };
        let before = self.make_active(engine, kind);
        if was_hashlife {
            (self.trial, self.choice.peak_activity) = (Some(before), 0.0);
            // It has had its turn.
            self.choice.trial_seconds = self.choice.hashlife.total.seconds;
        }
    }
}
