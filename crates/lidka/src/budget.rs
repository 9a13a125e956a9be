//! The memory limit. Large allocations are charged here first and then reserved fallibly, so that
//! running out is an error and never an abort.
//!
//! Moving a huge pattern into an engine or out of it takes seconds. Whatever does that must already
//! cope with running out of memory part-way, so a cancel reaches it through the budget too.

use crate::control::CancelCheck;
use crate::{Error, ErrorKind, Result};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

/// The tests' patterns are small, and must be cancelled part-way too.
const ITEMS_BETWEEN_CHECKS: u32 = if cfg!(test) { 4 } else { 1 << 12 };

/// A number of bytes, shared by everything that works for one universe or one file.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    limit_bytes: usize,
    account: Arc<Account>,
}

#[derive(Debug, Default)]
struct Account {
    used_bytes: AtomicUsize,
    /// What may be used beyond the limit for now.
    extra_bytes: AtomicUsize,
    cancel_check: Mutex<Option<CancelCheck>>,
}

impl Budget {
    pub(crate) fn new(limit_bytes: usize) -> Self {
        Self { limit_bytes, account: Arc::default() }
    }

    pub(crate) fn limit_bytes(&self) -> usize {
        self.limit_bytes
    }

    pub(crate) fn available_bytes(&self) -> usize {
        self.allowed_bytes().saturating_sub(self.account.used_bytes.load(Relaxed))
    }

    fn allowed_bytes(&self) -> usize {
        self.limit_bytes.saturating_add(self.account.extra_bytes.load(Relaxed))
    }

    /// What saving may take beyond the limit, since work would otherwise be lost. The quadtree of a
    /// crowded pattern is several times as large as its bitmap.
    #[cfg(feature = "internal")]
    pub(crate) fn spare_bytes(&self) -> usize {
        let machine = usize::try_from(machine_bytes()).unwrap_or(usize::MAX);
        machine.saturating_sub(self.limit_bytes).min(machine / 2)
    }

    /// Runs `job` with the [spare bytes](Self::spare_bytes) on top of the limit.
    #[cfg(feature = "internal")]
    pub(crate) fn with_spare_bytes<T>(&self, job: impl FnOnce() -> T) -> T {
        self.account.extra_bytes.store(self.spare_bytes(), Relaxed);
        let outcome = job();
        self.account.extra_bytes.store(0, Relaxed);
        outcome
    }

    /// Puts `check` in force until the result is dropped.
    pub(crate) fn override_cancel_check(&self, check: Option<CancelCheck>) -> CheckOverride {
        let previous = std::mem::replace(&mut *self.cancel_check(), check);
        CheckOverride { budget: self.clone(), previous }
    }

    /// The check that is in force, to read or to replace.
    pub(crate) fn cancel_check(&self) -> MutexGuard<'_, Option<CancelCheck>> {
        crate::parallel::lock(&self.account.cancel_check)
    }

    #[cold]
    pub(crate) fn fail_if_cancelled(&self) -> Result<()> {
        let check = self.cancel_check().clone();
        if check.is_some_and(|check| check.0()) { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// A lease of no bytes yet.
    pub(crate) fn lease(&self) -> Lease {
        Lease { budget: self.clone(), bytes: 0, items: 0 }
    }

    /// The error for a job that does not fit.
    pub(crate) fn exhausted(&self) -> Error {
        let limit = match self.limit_bytes >> 20 {
            0 => format!("{} bytes", self.limit_bytes),
            mebibytes => format!("{mebibytes} MiB"),
        };
        Error::new(ErrorKind::Memory, format!("this needs more memory than the limit of {limit}"))
    }
}

/// Gives a budget its previous check back when dropped.
#[must_use]
pub(crate) struct CheckOverride {
    budget: Budget,
    previous: Option<CancelCheck>,
}

impl Drop for CheckOverride {
    fn drop(&mut self) {
        *self.budget.cancel_check() = self.previous.take();
    }
}

/// Half of the memory that the machine has, or that the process is allowed.
impl Default for Budget {
    fn default() -> Self {
        Self::new(usize::try_from(machine_bytes() / 2).unwrap_or(usize::MAX))
    }
}

#[cfg(not(target_family = "wasm"))]
fn machine_bytes() -> u64 {
    static BYTES: std::sync::LazyLock<u64> = std::sync::LazyLock::new(|| {
        let total = installed_bytes().filter(|&bytes| bytes > 0).unwrap_or(4 << 30);
        process_cap_bytes(|path| std::fs::read_to_string(path).ok())
            .map_or(total, |cap| cap.min(total))
    });
    *BYTES
}

/// On Linux, `sysinfo` would also read the statistics of every CPU, which a short run notices.
#[cfg(target_os = "linux")]
fn installed_bytes() -> Option<u64> {
    let text = std::fs::read_to_string("/proc/meminfo").ok()?;
    let kibibytes = text.split_once("MemTotal:")?.1.split_whitespace().next()?;
    kibibytes.parse::<u64>().ok()?.checked_mul(1024)
}

#[cfg(not(any(target_os = "linux", target_family = "wasm")))]
fn installed_bytes() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    Some(system.total_memory())
}

