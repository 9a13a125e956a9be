//! Ships that have left the rest of a soup, and are no longer stepped.
//!
//! Each is beyond one side of the other cells and moves away from them, and no two ever come near
//! each other. If those cells catch up with one, it is put back before they can touch it.

use super::super::catalogue::Found;
use super::regions::LAG;
use crate::ash::cells::{Motion, Point};
use crate::ash::{END_OF_TIME, PlacedObject};
use crate::geometry::SmallRect;

/// The safe area is brought up to date when the other cells are this near to its edge, since a
/// step would end there.
const NEAR: i64 = 4;

/// One of the four sides of a rectangle.
#[derive(Clone, Copy)]
pub(super) struct Side {
    axis: usize,
    is_end: bool,
}

impl Side {
    pub(super) const ALL: [Self; 4] = [
        Self { axis: 0, is_end: false },
        Self { axis: 0, is_end: true },
        Self { axis: 1, is_end: false },
        Self { axis: 1, is_end: true },
    ];

    #[inline]
    pub(super) fn index(self) -> usize {
        2 * self.axis + usize::from(self.is_end)
    }

    #[inline]
    pub(super) fn opposite(self) -> Self {
        Self { is_end: !self.is_end, ..self }
    }

    /// How far a move goes out through this side.
    #[inline]
    pub(super) fn outward(self, shift: Point) -> i64 {
        if self.is_end { shift[self.axis] } else { -shift[self.axis] }
    }

    /// How far out the rectangle reaches.
    #[inline]
    pub(super) fn reach(self, area: SmallRect) -> i64 {
        self.outward(if self.is_end { area.end } else { area.start })
    }

    /// The rectangle with this side moved so that it has that reach.
    #[inline]
    pub(super) fn with_reach(self, mut area: SmallRect, reach: i64) -> SmallRect {
        match self.is_end {
            true => area.end[self.axis] = reach,
            false => area.start[self.axis] = -reach,
        }
        area
    }
}

pub(super) struct EscapedShip {
    pub(super) found: Found,
    pub(super) ship: PlacedObject,
    /// The other cells may be anywhere in here, now and later.
    safe_area: SmallRect,
}

pub(super) struct EscapedShips {
    pub(super) ships: Vec<EscapedShip>,
    /// It is safe for all the ships.
    pub(super) safe_area: SmallRect,
    rule_reach: i64,
}

impl EscapedShips {
    pub(super) fn new(rule_reach: i64) -> Self {
        Self { ships: Vec::new(), safe_area: SmallRect::ALL, rule_reach }
    }

    pub(super) fn clear(&mut self) {
        self.ships.clear();
        self.safe_area = SmallRect::ALL;
    }

    /// Adds a ship, unless it will come near another.
    pub(super) fn add(&mut self, found: Found, ship: PlacedObject, time: i64) -> bool {
        let is_alone = self.ships.iter().all(|other| {
            ship.encounter(&other.ship, 2 * self.rule_reach, time..=END_OF_TIME).is_none()
        });
        if is_alone {
            self.ships.push(EscapedShip { found, ship, safe_area: SmallRect::EMPTY });
            self.safe_area = SmallRect::EMPTY;
        }
        is_alone
    }

    /// Takes out a ship that the cells within `extent` might soon disturb. If there is none, those
    /// are in the safe area.
    #[inline]
    pub(super) fn take_caught(&mut self, extent: SmallRect, time: i64) -> Option<PlacedObject> {
        if self.safe_area.contains(extent.grown(NEAR)) {
            return None;
        }
        let mut safe_area = SmallRect::ALL;
        for index in 0..self.ships.len() {
            if !self.ships[index].safe_area.contains(extent.grown(NEAR)) {
                let ship = &self.ships[index].ship;
                let Some((side, reach)) = self.safest_side(ship, time, extent, &[]) else {
                    return Some(self.ships.swap_remove(index).ship);
                };
                self.ships[index].safe_area = side.with_reach(SmallRect::ALL, reach);
            }
            safe_area = safe_area.intersection(self.ships[index].safe_area);
        }
        self.safe_area = safe_area;
        None
    }

    /// How far out other cells may reach on a side while they keep a safe gap to `area`, which is
    /// beyond it. They then do not come to share a neighbour with it before a step ends.
    #[inline]
    pub(super) fn safe_reach(&self, side: Side, area: SmallRect) -> i64 {
        -side.opposite().reach(area) - (LAG + 2) * self.rule_reach
    }

    /// Of the sides of `extent` that a ship is safely beyond, the one with the widest gap, and how
    /// far cells may reach there. The ship must move out through it, and as fast as any of
    /// `pursuers`.
    pub(super) fn safest_side(
        &self,
        ship: &PlacedObject,
        time: i64,
        extent: SmallRect,
        pursuers: &[Motion],
    ) -> Option<(Side, i64)> {
        let (bounds, Motion { period, shift }) = (ship.bounds_at(time), ship.object.motion);
        let is_leaving = |side: &Side| {
            let outruns = |other: &Motion| {
                side.outward(shift) * other.period as i64
                    >= side.outward(other.shift) * period as i64
            };
            side.outward(shift) > 0 && pursuers.iter().all(outruns)
        };
        let reaches = Side::ALL
            .into_iter()
            .filter(is_leaving)
            .map(|side| (side, self.safe_reach(side, bounds)));
        let spare = |&(side, reach): &(Side, i64)| reach - side.reach(extent);
        reaches.max_by_key(spare).filter(|best| spare(best) >= 0)
    }
}
