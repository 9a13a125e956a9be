//! Cuts a block into chunks of 64 consecutive bytes for the table kernels.
//!
//! A cell's neighbours are at fixed distances in memory, so a run of cells may go on past the end
//! of a row. A narrow block is stepped as one long run, gaps included, which fills the vectors.

use super::{ByteBlock, chunk, chunk_mut, copy_row, grown};
use crate::rule::{Matcher, Place};

pub(super) const CHUNK: usize = 64;
pub(super) type Chunk = [u8; CHUNK];

/// A row this long wastes little on a last chunk that overlaps the one before.
const WIDE: usize = 4 * CHUNK;
/// A longer gap between rows costs more to step than to copy away.
const MAX_GAP: usize = 8;
const ROWS_PER_RUN: usize = 64;

/// The surroundings of a chunk. Bytes in the gaps between rows need not be states of the rule.
#[derive(Clone, Copy)]
pub(super) struct ChunkWindows<'a> {
    /// Starts at the north-west neighbour of the first cell.
    cells: &'a [u8],
    offsets: &'a [usize; 9],
}

impl<'a> ChunkWindows<'a> {
    /// What each cell of the chunk has at `place`.
    #[inline(always)]
    pub(super) fn at(self, place: Place) -> &'a Chunk {
        chunk(self.cells, self.offsets[place])
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        // The middle row nearly always tells when there is something.
        self.is_empty_at(3, 5) && self.is_empty_at(0, 2) && self.is_empty_at(6, 8)
    }

    #[inline(always)]
    fn is_empty_at(self, west: Place, east: Place) -> bool {
        let (west, east) = (self.at(west), self.at(east));
        let mut any = 0;
        for lane in 0..CHUNK {
            any |= west[lane] | east[lane];
        }
        any == 0
    }
}

pub(super) trait ChunkKernel {
    fn next(&self, windows: ChunkWindows) -> Chunk;
}

impl ChunkKernel for Matcher {
    fn next(&self, windows: ChunkWindows) -> Chunk {
        let last_state = (self.states() - 1) as u8;
        let mut previous = None;
        std::array::from_fn(|lane| {
            let window = std::array::from_fn(|place| windows.at(place)[lane].min(last_state));
            previous = previous.filter(|&(known, _)| known == window);
            previous.get_or_insert_with(|| (window, Matcher::next(self, &window))).1
        })
    }
}

#[derive(Default)]
pub(super) struct RunScratch {
    source: Vec<u8>,
    target: Vec<u8>,
}

#[inline(always)]
pub(super) fn step(
    kernel: &impl ChunkKernel,
    is_quiescent: bool,
    block: ByteBlock,
    scratch: &mut RunScratch,
) {
    let ByteBlock { source, source_stride, target, target_stride, width, height, .. } = block;
    if width >= WIDE || width % CHUNK == 0 {
        for y in 0..height {
            let row = &mut target[y * target_stride..][..width];
            step_run(kernel, is_quiescent, &source[y * source_stride..], source_stride, row);
        }
        return;
    }
    for top in (0..height).step_by(ROWS_PER_RUN) {
        let rows = ROWS_PER_RUN.min(height - top);
        let (mut cells, mut stride) = (&source[top * source_stride..], source_stride);
        if stride > width + MAX_GAP || (rows - 1) * stride + width < CHUNK {
            stride = width + 2;
            let packed = grown(&mut scratch.source, (rows + 2) * stride + CHUNK);
            for y in 0..rows + 2 {
                copy_row(&cells[y * source_stride..], &mut packed[y * stride..], stride);
            }
            cells = packed;
        }
        let run = grown(&mut scratch.target, CHUNK.max((rows - 1) * stride + width));
        step_run(kernel, is_quiescent, cells, stride, run);
        for y in 0..rows {
            copy_row(&run[y * stride..], &mut target[(top + y) * target_stride..], width);
        }
    }
}

/// `run` holds at least one chunk.
#[inline(always)]
fn step_run(
    kernel: &impl ChunkKernel,
    is_quiescent: bool,
    cells: &[u8],
    stride: usize,
    run: &mut [u8],
) {
    let (middle, bottom) = (stride, 2 * stride);
    let offsets = &[0, 1, 2, middle, middle + 1, middle + 2, bottom, bottom + 1, bottom + 2];
    for index in 0..run.len().div_ceil(CHUNK) {
        let start = (index * CHUNK).min(run.len() - CHUNK);
        let windows = ChunkWindows { cells: &cells[start..], offsets };
        *chunk_mut(run, start) =
            if is_quiescent && windows.is_empty() { [0; CHUNK] } else { kernel.next(windows) };
    }
}
