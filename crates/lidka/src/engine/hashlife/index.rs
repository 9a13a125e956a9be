//! A hash index from contents to ids, which costs one cache line a look-up.
//!
//! A bucket is one line: twelve ids, then one byte of hash (a *tag*) for each, then their count.
//! A full bucket overflows into the next. Nothing is ever removed: the index is rebuilt instead.

use crate::simd::memory::{Pages, matching_tags, prefetch};

const SLOTS: usize = 12;

/// The mean load of a bucket when its table is full.
const ITEMS_PER_BUCKET: usize = 8;

type Bucket = [u32; 16];

const COUNT: usize = 15;

pub(super) const BYTES_PER_ITEM: usize = size_of::<Bucket>().div_ceil(ITEMS_PER_BUCKET);

/// Where an item belongs.
#[derive(Clone, Copy, Default)]
pub(super) struct HashPlace {
    bucket: u32,
    tag: u8,
}

pub(super) struct HashIndex {
    buckets: Pages<Bucket>,
}

/// A hash of two words.
#[inline(always)]
pub(super) fn mix(first: u64, second: u64) -> u64 {
    let product =
        u128::from(first ^ 0x9e37_79b9_7f4a_7c15) * u128::from(second ^ 0xd1b5_4a32_d192_ed03);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
fn matches(bucket: &Bucket, tag: u8) -> u32 {
    matching_tags(&bytemuck::cast_ref::<_, [[u8; 16]; 4]>(bucket)[3], tag)
}

impl HashIndex {
    pub(super) fn new() -> Self {
        Self { buckets: Pages::new() }
    }

    /// Makes room for `capacity` items. A [`rebuild`](Self::rebuild) must follow.
    pub(super) fn resize(&mut self, capacity: usize) -> Option<()> {
        self.buckets.resize(capacity.div_ceil(ITEMS_PER_BUCKET), 0)
    }

    /// Makes the index hold exactly the given ids, whose contents all differ.
    #[inline(always)]
    pub(super) fn rebuild(&mut self, hashes_and_ids: impl Iterator<Item = (u64, u32)>) {
        const AHEAD: usize = 32;
        self.buckets.fill([0; 16]);
        let mut waiting = [(HashPlace::default(), 0); AHEAD];
        let mut count = 0;
        for (hash, id) in hashes_and_ids {
            let (place, id) =
                std::mem::replace(&mut waiting[count % AHEAD], (self.locate(hash), id));
            if count >= AHEAD {
                self.find_or_insert(place, id, |_| false);
            }
            count += 1;
        }
        for &(place, id) in waiting.iter().take(count) {
            self.find_or_insert(place, id, |_| false);
        }
    }

    /// Also starts to fetch the bucket.
    #[inline(always)]
    pub(super) fn locate(&self, hash: u64) -> HashPlace {
        let bucket = ((hash >> 32) * self.buckets.len() as u64) >> 32;
        prefetch(&self.buckets, bucket as usize);
        HashPlace { bucket: bucket as u32, tag: hash as u8 }
    }

    /// Guesses an item's id without a branch. The id is always valid, and nearly always right if
    /// the item is there.
    #[inline(always)]
    pub(super) fn guess(&self, place: HashPlace) -> u32 {
        let bucket = &self.buckets[place.bucket as usize];
        bucket[(matches(bucket, place.tag) | 1 << (SLOTS - 1)).trailing_zeros() as usize]
    }

    /// The id for which `is_match` is true. If there is none, inserts and gives `new_id`.
    #[inline(always)]
    pub(super) fn find_or_insert(
        &mut self,
        place: HashPlace,
        new_id: u32,
        is_match: impl Fn(u32) -> bool,
    ) -> u32 {
        let mut position = place.bucket as usize;
        loop {
            let bucket = &mut self.buckets[position];
            let count = bucket[COUNT] as usize;
            let mut candidates = matches(bucket, place.tag) & ((1 << SLOTS) - 1);
            while candidates != 0 {
                let id = bucket[candidates.trailing_zeros() as usize];
                if is_match(id) {
                    return id;
                }
                candidates &= candidates - 1;
            }
            if count < SLOTS {
                bucket[count] = new_id;
                bucket[COUNT] += 1;
                bytemuck::bytes_of_mut(bucket)[4 * SLOTS + count] = place.tag;
                return new_id;
            }
            position = if position + 1 == self.buckets.len() { 0 } else { position + 1 };
        }
    }
}
