use super::*;
use crate::budget::Budget;
use crate::engine::fixtures::{GLIDER, R_PENTOMINO, pattern, placed, skew_table, wire_world};
use crate::simd::InstructionSet;
use crate::{CancelFlag, Options, Rule};
use fastrand::Rng;
use lidka_reference::{Cells, step_plane};

fn setup(rule: &str) -> Setup {
    Setup::new(&rule.parse().unwrap(), &crate::Topology::PLANE, &Options::new().threads(1))
}

fn life_within(bytes: usize) -> Setup {
    Setup { budget: Budget::new(bytes), ..setup("B3/S23") }
}

fn engine(pattern: &Pattern, setup: &Setup) -> HashLife {
    HashLife::new(pattern, &Int::ZERO, setup).unwrap()
}

/// A square of random cells, somewhere near the origin.
fn soup(random: &mut Rng, side: i64, states: u16) -> Cells {
    let (left, top) = (random.i64(-40..20), random.i64(-40..20));
    let positions = (0..side * side).map(|index| (left + index % side, top + index / side));
    let state = |position| {
        let state = if random.bool() { 1 } else { random.u16(1..states) as u8 };
        (random.u8(..5) < 2).then_some((position, state))
    };
    positions.filter_map(state).collect()
}

fn advance(engine: &mut HashLife, generation: impl Into<Int>) -> Pattern {
    let generation = generation.into();
    engine.advance_to(&generation, &mut Control::new()).unwrap();
    assert_eq!(engine.generation(), generation);
    engine.copy(None).unwrap()
}

/// Life's cells at a generation, from an engine that nothing disturbs.
fn undisturbed(pattern: &Pattern, generation: Int) -> Pattern {
    advance(&mut engine(pattern, &setup("B3/S23")), generation)
}

fn assert_agrees(rule: &Rule, reference: &lidka_reference::Rule, seed: u64) {
    let mut random = Rng::with_seed(seed);
    let (start, first_generation) = (soup(&mut random, 14, rule.states()), random.u64(..4));
    let (mut cells, mut generation) = (start.clone(), first_generation);
    let mut stops = Vec::new();
    for count in [1, 16, 2, 7, 8] {
        cells = step_plane(&cells, reference, generation, count);
        generation += count;
        stops.push((generation, pattern(&cells)));
    }
    for simd in InstructionSet::all() {
        let setup =
            Setup { plan: Plan::new(rule, &crate::Topology::PLANE, simd), simd, ..setup("B3/S23") };
        let setup = Setup { states: rule.states(), ..setup };
        let new = || HashLife::new(&pattern(&start), &first_generation.into(), &setup).unwrap();
        let mut engine = new();
        for (generation, expected) in &stops {
            assert_eq!(advance(&mut engine, *generation), *expected, "{rule} {simd:?}");
            assert_eq!(engine.population(), expected.population());
            assert_eq!(engine.bounds(), expected.bounds());
        }
        assert_eq!(advance(&mut new(), generation), stops[4].1, "{rule} {simd:?}");
    }
}

#[test]
fn every_bit_rule_agrees_with_the_reference_on_every_instruction_set() {
    let rules = "B3/S23 B36/S23 B2/S B2/S013V B2/S34H B2-a/S12 B3-cnqy4w/S23-k B03/S23 \
        B0123478/S01234678 B02-a3/S1e23 /2/3 345/2/4 3458/37/9 B2-a3/S23/C5 23/3/256 \
        LifeHistory B2-a/S12Super B2/S34HInvestigator";
    for (seed, rule) in rules.split_whitespace().enumerate() {
        assert_agrees(&rule.parse().unwrap(), &lidka_reference::Rule::parse(rule), seed as u64);
    }
}

#[test]
fn a_rule_table_agrees_with_the_reference_on_every_instruction_set() {
    let (table, skew) = skew_table();
    for seed in 0..3 {
        assert_agrees(&table, &skew, seed);
        assert_agrees(&"WireWorld".parse().unwrap(), &wire_world(), seed);
    }
}

#[test]
fn larger_than_life_is_declined() {
    let setup = setup("R5,C0,M1,S34..58,B34..45,NM");
    let declined = HashLife::new(&Pattern::default(), &Int::ZERO, &setup);
    assert_eq!(declined.err().map(|error| error.kind()), Some(ErrorKind::Unsupported));
}

