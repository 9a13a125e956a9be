//! What the Life Lexicon, as it comes with Golly, says of its patterns.

use crate::{figures, read, report, report_within};
use lidka::Document;
use lidka::analysis::{Class, Identification, Kind, Limits};
use lidka_reference::outside;
use std::collections::BTreeMap;

struct Entry {
    /// What stands in brackets after the name, such as `p2` or `c/4 diagonally, p4`.
    note: String,
    pattern: Document,
}

impl Entry {
    fn report(&self) -> Identification {
        report(&self.pattern)
    }
}

/// The entries that have a picture, by their anchors.
fn entries() -> Option<BTreeMap<String, Entry>> {
    let pages = outside::golly("Help/Lexicon")?.read_dir().unwrap();
    let pages = pages.map(|page| page.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|it| it == "htm"));
    let text: String = pages.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let entry = |text: &str| {
        let (anchor, rest) = text.split_once('>')?;
        let note = rest.split_once("</b>")?.1.strip_prefix(" (").and_then(|it| it.split_once(')'));
        let picture = rest.split_once("\"lexpatt:\">")?.1.split_once("</a>")?.0.trim();
        // A few entries are macrocell files, or have letters that mark places.
        let pattern =
            picture.chars().all(|it| ".O\n".contains(it)).then(|| read(picture, "B3/S23"))?;
        Some((anchor.to_owned(), Entry { note: note.map_or("", |it| it.0).to_owned(), pattern }))
    };
    Some(text.split("<p><a name=").filter_map(entry).collect())
}

#[test]
fn oscillators_and_ships_have_their_periods_and_the_figures_of_the_reference_stepper() {
    let Some(entries) = entries() else { return };
    let mut count = 0;
    for (name, entry) in &entries {
        let period =
            entry.note.rsplit(", ").next().and_then(|it| it.strip_prefix('p')?.parse().ok());
        let population = u64::try_from(&entry.pattern.pattern().population()).unwrap();
        if period.is_none_or(|period: u64| period * population > 10_000) {
            continue;
        }
        let report = report_within(&entry.pattern, Limits::new().max_generations(400));
        if matches!(report.kind(), Kind::Oscillator | Kind::Spaceship) {
            assert_eq!(report.period(), period, "{name}");
            figures::check(&entry.pattern, "B3/S23", &report);
            count += 1;
        }
    }
    assert!(count > 200, "only {count} entries were checked");
}

#[test]
fn the_examples_of_heat_volatility_and_mod_hold() {
    let Some(entries) = entries() else { return };
    assert_eq!(entries["glider"].report().heat(), Some(4.0));
    for name in
        ["achimsp16", "figure8", "koksgalaxy", "mazing", "pentadecathlon", "phoenix", "tumbler"]
    {
        assert_eq!(entries[name].report().volatility(), Some(1.0), "{name}");
    }
    // A pinwheel's casing turns with it, and a tumbler is a flipper.
    for (name, modulus) in [("pinwheel", 1), ("tumbler", 7), ("lwss", 2), ("pentadecathlon", 15)] {
        assert_eq!(entries[name].report().modulus(), Some(modulus), "{name}");
    }
}

#[test]
fn growing_patterns_are_what_their_entries_call_them() {
    let Some(entries) = entries() else { return };
    for (name, class, period, speed) in [
        ("gosperglidergun", Class::Gun, 30, None),
        ("simkinglidergun", Class::Gun, 120, None),
        ("newgun", Class::Gun, 46, None),
        ("spacerake", Class::Rake, 20, Some("c/2 orthogonal")),
        ("blinkerpuffer", Class::Puffer, 8, Some("c/2 orthogonal")),
        ("puffertrain", Class::Puffer, 140, Some("c/2 orthogonal")),
        ("noahsark", Class::Puffer, 1344, Some("c/12 diagonal")),
        ("wickstretcher", Class::Wickstretcher, 5, Some("c/4 orthogonal")),
        ("tubstretcher", Class::Wickstretcher, 4, Some("c/4 diagonal")),
    ] {
        let report = entries[name].report();
        assert_eq!(
            (report.class(), report.period(), report.speed().as_deref()),
            (Some(class), Some(period), speed),
            "{name}"
        );
    }
    // The entry names ten kinds of object.
    assert_eq!(entries["noahsark"].report().emits().unwrap().count(), 10);
}
