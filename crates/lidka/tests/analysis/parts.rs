//! `objects` and `find`, against the census and a plain search.

use crate::{ORIENTATIONS, advanced, cells, census, corner, document_of, moved, read, report};
use crate::{report_within, scene, soup, turnings};
use fastrand::Rng;
use lidka::analysis::{Kind, Limits, Matches, Object, Objects, find, objects};
use lidka::{Control, Document, ErrorKind, Int, Options, Rect, Topology};
use lidka_reference::{self as reference, Cells, step_plane};
use std::collections::{BTreeMap, BTreeSet};

fn listed(document: &Document) -> Objects {
    objects(document, &Options::new(), &mut Control::new()).unwrap()
}

fn found(part: &Document, document: &Document) -> Matches {
    find(part, document, &Options::new(), &mut Control::new()).unwrap()
}

fn small(number: &Int) -> i64 {
    number.try_into().unwrap()
}

#[test]
fn the_objects_of_settled_soups_are_their_census() {
    let mut rng = Rng::with_seed(11);
    let limits = Limits::new().max_generations(3000).max_population(1500);
    for rule in ["B3/S23", "B36/S125", "B2-a/S12", "B2/S34H", "23/3/3", "B026/S1"] {
        let mut count = 0;
        for _ in 0..25 {
            let document =
                Document::new(soup(&mut rng, 7, 7), rule.parse().unwrap(), Topology::PLANE)
                    .unwrap();
            let fate = report_within(&document, limits);
            if fate.kind() != Kind::Settles {
                continue;
            }
            let ash = advanced(&document, fate.lifespan().unwrap() + rng.u64(2000..2100));
            let (mut counts, mut covered) = (BTreeMap::new(), Cells::new());
            for object in listed(&ash).iter() {
                *counts.entry(object.apgcode().unwrap().to_owned()).or_insert(0) += 1;
                let inside = ash.pattern().crop(object.bounds()).unwrap();
                assert_eq!(inside.bounds().as_ref(), Some(object.bounds()));
                covered.extend(cells(&inside));
                count += 1;
            }
            let expected = census(&fate).into_iter().map(|(code, count)| (code.to_owned(), count));
            assert_eq!(counts, expected.collect(), "{rule}, {:?}", cells(document.pattern()));
            assert_eq!(covered, cells(ash.pattern()));
        }
        assert!(count > 5, "{rule} left only {count} objects");
    }
}

#[test]
fn a_ship_keeps_its_lane_at_any_distance() {
    let lanes = |generations: Int| {
        let all = listed(&advanced(&read("acorn", "B3/S23"), generations));
        let ships = all.iter().filter_map(|it| Some((it.displacement()?, it.lane()?.clone())));
        ships.collect::<BTreeSet<_>>()
    };
    let near = lanes(6001.into());
    assert_eq!(near.len(), 13);
    assert_eq!(lanes(1_000_000_000_002_u64.into()), near);
    assert_eq!(lanes(Int::from(1) << 200), near);

    let rule = reference::Rule::parse("B3/S23");
    for ship in ["glider", "lwss"].map(|name| turnings(&cells(read(name, "B3/S23").pattern()))) {
        for ship in ship.map(|ship| moved(&ship, 17, -40)) {
            let [object] = &listed(&document_of(&ship, "B3/S23"))[..] else { panic!("{ship:?}") };
            let lane = |(x, y): (i64, i64)| match object.displacement().unwrap() {
                (_, 0) => y,
                (0, _) => x,
                (dx, dy) => x - dx * dy * y,
            };
            let all = (0..4).flat_map(|time| step_plane(&ship, &rule, 0, time).into_keys());
            assert_eq!(object.lane().map(small), all.map(lane).min());
        }
    }
}

#[test]
fn an_object_of_several_pieces_is_one_in_every_phase() {
    for (name, period) in [("pentadecathlon", 15), ("queen-bee-shuttle", 30), ("hwss", 4)] {
        let (first, expected) = (read(name, "B3/S23"), report(&read(name, "B3/S23")));
        for time in 0..period {
            let all = listed(&advanced(&first, time));
            let codes: Vec<_> = all.iter().map(Object::apgcode).collect();
            assert_eq!(codes, [expected.apgcode()], "{name} at {time}");
        }
    }
}

#[test]
fn a_part_that_does_not_repeat_has_only_its_place() {
    let all = listed(&scene(&[("r-pentomino", 0, 0), ("glider", 40, 2), ("block", -9, 7)]));
    assert_eq!(
        all.to_json(),
        r#"{"objects":[{"apgcode":null,"name":null,"x":0,"y":0,"width":3,"height":3,"period":null,"dx":null,"dy":null},{"apgcode":"xq4_153","name":"glider","x":40,"y":2,"width":3,"height":3,"period":4,"dx":1,"dy":1,"lane":36},{"apgcode":"xs4_33","name":"block","x":-9,"y":7,"width":2,"height":2,"period":1,"dx":0,"dy":0}]}"#
    );
}

#[test]
fn a_glider_is_whole_across_the_edges_of_a_torus() {
    let (glider, torus) = (read("glider", "B3/S23"), read("glider", "B3/S23:T9,8"));
    for time in 0..288 {
        let later = advanced(&torus, time);
        let (all, matches) = (listed(&later), found(&glider, &later));
        let ([object], [place]) = (&all[..], &matches[..]) else { panic!("{all}\n{matches}") };
        assert_eq!(*object.bounds(), Rect::new(place.x(), place.y(), 3, 3), "at {time}");
        assert!((-4..5).contains(&small(&place.x())) && (-4..4).contains(&small(&place.y())));
    }
}

