//! Proving, from one period, that the moving parts of a soup go on in the same way for ever.
//!
//! Two generations depend only on the cells near the last changes. Take all that a part has read in
//! one period, and sweep it along the part's move without end: that is its *zone*. Suppose that the
//! cells and the changes in the zone, moved on by one period, are just as they were. Then the next
//! period reads the same again, and so does every later one, if nothing else enters the zone.
//!
//! That holds for a puffer whose debris repeats in two generations. It does not if the part emits
//! ships or other oscillators, since its changes then spread.

use super::changes::Change;
use super::plane::Plane;
use super::regions::add_merged;
use super::ships::Side;
use super::strips::Strips;
use crate::ash::cells::{Motion, Point, moved};
use crate::geometry::SmallRect;

/// How far a zone goes past the changes, in units of the rule's reach. Four would hold all that is
/// read, and more keeps the pieces of one puffer in one part.
const ZONE_MARGIN: i64 = 12;
/// A soup that changes in more separate places than this is not tried.
const MAX_PARTS: usize = 64;

/// A place in which cells have changed during the period, far from all the others.
pub(super) struct Part {
    pub(super) area: SmallRect,
    pub(super) shift: Point,
}

impl Part {
    pub(super) fn moves(&self) -> bool {
        self.shift != [0, 0]
    }

    fn zone(&self, margin: i64) -> SmallRect {
        let ahead = Side::ALL.into_iter().filter(|side| side.outward(self.shift) > 0);
        ahead.fold(self.area.grown(margin), |zone, side| {
            side.with_reach(zone, side.reach(SmallRect::ALL))
        })
    }
}

/// The changes of one period.
pub(super) struct Activity {
    first_changes: Vec<Change>,
    areas: Vec<SmallRect>,
    margin: i64,
}

impl Activity {
    pub(super) fn new(Plane { changes, rule_reach, .. }: &Plane) -> Self {
        let mut activity = Self {
            first_changes: changes.to_vec(),
            areas: Vec::new(),
            margin: ZONE_MARGIN * rule_reach,
        };
        activity.add(changes);
        activity
    }

    pub(super) fn add(&mut self, changes: &[Change]) {
        for change in changes {
            if self.areas.len() <= MAX_PARTS {
                let is_near = |one: SmallRect, other| one.grown(self.margin).meets(other);
                add_merged(&mut self.areas, change.area, is_near, SmallRect::union);
            }
        }
    }

    /// All the parts, if some move and are proved to go on. `first` is the cells of `period`
    /// generations ago. Nothing is proved of the parts that stay.
    pub(super) fn parts(&self, first: &Strips, plane: &Plane, period: u64) -> Option<Vec<Part>> {
        let in_area = |changes: &[Change], area: SmallRect| -> Vec<SmallRect> {
            changes.iter().map(|change| change.area).filter(|&it| area.contains(it)).collect()
        };
        let corner =
            |areas: &[SmallRect]| areas.iter().copied().reduce(SmallRect::union).map(|it| it.start);
        let mut parts = Vec::new();
        for &area in &self.areas {
            let [before, after] =
                [&self.first_changes, &plane.changes].map(|all| in_area(all, area));
            let (from, to) = corner(&before).zip(corner(&after))?;
            let shift = [0, 1].map(|axis| to[axis] - from[axis]);
            let is_repeat =
                |&new: &SmallRect| before.iter().any(|old| old.moved(shift).contains(new));
            parts.push(Part {
                area,
                shift: if after.iter().all(is_repeat) { shift } else { [0; 2] },
            });
        }

        let (mut reached, mut motions) = (plane.extent, Vec::new());
        for part in parts.iter().filter(|part| part.moves()) {
            let zone = part.zone(self.margin);
            let later = plane.cells.cells(zone.moved(part.shift).intersection(plane.extent));
            if parts.iter().filter(|other| other.zone(self.margin).meets(zone)).count() > 1
                || !moved(&first.cells(zone.intersection(plane.extent)), part.shift).eq(later)
            {
                return None;
            }
            reached = reached.union(part.area.moved(part.shift));
            motions.push(Motion { period, shift: part.shift });
        }
        // A ship's place is rounded, which may put it one cell behind its steady pace.
        let escapes = |ship| {
            plane.escaped.safest_side(ship, plane.time as i64, reached.grown(1), &motions).is_some()
        };
        let is_proved = (1..=MAX_PARTS).contains(&self.areas.len())
            && !motions.is_empty()
            && plane.escaped.ships.iter().all(|escaped| escapes(&escaped.ship));
        is_proved.then_some(parts)
    }
}
