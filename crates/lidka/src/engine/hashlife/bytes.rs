//! Leaves of 8×8 cells, one byte each, for rule tables. A word is a row.

use super::leaf::{LeafKernel, Span};
use super::store::{Quad, leaf_position};
use crate::kernel::{ByteKernel, ByteScratch};
use crate::pattern::Block;
use crate::pattern::block::{planes_for, transpose_bytes, transposed};
use crate::{Error, Result};

const SIDE: usize = 8;

/// Four leaves, as rows of two words.
type Square = [[u64; 2]; 2 * SIDE];

pub(super) fn kernel(kernel: &ByteKernel, states: u16) -> Result<Box<dyn LeafKernel>> {
    if kernel.reach() > 1 {
        return Err(Error::unsupported(
            "HashLife cannot run rules with a range above 1: use the tiles or the dense engine",
        ));
    }
    let (mut scratch, mut next) = (ByteScratch::default(), [0]);
    kernel.step(&[0; 9], 3, &mut next, 1, 1, 1, &mut scratch);
    if next != [0] {
        return Err(Error::unsupported("HashLife cannot run a rule that fills empty space"));
    }
    let state_planes = planes_for((states - 1) as u8);
    Ok(Box::new(Bytes { kernel: kernel.clone(), scratch, state_planes }))
}

struct Bytes {
    kernel: ByteKernel,
    scratch: ByteScratch,
    state_planes: usize,
}

impl LeafKernel for Bytes {
    fn level(&self) -> u32 {
        SIDE.ilog2()
    }

    fn words(&self) -> usize {
        SIDE
    }

    fn state_planes(&self) -> usize {
        self.state_planes
    }

    fn step(&mut self, cells: &[u64], quads: &[Quad], span: Span, leaves: &mut [u64]) -> u64 {
        const STRIDE: usize = 2 * SIDE;
        let (mut first, mut second) = (Square::default(), Square::default());
        let mut updates = 0;
        for (quad, leaf) in quads.iter().zip(leaves.chunks_exact_mut(SIDE)) {
            for (corner, &id) in quad.iter().enumerate() {
                for (y, &row) in cells[leaf_position(id) * SIDE..][..SIDE].iter().enumerate() {
                    first[corner / 2 * SIDE + y][corner % 2] = row;
                }
            }
            let mut now = bytemuck::bytes_of_mut(&mut first);
            let mut next = bytemuck::bytes_of_mut(&mut second);
            for margin in (0..span.generations as usize).rev() {
                let (side, start) = (SIDE + 2 * margin, (SIDE / 2 - margin) * (STRIDE + 1));
                let (source, target) = (&now[start - STRIDE - 1..], &mut next[start..]);
                self.kernel.step(source, STRIDE, target, STRIDE, side, side, &mut self.scratch);
                std::mem::swap(&mut now, &mut next);
                updates += side * side;
            }
            for (y, row) in leaf.iter_mut().enumerate() {
                *row = bytemuck::pod_read_unaligned(
                    &now[(SIDE / 2 + y) * STRIDE + SIDE / 2..][..SIDE],
                );
            }
        }
        20 * quads.len() as u64 + (updates as f32 * self.kernel.work_per_cell()) as u64
    }

    fn population(&self, leaf: &[u64]) -> u32 {
        bytemuck::cast_slice(leaf).iter().map(|&state: &u8| u32::from(state != 0)).sum()
    }

    fn read_block(&self, leaf: &[u64], _: usize) -> Block {
        let mut planes = std::array::from_fn(|y| transposed(u64::from_le(leaf[y])));
        transpose_bytes(&mut planes);
        planes
    }

    fn write_block(&self, leaf: &mut [u64], _: usize, states: &[u64]) {
        let mut rows = std::array::from_fn(|plane| states.get(plane).copied().unwrap_or(0));
        transpose_bytes(&mut rows);
        leaf.copy_from_slice(&rows.map(|row| transposed(row).to_le()));
    }
}
