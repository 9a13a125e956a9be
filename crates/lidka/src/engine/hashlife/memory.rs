//! What to do when a table is full.
//!
//! A forgotten memo may take many others to make again, so the store grows for as long as its old
//! nodes are still in use. When the budget stops it, it drops the memos that were least recently
//! used, then all of them, then takes smaller batches and shorter leaps, and only then fails.

use super::State;
use super::label::MAX_EXPONENT;
use super::leap::MAX_BATCH;
use super::store::SquareCounts;
use crate::{Int, Result};

/// A table smaller than this always grows, and is not collected by choice.
const FIRST_COLLECTION_BYTES: usize = 48 << 20;

/// Regular patterns reuse more of their old nodes than this, and chaotic ones less.
const LEAST_REUSE: f32 = 0.015;

/// A cycle longer than the table shows no reuse. So the table also grows whenever this many times
/// its capacity has been dropped.
const MAX_TURNOVER: u64 = 8;

/// The share of the memos that a collection keeps when it is not forced by the memory limit.
const VOLUNTARY_SHARE: f32 = 0.25;

/// The shares that forced collections keep, one after another until there is room.
const FORCED_SHARES: [f32; 4] = [0.7, 0.5, 0.25, 0.0];

/// A leap that is forced to collect this often is dropping memos that it needs, which can make it
/// take exponentially long.
const MAX_FORCED_COLLECTIONS: u32 = 200;

/// A run that needs more than `2^this` shortened leaps would never end.
const MAX_SHORTENING: u64 = 20;

/// Under a tiny memory limit a run should fail soon rather than take minutes. So it may take only
/// one shortened leap for this many bytes of the limit.
const BYTES_PER_SHORTENED_LEAP: usize = 4;

/// How short of memory the store has been, and the limit on leaps that follows from that.
pub(super) struct Pressure {
    dropped_nodes: u64,
    pub(super) longest_exponent: u32,
    /// The exponent of the latest leap.
    exponent: u32,
    /// During the latest leap.
    forced_collections: u32,
}

impl Default for Pressure {
    fn default() -> Self {
        Self {
            dropped_nodes: 0,
            longest_exponent: MAX_EXPONENT,
            exponent: 0,
            forced_collections: 0,
        }
    }
}

impl Pressure {
    pub(super) fn start_leap(&mut self, exponent: u32) {
        (self.exponent, self.forced_collections) = (exponent, 0);
    }

    fn is_thrashing(&self) -> bool {
        self.forced_collections > MAX_FORCED_COLLECTIONS && self.exponent > 0
    }
}

impl State {
    /// Grows or collects until `room` more squares fit. This may renumber every square.
    pub(super) fn make_room(&mut self, room: SquareCounts) -> Result<()> {
        if self.store.has_room(room) {
            return Ok(());
        }
        let spare_eighths = if self.collection_pays(room) {
            self.collect(VOLUNTARY_SHARE);
            8
        } else {
            0
        };
        if self.reserve(room, spare_eighths).is_ok() {
            return Ok(());
        }
        self.pressure.forced_collections += 1;
        if self.pressure.is_thrashing() {
            return Err(self.store.budget.exhausted());
        }
        for share in FORCED_SHARES {
            self.collect(share);
            if self.reserve(room, 1).is_ok() {
                return Ok(());
            }
        }
        // One table may hold the memory that the other lacks.
        self.store.trim();
        self.reserve(room, 1)
    }

    /// Whether the limit on memory has lately made the store forget memos.
    pub(super) fn is_short_of_memory(&self) -> bool {
        self.pressure.forced_collections > 0 || self.worker.leap.batch_limit < MAX_BATCH
    }

    /// Whether it is better to collect a full store than to grow it.
    fn collection_pays(&self, room: SquareCounts) -> bool {
        let Self { store, pressure, .. } = self;
        let full_table_bytes = if store.nodes.room() < room.nodes {
            store.nodes.bytes()
        } else {
            store.leaves.bytes()
        };
        full_table_bytes >= FIRST_COLLECTION_BYTES.max(store.bytes() / 4)
            && pressure.dropped_nodes < MAX_TURNOVER * store.nodes.capacity as u64
            && store.reuse_of_old_nodes() < LEAST_REUSE
    }

    /// Makes `room`, and room for some eighths of what each table holds.
    fn reserve(&mut self, room: SquareCounts, spare_eighths: usize) -> Result<()> {
        let bytes = self.store.bytes();
        self.store.reserve(SquareCounts {
            nodes: room.nodes + self.store.nodes.len / 8 * spare_eighths,
            leaves: room.leaves + self.store.leaves.len / 8 * spare_eighths,
        })?;
        // This is the cost of touching fresh pages and rebuilding the index.
        self.worker.leap.work += (self.store.bytes() - bytes) as u64 / 3;
        Ok(())
    }

    fn collect(&mut self, share: f32) {
        let old_len = self.store.nodes.len;
        self.worker.leap.work +=
            self.store.collect(&mut self.root.id, self.worker.leap.pinned(), share);
        self.pressure.dropped_nodes += (old_len - self.store.nodes.len) as u64;
    }

    /// Keeps only the cells.
    pub(super) fn release_memory(&mut self) {
        self.worker.leap.abandon(&mut self.store);
        self.collect(0.0);
        self.store.trim();
    }

    /// After a leap has run out of memory, makes batches or leaps smaller. Says whether it could.
    pub(super) fn tighten_limits(&mut self, remaining: &Int) -> bool {
        self.release_memory();
        let exponent = self.pressure.exponent;
        let leaps = (self.store.budget.limit_bytes() / BYTES_PER_SHORTENED_LEAP).max(1);
        let shortening = MAX_SHORTENING.min(leaps.ilog2().into());
        if self.worker.leap.batch_limit > 1 && !self.pressure.is_thrashing() {
            self.worker.leap.batch_limit = self.worker.leap.batch_limit.div_ceil(8);
        } else if exponent > 0 && remaining.bits() <= u64::from(exponent) + shortening {
            self.pressure.longest_exponent = exponent - 1;
        } else {
            (self.pressure, self.worker.leap.batch_limit) = (Pressure::default(), MAX_BATCH);
            return false;
        }
        true
    }

    /// After a leap that had memory to spare, allows larger batches and longer leaps again.
    pub(super) fn ease_limits(&mut self) {
        let pressure = &mut self.pressure;
        if pressure.forced_collections == 0 {
            self.worker.leap.batch_limit = MAX_BATCH.min(2 * self.worker.leap.batch_limit);
        }
        if pressure.forced_collections <= 1 && pressure.exponent == pressure.longest_exponent {
            pressure.longest_exponent = MAX_EXPONENT.min(pressure.exponent + 1);
        }
    }
}
