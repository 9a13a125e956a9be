//! The sparse engine, whose cost follows the activity on the plane and not its extent.
//!
//! The plane is cut into square tiles, and only those near live cells exist. There are two
//! staggered grids of tiles, the *phases*, one a little to the south-east of the other. A step goes
//! from one phase to the other, so a tile depends on four tiles instead of nine. A tile that comes
//! out as it was two steps ago wakes no other, so still lifes and short periods sleep.
//!
//! - [`field`] steps its [`work_list`], a [`batch`] of tiles at a time. [`neighbours`] links them.
//! - [`kind`] hides the two kinds of cell, [`bits`] (stepped by [`bit_step`]) and [`bytes`].
//! - [`escaped_ships`] takes each escaping [`ship`] out of the field.
//! - [`streams`] takes out those that fly a long way inside the pattern.
//! - [`threads`] steps a busy field on several threads.

mod area;
mod batch;
mod bit_step;
mod bits;
mod blocks;
mod bytes;
mod escaped_ships;
mod field;
mod index;
mod kind;
mod load;
mod neighbours;
mod ship;
mod streams;
#[cfg(test)]
mod tests;
mod threads;
mod window_layout;
mod work_list;

pub(crate) use streams::is_mostly_streams;

use super::{Engine, Setup};
use crate::budget::Budget;
use crate::geometry::SmallRect;
use crate::pattern::block::{Block, live};
use crate::pattern::{BlockBuilder, Operation, Raster};
use crate::{Control, Int, Pattern, Rect, Result};
use escaped_ships::EscapedShips;
use field::{Field, WORK_BETWEEN_REPORTS};
use ship::{Cluster, PERIOD};
use streams::Streams;
use threads::Threads;

/// The most generations that the field is asked for at once, which keeps its counter small. It is a
/// multiple of every period that a sleeping tile can have.
const MAX_RUN_GENERATIONS: u64 = 24 << 12;

/// Streams cannot be skipped. So on a longer run their ships go back to a field that is otherwise
/// asleep, where they may turn out to have escaped.
const MOST_STREAM_GENERATION_BITS: u64 = 32;

pub(crate) struct Tiles {
    field: Field,
    escaped: EscapedShips,
    streams: Streams,
    threads: Threads,
    /// The position of the field's (0, 0).
    origin: [Int; 2],
    /// The pattern's generation less the field's. It is even, so that the two have the same parity.
    generation_offset: Int,
    budget: Budget,
}

impl Tiles {
    /// Fails if the pattern is too large for the memory limit, or too spread out.
    pub(crate) fn new(pattern: &Pattern, generation: &Int, setup: &Setup) -> Result<Self> {
        let mut field = Field::new(setup)?;
        field.generation = u64::from(generation.is_odd());
        let bounds = pattern.bounds().unwrap_or_else(|| Rect::new(0, 0, 0, 0));
        // With this origin the pattern's rows of bytes, or its blocks, need no shifting.
        let origin = match pattern.as_bitmap() {
            // Triangles need an origin whose coordinates have an even sum.
            _ if setup.plan.is_triangular() => [bounds.x(), bounds.y()].map(|it| (it >> 3) << 3),
            Some((_, x, y)) => [x.clone(), y.clone()],
            None => [(bounds.x() >> 3) << 3, (((bounds.y() - 1) >> 3) << 3) + 1],
        };
        SmallRect::of_region(&bounds, &origin).check_range()?;
        Ok(Self {
            streams: Streams::load(pattern, &origin, &mut field, setup)?,
            escaped: EscapedShips::new(setup, &field),
            threads: Threads::new(setup.threads),
            origin,
            generation_offset: generation - field.generation,
            budget: setup.budget.clone(),
            field,
        })
    }

    /// Runs up to `generations`, or until a report is due, or for a little more than `allowance`.
    fn run(&mut self, generations: u64, allowance: u64) -> Result<()> {
        let generations =
            generations.min(self.streams.update_if_due(&mut self.field, &self.escaped.removed)?);
        let (safe_generations, work_until_scan) =
            self.escaped.update_if_due(&mut self.field, self.streams.area())?;
        let generation = self.field.generation + generations.min(safe_generations);
        if !self.threads.run(&mut self.field, generation, allowance)? {
            self.field
                .run_to(generation, allowance.min(work_until_scan).min(WORK_BETWEEN_REPORTS))?;
        }
        Ok(())
    }

    /// Skips most of `generations` if nothing is left but sleeping tiles and escaped ships.
    fn skip(&mut self, generations: &Int) -> Result<()> {
        if self.field.is_asleep() && generations.bits() > MOST_STREAM_GENERATION_BITS {
            self.streams.is_suspended = true;
            self.streams.put_all_back(&mut self.field)?;
        }
        if self.field.is_asleep() && self.escaped.is_safe_for_ever() && self.streams.is_empty() {
            let jump =
                generations.div_mod_floor(&MAX_RUN_GENERATIONS.into()).0 * MAX_RUN_GENERATIONS;
            self.escaped.skip(&(&jump >> PERIOD.ilog2()));
            self.generation_offset += jump;
        }
        Ok(())
    }

