//! Reading and editing a field, by blocks of 8×8 cells.

use super::field::Field;
use super::index::TilePlace;
use super::neighbours::{Change, change_at};
use crate::Result;
use crate::geometry::SmallRect;
use crate::pattern::block::{Block, live, shifted};

/// One of a tile's blocks.
#[derive(Clone, Copy)]
struct Slot {
    place: TilePlace,
    column: usize,
    row: usize,
}

impl Field {
    /// The position of a tile's top-left cell.
    #[inline]
    pub(super) fn corner(&self, (column, row): TilePlace) -> (i64, i64) {
        let (side, stagger) = (self.kind.side as i64, (self.phase * self.kind.stagger) as i64);
        (column * side + stagger, row * side + stagger)
    }

    /// The tile that holds a coordinate, and the offset in it.
    #[inline]
    pub(super) fn locate(&self, coordinate: i64) -> (i64, usize) {
        let cell = coordinate - (self.phase * self.kind.stagger) as i64;
        let tile = match self.kind.side {
            // Dividing by a constant is much faster.
            super::bits::SIDE => cell.div_euclid(super::bits::SIDE as i64),
            side => cell.div_euclid(side as i64),
        };
        (tile, (cell - tile * self.kind.side as i64) as usize)
    }

    /// The one to four slots under the block at (`x`, `y`), each with the block's offset from it.
    #[inline]
    fn slots(&self, x: i64, y: i64) -> impl Iterator<Item = (Slot, i64, i64)> + use<> {
        let blocks = self.kind.side / 8;
        let parts = |(tile, offset): (i64, usize)| {
            let (block, shift) = (offset / 8, offset as i64 % 8);
            let (next_tile, next) =
                if block + 1 == blocks { (tile + 1, 0) } else { (tile, block + 1) };
            ([(tile, block, shift), (next_tile, next, shift - 8)], 1 + usize::from(shift != 0))
        };
        let ((columns, width), (rows, height)) = (parts(self.locate(x)), parts(self.locate(y)));
        (0..width * height).map(move |part| {
            let (tile_column, column, east) = columns[part & (width - 1)];
            let (tile_row, row, south) = rows[part >> (width - 1)];
            (Slot { place: (tile_column, tile_row), column, row }, east, south)
        })
    }

    /// The change that an edit of `slot` makes, for the links of the other phase.
    #[inline]
    fn change_in(&self, slot: Slot) -> Change {
        let (side, border) = (self.kind.side, 2 * self.kind.stagger);
        let in_border = |block: usize| match self.phase {
            0 => 8 * block < border,
            _ => 8 * block + 8 > side - border,
        };
        change_at(1 - self.phase, in_border(slot.column), in_border(slot.row))
    }

    /// Wakes the tile at `place` and those that depend on `change` in it, adding any that are
    /// missing.
    #[inline]
    pub(super) fn wake_for_edit(&mut self, place: TilePlace, change: Change) -> Result<u32> {
        self.make_room(4)?;
        let id = match self.graph.find(place) {
            0 => self.graph.insert(place),
            id => id,
        };
        self.work_lists.iter_mut().for_each(|work_list| work_list.wake(id));
        let work_list = &mut self.work_lists[1 - self.phase];
        self.graph.extend(1 - self.phase, (id, change), |id| work_list.wake(id));
        Ok(id)
    }

    /// Makes the tiles that [`add_block`](Self::add_block) would, and changes no cell.
    pub(super) fn prepare_block(&mut self, x: i64, y: i64, planes: &[u64]) -> Result<()> {
        for (slot, east, south) in self.slots(x, y) {
            if shifted(live(planes), east, south) != 0 {
                self.wake_for_edit(slot.place, self.change_in(slot))?;
            }
        }
        self.make_room(4)
    }

    /// Gives states to cells that are in state 0. `planes` holds the states' binary digits.
    pub(super) fn add_block(&mut self, x: i64, y: i64, planes: &[u64]) -> Result<()> {
        let planes = &planes[..planes.len().min(self.kind.planes)];
        for (slot, east, south) in self.slots(x, y) {
            let mut part = Block::default();
            for (part, &plane) in part.iter_mut().zip(planes) {
                *part = shifted(plane, east, south);
            }
            let part = &part[..planes.len()];
            if live(part) != 0 {
                let id = self.wake_for_edit(slot.place, self.change_in(slot))? as usize;
                let lines = self.kind.tile_lines;
                let tile = &mut self.cells[self.phase][id * lines..][..lines];
                self.kind.add(tile, slot.column, slot.row, part);
            }
        }
        Ok(())
    }

