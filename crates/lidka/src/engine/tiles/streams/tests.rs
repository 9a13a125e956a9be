//! Streams against the reference stepper, and against a field that removes no ships.

use super::collisions::generations_apart;
use super::is_mostly_streams;
use crate::budget::Budget;
use crate::engine::fixtures::{GLIDER, pattern};
use crate::engine::tiles::Tiles;
use crate::engine::tiles::tests::*;
use crate::engine::{Engine, Setup};
use crate::simd::InstructionSet;
use crate::{Control, ErrorKind, Int, Rect};
use fastrand::Rng;
use lidka_reference::{Cells, step_plane};

const LIFE: &str = "B3/S23";

/// Ships one behind another from `head`, in random phases, and flying away from the rest.
fn stream(random: &mut Rng, rule: &str, head: (i64, i64), count: i64, gap: i64) -> Cells {
    let (east, south) = (random.i64(..) & 2, random.i64(..) & 2);
    let (east, south, is_glider) = (1 - east, 1 - south, random.u8(..4) > 0);
    let ship = |index: i64| {
        let behind = index * gap + random.i64(0..gap / 3);
        let cells = match is_glider {
            true => {
                placed(&GLIDER, (head.0 - east * behind, head.1 - south * behind), (east, south))
            }
            false => placed(&LWSS, (head.0 - east * 2 * behind, head.1), (east, south)),
        };
        step_plane(&cells, &reference(rule), 0, random.u64(..4))
    };
    (0..count).flat_map(ship).collect()
}

/// Streams that cross, meet head-on, pass each other closely, or run into a soup.
fn scene(random: &mut Rng, rule: &str) -> Cells {
    let mut cells = if random.bool() { soup(random, 12, 2) } else { Cells::new() };
    let spread = [12, 60, 3000][random.usize(..3)];
    for _ in 0..random.usize(2..5) {
        let head = (random.i64(-spread..spread), random.i64(-spread..spread));
        let gap = random.i64(15..90);
        let ships = stream(random, rule, head, 60, gap);
        // Without its first ships, a stream arrives later.
        let clear = random.i64(0..700);
        let is_far = |(x, y): (i64, i64)| (x - head.0).abs().max((y - head.1).abs()) >= clear;
        cells.extend(ships.into_iter().filter(|cell| is_far(cell.0)));
    }
    cells
}

fn streamed(tiles: &Tiles) -> usize {
    tiles.streams.ships().count()
}

#[test]
fn streams_agree_with_the_reference_on_every_instruction_set() {
    let mut random = Rng::with_seed(1);
    let start = scene(&mut random, LIFE);
    let expected = step_plane(&start, &reference(LIFE), 0, 401);
    for simd in InstructionSet::all() {
        let mut tiles = load(&start, &setup_for(LIFE, simd));
        assert!(streamed(&tiles) > 20);
        advance(&mut tiles, 401);
        assert_holds(&mut tiles, &expected, &format!("{simd:?}"));
    }
}

#[test]
fn random_streams_agree_with_a_plain_field_through_pauses() {
    let (mut random, mut runs_with_streams) = (Rng::with_seed(2), 0);
    for turn in 0..60 {
        let rule = [LIFE, LIFE, "B36/S23", "B38/S238", "B2n3/S23-q"][turn % 5];
        let mut expected = scene(&mut random, rule);
        let mut tiles = load(&expected, &setup(rule));
        for _ in 0..3 {
            let generations = random.u64(1..4000);
            let goal = tiles.generation() + generations;
            let control = |random: &mut Rng| Control::new().allowance(random.u64(..200_000));
            while tiles.advance_to(&goal, &mut control(&mut random)).is_err() {}
            runs_with_streams += usize::from(streamed(&tiles) > 0);
            expected = stepped_plainly(&expected, &setup(rule), generations);
            assert_holds(&mut tiles, &expected, &format!("{rule}, turn {turn}"));
        }
    }
    assert!(runs_with_streams > 50, "{runs_with_streams}");
}

/// A small ship of the rule, and how far it moves in four generations.
fn small_ship(random: &mut Rng, rule: &str) -> (Cells, (i64, i64)) {
    let rule = reference(rule);
    let attempt = |_| {
        let cells = (0..16).filter(|_| random.u8(..3) == 0).map(|at| ((at % 4, at / 4), 1));
        let ship: Cells = cells.collect();
        let later = step_plane(&ship, &rule, 0, 4);
        let (first, last) = (ship.keys().min()?, later.keys().min()?);
        let (dx, dy) = (last.0 - first.0, last.1 - first.1);
        let moved: Cells = ship.keys().map(|(x, y)| ((x + dx, y + dy), 1)).collect();
        (moved == later && (dx, dy) != (0, 0)).then_some((ship, (dx, dy)))
    };
    (0..100_000).find_map(attempt).expect("the rule has a small ship")
}

