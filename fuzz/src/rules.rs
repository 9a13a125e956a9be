//! Parsing any text as a rule or a `.rule` file.

use lidka::picture::{Palette, Theme};
use lidka::{Document, Edges, ErrorKind, Pattern, Rule, Topology, Universe};

use crate::{ENGINES, options};

/// Checks that the canonical form of a rule and its grid is read back as the same.
pub fn check_notation(text: &str) {
    let Ok((rule, grid)) = Rule::parse_with_grid(text, &[]) else { return };
    let canonical = format!("{rule}{grid}");
    let again =
        Rule::parse_with_grid(&canonical, &[]).unwrap_or_else(|e| panic!("{canonical}: {e}"));
    assert_eq!((rule, grid), again);
}

/// Checks that every engine steps an accepted `.rule` file alike, and within its states.
pub fn check_file(text: &str) {
    const SIDE: usize = 8;
    let Ok(rule) = Rule::from_table(text) else { return };
    let last_state = (rule.states() - 1) as u8;
    std::hint::black_box(Palette::new(&rule, Theme::default()));

    let mut random = fastrand::Rng::with_seed(text.len() as u64);
    let states = [(); SIDE * SIDE].map(|()| random.u8(..=last_state) * random.u8(..2));
    let pattern = Pattern::from_bytes(&states, SIDE, SIDE).unwrap();
    let torus = Topology::board(SIDE as u64, SIDE as u64, Edges::Wrap);
    let document = Document::new(pattern.clone(), rule.clone(), Topology::PLANE)
        .or_else(|_| Document::new(pattern, rule, torus))
        .unwrap();
    let mut results = ENGINES[1..].iter().filter_map(|&engine| {
        let stepped = Universe::new(document.clone(), &options().engine(engine))
            .and_then(|mut universe| universe.advance(2).and_then(|()| universe.copy(None)));
        stepped
            .inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}"))
            .ok()
    });
    let first = results.next().expect("some engine runs every rule");
    assert!(first.cells().unwrap().iter().all(|cell| cell.2 <= last_state));
    results.for_each(|other| assert_eq!(other, first));
}
