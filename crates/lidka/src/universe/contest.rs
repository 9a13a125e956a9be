//! Choosing the engine, and choosing again while the pattern runs.
//!
//! The engine that is furthest on *leads*, and holds the cells that callers see. While tiles or the
//! dense engine lead, HashLife may follow as a *rival*. It runs whenever the [`Ledger`] allows, keeps
//! what it has learnt in between, and takes the lead by overtaking. So none of its work is lost if
//! it wins, and only a bounded share of the whole if it does not.

use super::ledger::Ledger;
use super::opening::favourites;
use crate::engine::{Engine, Setup, dense, hashlife, tiles};
use crate::{Control, EngineKind, Error, ErrorKind, Int, Pattern, Rect, Result, Topology};

/// Moving a pattern from one engine to another: a fixed part, and one for each block of 8×8 cells.
const MOVE_WORK: f64 = 50_000.0;
const TO_TILES_WORK_PER_BLOCK: f64 = 25.0;
const FROM_TILES_WORK_PER_BLOCK: f64 = 80.0;

/// Tiles all start awake, so a sample lets this many generations pass and then counts as many.
const SAMPLE_GENERATIONS: u64 = 12;

/// A sample cannot be paused, so under a small allowance it is given up after this much.
const LONGEST_SAMPLE_WORK: u64 = 300_000_000;

/// HashLife starts on a repetitive pattern with what tiles need for some thousand generations.
const REPETITIVE_WORK_PER_BLOCK: f64 = 2000.0;

/// HashLife is not tried for calls that go fewer generations than this.
const SHORTEST_LEAP: f64 = 256.0;

/// The rival's work between two reports.
const WORK_PER_CHASE: u64 = 1_000_000;

/// In a series of calls, HashLife first has to defend its lead after this much work.
const FIRST_DEFENCE_WORK: f64 = 10_000_000.0;

