//! A board of one byte a cell, for the rules that have no bit planes.
//!
//! Two buffers take turns. Each has a border as wide as the rule's reach, filled before each step.
//! Threads take bands of rows from a queue. If one generation takes long, the bands are stepped in
//! rectangular *pieces*, between which the run can stop.

use super::{BoardArea, DenseBoard, Joins, Stepped, generations_within, twisted_border};
use crate::budget::{Budget, Lease};
use crate::engine::Setup;
use crate::kernel::{ByteKernel, ByteScratch, Parity};
use crate::pattern::{Bitmap, block::planes_for};
use crate::simd::InstructionSet;
use crate::{Result, parallel};
use std::sync::Mutex;

const WORK_PER_BATCH: f64 = 500_000.0;
/// Threads start anew in every generation, which takes about 50 µs.
const WORK_PER_THREAD: f64 = 300_000.0;
const MAX_BANDS_PER_THREAD: usize = 4;
/// A band rereads a border of the rule's reach, so extra bands are at least this many times as high.
const LEAST_BAND_REACHES: usize = 32;
const GENERATIONS_PER_COMPARISON: u64 = 2;
/// The tests cut even small boards into pieces.
const WORK_PER_PIECE: f64 = if cfg!(test) { 1000.0 } else { 100_000_000.0 };

struct ByteBoard {
    cells: Vec<u8>,
    next: Vec<u8>,
    width: usize,
    height: usize,
    reach: usize,
    stride: usize,
    planes: usize,
    wraps: [bool; 2],
    /// On a twisted grid, the index of each border cell and of the cell it copies.
    border_cells: Vec<(usize, usize)>,
    kernel: ByteKernel,
    /// See [`Parity::corner_is_odd`].
    corner_is_odd: bool,
    /// One for each thread.
    scratches: Vec<ByteScratch>,
    band_rows: usize,
    /// Their rows count from the top of a band.
    pieces: Vec<BoardArea>,
    /// How many pieces of the next generation are done.
    pieces_done: usize,
    saved: Option<(Vec<u8>, Lease)>,
    /// The row where the last comparison found a difference.
    differing_row: usize,
    _lease: Lease,
}

pub(super) fn boxed(
    width: usize,
    height: usize,
    corner_is_odd: bool,
    joins: &Joins,
    kernel: &ByteKernel,
    setup: &Setup,
) -> Result<Box<dyn DenseBoard>> {
    let (reach, mut lease) = (kernel.reach(), setup.budget.lease());
    let stride = width + 2 * reach;
    let size = stride.saturating_mul(height + 2 * reach);
    let (cells, next) = (lease.filled(size, 0)?, lease.filled(size, 0)?);
    let (mut wraps, mut border_cells) = ([false; 2], Vec::new());
    match joins {
        Joins::Straight(straight) => wraps = *straight,
        Joins::Twisted(topology) => {
            let index = |[x, y]: [usize; 2]| y * stride + x;
            lease.reserve(&mut border_cells, 2 * (width + height + 2))?;
            border_cells.extend(
                twisted_border(topology, width, height)
                    .filter_map(|(target, source)| Some((index(target), index(source?)))),
            );
        }
    }
    let work = width as f64 * height as f64 * f64::from(kernel.work_per_cell());
    let threads =
        setup.threads.min((work / WORK_PER_THREAD) as usize).min(height / (4 * reach)).max(1);
    let bands_each = match threads {
        1 => 1,
        _ => (height / (threads * LEAST_BAND_REACHES * reach)).clamp(1, MAX_BANDS_PER_THREAD),
    };
    let band_rows = height.div_ceil(threads * bands_each);
    Ok(Box::new(ByteBoard {
        cells,
        next,
        width,
        height,
        reach,
        stride,
        planes: planes_for((setup.states - 1) as u8),
        wraps,
        border_cells,
        kernel: kernel.clone(),
        corner_is_odd,
        scratches: (0..threads).map(|_| ByteScratch::default()).collect(),
        band_rows,
        pieces: pieces(width, band_rows, WORK_PER_PIECE / bands_each as f64, kernel),
        pieces_done: 0,
        saved: None,
        differing_row: 0,
        _lease: lease,
    }))
}

