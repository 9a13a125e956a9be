use super::*;
use crate::control::CancelCheck;
use crate::engine::fixtures::{GLIDER, R_PENTOMINO, pattern, placed};
use crate::{CancelFlag, ErrorKind, Reader};
use fastrand::Rng;
use lidka_reference::{self as reference, Cells};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

fn universe(cells: &Cells, rule: &str, options: &Options) -> Universe {
    let (rule, topology) = Rule::parse_with_grid(rule, &[]).unwrap();
    Universe::new(Document::new(pattern(cells), rule, topology).unwrap(), options).unwrap()
}

fn copy(universe: &Universe) -> Pattern {
    universe.copy(None).unwrap()
}

/// What can be compared with no memory for a copy.
fn summary(universe: &Universe) -> (Int, Option<Rect>) {
    (universe.population(), universe.bounds())
}

fn on(engine: EngineKind) -> Options {
    Options::new().engine(engine)
}

fn soup(random: &mut Rng, left: i64, top: i64, width: i64, height: i64) -> Cells {
    let positions = (top..top + height).flat_map(|y| (left..left + width).map(move |x| (x, y)));
    positions.filter(|_| random.bool()).map(|position| (position, 1)).collect()
}

#[test]
fn every_grid_matches_the_reference_on_dense_and_on_tiles() {
    let mut random = Rng::with_seed(9);
    let grids = [
        ":P12,9",
        ":T12,9",
        ":T12+5,9",
        ":T12,9-2",
        ":K12*,9",
        ":K12,9*",
        ":K12*+1,9",
        ":C12,9",
        ":S12",
        ":T0,9",
        ":T12,0",
        ":P0,9",
        ":P12,0",
        "",
    ];
    for grid in grids {
        for rule in ["B3/S23", "B026/S1", "B2/S34H", "345/2/4", "R2,C0,M1,S5..12,B6..9,NM"] {
            if rule.starts_with('R') && grid.contains(['K', 'C', 'S', '+', '-', '0']) {
                continue;
            }
            let (cells, plain_rule) =
                (soup(&mut random, -6, -4, 12, 9), reference::Rule::parse(rule));
            let expected = pattern(&match grid {
                "" => reference::step_plane(&cells, &plain_rule, 0, 13),
                _ => reference::step_grid(&cells, &plain_rule, grid, 0, 13),
            });
            for engine in [EngineKind::Auto, EngineKind::Dense, EngineKind::Tiles] {
                let mut universe = universe(&cells, &format!("{rule}{grid}"), &on(engine));
                universe.advance(6).unwrap();
                universe.advance(7).unwrap();
                assert!(copy(&universe) == expected, "{rule}{grid} on {engine}");
                assert_eq!(summary(&universe), (expected.population(), expected.bounds()));
            }
        }
    }
}

#[test]
fn a_dense_window_follows_a_pattern_that_grows_at_the_speed_of_light() {
    let cells = placed(&[(0, 0), (1, 0)], 0, 0);
    let mut universe = universe(&cells, "B1/S1", &on(EngineKind::Dense));
    universe.advance(100).unwrap();
    let expected = reference::step_plane(&cells, &reference::Rule::parse("B1/S1"), 0, 100);
    assert!(copy(&universe) == pattern(&expected));
}

#[test]
fn a_glider_is_in_its_place_at_two_to_the_200_on_every_engine() {
    let (glider, distance) = (placed(&GLIDER, 0, 0), Int::power_of_two(198));
    for engine in [EngineKind::Auto, EngineKind::Dense, EngineKind::Tiles, EngineKind::HashLife] {
        let mut universe = universe(&glider, "B3/S23", &on(engine));
        universe.advance(Int::power_of_two(200)).unwrap();
        let expected = pattern(&glider).translate(&distance, &distance).unwrap();
        assert!(copy(&universe) == expected, "{engine}");
    }
}

#[test]
fn a_huge_empty_grid_is_not_allocated_and_still_has_its_edges() {
    let options = Options::new().memory(8 << 20);
    let mut torus = universe(&placed(&GLIDER, 0, 0), "B3/S23:T1999999999,1000000007", &options);
    torus.advance(4 * 10u64.pow(18)).unwrap();
    let around = |side: i64| (10i64.pow(18) + side / 2) % side - side / 2;
    assert!(
        copy(&torus) == pattern(&placed(&GLIDER, around(1_999_999_999), around(1_000_000_007)))
    );

    let mut plane = universe(&placed(&GLIDER, 0, 0), "B3/S23:P2000000000,2000000000", &options);
    plane.advance(10u64.pow(18)).unwrap();
    assert_eq!(summary(&plane), (4.into(), Some(Rect::new(999_999_998, 999_999_998, 2, 2))));
}

