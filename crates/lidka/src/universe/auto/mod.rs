//! Choosing the engine, and choosing again while the pattern runs.
//!
//! The *active* engine holds the cells that callers see, and its [`pace`] is timed. Now and then a
//! [`sample`] tries tiles or the dense engine, and a [`trial`] tries HashLife. [`choice`] says how
//! much time they may have. This module builds and runs the engines, and recovers from limits.
//!
//! A `horizon` is the number of generations that are still expected, in this call and later ones.

mod choice;
mod pace;
mod sample;
mod trial;

use super::first_engine::candidates;
use crate::engine::{Engine, Setup, dense, hashlife, tiles};
use crate::{Control, EngineKind, Error, ErrorKind, Int, Pattern, Rect, Result, Topology};
use choice::Choice;
use pace::{Pace, Spent};

/// A guess at the time to move a pattern to another engine: a fixed part, and one for each block of
/// 8×8 cells. It only decides when a try can be afforded, and the try is charged its real time.
const MOVE_SECONDS: f64 = 200e-6;
const MOVE_SECONDS_PER_BLOCK: f64 = 300e-9;
const MOVE_SECONDS_PER_DENSE_BLOCK: f64 = 60e-9;

/// Larger first cells are not kept for a trial.
const MOST_KEPT_BYTES: usize = 8 << 20;

pub(super) struct AutoEngine {
    engine: Box<dyn Engine>,
    pub(super) kind: EngineKind,
    /// HashLife, which knows no edges. The pattern has touched none since the trial's generation.
    trial: Option<Box<dyn Engine>>,
    /// The first cells and their generation, on the same terms. The first trial starts from them,
    /// since they load fast, and since a regular pattern is cheapest to learn while it is young.
    first_cells: Option<(Pattern, Int)>,
    automatic: bool,
    pub(super) topology: Topology,
    pub(super) setup: Setup,
    /// False if the rule or the caller excludes HashLife, or if it has failed as the active engine.
    may_use_hashlife: bool,
    /// Whether tiles have run out of room.
    has_outgrown_tiles: bool,
    choice: Choice,
    /// Roughly the occupied blocks, when they were last counted.
    blocks: f64,
}

/// How far an engine has come since `start`, with its unfinished work.
fn progress(engine: &dyn Engine, start: &Int) -> f64 {
    (engine.generation() - start).to_f64() + engine.partial_generations()
}

