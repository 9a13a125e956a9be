use crate::lidka;
use std::path::Path;

fn output(arguments: &str) -> String {
    let (code, output, errors) = lidka(Path::new("."), arguments);
    assert_eq!((code, errors.as_str()), (0, ""));
    output
}

#[test]
fn csv_has_both_ends_and_every_step_between() {
    let expected = "generation,population\n0,5\n1,6\n2,7\n3,9\n4,8\n";
    assert_eq!(output("info r-pentomino -g 4 --csv"), expected);
    let expected = "generation,population\n0,5\n3,9\n4,8\n";
    assert_eq!(output("info r-pentomino -g 4 --csv --step 3"), expected);
}

#[test]
fn a_long_series_takes_long_steps() {
    let csv = output("info xs4_33 -g 2^100 --csv");
    assert!(csv.lines().count() < 10_003);
    assert!(csv.ends_with("\n1267650600228229401496703205376,4\n"));
}

#[test]
fn a_text_plot_follows_the_population() {
    let plot = output("info diehard -g 200 --plot");
    let is_dots = |character| ('\u{2801}'..='\u{28ff}').contains(&character);
    let row = |label: &str| plot.lines().find(|line| line.trim_start().starts_with(label)).unwrap();
    // Diehard peaks at 40 cells, and is gone from generation 130 on.
    assert!(row("40 ┤").contains(is_dots), "{plot}");
    let first_at_zero = row("0 ┤").chars().position(is_dots).unwrap();
    assert!((48..56).contains(&first_at_zero), "{plot}");
    assert!(plot.lines().all(|line| line.chars().count() <= 80), "{plot}");
    assert!(output("info glider -g 0 --plot").contains(is_dots));
}

#[test]
fn a_plot_is_saved_as_svg() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(lidka(folder.path(), "info glider -g 2 --plot -o p.svg").0, 0);
    let svg = std::fs::read_to_string(folder.path().join("p.svg")).unwrap();
    assert!(svg.contains(r#"points="112.0,44.0 432.0,44.0 752.0,44.0""#), "{svg}");
    for options in ["--plot -o p.png", "--csv --json", "--csv --plot", "--step 2"] {
        assert_eq!(lidka(folder.path(), &format!("info glider -g 2 {options}")).0, 2, "{options}");
    }
}