#[test]
fn long_leaps_agree_with_the_reference() {
    let start = placed(&R_PENTOMINO, 0, 0);
    let expected = step_plane(&start, &lidka_reference::Rule::parse("B3/S23"), 0, 389);
    assert_eq!(undisturbed(&pattern(&start), 389.into()), pattern(&expected));
    assert_eq!(undisturbed(&pattern(&start), 10u64.pow(12).into()).population(), 116.into());
}

#[test]
fn two_advances_equal_one() {
    let mut random = Rng::with_seed(2);
    for rule in ["B3/S23", "B3/S23", "B36/S23", "B0123478/S01234678", "23/3/3"] {
        let setup = setup(rule);
        let start = pattern(&soup(&mut random, 16, setup.states));
        let (first, second) = (random.u64(..3000), random.u64(..3000));
        let mut twice = engine(&start, &setup);
        let halfway = advance(&mut twice, first);
        let expected = advance(&mut engine(&start, &setup), first + second);
        assert_eq!(advance(&mut twice, first + second), expected, "{rule}");
        let mut reloaded = HashLife::new(&halfway, &first.into(), &setup).unwrap();
        assert_eq!(advance(&mut reloaded, first + second), expected, "{rule}");
    }
}

#[test]
fn a_glider_flies_to_the_deepest_level_on_a_small_stack() {
    let fly = || {
        let glider = pattern(&placed(&GLIDER, 0, 0));
        let [_, mut engine] = [200, MAX_LEVEL].map(|exponent| {
            let mut engine = engine(&glider, &setup("B3/S23"));
            let distance = Int::power_of_two(exponent - 2) + 1;
            let expected = glider.translate(&distance, &distance).unwrap();
            assert_eq!(advance(&mut engine, distance * 4), expected);
            engine
        });
        let too_far = engine.generation() + Int::power_of_two(MAX_LEVEL + 9);
        let error = engine.advance_to(&too_far, &mut Control::new());
        assert_eq!(error.unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(engine.population(), 5.into());
        assert_eq!(engine.bounds().unwrap().x(), &(engine.generation() >> 2));
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(fly).unwrap().join().unwrap();
}

#[test]
fn patterns_that_stay_put_reach_any_generation() {
    let far = Int::power_of_two(30_000) - 1;
    let blinker = Pattern::from_cells([(0, 0, 1), (1, 0, 1), (2, 0, 1)]).unwrap();
    assert_eq!(undisturbed(&blinker, far.clone()).bounds(), Some(Rect::new(1, -1, 1, 3)));
    assert!(undisturbed(&Pattern::default(), far).is_empty());
}

#[test]
fn a_pause_at_every_poll_leaves_whole_generations_and_reaches_the_end() {
    let start = pattern(&placed(&R_PENTOMINO, 0, 0));
    let (mut engine, target) = (engine(&start, &setup("B3/S23")), Int::from(333));
    let (mut pauses, mut generations) = (0, vec![Int::ZERO]);
    let mut expected = start.clone();
    while let Err(error) = engine.advance_to(&target, &mut Control::new().allowance(0)) {
        assert_eq!(error.kind(), ErrorKind::Paused);
        if generations.last() != Some(&engine.generation()) {
            generations.push(engine.generation());
            expected = undisturbed(&start, engine.generation());
        }
        assert_eq!(engine.population(), expected.population());
        assert_eq!(engine.bounds(), expected.bounds());
        pauses += 1;
    }
    assert!(pauses > 100 && generations.len() > 5);
    assert_eq!(engine.copy(None).unwrap(), undisturbed(&start, target));
}

#[test]
fn a_leap_cancelled_at_any_poll_can_be_given_up() {
    let start = pattern(&placed(&R_PENTOMINO, 0, 0));
    let (flag, target, setup) = (CancelFlag::new(), Int::from(128), setup("B3/S23"));
    flag.cancel();
    let expected = undisturbed(&start, 257.into());
    for polls in 1.. {
        let mut engine = engine(&start, &setup);
        for _ in 0..polls {
            let control = &mut Control::new().cancel_flag(&flag).allowance(0);
            let error = engine.advance_to(&target, control).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Cancelled);
        }
        let generation = engine.generation();
        advance(&mut engine, &generation + 1);
        assert_eq!(advance(&mut engine, 257), expected);
        if generation == target {
            assert!(polls > 30);
            break;
        }
    }
}

#[test]
fn a_collection_at_every_poll_changes_nothing() {
    for (rule, share) in [("B3/S23", 0.0), ("345/2/4", 0.5)] {
        let setup = setup(rule);
        let start = pattern(&soup(&mut Rng::with_seed(3), 12, setup.states));
        let expected = advance(&mut engine(&start, &setup), 75);
        let mut engine = engine(&start, &setup);
        while engine.advance_to(&75.into(), &mut Control::new().allowance(0)).is_err() {
            let state = engine.0.get_mut();
            state.store.collect(&mut state.root.id, state.worker.leap.pinned(), share);
        }
        assert_eq!(engine.copy(None).unwrap(), expected);
    }
}

#[test]
fn with_any_memory_the_result_is_right_or_the_stop_is_whole() {
    let start = pattern(&soup(&mut Rng::with_seed(4), 60, 2));
    let (mut stops, mut finishes) = (0, 0);
    for kibibytes in [6, 8, 10, 12, 14, 16, 20, 24, 32, 48, 96] {
        let setup = life_within(1 << 20);
        let mut engine = engine(&start, &setup);
        let mut other_user = setup.budget.lease();
        engine.0.get_mut().release_memory();
        let held = (1 << 20) - setup.budget.available_bytes();
        other_user.grow((1 << 20) - held.max(kibibytes << 10)).unwrap();
        match engine.advance_to(&600.into(), &mut Control::new()) {
            Ok(()) => finishes += 1,
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::Memory);
                stops += 1;
            }
        }
        drop(other_user);
        assert_eq!(engine.copy(None).unwrap(), undisturbed(&start, engine.generation()));
        assert_eq!(advance(&mut engine, 601), undisturbed(&start, 601.into()));
    }
    assert!(stops > 1 && finishes > 1, "{stops} stops and {finishes} finishes");
}

