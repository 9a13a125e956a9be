//! Soup search.

use crate::{cells, census, report, report_within};
use lidka::analysis::{Census, Limits, Search, Symmetry, search};
use lidka::{CancelFlag, Control, Document, ErrorKind, Options, Rule, Topology, Universe};
use lidka_reference::{outside, step_plane};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

fn series(rule: &str, seed: &str, symmetry: &str) -> Search {
    Search::new(rule.parse().unwrap(), seed, symmetry.parse().unwrap()).unwrap()
}

fn run_with(series: &Search, soups: Range<u64>, options: &Options) -> Census {
    let mut census = Census::new(series);
    search(&mut census, soups, options, &mut Control::new()).unwrap();
    census
}

fn run(series: &Search, soups: Range<u64>) -> Census {
    run_with(series, soups, &Options::new().threads(1))
}

#[test]
fn a_soup_from_catagolue_leaves_its_oscillator() {
    let soup = series("B3/S23", "n_GcpqZ62YqD33", "C1").soup(10_086_454).unwrap();
    let first_row: String = (0..16).map(|x| if soup.get(x, 0) == 1 { 'O' } else { '.' }).collect();
    assert_eq!((first_row.as_str(), soup.population()), ("O.OOO..O....O.OO", 138.into()));
    let mut universe = Universe::new(
        Document::new(soup, Rule::default(), Topology::PLANE).unwrap(),
        &Options::new(),
    )
    .unwrap();
    universe.advance(1000).unwrap();
    let code = "xp46_033y133zzzckgsxsgkczydciczy4ccy0222";
    assert_eq!(report(&universe.document().unwrap()).apgcode(), Some(code));
    let found = run(&series("B3/S23", "n_GcpqZ62YqD33", "C1"), 10_086_454..10_086_455);
    assert!(found.iter().any(|(code, _)| code.starts_with("xp46_")), "{found}");
}

#[test]
fn the_census_is_apgsearchs_but_for_the_boats_that_it_counts_as_gliders() {
    let series = series("B3/S23", "lidka_a", "C1");
    // apgsearch counts a glider here, and no boat; but nothing moves.
    let life = lidka_reference::Rule::parse("B3/S23");
    let ash = step_plane(&cells(&series.soup(901).unwrap()), &life, 0, 100);
    assert_eq!(step_plane(&ash, &life, 100, 2), ash);
    assert_eq!(run(&series, 901..902).sample("xs5_253"), Some(901));

    let Some(path) = outside::shared("census-lidka_a-20000.tsv") else { return };
    let text = std::fs::read_to_string(path).unwrap();
    let rows = text.lines().map(|line| line.split_once('\t').unwrap());
    let mut expected: BTreeMap<&str, u64> =
        rows.map(|(code, count)| (code, count.parse().unwrap())).collect();
    *expected.get_mut("xq4_153").unwrap() -= 47;
    *expected.get_mut("xs5_253").unwrap() += 47;
    assert_eq!(
        run_with(&series, 0..20_000, &Options::new()).iter().collect::<BTreeMap<_, _>>(),
        expected
    );
}

#[test]
fn soups_in_which_apgsearch_counts_gliders_that_are_not_there() {
    let life = lidka_reference::Rule::parse("B3/S23");
    for (symmetry, number) in [("D2_+2", 12), ("D2_+2", 15), ("D4_+1", 76), ("D4_+4", 12)] {
        let series = series("B3/S23", "lidka_b", symmetry);
        let census = run(&series, number..number + 1);
        assert_eq!(census.sample("xq4_153"), None);
        let lifespan = census.longest_lived().next().unwrap().lifespan;
        let ash = step_plane(&cells(&series.soup(number).unwrap()), &life, 0, lifespan);
        assert_eq!(step_plane(&ash, &life, lifespan, 6), ash, "{symmetry} {number}");
    }
}

