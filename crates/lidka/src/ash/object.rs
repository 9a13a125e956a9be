//! Objects, which are cells that repeat when they run alone, and a cache of those met so far.
//!
//! An object's first phase always stands at an even generation, so B0 rules need no special case.

use super::cells::{
    LiveCell, Motion, Point, at_origin, bounds_of, in_row_order, moved, negated, shift_between,
};
use super::grid::Grid;
use super::orientation::{Orientation, turned, turned_point};
use super::stepper::ListStepper;
use crate::geometry::SmallRect;
use crate::{Control, Result};
use hashbrown::HashMap;
use std::sync::{Arc, OnceLock};

/// The most cells, over all its phases, that one object may have.
pub(crate) const MAX_OBJECT_CELLS: usize = 1 << 22;
/// Beyond this many cells, phases are not kept until they are known to repeat.
const MAX_TENTATIVE_CELLS: usize = 1 << 15;
/// The cache is cleared when it holds this many cells, which keeps a search's memory flat.
const MAX_CACHED_CELLS: usize = 1 << 17;

/// A still life, oscillator or spaceship, or several that lie close and have one velocity.
pub(crate) struct Object {
    pub(crate) motion: Motion,
    /// One for each generation of the period.
    pub(crate) phases: Vec<Vec<LiveCell>>,
    /// Every position that is occupied in some phase, after subtracting [`Motion::drift`].
    pub(crate) envelope: Vec<LiveCell>,
    /// The bounds of the envelope.
    pub(crate) bounds: SmallRect,
    /// Filled in by the first census that counts it.
    pub(crate) apgcodes: OnceLock<Vec<String>>,
}

impl Object {
    /// The object that starts with `first`, if these cells return within `max_period`.
    pub(crate) fn find(
        stepper: &ListStepper,
        first: Vec<LiveCell>,
        max_period: u64,
        control: &mut Control,
    ) -> Result<Option<Self>> {
        Self::find_on(&Grid::PLANE, stepper, first, max_period, control)
    }

    /// The same for cells that are known to return within `period`.
    pub(crate) fn find_repeating(
        stepper: &ListStepper,
        first: Vec<LiveCell>,
        period: u64,
        control: &mut Control,
    ) -> Result<Self> {
        Ok(Self::find(stepper, first, period, control)?.expect("they are known to return"))
    }

    /// The same as [`find`](Self::find) for cells that may need the edges of a grid. The object
    /// holds only at that place.
    pub(super) fn find_on(
        grid: &Grid,
        stepper: &ListStepper,
        first: Vec<LiveCell>,
        max_period: u64,
        control: &mut Control,
    ) -> Result<Option<Self>> {
        Self::find_where(grid, stepper, first, None, max_period, control)
    }

    /// The same as [`find`](Self::find) for cells that must come back in place, and be allowed in
    /// every generation on the way.
    pub(crate) fn find_in_place(
        stepper: &ListStepper,
        first: Vec<LiveCell>,
        is_allowed: &dyn Fn(&LiveCell) -> bool,
        max_period: u64,
        control: &mut Control,
    ) -> Result<Option<Self>> {
        let object =
            Self::find_where(&Grid::PLANE, stepper, first, Some(is_allowed), max_period, control)?;
        Ok(object.filter(|object| object.motion.shift == [0; 2]))
    }

    fn find_where(
        grid: &Grid,
        stepper: &ListStepper,
        first: Vec<LiveCell>,
        is_allowed: Option<&dyn Fn(&LiveCell) -> bool>,
        max_period: u64,
        control: &mut Control,
    ) -> Result<Option<Self>> {
        let (mut total_cells, mut period) = (first.len(), 1_u64);
        let mut phases = vec![first];
        let motion = loop {
            let next = grid.step(stepper, &phases[phases.len() - 1], period.is_multiple_of(2));
            stepper.report(0, control)?;
            if period.is_multiple_of(stepper.background_period())
                && let Some(shift) = shift_between(&phases[0], &next)
                && grid.is_unchanged_by(shift)
            {
                break Motion { period, shift };
            }
            total_cells += next.len();
            let is_stuck = next.is_empty() || period > 2 && next == phases[phases.len() - 2];
            let has_strayed = is_allowed.is_some_and(|is_allowed| !next.iter().all(is_allowed));
            if is_stuck || has_strayed || period >= max_period || total_cells > MAX_OBJECT_CELLS {
                return Ok(None);
            }
            if total_cells > MAX_TENTATIVE_CELLS && phases.len() > 2 {
                phases.drain(1..phases.len() - 1);
            }
            phases.push(next);
            period += 1;
        };
        // If some phases were dropped, all but the first are made again.
        if phases.len() < period as usize {
            phases.truncate(1);
        }
        for time in phases.len()..period as usize {
            phases.push(grid.step(stepper, &phases[time - 1], time % 2 == 0));
            stepper.report(0, control)?;
        }
        Ok(Some(Self::new(motion, phases)))
    }

