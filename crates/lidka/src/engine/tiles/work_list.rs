//! The work list: tiles whose cells of one phase are out of date.

use crate::Result;
use crate::budget::Lease;
use crate::packing::pack_plane;

/// Fewer tiles than this stay in the cache in any order.
const LEAST_SORTED_TILES: usize = 1024;

/// A stack of distinct tile ids.
#[derive(Default)]
pub(super) struct WorkList {
    /// It has room for every id, and a wake may write past the top since id 0 is never on it.
    stack: Vec<u32>,
    len: usize,
    /// By id, whether the tile is not on the stack. Id 0 claims to be on it, so that it never is.
    is_asleep: Vec<bool>,
}

impl WorkList {
    pub(super) fn grow(&mut self, capacity: usize, lease: &mut Lease) -> Result<()> {
        let more = capacity.next_multiple_of(64).saturating_sub(self.stack.len());
        lease.reserve(&mut self.stack, more)?;
        lease.reserve(&mut self.is_asleep, more)?;
        self.stack.resize(self.stack.len() + more, 0);
        self.is_asleep.resize(self.stack.len(), true);
        self.is_asleep[0] = false;
        Ok(())
    }

    #[inline]
    pub(super) fn ids(&self) -> &[u32] {
        &self.stack[..self.len]
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn contains(&self, id: u32) -> bool {
        !self.is_asleep[id as usize]
    }

    #[inline]
    pub(super) fn wake(&mut self, id: u32) {
        self.stack[self.len] = id;
        self.len += usize::from(std::mem::take(&mut self.is_asleep[id as usize]));
    }

    /// Like [`wake`](Self::wake), with all that it needs in registers.
    #[inline(always)]
    pub(super) fn wake_all(&mut self, ids: &[u32]) {
        let (stack, is_asleep, mut len) = (&mut self.stack[..], &mut self.is_asleep[..], self.len);
        for &id in ids {
            stack[len] = id;
            len += usize::from(std::mem::take(&mut is_asleep[id as usize]));
        }
        self.len = len;
    }

    /// Wakes the ids from `64 * index` on that have a bit, none of which may be on the stack.
    #[inline]
    pub(super) fn wake_word(&mut self, index: usize, mut bits: u64) {
        let is_asleep = &mut self.is_asleep.as_chunks_mut::<64>().0[index];
        let top = &mut self.stack[self.len..][..bits.count_ones() as usize];
        self.len += top.len();
        for id in top {
            let bit = bits.trailing_zeros() as usize % 64;
            (*id, is_asleep[bit]) = ((64 * index + bit) as u32, false);
            bits &= bits - 1;
        }
    }

    /// Empties the stack, and gives what was on it.
    pub(super) fn drain(&mut self) -> &[u32] {
        let ids = &self.stack[..std::mem::take(&mut self.len)];
        ids.iter().for_each(|&id| self.is_asleep[id as usize] = true);
        ids
    }

    /// Empties the stack. `visit` gets its ids as [`wake_word`](Self::wake_word) takes them.
    pub(super) fn drain_words(&mut self, mut visit: impl FnMut(usize, u64)) {
        self.is_asleep[0] = true;
        let (words, _) = self.is_asleep.as_chunks_mut::<64>();
        for &id in &self.stack[..std::mem::take(&mut self.len)] {
            let (index, bit) = (id as usize / 64, id as usize % 64);
            if !words[index][bit] {
                visit(index, !pack_plane(&words[index].map(u8::from), 0));
                words[index] = [true; 64];
            }
        }
        self.is_asleep[0] = false;
    }

    /// Takes up to `count` ids off the top, to be stepped.
    #[inline]
    pub(super) fn take(&mut self, count: usize) -> Taken<'_> {
        let top = self.len;
        self.len = top.saturating_sub(count);
        let (later, ids) = self.stack[..top].split_at(self.len);
        Taken { ids, later, is_asleep: &mut self.is_asleep }
    }

    /// Puts the stack in the order of the ids, which are all below `id_limit`, if they are too many
    /// for the cache and dense enough for a scan.
    #[inline]
    pub(super) fn sort(&mut self, id_limit: usize) {
        if self.len >= LEAST_SORTED_TILES && self.len >= id_limit / 16 {
            let mut len = 0;
            for (id, asleep) in (1..).zip(&self.is_asleep[1..id_limit]) {
                self.stack[len] = id;
                len += usize::from(!asleep);
            }
        }
    }
}

/// Tiles that have left a work list. Whoever steps one marks it as asleep.
pub(super) struct Taken<'a> {
    pub(super) ids: &'a [u32],
    /// What is left on the stack.
    pub(super) later: &'a [u32],
    pub(super) is_asleep: &'a mut [bool],
}
