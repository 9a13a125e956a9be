//! The cells of a bit board: counting them, and moving them to and from packed rows.

use super::BoardArea;
use super::layout::{PatchAxis, PatchSpan};
use super::slab::{Patches, Slab};
use crate::Result;
use crate::budget::Lease;
use crate::kernel::MAX_PLANES;
use crate::pattern::Bitmap;
use crate::pattern::block::low_bits;
use crate::simd::Word;
use std::ops::Range;

/// Positions here are the layout's own, so x and y are exchanged if it is transposed.
pub(super) struct BitCells<W> {
    pub(super) patches: Patches<W>,
    pub(super) slabs: Vec<Slab<W>>,
}

/// Up to 64 consecutive cells of a row of the board, which one patch holds.
struct Segment {
    /// Its first column, counted from the corner of the area being moved.
    x: usize,
    length: usize,
    /// Where it lies in a transposed block.
    word: usize,
    lane: usize,
    shift: usize,
}

/// 64 words of a row for each plane. Transposed, a lane of word `n` holds the cells of bit `n`.
type Blocks<W> = [[W; 64]];

/// Transposes a 64×64 matrix of bits in every lane.
fn transpose<W: Word>(block: &mut [W; 64]) {
    #[inline(always)]
    fn exchange<W: Word, const DISTANCE: usize>(block: &mut [W; 64]) {
        let low = W::splat(u64::MAX / ((1 << DISTANCE) + 1));
        for pair in 0..32 {
            let upper = pair / DISTANCE * 2 * DISTANCE + pair % DISTANCE;
            let (a, b) = (block[upper], block[upper + DISTANCE]);
            block[upper] = low.select(a, b.shl(DISTANCE as u32));
            block[upper + DISTANCE] = low.select(a.shr(DISTANCE as u32), b);
        }
    }
    W::enabled(
        #[inline(always)]
        || {
            exchange::<W, 32>(block);
            exchange::<W, 16>(block);
            exchange::<W, 8>(block);
            exchange::<W, 4>(block);
            exchange::<W, 2>(block);
            exchange::<W, 1>(block);
        },
    );
}

impl<W: Word> BitCells<W> {
    pub(super) fn new(patches: Patches<W>, lease: &mut Lease) -> Result<Self> {
        let slabs = (0..patches.layout.slabs)
            .map(|index| Slab::new(&patches.layout, index, lease))
            .collect::<Result<_>>()?;
        Ok(Self { patches, slabs })
    }

    fn slab_of(&self, row: usize) -> usize {
        self.slabs.partition_point(|slab| slab.first_row + slab.rows <= row)
    }

    fn row(&self, row: usize) -> &[W] {
        let slab = &self.slabs[self.slab_of(row)];
        slab.row(row - slab.first_row)
    }

    /// Visits each word of cells by row and column, as the bits that are not in state 0.
    #[inline(always)]
    fn for_each_occupied(&self, mut visit: impl FnMut(usize, usize, W)) {
        let layout = self.patches.layout;
        for row in 0..layout.down.length {
            let words = self.row(row);
            for column in 0..layout.across.length {
                let mut occupied = words[column + 1];
                for plane in 1..layout.planes {
                    occupied = occupied | words[layout.plane_start(plane) + column];
                }
                visit(row, column, occupied & self.patches.cells_at(row, column));
            }
        }
    }

    pub(super) fn population(&self) -> u64 {
        W::enabled(
            #[inline(always)]
            || {
                let mut population = 0;
                self.for_each_occupied(
                    #[inline(always)]
                    |_, _, occupied| population += occupied.count_ones(),
                );
                population
            },
        )
    }

