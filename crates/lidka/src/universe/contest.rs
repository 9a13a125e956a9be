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

/// HashLife starts on a repetitive pattern with what tiles need for some thousand generations.
const REPETITIVE_WORK_PER_BLOCK: u64 = 2000;

/// HashLife is not tried for calls that go fewer generations than this.
const SHORTEST_LEAP: f64 = 256.0;

/// HashLife this far ahead of tiles is left to choose its own leaps.
const RUNAWAY_LEAD: f64 = 8.0;

/// On a finite grid up to this many cells, the dense engine is fast however empty it is.
const SMALL_GRID_CELLS: f64 = (1 << 22) as f64;

/// What the present round, or HashLife's whole stay, has come to.
#[derive(Default)]
struct Spent {
    work: u64,
    generations: f64,
}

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
    /// The length of this round, if it only samples tiles.
    trial_round: Option<u64>,
    spent: Spent,
    tiles_rate: f64,
    /// The generations of HashLife's next leap: a power of two, or infinite for its own choice.
    leap: f64,
    /// The work that trials have used, and how much the present one may use before it is judged.
    trial_work: u64,
    probation: u64,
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
        let repetitive =
            occupied_cells > 1e6 && occupied_cells > 64.0 * pattern.size_bytes() as f64;
        return if repetitive { [HashLife, Tiles, Dense] } else { [Tiles, HashLife, Dense] };
    }
    let bounds = pattern.bounds().unwrap_or(Rect::new(0, 0, 0, 0));
    let side =
        |size: Option<u64>, used: &Int| size.map_or(used.to_f64() + 100.0, |size| size as f64);
    let cells = side(topology.width(), bounds.width()) * side(topology.height(), bounds.height());
    if cells <= SMALL_GRID_CELLS.max(occupied_cells * 64.0) {
        [Dense, Tiles, HashLife]
    } else {
        [Tiles, HashLife, Dense]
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
                        trial_round: None,
                        spent: Spent::default(),
                        tiles_rate: pattern.block_count() as f64,
                        leap: f64::INFINITY,
                        trial_work: 0,
                        probation: pattern
                            .block_count()
                            .saturating_mul(REPETITIVE_WORK_PER_BLOCK)
                            .max(FIRST_ROUND_WORK),
                    });
                }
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
        self.engine = build(self.kind, pattern, generation, &self.topology, &self.setup)?;
        Ok(())
    }

    fn switch(&mut self, kind: EngineKind) -> Result<()> {
        self.engine = build(
            kind,
            &self.engine.copy(None)?,
            &self.engine.generation(),
            &self.topology,
            &self.setup,
        )?;
        self.kind = kind;
        self.spent = Spent::default();
        Ok(())
    }

    /// Runs `job` on tiles, and counts its work toward the round.
    pub(super) fn with_tiles(
        &mut self,
        horizon: f64,
        job: impl FnOnce(&mut dyn Engine) -> Result<u64>,
    ) -> Result<u64> {
        if self.kind != EngineKind::Tiles {
            self.switch(EngineKind::Tiles)?;
        }
        let work = job(&mut *self.engine)?;
        self.spent.work += work;
        self.spent.generations += 1.0;
        if self.automatic && self.spent.work >= self.round_work {
            self.end_round(horizon, false);
        }
        Ok(work)
    }

    pub(super) fn paste(&mut self, region: &Rect, pattern: &Pattern) -> Result<()> {
        match self.engine.paste(region, pattern) {
            Err(error) if self.automatic && cannot_fit(&error) && self.escape() => {
                self.engine.paste(region, pattern)
            }
            outcome => outcome,
        }
    }

    /// Goes some way toward `generation`. `horizon` is how many generations are expected in all.
    pub(super) fn advance_toward(
        &mut self,
        generation: &Int,
        horizon: f64,
        control: &mut Control,
    ) -> Result<()> {
        if !self.automatic || self.kind == EngineKind::Dense && self.topology.area().is_some() {
            return self.engine.advance_to(generation, control);
        }
        let (start, work_before) = (self.engine.generation(), control.work_done());
        let (leaps, distance) = (self.kind == EngineKind::HashLife, (generation - &start).to_f64());
        let is_own_leap = leaps && self.leap < distance;
        let stop = if is_own_leap { &start + self.leap as u128 } else { generation.clone() };
        let allowance = self.allowance(distance).saturating_sub(self.spent.work);
        let outcome = control.capped(allowance, |control| self.engine.advance_to(&stop, control));
        let done = (self.engine.generation() - start).to_f64();
        self.spent.work += control.work_done() - work_before;
        self.spent.generations += done;
        let (is_due, is_finished) =
            (self.spent.work >= self.allowance(distance), self.engine.generation() == *generation);
        match outcome {
            Err(error) if cannot_fit(&error) && self.escape() => {}
            Err(error) if error.kind() != ErrorKind::Paused => return Err(error),
            // With no earlier calls there may be no later one, so a change would not pay.
            _ if is_finished && horizon <= distance => {}
            _ if is_own_leap && self.engine.generation() == stop => self.lengthen_leap(),
            _ if leaps && is_due => self.challenge_hashlife(generation, distance, control)?,
            _ if is_due => self.end_round(horizon - done, distance >= SHORTEST_LEAP),
            _ => {}
        }
        control.spend(0, || self.engine.generation())
    }

    /// The work after which the engine is judged again, on the way to a goal `distance` ahead.
    fn allowance(&self, distance: f64) -> u64 {
        if self.kind != EngineKind::HashLife {
            return self.trial_round.unwrap_or(self.round_work);
        }
        // A leap is given up once tiles would have finished it. One of HashLife's own choice counts
        // as a few times what it has done so far.
        let leap = if self.leap.is_finite() { self.leap } else { 4.0 * self.spent.generations };
        self.probation.max((self.tiles_rate * (self.spent.generations + leap.min(distance))) as u64)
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
        // The first leap is what tiles would do in half the trial.
        let generations = (probation as f64 / 2.0 / self.tiles_rate.max(1.0)).max(1.0);
        self.leap =
            if probation == u64::MAX { f64::INFINITY } else { generations.log2().floor().exp2() };
        self.probation = probation;
        self.hashlife_is_open
    }

    /// Ends a round of tiles or of a dense window.
    fn end_round(&mut self, horizon: f64, may_leap: bool) {
        let rate = self.spent.work as f64 / self.spent.generations.max(1.0);
        let (round_work, work_ahead) = (self.round_work as f64, rate * horizon);
        if self.trial_round.take().is_none() {
            self.round_work = self.round_work.saturating_mul(2);
        }
        self.spent = Spent::default();
        let Some(bounds) = self.engine.bounds().filter(|_| work_ahead > 4.0 * MOVE_WORK) else {
            return;
        };
        let blocks = (bounds.area().to_f64() / 64.0).min(self.engine.population().to_f64() / 3.0);
        let move_work = MOVE_WORK + TILES_MOVE_WORK_PER_BLOCK * blocks;
        let affordable = round_work.min(TRIAL_SHARE * work_ahead);
        if self.kind == EngineKind::Dense {
            if affordable > 8.0 * move_work && self.switch(EngineKind::Tiles).is_ok() {
                // A short round, since a pattern that is still crowded goes straight back.
                self.trial_round = Some(affordable as u64 / 4);
            }
            return;
        }
        self.tiles_rate = rate;
        let dense_rate = dense::work_per_generation(&bounds, &self.topology, &self.setup);
        if dense_rate < 0.7 * rate
            && (rate - dense_rate) * horizon > 3.0 * move_work
            && self.switch(EngineKind::Dense).is_ok()
        {
            return;
        }
        let allowance = round_work.min(TRIAL_SHARE * work_ahead - self.trial_work as f64);
        let move_work = MOVE_WORK + HASHLIFE_MOVE_WORK_PER_BLOCK * blocks;
        if may_leap && self.hashlife_is_open && allowance > 3.0 * move_work {
            self.trial_work += (allowance + move_work) as u64;
            self.try_hashlife(allowance as u64);
        }
    }

    fn lengthen_leap(&mut self) {
        let lead = self.tiles_rate * self.spent.generations / self.spent.work.max(1) as f64;
        self.leap = if lead > RUNAWAY_LEAD { f64::INFINITY } else { self.leap * 4.0 };
    }

    /// HashLife has fallen behind the last known rate of tiles. The pattern may have grown since,
    /// so tiles run a sample before HashLife and its memos are given up.
    fn challenge_hashlife(
        &mut self,
        generation: &Int,
        distance: f64,
        control: &mut Control,
    ) -> Result<()> {
        let start = self.engine.generation();
        let tiles = self.engine.copy(None).and_then(|pattern| {
            build(EngineKind::Tiles, &pattern, &start, &self.topology, &self.setup)
        });
        let Ok(mut tiles) = tiles else {
            self.probation = u64::MAX;
            return Ok(());
        };
        if self.spent.generations > 0.0 {
            // Every tile starts awake, so only the second sample tells.
            for _ in 0..2 {
                let (from, work_before) = (tiles.generation(), control.work_done());
                match control
                    .capped(self.spent.work / 16, |control| tiles.advance_to(generation, control))
                {
                    Err(error) if cannot_fit(&error) => self.tiles_rate = f64::INFINITY,
                    Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                    _ => {
                        self.tiles_rate = (control.work_done() - work_before) as f64
                            / (tiles.generation() - from).to_f64().max(1.0)
                    }
                }
            }
        }
        if tiles.generation() == *generation
            || self.allowance(distance) < self.spent.work.saturating_mul(2)
        {
            (self.engine, self.kind, self.spent) = (tiles, EngineKind::Tiles, Spent::default());
        }
        Ok(())
    }
}
