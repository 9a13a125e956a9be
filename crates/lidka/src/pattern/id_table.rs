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

impl IdTable {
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
        let spread = |entry: &(u32, u32)| u64::from(entry.0).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let new = ((hash ^ hash >> 32) as u32, new_id);
        make_room(&mut self.0, lease, spread)?;
        let entry = self.0.entry(spread(&new), |old| old.0 == new.0 && is_same(old.1), spread);
        Ok(entry.or_insert(new).get().1)
    }
}
