//! Tiles of one byte a cell, in rows, for the rules that have no bit planes. A step is one
//! generation.

use super::batch::{TileBatch, TileStepper};
use super::neighbours::{Change, change_at};
use crate::kernel::{ByteKernel, ByteScratch, Parity};
use crate::packing::{pack_eight, pack_nonzero, unpack_eight};
use crate::pattern::Block;
use crate::simd::{InstructionSet, Line};

/// The unit in which rows are copied and compared. A side is a multiple of it.
type RowChunk = [u8; CHUNK];
const CHUNK: usize = 32;

/// Smaller tiles follow activity more closely, and larger ones spend less on their border.
pub(super) fn side(reach: usize) -> usize {
    match reach {
        0..=2 => CHUNK,
        _ => (2 * reach).max((4 * reach).min(256)).next_multiple_of(2 * CHUNK),
    }
}

pub(super) fn stepper(kernel: &ByteKernel, simd: InstructionSet) -> Box<dyn TileStepper> {
    let (side, border) = (side(kernel.reach()), 2 * kernel.reach());
    let row_chunks = side / CHUNK;
    let border_columns = [side - border..side, 0..border].map(|columns| {
        let byte = |x| if columns.contains(&x) { 0xff } else { 0 };
        (0..row_chunks).map(|chunk| std::array::from_fn(|x| byte(chunk * CHUNK + x))).collect()
    });
    Box::new(ByteStepper {
        kernel: kernel.clone(),
        scratch: ByteScratch::default(),
        simd,
        side,
        window: vec![[0; CHUNK]; 2 * row_chunks * (side + border)],
        result: vec![[0; CHUNK]; row_chunks * side],
        border_columns,
    })
}

struct ByteStepper {
    kernel: ByteKernel,
    scratch: ByteScratch,
    simd: InstructionSet,
    side: usize,
    /// Whole rows of two tiles side by side, which are faster to copy than parts of rows.
    window: Vec<RowChunk>,
    result: Vec<RowChunk>,
    /// By phase, a row with ones in the columns that the neighbour beside depends on.
    border_columns: [Vec<RowChunk>; 2],
}

impl TileStepper for ByteStepper {
    fn step(&mut self, batch: &mut TileBatch) {
        self.simd.enabled(
            #[inline(always)]
            || match self.side / CHUNK {
                // Constant lengths let the loops over a row unroll.
                1 => self.step_batch(batch, 1),
                2 => self.step_batch(batch, 2),
                row_chunks => self.step_batch(batch, row_chunks),
            },
        );
    }

    fn batch_len(&self) -> usize {
        1
    }

    fn work_per_visit(&self) -> u64 {
        let cells = self.side * (self.side + self.kernel.reach());
        (cells as f32 * (self.kernel.work_per_cell() + 0.05)) as u64
    }
}

impl ByteStepper {
    #[inline(always)]
    fn step_batch(&mut self, batch: &mut TileBatch, row_chunks: usize) {
        let (side, border, phase) = (row_chunks * CHUNK, 2 * self.kernel.reach(), batch.phase);
        let tile_lines = side * side / size_of::<Line>();
        let id = match *batch.tiles.ids {
            [] => return,
            [id] => id,
            _ => unreachable!("a batch of bytes is one tile"),
        };
        let [own, beside, vertical, diagonal] = batch.sources.around(id, tile_lines);
        let (bands, first_column) = if phase == 0 {
            ([(own, beside, 0..side), (vertical, diagonal, 0..border)], 0)
        } else {
            ([(diagonal, vertical, side - border..side), (beside, own, 0..side)], side - border)
        };
        let mut window_rows = self.window.chunks_exact_mut(2 * row_chunks);
        for (west, east, rows) in bands {
            let chunks = rows.start * row_chunks..rows.end * row_chunks;
            let west = bytemuck::cast_slice(west)[chunks.clone()].chunks_exact(row_chunks);
            let east = bytemuck::cast_slice(east)[chunks].chunks_exact(row_chunks);
            for ((west, east), row) in west.zip(east).zip(&mut window_rows) {
                row[..row_chunks].copy_from_slice(west);
                row[row_chunks..].copy_from_slice(east);
            }
        }
        if let (Some(&next), ..=2) = (batch.tiles.later.last(), row_chunks) {
            batch.prefetch(next, tile_lines);
        }
        let source = &self.window.as_flattened()[first_column..];
        let result = self.result.as_flattened_mut();
        // A tile lies as far along as it lies down, plus whole sides, from the field's origin.
        let parity = Parity { generation_is_odd: batch.from_odd_generation, corner_is_odd: false };
        self.kernel.step(source, 2 * side, result, side, side, side, parity, &mut self.scratch);

        batch.finish::<_, 1>(
            phase,
            tile_lines,
            std::iter::once(()),
            #[inline(always)]
            |(), target| {
                let target: &mut [RowChunk] = bytemuck::cast_slice_mut(target);
                let split = row_chunks * if phase == 0 { side - border } else { border };
                let mut change = 0;
                for (chunks, in_end_border) in
                    [(0..split, phase == 1), (split..target.len(), phase == 0)]
                {
                    let (new, old) = (&self.result[chunks.clone()], &mut target[chunks]);
                    let columns = &self.border_columns[phase][..row_chunks];
                    let (anywhere, in_side_border) = replace(old, new, columns);
                    change |= change_at(phase, false, in_end_border) * Change::from(anywhere);
                    change |= change_at(phase, true, in_end_border) * Change::from(in_side_border);
                }
                change
            },
        );
    }
}

