//! Looking at a field tile by tile, so that a caller can skip most tiles unread.

use super::field::Field;
use super::index::TilePlace;
use super::kind::is_empty;

/// Names a tile until it is freed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TileId(u32);

/// One tile, in the present generation.
#[derive(Clone, Copy)]
pub(crate) struct TileView<'a> {
    field: &'a Field,
    id: u32,
    place: TilePlace,
}

impl Field {
    /// Until the next reset, frees no tile unless memory runs short.
    pub(crate) fn keep_empty_tiles(&mut self) {
        self.next_sweep_tiles = usize::MAX;
    }

    /// Whether no tile has been freed since [`keep_empty_tiles`](Self::keep_empty_tiles).
    pub(crate) fn keeps_empty_tiles(&self) -> bool {
        self.next_sweep_tiles == usize::MAX
    }

    /// The tiles made after the first `count`, as long as none has been freed.
    #[inline]
    pub(crate) fn tiles_after(&self, count: usize) -> impl Iterator<Item = TileView<'_>> {
        (count as u32 + 1..self.graph.id_limit() as u32).map(|id| self.view(TileId(id)))
    }

    /// A tile that has been freed is empty, and lies at the origin.
    #[inline]
    pub(crate) fn view(&self, TileId(id): TileId) -> TileView<'_> {
        TileView { field: self, id, place: self.graph.place(id).unwrap_or_default() }
    }

    /// Every tile, empty ones too, in no set order.
    #[inline]
    pub(crate) fn tiles(&self) -> impl Iterator<Item = TileView<'_>> {
        self.graph.tiles().map(|(id, place)| TileView { field: self, id, place })
    }

    /// At least the tiles that hold a cell that differs from two steps ago.
    #[inline]
    pub(crate) fn awake(&self) -> impl Iterator<Item = TileView<'_>> {
        let ids = self.work_lists[1 - self.phase].ids().iter();
        ids.filter_map(|&id| Some(TileView { field: self, id, place: self.graph.place(id)? }))
    }
}

impl TileView<'_> {
    #[inline]
    pub(crate) fn id(self) -> TileId {
        TileId(self.id)
    }

    /// The population, if the rule has two states and a reach of 1. It is inlined, so that it
    /// counts with the caller's instruction set.
    #[inline(always)]
    pub(crate) fn set_bits(self) -> u32 {
        let lanes: &[u64] = bytemuck::cast_slice(self.field.tile(self.field.phase, self.id));
        let mut count = 0;
        for lane in &lanes[..16] {
            count += lane.count_ones();
        }
        count
    }

    /// The position of its top-left cell.
    #[inline]
    pub(crate) fn corner(self) -> (i64, i64) {
        self.field.corner(self.place)
    }

    #[inline]
    pub(crate) fn side(self) -> i64 {
        self.field.kind.side as i64
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        is_empty(self.field.tile(self.field.phase, self.id))
    }

    #[inline]
    pub(crate) fn population(self) -> u64 {
        self.field.kind.population(self.field.tile(self.field.phase, self.id))
    }

    /// Visits its blocks that are not empty.
    #[inline]
    pub(crate) fn for_each_block(self, visit: impl FnMut(i64, i64, &[u64])) {
        self.field.for_each_block_of(self.id, visit);
    }
}
