//! Soup search.

use crate::{cells, census, read, report, report_within};
use lidka::analysis::{Census, Limits, Search, Symmetry, search};
use lidka::{CancelFlag, Control, Document, ErrorKind, Options, Pattern, Rule, Topology, Universe};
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
        ("8x32", [13, 248, 81, 63]),
        ("4x64", [11, 355, 111, 99]),
        ("2x128", [12, 501, 140, 132]),
        ("1x256", [5, 291, 16, 189]),
    ];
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
        ("B0123/S12", "C1", 10),
        ("B3678/S34678", "C1", 20),
        ("R2,C0,M1,S7..10,B8..9,NM", "C1", 30),
        ("R2,C3,S5-9,B7-8,NM", "C2_4", 6),
        ("R5,C0,M1,S34..58,B34..45,NM", "C1", 6),
        ("WireWorld", "C1", 3),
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

#[test]
fn a_census_comes_back_from_its_json_and_damage_is_noticed() {
    let one = series("B3/S23", "any \"text\"\n", "C2_4").limits(Limits::new().max_generations(500));
    let one = one.size(9, 20).unwrap().density(0.37).unwrap();
    let mut census = run(&one, 0..40);
    census.merge(&run(&one, 50..55)).unwrap();
    assert!(census.unsettled() > 0);
    let text = census.to_json();
    assert_eq!(Census::from_json(&text).unwrap(), census);
    assert!(
        Census::from_json(&text[..text.len() / 2]).unwrap_err().message().contains("cut short")
    );
    for (sound, damaged) in [
        ("[[0,", "[[x,"),
        ("[[0,", "[[50,"),
        ("[[0,", "[[0,9],[0,"),
        ("xs4_33", "xs4 33"),
        (r#""soups":45"#, r#""soups":44"#),
        (r#""version":1"#, r#""version":2"#),
    ] {
        assert!(Census::from_json(&text.replace(sound, damaged)).is_err(), "{damaged}");
    }
}

#[test]
fn stored_censuses_open() {
    let first_fields = r#"{"rule":"B3/S23","seed":"s","symmetry":"C1","soups":2,"first_soup":5,
        "next_soup":7,"census":{"xs4_33":3},"names":{"xs4_33":"block"},"samples":{"xs4_33":6},
        "longest_lived":[{"soup":6,"lifespan":80}],"unsettled":1,"unsettled_soups":[5]"#;
    let version_1 = r#","ranges":[[5,7]],"size":[16,16],"density":0.5,"patterns":null,
        "max_generations":120000,"max_population":30000,"rule_table":null,"version":1}"#;
    let whole = format!("{first_fields}{version_1}");
    for text in [&whole, &format!("{first_fields}}}")] {
        let census = Census::from_json(text).unwrap();
        assert_eq!(census.search(), &series("B3/S23", "s", "C1"));
        assert_eq!(census.to_json(), whole.replace([' ', '\n'], ""));
    }
}

#[test]
fn soups_of_hexagons_are_apgsearchs() {
    // Kinds of object and objects, from apgsearch 5.2.
    for (symmetry, expected) in [
        ("C1", [6, 57]),
        ("C2_4", [6, 108]),
        ("C2_1", [6, 91]),
        ("C3_1", [6, 162]),
        ("C6", [6, 215]),
        ("D2_x", [8, 68]),
        ("D2_xo", [6, 72]),
        ("D4_x4", [9, 169]),
        ("D4_x1", [8, 167]),
        ("D6_1", [7, 207]),
        ("D6_1o", [5, 157]),
        ("D12", [6, 271]),
        ("8x32", [6, 61]),
        ("1x256", [7, 304]),
    ] {
        let census = run(&series("B2/S34H", "lidka_b", symmetry), 0..12);
        let found = [census.iter().count() as u64, census.iter().map(|(_, count)| count).sum()];
        assert_eq!(found, expected, "{symmetry}");
    }
    let refusal = Search::new(Rule::default(), "s", "C6".parse().unwrap()).unwrap_err();
    assert!(refusal.message().contains("hexagons"), "{refusal}");
}

#[test]
fn a_soup_is_mirrored_only_if_the_rule_tells_left_from_right() {
    let soup = |rule| cells(&series(rule, "s", "C1").soup(0).unwrap());
    let mirrored = soup("B3/S23").into_iter().map(|((x, y), state)| ((15 - x, y), state)).collect();
    for rule in ["B3/S2-i34q", "23/3/3", "B3/S23V", "R2,C0,M1,S7..10,B8..9,NM", "LifeHistory"] {
        assert_eq!(soup(rule), soup("B3/S23"), "{rule}");
    }
    for rule in ["B2/S34H", "34/2/3H", "R2,C2,S4-6,B5,NH"] {
        assert_eq!(soup(rule), mirrored, "{rule}");
    }
}

#[test]
fn a_puffer_is_counted_under_apgsearchs_code_with_the_ash_but_not_its_trail() {
    let census = run(&series("B3/S23", "lidka_a", "C1"), 77_380..77_381);
    let code = "yl144_1_16_afb5f3db909e60548f086e22ee3353ac";
    assert_eq!((census.unsettled(), census.sample(code)), (0, Some(77_380)));
    assert_eq!(census.name(code), Some("block-laying switch engine"));
    // apgsearch has the same, and 854 blocks.
    let mut counts: BTreeMap<_, _> = census.iter().collect();
    assert!((1..30).contains(&counts.remove("xs4_33").unwrap()));
    let others = [("xp2_7", 10), ("xs6_696", 5), ("xq4_153", 4), ("xs7_2596", 2), ("xs6_356", 1)];
    assert_eq!(counts, others.into_iter().chain([("xs4_252", 1), (code, 1)]).collect());

    let census = run(&series("B368/S245", "lidka_a", "C1"), 0..400);
    let puffers = census.iter().find(|(code, _)| code.starts_with("yl"));
    assert_eq!(puffers, Some(("yl170_1_8_4a9d539b04cbe36bc88b71b4c04b0035", 7)));
}

#[test]
fn guns_are_counted_one_by_one_among_other_patterns() {
    let gun = cells(read("gosper-gun", "B3/S23").pattern());
    let places = gun.keys().flat_map(|&(x, y)| [(x, y), (-100 - x, y)]);
    let block = [(0, -50), (1, -50), (0, -49), (1, -49)];
    let two_guns = Pattern::from_cells(places.chain(block).map(|(x, y)| (x, y, 1))).unwrap();
    let glider = read("glider", "B3/S23");
    let patterns = [glider.pattern(), &Pattern::default(), &two_guns];
    let own = Search::from_patterns(Rule::default(), patterns).unwrap();
    let census = run(&own, 0..3);
    let found: Vec<_> =
        census.iter().map(|(code, count)| (&code[..6], count, census.sample(code))).collect();
    assert_eq!(found, [("yl30_1", 2, Some(2)), ("xq4_15", 1, Some(0)), ("xs4_33", 1, Some(2))]);
    // It is Catagolue's code for that gun.
    assert_eq!(census.sample("yl30_1_5_74055a5f5e513fd2e62fb8d6117d3f03"), Some(2));
    assert!(search(&mut Census::new(&own), 0..4, &Options::new(), &mut Control::new()).is_err());
}

/// With a lifespan, the reference stepper shows that the soup is then just the counted objects.
#[test]
fn soups_of_other_sizes_leave_what_the_reference_stepper_leaves() {
    let mut random = fastrand::Rng::with_seed(19);
    for rule in ["B3/S23", "B36/S125", "B2-a/S12", "B3678/S34678", "23/3/3", "B0123/S12"] {
        let (width, height) = (random.u64(50..90), random.u64(4..12));
        let series = series(rule, "sizes", "C1").size(width, height).unwrap().density(0.4).unwrap();
        let (soup, reference) = (series.soup(0).unwrap(), lidka_reference::Rule::parse(rule));
        let found = run(&series, 0..1);
        let time = found.longest_lived().next().unwrap().lifespan.next_multiple_of(2);
        let ash = step_plane(&cells(&soup), &reference, 0, time);
        let ash =
            Pattern::from_cells(ash.into_iter().map(|((x, y), state)| (x, y, state))).unwrap();
        let of_ash = run(&Search::from_patterns(rule.parse().unwrap(), [&ash]).unwrap(), 0..1);
        assert!(of_ash.iter().eq(found.iter()), "{rule}");
        assert_eq!(of_ash.longest_lived().next().unwrap().lifespan, 0, "{rule}");
        for set in lidka::instruction_sets() {
            let options = Options::new().threads(1).instruction_set(set).unwrap();
            assert_eq!(run_with(&series, 0..1, &options), found, "{rule} on {set}");
        }
    }
}

#[test]
fn what_a_search_has_learned_changes_no_later_soup() {
    for rule in ["B3678/S34678", "B3/S2-i34q", "B2-a/S12"] {
        let series = series(rule, "learn", "D2_+1");
        let mut merged = Census::new(&series);
        (0..60).rev().for_each(|soup| merged.merge(&run(&series, soup..soup + 1)).unwrap());
        assert_eq!(merged, run(&series, 0..60), "{rule}");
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

#[test]
fn a_cluster_with_several_splits_is_split_as_identify_does() {
    let series = series("B2-a/S12", "r", "C1");
    for number in [12, 217, 3947, 4242] {
        let (soup, rule) = (series.soup(number).unwrap(), "B2-a/S12".parse().unwrap());
        let report = report(&Document::new(soup, rule, Topology::PLANE).unwrap());
        let found = run(&series, number..number + 1);
        assert_eq!(
            BTreeMap::from_iter(found.iter()),
            BTreeMap::from_iter(census(&report)),
            "{number}"
        );
    }
}

#[test]
fn a_limit_on_cells_holds_however_large_the_soup_starts() {
    // It has 199 cells at generation 120.
    let limited = series("B3/S23", "r", "C1").limits(Limits::new().max_population(100));
    assert_eq!(run(&limited, 3..4).unsettled(), 1);
}

#[test]
fn a_proof_that_is_cut_short_leaves_nothing_for_the_next_soup() {
    // A blinker puffer catches up with an escaped glider while it is being proved.
    let catching = "2o$2o119$205bo$206bo$204b3o178$37bo$35bo3bo$40bo$35bo4bo$36b5o4$38b2o$35b3ob2o$\
        36b4o$37b2o2$34b2o$32bo4bo$38bo$32bo5bo$33b6o283$2o$2o!";
    let plain = "402b3o4bo$401bo2bo3b3o$404bo3bob2o3b3o$400bo3bo4b3o2bo2bo$404bo4b2o6bo$\
        401bobo5bo3bo3bo$413bo3bo$417bo$414bobo12$2o$2o99$800b2o$800b2o!";
    let documents = [catching, plain].map(|text| read(text, "B3/S23"));
    let both = Search::from_patterns(Rule::default(), documents.iter().map(Document::pattern));
    let both = both.unwrap().limits(Limits::new().max_generations(200));
    let mut apart = run(&both, 1..2);
    assert_eq!(apart.unsettled(), 0);
    apart.merge(&run(&both, 0..1)).unwrap();
    assert_eq!(run(&both, 0..2), apart);
}

#[test]
fn growth_that_hashlife_cannot_follow_is_unknown_and_no_error() {
    let rule = "R6,C4,S4-9,B6-7,N+";
    let series = series(rule, "q", "D4_+1");
    assert_eq!(run(&series, 0..1).unsettled(), 1);
    let soup = Document::new(series.soup(0).unwrap(), rule.parse().unwrap(), Topology::PLANE);
    let report = report_within(&soup.unwrap(), Limits::for_soups());
    assert_eq!(report.kind(), lidka::analysis::Kind::Unknown);
}
