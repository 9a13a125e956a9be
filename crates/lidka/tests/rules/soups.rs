//! Seeded soups under random rules, compared cell for cell at absolute positions.

use fastrand::Rng;
use lidka_reference as reference;

use crate::oracle::Soup;
use crate::random;

/// Checks a rule that has a notation against the reference, and against Golly in both the given
/// and the canonical spelling.
fn check_notation(rng: &mut Rng, rule: &str, grid: &str, algorithm: &str) {
    let soup = Soup::new(&mut rng.clone(), format!("{rule}{grid}"), None);
    let canonical = format!("{}{}", soup.document().rule(), soup.document().topology());
    let respelled = Soup::new(rng, canonical, None);
    let rule = reference::Rule::parse(rule);
    let generations = if rule.reach() > 1 { rng.u64(2..4) } else { rng.u64(4..10) };
    let expected =
        reference::step_grid(&soup.cells, &rule, grid, soup.first_generation, generations);
    for soup in [&soup, &respelled] {
        if let Some(cells) = soup.in_golly(algorithm, generations, rule.reach() as u64) {
            assert!(cells == expected, "Golly and the reference differ on {}", soup.rule);
        }
    }
    soup.assert_becomes(generations, &expected);
}

fn check_window_rules(seed: u64, states: &[u16], has_b0: bool, algorithm: &str) {
    let mut rng = Rng::with_seed(seed);
    for kind in 0..5 {
        for grid in random::grids(&mut rng, 2) {
            let states = *rng.choice(states).unwrap();
            let rule = random::window_rule(&mut rng, kind, states, has_b0);
            check_notation(&mut rng, &rule, &grid, algorithm);
        }
    }
}

#[test]
fn two_state_rules() {
    check_window_rules(1, &[2], false, "QuickLife");
}

/// For the rules that Golly 3.3 lacks. `collections` holds the reference to Golly 5's results.
fn check_against_reference(rng: &mut Rng, rule: &str, grid: &str) {
    let soup = Soup::new(rng, format!("{rule}{grid}"), None);
    let rule = reference::Rule::parse(rule);
    let generations = if rule.reach() > 1 { rng.u64(2..5) } else { rng.u64(4..10) };
    let expected =
        reference::step_grid(&soup.cells, &rule, grid, soup.first_generation, generations);
    soup.assert_becomes(generations, &expected);
    soup.rewritten().assert_becomes(generations, &expected);
}

#[test]
fn history_and_its_relatives() {
    let mut rng = Rng::with_seed(9);
    for suffix in ["History", "Super", "Investigator"] {
        for (kind, grid) in random::grids(&mut rng, 2).iter().enumerate() {
            let base = random::window_rule(&mut rng, kind, 2, false);
            check_against_reference(&mut rng, &format!("{base}{suffix}"), grid);
        }
        for base in ["B0124/S3578", "B2o3-m/S2p46H", "B023/S16H"] {
            check_against_reference(&mut rng, &format!("{base}{suffix}"), "");
        }
    }
}

#[test]
fn isotropic_hexagonal_rules_run_in_golly_as_they_are_written() {
    let mut rng = Rng::with_seed(10);
    for (index, grid) in random::grids(&mut rng, 2).iter().enumerate() {
        let mut half = || {
            let letters = ["", "o", "m", "p", "-o", "-m", "-p"];
            (2..5)
                .map(|count| format!("{count}{}", rng.choice(letters).unwrap()))
                .collect::<String>()
        };
        let (text, algorithm) = match index % 3 {
            0 => (format!("1{}/{}/5H", half(), half()), "Generations"),
            _ => (format!("B{}/S{}5H", half(), half()), "QuickLife"),
        };
        let soup = Soup::new(&mut rng, format!("{text}{grid}"), None).rewritten();
        let rule = reference::Rule::parse(&text);
        let expected = reference::step_grid(&soup.cells, &rule, grid, soup.first_generation, 5);
        assert!(soup.in_golly(algorithm, 5, 1).is_none_or(|cells| cells == expected), "{text}");
        soup.assert_becomes(5, &expected);
    }
}