#[test]
fn a_collection_keeps_the_memos_that_were_used_last() {
    let start = pattern(&soup(&mut Rng::with_seed(7), 60, 2));
    let work_after = |share| {
        let mut engine = engine(&start, &setup("B3/S23"));
        advance(&mut engine, 1 << 13);
        let state = engine.0.get_mut();
        let old_len = state.store.nodes.len;
        state.store.collect(&mut state.root.id, &mut [], share);
        assert!(state.store.nodes.len < old_len * 3 / 4);
        let mut control = Control::new();
        engine.advance_to(&((1 << 13) + 64).into(), &mut control).unwrap();
        control.work_done()
    };
    assert!(work_after(0.25) < work_after(0.0));
}

#[test]
fn a_leap_too_deep_for_the_memory_fails_rather_than_runs_for_ever() {
    let mut engine = engine(&pattern(&placed(&GLIDER, 0, 0)), &life_within(24 << 10));
    let error = engine.advance_to(&Int::power_of_two(200), &mut Control::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Memory);
    assert_eq!(engine.population(), 5.into());
}

#[test]
fn a_copy_takes_back_the_memory_of_memos() {
    let start = pattern(&soup(&mut Rng::with_seed(5), 100, 2));
    let setup = life_within(1 << 20);
    let mut engine = engine(&start, &setup);
    engine.advance_to(&1000.into(), &mut Control::new()).unwrap();
    let mut other_user = setup.budget.lease();
    other_user.grow(setup.budget.available_bytes()).unwrap();
    assert_eq!(engine.copy(None).unwrap(), undisturbed(&start, 1000.into()));
}

fn on_threads(rule: &str, threads: usize) -> Setup {
    Setup { threads, ..setup(rule) }
}

#[test]
fn any_number_of_threads_agrees_with_the_reference() {
    let mut random = Rng::with_seed(8);
    for rule in ["B3/S23", "B026/S1", "345/2/4", "WireWorld"] {
        let reference = match rule {
            "WireWorld" => wire_world(),
            _ => lidka_reference::Rule::parse(rule),
        };
        let start = soup(&mut random, 120, setup(rule).states);
        let expected = pattern(&step_plane(&start, &reference, 0, 48));
        for threads in [2, 3, 16, 40] {
            let mut engine = engine(&pattern(&start), &on_threads(rule, threads));
            assert_eq!(advance(&mut engine, 48), expected, "{rule} on {threads} threads");
            assert_eq!(engine.population(), expected.population());
            assert_eq!(engine.0.get_mut().helpers.len(), threads - 1);
        }
    }
}

