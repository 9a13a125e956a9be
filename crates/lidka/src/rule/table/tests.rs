//! Tests of `.rule` files, and random tables that the kernels' tests use too.

use fastrand::Rng;

use super::*;
use crate::{ErrorKind, Rule};

/// A table of `lines` random transitions, some with bound variables, in which state 0 is quiescent.
pub(crate) fn random_table(rng: &mut Rng, states: usize, lines: usize) -> String {
    let (name, neighbours, symmetries) = [
        ("Moore", 8, &["none", "rotate4", "rotate8reflect", "permute"][..]),
        ("vonNeumann", 4, &["none", "rotate4reflect", "permute"]),
        ("hexagonal", 6, &["rotate3", "rotate6reflect", "permute"]),
        ("oneDimensional", 2, &["none", "reflect"]),
    ][rng.usize(..4)];
    let symmetry = symmetries[rng.usize(..symmetries.len())];
    let mut text = format!(
        "@RULE Random\n@TABLE\nn_states:{states}\nneighborhood:{name}\nsymmetries:{symmetry}\n"
    );
    for variable in 0..9 {
        let members: Vec<String> = (0..=states).map(|_| rng.usize(..states).to_string()).collect();
        text += &format!("var v{variable}={{{}}}\n", members.join(","));
    }
    text += &format!("{}0\n", "0,".repeat(neighbours + 1));
    for _ in 0..lines {
        let mut words: Vec<String> = (0..=neighbours).map(|column| format!("v{column}")).collect();
        rng.shuffle(&mut words);
        words[rng.usize(..=neighbours)] = rng.usize(..states).to_string();
        let is_bound = states < 20 && rng.bool();
        words.push(if is_bound {
            words[rng.usize(..=neighbours)].clone()
        } else {
            rng.usize(..states).to_string()
        });
        text += &format!("{}\n", words.join(","));
    }
    text
}

/// The table in `text`, with no decision graph.
pub(crate) fn matcher_of(text: &str) -> Matcher {
    Matcher::new(transitions::parse(&sections(text)[1]).unwrap())
}

/// A table of one transition, in which `a` to `e` may each be any state.
fn with_variables(states: usize, transition: &str) -> String {
    let all = (0..states).map(|state| state.to_string()).collect::<Vec<_>>().join(",");
    let variables: String = "abcde".chars().map(|name| format!("var {name}={{{all}}}\n")).collect();
    let start = format!("@RULE T\n@TABLE\nn_states:{states}\nneighborhood:Moore\nsymmetries:none");
    format!("{start}\n{variables}{transition}")
}

#[test]
fn graphs_decide_as_their_transitions_do() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..40 {
        let (states, lines) = (rng.usize(2..6), rng.usize(..6));
        let text = random_table(&mut rng, states, lines);
        let graph = compile::graph(&transitions::parse(&sections(&text)[1]).unwrap()).unwrap();
        let matcher = matcher_of(&text);
        for _ in 0..1000 {
            let window = [0; 9].map(|_| rng.u8(..states as u8));
            assert_eq!(graph.next(&window), matcher.next(&window), "{window:?} in {text}");
        }
    }
}

#[test]
fn a_table_too_large_for_a_graph_is_matched() {
    // Opposite neighbours must be equal, so a graph has to remember the first four.
    let text = with_variables(24, "1,a,b,c,d,a,b,c,d,b");
    let rule = Rule::from_table(&text).unwrap();
    let Family::Table(table @ TableRule::Matcher(_)) = rule.family() else {
        panic!("it has a graph")
    };
    assert_eq!(table.next(&[9, 8, 7, 6, 1, 6, 7, 8, 9]), 7);
    assert_eq!(table.next(&[9, 8, 7, 6, 1, 5, 7, 8, 9]), 1);
}