/// The lowest cap that Linux puts on this process. A container's is on the root of its control
/// groups, and a batch job's or a service's on some group between that and the process's own.
#[cfg(not(target_family = "wasm"))]
fn process_cap_bytes(read: impl Fn(&str) -> Option<String>) -> Option<u64> {
    let number = |text: &str| text.split_whitespace().next()?.parse::<u64>().ok();
    let mut caps = Vec::new();
    for line in read("/proc/self/cgroup").unwrap_or_default().lines() {
        let (root, group, file) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("/sys/fs/cgroup", group, "memory.max"),
            [_, "memory", group] => ("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"),
            _ => continue,
        };
        let ends = group.match_indices('/').map(|(end, _)| end).chain([group.len()]);
        caps.extend(
            ends.filter_map(|end| number(&read(&format!("{root}{}/{file}", &group[..end]))?)),
        );
    }
    let limits = read("/proc/self/limits").unwrap_or_default();
    for name in ["Max address space", "Max data size"] {
        caps.extend(limits.split_once(name).and_then(|(_, values)| number(values)));
    }
    caps.into_iter().min()
}

#[cfg(target_family = "wasm")]
fn machine_bytes() -> u64 {
    2 << 30
}

/// Bytes charged to a budget until this is dropped. Keep it beside the memory it stands for.
#[derive(Debug)]
pub(crate) struct Lease {
    budget: Budget,
    bytes: usize,
    items: u32,
}

impl Lease {
    /// Counts one block or square of a conversion, and now and then looks for a cancel.
    #[inline]
    pub(crate) fn count_item(&mut self) -> Result<()> {
        self.items = self.items.wrapping_add(1);
        if self.items.is_multiple_of(ITEMS_BETWEEN_CHECKS) {
            return self.budget.fail_if_cancelled();
        }
        Ok(())
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn grow(&mut self, bytes: usize) -> Result<()> {
        let within_limit =
            |used: usize| used.checked_add(bytes).filter(|&sum| sum <= self.budget.allowed_bytes());
        self.budget
            .account
            .used_bytes
            .fetch_update(Relaxed, Relaxed, within_limit)
            .map_err(|_| self.budget.exhausted())?;
        self.bytes += bytes;
        Ok(())
    }

    pub(crate) fn shrink(&mut self, bytes: usize) {
        let bytes = bytes.min(self.bytes);
        self.budget.account.used_bytes.fetch_sub(bytes, Relaxed);
        self.bytes -= bytes;
    }

    /// Makes room for `additional` more items, doubling while the budget allows.
    #[inline]
    pub(crate) fn reserve<T>(&mut self, items: &mut Vec<T>, additional: usize) -> Result<()> {
        if items.capacity() - items.len() >= additional {
            return Ok(());
        }
        self.enlarge(items, additional)
    }

    #[cold]
    fn enlarge<T>(&mut self, items: &mut Vec<T>, additional: usize) -> Result<()> {
        let spare = self.budget.available_bytes() / 2 / size_of::<T>().max(1);
        let needed = items.len().saturating_add(additional) - items.capacity();
        let growth = needed.max(items.capacity().min(spare));
        let bytes = growth.saturating_mul(size_of::<T>());
        self.grow(bytes)?;
        items.try_reserve_exact(items.capacity() - items.len() + growth).map_err(|_| {
            self.shrink(bytes);
            Error::out_of_memory()
        })
    }

    /// `len` copies of `value`.
    pub(crate) fn filled<T: Clone>(&mut self, len: usize, value: T) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.reserve(&mut items, len)?;
        items.resize(len, value);
        Ok(items)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.shrink(self.bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::process_cap_bytes;

    #[test]
    fn the_lowest_cap_on_the_process_is_found() {
        let cap = |files: &[(&str, &str)]| {
            process_cap_bytes(|path| Some(files.iter().find(|file| file.0 == path)?.1.to_owned()))
        };
        let container = [("/proc/self/cgroup", "0::/\n"), ("/sys/fs/cgroup/memory.max", "900\n")];
        let job = [
            ("/proc/self/cgroup", "0::/jobs/7/step\n"),
            ("/sys/fs/cgroup/jobs/memory.max", "900\n"),
            ("/sys/fs/cgroup/jobs/7/memory.max", "800\n"),
            ("/sys/fs/cgroup/jobs/7/step/memory.max", "max\n"),
        ];
        let old_container = [
            ("/proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/1\n0::/\n"),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "700\n"),
        ];
        let ulimit = [(
            "/proc/self/limits",
            "Max data size  unlimited  unlimited  bytes\nMax address space  600  unlimited  bytes\n",
        )];
        assert_eq!(
            [&container[..], &job, &old_container, &ulimit, &[]].map(cap),
            [Some(900), Some(800), Some(700), Some(600), None]
        );
    }
}
