use super::strips::Strips;
use super::*;
use crate::ash::stepper::ListStepper;
use crate::engine::fixtures::skew_table;
use fastrand::Rng;
use lidka_reference::random::hrot;
use lidka_reference::{Cells, step_plane};
use std::collections::BTreeSet;

/// Small random patches that may be near enough to meet, and a low one that needs several windows.
fn patches(random: &mut Rng, states: u16) -> Cells {
    let sizes = [[random.i64(3..14), random.i64(3..14)], [9, 7], [random.i64(45..130), 3]];
    let mut cells = Cells::new();
    for [width, height] in sizes {
        let (left, top) = (random.i64(0..70), random.i64(0..90));
        for index in 0..width * height {
            let state = if random.bool() { 1 } else { random.u16(1..states) as u8 };
            cells.extend(
                random.bool().then_some(((left + index % width, top + index / width), state)),
            );
        }
    }
    cells
}

fn loaded(rule: &Rule, set: &str, soup: &Cells) -> (BoundedRun, Catalogue) {
    let options = Options::new().instruction_set(set).unwrap();
    let mut run = BoundedRun::new(rule, Limits::for_soups(), &options).unwrap().unwrap();
    assert!(run.load(&Vec::from_iter(soup.iter().map(|(&(x, y), &state)| LiveCell {
        x,
        y,
        state
    }))));
    (run, Catalogue::new(ListStepper::new(rule, options.simd())))
}

fn as_map(cells: Vec<LiveCell>) -> Cells {
    cells.into_iter().map(|cell| ((cell.x, cell.y), cell.state)).collect()
}

/// Every instruction set must take the same steps, and have the reference's cells after each. Gives
/// the number of escaped ships after each step.
fn assert_agrees(
    rule: &Rule,
    reference: &lidka_reference::Rule,
    soup: &Cells,
    generations: u64,
) -> Vec<usize> {
    let courses = crate::instruction_sets().into_iter().map(|set| {
        let (mut run, mut catalogue) = loaded(rule, set, soup);
        let mut course = vec![(0, as_map(run.plane.all_cells()), 0)];
        while run.plane.time < generations {
            let most = generations - run.plane.time;
            run.advance(most, &mut catalogue, &mut Control::new()).unwrap().unwrap();
            let plane = &run.plane;
            course.push((plane.time, as_map(plane.all_cells()), plane.escaped.ships.len()));
        }
        course
    });
    let courses = Vec::from_iter(courses);
    assert!(courses.iter().all(|course| *course == courses[0]), "{rule}");
    for ((start, before, _), (end, after, _)) in courses[0].iter().zip(&courses[0][1..]) {
        assert!(step_plane(before, reference, *start, end - start) == *after, "{rule} at {end}");
    }
    courses[0].iter().map(|&(_, _, ships)| ships).collect()
}

#[test]
fn steps_on_bit_planes_agree_with_the_reference() {
    let mut random = Rng::with_seed(19);
    for (rules, generations) in [
        ("B3/S23 B3/S23 B3/S23 B36/S23 B3/S2-i34q B2/S34H B2-a/S12 23/3/3 B0123/S12", 140),
        // These spread at the speed of light, or have many planes.
        ("B2/S B1/S1 B2/S013V B03/S23 /2/3 3458/37/9 23/3/256 B2-a/S12Super", 20),
    ] {
        for text in rules.split_whitespace() {
            let rule: Rule = text.parse().unwrap();
            let soup = patches(&mut random, rule.states());
            assert_agrees(&rule, &lidka_reference::Rule::parse(text), &soup, generations);
        }
    }
}

#[test]
fn steps_on_bytes_agree_with_the_reference() {
    let mut random = Rng::with_seed(20);
    for (range, shape, has_b0) in
        [(2, "M", true), (2, "W", false), (3, "H", false), (8, "+", false)]
    {
        let text = hrot(&mut random, range, shape, has_b0);
        let rule: Rule = text.parse().unwrap();
        let soup = patches(&mut random, rule.states());
        assert_agrees(&rule, &lidka_reference::Rule::parse(&text), &soup, 4);
    }
    let (table, reference) = skew_table();
    assert_agrees(&table, &reference, &patches(&mut random, 2), 20);
}

#[test]
fn a_ship_that_has_escaped_is_put_back_before_another_hits_it() {
    let (life, reference) = (Rule::default(), lidka_reference::Rule::parse("B3/S23"));
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| (x + 30, y - 28));
    let lightweight = [(0, 0), (3, 0), (4, 1), (0, 2), (4, 2), (1, 3), (2, 3), (3, 3), (4, 3)];
    let blocks = [-40, 50].into_iter().flat_map(|y| [(-9, y), (-8, y), (-9, y + 1), (-8, y + 1)]);
    let soup = glider.into_iter().chain(lightweight).chain(blocks).map(|at| (at, 1)).collect();
    let ships = assert_agrees(&life, &reference, &soup, 200);
    assert!(ships.windows(2).any(|counts| counts == [1, 0]), "{ships:?}");
}

/// A cell that is left out of it would be left out of the shape that is looked up.
#[test]
fn an_envelope_has_the_cells_of_every_generation_with_the_first() {
    let mut random = Rng::with_seed(21);
    for text in ["B3/S23", "23/3/3", "R2,C0,M1,S7..10,B8..9,NM"] {
        let (rule, reference) = (text.parse().unwrap(), lidka_reference::Rule::parse(text));
        let soup = patches(&mut random, 2);
        for set in crate::instruction_sets() {
            let BoundedRun { mut plane, _lease: mut lease, .. } = loaded(&rule, set, &soup).0;
            let mut envelope = Strips::new(Encoding::digits(2), &mut lease).unwrap();
            let mut cells = as_map(plane.all_cells());
            let mut expected = BTreeSet::from_iter(cells.keys().copied());
            plane.step(8, Some(&mut envelope), &mut Control::new()).unwrap();
            for time in 0..plane.time {
                cells = step_plane(&cells, &reference, time, 1);
                expected.extend(cells.keys());
            }
            assert!(as_map(envelope.cells(plane.last_reach)).keys().eq(&expected), "{text} {set}");
        }
    }
}
