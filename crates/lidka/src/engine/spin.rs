//! Waiting for the other threads of a job, with a count of the time lost.

use crate::parallel::Backoff;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// What the threads of one job share in order to wait for each other.
#[derive(Default)]
pub(super) struct SpinWait {
    has_panicked: AtomicBool,
    waited_work: AtomicU64,
}

impl SpinWait {
    /// Calls `poll` until it gives a value.
    pub(super) fn until<T>(&self, mut poll: impl FnMut() -> Option<T>) -> T {
        let (mut backoff, mut waited_work) = (Backoff::default(), 0);
        loop {
            if let Some(value) = poll() {
                if waited_work > 0 {
                    self.waited_work.fetch_add(waited_work, Relaxed);
                }
                return value;
            }
            assert!(!self.has_panicked.load(Relaxed), "another thread has panicked");
            waited_work += backoff.wait();
        }
    }

    /// The time that all threads have waited, in units of work.
    pub(super) fn waited_work(&self) -> u64 {
        self.waited_work.load(Relaxed)
    }

    /// While this lives, a panic on this thread makes the others panic too, instead of hanging.
    pub(super) fn panic_guard(&self) -> impl Drop {
        struct PanicGuard<'a>(&'a AtomicBool);

        impl Drop for PanicGuard<'_> {
            fn drop(&mut self) {
                if std::thread::panicking() {
                    self.0.store(true, Relaxed);
                }
            }
        }
        PanicGuard(&self.has_panicked)
    }
}
