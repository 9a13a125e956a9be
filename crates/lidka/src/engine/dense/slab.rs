//! A run of rows of a bit board, and stepping it several generations in one pass.
//!
//! Each new row overwrites the old row above it, which nothing needs any more. So one buffer is
//! enough, used as a ring that turns by one row a generation. A pass sweeps down as a wavefront,
//! each generation one row behind the one before, and so works within the first-level cache.

// Iterator adaptors are not always inlined into a kernel, so its loops use indices.
#![allow(clippy::needless_range_loop)]

use super::layout::{PatchLayout, PatchShift};
use crate::budget::Lease;
use crate::kernel::{Ageing, Circuit, MAX_PLANES, Row};
use crate::simd::memory::{Pages, prefetch};
use crate::simd::{Strip, Word};
use crate::{Error, Result};
use std::cell::Cell;

const PREFETCH_FROM_BYTES: usize = 4 << 20;

/// The layout, with the masks and the shifts between patches that fill ghosts.
pub(super) struct Patches<W> {
    pub(super) layout: PatchLayout,
    pub(super) ageing: Ageing,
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
        ageing: Ageing,
        [wraps_across, wraps_down]: [bool; 2],
    ) -> Self {
        let PatchLayout { across, down, .. } = &layout;
        let bands = down.patches();
        Self {
            layout,
            ageing,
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

    #[inline(always)]
    pub(super) fn fill_side_ghosts(&self, row: &[Cell<W>]) {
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
    /// `circuits[0]` steps the first generation.
    #[inline(always)]
    pub(super) fn pass<C: Circuit>(
        &mut self,
        patches: &Patches<W>,
        depth: usize,
        circuits: [&C; 2],
        scratch: &mut SlabScratch<W, C>,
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
                step_row(patches, circuits[step as usize & 1], scratch, window);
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

/// Working memory for a circuit, for words and for strips of them.
pub(super) struct SlabScratch<W: Word, C: Circuit> {
    words: C::Scratch<W>,
    strips: C::Scratch<Strip<W, 2>>,
}

impl<W: Word, C: Circuit> SlabScratch<W, C> {
    pub(super) fn new() -> Self {
        Self { words: C::scratch(), strips: C::scratch() }
    }
}

/// The words of a row that [`step_row`] computes at a time.
pub(super) const CHUNK_WORDS: usize = 4;

#[inline(always)]
fn column<W: Word, C: Circuit>([north, middle, south]: [&[Cell<W>]; 3], index: usize) -> Row<W> {
    C::row(north[index].get(), middle[index].get(), south[index].get())
}

/// Replaces the north row by the next generation of the middle one.
///
/// The walk runs along the rows, so a circuit's "rows" are columns here: it must be transposed.
#[inline(always)]
fn step_row<W: Word, C: Circuit>(
    patches: &Patches<W>,
    circuit: &C,
    scratch: &mut SlabScratch<W, C>,
    [north, middle, south]: [&[Cell<W>]; 3],
) {
    let length = patches.layout.padded_length;
    let live = [&north[..length + 2], &middle[..length + 2], &south[..length + 2]];
    let (mut a, mut b) = (column::<W, C>(live, 0), column::<W, C>(live, 1));
    let (north_ahead, _) = live[0][2..].as_chunks::<CHUNK_WORDS>();
    let (middle_ahead, _) = live[1][2..].as_chunks::<CHUNK_WORDS>();
    let (south_ahead, _) = live[2][2..].as_chunks::<CHUNK_WORDS>();
    let (targets, _) = live[0][1..length + 1].as_chunks::<CHUNK_WORDS>();
    for chunk in 0..targets.len() {
        let (ahead, targets) =
            ([&north_ahead[chunk][..], &middle_ahead[chunk], &south_ahead[chunk]], &targets[chunk]);
        let (c, d) = (column::<W, C>(ahead, 0), column::<W, C>(ahead, 1));
        if const { !C::WANTS_STRIPS || C::WANTS_REGISTERS && !W::HAS_TERNARY } {
            // One pair after the other, so that sixteen registers are enough.
            let [first, second] = circuit.pair(&mut scratch.words, [a, b, c, d]);
            targets[0].set(first);
            targets[1].set(second);
            (a, b) = (column::<W, C>(ahead, 2), column::<W, C>(ahead, 3));
            let [third, fourth] = circuit.pair(&mut scratch.words, [c, d, a, b]);
            targets[2].set(third);
            targets[3].set(fourth);
            continue;
        }
        let (e, f) = (column::<W, C>(ahead, 2), column::<W, C>(ahead, 3));
        macro_rules! both {
            ($first:ident, $second:ident) => {
                [
                    Strip([$first[0], $second[0]]),
                    Strip([$first[1], $second[1]]),
                    Strip([$first[2], $second[2]]),
                ]
            };
        }
        let [even, odd] =
            circuit.pair(&mut scratch.strips, [both!(a, c), both!(b, d), both!(c, e), both!(d, f)]);
        targets[0].set(even.0[0]);
        targets[1].set(odd.0[0]);
        targets[2].set(even.0[1]);
        targets[3].set(odd.0[1]);
        (a, b) = (e, f);
    }
    if patches.layout.planes > 1 {
        match patches.layout.planes - 1 {
            1 => age_row::<W, 1>(patches, north, middle),
            2 => age_row::<W, 2>(patches, north, middle),
            3 | 4 => age_row::<W, 4>(patches, north, middle),
            _ => age_row::<W, { MAX_PLANES - 1 }>(patches, north, middle),
        }
    }
    patches.fill_side_ghosts(north);
}

/// Applies the dying states to `new`, whose live plane holds the circuit's result for `old`.
/// There are at most `N` age planes.
#[inline(always)]
fn age_row<W: Word, const N: usize>(patches: &Patches<W>, new: &[Cell<W>], old: &[Cell<W>]) {
    let (layout, ageing) = (patches.layout, patches.ageing);
    let planes = if N <= 2 { N } else { layout.planes - 1 };
    W::enabled(
        #[inline(always)]
        move || {
            for column in 0..layout.across.length {
                let mut ages = Strip::<W, N>::from_fn(
                    #[inline(always)]
                    |plane| {
                        if plane < planes {
                            old[layout.plane_start(plane + 1) + column].get()
                        } else {
                            W::zero()
                        }
                    },
                )
                .0;
                new[column + 1].set(ageing.step(
                    old[column + 1].get(),
                    new[column + 1].get(),
                    &mut ages,
                ));
                for plane in 0..N {
                    if plane < planes {
                        new[layout.plane_start(plane + 1) + column].set(ages[plane]);
                    }
                }
            }
        },
    );
}
