//! The awake tiles of one phase, as a bit for each id that any thread may set.

use crate::Result;
use crate::budget::Lease;
use crate::engine::tiles::work_list::WorkList;
use crate::pattern::block::low_bits;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Default)]
pub(super) struct AwakeSet {
    words: Vec<AtomicU64>,
}

impl AwakeSet {
    pub(super) fn grow(&mut self, capacity: usize, lease: &mut Lease) -> Result<()> {
        let more = capacity.div_ceil(64).saturating_sub(self.words.len());
        lease.reserve(&mut self.words, more)?;
        self.words.resize_with(self.words.len() + more, AtomicU64::default);
        Ok(())
    }

    pub(super) fn wake(&self, id: u32) {
        self.words[id as usize / 64].fetch_or(1 << (id % 64), Relaxed);
    }

    /// Empties `list` into the set.
    pub(super) fn move_from(&self, list: &mut WorkList) {
        list.drain_words(|index, bits| _ = self.words[index].fetch_or(bits, Relaxed));
    }

    /// Moves a range of ids to `list`, in order.
    pub(super) fn move_to(&self, list: &mut WorkList, ids: Range<usize>) {
        for index in ids.start / 64..ids.end.div_ceil(64) {
            let below = |id: usize| low_bits(id.saturating_sub(64 * index));
            let bits = self.words[index].load(Relaxed) & below(ids.end) & !below(ids.start);
            if bits != 0 {
                self.words[index].fetch_and(!bits, Relaxed);
                list.wake_word(index, bits);
            }
        }
    }
}
