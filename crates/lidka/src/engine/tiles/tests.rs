//! The engine against the reference stepper, at absolute positions.

use super::{Field, Tiles};
use crate::budget::Budget;
use crate::engine::fixtures::{GLIDER, R_PENTOMINO, pattern, wire_world};
use crate::engine::{Engine, Setup};
use crate::kernel::Plan;
use crate::pattern::Raster;
use crate::simd::InstructionSet;
use crate::{CancelFlag, Control, ErrorKind, Int, Pattern, Rect, Rule};
use fastrand::Rng;
use lidka_reference::{Cells, step_plane};

const LIFE: &str = "B3/S23";
const BIT_RULES: [&str; 15] = [
    LIFE,
    "B36/S23",
    "B3678/S34678",
    "B2/S34H",
    "B13/S012V",
    "B03/S23",
    "B0123478/S01234678",
    "B2n3/S23-q",
    "B2-a/S12",
    "B2cek3ajnr4cekqt5ainy6ek7e/S1c2ain3ceky4aijwz5cejq6cin7c8",
    "B02ce3-a4i/S1e25-k",
    "12-a/2ci3/4",
    "23/3/3",
    "345/2/4",
    "12345/45678/200",
];
const RANGE_RULES: [&str; 3] =
    ["R2,C0,M1,S6..11,B7..9,NM", "R3,C5,M0,S5..12,B6..9,NN", "R5,C0,M1,S34..58,B34..45,NM"];

pub(super) const LWSS: [(i64, i64); 9] =
    [(0, 0), (3, 0), (4, 1), (0, 2), (4, 2), (1, 3), (2, 3), (3, 3), (4, 3)];

pub(super) fn setup_for(rule: &str, simd: InstructionSet) -> Setup {
    let rule: Rule = rule.parse().unwrap();
    let plan = Plan::new(&rule, &crate::Topology::PLANE, simd);
    Setup { plan, states: rule.states(), simd, threads: 1, budget: Budget::new(1 << 30) }
}

pub(super) fn setup(rule: &str) -> Setup {
    setup_for(rule, InstructionSet::best())
}

pub(super) fn reference(rule: &str) -> lidka_reference::Rule {
    if rule == "WireWorld" { wire_world() } else { lidka_reference::Rule::parse(rule) }
}

/// Half of the cells are in state 1, and some in others.
pub(super) fn soup(random: &mut Rng, side: i64, states: u16) -> Cells {
    let (left, top) = (random.i64(-40..40), random.i64(-40..40));
    let cells = (0..side * side).map(|cell| {
        let state = if random.u8(..8) == 0 { random.u16(..states) as u8 } else { random.u8(..2) };
        ((left + cell % side, top + cell / side), state)
    });
    cells.filter(|cell| cell.1 != 0).collect()
}

pub(super) fn placed(shape: &[(i64, i64)], (x, y): (i64, i64), (east, south): (i64, i64)) -> Cells {
    shape.iter().map(|cell| ((x + cell.0 * east, y + cell.1 * south), 1)).collect()
}

pub(super) fn load(cells: &Cells, setup: &Setup) -> Tiles {
    Tiles::new(&pattern(cells), &Int::ZERO, setup).unwrap()
}

fn cells_of(pattern: &Pattern) -> Cells {
    pattern.cells().unwrap().into_iter().map(|(x, y, state)| ((x, y), state)).collect()
}

pub(super) fn advance(tiles: &mut Tiles, generations: impl Into<Int>) {
    let generation = tiles.generation() + generations.into();
    tiles.advance_to(&generation, &mut Control::new()).unwrap();
    assert_eq!(tiles.generation(), generation);
}

/// Reads the cells without drawing on the engine's budget.
pub(super) fn snapshot(tiles: &mut Tiles) -> Cells {
    tiles.budget = Budget::new(1 << 30);
    cells_of(&tiles.copy(None).unwrap())
}

#[track_caller]
pub(super) fn assert_holds(tiles: &mut Tiles, expected: &Cells, what: &str) {
    assert!(snapshot(tiles) == *expected, "{what} at generation {}", tiles.generation());
    assert_eq!(tiles.population(), Int::from(expected.len()), "{what}");
    assert_eq!(tiles.bounds(), pattern(expected).bounds(), "{what}");
}

fn advance_field(field: &mut Field, generations: u64) {
    field.run_to(field.generation + generations, u64::MAX).unwrap();
}

