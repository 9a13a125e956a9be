//! Exit codes, and the messages that go with them.

use crate::support::{Folder, Run, lidka, piped};

#[test]
fn bad_input_is_code_1_and_names_the_place() {
    let folder = Folder::new();
    folder.write("bad.json", "[[0,1],\n[1]]");
    folder.lidka("run bad.json").fails(1, &["error: bad.json: line 2"]);
    folder.lidka("info nothing.rle").fails(1, &["nothing.rle: no such file"]);
    folder.lidka("info gilder").fails(1, &["did you mean `glider`?"]);
    folder.lidka("info .").fails(1, &["it is a folder"]);
    folder.lidka("info glider --rule B9/S23").fails(1, &["error: --rule: "]);
    folder.lidka("soup 4x4 --rule B9/S23").fails(1, &["error: --rule: "]);
    folder.lidka("run").fails(1, &["standard input: "]);
    assert!(!folder.lidka("info \x1b[2J").errors.contains('\x1b'));
}

#[test]
fn wrong_usage_is_code_2() {
    let cases = [
        ("", "Usage"),
        ("walk", "walk"),
        ("run glider -g -1", "negative"),
        ("run glider -g 1.5", "whole number"),
        ("run glider --to png", "life106"),
        ("run glider --edges round", "wrap"),
        ("run glider --engine quick", "hashlife"),
        ("run glider --threads 0", "from 1"),
        ("run glider --memory lots", "500M"),
        ("soup", "size"),
        ("soup 0x5", "at least 1"),
        ("soup 5x5 --density 1.5", "from 0 to 1"),
    ];
    for (arguments, phrase) in cases {
        lidka(arguments).fails(2, &[phrase]);
    }
    let child =
        Folder::new().command("--version").current_dir("/").env("LIDKA_SIMD", "mmx").spawn();
    Run::of(child.unwrap()).fails(2, &["LIDKA_SIMD"]);
}

#[test]
fn a_limit_is_code_3_and_leaves_the_old_file_whole() {
    let folder = Folder::new();
    folder.write("out.rle", "old");
    let huge = lidka("run gosper-gun -g 2^60 --to mc").text();
    folder.piped(&huge, "run -g 0 -o out.rle").fails(3, &["out.rle", "macrocell"]);
    folder.lidka("soup 10000x10000 --memory 1M -o out.rle").fails(3, &["--memory"]);
    assert_eq!((folder.read("out.rle").as_str(), folder.file_names().len()), ("old", 1));
    lidka("soup 1e18x1e18").fails(3, &[]);
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_the_run() {
    lidka("run acorn -g 10^30 --engine tiles -o nowhere/out.rle")
        .fails(1, &["nowhere/out.rle", "no such folder"]);
    lidka("run acorn -o .").fails(1, &["it is a folder"]);
}

#[test]
fn warnings_stay_off_standard_output() {
    let run = piped("x = 3, y = 1, rule = B3/S23:T2,2\n3o!", "info --json");
    assert!(run.errors.starts_with("warning: standard input: "), "{run:?}");
    assert_eq!(run.json()["population"], 2);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = Folder::new();
    for arguments in ["soup 2000x2000", "info glider", "patterns", "completions bash", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(folder.command(arguments).stdout(writer).spawn().unwrap());
        assert_eq!((run.code, run.errors.as_str()), (Some(0), ""), "{arguments}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let (folder, full) = (Folder::new(), std::fs::File::create("/dev/full").unwrap());
    Run::of(folder.command("run glider").stdout(full).spawn().unwrap())
        .fails(1, &["standard output"]);
}
