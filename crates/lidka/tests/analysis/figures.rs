//! Heat, mod, rotor and the range of rules, against the reference stepper.

use crate::{cells, life, normalised, read, report, report_within, soup, turnings};
use fastrand::Rng;
use lidka::analysis::{Identification, Kind, Limits};
use lidka::{Document, Topology};
use lidka_reference::{self as reference, Cells, step_grid};
use std::collections::BTreeSet;

/// One period of phases, and the first again.
fn phases(first: &Cells, rule: &str, period: u64) -> Vec<Cells> {
    let (name, grid) = rule.split_at(rule.find(':').unwrap_or(rule.len()));
    let (rule, mut phases) = (reference::Rule::parse(name), vec![first.clone()]);
    for time in 0..period {
        phases.push(step_grid(&phases[time as usize], &rule, grid, time, 1));
    }
    phases
}

/// Works out each figure of an oscillator or spaceship from its definition.
pub fn check(document: &Document, rule: &str, report: &Identification) {
    let period = report.period().unwrap() as usize;
    let all = phases(&cells(document.pattern()), rule, period as u64);
    let context = format!("{rule}, {:?}: {report}", all[0]);
    let places: BTreeSet<_> = all.iter().flat_map(|phase| phase.keys()).collect();
    let histories: Vec<Vec<_>> =
        places.iter().map(|at| all.iter().map(|phase| phase.get(at)).collect()).collect();
    let changes = |states: &Vec<_>| states.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let heat = histories.iter().map(changes).sum::<usize>() as f64 / period as f64;
    let populations = || all.iter().map(|phase| phase.len() as u64);
    assert_eq!(
        (report.heat(), report.min_population(), report.max_population()),
        (Some(heat), populations().min(), populations().max()),
        "{context}"
    );
    if report.kind() == Kind::Oscillator {
        let own_period = |states: &Vec<_>| {
            (1..).find(|lag| (0..period).all(|t| states[t] == states[(t + lag) % period])).unwrap()
        };
        let with_period = |wanted| histories.iter().filter(|it| own_period(it) == wanted).count();
        let (stator, strict, total) = (with_period(1), with_period(period), histories.len());
        assert_eq!(
            [report.rotor(), report.stator()],
            [total - stator, stator].map(|count| Some(count as u64)),
            "{context}"
        );
        assert_eq!(
            [report.volatility(), report.strict_volatility()],
            [total - stator, strict].map(|count| Some(count as f64 / total as f64)),
            "{context}"
        );
    } else {
        assert_eq!((report.rotor(), report.volatility()), (None, None), "{context}");
    }
    if !rule.contains(['H', ':']) {
        let shapes = turnings(&all[0]).map(|turned| normalised(&turned).0);
        let step = if rule.starts_with("B0") { 2 } else { 1 };
        let is_copy = |&time: &usize| shapes.contains(&normalised(&all[time]).0);
        let modulus = (step..).step_by(step).find(is_copy).map(|time| time as u64);
        assert_eq!(report.modulus(), modulus, "{context}");
    }
    for end in [report.min_rule(), report.max_rule()].into_iter().flatten() {
        let end = end.to_string() + &rule[rule.find(':').unwrap_or(rule.len())..];
        assert!(phases(&all[0], &end, period as u64) == all, "under {end}: {context}");
    }
}

#[test]
fn the_figures_of_what_soups_leave_follow_their_definitions() {
    let mut rng = Rng::with_seed(8);
    let limits = Limits::new().max_generations(300).max_population(200);
    for rule in [
        "B3/S23",
        "B36/S125",
        "B2-a/S12",
        "B2e3ai/S1c23",
        "B2/S34H",
        "345/2/4",
        "B026/S1",
        "R2,C0,M0,S3..4,B4..4,NN",
    ] {
        let mut codes = BTreeSet::new();
        for round in 0..150 {
            let pattern = soup(&mut rng, 3 + round % 4, 3 + round % 3);
            let document = Document::new(pattern, rule.parse().unwrap(), Topology::PLANE).unwrap();
            let found = report_within(&document, limits);
            codes.extend(found.census().into_iter().flatten().map(|(code, _)| code.to_owned()));
        }
        codes.retain(|code| code.starts_with("xp") || code.starts_with("xq"));
        assert!(!codes.is_empty(), "{rule} left nothing that changes");
        for code in codes {
            let document = read(&code, rule);
            check(&document, rule, &report(&document));
        }
    }
    for rule in ["B3/S23:T6,7", "B3/S23:K8*,6", "B0123478/S01234678"] {
        let document = read("glider", rule);
        check(&document, rule, &report(&document));
    }
}

#[test]
fn published_figures() {
    let rules = |report: &Identification| {
        [report.min_rule(), report.max_rule()].map(|rule| rule.unwrap().to_string())
    };
    assert_eq!(rules(&life("glider")), ["B3aijn/S2ae3jnr", "B2ikn34-r5-n678/S0234-k5678"]);
    assert_eq!(rules(&life("block"))[0], "B/S3a");
    assert_eq!(life("block").heat(), None);
    assert!(report(&read("xq1_03_3", "/2/3")).heat().is_some());
    let pulsar = life("pulsar");
    assert_eq!((pulsar.rotor(), pulsar.stator()), (Some(64), Some(24)));
    assert_eq!(
        life("blinker").to_string(),
        "An oscillator of 3 cells, with period 2.
  name:          blinker
  apgcode:       xp2_7
  population:    3
  heat:          4
  mod:           1
  rotor:         4 cells
  stator:        1 cell
  volatility:    0.80, strictly 0.80
  least rule:    B3i/S2i
  greatest rule: B2-a345678/S01c2345678"
    );
}

#[test]
fn marks_are_ignored_unless_they_act_on_live_cells() {
    for rule in ["LifeHistory", "LifeSuper", "LifeInvestigator"] {
        let glider = report(&read("glider", rule));
        assert_eq!((glider.name(), glider.heat()), (Some("glider"), Some(4.0)), "{rule}");
    }
    let marked = report(&read("BCD$2BA$E2A!", "LifeHistory"));
    assert_eq!(marked.apgcode(), Some("xq4_153"));
    // A boundary cell lies in the glider's way.
    let stopped = report(&read(".A$2.A$3A6$8.F!", "LifeHistory"));
    assert_eq!(stopped.kind(), Kind::Settles, "{stopped}");
}
