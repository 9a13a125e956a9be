//! The work list: tiles whose cells of one phase are out of date.

use super::mesh::{BORDERS, Change, Links};
use crate::Result;
use crate::budget::Lease;
use std::hint::select_unpredictable;

/// A stack of distinct tile ids.
#[derive(Default)]
pub(super) struct Agenda {
    /// As long as there are ids, which leaves room to write one past the top.
    stack: Vec<u32>,
    len: usize,
    /// By id, 1 if the tile is not on the stack. Id 0 claims to be on it, so that it never is.
    asleep: Vec<u8>,
}

impl Agenda {
    pub(super) fn grow(&mut self, capacity: usize, lease: &mut Lease) -> Result<()> {
        let more = capacity.saturating_sub(self.stack.len());
        lease.reserve(&mut self.stack, more)?;
        lease.reserve(&mut self.asleep, more)?;
        self.stack.resize(self.stack.len() + more, 0);
        self.asleep.resize(self.stack.len(), 1);
        self.asleep[0] = 0;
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
        self.asleep[id as usize] == 0
    }

    #[inline]
    pub(super) fn wake(&mut self, id: u32) {
        self.stack[self.len] = id;
        self.len += usize::from(std::mem::take(&mut self.asleep[id as usize]));
    }

    /// Takes up to `count` ids off the top.
    #[inline]
    pub(super) fn pop(&mut self, count: usize) -> &[u32] {
        let top = self.len;
        self.len = top.saturating_sub(count);
        let ids = &self.stack[self.len..top];
        for &id in ids {
            self.asleep[id as usize] = 1;
        }
        ids
    }

    /// Takes off every id for which `keep` is false.
    pub(super) fn retain(&mut self, mut keep: impl FnMut(u32) -> bool) {
        for index in 0..std::mem::take(&mut self.len) {
            let id = self.stack[index];
            if keep(id) {
                self.stack[self.len] = id;
                self.len += 1;
            } else {
                self.asleep[id as usize] = 1;
            }
        }
    }

    /// Wakes the tiles that depend on `changes`, with no branch on which they are. A change that a
    /// missing tile depends on also goes to `frontier`.
    #[inline]
    pub(super) fn spread(
        &mut self,
        phase: usize,
        links: &[Links],
        ids: &[u32],
        changes: &[Change],
        frontier: &mut Vec<(u32, Change)>,
    ) {
        let (stack, asleep, mut len) = (&mut self.stack[..], &mut self.asleep[..], self.len);
        let borders = BORDERS[phase];
        for (&id, &change) in ids.iter().zip(changes) {
            let Links { neighbours, unlinked } = links[id as usize];
            let mut wake = |id: u32, patches: Change| {
                let id = select_unpredictable(change & patches != 0, id, 0);
                stack[len] = id;
                len += usize::from(std::mem::take(&mut asleep[id as usize]));
            };
            wake(id, !0);
            wake(neighbours[0], borders[0]);
            wake(neighbours[1], borders[1]);
            wake(neighbours[2], borders[2]);
            if change & unlinked != 0 {
                frontier.push((id, change));
            }
        }
        self.len = len;
    }
}
