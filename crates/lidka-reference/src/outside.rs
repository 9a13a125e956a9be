//! Finds test data and programs that are not part of the repository.
//!
//! Each function returns `None` and says so when the thing is missing. With `CI=true` it panics.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};

/// A file or folder under `$LIDKA_SHARED`, or else under `shared` beside the checkout.
pub fn shared(name: &str) -> Option<PathBuf> {
    let path = match env::var_os("LIDKA_SHARED") {
        Some(folder) => Some(Path::new(&folder).join(name)),
        None => Path::new(env!("CARGO_MANIFEST_DIR"))
            .ancestors()
            .skip(3)
            .map(|folder| folder.join("shared").join(name))
            .find(|path| path.exists()),
    };
    require(path, &format!("the test data {name} (set LIDKA_SHARED to its folder)"))
}

/// A file or folder of an installed Golly, such as `Patterns/Life` or `Rules`.
pub fn golly(name: &str) -> Option<PathBuf> {
    require(Some(Path::new("/usr/share/golly").join(name)), &format!("Golly's {name}"))
}

/// Golly's command-line program.
pub fn bgolly() -> Option<PathBuf> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&search_path).chain([PathBuf::from("/usr/games")]);
    require(folders.map(|folder| folder.join("bgolly")).find(|path| path.exists()), "bgolly")
}

fn require(path: Option<PathBuf>, what: &str) -> Option<PathBuf> {
    let path = path.filter(|path| path.exists());
    if path.is_none() {
        assert!(env::var("CI").as_deref() != Ok("true"), "{what} is missing");
        // The test harness would hide `eprintln!` for a test that passes.
        let _ = writeln!(std::io::stderr(), "SKIPPED: {what} is missing");
    }
    path
}
