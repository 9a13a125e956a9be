//! Keeping a result under another name, when its own file cannot take it.

use crate::Error;
use crate::error::io_source;
use crate::format::is_gzip_path;
use std::io;
use std::path::{Path, PathBuf};

/// Whether a write failed only because another program has the file open.
pub fn is_held_open(error: &Error) -> bool {
    io_source(error).is_some_and(|source| source.kind() == io::ErrorKind::ResourceBusy)
}

/// `far.mc` for `far.rle.gz` and the ending `.mc`, or else the first of `far-2.mc`, `far-3.mc` and
/// so on that is not taken. With no `ending`, the name keeps its own.
pub fn spare_name(path: &Path, ending: Option<&str>) -> PathBuf {
    let unpacked = if is_gzip_path(path) { path.with_extension("") } else { path.into() };
    let (stem, whole) = (unpacked.with_extension(""), path.to_string_lossy());
    let ending = ending.or(whole.strip_prefix(&*stem.to_string_lossy())).unwrap_or_default();
    let name = |number: u64| {
        let mut name = stem.clone().into_os_string();
        name.push(if number == 1 { ending.into() } else { format!("-{number}{ending}") });
        PathBuf::from(name)
    };
    (1..).map(name).find(|name| name.symlink_metadata().is_err()).expect("some name is free")
}
