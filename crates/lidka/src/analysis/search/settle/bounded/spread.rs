//! How a soup has spread, and so when to look for ships of long periods and for puffers.
//!
//! They show in changes that repeat from one *look* to another. Looks end a step early, so they are
//! frequent only while a side of the soup keeps moving out.

use super::ships::Side;
use crate::geometry::SmallRect;

/// The generations between looks. Those at the longer interval are among the others.
const RARE_LOOKS: u64 = 96;
const FREQUENT_LOOKS: u64 = 6;
/// They are frequent once a side has moved this far without resting for a whole longer interval.
const LONG_ADVANCE: i64 = 96;

pub(super) struct Spread {
    /// The extent at the last look.
    pub(super) extent: SmallRect,
    /// When the extent last changed.
    pub(super) last_time: u64,
    /// For each side, its reach when it last rested, and when it last moved out.
    advances: [(i64, u64); 4],
    next_look: u64,
}

impl Spread {
    pub(super) fn new(extent: SmallRect) -> Self {
        let advances = Side::ALL.map(|side| (side.reach(extent), 0));
        Self { extent, last_time: 0, advances, next_look: RARE_LOOKS }
    }

    /// It is 0 if a look is due.
    pub(super) fn generations_to_look(&self, time: u64) -> u64 {
        self.next_look.saturating_sub(time)
    }

    pub(super) fn look(&mut self, extent: SmallRect, time: u64) {
        let mut interval = RARE_LOOKS;
        for (side, (start, last_moved)) in Side::ALL.into_iter().zip(&mut self.advances) {
            let reach = side.reach(extent);
            if reach > side.reach(self.extent) {
                *last_moved = time;
            } else if reach < *start || time - *last_moved >= RARE_LOOKS {
                *start = reach;
            }
            if reach - *start >= LONG_ADVANCE {
                interval = FREQUENT_LOOKS;
            }
        }
        (self.extent, self.next_look) = (extent, (time + 1).next_multiple_of(interval));
    }
}