#[test]
fn objects_within_a_twisted_grid_are_where_find_sees_them() {
    let (mut rng, blinker, mut count) = (Rng::with_seed(15), read("blinker", "B3/S23"), 0);
    for grid in ["C20,20", "S20", "K20*,20", "T20+3,20"].repeat(15) {
        let start = moved(&cells(&soup(&mut rng, 16, 16)), -8, -8);
        let ash = advanced(&document_of(&start, &format!("B3/S23:{grid}")), 600);
        let (all, matches) = (listed(&ash), found(&blinker, &ash));
        for object in all.iter() {
            let (at, inner) = (object.bounds(), Rect::new(-9, -9, 18, 18));
            assert!(at.intersection(&Rect::new(-10, -10, 20, 20)).is_some(), "{grid}: {all}");
            if object.name() == Some("blinker") && inner.intersection(at).as_ref() == Some(at) {
                assert!(matches.iter().any(|it| (&it.x(), &it.y()) == (at.x(), at.y())), "{all}");
                count += 1;
            }
        }
    }
    assert!(count > 10, "only {count} blinkers");
}

#[test]
fn what_is_too_large_is_refused() {
    let kind = |document: &Document, options: Options| {
        objects(document, &options, &mut Control::new()).unwrap_err().kind()
    };
    let gun = read("gosper-gun", "B3/S23");
    assert_eq!(kind(&advanced(&gun, 1_u64 << 40), Options::new()), ErrorKind::Limit);
    let stream = advanced(&gun, 1_000_000);
    assert_eq!(kind(&stream, Options::new().memory(100_000)), ErrorKind::Memory);
    let glider = read("glider", "B3/S23");
    let search = find(&glider, &stream, &Options::new().memory(100_000), &mut Control::new());
    assert_eq!(search.unwrap_err().kind(), ErrorKind::Memory);
    assert_eq!(
        found(&glider, &stream).len(),
        listed(&stream).iter().flat_map(Object::lane).count()
    );
}

/// The places at which `shape` stands with dead cells around it.
fn plain_search(shape: &Cells, cells: &Cells) -> Vec<Cells> {
    let &(first_x, first_y) = shape.keys().next().unwrap();
    let fits = |placed: &Cells| {
        let around = |&(x, y): &(i64, i64)| (0..9).map(move |i| (x + i % 3 - 1, y + i / 3 - 1));
        placed.keys().flat_map(around).all(|at| placed.get(&at) == cells.get(&at))
    };
    cells.keys().map(|&(x, y)| moved(shape, x - first_x, y - first_y)).filter(fits).collect()
}

#[test]
fn find_agrees_with_a_plain_search() {
    let mut rng = Rng::with_seed(12);
    for (rule, parts) in [
        ("B3/S23", &[("glider", 4), ("block", 1), ("blinker", 2), ("o!", 1), ("2o$o!", 1)][..]),
        ("B36/S23", &[("beehive", 1), ("2o!", 1), ("obo!", 1)]),
        ("/2/3", &[("2A$2B!", 1)]),
    ] {
        let (plain, mut counts) = (reference::Rule::parse(rule), vec![0; parts.len()]);
        for round in 0..12 {
            let start = cells(&soup(&mut rng, 40, 40));
            let (dx, dy) = (rng.i64(-999..999), rng.i64(-999..999));
            let all = moved(&step_plane(&start, &plain, 0, 10 + 5 * round), dx, dy);
            for (&(text, period), count) in parts.iter().zip(&mut counts) {
                let part = read(text, rule);
                let shapes: Vec<_> = (0..period)
                    .map(|phase| turnings(&step_plane(&cells(part.pattern()), &plain, 0, phase)))
                    .collect();
                let expected: BTreeSet<_> =
                    shapes.iter().flatten().flat_map(|shape| plain_search(shape, &all)).collect();
                let matches = found(&part, &document_of(&all, rule));
                let places = matches.iter().map(|place| {
                    let turn = ORIENTATIONS.iter().position(|it| it.0 == place.orientation());
                    let shape = &shapes[place.phase() as usize][turn.unwrap()];
                    let (left, top) = corner(shape);
                    moved(shape, small(&place.x()) - left, small(&place.y()) - top)
                });
                assert_eq!(places.collect::<BTreeSet<_>>(), expected, "{text} in {rule}");
                assert_eq!(matches.len(), expected.len());
                assert!(matches.iter().map(|place| (place.y(), place.x())).is_sorted());
                *count += matches.len();
            }
        }
        assert!(!counts.contains(&0), "{rule}: {counts:?}");
    }
}

#[test]
fn find_reaches_across_any_distance_and_ignores_marks() {
    let glider = read("glider", "B3/S23");
    let far = advanced(&read("acorn", "B3/S23"), Int::from(1) << 200);
    let all = listed(&far);
    let ships = all.iter().filter(|it| it.lane().is_some()).map(Object::bounds);
    let corners: Vec<_> = ships.map(|at| (at.x().clone(), at.y().clone())).collect();
    let places: Vec<_> = found(&glider, &far).iter().map(|it| (it.x(), it.y())).collect();
    assert!(places == corners && places.len() == 13);
    assert_eq!(found(&glider, &advanced(&read("r-pentomino", "LifeHistory"), 1103)).len(), 6);
}

#[test]
fn a_part_is_found_at_either_phase_of_a_blinking_background() {
    let first = read("3o$3o!", "B017/S1");
    for time in [0, 1, 40, 41] {
        let part = advanced(&first, time);
        let itself = found(&part, &part);
        assert_eq!((itself.len(), itself[0].phase()), (1, 0), "at {time}");
        assert_eq!(found(&part, &advanced(&part, 1))[0].phase(), 1, "at {time}");
    }
}