    /// Puts `cells` of the block at (`x`, `y`) in state 0.
    pub(super) fn erase_block(&mut self, x: i64, y: i64, cells: u64) -> Result<()> {
        self.add_missing_tiles()?;
        for (slot, east, south) in self.slots(x, y) {
            self.erase_slot(self.graph.find(slot.place), slot, shifted(cells, east, south));
        }
        Ok(())
    }

    /// This needs no new tile: a missing one that depends on the cells is due to be added, awake.
    fn erase_slot(&mut self, id: u32, slot: Slot, cells: u64) {
        if self.kind.occupied(self.tile(self.phase, id), slot.column, slot.row) & cells == 0 {
            return;
        }
        let lines = self.kind.tile_lines;
        let tile = &mut self.cells[self.phase][id as usize * lines..][..lines];
        self.kind.erase(tile, slot.column, slot.row, cells);
        self.work_lists.iter_mut().for_each(|work_list| work_list.wake(id));
        for neighbour in self.graph.links[1 - self.phase][id as usize].neighbours {
            self.work_lists[1 - self.phase].wake(neighbour);
        }
    }

    /// The states of the block at (`x`, `y`).
    pub(super) fn states(&self, x: i64, y: i64) -> Block {
        let mut block = Block::default();
        for (slot, east, south) in self.slots(x, y) {
            let tile = self.tile(self.phase, self.graph.find(slot.place));
            let part = self.kind.read(tile, slot.column, slot.row);
            for (plane, part) in block.iter_mut().zip(part).take(self.kind.planes) {
                *plane |= shifted(part, -east, -south);
            }
        }
        block
    }

    /// The number of cells that are not in state 0.
    pub(super) fn population(&self) -> u64 {
        self.kind
            .population(&self.cells[self.phase][..self.graph.id_limit() * self.kind.tile_lines])
    }

    #[inline]
    pub(super) fn for_each_block_of(&self, id: u32, mut visit: impl FnMut(i64, i64, &[u64])) {
        if let Some(place) = self.graph.place(id) {
            let (x, y) = self.corner(place);
            self.kind.for_each_block(self.tile(self.phase, id), |column, row, planes| {
                visit(x + 8 * column as i64, y + 8 * row as i64, planes);
            });
        }
    }

    #[inline]
    pub(super) fn area_of(&self, place: TilePlace) -> SmallRect {
        SmallRect::square(self.corner(place), self.kind.side)
    }

    /// The tiles that meet `area`, found by place or among all tiles, whichever are fewer.
    pub(super) fn tiles_in(&self, area: SmallRect) -> Vec<(u32, TilePlace)> {
        let [columns, rows] = [0, 1]
            .map(|axis| self.locate(area.start[axis]).0..self.locate(area.end[axis] - 1).0 + 1);
        let places = (columns.end - columns.start).saturating_mul(rows.end - rows.start);
        if places > self.graph.id_limit() as i64 / 4 || places <= 0 {
            return self.graph.tiles().filter(|tile| area.meets(self.area_of(tile.1))).collect();
        }
        let places = rows.flat_map(|row| columns.clone().map(move |column| (column, row)));
        places.map(|place| (self.graph.find(place), place)).filter(|tile| tile.0 != 0).collect()
    }

    /// Puts every cell of `area` in state 0.
    pub(super) fn erase_area(&mut self, area: SmallRect) {
        let blocks = self.kind.side / 8;
        for (id, place) in self.tiles_in(area) {
            let (x, y) = self.corner(place);
            for (column, row) in (0..blocks * blocks).map(|block| (block % blocks, block / blocks))
            {
                let cells = area.mask(x + 8 * column as i64, y + 8 * row as i64);
                self.erase_slot(id, Slot { place, column, row }, cells);
            }
        }
    }

    pub(super) fn bounds(&self) -> SmallRect {
        let mut bounds = SmallRect::EMPTY;
        for (id, place) in self.graph.tiles() {
            if !bounds.contains(self.area_of(place)) {
                self.for_each_block_of(id, |x, y, planes| {
                    bounds = bounds.union(SmallRect::of_block(x, y, live(planes)));
                });
            }
        }
        bounds
    }
}
