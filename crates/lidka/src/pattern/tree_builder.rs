//! Building a [`Tree`] from the leaves up, or from the root down.

use super::block::{self, Block, MAX_PLANES};
use super::id_table::{IdTable, make_room, next_id};
use super::tree::{LEAF_LEVEL, check_level};
use super::{Bitmap, Pattern, Quadtree, Tree, quadtree};
use crate::budget::{Budget, Lease};
use crate::simd::memory::prefetch;
use crate::{Int, Rect, Result};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hash};

/// Gives equal squares equal ids.
pub(crate) struct TreeBuilder {
    pub(super) tree: Tree,
    leaf_ids: IdTable,
    /// A table for each level: leaves and branches are numbered separately, so the same four ids
    /// can stand for squares of different sizes.
    branch_ids: Vec<IdTable>,
    hasher: RandomState,
    table_lease: Lease,
    budget: Budget,
}

/// What [`TreeBuilder::top_down`] is told about a square: its id, or the keys of its parts.
pub(super) enum Subtree<Key> {
    Built(u32),
    Quarters([Key; 4]),
}

impl TreeBuilder {
    pub(crate) fn new(planes: usize, budget: &Budget) -> Self {
        assert!((1..=MAX_PLANES).contains(&planes));
        let (leaves, branches) = (vec![0; planes], vec![[0; 4]]);
        Self {
            tree: Tree { root: 0, level: 4, planes, leaves, branches, lease: budget.lease() },
            leaf_ids: IdTable::default(),
            branch_ids: Vec::new(),
            hasher: RandomState::default(),
            table_lease: budget.lease(),
            budget: budget.clone(),
        }
    }

    /// The id of a block. Planes that are left out are zero, and extra ones must be.
    #[inline]
    pub(crate) fn leaf(&mut self, planes: &[u64]) -> Result<u32> {
        let count = self.tree.planes;
        assert!(planes.iter().skip(count).all(|&plane| plane == 0));
        if count == 1 {
            return self.intern_leaf(&[planes[0]]);
        }
        let block: Block = std::array::from_fn(|plane| planes.get(plane).copied().unwrap_or(0));
        self.intern_leaf(&block[..count])
    }

    #[inline(always)]
    fn intern_leaf(&mut self, planes: &[u64]) -> Result<u32> {
        if block::live(planes) == 0 {
            return Ok(0);
        }
        let Tree { leaves, lease, .. } = &mut self.tree;
        lease.reserve(leaves, planes.len())?;
        let hash = planes.iter().fold(0, |hash, plane| self.hasher.hash_one((hash, plane)));
        let is_same =
            |id| leaves[id as usize * planes.len()..].iter().zip(planes).all(|(a, b)| a == b);
        let new_id = next_id(leaves.len() / planes.len())?;
        let id = self.leaf_ids.find_or_add(hash, is_same, new_id, &mut self.table_lease)?;
        if id == new_id {
            leaves.extend_from_slice(planes);
        }
        Ok(id)
    }

    /// The id of a square of `level` 4 or more, from those of its quarters.
    #[inline]
    pub(crate) fn branch(&mut self, level: u32, children: [u32; 4]) -> Result<u32> {
        if self.branch_ids.len() <= level as usize {
            self.branch_ids.resize_with(check_level(level.into())? as usize + 1, IdTable::default);
        }
        if children == [0; 4] {
            return Ok(0);
        }
        self.table_lease.count_item()?;
        let Tree { branches, lease, .. } = &mut self.tree;
        lease.reserve(branches, 1)?;
        let hash = self.hasher.hash_one(bytemuck::cast::<_, u128>(children));
        let (table, new_id) = (&mut self.branch_ids[level as usize], next_id(branches.len())?);
        let is_same = |id| branches[id as usize] == children;
        let id = table.find_or_add(hash, is_same, new_id, &mut self.table_lease)?;
        if id == new_id {
            branches.push(children);
        }
        Ok(id)
    }

