//! A soup as it runs: its cells, what changed in the last step, and the ships that have escaped.

use super::super::catalogue::{Catalogue, Found};
use super::super::shape::Shape;
use super::changes::Change;
use super::regions::LAG;
use super::ships::{EscapedShips, Side};
use super::step::{Step, Stepper};
use super::strips::{AREA, SIDE, Strips};
use crate::ash::cells::{LiveCell, bounds_of, in_row_order};
use crate::budget::Lease;
use crate::geometry::SmallRect;
use crate::kernel::{Encoding, Plan};
use crate::pattern::block::low_bits;
use crate::simd::InstructionSet;
use crate::{Control, Result};

/// At most this many ships escape together.
const MAX_SHIPS_ABREAST: usize = 16;

/// Regions are chosen again at least this often, since their changes may have shrunk.
const MAX_STEP_GENERATIONS: u64 = 96;

/// What a step came to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stepped {
    Plainly,
    /// A ship was put back among the cells.
    CatchingShip,
    /// There is no room for the cells, so no step can follow.
    OutOfArea,
}

#[derive(Clone, Copy)]
pub(super) struct SoughtShips {
    pub(super) max_period: u64,
    /// Of the changes of each.
    pub(super) max_side: i64,
    /// They must be at least this much further out than the other cells.
    pub(super) lead: i64,
}

pub(super) struct Plane {
    pub(super) cells: Strips,
    /// They hold every cell that differs from two generations ago, or else every live cell.
    pub(super) changes: Vec<Change>,
    /// It holds every live cell and every change.
    pub(super) extent: SmallRect,
    pub(super) time: u64,
    /// The period of the cells, if the last step found one.
    pub(super) period: Option<u64>,
    /// It holds every computed cell that was live at any time in the last step.
    pub(super) last_reach: SmallRect,
    pub(super) escaped: EscapedShips,
    /// How far one generation carries an effect.
    pub(super) rule_reach: i64,
    simd: InstructionSet,
    stepper: Stepper,
    shape: Shape,
    /// The changes that are about to escape.
    leaving: Vec<SmallRect>,
}

