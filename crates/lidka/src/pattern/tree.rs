//! A quadtree that stores equal squares once.
//!
//! A square of level `L` has a side of `2^L`. Leaves are the 8x8 blocks, at level 3. Leaves and
//! branches are numbered separately from 1, and 0 is the empty square of every level; any other id
//! has a live cell. The root is the smallest square about the centre that holds every cell, and is
//! always a branch.

use super::block::{self, Block};
use super::{Quadtree, quadtree};
use crate::budget::Lease;
use crate::{Error, Int, Result};

/// The level of the largest root: coordinates reach past 10^1200.
pub(crate) const MAX_LEVEL: u32 = 4096;

pub(crate) const LEAF_LEVEL: u32 = 3;

pub(super) fn check_level(level: u64) -> Result<u32> {
    u32::try_from(level).ok().filter(|&level| level <= MAX_LEVEL).ok_or_else(|| {
        Error::limit(format!("a pattern must lie within 2^{} cells of the origin", MAX_LEVEL - 1))
    })
}

/// A finished tree.
#[derive(Debug)]
pub(crate) struct Tree {
    pub(super) root: u32,
    /// From 4 to [`MAX_LEVEL`].
    pub(super) level: u32,
    pub(super) planes: usize,
    /// `planes` words for each id.
    pub(super) leaves: Vec<u64>,
    pub(super) branches: Vec<[u32; 4]>,
    pub(super) lease: Lease,
}

impl Tree {
    /// One word a plane. Also works for 0.
    #[inline(always)]
    pub(crate) fn leaf(&self, id: u32) -> &[u64] {
        &self.leaves[id as usize * self.planes..][..self.planes]
    }

    pub(super) fn get(&self, x: &Int, y: &Int) -> u8 {
        let (left, top) = quadtree::corner(self.level);
        let (x, y) = (x - left, y - top);
        if [&x, &y].iter().any(|offset| offset.is_negative() || offset.bits() > self.level.into()) {
            return 0;
        }
        let quarter =
            |bit: u32| usize::from(x.bit(bit.into())) + 2 * usize::from(y.bit(bit.into()));
        let leaf = (LEAF_LEVEL..self.level)
            .rev()
            .fold(self.root, |id, bit| self.children(id)[quarter(bit)]);
        let bit = 8 * quadtree::low_word(&y, 3) + quadtree::low_word(&x, 3);
        block::state_at(self.leaf(leaf), bit as u32)
    }
}

impl Quadtree for Tree {
    fn root(&self) -> u32 {
        self.root
    }

    fn level(&self) -> u32 {
        self.level
    }

    fn leaf_level(&self) -> u32 {
        LEAF_LEVEL
    }

    fn planes(&self) -> usize {
        self.planes
    }

    fn leaf_ids(&self) -> usize {
        self.leaves.len() / self.planes
    }

    fn branch_ids(&self) -> usize {
        self.branches.len()
    }

    /// Also works for 0.
    #[inline(always)]
    fn children(&self, id: u32) -> [u32; 4] {
        self.branches[id as usize]
    }

    #[inline(always)]
    fn block(&self, leaf: u32, _: usize, _: usize) -> Block {
        block::padded(self.leaf(leaf))
    }
}
