//! Waiting for another thread by polling, because waking a sleeping one takes longer than most
//! such waits.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

const SPINS_BEFORE_YIELDING: u64 = 200;
const POLLS_BEFORE_SLEEPING: u64 = 5000;
const SLEEP: Duration = Duration::from_micros(50);

const WORK_PER_SPIN: u64 = 20;
const WORK_PER_YIELD: u64 = 400;

/// What the threads of one job share in order to wait for each other.
#[derive(Default)]
pub(super) struct SpinWait {
    has_panicked: AtomicBool,
    waited_work: AtomicU64,
}

impl SpinWait {
    /// Calls `poll` until it gives a value.
    pub(super) fn until<T>(&self, mut poll: impl FnMut() -> Option<T>) -> T {
        let (mut polls, mut waited_work) = (0, 0);
        loop {
            if let Some(value) = poll() {
                if polls > 0 {
                    self.waited_work.fetch_add(waited_work, Relaxed);
                }
                return value;
            }
            assert!(!self.has_panicked.load(Relaxed), "another thread has panicked");
            polls += 1;
            if polls < SPINS_BEFORE_YIELDING {
                std::hint::spin_loop();
                waited_work += WORK_PER_SPIN;
            } else if polls < POLLS_BEFORE_SLEEPING {
                std::thread::yield_now();
                waited_work += WORK_PER_YIELD;
            } else {
                std::thread::sleep(SLEEP);
                waited_work += SLEEP.as_nanos() as u64;
            }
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
