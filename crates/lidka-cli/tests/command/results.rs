//! What `run` and `info` write.

use crate::support::{Folder, Run, lidka, piped};
use crate::{GLIDER, cells};
use lidka::Int;

#[test]
fn a_matrix_comes_back_in_its_own_size_and_format() {
    let run = piped("[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]\n", "run");
    assert_eq!(run.errors, "");
    assert_eq!(run.text(), "[[0,0,0],[1,0,1],[0,1,1],[0,1,0]]\n");
    assert_eq!(piped("0,1,0\n0,1,0\n0,1,0\n", "run -").text(), "0,0,0\n1,1,1\n0,0,0\n");
    assert_eq!(
        piped("010\n010\n010\n", "run --edges wrap --to json").text(),
        "[[1,1,1],[1,1,1],[1,1,1]]\n"
    );
}

#[test]
fn info_is_one_exact_json_object() {
    assert_eq!(
        piped(GLIDER, "info -g 4 --json").text(),
        r#"{"rule":"B3/S23","generation":4,"population":5,"bounds":{"x":1,"y":1,"width":3,"height":3}}"#.to_owned() + "\n"
    );
    let far = piped(GLIDER, "info -g 2^200 --json").json();
    assert_eq!(far["generation"].to_string(), (Int::from(1) << 200).to_string());
    assert_eq!(far["bounds"]["x"].to_string(), (Int::from(1) << 198).to_string());
    assert!(lidka("info diehard -g 130 --json").json()["bounds"].is_null());
    assert_eq!(lidka("info glider --rule b36s23:T8,8 --json").json()["rule"], "B36/S23:T8,8");
}

#[test]
fn info_reads_well_and_cannot_steer_the_terminal() {
    let table = piped("#N A\x1b[2Jname\nbo$2bo$3o!", "info -g 40,000").text();
    let rows = "rule        B3/S23\ngeneration  40,000\npopulation  5\nbounds      3 x 3 at x = 10,000, y = 10,000\n";
    assert!(
        table.starts_with("name ") && table.ends_with(rows) && !table.contains('\x1b'),
        "{table}"
    );
}

#[test]
fn engines_threads_and_instruction_sets_change_nothing() {
    let expected = lidka("run acorn -g 700").text();
    for flags in ["--engine dense", "--engine tiles --threads 2", "--engine hashlife --memory 64M"]
    {
        assert_eq!(lidka(&format!("run acorn -g 700 {flags}")).text(), expected, "{flags}");
    }
    let folder = Folder::new();
    for set in lidka::instruction_sets() {
        let run = |arguments| {
            Run::of(folder.command(arguments).env("LIDKA_SIMD", set).spawn().unwrap()).text()
        };
        assert_eq!(run("--version"), format!("lidka {} ({set})\n", env!("CARGO_PKG_VERSION")));
        assert_eq!(run("run acorn -g 700"), expected, "{set}");
    }
}

#[test]
fn two_runs_through_a_file_equal_one() {
    let folder = Folder::new();
    let whole = lidka("run r-pentomino -g 200 --to life106").text();
    for name in ["half.rle", "half.mc", "half.mc.gz"] {
        folder.lidka(&format!("run r-pentomino -g 100 -o {name}")).text();
        folder.lidka(&format!("run {name} -g 100 -o {name}")).text();
        assert_eq!(folder.lidka(&format!("info {name} --json")).json()["generation"], 200);
        assert_eq!(
            cells(&folder.lidka(&format!("run {name} -g 0 --to life106")).text()),
            cells(&whole)
        );
    }
    assert_eq!(std::fs::read(folder.path("half.mc.gz")).unwrap()[..2], [0x1f, 0x8b]);
}

#[test]
fn the_format_comes_from_the_option_then_the_extension_then_the_input() {
    let folder = Folder::new();
    for (flags, name, expected) in [
        ("--to json", "a.csv", "[[1,1],[1,1]]\n"),
        ("", "b.csv", "1,1\n1,1\n"),
        ("", "c.dat", "11\n11\n"),
    ] {
        assert_eq!(folder.piped("11\n11\n", &format!("run {flags} -o {name}")).text(), "");
        assert_eq!(folder.read(name), expected);
    }
    assert!(piped("#Life 1.05\n#P 0 0\n**\n**\n", "run -o -").text().ends_with("2o$2o!\n"));
}

#[test]
fn a_file_wins_over_a_name_and_a_folder_does_not() {
    let folder = Folder::new();
    folder.write("glider", "2o$2o!");
    folder.write("acorn/notes", "");
    for (name, population) in [("glider", 4), ("acorn", 7), ("xq4_6frc", 12)] {
        assert_eq!(folder.lidka(&format!("info {name} --json")).json()["population"], population);
    }
}

#[test]
fn rule_files_are_found_beside_the_pattern_and_then_in_rule_dir() {
    let table = |transitions| {
        format!(
            "@RULE Mine\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:permute\n{transitions}\n"
        )
    };
    let folder = Folder::new();
    folder.write("dot.rle", "x = 1, y = 1, rule = Mine\no!");
    folder.write("rules/Mine.rule", table("0,1,0,0,0,1"));
    let population =
        || folder.lidka("info dot.rle -g 1 --json --rule-dir rules").json()["population"].clone();
    assert_eq!(population(), 5);
    folder.write("Mine.rule", table("1,0,0,0,0,0"));
    assert_eq!(population(), 0);
}

#[test]
fn every_listed_pattern_loads() {
    let list = lidka("patterns").text();
    assert!(list.lines().count() >= 20, "{list}");
    for name in list.lines().map(|line| line.split(' ').next().unwrap()) {
        assert_ne!(lidka(&format!("info {name} --json")).json()["population"], 0, "{name}");
    }
}

#[test]
fn help_has_examples_and_completions_know_the_values() {
    for command in ["", "run", "info", "soup"] {
        assert!(lidka(&format!("{command} --help")).text().contains("Examples:\n"), "{command}");
    }
    for shell in ["bash", "zsh", "fish"] {
        let script = lidka(&format!("completions {shell}")).text();
        assert!(script.contains("hashlife") && script.contains("life106"), "{shell}");
    }
}

#[test]
fn step_writes_the_generations_that_info_samples() {
    let board = "[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]";
    for (format, gap) in [("json", ""), ("rle", ""), ("text", "\n")] {
        let one = |time| piped(board, &format!("run -g {time} --to {format}")).text();
        let all = piped(board, &format!("run -g 5 --step 2 --to {format}")).text();
        assert_eq!(all, [0, 2, 4, 5].map(one).join(gap), "{format}");
    }
    lidka("run glider --step 0").fails(2, &["--step"]);
    lidka("run glider --step 1 -o glider.rle").fails(2, &["--step"]);
}
