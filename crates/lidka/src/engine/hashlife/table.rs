//! An array of distinct items with an index by content. Items are numbered in the order of their
//! arrival, so those that are used together lie together. Item 0 is all zeros. Any other item
//! of all zeros is a gap, and is in no index.

use super::index::{self, Bucket, HashIndex, ITEMS_PER_BUCKET};
use crate::budget::{Budget, Lease};
use crate::simd::memory::Pages;
use crate::{Error, ErrorKind, Result, parallel};
use std::ops::Range;

/// Ids keep their top bit free.
const MAX_CAPACITY: usize = (1 << 31) - 1;

const LEAST_CAPACITY: usize = 64;

/// A thread is worth starting to put this many items in the index.
const LEAST_ITEMS_PER_THREAD: usize = if cfg!(test) { 64 } else { 1 << 15 };

/// What items are made of.
pub(super) trait Part: bytemuck::Pod + Sync {
    fn hash(item: &[Self]) -> u64;

    fn is_zero(item: &[Self]) -> bool;
}

pub(super) struct UniqueTable<T> {
    pub(super) parts: Pages<T>,
    pub(super) buckets: Pages<Bucket>,
    /// Every item below this is in the index, or is a gap.
    pub(super) len: usize,
    parts_per_item: usize,
    pub(super) capacity: usize,
    threads: usize,
    lease: Lease,
}

impl<T: Part> UniqueTable<T> {
    pub(super) fn new(parts_per_item: usize, threads: usize, budget: &Budget) -> Result<Self> {
        let (parts, buckets, lease) = (Pages::new(), Pages::new(), budget.lease());
        let mut table =
            Self { parts, buckets, len: 0, parts_per_item, capacity: 0, threads, lease };
        table.resize(LEAST_CAPACITY)?;
        table.len = 1;
        table.clear(0..1);
        table.rebuild_index();
        Ok(table)
    }

    /// How many more items fit.
    pub(super) fn room(&self) -> usize {
        self.capacity - self.len
    }

    pub(super) fn free_ids(&self) -> Range<usize> {
        self.len..self.capacity
    }

    pub(super) fn clear(&mut self, ids: Range<usize>) {
        self.parts[ids.start * self.parts_per_item..ids.end * self.parts_per_item]
            .fill(T::zeroed());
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
            resized = self.buckets.resize(capacity.div_ceil(ITEMS_PER_BUCKET), 0);
        }
        if resized.is_some() {
            self.capacity = capacity;
            self.rebuild_index();
        }
        self.lease.shrink(self.bytes() - self.capacity * self.item_bytes());
        resized.ok_or_else(Error::out_of_memory)
    }

    pub(super) fn rebuild_index(&mut self) {
        let threads = self.threads.min(self.len / LEAST_ITEMS_PER_THREAD);
        if threads < 2 || self.rebuild_index_on(threads).is_none() {
            self.rebuild_index_on(1);
        }
    }

    /// Gives `None` if the system refuses a thread.
    fn rebuild_index_on(&mut self, threads: usize) -> Option<()> {
        let share = self.buckets.len().div_ceil(threads);
        parallel::together(self.buckets.chunks_mut(share), |buckets| buckets.fill([0; 8]))?;
        let index = HashIndex::new(&mut self.buckets, threads > 1);
        let (width, share) = (self.parts_per_item, self.len.div_ceil(threads).max(1));
        let shares = self.parts[..self.len * width].chunks(share * width);
        parallel::together(shares.zip((0..).step_by(share)), |(parts, first_id)| {
            let items = parts.chunks_exact(width).zip(first_id..);
            let items = items.filter(|(item, id)| !T::is_zero(item) || *id == 0);
            index.extend(items.map(|(item, id)| (T::hash(item), id)));
        })?;
        Some(())
    }
}
