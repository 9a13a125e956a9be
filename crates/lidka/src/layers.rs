//! Checks that dependencies between modules run one way, as `docs/architecture.md` lays out.

use std::fs;
use std::path::{Path, PathBuf};

const ROWS: [&[&str]; 7] = [
    &["error", "geometry", "int", "json", "packing", "text"],
    &["budget", "control", "options", "parallel", "rule", "simd"],
    &["document", "kernel", "pattern"],
    &["ash", "engine", "format"],
    &["universe"],
    &["analysis", "board", "picture"],
    &["editor"],
];

/// Types that modules reach through the crate's root, by the module they come from.
const EXPORTS: [(&str, &[&str]); 7] = [
    ("control", &["Control", "CancelFlag"]),
    ("options", &["Options", "EngineKind"]),
    ("rule", &["Rule", "Topology", "Edges"]),
    ("pattern", &["Pattern", "Soup", "Transform"]),
    ("document", &["Document", "Format"]),
    ("format", &["Reader", "Writer"]),
    ("universe", &["Universe"]),
];

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")]
            .into_iter()
            .filter(|file| file.is_file() && !file.ends_with("tests.rs"))
            .collect(),
    }
}

/// Every name in a `crate::` path of a file, outside its comments and tests.
fn names_used(file: &Path) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    let code: String = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    let paths =
        code.split("crate::").skip(1).map(|rest| rest.split([';', '(', '<']).next().unwrap());
    paths.flat_map(|path| path.split(is_separator).map(String::from)).collect()
}

fn module(name: &str) -> Vec<PathBuf> {
    let files = sources(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(name));
    assert!(!files.is_empty(), "there is no module {name}");
    files
}

#[test]
fn no_module_uses_a_later_row() {
    for (row, modules) in ROWS.iter().enumerate() {
        let later = ROWS[row + 1..].concat();
        let exported = EXPORTS
            .iter()
            .filter(|(module, _)| later.contains(module))
            .flat_map(|(_, types)| *types);
        let forbidden: Vec<_> = later.iter().chain(exported).collect();
        for file in modules.iter().flat_map(|name| module(name)) {
            for name in names_used(&file) {
                assert!(!forbidden.contains(&&&*name), "{} uses {name}", file.display());
            }
        }
    }
}

#[test]
fn no_engine_uses_another() {
    let engines = ["dense", "tiles", "hashlife"];
    for engine in engines {
        for file in module(&format!("engine/{engine}")) {
            for name in names_used(&file) {
                assert!(
                    name == engine || !engines.contains(&&*name),
                    "{} uses {name}",
                    file.display()
                );
            }
        }
    }
}