pub(super) struct Contest {
    engine: Box<dyn Engine>,
    kind: EngineKind,
    /// HashLife, at a generation from which the pattern has met no edge.
    rival: Option<Box<dyn Engine>>,
    automatic: bool,
    pub(super) topology: Topology,
    pub(super) setup: Setup,
    /// Whether HashLife may still be tried.
    hashlife_is_open: bool,
    /// Whether tiles have run out of room.
    has_outgrown_tiles: bool,
    next_defence_work: f64,
    ledger: Ledger,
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

impl Contest {
    pub(super) fn new(
        pattern: &Pattern,
        generation: &Int,
        topology: &Topology,
        setup: Setup,
        wanted: EngineKind,
    ) -> Result<Self> {
        let automatic = wanted == EngineKind::Auto;
        let kinds = if automatic { &favourites(pattern, topology, &setup)[..] } else { &[wanted] };
        let mut first_error = None;
        for &kind in kinds {
            match build(kind, pattern, generation, topology, &setup) {
                Ok(engine) => {
                    let blocks = pattern.block_count() as f64;
                    let mut ledger = Ledger::new(blocks);
                    if kind == EngineKind::HashLife {
                        ledger.grant(MOVE_WORK + blocks * REPETITIVE_WORK_PER_BLOCK);
                    }
                    return Ok(Self {
                        engine,
                        kind,
                        rival: None,
                        automatic,
                        topology: topology.clone(),
                        hashlife_is_open: automatic && setup.plan.reach() == 1,
                        has_outgrown_tiles: false,
                        next_defence_work: FIRST_DEFENCE_WORK,
                        setup,
                        ledger,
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

    pub(super) fn kind(&self) -> EngineKind {
        self.kind
    }

    /// Whether the engine at work, or one in reach, leaps over repeats by itself.
    pub(super) fn skips_repeats(&self) -> bool {
        if self.topology == Topology::PLANE {
            self.hashlife_is_open || self.kind == EngineKind::HashLife
        } else {
            self.kind == EngineKind::Dense && self.topology.area().is_some()
        }
    }

    /// Starts again from other cells, with the same kind of engine.
    pub(super) fn restart(&mut self, pattern: &Pattern, generation: &Int) -> Result<()> {
        self.rival = None;
        self.engine = build(self.kind, pattern, generation, &self.topology, &self.setup)?;
        Ok(())
    }

    /// Another engine with the leader's cells.
    fn twin(&self, kind: EngineKind) -> Result<Box<dyn Engine>> {
        build(
            kind,
            &self.engine.copy(None)?,
            &self.engine.generation(),
            &self.topology,
            &self.setup,
        )
    }

    fn switch(&mut self, kind: EngineKind) -> Result<()> {
        (self.engine, self.kind) = (self.twin(kind)?, kind);
        if self.topology != Topology::PLANE {
            self.rival = None;
        }
        Ok(())
    }

    /// Runs `job`, which is one generation beside an edge, on tiles.
    pub(super) fn with_tiles(
        &mut self,
        horizon: f64,
        control: &mut Control,
        job: impl FnOnce(&mut dyn Engine, &mut Control) -> Result<u64>,
    ) -> Result<()> {
        self.rival = None;
        if self.kind != EngineKind::Tiles {
            self.switch(EngineKind::Tiles)?;
        }
        let work = job(&mut *self.engine, control)?;
        self.ledger.round.add(work, 1.0);
        if self.automatic {
            self.judge_round(horizon, false, control);
        }
        control.spend(0, || self.engine.generation())
    }

    pub(super) fn paste(&mut self, region: &Rect, pattern: &Pattern) -> Result<()> {
        self.rival = None;
        match self.engine.paste(region, pattern) {
            Err(error) if self.automatic && cannot_fit(&error) && self.escape() => {
                self.engine.paste(region, pattern)
            }
            outcome => outcome,
        }
    }

    /// Goes some way toward `goal`. `horizon` is how many generations are expected in all.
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
        let may_leap = distance >= SHORTEST_LEAP;
        let chased = if may_leap { self.chase(goal, control.work_left()) } else { None };
        if chased.is_none() {
            self.lead(goal, horizon, may_leap, control)?;
        }
        control.spend(chased.unwrap_or(0), || self.engine.generation())
    }

    /// Gives up a rival that may hold the memory that a caller needs for a copy.
    pub(super) fn rest(&mut self) {
        // HashLife stores less than a byte for each unit of work.
        if self.ledger.leaps.work > self.setup.budget.available_bytes() as f64 / 4.0 {
            self.rival = None;
        }
    }

    /// Runs the rival for a while, if it has work left, and gives the work done.
    fn chase(&mut self, goal: &Int, allowance: u64) -> Option<u64> {
        let mut rival = self.rival.take().filter(|rival| rival.generation() <= *goal)?;
        let start = rival.generation();
        let left = self.ledger.left_to_leap((goal - &start).to_f64());
        if left <= 0.0 && start < *goal {
            self.rival = Some(rival);
            return None;
        }
        // A control of its own keeps the rival's generation out of the caller's progress.
        let mut chase = Control::new().allowance(allowance.min(left as u64).min(WORK_PER_CHASE));
        let outcome = rival.advance_to(goal, &mut chase);
        self.ledger.leaps.add(chase.work_done(), (rival.generation() - start).to_f64());
        // A short lead is not worth the way back.
        let lead = (rival.generation() - self.engine.generation()).to_f64() * self.ledger.rate;
        if rival.generation() == *goal || lead > self.ledger.leaps.work.max(MOVE_WORK) / 2.0 {
            (self.engine, self.kind) = (rival, EngineKind::HashLife);
        } else if outcome.is_ok() || outcome.is_err_and(|error| error.kind() == ErrorKind::Paused) {
            self.rival = Some(rival);
        }
        Some(chase.work_done())
    }

    /// Runs the leader until it is due to be judged.
    fn lead(
        &mut self,
        goal: &Int,
        horizon: f64,
        may_leap: bool,
        control: &mut Control,
    ) -> Result<()> {
        let (start, work_before) = (self.engine.generation(), control.work_done());
        let (leaps, distance) = (self.kind == EngineKind::HashLife, (goal - &start).to_f64());
        let allowance =
            if leaps { self.ledger.left_to_leap(distance) } else { self.ledger.left_in_round() };
        let outcome =
            control.capped(allowance as u64, |control| self.engine.advance_to(goal, control));
        let done = (self.engine.generation() - start).to_f64();
        let account = if leaps { &mut self.ledger.leaps } else { &mut self.ledger.round };
        account.add(control.work_done() - work_before, done);
        let is_finished = self.engine.generation() == *goal;
        match outcome {
            Err(error) if cannot_fit(&error) && self.escape() => {}
            Err(error) if error.kind() != ErrorKind::Paused => {
                // The move to a roomier engine may have failed only because it was cancelled.
                self.setup.budget.fail_if_cancelled()?;
                return Err(error);
            }
            // With no earlier calls there may be no later one, so a change would not pay.
            _ if is_finished && horizon <= distance => {}
            _ if !leaps => self.judge_round(horizon - done, may_leap, control),
            _ if self.ledger.left_to_leap(distance - done) <= 0.0 => self.yield_lead(),
            // The plain rate may be out of date: tiles are far faster once all has settled.
            _ if is_finished && self.ledger.leaps.work > self.next_defence_work => {
                self.next_defence_work = 4.0 * self.ledger.leaps.work;
                self.yield_lead();
            }
            _ => {}
        }
        Ok(())
    }

    /// Moves a pattern that has outgrown its engine to one that can hold it.
    fn escape(&mut self) -> bool {
        if self.rival.take().is_some() {
            return true;
        }
        match self.kind {
            EngineKind::Dense => self.switch(EngineKind::Tiles).is_ok(),
            EngineKind::Tiles => {
                self.has_outgrown_tiles =
                    self.hashlife_is_open && self.switch(EngineKind::HashLife).is_ok();
                self.has_outgrown_tiles
            }
            _ if self.has_outgrown_tiles => false,
            _ => {
                self.hashlife_is_open = false;
                self.switch(EngineKind::Tiles).is_ok()
            }
        }
    }

    /// Roughly the occupied blocks of 8×8 cells, given the population.
    fn blocks(bounds: &Rect, population: f64) -> f64 {
        (bounds.area().to_f64() / 64.0).min(population / 3.0)
    }

    /// Lets tiles lead for a round, with HashLife as their rival, unless the move costs too much.
    fn yield_lead(&mut self) {
        let (population, spent) = (self.engine.population().to_f64(), self.ledger.leaps.work);
        let blocks = self.engine.bounds().map_or(0.0, |bounds| Self::blocks(&bounds, population));
        let move_work = MOVE_WORK + FROM_TILES_WORK_PER_BLOCK * blocks;
        if move_work < spent / 4.0
            && !self.has_outgrown_tiles
            && let Ok(tiles) = self.twin(EngineKind::Tiles)
        {
            self.rival = Some(std::mem::replace(&mut self.engine, tiles));
            self.kind = EngineKind::Tiles;
            self.ledger.hold_back((spent / 8.0).max(2.0 * move_work));
        } else {
            self.ledger.grant(spent + MOVE_WORK);
        }
    }

    /// If a plain engine's round is over, chooses the one for the next, and makes HashLife a grant.
    fn judge_round(&mut self, horizon: f64, may_leap: bool, control: &mut Control) {
        if self.ledger.left_in_round() > 0.0 {
            return;
        }
        let population = self.engine.population().to_f64();
        let round_work = self.ledger.close_round(population).work;
        let rate = self.ledger.rate;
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
        // Only tiles can keep the rival away from edges.
        let is_fenced = self.kind == EngineKind::Tiles || self.topology == Topology::PLANE;
        if may_leap && self.hashlife_is_open && is_fenced {
            self.support_rival(horizon, move_work);
        }
    }

    /// The rate that tiles would have now.
    fn sample_tiles(&self, control: &mut Control) -> Result<f64> {
        let mut tiles = self.twin(EngineKind::Tiles)?;
        tiles.advance_to(&(tiles.generation() + SAMPLE_GENERATIONS), control)?;
        let work_before = control.work_done();
        tiles.advance_to(&(tiles.generation() + SAMPLE_GENERATIONS), control)?;
        Ok((control.work_done() - work_before) as f64 / SAMPLE_GENERATIONS as f64)
    }

    fn support_rival(&mut self, horizon: f64, move_work: f64) {
        if self.ledger.has_calmed() {
            self.rival = None;
        }
        let move_work = if self.rival.is_some() { 0.0 } else { move_work };
        let Some(grant) = self.ledger.affordable_grant(horizon, move_work) else { return };
        if self.rival.is_none() {
            self.rival = match self.twin(EngineKind::HashLife) {
                // HashLife has not had its chance, so it is not charged for one.
                Err(error) if error.kind() == ErrorKind::Cancelled => return,
                rival => rival.ok(),
            };
            self.ledger.start_leaps(move_work);
        }
        self.ledger.grant(grant);
    }
}