#[test]
fn skipping_on_tiles_agrees_with_the_dense_engine() {
    for grid in [":T300,280", ":P900,700", ":K300*,280", ":T300+7,280", ":T0,200", ":C200,260"] {
        let [dense, tiles] = [EngineKind::Dense, EngineKind::Tiles].map(|engine| {
            let mut universe =
                universe(&placed(&GLIDER, 3, -40), &format!("B3/S23{grid}"), &on(engine));
            universe.advance(123_457).unwrap();
            copy(&universe)
        });
        assert!(dense == tiles, "{grid}");
    }
}

#[test]
fn a_glider_on_a_large_klein_bottle_skips_its_laps() {
    let mut bottle = universe(&placed(&GLIDER, 3, -40), "B3/S23:K3000*,3000", &Options::new());
    let mut control = Control::new().allowance(500_000_000);
    bottle.advance_to(&(Int::power_of_two(70) * 24_000 + 40), &mut control).unwrap();
    assert!(copy(&bottle) == pattern(&placed(&GLIDER, 13, -30)));
}

/// Checkpoints are taken by cancelling.
#[test]
fn the_search_for_repeats_goes_on_after_each_cancel() {
    // As in `lidka run`, the flag does not stop copies.
    let (options, _) = cancelled_at_zero(&Options::new());
    let mut bottle = universe(&placed(&GLIDER, 3, -40), "B3/S23:K3000*,3000", &options);
    let (goal, flag) = (Int::power_of_two(70) * 24_000 + 40, CancelFlag::new());
    flag.cancel();
    let is_finished = |_| bottle.advance_to(&goal, &mut Control::new().cancel_flag(&flag)).is_ok();
    assert!((0..1_000_000).any(is_finished));
    assert!(copy(&bottle) == pattern(&placed(&GLIDER, 13, -30)));
}

#[test]
fn auto_moves_from_tiles_to_hashlife_when_the_pattern_turns_regular() {
    let gun: Document = "gosper-gun".parse().unwrap();
    let mut universe = Universe::new(gun, &Options::new()).unwrap();
    assert_eq!(universe.engine(), EngineKind::Tiles);
    universe.advance(30 * 10u64.pow(12)).unwrap();
    assert_eq!(universe.engine(), EngineKind::HashLife);
    assert_eq!(universe.population(), (36 + 5 * 10u64.pow(12)).into());
}

#[test]
fn auto_goes_from_a_crowded_window_to_hashlife() {
    let gliders = (0..3600).flat_map(|n| placed(&GLIDER, n % 60 * 7, n / 60 * 7 + n * n % 2));
    let gliders: Cells = gliders.collect();
    // Unlike a tree, a bitmap does not show that its squares repeat.
    let bitmap = pattern(&gliders).bitmap(&Rect::new(0, 0, 420, 420), &Options::new().budget());
    let bitmap =
        Pattern::from_bitmap(Arc::into_inner(bitmap.unwrap()).unwrap(), 0.into(), 0.into());
    let document = Document::new(bitmap, Rule::default(), Topology::PLANE).unwrap();
    let mut universe = Universe::new(document, &Options::new()).unwrap();
    assert_eq!(universe.engine(), EngineKind::Dense);
    universe.advance(4_000_000).unwrap();
    assert_eq!(universe.engine(), EngineKind::HashLife);
    assert!(copy(&universe) == pattern(&gliders).translate(1_000_000, 1_000_000).unwrap());
}

#[test]
fn auto_leaves_the_dense_engine_when_a_soup_has_burnt_out() {
    let cells = soup(&mut Rng::with_seed(4), 0, 0, 400, 400);
    let [auto, tiles] = [EngineKind::Auto, EngineKind::Tiles].map(|engine| {
        let mut universe = universe(&cells, "B3/S23", &on(engine));
        let first = universe.engine();
        universe.advance(5000).unwrap();
        (first, universe.engine(), copy(&universe))
    });
    assert_eq!((auto.0, auto.1), (EngineKind::Dense, EngineKind::Tiles));
    assert!(auto.2 == tiles.2);
}

/// Copies of a soup, or different soups, far apart. Either way they are held as a tree.
fn scattered_soups(are_equal: bool) -> Cells {
    let one = |index: i64| {
        let mut random = Rng::with_seed(if are_equal { 0 } else { index as u64 });
        soup(&mut random, index % 16 * 256, index / 16 * 256, 32, 32)
    };
    (0..256).flat_map(one).collect()
}

