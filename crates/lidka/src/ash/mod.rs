//! Ash: the proof that a pattern has settled for good.
//!
//! The cells are partitioned into objects, each of which repeats when it runs alone. Objects of
//! equal velocity must have envelopes that share no neighbour, and then they never interact.
//! Objects of different velocities are close only for a bounded time, and each generation of that
//! time is stepped and compared. So the pattern is the union of its objects for ever.

pub(crate) mod cells;
pub(crate) mod object;
pub(crate) mod orientation;
pub(crate) mod stepper;

use crate::geometry::SmallRect;
use crate::{Control, Result};
use cells::{DisjointSets, LiveCell, Point};
use cells::{for_each_near, in_row_order, moved, shift_between, sum};
use object::{Object, ObjectCache};
use std::ops::RangeInclusive;
use std::sync::Arc;
use stepper::{ListStepper, WORK_PER_CELL};

/// Periods up to this are tried first, before the costlier grouping of cells over time.
const SHORT_PERIOD: u64 = 8;
/// Later than any meeting of objects whose coordinates fit.
const END_OF_TIME: i64 = 1 << 60;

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

/// Objects that never disturb each other from generation `time` on. Under a B0 rule with a blinking
/// background, the pattern stands at an even generation at `time`.
pub(crate) struct Ash {
    pub(crate) objects: Vec<PlacedObject>,
    pub(crate) time: i64,
}

/// How an attempt to prove that a pattern has settled ended.
pub(crate) enum Settling {
    Settled(Ash),
    /// All objects repeat, but some disturb each other by this generation.
    Collides(i64),
    /// Some cells do not repeat within the longest period tried.
    NotPeriodic,
}

impl Ash {
    /// Tries to partition `cells`, which stand at `time`, into objects with periods up to
    /// `max_period`.
    pub(crate) fn prove(
        cache: &mut ObjectCache,
        cells: &[LiveCell],
        time: i64,
        max_period: u64,
        control: &mut Control,
    ) -> Result<Settling> {
        cache.stepper.time.set(time);
        let distance = cache.stepper.contact_distance();
        let report = |work| cache.stepper.report(work, control);
        let pieces = DisjointSets::by_distance(cells, distance, report)?
            .gather(cells.iter().copied().enumerate());
        let mut objects = place(cache, pieces, time, max_period.min(SHORT_PERIOD), control)?;
        if objects.is_none() {
            let pieces = pieces_over_time(&cache.stepper, cells, max_period, control)?;
            objects = place(cache, pieces, time, max_period, control)?;
        }
        let Some(objects) = objects else {
            return Ok(Settling::NotPeriodic);
        };
        let ash = Self { objects, time };
        Ok(match ash.last_disturbance(&cache.stepper, time..=END_OF_TIME, control)? {
            Some(time) => Settling::Collides(time),
            None => Settling::Settled(ash),
        })
    }

    /// The cells of all objects in any generation, as if they had always been there.
    pub(crate) fn at(&self, time: i64) -> Vec<LiveCell> {
        in_row_order(self.objects.iter().flat_map(|placed| placed.at(time)))
    }

    /// The last of `times` from which the objects, put together, do not step as they do apart.
    pub(crate) fn last_disturbance(
        &self,
        stepper: &ListStepper,
        times: RangeInclusive<i64>,
        control: &mut Control,
    ) -> Result<Option<i64>> {
        let velocities = self.objects.iter().map(|placed| placed.object.motion.velocity());
        let mut order: Vec<(_, usize)> = velocities.zip(0..).collect();
        order.sort_unstable();
        let mut encounters = Vec::new();
        let mut seen = 0;
        for alike in order.chunk_by(|a, b| a.0 == b.0) {
            for &(_, a) in alike {
                for &(_, b) in &order[..seen] {
                    let (distance, other) = (stepper.contact_distance(), &self.objects[b]);
                    let close = self.objects[a].encounter(other, distance, times.clone());
                    encounters.extend(close.map(|close| (*close.end(), *close.start(), [a, b])));
                }
                stepper.report(seen as u64 * 10, control)?;
            }
            seen += alike.len();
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

/// Finds each piece's object, and joins touching pieces of equal velocity until none are left.
/// Gives `None` if a piece does not repeat.
fn place(
    cache: &mut ObjectCache,
    mut pieces: Vec<Vec<LiveCell>>,
    epoch: i64,
    max_period: u64,
    control: &mut Control,
) -> Result<Option<Vec<PlacedObject>>> {
    loop {
        let mut objects = Vec::with_capacity(pieces.len());
        let mut envelopes = Vec::new();
        for (index, piece) in pieces.iter().enumerate() {
            let found = cache.find(piece, max_period, control)?;
            cache.stepper.report(piece.len() as u64 * WORK_PER_CELL, control)?;
            let Some((object, origin)) = found else { return Ok(None) };
            let velocity = object.motion.velocity();
            envelopes.extend(moved(&object.envelope, origin).map(|cell| (velocity, cell, index)));
            objects.push(PlacedObject { object, origin, epoch });
        }
        envelopes.sort_unstable();
        let mut groups = DisjointSets::new(pieces.len());
        let mut has_joined = false;
        for alike in envelopes.chunk_by(|a, b| a.0 == b.0) {
            let cells: Vec<LiveCell> = alike.iter().map(|entry| entry.1).collect();
            let report = |work| cache.stepper.report(work, control);
            let mut touching =
                DisjointSets::by_distance(&cells, cache.stepper.contact_distance(), report)?;
            for (index, entry) in alike.iter().enumerate() {
                has_joined |= groups.join(entry.2, alike[touching.root(index)].2);
            }
        }
        if !has_joined {
            return Ok(Some(objects));
        }
        let members =
            pieces.iter().enumerate().flat_map(|(i, piece)| piece.iter().map(move |&c| (i, c)));
        pieces = groups.gather(members);
        pieces.iter_mut().for_each(|piece| piece.sort_unstable());
    }
}

/// Groups the cells whose descendants interact in the next `generations`. This finds objects that
/// have distant parts in some phase, as a pentadecathlon or a shuttle does.
fn pieces_over_time(
    stepper: &ListStepper,
    cells: &[LiveCell],
    generations: u64,
    control: &mut Control,
) -> Result<Vec<Vec<LiveCell>>> {
    let mut groups = DisjointSets::new(cells.len());
    let mut now = cells.to_vec();
    // For each cell of the present, a cell of the start from which it descends.
    let mut ancestors: Vec<usize> = (0..cells.len()).collect();
    let mut report = |work| stepper.report(work, control);
    for time in 0..generations {
        for_each_near(&now, &now, stepper.contact_distance(), &mut report, |a, b| {
            if ancestors[a] != ancestors[b] {
                groups.join(ancestors[a], ancestors[b]);
            }
        })?;
        let next = stepper.step(&now, time % 2 == 1);
        let mut next_ancestors = vec![0; next.len()];
        for_each_near(&next, &now, stepper.reach(), &mut report, |child, parent| {
            next_ancestors[child] = ancestors[parent];
        })?;
        (now, ancestors) = (next, next_ancestors);
    }
    // If the whole has come back, a cell belongs with whatever has taken its place. That links a
    // gun to its eater, however many periods the gliders take from one to the other.
    if shift_between(cells, &now).is_some() {
        for (index, &ancestor) in ancestors.iter().enumerate() {
            groups.join(index, ancestor);
        }
    }
    Ok(groups.gather(cells.iter().copied().enumerate()))
}
