//! Treating the cells of a bounded grid as cells of the plane, so that its objects can be counted.

use crate::ash::PlacedObject;
use crate::ash::cells::LiveCell;
use crate::{Edges, Topology};
use std::ops::RangeInclusive;

/// For each finite axis, the positions in which an object evolves as it does on the plane.
pub(super) struct Interior([Option<RangeInclusive<i64>>; 2]);

impl Interior {
    pub(super) fn holds(&self, placed: &PlacedObject) -> bool {
        let bounds = placed.bounds_at(placed.epoch);
        self.0.iter().enumerate().all(|(axis, range)| {
            range.as_ref().is_none_or(|range| {
                placed.object.motion.shift[axis] == 0
                    && range.contains(&bounds.start[axis])
                    && range.contains(&(bounds.end[axis] - 1))
            })
        })
    }
}

/// Cuts a torus open along its widest empty bands, moving the cells to match. Other grids stay as
/// they are.
pub(super) fn unroll(cells: &mut [LiveCell], topology: &Topology, reach: i64) -> Interior {
    let corner = <[i64; 2]>::from(topology.corner());
    let sides = [topology.width(), topology.height()];
    let ranges = [0, 1].map(|axis| {
        let side = sides[axis]? as i64;
        let mut first = corner[axis];
        if topology.edges() == Some(Edges::Wrap) && !cells.is_empty() {
            let mut taken: Vec<i64> = cells.iter().map(|cell| [cell.x, cell.y][axis]).collect();
            taken.sort_unstable();
            taken.push(taken[0] + side);
            let widest = taken.windows(2).max_by_key(|two| two[1] - two[0])?;
            first = widest[0].midpoint(widest[1]) + 1;
            for cell in cells.iter_mut() {
                let position = if axis == 0 { &mut cell.x } else { &mut cell.y };
                *position = first + (*position - first).rem_euclid(side);
            }
        }
        // An object may touch a dead edge: if it repeats on the plane, it has no birth outside its
        // bounds for the edge to prevent.
        let margin = if topology.edges() == Some(Edges::Dead) { 0 } else { reach };
        Some(first + margin..=first + side - 1 - margin)
    });
    cells.sort_unstable();
    Interior(ranges)
}