#[test]
fn every_symmetry_gives_apgsearchs_counts() {
    // Kinds of object, objects, blocks and blinkers, from apgsearch 5.2.
    let expected = [
        ("C1", [12, 399, 118, 127]),
        ("C2_1", [10, 466, 156, 140]),
        ("C2_2", [9, 310, 94, 118]),
        ("C2_4", [11, 618, 212, 190]),
        ("C4_1", [10, 217, 84, 52]),
        ("C4_4", [9, 536, 176, 188]),
        ("D2_+1", [8, 243, 80, 87]),
        ("D2_+2", [11, 312, 97, 110]),
        ("D2_x", [12, 165, 50, 54]),
        ("D4_+1", [8, 298, 116, 94]),
        ("D4_+2", [11, 540, 178, 180]),
        ("D4_+4", [10, 377, 108, 132]),
        ("D4_x1", [11, 224, 90, 44]),
        ("D4_x4", [12, 239, 74, 92]),
        ("D8_1", [9, 187, 40, 100]),
        ("D8_4", [8, 118, 46, 24]),
    ];
    let choices = expected.map(|(symmetry, _)| symmetry).join(", ");
    assert!("?".parse::<Symmetry>().unwrap_err().message().ends_with(&format!("of {choices}")));
    for (symmetry, expected) in expected {
        let census = run(&series("B3/S23", "lidka_b", symmetry), 0..12);
        let counts: BTreeMap<_, _> = census.iter().collect();
        let found = [counts.len() as u64, counts.values().sum(), counts["xs4_33"], counts["xp2_7"]];
        assert_eq!(found, expected, "{symmetry}");
    }
    assert!("C3".parse::<Symmetry>().unwrap_err().to_string().contains("D8_4"));
}

#[test]
fn a_search_agrees_with_identifying_each_soup() {
    for (rule, symmetry, count) in [
        ("B3/S23", "C1", 30),
        ("B3/S23", "D4_x1", 10),
        ("B36/S245", "C1", 10),
        ("B3/S2-i34q", "C2_2", 10),
        ("B2/S34H", "C1", 10),
        ("23/3/3", "C1", 10),
        ("B0123478/S01234678", "C1", 6),
        ("B026/S1", "C1", 6),
        ("R2,C0,M1,S7..10,B8..9,NM", "C1", 6),
    ] {
        let series = series(rule, "agree", symmetry);
        let (mut counts, mut lifespans) = (BTreeMap::new(), Vec::new());
        for number in 0..count {
            let document =
                Document::new(series.soup(number).unwrap(), rule.parse().unwrap(), Topology::PLANE)
                    .unwrap();
            let report = report_within(&document, Limits::for_soups());
            lifespans.extend(report.lifespan().map(|lifespan| (number, lifespan)));
            for (code, count) in census(&report) {
                *counts.entry(code.to_owned()).or_insert(0) += count;
            }
        }
        let settled = lifespans.len() as u64;
        lifespans.sort_by_key(|&(_, lifespan)| Reverse(lifespan));
        lifespans.truncate(5);
        for set in lidka::instruction_sets() {
            let found = run_with(
                &series,
                0..count,
                &Options::new().threads(1).instruction_set(set).unwrap(),
            );
            let objects = found.iter().map(|(code, count)| (code.to_owned(), count));
            assert_eq!(objects.collect::<BTreeMap<_, _>>(), counts, "{rule} on {set}");
            let longest = found.longest_lived().map(|long| (long.soup, long.lifespan));
            assert_eq!(longest.collect::<Vec<_>>(), lifespans, "{rule} on {set}");
            assert_eq!(found.unsettled(), count - settled, "{rule} on {set}");
        }
    }
}

#[test]
fn threads_pauses_and_the_order_of_merging_change_nothing() {
    let series =
        series("B3/S23", "any \"text\"\n", "C1").limits(Limits::new().max_generations(2000));
    let whole = run(&series, 50..450);
    assert!(whole.unsettled() > 10, "{whole}");
    assert_eq!(run_with(&series, 50..450, &Options::new().threads(3)), whole);

    let mut merged = Census::new(&series);
    for soups in [0..0, 300..450, 50..51, 70..70, 120..300, 51..120] {
        merged.merge(&run(&series, soups)).unwrap();
    }
    assert_eq!(merged, whole);

    let (mut paused, mut pauses) = (run(&series, 50..60), 0);
    loop {
        let (rest, control) = (paused.next_soup()..450, &mut Control::new().allowance(500_000));
        match search(&mut paused, rest, &Options::new().threads(1), control) {
            Ok(()) => break,
            Err(error) => assert_eq!(error.kind(), ErrorKind::Paused),
        }
        pauses += 1;
    }
    assert!(pauses > 1);
    assert_eq!(paused, whole);
}

#[test]
fn a_cancelled_search_keeps_an_unbroken_run_of_soups() {
    let series = series("B3/S23", "cancel", "C1");
    let (mut census, flag) = (Census::new(&series), CancelFlag::new());
    let mut control = Control::new().cancel_flag(&flag).on_progress(|_| flag.cancel());
    let outcome = search(&mut census, 7..u64::MAX, &Options::new().threads(3), &mut control);
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
    assert!(census.soups() > 0);
    assert_eq!(census, run(&series, 7..census.next_soup()));
}

