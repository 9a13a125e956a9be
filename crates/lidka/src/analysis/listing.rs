//! The cells of a pattern of any extent, as a list with 64-bit positions.
//!
//! Where a pattern is too wide for that, runs of empty columns and rows are shortened. They stay
//! far too long for anything to reach across, so objects keep their shapes and stay apart.

use crate::ash::cells::{LiveCell, Point, cells_in_block, cells_of};
use crate::ash::grid::{Grid, MAX_SIDE_BITS};
use crate::budget::{Budget, Lease};
use crate::{Document, Error, Int, Pattern, Rect, Result};

/// No more cells than this are listed, whatever the memory limit.
const MAX_LISTED_CELLS: u64 = 1 << 25;
/// A cell is in several lists at once while objects are told apart.
const BYTES_PER_CELL: usize = 4 * size_of::<LiveCell>();
/// Empty columns and rows are left out in strips whose width has this level.
const STRIP_LEVEL: u32 = 24;

pub(crate) struct CellList {
    /// In row order.
    pub(crate) cells: Vec<LiveCell>,
    pub(super) grid: Grid,
    /// For each axis, where each strip starts in the list, and how much further on it truly lies.
    strips: [Vec<(i64, Int)>; 2],
    _lease: Lease,
}

/// Whether the cells of `area` can be listed at their true positions.
pub(super) fn fits_in_list(area: &Rect) -> bool {
    [area.x(), area.y(), area.width(), area.height()].iter().all(|n| n.bits() <= MAX_SIDE_BITS)
}

/// Charges for listing the cells of `pattern`, which is called `subject` if they are too many.
pub(super) fn lease_for_list(pattern: &Pattern, subject: &str, budget: &Budget) -> Result<Lease> {
    let (population, mut lease) = (pattern.population(), budget.lease());
    if population > MAX_LISTED_CELLS.into() {
        return Err(Error::limit(format!(
            "{subject} has {population} cells, and at most {MAX_LISTED_CELLS} can be taken apart; \
             crop it first"
        )));
    }
    lease.grow(usize::try_from(&population)?.saturating_mul(BYTES_PER_CELL))?;
    Ok(lease)
}

impl CellList {
    pub(crate) fn new(document: &Document, budget: &Budget) -> Result<Self> {
        let (pattern, topology) = (document.pattern(), document.topology());
        let _lease = lease_for_list(pattern, "the pattern", budget)?;
        let (grid, bounds) = (Grid::new(topology).unwrap_or(Grid::PLANE), document.extent());
        if [bounds.width(), bounds.height()].iter().all(|side| side.bits() <= MAX_SIDE_BITS) {
            let origin = [bounds.x().clone(), bounds.y().clone()];
            let cells = cells_of(pattern, &origin)?;
            return Ok(Self { cells, grid, strips: origin.map(|at| vec![(0, at)]), _lease });
        }
        // Each square's corner, and where its cells start in the list.
        let (mut squares, mut cells) = (Vec::<([Int; 2], usize)>::new(), Vec::new());
        pattern.for_each_far_block(STRIP_LEVEL, budget, |corner, offset, block| {
            if squares.last().is_none_or(|last| last.0 != *corner) {
                squares.push((corner.clone(), cells.len()));
            }
            cells.extend(cells_in_block(offset, block));
            Ok(())
        })?;
        let corner = [bounds.x(), bounds.y()];
        let strips = [0, 1].map(|axis| match grid.is_finite(axis) {
            true => vec![(0, corner[axis].clone())],
            false => closed_up(squares.iter().map(|square| &square.0[axis]).collect()),
        });
        let mut end = cells.len();
        for (corner, start) in squares.into_iter().rev() {
            let along = |axis: usize| {
                let is_before = |(start, gap): &(i64, Int)| gap + *start <= corner[axis];
                let strip = strips[axis].partition_point(is_before).saturating_sub(1);
                i64::try_from(&(&corner[axis] - &strips[axis][strip].1))
            };
            let by = [along(0)?, along(1)?];
            cells[start..end].iter_mut().for_each(|cell| *cell = cell.moved(by));
            end = start;
        }
        cells.sort_unstable();
        Ok(Self { cells, grid, strips, _lease })
    }

    /// What to add to positions near `point` to get the true ones.
    pub(crate) fn origin_near(&self, point: Point) -> [Int; 2] {
        [0, 1].map(|axis| {
            let strip = self.strips[axis].partition_point(|strip| strip.0 <= point[axis]);
            self.strips[axis][strip.saturating_sub(1)].1.clone()
        })
    }
}

/// The strips that start at these positions, with at most one empty strip between any two.
fn closed_up(mut starts: Vec<&Int>) -> Vec<(i64, Int)> {
    starts.sort_unstable();
    starts.dedup();
    let (width, mut strips) = (1_i64 << STRIP_LEVEL, Vec::<(i64, Int)>::new());
    for start in starts {
        let place = match strips.last() {
            Some((place, gap)) if gap + (place + width) == *start => place + width,
            Some((place, _)) => place + 2 * width,
            None => 0,
        };
        strips.push((place, start - place));
    }
    strips
}