/// Equal squares that two threads add at once must still get one id.
#[test]
fn threads_store_no_square_twice_through_pauses_and_collections() {
    let mut random = Rng::with_seed(9);
    let tile = soup(&mut random, 24, 2);
    let copies = (0..64).flat_map(|copy| {
        let (left, top) = (copy % 8 * 101, copy / 8 * 93);
        tile.iter().map(move |(&(x, y), &state)| ((x + left, y + top), state))
    });
    let (start, target) = (pattern(&copies.collect()), Int::from(1024));
    let expected = advance(&mut engine(&start, &on_threads("B3/S23", 1)), 1024);
    for threads in [2, 5, 17] {
        let (mut engine, mut pauses) = (engine(&start, &on_threads("B3/S23", threads)), 0);
        while engine.advance_to(&target, &mut Control::new().allowance(100_000)).is_err() {
            pauses += 1;
            let state = engine.0.get_mut();
            if pauses % 8 == 0 {
                state.store.collect(&mut state.root.id, state.worker.leap.pinned(), 0.5);
            }
        }
        assert!(pauses > 8, "{pauses}");
        assert_eq!(engine.copy(None).unwrap(), expected, "{threads} threads");
        let nodes = &engine.0.get_mut().store.nodes;
        let mut quads: Vec<_> = nodes.parts[..nodes.len].iter().map(store::children_of).collect();
        quads.retain(|quad| *quad != [0; 4]);
        quads.sort_unstable();
        assert!(quads.windows(2).all(|pair| pair[0] != pair[1]));
    }
}

#[test]
fn threads_finish_under_a_limit_that_forces_collections() {
    let start = pattern(&soup(&mut Rng::with_seed(10), 60, 2));
    for kibibytes in [200, 500, 2000] {
        let setup = Setup { threads: 6, ..life_within(kibibytes << 10) };
        let mut engine = engine(&start, &setup);
        assert_eq!(advance(&mut engine, 2048), undisturbed(&start, 2048.into()));
        assert!(!engine.0.get_mut().helpers.is_empty());
    }
}

#[test]
fn copy_paste_and_draw_match_the_cells() {
    let mut random = Rng::with_seed(6);
    let far = Int::power_of_two(100);
    for rule in ["B3/S23", "345/2/6", "WireWorld"] {
        let setup = setup(rule);
        let mut expected = pattern(&soup(&mut random, 50, setup.states));
        let mut engine = engine(&expected, &setup);
        for region in [Rect::new(-13, -5, 30, 17), Rect::new(-&far, 3, &far * 2, 1)] {
            assert_eq!(engine.copy(Some(&region)).unwrap(), expected.crop(&region).unwrap());
            // A paste in the middle of a leap.
            let target = engine.generation() + 16;
            assert!(engine.advance_to(&target, &mut Control::new().allowance(0)).is_err());
            let new = pattern(&soup(&mut random, 50, setup.states));
            engine.paste(&region, &new).unwrap();
            let pasted = expected.pasted(&region, &new, &setup.budget).unwrap();
            expected = advance(&mut self::engine(&pasted, &setup), 16);
            assert_eq!(advance(&mut engine, target), expected);
        }
        for scale in [0, 2, 5] {
            let corner = Int::from(-70);
            let new = || Raster::new((&corner, &corner), (140, 140), scale, &setup.budget).unwrap();
            let (mut drawn, mut wanted) = (new(), new());
            engine.draw(&mut drawn).unwrap();
            wanted.add_pattern(&expected).unwrap();
            assert!((0..140).all(|y| drawn.row(y).0 == wanted.row(y).0));
            assert!(scale > 0 || (0..140).all(|y| drawn.row(y).1 == wanted.row(y).1));
        }
    }
}

