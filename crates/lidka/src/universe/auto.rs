//! Choosing the engine, and choosing again while the pattern runs.
//!
//! The *active* engine holds the cells that callers see. While that is tiles or the dense engine,
//! HashLife may run behind it on a copy, as a *trial*. The trial runs whenever the [`CostModel`]
//! allows, keeps its memos in between, and becomes the active engine once it is well ahead. So none
//! of its work is lost if it is faster, and only a bounded share of the whole if it is not.
//!
//! A `horizon` is the number of generations that are still expected, in this call and later ones.

use super::cost_model::CostModel;
use super::first_engine::candidates;
use crate::engine::{Engine, Setup, dense, hashlife, tiles};
use crate::{Control, EngineKind, Error, ErrorKind, Int, Pattern, Rect, Result, Topology};

/// Moving a pattern from one engine to another: a fixed part, and one for each block of 8×8 cells.
const MOVE_WORK: f64 = 50_000.0;
const TO_TILES_WORK_PER_BLOCK: f64 = 25.0;
const FROM_TILES_WORK_PER_BLOCK: f64 = 80.0;

/// All tiles start awake, so a sample runs this many generations before it measures as many more.
const SAMPLE_GENERATIONS: u64 = 12;

/// A sample cannot be paused, so it may exceed a small allowance, but only up to this much work.
const LONGEST_SAMPLE_WORK: u64 = 300_000_000;

/// When HashLife is the first engine, it is granted what tiles need for some thousand generations.
const REPETITIVE_WORK_PER_BLOCK: f64 = 2000.0;

/// HashLife is not tried for calls that go fewer generations than this.
const LEAST_HASHLIFE_GENERATIONS: f64 = 256.0;

/// The trial gives the caller a chance to report progress, or to stop, after this much work.
const TRIAL_SLICE_WORK: u64 = 1_000_000;

/// In a series of calls, HashLife is first compared with tiles again after this much work.
const FIRST_RECHECK_WORK: f64 = 10_000_000.0;

pub(super) struct AutoEngine {
    engine: Box<dyn Engine>,
    pub(super) kind: EngineKind,
    /// HashLife, which knows no edges. The pattern has touched none since the trial's generation.
    trial: Option<Box<dyn Engine>>,
    automatic: bool,
    pub(super) topology: Topology,
    pub(super) setup: Setup,
    /// False if the rule or the caller excludes HashLife, or if it has failed as the active engine.
    may_use_hashlife: bool,
    /// Whether tiles have run out of room.
    has_outgrown_tiles: bool,
    next_recheck_work: f64,
    costs: CostModel,
}

fn cannot_fit(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Limit | ErrorKind::Memory)
}

fn build(
    kind: EngineKind,
    pattern: &Pattern,
    generation: &Int,
    topology: &Topology,
    setup: &Setup,
) -> Result<Box<dyn Engine>> {
    match kind {
        EngineKind::Tiles => Ok(Box::new(tiles::Tiles::new(pattern, generation, setup)?)),
        EngineKind::HashLife => Ok(Box::new(hashlife::HashLife::new(pattern, generation, setup)?)),
        _ => dense::boxed(pattern, generation, topology, setup),
    }
}

impl AutoEngine {
    pub(super) fn new(
        pattern: &Pattern,
        generation: &Int,
        topology: &Topology,
        setup: Setup,
        wanted: EngineKind,
    ) -> Result<Self> {
        let automatic = wanted == EngineKind::Auto;
        let kinds = if automatic { &candidates(pattern, topology, &setup)[..] } else { &[wanted] };
        let mut first_error = None;
        for &kind in kinds {
            match build(kind, pattern, generation, topology, &setup) {
                Ok(engine) => {
                    let blocks = pattern.block_count() as f64;
                    let mut costs = CostModel::new(blocks);
                    if kind == EngineKind::HashLife {
                        costs.grant(MOVE_WORK + blocks * REPETITIVE_WORK_PER_BLOCK);
                    }
                    return Ok(Self {
                        engine,
                        kind,
                        trial: None,
                        automatic,
                        topology: topology.clone(),
                        may_use_hashlife: automatic && setup.plan.reach() == 1,
                        has_outgrown_tiles: false,
                        next_recheck_work: FIRST_RECHECK_WORK,
                        setup,
                        costs,
                    });
                }
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                Err(error) => {
                    first_error = first_error
                        .filter(|first: &Error| first.kind() != ErrorKind::Unsupported)
                        .or(Some(error))
                }
            }
        }
        Err(first_error.expect("one engine was tried"))
    }

