//! Cells of past moments. They only save running again, so any of them may be dropped.

use super::Clock;
use super::log::{Log, Moment};
use crate::universe::gap_for_age;
use crate::{Pattern, Result, Universe};
use std::time::Duration;

const MAX_SNAPSHOTS: usize = 128;
const MAX_BYTES: usize = 128 << 20;
/// The least computing between two snapshots of a run.
const INTERVAL: Duration = Duration::from_millis(250);
/// A run takes this many times as long as its snapshots, or more.
const RUN_PER_SNAPSHOT: u32 = 20;

pub(super) struct Snapshot {
    pub(super) id: u64,
    pub(super) moment: Moment,
    pub(super) cells: Pattern,
}

#[derive(Default)]
pub(super) struct Snapshots {
    /// By rising id.
    pub(super) all: Vec<Snapshot>,
    /// The time spent running since the last one, and the time that it took to make.
    computed: Duration,
    cost: Duration,
}

impl Snapshots {
    pub(super) fn retain(&mut self, keep: impl Fn(&Moment) -> bool) {
        self.all.retain(|snapshot| keep(&snapshot.moment));
    }

    pub(super) fn add_computing(&mut self, time: Duration) {
        self.computed += time;
    }

    pub(super) fn is_due(&self) -> bool {
        self.computed >= INTERVAL.max(self.cost * RUN_PER_SNAPSHOT)
    }

    /// Whether running to the present again would be slower than a snapshot, and be noticed.
    pub(super) fn saves_time(&self) -> bool {
        self.computed >= (INTERVAL / 8).max(self.cost)
    }

    pub(super) fn take(
        &mut self,
        universe: &Universe,
        moment: Moment,
        log: &mut Log,
        clock: Clock,
    ) -> Result<()> {
        self.computed = Duration::ZERO;
        if self.all.iter().any(|snapshot| snapshot.moment == moment) {
            return Ok(());
        }
        let started = clock();
        let cells = universe.copy(None);
        self.cost = clock().saturating_sub(started);
        self.all.push(Snapshot { id: log.new_id(), moment, cells: cells? });
        while self.all.len() > 1 && self.is_too_large() {
            self.all.remove(self.least_useful());
        }
        Ok(())
    }

    fn is_too_large(&self) -> bool {
        self.all.len() > MAX_SNAPSHOTS
            || self.all.iter().map(|snapshot| snapshot.cells.size_bytes()).sum::<usize>()
                > MAX_BYTES
    }

    /// The one that leaves the smallest gap for its age, so that recent ones stay close together.
    fn least_useful(&self) -> usize {
        let (last, id) = (self.all.len() - 1, |index: usize| self.all[index].id.into());
        (1..last).min_by_key(|&index| gap_for_age(index, last, id)).unwrap_or(0)
    }
}
