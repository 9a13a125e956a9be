//! Finding the id of an item that is stored elsewhere.

use crate::budget::Lease;
use crate::{Error, Result};
use hashbrown::HashTable;

/// Makes room for one more entry, and charges for it.
#[inline]
pub(super) fn make_room<T>(
    table: &mut HashTable<T>,
    lease: &mut Lease,
    hash: impl Fn(&T) -> u64,
) -> Result<()> {
    if table.len() < table.capacity() {
        return Ok(());
    }
    let old_bytes = table.allocation_size();
    lease.grow(2 * old_bytes)?;
    let refused = |_| Error::out_of_memory();
    table.try_reserve(1, hash).map_err(refused)?;
    lease.shrink(old_bytes);
    Ok(())
}

#[inline]
pub(super) fn next_id(count: usize) -> Result<u32> {
    u32::try_from(count)
        .map_err(|_| Error::limit("a pattern may have at most 2^32 distinct squares"))
}

/// Each id is kept beside 32 bits of its item's hash, so that growing never reads the items.
#[derive(Default)]
pub(super) struct IdTable(HashTable<(u32, u32)>);

#[inline(always)]
fn entry(hash: u64, id: u32) -> (u32, u32) {
    ((hash ^ hash >> 32) as u32, id)
}

#[inline(always)]
fn spread(entry: &(u32, u32)) -> u64 {
    u64::from(entry.0).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl IdTable {
    /// Whether it and its items are too large for a core's own caches.
    pub(super) fn is_large(&self) -> bool {
        self.0.len() > 1 << 14
    }

    /// The id that an item with this hash most likely has, or 0.
    #[inline(always)]
    pub(super) fn guess(&self, hash: u64) -> u32 {
        let wanted = entry(hash, 0);
        self.0.find(spread(&wanted), |old| old.0 == wanted.0).map_or(0, |old| old.1)
    }

    /// The id for which `is_same` holds. If there is none, `new_id` is recorded and the caller must
    /// store the item there.
    #[inline(always)]
    pub(super) fn find_or_add(
        &mut self,
        hash: u64,
        is_same: impl Fn(u32) -> bool,
        new_id: u32,
        lease: &mut Lease,
    ) -> Result<u32> {
        let new = entry(hash, new_id);
        make_room(&mut self.0, lease, spread)?;
        let found = self.0.entry(spread(&new), |old| old.0 == new.0 && is_same(old.1), spread);
        Ok(found.or_insert(new).get().1)
    }
}
