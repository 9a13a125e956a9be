use super::*;
use crate::engine::fixtures::pattern;
use crate::picture::Viewport;
use crate::{Edges, EngineKind, Pattern, Reader, Rect, Rule, Topology, Transform};
use fastrand::Rng;
use lidka_reference::{self as reference, Cells};
use std::cell::Cell;
use std::collections::BTreeMap;

thread_local!(static NOW: Cell<Duration> = const { Cell::new(Duration::ZERO) });

fn still_clock() -> Duration {
    NOW.get()
}

/// Makes every slice seem slow, so that snapshots are taken.
fn hasty_clock() -> Duration {
    NOW.replace(NOW.get() + Duration::from_millis(90))
}

fn editor(text: &str) -> Editor {
    Editor::new(text.parse().unwrap(), Options::new(), still_clock).unwrap()
}

fn finish(editor: &mut Editor) {
    while editor.work().unwrap() {}
}

fn go(editor: &mut Editor, generation: impl Into<Int>) {
    editor.go_to(generation.into()).unwrap();
    finish(editor);
}

fn cells(editor: &Editor) -> Pattern {
    editor.universe().copy(None).unwrap()
}

fn listed(editor: &Editor) -> Cells {
    cells(editor).cells().unwrap().into_iter().map(|(x, y, state)| ((x, y), state)).collect()
}

fn at(x: i64, y: i64) -> (Int, Int) {
    (x.into(), y.into())
}

fn state(editor: &Editor) -> (Pattern, Int, Rule, Topology) {
    let universe = editor.universe();
    (cells(editor), universe.generation(), universe.rule().clone(), universe.topology().clone())
}

fn files(work: &SavedWork) -> BTreeMap<String, Vec<u8>> {
    work.file_names().map(|name| (name.to_owned(), work.file(name).unwrap())).collect()
}

fn reloaded(editor: &mut Editor) -> Editor {
    let (work, options) = (editor.save().unwrap(), editor.options().clone());
    Editor::restore(&work.manifest(), &files(&work), options, editor.clock).unwrap()
}

fn change_at_random(editor: &mut Editor, random: &mut Rng) {
    let mut point = || at(random.i64(-12..12), random.i64(-12..12));
    let (from, to, corner) = (point(), point(), point());
    let pen = random.u16(..editor.universe().rule().states()) as u8;
    if editor.selection().is_none() || random.bool() {
        editor.select(Some(Rect::new(corner.0, corner.1, random.u8(13..20), random.u8(13..20))));
    }
    let now = editor.universe().generation();
    match random.u8(..16) {
        0..=2 => {
            editor.draw_line(&from, &to, pen).and_then(|()| editor.draw_line(&to, &at(0, 0), pen))
        }
        3 | 4 => editor.go_to(now + random.u8(1..9)),
        5 => editor.go_to((now - random.u8(1..9)).max(editor.earliest().clone())),
        6 => editor
            .move_selection(&from.0, &from.1)
            .and_then(|()| editor.move_selection(&to.0, &to.1)),
        7 => editor.transform_selection(Transform::RotateClockwise),
        8 => editor.fill_selection(random.u64(..), pen),
        9 => editor.delete_selection(),
        10 => editor.advance_selection(),
        11 => {
            let rule =
                random.choice(["B3/S23", "B36/S23", "/2/3", "WireWorld", "B026/S1"]).unwrap();
            editor.set_rule(rule, &Reader::new(), true).map(drop)
        }
        12 if editor.options().engine == EngineKind::Auto => {
            editor.set_edges(random.choice([Edges::Open, Edges::Wrap, Edges::Dead]).unwrap())
        }
        13 => editor.reset(),
        14 => editor.open_soup(12, random.u64(..)),
        _ => editor.clear(),
    }
    .unwrap();
    finish(editor);
    editor.end_change();
}

#[test]
fn undo_and_redo_give_back_every_state_also_after_saving() {
    for seed in 0..24 {
        let mut random = Rng::with_seed(seed);
        let engine = [EngineKind::Auto, EngineKind::HashLife, EngineKind::Tiles][seed as usize % 3];
        let clock = if seed % 2 == 0 { still_clock } else { hasty_clock };
        let options = Options::new().engine(engine);
        let mut editor = Editor::new("acorn".parse().unwrap(), options, clock).unwrap();
        let (mut states, mut position) = (vec![state(&editor)], 0_usize);
        for turn in 0..100 {
            match random.u8(..10) {
                0 | 1 => {
                    for _ in 0..random.u8(1..5) {
                        assert_eq!(editor.undo().unwrap().is_some(), position > 0);
                        position = position.saturating_sub(1);
                    }
                }
                2 => {
                    for _ in 0..random.u8(1..5) {
                        assert_eq!(editor.redo().unwrap().is_some(), position + 1 < states.len());
                        position = (position + 1).min(states.len() - 1);
                    }
                }
                3 => editor = reloaded(&mut editor),
                _ => {
                    change_at_random(&mut editor, &mut random);
                    if editor.log.position != position {
                        position += 1;
                        states.splice(position.., [state(&editor)]);
                    }
                }
            }
            finish(&mut editor);
            assert!(state(&editor) == states[position], "seed {seed}, turn {turn}");
            assert_eq!(*editor.population(), states[position].0.population());
        }
    }
}

