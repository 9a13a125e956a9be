//! Objects, which are cells that repeat when they run alone, and a cache of those met so far.
//!
//! An object's first phase always stands at an even generation, so B0 rules need no special case.

use super::apgcode::apgcode;
use super::cells::{
    LiveCell, Motion, Point, bounds_of, in_row_order, moved, negated, shift_between,
};
use super::split::split;
use super::stepper::ListStepper;
use crate::geometry::SmallRect;
use crate::{Control, Result};
use hashbrown::HashMap;
use std::cell::OnceCell;
use std::rc::Rc;

/// The most cells, over all its phases, that one object may have.
const MAX_OBJECT_CELLS: usize = 1 << 22;
/// The cache is cleared when it holds this many cells, which keeps a search's memory flat.
const MAX_CACHED_CELLS: usize = 1 << 17;

/// A still life, oscillator or spaceship, or several that lie close and have one velocity.
pub(super) struct Object {
    pub(super) motion: Motion,
    /// One for each generation of the period.
    pub(super) phases: Vec<Vec<LiveCell>>,
    /// Every position that is occupied in some phase, after subtracting [`Motion::drift`].
    pub(super) envelope: Vec<LiveCell>,
    /// The bounds of the envelope.
    pub(super) bounds: SmallRect,
    parts: OnceCell<Vec<String>>,
}

impl Object {
    /// The object that starts with `first`, if these cells return within `max_period`.
    pub(super) fn find(
        stepper: &ListStepper,
        first: Vec<LiveCell>,
        max_period: u64,
        control: &mut Control,
    ) -> Result<Option<Self>> {
        let mut total_cells = first.len();
        let mut phases = vec![first];
        let motion = loop {
            let period = phases.len() as u64;
            let next = stepper.step(&phases[phases.len() - 1], period.is_multiple_of(2));
            stepper.report(0, control)?;
            if period.is_multiple_of(stepper.background_period())
                && let Some(shift) = shift_between(&phases[0], &next)
            {
                break Motion { period, shift };
            }
            total_cells += next.len();
            let is_stuck = next.is_empty() || phases.len() > 2 && next == phases[phases.len() - 2];
            if is_stuck || period >= max_period || total_cells > MAX_OBJECT_CELLS {
                return Ok(None);
            }
            phases.push(next);
        };
        let followed = |(time, phase)| moved(phase, negated(motion.drift(time)));
        let cells = (0..).zip(phases.iter().map(Vec::as_slice)).flat_map(followed);
        let mut envelope = in_row_order(cells.map(|cell| LiveCell::live(cell.x, cell.y)));
        envelope.dedup();
        envelope.shrink_to_fit();
        let bounds = bounds_of(&envelope);
        Ok(Some(Self { motion, phases, envelope, bounds, parts: OnceCell::new() }))
    }

    /// The cells `time` generations after the first phase, or before it.
    pub(super) fn at(&self, time: i64) -> impl Iterator<Item = LiveCell> {
        let period = self.motion.period as i64;
        let shift = self.motion.shift.map(|cells| cells * time.div_euclid(period));
        moved(&self.phases[time.rem_euclid(period) as usize], shift)
    }

    /// The apgcodes under which a census counts this.
    pub(super) fn parts(&self, stepper: &ListStepper, control: &mut Control) -> Result<&[String]> {
        if let Some(parts) = self.parts.get() {
            return Ok(parts);
        }
        let phases: Vec<Vec<LiveCell>> =
            (0..=self.motion.period as i64).map(|time| self.at(time).collect()).collect();
        let (pieces, mut parts) = (split(stepper, phases, control)?, Vec::new());
        if pieces.len() < 2 {
            parts.push(apgcode(stepper, &self.phases[0], self.motion, control)?);
        } else {
            for cells in pieces {
                let piece = Self::find(stepper, cells, self.motion.period, control)?;
                let piece = piece.expect("a piece repeats when the whole does");
                parts.extend_from_slice(piece.parts(stepper, control)?);
            }
        }
        Ok(self.parts.get_or_init(|| parts))
    }
}

enum CacheEntry {
    Repeats(Rc<Object>),
    NotWithin { generations: u64 },
}

/// Caches [`Object::find`] by shape. No answer depends on what it holds.
pub(super) struct ObjectCache {
    pub(super) stepper: ListStepper,
    entries: HashMap<Vec<LiveCell>, CacheEntry>,
    held_cells: usize,
}

impl ObjectCache {
    pub(super) fn new(stepper: ListStepper) -> Self {
        Self { stepper, entries: HashMap::new(), held_cells: 0 }
    }

    /// The object that `cells` are, and where its origin lies, if they return within `max_period`.
    pub(super) fn find(
        &mut self,
        cells: &[LiveCell],
        max_period: u64,
        control: &mut Control,
    ) -> Result<Option<(Rc<Object>, Point)>> {
        let corner = bounds_of(cells).start;
        let shape: Vec<LiveCell> = moved(cells, negated(corner)).collect();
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
            self.entries.clear();
            self.held_cells = 0;
        }
        let object = Object::find(&self.stepper, shape.clone(), max_period, control)?.map(Rc::new);
        let phases = object.iter().flat_map(|object| &object.phases);
        self.held_cells += shape.len() + phases.map(Vec::len).sum::<usize>();
        let failure = CacheEntry::NotWithin { generations: max_period };
        self.entries.insert(shape, object.clone().map_or(failure, CacheEntry::Repeats));
        Ok(object.map(|object| (object, corner)))
    }
}
