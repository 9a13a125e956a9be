use super::circuit::{CircuitSearch, Partial, TruthTable};
use super::*;
use crate::rule::WindowTable;
use crate::rule::table_samples::{matcher_of, random_table};
use crate::simd::{InstructionSet, Job, Word, shared};
use crate::{Edges, Rule, Topology};
use fastrand::Rng;
use lidka_reference as reference;

/// Tries B3/S23 on all 4,096 blocks of 3×4 cells.
struct LifeMatchesItsTable;

impl Job for LifeMatchesItsTable {
    type Output = ();

    fn run<W: Word>(self) {
        let table = WindowTable::life();
        for first in (0..4096).step_by(64) {
            let bits = |value: &dyn Fn(usize) -> bool| {
                (0..64).map(|bit| u64::from(value(first + bit)) << bit).sum::<u64>()
            };
            let cell = |index: usize| W::splat(bits(&|block| block >> (11 - index) & 1 == 1));
            let rows = [0, 3, 6, 9].map(|it| life::row(cell(it), cell(it + 1), cell(it + 2)));
            let [north, south] = life::pair(rows);
            assert_eq!(north.lanes()[W::LANES - 1], bits(&|block| table.get(block >> 3)));
            assert_eq!(south.lanes()[0], bits(&|block| table.get(block & 511)));
        }
    }
}

#[test]
fn life_matches_its_table_on_every_window() {
    InstructionSet::all().into_iter().for_each(|simd| simd.dispatch(LifeMatchesItsTable));
}

/// A row of 64 states.
type Row = [u8; 64];

/// A rule's kernel on each instruction set.
struct Kernels(Vec<(Kernel<Column>, Encoding, InstructionSet)>);

impl Kernels {
    /// On a board, where cells have their true states.
    fn new(rule: &Rule) -> Self {
        let kernel = |simd| match Plan::new(rule, &Topology::board(1, 1, Edges::Dead), simd) {
            Plan::Bits(plan) => (plan.kernel(Column).unwrap(), plan.encoding, simd),
            Plan::Bytes(_) => panic!("{rule} is not on bit planes"),
        };
        Self(InstructionSet::all().into_iter().map(kernel).collect())
    }

    /// Steps the inner cells of an even number of rows.
    fn check(&mut self, rows: &[Row], rule: &reference::Rule, what: &str) {
        let next = |y: usize, x: usize| {
            rule.next(&|dx, dy| rows[(y as i64 + dy) as usize][(x as i64 + dx) as usize])
        };
        let expected: Vec<u8> =
            (1..rows.len() - 1).flat_map(|y| (1..63).map(move |x| next(y, x))).collect();
        for (kernel, encoding, simd) in &mut self.0 {
            let (planes, lanes) = (encoding.planes(), simd.lanes());
            let mut before = Vec::new();
            for row in rows {
                let digit = |digit: u8| (0..64).map(|x| u64::from(row[x] >> digit & 1) << x).sum();
                let split = encoding.split::<u64>(&[0, 1, 2, 3, 4, 5, 6, 7].map(digit));
                before.extend(split[..planes].iter().flat_map(|&plane| vec![plane; lanes]));
            }
            let mut after = vec![0_u64; (rows.len() - 2) * planes * lanes];
            kernel.run(0, [shared(&mut before), shared(&mut after)], rows.len() / 2 - 1);
            for lane in [0, lanes - 1] {
                let cells = after.chunks(planes * lanes).flat_map(|row| {
                    let planes: Vec<u64> = row[lane..].iter().step_by(lanes).copied().collect();
                    let digits = encoding.join(&planes);
                    (1..63).map(move |x| {
                        (0..8).map(|it| (digits[it] >> x & 1) << it).sum::<u64>() as u8
                    })
                });
                assert!(cells.eq(expected.iter().copied()), "{what}, {simd:?}");
            }
        }
    }
}

/// Rows of three, in which every window of two states occurs, in both places of a pair.
fn every_window() -> Vec<Row> {
    let mut rows = vec![[0; 64]; 2 * 75];
    for (window, place) in (0..512).flat_map(|window| (0..9).map(move |place| (window, place))) {
        for first in [0, 75] {
            rows[first + window / 21 * 3 + place / 3][window % 21 * 3 + place % 3] =
                (window >> place & 1) as u8;
        }
    }
    rows
}

fn rows_of(random: &mut Rng, count: usize, states: &[u8]) -> Vec<Row> {
    (0..count).map(|_| [(); 64].map(|()| *random.choice(states).unwrap())).collect()
}

/// Each of `items` or not, at random.
fn some_of(random: &mut Rng, items: &str) -> String {
    items.split(' ').filter(|_| random.bool()).collect()
}

fn isotropic(random: &mut Rng) -> String {
    let letters = ["ce", "cekain", "cekainyqjr", "cekainyqjrtwz", "cekainyqjr", "cekain", "ce"];
    let mut half = || {
        let count = |(count, letters): (u8, &str)| {
            let letters: String = letters.chars().filter(|_| random.bool()).collect();
            if letters.is_empty() { letters } else { format!("{count}{letters}") }
        };
        (1..).zip(letters).map(count).collect::<String>()
    };
    format!("B{}/S{}", half(), half())
}

