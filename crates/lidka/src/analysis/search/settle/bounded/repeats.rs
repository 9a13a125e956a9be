//! Noticing that changes repeat. That only suggests when a proof is worth trying.

use super::changes::{Change, mixed};
use super::plane::Plane;
use super::ships::Side;
use crate::ash::cells::Point;
use crate::geometry::SmallRect;
use hashbrown::HashMap;

/// A soup's history is forgotten when it has this many entries.
const MAX_ENTRIES: usize = 1 << 15;

#[derive(Default)]
pub(super) struct Repeats {
    /// When each change last happened in each place.
    in_place: HashMap<u64, u64>,
    /// When and where each change last happened on each side of the pattern.
    on_side: HashMap<u64, (u64, Point)>,
}

impl Repeats {
    pub(super) fn clear(&mut self) {
        // Clearing takes time in proportion to the room.
        if self.in_place.capacity() > MAX_ENTRIES / 8 {
            *self = Self::default();
        }
        self.in_place.clear();
        self.on_side.clear();
    }

    /// If all the changes have happened in the same places before, the longest time since.
    #[inline]
    pub(super) fn period(&mut self, changes: &[Change], time: u64) -> Option<u64> {
        if self.in_place.len() >= MAX_ENTRIES {
            self.clear();
        }
        let mut longest = Some(0);
        for Change { area: SmallRect { start: [x, y], .. }, signature } in changes {
            let last = self.in_place.insert(mixed(*signature, (x << 16 | y) as u64), time);
            longest = longest.zip(last).map(|(longest, last)| longest.max(time - last));
        }
        longest
    }

    /// If this change last happened further in on that side, the time since and the distance.
    #[inline]
    pub(super) fn outward_move(
        &mut self,
        change: Change,
        side: Side,
        &Plane { time, rule_reach, .. }: &Plane,
    ) -> Option<(u64, i64)> {
        let (key, place) = (mixed(change.signature, side.index() as u64), change.area.start);
        let (then, there) = self.on_side.insert(key, (time, place))?;
        let shift = [0, 1].map(|axis| place[axis] - there[axis]);
        let is_possible =
            shift.iter().all(|cells| cells.abs() <= (time - then) as i64 * rule_reach);
        (is_possible && side.outward(shift) > 0).then_some((time - then, side.outward(shift)))
    }
}
