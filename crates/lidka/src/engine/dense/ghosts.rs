//! Filling the ghost rows of slabs from their neighbours, and the border of a twisted grid.

use super::slab::{Patches, Slab};
use crate::simd::{Line, Word};
use std::cell::Cell;
use std::sync::mpsc::{Receiver, Sender, channel};

/// Fills one slab's ghost rows when all slabs belong to this thread.
pub(super) fn fill_ghosts<W: Word>(
    slabs: &mut [Slab<W>],
    index: usize,
    patches: &Patches<W>,
    depth: usize,
) {
    let (before, rest) = slabs.split_at_mut(index);
    let (own, after) = rest.split_first_mut().expect("the index is in range");
    let own = own.ring();
    let mut others = after.iter_mut().chain(before).map(Slab::ring);
    let south = others.next().unwrap_or(own);
    let north = others.next_back().unwrap_or(south);
    W::enabled(
        #[inline(always)]
        || {
            own.fill_north(
                patches,
                depth,
                #[inline(always)]
                |above| north.row((north.rows - 1 - above) as isize),
            );
            own.fill_south(
                patches,
                depth,
                #[inline(always)]
                |below| south.row(below as isize),
            );
        },
    );
}

/// A thread's channels to the threads above and below it. It reuses the buffers it receives.
///
/// They hold lines and not words, so that the channels are compiled once for all instruction sets.
pub(super) struct RowChannels {
    to: [Sender<Vec<Line>>; 2],
    from: [Receiver<Vec<Line>>; 2],
    buffers: [Vec<Line>; 2],
}

/// Waking a sleeping thread takes longer than the usual wait for a neighbour, so it polls first.
const POLLS_BEFORE_SLEEP: usize = 2000;

impl RowChannels {
    pub(super) fn ring(count: usize) -> impl Iterator<Item = Self> {
        let (to_north, mut from_south): (Vec<_>, Vec<_>) = (0..count).map(|_| channel()).unzip();
        let (to_south, mut from_north): (Vec<_>, Vec<_>) = (0..count).map(|_| channel()).unzip();
        from_south.rotate_left(1);
        from_north.rotate_right(1);
        let to = to_north.into_iter().zip(to_south);
        let from = from_north.into_iter().zip(from_south);
        to.zip(from).map(|(to, from)| Self {
            to: to.into(),
            from: from.into(),
            buffers: Default::default(),
        })
    }

    /// Sends the buffers north and south, and puts those of the neighbours in their place.
    fn exchange(&mut self) {
        for (to, rows) in self.to.iter().zip(std::mem::take(&mut self.buffers)) {
            to.send(rows).expect("neighbours run as many passes");
        }
        self.buffers = self.from.each_ref().map(|from| {
            let poll = |_| from.try_recv().inspect_err(|_| std::thread::yield_now()).ok();
            (0..POLLS_BEFORE_SLEEP)
                .find_map(poll)
                .or_else(|| from.recv().ok())
                .expect("neighbours run as many passes")
        });
    }

    pub(super) fn swap_ghosts<W: Word>(
        &mut self,
        slab: &mut Slab<W>,
        patches: &Patches<W>,
        depth: usize,
    ) {
        let row_words = patches.layout.row_words();
        // Short patches end one row sooner, so one more row goes south.
        let rows_sent = [depth, slab.rows.min(depth + 1)];
        for (side, (buffer, rows)) in self.buffers.iter_mut().zip(rows_sent).enumerate() {
            let bytes = rows * row_words * size_of::<W>();
            buffer.resize(bytes.div_ceil(size_of::<Line>()), Line::default());
            let targets = bytemuck::cast_slice_mut::<_, W>(buffer).chunks_exact_mut(row_words);
            for (row, target) in (0..rows).zip(targets) {
                target.copy_from_slice(slab.row(if side == 0 { row } else { slab.rows - 1 - row }));
            }
        }
        self.exchange();
        let [north, south] = self
            .buffers
            .each_mut()
            .map(|rows| Cell::from_mut(bytemuck::cast_slice_mut::<_, W>(rows)).as_slice_of_cells());
        let ring = slab.ring();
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

/// Copies into the border's live plane the cells that the grid's edges are joined to.
pub(super) fn fill_border<W: Word>(
    slab: &mut Slab<W>,
    patches: &Patches<W>,
    border: &[BorderCell],
) {
    for &((row, bit), source) in border {
        let value = source.map_or(0, |(row, bit)| {
            bytemuck::cast_slice::<W, u64>(slab.row(row))[bit / 64] >> (bit % 64) & 1
        });
        let lane = &mut bytemuck::cast_slice_mut::<W, u64>(slab.row_mut(row))[bit / 64];
        *lane = *lane & !(1 << (bit % 64)) | value << (bit % 64);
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