#[test]
fn a_tree_starts_on_hashlife_only_if_its_squares_repeat() {
    let first = |are_equal| universe(&scattered_soups(are_equal), "B3/S23", &Options::new());
    assert_eq!(first(true).engine(), EngineKind::HashLife);
    assert_eq!(first(false).engine(), EngineKind::Tiles);
}

#[test]
fn auto_leaves_hashlife_for_chaos_that_only_looked_regular() {
    let mut cells = soup(&mut Rng::with_seed(17), -700, -700, 600, 600);
    let block = [(0, 0), (1, 0), (0, 1), (1, 1)];
    cells.extend((0..4096).flat_map(|at| placed(&block, 5000 + at % 64 * 8, at / 64 * 8)));
    let [mut auto, mut tiles] =
        [EngineKind::Auto, EngineKind::Tiles].map(|engine| universe(&cells, "B3/S23", &on(engine)));
    assert_eq!(auto.engine(), EngineKind::HashLife);
    auto.advance(3000).unwrap();
    tiles.advance(3000).unwrap();
    assert_eq!(auto.engine(), EngineKind::Tiles);
    assert!(copy(&auto) == copy(&tiles));
}

#[test]
fn auto_keeps_irregular_streams_that_pass_each_other_on_tiles() {
    let mut random = Rng::with_seed(18);
    let mut stream = |side: i64, direction: i64| -> Cells {
        let ship = GLIDER.map(|(x, y)| (x * direction, y * direction));
        let places = (0..1500).map(|index| index * 60 + random.i64(0..40));
        places.flat_map(|at| placed(&ship, at + side, at)).collect()
    };
    let streams = [stream(0, 1), stream(40, -1)];
    let both: Cells = streams.iter().flatten().map(|(&at, &state)| (at, state)).collect();
    let mut auto = universe(&both, "B3/S23", &Options::new());
    auto.advance_to(1 << 18, &mut Control::new().allowance(50_000_000)).unwrap();
    let moved =
        |index: usize, cells: i64| pattern(&streams[index]).translate(cells, cells).unwrap();
    assert!(copy(&auto) == moved(0, 1 << 16).union(&moved(1, -1 << 16)).unwrap());
}

#[test]
fn a_sparse_pattern_clear_of_the_edges_of_a_torus_starts_on_tiles() {
    let first = |corner| {
        let cells = soup(&mut Rng::with_seed(19), corner, corner, 300, 300);
        universe(&cells, "B3/S23:T2000,2000", &Options::new()).engine()
    };
    assert_eq!([first(0), first(-1000)], [EngineKind::Tiles, EngineKind::Dense]);
}

#[test]
fn a_lone_glider_laps_a_middling_torus_at_once() {
    let mut torus = universe(&placed(&GLIDER, 0, 0), "B3/S23:T1000,999", &Options::new());
    let mut control = Control::new().allowance(100_000_000);
    torus.advance_to(4 * 999_000 * 10u64.pow(9) + 4, &mut control).unwrap();
    assert!(copy(&torus) == pattern(&placed(&GLIDER, 1, 1)));
}

/// A goal may lie behind HashLife's trial, and the trial must not undo an edit.
#[test]
fn auto_agrees_with_tiles_through_stops_nearer_goals_and_edits() {
    let mut random = Rng::with_seed(12);
    let gun = Universe::new("gosper-gun".parse().unwrap(), &Options::new()).unwrap();
    let mut leads = 0;
    for grid in ["", "", "", ":T3000,2000", ":P3000,3000"] {
        let [mut auto, mut tiles] = [EngineKind::Auto, EngineKind::Tiles]
            .map(|engine| universe(&Cells::new(), &format!("B3/S23{grid}"), &on(engine)));
        for turn in 0..40 {
            if turn % 10 == 0 {
                let x = random.i64(-900..900);
                let added = copy(&gun).translate(x, -x).unwrap();
                let region = added.bounds().unwrap();
                auto.paste(&region, &added).unwrap();
                tiles.paste(&region, &added).unwrap();
            }
            let far = auto.generation() + 10_000_000;
            let mut control = Control::new().allowance(random.u64(..300_000));
            auto.advance_to(&far, &mut control).ok();
            leads += usize::from(auto.engine() == EngineKind::HashLife);
            auto.advance(random.u64(..600)).unwrap();
            if auto.generation() > 12_000.into() {
                break;
            }
            tiles.advance_to(auto.generation(), &mut Control::new()).unwrap();
            assert!(copy(&auto) == copy(&tiles), "{grid}, turn {turn}");
        }
    }
    assert!(leads > 0);
}

