//! A step under a rule on bytes, such as Larger than Life: two generations of all that can change.
//!
//! It never takes more, so it keeps to any limit on generations and any allowed area.

use super::changes::{Change, Piece, add_changes};
use super::regions::{LAG, WINDOW_PITCH, add_merged};
use super::step::{Step, StepEnd};
use super::strips::{SIDE, Strips};
use crate::geometry::SmallRect;
use crate::kernel::{ByteKernel, ByteScratch, Parity};
use crate::pattern::block::low_bits;
use crate::simd::{Job, MAX_LANES, Word};

/// A rule's kernel, and working memory.
pub(super) struct ByteStepper {
    kernel: ByteKernel,
    scratch: ByteScratch,
    /// The cells that can change. None is needed to compute another.
    cores: Vec<SmallRect>,
    /// Three generations around one core. Each lacks the outer cells of the one before.
    generations: [Vec<u8>; 3],
    rows: Vec<u64>,
    pieces: Vec<Piece>,
    /// The changes of this step, as they were found.
    unjoined: Vec<Change>,
}

impl Job for (&mut ByteStepper, Step<'_>) {
    type Output = StepEnd;

    #[inline(always)]
    fn run<W: Word>(self) -> StepEnd {
        W::enabled(
            #[inline(always)]
            || self.0.step::<W>(self.1),
        )
    }
}

impl ByteStepper {
    pub(super) fn new(kernel: ByteKernel) -> Self {
        let (scratch, cores, generations, pieces, unjoined) = Default::default();
        Self {
            kernel,
            scratch,
            cores,
            generations,
            rows: vec![0; SIDE + MAX_LANES],
            pieces,
            unjoined,
        }
    }

    #[inline(always)]
    fn step<W: Word>(&mut self, step: Step) -> StepEnd {
        let Step { cells, changes, mut envelope, .. } = step;
        let spread = LAG * self.kernel.reach() as i64;
        for change in changes.drain(..) {
            let is_near = |one: SmallRect, other| one.grown(spread).meets(other);
            add_merged(&mut self.cores, change.area.grown(spread), is_near, SmallRect::union);
        }
        let mut end = StepEnd::after(LAG as u64);
        while let Some(core) = self.cores.pop() {
            let stride = self.compute::<W>(cells, core);
            end.computed = end.computed.union(core);
            let computed_cells = LAG as f32 * self.generations[0].len() as f32;
            end.work += (computed_cells * self.kernel.work_per_cell()) as u64;
            if let Some(envelope) = &mut envelope {
                self.add_to_envelope::<W>(envelope, core, stride, cells.planes);
            }
            self.write::<W>(cells, core, stride);
        }
        // The changes of a large ship may lie far apart, and are to be one.
        let is_near = |one: Change, other: Change| one.area.grown(2 * spread).meets(other.area);
        for change in self.unjoined.drain(..) {
            add_merged(changes, change, is_near, Change::joined);
        }
        end
    }

    /// Fills the generations, and gives the length of their rows.
    #[inline(always)]
    fn compute<W: Word>(&mut self, cells: &Strips, core: SmallRect) -> usize {
        let reach = self.kernel.reach() as i64;
        let source = core.grown(LAG * reach);
        let stride = (source.width() as usize).next_multiple_of(64);
        for bytes in &mut self.generations {
            // The spare row lets 64 cells be read from anywhere.
            bytes.resize(stride * (source.height() as usize + 1), 0);
        }
        let rows = self.generations[0].chunks_exact_mut(stride);
        for (y, row) in (source.start[1]..source.end[1]).zip(rows) {
            for plane in 0..cells.planes {
                for (x, word) in (source.start[0]..source.end[0]).step_by(64).zip(&mut self.rows) {
                    *word = cells.row(plane, [x, y]);
                }
                W::unpack(&self.rows, 1, plane, row);
            }
        }
        for time in 0..LAG as usize {
            let area = source.grown(-(time as i64 + 1) * reach);
            let [columns, rows] = [area.width() as usize, area.height() as usize];
            let [now, next] = self.generations.get_disjoint_mut([time, time + 1]).expect("three");
            let parity = Parity { generation_is_odd: time == 1, ..Parity::default() };
            self.kernel.step(now, stride, next, stride, columns, rows, parity, &mut self.scratch);
        }
        stride
    }

    /// One plane of 64 cells of a generation, from so many columns and rows into the core.
    #[inline(always)]
    fn bits<W: Word>(&self, time: usize, stride: usize, [x, y]: [usize; 2], plane: usize) -> u64 {
        let border = (LAG as usize - time) * self.kernel.reach();
        let bytes = &self.generations[time][(border + y) * stride + border + x..];
        W::gather_bits(bytes.first_chunk().expect("there is a spare row"), plane)
    }

    #[inline(always)]
    fn add_to_envelope<W: Word>(
        &mut self,
        envelope: &mut Strips,
        core: SmallRect,
        stride: usize,
        planes: usize,
    ) {
        let (columns, rows) = (core.width() as usize, core.height() as usize);
        for x in (0..columns).step_by(64) {
            for y in 0..rows {
                let mut live = 0;
                for time in 0..=LAG as usize {
                    for plane in 0..planes {
                        live |= self.bits::<W>(time, stride, [x, y], plane);
                    }
                }
                self.rows[y] = live & low_bits((columns - x).min(64));
            }
            envelope.add_rows([core.start[0] + x as i64, core.start[1]], &self.rows[..rows]);
        }
    }

    /// Writes the last generation, and adds its changes.
    #[inline(always)]
    fn write<W: Word>(&mut self, cells: &mut Strips, core: SmallRect, stride: usize) {
        let (columns, rows) = (core.width() as usize, core.height() as usize);
        for x in (0..columns).step_by(WINDOW_PITCH as usize) {
            let corner @ [left, top] = [core.start[0] + x as i64, core.start[1]];
            let inside = low_bits((columns - x).min(WINDOW_PITCH as usize));
            for y in 0..rows {
                self.rows[y] = 0;
                for plane in 0..cells.planes {
                    let (at, new) = (
                        [left, top + y as i64],
                        self.bits::<W>(LAG as usize, stride, [x, y], plane),
                    );
                    let changed = (new ^ cells.row(plane, at)) & inside;
                    cells.invert(plane, at, changed);
                    self.rows[y] |= changed;
                }
            }
            let rows = &self.rows[..rows + MAX_LANES];
            add_changes::<W>(&mut self.unjoined, corner, rows, &mut self.pieces);
        }
    }
}
