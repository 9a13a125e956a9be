//! The calls of `analysis`, against published values and the reference stepper.

mod edits;
mod fates;
mod figures;
mod growth;
mod lexicon;
mod parts;
mod random;
mod searching;

use fastrand::Rng;
use lidka::analysis::{Identification, Limits, identify};
use lidka::{Control, Document, Options, Pattern, Reader, Rule, Topology};
use lidka_reference::Cells;

/// A built-in name, an apgcode or the text of a file.
fn read(text: &str, rule: &str) -> Document {
    let reader = Reader::new().rule(rule);
    reader.read_name(text).unwrap().unwrap_or_else(|| reader.read(text.as_bytes()).unwrap())
}

fn report_within(document: &Document, limits: Limits) -> Identification {
    identify(document, &limits, &Options::new().threads(1), &mut Control::new()).unwrap()
}

fn report(document: &Document) -> Identification {
    report_within(document, Limits::new())
}

fn life(text: &str) -> Identification {
    report(&read(text, "B3/S23"))
}

fn census(report: &Identification) -> Vec<(&str, u64)> {
    report.census().map_or(Vec::new(), Iterator::collect)
}

fn cells(pattern: &Pattern) -> Cells {
    pattern.cells().unwrap().into_iter().map(|(x, y, state)| ((x, y), state)).collect()
}

/// Several patterns, each with its corner at the given place.
fn scene(parts: &[(&str, i64, i64)]) -> Document {
    let pattern = parts.iter().fold(Pattern::default(), |all, &(text, x, y)| {
        let part = read(text, "B3/S23").pattern().clone();
        let bounds = part.bounds().unwrap();
        all.union(&part.translate(-bounds.x() + x, -bounds.y() + y).unwrap()).unwrap()
    });
    Document::new(pattern, Rule::default(), Topology::PLANE).unwrap()
}

fn soup(rng: &mut Rng, width: i64, height: i64) -> Pattern {
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y, 1)));
    Pattern::from_cells(places.filter(|_| rng.bool()).collect::<Vec<_>>()).unwrap()
}

fn normalised(cells: &Cells) -> (Cells, (i64, i64)) {
    let (left, top) = cells.keys().next().copied().unwrap_or_default();
    (cells.iter().map(|(&(x, y), &state)| ((x - left, y - top), state)).collect(), (left, top))
}

/// The cells in all eight orientations, in the order of [`ORIENTATIONS`].
fn turnings(cells: &Cells) -> [Cells; 8] {
    ORIENTATIONS.map(|(_, [a, b, c, d])| {
        cells.iter().map(|(&(x, y), &state)| ((a * x + b * y, c * x + d * y), state)).collect()
    })
}

/// Each takes (x, y) to (ax + by, cx + dy).
const ORIENTATIONS: [(&str, [i64; 4]); 8] = [
    ("identity", [1, 0, 0, 1]),
    ("rotate-90", [0, -1, 1, 0]),
    ("rotate-180", [-1, 0, 0, -1]),
    ("rotate-270", [0, 1, -1, 0]),
    ("flip-x", [-1, 0, 0, 1]),
    ("flip-y", [1, 0, 0, -1]),
    ("transpose", [0, 1, 1, 0]),
    ("anti-transpose", [0, -1, -1, 0]),
];

fn advanced(document: &Document, generations: impl Into<lidka::Int>) -> Document {
    let mut universe = lidka::Universe::new(document.clone(), &Options::new()).unwrap();
    universe.advance(generations).unwrap();
    universe.document().unwrap()
}

fn document_of(cells: &Cells, rule: &str) -> Document {
    let pattern = Pattern::from_cells(cells.iter().map(|(&(x, y), &state)| (x, y, state)));
    let (rule, topology) = Rule::parse_with_grid(rule, &[]).unwrap();
    Document::new(pattern.unwrap(), rule, topology).unwrap()
}

fn moved(cells: &Cells, dx: i64, dy: i64) -> Cells {
    cells.iter().map(|(&(x, y), &state)| ((x + dx, y + dy), state)).collect()
}

/// The top-left corner of the bounds.
fn corner(cells: &Cells) -> (i64, i64) {
    cells.keys().fold((i64::MAX, i64::MAX), |(left, top), &(x, y)| (left.min(x), top.min(y)))
}
