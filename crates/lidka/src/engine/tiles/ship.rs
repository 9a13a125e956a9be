//! Small spaceships: recognising one, and knowing where it will be.
//!
//! A ship fits in a block and comes back moved after [`PERIOD`] generations, as gliders and most
//! other natural ships do. Nothing about it is known in advance: it is stepped alone to find out.

use super::area::MAX_OFFSET;
use super::field::Field;
use crate::budget::Budget;
use crate::engine::Setup;
use crate::geometry::SmallRect;
use crate::pattern::block::{Block, dilated, live, shifted};
use crate::{Int, Result};
use std::sync::Arc;

pub(super) const PERIOD: u64 = 4;

/// Cells further apart than this have no neighbour in common.
const INTERACTION_CELLS: i64 = 2;

/// A skip moves a ship's 64-bit position at most this far, which is well beyond all loaded cells.
const MAX_POSITION: i64 = MAX_OFFSET + MAX_OFFSET / 2;

/// A rule with more kinds of ship than this has the rest stepped in the field.
const MAX_KINDS: usize = 256;

/// A few cells, as a block whose corner is that of their bounding box.
#[derive(Clone, Copy)]
pub(super) struct Cluster {
    pub(super) x: i64,
    pub(super) y: i64,
    pub(super) planes: Block,
}

impl Cluster {
    /// The cells that interact with the live one at (`x`, `y`), as far as a block holds them.
    /// `states` gives the block at any position.
    pub(super) fn around(states: impl Fn(i64, i64) -> Block, x: i64, y: i64) -> Self {
        let mut found = Self { x, y, planes: [1, 0, 0, 0, 0, 0, 0, 0] };
        // The first block may cut the cluster off, so a second is centred on what the first found.
        for _ in 0..2 {
            let area = found.area();
            let [x, y] = [0, 1].map(|axis| (area.start[axis] + area.end[axis] - 7) >> 1);
            let planes = states(x, y);
            let (mut cells, mut before) =
                (shifted(live(&found.planes), found.x - x, found.y - y), 0);
            while cells != before {
                (cells, before) = (dilated(dilated(cells)) & live(&planes), cells);
            }
            let [left, top] = SmallRect::of_block(0, 0, cells).start;
            let planes = planes.map(|plane| (plane & cells) >> (8 * top + left));
            found = Self { x: x + left, y: y + top, planes };
        }
        found
    }

    /// All the cells of `field`, if they fit.
    fn whole(field: &Field) -> Option<Self> {
        let bounds = field.bounds();
        let [x, y] = bounds.start;
        (bounds != SmallRect::EMPTY && SmallRect::square((x, y), 8).contains(bounds))
            .then(|| Self { x, y, planes: field.states(x, y) })
    }

    pub(super) fn area(&self) -> SmallRect {
        SmallRect::of_block(self.x, self.y, live(&self.planes))
    }
}

pub(super) struct ShipKind {
    /// One period, starting at (0, 0).
    phases: Vec<Cluster>,
    from_odd_generation: bool,
    /// Cells a period, along x and y.
    velocity: [i64; 2],
    /// A rectangle that holds every phase as it moves steadily, in units of `1 / PERIOD` cell.
    envelope: SmallRect,
}

/// The kinds of ship met so far, and a field in which to try others.
pub(super) struct ShipKinds {
    known: Vec<Arc<ShipKind>>,
    scratch: Field,
}

impl ShipKinds {
    pub(super) fn new(setup: &Setup) -> Result<Self> {
        // This field needs few tiles. If the budget refused them, no ship could ever be removed.
        let setup = Setup { budget: Budget::new(usize::MAX), ..setup.clone() };
        Ok(Self { known: Vec::new(), scratch: Field::new(&setup)? })
    }

    /// The ship that `cluster` is, if it is left alone from `generation` on.
    pub(super) fn identify(&mut self, cluster: &Cluster, generation: u64) -> Option<Ship> {
        let odd = generation % 2 == 1;
        let fits = |kind: &&Arc<ShipKind>| {
            let planes = &kind.phases[0].planes;
            planes[0] == cluster.planes[0]
                && *planes == cluster.planes
                && kind.from_odd_generation == odd
        };
        let kind = match self.known.iter().find(fits) {
            Some(kind) => kind.clone(),
            None if self.known.len() == MAX_KINDS => return None,
            None => {
                let kind = Arc::new(self.try_out(cluster.planes, odd)?);
                self.known.push(kind.clone());
                kind
            }
        };
        let start = [cluster.x, cluster.y];
        Some(Ship { kind, start, start_generation: generation, periods_beyond: Int::ZERO })
    }

    /// Steps the cells alone for one period, to see whether they are a ship.
    fn try_out(&mut self, planes: Block, from_odd_generation: bool) -> Option<ShipKind> {
        let mut after = |generations| {
            self.scratch.reset();
            self.scratch.generation = u64::from(from_odd_generation);
            self.scratch.add_block(8, 8, &planes).ok()?;
            self.scratch.run_to(self.scratch.generation + generations, u64::MAX).ok()?;
            let cluster = Cluster::whole(&self.scratch)?;
            Some(Cluster { x: cluster.x - 8, y: cluster.y - 8, ..cluster })
        };
        let last =
            after(PERIOD).filter(|last| last.planes == planes && (last.x, last.y) != (0, 0))?;
        let velocity = [last.x, last.y];
        let phases = (0..PERIOD).map(after).collect::<Option<Vec<_>>>()?;
        let followed = phases.iter().zip(0..).map(|(phase, generations)| {
            phase.area().scaled(PERIOD as i64).moved(velocity.map(|cells| -cells * generations))
        });
        let envelope = followed.fold(SmallRect::EMPTY, SmallRect::union);
        Some(ShipKind { phases, from_odd_generation, velocity, envelope })
    }
}