    /// Starts to fetch what [`branch`](Self::branch) will read for these squares.
    pub(super) fn expect_branches(&self, level: u32, quads: impl Iterator<Item = [u32; 4]>) {
        let Some(table) = self.branch_ids.get(level as usize).filter(|it| it.is_large()) else {
            return;
        };
        for children in quads {
            let hash = self.hasher.hash_one(bytemuck::cast::<_, u128>(children));
            prefetch(&self.tree.branches, table.guess(hash) as usize);
        }
    }

    /// Like [`branch`](Self::branch) without the search, for a non-empty square that the caller
    /// knows to be new and will not ask for again.
    #[inline]
    pub(super) fn new_branch(&mut self, children: [u32; 4]) -> Result<u32> {
        let id = next_id(self.tree.branches.len())?;
        self.tree.lease.reserve(&mut self.tree.branches, 1)?;
        self.tree.branches.push(children);
        Ok(id)
    }

    /// The id of a square of level 3 to 6, from its blocks by column and row.
    #[inline]
    pub(super) fn small_square(
        &mut self,
        level: u32,
        mut block: impl FnMut(usize, usize) -> Block,
    ) -> Result<u32> {
        let mut ids = [0; 64];
        let side = 1 << (level - LEAF_LEVEL);
        for y in 0..side {
            for x in 0..side {
                ids[8 * y + x] = self.leaf(&block(x, y))?;
            }
        }
        for parent_level in LEAF_LEVEL + 1..=level {
            let side = 1 << (level - parent_level);
            for y in 0..side {
                for x in 0..side {
                    let children = [0, 1, 8, 9].map(|offset| ids[16 * y + 2 * x + offset]);
                    ids[8 * y + x] = self.branch(parent_level, children)?;
                }
            }
        }
        Ok(ids[0])
    }

    /// Builds from the root down, without recursion. `describe` is given a key and a level, and
    /// splits each such pair only once.
    pub(super) fn top_down<Key: Copy + Eq + Hash>(
        mut self,
        root: Key,
        root_level: u32,
        mut describe: impl FnMut(&mut Self, Key, u32) -> Result<Subtree<Key>>,
    ) -> Result<Pattern> {
        let (mut known, mut lease) = (HashTable::<(Key, u32, u32)>::new(), self.budget.lease());
        let hasher = RandomState::default();
        let rehash = |&(key, level, _): &(Key, u32, u32)| hasher.hash_one((key, level));
        // The unfinished squares, one a level: key, quarters, their ids and how many are known.
        let mut path: Vec<(Key, [Key; 4], [u32; 4], usize)> = Vec::new();
        loop {
            let level = root_level - path.len() as u32;
            let key = path.last().map_or(root, |(_, quarters, _, count)| quarters[*count]);
            let mut id = match describe(&mut self, key, level)? {
                Subtree::Built(id) => id,
                Subtree::Quarters(quarters) => {
                    let is_same = |entry: &(Key, u32, u32)| entry.0 == key && entry.1 == level;
                    let Some(entry) = known.find(rehash(&(key, level, 0)), is_same) else {
                        path.push((key, quarters, [0; 4], 0));
                        continue;
                    };
                    entry.2
                }
            };
            loop {
                let level = root_level + 1 - path.len() as u32;
                let Some((key, _, ids, count)) = path.last_mut() else {
                    return self.finish(id, root_level);
                };
                ids[*count] = id;
                *count += 1;
                if *count < 4 {
                    break;
                }
                id = self.branch(level, *ids)?;
                make_room(&mut known, &mut lease, rehash)?;
                known.insert_unique(rehash(&(*key, level, id)), (*key, level, id), rehash);
                path.pop();
            }
        }
    }