/// Copies rows, and says whether any cell has changed, and whether one in `columns` has.
#[inline(always)]
fn replace(old: &mut [RowChunk], new: &[RowChunk], columns: &[RowChunk]) -> (bool, bool) {
    let (mut anywhere, mut in_columns) = (0, 0);
    for (chunk, mask) in columns.iter().enumerate() {
        let mut difference = [0; CHUNK];
        for (old, new) in old.chunks_exact_mut(columns.len()).zip(new.chunks_exact(columns.len())) {
            let (old, new) = (std::mem::replace(&mut old[chunk], new[chunk]), new[chunk]);
            for x in 0..CHUNK {
                difference[x] |= old[x] ^ new[x];
            }
        }
        for x in 0..CHUNK {
            anywhere |= difference[x];
            in_columns |= difference[x] & mask[x];
        }
    }
    (anywhere != 0, in_columns != 0)
}

/// The indices of the eight lanes that hold a block's rows.
fn lanes_of(side: usize, column: usize, row: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..8).map(move |y| (8 * y, (8 * row + y) * (side / 8) + column))
}

pub(super) fn occupied(tile: &[Line], side: usize, column: usize, row: usize) -> u64 {
    let lanes: &[u64] = bytemuck::cast_slice(tile);
    lanes_of(side, column, row)
        .fold(0, |block, (shift, lane)| block | pack_nonzero(lanes[lane]) << shift)
}

pub(super) fn read(tile: &[Line], side: usize, planes: usize, column: usize, row: usize) -> Block {
    let lanes: &[u64] = bytemuck::cast_slice(tile);
    let mut block = [0; 8];
    for (shift, lane) in lanes_of(side, column, row) {
        for (digit, plane) in block[..planes].iter_mut().enumerate() {
            *plane |= pack_eight(lanes[lane] >> digit) << shift;
        }
    }
    block
}

pub(super) fn add(tile: &mut [Line], side: usize, column: usize, row: usize, planes: &[u64]) {
    let lanes: &mut [u64] = bytemuck::cast_slice_mut(tile);
    for (shift, lane) in lanes_of(side, column, row) {
        for (digit, plane) in planes.iter().enumerate() {
            lanes[lane] |= unpack_eight(plane >> shift) << digit;
        }
    }
}

pub(super) fn erase(tile: &mut [Line], side: usize, column: usize, row: usize, cells: u64) {
    let lanes: &mut [u64] = bytemuck::cast_slice_mut(tile);
    for (shift, lane) in lanes_of(side, column, row) {
        lanes[lane] &= !(unpack_eight(cells >> shift) * 0xff);
    }
}

#[inline(always)]
pub(super) fn population(tiles: &[Line]) -> u64 {
    let mut count = 0;
    for line in bytemuck::cast_slice::<_, [u8; 64]>(tiles) {
        count += u64::from(line.iter().map(|&state| u8::from(state != 0)).sum::<u8>());
    }
    count
}
