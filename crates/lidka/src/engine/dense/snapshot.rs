//! A copy of a slab, to find out when it repeats.

use super::slab::{Seams, Slab, zeroed};
use crate::Result;
use crate::budget::{Budget, Lease};
use crate::simd::Word;
use crate::simd::memory::Pages;

pub(super) struct Snapshot<W> {
    words: Pages<W>,
    /// A row that differed last time most likely still does, so comparing starts there.
    telling_row: usize,
    _lease: Lease,
}

impl<W: Word> Snapshot<W> {
    pub(super) fn new(slab: &Slab<W>, seams: &Seams<W>, budget: &Budget) -> Result<Self> {
        let mut lease = budget.lease();
        let words = zeroed(slab.rows * seams.layout.row_words(), &mut lease)?;
        Ok(Self { words, telling_row: 0, _lease: lease })
    }

    pub(super) fn take(&mut self, slab: &Slab<W>) {
        for (row, copy) in self.words.chunks_mut(slab.row(0).len()).enumerate() {
            copy.copy_from_slice(slab.row(row));
        }
    }

    /// Compares the cells, and not the ghosts and unused bits between them.
    pub(super) fn equals(&mut self, slab: &Slab<W>, seams: &Seams<W>) -> bool {
        let layout = &seams.layout;
        W::enabled(
            #[inline(always)]
            || {
                for row in (self.telling_row..slab.rows).chain(0..self.telling_row) {
                    let (new, old) = (slab.row(row), &self.words[row * layout.row_words()..]);
                    let mut difference = W::zero();
                    for plane in 0..layout.planes {
                        for column in 0..layout.across.length {
                            let index = layout.plane_start(plane) + column;
                            difference = difference
                                | (new[index] ^ old[index])
                                    & seams.cells_at(slab.first_row + row, column);
                        }
                    }
                    if !difference.is_zero() {
                        self.telling_row = row;
                        return false;
                    }
                }
                true
            },
        )
    }
}
