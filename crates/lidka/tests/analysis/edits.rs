//! `replace`, `rewind`, and the set operations that go with them.

use crate::{advanced, cells, corner, document_of, moved, read, soup, turnings};
use fastrand::Rng;
use lidka::analysis::{replace, rewind};
use lidka::{Control, Document, ErrorKind, Int, Options, Pattern, Result, Transform};
use lidka_reference::{self as reference, Cells, step_plane};

fn replaced(part: &Cells, new: &Cells, all: &Cells) -> Cells {
    let [part, new, all] = [part, new, all].map(|cells| document_of(cells, "B3/S23"));
    cells(replace(&part, &new, &all, &Options::new(), &mut Control::new()).unwrap().pattern())
}

fn rewound(document: &Document, generations: impl Into<Int>) -> Result<Document> {
    rewind(document, generations, &Options::new(), &mut Control::new())
}

#[test]
fn a_replacement_is_turned_and_advanced_as_the_part_is() {
    let (mut rng, rule) = (Rng::with_seed(13), reference::Rule::parse("B3/S23"));
    // The loafer has no symmetry, so each of its places has one name.
    let part = moved(&cells(read("loafer", "B3/S23").pattern()), 5, -3);
    let new = moved(&cells(read("r-pentomino", "B3/S23").pattern()), -4, 9);
    let bystander = moved(&cells(read("beehive", "B3/S23").pattern()), -70, 0);
    let (mut before, mut after) = (bystander.clone(), bystander.clone());
    for place in 0..40 {
        let (phase, turn, x, y) = (rng.u64(..7), rng.usize(..8), 60 * place, rng.i64(-500..500));
        for (all, one) in [(&mut before, &part), (&mut after, &new)] {
            all.extend(moved(&turnings(&step_plane(one, &rule, 0, phase))[turn], x, y));
        }
    }
    assert_eq!(replaced(&part, &new, &before), after);
    assert_eq!(replaced(&part, &Cells::new(), &before), bystander);
    assert_eq!(replaced(&part, &part, &before), before);
}

#[test]
fn rewinding_undoes_advancing() {
    for (name, rule) in [
        ("lwss", "B3/S23"),
        ("queen-bee-shuttle", "B3/S23"),
        ("block", "B3/S23"),
        ("glider", "B3/S23:K8*,6"),
        ("2A$2B!", "/2/3"),
    ] {
        let first = read(name, rule);
        for generations in [0.into(), 1.into(), 37.into(), (Int::from(1) << 90) + 3] {
            let back =
                rewound(&advanced(&first, generations.clone()), generations.clone()).unwrap();
            assert!(back.pattern() == first.pattern() && back.generation().is_zero(), "{name}");
            let earlier = rewound(&first, generations.clone()).unwrap();
            assert_eq!(advanced(&earlier, generations).pattern(), first.pattern(), "{name}");
        }
    }
    for (name, generations) in [("r-pentomino", 1), ("gosper-gun", 1), ("2o$o!", 1), ("block", -1)]
    {
        let error = rewound(&read(name, "B3/S23"), generations).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid, "{name}");
    }
}

#[test]
fn symmetric_difference_subset_and_turning_in_place_agree_with_sets() {
    let mut rng = Rng::with_seed(14);
    for _ in 0..30 {
        let mut random = || -> Pattern {
            let (width, height, dx) = (rng.i64(2..90), rng.i64(5..40), rng.i64(-70..70));
            soup(&mut rng, width, height).translate(dx, dx / 3).unwrap()
        };
        let (first, second) = (random(), random());
        let (a, b) = (cells(&first), cells(&second));
        let mut expected: Cells = a.clone().into_iter().chain(b.clone()).collect();
        expected.retain(|at, _| a.contains_key(at) != b.contains_key(at));
        assert_eq!(cells(&first.symmetric_difference(&second).unwrap()), expected);
        assert_eq!(first.is_subset(&second).unwrap(), a.keys().all(|at| b.contains_key(at)));
        assert!(first.is_subset(&first.union(&second).unwrap()).unwrap());

        let (turned, (left, top)) = (&turnings(&a)[1], corner(&a));
        let expected = moved(turned, left - corner(turned).0, top - corner(turned).1);
        assert_eq!(cells(&first.transform_in_place(Transform::RotateClockwise).unwrap()), expected);
    }
}

#[test]
fn a_replacement_keeps_its_marks_where_the_rule_has_them() {
    let (block, marked) = (read("block", "B3/S23"), read("2C$2C2$D.F!", "LifeHistory"));
    let in_rule = |rule| {
        let pattern = read("block", rule);
        replace(&block, &marked, &pattern, &Options::new(), &mut Control::new()).unwrap()
    };
    assert_eq!(in_rule("LifeHistory").pattern(), marked.pattern());
    assert_eq!(in_rule("B3/S23").pattern(), block.pattern());
}
