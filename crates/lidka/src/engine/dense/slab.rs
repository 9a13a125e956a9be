//! A run of rows of a bit board, and stepping it several generations in one pass.
//!
//! Each new row overwrites the old row above it, which nothing needs any more. So one buffer is
//! enough, used as a ring that turns by one row a generation. A pass sweeps down as a wavefront,
//! each generation one row behind the one before, and so works within the first-level cache.

// Iterator adaptors are not always inlined into a kernel, so its loops use indices.
#![allow(clippy::needless_range_loop)]

use super::layout::{PatchLayout, PatchShift};
use crate::budget::Lease;
use crate::kernel::Encoding;
use crate::simd::Word;
use crate::simd::memory::{Pages, prefetch};
use crate::{Error, Result};
use std::cell::Cell;

const PREFETCH_FROM_BYTES: usize = 4 << 20;

/// The layout, with the masks and the shifts between patches that fill ghosts.
pub(super) struct Patches<W> {
    pub(super) layout: PatchLayout,
    pub(super) encoding: Encoding,
    from_west: PatchShift<W>,
    from_east: PatchShift<W>,
    from_north: PatchShift<W>,
    from_south: PatchShift<W>,
    /// The bits of all patches, of those of full width, and of those of full height.
    used: W,
    wide: W,
    tall: W,
    /// The patches beside the top and the bottom edge, if those are dead.
    dead_edges: Option<[W; 2]>,
}

impl<W: Word> Patches<W> {
    pub(super) fn new(
        layout: PatchLayout,
        encoding: Encoding,
        [wraps_across, wraps_down]: [bool; 2],
    ) -> Self {
        let PatchLayout { across, down, .. } = &layout;
        let bands = down.patches();
        Self {
            layout,
            encoding,
            from_west: across.shift(down, true, wraps_across),
            from_east: across.shift(down, false, wraps_across),
            from_north: down.shift(across, true, wraps_down),
            from_south: down.shift(across, false, wraps_down),
            used: down.mask(across, 0..bands),
            wide: across.long_mask(down),
            tall: down.long_mask(across),
            dead_edges: (!wraps_down)
                .then(|| [down.mask(across, 0..1), down.mask(across, bands - 1..bands)]),
        }
    }

    /// The bits of a word that are cells of the board.
    #[inline(always)]
    pub(super) fn cells_at(&self, row: usize, column: usize) -> W {
        let in_row = if row + 1 == self.layout.down.length { self.tall } else { self.used };
        if column + 1 == self.layout.across.length { in_row & self.wide } else { in_row }
    }

    /// For every plane that neighbours see.
    #[inline(always)]
    pub(super) fn fill_side_ghosts(&self, row: &[Cell<W>]) {
        for plane in 0..self.encoding.visible_planes() {
            self.fill_plane_ghosts(&row[self.layout.plane_start(plane) - 1..]);
        }
    }

    /// `row` starts at the west ghost of a plane.
    #[inline(always)]
    pub(super) fn fill_plane_ghosts(&self, row: &[Cell<W>]) {
        let length = self.layout.across.length;
        let row = &row[..length + 2];
        let (east, last) = (self.from_east.apply(row[1].get()), row[length].get());
        let west = self.from_west.apply(self.wide.select(last, row[length - 1].get()));
        row[0].set(west);
        row[length].set(self.wide.select(last, east));
        row[length + 1].set(east);
    }
}

pub(super) struct Slab<W> {
    words: Pages<W>,
    row_words: usize,
    /// The ring's slot for the slab's first row.
    head: usize,
    pub(super) first_row: usize,
    pub(super) rows: usize,
}

/// A slab's rows, ghosts included, open for reading and writing at once.
#[derive(Clone, Copy)]
pub(super) struct Ring<'a, W> {
    words: &'a [Cell<W>],
    row_words: usize,
    head: usize,
    pub(super) first_row: usize,
    pub(super) rows: usize,
}

/// The start of a row, given as an offset from the start of the first, in a ring of `len` words.
#[inline(always)]
fn wrap(start: isize, len: usize) -> usize {
    let start = if start < 0 { start + len as isize } else { start } as usize;
    if start >= len { start - len } else { start }
}

pub(super) fn zeroed<W: Word>(len: usize, lease: &mut Lease) -> Result<Pages<W>> {
    lease.grow(len.saturating_mul(size_of::<W>()))?;
    let mut words = Pages::new();
    // A first allocation comes zeroed.
    words.resize(len, 0).ok_or_else(Error::out_of_memory)?;
    Ok(words)
}

impl<W: Word> Slab<W> {
    pub(super) fn new(layout: &PatchLayout, index: usize, lease: &mut Lease) -> Result<Self> {
        let start = |index: usize| {
            (layout.down.length as u64 * index as u64 / layout.slabs as u64) as usize
        };
        let (first_row, rows) = (start(index), start(index + 1) - start(index));
        let row_words = layout.row_words();
        let words = zeroed((rows + 2 * layout.depth).saturating_mul(row_words), lease)?;
        Ok(Self { words, row_words, head: 0, first_row, rows })
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[W] {
        &self.words[wrap((self.head + row * self.row_words) as isize, self.words.len())..]
            [..self.row_words]
    }

    #[inline(always)]
    pub(super) fn row_mut(&mut self, row: usize) -> &mut [W] {
        let start = wrap((self.head + row * self.row_words) as isize, self.words.len());
        &mut self.words[start..][..self.row_words]
    }

    #[inline(always)]
    pub(super) fn ring(&mut self) -> Ring<'_, W> {
        let Self { row_words, head, first_row, rows, .. } = *self;
        Ring {
            words: Cell::from_mut(&mut self.words[..]).as_slice_of_cells(),
            row_words,
            head,
            first_row,
            rows,
        }
    }

