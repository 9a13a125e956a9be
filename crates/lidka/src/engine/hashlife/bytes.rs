//! Leaves of one byte a cell, for rule tables. A table costs so much a cell that even squares of
//! 4×4 are worth remembering.

use super::access::LeafWord;
use super::leaf::{LeafKernel, LeafStep};
use super::leap::scratch;
use super::store::{Quad, leaf_position};
use crate::kernel::{ByteKernel, ByteScratch, Parity};
use crate::pattern::Block;
use crate::pattern::block::{planes_for, transpose_bytes, transposed};
use crate::{Error, Result};

const SIDE: usize = 4;

pub(super) fn kernel(kernel: &ByteKernel, states: u16) -> Result<Box<dyn LeafKernel>> {
    let (mut scratch, mut next) = (ByteScratch::default(), [0]);
    kernel.step(&[0; 9], 3, &mut next, 1, 1, 1, Parity::default(), &mut scratch);
    if next != [0] {
        return Err(Error::unsupported("HashLife cannot run a rule that fills empty space"));
    }
    let state_planes = planes_for((states - 1) as u8);
    Ok(Box::new(ByteLeaves { kernel: kernel.clone(), scratch, state_planes, bands: Vec::new() }))
}

struct ByteLeaves {
    kernel: ByteKernel,
    scratch: ByteScratch,
    state_planes: usize,
    /// Two generations of a batch, whose squares lie side by side so that the rows are long.
    bands: Vec<u8>,
}

/// Where each half of each row of a block starts in a group of leaves.
fn half_rows() -> impl Iterator<Item = usize> {
    let corners = (0..16).map(|half| (half % 2 * 4, half / 2));
    corners.map(|(x, y)| (y / SIDE * 2 + x / SIDE) * SIDE * SIDE + y % SIDE * SIDE)
}

impl LeafKernel for ByteLeaves {
    fn level(&self) -> u32 {
        SIDE.ilog2()
    }

    fn words(&self) -> usize {
        SIDE * SIDE / size_of::<u64>()
    }

    fn state_planes(&self) -> usize {
        self.state_planes
    }

    fn step(
        &mut self,
        cells: &[LeafWord],
        quads: &[Quad],
        step: LeafStep,
        leaves: &mut [u64],
    ) -> u64 {
        let stride = 2 * SIDE * quads.len();
        let bands = scratch(&mut self.bands, 4 * SIDE * stride);
        let (mut now, mut next) = bands.split_at_mut(2 * SIDE * stride);
        for (y, row) in now.chunks_exact_mut(stride).enumerate() {
            for (pair, quad) in row.chunks_exact_mut(2 * SIDE).zip(quads) {
                for (east, half) in pair.as_chunks_mut::<SIDE>().0.iter_mut().enumerate() {
                    let start =
                        leaf_position(quad[y / SIDE * 2 + east]) * SIDE * SIDE + y % SIDE * SIDE;
                    half.copy_from_slice(
                        &cells[start / 8].get().to_ne_bytes()[start % 8..][..SIDE],
                    );
                }
            }
        }
        let mut updates = 0;
        for margin in (0..step.generations as usize).rev() {
            let inset = SIDE / 2 - margin;
            let (width, height, start) =
                (stride - 2 * inset, SIDE + 2 * margin, inset * (stride + 1));
            let (source, target) = (&now[start - stride - 1..], &mut next[start..]);
            let (parity, scratch) = (Parity::default(), &mut self.scratch);
            self.kernel.step(source, stride, target, stride, width, height, parity, scratch);
            std::mem::swap(&mut now, &mut next);
            updates += width * height + 64;
        }
        for (square, leaf) in
            bytemuck::cast_slice_mut(leaves).chunks_exact_mut(SIDE * SIDE).enumerate()
        {
            for (y, row) in leaf.chunks_exact_mut(SIDE).enumerate() {
                let start = (SIDE / 2 + y) * stride + 2 * SIDE * square + SIDE / 2;
                row.copy_from_slice(&now[start..][..SIDE]);
            }
        }
        15 * quads.len() as u64 + (updates as f32 * self.kernel.work_per_cell()) as u64
    }

    fn population(&self, group: &[u64]) -> u32 {
        bytemuck::cast_slice(group).iter().map(|&state: &u8| u32::from(state != 0)).sum()
    }

    fn read_block(&self, group: &[u64], _: usize) -> Block {
        let leaves: &[u8] = bytemuck::cast_slice(group);
        let mut rows = Block::default();
        for (half, start) in
            bytemuck::cast_slice_mut(&mut rows).chunks_exact_mut(4).zip(half_rows())
        {
            half.copy_from_slice(&leaves[start..][..4]);
        }
        let mut planes = rows.map(|row| transposed(u64::from_le(row)));
        transpose_bytes(&mut planes);
        planes
    }

    fn write_block(&self, group: &mut [u64], _: usize, states: &[u64]) {
        let mut rows = std::array::from_fn(|plane| states.get(plane).copied().unwrap_or(0));
        transpose_bytes(&mut rows);
        let rows = rows.map(|row| transposed(row).to_le());
        let leaves: &mut [u8] = bytemuck::cast_slice_mut(group);
        for (half, start) in bytemuck::cast_slice(&rows).chunks_exact(4).zip(half_rows()) {
            leaves[start..][..4].copy_from_slice(half);
        }
    }
}
