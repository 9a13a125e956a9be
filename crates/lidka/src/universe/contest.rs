//! Choosing the engine, and choosing again while the pattern runs.
//!
//! A run goes in rounds, each as long as all before it, so that few decisions are made and a wrong
//! one costs a bounded share. Engines are compared by *rate*: work counted for each generation.
//!
//! - The dense engine's rate follows from the area, so it needs no trial.
//! - Tiles are the yardstick. They start, unless the pattern is crowded or is too large for them.
//! - HashLife is tried on a capped allowance: a small share of what tiles would need to finish,
//!   and never more than one round. It stays for as long as it beats the rate of tiles.

use crate::engine::{Engine, Setup, dense, hashlife, tiles};
use crate::{Control, EngineKind, Error, ErrorKind, Int, Pattern, Rect, Result, Topology};

const FIRST_ROUND_WORK: u64 = 300_000;

/// The share of the work still ahead that a trial may waste.
const TRIAL_SHARE: f64 = 0.08;

/// Moving a pattern from one engine to another: a fixed part, and one for each block of 8×8 cells.
const MOVE_WORK: f64 = 50_000.0;
const HASHLIFE_MOVE_WORK_PER_BLOCK: f64 = 60.0;
const TILES_MOVE_WORK_PER_BLOCK: f64 = 10.0;

/// HashLife this far ahead of tiles is left to choose its own leaps.
const RUNAWAY_LEAD: f64 = 200.0;

/// On a finite grid up to this many cells, the dense engine is fast however empty it is.
const SMALL_GRID_CELLS: f64 = (1 << 22) as f64;

/// The engine at work, and what is known about its rivals.
pub(super) struct Contest {
    engine: Box<dyn Engine>,
    kind: EngineKind,
    automatic: bool,
    pub(super) topology: Topology,
    pub(super) setup: Setup,
    /// Whether HashLife may still be tried.
    hashlife_is_open: bool,
    round_work: u64,
    /// The work and generations since the round began.
    spent: (u64, f64),
    tiles_rate: f64,
    /// HashLife's next leap, as a power of two.
    leap_exponent: u32,
    /// The work that trials have used, and how much the present one may use before it is judged.
    trial_work: u64,
    probation: u64,
}

fn cannot_fit(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Limit | ErrorKind::Memory)
}

fn build(kind: EngineKind, pattern: &Pattern, generation: &Int, topology: &Topology, setup: &Setup) -> Result<Box<dyn Engine>> {
    match kind {
        EngineKind::Tiles => tiles::Tiles::boxed(pattern, generation, setup),
        EngineKind::HashLife => hashlife::HashLife::boxed(pattern, generation, setup),
        _ => dense::boxed(pattern, generation, topology, setup),
    }
}

/// The engines to start with, in the order to try them.
fn favourites(pattern: &Pattern, topology: &Topology) -> [EngineKind; 3] {
    use EngineKind::{Dense, HashLife, Tiles};
    let occupied_cells = pattern.block_count() as f64 * 64.0;
    if *topology == Topology::PLANE {
        // A tree far smaller than its cells repeats itself, which is what HashLife lives on.
        let repetitive = occupied_cells > 1e6 && occupied_cells > 64.0 * pattern.size_bytes() as f64;
        return if repetitive { [HashLife, Tiles, Dense] } else { [Tiles, HashLife, Dense] };
    }
    let bounds = pattern.bounds().unwrap_or(Rect::new(0, 0, 0, 0));
    let side = |size: Option<u64>, used: &Int| size.map_or(used.to_f64() + 100.0, |size| size as f64);
    let cells = side(topology.width(), bounds.width()) * side(topology.height(), bounds.height());
    if cells <= SMALL_GRID_CELLS.max(occupied_cells * 64.0) { [Dense, Tiles, HashLife] } else { [Tiles, HashLife, Dense] }
}

