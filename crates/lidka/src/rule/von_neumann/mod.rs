//! The von Neumann machines as rules. Each becomes a decision graph, as a rule table does.

mod machine;

use std::sync::{Arc, OnceLock};

pub(super) use machine::Machine;

use super::table::StateStyles;
use super::{Definition, Family, Graph, Rule, TableRule};

/// In the order of the enum.
pub(super) const MACHINES: [(&str, Machine); 3] =
    [("JvN29", Machine::Jvn29), ("Nobili32", Machine::Nobili32), ("Hutton32", Machine::Hutton32)];

pub(super) fn rule(machine: Machine) -> Rule {
    // A graph takes about a millisecond to build.
    static RULES: [OnceLock<Rule>; 3] = [const { OnceLock::new() }; 3];
    let build = || {
        let graph = Graph::of_von_neumann_rule(
            machine.states(),
            |centre, side, state| machine.neighbour_class(centre, side, state),
            |centre, neighbours| machine.next(centre, neighbours),
        );
        let family = Family::Table(TableRule::Graph(Arc::new(graph)));
        let definition = Definition::new(MACHINES[machine as usize].0.to_owned(), family);
        let styles = StateStyles::built_in((0..machine.states()).map(style));
        Rule(Arc::new(Definition { styles, ..definition }))
    };
    RULES[machine as usize].get_or_init(build).clone()
}

/// A state's colour and name. States that differ only in direction have the same colour.
fn style(state: usize) -> (u32, String) {
    const BITS: [&str; 8] = ["", "0", "1", "00", "01", "10", "11", "000"];
    let direction = ["east", "north", "west", "south"][(state + 3) % 4];
    match state {
        0 => (0x0d111a, "ground".into()),
        1..=8 => (0xffa030, format!("sensitized S{}", BITS[state - 1])),
        9..=12 => (0x5060e0, format!("ordinary {direction}")),
        13..=16 => (0x40e070, format!("excited ordinary {direction}")),
        17..=20 => (0xd04040, format!("special {direction}")),
        21..=24 => (0xf060f0, format!("excited special {direction}")),
        25 => (0xb8a840, "confluent C00".into()),
        26..=28 => (0xffff70, format!("confluent C{:02b}", state - 25)),
        _ => (0x70f0f0, format!("{} crossing", ["horizontal", "vertical", "double"][state - 29])),
    }
}
