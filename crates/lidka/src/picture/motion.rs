//! How far a camera moves to stay on a spaceship.

use crate::Int;
use crate::analysis::Identification;

/// A pattern's period, and how far it moves in that time.
pub(crate) struct PeriodicMotion {
    pub(super) period: Int,
    pub(super) shift: [Int; 2],
}

impl PeriodicMotion {
    /// `None` unless the pattern repeats.
    pub(crate) fn of(report: &Identification) -> Option<Self> {
        let (dx, dy) = report.displacement()?;
        Some(Self { period: report.period()?.into(), shift: [dx.into(), dy.into()] })
    }

    /// How far the camera has moved, in `units` a cell, rounded down.
    pub(crate) fn offset_after(&self, generations: &Int, units: u32) -> [Int; 2] {
        self.shift
            .each_ref()
            .map(|shift| (shift * generations * units).div_mod_floor(&self.period).0)
    }

    /// How far the camera has moved beyond whole cells, in `units` a cell, rounded down.
    pub(crate) fn part_of_cell_after(&self, generations: &Int, units: u32) -> [Int; 2] {
        self.offset_after(generations, units).map(|offset| offset.div_mod_floor(&units.into()).1)
    }
}