/// Under B2/S, both the ships and what their crash leaves move as fast as light.
#[test]
fn streams_crash_head_on_under_b0_and_at_the_speed_of_light() {
    let mut random = Rng::with_seed(6);
    for rule in ["B2/S", "B013/S15", "B03/S034"] {
        let (ship, (dx, dy)) = small_ship(&mut random, rule);
        let gap = 40 / dx.abs().max(dy.abs());
        let behind = |index: i64| {
            ship.keys().map(move |(x, y)| (x - dx * gap * index, y - dy * gap * index))
        };
        // Half a turn gives the opposite stream.
        let cells = (1..60).flat_map(behind).flat_map(|(x, y)| [((x, y), 1), ((4 - x, 3 - y), 1)]);
        let start: Cells = cells.collect();
        let mut tiles = load(&start, &setup(rule));
        assert!(streamed(&tiles) > 60, "{rule}");
        advance(&mut tiles, 701);
        assert_holds(&mut tiles, &stepped_plainly(&start, &setup(rule), 701), rule);
    }
}

#[test]
fn loading_streams_keeps_to_the_memory_limit() {
    let start = pattern(&opposite_streams(4000));
    let within = |bytes| {
        let setup = Setup { budget: Budget::new(bytes), ..setup(LIFE) };
        let tiles = Tiles::new(&start, &Int::ZERO, &setup).map_err(|error| error.kind())?;
        Ok((bytes - setup.budget.available_bytes()) / streamed(&tiles))
    };
    assert_eq!(within(4000 * 280), Err(ErrorKind::Memory));
    assert!(within(4000 * 1000).unwrap() >= size_of::<super::Ship>());
}

/// Each pair is stepped alone, up to the generation to which it is said to stay apart.
#[test]
fn no_two_ships_interact_before_they_are_said_to() {
    let (mut random, life) = (Rng::with_seed(3), reference(LIFE));
    let (mut meetings, mut passes) = (0, 0);
    for _ in 0..400 {
        let ships = [(); 2].map(|()| {
            let head = (random.i64(-14..14), random.i64(-14..14));
            stream(&mut random, LIFE, head, 1, 3)
        });
        let trajectories = ships.each_ref().map(|cells| {
            let (mut field, origin) = (load(&Cells::new(), &setup(LIFE)).field, [Int::ZERO; 2]);
            field.load(&pattern(cells), &origin).unwrap();
            let mut kinds = super::ShipKinds::new(&setup(LIFE)).unwrap();
            let mut obstacles = super::Obstacles::default();
            let mut blocks = super::BlockMap::of_field(&field, &mut obstacles).unwrap();
            blocks.take_ships(&mut kinds, 0, &mut obstacles).unwrap()[0].trajectory(0)
        });
        let apart = generations_apart(&trajectories).into_iter().min().unwrap();
        *if apart == u64::MAX { &mut passes } else { &mut meetings } += 1;
        let later = |cells: &Cells| step_plane(cells, &life, 0, apart.min(100));
        let both: Cells = ships.iter().flatten().map(|(&at, &state)| (at, state)).collect();
        assert_eq!(later(&both), ships.iter().flat_map(later).collect::<Cells>());
    }
    assert!(meetings > 40 && passes > 100, "{meetings} meetings and {passes} passes");
}

/// Two long streams that pass each other in opposite directions.
fn opposite_streams(count: i64) -> Cells {
    let glider = |index: i64| {
        let (at, direction) = (index / 2 * 37, 1 - index % 2 * 2);
        placed(&GLIDER, (at + 20 * direction, at), (direction, direction))
    };
    (0..count).flat_map(glider).collect()
}

#[test]
fn long_opposite_streams_cost_next_to_nothing() {
    let (start, mut control) = (opposite_streams(2000), Control::new());
    assert!(is_mostly_streams(&pattern(&start), 0, &setup(LIFE)).unwrap());
    let mut tiles = load(&start, &setup(LIFE));
    tiles.advance_to(&4_000_000.into(), &mut control).unwrap();
    assert!(control.work_done() < 1_000_000, "{}", control.work_done());
    let moved = start.iter().map(|(&(x, y), &state)| {
        let cells = if x > y { 1_000_000 } else { -1_000_000 };
        ((x + cells, y + cells), state)
    });
    assert_holds(&mut tiles, &moved.collect(), "opposite streams");
}

