//! A soup as it runs: its cells, what changed in the last step, and the ships that have escaped.

use super::super::catalogue::{Catalogue, Found};
use super::super::shape::Shape;
use super::column::ColumnMemory;
use super::ships::{EscapedShips, Side, safest_side};
use super::stepper::{Step, StepMemory};
use super::strips::{AREA, SIDE, Strips};
use super::whole::WholeRun;
use super::windows::{Change, STEP};
use crate::ash::cells::{LiveCell, bounds_of, in_row_order};
use crate::budget::Lease;
use crate::geometry::SmallRect;
use crate::kernel::BitPlan;
use crate::pattern::block::low_bits;
use crate::simd::InstructionSet;
use crate::{Control, Result};

/// At most this many ships escape together.
const MAX_SHIPS_ABREAST: usize = 16;

/// Roughly the nanoseconds that a step takes besides its rows.
const WORK_PER_STEP: u64 = 300;

/// What a step came to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stepped {
    Plainly,
    /// A ship was put back among the cells.
    CatchingShip,
    /// There is no room for the cells, so no step can follow.
    OutOfArea,
}

pub(super) struct Plane {
    pub(super) cells: Strips,
    /// They hold every cell that differs from a step ago, or else every live cell.
    pub(super) changes: Vec<Change>,
    /// It holds every live cell.
    pub(super) extent: SmallRect,
    pub(super) time: u64,
    pub(super) escaped: EscapedShips,
    simd: InstructionSet,
    /// What stepping one row costs, where 12 is about half a nanosecond.
    operations: u64,
    column: ColumnMemory,
    step_memory: StepMemory,
    hashes: Vec<u64>,
    shape: Shape,
    /// The changes that are about to escape.
    leaving: Vec<SmallRect>,
}

impl Plane {
    pub(super) fn new(plan: &BitPlan, simd: InstructionSet, lease: &mut Lease) -> Result<Self> {
        Ok(Self {
            cells: Strips::new(plan.encoding, lease)?,
            changes: Vec::new(),
            extent: SmallRect::EMPTY,
            time: 0,
            escaped: EscapedShips::new(),
            simd,
            operations: plan.operations(),
            column: ColumnMemory::new(plan),
            step_memory: StepMemory::default(),
            hashes: Vec::new(),
            shape: Shape::new(plan.encoding),
            leaving: Vec::new(),
        })
    }

    /// Starts again with a soup in the middle, and says whether it fits.
    pub(super) fn load(&mut self, soup: &[LiveCell]) -> bool {
        self.cells.clear(self.extent);
        self.changes.clear();
        self.escaped.clear();
        (self.extent, self.time) = (SmallRect::EMPTY, 0);
        let SmallRect { start, end } = bounds_of(soup);
        // A strip's edge is not in the very middle, so that a small soup is in one strip.
        let shift = [0, 1].map(|axis| (SIDE as i64 + 64 - start[axis] - end[axis]) / 2);
        self.add(SmallRect { start, end }.moved(shift), soup.iter().map(|cell| cell.moved(shift)))
    }

    /// Adds cells in an empty area, and says whether they fit.
    fn add(&mut self, area: SmallRect, cells: impl Iterator<Item = LiveCell>) -> bool {
        let fits = AREA.contains(area);
        if fits && area.start[0] < area.end[0] {
            cells.for_each(|cell| self.cells.add(cell));
            self.changes.push(Change::of(area));
            self.extent = self.extent.union(area);
        }
        fits
    }

    fn work_for(&self, stepped_rows: u64) -> u64 {
        stepped_rows * self.operations / 24
    }

    /// Runs a soup that has just been loaded for as long as it is small, or to about
    /// `max_generations`. Gives its period if it seems to have one.
    pub(super) fn run_while_small(
        &mut self,
        max_generations: u64,
        control: &mut Control,
    ) -> Result<Option<u64>> {
        let Self { column, cells, extent, hashes, .. } = self;
        let end = self.simd.dispatch(WholeRun { column, cells, extent, max_generations, hashes });
        self.time = end.generation;
        self.changes.clear();
        self.changes.extend((self.extent != SmallRect::EMPTY).then_some(Change::of(self.extent)));
        control.spend(self.work_for(end.stepped_rows), || self.time.into())?;
        Ok(end.period)
    }