#[test]
fn going_back_past_edits_matches_the_reference() {
    let life = reference::Rule::parse("B3/S23");
    for clock in [still_clock, hasty_clock] {
        let mut random = Rng::with_seed(3);
        let mut editor = Editor::new("acorn".parse().unwrap(), Options::new(), clock).unwrap();
        let mut past = vec![listed(&editor)];
        for _ in 0..150 {
            let (x, y) = (random.i64(-5..5), random.i64(-5..5));
            editor.toggle(&x.into(), &y.into()).unwrap();
            let last = past.last_mut().unwrap();
            if last.remove(&(x, y)).is_none() {
                last.insert((x, y), 1);
            }
            let goal = past.len().saturating_add_signed(random.isize(-7..7));
            while past.len() <= goal {
                past.push(reference::step_plane(&past[past.len() - 1], &life, 0, 1));
            }
            past.truncate(goal + 1);
            go(&mut editor, goal as u64);
            assert_eq!(cells(&editor), pattern(&past[goal]));
        }
    }
}

#[test]
fn reset_returns_to_the_last_edit_and_then_to_the_start() {
    let mut editor = editor("acorn");
    let start = cells(&editor);
    go(&mut editor, 40);
    editor.toggle(&100.into(), &100.into()).unwrap();
    let edited = cells(&editor);
    go(&mut editor, 90);
    for (expected, generation) in [(edited, 40), (start.clone(), 0), (start, 0)] {
        editor.reset().unwrap();
        finish(&mut editor);
        assert_eq!((cells(&editor), editor.universe().generation()), (expected, generation.into()));
    }
}

#[test]
fn a_replay_is_not_shown_and_can_be_given_up() {
    let mut editor = editor("x = 0, y = 0, rule = B34/S34:T300,300\n!");
    editor.open_soup(0, 1).unwrap();
    go(&mut editor, 30_000);
    let before = state(&editor);
    editor.go_by((-1).into()).unwrap();
    editor.work().unwrap();
    assert!(editor.is_busy() && state(&editor) == before);
    editor.pause();
    assert_eq!(editor.next_undo(), Some(Action::Run));
    editor.go_by((-1).into()).and_then(|()| editor.go_by((-1).into())).unwrap();
    finish(&mut editor);
    assert_eq!(editor.universe().generation(), 29_998.into());
}

#[test]
fn a_selection_passes_over_other_cells_and_turns_in_place() {
    let mut editor = editor("2o3b2o$o4b2o!");
    let start = cells(&editor);
    editor.select(Some(Rect::new(0, 0, 3, 2)));
    for _ in 0..10 {
        editor.move_selection(&1.into(), &0.into()).unwrap();
    }
    assert_eq!(cells(&editor), *"5b2o3b2o$5b2o3bo!".parse::<Document>().unwrap().pattern());
    let moved = cells(&editor);
    for turn in 1..=4 {
        editor.transform_selection(Transform::RotateClockwise).unwrap();
        assert_eq!(cells(&editor) == moved, turn == 4);
    }
    for _ in 0..5 {
        editor.undo().unwrap();
    }
    assert_eq!((cells(&editor), editor.selection()), (start, Some(&Rect::new(0, 0, 3, 2))));
}

#[test]
fn after_undo_a_paste_still_leaves_the_cells_under_it() {
    let mut editor = editor("2o$2o!");
    let line = "5o!".parse::<Document>().unwrap().pattern;
    editor.place(&Piece::new(line, Rect::new(0, 0, 5, 1))).unwrap();
    for _ in 0..2 {
        editor.move_selection(&0.into(), &10.into()).unwrap();
        assert_eq!(cells(&editor), *"2o$2o9$5o!".parse::<Document>().unwrap().pattern());
        editor.undo().unwrap();
    }
}

#[test]
fn cells_that_a_grid_has_no_room_for_are_reported() {
    let mut editor = editor("glider");
    go(&mut editor, 400);
    editor.set_rule("Life:T12,12", &Reader::new(), false).unwrap();
    assert_eq!((cells(&editor).population(), editor.take_warnings()), (5.into(), vec![]));
    editor.select(editor.universe().bounds());
    editor.move_selection(&5.into(), &0.into()).unwrap();
    assert_eq!(editor.take_warnings(), ["left out the cells beyond the grid's edge: 2"]);
    editor.move_selection(&(-5).into(), &0.into()).unwrap();
    assert_eq!((cells(&editor).population(), editor.take_warnings()), (5.into(), vec![]));
    editor.set_rule("Life:T2,2", &Reader::new(), false).unwrap();
    assert_eq!(editor.take_warnings().len(), 1);
}

#[test]
fn advancing_a_selection_leaves_the_rest_and_the_generation() {
    let mut editor = editor("3o7b3o!");
    editor.select(Some(Rect::new(0, 0, 3, 1)));
    editor.advance_selection().unwrap();
    let expected = [(1, -1), (1, 0), (1, 1), (10, 0), (11, 0), (12, 0)].map(|cell| (cell, 1));
    assert_eq!((listed(&editor), editor.universe().generation()), (expected.into(), Int::ZERO));
    assert_eq!(editor.selection(), Some(&Rect::new(0, -1, 3, 3)));
}