impl Contest {
    pub(super) fn new(pattern: &Pattern, generation: &Int, topology: &Topology, setup: Setup, wanted: EngineKind) -> Result<Self> {
        let automatic = wanted == EngineKind::Auto;
        let kinds = if automatic { &favourites(pattern, topology)[..] } else { &[wanted] };
        let mut first_error = None;
        for &kind in kinds {
            match build(kind, pattern, generation, topology, &setup) {
                Ok(engine) => {
                    return Ok(Self {
                        engine,
                        kind,
                        automatic,
                        topology: topology.clone(),
                        hashlife_is_open: automatic && setup.plan.reach() == 1,
                        setup,
                        round_work: FIRST_ROUND_WORK,
                        spent: (0, 0.0),
                        tiles_rate: pattern.block_count() as f64,
                        leap_exponent: 0,
                        trial_work: 0,
                        probation: (pattern.size_bytes() as u64).saturating_mul(100).max(FIRST_ROUND_WORK),
                    });
                }
                Err(error) => first_error = first_error.filter(|first: &Error| first.kind() != ErrorKind::Unsupported).or(Some(error)),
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
        self.engine = build(self.kind, pattern, generation, &self.topology, &self.setup)?;
        Ok(())
    }

    fn switch(&mut self, kind: EngineKind) -> Result<()> {
        self.engine = build(kind, &self.engine.copy(None)?, &self.engine.generation(), &self.topology, &self.setup)?;
        self.kind = kind;
        self.spent = (0, 0.0);
        Ok(())
    }

    /// Runs `job` on tiles, and counts its work toward the round.
    pub(super) fn with_tiles(&mut self, horizon: f64, job: impl FnOnce(&mut dyn Engine) -> Result<u64>) -> Result<u64> {
        if self.kind != EngineKind::Tiles {
            self.switch(EngineKind::Tiles)?;
        }
        let work = job(&mut *self.engine)?;
        self.spent = (self.spent.0 + work, self.spent.1 + 1.0);
        if self.automatic && self.spent.0 >= self.round_work {
            self.end_round(horizon, false);
        }
        Ok(work)
    }

    pub(super) fn paste(&mut self, region: &Rect, pattern: &Pattern) -> Result<()> {
        match self.engine.paste(region, pattern) {
            Err(error) if self.automatic && cannot_fit(&error) && self.escape() => self.engine.paste(region, pattern),
            outcome => outcome,
        }
    }

    /// Goes some way toward `generation`. `horizon` is how many generations are expected in all.
    pub(super) fn advance_toward(&mut self, generation: &Int, horizon: f64, control: &mut Control) -> Result<()> {
        if !self.automatic || self.kind == EngineKind::Dense && self.topology.area().is_some() {
            return self.engine.advance_to(generation, control);
        }
        let (start, work_before) = (self.engine.generation(), control.work_done());
        let leaps = self.kind == EngineKind::HashLife;
        let stop = if leaps { (&start + Int::power_of_two(self.leap_exponent)).min(generation.clone()) } else { generation.clone() };
        let allowance = self.allowance((&stop - &start).to_f64());
        let outcome = control.capped(allowance.saturating_sub(self.spent.0), |control| self.engine.advance_to(&stop, control));
        let done = (self.engine.generation() - start).to_f64();
        self.spent = (self.spent.0 + (control.work_done() - work_before), self.spent.1 + done);
        match outcome {
            Err(error) if cannot_fit(&error) && self.escape() => {}
            Err(error) => return Err(error),
            Ok(_) if self.engine.generation() == *generation && self.spent.0 < allowance => {}
            Ok(finished) if leaps => self.judge_leap(finished.is_some(), horizon - done, control),
            Ok(_) => self.end_round(horizon - done, true),
        }
        Ok(())
    }

    /// The work after which the engine is judged again.
    fn allowance(&self, leap_generations: f64) -> u64 {
        if self.kind == EngineKind::HashLife {
            // A leap is given up once tiles would have finished it.
            self.probation.max((self.tiles_rate * (self.spent.1 + leap_generations)) as u64)
        } else {
            self.round_work
        }
    }

    /// Moves a pattern that has outgrown its engine to one that can hold it.
    fn escape(&mut self) -> bool {
        match self.kind {
            EngineKind::Dense => self.switch(EngineKind::Tiles).is_ok(),
            EngineKind::Tiles => self.hashlife_is_open && self.try_hashlife(u64::MAX),
            _ => {
                let tried_tiles = self.probation == u64::MAX;
                self.hashlife_is_open &= tried_tiles;
                !tried_tiles && self.switch(EngineKind::Tiles).is_ok()
            }
        }
    }

    fn try_hashlife(&mut self, probation: u64) -> bool {
        self.hashlife_is_open = self.switch(EngineKind::HashLife).is_ok();
        (self.leap_exponent, self.probation) = (3, probation);
        self.hashlife_is_open
    }

    /// Ends a round of tiles or of a dense window.
    fn end_round(&mut self, horizon: f64, may_leap: bool) {
        let rate = self.spent.0 as f64 / self.spent.1.max(1.0);
        let (round_work, work_ahead) = (self.round_work as f64, rate * horizon);
        self.round_work = self.round_work.saturating_mul(2);
        self.spent = (0, 0.0);
        let Some(bounds) = self.engine.bounds().filter(|_| work_ahead > 4.0 * MOVE_WORK) else {
            return;
        };
        let blocks = (bounds.area().to_f64() / 64.0).min(self.engine.population().to_f64() / 3.0);
        let move_work = MOVE_WORK + TILES_MOVE_WORK_PER_BLOCK * blocks;
        let affordable = round_work.min(TRIAL_SHARE * work_ahead);
        if self.kind == EngineKind::Dense {
            if affordable > 8.0 * move_work && self.switch(EngineKind::Tiles).is_ok() {
                // A short round, since a crowded pattern goes straight back.
                self.spent.0 = 0;
            }
            return;
        }
        self.tiles_rate = rate;
        let dense_rate = dense::work_per_generation(&bounds, &self.topology, &self.setup);
        if dense_rate < 0.7 * rate && (rate - dense_rate) * horizon > 3.0 * move_work && self.switch(EngineKind::Dense).is_ok() {
            return;
        }
        let allowance = round_work.min(TRIAL_SHARE * work_ahead - self.trial_work as f64);
        let move_work = MOVE_WORK + HASHLIFE_MOVE_WORK_PER_BLOCK * blocks;
        if may_leap && self.hashlife_is_open && allowance > 3.0 * move_work {
            self.trial_work += (allowance + move_work) as u64;
            self.try_hashlife(allowance as u64);
        }
    }

    fn judge_leap(&mut self, finished: bool, horizon: f64, control: &mut Control) {
        if finished {
            let lead = self.tiles_rate * self.spent.1 / self.spent.0.max(1) as f64;
            self.leap_exponent = if lead > RUNAWAY_LEAD { (horizon.log2() as u32).clamp(self.leap_exponent, 1 << 16) + 1 } else { self.leap_exponent + 1 };
            return;
        }
        // The pattern may have grown since tiles last ran, so measure them again before giving up.
        let _ = control;
        if self.switch(EngineKind::Tiles).is_err() {
            self.probation = u64::MAX;
        }
    }
}
