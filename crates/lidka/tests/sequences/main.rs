//! A universe that is used many times, as a viewer uses it. The fuzz target `sequences` makes the
//! same calls.

mod calls;
mod scenes;

use calls::Tally;
use lidka::{Options, Universe};

/// About one seed in 2,500 has a scan for escaped ships come soon after a jump.
const RARE_SEEDS: [u64; 4] = [6541, 7513, 8570, 9516];

#[test]
fn the_cells_are_right_after_every_call() {
    let mut tally = Tally::default();
    for seed in (0..120).chain(RARE_SEEDS) {
        let mut bytes = [0; 128];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        println!("seed {seed}");
        calls::check(&bytes, &mut tally).ok();
    }
    let Tally { long_jumps, pauses, cancels, pastes, memory_errors, engine_changes, .. } = tally;
    let counts = [long_jumps, pauses, cancels, pastes, memory_errors, engine_changes];
    assert!(tally.checked_calls > 10_000 && counts.iter().all(|&count| count > 10), "{tally:?}");
}

#[test]
fn single_steps_after_a_jump_leave_an_escaped_glider_where_it_is() {
    let document = include_str!("../faults/late-step.rle").parse().unwrap();
    let mut universe = Universe::new(document, &Options::new()).unwrap();
    universe.advance(400).unwrap();
    universe.advance(983_040).unwrap();
    for _ in 0..500 {
        universe.advance(1).unwrap();
        assert!(*universe.bounds().unwrap().width() > 246_000.into());
    }
    assert_eq!(*universe.bounds().unwrap().width(), 246_142.into());
}
