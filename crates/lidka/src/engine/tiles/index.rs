//! From a place to the id of its tile, and back.
//!
//! A new tile looks for six neighbours, of which any may be missing. A general hash table would
//! take a cache miss and a mispredicted branch for most of them. Here neighbours in a row have
//! neighbouring buckets, and a hit and a miss take the same path.

use crate::Result;
use crate::budget::Lease;
use std::hint::select_unpredictable;

/// A tile's column and row.
pub(super) type TilePlace = (i64, i64);

const BUCKETS_PER_TILE: usize = 4;

#[derive(Clone, Copy)]
struct IndexEntry {
    place: TilePlace,
    /// The next id in the same bucket, or 0.
    next: u32,
}

const VACANT: IndexEntry = IndexEntry { place: (i64::MIN, i64::MIN), next: 0 };

pub(super) struct TileIndex {
    /// By id.
    entries: Vec<IndexEntry>,
    /// The first id of each bucket, or 0. Their number is a power of two.
    buckets: Vec<u32>,
}

impl TileIndex {
    pub(super) fn new() -> Self {
        Self { entries: vec![VACANT], buckets: vec![0; BUCKETS_PER_TILE] }
    }

    pub(super) fn clear(&mut self) {
        for id in 1..self.entries.len() {
            let bucket = self.bucket(self.entries[id].place);
            self.buckets[bucket] = 0;
        }
        self.entries.truncate(1);
    }

    /// Makes room for all ids below `capacity`.
    pub(super) fn grow(&mut self, capacity: usize, lease: &mut Lease) -> Result<()> {
        let more = capacity - self.entries.len();
        lease.reserve(&mut self.entries, more)?;
        let buckets = capacity.saturating_mul(BUCKETS_PER_TILE).next_power_of_two();
        if buckets > self.buckets.len() {
            let more = buckets - self.buckets.len();
            lease.reserve(&mut self.buckets, more)?;
            self.buckets.clear();
            self.buckets.resize(buckets, 0);
            for id in 1..self.entries.len() as u32 {
                if let Some(place) = self.place(id) {
                    self.insert(place, id);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn bucket(&self, (column, row): TilePlace) -> usize {
        let run = (row as u64)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .wrapping_add(((column >> 4) as u64).wrapping_mul(0x6a09_e667_f3bc_c909));
        let mask = self.buckets.len() as u64 - 1;
        ((run >> mask.leading_zeros()).wrapping_add(column as u64) & mask) as usize
    }

    /// `None` for an id that is not in use.
    #[inline]
    pub(super) fn place(&self, id: u32) -> Option<TilePlace> {
        Some(self.entries[id as usize].place).filter(|place| place.0 != VACANT.place.0)
    }

    /// 0 if there is no tile there.
    #[inline(always)]
    pub(super) fn find(&self, place: TilePlace) -> u32 {
        let mut id = self.buckets[self.bucket(place)];
        loop {
            let entry = self.entries[id as usize];
            let is_match = (entry.place.0 ^ place.0) | (entry.place.1 ^ place.1) == 0;
            if select_unpredictable(is_match, 0, entry.next) == 0 {
                return select_unpredictable(is_match, id, 0);
            }
            id = entry.next;
        }
    }

    /// `id` is not in use, and at most one more than any before.
    #[inline]
    pub(super) fn insert(&mut self, place: TilePlace, id: u32) {
        let bucket = self.bucket(place);
        let entry = IndexEntry { place, next: std::mem::replace(&mut self.buckets[bucket], id) };
        match self.entries.get_mut(id as usize) {
            Some(vacant) => *vacant = entry,
            None => self.entries.push(entry),
        }
    }

    pub(super) fn remove(&mut self, id: u32) {
        let IndexEntry { place, next } = std::mem::replace(&mut self.entries[id as usize], VACANT);
        let bucket = self.bucket(place);
        let mut link = &mut self.buckets[bucket];
        while *link != id {
            let before = *link as usize;
            link = &mut self.entries[before].next;
        }
        *link = next;
    }
}