#[test]
fn running_out_of_memory_beside_an_edge_leaves_no_cell_outside() {
    let block = placed(&[(0, 0), (1, 0), (0, 1), (1, 1)], -20, -2000);
    let mut gliders = placed(&GLIDER, 1950, 1900);
    gliders.extend(soup(&mut Rng::with_seed(5), 1800, 1960, 60, 40));
    for (cells, rule) in
        [(&block, "B2/S:P4000,4000"), (&block, "B2/S:T4000,4000"), (&gliders, "B3/S23:K4000*,4000")]
    {
        let mut stops = 0;
        for bytes in (9..60).map(|kilobytes| kilobytes * 1000) {
            let mut ample = universe(cells, rule, &Options::new());
            let Ok(mut starved) =
                Universe::new(ample.document().unwrap(), &on(EngineKind::Tiles).memory(bytes))
            else {
                continue;
            };
            stops += usize::from(starved.advance(400).is_err());
            ample.advance(starved.generation()).unwrap();
            assert_eq!(summary(&starved), summary(&ample), "{rule} in {bytes} bytes");
        }
        assert!(stops > 0, "{rule}");
    }
}

#[test]
fn a_glider_wraps_round_a_tube_at_any_distance() {
    let mut tube = universe(&placed(&GLIDER, 0, 0), "B3/S23:T0,3000", &on(EngineKind::Tiles));
    let laps = Int::power_of_two(70) * 3000;
    tube.advance((&laps + 1490) * 4).unwrap();
    tube.advance(80).unwrap();
    let expected = pattern(&placed(&GLIDER, 1510, -1490)).translate(laps, 0).unwrap();
    assert!(copy(&tube) == expected);
}

#[test]
fn auto_keeps_single_steps_off_hashlife() {
    let mut universe = Universe::new("lidka".parse().unwrap(), &Options::new()).unwrap();
    for _ in 0..10_000 {
        universe.advance(1).unwrap();
        assert_ne!(universe.engine(), EngineKind::HashLife);
    }
}

#[test]
fn small_allowances_reach_the_same_cells_as_one_call() {
    let mut random = Rng::with_seed(10);
    let crowded = soup(&mut random, -150, -150, 300, 300);
    let cases = [
        (&crowded, "B3/S23", 3001u64),
        (&crowded, "B3/S23:T300,300", 9001),
        (&placed(&R_PENTOMINO, 0, 0), "B3/S23:P5000,5000", 30_001),
        (&crowded, "B3/S23", 1 << 40),
    ];
    for (cells, rule, generations) in cases {
        let mut whole = universe(cells, rule, &Options::new());
        whole.advance(generations).unwrap();
        let mut sliced = universe(cells, rule, &Options::new());
        let mut pauses = 0;
        while let Err(error) =
            sliced.advance_to(generations, &mut Control::new().allowance(random.u64(..50_000)))
        {
            assert_eq!(error.kind(), ErrorKind::Paused);
            pauses += 1;
        }
        assert!(pauses > 1 && copy(&sliced) == copy(&whole), "{rule} to {generations}");
    }
}

#[test]
fn cancelling_from_the_progress_callback_leaves_a_whole_generation() {
    let cells = soup(&mut Rng::with_seed(11), -100, -100, 200, 200);
    for rule in ["B34/S34:T200,200", "B34/S34"] {
        let (mut stopped, flag) = (universe(&cells, rule, &Options::new()), CancelFlag::new());
        let mut control = Control::new().cancel_flag(&flag).on_progress(|_| flag.cancel());
        let error = stopped.advance_to(Int::power_of_two(60), &mut control).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cancelled);
        let mut plain = universe(&cells, rule, &on(EngineKind::Dense));
        plain.advance(stopped.generation()).unwrap();
        assert!(!stopped.generation().is_zero() && copy(&stopped) == copy(&plain));
    }
}

#[test]
fn running_out_of_memory_leaves_a_whole_generation() {
    let cells = soup(&mut Rng::with_seed(12), 0, 0, 40, 40);
    for limit in [100_000, 170_000, 300_000] {
        let mut starved = universe(&cells, "B2/S", &Options::new().memory(limit));
        assert_eq!(starved.advance(1 << 20).unwrap_err().kind(), ErrorKind::Memory);
        let mut plain = universe(&cells, "B2/S", &on(EngineKind::Dense));
        plain.advance(starved.generation()).unwrap();
        assert_eq!(summary(&starved), summary(&plain));
    }
}

