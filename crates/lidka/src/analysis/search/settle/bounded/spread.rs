//! How a soup has spread, and so when to look for ships of long periods and for puffers.
//!
//! They show in changes that repeat from one *look* to another. Frequent and regular looks find a
//! period sooner, but cut steps short. So they are kept for a soup with a side that keeps moving
//! out.

use super::ships::Side;
use crate::geometry::SmallRect;

/// The generations between looks. A rare one waits for the end of a step.
const RARE_LOOKS: u64 = 96;
const FREQUENT_LOOKS: u64 = 6;
/// They are frequent once a side has moved this far without ever resting for [`RARE_LOOKS`].
const LONG_ADVANCE: i64 = 96;

pub(super) struct Spread {
    /// The extent at the last look.
    pub(super) extent: SmallRect,
    /// When the extent last changed.
    pub(super) last_time: u64,
    /// For each side, its reach when it last rested, and when it last moved out.
    advances: [(i64, u64); 4],
    next_look: u64,
    is_frequent: bool,
    /// From this generation on, all looks are frequent.
    frequent_from: u64,
}

impl Spread {
    pub(super) fn new(frequent_from: u64) -> Self {
        let (extent, advances) = (SmallRect::EMPTY, [(0, 0); 4]);
        Self { extent, last_time: 0, advances, next_look: 0, is_frequent: false, frequent_from }
    }

    /// Starts again with a soup of this extent.
    pub(super) fn restart(&mut self, extent: SmallRect) {
        self.advances = Side::ALL.map(|side| (side.reach(extent), 0));
        (self.extent, self.last_time) = (extent, 0);
        self.look(extent, 0);
    }

    /// How long a step from this time may be.
    pub(super) fn max_generations(&self, time: u64) -> u64 {
        if self.is_frequent { self.next_look.saturating_sub(time) } else { u64::MAX }
    }

    pub(super) fn is_look_due(&self, time: u64) -> bool {
        time >= self.next_look
    }

    pub(super) fn look(&mut self, extent: SmallRect, time: u64) {
        self.is_frequent = time >= self.frequent_from;
        for (side, (start, last_moved)) in Side::ALL.into_iter().zip(&mut self.advances) {
            let reach = side.reach(extent);
            if reach > side.reach(self.extent) {
                *last_moved = time;
            } else if reach < *start || time - *last_moved >= RARE_LOOKS {
                *start = reach;
            }
            self.is_frequent |= reach - *start >= LONG_ADVANCE;
        }
        self.extent = extent;
        self.next_look = match self.is_frequent {
            true => (time + 1).next_multiple_of(FREQUENT_LOOKS),
            false => time + RARE_LOOKS,
        };
    }
}
