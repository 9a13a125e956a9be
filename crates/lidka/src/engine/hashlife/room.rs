//! What to do when a table is full.
//!
//! While the store is small, it grows. Later it collects first. When the budget stops its growth
//! it drops memos, then takes smaller batches and shorter leaps, and only then fails.

use super::State;
use super::collect::Keep;
use super::leap::MAX_BATCH;
use super::store::Room;
use crate::{Int, Result};

/// A store smaller than this grows without a thought.
const FIRST_COLLECTION_BYTES: usize = 200 << 20;

/// A leap that is forced to collect this often is forgetting what it needs, which can make it take
/// exponentially long.
const MAX_FORCED_COLLECTIONS: u32 = 200;

/// A run that needs more than `2^this` shortened leaps would never end.
const MAX_SHORTENING: u64 = 20;

pub(super) struct Pressure {
    collect_above_bytes: usize,
    longest_exponent: u32,
    /// Of the latest leap.
    exponent: u32,
    forced_collections: u32,
}

impl Default for Pressure {
    fn default() -> Self {
        Self {
            collect_above_bytes: FIRST_COLLECTION_BYTES,
            longest_exponent: u32::MAX / 4,
            exponent: 0,
            forced_collections: 0,
        }
    }
}

impl Pressure {
    pub(super) fn longest_exponent(&self) -> u64 {
        self.longest_exponent.into()
    }

    pub(super) fn start_leap(&mut self, exponent: u32) {
        (self.exponent, self.forced_collections) = (exponent, 0);
    }

    pub(super) fn finish_leap(&mut self) {
        if self.exponent == self.longest_exponent && self.forced_collections <= 1 {
            self.longest_exponent += 1;
        }
    }
}

impl State {
    /// May renumber every square.
    pub(super) fn make_room(&mut self, room: Room) -> Result<()> {
        if self.store.has_room(room) {
            return Ok(());
        }
        let wants_growth = self.store.bytes() < self.pressure.collect_above_bytes;
        if wants_growth && self.reserve(room, 0).is_ok() {
            return Ok(());
        }
        self.collect(Keep::Memos);
        if !wants_growth && self.reserve(room, 16).is_ok() {
            return Ok(());
        }
        self.pressure.forced_collections += 1;
        if self.pressure.forced_collections > MAX_FORCED_COLLECTIONS && self.pressure.exponent > 0 {
            return Err(self.store.budget.exhausted());
        }
        if self.reserve(room, 4).is_ok() {
            return Ok(());
        }
        self.collect(Keep::Cells);
        self.reserve(room, 1).or_else(|_| {
            // One table may hold the memory that the other lacks.
            self.store.trim();
            self.reserve(room, 1)
        })
    }

    /// Makes `room`, and room for some eighths of what each table holds.
    fn reserve(&mut self, room: Room, eighths: usize) -> Result<()> {
        let (nodes, leaves) = (self.store.nodes.len, self.store.leaves.len);
        let bytes = [self.store.nodes.bytes(), self.store.leaves.bytes()];
        self.store.reserve(Room {
            nodes: room.nodes + nodes / 8 * eighths,
            leaves: room.leaves + leaves / 8 * eighths,
        })?;
        let moved = usize::from(bytes[0] != self.store.nodes.bytes()) * nodes
            + usize::from(bytes[1] != self.store.leaves.bytes()) * leaves;
        self.leap.work += 8 * moved as u64;
        Ok(())
    }

    fn collect(&mut self, keep: Keep) {
        self.leap.work += self.store.collect(&mut self.root.id, self.leap.pinned(), keep);
    }

    /// Keeps only the cells.
    pub(super) fn release_memory(&mut self) {
        self.leap.abandon(&mut self.store);
        self.collect(Keep::Cells);
        self.store.trim();
    }

    /// After a leap has found no memory, says whether a more modest one is worth a try.
    pub(super) fn shorten_leaps(&mut self, remaining: &Int) -> bool {
        self.release_memory();
        let exponent = self.pressure.exponent;
        if self.leap.batch_limit > 1 {
            self.leap.batch_limit /= 8;
        } else if exponent > 0 && remaining.bits() <= u64::from(exponent) + MAX_SHORTENING {
            self.pressure.longest_exponent = exponent - 1;
        } else {
            (self.pressure, self.leap.batch_limit) = (Pressure::default(), MAX_BATCH);
            return false;
        }
        true
    }
}