#[test]
fn states_that_a_rule_lacks_are_converted_only_on_request() {
    for (rule, expected) in [("/2/3", "o!"), ("LifeHistory", "o!"), ("WireWorld", "2o!")] {
        let mut editor = editor(&format!("x = 2, y = 1, rule = {rule}\nAB!"));
        assert!(!editor.set_rule("Life", &Reader::new(), false).unwrap());
        assert_eq!(editor.next_undo(), None);
        assert!(editor.set_rule("Life", &Reader::new(), true).unwrap());
        assert_eq!(cells(&editor), *expected.parse::<Document>().unwrap().pattern());
    }
}

fn play_for(editor: &mut Editor, frames: u32) -> Int {
    editor.play();
    for _ in 0..frames {
        editor.tick();
        finish(editor);
        NOW.set(NOW.get() + Duration::from_secs(1) / 60);
    }
    editor.universe().generation()
}

#[test]
fn playing_keeps_its_rate_and_hyperspeed_starts_again_from_one() {
    let mut editor = editor("glider");
    NOW.set(Duration::from_secs(9));
    assert_eq!(play_for(&mut editor, 600), 160.into());
    editor.set_hyperspeed(true);
    assert!(play_for(&mut editor, 600) > Int::power_of_two(39));
    go(&mut editor, 0);
    assert_eq!(play_for(&mut editor, 10), 5.into());
}

#[test]
fn one_undo_takes_back_opening_with_the_run_that_it_started() {
    let mut editor = editor("glider");
    let start = state(&editor);
    editor.open("acorn".parse().unwrap()).unwrap();
    editor.play_opened();
    editor.tick();
    finish(&mut editor);
    assert_eq!(editor.universe().generation(), 1.into());
    assert_eq!(editor.undo().unwrap(), Some(Action::Open));
    assert!(state(&editor) == start);
}

#[test]
fn very_many_edits_stay_within_bounds_and_the_latest_can_be_undone() {
    let mut editor = editor("o!");
    for x in 1..4200 {
        editor.toggle(&x.into(), &0.into()).unwrap();
    }
    assert!(editor.log.entries.len() <= 2000 && editor.log.chain(editor.version).count() < 4000);
    for population in (3900..4200).rev() {
        editor.undo().unwrap();
        assert_eq!(cells(&editor).population(), population.into());
    }
}

#[test]
fn the_camera_stays_on_a_selected_ship_until_it_is_gone() {
    let mut editor = editor("bo$2bo$3o20$30b2o$30b2o!");
    editor.select(Some(Rect::new(-1, -1, 5, 5)));
    let follower = Follower::new(&mut editor).unwrap();
    assert!(follower.speed().unwrap().starts_with("c/4"));
    let mut viewport = Viewport::new(9, 9);
    go(&mut editor, Int::power_of_two(80) + 1);
    assert!(follower.aim(&editor, &mut viewport).unwrap());
    assert_eq!(editor.universe().copy(Some(&viewport.region())).unwrap().population(), 5.into());
    editor.select(Some(viewport.region()));
    editor.delete_selection().unwrap();
    assert!(!follower.aim(&editor, &mut viewport).unwrap());
}

#[test]
fn a_line_of_hexagons_has_no_gaps() {
    for (dx, dy) in [(5, -5), (-7, 2), (3, -8), (6, 6), (-2, -5)] {
        let mut editor = editor("x = 0, y = 0, rule = B2/S34H\n!");
        editor.draw_line(&(0.into(), 0.into()), &(dx.into(), dy.into()), 1).unwrap();
        let line = listed(&editor);
        assert!(line.contains_key(&(0, 0)) && line.contains_key(&(dx, dy)));
        let ahead = |&(x, y): &(i64, i64)| [(x + 1, y), (x, y + 1), (x + 1, y + 1)];
        let joints = line.keys().flat_map(ahead).filter(|cell| line.contains_key(cell));
        assert!(joints.count() + 1 >= line.len(), "{line:?}");
    }
}

#[test]
fn damaged_or_newer_work_is_refused() {
    let mut editor = editor("glider");
    go(&mut editor, 4);
    editor.toggle(&9.into(), &9.into()).unwrap();
    let work = editor.save().unwrap();
    let (manifest, files) = (work.manifest(), files(&work));
    for (old, new, message) in [
        ("\"version\":1", "\"version\":2", "later release"),
        ("\"position\":2", "\"position\":3", "damaged"),
        ("\"base\":[0,", "\"base\":[1,", "damaged"),
        ("\"0.mc\"", "\"7.mc\"", "damaged"),
        ("\"snapshot\"", "\"other\"", "damaged"),
    ] {
        let changed = manifest.replace(old, new);
        let outcome = Editor::restore(&changed, &files, Options::new(), still_clock);
        assert!(outcome.err().unwrap().message().contains(message), "{new}");
    }
}
