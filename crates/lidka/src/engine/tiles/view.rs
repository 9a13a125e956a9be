//! Looking at a field tile by tile, so that a caller can skip most tiles unread.

use super::field::Field;
use super::index::Place;
use super::kind::is_empty;

/// One tile, in the present generation.
#[derive(Clone, Copy)]
pub(crate) struct TileView<'a> {
    field: &'a Field,
    id: u32,
    place: Place,
}

impl Field {
    /// Every tile, empty ones too, in no set order.
    #[inline]
    pub(crate) fn tiles(&self) -> impl Iterator<Item = TileView<'_>> {
        self.mesh.tiles().map(|(id, place)| TileView { field: self, id, place })
    }

    /// At least the tiles that hold a cell that differs from two steps ago.
    #[inline]
    pub(crate) fn awake(&self) -> impl Iterator<Item = TileView<'_>> {
        let ids = self.agendas[1 - self.phase].ids().iter();
        ids.filter_map(|&id| Some(TileView { field: self, id, place: self.mesh.place(id)? }))
    }
}

impl TileView<'_> {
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
