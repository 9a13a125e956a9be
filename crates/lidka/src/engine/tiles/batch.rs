//! A batch of tiles to step: what a stepper reads, and how its results wake other tiles.

use super::neighbours::{BORDERS, Change, Links};
use super::work_list::{Taken, WorkList};
use crate::simd::Line;
use crate::simd::memory::prefetch;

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
