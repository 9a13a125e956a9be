//! The examples of the README and the manual. Every line that calls `lidka` must succeed, and print
//! what its page shows, if that is anything.

use crate::support::{Folder, PROGRAM};
use std::path::Path;
use std::process::{Command, Stdio};

/// Each command of a page's `console` and `sh` blocks, with the output shown below it.
fn examples(page: &str) -> Vec<(&str, String)> {
    let mut examples = Vec::<(&str, String)>::new();
    let mut language = "";
    for line in page.lines() {
        match (line.strip_prefix("```"), language) {
            (Some(opened), _) => language = opened,
            (None, "sh") => examples.push((line, String::new())),
            (None, "console") => match line.strip_prefix("$ ") {
                Some(command) => examples.push((command, String::new())),
                None => examples.last_mut().unwrap().1 += &format!("{line}\n"),
            },
            _ => {}
        }
    }
    let calls_lidka = |command: &str| command.starts_with("lidka ") || command.contains("| lidka ");
    // These need a terminal or a home folder.
    let is_personal = |command: &str| command.contains("lidka view") || command.contains("> ~");
    examples.retain(|(command, _)| calls_lidka(command) && !is_personal(command));
    examples
}

#[test]
fn every_example_runs_and_prints_what_it_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let programs = Path::new(&*PROGRAM).parent().unwrap().display();
    let path = format!("{programs}:{}", std::env::var("PATH").unwrap());
    let mut count = 0;
    for page in docs.filter(|page| page.is_file()).chain([root.join("README.md")]) {
        let folder = Folder::new();
        for (command, expected) in examples(&std::fs::read_to_string(&page).unwrap()) {
            let mut shell = Command::new("sh");
            shell.args(["-c", command]).current_dir(folder.path("")).env("PATH", &path);
            let output = shell.stdin(Stdio::null()).output().unwrap();
            let place = format!("`{command}` in {}", page.display());
            assert!(output.status.success(), "{place}: {}", output.stderr.escape_ascii());
            if !expected.is_empty() {
                assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{place}");
            }
            count += 1;
        }
    }
    assert!(count > 20, "only {count} examples were found");
}
