//! Patterns and rules that the tests of several engines use.

use crate::Pattern;
use lidka_reference::{Cells, Rule};

pub(crate) const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
pub(crate) const R_PENTOMINO: [(i64, i64); 5] = [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)];

pub(crate) fn placed(cells: &[(i64, i64)], dx: i64, dy: i64) -> Cells {
    cells.iter().map(|(x, y)| ((x + dx, y + dy), 1)).collect()
}

pub(crate) fn pattern(cells: &Cells) -> Pattern {
    Pattern::from_cells(cells.iter().map(|(&(x, y), &state)| (x, y, state))).unwrap()
}

pub(crate) fn wire_world() -> Rule {
    Rule::from_fn(4, 1, |at| {
        let heads = (0..9).filter(|cell| at(cell % 3 - 1, cell / 3 - 1) == 1).count();
        [0, 2, 3, if matches!(heads, 1 | 2) { 1 } else { 3 }][usize::from(at(0, 0))]
    })
}

/// A rule table and its reference. It has no symmetry, and its states use every plane.
pub(crate) fn skew_table() -> (crate::Rule, Rule) {
    let table = "@RULE Skew\n@TABLE\nn_states:200\nneighborhood:vonNeumann\nsymmetries:none\n\
        0,1,0,0,0,199\n0,0,0,0,199,1\n1,0,0,0,0,64\n64,0,0,0,0,0\n0,0,64,0,0,1\n";
    let skew =
        Rule::from_fn(200, 1, |at| match [at(0, 0), at(0, -1), at(1, 0), at(0, 1), at(-1, 0)] {
            [0, 1, 0, 0, 0] => 199,
            [0, 0, 0, 0, 199] | [0, 0, 64, 0, 0] => 1,
            [1, 0, 0, 0, 0] => 64,
            [64, 0, 0, 0, 0] => 0,
            [state, ..] => state,
        });
    (crate::Rule::from_table(table).unwrap(), skew)
}
