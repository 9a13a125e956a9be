//! Counts and noise for a group that has neither, by way of its bytes after each generation.

use super::counts::Counts;
use super::noise::{Flips, Noise};
use super::{Batch, Group};
use crate::budget::Lease;
use crate::pattern::block::{low_bits, set_bits};
use crate::simd::InstructionSet;
use crate::{Control, Int, Result};

/// This many cells can be counted in a byte, which makes the loop vector code.
const CELLS_PER_SUM: usize = 192;

struct StepwiseGroup {
    inner: Box<dyn Group>,
    noise: Option<Flips>,
    simd: InstructionSet,
    board_cells: usize,
    first_cell: usize,
    generation: u64,
    cells: Vec<u8>,
    before: Vec<u8>,
    _lease: Lease,
}

/// `inner` holds this many boards.
pub(super) fn boxed(inner: Box<dyn Group>, boards: usize, batch: &Batch) -> Result<Box<dyn Group>> {
    let (board_cells, mut lease) = (batch.shape.cells(), batch.setup.budget.lease());
    let flips = |noise: &Noise| noise.flips(boards * board_cells, batch.setup.simd, &mut lease);
    Ok(Box::new(StepwiseGroup {
        inner,
        noise: batch.noise.as_ref().map(flips).transpose()?,
        simd: batch.setup.simd,
        board_cells,
        first_cell: 0,
        generation: 0,
        cells: lease.filled(boards * board_cells, 0)?,
        before: lease.filled(boards * board_cells, 0)?,
        _lease: lease,
    }))
}

impl StepwiseGroup {
    fn step(&mut self, control: &mut Control) -> Result<()> {
        let Self { inner, cells, before, first_cell, .. } = self;
        std::mem::swap(cells, before);
        inner.advance(&1.into(), control)?;
        inner.store(cells)?;
        self.generation += 1;
        let generation = self.generation;
        if let Some(flips) = &mut self.noise {
            let span = *first_cell..*first_cell + cells.len();
            flips.draw(generation, span.clone());
            for (word, cells) in flips.words(span).zip(cells.chunks_mut(64)) {
                for bit in set_bits(word & low_bits(cells.len())) {
                    cells[bit as usize] = u8::from(cells[bit as usize] == 0);
                }
            }
            inner.load(cells, *first_cell)?;
        }
        control.spend(cells.len() as u64 / 8 + 100, || generation.into())
    }
}

#[inline(always)]
fn counts_of(before: &[u8], now: &[u8]) -> Counts {
    let mut counts = [0; 3];
    for (before, now) in before.chunks(CELLS_PER_SUM).zip(now.chunks(CELLS_PER_SUM)) {
        let mut sums = [0_u8; 3];
        for (&old, &new) in before.iter().zip(now) {
            let (was, is) = (u8::from(old != 0), u8::from(new != 0));
            sums = [
                sums[0].wrapping_add(is),
                sums[1].wrapping_add(is & !was),
                sums[2].wrapping_add(was & !is),
            ];
        }
        counts = [0, 1, 2].map(|kind| counts[kind] + u64::from(sums[kind]));
    }
    counts
}

impl Group for StepwiseGroup {
    fn load(&mut self, boards: &[u8], first_cell: usize) -> Result<()> {
        (self.first_cell, self.generation) = (first_cell, 0);
        for cells in [&mut self.cells, &mut self.before] {
            cells.clear();
            cells.extend_from_slice(boards);
        }
        self.inner.load(boards, first_cell)
    }

    fn advance(&mut self, generations: &Int, control: &mut Control) -> Result<()> {
        (0..generations.saturating_u64()).try_for_each(|_| self.step(control))
    }

    fn store(&mut self, boards: &mut [u8]) -> Result<()> {
        boards.copy_from_slice(&self.cells);
        Ok(())
    }

    fn series(
        &mut self,
        counts: &mut [Counts],
        length: usize,
        control: &mut Control,
    ) -> Result<()> {
        for time in 0..length {
            if time > 0 {
                self.step(control)?;
            }
            let boards =
                self.before.chunks(self.board_cells).zip(self.cells.chunks(self.board_cells));
            for ((before, now), counts) in boards.zip(counts.chunks_mut(length)) {
                counts[time] = self.simd.enabled(
                    #[inline(always)]
                    || counts_of(before, now),
                );
            }
        }
        Ok(())
    }
}
