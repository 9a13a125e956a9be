//! Threads. They live for one call, so a process that forks between calls keeps working.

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

#[derive(PartialEq)]
enum Start {
    Go,
    Abandon,
}
