//! A copy of a slab, to find out when it repeats.

use super::slab::{Patches, Slab, zeroed};
use crate::Result;
use crate::budget::{Budget, Lease};
use crate::simd::Word;
use crate::simd::memory::Pages;

pub(super) struct SlabCopy<W> {
    words: Pages<W>,
    /// A row that differed last time most likely still does, so comparing starts there.
    differing_row: usize,
    _lease: Lease,
}

impl<W: Word> SlabCopy<W> {
    pub(super) fn new(slab: &Slab<W>, patches: &Patches<W>, budget: &Budget) -> Result<Self> {
        let mut lease = budget.lease();
        let words = zeroed(slab.rows * patches.layout.row_words(), &mut lease)?;
        Ok(Self { words, differing_row: 0, _lease: lease })
    }

    pub(super) fn take(&mut self, slab: &Slab<W>) {
        for (row, copy) in self.words.chunks_mut(slab.row(0).len()).enumerate() {
            copy.copy_from_slice(slab.row(row));
        }
    }

    /// Compares the cells, and not the ghosts and unused bits between them.
    pub(super) fn equals(&mut self, slab: &Slab<W>, patches: &Patches<W>) -> bool {
        let layout = &patches.layout;
        W::enabled(
            #[inline(always)]
            || {
                for row in (self.differing_row..slab.rows).chain(0..self.differing_row) {
                    let (new, old) = (slab.row(row), &self.words[row * layout.row_words()..]);
                    let mut difference = W::zero();
                    for plane in 0..layout.planes {
                        for column in 0..layout.across.length {
                            let index = layout.plane_start(plane) + column;
                            difference = difference
                                | (new[index] ^ old[index])
                                    & patches.cells_at(slab.first_row + row, column);
                        }
                    }
                    if !difference.is_zero() {
                        self.differing_row = row;
                        return false;
                    }
                }
                true
            },
        )
    }
}
