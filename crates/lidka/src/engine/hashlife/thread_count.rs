//! How many threads the next part of a leap should have, going by how the last part went.
//!
//! Threads poll while they wait. They gain nothing on a pattern with few active places, and on a
//! busy machine they hold each other up. So after a poor run, a leap is left to one thread for a
//! while, twice as long each time.

/// Starting and ending a run takes about a tenth of this. So a leap is shared only once it has
/// taken this much work, and only if the caller allows as much more.
const LEAST_RUN_WORK: u64 = if cfg!(test) { 2_000 } else { 1_000_000 };

/// A run ends once a thread has done this much work. Good runs make it longer, up to the second.
const FIRST_RUN_WORK: u64 = if cfg!(test) { 400_000 } else { 10_000_000 };
const LONGEST_RUN_WORK: u64 = 20 * FIRST_RUN_WORK;

/// A run is poor if it seems to gain less than this. Sharing cache lines costs about as much.
const LEAST_GAIN: f64 = 1.2;

/// One thread works for at most `2^this` times the work of a poor run.
const MOST_DOUBLINGS: u32 = 4;

/// What one thread did in a run.
#[derive(Clone, Copy, Default)]
pub(super) struct ThreadShare {
    pub(super) work: u64,
    /// The share of its time in which it had nothing to do.
    pub(super) idle: f64,
}

pub(super) struct ThreadCount {
    /// Twice as many as the latest run kept busy.
    useful: usize,
    pub(super) run_work: u64,
    poor_runs: u32,
    /// The work that is still to be left to one thread.
    work_alone: u64,
}

impl ThreadCount {
    pub(super) fn new() -> Self {
        Self { useful: usize::MAX, run_work: FIRST_RUN_WORK, poor_runs: 0, work_alone: 0 }
    }

    /// For a leap that has taken `leap_work` so far.
    pub(super) fn wanted(&self, leap_work: u64, allowance: u64) -> usize {
        if self.work_alone > 0 || leap_work.min(allowance) < LEAST_RUN_WORK {
            1
        } else {
            self.useful
        }
    }

    pub(super) fn count_work_alone(&mut self, work: u64) {
        self.work_alone = self.work_alone.saturating_sub(work);
    }

    pub(super) fn count_run(&mut self, shares: &[ThreadShare]) {
        let all_work: u64 = shares.iter().map(|share| share.work).sum();
        let busiest = shares.iter().max_by_key(|share| share.work).copied().unwrap_or_default();
        let busy_threads = all_work as f64 / busiest.work.max(1) as f64;
        self.useful = ((2.0 * busy_threads).ceil() as usize).max(2);
        if busy_threads * (1.0 - busiest.idle) >= LEAST_GAIN {
            (self.poor_runs, self.run_work) = (0, LONGEST_RUN_WORK.min(2 * self.run_work));
        } else {
            self.work_alone = all_work.min(FIRST_RUN_WORK) << self.poor_runs;
            (self.poor_runs, self.run_work) =
                (MOST_DOUBLINGS.min(self.poor_runs + 1), FIRST_RUN_WORK);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(count: &mut ThreadCount, shares: &[(u64, f64)]) -> usize {
        let shares: Vec<_> =
            shares.iter().map(|&(work, idle)| ThreadShare { work, idle }).collect();
        count.count_run(&shares);
        count.wanted(u64::MAX, u64::MAX)
    }

    #[test]
    fn threads_follow_the_work_that_there_is_to_share() {
        let mut count = ThreadCount::new();
        assert_eq!(count.wanted(LEAST_RUN_WORK - 1, u64::MAX), 1);
        assert_eq!(after(&mut count, &[(900, 0.1); 8]), 16);
        assert_eq!(after(&mut count, &[(900, 0.0), (450, 0.5), (0, 1.0), (0, 1.0)]), 3);
    }

    #[test]
    fn poor_runs_leave_ever_more_work_to_one_thread() {
        let mut count = ThreadCount::new();
        for work_alone in [1000, 2000, 4000] {
            assert_eq!(after(&mut count, &[(500, 0.6); 2]), 1);
            count.count_work_alone(work_alone - 1);
            assert_eq!(count.wanted(u64::MAX, u64::MAX), 1);
            count.count_work_alone(1);
            assert_eq!(count.wanted(u64::MAX, u64::MAX), 4);
        }
    }
}
