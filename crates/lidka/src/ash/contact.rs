//! The first generation in which objects touch: when cells of two share a neighbour, or one reaches
//! an edge that it cannot cross. Up to and including that generation, each runs as it does alone.
//!
//! On a grid that wraps, a ship may pass endlessly many images of another object. Those in its lane
//! are found by the extended Euclidean algorithm, not by following it round. They come at even
//! intervals, and after a few the phases repeat too, so that all the later passes are the same.

use super::cells::{LiveCell, Point, for_each_near, sum};
use super::grid::Grid;
use super::lanes::{RelativeVelocity, WORK_PER_PAIR, by_velocity};
use super::stepper::{ListStepper, WORK_PER_CELL};
use super::{Ash, PlacedObject};
use crate::geometry::SmallRect;
use crate::{Control, Result};
use num_integer::{Integer, gcd};

const NEVER: i128 = i128::MAX;
const WORK_PER_PASS: u64 = 150;

/// Limits on a relative velocity and on a move between images. They keep all products in 128 bits.
const MAX_GENERATIONS: i128 = 1 << 32;
const MAX_MOVE_CELLS: u128 = 1 << 92;

impl Ash {
    /// The generations from the ash's time to the first contact, if there is one. The answer may be
    /// too small where the numbers do not fit. The ash must come from a partition on this grid.
    pub(crate) fn first_contact(
        &self,
        grid: &Grid,
        stepper: &ListStepper,
        control: &mut Control,
    ) -> Result<Option<i128>> {
        let mut search = ContactSearch { stepper, control, earliest: NEVER };
        let mut ships = Vec::new();
        for ship in self.objects.iter().filter(|placed| placed.object.motion.moves()) {
            if let Some(room) = grid.room_for(&ship.object, stepper) {
                search.earliest = search.earliest.min(generations_within(ship, room, grid));
            }
            ships.extend(grid.copies().map(|copy| copy.object(ship)));
            stepper.report(WORK_PER_PASS, search.control)?;
        }
        let (distance, classes) = (stepper.contact_distance(), by_velocity(&self.objects));
        for these in &by_velocity(&ships) {
            for those in &classes {
                let relative = RelativeVelocity::between(these[0].1, those[0].1);
                if relative.steps == 0 {
                    continue;
                }
                let images = ImagesByLane::new(grid, &relative);
                relative.for_each_pair(
                    [these, those],
                    images.spacing,
                    self.time,
                    distance,
                    |a, b| search.follow(a.1, b.1, &images),
                )?;
                let work = (these.len() + those.len()) as u64 * WORK_PER_PAIR;
                stepper.report(work, search.control)?;
            }
        }
        Ok(Some(search.earliest).filter(|&time| time != NEVER))
    }
}

/// For how many generations a ship stays in `room`.
fn generations_within(ship: &PlacedObject, room: SmallRect, grid: &Grid) -> i128 {
    let (bounds, motion) = (ship.bounds_at(ship.epoch), ship.object.motion);
    let along = |axis: usize| {
        let gap = match motion.shift[axis] {
            0 => return NEVER,
            1.. => room.end[axis] - bounds.end[axis],
            _ => bounds.start[axis] - room.start[axis],
        };
        i128::from(gap.max(0)) * i128::from(motion.period) / i128::from(motion.shift[axis].abs())
    };
    (0..2).filter(|&axis| grid.is_finite(axis)).map(along).min().unwrap_or(NEVER)
}

/// The moves between images of one object, arranged by the lanes of a relative velocity.
struct ImagesByLane {
    /// The lanes between images; 0 if all are in one lane.
    spacing: i128,
    /// A move to an image that is `spacing` lanes on.
    to_next_lane: [i128; 2],
    /// The steps along the direction from one image to the next in its lane; 0 if there is none.
    lap_steps: i128,
}

impl ImagesByLane {
    fn new(grid: &Grid, relative: &RelativeVelocity) -> Self {
        let [across, down] = grid.periods.map(|period| period.map(i128::from));
        let [across_lanes, down_lanes] = grid.periods.map(|period| relative.lane(period));
        let combined = |a: i128, b: i128| [0, 1].map(|axis| a * across[axis] + b * down[axis]);
        let euclid = across_lanes.extended_gcd(&down_lanes);
        let lap = match euclid.gcd {
            0 => combined(1, 1),
            spacing => combined(down_lanes / spacing, -across_lanes / spacing),
        };
        let (to_next_lane, lap_steps) = (combined(euclid.x, euclid.y), gcd(lap[0], lap[1]));
        Self { spacing: euclid.gcd, to_next_lane, lap_steps }
    }
}