    pub(crate) fn new(motion: Motion, phases: Vec<Vec<LiveCell>>) -> Self {
        let followed = |(time, phase)| moved(phase, negated(motion.drift(time)));
        let cells = (0..).zip(phases.iter().map(Vec::as_slice)).flat_map(followed);
        let mut envelope = in_row_order(cells.map(|cell| LiveCell::live(cell.x, cell.y)));
        envelope.dedup();
        envelope.shrink_to_fit();
        let bounds = bounds_of(&envelope);
        Self { motion, phases, envelope, bounds, apgcodes: OnceLock::new() }
    }

    /// All its phases turned, whether or not the rule steps them that way.
    pub(super) fn turned(&self, orientation: Orientation) -> Self {
        let motion = Motion { shift: turned_point(self.motion.shift, orientation), ..self.motion };
        Self::new(motion, self.phases.iter().map(|phase| turned(phase, orientation)).collect())
    }

    /// Whether the rule steps it in the same way when it is turned.
    pub(super) fn can_be_turned(&self, stepper: &ListStepper, orientation: Orientation) -> bool {
        let phase = |time| turned(&Vec::from_iter(self.at(time)), orientation);
        (0..self.motion.period as i64)
            .all(|time| stepper.step(&phase(time), time % 2 == 1) == phase(time + 1))
    }

    pub(crate) fn size_bytes(&self) -> usize {
        let lists = self.phases.iter().chain([&self.envelope]);
        lists.map(|cells| size_of_val(cells) + cells.capacity() * size_of::<LiveCell>()).sum()
    }

    /// The cells `time` generations after the first phase, or before it.
    pub(crate) fn at(&self, time: i64) -> impl Iterator<Item = LiveCell> {
        let period = self.motion.period as i64;
        let shift = self.motion.shift.map(|cells| cells * time.div_euclid(period));
        moved(&self.phases[time.rem_euclid(period) as usize], shift)
    }
}

enum CacheEntry {
    Repeats(Arc<Object>),
    NotWithin { generations: u64 },
}

/// Caches [`Object::find`] by shape. No answer depends on what it holds.
pub(crate) struct ObjectCache {
    pub(crate) stepper: ListStepper,
    entries: HashMap<Vec<LiveCell>, CacheEntry>,
    held_cells: usize,
}

impl ObjectCache {
    pub(crate) fn new(stepper: ListStepper) -> Self {
        Self { stepper, entries: HashMap::new(), held_cells: 0 }
    }

    pub(crate) fn clear(&mut self) {
        (self.entries, self.held_cells) = (HashMap::new(), 0);
    }

    /// The object that `cells` are, and where its origin lies, if they return within `max_period`.
    pub(crate) fn find(
        &mut self,
        cells: &[LiveCell],
        max_period: u64,
        control: &mut Control,
    ) -> Result<Option<(Arc<Object>, Point)>> {
        let (shape, corner) = at_origin(cells);
        match self.entries.get(&shape) {
            Some(CacheEntry::Repeats(object)) => {
                return Ok((object.motion.period <= max_period).then(|| (object.clone(), corner)));
            }
            Some(&CacheEntry::NotWithin { generations }) if generations >= max_period => {
                return Ok(None);
            }
            _ => {}
        }
        if self.held_cells > MAX_CACHED_CELLS {
            self.clear();
        }
        let object = Object::find(&self.stepper, shape.clone(), max_period, control)?.map(Arc::new);
        let phases = object.iter().flat_map(|object| &object.phases);
        self.held_cells += shape.len() + phases.map(Vec::len).sum::<usize>();
        let failure = CacheEntry::NotWithin { generations: max_period };
        self.entries.insert(shape, object.clone().map_or(failure, CacheEntry::Repeats));
        Ok(object.map(|object| (object, corner)))
    }
}
