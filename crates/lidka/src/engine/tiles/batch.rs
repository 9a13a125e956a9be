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
    /// A batch has at most `N` tiles.
    #[inline(always)]
    pub(super) fn finish<T, const N: usize>(
        &mut self,
        phase: usize,
        tile_lines: usize,
        results: impl Iterator<Item = T>,
        mut replace: impl FnMut(T, &mut [Line]) -> Change,
    ) {
        let (first_id, target) = (self.first_target_id, &mut *self.target);
        let (links, is_asleep) =
            (self.sources.links, &mut self.tiles.is_asleep[..self.sources.links.len()]);
        // What is woken is unpredictable, so there is no branch on it. Each tile writes down itself
        // and three neighbours, and the count moves past those that are to wake.
        let (mut woken, mut changes) = ([[0; 4]; N], [0; N]);
        let (woken, mut count, mut needs_tiles) = (woken.as_flattened_mut(), 0, 0);
        for ((&id, result), change) in self.tiles.ids.iter().zip(results).zip(&mut changes) {
            let Links { neighbours, unlinked } = links[id as usize];
            is_asleep[id as usize] = true;
            let index = id.wrapping_sub(first_id) as usize;
            *change = replace(
                result,
                match tile_lines {
                    2 => &mut target.as_chunks_mut::<2>().0[index],
                    _ => &mut target[index * tile_lines..][..tile_lines],
                },
            );
            needs_tiles |= *change & unlinked;
            let [beside, vertical, diagonal] = BORDERS[phase];
            for (id, regions) in [
                (id, Change::MAX),
                (neighbours[0], beside),
                (neighbours[1], vertical),
                (neighbours[2], diagonal),
            ] {
                woken[count % (4 * N)] = id;
                count += usize::from(*change & regions != 0);
            }
        }
        self.next_list.wake_all(&woken[..count]);
        if needs_tiles != 0 {
            let changes = self.tiles.ids.iter().copied().zip(changes);
            let is_frontier =
                |&(id, change): &(u32, Change)| change & links[id as usize].unlinked != 0;
            self.frontier.extend(changes.filter(is_frontier));
        }
    }
}

/// A kernel with its working memory.
pub(super) trait TileStepper: Send {
    fn step(&mut self, batch: &mut TileBatch);

    /// The most tiles in a batch.
    fn batch_len(&self) -> usize;

    /// Roughly the nanoseconds that one tile takes.
    fn work_per_visit(&self) -> u64;
}
