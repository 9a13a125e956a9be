//! Two ways in which Windows differs: devices have names in every folder, and a program that has a
//! file open may keep others from replacing it. On other systems, nothing here has any effect.

use std::io;
use std::path::{Component, Path, Prefix};
use std::time::{Duration, Instant};

pub(super) const ACCESS_DENIED: i32 = 5;
pub(super) const SHARING_VIOLATION: i32 = 32;

/// Virus scanners, indexers and backup programs open each new file for a moment.
const PATIENCE: Duration = Duration::from_secs(2);
const TIME_BETWEEN_TRIES: Duration = Duration::from_millis(20);

/// Whether Windows takes `path` for a device or a pipe, as it does `NUL`. Those have no metadata.
pub fn is_windows_device(path: &Path) -> bool {
    let is_device = |path: &Path| match path.components().next() {
        Some(Component::Prefix(prefix)) => {
            matches!(prefix.kind(), Prefix::DeviceNS(name) if !name.to_string_lossy().ends_with(':'))
        }
        _ => false,
    };
    cfg!(windows) && std::path::absolute(path).is_ok_and(|path| is_device(&path))
}

/// Repeats `call` for a while, as long as it fails with one of `codes`, which mean that another
/// program has its file open. If that lasts, the error's kind is `ResourceBusy`.
pub(super) fn wait_while_open<T>(
    codes: &[i32],
    mut call: impl FnMut() -> io::Result<T>,
) -> io::Result<T> {
    let is_open = |error: &io::Error| error.raw_os_error().is_some_and(|it| codes.contains(&it));
    let end = Instant::now() + PATIENCE;
    loop {
        match call() {
            Err(error) if cfg!(windows) && is_open(&error) => {}
            outcome => return outcome,
        }
        if Instant::now() > end {
            return Err(io::Error::new(io::ErrorKind::ResourceBusy, "another program has it open"));
        }
        std::thread::sleep(TIME_BETWEEN_TRIES);
    }
}
