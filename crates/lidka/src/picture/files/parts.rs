//! Which separate parts a pattern has, and which of them are spaceships.
//!
//! The answer only steers the choice of a frame, so it is a guess from the distances between cells.
//! A part counts as a ship if it comes back moved when it runs alone.

use crate::analysis::CellList;
use crate::ash::cells::{DisjointSets, LiveCell, Motion, bounds_of, for_each_near};
use crate::ash::object::ObjectCache;
use crate::ash::stepper::{ListStepper, WORK_PER_CELL};
use crate::geometry::SmallRect;
use crate::{Control, Document, Options, Rect, Result, Topology};
use std::cmp::Reverse;

/// The cells are listed, so a pattern with more is not looked at.
const MAX_CELLS: u64 = 1 << 20;

const MAX_SHIP_CELLS: usize = 4096;
const MAX_SHIP_PERIOD: u64 = 256;

/// The widest gap within a ship of several pieces, such as a Cordership.
const GAP_IN_SHIP: i64 = 12;

pub(super) struct Part {
    pub(super) bounds: Rect,
    /// `None` unless the part is a spaceship.
    pub(super) motion: Option<Motion>,
}

/// The parts of a pattern on the plane, or `None` if they cannot be told. Those that lie among
/// parts that are not ships may be left out.
pub(super) fn parts_of(
    document: &Document,
    options: &Options,
    control: &mut Control,
) -> Result<Option<Vec<Part>>> {
    let (rule, population) = (document.rule(), document.pattern().population().saturating_u64());
    let has_objects = !rule.fills_empty_space_on(&Topology::PLANE) && !rule.is_triangular();
    if *document.topology() != Topology::PLANE || !has_objects || population > MAX_CELLS {
        return Ok(None);
    }
    let mut finder = ShipFinder {
        cache: ObjectCache::new(ListStepper::new(rule, options.simd())),
        is_odd: document.is_at_odd_phase(),
        control,
    };
    let list = CellList::new(document, &options.budget())?;
    let part = |(area, motion): (SmallRect, _)| Part {
        bounds: area.to_rect(&list.origin_near(area.start)),
        motion,
    };
    Ok(Some(finder.parts(&list.cells)?.into_iter().map(part).collect()))
}

struct ShipFinder<'a, 'b> {
    cache: ObjectCache,
    /// Whether the cells stand against the background of odd generations, under a B0 rule.
    is_odd: bool,
    control: &'a mut Control<'b>,
}

impl ShipFinder<'_, '_> {
    fn parts(&mut self, cells: &[LiveCell]) -> Result<Vec<(SmallRect, Option<Motion>)>> {
        let contact = self.cache.stepper.contact_distance();
        let (mut parts, mut others) = (Vec::new(), SmallRect::EMPTY);
        for loose in self.groups(cells, contact + GAP_IN_SHIP)? {
            if others.contains(bounds_of(&loose)) {
                continue;
            }
            if let Some(motion) = self.motion(&loose)? {
                parts.push((bounds_of(&loose), Some(motion)));
                continue;
            }
            // The gliders of a stream lie closer together than the pieces of some ships.
            for group in self.groups(&loose, contact + 1)? {
                let bounds = bounds_of(&group);
                if !others.contains(bounds) {
                    let motion = self.motion(&group)?;
                    others = if motion.is_some() { others } else { others.union(bounds) };
                    parts.push((bounds, motion));
                }
            }
        }
        Ok(parts)
    }

    /// The groups that gaps of more than `distance` separate. The outermost come first, so that
    /// few of the others need to be run.
    fn groups(&mut self, cells: &[LiveCell], distance: i64) -> Result<Vec<Vec<LiveCell>>> {
        let mut sets = DisjointSets::new(cells.len());
        let mut report = |work| self.cache.stepper.report(work, self.control);
        report(cells.len() as u64 * WORK_PER_CELL)?;
        for_each_near(cells, cells, distance, report, |a, b| _ = sets.join(a, b))?;
        let mut groups = sets.gather(cells.iter().copied().enumerate());
        let SmallRect { start, end } = bounds_of(cells);
        groups.sort_by_key(|group| {
            let from_middle = |axis: usize| 2 * group[0].position()[axis] - start[axis] - end[axis];
            Reverse(from_middle(0).abs().max(from_middle(1).abs()))
        });
        Ok(groups)
    }

    fn motion(&mut self, cells: &[LiveCell]) -> Result<Option<Motion>> {
        if cells.len() > MAX_SHIP_CELLS {
            return Ok(None);
        }
        let even = if self.is_odd { self.cache.stepper.step(cells, true) } else { cells.to_vec() };
        if even.is_empty() {
            return Ok(None);
        }
        let object = self.cache.find(&even, MAX_SHIP_PERIOD, self.control)?;
        Ok(object.map(|(object, _)| object.motion).filter(|motion| motion.moves()))
    }
}
