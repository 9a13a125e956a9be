//! Verdicts on random patterns, checked with the reference stepper.

use crate::{cells, census, normalised, read, report, report_within, soup};
use fastrand::Rng;
use lidka::analysis::{Identification, Kind, Limits};
use lidka::{Document, Edges, Rule, Topology};
use lidka_reference::{self as reference, Cells, step_board, step_grid, step_plane};
use std::collections::{HashMap, HashSet};

fn period_of(code: &str) -> u64 {
    if code.starts_with("xs") { 1 } else { code[2..code.find('_').unwrap()].parse().unwrap() }
}

/// The populations of `count` generations, added up.
fn cell_generations(cells: &Cells, rule: &reference::Rule, first: u64, count: u64) -> u64 {
    let mut cells = cells.clone();
    let step = |generation| {
        cells = step_plane(&cells, rule, generation, 1);
        cells.len() as u64
    };
    (first..first + count).map(step).sum()
}

fn check(document: &Document, name: &str, report: &Identification) {
    let (rule, start) = (reference::Rule::parse(name), cells(document.pattern()));
    let first = u64::try_from(document.generation()).unwrap();
    let context = format!("{name} from generation {first}, {start:?}: {report}");
    let after = |time| step_plane(&start, &rule, first, time);
    if let Some(shift) = report.displacement() {
        let ((before, from), (now, to)) =
            (normalised(&start), normalised(&after(report.period().unwrap())));
        assert_eq!((now, (to.0 - from.0, to.1 - from.1)), (before, shift), "{context}");
        let code = report.apgcode().unwrap();
        assert_eq!(crate::report(&read(code, name)).apgcode(), Some(code), "{context}");
    }
    let Some(lifespan) = report.lifespan().filter(|&lifespan| lifespan > 0) else { return };
    let last_unsettled = after(lifespan - 1);
    let end = step_plane(&last_unsettled, &rule, first + lifespan - 1, 1);
    assert_eq!(report.final_population(), Some(&end.len().into()), "{context}");
    assert!(
        !last_unsettled.is_empty() && end.is_empty() == (report.kind() == Kind::Dies),
        "{context}"
    );

    // Over a common period, now and much later, the cells are as many as those of the census.
    let census = census(report);
    let period = (1..).find(|n| census.iter().all(|(code, _)| n % period_of(code) == 0)).unwrap();
    let of_object = |code| cell_generations(&cells(read(code, name).pattern()), &rule, 0, period);
    let expected: u64 = census.iter().map(|&(code, count)| count * of_object(code)).sum();
    for wait in [0, 101] {
        let later = step_plane(&end, &rule, first + lifespan, wait);
        assert_eq!(
            cell_generations(&later, &rule, first + lifespan + wait, period),
            expected,
            "{context}"
        );
    }
    if !end.is_empty() && census.iter().all(|(code, _)| !code.starts_with("xq")) {
        assert_eq!(step_plane(&end, &rule, first + lifespan, period), end, "{context}");
        assert_ne!(
            step_plane(&last_unsettled, &rule, first + lifespan - 1, period),
            last_unsettled,
            "{context}"
        );
    }
}

#[test]
fn verdicts_on_the_plane_hold() {
    let mut rng = Rng::with_seed(5);
    for name in [
        "B3/S23",
        "B36/S125",
        "B3678/S34678",
        "B2-a/S12",
        "B2/S34H",
        "B3/S2-i34q",
        "345/2/4",
        "23/3/3",
        "B0123478/S01234678",
        "B017/S1",
        "B026/S1",
        "R2,C0,M1,S6..9,B7..8,NM",
    ] {
        let mut kinds = HashSet::new();
        for round in 0..24 {
            let side = 2 + round % 5;
            let mut document =
                Document::new(soup(&mut rng, side, side), name.parse().unwrap(), Topology::PLANE)
                    .unwrap();
            document.set_generation(round % 2);
            let report =
                report_within(&document, Limits::new().max_generations(200).max_population(300));
            check(&document, name, &report);
            kinds.insert(report.kind());
        }
        assert!(kinds.len() > 1, "{name} gave only {kinds:?}");
    }
}

/// The time at which a series first repeats a state for good, and its period.
fn cycle<T: Clone + Eq + std::hash::Hash>(mut state: T, step: impl Fn(&T, u64) -> T) -> (u64, u64) {
    let mut seen = HashMap::new();
    for time in 0.. {
        if let Some(start) = seen.insert(state.clone(), time) {
            return (start, time - start);
        }
        state = step(&state, time);
    }
    unreachable!()
}

fn reported_cycle(report: &Identification) -> (u64, u64) {
    (report.lifespan().unwrap_or(0), report.period().unwrap_or(1))
}

#[test]
fn bounded_grids_give_the_start_and_length_of_their_cycle() {
    let mut rng = Rng::with_seed(6);
    for name in ["B3/S23", "B36/S23", "345/2/4", "B03/S23"] {
        let (rule, plain): (Rule, _) = (name.parse().unwrap(), reference::Rule::parse(name));
        for edges in [Edges::Dead, Edges::Wrap].repeat(6) {
            let pattern = soup(&mut rng, 5, 4);
            let bytes: Vec<u8> = (0..20).map(|index| pattern.get(index % 5, index / 5)).collect();
            let expected =
                cycle(bytes, |bytes, _| step_board(bytes, 5, 4, &plain, edges == Edges::Wrap, 1));
            let document =
                Document::new(pattern, rule.clone(), Topology::board(5, 4, edges)).unwrap();
            assert_eq!(reported_cycle(&report(&document)), expected, "{name} {edges}");
        }
        for grid in [":T6,5", ":P7,6", ":K6*,4", ":C5,4", ":S5"] {
            let (_, topology) = Rule::parse_with_grid(&format!("{name}{grid}"), &[]).unwrap();
            let document = Document::new(
                soup(&mut rng, 4, 4).translate(-2, -2).unwrap(),
                rule.clone(),
                topology,
            )
            .unwrap();
            let blinks = name.starts_with("B0");
            let expected = cycle((cells(document.pattern()), false), |(cells, _), time| {
                let next = step_grid(cells, &plain, grid, time, 1);
                let is_odd = blinks && time % 2 == 0 && !next.is_empty();
                (next, is_odd)
            });
            assert_eq!(reported_cycle(&report(&document)), expected, "{name}{grid}");
        }
    }
}