/// A ship, and all that decides where it is.
pub(super) struct Ship {
    kind: Arc<ShipKind>,
    /// Its position at `start_generation`, moved on by any periods that it has skipped.
    start: [i64; 2],
    start_generation: u64,
    /// Skipped periods that would take `start` past [`MAX_POSITION`]. Only [`offset`](Self::offset)
    /// counts them. Even without them, the ship is too far out for anything in the field to reach.
    periods_beyond: Int,
}

impl Ship {
    /// Flies on for periods that the field does not count.
    pub(super) fn skip(&mut self, periods: &Int) {
        let room_along = |(start, speed): (i64, i64)| {
            (MAX_POSITION - start * speed.signum()).checked_div(speed.abs())
        };
        let room = self.start.into_iter().zip(self.kind.velocity).filter_map(room_along).min();
        // Rounding gives ships that fly together the same offset, so that they share one group.
        let room = room.unwrap_or(0) >> 50 << 50;
        let near = periods.to_i64().map_or(room, |periods| periods.min(room));
        self.start = [0, 1].map(|axis| self.start[axis] + self.kind.velocity[axis] * near);
        self.periods_beyond += periods - near;
    }

    /// How far it is from where [`cells`](Self::cells) shows it, if it has left the field's range.
    pub(super) fn offset(&self) -> Option<[Int; 2]> {
        let periods = Some(&self.periods_beyond).filter(|periods| !periods.is_zero())?;
        Some(self.kind.velocity.map(|cells| periods * cells))
    }

    pub(super) fn cells(&self, generation: u64) -> Cluster {
        let age = generation - self.start_generation;
        let phase = self.kind.phases[(age % PERIOD) as usize];
        let [x, y] =
            [0, 1].map(|axis| self.start[axis] + self.kind.velocity[axis] * (age / PERIOD) as i64);
        Cluster { x: x + phase.x, y: y + phase.y, ..phase }
    }

    /// Whether `area` meets the block that [`cells`](Self::cells) gives.
    #[inline]
    pub(super) fn block_meets(&self, area: SmallRect, generation: u64) -> bool {
        let Cluster { x, y, .. } = self.cells(generation);
        area.meets(SmallRect::square((x, y), 8))
    }

    /// Puts its cells into the field, or changes no cell if memory runs out.
    pub(super) fn add_to(&self, field: &mut Field) -> Result<()> {
        let Cluster { x, y, planes } = self.cells(field.generation);
        field.prepare_block(x, y, &planes)?;
        field.add_block(x, y, &planes)
    }

    /// Its number of cells, by the generation's remainder after whole periods.
    pub(super) fn populations(&self) -> impl Iterator<Item = u64> {
        let first = self.start_generation.next_multiple_of(PERIOD);
        (first..first + PERIOD)
            .map(|generation| live(&self.cells(generation).planes).count_ones().into())
    }

    /// Where the ship is heading from `generation` on.
    pub(super) fn trajectory(&self, generation: u64) -> Trajectory {
        let (age, velocity) = ((generation - self.start_generation) as i64, self.kind.velocity);
        let position = [0, 1].map(|axis| self.start[axis] * PERIOD as i64 + velocity[axis] * age);
        Trajectory { envelope: self.kind.envelope.moved(position), velocity }
    }
}

/// A rectangle that moves steadily and always holds a ship, in units of `1 / PERIOD` cell.
#[derive(Clone, Copy)]
pub(super) struct Trajectory {
    pub(super) envelope: SmallRect,
    /// For each generation.
    pub(super) velocity: [i64; 2],
}

impl Trajectory {
    /// Something that stays in `area`.
    pub(super) fn at_rest(area: SmallRect) -> Self {
        Self { envelope: area.scaled(PERIOD as i64), velocity: [0; 2] }
    }

    /// Grows to hold `other` too, if that has the same velocity. Says whether it did.
    pub(super) fn absorb(&mut self, other: &Self) -> bool {
        let is_alike = self.velocity == other.velocity;
        if is_alike {
            self.envelope = self.envelope.union(other.envelope);
        }
        is_alike
    }

    /// The cell at the envelope's north-west corner.
    pub(super) fn corner(&self) -> [i64; 2] {
        self.envelope.start.map(|edge| edge.div_euclid(PERIOD as i64))
    }

    /// Whole cells that hold the envelope.
    pub(super) fn area(&self) -> SmallRect {
        let end = self.envelope.end.map(|edge| edge.div_euclid(PERIOD as i64) + 1);
        SmallRect { start: self.corner(), end }
    }

    /// Nothing that starts this far east or south of the envelope's start interacts with the ship.
    pub(super) fn range(&self) -> i64 {
        let side = |axis: usize| self.envelope.end[axis] - self.envelope.start[axis];
        side(0).max(side(1)) + INTERACTION_CELLS * PERIOD as i64
    }

    /// The number of cells by which the two will always be too far apart to interact. It is
    /// negative if they may meet.
    #[inline]
    pub(super) fn clearance(&self, other: &Self) -> i64 {
        let ahead = |first: &Self, second: &Self, axis: usize| {
            let gap = first.envelope.start[axis] - second.envelope.end[axis];
            if first.velocity[axis] >= second.velocity[axis] { gap } else { -1 }
        };
        let along = |axis| ahead(self, other, axis).max(ahead(other, self, axis));
        along(0).max(along(1)).div_euclid(PERIOD as i64) - INTERACTION_CELLS
    }
}
