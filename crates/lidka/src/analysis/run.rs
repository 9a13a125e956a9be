//! A pattern under observation: its universe, with time counted from the pattern as given.

use crate::ash::cells::{LiveCell, Point, cells_of, pattern_of};
use crate::budget::Budget;
use crate::universe::SavedState;
use crate::{
    Control, Document, EngineKind, Int, Options, Pattern, Result, Rule, Topology, Universe,
};

/// Roughly what resuming a snapshot costs: compiling the rule, and moving each cell.
const RESUMING_WORK: u64 = 100_000;
const RESUMING_WORK_PER_CELL: u64 = 50;

/// A pattern with more cells than this is slow to copy, to list and to move between engines.
pub(super) const LARGE_POPULATION: u64 = 30_000;

pub(super) struct PatternRun {
    pub(super) universe: Universe,
    time: u64,
    options: Options,
    is_stepwise: bool,
}

/// A run's state, from which it can be resumed.
#[derive(Clone)]
pub(super) struct RunSnapshot {
    pub(super) document: Document,
    pub(super) time: u64,
    pub(super) options: Options,
}

impl RunSnapshot {
    pub(super) fn first(document: Document, options: &Options) -> Self {
        Self { document, time: 0, options: options.clone() }
    }

    /// The start of a run of these cells on the plane.
    pub(super) fn of_cells(cells: &[LiveCell], rule: &Rule, options: &Options) -> Result<Self> {
        Ok(Self::first(Document::new(pattern_of(cells)?, rule.clone(), Topology::PLANE)?, options))
    }

    pub(super) fn resume(&self) -> Result<PatternRun> {
        let universe = Universe::new(self.document.clone(), &self.options)?;
        let (time, options) = (self.time, self.options.clone());
        Ok(PatternRun { universe, time, options, is_stepwise: false })
    }

    /// Bisects for the first time, from this one to `latest`, at which `holds` is true. It must be
    /// true at `latest`, and stay true once it is. It may advance the run that it is given.
    pub(super) fn first_where(
        mut self,
        mut latest: u64,
        control: &mut Control,
        mut holds: impl FnMut(&mut PatternRun, &mut Control) -> Result<bool>,
    ) -> Result<PatternRun> {
        if self.time == latest || holds(&mut self.resume()?, control)? {
            return self.resume();
        }
        while latest - self.time > 1 {
            let mut run = self.resume()?;
            run.advance_to(self.time.midpoint(latest), control)?;
            let probe = run.snapshot()?;
            let moved_cells = run.population().min(1 << 20);
            let work = RESUMING_WORK + RESUMING_WORK_PER_CELL * moved_cells;
            control.spend(work, || run.universe.generation())?;
            if holds(&mut run, control)? {
                latest = probe.time;
            } else {
                self = probe;
            }
        }
        let mut run = self.resume()?;
        run.advance_to(latest, control)?;
        Ok(run)
    }
}

impl PatternRun {
    pub(super) fn time(&self) -> u64 {
        self.time
    }

    /// Does nothing if `time` has passed. After an error the run must not be used again.
    pub(super) fn advance_to(&mut self, time: u64, control: &mut Control) -> Result<()> {
        if time > self.time {
            self.universe.advance_to(self.universe.generation() + (time - self.time), control)?;
            self.time = time;
            // A stop that comes with the last generation of a call is not reported by the universe.
            control.spend(0, || self.universe.generation())?;
        }
        Ok(())
    }

    /// Prepares the run for single steps, or for leaps again. HashLife is poor at single steps, so
    /// they use tiles in place of the automatic choice, if the pattern fits. A large pattern moves
    /// only if it is on HashLife.
    pub(super) fn set_stepwise(&mut self, is_stepwise: bool) -> Result<()> {
        let is_free =
            self.options.engine == EngineKind::Auto && *self.universe.topology() == Topology::PLANE;
        if is_free && is_stepwise != self.is_stepwise {
            let is_on_hashlife = self.universe.engine() == EngineKind::HashLife;
            if is_stepwise && !is_on_hashlife && self.population() > LARGE_POPULATION {
                return Ok(());
            }
            let engine = if is_stepwise { EngineKind::Tiles } else { EngineKind::Auto };
            if let Ok(universe) =
                Universe::new(self.universe.document()?, &self.options.clone().engine(engine))
            {
                self.universe = universe;
            }
            self.is_stepwise = is_stepwise;
        }
        Ok(())
    }

    /// Steps once if the generation is no multiple of `background_period`, which is 1 or 2.
    pub(super) fn align(&mut self, background_period: u64, control: &mut Control) -> Result<()> {
        let is_odd_phase = background_period == 2 && self.universe.generation().is_odd();
        self.advance_to(self.time + u64::from(is_odd_phase), control)
    }

    pub(super) fn population(&self) -> u64 {
        self.universe.population().saturating_u64()
    }

    pub(super) fn pattern(&self) -> Result<Pattern> {
        self.universe.copy(None)
    }

    pub(super) fn cells(&self) -> Result<Vec<LiveCell>> {
        cells_of(&self.pattern()?, &[Int::ZERO; 2])
    }

    pub(super) fn save(&self) -> Result<SavedState> {
        SavedState::of(self.universe.active_engine())
    }

    pub(super) fn generations_since(&self, saved: &SavedState) -> u64 {
        (self.universe.generation() - &saved.generation).saturating_u64()
    }

    /// The move that turns `saved` into the present state, if there is one. A move along a finite
    /// side of a grid does not count, nor one that turns triangles over.
    pub(super) fn shift_since(&self, saved: &SavedState) -> Result<Option<Point>> {
        let (engine, topology) = (self.universe.active_engine(), self.universe.topology());
        let Some(shift) = saved.possible_shift(engine) else { return Ok(None) };
        let sides = [topology.width(), topology.height()];
        let along =
            |axis: usize| shift[axis].to_i64().filter(|&by| by == 0 || sides[axis].is_none());
        let (Some(dx), Some(dy)) = (along(0), along(1)) else { return Ok(None) };
        if self.universe.rule().is_triangular() && (dx ^ dy) % 2 != 0 {
            return Ok(None);
        }
        Ok(saved.matches(engine, &shift, &Budget::default())?.then_some([dx, dy]))
    }

    /// The run as it was when it was saved.
    pub(super) fn snapshot_of(&self, saved: &SavedState, first: &Document) -> RunSnapshot {
        let mut document = first.clone();
        document.replace_cells(saved.pattern.clone(), saved.generation.clone());
        let time = self.time - self.generations_since(saved);
        RunSnapshot { document, time, options: self.options.clone() }
    }

    pub(super) fn snapshot(&self) -> Result<RunSnapshot> {
        let document = self.universe.document()?;
        Ok(RunSnapshot { document, time: self.time, options: self.options.clone() })
    }
}
