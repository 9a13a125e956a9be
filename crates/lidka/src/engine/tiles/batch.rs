//! A batch of tiles to step: what a stepper reads, and how its results wake other tiles.

use super::neighbours::{BORDERS, Change, Links};
use super::work_list::{Taken, WorkList};
use crate::simd::Line;
use crate::simd::memory::prefetch;

/// What a step reads.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub(super) links: &'a [Links],
    /// The cells of every tile.
    pub(super) lines: &'a [Line],
}

impl<'a> Sources<'a> {
    /// A tile and its three neighbours.
    #[inline(always)]
    pub(super) fn around(self, id: u32, tile_lines: usize) -> [&'a [Line]; 4] {
        let [beside, vertical, diagonal] = self.links[id as usize].neighbours;
        [
            self.tile(id, tile_lines),
            self.tile(beside, tile_lines),
            self.tile(vertical, tile_lines),
            self.tile(diagonal, tile_lines),
        ]
    }

    #[inline(always)]
    fn tile(self, id: u32, tile_lines: usize) -> &'a [Line] {
        if tile_lines == 2 {
            // This takes fewer instructions, in the commonest case.
            return &self.lines.as_chunks::<2>().0[id as usize];
        }
        &self.lines[id as usize * tile_lines..][..tile_lines]
    }
}

/// Tiles to step from one phase into the other.
pub(super) struct TileBatch<'a> {
    pub(super) tiles: Taken<'a>,
    pub(super) phase: usize,
    pub(super) generations: usize,
    pub(super) from_odd_generation: bool,
    pub(super) sources: Sources<'a>,
    /// The other phase of consecutive tiles, which include those of the batch.
    pub(super) target: &'a mut [Line],
    pub(super) first_target_id: u32,
    pub(super) next_list: &'a mut WorkList,
    /// For the changes that missing tiles depend on.
    pub(super) frontier: &'a mut Vec<(u32, Change)>,
}

impl TileBatch<'_> {
    /// Starts to fetch what the step of a tile of a later batch will need.
    #[inline(always)]
    pub(super) fn prefetch(&self, id: u32, tile_lines: usize) {
        let target_index = id.wrapping_sub(self.first_target_id) as usize;
        for line in 0..tile_lines {
            prefetch(self.sources.lines, id as usize * tile_lines + line);
            prefetch(self.target, target_index * tile_lines + line);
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
        let (first_id, target) = (self.first_target_id, &mut *self.target);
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
