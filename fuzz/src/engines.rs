//! Every engine beside the reference, on a rule, grid and pattern that the fuzzer chooses.

use arbitrary::{Result, Unstructured};
use fastrand::Rng;
use lidka::{
    Control, Document, Edges, EngineKind, ErrorKind, Int, Options, Pattern, Rule, Topology,
    Universe, instruction_sets,
};
use lidka_reference::{self as reference, Cells};

use crate::{ENGINES, random};

/// The reference is slow, so it stops once it has looked at about this many neighbours.
const REFERENCE_WORK: usize = 100_000;

/// Runs the case that `bytes` describe. Beyond the generations that the reference can afford, the
/// engines are compared with each other.
pub fn check(bytes: &[u8]) -> Result<()> {
    let choices = &mut Unstructured::new(bytes);
    let (rule, plain_rule) = rule(choices)?;
    let grid = grid(choices, &rule)?;
    let cells = cells(choices, &rule, &grid)?;
    let pattern = Pattern::from_cells(cells.iter().map(|(&(x, y), &state)| (x, y, state)));
    let mut document = match Document::new(pattern.unwrap(), rule, grid) {
        Ok(document) => document,
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
            return Ok(());
        }
    };
    let first = choices.int_in_range(0..=1)?;
    document.set_generation(first);

    let (mut expected, mut generation, mut work) = (cells_of(document.pattern()), first, 0);
    let last = first + choices.int_in_range(1..=40)?;
    while generation < last && work < REFERENCE_WORK {
        let window = (2 * plain_rule.reach() + 1).pow(2);
        work += (expected.len() + 1) * window * 4;
        expected = step(&expected, &plain_rule, document.topology(), generation);
        generation += 1;
    }
    let later = generation + choices.int_in_range(0..=160 / plain_rule.reach() as u64)?;

    let mut agreed = None;
    for engine in ENGINES {
        let options = Options::new().engine(engine).threads(choices.int_in_range(1..=3)?);
        let options = options.instruction_set(choices.choose(&instruction_sets())?).unwrap();
        let stops = [choices.int_in_range(first..=generation)?, generation, later];
        let allowance = 1 << (40 - choices.int_in_range(0..=30)?);
        let case = format!("{options:?} {stops:?} {allowance} {document:?}");
        match run(&document, &options, stops, allowance) {
            Ok([_, checked, last]) => {
                assert!(cells_of(&checked) == expected, "the reference differs: {case}");
                assert!(*agreed.get_or_insert(last.clone()) == last, "auto differs: {case}");
            }
            Err(error) if error.kind() == ErrorKind::Unsupported && engine != EngineKind::Auto => {}
            Err(error) => panic!("{error}: {case}"),
        }
    }
    Ok(())
}

/// The cells at each of `stops`, reached in slices of `allowance`.
fn run(
    document: &Document,
    options: &Options,
    stops: [u64; 3],
    allowance: u64,
) -> lidka::Result<[Pattern; 3]> {
    let mut universe = Universe::new(document.clone(), options)?;
    let mut patterns = <[Pattern; 3]>::default();
    for (stop, pattern) in stops.map(Int::from).into_iter().zip(&mut patterns) {
        while let Err(error) = universe.advance_to(&stop, &mut Control::new().allowance(allowance))
        {
            if error.kind() != ErrorKind::Paused {
                return Err(error);
            }
        }
        *pattern = universe.copy(None)?;
        assert_eq!(
            (universe.generation(), universe.population(), universe.bounds()),
            (stop, pattern.population(), pattern.bounds())
        );
    }
    Ok(patterns)
}

fn rule(choices: &mut Unstructured) -> Result<(Rule, reference::Rule)> {
    let rng = &mut Rng::with_seed(choices.arbitrary::<u16>()?.into());
    let (kind, has_b0) = (rng.usize(..5), choices.ratio(1, 4)?);
    let text = match choices.int_in_range(0..=7)? {
        0 | 1 => (*choices.choose(&["B3/S23", "B36/S23", "B2/S", "345/2/4", "/2/3"])?).to_owned(),
        2 | 3 => random::window_rule(rng, kind, 2, has_b0),
        4 => random::window_rule(rng, kind, choices.int_in_range(3..=256)?, false),
        5 => format!("W{}", 2 * rng.u8(..128)),
        6 => random::range_rule(rng, choices.int_in_range(1..=4)?, has_b0),
        _ => return Ok(tree_rule(rng)),
    };
    Ok((text.parse().unwrap(), reference::Rule::parse(&text)))
}

