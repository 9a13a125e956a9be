//! `lidka soup`.

use crate::cells;
use crate::support::{Folder, lidka, piped};

#[test]
fn the_seed_alone_decides_the_cells() {
    let soup = lidka("soup 300x200 --seed 7").text();
    assert_eq!(lidka("soup 300x200 --seed 7 --memory 1M").text(), soup);
    let listed = |seed| cells(&lidka(&format!("soup 20x20 --seed {seed} --to life106")).text());
    assert!(
        listed("7") != listed("8")
            && listed("word") == listed("word")
            && listed("word") != listed("sword")
    );
}

#[test]
fn a_soup_without_a_seed_says_how_to_make_it_again() {
    let soup = lidka("soup 30x20").text();
    assert_ne!(lidka("soup 30x20").text(), soup);
    let recipe = soup.lines().find_map(|line| line.strip_prefix("#C lidka ")).unwrap();
    assert_eq!(lidka(recipe).text(), soup);
}

#[test]
fn density_is_the_share_of_live_cells() {
    let soup = lidka("soup 500x200 --seed 1 --density 30%").text();
    let population = piped(&soup, "info --json").json()["population"].as_u64().unwrap();
    assert!(population.abs_diff(30_000) < 600, "{population}");
    let empty = lidka("soup 3x2 --density 0 --to json");
    assert_eq!(empty.errors, "");
    assert_eq!(empty.text(), "[[0,0,0],[0,0,0]]\n");
}

#[test]
fn a_soup_fills_a_grid_of_its_own_size() {
    for grid in ["T7,4", "P7,4", "K7*,4"] {
        let soup = lidka(&format!("soup 7x4 --density 1 --rule B3/S23:{grid}"));
        assert_eq!(soup.errors, "");
        let report = piped(&soup.text(), "info --json").json();
        assert_eq!(report["rule"], format!("B3/S23:{grid}"));
        assert_eq!(report["bounds"].to_string(), r#"{"x":-3,"y":-2,"width":7,"height":4}"#);
    }
    assert!(
        lidka("soup 7x4 --density 1 --rule B3/S23:T6,4").errors.starts_with("warning: dropped 4 ")
    );
}

#[test]
fn a_soup_on_a_torus_runs_as_the_reference_does() {
    let folder = Folder::new();
    folder.lidka("soup 70x33 --seed 1 --rule B3/S23:T70,33 -o soup.rle").text();
    let at = |generation| {
        cells(&folder.lidka(&format!("run soup.rle -g {generation} --to life106")).text())
    };
    let start = at(0).into_iter().map(|cell| (cell, 1)).collect();
    let life = lidka_reference::Rule::parse("B3/S23");
    let expected = lidka_reference::step_grid(&start, &life, ":T70,33", 0, 30);
    assert_eq!(at(30), expected.into_keys().collect());
}
