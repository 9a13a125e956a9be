//! Filling the ghost rows of slabs from their neighbours, and the border of a twisted grid.

use super::layout::PatchLayout;
use super::slab::{Patches, Slab};
use crate::Result;
use crate::budget::Lease;
use crate::parallel::lock;
use crate::simd::Word;
use std::cell::Cell;
use std::sync::Mutex;

/// Fills the ghost rows of a slab that is the whole board.
pub(super) fn fill_ghosts<W: Word>(slab: &mut Slab<W>, patches: &Patches<W>, depth: usize) {
    let ring = slab.ring();
    W::enabled(
        #[inline(always)]
        || {
            ring.fill_north(
                patches,
                depth,
                #[inline(always)]
                |above| ring.row((ring.rows - 1 - above) as isize),
            );
            ring.fill_south(
                patches,
                depth,
                #[inline(always)]
                |below| ring.row(below as isize),
            );
        },
    );
}

/// Copies of the first and last rows of a slab, from the edge inward, for its neighbours' ghosts.
///
/// A slab can be a pass ahead of a neighbour, so there are copies for even and for odd passes.
pub(super) struct EdgeRows<W> {
    first: [Mutex<Vec<W>>; 2],
    last: [Mutex<Vec<W>>; 2],
}

impl<W: Word> EdgeRows<W> {
    pub(super) fn new(slab: &Slab<W>, layout: &PatchLayout, lease: &mut Lease) -> Result<Self> {
        let mut copy = |rows| lease.filled(rows * layout.row_words(), W::zero()).map(Mutex::new);
        // Short patches end one row sooner, so one more row goes south.
        let (first, last) = (layout.depth, slab.rows.min(layout.depth + 1));
        Ok(Self { first: [copy(first)?, copy(first)?], last: [copy(last)?, copy(last)?] })
    }

    /// Copies the rows of a slab that is about to make the pass with this number.
    pub(super) fn take(&self, slab: &Slab<W>, pass: u64) {
        let (parity, row_words) = (pass as usize % 2, slab.row(0).len());
        for (row, copy) in lock(&self.first[parity]).chunks_mut(row_words).enumerate() {
            copy.copy_from_slice(slab.row(row));
        }
        for (above, copy) in lock(&self.last[parity]).chunks_mut(row_words).enumerate() {
            copy.copy_from_slice(slab.row(slab.rows - 1 - above));
        }
    }

    /// Fills a slab's ghost rows from the copies that its neighbours took for this pass.
    pub(super) fn fill_ghosts(
        [north, south]: [&Self; 2],
        slab: &mut Slab<W>,
        patches: &Patches<W>,
        depth: usize,
        pass: u64,
    ) {
        let parity = pass as usize % 2;
        let mut copies = [lock(&north.last[parity]), lock(&south.first[parity])];
        let [north, south] =
            copies.each_mut().map(|rows| Cell::from_mut(&mut rows[..]).as_slice_of_cells());
        let (ring, row_words) = (slab.ring(), patches.layout.row_words());
        W::enabled(
            #[inline(always)]
            || {
                ring.fill_north(
                    patches,
                    depth,
                    #[inline(always)]
                    |above| &north[above * row_words..],
                );
                ring.fill_south(
                    patches,
                    depth,
                    #[inline(always)]
                    |below| &south[below * row_words..],
                );
            },
        );
    }
}

/// A cell of the border and the cell it copies, as `BitCells::locate` gives them.
pub(super) type BorderCell = ((usize, usize), Option<(usize, usize)>);

/// Copies into the border the cells that the grid's edges are joined to.
pub(super) fn fill_border<W: Word>(
    slab: &mut Slab<W>,
    patches: &Patches<W>,
    border: &[BorderCell],
) {
    for plane in 0..patches.encoding.visible_planes() {
        let offset = (patches.layout.plane_start(plane) - 1) * W::LANES;
        for &((row, bit), source) in border {
            let value = source.map_or(0, |(row, bit)| {
                bytemuck::cast_slice::<W, u64>(slab.row(row))[offset + bit / 64] >> (bit % 64) & 1
            });
            let lanes = bytemuck::cast_slice_mut::<W, u64>(slab.row_mut(row));
            let lane = &mut lanes[offset + bit / 64];
            *lane = *lane & !(1 << (bit % 64)) | value << (bit % 64);
        }
    }
    let ring = slab.ring();
    W::enabled(
        #[inline(always)]
        || {
            for row in 0..ring.rows {
                patches.fill_side_ghosts(ring.row(row as isize));
            }
        },
    );
}

/// Empties the border.
pub(super) fn clear_border<W: Word>(
    slab: &mut Slab<W>,
    patches: &Patches<W>,
    border: &[BorderCell],
) {
    for plane in 0..patches.layout.planes {
        let offset = (patches.layout.plane_start(plane) - 1) * W::LANES;
        for &((row, bit), _) in border {
            bytemuck::cast_slice_mut::<W, u64>(slab.row_mut(row))[offset + bit / 64] &=
                !(1 << (bit % 64));
        }
    }
}
