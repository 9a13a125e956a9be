//! A slice that threads by turns read as a whole and write in parts.
//!
//! A lock for each part would do, but a reader would then have to find the part of every item.

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

const READER: u64 = 1;
const WRITER: u64 = 1 << 32;

/// It never waits: the threads must agree on their turns, and a clash is a panic.
pub(crate) struct SharedSlice<'a, T> {
    whole: NonNull<[T]>,
    parts: Vec<Part<T>>,
    /// The sum of a `READER` or a `WRITER` for each use in progress.
    users: AtomicU64,
    borrowed: PhantomData<&'a mut [T]>,
}

#[repr(align(128))]
struct Part<T> {
    items: NonNull<[T]>,
    is_taken: AtomicBool,
}

// SAFETY: as with a `RwLock`, several threads may read an item, or one may write it.
unsafe impl<T: Send + Sync> Sync for SharedSlice<'_, T> {}

impl<'a, T> SharedSlice<'a, T> {
    /// Each part runs from its entry in `starts` to the next, and the last to the end.
    pub(crate) fn new(items: &'a mut [T], starts: &[usize]) -> Self {
        let whole = NonNull::from(items);
        let ends = starts.iter().skip(1).copied().chain([whole.len()]);
        let parts = starts.iter().zip(ends).map(|(&start, end)| {
            assert!(start <= end && end <= whole.len(), "the parts are in order");
            // SAFETY: `start` is within the slice, or at its end.
            let first = unsafe { whole.cast::<T>().add(start) };
            let items = NonNull::slice_from_raw_parts(first, end - start);
            Part { items, is_taken: AtomicBool::new(false) }
        });
        Self { whole, parts: parts.collect(), users: AtomicU64::new(0), borrowed: PhantomData }
    }

    pub(crate) fn read<R>(&self, job: impl FnOnce(&[T]) -> R) -> R {
        // SAFETY: the items are borrowed for `'a`, and there is no writer until `job` returns.
        self.use_as(READER, || job(unsafe { self.whole.as_ref() }))
    }

    pub(crate) fn write<R>(&self, job: impl FnOnce(&Parts<T>) -> R) -> R {
        self.use_as(WRITER, || job(&Parts(&self.parts)))
    }

    fn use_as<R>(&self, role: u64, job: impl FnOnce() -> R) -> R {
        // The limit keeps readers that have panicked from ever adding up to a writer.
        let join = |users: u64| {
            (users.is_multiple_of(role) && users / role < u64::from(u32::MAX)).then(|| users + role)
        };
        let joined = self.users.fetch_update(Acquire, Acquire, join);
        assert!(joined.is_ok(), "readers and writers take turns");
        let result = job();
        self.users.fetch_sub(role, Release);
        result
    }
}

/// The parts of a [`SharedSlice`] while it has no reader.
pub(crate) struct Parts<'a, T>(&'a [Part<T>]);

impl<T> Parts<'_, T> {
    pub(crate) fn with<R>(&self, index: usize, job: impl FnOnce(&mut [T]) -> R) -> R {
        let (mut items, is_taken) = (self.0[index].items, &self.0[index].is_taken);
        assert!(!is_taken.swap(true, Acquire), "a part has one writer");
        // SAFETY: parts do not overlap, this one has no other writer, and the slice has no reader.
        let result = job(unsafe { items.as_mut() });
        is_taken.store(false, Release);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::SharedSlice;
    use std::panic::{AssertUnwindSafe, catch_unwind};

    #[test]
    fn what_is_written_in_parts_is_read_as_a_whole() {
        let mut items = [0; 5];
        let shared = SharedSlice::new(&mut items, &[0, 2, 2]);
        std::thread::scope(|scope| {
            for index in 0..3 {
                let shared = &shared;
                scope.spawn(move || {
                    shared.write(|parts| parts.with(index, |part| part.fill(index)))
                });
            }
        });
        shared.read(|_| shared.read(|whole| assert_eq!(whole, [0, 0, 2, 2, 2])));
    }

    #[test]
    fn every_clash_is_a_panic() {
        let clashes: [fn(&SharedSlice<u8>); 3] = [
            |shared| shared.read(|_| shared.write(|_| ())),
            |shared| shared.write(|_| shared.read(|_| ())),
            |shared| shared.write(|parts| parts.with(0, |_| parts.with(0, |_| ()))),
        ];
        for clash in clashes {
            let attempt = || clash(&SharedSlice::new(&mut [0], &[0]));
            assert!(catch_unwind(AssertUnwindSafe(attempt)).is_err());
        }
    }
}