    /// The removed ships, in groups that each have an origin from which `i64` offsets reach them.
    /// The first group has the field's origin, and is the only one unless ships have left its
    /// range. Ships outside `region` may be left out.
    fn ship_groups(&self, region: Option<&Rect>) -> Vec<([Int; 2], Vec<Cluster>)> {
        let area = region.map_or(SmallRect::ALL, |it| SmallRect::of_region(it, &self.origin));
        let now = self.field.generation;
        // Streams can hold many thousands of ships, and never leave the field's range.
        let streamed = self.streams.ships().filter(|ship| ship.block_meets(area, now));
        let mut groups = vec![(None, Vec::new())];
        for ship in self.escaped.removed.iter().chain(streamed) {
            let (offset, cells) = (ship.offset(), ship.cells(now));
            match groups.iter_mut().find(|group| group.0 == offset) {
                Some((_, ships)) => ships.push(cells),
                None => groups.push((offset, vec![cells])),
            }
        }
        let origin = |offset: [Int; 2]| [0, 1].map(|axis| &self.origin[axis] + &offset[axis]);
        groups.into_iter().map(|(by, ships)| (origin(by.unwrap_or_default()), ships)).collect()
    }

    /// Visits at least those blocks of `ships`, and of the field if asked, that meet `area`.
    fn for_each_block(
        &self,
        area: SmallRect,
        with_field: bool,
        ships: &[Cluster],
        mut visit: impl FnMut(i64, i64, &[u64]) -> Result<()>,
    ) -> Result<()> {
        if with_field {
            for (id, _) in self.field.tiles_in(area) {
                let mut outcome = Ok(());
                self.field.for_each_block_of(id, |x, y, planes| {
                    if outcome.is_ok() {
                        outcome = visit(x, y, planes);
                    }
                });
                outcome?;
            }
        }
        ships
            .iter()
            .try_for_each(|ship| visit(ship.x, ship.y, &ship.planes[..self.field.kind.planes]))
    }
}

impl Engine for Tiles {
    fn advance_to(&mut self, generation: &Int, control: &mut Control) -> Result<()> {
        loop {
            let mut remaining = generation - self.generation();
            self.streams.is_suspended &= remaining.bits() > MOST_STREAM_GENERATION_BITS;
            if remaining.saturating_u64() >= MAX_RUN_GENERATIONS {
                self.skip(&remaining)?;
                remaining = generation - self.generation();
            }
            let end = self.field.generation + remaining.saturating_u64().min(MAX_RUN_GENERATIONS);
            if self.field.generation == end {
                return Ok(());
            }
            while self.field.generation < end {
                let work_before = self.field.work;
                self.run(end - self.field.generation, control.work_left())?;
                control
                    .spend(self.field.work.wrapping_sub(work_before) + 50, || self.generation())?;
            }
        }
    }

    fn generation(&self) -> Int {
        &self.generation_offset + self.field.generation
    }

    fn has_streams(&self) -> bool {
        !self.streams.is_empty()
    }

    fn population(&self) -> Int {
        let now = self.field.generation;
        Int::from(
            self.field.population() + self.escaped.population(now) + self.streams.population(now),
        )
    }

    fn bounds(&self) -> Option<Rect> {
        let ship_groups = self.ship_groups(None).into_iter().filter_map(|(origin, ships)| {
            let field = if origin == self.origin { self.field.bounds() } else { SmallRect::EMPTY };
            let area = ships.iter().fold(field, |area, ship| area.union(ship.area()));
            (area != SmallRect::EMPTY).then(|| area.to_rect(&origin))
        });
        ship_groups.reduce(|first, second| first.union(&second))
    }

    fn copy(&self, region: Option<&Rect>) -> Result<Pattern> {
        let mut copy = Pattern::default();
        for (origin, ships) in self.ship_groups(region) {
            let area =
                region.map_or(SmallRect::ALL, |region| SmallRect::of_region(region, &origin));
            let mut builder = BlockBuilder::new(origin[0].clone(), origin[1].clone(), &self.budget);
            self.for_each_block(area, origin == self.origin, &ships, |x, y, planes| {
                let (mask, mut inside) = (area.mask(x, y), Block::default());
                inside.iter_mut().zip(planes).for_each(|(inside, plane)| *inside = plane & mask);
                if live(&inside) == 0 {
                    return Ok(());
                }
                builder.add_block(x, y, &inside[..planes.len()])
            })?;
            copy = copy.combine(&builder.finish()?, Operation::Union, &self.budget)?;
        }
        Ok(copy)
    }

    /// An empty pattern needs memory only to put ships back. Within one generation of another paste
    /// in the same region there are none to put back, so clearing it then cannot fail.
    fn paste(&mut self, region: &Rect, pattern: &Pattern) -> Result<()> {
        let pattern = pattern.inside(region, &self.budget)?;
        if let Some(bounds) = pattern.bounds() {
            SmallRect::of_region(&bounds, &self.origin).check_range()?;
        }
        self.field.check_size(&pattern)?;
        self.escaped.put_all_back(&mut self.field)?;
        let area = SmallRect::of_region(region, &self.origin);
        self.streams.prepare_edit(area, &mut self.field)?;
        // Making every tile first means that no cell has changed if memory runs out.
        let (field, [x, y]) = (&mut self.field, &self.origin);
        pattern.for_each_block(x, y, |x, y, planes| field.prepare_block(x, y, planes))?;
        field.erase_area(area);
        pattern.for_each_block(x, y, |x, y, planes| field.add_block(x, y, planes))
    }

    fn draw(&self, raster: &mut Raster) -> Result<()> {
        for (origin, ships) in self.ship_groups(Some(&raster.region())) {
            raster.set_origin(&origin[0], &origin[1]);
            let area = SmallRect::of_region(&raster.region(), &origin);
            self.for_each_block(area, origin == self.origin, &ships, |x, y, planes| {
                raster.add_block(x, y, planes);
                Ok(())
            })?;
        }
        Ok(())
    }
}