    /// The tree of a bitmap that covers `region`.
    pub(super) fn convert(bitmap: &Bitmap, region: &Rect, budget: &Budget) -> Result<Pattern> {
        let (mut builder, mut lease) = (Self::new(bitmap.planes(), budget), budget.lease());
        let (origin_x, origin_y) = (region.x(), &(region.y() - 1));
        let starts = |origin: &Int, len: usize| {
            (0..).zip((-(quadtree::low_word(origin, 6) as i64)..len as i64).step_by(64))
        };
        let mut squares = Vec::new();
        let mut blocks = [[Block::default(); 8]; 8];
        for (row, y) in starts(origin_y, bitmap.filled_rows().len()) {
            for (column, x) in starts(origin_x, bitmap.width()) {
                let mut live = 0;
                for (y, blocks) in (y..).step_by(8).zip(&mut blocks) {
                    live |= bitmap.read_blocks(x, y, blocks);
                }
                if live != 0 {
                    lease.reserve(&mut squares, 1)?;
                    squares.push((row, column, builder.small_square(6, |x, y| blocks[y][x])?));
                }
            }
        }
        builder.assemble(squares, 6, (origin_x >> 6, origin_y >> 6))
    }

    /// Finishes from distinct non-empty squares of one level, as `(y, x, id)`. Their positions
    /// count squares from `origin`, which itself counts squares from the tree's centre.
    pub(super) fn assemble(
        mut self,
        mut squares: Vec<(i64, i64, u32)>,
        mut level: u32,
        (mut origin_x, mut origin_y): (Int, Int),
    ) -> Result<Pattern> {
        loop {
            let touches_centre = |&(y, x, _): &(i64, i64, u32)| {
                [&origin_x + x, &origin_y + y].iter().all(|at| matches!(at.to_i64(), Some(-1 | 0)))
            };
            let is_root = squares.len() <= 4 && squares.iter().all(touches_centre);
            let carry = |origin: &Int| i64::from(origin.is_odd() != is_root);
            let (carry_x, carry_y) = (carry(&origin_x), carry(&origin_y));
            let parent = |&(y, x, _): &(i64, i64, u32)| ((y + carry_y) >> 1, (x + carry_x) >> 1);
            squares.sort_by_key(parent);
            level += 1;
            let (mut read, mut written) = (0, 0);
            while let Some(position) = squares.get(read).map(parent) {
                let mut children = [0; 4];
                while let Some(&(y, x, id)) = squares.get(read).filter(|s| parent(s) == position) {
                    children[(((y + carry_y) & 1) * 2 + ((x + carry_x) & 1)) as usize] = id;
                    read += 1;
                }
                squares[written] = (position.0, position.1, self.branch(level, children)?);
                written += 1;
            }
            squares.truncate(written);
            if is_root {
                return self.finish(squares.first().map_or(0, |square| square.2), level);
            }
            (origin_x, origin_y) = (origin_x >> 1, origin_y >> 1);
        }
    }

    /// The pattern whose root, of `level` 3 or more, is centred as Golly centres it. Squares that
    /// the root does not use stay in the tree, so walks must start from the root.
    pub(crate) fn finish(mut self, mut root: u32, mut level: u32) -> Result<Pattern> {
        if root == 0 {
            return Ok(Pattern::default());
        }
        if level == LEAF_LEVEL {
            let cells = self.tree.block(root, 0, 0);
            let offset = |index| if index == 0 { 4 } else { -4 };
            level = 4;
            root = self.small_square(level, |x, y| {
                cells.map(|plane| block::shifted(plane, offset(x), offset(y)))
            })?;
        }
        while level > 4 {
            let quarters = self.tree.children(root).map(|child| self.tree.children(child));
            if (0..16).any(|i| i / 4 + i % 4 != 3 && quarters[i / 4][i % 4] != 0) {
                break;
            }
            level -= 1;
            root = self.branch(level, std::array::from_fn(|i| quarters[i][3 - i]))?;
        }
        Ok(Pattern::from_tree(Tree { root, level, ..self.tree }))
    }
}
