//! Building a pattern from blocks and cells that come in any order.
//!
//! Cells gather in chunks of 32x32 that lie on the tree's grid, and the chunks become a tree at
//! the end.

use super::block;
use super::id_table::{IdTable, next_id};
use super::{Pattern, TreeBuilder, quadtree};
use crate::budget::{Budget, Lease};
use crate::{Int, Result};
use foldhash::fast::RandomState;
use std::hash::BuildHasher;

const CHUNK_LEVEL: u32 = 5;

/// Collects cells at `i64` offsets from an origin of any size.
pub(crate) struct BlockBuilder {
    origin: (Int, Int),
    /// Where the origin lies within its chunk.
    inset: (i64, i64),
    /// The row and column of each chunk.
    positions: Vec<(i64, i64)>,
    /// For each plane in use, the 4x4 blocks of each chunk.
    planes: Vec<Vec<[u64; 16]>>,
    indices: IdTable,
    hasher: RandomState,
    latest: usize,
    lease: Lease,
    budget: Budget,
}

/// The block that holds `offset + inset`, and the position within it.
#[inline(always)]
fn split(offset: i64, inset: i64) -> (i64, i64) {
    let low = (offset & 7) + inset;
    ((offset >> 3) + (low >> 3), low & 7)
}

impl BlockBuilder {
    pub(crate) fn new(origin_x: Int, origin_y: Int, budget: &Budget) -> Self {
        let inset = |origin: &Int| quadtree::low_word(origin, CHUNK_LEVEL) as i64;
        Self {
            inset: (inset(&origin_x), inset(&(&origin_y - 1))),
            origin: (origin_x, origin_y),
            positions: Vec::new(),
            planes: vec![Vec::new()],
            indices: IdTable::default(),
            hasher: RandomState::default(),
            latest: 0,
            lease: budget.lease(),
            budget: budget.clone(),
        }
    }

    #[inline(always)]
    fn word(&mut self, plane: usize, block_x: i64, block_y: i64) -> Result<&mut u64> {
        let position = (block_y >> 2, block_x >> 2);
        if self.positions.get(self.latest) != Some(&position) {
            self.latest = self.find_chunk(position)?;
        }
        if self.planes.get(plane).is_none_or(|chunks| chunks.len() <= self.latest) {
            self.extend_plane(plane)?;
        }
        Ok(&mut self.planes[plane][self.latest][((block_y & 3) * 4 + (block_x & 3)) as usize])
    }

    fn find_chunk(&mut self, position: (i64, i64)) -> Result<usize> {
        self.lease.count_item()?;
        self.lease.reserve(&mut self.positions, 1)?;
        let (hash, new_id) = (self.hasher.hash_one(position), next_id(self.positions.len())?);
        let is_same = |id| self.positions[id as usize] == position;
        let id = self.indices.find_or_add(hash, is_same, new_id, &mut self.lease)?;
        if id == new_id {
            self.positions.push(position);
        }
        Ok(id as usize)
    }

    fn extend_plane(&mut self, plane: usize) -> Result<()> {
        self.planes.resize(self.planes.len().max(plane + 1), Vec::new());
        let chunks = &mut self.planes[plane];
        self.lease.reserve(chunks, self.positions.len() - chunks.len())?;
        chunks.resize(self.positions.len(), [0; 16]);
        Ok(())
    }

    /// Adds a block with its corner anywhere. Overlapping states are or-ed.
    #[inline]
    pub(crate) fn add_block(&mut self, x: i64, y: i64, planes: &[u64]) -> Result<()> {
        let ((block_x, dx), (block_y, dy)) = (split(x, self.inset.0), split(y, self.inset.1));
        for (plane, &cells) in planes.iter().enumerate().filter(|(_, cells)| **cells != 0) {
            if (dx, dy) == (0, 0) {
                *self.word(plane, block_x, block_y)? |= cells;
                continue;
            }
            for (right, down) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
                let part = block::shifted(cells, dx - 8 * right, dy - 8 * down);
                if part != 0 {
                    *self.word(plane, block_x + right, block_y + down)? |= part;
                }
            }
        }
        Ok(())
    }

    /// Replaces the state of one cell.
    pub(crate) fn set_cell(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        let ((block_x, dx), (block_y, dy)) = (split(x, self.inset.0), split(y, self.inset.1));
        let bit = 8 * dy + dx;
        for plane in 0..self.planes.len().max(block::planes_for(state)) {
            let word = self.word(plane, block_x, block_y)?;
            *word = *word & !(1 << bit) | u64::from(state >> plane & 1) << bit;
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<Pattern> {
        let mut builder = TreeBuilder::new(self.planes.len(), &self.budget);
        let mut squares = Vec::new();
        self.lease.reserve(&mut squares, self.positions.len())?;
        for (index, &(y, x)) in self.positions.iter().enumerate() {
            let id = builder.small_square(CHUNK_LEVEL, |x, y| {
                let word = |chunks: &Vec<[u64; 16]>| Some(chunks.get(index)?[4 * y + x]);
                std::array::from_fn(|plane| self.planes.get(plane).and_then(word).unwrap_or(0))
            })?;
            squares.extend((id != 0).then_some((y, x, id)));
        }
        let origin = (&self.origin.0 >> CHUNK_LEVEL, (&self.origin.1 - 1) >> CHUNK_LEVEL);
        builder.assemble(squares, CHUNK_LEVEL, origin)
    }
}
