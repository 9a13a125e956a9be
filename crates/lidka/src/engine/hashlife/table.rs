//! An array of distinct items with an index by content. Items are numbered in the order of their
//! arrival, so those that are used together lie together. Item 0 is all zeros.

use super::index::{self, HashIndex};
use crate::budget::{Budget, Lease};
use crate::simd::memory::Pages;
use crate::{Error, ErrorKind, Result};

/// Ids keep their top bit free.
const MAX_CAPACITY: usize = (1 << 31) - 1;

const LEAST_CAPACITY: usize = 64;

/// What items are made of.
pub(super) trait Part: bytemuck::Pod {
    fn hash(item: &[Self]) -> u64;
}

pub(super) struct UniqueTable<T> {
    pub(super) parts: Pages<T>,
    pub(super) index: HashIndex,
    /// Every item below this is in the index.
    pub(super) len: usize,
    parts_per_item: usize,
    pub(super) capacity: usize,
    lease: Lease,
}

impl<T: Part> UniqueTable<T> {
    pub(super) fn new(parts_per_item: usize, budget: &Budget) -> Result<Self> {
        let (parts, index, lease) = (Pages::new(), HashIndex::new(), budget.lease());
        let mut table = Self { parts, index, len: 0, parts_per_item, capacity: 0, lease };
        table.resize(LEAST_CAPACITY)?;
        table.len = 1;
        table.parts[..parts_per_item].fill(T::zeroed());
        table.rebuild_index();
        Ok(table)
    }

    /// How many more items fit.
    pub(super) fn room(&self) -> usize {
        self.capacity - self.len
    }

    pub(super) fn bytes(&self) -> usize {
        self.lease.bytes()
    }

    /// The extra byte pays for the marks of a collection.
    fn item_bytes(&self) -> usize {
        self.parts_per_item * size_of::<T>() + index::BYTES_PER_ITEM + 1
    }

    /// Makes room for `room` more items, and for as many more as suits the budget. It leaves some
    /// of the budget to the other table.
    pub(super) fn reserve(&mut self, room: usize, budget: &Budget) -> Result<()> {
        if self.room() >= room {
            return Ok(());
        }
        let factor = if self.bytes() < 1 << 20 { 4 } else { 2 };
        let affordable = self.capacity + budget.available_bytes() / 4 * 3 / self.item_bytes();
        let wanted = self.capacity.saturating_mul(factor).min(affordable).min(MAX_CAPACITY);
        // Growing by less would rebuild the index too often.
        let needed = (self.len + room).max(self.capacity + self.capacity / 16);
        if needed > MAX_CAPACITY {
            return Err(Error::new(ErrorKind::Memory, "HashLife holds at most 2^31 squares"));
        }
        self.resize(wanted.max(needed))
    }

    /// Gives back the memory that no item uses.
    pub(super) fn trim(&mut self) {
        // If the system refuses, the table is merely as large as it was.
        let _ = self.resize(self.len.max(LEAST_CAPACITY));
    }

    fn resize(&mut self, capacity: usize) -> Result<()> {
        let bytes = capacity.saturating_mul(self.item_bytes());
        self.lease.grow(bytes.saturating_sub(self.bytes()))?;
        let (parts, kept) = (capacity * self.parts_per_item, self.len * self.parts_per_item);
        let mut resized = self.parts.resize(parts, kept);
        if resized.is_some() {
            self.capacity = self.capacity.min(capacity);
            resized = self.index.resize(capacity);
        }
        if resized.is_some() {
            self.capacity = capacity;
            self.rebuild_index();
        }
        self.lease.shrink(self.bytes() - self.capacity * self.item_bytes());
        resized.ok_or_else(Error::out_of_memory)
    }

    pub(super) fn rebuild_index(&mut self) {
        let items = self.parts.chunks_exact(self.parts_per_item).take(self.len);
        self.index.rebuild(items.map(T::hash).zip(0..));
    }
}