/// Runs `engine` toward `goal` for about `seconds`, and adds that to its pace. Gives the time
/// taken, whether a round has ended, and the outcome.
fn run_for(
    engine: &mut dyn Engine,
    pace: &mut Pace,
    seconds: f64,
    goal: &Int,
    control: &mut Control,
) -> (f64, bool, Result<()>) {
    let (start, partial) = (engine.generation(), engine.partial_generations());
    let work = pace.work_for(seconds.min(pace.seconds_left_in_round()));
    let (spent, outcome) =
        Spent::on(control, |control| control.capped(work, |it| engine.advance_to(goal, it)));
    let generations = (progress(engine, &start) - partial).max(0.0);
    (spent.seconds, pace.add(Spent { generations, ..spent }), outcome.map(drop))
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
        let kinds = match wanted {
            EngineKind::Auto => &candidates(pattern, generation, topology, &setup)[..],
            _ => &[wanted],
        };
        let extent = pattern.bounds().map_or(0.0, |it| it.width().max(it.height()).to_f64());
        let mut first_error = None;
        for &kind in kinds {
            match build(kind, pattern, generation, topology, &setup) {
                Ok(engine) => {
                    let is_small = pattern.size_bytes() < MOST_KEPT_BYTES;
                    let keeps_cells = automatic && kind == EngineKind::Tiles && is_small;
                    return Ok(Self {
                        engine,
                        kind,
                        trial: None,
                        first_cells: keeps_cells.then(|| (pattern.clone(), generation.clone())),
                        automatic,
                        topology: topology.clone(),
                        may_use_hashlife: automatic && hashlife::refusal(&setup.plan).is_none(),
                        has_outgrown_tiles: false,
                        setup,
                        choice: Choice::new(extent),
                        blocks: pattern.block_count() as f64,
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
        self.end_trial();
        self.engine = build(self.kind, pattern, generation, &self.topology, &self.setup)?;
        Ok(())
    }

    /// A new engine with the active one's cells.
    fn copy_to(&self, kind: EngineKind) -> Result<Box<dyn Engine>> {
        let (pattern, generation) = (self.engine.copy(None)?, self.engine.generation());
        build(kind, &pattern, &generation, &self.topology, &self.setup)
    }

    fn switch(&mut self, kind: EngineKind) -> Result<()> {
        self.copy_to(kind).map(|engine| drop(self.make_active(engine, kind)))
    }

    /// Gives the engine that was active before.
    fn make_active(&mut self, engine: Box<dyn Engine>, kind: EngineKind) -> Box<dyn Engine> {
        if self.topology != Topology::PLANE {
            self.end_trial();
        }
        self.kind = kind;
        *self.active_pace() = Pace::default();
        std::mem::replace(&mut self.engine, engine)
    }

    fn active_pace(&mut self) -> &mut Pace {
        let Choice { hashlife, stepping, .. } = &mut self.choice;
        if self.kind == EngineKind::HashLife { hashlife } else { stepping }
    }

    /// Runs `job`, which is one generation beside an edge, on tiles.
    pub(super) fn run_on_tiles(
        &mut self,
        horizon: f64,
        control: &mut Control,
        job: impl FnOnce(&mut dyn Engine, &mut Control) -> Result<()>,
    ) -> Result<()> {
        self.end_trial();
        if self.kind != EngineKind::Tiles {
            self.switch(EngineKind::Tiles)?;
        }
        let (spent, outcome) = Spent::on(control, |control| job(&mut *self.engine, control));
        outcome?;
        self.choice.active_seconds += spent.seconds;
        if self.automatic && self.choice.stepping.add(Spent { generations: 1.0, ..spent }) {
            self.sample_if_due(&self.engine.generation(), horizon, control);
        }
        control.spend(0, || self.engine.generation())
    }

    pub(super) fn paste(&mut self, region: &Rect, pattern: &Pattern) -> Result<()> {
        self.end_trial();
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
        match self.trial_seconds_left(goal, horizon) {
            seconds if seconds > 0.0 => self.run_trial(goal, seconds, control)?,
            _ => self.run_active(goal, horizon, control)?,
        }
        control.spend(0, || self.engine.generation())
    }

    /// Runs the active engine, at most to the end of its round.
    fn run_active(&mut self, goal: &Int, horizon: f64, control: &mut Control) -> Result<()> {
        let (start, is_long_call) = (self.engine.generation(), self.is_long_call(goal));
        let mut pace = std::mem::take(self.active_pace());
        let (seconds, is_round_over, outcome) =
            run_for(&mut *self.engine, &mut pace, f64::INFINITY, goal, control);
        *self.active_pace() = pace;
        self.choice.active_seconds += seconds;
        match outcome {
            Err(error) if cannot_fit(&error) && self.move_to_roomier_engine() => return Ok(()),
            Err(error) if error.kind() != ErrorKind::Paused => {
                // The move to a roomier engine may have failed only because it was cancelled.
                self.setup.budget.fail_if_cancelled()?;
                return Err(error);
            }
            _ => {}
        }
        let horizon = horizon - progress(&*self.engine, &start);
        if is_round_over && horizon > 0.0 {
            self.sample_if_due(goal, horizon, control);
            if is_long_call {
                self.renew_trial(goal, horizon, control);
            }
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

    fn move_seconds(&self) -> f64 {
        let is_dense = self.kind == EngineKind::Dense;
        let per_block =
            if is_dense { MOVE_SECONDS_PER_DENSE_BLOCK } else { MOVE_SECONDS_PER_BLOCK };
        MOVE_SECONDS + per_block * self.blocks
    }

    /// Counts the blocks again, which on a large pattern is only worth it before a move.
    fn measure(&mut self) -> Option<Rect> {
        let bounds = self.engine.bounds()?;
        self.blocks = (bounds.area().to_f64() / 64.0).min(self.engine.population().to_f64() / 3.0);
        Some(bounds)
    }
}