    #[inline]
    pub(super) fn step(
        &mut self,
        envelope: Option<&mut Strips>,
        control: &mut Control,
    ) -> Result<Stepped> {
        let Self { step_memory: memory, column, cells, changes, .. } = self;
        let rows = self.simd.dispatch(Step { memory, column, cells, changes, envelope }) as u64;
        self.time += STEP as u64;
        self.extent = self.changes.iter().fold(self.extent, |all, change| all.union(change.area));
        control.spend(WORK_PER_STEP + self.work_for(rows * STEP as u64), || self.time.into())?;
        let (time, mut stepped) = (self.time as i64, Stepped::Plainly);
        while let Some(ship) = self.escaped.take_caught(self.extent, time) {
            if !self.add(ship.bounds_at(time), ship.at(time)) {
                return Ok(Stepped::OutOfArea);
            }
            stepped = Stepped::CatchingShip;
        }
        Ok(if AREA.contains(self.extent) { stepped } else { Stepped::OutOfArea })
    }

    /// The cells in `area`, which leaves out the escaped ships.
    pub(super) fn population_in(&self, area: SmallRect) -> u64 {
        self.simd.enabled(
            #[inline(always)]
            || self.cells.population(area),
        )
    }

    /// All cells, with those of the escaped ships.
    pub(super) fn all_cells(&self) -> Vec<LiveCell> {
        let ships = self.escaped.ships.iter().flat_map(|(_, ship)| ship.at(self.time as i64));
        in_row_order(self.cells.cells(self.extent).into_iter().chain(ships))
    }

    /// Takes out the outermost changes on one side, if they are ships of at most this period that
    /// can leave the other cells for good. Says whether it did.
    pub(super) fn remove_ships(
        &mut self,
        side: Side,
        max_period: u64,
        catalogue: &mut Catalogue,
        control: &mut Control,
    ) -> Result<bool> {
        let Some(reach) = self.find_leaving(side) else { return Ok(false) };
        let rest = self.cells.bounds(side.with_reach(self.extent, reach));
        let (time, earlier_ships) = (self.time, self.escaped.ships.len());
        for &area in &self.leaving {
            let SmallRect { start: [left, top], end: [right, bottom] } = self.cells.bounds(area);
            if left > right {
                continue;
            }
            self.shape.words.clear();
            for y in top..bottom {
                let columns = low_bits((right - left) as usize);
                self.shape.add_row(0, |plane| self.cells.row(plane, [left, y]) & columns);
            }
            let has_escaped =
                catalogue.find(&self.shape, max_period, control)?.is_some_and(|known| {
                    let found = Found { known, corner: [left, top], time };
                    catalogue.objects_of(found).all(|ship| {
                        safest_side(&ship, time as i64, rest, &[]).is_some()
                            && self.escaped.add(found, ship, time as i64)
                    })
                });
            if !has_escaped {
                self.escaped.ships.truncate(earlier_ships);
                return Ok(false);
            }
        }
        // Their changes stay, since the cells there do differ from a step ago.
        self.leaving.iter().for_each(|&area| self.cells.clear(area));
        self.extent = rest;
        Ok(true)
    }

    /// Lists the changes from this side of the extent to the first safe gap, and gives the reach of
    /// the cells beyond that. `None` if other cells lie among them or in the gap.
    fn find_leaving(&mut self, side: Side) -> Option<i64> {
        self.leaving.clear();
        let mut reach = side.reach(self.extent) - 1;
        let is_next = |area: &SmallRect, reach, leaving: &[SmallRect]| {
            side.reach(*area) > reach && !leaving.contains(area)
        };
        let areas = || self.changes.iter().map(|change| change.area);
        while let Some(area) = areas().find(|area| is_next(area, reach, &self.leaving)) {
            let is_apart = self.leaving.iter().all(|other| !other.meets(area));
            if !is_apart || self.leaving.len() == MAX_SHIPS_ABREAST {
                return None;
            }
            self.leaving.push(area);
            reach = reach.min(side.safe_reach(area));
        }
        let band = side.opposite().with_reach(self.extent, -reach).intersection(self.extent);
        let in_changes: u64 = self.leaving.iter().map(|&area| self.population_in(area)).sum();
        (self.population_in(band) == in_changes).then_some(reach)
    }
}
