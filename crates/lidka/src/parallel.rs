//! Threads. They live for one call, so a process that forks between calls keeps working.
//!
//! The calling thread must not park, as it would to wait on a channel. On macOS it parks on a
//! semaphore that it keeps, and using that again after a fork ends the process.

use crate::{CancelFlag, Control, ErrorKind, Int, Result};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const WAIT_BETWEEN_REPORTS: Duration = Duration::from_millis(5);

const SPINS_BEFORE_YIELDING: u64 = 200;
const POLLS_BEFORE_SLEEPING: u64 = 5000;
const SLEEP: Duration = Duration::from_micros(50);

const WORK_PER_SPIN: u64 = 20;
const WORK_PER_YIELD: u64 = 400;

/// More threads than this would only spend their time switching.
const MAX_THREADS: usize = 1024;

/// How many threads to use when `requested` were asked for; 0 asks for one a core.
pub(crate) fn usable_threads(requested: usize) -> usize {
    if !cfg!(feature = "threads") || cfg!(target_family = "wasm") {
        1
    } else if requested == 0 {
        // Asking reads several files, which takes longer than running a small pattern.
        static CORES: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| {
            std::thread::available_parallelism().map_or(1, usize::from)
        });
        *CORES
    } else {
        requested.min(MAX_THREADS)
    }
}

/// Runs `work` on every item, each on a thread of its own and the first on the calling thread, and
/// returns the results in order. Items run at the same time, so they may wait for each other.
///
/// Gives `None`, with no item started, if the system refuses a thread.
pub(crate) fn together<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Option<Vec<R>> {
    let items: Vec<_> = items.into_iter().map(|item| Mutex::new(Some(item))).collect();
    let results: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
    on_threads(items.len(), &|index| {
        let item = lock(&items[index]).take();
        *lock(&results[index]) = item.map(&work);
    });
    results.iter().map(|result| lock(result).take()).collect()
}

/// Calls `work` with every index below `count`, or with none if the system refuses a thread. It is
/// not generic, so that the standard library's code for threads is compiled once.
fn on_threads(count: usize, work: &(dyn Fn(usize) + Sync)) {
    if count <= 1 {
        return (0..count).for_each(work);
    }
    let all_started = &std::sync::OnceLock::<bool>::new();
    std::thread::scope(|scope| {
        let spawn = |index| {
            let run = move || all_started.wait().then(|| work(index));
            std::thread::Builder::new().spawn_scoped(scope, run).ok()
        };
        let threads: Option<Vec<_>> = (1..count).map(spawn).collect();
        all_started.get_or_init(|| threads.is_some());
        let Some(threads) = threads else { return };
        work(0);
        for thread in threads {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    });
}

/// Waiting for another thread by polling, since waking a sleeping one takes longer than most waits.
#[derive(Default)]
pub(crate) struct Backoff {
    polls: u64,
}

impl Backoff {
    /// Waits between two polls, and gives that time in units of work. After some microseconds it
    /// gives up its core, which the other thread may lack.
    #[cold]
    pub(crate) fn wait(&mut self) -> u64 {
        self.polls += 1;
        if self.polls < SPINS_BEFORE_YIELDING {
            std::hint::spin_loop();
            WORK_PER_SPIN
        } else if self.polls < POLLS_BEFORE_SLEEPING {
            std::thread::yield_now();
            WORK_PER_YIELD
        } else {
            std::thread::sleep(SLEEP);
            SLEEP.as_nanos() as u64
        }
    }
}

/// Locks a mutex even if its last holder panicked, since that panic is raised again on joining.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What each thread of a [`WorkQueue`] runs. It is told how many threads there are.
type ThreadJob<'a> = dyn Fn(usize, &mut Control) -> Result<()> + Sync + 'a;

/// Work that threads take in parts, until none is left or one of the threads stops.
pub(crate) struct WorkQueue<T> {
    rest: Mutex<T>,
    is_closed: AtomicBool,
}

impl<T: Send> WorkQueue<T> {
    pub(crate) fn new(work: T) -> Self {
        Self { rest: Mutex::new(work), is_closed: AtomicBool::new(false) }
    }

    /// The work that has not been taken.
    pub(crate) fn rest(&self) -> MutexGuard<'_, T> {
        lock(&self.rest)
    }

    /// The part that `split_off` removes from the rest, unless the queue is closed.
    pub(crate) fn take<P>(&self, split_off: impl FnOnce(&mut T) -> Option<P>) -> Option<P> {
        if self.is_closed.load(Relaxed) { None } else { split_off(&mut self.rest()) }
    }

    /// Runs `job` on this many threads, or on the calling thread alone if the system refuses one.
    /// The first job to return closes the queue, and the first error cancels the other jobs.
    ///
    /// Only the calling thread gets `control`. It goes on polling it until all have finished.
    pub(crate) fn run(&self, threads: usize, control: &mut Control, job: &ThreadJob) -> Result<()> {
        let job_then_close = |threads, control: &mut Control| {
            let outcome = job(threads, control);
            self.is_closed.store(true, Relaxed);
            outcome
        };
        let outcome = (threads > 1).then(|| run_under_control(threads, control, &job_then_close));
        outcome.flatten().unwrap_or_else(|| job(1, control))
    }
}

/// How many threads have not finished.
struct Countdown {
    left: Mutex<usize>,
    ended: Condvar,
}

impl Countdown {
    /// Whether all have finished, or do so within `time`.
    fn wait(&self, time: Duration) -> bool {
        let waited = self.ended.wait_timeout_while(lock(&self.left), time, |left| *left > 0);
        *waited.unwrap_or_else(PoisonError::into_inner).0 == 0
    }
}

/// Counts its thread as finished when it is dropped, even by a panic.
struct AtWork<'a>(&'a Countdown);

impl Drop for AtWork<'_> {
    fn drop(&mut self) {
        *lock(&self.0.left) -= 1;
        self.0.ended.notify_one();
    }
}

/// Runs `job` on several threads while the calling one polls `control`.
///
/// Gives `None`, with no job started, if the system refuses a thread.
fn run_under_control(threads: usize, control: &mut Control, job: &ThreadJob) -> Option<Result<()>> {
    let others = Countdown { left: Mutex::new(threads - 1), ended: Condvar::new() };
    let mut roles = vec![(Some(control), None)];
    roles.extend((1..threads).map(|_| (None, Some(AtWork(&others)))));
    let stop = CancelFlag::new();
    let outcomes = together(roles, |(caller, _at_work)| {
        let outcome = match caller {
            None => job(threads, &mut Control::new().cancel_flag(&stop)),
            Some(control) => job(threads, control).and_then(|()| {
                while !others.wait(WAIT_BETWEEN_REPORTS) {
                    control.spend(WAIT_BETWEEN_REPORTS.as_nanos() as u64, || Int::ZERO)?;
                }
                Ok(())
            }),
        };
        outcome.inspect_err(|_| stop.cancel())
    })?;
    // An error of another kind is the reason why the other jobs were cancelled.
    let errors = outcomes.into_iter().filter_map(Result::err);
    Some(errors.min_by_key(|error| error.kind() == ErrorKind::Cancelled).map_or(Ok(()), Err))
}
