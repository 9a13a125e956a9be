//! A pattern under observation: its universe, with time counted from the pattern as given.

use super::cells::{Cell, Point, cells_of};
use crate::budget::Budget;
use crate::universe::SavedState;
use crate::{Control, Document, EngineKind, Int, Options, Pattern, Result, Topology, Universe};

/// Roughly what taking up a snapshot costs: compiling the rule, and moving each cell.
const RESUMING_WORK: u64 = 100_000;
const RESUMING_WORK_PER_CELL: u64 = 50;

pub(super) struct Run {
    universe: Universe,
    /// The document's generation at time 0.
    start: Int,
    time: u64,
    options: Options,
    is_stepwise: bool,
}

/// A run's state, from which it can be taken up again.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) document: Document,
    pub(super) time: u64,
    options: Options,
}

impl Snapshot {
    pub(super) fn first(document: Document, options: &Options) -> Self {
        Self { document, time: 0, options: options.clone() }
    }

    pub(super) fn resume(&self) -> Result<Run> {
        let universe = Universe::new(self.document.clone(), &self.options)?;
        let start = universe.generation() - self.time;
        Ok(Run {
            universe,
            start,
            time: self.time,
            options: self.options.clone(),
            is_stepwise: false,
        })
    }

    /// The state at the first time, from this one to `latest`, at which `holds` is true. It must
    /// be true at `latest`, and stay true once it is. It may advance the run that it is given.
    pub(super) fn first_where(
        mut self,
        mut latest: u64,
        control: &mut Control,
        mut holds: impl FnMut(&mut Run, &mut Control) -> Result<bool>,
    ) -> Result<Run> {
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

impl Run {
    pub(super) fn time(&self) -> u64 {
        self.time
    }

    pub(super) fn universe(&self) -> &Universe {
        &self.universe
    }

    /// Does nothing if `time` has passed.
    pub(super) fn advance_to(&mut self, time: u64, control: &mut Control) -> Result<()> {
        if time > self.time {
            self.universe.advance_to(&self.start + time, control)?;
            self.time = time;
            // A stop that comes with the last generation of a call is not reported by the universe.
            control.spend(0, || self.universe.generation())?;
        }
        Ok(())
    }

    /// Readies the run for single steps, or for leaps again. HashLife is poor at single steps, so
    /// the automatic choice is held to tiles for them, if the pattern fits.
    pub(super) fn set_pace(&mut self, is_stepwise: bool) -> Result<()> {
        let is_free =
            self.options.engine == EngineKind::Auto && *self.universe.topology() == Topology::PLANE;
        if is_free && is_stepwise != self.is_stepwise {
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

    /// Goes on to the next generation whose true number is a multiple of `beat`, which is 1 or 2.
    pub(super) fn align(&mut self, beat: u64, control: &mut Control) -> Result<()> {
        let is_off_beat = beat == 2 && self.universe.generation().is_odd();
        self.advance_to(self.time + u64::from(is_off_beat), control)
    }

    pub(super) fn population(&self) -> u64 {
        self.universe.population().saturating_u64()
    }

    pub(super) fn pattern(&self) -> Result<Pattern> {
        self.universe.copy(None)
    }

    pub(super) fn cells(&self) -> Result<Vec<Cell>> {
        cells_of(&self.pattern()?)
    }

    pub(super) fn save(&self) -> Result<SavedState> {
        SavedState::of(self.universe.active_engine())
    }

    pub(super) fn generations_since(&self, saved: &SavedState) -> u64 {
        (self.universe.generation() - &saved.generation).saturating_u64()
    }

    /// The move that turns `saved` into the present state, if there is one. A move along a finite
    /// side of a grid does not count.
    pub(super) fn shift_since(&self, saved: &SavedState) -> Result<Option<Point>> {
        let (engine, topology) = (self.universe.active_engine(), self.universe.topology());
        let Some(shift) = saved.possible_shift(engine) else { return Ok(None) };
        let sides = [topology.width(), topology.height()];
        let along =
            |axis: usize| shift[axis].to_i64().filter(|&by| by == 0 || sides[axis].is_none());
        let (Some(dx), Some(dy)) = (along(0), along(1)) else { return Ok(None) };
        Ok(saved.matches(engine, &shift, &Budget::default())?.then_some([dx, dy]))
    }

    pub(super) fn snapshot(&self) -> Result<Snapshot> {
        let document = self.universe.document()?;
        Ok(Snapshot { document, time: self.time, options: self.options.clone() })
    }
}
