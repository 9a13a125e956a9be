//! Ash: a pattern that is only still lifes, oscillators and spaceships.
//!
//! [`partition`] splits a list of [`cells`] into [`object`]s, each of which repeats when the
//! [`stepper`] runs it alone. Objects of equal velocity must have envelopes that share no
//! neighbour, and then they never interact. Objects of different velocities meet only if their
//! [`lanes`] do, and [`contact`] finds the first generation in which that happens, on any [`grid`].
//! Until then the pattern is the union of its objects.
//!
//! On the plane two objects are close only for a bounded time. [`Ash::prove`] steps and compares
//! each generation of that time, and so shows that the pattern is their union for ever.
//!
//! [`separate`] picks the objects out of a pattern that is not yet ash.

pub(crate) mod cells;
mod contact;
pub(crate) mod grid;
mod lanes;
pub(crate) mod object;
pub(crate) mod orientation;
mod partition;
mod rectangle;
pub(crate) mod separate;
pub(crate) mod stepper;

use crate::geometry::SmallRect;
use crate::{Control, Result};
use cells::{LiveCell, Motion, Point, in_row_order, moved, sum};
use grid::Grid;
use lanes::{RelativeVelocity, WORK_PER_PAIR, by_velocity};
use object::{Object, ObjectCache};
use std::ops::RangeInclusive;
use std::sync::Arc;
use stepper::ListStepper;

/// Later than any meeting of objects whose coordinates fit.
pub(crate) const END_OF_TIME: i64 = 1 << 60;

/// An object whose first phase has its origin at `origin` in generation `epoch`.
#[derive(Clone)]
pub(crate) struct PlacedObject {
    pub(crate) object: Arc<Object>,
    pub(crate) origin: Point,
    pub(crate) epoch: i64,
}

impl PlacedObject {
    pub(crate) fn at(&self, time: i64) -> impl Iterator<Item = LiveCell> {
        self.object.at(time - self.epoch).map(|cell| cell.moved(self.origin))
    }

    fn envelope(&self) -> impl Iterator<Item = LiveCell> {
        moved(&self.object.envelope, self.origin)
    }

    pub(crate) fn population_at(&self, time: i64) -> u64 {
        let phases = &self.object.phases;
        phases[(time - self.epoch).rem_euclid(phases.len() as i64) as usize].len() as u64
    }

    /// A rectangle that holds the object's cells in that generation.
    pub(crate) fn bounds_at(&self, time: i64) -> SmallRect {
        self.object.bounds.moved(sum(self.origin, self.object.motion.drift(time - self.epoch)))
    }

    /// The generations among `times` in which the two may be within `distance` of each other.
    pub(crate) fn encounter(
        &self,
        other: &Self,
        distance: i64,
        times: RangeInclusive<i64>,
    ) -> Option<RangeInclusive<i64>> {
        let (mut first, mut last) = (i128::from(*times.start()), i128::from(*times.end()));
        let [own, their] = [self, other].map(|placed| placed.object.bounds.moved(placed.origin));
        let [own_period, their_period] = [self, other].map(|p| i128::from(p.object.motion.period));
        // Lengths below are in units of 1/scale cell. Rounding the drifts costs one cell of slack.
        let scale = own_period * their_period;
        for axis in 0..2 {
            let own_speed = i128::from(self.object.motion.shift[axis]) * their_period;
            let their_speed = i128::from(other.object.motion.shift[axis]) * own_period;
            let lag = own_speed * i128::from(self.epoch) - their_speed * i128::from(other.epoch);
            let low = i128::from(their.start[axis] - own.end[axis] - distance) * scale + lag + 1;
            let high = i128::from(their.end[axis] - own.start[axis] + distance) * scale + lag - 1;
            let (speed, low, high) = match own_speed - their_speed {
                speed if speed < 0 => (-speed, -high, -low),
                speed => (speed, low, high),
            };
            if speed * last < low || speed * first > high {
                return None;
            }
            if speed != 0 {
                first = first.max((low + speed - 1).div_euclid(speed));
                last = last.min(high.div_euclid(speed));
            }
        }
        (first <= last).then_some(first as i64..=last as i64)
    }
}

/// The objects that a pattern consists of in generation `time`. Under a B0 rule with a blinking
/// background, the pattern stands at an even generation at `time`.
pub(crate) struct Ash {
    pub(crate) objects: Vec<PlacedObject>,
    pub(crate) time: i64,
}

