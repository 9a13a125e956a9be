//! Where Golly keeps its user's rules, and those that come with it.

use std::env;
use std::path::{Path, PathBuf};

/// The folders to look in, in order. `rule_dirs` has the pattern's own folder. Places such as
/// `Downloads` can be large, so each is listed only when the search comes to it.
pub(super) fn golly_folders(rule_dirs: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let personal =
        [".golly/Rules", ".local/share/golly/Rules", "Library/Application Support/Golly/Rules"];
    let mut folders = under(env::home_dir(), &personal);
    folders.extend(under(env::var_os("APPDATA"), &["Golly/Rules"]));
    folders.extend(rule_dirs.iter().filter_map(|folder| beside_collection(folder)));
    folders.extend(["/usr/local/share/golly/Rules", "/usr/share/golly/Rules"].map(PathBuf::from));
    let copies = usual_places().into_iter().flat_map(|place| copies_in(&place));
    // Windows unpacks an archive's folder into another of the same name.
    let copies = copies.flat_map(|copy| [vec![copy.clone()], copies_in(&copy)].concat());
    folders.into_iter().chain(copies.map(|copy| copy.join("Rules")))
}

fn under(base: Option<impl AsRef<Path>>, names: &[&str]) -> Vec<PathBuf> {
    base.iter().flat_map(|base| names.iter().map(move |name| base.as_ref().join(name))).collect()
}

/// Golly's `Rules` lie beside its `Patterns`, wherever it is.
fn beside_collection(folder: &Path) -> Option<PathBuf> {
    let folder = Path::new(".").join(folder).canonicalize().ok()?;
    Some(folder.ancestors().find(|it| it.ends_with("Patterns"))?.with_file_name("Rules"))
}

/// On Windows and macOS Golly has no installer, and is a folder that its user puts somewhere.
fn usual_places() -> Vec<PathBuf> {
    let mut places = under(env::home_dir(), &["", "Applications"]);
    if cfg!(target_os = "macos") {
        // A look into the folders below would make macOS ask the user for permission.
        places.push("/Applications".into());
    } else {
        places.extend(under(env::home_dir(), &["Desktop", "Documents", "Downloads"]));
    }
    places.extend(under(env::var_os("OneDrive"), &["Desktop", "Documents"]));
    for variable in ["ProgramFiles", "ProgramFiles(x86)"] {
        places.extend(env::var_os(variable).map(PathBuf::from));
    }
    places.extend(under(env::var_os("SystemDrive"), &["/"]));
    places
}

/// The folders such as `golly-4.3-mac` in `place`, with the latest version first.
fn copies_in(place: &Path) -> Vec<PathBuf> {
    let entries = place.read_dir().into_iter().flatten().flatten();
    let version = |name: &str| -> Vec<u32> {
        name.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect()
    };
    let mut copies: Vec<_> = entries
        .map(|entry| (entry.file_name().to_string_lossy().to_lowercase(), entry.path()))
        .filter(|(name, _)| name.starts_with("golly"))
        .map(|(name, path)| (version(&name), path))
        .collect();
    copies.sort();
    copies.into_iter().rev().map(|(_, path)| path).collect()
}
