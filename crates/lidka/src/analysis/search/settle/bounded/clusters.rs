//! Cutting a soup into *clusters*: groups of cells that have shared no neighbour for some time.

use super::super::catalogue::{Catalogue, Found};
use super::super::shape::{Shape, flood};
use super::changes::Change;
use super::plane::{Plane, Stepped};
use super::strips::{SIDE, Strips};
use crate::ash::cells::{LiveCell, Point, at_origin, bounds_of};
use crate::budget::Lease;
use crate::geometry::SmallRect;
use crate::kernel::Encoding;
use crate::pattern::block::{low_bits, set_bits};
use crate::{Control, Result};

pub(super) struct Clusters {
    /// The cells at the start of the time.
    pub(super) first: Strips,
    /// The places that have been live since, of the clusters that are not yet taken.
    envelope: Strips,
    /// It holds both of those.
    area: SmallRect,
    start_time: u64,
    /// Cells that are further apart than this share no neighbour.
    contact_distance: usize,
    /// Where the search for clusters has come to.
    next: Point,
    group: Vec<u64>,
    /// The cluster last taken, as a shape or, if it is too wide for that, as a list.
    shape: Shape,
    wide_cells: Option<Vec<LiveCell>>,
}

impl Clusters {
    pub(super) fn new(encoding: Encoding, rule_reach: usize, lease: &mut Lease) -> Result<Self> {
        Ok(Self {
            first: Strips::new(encoding, lease)?,
            envelope: Strips::new(Encoding::digits(2), lease)?,
            area: SmallRect::EMPTY,
            start_time: 0,
            contact_distance: 2 * rule_reach,
            next: [0; 2],
            group: vec![0; SIDE],
            shape: Shape::new(encoding),
            wide_cells: None,
        })
    }

    /// Begins the time, in which the plane must make its steps through [`step`](Self::step).
    pub(super) fn start(&mut self, plane: &mut Plane) {
        self.first.clear(self.area);
        self.envelope.clear(self.area);
        let bounds = plane.cells.bounds(plane.extent);
        self.first.copy_from(&plane.cells, bounds);
        (self.area, self.start_time) = (bounds, plane.time);
        // Cells that no longer change are computed once, for their other phase.
        plane.changes.extend((bounds != SmallRect::EMPTY).then_some(Change::of(bounds)));
    }

    /// Steps the plane, and adds to the envelope.
    pub(super) fn step(
        &mut self,
        plane: &mut Plane,
        max_generations: u64,
        control: &mut Control,
    ) -> Result<Stepped> {
        let stepped = plane.step(max_generations, Some(&mut self.envelope), control)?;
        // Even after a step that ends the proof, the next proof has to clear all of it.
        self.area = self.area.union(plane.last_reach);
        self.next = [self.area.start[0] / 64 * 64, self.area.start[1]];
        Ok(stepped)
    }

    /// Takes the next cluster, and gives the bounds of its envelope.
    #[inline]
    pub(super) fn take(&mut self) -> Option<SmallRect> {
        let [mut x, mut y] = self.next;
        while x < self.area.end[0] {
            if let Some(seed) = self.envelope.first_in_strip([x, y], self.area.end[1]) {
                self.next = [x, seed[1]];
                // With the usual distance as a constant, the loops over it are unrolled.
                return Some(match self.contact_distance {
                    2 => self.take_at(seed, 2),
                    distance => self.take_at(seed, distance),
                });
            }
            (x, y) = (x + 64, self.area.start[1]);
        }
        None
    }

    #[inline(always)]
    fn take_at(&mut self, [x, y]: Point, distance: usize) -> SmallRect {
        let (window, envelope) = (x - 30, &mut self.envelope);
        self.group[y as usize] = 1 << 30;
        let rows =
            flood(&mut self.group, y as usize, distance, |y| envelope.row(0, [window, y as i64]));
        let columns = self.group[rows.clone()].iter().fold(0, |any, row| any | row);
        // So near to the edge of the window, it may go on beyond.
        if columns.trailing_zeros().min(columns.leading_zeros()) < distance as u32 {
            self.group[rows].fill(0);
            return self.take_wide([x, y]);
        }
        let (skipped, [top, bottom]) =
            (columns.trailing_zeros(), [rows.start, rows.end].map(|y| y as i64));
        self.shape.words.clear();
        self.wide_cells = None;
        for (y, row) in (top..).zip(&mut self.group[rows]) {
            let row = std::mem::take(row);
            envelope.invert(0, [window, y], row);
            self.shape.add_row(row >> skipped, |plane| {
                (self.first.row(plane, [window, y]) & row) >> skipped
            });
        }
        SmallRect {
            start: [window + i64::from(skipped), top],
            end: [window + i64::from(columns.ilog2()) + 1, bottom],
        }
    }

    #[cold]
    fn take_wide(&mut self, seed: Point) -> SmallRect {
        let distance = self.contact_distance as i64;
        self.envelope.invert(0, seed, 1);
        let (mut places, mut visited) = (vec![LiveCell::live(seed[0], seed[1])], 0);
        while let Some(&LiveCell { x, y, .. }) = places.get(visited) {
            let left = x - distance;
            for y in y - distance..=y + distance {
                let near = self.envelope.row(0, [left, y]) & low_bits(2 * distance as usize + 1);
                self.envelope.invert(0, [left, y], near);
                places.extend(set_bits(near).map(|bit| LiveCell::live(left + i64::from(bit), y)));
            }
            visited += 1;
        }
        places.sort_unstable();
        let bounds = bounds_of(&places);
        let mut cells = self.first.cells(bounds);
        cells.retain(|cell| places.binary_search(&LiveCell::live(cell.x, cell.y)).is_ok());
        self.wide_cells = Some(cells);
        bounds
    }

    /// The first cells of the cluster last taken, which has these bounds.
    pub(super) fn cells(&self, bounds: SmallRect) -> Vec<LiveCell> {
        let narrow = || self.shape.cells().iter().map(|cell| cell.moved(bounds.start)).collect();
        self.wide_cells.clone().unwrap_or_else(narrow)
    }

    /// What that cluster is, if it has come back within the time, which is this long.
    #[inline]
    pub(super) fn look_up(
        &mut self,
        bounds: SmallRect,
        generations: u64,
        catalogue: &mut Catalogue,
        control: &mut Control,
    ) -> Result<Option<Found>> {
        let (known, corner) = match self.wide_cells.take() {
            None => (catalogue.find(&self.shape, generations, control)?, bounds.start),
            Some(cells) => {
                let (cells, corner) = at_origin(&cells);
                (catalogue.find_wide(cells, generations, control)?, corner)
            }
        };
        Ok(known.map(|known| Found { known, corner, time: self.start_time }))
    }
}
