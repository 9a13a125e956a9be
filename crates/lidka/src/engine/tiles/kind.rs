//! What the engine needs to know about a kind of cell: the shape of its tiles, how to step a batch
//! of them, and how to read and write their 8×8 blocks.

use super::mesh::{Change, Links};
use super::{bits, bytes};
use crate::engine::Setup;
use crate::kernel::Plan;
use crate::pattern::block::{Block, planes_for};
use crate::simd::{Level, Line};

/// The most tiles in one [`Batch`].
pub(super) const MAX_BATCH: usize = 64;

/// The cells of one phase of consecutive tiles.
#[derive(Clone, Copy)]
pub(super) struct Shard<'a> {
    pub(super) first_id: usize,
    pub(super) lines: &'a [Line],
}

impl<'a> Shard<'a> {
    #[inline(always)]
    fn tile(self, id: u32, tile_lines: usize) -> Option<&'a [Line]> {
        let index = (id.wrapping_sub(self.first_id as u32) as usize).checked_mul(tile_lines)?;
        self.lines.get(index..index.checked_add(tile_lines)?)
    }
}

/// Tiles to step from one phase into the other.
pub(super) struct Batch<'a> {
    pub(super) ids: &'a [u32],
    pub(super) phase: usize,
    pub(super) generations: usize,
    pub(super) from_odd_generation: bool,
    pub(super) links: &'a [Links],
    /// The shard that holds `ids`.
    pub(super) source: Shard<'a>,
    /// Where to look for neighbours that `source` lacks.
    pub(super) all_sources: &'a [Shard<'a>],
    /// The other phase of the tiles of `source`.
    pub(super) target: &'a mut [Line],
}

impl<'a> Batch<'a> {
    /// A tile and its three neighbours.
    #[inline(always)]
    pub(super) fn sources(&self, id: u32, tile_lines: usize) -> [&'a [Line]; 4] {
        let [beside, vertical, diagonal] = self.links[id as usize].neighbours;
        [
            self.source.tile(id, tile_lines).expect("a batch is from one shard"),
            self.neighbour(beside, tile_lines),
            self.neighbour(vertical, tile_lines),
            self.neighbour(diagonal, tile_lines),
        ]
    }

    #[inline(always)]
    fn neighbour(&self, id: u32, tile_lines: usize) -> &'a [Line] {
        if let Some(tile) = self.source.tile(id, tile_lines) {
            return tile;
        }
        rarely();
        for shard in self.all_sources {
            if let Some(tile) = shard.tile(id, tile_lines) {
                return tile;
            }
        }
        unreachable!("every tile is in a shard")
    }

    #[inline(always)]
    pub(super) fn target(&mut self, id: u32, tile_lines: usize) -> &mut [Line] {
        let index = id.wrapping_sub(self.source.first_id as u32) as usize * tile_lines;
        &mut self.target[index..index + tile_lines]
    }
}

/// Marks the path that calls it as unlikely.
#[cold]
#[inline(always)]
fn rarely() {}

/// A kernel with its working memory.
pub(super) trait Stepper: Send {
    /// Steps the batch, and says where each tile differs from what it has replaced.
    fn step(&mut self, batch: Batch, changes: &mut [Change; MAX_BATCH]);

    /// Roughly the nanoseconds that one tile takes.
    fn work_per_visit(&self) -> u64;
}

#[derive(Clone)]
pub(super) struct Kind {
    plan: Plan,
    level: Level,
    /// A tile's width and height in cells, a multiple of 8.
    pub(super) side: usize,
    /// How far the tiles of phase 1 lie east and south of those of phase 0.
    pub(super) stagger: usize,
    /// The most generations in one step.
    pub(super) longest_stride: usize,
    pub(super) tile_lines: usize,
    /// The number of binary digits of a state.
    pub(super) planes: usize,
}

impl Kind {
    pub(super) fn new(setup: &Setup) -> Self {
        let (side, longest_stride, tile_lines) = match &setup.plan {
            Plan::Bits(plan) => (bits::SIDE, bits::STAGGER, 2 * (1 + plan.ageing.planes())),
            Plan::Bytes(kernel) => {
                let side = bytes::side(kernel.reach());
                (side, 1, side * side / size_of::<Line>())
            }
        };
        Self {
            plan: setup.plan.clone(),
            level: setup.level,
            side,
            stagger: longest_stride * setup.plan.reach(),
            longest_stride,
            tile_lines,
            planes: planes_for((setup.states - 1) as u8),
        }
    }

    pub(super) fn stepper(&self) -> Box<dyn Stepper> {
        match &self.plan {
            Plan::Bits(plan) => bits::stepper(plan, self.level),
            Plan::Bytes(kernel) => bytes::stepper(kernel, self.level),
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
    #[inline]
    pub(super) fn occupied(&self, tile: &[Line], column: usize, row: usize) -> u64 {
        match &self.plan {
            Plan::Bits(_) => bits::occupied(tile, column, row),
            Plan::Bytes(_) => bytes::occupied(tile, self.side, column, row),
        }
    }

    #[inline]
    pub(super) fn read(&self, tile: &[Line], column: usize, row: usize) -> Block {
        match &self.plan {
            Plan::Bits(plan) => bits::read(tile, plan.ageing, column, row),
            Plan::Bytes(_) => bytes::read(tile, self.side, self.planes, column, row),
        }
    }

    /// Gives states to cells that were in state 0.
    #[inline]
    pub(super) fn add(&self, tile: &mut [Line], column: usize, row: usize, planes: &[u64]) {
        match &self.plan {
            Plan::Bits(plan) => bits::add(tile, plan.ageing, column, row, planes),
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
        self.level.enabled(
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
