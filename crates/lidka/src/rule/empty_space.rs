//! What becomes of empty space under a rule.
//!
//! Under B0 it comes alive. Cells are then stored either in their *true states*, which takes a
//! finite grid, or, by Golly's convention, as they differ from a *background* that fills the plane.

use super::{Family, Rule, Topology};

impl Rule {
    /// Whether this is a 3×3 rule whose cells on a Golly grid are the inverse of those on a board.
    pub(crate) fn background_is_live(&self, generation_is_odd: bool) -> bool {
        self.window_table()
            .is_some_and(|table| table.get(0) && (generation_is_odd || table.get(511)))
    }

    /// Whether the cells that are stored for `topology` are the inverse of their true states.
    pub(crate) fn background_is_live_on(
        &self,
        topology: &Topology,
        generation_is_odd: bool,
    ) -> bool {
        match self.family() {
            Family::Range(rule) if rule.states == 2 && *topology == Topology::PLANE => {
                rule.has_b0() && (generation_is_odd || rule.lives_in_uniform_space(true))
            }
            _ => !topology.is_board() && self.background_is_live(generation_is_odd),
        }
    }

    /// Whether that background is live in every other generation only.
    pub(crate) fn background_alternates_on(&self, topology: &Topology) -> bool {
        self.background_is_live_on(topology, false) != self.background_is_live_on(topology, true)
    }

    /// 2 if the background blinks, so that only even generations compare with each other; else 1.
    pub(crate) fn background_period_on(&self, topology: &Topology) -> u64 {
        1 + u64::from(self.background_alternates_on(topology))
    }

    /// Whether stored cells come alive in empty space, so that every cell must be computed.
    pub(crate) fn fills_empty_space_on(&self, topology: &Topology) -> bool {
        let has_b0 = match self.family() {
            Family::Window { table, .. } => table.get(0),
            Family::Range(rule) => rule.has_b0(),
            Family::Table(rule) => rule.next(&[0; 9]) != 0,
            Family::History(_) => false,
        };
        has_b0 && !self.background_is_live_on(topology, true)
    }
}