/// Cuts a band into pieces. Each rereads a border of the rule's reach, so none is made very flat.
fn pieces(width: usize, height: usize, work: f64, kernel: &ByteKernel) -> Vec<BoardArea> {
    let cells = (work / f64::from(kernel.work_per_cell())) as usize + 1;
    let least_rows = (16 * kernel.reach()).min(cells.isqrt()).min(height);
    let columns = width.div_ceil(width.div_ceil(cells / least_rows));
    let rows = cells / columns;
    let corners =
        (0..height).step_by(rows).flat_map(|y| (0..width).step_by(columns).map(move |x| (x, y)));
    corners.map(|(x, y)| BoardArea { x, y, width: columns.min(width - x), height: rows }).collect()
}

impl ByteBoard {
    fn row_start(&self, y: usize) -> usize {
        (y + self.reach) * self.stride + self.reach
    }

    fn row(&self, y: usize) -> &[u8] {
        &self.cells[self.row_start(y)..][..self.width]
    }

    /// Fills outward, so that a border wider than the board goes round it more than once.
    fn fill_border(&mut self) {
        let Self { width, height, reach, stride, .. } = *self;
        if self.wraps[0] {
            for row in self.cells.chunks_exact_mut(stride).skip(reach).take(height) {
                for out in 0..reach {
                    row[reach - 1 - out] = row[reach - 1 - out + width];
                    row[reach + width + out] = row[reach + out];
                }
            }
        }
        if self.wraps[1] {
            for out in 0..reach {
                for (from, to) in [
                    (reach - 1 - out + height, reach - 1 - out),
                    (reach + out, reach + height + out),
                ] {
                    self.cells.copy_within(from * stride..(from + 1) * stride, to * stride);
                }
            }
        }
        for &(target, source) in &self.border_cells {
            self.cells[target] = self.cells[source];
        }
    }

    /// Steps the next piece of every band, and says whether that has completed a generation.
    fn step_piece(&mut self, generation_is_odd: bool) -> bool {
        if self.pieces_done == 0 {
            self.fill_border();
        }
        let Self { height, reach, stride, band_rows, corner_is_odd, .. } = *self;
        let parity = Parity { generation_is_odd, corner_is_odd };
        let (cells, kernel, piece) = (&self.cells, &self.kernel, self.pieces[self.pieces_done]);
        let corner = piece.y * stride + piece.x;
        let next = &mut self.next[reach * stride..(reach + height) * stride];
        let bands = Mutex::new(next.chunks_mut(band_rows * stride).enumerate());
        let next_band = || parallel::lock(&bands).next();
        let step_bands = |scratch: &mut ByteScratch| {
            while let Some((index, band)) = next_band() {
                let rows = (band.len() / stride).saturating_sub(piece.y).min(piece.height);
                if rows > 0 {
                    let source = &cells[index * band_rows * stride + corner..];
                    let target = &mut band[corner + reach..];
                    let parity = parity.moved(index * band_rows + piece.y + piece.x);
                    kernel.step(source, stride, target, stride, piece.width, rows, parity, scratch);
                }
            }
        };
        // One band needs no threads, and a tiny board would notice their allocations.
        if band_rows == height || parallel::together(&mut self.scratches, step_bands).is_none() {
            step_bands(&mut self.scratches[0]);
        }
        self.pieces_done = (self.pieces_done + 1) % self.pieces.len();
        if self.pieces_done == 0 {
            std::mem::swap(&mut self.cells, &mut self.next);
        }
        self.pieces_done == 0
    }

    fn repeats(&mut self) -> bool {
        let Some((saved, _)) = &self.saved else {
            return false;
        };
        let mut rows = (self.differing_row..self.height).chain(0..self.differing_row);
        let differing = rows.find(|&y| self.row(y) != &saved[self.row_start(y)..][..self.width]);
        self.differing_row = differing.unwrap_or(0);
        differing.is_none()
    }
}

