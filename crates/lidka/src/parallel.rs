//! Threads. They live for one call, so a process that forks between calls keeps working.

use crate::{CancelFlag, Control, ErrorKind, Int, Result};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

const WAIT_BETWEEN_REPORTS: Duration = Duration::from_millis(5);

/// More threads than this only add hand-overs.
const MAX_THREADS: usize = 1024;

/// How many threads to use when `requested` were asked for; 0 asks for one a core.
pub(crate) fn usable_threads(requested: usize) -> usize {
    if !cfg!(feature = "threads") || cfg!(target_family = "wasm") {
        1
    } else if requested == 0 {
        std::thread::available_parallelism().map_or(1, usize::from)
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
    let mut items = items.into_iter();
    let Some(first) = items.next() else {
        return Some(Vec::new());
    };
    let mut others = items.peekable();
    if others.peek().is_none() {
        return Some(vec![work(first)]);
    }
    let all_started = std::sync::OnceLock::new();
    std::thread::scope(|scope| {
        let (work, all_started) = (&work, &all_started);
        let spawn = |item| {
            let run = move || (*all_started.wait() == Start::Go).then(|| work(item));
            std::thread::Builder::new().spawn_scoped(scope, run).ok()
        };
        let threads: Option<Vec<_>> = others.map(spawn).collect();
        all_started.get_or_init(|| if threads.is_some() { Start::Go } else { Start::Abandon });
        let threads = threads?;
        let mut results = vec![work(first)];
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        Some(results)
    })
}

/// Like [`together`], for jobs that may be long. The first gets `control`, which goes on being
/// asked for as long as any other runs. The first error raises `stop`, which cancels the others.
pub(crate) fn together_under<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    control: &mut Control,
    stop: &CancelFlag,
    work: impl Fn(T, &mut Control) -> Result<R> + Sync,
) -> Option<Result<Vec<R>>> {
    // Nothing is sent: the channel closes when the last of the others has finished.
    let (at_work, finished) = channel::<()>();
    let mut caller = Some((control, finished));
    let roles: Vec<_> = items
        .into_iter()
        .map(move |item| (item, caller.is_none().then(|| at_work.clone()), caller.take()))
        .collect();
    let outcomes = together(roles, |(item, _at_work, caller)| {
        let outcome = match caller {
            None => work(item, &mut Control::new().cancel_flag(stop)),
            Some((control, finished)) => work(item, control).and_then(|result| {
                while finished.recv_timeout(WAIT_BETWEEN_REPORTS) == Err(RecvTimeoutError::Timeout)
                {
                    control.spend(WAIT_BETWEEN_REPORTS.as_nanos() as u64, || Int::ZERO)?;
                }
                Ok(result)
            }),
        };
        outcome.inspect_err(|_| stop.cancel())
    })?;
    let (results, errors): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(Result::is_ok);
    // Any other error is why the rest were cancelled.
    let errors = errors.into_iter().filter_map(Result::err);
    let cause = errors.min_by_key(|error| error.kind() == ErrorKind::Cancelled);
    Some(cause.map_or_else(|| results.into_iter().collect(), Err))
}

#[derive(PartialEq)]
enum Start {
    Go,
    Abandon,
}
