//! What the engine needs to know about a kind of cell: the shape of its tiles, how to step a batch
//! of them, and how to read and write their 8×8 blocks.

use super::neighbours::{BORDERS, Change, Links};
use super::work_list::{Taken, WorkList};
use super::{bit_step, bits, bytes};
use crate::engine::Setup;
use crate::kernel::{Ageing, Plan};
use crate::pattern::block::{Block, planes_for};
use crate::simd::memory::prefetch;
use crate::simd::{InstructionSet, Line};

/// The cells of one phase of consecutive tiles.
#[derive(Clone, Copy)]
pub(super) struct Shard<'a> {
    pub(super) first_id: usize,
    pub(super) lines: &'a [Line],
}

impl<'a> Shard<'a> {
    #[inline(always)]
    fn tile(self, id: u32, tile_lines: usize) -> Option<&'a [Line]> {
        let index = id.wrapping_sub(self.first_id as u32) as usize;
        if tile_lines == 2 {
            // This takes fewer instructions, in the commonest case.
            return self.lines.as_chunks::<2>().0.get(index).map(|tile| &tile[..]);
        }
        self.lines.get(index.checked_mul(tile_lines)?..)?.get(..tile_lines)
    }
}

/// What a step reads.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub(super) links: &'a [Links],
    /// The shard of the tiles that are being stepped.
    pub(super) own: Shard<'a>,
    /// Where to look for neighbours that `own` lacks.
    pub(super) all: &'a [Shard<'a>],
}

impl<'a> Sources<'a> {
    /// A tile and its three neighbours.
    #[inline(always)]
    pub(super) fn around(self, id: u32, tile_lines: usize) -> [&'a [Line]; 4] {
        let [beside, vertical, diagonal] = self.links[id as usize].neighbours;
        [
            self.own.tile(id, tile_lines).expect("a batch is from one shard"),
            self.neighbour(beside, tile_lines),
            self.neighbour(vertical, tile_lines),
            self.neighbour(diagonal, tile_lines),
        ]
    }

    #[inline(always)]
    fn neighbour(self, id: u32, tile_lines: usize) -> &'a [Line] {
        if let Some(tile) = self.own.tile(id, tile_lines) {
            return tile;
        }
        cold_path();
        for shard in self.all {
            if let Some(tile) = shard.tile(id, tile_lines) {
                return tile;
            }
        }
        unreachable!("every tile is in a shard")
    }
}

/// Tiles to step from one phase into the other.
pub(super) struct TileBatch<'a> {
    pub(super) tiles: Taken<'a>,
    pub(super) phase: usize,
    pub(super) generations: usize,
    pub(super) from_odd_generation: bool,
    pub(super) sources: Sources<'a>,
    /// The other phase of the sources' own shard.
    pub(super) target: &'a mut [Line],
    pub(super) next_list: &'a mut WorkList,
    /// For the changes that missing tiles depend on.
    pub(super) frontier: &'a mut Vec<(u32, Change)>,
}

impl TileBatch<'_> {
    /// Starts to fetch what the step of a tile of a later batch will need.
    #[inline(always)]
    pub(super) fn prefetch(&self, id: u32, tile_lines: usize) {
        let first_line = (id as usize).wrapping_sub(self.sources.own.first_id) * tile_lines;
        for line in 0..tile_lines {
            prefetch(self.sources.own.lines, first_line + line);
            prefetch(self.target, first_line + line);
        }
        prefetch(self.sources.links, id as usize);
    }

    /// Stores the results and wakes the tiles that depend on what changed. `replace` writes one
    /// tile and says where it changed. `phase` is the batch's own, passed so that it is a constant.
    #[inline(always)]
    pub(super) fn finish<T>(
        &mut self,
        phase: usize,
        tile_lines: usize,
        results: &[T],
        mut replace: impl FnMut(&T, &mut [Line]) -> Change,
    ) {
        let (first_id, target) = (self.sources.own.first_id as u32, &mut *self.target);
        let (links, is_asleep) =
            (self.sources.links, &mut self.tiles.is_asleep[..self.sources.links.len()]);
        let (mut waker, borders) = (self.next_list.waker(), BORDERS[phase]);
        for (&id, result) in self.tiles.ids.iter().zip(results) {
            let Links { neighbours, unlinked } = links[id as usize];
            is_asleep[id as usize] = true;
            let index = id.wrapping_sub(first_id) as usize;
            let change = replace(
                result,
                match tile_lines {
                    2 => &mut target.as_chunks_mut::<2>().0[index],
                    _ => &mut target[index * tile_lines..][..tile_lines],
                },
            );
            waker.wake([
                (id, change != 0),
                (neighbours[0], change & borders[0] != 0),
                (neighbours[1], change & borders[1] != 0),
                (neighbours[2], change & borders[2] != 0),
            ]);
            if change & unlinked != 0 {
                cold_path();
                self.frontier.push((id, change));
            }
        }
    }
}

/// Marks the path that calls it as unlikely.
#[cold]
#[inline(always)]
fn cold_path() {}

/// A kernel with its working memory.
pub(super) trait TileStepper: Send {
    fn step(&mut self, batch: &mut TileBatch);

    /// The most tiles in a batch.
    fn batch_len(&self) -> usize;

    /// Roughly the nanoseconds that one tile takes.
    fn work_per_visit(&self) -> u64;
}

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
            Plan::Bits(plan) => (bits::SIDE, bits::STAGGER, 2 * (1 + plan.ageing.planes())),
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
    pub(super) fn ageing(&self) -> Option<Ageing> {
        match &self.plan {
            Plan::Bits(plan) => Some(plan.ageing),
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