fn is_blank(cells: &[u8]) -> bool {
    cells.iter().fold(0, |any, cell| any | cell) == 0
}

impl DenseBoard for ByteBoard {
    fn step(&mut self, generations: u64, first_is_odd: bool, compare: bool) -> Stepped {
        let work = self.work_per_generation();
        if self.pieces.len() > 1 {
            let is_whole = generations > 0 && self.step_piece(first_is_odd);
            // This may find an odd period, which is no true one if the background alternates.
            let repeat_after = (is_whole && !self.kernel.alternates && self.repeats()).then_some(1);
            let work = work / self.pieces.len() as f64;
            return Stepped { generations: is_whole.into(), work, repeat_after };
        }
        for done in 1..=generations {
            self.step_piece(first_is_odd == (done % 2 == 1));
            if compare && done % GENERATIONS_PER_COMPARISON == 0 && self.repeats() {
                let work = work * done as f64;
                return Stepped { generations: done, work, repeat_after: Some(done) };
            }
        }
        Stepped { generations, work: work * generations as f64, repeat_after: None }
    }

    fn work_per_generation(&self) -> f64 {
        self.cells.len() as f64 * f64::from(self.kernel.work_per_cell()) + 50.0
    }

    fn batch_generations(&self) -> u64 {
        generations_within(WORK_PER_BATCH, self.work_per_generation(), GENERATIONS_PER_COMPARISON)
    }

    fn save_copy(&mut self, budget: &Budget) -> Result<()> {
        self.drop_copy();
        let (mut copy, mut lease) = (Vec::new(), budget.lease());
        lease.reserve(&mut copy, self.cells.len())?;
        copy.extend_from_slice(&self.cells);
        self.saved = Some((copy, lease));
        Ok(())
    }

    fn drop_copy(&mut self) {
        self.saved = None;
    }

    fn population(&self) -> u64 {
        (0..self.height).map(|y| self.row(y).iter().filter(|&&cell| cell != 0).count() as u64).sum()
    }

    fn bounds(&self) -> Option<BoardArea> {
        let top = (0..self.height).find(|&y| !is_blank(self.row(y)))?;
        let bottom = (0..self.height).rfind(|&y| !is_blank(self.row(y)))? + 1;
        let (mut left, mut right) = (self.width, 0);
        for row in (top..bottom).map(|y| self.row(y)) {
            if !is_blank(&row[..left]) {
                left = row.iter().position(|&cell| cell != 0)?;
            }
            if !is_blank(&row[right..]) {
                right = row.iter().rposition(|&cell| cell != 0)? + 1;
            }
        }
        Some(BoardArea { x: left, y: top, width: right - left, height: bottom - top })
    }

    fn read(&self, area: BoardArea, budget: &Budget) -> Result<Bitmap> {
        let mut bitmap = Bitmap::new(area.width, area.height, self.planes, budget)?;
        let (mut states, mut lease) = (Vec::new(), budget.lease());
        lease.reserve(&mut states, area.width * area.height)?;
        for y in area.y..area.y + area.height {
            states.extend_from_slice(&self.row(y)[area.x..][..area.width]);
        }
        bitmap.pack_bytes(&states, InstructionSet::best());
        Ok(bitmap)
    }

    fn write(&mut self, area: BoardArea, cells: &Bitmap, _: &Budget) -> Result<()> {
        // Any pieces in the other buffer are out of date, but its dead border must stay dead.
        self.pieces_done = 0;
        let states = &mut self.next[..area.width * area.height];
        cells.unpack_bytes(states, InstructionSet::best());
        for (y, row) in states.chunks_mut(area.width).enumerate() {
            let start = (area.y + y + self.reach) * self.stride + self.reach + area.x;
            self.cells[start..][..area.width].copy_from_slice(row);
            row.fill(0);
        }
        Ok(())
    }
}
