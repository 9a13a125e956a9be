//! `lidka edit`.

use crate::support::{Folder, lidka, piped};

/// The position and the cells of the result.
fn edited(input: &str, changes: &str) -> String {
    let text = piped(input, &format!("edit {changes} --to rle")).text();
    let position =
        text.split_once("Pos=").map_or("0,0", |it| it.1.split([' ', '\n']).next().unwrap());
    format!("{position} {}", text.lines().last().unwrap())
}

#[test]
fn changes_apply_in_the_order_given() {
    for (changes, expected) in [
        ("--rotate 90", "0,0 2o$bo$bo!"),
        ("--rotate 180", "0,0 2bo$3o!"),
        ("--rotate 270", "0,0 o$o$2o!"),
        ("--flip x", "0,0 3o$2bo!"),
        ("--flip y", "0,0 o$3o!"),
        ("--rotate 90 --flip x", "0,0 2o$o$o!"),
        ("--flip x --rotate 90", "0,0 bo$bo$2o!"),
        ("--move -5,7 --move 1,1", "-4,8 3o$o!"),
        ("--crop 1,0,9,9 --move -1,0", "0,0 2o!"),
        ("--move -1,0 --crop 1,0,9,9", "1,0 o!"),
        ("--add block@-3,-1", "-3,-1 2o$2ob3o$3bo!"),
        ("--add block@5,0 --replace block=", "0,0 3o$o!"),
        ("--add block@5,0 --replace block=blinker", "0,0 3o2b3o$o!"),
    ] {
        assert_eq!(edited("3o$o!", changes), expected, "{changes}");
    }
}

#[test]
fn a_board_turns_as_a_whole() {
    assert_eq!(piped("[[1,1,0],[0,0,0]]", "edit --rotate 90").text(), "[[0,1],[0,1],[0,0]]\n");
    let run = piped("[[1,1,0],[0,0,0]]", "edit --move 2,0");
    assert!(run.errors.contains("--move") && run.output == "[[0,0,1],[0,0,0]]\n", "{run:?}");
}

#[test]
fn a_grid_is_turned_with_its_joins_or_with_a_warning() {
    let mut warned = Vec::new();
    for grid in ["T8+2,6", "T6,8-1", "K8*,6", "K8*+1,6", "C8,6", "S8"] {
        let start = lidka(&format!("run r-pentomino -g 0 --rule B3/S23:{grid}")).text();
        for change in ["--flip x", "--flip y", "--rotate 90", "--rotate 180"] {
            let (edit, run) = (&format!("edit {change}"), "run -g 14");
            let turned = piped(&start, edit);
            if turned.errors.contains("lacks that symmetry") {
                warned.push(grid);
                continue;
            }
            let run_first = piped(&piped(&start, run).text(), edit).text();
            assert_eq!(piped(&turned.text(), run).text(), run_first, "{change} on {grid}");
        }
    }
    warned.dedup();
    assert_eq!(warned, ["K8*+1,6", "S8"]);
}

#[test]
fn plain_drops_marks_and_the_suffix() {
    let text = piped("x = 5, y = 1, rule = LifeHistory\nABCDE!", "edit --plain").text();
    assert!(text.ends_with("rule = B3/S23\nobobo!\n"), "{text}");
    let folder = Folder::new();
    folder.write("marked.rle", "x = 3, y = 1, rule = LifeHistory\nCDE!");
    assert!(folder.piped("o!", "edit --add marked.rle@2,0").text().ends_with("obobo!\n"));
}

#[test]
fn a_bad_change_is_named_and_leaves_the_file_whole() {
    let folder = Folder::new();
    folder.write("a.rle", "3o!");
    folder.lidka("edit a.rle --move 1,1 --add absent@0,0 -o a.rle").fails(1, &["--add", "absent"]);
    assert_eq!(folder.read("a.rle"), "3o!");
    lidka("edit glider --rotate 45").fails(2, &["90"]);
    lidka("edit glider --move 1").fails(2, &["10,-5"]);
    lidka("edit glider --replace block").fails(2, &["block=beehive"]);
}