fn tree_rule(rng: &mut Rng) -> (Rule, reference::Rule) {
    /// The order in which a tree asks about cells. One of four neighbours skips the corners.
    const ORDER: [(i64, i64); 9] =
        [(-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1), (0, 0)];
    let (states, neighbours) = (rng.usize(2..20), 4 * rng.usize(1..=2));
    let text = random::tree(rng, states, neighbours);
    let nodes: Vec<Vec<usize>> =
        text.lines().filter_map(|line| line.split(' ').map(|n| n.parse().ok()).collect()).collect();
    let plain_rule = reference::Rule::from_fn(states as u16, 1, move |at| {
        let descend = |node: usize, &(dx, dy): &_| nodes[node][1 + usize::from(at(dx, dy))];
        ORDER[8 - neighbours..].iter().fold(nodes.len() - 1, descend) as u8
    });
    (Rule::from_table(&text).unwrap(), plain_rule)
}

fn grid(choices: &mut Unstructured, rule: &Rule) -> Result<Topology> {
    const SUFFIXES: [&str; 17] = [
        "", "", "", ":Pw,h", ":Tw,h", ":Pw,0", ":P0,h", ":T0,h", ":Tw,0", ":Tw+s,h", ":Tw,h-s",
        ":Kw*,h", ":Kw,h*", ":Kw*+1,h", ":Kw,h*+1", ":Cw,h", ":Sw",
    ];
    let long = choices.int_in_range(1..=600 / rule.reach().pow(2) as u64)?;
    let short = choices.int_in_range(1..=(4000 / long).min(80))?;
    let (width, height) = if choices.arbitrary()? { (long, short) } else { (short, long) };
    if choices.ratio(1, 4)? {
        let edges = *choices.choose(&[Edges::Dead, Edges::Wrap])?;
        return Ok(Topology::board(width, height, edges));
    }
    let suffix = choices.choose(&SUFFIXES)?.replace("Sw", &format!("S{short}"));
    let shift = choices.int_in_range(1..=70)?;
    let suffix = [("w", width), ("h", height), ("s", shift)]
        .iter()
        .fold(suffix, |suffix, (letter, number)| suffix.replace(letter, &number.to_string()));
    let name = if rule.table_text().is_some() { "Life".to_owned() } else { rule.to_string() };
    Ok(Rule::parse_with_grid(&format!("{name}{suffix}"), &[]).unwrap().1)
}

/// A few small soups, wrapped into the grid where it is finite.
fn cells(choices: &mut Unstructured, rule: &Rule, grid: &Topology) -> Result<Cells> {
    // Powers of two are where tiles and quadtree nodes meet.
    let origin = *choices.choose(&[0, 0, 1 << 12, -(1 << 31), 1 << 32, -(1 << 60)])?;
    let place = |position: i64, side: Option<u64>| match side.map(|length| length as i64) {
        Some(length) if grid.is_board() => position.rem_euclid(length),
        Some(length) => position.rem_euclid(length) - length / 2,
        None => origin + position,
    };
    let mut cells = Cells::new();
    for _ in 0..choices.int_in_range(1..=4)? {
        let [left, top] = choices.arbitrary::<[i8; 2]>()?.map(i64::from);
        let mut rng = Rng::with_seed(choices.arbitrary::<u8>()?.into());
        let (width, height) = (choices.int_in_range(1..=12)?, choices.int_in_range(1..=12)?);
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (left + x, top + y))) {
            let state = [0, 0, 1, rng.u8(1..=(rule.states() - 1) as u8)][rng.usize(..4)];
            cells.insert((place(x, grid.width()), place(y, grid.height())), state);
        }
    }
    cells.retain(|_, state| *state != 0);
    Ok(cells)
}

fn step(cells: &Cells, rule: &reference::Rule, grid: &Topology, generation: u64) -> Cells {
    let Some((width, height)) = grid.width().zip(grid.height()).filter(|_| grid.is_board()) else {
        return reference::step_grid(cells, rule, &grid.to_string(), generation, 1);
    };
    let positions = (0..height as i64).flat_map(|y| (0..width as i64).map(move |x| (x, y)));
    let states: Vec<u8> = positions.clone().map(|at| *cells.get(&at).unwrap_or(&0)).collect();
    let wraps = grid.edges() == Some(Edges::Wrap);
    let next = reference::step_board(&states, width as usize, height as usize, rule, wraps, 1);
    positions.zip(next).filter(|&(_, state)| state != 0).collect()
}

fn cells_of(pattern: &Pattern) -> Cells {
    pattern.cells().unwrap().into_iter().map(|(x, y, state)| ((x, y), state)).collect()
}