    pub(super) fn engine(&self) -> &dyn Engine {
        &*self.engine
    }

    /// Whether the active engine, or one that may take over, skips repeats by itself.
    pub(super) fn skips_repeats(&self) -> bool {
        if self.topology == Topology::PLANE {
            self.may_use_hashlife || self.kind == EngineKind::HashLife
        } else {
            self.kind == EngineKind::Dense && self.topology.area().is_some()
        }
    }

    /// Starts again from other cells, with the same kind of engine.
    pub(super) fn restart(&mut self, pattern: &Pattern, generation: &Int) -> Result<()> {
        self.trial = None;
        self.engine = build(self.kind, pattern, generation, &self.topology, &self.setup)?;
        Ok(())
    }

    /// A new engine with the active one's cells.
    fn copy_to(&self, kind: EngineKind) -> Result<Box<dyn Engine>> {
        let (pattern, generation) = (self.engine.copy(None)?, self.engine.generation());
        build(kind, &pattern, &generation, &self.topology, &self.setup)
    }

    fn switch(&mut self, kind: EngineKind) -> Result<()> {
        (self.engine, self.kind) = (self.copy_to(kind)?, kind);
        if self.topology != Topology::PLANE {
            self.trial = None;
        }
        Ok(())
    }

    /// Runs `job`, which is one generation beside an edge, on tiles.
    pub(super) fn run_on_tiles(
        &mut self,
        horizon: f64,
        control: &mut Control,
        job: impl FnOnce(&mut dyn Engine, &mut Control) -> Result<u64>,
    ) -> Result<()> {
        self.trial = None;
        if self.kind != EngineKind::Tiles {
            self.switch(EngineKind::Tiles)?;
        }
        let work = job(&mut *self.engine, control)?;
        self.costs.round.add(work, 1.0);
        if self.automatic {
            self.finish_round(horizon, false, control);
        }
        control.spend(0, || self.engine.generation())
    }

    pub(super) fn paste(&mut self, region: &Rect, pattern: &Pattern) -> Result<()> {
        self.trial = None;
        match self.engine.paste(region, pattern) {
            Err(error) if self.automatic && cannot_fit(&error) && self.move_to_roomier_engine() => {
                self.engine.paste(region, pattern)
            }
            outcome => outcome,
        }
    }

    /// Goes some way toward `goal`.
    pub(super) fn advance_toward(
        &mut self,
        goal: &Int,
        horizon: f64,
        control: &mut Control,
    ) -> Result<()> {
        if !self.automatic || self.kind == EngineKind::Dense && self.topology.area().is_some() {
            return self.engine.advance_to(goal, control);
        }
        let distance = (goal - self.engine.generation()).to_f64();
        let is_long_call = distance >= LEAST_HASHLIFE_GENERATIONS;
        let trial_work =
            if is_long_call { self.run_trial(goal, control.work_left()) } else { None };
        if trial_work.is_none() {
            self.run_active(goal, horizon, is_long_call, control)?;
        }
        control.spend(trial_work.unwrap_or(0), || self.engine.generation())
    }

    /// Drops the trial if it may hold the memory that a caller needs for a copy.
    pub(super) fn drop_large_trial(&mut self) {
        // HashLife stores less than a byte for each unit of work.
        if self.costs.hashlife.work > self.setup.budget.available_bytes() as f64 / 4.0 {
            self.trial = None;
        }
    }

