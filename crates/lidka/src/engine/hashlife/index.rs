//! A hash index from contents to ids, which costs one cache line a look-up.
//!
//! A bucket is one line: one byte of hash (a *tag*) for each of twelve ids, their count, a lock,
//! and then the ids. A full bucket overflows into the next. Nothing is ever removed: the index is
//! rebuilt instead. So threads search it without locking, and lock a bucket only to add to it.

use crate::parallel::Backoff;
use crate::simd::memory::{AtomicWords, matching_tags, prefetch};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const SLOTS: usize = 12;

/// The mean load of a bucket when its table is full.
pub(super) const ITEMS_PER_BUCKET: usize = 8;

pub(super) type Bucket = [u64; 8];

/// Where the count and the lock lie in the second word, after its four tags.
const COUNT_SHIFT: u32 = 32;
const LOCKED: u64 = 1 << 63;

pub(super) const BYTES_PER_ITEM: usize = size_of::<Bucket>().div_ceil(ITEMS_PER_BUCKET);

/// Where an item belongs.
#[derive(Clone, Copy, Default)]
pub(super) struct HashPlace {
    bucket: u32,
    tag: u8,
    /// The item's position in its batch, once the batch has been narrowed to those not found.
    pub(super) position: u16,
}

#[derive(Clone, Copy)]
pub(super) struct HashIndex<'a> {
    buckets: &'a [AtomicWords<2, SLOTS>],
    /// Whether other threads may add to it meanwhile.
    is_shared: bool,
}

/// A hash of two words.
#[inline(always)]
pub(super) fn mix(first: u64, second: u64) -> u64 {
    let product =
        u128::from(first ^ 0x9e37_79b9_7f4a_7c15) * u128::from(second ^ 0xd1b5_4a32_d192_ed03);
    product as u64 ^ (product >> 64) as u64
}

impl<'a> HashIndex<'a> {
    pub(super) fn new(buckets: &'a mut [Bucket], is_shared: bool) -> Self {
        Self { buckets: AtomicWords::of(buckets), is_shared }
    }

    /// Adds ids whose contents differ from each other and from all in the index.
    #[inline(always)]
    pub(super) fn extend(self, hashes_and_ids: impl Iterator<Item = (u64, u32)>) {
        const AHEAD: usize = 32;
        let mut waiting = [(HashPlace::default(), 0); AHEAD];
        let mut count = 0;
        for (hash, id) in hashes_and_ids {
            let (place, id) =
                std::mem::replace(&mut waiting[count % AHEAD], (self.locate(hash), id));
            if count >= AHEAD {
                self.insert(place, id);
            }
            count += 1;
        }
        for &(place, id) in waiting.iter().take(count) {
            self.insert(place, id);
        }
    }

    /// Also starts to fetch the bucket.
    #[inline(always)]
    pub(super) fn locate(self, hash: u64) -> HashPlace {
        let bucket = ((hash >> 32) * self.buckets.len() as u64) >> 32;
        prefetch(self.buckets, bucket as usize);
        HashPlace { bucket: bucket as u32, tag: hash as u8, position: 0 }
    }

    /// Guesses an item's id without a branch. The id is always valid, and nearly always right if
    /// the item is there.
    #[inline(always)]
    pub(super) fn guess(self, place: HashPlace) -> u32 {
        let AtomicWords { wide: tags, narrow: ids } = &self.buckets[place.bucket as usize];
        let matches = matching_tags([tags[0].load(Relaxed), tags[1].load(Relaxed)], place.tag);
        ids[(matches | 1 << (SLOTS - 1)).trailing_zeros() as usize].load(Acquire)
    }

    /// The id for which `is_match` is true. If there is none, adds the one that `create` gives.
    #[inline(always)]
    pub(super) fn find_or_insert(
        self,
        place: HashPlace,
        is_match: impl Fn(u32) -> bool,
        create: impl FnOnce() -> u32,
    ) -> u32 {
        let find = |tags, ids: &[AtomicU32; SLOTS]| {
            let mut candidates = matching_tags(tags, place.tag) & ((1 << SLOTS) - 1);
            while candidates != 0 {
                let id = ids[candidates.trailing_zeros() as usize].load(Acquire);
                if is_match(id) {
                    return Some(id);
                }
                candidates &= candidates - 1;
            }
            None
        };
        self.probe(place, find, create)
    }

    #[inline(always)]
    fn insert(self, place: HashPlace, id: u32) {
        self.probe(place, |_, _| None, || id);
    }

    /// Tries `find` on the tags and ids of each bucket from `place` on, up to one that has room.
    #[inline(always)]
    fn probe(
        self,
        place: HashPlace,
        find: impl Fn([u64; 2], &[AtomicU32; SLOTS]) -> Option<u32>,
        create: impl FnOnce() -> u32,
    ) -> u32 {
        let (mut position, mut backoff) = (place.bucket as usize, Backoff::default());
        loop {
            let AtomicWords { wide: tags, narrow: ids } = &self.buckets[position];
            let high = tags[1].load(Acquire) & !LOCKED;
            let (low, count) = (tags[0].load(Relaxed), (high >> COUNT_SHIFT) as usize);
            if let Some(id) = find([low, high], ids) {
                return id;
            }
            if count >= SLOTS {
                position = if position + 1 == self.buckets.len() { 0 } else { position + 1 };
            } else if self.is_shared
                && tags[1].compare_exchange(high, high | LOCKED, Acquire, Relaxed).is_err()
            {
                backoff.wait();
            } else {
                let (id, tag) = (create(), u64::from(place.tag) << (8 * (count % 8)));
                let high_tag = tag * (count / 8) as u64;
                ids[count].store(id, Release);
                tags[0].store(low | (tag ^ high_tag), Relaxed);
                tags[1].store((high | high_tag) + (1 << COUNT_SHIFT), Release);
                return id;
            }
        }
    }
}