/// Steps a bare field, which removes no ships and is itself checked against the reference.
pub(super) fn stepped_plainly(cells: &Cells, setup: &Setup, generations: u64) -> Cells {
    let mut tiles = load(cells, setup);
    tiles.streams.put_all_back(&mut tiles.field).unwrap();
    advance_field(&mut tiles.field, generations);
    snapshot(&mut tiles)
}

#[test]
fn every_family_agrees_on_every_instruction_set_in_steps_of_any_size() {
    let mut random = Rng::with_seed(1);
    for rule in BIT_RULES.into_iter().chain(RANGE_RULES).chain([
        "WireWorld",
        "LifeHistory",
        "B2/S34HSuper",
        "B36/S23Investigator",
    ]) {
        let first_generation = random.u64(..2);
        let mut expected = soup(&mut random, 34, setup(rule).states);
        let start = |simd| {
            Tiles::new(&pattern(&expected), &first_generation.into(), &setup_for(rule, simd))
        };
        let mut engines: Vec<_> =
            InstructionSet::all().into_iter().map(|simd| start(simd).unwrap()).collect();
        let mut generation = first_generation;
        let counts: &[u64] =
            if rule.starts_with('R') { &[0, 1, 4, 2] } else { &[0, 8, 1, 1, 13, 3, 3, 2, 6] };
        for &count in counts {
            expected = step_plane(&expected, &reference(rule), generation, count);
            generation += count;
            for tiles in &mut engines {
                advance(tiles, count);
                assert_holds(tiles, &expected, rule);
            }
        }
    }
}

#[test]
fn bitmaps_load_as_blocks_do() {
    let mut random = Rng::with_seed(8);
    for rule in [LIFE, "345/2/4", "12345/45678/200", "WireWorld"] {
        for (width, height) in [(1, 1), (24, 24), (25, 49), (63, 23), (64, 1), (193, 30)] {
            let setup = setup(rule);
            let states: Vec<_> =
                (0..width * height).map(|_| random.u16(..setup.states) as u8).collect();
            let board = Pattern::from_bytes(&states, width, height).unwrap();
            let mut tiles = Tiles::new(&board, &Int::ZERO, &setup).unwrap();
            assert_holds(&mut tiles, &cells_of(&board), rule);
            advance(&mut tiles, 9);
            assert_holds(&mut tiles, &stepped_plainly(&cells_of(&board), &setup, 9), rule);
        }
    }
}

#[test]
fn a_field_too_large_for_the_cache_is_stepped_in_order() {
    let board =
        crate::Soup::new(1600, 1600).density(0.4).seed(1).pattern(&crate::Options::new()).unwrap();
    let corner = Rect::new(1560, 1560, 60, 60);
    let near = cells_of(&board.crop(&corner.grown(&Int::from(13))).unwrap());
    let expected = pattern(&step_plane(&near, &reference(LIFE), 0, 13)).crop(&corner).unwrap();
    let copies = [1, 2].map(|threads| {
        let mut tiles = Tiles::new(&board, &Int::ZERO, &Setup { threads, ..setup(LIFE) }).unwrap();
        tiles.threads.least_work = (1, 1);
        advance(&mut tiles, 13);
        assert_eq!(tiles.copy(Some(&corner)).unwrap(), expected);
        tiles.copy(None).unwrap()
    });
    assert_eq!(copies[0], copies[1]);
}

#[test]
fn ships_cross_every_edge_and_corner_of_a_tile() {
    let mut cells = Cells::new();
    for (lane, way) in (0..96).zip([(1, 1), (1, -1), (-1, 1), (-1, -1)].into_iter().cycle()) {
        cells.append(&mut placed(&GLIDER, (lane / 4 * 241, lane % 4 * 240), way));
    }
    for simd in InstructionSet::all() {
        let mut tiles = load(&cells, &setup_for(LIFE, simd));
        advance_field(&mut tiles.field, 200);
        let way = |y: i64| [(1, 1), (1, -1), (-1, 1), (-1, -1)][((y + 10) / 240) as usize];
        let moved = cells.keys().map(|&(x, y)| ((x + 50 * way(y).0, y + 50 * way(y).1), 1));
        assert_holds(&mut tiles, &moved.collect(), "gliders");
    }
}

#[test]
fn a_large_range_reaches_across_its_tiles() {
    let rule = "R17,C0,M1,S2..9,B3..3,NM";
    let cells = [(0, 0), (30, 5), (9, 28), (130, 131), (120, 120), (111, 140)];
    let cells = placed(&cells, (0, 0), (1, 1));
    let mut tiles = load(&cells, &setup(rule));
    advance(&mut tiles, 2);
    assert_holds(&mut tiles, &step_plane(&cells, &reference(rule), 0, 2), rule);
}