#[test]
fn von_neumann_machines() {
    let mut rng = Rng::with_seed(11);
    for name in ["JvN29", "Nobili32", "Hutton32"] {
        for grid in ["", ":T90,70", ":P9,12", ":K12*,9"] {
            check_notation(&mut rng, name, grid, "JvN");
        }
    }
}

#[test]
fn every_neighbourhood_of_larger_than_life() {
    let mut rng = Rng::with_seed(12);
    for shape in reference::random::SHAPES {
        for range in [1, 2, 3] {
            for grid in &random::grids(&mut rng, 4 * range as u32)[..3] {
                let has_b0 = rng.u8(..3) == 0;
                let rule = reference::random::hrot(&mut rng, range, shape, has_b0);
                check_against_reference(&mut rng, &rule, grid);
            }
        }
    }
}

#[test]
fn wolfram_rules() {
    let mut rng = Rng::with_seed(8);
    for rule in ["W22", "W30", "W110", "W254"] {
        check_notation(&mut rng, rule, "", "QuickLife");
    }
}

#[test]
fn b0_rules() {
    check_window_rules(2, &[2], true, "QuickLife");
}

#[test]
fn generations_rules() {
    check_window_rules(3, &[3, 4, 5, 9, 25, 256], false, "Generations");
}

#[test]
fn larger_than_life_rules() {
    let mut rng = Rng::with_seed(4);
    for range in [1, 2, 3, 5, 8] {
        for grid in &random::grids(&mut rng, 2 * range)[..3] {
            for has_b0 in [false, !grid.is_empty()] {
                let rule = random::range_rule(&mut rng, range, has_b0);
                check_notation(&mut rng, &rule, grid, "Larger than Life");
            }
        }
    }
}

fn check_rule_file(rng: &mut Rng, text: &str, grid: &str) {
    let (soup, generations) = (Soup::new(rng, format!("Random{grid}"), Some(text)), rng.u64(3..8));
    if let Some(expected) = soup.in_golly("RuleLoader", generations, 1) {
        soup.assert_becomes(generations, &expected);
    }
}

#[test]
fn tables_with_every_symmetry() {
    let mut rng = Rng::with_seed(5);
    let mut grids = random::grids(&mut rng, 2).into_iter().cycle();
    for (neighbourhood, neighbours, symmetries) in random::NEIGHBOURHOODS {
        for symmetry in symmetries.split(' ') {
            for grid in [String::new(), grids.next().unwrap()] {
                let text = random::table(&mut rng, neighbourhood, neighbours, symmetry);
                check_rule_file(&mut rng, &text, &grid);
            }
        }
    }
}

#[test]
fn trees() {
    let mut rng = Rng::with_seed(6);
    for grid in random::grids(&mut rng, 2) {
        for neighbours in [4, 8] {
            let states = rng.choice([2, 3, 7, 30, 256]).unwrap();
            let text = random::tree(&mut rng, states, neighbours);
            check_rule_file(&mut rng, &text, &grid);
        }
    }
}

#[test]
fn a_table_that_fills_empty_space_holds_true_states_on_a_finite_grid() {
    let text = "@RULE Random\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n0002\n2201\n";
    let rule = reference::Rule::from_fn(3, 1, |at| match [at(0, 0), at(-1, 0), at(1, 0)] {
        [0, 0, 0] => 2,
        [2, 2, 0] => 1,
        [state, ..] => state,
    });
    for grid in [":P40,9", ":T9,40", ":K12*,7"] {
        let soup = Soup::new(&mut Rng::with_seed(7), format!("Random{grid}"), Some(text));
        soup.assert_becomes(3, &reference::step_grid(&soup.cells, &rule, grid, 0, 3));
    }
}
