//! Census files, and searches of other soups than apgsearch's.

use crate::support::{Folder, lidka, piped};
use serde_json::json;

#[test]
fn going_on_gives_the_census_of_one_search_and_announces_each_object_once() {
    let (folder, options) = (Folder::new(), "--seed s --rule B38/S23 --symmetry C2_1 --size 8x9");
    let first = folder.lidka(&format!("search --soups 30 {options} --census c.json"));
    let second = folder.lidka("search --soups 170 --census c.json --json");
    let whole = lidka(&format!("search --soups 200 {options} --json")).text();
    assert_eq!([&folder.read("c.json"), &second.output], [&whole; 2]);

    let announced = first.errors + &second.errors;
    let census: serde_json::Value = serde_json::from_str(&whole).unwrap();
    let samples = census["samples"].as_object().unwrap();
    assert_eq!(announced.lines().count(), samples.len());
    for (code, soup) in samples {
        assert!(announced.contains(&format!("new in soup {soup}: {code}\n")), "{announced}");
    }
}

#[test]
fn a_file_of_another_search_is_refused_and_left_whole() {
    let folder = Folder::new();
    let text = lidka("search --soups 5 --seed s --json").text();
    folder.write("c.json", &text);
    for (option, cause) in [
        ("--rule B36/S23", "rule: B3/S23, not B36/S23"),
        ("--seed t", "seed"),
        ("--symmetry 8x32", "symmetry"),
        ("--density 0.4", "density"),
        ("--max-generations 9", "limit on generations"),
        ("--first-soup 0", "soup 0 is in the census"),
    ] {
        let run = folder.lidka(&format!("search --soups 5 --census c.json {option}"));
        run.fails(1, &["c.json", cause]);
        assert_eq!(folder.read("c.json"), text);
    }
    folder.write("notes.txt", "my notes");
    folder.lidka("search --soups 5 --census notes.txt").fails(1, &["notes.txt", "no census"]);
    assert_eq!(folder.read("notes.txt"), "my notes");
}

#[test]
fn census_merges_files_in_any_order_and_encoding() {
    let folder = Folder::new();
    let part = |first, count| {
        lidka(&format!("search --seed s --first-soup {first} --soups {count} --json")).text()
    };
    let utf16 = format!("\u{feff}{}", part(20, 10).replace('\n', "\r\n"));
    folder.write("a", part(0, 20));
    folder.write("b", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.write("c", part(30, 15));
    folder.write("with-gap", folder.lidka("census c a --json").text());
    assert_eq!(folder.lidka("census b with-gap --json").text(), part(0, 45));
    assert!(folder.lidka("census a").text().starts_with("20 soups of B3/S23"));
    folder.lidka("census a with-gap").fails(1, &["with-gap", "soup 0"]);
}

#[test]
fn from_takes_one_rle_after_another() {
    let text =
        "#C Look!\r\nx = 3, y = 3, rule = B3/S23\r\nb2o$2o$\r\nbo!\r\n\r\n3o!\r\n2o$2o!bo$2bo$3o!";
    let found = piped(text, "search --from - --json").json();
    assert_eq!([&found["soups"], &found["census"]["xq4_153"]], [&json!(4), &json!(7)]);
    assert_eq!(found["longest_lived"][0], json!({"soup": 0, "lifespan": 1103}));
    let mixed = "x = 3, y = 1\n3o!\nx = 3, y = 1, rule = B36/S23\n3o!\n";
    piped(mixed, "search --from -").fails(1, &["line 3", "B36/S23"]);
    assert_eq!(piped(mixed, "search --from - --rule B38/S23 --json").json()["census"]["xp2_7"], 2);
    piped("x = 3, y = 1\n3o!\n\nx = 3, y = 1\n3o?o!", "search --from -").fails(1, &["line 5"]);
    piped("3o!\n!\n3o!", "search --from -").fails(1, &["line 2", "empty pattern"]);
    piped("No pattern!", "search --from -").fails(1, &["no pattern"]);
}

#[test]
fn soup_writes_the_soups_of_any_search() {
    for options in ["--size 20x7 --density 0.3 --symmetry C4_1", "--rule B2/S34H --symmetry C3_1"] {
        let table = lidka(&format!("search --seed s --soups 1 {options}")).text();
        let (_, command) = table.trim_end().rsplit_once(": lidka ").unwrap();
        let soup = lidka(&command.replace("--number N", "--number 0")).text();
        let found = lidka(&format!("search --seed s --soups 1 {options} --json")).json();
        assert_eq!(piped(&soup, "identify --json").json()["census"], found["census"]);
    }
}

#[test]
fn a_rule_that_explodes_gets_a_warning_with_advice() {
    let run = lidka("search --soups 10 --seed s --rule B2/S");
    assert_eq!(run.code, Some(0));
    assert!(run.errors.contains("B2/S seems to explode") && run.errors.contains("--density"));
}

#[cfg(unix)]
#[test]
fn a_signal_saves_the_census_and_the_search_goes_on_from_it() {
    use nix::sys::signal::{Signal, kill};
    use std::io::Read;

    let folder = Folder::new();
    let mut child = folder.command("search --census c.json --seed s").spawn().unwrap();
    child.stderr.as_mut().unwrap().read_exact(&mut [0; 10]).unwrap();
    kill(nix::unistd::Pid::from_raw(child.id() as i32), Signal::SIGTERM).unwrap();
    let run = crate::support::Run::of(child);
    assert!(
        run.code == Some(143) && run.errors.ends_with("use --census c.json\n"),
        "{}",
        run.errors
    );
    folder.lidka("search --census c.json --soups 10");
    let soups = &folder.lidka("census c.json --json").json()["soups"];
    assert!(soups.as_u64().unwrap() > 10);
    let whole = lidka(&format!("search --seed s --soups {soups} --json")).text();
    assert_eq!(folder.read("c.json"), whole);
}