#[test]
fn a_soup_falls_asleep_as_the_reference_settles() {
    let cells = soup(&mut Rng::with_seed(2), 20, 2);
    let mut tiles = load(&cells, &setup(LIFE));
    advance(&mut tiles, 601);
    assert_holds(&mut tiles, &step_plane(&cells, &reference(LIFE), 0, 601), "soup");
}

#[test]
fn empty_tiles_are_used_again() {
    let mut tiles = load(&placed(&GLIDER, (0, 0), (1, 1)), &setup(LIFE));
    advance_field(&mut tiles.field, 100_000);
    assert!(tiles.field.graph.capacity() < 400);
    assert_holds(&mut tiles, &placed(&GLIDER, (25_000, 25_000), (1, 1)), "glider");
}

#[test]
fn sleeping_tiles_and_escaped_ships_skip_to_any_generation() {
    let cells = placed(&R_PENTOMINO, (0, 0), (1, 1));
    let mut tiles = load(&cells, &setup(LIFE));
    advance(&mut tiles, 1_000_003);
    let near = snapshot(&mut tiles);
    assert_eq!((near.len(), tiles.escaped.removed.len()), (116, 6));
    assert!(near == stepped_plainly(&cells, &setup(LIFE), 1_000_003));

    advance(&mut tiles, Int::power_of_two(200));
    let far = tiles.copy(None).unwrap();
    assert_eq!(far.population(), Int::from(116));
    assert_eq!(tiles.bounds(), far.bounds());
    for &(x, y) in near.keys() {
        let flown = |at: i64| Int::power_of_two(198) * (at / 100_000).signum() + at;
        assert_eq!(far.get(flown(x), flown(y)), 1);
    }
    let error = tiles.paste(&Rect::new(0, 0, 1, 1), &Pattern::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn an_edit_finds_ships_after_a_skip() {
    let mut tiles = load(&placed(&GLIDER, (0, 0), (1, 1)), &setup(LIFE));
    advance(&mut tiles, 4_000_000_000_u64);
    let corner = 1_000_000_000;
    let block = placed(&[(0, 0), (0, 1), (1, 0), (1, 1)], (corner + 300, corner + 301), (1, 1));
    tiles.paste(&Rect::new(corner + 100, corner + 100, 900, 900), &pattern(&block)).unwrap();
    advance(&mut tiles, 2000);
    let mut cells = placed(&GLIDER, (corner, corner), (1, 1));
    cells.extend(block);
    assert_holds(&mut tiles, &stepped_plainly(&cells, &setup(LIFE), 2000), "collision");
}

#[test]
fn removing_ships_changes_nothing_when_they_meet_or_are_overtaken() {
    let mut random = Rng::with_seed(3);
    let mut most_removed = 0;
    for round in 0..150 {
        let setup = setup([LIFE, LIFE, "B36/S23", "B2n3/S23-q", "B38/S238"][round % 5]);
        let mut cells = soup(&mut random, 12, 2);
        for _ in 0..random.usize(..30) {
            let mut sign = || if random.bool() { 1 } else { -1 };
            let way = (sign(), sign());
            // Few lanes make for many collisions.
            let corner = (random.i64(-5..6) * 90 + random.i64(0..6), random.i64(-5..6) * 90);
            cells.append(&mut placed(if random.bool() { &GLIDER } else { &LWSS }, corner, way));
        }
        let mut tiles = load(&cells, &setup);
        // Streams would take most of the ships before they count as escaped.
        if round % 3 != 0 {
            tiles.streams.turn_off(&mut tiles.field);
        }
        for _ in 0..4 {
            advance(&mut tiles, random.u64(..2500));
            most_removed = most_removed.max(tiles.escaped.removed.len());
        }
        let expected = stepped_plainly(&cells, &setup, tiles.field.generation);
        assert_holds(&mut tiles, &expected, &format!("round {round}"));
    }
    assert!(most_removed > 15);
}

#[test]
fn a_removed_ship_comes_back_when_the_core_catches_up() {
    // Under this rule a domino grows at the speed of light, and a photon is a ship.
    let (rule, photon) = ("/2/3", [((0, 0), 2), ((0, 1), 2), ((1, 0), 1), ((1, 1), 1)]);
    let mut cells = Cells::from(photon.map(|((x, y), state)| ((x + 400, y), state)));
    cells.append(&mut placed(&[(0, 0), (0, 1), (1, 0), (1, 1)], (0, 0), (1, 1)));
    let mut tiles = load(&cells, &setup(rule));
    advance(&mut tiles, 1500);
    assert_holds(&mut tiles, &stepped_plainly(&cells, &setup(rule), 1500), rule);

    // A ship too large to remove overtakes a glider and hits it.
    let schick = "bo2bo$o$o3bo$4o9b2o$6b3o5b2o$6b2ob2o6b3o$6b3o5b2o$4o9b2o$o3bo$o$bo2bo!";
    let mut cells = placed(&GLIDER, (-10_000, -10_000), (-1, 1));
    cells.append(&mut cells_of(schick.parse::<crate::Document>().unwrap().pattern()));
    let mut tiles = load(&cells, &setup(LIFE));
    advance(&mut tiles, 10_000);
    assert_eq!(tiles.escaped.removed.len(), 1);
    advance(&mut tiles, 34_000);
    let expected = stepped_plainly(&cells, &setup(LIFE), 44_000);
    assert!(!expected.contains_key(&(-21_001, 1000)));
    assert_holds(&mut tiles, &expected, "overtaking");
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let mut random = Rng::with_seed(4);
    for (rule, generations) in [(LIFE, 203), ("B03/S23", 41), ("345/2/4", 62), (RANGE_RULES[0], 21)]
    {
        let cells = soup(&mut random, 150, setup(rule).states);
        let expected = stepped_plainly(&cells, &setup(rule), generations);
        for threads in [2, 3, 5, 17] {
            let mut tiles = load(&cells, &Setup { threads, ..setup(rule) });
            tiles.threads.least_work = (1, 1);
            if threads == 3 {
                tiles.threads.most_step_work = 1;
            }
            advance(&mut tiles, generations);
            assert!(tiles.threads.has_worked());
            assert_holds(&mut tiles, &expected, rule);
        }
    }
}

#[test]
fn a_stop_at_every_poll_leaves_a_whole_generation() {
    let mut random = Rng::with_seed(5);
    let flag = CancelFlag::new();
    flag.cancel();
    for (rule, threads) in [(LIFE, 1), ("B03/S23", 1), (LIFE, 2), (RANGE_RULES[0], 1)] {
        let cells = soup(&mut random, 60, 2);
        let mut tiles = load(&cells, &Setup { threads, ..setup(rule) });
        (tiles.field.batch_len, tiles.threads.least_work) = (tiles.field.batch_len.min(5), (1, 1));
        tiles.threads.most_step_work = 1;
        let mut stops = 0;
        loop {
            let mut control = if stops % 2 == 0 {
                Control::new().allowance(0)
            } else {
                Control::new().allowance(0).cancel_flag(&flag)
            };
            let Err(error) = tiles.advance_to(&Int::from(23), &mut control) else { break };
            assert_eq!(error.kind(), [ErrorKind::Paused, ErrorKind::Cancelled][stops % 2]);
            let expected = stepped_plainly(&cells, &setup(rule), tiles.field.generation);
            assert!(snapshot(&mut tiles) == expected, "{rule}");
            stops += 1;
        }
        assert!(stops > 5);
        assert_holds(&mut tiles, &stepped_plainly(&cells, &setup(rule), 23), rule);
    }
}

#[test]
fn running_out_of_memory_at_any_growth_leaves_a_whole_generation() {
    let mut random = Rng::with_seed(6);
    for (rule, threads, generations) in [("B2/S", 1, 150), ("B2/S", 2, 150), (LIFE, 1, 3001)] {
        let cells = soup(&mut random, 40, 2);
        let starved = Setup { threads, ..setup(rule) };
        let mut tiles = load(&cells, &starved);
        tiles.threads.least_work = (1, 1);
        let mut other_user = starved.budget.lease();
        other_user.grow(starved.budget.available_bytes()).unwrap();
        let mut failures = 0;
        while let Err(error) = tiles.advance_to(&Int::from(generations), &mut Control::new()) {
            assert_eq!(error.kind(), ErrorKind::Memory);
            let expected = stepped_plainly(&cells, &setup(rule), tiles.field.generation);
            assert!(snapshot(&mut tiles) == expected, "{rule}");
            other_user.shrink(2000);
            failures += 1;
        }
        assert!(failures > 0, "{rule}");
        assert_holds(&mut tiles, &stepped_plainly(&cells, &setup(rule), generations), rule);
    }
}

#[test]
fn copies_and_pastes_between_and_inside_steps() {
    let mut random = Rng::with_seed(7);
    for rule in [LIFE, "B03/S23", "345/2/4", "WireWorld"] {
        let setup = setup(rule);
        let mut expected = soup(&mut random, 30, setup.states);
        let mut tiles = load(&expected, &setup);
        tiles.field.batch_len = tiles.field.batch_len.min(2);
        for round in 0..24 {
            let before = tiles.field.generation;
            let mut control = Control::new().allowance([u64::MAX, 200][round % 2]);
            let _ = tiles.advance_to(&Int::from(before + random.u64(..6)), &mut control);
            expected =
                step_plane(&expected, &reference(rule), before, tiles.field.generation - before);

            let (x, y, height) =
                (random.i64(-50..30), random.i64(-50..30), random.i64(..).rem_euclid(40));
            let width = if round % 5 == 0 { i64::MAX / 2 } else { random.i64(0..40) };
            let is_inside =
                |at: &(i64, i64)| (x..x + width).contains(&at.0) && (y..y + height).contains(&at.1);
            let inside = |cells: &Cells| -> Cells {
                cells.clone().into_iter().filter(|cell| is_inside(&cell.0)).collect()
            };
            let region = Rect::new(x, y, width, height);
            assert!(cells_of(&tiles.copy(Some(&region)).unwrap()) == inside(&expected), "{rule}");

            let new_cells = soup(&mut random, 30, setup.states);
            tiles.paste(&region, &pattern(&new_cells)).unwrap();
            expected.retain(|at, _| !is_inside(at));
            expected.append(&mut inside(&new_cells));
            assert_holds(&mut tiles, &expected, rule);
        }
    }
}

#[test]
fn draws_what_it_copies() {
    let mut tiles = load(&placed(&R_PENTOMINO, (0, 0), (1, 1)), &setup(LIFE));
    for (generations, scale) in [(301, 0), (4, 2), (20_000, 8), (1 << 30, 24)] {
        advance(&mut tiles, generations);
        let corner = Int::from(-32) << scale;
        let blank =
            || Raster::new((&corner, &corner), (64, 64), scale, &Budget::default()).unwrap();
        let (mut drawn, mut expected) = (blank(), blank());
        tiles.draw(&mut drawn).unwrap();
        expected.add_pattern(&tiles.copy(None).unwrap()).unwrap();
        assert!((0..64).any(|y| drawn.row(y).1.contains(&1)));
        assert!((0..64).all(|y| drawn.row(y) == expected.row(y)), "scale {scale}");
    }
}

#[test]
fn declines_what_it_cannot_hold() {
    let declined = |pattern: &Pattern| {
        Tiles::new(pattern, &Int::ZERO, &setup(LIFE)).err().map(|error| error.kind())
    };
    let full = Pattern::filled(&Rect::new(0, 0, 1_u64 << 40, 1_u64 << 40), 1, &Budget::default());
    assert_eq!(declined(&full.unwrap()), Some(ErrorKind::Memory));
    let spread_out = Pattern::from_cells([(0, 0, 1), (1 << 62, 0, 1)]);
    assert_eq!(declined(&spread_out.unwrap()), Some(ErrorKind::Limit));

    let far = Int::power_of_two(100);
    let glider = pattern(&placed(&GLIDER, (0, 0), (1, 1)));
    let mut tiles = Tiles::new(&glider.translate(&far, &far).unwrap(), &far, &setup(LIFE)).unwrap();
    advance(&mut tiles, 8);
    assert_eq!(tiles.copy(None).unwrap(), glider.translate(&far + 2, &far + 2).unwrap());
}

#[test]
fn a_field_is_reused_and_edited_by_blocks() {
    let mut field = Field::new(&setup(LIFE)).unwrap();
    let (glider, blinker) = (0x07_04_02, 0x07);
    for (x, y) in [(0, 0), (21, -3), (-25, 47)] {
        field.reset();
        field.add_block(x, y, &[glider]).unwrap();
        field.add_block(x - 100, y, &[blinker]).unwrap();
        advance_field(&mut field, 400);
        assert_eq!((field.generation, field.population()), (400, 8));
        assert_eq!(field.states(x + 100, y + 100)[0], glider);

        field.erase_block(x + 100, y + 100, glider).unwrap();
        advance_field(&mut field, 16);
        let cells = field.population();
        assert_eq!((field.awake_tiles(), cells, field.states(x - 100, y)[0]), (0, 3, blinker));
    }
}
