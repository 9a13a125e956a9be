//! A kind of cell: the shape of its tiles, their stepper, and reading and writing their blocks.

use super::batch::TileStepper;
use super::{bit_step, bits, bytes};
use crate::engine::Setup;
use crate::kernel::{Encoding, Plan};
use crate::pattern::block::{Block, planes_for};
use crate::simd::{InstructionSet, Line};

#[derive(Clone)]
pub(super) struct TileKind {
    plan: Plan,
    simd: InstructionSet,
    /// A tile's width and height in cells, a multiple of 8.
    pub(super) side: usize,
    /// How far the tiles of phase 1 lie east and south of those of phase 0.
    pub(super) stagger: usize,
    /// The most generations in one step.
    pub(super) max_step_generations: usize,
    pub(super) tile_lines: usize,
    /// The number of binary digits of a state.
    pub(super) planes: usize,
}

impl TileKind {
    pub(super) fn new(setup: &Setup) -> Self {
        let (side, max_step_generations, tile_lines) = match &setup.plan {
            Plan::Bits(plan) => (bits::SIDE, bits::STAGGER, 2 * plan.encoding.planes()),
            Plan::Bytes(kernel) => {
                let side = bytes::side(kernel.reach());
                (side, 1, side * side / size_of::<Line>())
            }
        };
        Self {
            plan: setup.plan.clone(),
            simd: setup.simd,
            side,
            stagger: max_step_generations * setup.plan.reach(),
            max_step_generations,
            tile_lines,
            planes: planes_for((setup.states - 1) as u8),
        }
    }

    pub(super) fn stepper(&self) -> Box<dyn TileStepper> {
        match &self.plan {
            Plan::Bits(plan) => bit_step::stepper(plan, self.simd),
            Plan::Bytes(kernel) => bytes::stepper(kernel, self.simd),
        }
    }

    /// `None` for bytes.
    pub(super) fn encoding(&self) -> Option<Encoding> {
        match &self.plan {
            Plan::Bits(plan) => Some(plan.encoding),
            Plan::Bytes(_) => None,
        }
    }

    /// Hands `visit` the column, row and planes of each block of `tile` that is not empty.
    #[inline]
    pub(super) fn for_each_block(
        &self,
        tile: &[Line],
        mut visit: impl FnMut(usize, usize, &[u64]),
    ) {
        if is_empty(tile) {
            return;
        }
        for row in 0..self.side / 8 {
            for column in 0..self.side / 8 {
                if self.occupied(tile, column, row) != 0 {
                    visit(column, row, &self.read(tile, column, row)[..self.planes]);
                }
            }
        }
    }

    /// The cells of a block that are not in state 0.
    #[inline(always)]
    pub(super) fn occupied(&self, tile: &[Line], column: usize, row: usize) -> u64 {
        match &self.plan {
            Plan::Bits(_) => bits::occupied(tile, column, row),
            Plan::Bytes(_) => bytes::occupied(tile, self.side, column, row),
        }
    }

    #[inline]
    pub(super) fn read(&self, tile: &[Line], column: usize, row: usize) -> Block {
        match &self.plan {
            Plan::Bits(plan) => bits::read(tile, plan.encoding, column, row),
            Plan::Bytes(_) => bytes::read(tile, self.side, self.planes, column, row),
        }
    }

    /// Gives states to cells that were in state 0.
    #[inline]
    pub(super) fn add(&self, tile: &mut [Line], column: usize, row: usize, planes: &[u64]) {
        match &self.plan {
            Plan::Bits(plan) => bits::add(tile, plan.encoding, column, row, planes),
            Plan::Bytes(_) => bytes::add(tile, self.side, column, row, planes),
        }
    }

    #[inline]
    pub(super) fn erase(&self, tile: &mut [Line], column: usize, row: usize, cells: u64) {
        match &self.plan {
            Plan::Bits(_) => bits::erase(tile, column, row, cells),
            Plan::Bytes(_) => bytes::erase(tile, self.side, column, row, cells),
        }
    }

    /// The number of cells of `tiles` that are not in state 0.
    pub(super) fn population(&self, tiles: &[Line]) -> u64 {
        self.simd.enabled(
            #[inline(always)]
            || match &self.plan {
                Plan::Bits(_) => bits::population(tiles, self.tile_lines),
                Plan::Bytes(_) => bytes::population(tiles),
            },
        )
    }
}

#[inline]
pub(super) fn is_empty(tile: &[Line]) -> bool {
    bytemuck::cast_slice(tile).iter().fold(0, |any, lane: &u64| any | lane) == 0
}
