//! `lidka identify`, `search`, `census`, `objects`, `find` and `edit`, as a user runs them.

mod census;
mod edit;
mod parts;
#[path = "../support/mod.rs"]
mod support;

use serde_json::json;
use support::{lidka, piped};

#[test]
fn identify_speaks_to_people_and_to_scripts() {
    assert_eq!(
        lidka("identify xq4_153").text(),
        "A spaceship of 5 cells, with period 4 and speed c/4 diagonal: each period it moves 1 right \
         and 1 up.
  name:          glider
  apgcode:       xq4_153
  population:    5
  heat:          4
  mod:           2
  least rule:    B3aijn/S2ae3jnr
  greatest rule: B2ikn34-r5-n678/S0234-k5678
"
    );
    let acorn = lidka("identify acorn --json").json();
    assert_eq!(
        [&acorn["kind"], &acorn["lifespan"], &acorn["census"]["xq4_153"]],
        [&json!("settles"), &json!(5206), &json!(13)]
    );
    let board = piped("[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]", "identify --json").json();
    assert_eq!([&board["kind"], &board["period"]], [&json!("settles"), &json!(1)]);
}

#[test]
fn a_limit_is_an_answer_and_says_how_to_raise_it() {
    let text = lidka("identify acorn --max-generations 1e3").text();
    assert!(
        text.starts_with("Unknown. At generation 1000 ") && text.contains("--max-generations"),
        "{text}"
    );
    let report = lidka("identify acorn --max-population 100 --json").json();
    assert_eq!([&report["kind"], &report["seen"]["limit"]], ["unknown", "population"]);
}

#[test]
fn soup_writes_what_search_found() {
    let options = "--seed a'b --symmetry D2_+1";
    let found = lidka(&format!("search --soups 50 --first-soup 1000 {options} --json")).json();
    assert_eq!(
        [&found["seed"], &found["soups"], &found["next_soup"]],
        [&json!("a'b"), &json!(50), &json!(1050)]
    );
    let identify = |number| {
        piped(&lidka(&format!("soup {options} --number {number}")).text(), "identify --json").json()
    };
    let longest = &found["longest_lived"][0];
    assert_eq!(identify(&longest["soup"])["lifespan"], longest["lifespan"]);
    let (rarest, soup) = found["samples"].as_object().unwrap().iter().next_back().unwrap();
    assert!(identify(soup)["census"][rarest].is_number());

    let text = lidka(&format!("search --soups 5 {options}")).text();
    let seed = if cfg!(windows) { r#""a'b""# } else { r"'a'\''b'" };
    let advice = format!("lidka soup --seed {seed} --symmetry D2_+1 --number N\n");
    assert!(text.ends_with(&advice), "{text}");
}

#[test]
fn search_refuses_what_it_cannot_do() {
    lidka("search").fails(2, &["--soups"]);
    lidka("search --soups 1 --symmetry C3").fails(2, &["D8_4"]);
    lidka("search --soups 1 --rule B3/S23:T9,9").fails(2, &["no grid"]);
    lidka("search --soups 1 --rule B9").fails(1, &["--rule"]);
    let none = lidka("search --soups 0 --first-soup 9 --json").json();
    assert!(none["first_soup"] == 9 && none["next_soup"] == 9, "{none}");
    lidka("search --soups 2 --first-soup 18446744073709551615").fails(2, &["2^64"]);
    lidka("soup --number 3").fails(2, &["--seed"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_the_census_so_far_and_where_to_go_on() {
    use std::io::Write;

    let (mut terminal, far_end) = pty_process::blocking::open().unwrap();
    terminal.resize(pty_process::Size::new(24, 100)).unwrap();
    let command = pty_process::blocking::Command::new(&*support::PROGRAM).env("TERM", "xterm");
    let command = command.args("search --soups 1e15 --seed s --first-soup 5 --json".split(' '));
    let mut child = command.spawn(far_end).unwrap();
    let (mut shown, mut bytes, mut has_pressed) = (String::new(), [0; 4096], false);
    while let length @ 1.. = support::pty::read(&terminal, &mut bytes) {
        shown += &String::from_utf8_lossy(&bytes[..length]);
        if !has_pressed && shown.contains("% soup ") {
            terminal.write_all(b"\x03").unwrap();
            has_pressed = true;
        }
    }
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let line = shown[shown.find('{').unwrap()..].lines().next().unwrap();
    let census: serde_json::Value = serde_json::from_str(line).unwrap();
    assert_eq!(census["next_soup"], census["soups"].as_u64().unwrap() + 5);
    assert!(shown.contains(&format!("--seed s --first-soup {} ", census["next_soup"])), "{shown}");
}
