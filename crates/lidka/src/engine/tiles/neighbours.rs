//! Which tiles exist, where they are, and which are next to which.
//!
//! A tile is a `u32` id. Id 0 stands for every missing tile, and is always empty. Ids that have
//! been freed are empty too and linked to nothing, so stepping one does no harm.

use super::index::{TileIndex, TilePlace};
use crate::budget::Lease;
use crate::{Error, Result};

/// Where a tile has changed. The tile is divided into six rows and three columns of regions, and
/// each has bit `4 * row + column`. A neighbour's window takes in the outer column or two rows.
pub(super) type Change = u32;

/// By phase, the regions that the neighbours beside, above or below, and diagonally depend on.
pub(super) const BORDERS: [[Change; 3]; 2] =
    [[0x44_4444, 0x77_0000, 0x44_0000], [0x11_1111, 0x00_0077, 0x00_0011]];

/// A change in one region: inside or outside each border that faces the neighbours of `phase`.
#[inline]
pub(super) fn change_at(phase: usize, in_side_border: bool, in_end_border: bool) -> Change {
    let column = if in_side_border { [2, 0][phase] } else { 1 };
    let row = if in_end_border { [4, 0][phase] } else { 2 };
    1 << (4 * row + column)
}

/// The neighbours that a step from one phase reads, and then wakes: those to the east, south and
/// south-east from phase 0, and the opposite ones from phase 1.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub(super) struct Links {
    pub(super) neighbours: [u32; 3],
    /// The borders of the neighbours that are missing.
    pub(super) unlinked: Change,
}

impl Links {
    #[inline]
    fn new(phase: usize, neighbours: [u32; 3]) -> Self {
        let missing = |side: usize| if neighbours[side] == 0 { BORDERS[phase][side] } else { 0 };
        Self { neighbours, unlinked: missing(0) | missing(1) | missing(2) }
    }

    /// The borders overlap, so `unlinked` is made anew.
    #[inline(always)]
    fn set(&mut self, phase: usize, side: usize, id: u32) {
        let mut neighbours = self.neighbours;
        neighbours[side] = id;
        *self = Self::new(phase, neighbours);
    }
}

#[inline]
pub(super) fn neighbour((column, row): TilePlace, phase: usize, side: usize) -> TilePlace {
    let (across, down) = [(1, 0), (0, 1), (1, 1)][side];
    if phase == 0 { (column + across, row + down) } else { (column - across, row - down) }
}

pub(super) struct TileGraph {
    pub(super) links: [Vec<Links>; 2],
    index: TileIndex,
    free: Vec<u32>,
    /// The number of ids that the field has cells for.
    capacity: usize,
}

impl TileGraph {
    pub(super) fn new() -> Self {
        Self {
            links: [0, 1].map(|phase| vec![Links::new(phase, [0; 3])]),
            index: TileIndex::new(),
            free: Vec::new(),
            capacity: 1,
        }
    }

    pub(super) fn clear(&mut self) {
        self.links.iter_mut().for_each(|links| links.truncate(1));
        self.index.clear();
        self.free.clear();
    }

    /// One more than the highest id handed out.
    pub(super) fn id_limit(&self) -> usize {
        self.links[0].len()
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(super) fn tile_count(&self) -> usize {
        self.id_limit() - 1 - self.free.len()
    }

    /// How many more tiles fit.
    pub(super) fn room(&self) -> usize {
        self.capacity - 1 - self.tile_count()
    }

    pub(super) fn grow(&mut self, capacity: usize, lease: &mut Lease) -> Result<()> {
        if u32::try_from(capacity).is_err() {
            return Err(Error::limit("the pattern needs more than 2^32 tiles"));
        }
        let more = capacity - self.id_limit();
        for links in &mut self.links {
            lease.reserve(links, more)?;
        }
        let more_free = capacity - self.free.len();
        lease.reserve(&mut self.free, more_free)?;
        self.index.grow(capacity, lease)?;
        self.capacity = capacity;
        Ok(())
    }

    /// `None` for a free id.
    #[inline]
    pub(super) fn place(&self, id: u32) -> Option<TilePlace> {
        self.index.place(id)
    }

    pub(super) fn tiles(&self) -> impl Iterator<Item = (u32, TilePlace)> {
        (1..self.id_limit() as u32).filter_map(|id| Some((id, self.place(id)?)))
    }

    /// 0 if there is no tile there.
    #[inline]
    pub(super) fn find(&self, place: TilePlace) -> u32 {
        self.index.find(place)
    }

    /// Adds a tile where there is none. There must be [`room`](Self::room).
    pub(super) fn insert(&mut self, place: TilePlace) -> u32 {
        let id = self.free.pop().unwrap_or_else(|| {
            self.links.iter_mut().for_each(|links| links.push(links[0]));
            self.links[0].len() as u32 - 1
        });
        self.index.insert(place, id);
        for phase in 0..2 {
            let mut neighbours = [0; 3];
            for (side, id) in neighbours.iter_mut().enumerate() {
                *id = self.index.find(neighbour(place, phase, side));
            }
            self.links[phase][id as usize] = Links::new(phase, neighbours);
            self.link_back(phase, neighbours, id);
        }
        id
    }

    pub(super) fn remove(&mut self, id: u32) {
        self.index.remove(id);
        for phase in 0..2 {
            let unlinked = Links::new(phase, [0; 3]);
            let links = std::mem::replace(&mut self.links[phase][id as usize], unlinked);
            self.link_back(phase, links.neighbours, 0);
        }
        self.free.push(id);
    }

    /// Points the neighbours in the direction of `phase` back at `id`.
    #[inline(always)]
    fn link_back(&mut self, phase: usize, neighbours: [u32; 3], id: u32) {
        let links = &mut self.links[1 - phase];
        // Overwriting the links of id 0 and restoring them is faster than three branches.
        for (side, neighbour) in neighbours.into_iter().enumerate() {
            links[neighbour as usize].set(1 - phase, side, id);
        }
        links[0] = Links::new(1 - phase, [0; 3]);
    }

    /// Makes the missing neighbours that depend on `change`, and hands each to `wake`. There must
    /// be room for three.
    #[inline]
    pub(super) fn extend(
        &mut self,
        phase: usize,
        (id, change): (u32, Change),
        mut wake: impl FnMut(u32),
    ) {
        for (side, border) in BORDERS[phase].into_iter().enumerate() {
            if change & border != 0 {
                wake(match self.links[phase][id as usize].neighbours[side] {
                    0 => self.insert(neighbour(self.place(id).expect("it has cells"), phase, side)),
                    existing => existing,
                });
            }
        }
    }
}
