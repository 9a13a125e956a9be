//! Patterns whose fate is known.

use crate::{census, life, read, report, report_within, scene};
use flate2::read::GzDecoder;
use lidka::analysis::{Kind, Limits, identify};
use lidka::{CancelFlag, Control, Document, EngineKind, ErrorKind, Int, Options, Pattern};
use lidka::{Reader, Rule, Topology};
use lidka_reference::outside;
use std::collections::HashMap;
use std::io::Read;

/// Flies south-east.
const GLIDER: &str = "bo$2bo$3o!";
const BLOCK: &str = "2o$2o!";

#[test]
fn objects_get_their_period_speed_code_and_name() {
    assert_eq!(
        life(GLIDER).to_json(),
        r#"{"kind":"spaceship","rule":"B3/S23","population":5,"period":4,"dx":1,"dy":1,"speed":"c/4 diagonal","apgcode":"xq4_153","name":"glider","heat":4.0,"min_population":5,"max_population":5,"mod":2,"min_rule":"B3aijn/S2ae3jnr","max_rule":"B2ikn34-r5-n678/S0234-k5678"}"#
    );
    let block = life(BLOCK);
    assert_eq!(
        (block.kind(), block.period(), block.displacement()),
        (Kind::StillLife, Some(1), Some((0, 0)))
    );
    assert_eq!(life("xq4_6frc").speed().unwrap(), "c/2 orthogonal");
    assert_eq!(life("10o!").apgcode(), None);
    assert_eq!(census(&life("10o!")), [("xp15_4r4z4r4", 1)]);
    assert_eq!(report(&scene(&[(BLOCK, 0, 0), (BLOCK, 45, 0)])).apgcode(), Some("xs8_33yzy033"));
    assert_eq!(report(&scene(&[(BLOCK, 0, 0), (BLOCK, 1 << 50, 0)])).apgcode(), Some("ov_s8"));
    assert_eq!(report(&read(BLOCK, "B36/S23")).name(), None);
}

#[test]
fn every_named_code_is_the_code_of_its_own_cells() {
    for line in include_str!("../../src/analysis/names.txt").lines() {
        let (code, name) = line.split_once(' ').unwrap();
        let report = life(code);
        assert_eq!((report.apgcode(), report.name()), (Some(code), Some(name)));
    }
}

#[test]
fn generations_codes_have_a_shape_for_each_layer() {
    let brain = report(&read("2A$2B!", "/2/3"));
    assert_eq!(
        (brain.apgcode(), brain.speed().as_deref()),
        (Some("xq1_03_3"), Some("c orthogonal"))
    );
    assert_eq!(report(&read("2A$2B$2C!", "345/2/4")).apgcode(), Some("xq1_11_66_22"));
}

#[test]
fn methuselahs_have_their_published_lifespans() {
    let r_pentomino = life("b2o$2o$bo!");
    assert_eq!(
        r_pentomino.to_string(),
        "Settles at generation 1103, with 116 cells.
  8  block    xs4_33
  6  glider   xq4_153
  4  blinker  xp2_7
  4  beehive  xs6_696
  1  boat     xs5_253
  1  ship     xs6_356
  1  loaf     xs7_2596"
    );
    for (name, lifespan, population) in
        [("diehard", 130, 0), ("acorn", 5206, 633), ("lidka", 29_055, 1625)]
    {
        let report = life(name);
        assert_eq!(
            (report.lifespan(), report.final_population()),
            (Some(lifespan), Some(&Int::from(population)))
        );
    }
    assert_eq!(life("diehard").kind(), Kind::Dies);
    for (text, lifespan) in [("rabbits", 17_331), ("3o$obo$obo!", 173), ("ob2o$3o$bo!", 148)] {
        assert_eq!(life(text).lifespan(), Some(lifespan), "{text}");
    }
    assert_eq!(life("x = 0, y = 0\n!").lifespan(), Some(0));
}

#[test]
fn the_verdict_is_the_same_on_every_engine_and_anywhere() {
    let document = read("b2o$2o$bo!", "B3/S23");
    let expected = report(&document).to_json();
    for engine in [EngineKind::Dense, EngineKind::Tiles, EngineKind::HashLife] {
        let options = Options::new().engine(engine).threads(1);
        let report = identify(&document, &Limits::new(), &options, &mut Control::new());
        assert_eq!(report.unwrap().to_json(), expected, "{engine}");
    }
    let far = document.pattern().translate(Int::from(1) << 200, -5).unwrap();
    let mut far = Document::new(far, Rule::default(), Topology::PLANE).unwrap();
    far.set_generation((Int::from(1) << 100) + 1);
    assert_eq!(report(&far).to_json(), expected);
}