#[test]
fn misuse_is_an_error() {
    let mut life = universe(&placed(&GLIDER, 0, 0), "B3/S23", &Options::new());
    assert_eq!(life.advance(-1).unwrap_err().kind(), ErrorKind::Invalid);
    let state_two = Pattern::from_cells([(0, 0, 2)]).unwrap();
    let error = life.paste(&Rect::new(0, 0, 1, 1), &state_two).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    let board = Reader::new().rule("B0/S").read(&b"[[0,0],[0,0]]"[..]).unwrap();
    for engine in [EngineKind::Tiles, EngineKind::HashLife] {
        let error = Universe::new(board.clone(), &on(engine)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
    }
}

#[test]
fn a_long_run_in_a_tiny_memory_finishes_or_fails_with_little_work() {
    let mut random = Rng::with_seed(13);
    for kibibytes in (20..80).step_by(3) {
        let cells = soup(&mut random, 0, 0, 32, 32);
        let mut starved = universe(&cells, "B3/S23", &Options::new().memory(kibibytes << 10));
        let outcome = starved.advance_to(10u64.pow(9), &mut Control::new().allowance(1 << 31));
        assert!(outcome.err().is_none_or(|error| error.kind() == ErrorKind::Memory), "{kibibytes}");
        let mut ample = universe(&cells, "B3/S23", &Options::new());
        ample.advance(starved.generation()).unwrap();
        assert_eq!(summary(&starved), summary(&ample));
    }
}

/// Options whose conversions are cancelled at the check that takes the counter to 0.
fn cancelled_at_zero(options: &Options) -> (Options, Arc<AtomicI64>) {
    let checks_left = Arc::new(AtomicI64::new(-1));
    let counter = checks_left.clone();
    let check = CancelCheck(Arc::new(move || counter.fetch_sub(1, Relaxed) == 1));
    (options.cancelled_by(Some(check)), checks_left)
}

#[test]
fn a_cancel_stops_the_move_into_each_engine_and_out_of_it() {
    let cells = soup(&mut Rng::with_seed(14), 0, 0, 100, 100);
    let document = Document::new(pattern(&cells), Rule::default(), Topology::PLANE).unwrap();
    for engine in [EngineKind::Auto, EngineKind::Dense, EngineKind::Tiles, EngineKind::HashLife] {
        let (options, checks_left) = cancelled_at_zero(&on(engine));
        checks_left.store(1, Relaxed);
        let error = Universe::new(document.clone(), &options).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cancelled, "{engine}");

        let universe = Universe::new(document.clone(), &options).unwrap();
        // The dense engine's copy is a plain one of its memory.
        if universe.engine() != EngineKind::Dense {
            checks_left.store(1, Relaxed);
            assert_eq!(universe.copy(None).unwrap_err().kind(), ErrorKind::Cancelled, "{engine}");
        }
        assert_eq!(copy(&universe), *document.pattern(), "{engine}");
    }
}

#[test]
fn a_run_that_is_cancelled_inside_conversions_goes_on_to_the_same_cells() {
    let (mut random, mut cancels) = (Rng::with_seed(15), 0);
    for rule in
        ["B3/S23", "B36/S23:T300,300", "B3/S23:K200*,200", "B3/S23:P200,0", "345/2/4:T200,0"]
    {
        for engine in [EngineKind::Auto, EngineKind::Tiles] {
            let cells = soup(&mut random, -100, -100, 90, 90);
            let (options, checks_left) = cancelled_at_zero(&on(engine));
            let mut cancelled = universe(&cells, rule, &options);
            let mut plain = universe(&cells, rule, &on(EngineKind::Dense));
            for _ in 0..20 {
                checks_left.store(random.i64(1..30), Relaxed);
                if let Err(error) = cancelled.advance(random.u64(1..100)) {
                    assert_eq!(error.kind(), ErrorKind::Cancelled, "{rule} {engine}");
                    cancels += 1;
                }
                checks_left.store(-1, Relaxed);
                plain.advance_to(cancelled.generation(), &mut Control::new()).unwrap();
                assert_eq!(copy(&cancelled), copy(&plain), "{rule} {engine}");
            }
        }
    }
    assert!(cancels > 20, "{cancels}");
}

#[test]
fn what_a_cancelled_run_has_reached_can_be_copied() {
    let cells = soup(&mut Rng::with_seed(16), 0, 0, 100, 100);
    let (mut stopped, flag) =
        (universe(&cells, "B3/S23", &on(EngineKind::Tiles)), CancelFlag::new());
    flag.cancel();
    let outcome = stopped.advance_to(1_000_000, &mut Control::new().cancel_flag(&flag));
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(copy(&stopped).population(), stopped.population());
}
