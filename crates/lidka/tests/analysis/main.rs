//! `identify` and `search`, against published values and the reference stepper.

mod fates;
mod random;
mod searching;

use lidka::analysis::{Identification, Limits, identify};
use lidka::{Control, Document, Options, Pattern, Reader};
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
