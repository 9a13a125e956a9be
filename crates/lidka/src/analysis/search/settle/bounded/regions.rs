//! Choosing the regions that a step has to compute.
//!
//! A *change* is a cell that differs from [`LAG`] generations ago. Where there is none within that
//! distance, a cell will be the same again after that time. So changes are put in *regions*,
//! rectangles with room for them to spread, and the cells around those are known for as long as
//! no change leaves its region. Distances here are for a rule that reaches one cell.

use super::changes::Change;
use crate::geometry::SmallRect;

pub(super) const LAG: i64 = 2;
/// The cells that a region's changes can affect, and those that they depend on, lie within this.
pub(super) const MARGIN: i64 = 2 * LAG;
/// Side by side, windows of 64 columns start this far apart.
pub(super) const WINDOW_PITCH: i64 = 64 - 2 * LAG;
/// The least room on each side of a change, across and down.
const ROOM_X: i64 = 2;
const ROOM_Y: i64 = 4;
/// With its margins, a region has a multiple of this many rows, which fill most vectors.
const ROW_UNIT: i64 = 8;

/// Replaces `regions` with some that cover all `changes`, and go no further than `allowed`, which
/// holds those. No region meets another's margin.
#[inline(always)]
pub(super) fn cover(regions: &mut Vec<SmallRect>, changes: &[Change], allowed: SmallRect) {
    regions.clear();
    for change in changes {
        let SmallRect { start: [left, top], end: [right, bottom] } = change.area;
        let area = SmallRect {
            start: [left - ROOM_X, top - ROOM_Y],
            end: [right + ROOM_X, bottom + ROOM_Y],
        };
        add_merged(
            regions,
            area,
            #[inline(always)]
            |one, other| {
                let is_cheaper = cost(one.union(other)) <= cost(one) + cost(other);
                one.grown(MARGIN).meets(other) | is_cheaper
            },
            SmallRect::union,
        );
    }
    for index in 0..regions.len() {
        let area = regions[index];
        let mut wide = filled(area);
        for (other_index, &other) in regions.iter().enumerate() {
            if other_index != index && wide.grown(MARGIN).meets(other) {
                wide = kept_from(wide, area, other, other_index > index);
            }
        }
        regions[index] = wide.intersection(allowed);
    }
}

/// Adds `item`, joined with all the others that belong with it or with what it has grown to.
#[inline(always)]
pub(super) fn add_merged<T: Copy>(
    items: &mut Vec<T>,
    mut item: T,
    belong: impl Fn(T, T) -> bool,
    joined: impl Fn(T, T) -> T,
) {
    while let Some(index) = items.iter().position(|&other| belong(item, other)) {
        item = joined(item, items.swap_remove(index));
    }
    items.push(item);
}

#[inline(always)]
pub(super) fn windows_across(area: SmallRect) -> i64 {
    ((area.width() + 2 * LAG) as u32).div_ceil(WINDOW_PITCH as u32).into()
}

/// The rows to be stepped.
#[inline(always)]
fn cost(area: SmallRect) -> i64 {
    windows_across(area) * (area.height() + 2 * MARGIN)
}

/// The largest area around this one that costs no more to step.
#[inline(always)]
fn filled(area: SmallRect) -> SmallRect {
    let spare = [
        windows_across(area) * WINDOW_PITCH - 2 * LAG - area.width(),
        -(area.height() + 2 * MARGIN) & (ROW_UNIT - 1),
    ];
    SmallRect {
        start: [0, 1].map(|axis| area.start[axis] - (spare[axis] >> 1)),
        end: [0, 1].map(|axis| area.end[axis] + ((spare[axis] + 1) >> 1)),
    }
}

/// `wide`, cut back toward `area` until it is clear of `other`. It leaves half of the way between
/// them if it `shares`.
#[inline(always)]
fn kept_from(mut wide: SmallRect, area: SmallRect, other: SmallRect, shares: bool) -> SmallRect {
    for axis in [1, 0] {
        let after = other.start[axis] - area.end[axis] - MARGIN;
        let before = area.start[axis] - other.end[axis] - MARGIN;
        if after >= 0 {
            wide.end[axis] = wide.end[axis].min(area.end[axis] + (after >> i32::from(shares)));
            break;
        } else if before >= 0 {
            wide.start[axis] =
                wide.start[axis].max(area.start[axis] - (before >> i32::from(shares)));
            break;
        }
    }
    wide
}
