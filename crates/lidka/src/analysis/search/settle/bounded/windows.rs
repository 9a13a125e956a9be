//! Choosing the windows that a step has to compute.
//!
//! A *step* is [`STEP`] generations. A cell stays as it is in the next step if nothing within that
//! distance changed in the last one. The others are covered by the *cores* of windows. A window is
//! 64 columns wide and of any height, and has a margin of that distance all round its core.

use crate::geometry::SmallRect;

pub(super) const STEP: i64 = 6;
pub(super) const CORE_COLUMNS: i64 = 64 - 2 * STEP;

/// Some cells that lie close together and changed in the last step.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub(super) area: SmallRect,
    /// It is equal for equal changes, wherever they are.
    pub(super) signature: u64,
}

impl Change {
    /// A change that no step has made.
    pub(super) fn of(area: SmallRect) -> Self {
        Self { area, signature: 0 }
    }
}

#[derive(Default)]
pub(super) struct Windows {
    pub(super) cores: Vec<SmallRect>,
    uncovered: Vec<SmallRect>,
}

impl Windows {
    /// Covers all that `changes` can affect, from left to right. Cores may overlap.
    #[inline(always)]
    pub(super) fn cover(&mut self, changes: &[Change]) {
        let Self { cores, uncovered } = self;
        cores.clear();
        uncovered.extend(changes.iter().map(|change| change.area.grown(STEP)));
        while let Some(first) = (0..uncovered.len()).min_by_key(|&index| uncovered[index].start[0])
        {
            let mut core = uncovered[first];
            let right = core.start[0] + CORE_COLUMNS;
            let mut index = 0;
            while let Some(other) = uncovered.get_mut(index) {
                let (both, fits) = (core.union(*other), other.end[0] <= right);
                let added_rows = height(both) - height(core);
                let saves_window = || {
                    fits || windows_across(right, other.end[0])
                        < windows_across(other.start[0], other.end[0])
                };
                if other.start[0] < right
                    && (added_rows == 0 || added_rows < height(*other) + 2 * STEP && saves_window())
                {
                    core = both;
                    if fits {
                        uncovered.swap_remove(index);
                        continue;
                    }
                    other.start[0] = right;
                }
                index += 1;
            }
            core.end[0] = core.end[0].min(right);
            cores.push(core);
        }
    }
}

#[inline(always)]
pub(super) fn height(area: SmallRect) -> i64 {
    area.end[1] - area.start[1]
}

#[inline(always)]
fn windows_across(left: i64, right: i64) -> u32 {
    ((right - left) as u32).div_ceil(CORE_COLUMNS as u32)
}
