//! The work list: tiles whose cells of one phase are out of date.

use crate::Result;
use crate::budget::Lease;
use std::ops::Range;

/// Fewer tiles than this stay in the cache in any order.
const LEAST_SORTED_TILES: usize = 1024;

/// A tile wakes itself and three neighbours.
const WAKES: usize = 4;

/// A stack of distinct tile ids.
#[derive(Default)]
pub(super) struct WorkList {
    /// It has room for every id, and for [`Waker`] to write past the top.
    stack: Vec<u32>,
    len: usize,
    /// By id, whether the tile is not on the stack. Id 0 claims to be on it, so that it never is.
    is_asleep: Vec<bool>,
}

impl WorkList {
    pub(super) fn grow(&mut self, capacity: usize, lease: &mut Lease) -> Result<()> {
        let more = (capacity + WAKES).saturating_sub(self.stack.len());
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

    #[inline(always)]
    pub(super) fn waker(&mut self) -> Waker<'_> {
        Waker {
            stack: &mut self.stack,
            is_asleep: &mut self.is_asleep,
            len: self.len,
            list_len: &mut self.len,
        }
    }

    /// Empties the stack, and gives what was on it.
    pub(super) fn drain(&mut self) -> &[u32] {
        let ids = &self.stack[..std::mem::take(&mut self.len)];
        ids.iter().for_each(|&id| self.is_asleep[id as usize] = true);
        ids
    }

    /// Takes up to `count` ids off the top, to be stepped.
    #[inline]
    pub(super) fn take(&mut self, count: usize) -> Taken<'_> {
        let top = self.len;
        self.len = top.saturating_sub(count);
        let (later, ids) = self.stack[..top].split_at(self.len);
        Taken { ids, later, is_asleep: &mut self.is_asleep }
    }

    /// Puts the stack in the order of the ids, which must all be in `range`, if they are too many
    /// for the cache and dense enough for a scan.
    #[inline]
    pub(super) fn sort(&mut self, range: Range<usize>) {
        if self.len >= LEAST_SORTED_TILES && self.len >= range.len() / 16 {
            let mut len = 0;
            let first = range.start.max(1);
            for (id, asleep) in (first as u32..).zip(&self.is_asleep[first..range.end]) {
                self.stack[len] = id;
                len += usize::from(!asleep);
            }
        }
    }

    /// Takes off every id for which `keep` is false.
    pub(super) fn retain(&mut self, mut keep: impl FnMut(u32) -> bool) {
        for index in 0..std::mem::take(&mut self.len) {
            let id = self.stack[index];
            if keep(id) {
                self.stack[self.len] = id;
                self.len += 1;
            } else {
                self.is_asleep[id as usize] = true;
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

/// Adds to a work list in a hot loop, with all that it needs in registers.
pub(super) struct Waker<'a> {
    stack: &'a mut [u32],
    is_asleep: &'a mut [bool],
    len: usize,
    list_len: &'a mut usize,
}

impl Waker<'_> {
    /// Wakes the ids that are paired with `true`. That is unpredictable, so there is no branch.
    #[inline(always)]
    pub(super) fn wake(&mut self, ids: [(u32, bool); WAKES]) {
        let (top, mut added) = (&mut self.stack[self.len..][..WAKES], 0);
        // Only id 0 can come twice, so all loads may go first and need not wait for the stores.
        let mut was_asleep = [false; WAKES];
        for (was_asleep, (id, _)) in was_asleep.iter_mut().zip(ids) {
            *was_asleep = self.is_asleep[id as usize];
        }
        for (was_asleep, (id, is_wanted)) in was_asleep.into_iter().zip(ids) {
            top[added] = id;
            added += usize::from(was_asleep & is_wanted);
            self.is_asleep[id as usize] = was_asleep & !is_wanted;
        }
        self.len += added;
    }
}

impl Drop for Waker<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.list_len = self.len;
    }
}
