//! What differs between systems and between their shells.

use crate::support::{Folder, Run, lidka, piped};

#[test]
fn what_the_shells_of_windows_pipe_in_is_read_as_it_was_typed() {
    for text in ["[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]", "bo$2bo$3o!"] {
        let expected = piped(text, "run").text();
        // cmd.exe keeps the quotes and the blank before the bar. PowerShell may add a mark.
        for sent in [format!("'{text}' "), format!("\"{text}\" "), format!("\u{feff}{text}")] {
            let run = piped(&format!("{sent}\r\n"), "run");
            assert_eq!((run.output.as_str(), run.errors.as_str()), (&*expected, ""), "{sent}");
        }
    }
}

#[test]
fn line_ends_and_end_marks_pass_through_pipes_unchanged() {
    // As rows of cells, these bytes are a line feed, a carriage return and Ctrl-Z.
    let board = "P4\n8 5\n\n\r\n\x1a\r";
    assert!(piped(board, "run -g 0").text().ends_with(&board[3..]));
    assert!(!lidka("run glider").text().contains('\r'));
}

#[test]
fn examples_in_the_help_keep_their_caret_under_cmd_exe() {
    let mut carets = 0;
    for command in ["", "run", "info", "soup", "identify", "search", "render", "view"] {
        let help = lidka(&format!("{command} --help")).text();
        for line in help.lines().filter(|line| line.starts_with("  ")) {
            assert!(!line.split('"').step_by(2).any(|unquoted| unquoted.contains('^')), "{line}");
            carets += line.matches('^').count();
        }
    }
    assert!(carets > 0 && lidka("--help").text().contains("2**40"));
    assert_eq!(lidka("info glider -g 2**40").text(), lidka("info glider -g 2^40").text());
}

#[test]
fn a_name_that_no_file_could_have_is_still_an_apgcode_or_gets_advice() {
    let blocks = format!("xs400_33{}", "w33".repeat(99));
    assert_eq!(lidka(&format!("info {blocks} --json")).json()["population"], 400);
    lidka("info glider?").fails(1, &["did you mean `glider`"]);
}

#[test]
fn the_null_device_takes_a_result() {
    let folder = Folder::new();
    let device = if cfg!(windows) { "NUL" } else { "/dev/null" };
    for command in ["run glider", "soup 8", "edit glider --flip x"] {
        assert_eq!(folder.lidka(&format!("{command} -o {device}")).text(), "");
    }
    assert!(folder.file_names().is_empty());
}

#[test]
fn paths_may_have_blanks_any_letters_and_any_length() {
    let folder = Folder::new();
    let deep = ["Jörg's 生命 [1] patterns"; 14].join(std::path::MAIN_SEPARATOR_STR);
    folder.write(&format!("{deep}/a.rle"), "3o!");
    let path = folder.path(&deep).join("a.rle");
    Run::of(folder.command("run -o").args([&path, &path]).spawn().unwrap()).text();
    assert_eq!(folder.read(&format!("{deep}/a.rle")), piped("3o!", "run").text());
}

/// A rule file whose number of states tells which it is.
fn table(states: u8) -> String {
    format!("@RULE Own\n@TABLE\nn_states:{states}\nneighborhood:Moore\nsymmetries:none\n")
}

#[test]
fn the_rules_that_come_with_golly_are_found_where_people_put_it() {
    let needs_five_states = "x = 1, y = 1, rule = Own\nD!";
    let open = |folder: &Folder, pattern: &str| {
        folder.write(pattern, needs_five_states);
        let mut command = folder.command(&format!("info {pattern} --json"));
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, folder.path("home"))));
        Run::of(command.spawn().unwrap())
    };
    for (place, golly) in [
        ("home", "golly-3.10-win"),
        ("home", "golly-5.0-win/golly-5.0-win"),
        ("home/Applications", "Golly-4.3-Mac"),
    ] {
        let folder = Folder::new();
        open(&folder, "a.rle").fails(1, &["unknown rule 'Own'"]);
        folder.write(&format!("{place}/golly-3.3/Rules/Own.rule"), table(2));
        folder.write(&format!("{place}/{golly}/Rules/Own.rule"), table(5));
        assert_eq!(open(&folder, "a.rle").json()["population"], 1, "{golly}");
    }
    let folder = Folder::new();
    folder.write("home/golly/Rules/Own.rule", table(2));
    folder.write("anywhere/Rules/Own.rule", table(5));
    assert_eq!(open(&folder, "anywhere/Patterns/Loops/a.rle").json()["population"], 1);
}