    pub(super) fn bounds(&self) -> Option<BoardArea> {
        let layout = &self.patches.layout;
        let (mut columns, mut rows) =
            (vec![W::zero(); layout.across.length], vec![W::zero(); layout.down.length]);
        W::enabled(
            #[inline(always)]
            || {
                self.for_each_occupied(
                    #[inline(always)]
                    |row, column, occupied| {
                        columns[column] = columns[column] | occupied;
                        rows[row] = rows[row] | occupied;
                    },
                );
            },
        );
        let extent = |axis: &PatchAxis, other: &PatchAxis, lines: &[W]| {
            let lines: &[u64] = bytemuck::cast_slice(lines);
            let occupied = |patch: usize| {
                let (start, mask) =
                    (axis.span(patch).start, axis.mask::<W>(other, patch..patch + 1).lanes());
                let holds_cell =
                    move |line: &[u64]| line.iter().zip(mask).any(|(lane, mask)| lane & mask != 0);
                lines
                    .chunks(W::LANES)
                    .enumerate()
                    .filter(move |(_, line)| holds_cell(line))
                    .map(move |(index, _)| start + index)
            };
            let first = (0..axis.patches()).find_map(|patch| occupied(patch).next())?;
            let last = (0..axis.patches()).rev().find_map(|patch| occupied(patch).next_back())?;
            Some((first, last + 1 - first))
        };
        let (x, width) = extent(&layout.across, &layout.down, &columns)?;
        let (y, height) = extent(&layout.down, &layout.across, &rows)?;
        Some(BoardArea { x, y, width, height })
    }

    /// For each block of 64 columns of words that `area` touches: those columns, and the segments
    /// of `area` in them, placed as in the first *band* (row of patches).
    fn strips(
        &self,
        area: BoardArea,
    ) -> impl Iterator<Item = (Range<usize>, Vec<Segment>)> + use<W> {
        let across = self.patches.layout.across;
        (0..across.length).step_by(64).filter_map(move |first| {
            let segment = |span: PatchSpan| {
                let start = (span.start + first).max(area.x);
                let end = (span.start + span.length.min(first + 64)).min(area.x + area.width);
                (start < end).then(|| Segment {
                    x: start - area.x,
                    length: end - start,
                    word: span.bit,
                    lane: span.lane,
                    shift: start - span.start - first,
                })
            };
            let segments: Vec<_> = across.spans().filter_map(segment).collect();
            (!segments.is_empty()).then(|| (first..across.length.min(first + 64), segments))
        })
    }

    /// The bands that have a row of `area` in this row of words, each with that row's place in it.
    fn bands(
        bands: &[PatchSpan],
        area: BoardArea,
        row: usize,
    ) -> impl Iterator<Item = (PatchSpan, usize)> + Clone {
        bands.iter().filter(move |band| row < band.length).filter_map(move |&band| {
            (band.start + row).checked_sub(area.y).filter(|&y| y < area.height).map(|y| (band, y))
        })
    }

    /// Fills transposed blocks with the digits of states.
    fn gather(&self, row: usize, columns: &Range<usize>, blocks: &mut Blocks<W>) {
        for (plane, block) in blocks.iter_mut().enumerate() {
            let words = &self.row(row)[self.patches.layout.plane_start(plane)..][columns.clone()];
            block[..words.len()].copy_from_slice(words);
            transpose(block);
        }
        self.recode(blocks, true);
    }

    /// ORs `area` into a bitmap of its size.
    pub(super) fn read(&self, area: BoardArea, bitmap: &mut Bitmap) {
        let layout = &self.patches.layout;
        let (strips, bands): (Vec<_>, Vec<_>) =
            (self.strips(area).collect(), layout.down.spans().collect());
        let mut blocks = vec![[W::zero(); 64]; layout.planes];
        for row in 0..layout.down.length {
            let bands = Self::bands(&bands, area, row);
            if bands.clone().next().is_none() {
                continue;
            }
            for (columns, segments) in &strips {
                self.gather(row, columns, &mut blocks);
                let lanes: &mut [u64] = bytemuck::cast_slice_mut(&mut blocks);
                for (plane, lanes) in lanes.chunks(64 * W::LANES).enumerate().take(bitmap.planes())
                {
                    for (band, y) in bands.clone() {
                        let (lanes, target) =
                            (&lanes[band.bit * W::LANES + band.lane..], bitmap.row_mut(plane, y));
                        for segment in segments {
                            let bits = lanes[segment.word * W::LANES + segment.lane]
                                >> segment.shift
                                & low_bits(segment.length);
                            target[segment.x / 64] |= bits << (segment.x % 64);
                            target[(segment.x + segment.length - 1) / 64] |=
                                bits >> 1 >> (63 - segment.x % 64);
                        }
                    }
                }
            }
        }
    }

