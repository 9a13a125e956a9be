//! Running a soup on, and noticing the ships that leave it.

use super::super::catalogue::Catalogue;
use super::plane::{SoughtShips, Stepped};
use super::ships::Side;
use super::{BoundedRun, MAX_PERIOD};
use crate::geometry::SmallRect;
use crate::pattern::block::set_bits;
use crate::{Control, Result};

/// These are looked up as soon as one is at a side that has moved out. Any other ship must have
/// been seen before.
const SMALL_SHIPS: SoughtShips = SoughtShips { max_period: 8, max_side: 8, lead: 0 };

/// What was seen moving outward, besides the ships that have escaped.
#[derive(Clone, Copy)]
pub(super) enum Outward {
    /// There was no look, or nothing had spread since the last.
    Unknown,
    Nothing,
    /// Something moves as it did so long ago, and cannot be taken out.
    Repeats(u64),
}

impl BoundedRun {
    /// Makes a step and takes out the ships that can leave. `None` if the soup is out of its area.
    #[inline]
    pub(super) fn advance(
        &mut self,
        max_generations: u64,
        catalogue: &mut Catalogue,
        control: &mut Control,
    ) -> Result<Option<Outward>> {
        let extent = self.plane.extent;
        let most = max_generations.min(self.spread.max_generations(self.plane.time));
        if self.plane.step(most, None, control)? == Stepped::OutOfArea {
            return Ok(None);
        }
        let (time, mut outward) = (self.plane.time, Outward::Unknown);
        if self.plane.extent != extent {
            self.spread.last_time = time;
            for index in set_bits(self.sides_with_small_changes(extent)) {
                let side = Side::ALL[index as usize];
                self.plane.remove_ships(side, SMALL_SHIPS, catalogue, control)?;
            }
        }
        if self.spread.is_look_due(time) {
            if self.plane.extent != self.spread.extent {
                let staying = self.remove_repeating_ships(catalogue, control)?;
                outward = staying.map_or(Outward::Nothing, Outward::Repeats);
            }
            self.spread.look(self.plane.extent, time);
        }
        Ok(Some(outward))
    }

    /// A bit for each side that has moved out from `last_extent` and has a small change at it.
    #[inline]
    fn sides_with_small_changes(&self, last_extent: SmallRect) -> u64 {
        let mut sides = 0;
        for area in self.plane.changes.iter().map(|change| change.area) {
            if area.longer_side() <= SMALL_SHIPS.max_side {
                for side in Side::ALL {
                    let reach = side.reach(self.plane.extent);
                    let is_at_side = side.reach(area) + self.plane.ship_margin() > reach;
                    let has_moved = reach > side.reach(last_extent);
                    sides |= u64::from(is_at_side & has_moved) << side.index();
                }
            }
        }
        sides
    }

    /// Gives the period of something that moves outward in the same way as before, and has to stay.
    fn remove_repeating_ships(
        &mut self,
        catalogue: &mut Catalogue,
        control: &mut Control,
    ) -> Result<Option<u64>> {
        let mut staying = None;
        for side in Side::ALL {
            let changes = self.plane.changes.iter();
            if side.reach(self.plane.extent) > side.reach(self.spread.extent)
                && let Some(&change) = changes.max_by_key(|change| side.reach(change.area))
                && let Some((lag, lead)) = self.repeats.outward_move(change, side, &self.plane)
            {
                let sought = SoughtShips { max_period: lag, max_side: 64, lead };
                if lag > MAX_PERIOD || !self.plane.remove_ships(side, sought, catalogue, control)? {
                    staying = staying.max(Some(lag));
                }
            }
        }
        Ok(staying)
    }
}