#[test]
fn two_state_rules_of_every_kind_match_the_reference_on_every_window() {
    let (mut random, rows) = (Rng::with_seed(2), every_window());
    let mut rules: Vec<String> =
        "B/S B012345678/S012345678 B/S012345678 B012345678/S B3/S3 B3/S2-i34q B2-a/S12 W110 W240"
            .split(' ')
            .map(String::from)
            .collect();
    // It ignores some cells, and its first circuit corrects a node that does not.
    rules.push(format!("MAP{}", &"AAAMDPPzAAAAAAwM8/MAAAAADAzz8wAA".repeat(3)[..86]));
    for _ in 0..6 {
        for (counts, suffix) in [
            ("0 1 2 3 4 5 6 7 8", ""),
            ("0 1 2 3 4 5 6", "H"),
            ("0 1 2o 2m 2p 3o 3m 3p 4o 4m 4p 5 6", "H"),
            ("0 1 2 3 4", "V"),
        ] {
            let [birth, survival] = [(); 2].map(|()| some_of(&mut random, counts));
            rules.push(format!("B{birth}/S{survival}{suffix}"));
        }
        rules.push(isotropic(&mut random));
        rules.push(format!("MAP{}A", (0..85).map(|_| random.alphanumeric()).collect::<String>()));
    }
    for text in rules {
        let mut kernels = Kernels::new(&text.parse().unwrap());
        kernels.check(&rows, &reference::Rule::parse(&text), &text);
    }
}

#[test]
fn a_search_only_shrinks_a_circuit_and_keeps_it_right() {
    let mut random = Rng::with_seed(3);
    for case in 0..60 {
        // Few inputs and few rows that matter give constant and equal nodes.
        let (rows, share) = (1 << random.u32(1..=9), random.u32(1..=8));
        let mut table = |share: u32| {
            let values: Vec<bool> = (0..rows).map(|_| random.u32(..8) < share).collect();
            TruthTable::from_fn(|row| values[row % rows])
        };
        let functions = (0..=case % 3).map(|_| Partial { values: table(4), care: table(share) });
        let mut search = CircuitSearch::new(
            functions.collect(),
            case % 4 == 0,
            case % 5 < 2,
            InstructionSet::best(),
        );
        let first_size = search.size();
        search.improve(500_000);
        assert!(search.size() <= first_size);
        // This checks it on every row.
        search.circuit();
    }
}

#[test]
fn functions_that_ignore_some_inputs_have_circuits_from_every_start() {
    let mut random = Rng::with_seed(8);
    for case in 0..400 {
        let (inputs, values) = (random.usize(..512), [(); 512].map(|()| random.bool()));
        let values = TruthTable::from_fn(|row| values[row & inputs & !(1 << (case % 9))]);
        let functions = vec![Partial { values, care: !TruthTable::ZERO }];
        let mut search = CircuitSearch::new(functions, true, false, InstructionSet::best());
        search.improve(1_000_000);
        search.circuit();
    }
}

#[test]
fn circuits_use_the_symmetries_of_their_rules() {
    let rules = [
        ("B36/S23", [21, 12]),
        ("B2/S34H", [22, 11]),
        ("B2/S013V", [14, 7]),
        ("B3/S2-i34q", [36, 21]),
        ("B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e", [85, 52]),
    ];
    for (rule, most) in rules {
        let table = *rule.parse::<Rule>().unwrap().window_table().unwrap();
        let values = TruthTable::from_fn(|window| table.get(window));
        for (is_ternary, most) in [false, true].into_iter().zip(most) {
            let function = Partial { values, care: !TruthTable::ZERO };
            let mut search =
                CircuitSearch::new(vec![function], true, is_ternary, InstructionSet::best());
            search.improve(2_000_000);
            assert!(search.size() <= most, "{rule} takes {} gates", search.size());
        }
    }
}

#[test]
fn a_long_job_changes_to_a_smaller_circuit_and_gives_the_same_cells() {
    let text = "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e";
    let (mut kernels, rows) = (Kernels::new(&text.parse().unwrap()), every_window());
    for (kernel, _, simd) in &mut kernels.0 {
        assert_eq!(kernel.routine().is_interpreted(), !simd.generates_code());
        let first = kernel.routine().operations;
        let [mut before, mut after] = [(); 2].map(|()| vec![0_u64; 202 * simd.lanes()]);
        for _ in 0..3000 {
            kernel.run(0, [shared(&mut before), shared(&mut after)], 100);
        }
        assert!(kernel.routine().operations < first, "{simd:?}");
    }
    kernels.check(&rows, &reference::Rule::parse(text), text);
}

