//! Sharing out the passes of a ring of slabs among threads, as they run.
//!
//! A slab may begin a pass once both its neighbours have finished the one before, so no thread
//! waits for the whole board. Each thread has a run of slabs of its own, which stay in its cache.
//! When none of those is ready, it takes the nearest that is. A slow thread therefore loses work to
//! the others, and one that is not running holds up nobody unless it is in the middle of a pass.

use crate::engine::spin::SpinWait;
use crate::parallel;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// Twice the passes that a slab has finished, and one more while it is in a pass.
#[derive(Default)]
#[repr(align(128))]
struct SlabProgress(AtomicU64);

struct Schedule {
    slabs: Vec<SlabProgress>,
    passes: u64,
    wait: SpinWait,
}

/// Calls `pass` with each slab's index and each number below `passes`. There is a thread for each
/// worker, or only the calling one if the system refuses a thread.
pub(super) fn run<T: Send>(
    workers: &mut [T],
    slabs: usize,
    passes: u64,
    pass: impl Fn(&mut T, usize, u64) + Sync,
) {
    let slabs = (0..slabs).map(|_| SlabProgress::default()).collect();
    let schedule = Schedule { slabs, passes, wait: SpinWait::default() };
    let run_thread = |thread, threads, worker: &mut T| {
        schedule.run_thread(thread, threads, &mut |slab, number| pass(worker, slab, number));
    };
    let threads = workers.len();
    let started = parallel::together(workers.iter_mut().enumerate(), |(thread, worker)| {
        run_thread(thread, threads, worker);
    });
    if started.is_none() {
        run_thread(0, 1, &mut workers[0]);
    }
}

impl Schedule {
    fn run_thread(&self, thread: usize, threads: usize, pass: &mut dyn FnMut(usize, u64)) {
        let _guard = self.wait.panic_guard();
        let count = self.slabs.len();
        let own = count * thread / threads..count * (thread + 1) / threads;
        let others = (0..count - own.len()).map(|rank| match rank % 2 {
            0 => (own.end + rank / 2) % count,
            _ => (own.start + count - 1 - rank / 2) % count,
        });
        let claim = || {
            let ready = |slab| Some((self.ready_pass(slab)?, slab));
            match own.clone().filter_map(ready).min().or_else(|| others.clone().find_map(ready)) {
                Some((number, slab)) => self.claim(slab, number).then_some(Some((slab, number))),
                None => self.has_begun_every_pass().then_some(None),
            }
        };
        while let Some((slab, number)) = self.wait.until(claim) {
            pass(slab, number);
            self.slabs[slab].0.store(2 * (number + 1), Release);
        }
    }

    /// The pass that a slab could begin now.
    fn ready_pass(&self, slab: usize) -> Option<u64> {
        let progress = |slab: usize| self.slabs[slab % self.slabs.len()].0.load(Acquire);
        let own = progress(slab);
        let is_ready = own % 2 == 0
            && own / 2 < self.passes
            && progress(slab + 1) >= own
            && progress(slab + self.slabs.len() - 1) >= own;
        is_ready.then_some(own / 2)
    }

    fn claim(&self, slab: usize, number: u64) -> bool {
        self.slabs[slab].0.compare_exchange(2 * number, 2 * number + 1, Acquire, Relaxed).is_ok()
    }

    fn has_begun_every_pass(&self) -> bool {
        self.slabs.iter().all(|slab| slab.0.load(Relaxed).div_ceil(2) == self.passes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::Ordering::SeqCst;

    #[test]
    fn every_pass_runs_once_and_within_one_of_its_neighbours() {
        for (threads, slabs) in [(1, 3), (2, 2), (3, 7), (16, 16), (17, 64)] {
            let finished: Vec<_> = (0..slabs).map(|_| AtomicU64::new(0)).collect();
            run(&mut vec![(); threads], slabs, 30, |(), slab, number| {
                std::thread::yield_now();
                for neighbour in [slab + 1, slab + slabs - 1] {
                    let passes = finished[neighbour % slabs].load(SeqCst);
                    assert!(passes == number || passes == number + 1);
                }
                assert_eq!(finished[slab].fetch_add(1, SeqCst), number);
            });
            assert!(finished.iter().all(|passes| passes.load(SeqCst) == 30));
        }
    }

    #[test]
    #[should_panic(expected = "panicked")]
    fn a_panic_on_one_thread_ends_the_others() {
        run(&mut [(); 3], 6, 9, |(), slab, number| assert!((slab, number) != (4, 2), "panicked"));
    }
}