    /// Steps `depth` generations; that many ghost rows must be filled on both sides.
    /// `step_row` takes a generation's number within the pass, and three rows. It replaces the
    /// north row, ghosts included, by the next generation of the middle one.
    #[inline(always)]
    pub(super) fn pass(
        &mut self,
        patches: &Patches<W>,
        depth: usize,
        mut step_row: impl FnMut(usize, [&[Cell<W>]; 3]),
    ) {
        let ring = self.ring();
        let (rows, depth) = (ring.rows as isize, depth as isize);
        let top_ghost = -1 - ring.first_row as isize;
        let bottom_ghost = (patches.layout.down.shortest() - ring.first_row) as isize;
        let (len, row_words) = (ring.words.len(), ring.row_words);
        let words_per_line = 64 / size_of::<W>();
        let is_large = size_of_val(ring.words) > PREFETCH_FROM_BYTES;
        let prefetches_per_step =
            if is_large { row_words.div_ceil(words_per_line * depth as usize) } else { 0 };
        let before = |start: usize| if start == 0 { len } else { start } - row_words;
        for lead in 1 - depth..rows + depth - 1 {
            let mut south = ring.start(lead + 1);
            let mut upcoming = ring.start((lead + 2).min(rows));
            for step in 0..depth.min((lead + depth + 1) / 2) {
                // Only step 0 reads rows that are not in the cache. Their prefetches are spread
                // over all the steps.
                for _ in 0..prefetches_per_step {
                    prefetch(ring.words, upcoming);
                    upcoming += words_per_line;
                }
                let middle = before(south);
                let north = before(middle);
                let window = [ring.at(north), ring.at(middle), ring.at(south)];
                step_row(step as usize, window);
                let row = lead - step;
                if (row == top_ghost || row == bottom_ghost)
                    && let Some(edges) = &patches.dead_edges
                {
                    let inside = !edges[usize::from(row == bottom_ghost)];
                    for word in window[0] {
                        word.set(word.get() & inside);
                    }
                }
                south = north;
            }
        }
        self.head = self.ring().start(-depth);
    }
}

impl<'a, W: Word> Ring<'a, W> {
    #[inline(always)]
    fn start(self, row: isize) -> usize {
        wrap(self.head as isize + row * self.row_words as isize, self.words.len())
    }

    #[inline(always)]
    fn at(self, start: usize) -> &'a [Cell<W>] {
        &self.words[start..start + self.row_words]
    }

    #[inline(always)]
    pub(super) fn row(self, row: isize) -> &'a [Cell<W>] {
        self.at(self.start(row))
    }

    /// `source(n)` is the row of the slab before this one that lies `n` above its last.
    #[inline(always)]
    pub(super) fn fill_north<'b>(
        self,
        patches: &Patches<W>,
        depth: usize,
        source: impl Fn(usize) -> &'b [Cell<W>],
    ) {
        let uneven = usize::from(patches.layout.down.shortest() < patches.layout.down.length);
        let (shift, tall, words) = (patches.from_north, patches.tall, self.row_words);
        for above in 0..depth {
            let (ghosts, of_tall) = (self.row(-1 - above as isize), &source(above)[..words]);
            if self.first_row > 0 {
                copy(of_tall, ghosts);
                continue;
            }
            let of_short = &source(above + uneven)[..words];
            for index in 0..words {
                ghosts[index]
                    .set(shift.apply(tall.select(of_tall[index].get(), of_short[index].get())));
            }
        }
    }

    /// `source(n)` is row `n` of the slab after this one.
    #[inline(always)]
    pub(super) fn fill_south<'b>(
        self,
        patches: &Patches<W>,
        depth: usize,
        source: impl Fn(usize) -> &'b [Cell<W>],
    ) {
        let is_last = self.first_row + self.rows == patches.layout.down.length;
        let uneven = patches.layout.down.shortest() < patches.layout.down.length;
        let (shift, tall, words) = (patches.from_south, patches.tall, self.row_words);
        for below in 0..depth {
            let row = (self.rows + below) as isize;
            let (of_tall, of_short, source) =
                (self.row(row), self.row(row - 1), &source(below)[..words]);
            if !is_last {
                copy(source, of_tall);
                continue;
            }
            for index in 0..words {
                let moved = shift.apply(source[index].get());
                of_tall[index].set(moved);
                if uneven {
                    of_short[index].set(tall.select(of_short[index].get(), moved));
                }
            }
        }
    }
}

#[inline(always)]
fn copy<W: Word>(source: &[Cell<W>], target: &[Cell<W>]) {
    for index in 0..source.len() {
        target[index].set(source[index].get());
    }
}
