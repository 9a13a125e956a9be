//! Cutting a soup into *clusters*: groups of cells that have shared no neighbour for some time.

use super::super::catalogue::{Catalogue, Found};
use super::super::shape::{Shape, flood};
use super::changes::Change;
use super::plane::Plane;
use super::strips::{SIDE, Strips};
use crate::ash::cells::{LiveCell, Point, bounds_of};
use crate::budget::Lease;
use crate::geometry::SmallRect;
use crate::kernel::Encoding;
use crate::pattern::block::set_bits;
use crate::{Control, Result};

/// A cluster that has cells in these columns of 64 may go on beyond them.
const EDGE_COLUMNS: u64 = 0b11 | 0b11 << 62;

pub(super) struct Clusters {
    /// The cells at the start of the time.
    pub(super) first: Strips,
    /// The places that have been live since, of the clusters that are not yet taken.
    pub(super) envelope: Strips,
    /// It holds both of those.
    area: SmallRect,
    start_time: u64,
    /// Where the search for clusters has come to.
    next: Point,
    group: Vec<u64>,
    /// The cluster last taken, as a shape or, if it is too wide for that, as a list.
    shape: Shape,
    wide_cells: Option<Vec<LiveCell>>,
}

impl Clusters {
    pub(super) fn new(encoding: Encoding, lease: &mut Lease) -> Result<Self> {
        Ok(Self {
            first: Strips::new(encoding, lease)?,
            envelope: Strips::new(Encoding::digits(2), lease)?,
            area: SmallRect::EMPTY,
            start_time: 0,
            next: [0; 2],
            group: vec![0; SIDE],
            shape: Shape::new(encoding),
            wide_cells: None,
        })
    }

    /// Begins the time. The plane must then add each step to the envelope, and be [`followed`].
    ///
    /// [`followed`]: Self::follow
    pub(super) fn start(&mut self, plane: &mut Plane) {
        self.first.clear(self.area);
        self.envelope.clear(self.area);
        let bounds = plane.cells.bounds(plane.extent);
        self.first.copy_from(&plane.cells, bounds);
        (self.area, self.start_time) = (bounds, plane.time);
        // Cells that no longer change are computed once, for their other phase.
        plane.changes.extend((bounds != SmallRect::EMPTY).then_some(Change::of(bounds)));
    }

    /// Allows for all that the plane's last step has added.
    pub(super) fn follow(&mut self, plane: &Plane) {
        self.area = self.area.union(plane.last_reach);
        self.next = [self.area.start[0] / 64 * 64, self.area.start[1]];
    }

    /// Takes the next cluster, and gives the bounds of its envelope.
    #[inline]
    pub(super) fn take(&mut self) -> Option<SmallRect> {
        let [mut x, mut y] = self.next;
        while x < self.area.end[0] {
            if let Some(seed) = self.envelope.first_in_strip([x, y], self.area.end[1]) {
                self.next = [x, seed[1]];
                return Some(self.take_at(seed));
            }
            (x, y) = (x + 64, self.area.start[1]);
        }
        None
    }

    #[inline]
    fn take_at(&mut self, [x, y]: Point) -> SmallRect {
        let (window, envelope) = (x - 30, &mut self.envelope);
        self.group[y as usize] = 1 << 30;
        let rows = flood::<2>(&mut self.group, y as usize, |y| envelope.row(0, [window, y as i64]));
        let columns = self.group[rows.clone()].iter().fold(0, |any, row| any | row);
        if columns & EDGE_COLUMNS != 0 {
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
        self.envelope.invert(0, seed, 1);
        let (mut places, mut visited) = (vec![LiveCell::live(seed[0], seed[1])], 0);
        while let Some(&LiveCell { x, y, .. }) = places.get(visited) {
            for y in y - 2..=y + 2 {
                let near = self.envelope.row(0, [x - 2, y]) & 0b11111;
                self.envelope.invert(0, [x - 2, y], near);
                places.extend(set_bits(near).map(|bit| LiveCell::live(x - 2 + i64::from(bit), y)));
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
                (catalogue.find_in_place(cells, |_| true, generations, control)?, [0; 2])
            }
        };
        Ok(known.map(|known| Found { known, corner, time: self.start_time }))
    }
}
