//! A barrier that spins, because waking a sleeping thread takes longer than most steps.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

const SPINS_BEFORE_YIELDING: u64 = 500;
const WORK_PER_SPIN: u64 = 20;
const WORK_PER_YIELD: u64 = 400;

/// A thread that panics sets the count of arrivals to this, which releases the others.
const BROKEN: usize = usize::MAX / 2;

pub(super) struct SpinBarrier {
    threads: usize,
    /// Every arrival so far. A round is complete at each multiple of `threads`.
    arrivals: AtomicUsize,
    /// The time that all threads have waited, in units of work.
    pub(super) waited_work: AtomicU64,
}

impl SpinBarrier {
    pub(super) fn new(threads: usize) -> Self {
        Self { threads, arrivals: AtomicUsize::new(0), waited_work: AtomicU64::new(0) }
    }

    pub(super) fn wait(&self) {
        let arrival = self.arrivals.fetch_add(1, Ordering::AcqRel);
        let complete = (arrival + 1).next_multiple_of(self.threads);
        let mut spins = 0_u64;
        while self.arrivals.load(Ordering::Acquire) < complete.min(BROKEN) {
            spins += 1;
            if spins < SPINS_BEFORE_YIELDING {
                std::hint::spin_loop()
            } else {
                std::thread::yield_now()
            }
        }
        let yields = spins.saturating_sub(SPINS_BEFORE_YIELDING);
        self.waited_work
            .fetch_add(spins * WORK_PER_SPIN + yields * WORK_PER_YIELD, Ordering::Relaxed);
        assert!(self.arrivals.load(Ordering::Relaxed) < BROKEN, "another thread has panicked");
    }

    /// While this lives, a panic on this thread makes the others panic too, instead of hanging.
    pub(super) fn panic_guard(&self) -> impl Drop {
        struct PanicGuard<'a>(&'a AtomicUsize);

        impl Drop for PanicGuard<'_> {
            fn drop(&mut self) {
                if std::thread::panicking() {
                    self.0.store(BROKEN, Ordering::Relaxed);
                }
            }
        }
        PanicGuard(&self.arrivals)
    }
}