#[test]
fn a_distant_collision_is_not_taken_for_settling() {
    let hit = scene(&[(GLIDER, 0, 0), (BLOCK, 5000, 5000)]);
    let lifespan = report(&hit).lifespan().unwrap();
    let near = report(&scene(&[(GLIDER, 0, 0), (BLOCK, 10, 10)])).lifespan().unwrap();
    assert_eq!(lifespan, near + 4 * 4990);

    let early = report_within(&hit, Limits::new().max_generations(1000));
    assert_eq!(early.kind(), Kind::Unknown);
    assert!(early.seen().unwrap().text.contains("some will meet by generation 20"), "{early}");

    let miss = report(&scene(&[(GLIDER, 0, 0), (BLOCK, 1_000_000_020, 1_000_000_000)]));
    assert_eq!((miss.lifespan(), census(&miss)), (Some(0), vec![("xq4_153", 1), ("xs4_33", 1)]));

    let crossing = report(&scene(&[(GLIDER, 0, 0), ("bo$o$3o!", 2001, 0)]));
    assert!(crossing.lifespan().unwrap() > 3900, "{crossing}");
}

#[test]
fn objects_that_only_lie_close_are_counted_apart() {
    let leftovers = |text| {
        let report = report(&scene(&[(text, 0, 0), ("o!", 50, 50)]));
        census(&report)
            .iter()
            .map(|(code, count)| format!("{count} {code}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    assert_eq!(leftovers("2ob2o$2ob2o!"), "2 xs4_33");
    assert_eq!(leftovers("2ob2o$2ob2o2$2ob2o$2ob2o!"), "4 xs4_33");
    assert_eq!(leftovers("2o$o2bo$2b2o!"), "1 xs6_39c");
    assert_eq!(leftovers("o2bo$4o2$4o$o2bo!"), "1 xs12_raar");
    assert_eq!(leftovers("o2bo$4o2$2o$2o2$2o$2o!"), "1 xs10_32qr, 1 xs4_33");
}

#[test]
fn growth_is_proved_and_not_guessed() {
    let gun = life("gosper-gun");
    assert_eq!((gun.kind(), gun.period()), (Kind::Grows, Some(30)));
    let beside_figure_eight =
        report(&scene(&[("gosper-gun", 0, 0), ("3o$3o$3o$3b3o$3b3o$3b3o!", -40, 0)]));
    assert_eq!(beside_figure_eight.period(), Some(30));

    // Whichever lane the gliders take, one of these eaters stops them for good.
    let kinds = (8..20).map(|lane| {
        let scene = scene(&[("gosper-gun", 0, 0), ("2o$obo$2bo$2b2o!", 300 + lane, 300)]);
        report_within(&scene, Limits::new().max_generations(5000)).kind()
    });
    assert!(kinds.into_iter().any(|kind| kind == Kind::Settles));
    let blocked = scene(&[("gosper-gun", 0, 0), ("2o$obo$2bo$2b2o!", 100_014, 100_000)]);
    let early = report_within(&blocked, Limits::new().max_generations(2000));
    assert!(early.seen().unwrap().text.contains("gaining 5 cells every 30 generations"), "{early}");
}

#[test]
fn limits_give_unknown_and_a_cancel_gives_an_error() {
    let explosion = report_within(&read("acorn", "B2/S"), Limits::new().max_population(2000));
    assert!(explosion.to_json().contains(r#""seen":{"limit":"population""#), "{explosion}");
    assert_eq!(
        report_within(&read("acorn", "Life"), Limits::new().max_generations(0)).kind(),
        Kind::Unknown
    );

    let flag = CancelFlag::new();
    flag.cancel();
    let endless = read("acorn", "B34/S34:T128,128");
    let control = &mut Control::new().cancel_flag(&flag);
    let outcome =
        identify(&endless, &Limits::new().max_generations(1 << 40), &Options::new(), control);
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
    let outcome = identify(
        &read("acorn", "Life"),
        &Limits::new(),
        &Options::new(),
        &mut Control::new().cancel_flag(&flag),
    );
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_glider_circles_a_torus_and_flies_along_a_tube() {
    let torus = report(&read(GLIDER, "B3/S23:T10,12"));
    assert_eq!(
        (torus.kind(), torus.period(), torus.apgcode()),
        (Kind::Oscillator, Some(240), None)
    );
    let tube = report(&read(GLIDER, "B3/S23:T0,8"));
    assert_eq!(
        (tube.kind(), tube.period(), tube.displacement()),
        (Kind::Spaceship, Some(32), Some((8, 0)))
    );
    let walled = report(&read(GLIDER, "B3/S23:P12,12"));
    assert_eq!(
        (walled.kind(), walled.period(), census(&walled)),
        (Kind::Settles, Some(1), vec![("xs4_33", 1)])
    );
}

#[test]
fn lifewikis_patterns_do_what_their_comments_say() {
    let Some(path) = outside::shared("lifewiki.tar.gz") else { return };
    let mut files = HashMap::new();
    let mut archive = tar::Archive::new(GzDecoder::new(std::fs::File::open(path).unwrap()));
    for entry in archive.entries().unwrap() {
        let (mut entry, mut bytes) = (entry.unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        files.insert(entry.path().unwrap().to_string_lossy().into_owned(), bytes);
    }
    let headline = |name: &str| {
        let document = Reader::new().read(&files[&format!("rle/{name}.rle")][..]).unwrap();
        report(&document).to_string().lines().next().unwrap().to_owned()
    };
    for (name, phrase) in [
        ("herschel", "Settles at generation 128,"),
        ("thunderbird", "Settles at generation 243,"),
        ("glidersbythedozen", "Settles at generation 184,"),
        ("switchengine", "Settles at generation 3911,"),
        ("bunnies9", "Settles at generation 17410,"),
        ("loafer", "speed c/7 orthogonal"),
        ("blinkerpuffer1", "linearly, with period 8."),
        ("backwardspacerake", "linearly, with period 20."),
        ("puffer1", "linearly, with period 128."),
        ("blocklayingswitchenginepredecessor", "linearly, with period 288."),
        ("slowpuffer1", "linearly, with period 744."),
        ("c2wickstretcher", "linearly, with period 6."),
        ("congalineswitchengineextender", "linearly, with period 364."),
        ("blinkership1", "linearly, with period 12."),
        ("max107", "quadratically"),
    ] {
        assert!(headline(name).contains(phrase), "{name}: {}", headline(name));
    }
}

#[test]
fn a_gun_and_its_eater_are_one_object_at_any_distance() {
    let near = life(include_str!("../faults/gun-and-eater.rle"));
    let code = "xp30_178czy4go8zy61zy4g8gcy0634y28su3xsswoozw33x1243cyb13";
    assert_eq!((near.lifespan(), census(&near)), (Some(35), vec![(code, 1)]));

    let far = report(&scene(&[("gosper-gun", 0, 0), ("eater", 94, 80), (BLOCK, -50, 0)]));
    let [(first, 1), (second, 1)] = census(&far)[..] else { panic!("{far}") };
    assert!(first.starts_with("xp30_") && second == "xs4_33", "{far}");
}

#[test]
fn the_text_numbers_generations_as_the_document_does() {
    let text = |name: &str, limits| {
        let mut universe = lidka::Universe::new(name.parse().unwrap(), &Options::new()).unwrap();
        universe.advance(36).unwrap();
        let report = report_within(&universe.document().unwrap(), limits);
        (report.lifespan(), report.to_string())
    };
    let (lifespan, settles) = text("r-pentomino", Limits::new());
    assert!(lifespan == Some(1067) && settles.starts_with("Settles at generation 1103,"));
    assert_eq!(text("diehard", Limits::new()), (Some(94), "Dies out at generation 130.".into()));
    assert!(text("acorn", Limits::new().max_generations(100)).1.contains("At generation 136 "));
}

#[test]
fn a_huge_pattern_that_keeps_growing_gets_an_answer_with_little_work() {
    for exponent in [40, 100] {
        let mut gun = lidka::Universe::new("gosper-gun".parse().unwrap(), &Options::new()).unwrap();
        gun.advance(Int::from(1) << exponent).unwrap();
        let (gun, mut control) = (gun.document().unwrap(), Control::new().allowance(1_000_000_000));
        let report = identify(&gun, &Limits::new(), &Options::new(), &mut control).unwrap();
        assert_eq!(report.kind(), Kind::Unknown);
    }
}

#[test]
fn naming_an_object_can_be_stopped() {
    // Watching one period takes next to no work, and encoding all its phases takes some.
    let shuttles: Vec<_> = (0..20).map(|row| ("queen-bee-shuttle", 0, 12 * row)).collect();
    let mut control = Control::new().allowance(3_000_000);
    let outcome = identify(&scene(&shuttles), &Limits::new(), &Options::new(), &mut control);
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Paused);
}

#[test]
fn a_cancel_is_seen_while_a_large_pattern_is_only_being_converted() {
    let cells = (0..10_000).map(|index| (index % 100 * 40, index / 100 * 40, 1));
    let pattern = Pattern::from_cells(cells).unwrap();
    let document = Document::new(pattern, Rule::default(), Topology::PLANE).unwrap();
    let (limits, options) =
        (Limits::new().max_generations(0), Options::new().engine(EngineKind::Tiles));
    let flag = CancelFlag::new();
    let run = || identify(&document, &limits, &options, &mut Control::new().cancel_flag(&flag));
    assert_eq!(run().unwrap().kind(), Kind::Unknown);
    flag.cancel();
    assert_eq!(run().unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn moving_a_pattern_to_the_origin_does_not_count_against_the_memory_limit() {
    let Some(path) = outside::golly("Patterns/HashLife/metapixel-galaxy.mc.gz") else { return };
    let document = Reader::new().read(&std::fs::read(path).unwrap()[..]).unwrap();
    let (limits, options) = (Limits::new().max_generations(0), Options::new().memory(400 << 10));
    let report = identify(&document, &limits, &options, &mut Control::new()).unwrap();
    assert_eq!(report.kind(), Kind::Unknown);
}

/// The report, from a quarter of a second's work.
fn quick_report(document: &Document) -> lidka::analysis::Identification {
    let mut control = Control::new().allowance(250_000_000);
    identify(document, &Limits::new(), &Options::new().threads(1), &mut control).unwrap()
}

#[test]
fn a_collision_beyond_the_limit_is_skipped_to() {
    let near = report(&scene(&[(GLIDER, 0, 0), (BLOCK, 10, 10)]));
    for distance in [2_500_000, 1 << 32] {
        let far = quick_report(&scene(&[(GLIDER, 0, 0), (BLOCK, distance, distance)]));
        let lifespan = near.lifespan().unwrap() + 4 * (distance as u64 - 10);
        assert_eq!((far.kind(), far.lifespan()), (Kind::Dies, Some(lifespan)));
    }
}

#[test]
fn a_glider_between_distant_reflectors_is_an_oscillator() {
    // The pentadecathlons of the period 60 shuttle, moved apart by 15 cells for each 120 more.
    let shuttle = |gaps: i64| {
        let (first, second) = ("2bo4bo$2ob4ob2o$2bo4bo!", 15 * gaps);
        scene(&[(first, 0, 0), ("o$b2o$2o!", 16, 3), (first, 25 + second, 4 + second)])
    };
    assert_eq!(report(&shuttle(0)).period(), Some(60));
    assert_eq!(quick_report(&shuttle(100_000)).period(), Some(60 + 120 * 100_000));
}

#[test]
fn ships_on_a_huge_grid_are_not_followed_round_it() {
    let with_block = "#CXRLE Pos=-50,0\nx = 53, y = 22\n51bo$52bo$50b3o18$2o$2o!";
    let lapping = quick_report(&read(with_block, "B3/S23:T1000000,1000000"));
    assert_eq!((lapping.kind(), lapping.period()), (Kind::Oscillator, Some(4_000_000)));
    let bottle = quick_report(&read(GLIDER, "B3/S23:K1000000*,1000000"));
    assert_eq!((bottle.kind(), bottle.period()), (Kind::Oscillator, Some(8_000_000)));

    let near = report(&read(GLIDER, "B3/S23:P20,20")).lifespan().unwrap();
    let far = quick_report(&read(GLIDER, "B3/S23:P20000020,20000020"));
    assert_eq!((far.lifespan(), census(&far)), (Some(near + 40_000_000), vec![("xs4_33", 1)]));
}

/// What `job` gives, and its counted work, which depends on the instruction set.
fn with_work<T>(job: impl FnOnce(&mut Control) -> T) -> (T, u64) {
    let mut work = 0;
    // An allowance keeps the clock out of the choice of engine.
    let outcome =
        job(&mut Control::new().allowance(u64::MAX).on_progress(|progress| work = progress.work()));
    (outcome, work)
}

#[test]
fn a_large_soup_takes_only_some_times_the_work_of_running_it() {
    for side in [600, 1200] {
        let mut random = fastrand::Rng::with_seed(3);
        let states: Vec<u8> = (0..side * side).map(|_| random.u8(..2)).collect();
        let soup = Pattern::from_bytes(&states, side as _, side as _).unwrap();
        let document = Document::new(soup, Rule::default(), Topology::PLANE).unwrap();
        let options = Options::new().threads(1);
        let ((), running) = with_work(|control| {
            let mut universe = lidka::Universe::new(document.clone(), &options).unwrap();
            universe.advance_to(1_000_000_000, control).unwrap();
        });
        let (found, identifying) =
            with_work(|control| identify(&document, &Limits::new(), &options, control).unwrap());
        assert!(identifying < 8 * running, "{identifying} beside {running}, for a side of {side}");

        // From the lifespan on it is the objects of the census, and just before that it is not.
        let mut universe = lidka::Universe::new(document, &Options::new()).unwrap();
        universe.advance(found.lifespan().unwrap() - 1).unwrap();
        assert_eq!(report(&universe.document().unwrap()).lifespan(), Some(1));
        universe.advance(1).unwrap();
        assert_eq!(found.final_population(), Some(&universe.population()));
        let settled = report(&universe.document().unwrap());
        assert_eq!((settled.lifespan(), census(&settled)), (Some(0), census(&found)));
    }
}
