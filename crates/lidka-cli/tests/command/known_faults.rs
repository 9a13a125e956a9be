//! Faults that other Life programs have had.

use crate::support::{Folder, lidka, piped};
use crate::{GLIDER, cells};
use std::fmt::Write;

fn cells_after(input: &str, flags: &str) -> Vec<(i64, i64)> {
    cells(&piped(input, &format!("run --to life106 {flags}")).text()).into_iter().collect()
}

#[test]
fn counts_before_a_row_end_and_beyond_32_bits_are_kept() {
    assert_eq!(cells_after("o3$o!", "-g 0"), [(0, 0), (0, 3)]);
    assert_eq!(cells_after("o4294967296bo!", "-g 0"), [(0, 0), (4_294_967_297, 0)]);
}

#[test]
fn a_missing_header_means_life() {
    assert_eq!(cells_after("2o$2o!", ""), [(0, 0), (0, 1), (1, 0), (1, 1)]);
    assert_eq!(piped("2o$2o!", "info --json").json()["rule"], "B3/S23");
}

#[test]
fn a_failed_download_is_not_a_pattern() {
    piped("<html>404</html>", "info").fails(1, &["not a pattern"]);
}

#[test]
fn b0_on_a_matrix_gives_true_states() {
    for (generation, population) in [0, 16, 0].into_iter().enumerate() {
        let report =
            piped(&"0000\n".repeat(4), &format!("info --json --rule B0/S -g {generation}"));
        assert_eq!(report.json()["population"], population);
    }
}

#[test]
fn rules_have_names() {
    assert_eq!(piped("x = 1, y = 1, rule = HighLife\no!", "info --json").json()["rule"], "B36/S23");
}

#[test]
fn the_border_is_not_forced_dead() {
    assert_eq!(piped("[[0,1],[1,1]]", "run").text(), "[[1,1],[1,1]]\n");
}

#[test]
fn edges_are_what_the_user_chose() {
    let board = "010000\n001000\n111000\n000000\n000000\n000000\n";
    assert_eq!(cells_after(board, "-g 40"), [(4, 4), (4, 5), (5, 4), (5, 5)]);
    let moved = [(10, 12), (11, 10), (11, 12), (12, 11), (12, 12)];
    assert_eq!(cells_after(board, "-g 40 --edges open"), moved);
    assert_eq!(cells_after(GLIDER, "-g 40"), moved);
}

#[test]
fn a_run_ends_at_exactly_the_generation_asked_for() {
    for (text, generation) in [("1e9", 1_000_000_000), ("10", 10), ("1_001", 1001), ("10^3", 1000)]
    {
        assert_eq!(
            piped(GLIDER, &format!("info --json -g {text}")).json()["generation"],
            generation
        );
    }
}

#[test]
fn a_population_beyond_64_bits_is_exact() {
    let mut macrocell = "[M2]\n#R B3/S23\n$$$...**$...**$\n".to_owned();
    for level in 4..=35 {
        writeln!(macrocell, "{level} {0} {0} {0} {0}", level - 3).unwrap();
    }
    for generations in [0, 1000] {
        let report = piped(&macrocell, &format!("info --json -g {generations}")).json();
        assert_eq!(report["population"].to_string(), (1u128 << 66).to_string());
    }
}

#[test]
fn a_far_flung_result_is_saved_at_once() {
    let saved = lidka("run r-pentomino -g 1e9 --to rle").text();
    assert_eq!(piped(&saved, "info --json").json()["population"], 116);
}

#[test]
fn a_small_torus_runs_far_at_once() {
    // The glider is back after 256 generations, and 256 divides 10^18.
    let on_torus =
        |generations| cells_after(GLIDER, &format!("--rule B3/S23:T64,64 -g {generations}"));
    assert_eq!(on_torus("10^18"), on_torus("0"));
    assert_eq!(on_torus("1000000000000000007"), on_torus("7"));
}

#[test]
fn the_extension_is_not_trusted() {
    let folder = Folder::new();
    folder.write("plain.rle.gz", GLIDER);
    assert_eq!(folder.lidka("info plain.rle.gz --json").json()["population"], 5);
}
