//! What grows, how, and what it emits.

use crate::{life, read, report, report_within, scene};
use lidka::analysis::{Class, Growth, Identification, Kind, Limits};
use lidka::{Document, Options, Reader, Universe};
use lidka_reference::outside;

fn emits(report: &Identification) -> Vec<(&str, u64)> {
    report.emits().unwrap().collect()
}

fn from_golly(name: &str) -> Option<Document> {
    let path = outside::golly(&format!("Patterns/Life/{name}"))?;
    Some(Reader::new().read(&std::fs::read(path).unwrap()[..]).unwrap())
}

#[test]
fn a_gun_says_what_it_emits() {
    assert_eq!(
        life("gosper-gun").to_string(),
        "Grows for ever, linearly, with period 30.\nIt is a gun, and each period emits:
  1  glider  xq4_153"
    );
    let two = report(&scene(&[("gosper-gun", 0, 0), ("gosper-gun", 100, 0)]));
    assert_eq!((two.class(), two.speed()), (Some(Class::Gun), None));
    assert_eq!(emits(&two), [("xq4_153", 2)]);
    let marked = report(&read("gosper-gun", "LifeHistory"));
    assert_eq!(emits(&marked), [("xq4_153", 1)]);
}

#[test]
fn the_block_laying_switch_engine_is_a_puffer() {
    let layer = life("6bo$4bob2o$4bobo$4bo$2bo$obo!");
    assert_eq!(
        (layer.class(), layer.period(), layer.speed().as_deref(), emits(&layer)),
        (Some(Class::Puffer), Some(288), Some("c/12 diagonal"), vec![("xs4_33", 8)])
    );
}

#[test]
fn what_puffers_and_rakes_emit_accounts_for_their_growth() {
    for (name, class) in [
        ("Puffers/puffer-train.rle", Class::Puffer),
        ("Rakes/basic-rakes.rle", Class::Rake),
        ("Guns/vacuum-cleaner.rle", Class::Gun),
    ] {
        let Some(document) = from_golly(name) else { return };
        let found = report(&document);
        assert_eq!(found.class(), Some(class), "{name}");
        let mut universe = Universe::new(document, &Options::new()).unwrap();
        let mut population_after = |generations: u64| {
            universe.advance(generations).unwrap();
            u64::try_from(&universe.population()).unwrap()
        };
        // Blinkers and gliders have the same population in every phase.
        let cells_of = |code| u64::try_from(&read(code, "B3/S23").pattern().population()).unwrap();
        let emitted: u64 = emits(&found).iter().map(|&(code, count)| count * cells_of(code)).sum();
        let before = population_after(1 << 20);
        let after = population_after(12 * found.period().unwrap());
        assert_eq!(after - before, 12 * emitted, "{name}: {found}");
    }
}

#[test]
fn breeders_grow_quadratically() {
    for name in [
        "breeder.lif",
        "c4-diag-switch-engines.rle",
        "one-cell-thick-quadratic-growth-2596x1.rle",
        "p90-rake-factory.rle",
        "rake-breeder.rle",
        "spacefiller.rle",
        "switch-engine-breeder.rle",
        "switch-engine-breeder-MR.rle",
    ] {
        let Some(document) = from_golly(&format!("Breeders/{name}")) else { return };
        let found = report(&document);
        assert_eq!((found.growth(), found.class()), (Some(Growth::Quadratic), None), "{name}");
    }
}

#[test]
fn growth_that_a_distant_object_ends_is_not_proved() {
    let limits = Limits::new().max_generations(3000);
    for distance in [1 << 12, 1 << 20, 1 << 34] {
        let eaten = scene(&[("gosper-gun", 0, 0), ("eater", distance + 34, distance + 20)]);
        assert_eq!(report_within(&eaten, limits).kind(), Kind::Unknown, "{distance}");
    }
    let missed = scene(&[("gosper-gun", 0, 0), ("eater", 4096 + 84, 4096 + 20)]);
    assert_eq!(report_within(&missed, limits).class(), Some(Class::Gun));
}