#[test]
fn a_rule_is_compiled_once_for_each_background() {
    let (rule, simd) = ("B03/S23".parse::<Rule>().unwrap(), InstructionSet::best());
    let [plane, again, board] =
        [Topology::PLANE, Topology::PLANE, Topology::board(9, 9, Edges::Wrap)].map(|topology| {
            let Plan::Bits(plan) = Plan::new(&rule.clone(), &topology, simd) else {
                unreachable!()
            };
            plan.kernel(Column).unwrap()
        });
    assert!(std::ptr::eq(plane.routine(), again.routine()));
    assert!(!std::ptr::eq(plane.routine(), board.routine()));
}

#[test]
fn cells_age_through_every_state() {
    let mut random = Rng::with_seed(4);
    for states in (3..=18).chain([33, 34, 128, 129, 130, 255, 256]) {
        let text = format!("0123/12/{states}");
        let states: Vec<u8> =
            (0..states).map(|it| it as u8).chain([1].repeat(states / 3)).collect();
        let mut kernels = Kernels::new(&text.parse().unwrap());
        kernels.check(&rows_of(&mut random, 50, &states), &reference::Rule::parse(&text), &text);
    }
}

#[test]
fn history_and_its_relatives_match_the_reference() {
    let mut random = Rng::with_seed(6);
    let bases = ["Life", "B12-a4ik/S01e3-cj8", "B2o3-m/S2p46H", "B13/S012V", "B0124/S3578"];
    for (base, suffix) in
        bases.iter().flat_map(|it| ["History", "Super", "Investigator"].map(|s| (it, s)))
    {
        let text = format!("{base}{suffix}");
        let (mut kernels, rule) =
            (Kernels::new(&text.parse().unwrap()), reference::Rule::parse(&text));
        let all: Vec<u8> = (0..rule.states() as u8).collect();
        kernels.check(&rows_of(&mut random, 100, &all), &rule, &text);
        // What a cell inherits shows only among a few states at a time.
        for _ in 0..150 {
            let states =
                [(); 4].map(|()| random.u8(..all.len() as u8) * u8::from(random.u8(..5) > 0));
            kernels.check(&rows_of(&mut random, 4, &states), &rule, &format!("{text}, {states:?}"));
        }
    }
}

/// A table in which neighbours tell only whether a state is among some random ones.
fn two_class_table(random: &mut Rng, states: u8) -> String {
    let live: Vec<u8> = (1..states).filter(|&state| state == 1 || random.bool()).collect();
    let dead: Vec<u8> = (0..states).filter(|state| !live.contains(state)).collect();
    let shapes = [("Moore", 8, "rotate4"), ("Moore", 8, "none"), ("hexagonal", 6, "permute")];
    let (shape, neighbours, symmetry) = random.choice(shapes).unwrap();
    let mut text = format!(
        "@RULE Classes\n@TABLE\nn_states:{states}\nneighborhood:{shape}\nsymmetries:{symmetry}\n"
    );
    for place in 0..neighbours {
        for (name, class) in [("live", &live), ("dead", &dead)] {
            let class: Vec<String> = class.iter().map(u8::to_string).collect();
            text += &format!("var {name}{place}={{{}}}\n", class.join(","));
        }
    }
    for _ in 0..3 {
        let (centre, next) = (random.u8(..states), random.u8(..states));
        for _ in 0..6 {
            let class = |place| if place == 0 || random.bool() { "live" } else { "dead" };
            let classes = (0..neighbours).map(class).zip(0..);
            let around: String = classes.map(|(name, place)| format!("{name}{place},")).collect();
            text += &format!("{centre},{around}{next}\n");
        }
    }
    text
}

#[test]
fn small_tables_match_their_transitions() {
    let mut random = Rng::with_seed(7);
    let text = |name: &str| name.parse::<Rule>().unwrap().table_text().unwrap().to_owned();
    let mut texts = vec![text("WireWorld"), text("LifeHistory")];
    texts.extend([3, 4, 5, 8, 9, 16].repeat(3).iter().map(|&it| two_class_table(&mut random, it)));
    for (states, lines) in [(3, 1), (3, 2), (4, 1), (5, 2), (8, 1), (17, 1), (32, 1)].repeat(4) {
        let text = random_table(&mut random, states, lines);
        let rule = Rule::from_table(&text).unwrap();
        let plan = Plan::new(&rule, &Topology::PLANE, InstructionSet::best());
        texts.extend(matches!(plan, Plan::Bits(_)).then_some(text));
    }
    assert!(texts.len() > 30, "only {} tables are on bit planes", texts.len());
    for text in texts {
        let (rule, matcher) = (Rule::from_table(&text).unwrap(), matcher_of(&text));
        let states: Vec<u8> = (0..rule.states() as u8).collect();
        let plain = reference::Rule::from_fn(rule.states(), 1, move |at| {
            matcher.next(&std::array::from_fn(|it| at(it as i64 % 3 - 1, it as i64 / 3 - 1)))
        });
        Kernels::new(&rule).check(&rows_of(&mut random, 300, &states), &plain, &text);
    }
}