    /// Runs the trial for a while, if it has work left, and gives the work done.
    fn run_trial(&mut self, goal: &Int, allowance: u64) -> Option<u64> {
        let mut trial = self.trial.take().filter(|trial| trial.generation() <= *goal)?;
        let start = trial.generation();
        let left = self.costs.hashlife_work_left((goal - &start).to_f64());
        if left <= 0.0 && start < *goal {
            self.trial = Some(trial);
            return None;
        }
        // A separate control keeps the trial's generation out of the caller's progress reports.
        let mut control =
            Control::new().allowance(allowance.min(left as u64).min(TRIAL_SLICE_WORK));
        let outcome = trial.advance_to(goal, &mut control);
        self.costs.hashlife.add(control.work_done(), (trial.generation() - start).to_f64());
        // Taking over for a small gain would not pay for a later move back to tiles.
        let lead = (trial.generation() - self.engine.generation()).to_f64() * self.costs.rate;
        if trial.generation() == *goal || lead > self.costs.hashlife.work.max(MOVE_WORK) / 2.0 {
            (self.engine, self.kind) = (trial, EngineKind::HashLife);
        } else if outcome.is_ok() || outcome.is_err_and(|error| error.kind() == ErrorKind::Paused) {
            self.trial = Some(trial);
        }
        Some(control.work_done())
    }

    /// Runs the active engine until the choice of engine is due to be made again.
    fn run_active(
        &mut self,
        goal: &Int,
        horizon: f64,
        is_long_call: bool,
        control: &mut Control,
    ) -> Result<()> {
        let (start, work_before) = (self.engine.generation(), control.work_done());
        let (is_hashlife, distance) = (self.kind == EngineKind::HashLife, (goal - &start).to_f64());
        let costs = &self.costs;
        let allowance =
            if is_hashlife { costs.hashlife_work_left(distance) } else { costs.left_in_round() };
        let outcome =
            control.capped(allowance as u64, |control| self.engine.advance_to(goal, control));
        let done = (self.engine.generation() - start).to_f64();
        let spent = if is_hashlife { &mut self.costs.hashlife } else { &mut self.costs.round };
        spent.add(control.work_done() - work_before, done);
        let is_finished = self.engine.generation() == *goal;
        match outcome {
            Err(error) if cannot_fit(&error) && self.move_to_roomier_engine() => {}
            Err(error) if error.kind() != ErrorKind::Paused => {
                // The move to a roomier engine may have failed only because it was cancelled.
                self.setup.budget.fail_if_cancelled()?;
                return Err(error);
            }
            // The first call has reached its goal. No other may follow, so keep the engine.
            _ if is_finished && horizon <= distance => {}
            _ if !is_hashlife => self.finish_round(horizon - done, is_long_call, control),
            _ if self.costs.hashlife_work_left(distance - done) <= 0.0 => self.recheck_tiles(),
            // The rate of tiles may be out of date: they are far faster once the pattern settles.
            _ if is_finished && self.costs.hashlife.work > self.next_recheck_work => {
                self.next_recheck_work = 4.0 * self.costs.hashlife.work;
                self.recheck_tiles();
            }
            _ => {}
        }
        Ok(())
    }

    /// Makes room after a limit was reached: drops the trial, or else moves to another engine.
    fn move_to_roomier_engine(&mut self) -> bool {
        if self.trial.take().is_some() {
            return true;
        }
        match self.kind {
            EngineKind::Dense => self.switch(EngineKind::Tiles).is_ok(),
            EngineKind::Tiles => {
                self.has_outgrown_tiles =
                    self.may_use_hashlife && self.switch(EngineKind::HashLife).is_ok();
                self.has_outgrown_tiles
            }
            _ if self.has_outgrown_tiles => false,
            _ => {
                self.may_use_hashlife = false;
                self.switch(EngineKind::Tiles).is_ok()
            }
        }
    }

    /// Roughly the occupied blocks of 8×8 cells, given the population.
    fn blocks(bounds: &Rect, population: f64) -> f64 {
        (bounds.area().to_f64() / 64.0).min(population / 3.0)
    }