/// How an attempt to prove that a pattern has settled ended.
pub(crate) enum Settling {
    Settled(Ash),
    /// All objects repeat, but some disturb each other by this generation.
    Collides(Ash, i64),
    /// Some cells do not repeat within the longest period tried.
    NotPeriodic,
}

impl Ash {
    /// Tries to show that `cells`, which stand on the plane at `time`, are objects with periods up
    /// to `max_period` that never disturb each other.
    pub(crate) fn prove(
        cache: &mut ObjectCache,
        cells: &[LiveCell],
        time: i64,
        max_period: u64,
        control: &mut Control,
    ) -> Result<Settling> {
        let Some(ash) = Self::partition(cache, &Grid::PLANE, cells, time, max_period, control)?
        else {
            return Ok(Settling::NotPeriodic);
        };
        Ok(match ash.last_disturbance(&cache.stepper, time..=END_OF_TIME, control)? {
            Some(time) => Settling::Collides(ash, time),
            None => Settling::Settled(ash),
        })
    }

    /// The number of cells of all objects in any generation, as if they had always been there.
    pub(crate) fn population_at(&self, time: i64) -> u64 {
        self.objects.iter().map(|placed| placed.population_at(time)).sum()
    }

    /// How the objects repeat as a whole on `grid`, if they all move alike and the numbers fit.
    pub(crate) fn common_motion(&self, grid: &Grid) -> Option<Motion> {
        let mut motions = self.objects.iter().map(|placed| grid.lap(placed.object.motion));
        let first = motions.next()??;
        motions.try_fold(first, |whole, motion| {
            let motion = motion?;
            let times = motion.period / num_integer::gcd(whole.period, motion.period);
            let [dx, dy] = whole.shift.map(|cells| cells.checked_mul(times.try_into().ok()?));
            let longer = Motion { period: whole.period.checked_mul(times)?, shift: [dx?, dy?] };
            (motion.velocity() == first.velocity()).then_some(longer)
        })
    }

    /// The memory that it holds, once no cache shares its objects.
    pub(crate) fn size_bytes(&self) -> usize {
        let share = |object: &Arc<Object>| object.size_bytes() / Arc::strong_count(object);
        self.objects.iter().map(|placed| size_of_val(placed) + share(&placed.object)).sum()
    }

    /// The last of `times` from which the objects, put together, do not step as they do apart.
    pub(crate) fn last_disturbance(
        &self,
        stepper: &ListStepper,
        times: RangeInclusive<i64>,
        control: &mut Control,
    ) -> Result<Option<i64>> {
        let (classes, distance) = (by_velocity(&self.objects), stepper.contact_distance());
        let mut encounters = Vec::new();
        for (index, these) in classes.iter().enumerate() {
            for those in &classes[..index] {
                let relative = RelativeVelocity::between(these[0].1, those[0].1);
                relative.for_each_pair([these, those], 0, self.time, distance, |a, b| {
                    let close = a.1.encounter(b.1, distance, times.clone());
                    encounters.extend(close.map(|at| (*at.end(), *at.start(), [a.0, b.0])));
                    stepper.report(WORK_PER_PAIR, control)
                })?;
                stepper.report((these.len() + those.len()) as u64 * WORK_PER_PAIR, control)?;
            }
        }
        encounters.sort_unstable();

        let mut current: Vec<(i64, i64, [usize; 2])> = Vec::new();
        let mut time = 0;
        loop {
            time -= 1;
            current.retain(|&(_, first, _)| first <= time);
            match encounters.last() {
                Some(&(last, ..)) if current.is_empty() => time = last,
                None if current.is_empty() => return Ok(None),
                _ => {}
            }
            current.extend(std::iter::from_fn(|| encounters.pop_if(|next| next.0 == time)));
            let mut involved: Vec<usize> =
                current.iter().flat_map(|encounter| encounter.2).collect();
            involved.sort_unstable();
            involved.dedup();
            let together = |time| {
                in_row_order(involved.iter().flat_map(|&index| self.objects[index].at(time)))
            };
            let now = together(time);
            let overlaps = now.windows(2).any(|two| (two[0].x, two[0].y) == (two[1].x, two[1].y));
            if overlaps || stepper.step(&now, (time - self.time) % 2 != 0) != together(time + 1) {
                return Ok(Some(time));
            }
            stepper.report(0, control)?;
        }
    }
}
