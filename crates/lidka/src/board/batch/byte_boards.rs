//! Small boards under a byte rule, side by side in one block so that vectors are full.
//!
//! Each board has a border of its own, as wide as the rule's reach. The kernel steps the block as
//! if it were one board, which spoils the borders between them, so those are filled before every
//! step. It never writes the block's outer border.

use super::{BoardShape, Group, GroupSize, step_with_reports};
use crate::budget::{Budget, Lease};
use crate::kernel::{ByteKernel, ByteScratch, Parity};
use crate::{Control, Int, Result};

const BLOCK_WIDTH: usize = 512;

/// The size of a group for a call with `count` boards.
pub(super) fn size(shape: BoardShape, kernel: &ByteKernel, count: usize) -> GroupSize {
    let border = 2 * kernel.reach();
    let boards = (BLOCK_WIDTH / (shape.width + border)).min(count).max(1);
    let stride = boards * (shape.width + border);
    GroupSize {
        boards,
        computed_cells: (stride - border).saturating_mul(shape.height),
        bytes: stride.saturating_mul(shape.height + border).saturating_mul(2),
    }
}

struct ByteBoards {
    shape: BoardShape,
    kernel: ByteKernel,
    scratch: ByteScratch,
    stride: usize,
    /// Each column of a border, with the column that it copies.
    border_columns: Vec<(usize, usize)>,
    cells: Vec<u8>,
    next: Vec<u8>,
    _lease: Lease,
}

pub(super) fn boxed(
    shape: BoardShape,
    kernel: &ByteKernel,
    boards: usize,
    budget: &Budget,
) -> Result<Box<dyn Group>> {
    let (reach, mut lease) = (kernel.reach(), budget.lease());
    let pitch = shape.width + 2 * reach;
    let border = (0..reach).chain(reach + shape.width..pitch);
    let border_columns = (0..boards).map(|board| board * pitch).flat_map(|left| {
        // With dead edges, every border copies column 0, which is always dead.
        let source = move |x| if shape.wraps { left + wrapped(x, reach, shape.width) } else { 0 };
        border.clone().map(move |x| (left + x, source(x)))
    });
    let length = boards * pitch * (shape.height + 2 * reach);
    Ok(Box::new(ByteBoards {
        shape,
        kernel: kernel.clone(),
        scratch: ByteScratch::default(),
        stride: boards * pitch,
        border_columns: border_columns.collect(),
        cells: lease.filled(length, 0)?,
        next: lease.filled(length, 0)?,
        _lease: lease,
    }))
}

/// Where in a side `position` wraps to on a torus. Both count from the border's start.
fn wrapped(position: usize, reach: usize, side: usize) -> usize {
    reach + (position + side - reach % side) % side
}

impl ByteBoards {
    /// Where each row starts, board by board.
    fn row_starts(&self) -> impl Iterator<Item = usize> + use<> {
        let (BoardShape { width, height, .. }, reach) = (self.shape, self.kernel.reach());
        let stride = self.stride;
        let lefts = (reach..stride).step_by(width + 2 * reach);
        lefts.flat_map(move |x| (reach..reach + height).map(move |y| y * stride + x))
    }

    fn step(&mut self) {
        let (height, reach, stride) = (self.shape.height, self.kernel.reach(), self.stride);
        for row in self.cells.chunks_exact_mut(stride).skip(reach).take(height) {
            self.border_columns.iter().for_each(|&(to, from)| row[to] = row[from]);
        }
        if self.shape.wraps {
            for y in (0..reach).chain(reach + height..height + 2 * reach) {
                let from = wrapped(y, reach, height) * stride;
                self.cells.copy_within(from..from + stride, y * stride);
            }
        }
        let (target, width) = (&mut self.next[reach * stride + reach..], stride - 2 * reach);
        let (parity, scratch) = (Parity::default(), &mut self.scratch);
        self.kernel.step(&self.cells, stride, target, stride, width, height, parity, scratch);
        std::mem::swap(&mut self.cells, &mut self.next);
    }
}

impl Group for ByteBoards {
    fn load(&mut self, boards: &[u8], _: usize) -> Result<()> {
        for (row, start) in boards.chunks_exact(self.shape.width).zip(self.row_starts()) {
            self.cells[start..][..row.len()].copy_from_slice(row);
        }
        Ok(())
    }

    fn advance(&mut self, generations: &Int, control: &mut Control) -> Result<()> {
        let work = self.cells.len() as f64 * f64::from(self.kernel.work_per_cell());
        step_with_reports(generations, work, control, |count| (0..count).for_each(|_| self.step()))
    }

    fn store(&mut self, boards: &mut [u8]) -> Result<()> {
        for (row, start) in boards.chunks_exact_mut(self.shape.width).zip(self.row_starts()) {
            row.copy_from_slice(&self.cells[start..][..row.len()]);
        }
        Ok(())
    }
}