    /// Goes back to tiles for a round to measure them again, and keeps HashLife as the trial. If
    /// the move costs too much, HashLife gets another grant instead.
    fn recheck_tiles(&mut self) {
        let (population, spent) = (self.engine.population().to_f64(), self.costs.hashlife.work);
        let blocks = self.engine.bounds().map_or(0.0, |bounds| Self::blocks(&bounds, population));
        let move_work = MOVE_WORK + FROM_TILES_WORK_PER_BLOCK * blocks;
        if move_work < spent / 4.0
            && !self.has_outgrown_tiles
            && let Ok(tiles) = self.copy_to(EngineKind::Tiles)
        {
            self.trial = Some(std::mem::replace(&mut self.engine, tiles));
            self.kind = EngineKind::Tiles;
            self.costs.start_recheck((spent / 8.0).max(2.0 * move_work));
        } else {
            self.costs.grant(spent + MOVE_WORK);
        }
    }

    /// If the round is over, chooses tiles or the dense engine for the next, and extends the trial.
    fn finish_round(&mut self, horizon: f64, is_long_call: bool, control: &mut Control) {
        if self.costs.left_in_round() > 0.0 {
            return;
        }
        let population = self.engine.population().to_f64();
        let round_work = self.costs.close_round(population).work;
        let rate = self.costs.rate;
        let Some(bounds) = self.engine.bounds().filter(|_| rate * horizon > 4.0 * MOVE_WORK) else {
            return;
        };
        let blocks = Self::blocks(&bounds, population);
        let move_work = MOVE_WORK + FROM_TILES_WORK_PER_BLOCK * blocks;
        if self.kind == EngineKind::Tiles {
            let dense_rate = dense::work_per_generation(&bounds, &self.topology, &self.setup);
            if dense_rate < 0.7 * rate && (rate - dense_rate) * horizon > 2.0 * move_work {
                self.switch(EngineKind::Dense).ok();
            }
        } else if MOVE_WORK + TO_TILES_WORK_PER_BLOCK * blocks
            < (round_work / 2.0).min(rate * horizon / 12.0)
        {
            let most_work = control.work_left().max(LONGEST_SAMPLE_WORK);
            let sample = control.without_pause(self.engine.generation(), 0, |control| {
                control.capped(most_work, |control| self.sample_tiles(control))
            });
            if sample.is_ok_and(|sample| sample.is_some_and(|tiles_rate| tiles_rate < rate)) {
                self.switch(EngineKind::Tiles).ok();
            }
        }
        // HashLife knows no edges. On a bounded grid only tiles stop before they reach one, so a
        // trial is valid only beside them.
        let can_avoid_edges = self.kind == EngineKind::Tiles || self.topology == Topology::PLANE;
        if is_long_call && self.may_use_hashlife && can_avoid_edges {
            self.extend_trial(horizon, move_work);
        }
    }

    /// The work for each generation that tiles would need for the present cells.
    fn sample_tiles(&self, control: &mut Control) -> Result<f64> {
        let mut tiles = self.copy_to(EngineKind::Tiles)?;
        tiles.advance_to(&(tiles.generation() + SAMPLE_GENERATIONS), control)?;
        let work_before = control.work_done();
        tiles.advance_to(&(tiles.generation() + SAMPLE_GENERATIONS), control)?;
        Ok((control.work_done() - work_before) as f64 / SAMPLE_GENERATIONS as f64)
    }

    /// Grants HashLife more work if that is affordable, and starts a trial if there is none.
    fn extend_trial(&mut self, horizon: f64, move_work: f64) {
        if self.costs.has_rate_halved() {
            self.trial = None;
        }
        let move_work = if self.trial.is_some() { 0.0 } else { move_work };
        let Some(grant) = self.costs.affordable_grant(horizon, move_work) else { return };
        if self.trial.is_none() {
            self.trial = match self.copy_to(EngineKind::HashLife) {
                // The trial has not started, so its cost is not counted.
                Err(error) if error.kind() == ErrorKind::Cancelled => return,
                trial => trial.ok(),
            };
            self.costs.start_trial(move_work);
        }
        self.costs.grant(grant);
    }
}