#[test]
fn pastes_agree_with_the_pattern_and_then_with_the_reference() {
    let mut random = Rng::with_seed(11);
    for rule in ["B3/S23", "B03/S23", "345/2/6", "WireWorld"] {
        let setup = setup(rule);
        let reference = match rule {
            "WireWorld" => wire_world(),
            _ => lidka_reference::Rule::parse(rule),
        };
        for _ in 0..8 {
            let mut cells = soup(&mut random, 30, setup.states);
            let (mut engine, mut generation) = (engine(&pattern(&cells), &setup), 0);
            for _ in 0..10 {
                let [x, y] = [(); 2].map(|()| random.i64(-50..30));
                let longest = [2, 20, 100][random.usize(..3)];
                let [width, height] = [(); 2].map(|()| random.i64(0..=longest));
                let (region, side) = (Rect::new(x, y, width, height), 40 * random.i64(0..2));
                let new = soup(&mut random, side, setup.states);
                let expected = pattern(&cells).pasted(&region, &pattern(&new), &setup.budget);
                engine.paste(&region, &pattern(&new)).unwrap();
                assert_eq!(engine.copy(None).unwrap(), expected.unwrap(), "{rule} {region:?}");

                let is_inside = |at: &(i64, i64)| {
                    (x..x + width).contains(&at.0) && (y..y + height).contains(&at.1)
                };
                cells.retain(|at, _| !is_inside(at));
                cells.extend(new.into_iter().filter(|(at, _)| is_inside(at)));
                let count = random.u64(..4);
                cells = step_plane(&cells, &reference, generation, count);
                generation += count;
                assert_eq!(advance(&mut engine, generation), pattern(&cells), "{rule} {region:?}");
            }
        }
    }
}

#[test]
fn pastes_reach_the_deepest_level_on_a_small_stack() {
    let paste = || {
        let (setup, far) = (setup("B3/S23"), Int::power_of_two(MAX_LEVEL - 2));
        let mut expected = pattern(&placed(&GLIDER, 0, 0));
        let mut engine = engine(&expected, &setup);
        let first_root = engine.0.get_mut().root;
        let filled = Rect::new(-&far, 7, &far * 2 - 3, &far);
        let (full, empty) =
            (Pattern::filled(&filled, 1, &setup.budget).unwrap(), Pattern::default());
        for (region, new) in [
            (Rect::new(&far << 9, 0, 5, 5), &empty),
            (Rect::new(-&far + 5, &far, 1, 1), &full),
            (filled.clone(), &full),
            (Rect::new(-&far + 21, 30, &far, &far - 77), &empty),
            (Rect::new(-&far, 5, &far << 9, &far << 9), &empty),
        ] {
            engine.paste(&region, new).unwrap();
            expected = expected.pasted(&region, new, &setup.budget).unwrap();
            assert!(engine.copy(None).unwrap() == expected);
        }
        assert!(engine.0.get_mut().root == first_root);
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(paste).unwrap().join().unwrap();
}

#[test]
fn with_any_memory_a_paste_is_whole_or_changes_nothing() {
    let mut random = Rng::with_seed(12);
    let [start, new] = [60, 200].map(|side| pattern(&soup(&mut random, side, 2)));
    let region = Rect::new(-5, -9, Int::power_of_two(300), 150);
    let new = new.union(&start.translate(Int::power_of_two(299), 50).unwrap()).unwrap();
    let pasted = start.pasted(&region, &new, &Budget::default()).unwrap();
    let mut failures = 0;
    for spare_bytes in (0..).step_by(4000) {
        let setup = life_within(16 << 20);
        let mut engine = engine(&start, &setup);
        let mut other_user = setup.budget.lease();
        other_user.grow(setup.budget.available_bytes() - spare_bytes).unwrap();
        let outcome = engine.paste(&region, &new);
        drop(other_user);
        assert!(engine.copy(None).unwrap() == *if outcome.is_ok() { &pasted } else { &start });
        let Err(error) = outcome else { break };
        assert_eq!(error.kind(), ErrorKind::Memory);
        failures += 1;
    }
    assert!(failures > 10, "{failures}");
}

#[test]
fn a_small_paste_needs_no_memory_for_the_rest_and_keeps_the_memos() {
    let setup = life_within(64 << 20);
    let mut engine = engine(&pattern(&soup(&mut Rng::with_seed(13), 300, 2)), &setup);
    advance(&mut engine, 8);
    let store = &mut engine.0.get_mut().store;
    store.reserve(SquareCounts { nodes: 100, leaves: 100 }).unwrap();
    let (nodes, mut other_user) = (store.nodes.len, setup.budget.lease());
    other_user.grow(setup.budget.available_bytes() - (8 << 10)).unwrap();
    engine.paste(&Rect::new(100, 100, 3, 3), &pattern(&placed(&GLIDER, 100, 100))).unwrap();
    assert!((nodes..nodes + 30).contains(&engine.0.get_mut().store.nodes.len));
}