struct ContactSearch<'a, 'b> {
    stepper: &'a ListStepper,
    control: &'a mut Control<'b>,
    earliest: i128,
}

impl ContactSearch<'_, '_> {
    /// Looks at each different way in which `ship` passes an image of `other`.
    fn follow(
        &mut self,
        ship: &PlacedObject,
        other: &PlacedObject,
        images: &ImagesByLane,
    ) -> Result<()> {
        let relative = RelativeVelocity::between(ship, other);
        let RelativeVelocity { direction, steps, generations } = relative;
        // The moves of the ship, relative to the other object, that may bring the two in contact.
        let [own, their] = [ship, other].map(|placed| placed.bounds_at(placed.epoch));
        let close = SmallRect {
            start: [0, 1].map(|axis| their.start[axis] - own.end[axis]),
            end: [0, 1].map(|axis| their.end[axis] - own.start[axis]),
        };
        let close = close.grown(self.stepper.contact_distance());
        let [first, last] = relative.lanes(close);
        let lanes = match images.spacing {
            0 if first > 0 || last < 0 => return Ok(()),
            0 => 0..=0,
            spacing => Integer::div_ceil(&first, &spacing)..=last.div_euclid(spacing),
        };
        let axis = usize::from(direction[1].abs() > direction[0].abs());
        let (sign, step_cells) = (direction[axis].signum(), direction[axis].abs());
        let lap_cells = images.lap_steps.saturating_mul(step_cells);
        for lane in lanes {
            self.stepper.report(WORK_PER_PASS, self.control)?;
            let [x, y] = images.to_next_lane.map(|cells| cells.saturating_mul(lane));
            let moves = [x, y, lap_cells.saturating_mul(steps)].map(i128::unsigned_abs);
            if generations > MAX_GENERATIONS || moves.iter().any(|&cells| cells > MAX_MOVE_CELLS) {
                self.earliest = 0;
                return Ok(());
            }
            // How far along the axis the ship, moved by that offset, goes until it has passed.
            let ends =
                [close.start, close.end].map(|at| (i128::from(at[axis]) - [x, y][axis]) * sign);
            let (arrival, departure) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
            // The first pass may be partly over, so the one that repeats it is looked at too.
            let laps = match images.lap_steps {
                0 => 0..=0,
                lap_steps => {
                    let first = -departure.div_euclid(lap_cells);
                    first..=first + steps / gcd(steps, lap_steps)
                }
            };
            for lap in laps {
                let time = |cells: i128| {
                    ((cells + lap * lap_cells) * generations).div_euclid(steps * step_cells)
                };
                let (start, end) = (time(arrival).max(0), time(departure).min(self.earliest - 1));
                if start > end {
                    break;
                }
                // Going back whole periods of both objects leaves small numbers.
                let periods = start / generations;
                let gone = periods * steps - lap * images.lap_steps;
                let offset = [0, 1].map(|axis| ([x, y][axis] + gone * direction[axis]) as i64);
                let base = periods * generations;
                let times = [start, end].map(|time| (time - base) as i64);
                if let Some(time) = self.first_touch(ship, offset, other, times)? {
                    self.earliest = base + i128::from(time);
                }
            }
        }
        Ok(())
    }

    /// The first generation from `start` to `end`, counted from the epoch of the two objects, in
    /// which they share a neighbour when `ship` is moved by `offset`.
    fn first_touch(
        &mut self,
        ship: &PlacedObject,
        offset: Point,
        other: &PlacedObject,
        [start, end]: [i64; 2],
    ) -> Result<Option<i64>> {
        let ship = PlacedObject { origin: sum(ship.origin, offset), ..ship.clone() };
        let (epoch, distance) = (ship.epoch, self.stepper.contact_distance());
        let mut report = |work| self.stepper.report(work, self.control);
        report(WORK_PER_PASS)?;
        for time in
            ship.encounter(other, distance, epoch + start..=epoch + end).into_iter().flatten()
        {
            let [own, their]: [Vec<LiveCell>; 2] = [&ship, other].map(|one| one.at(time).collect());
            report((own.len() + their.len()) as u64 * WORK_PER_CELL / 4)?;
            let mut touches = false;
            for_each_near(&own, &their, distance, &mut report, |_, _| touches = true)?;
            if touches {
                return Ok(Some(time - epoch));
            }
        }
        Ok(None)
    }
}