impl Plane {
    pub(super) fn new(
        plan: Plan,
        encoding: Encoding,
        simd: InstructionSet,
        lease: &mut Lease,
    ) -> Result<Self> {
        let rule_reach = plan.reach() as i64;
        Ok(Self {
            cells: Strips::new(encoding, lease)?,
            changes: Vec::new(),
            extent: SmallRect::EMPTY,
            time: 0,
            period: None,
            last_reach: SmallRect::EMPTY,
            escaped: EscapedShips::new(rule_reach),
            rule_reach,
            simd,
            stepper: Stepper::new(plan),
            shape: Shape::new(encoding),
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
        // A strip's edge is not in the very middle, so that a small soup's ash is in one strip.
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

    /// Runs an even number of generations, up to the first that is at least `max_generations`.
    /// Each computed cell that is ever live is added to `envelope`.
    #[inline]
    pub(super) fn step(
        &mut self,
        max_generations: u64,
        envelope: Option<&mut Strips>,
        control: &mut Control,
    ) -> Result<Stepped> {
        let stepped = self.catch_ships();
        if stepped == Stepped::OutOfArea {
            return Ok(stepped);
        }
        let Self { stepper, cells, changes, .. } = self;
        let allowed = AREA.intersection(self.escaped.safe_area);
        let max_generations = max_generations.min(MAX_STEP_GENERATIONS);
        let end =
            stepper.run(Step { cells, changes, envelope, allowed, max_generations }, self.simd);
        self.time += end.generations;
        self.period = end.period;
        self.last_reach =
            end.computed.intersection(self.extent.grown(end.generations as i64 * self.rule_reach));
        let areas = self.changes.iter().map(|change| change.area);
        self.extent = areas.fold(self.extent.union(end.changed), SmallRect::union);
        control.spend(end.work, || self.time.into())?;
        Ok(if AREA.contains(self.extent) { stepped } else { Stepped::OutOfArea })
    }

    /// Puts back the ships that the other cells have come near.
    #[inline]
    fn catch_ships(&mut self) -> Stepped {
        let (time, mut stepped) = (self.time as i64, Stepped::Plainly);
        while let Some(ship) = self.escaped.take_caught(self.extent, time) {
            if !self.add(ship.bounds_at(time), ship.at(time)) {
                return Stepped::OutOfArea;
            }
            stepped = Stepped::CatchingShip;
        }
        stepped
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
        let ships = self.escaped.ships.iter().flat_map(|it| it.ship.at(self.time as i64));
        in_row_order(self.cells.cells(self.extent).into_iter().chain(ships))
    }

    /// Takes out the outermost changes on one side, if they are such ships and can leave the other
    /// cells for good. Says whether it did.
    pub(super) fn remove_ships(
        &mut self,
        side: Side,
        sought: SoughtShips,
        catalogue: &mut Catalogue,
        control: &mut Control,
    ) -> Result<bool> {
        let Some(reach) = self.find_leaving(side, sought.max_side) else { return Ok(false) };
        let rest = self.cells.bounds(side.with_reach(self.extent, reach));
        // What has left cells behind in its last period is no ship, and would take long to look up.
        if side.reach(rest) + sought.lead > side.reach(self.extent) {
            return Ok(false);
        }
        let (time, earlier_ships) = (self.time, self.escaped.ships.len());
        for &area in &self.leaving {
            let SmallRect { start: [left, top], end: [right, bottom] } = self.cells.bounds(area);
            if left > right {
                continue;
            }
            self.shape.words.clear();
            for y in top..bottom {
                let columns = low_bits((right - left).min(64) as usize);
                self.shape.add_row(0, |plane| self.cells.row(plane, [left, y]) & columns);
            }
            let has_escaped = right - left <= 64
                && catalogue.find(&self.shape, sought.max_period, control)?.is_some_and(|known| {
                    let found = Found { known, corner: [left, top], time };
                    catalogue.objects_of(found).all(|ship| {
                        self.escaped.safest_side(&ship, time as i64, rest, &[]).is_some()
                            && self.escaped.add(found, ship, time as i64)
                    })
                });
            if !has_escaped {
                self.escaped.ships.truncate(earlier_ships);
                return Ok(false);
            }
        }
        // No cell is left near their changes, so nothing follows from those.
        self.leaving.iter().for_each(|&area| self.cells.clear(area));
        self.changes.retain(|change| side.reach(change.area) <= reach);
        self.extent = self.changes.iter().fold(rest, |all, change| all.union(change.area));
        Ok(true)
    }

    /// A ship's cells are looked for this far around its changes, since some may be as they were.
    pub(super) fn ship_margin(&self) -> i64 {
        LAG * self.rule_reach
    }

    /// Lists the changes from this side of the extent to the first safe gap, and gives the reach of
    /// the cells beyond that. `None` if other cells lie among them or in the gap.
    fn find_leaving(&mut self, side: Side, max_side: i64) -> Option<i64> {
        self.leaving.clear();
        let margin = self.ship_margin();
        let mut reach = side.reach(self.extent) - 1;
        let is_next = |area: &SmallRect, reach, leaving: &[SmallRect]| {
            side.reach(*area) > reach && !leaving.contains(area)
        };
        let areas = || self.changes.iter().map(|change| change.area.grown(margin));
        while let Some(area) = areas().find(|area| is_next(area, reach, &self.leaving)) {
            let is_apart = self.leaving.iter().all(|other| !other.meets(area));
            let is_large = area.longer_side() > max_side + 2 * margin;
            if !is_apart || is_large || self.leaving.len() == MAX_SHIPS_ABREAST {
                return None;
            }
            self.leaving.push(area);
            reach = reach.min(self.escaped.safe_reach(side, area));
        }
        let band = side.opposite().with_reach(self.extent, -reach).intersection(self.extent);
        let in_changes: u64 = self.leaving.iter().map(|&area| self.population_in(area)).sum();
        (self.population_in(band) == in_changes).then_some(reach)
    }
}