#[test]
fn ash_is_not_taken_for_streams() {
    let ash = stepped_plainly(&soup(&mut Rng::with_seed(4), 200, 2), &setup(LIFE), 500);
    assert!(!is_mostly_streams(&pattern(&ash), 0, &setup(LIFE)).unwrap());
}

#[test]
fn a_stream_that_has_escaped_reaches_any_generation() {
    let start: Cells =
        (0..100).flat_map(|at| placed(&GLIDER, (at * 40, at * 40), (1, 1))).collect();
    let (mut tiles, far) = (load(&start, &setup(LIFE)), Int::power_of_two(100));
    assert_eq!(streamed(&tiles), 100);
    tiles.advance_to(&(&far * 4), &mut Control::new().allowance(1 << 30)).unwrap();
    assert!(tiles.copy(None).unwrap() == pattern(&start).translate(&far, &far).unwrap());
}

#[test]
fn a_paste_lands_among_the_ships_of_a_stream() {
    let (start, life) = (opposite_streams(200), setup(LIFE));
    let mut tiles = load(&start, &life);
    advance(&mut tiles, 1000);
    assert_eq!(streamed(&tiles), 200);
    let (region, block) = (Rect::new(2000, 1960, 60, 60), [(0, 0), (1, 0), (0, 1), (1, 1)]);
    let block = placed(&block, (2030, 2010), (1, 1));
    tiles.paste(&region, &pattern(&block)).unwrap();
    let mut expected = stepped_plainly(&start, &life, 1000);
    expected.retain(|&(x, y), _| !((2000..2060).contains(&x) && (1960..2020).contains(&y)));
    expected.extend(block);
    advance(&mut tiles, 3000);
    assert_holds(&mut tiles, &stepped_plainly(&expected, &life, 3000), "after a paste");
}

#[test]
fn pastes_that_cut_ships_leave_the_others_out_of_the_field_until_the_next_step() {
    let (mut cells, life) = (opposite_streams(200), setup(LIFE));
    let (mut tiles, mut random) = (load(&cells, &life), Rng::with_seed(6));
    for _ in 0..20 {
        let &(x, y) = cells.keys().nth(random.usize(..cells.len())).unwrap();
        let (left, top) = (x - random.i64(0..3), y - random.i64(0..3));
        let region = Rect::new(left, top, 3, 3);
        assert_eq!(tiles.copy(Some(&region)).unwrap(), pattern(&cells).crop(&region).unwrap());
        let new = placed(&[(1, 1), (2, 1)], (left, top), (1, 1));
        tiles.paste(&region, &pattern(&new)).unwrap();
        cells.retain(|(x, y), _| !((left..left + 3).contains(x) && (top..top + 3).contains(y)));
        cells.extend(new);
        assert_holds(&mut tiles, &cells, "after a paste");
    }
    assert!(tiles.streams.ships().count() > 150);
    advance(&mut tiles, 500);
    assert_holds(&mut tiles, &stepped_plainly(&cells, &life, 500), "after the pastes");
}

#[test]
fn running_out_of_memory_among_streams_leaves_a_whole_generation() {
    let (mut random, mut stops) = (Rng::with_seed(5), 0);
    for turn in 0..30 {
        let start = scene(&mut random, LIFE);
        let budget = Budget::new(1 << 24);
        let mut tiles = load(&start, &Setup { budget: budget.clone(), ..setup(LIFE) });
        let mut other_user = budget.lease();
        other_user.grow(budget.available_bytes() - turn * 1500).unwrap();
        if let Err(error) = tiles.advance_to(&3000.into(), &mut Control::new()) {
            assert_eq!(error.kind(), ErrorKind::Memory);
            stops += 1;
        }
        let reached = tiles.generation().saturating_u64();
        assert_holds(&mut tiles, &stepped_plainly(&start, &setup(LIFE), reached), "at the stop");
        drop(other_user);
        advance(&mut tiles, 3000 - reached);
        assert_holds(&mut tiles, &stepped_plainly(&start, &setup(LIFE), 3000), "afterwards");
    }
    assert!(stops > 3, "{stops}");
}