    /// Replaces `area` by a bitmap of its size.
    pub(super) fn write(&mut self, area: BoardArea, bitmap: &Bitmap) {
        let layout = self.patches.layout;
        let (strips, bands): (Vec<_>, Vec<_>) =
            (self.strips(area).collect(), layout.down.spans().collect());
        let mut blocks = vec![[W::zero(); 64]; layout.planes];
        let blank = vec![0; bitmap.words_per_row()];
        for row in 0..layout.down.length {
            let bands = Self::bands(&bands, area, row);
            if bands.clone().next().is_none() {
                continue;
            }
            let slab = self.slab_of(row);
            for (columns, segments) in &strips {
                self.gather(row, columns, &mut blocks);
                let lanes: &mut [u64] = bytemuck::cast_slice_mut(&mut blocks);
                for (plane, lanes) in lanes.chunks_mut(64 * W::LANES).enumerate() {
                    for (band, y) in bands.clone() {
                        let source =
                            if plane < bitmap.planes() { bitmap.row(plane, y) } else { &blank };
                        let lanes = &mut lanes[band.bit * W::LANES + band.lane..];
                        for segment in segments {
                            let bits = source[segment.x / 64] >> (segment.x % 64)
                                | source[(segment.x + segment.length - 1) / 64]
                                    << 1
                                    << (63 - segment.x % 64);
                            let lane = &mut lanes[segment.word * W::LANES + segment.lane];
                            *lane ^= (*lane ^ bits << segment.shift)
                                & low_bits(segment.length) << segment.shift;
                        }
                    }
                }
                self.recode(&mut blocks, false);
                let slab = &mut self.slabs[slab];
                let words = slab.row_mut(row - slab.first_row);
                for (plane, block) in blocks.iter_mut().enumerate() {
                    transpose(block);
                    words[layout.plane_start(plane)..][columns.clone()]
                        .copy_from_slice(&block[..columns.len()]);
                }
            }
            let (ring, patches) = (self.slabs[slab].ring(), &self.patches);
            W::enabled(
                #[inline(always)]
                || patches.fill_side_ghosts(ring.row((row - ring.first_row) as isize)),
            );
        }
    }

    /// Changes blocks from the live and age planes to the digits of states, or back.
    #[allow(clippy::needless_range_loop)] // Iterator adaptors are not always inlined into a kernel.
    fn recode(&self, blocks: &mut Blocks<W>, to_states: bool) {
        let (planes, encoding) = (blocks.len(), self.patches.encoding);
        if !encoding.has_ages() {
            return;
        }
        W::enabled(
            #[inline(always)]
            || {
                let mut words = [W::zero(); MAX_PLANES];
                for index in 0..64 {
                    for plane in 0..planes {
                        words[plane] = blocks[plane][index];
                    }
                    if to_states {
                        let states = encoding.join(&words[..planes]);
                        words[..8].copy_from_slice(&states);
                        words[8] = W::zero();
                    } else {
                        words = encoding.split(&words[..planes]);
                    }
                    for plane in 0..planes {
                        blocks[plane][index] = words[plane];
                    }
                }
            },
        );
    }

    /// The row of a cell, and its bit among the row's first plane taken as integers.
    pub(super) fn locate(&self, [x, y]: [usize; 2]) -> (usize, usize) {
        let (across, down) =
            (self.patches.layout.across.span_of_cell(x), self.patches.layout.down.span_of_cell(y));
        let lane = (x - across.start + 1) * W::LANES + across.lane + down.lane;
        (y - down.start, lane * 64 + across.bit + down.bit)
    }
}