#[cfg(windows)]
mod windows {
    use super::*;
    use std::fs::File;
    use std::os::windows::fs::OpenOptionsExt;

    /// What a program that has a file open still lets others do.
    const READ: u32 = 1;
    const READ_AND_WRITE: u32 = 3;

    fn hold(folder: &Folder, name: &str, sharing: u32) -> File {
        File::options().read(true).share_mode(sharing).open(folder.path(name)).unwrap()
    }

    #[test]
    fn a_file_that_is_open_for_a_moment_is_replaced() {
        let folder = Folder::new();
        folder.write("a.rle", "old");
        let held = hold(&folder, "a.rle", READ_AND_WRITE);
        let mut child = folder.command("run glider -o a.rle").spawn().unwrap();
        // The new file is whole, so the command has come to renaming it.
        let expected = lidka("run glider").text();
        let is_ready = |name: &String| {
            std::fs::read_to_string(folder.path(name)).is_ok_and(|text| text == expected)
        };
        while !folder.file_names().iter().any(is_ready) {
            assert!(child.try_wait().unwrap().is_none());
        }
        drop(held);
        Run::of(child).text();
        assert_eq!((folder.read("a.rle"), folder.file_names().len()), (expected, 1));
    }

    #[test]
    fn a_file_that_stays_open_is_kept_and_so_is_the_result() {
        let folder = Folder::new();
        folder.write("a.rle.gz", "old");
        let held = hold(&folder, "a.rle.gz", READ);
        folder.lidka("run glider -o a.rle.gz").fails(1, &["another program has it open"]);
        drop(held);
        let _held = hold(&folder, "a.rle.gz", READ_AND_WRITE);
        let said = ["another program has it open", "saved generation 1 to a-2.rle.gz"];
        folder.lidka("run glider -o a.rle.gz").fails(1, &said);
        assert_eq!(folder.read("a.rle.gz"), "old");
        assert_eq!(folder.lidka("run a-2.rle.gz -g 0").text(), lidka("run glider").text());
        assert_eq!(folder.file_names(), ["a-2.rle.gz", "a.rle.gz"]);
    }

    #[test]
    fn a_census_whose_file_has_been_opened_is_saved_beside_it() {
        let folder = Folder::new();
        let mut command = folder.command("search --soups 3000 --seed s --census c.json --json");
        let child = command.spawn().unwrap();
        // The file is saved as the search starts.
        let open = || File::options().read(true).share_mode(READ).open(folder.path("c.json")).ok();
        let _held = std::iter::repeat_with(open).flatten().next();
        let run = Run::of(child);
        // If this thread was too slow, the search has ended as usual.
        let saved = if run.code == Some(0) { "c.json" } else { "c-2.json" };
        assert!(run.code == Some(0) || run.errors.contains("saved the census to c-2.json"));
        assert_eq!(folder.read(saved), run.output);
    }

    #[test]
    fn advice_is_quoted_so_that_it_can_be_run() {
        use std::os::windows::process::CommandExt;
        let folder = Folder::new();
        for seed in ["a b", r"a b\", r#"a\"b "c"#] {
            let run = |words| Run::of(folder.command(words).arg(seed).spawn().unwrap()).text();
            let text = run("search --soups 1 --seed");
            let advice = text.split("lidka soup ").last().unwrap().replace(" N\n", " 0");
            let found = Run::of(folder.command("soup").raw_arg(advice).spawn().unwrap());
            assert_eq!(found.text(), run("soup --number 0 --seed"));
        }
    }

    #[test]
    fn census_expands_wildcards() {
        let folder = Folder::new();
        for (name, first) in [("[1]/a.json", 0), ("[1]/B.JSON", 3)] {
            let search = format!("search --seed s --soups 3 --first-soup {first} --json");
            folder.write(name, lidka(&search).text());
        }
        assert_eq!(folder.lidka(r"census [1]\*.json --json").json()["soups"], 6);
        folder.lidka("census *.json").fails(1, &["*.json"]);
    }
}
