//! Files that are easy to misread. `misreads/cases.tsv` says what each must give.

use crate::support::{Folder, Run};
use std::path::Path;

/// What the refusal or the warning must say.
const CAUSES: [(&str, &str); 14] = [
    ("photo.png", "a PNG picture"),
    ("prose-with-code.txt", "not a pattern"),
    ("receipt.txt", "not a pattern"),
    ("winlife.lif", "not a pattern"),
    ("x-and-o.txt", "both mean a live cell"),
    ("puzzle.txt", "--edges dead"),
    ("double-spaced.txt", "each empty line"),
    ("coordinate-set.txt", "a set of pairs"),
    ("two-patterns.rle", "a second pattern"),
    ("script-paste.rle", "script"),
    ("first-row-typo.txt", "left out line 1"),
    ("rules-key.rle", "the key `rules`"),
    ("rule-in.json", "the key `rule`"),
    ("conway-plus-plus.rle", "unknown rule 'Conway++'"),
];

#[test]
fn each_is_read_rightly_or_the_cause_is_named() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command/misreads");
    let cases = std::fs::read_to_string(source.join("cases.tsv")).unwrap();
    assert_eq!(cases.lines().count(), 25);
    for line in cases.lines().skip(1) {
        let [file, expect, generations, population, _] = *line.split('\t').collect::<Vec<_>>()
        else {
            panic!("no case in {line}");
        };
        let folder = Folder::new();
        folder.write(file, std::fs::read(source.join(file)).unwrap());
        let run: Run = folder.lidka(&format!("info {file} -g {generations} --json"));
        let cause = || CAUSES.iter().find(|(name, _)| *name == file).unwrap().1;
        match expect {
            "read" => {
                assert_eq!(run.errors, "", "{file}");
                assert_eq!(run.json()["population"].to_string(), population, "{file}");
            }
            "tell" if run.code == Some(0) => {
                assert!(
                    run.errors.starts_with("warning: ") && run.errors.contains(cause()),
                    "{run:?}"
                );
            }
            _ => run.fails(1, &[file, cause()]),
        }
    }
}

#[test]
fn a_picture_that_stays_in_its_rectangle_or_has_its_edges_gives_no_warning() {
    let folder = Folder::new();
    folder.write("glider.txt", ".#.\n..#\n###\n");
    folder.write("blinker.txt", "...\n###\n...\n");
    assert!(folder.lidka("run glider.txt -g 4").errors.contains("--edges dead"));
    for quiet in ["blinker.txt", "glider.txt --edges open", "glider.txt --edges dead"] {
        let run = folder.lidka(&format!("info {quiet} -g 4"));
        assert_eq!((run.code, run.errors.as_str()), (Some(0), ""), "{quiet}");
    }
}