#[test]
fn gollys_rules_load_and_agree_with_the_built_in_ones() {
    let Some(folder) = lidka_reference::outside::golly("Rules") else { return };
    let mut rng = Rng::with_seed(2);
    let mut compared = 0;
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_none_or(|extension| extension != "rule") {
            continue;
        }
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        let rule = Rule::from_table(&text).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        assert!(
            !matches!(rule.family(), Family::Table(TableRule::Matcher(_))),
            "{rule} has no graph"
        );
        let Ok(built_in) = rule.to_string().parse::<Rule>() else { continue };
        compared += 1;
        // The kernels' tests hold LifeHistory to its own table.
        let own_table =
            built_in.table_text().and_then(|text| RuleFile::parse(text).unwrap().family);
        let built_in = own_table.as_ref().unwrap_or(built_in.family());
        let (Family::Table(theirs), Family::Table(ours)) = (rule.family(), built_in) else {
            assert_eq!(rule.family(), built_in, "{rule}");
            continue;
        };
        for _ in 0..100_000 {
            let window = [0; 9].map(|_| rng.u8(..rule.states() as u8));
            assert_eq!(ours.next(&window), theirs.next(&window), "{rule} {window:?}");
        }
    }
    assert!(compared >= 5);
}

#[test]
fn faults_in_a_file_name_their_line() {
    let table = "@RULE T\r\n@TABLE\r\nn_states:3\r\nneighborhood:vonNeumann\r\nsymmetries:none\r\nvar a={1,2}\r\n";
    let tree = "@RULE T\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n";
    for (text, line, cause) in [
        ("hello".to_owned(), 1, "starts with @RULE"),
        ("@RULE ../T".to_owned(), 1, "needs a name"),
        ("@RULE T\n@TABLE\n0,1".to_owned(), 3, "starts with n_states"),
        (table.replace(":3", ":257"), 3, "from 2 to 256"),
        (table.replace("vonNeumann", "Margolus"), 4, "not 'Margolus'"),
        (table.replace("none", "rotate8"), 5, "not 'rotate8'"),
        (format!("{table}0,1,0,0,3,1"), 7, "from 0 to 2"),
        (format!("{table}0,1,0,0,b,1"), 7, "unknown variable 'b'"),
        (format!("{table}0,1,0,0,1"), 7, "needs 6 entries"),
        (format!("{table}, ,"), 7, "needs 6 entries, not 0"),
        (format!("{table}0,1,0,0,1,a"), 7, "must also be an input"),
        (format!("{table}var b={{}}"), 7, "a variable is written"),
        (format!("{tree}3 1 2"), 8, "'2' is not an earlier node"),
        (format!("{tree}3 1 0"), 8, "of depth 2"),
        (format!("{tree}3 1"), 8, "needs 2 children"),
        (format!("{tree}3 1 1"), 8, "3 of its 5 nodes"),
        (format!("{tree}3 1 1\n4 2 2\n4 2 2"), 10, "must be the root"),
    ] {
        let error = Rule::from_table(&text).unwrap_err();
        assert!(
            error.line() == Some(line) && error.message().contains(cause),
            "{error} for {text}"
        );
    }
}

#[test]
fn expansion_has_a_limit() {
    let text = with_variables(256, "a,b,c,d,e,a,b,c,d,e");
    assert_eq!(Rule::from_table(&text).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn later_colours_override_a_gradient() {
    let table = "@RULE T\n@TABLE\nn_states:5\nneighborhood:Moore\nsymmetries:none\n";
    let rule = Rule::from_table(&format!(
        "{table}@COLORS\n0 0 255 255 0 0 blue to red\n3 1 2 3 odd\n9 9 9 9"
    ))
    .unwrap();
    let expected =
        [None, Some([0, 0, 255]), Some([85, 0, 170]), Some([1, 2, 3]), Some([255, 0, 0]), None];
    assert_eq!([0, 1, 2, 3, 4, 9].map(|state| rule.color(state)), expected);
}