#[test]
fn a_census_refuses_what_does_not_belong_to_it() {
    let (one, other) = (series("B3/S23", "one", "C1"), series("B3/S23", "other", "C1"));
    let mut census = run(&one, 0..10);
    assert!(census.merge(&run(&one, 9..12)).unwrap_err().to_string().contains("soup 9"));
    assert!(census.merge(&run(&other, 10..12)).is_err());
    assert!(search(&mut census, 5..20, &Options::new(), &mut Control::new()).is_err());
    assert_eq!(census, run(&one, 0..10));
}

#[test]
fn a_census_of_no_soups_knows_where_its_search_started() {
    let census = run(&series("B3/S23", "none", "C1"), 7..7);
    assert_eq!((census.soups(), census.first_soup(), census.next_soup()), (0, 7, 7));
}

#[cfg(feature = "internal")]
#[test]
fn a_census_travels_as_text_and_damage_is_noticed() {
    use lidka::internal::{decode_census, encode_census};

    let one = series("B3/S23", "any \"text\"\n", "C1").limits(Limits::new().max_generations(500));
    let census = run(&one, 0..40);
    assert!(census.unsettled() > 0);
    let text = encode_census(&census);
    assert_eq!(decode_census(&one, &text).unwrap(), census);
    assert!(decode_census(&series("B3/S23", "other", "C1"), &text).is_err());
    assert!(decode_census(&one, &text[..text.len() / 2]).is_err());
    for (sound, damaged) in
        [("[[0,", "[[x,"), ("[[0,", "[[50,"), ("[[0,", "[[0,9],[0,"), ("xs4_33", "xs4 33")]
    {
        assert!(decode_census(&one, &text.replace(sound, damaged)).is_err(), "{damaged}");
    }
}

#[test]
fn json_escapes_every_control_character() {
    let json = Census::new(&series("B3/S23", "\"\\/\n\x1b\x7f\u{9b}é", "C1")).to_json();
    assert!(json.contains(r#""seed":"\"\\/\u000a\u001b\u007f\u009bé","#), "{json}");
}

#[test]
fn a_soup_that_settles_early_is_counted_under_a_low_limit() {
    let series = series("B2ik56kcai/S01e2keca34e5ykirea6i7e8", "77", "C1");
    let limited = run(&series.clone().limits(Limits::new().max_generations(400)), 2..3);
    assert_eq!(limited.unsettled(), 0);
    assert!(limited.iter().eq(run(&series, 2..3).iter()));
}

#[test]
fn soups_that_explode_are_counted_as_unsettled() {
    let census =
        run_with(&series("B2/S", "boom", "C1"), 0..12, &Options::new().threads(1).memory(20 << 20));
    assert_eq!((census.unsettled(), census.iter().count()), (12, 0));
    assert!(census.unsettled_soups().eq(0..10));
}

#[test]
fn a_cancel_ends_a_soup_that_would_run_for_hours() {
    let endless = series("B2/S", "cancel", "C1").limits(Limits::new().max_population(1 << 40));
    for threads in [1, 3] {
        let (mut census, flag) = (Census::new(&endless), CancelFlag::new());
        let mut control = Control::new().cancel_flag(&flag).on_progress(|_| flag.cancel());
        let outcome = search(&mut census, 4..14, &Options::new().threads(threads), &mut control);
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
        assert_eq!((census.soups(), census.next_soup()), (0, 4));
    }
}

/// HighLife has replicators, whose soups take far longer than a cancel waits for.
#[test]
fn a_cancel_keeps_the_soups_before_one_that_it_cuts_off() {
    let series = series("B36/S23", "a", "C1");
    for threads in [1, 3] {
        let (mut census, flag) = (Census::new(&series), CancelFlag::new());
        let mut last_change = (lidka::Int::ZERO, 0);
        let mut control = Control::new().cancel_flag(&flag).on_progress(|progress| {
            if *progress.reached() != last_change.0 {
                last_change = (progress.reached().clone(), progress.work());
            } else if progress.work() > last_change.1 + 30_000_000 || last_change.0 > 150.into() {
                flag.cancel();
            }
        });
        let outcome =
            search(&mut census, 0..u64::MAX, &Options::new().threads(threads), &mut control);
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
        assert!(census.soups() > 0 || threads > 1);
        assert_eq!(census, run(&series, 0..census.next_soup()));
    }
}
