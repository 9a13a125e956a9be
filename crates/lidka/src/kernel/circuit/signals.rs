//! The signals that a first circuit splits its function by.
//!
//! A rule with a symmetry is a far smaller function of signals that have that symmetry, such as the
//! digits of a count, than of the nine cells.

use super::network::Network;
use super::truth_table::{INPUTS, Partial};
use crate::kernel::gate::{Node, ZERO};

/// The cells of a window in reading order. The first is the highest bit of a table's row.
const CELLS: [Node; INPUTS] = [9, 8, 7, 6, 5, 4, 3, 2, 1];
const CENTRE: Node = CELLS[4];

/// Where the cells of a window go if north and south are exchanged, and if north and west are.
pub(in crate::kernel) const TURNED_OVER: [usize; INPUTS] = [6, 7, 8, 3, 4, 5, 0, 1, 2];
pub(in crate::kernel) const TRANSPOSED: [usize; INPUTS] = [0, 3, 6, 1, 4, 7, 2, 5, 8];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Signals {
    /// The inputs of a function that is not of a window, from the highest.
    Digits,
    /// The cells alone, in a ring.
    Cells,
    /// The number of live cells in the window, from sums that neighbouring windows share.
    Count,
    /// That, and then [`Shape`](Self::Shape) for the counts that have exceptions.
    CountAndShape,
    /// Nine signals that tell apart the 51 arrangements of eight neighbours: Hensel's letters.
    Shape,
    /// Five that tell apart the 13 arrangements of the six neighbours of a hexagon.
    HexagonalShape,
}

impl Signals {
    /// Those that are worth trying for functions of a window.
    pub(super) fn for_window(functions: &[Partial]) -> &'static [Self] {
        let ignores = |cell: Node| !matters(cell, functions);
        let has_symmetry = |inputs| functions.iter().all(|function| function.has_symmetry(inputs));
        let is_isotropic = has_symmetry(TURNED_OVER) && has_symmetry(TRANSPOSED);
        let exchanged_edge_and_corner = [1, 0, 2, 3, 4, 5, 6, 7, 8];
        if is_isotropic && has_symmetry(exchanged_edge_and_corner) {
            &[Self::Count]
        } else if ignores(CELLS[2]) && ignores(CELLS[6]) {
            &[Self::HexagonalShape, Self::Cells]
        } else if is_isotropic {
            &[Self::Shape, Self::CountAndShape, Self::Count]
        } else {
            &[Self::Cells, Self::Count]
        }
    }

    /// Adds their gates. Gives groups of signals, each to be used up before the next.
    pub(super) fn add_to(self, network: &mut Network, functions: &[Partial]) -> Vec<Vec<Node>> {
        let mut groups = match self {
            Self::Digits | Self::Cells => vec![],
            Self::Count => vec![count(network)],
            Self::CountAndShape => [vec![count(network)], shape(network)].concat(),
            Self::Shape => shape(network),
            Self::HexagonalShape => hexagonal_shape(network),
        };
        let inputs = match self {
            Self::Digits => CELLS,
            _ => [4, 3, 6, 7, 8, 5, 2, 1, 0].map(|place| CELLS[place]),
        };
        // A part of a function may need the other inputs too, if it corrects a node that has them.
        let (needed, others) = inputs.into_iter().partition(|&input| matters(input, functions));
        groups.extend([needed, others]);
        groups
    }
}

fn matters(input: Node, functions: &[Partial]) -> bool {
    functions.iter().any(|function| function.values.depends_on(input as usize - 1))
}

/// The low and high digit of the sum of three bits. Exchanging the first two gives the same gates.
fn add(network: &mut Network, [a, b, c]: [Node; 3]) -> [Node; 2] {
    if network.is_ternary {
        let low = network.logic([a, b, c], |a, b, c| a ^ b ^ c);
        return [low, network.logic([a, b, c], |a, b, c| a & b | c & (a | b))];
    }
    let differ = network.logic([a, b, ZERO], |a, b, _| a ^ b);
    let both = network.logic([a, b, ZERO], |a, b, _| a & b);
    let low = network.logic([differ, c, ZERO], |a, b, _| a ^ b);
    [low, network.logic([both, differ, c], |a, b, c| a | b & c)]
}

fn count(network: &mut Network) -> Vec<Node> {
    let [outer, middle, inner] =
        [0, 3, 6].map(|west| add(network, [CELLS[west], CELLS[west + 2], CELLS[west + 1]]));
    network.share(3);
    if network.is_ternary {
        let [ones, carry] = add(network, [outer[0], middle[0], inner[0]]);
        let [twos, fours] = add(network, [outer[1], middle[1], inner[1]]);
        return vec![CENTRE, ones, fours, twos, carry];
    }
    // Windows are stepped in pairs, and the second is turned over, so both have this sum.
    let [shared_ones, carry] = add(network, [middle[0], inner[0], ZERO]);
    let [shared_twos, shared_fours] = add(network, [middle[1], inner[1], carry]);
    network.share(2);
    let [ones, carry] = add(network, [shared_ones, outer[0], ZERO]);
    let [twos, fours] = add(network, [shared_twos, outer[1], carry]);
    let [fours, eights] = add(network, [shared_fours, fours, ZERO]);
    vec![eights, fours, twos, ones, CENTRE]
}

fn shape(network: &mut Network) -> Vec<Vec<Node>> {
    let [nw, n, ne, w, _, e, sw, s, se] = CELLS;
    // Of four cells in a ring: whether two opposite ones live, two adjacent ones, or an odd number.
    let mut ring = |[a, b, c, d]: [Node; 4]| {
        let both = network.logic([a, c, ZERO], |a, c, _| a & c);
        let opposite = network.logic([both, b, d], |both, b, d| both | b & d);
        let either = network.logic([a, c, ZERO], |a, c, _| a | c);
        let adjacent = network.logic([either, b, d], |either, b, d| either & (b | d));
        let three = network.logic([a, c, b], |a, c, b| a ^ c ^ b);
        [opposite, adjacent, network.logic([three, d, ZERO], |three, d, _| three ^ d)]
    };
    let (edges, corners) = (ring([n, e, s, w]), ring([nw, ne, se, sw]));
    let mut products = |[a, b, c, d]: [Node; 4]| {
        let first = network.logic([a, b, ZERO], |a, b, _| a & b);
        network.logic([first, c, d], |first, c, d| first ^ c & d)
    };
    // Whether an odd number of live corners lie between live edges, and the reverse.
    let (north, south) = (products([nw, w, ne, e]), products([sw, w, se, e]));
    let full_corners = products([n, north, s, south]);
    let (from_nw, from_se) = (products([n, ne, w, sw]), products([s, sw, e, ne]));
    let full_sides = products([nw, from_nw, se, from_se]);
    // Whether an odd number of live corners and edges touch.
    let top = network.logic([n, nw, ne], |n, nw, ne| n & (nw ^ ne));
    let bottom = network.logic([s, sw, se], |s, sw, se| s & (sw ^ se));
    let most = network.logic([north, south, top], |a, b, c| a ^ b ^ c);
    let touching = network.logic([most, bottom, ZERO], |a, b, _| a ^ b);
    vec![[edges, corners].concat(), vec![full_corners, full_sides, touching, CENTRE]]
}

fn hexagonal_shape(network: &mut Network) -> Vec<Vec<Node>> {
    let [nw, n, _, w, _, e, _, s, se] = CELLS;
    let ([low, high], [other_low, other_high]) =
        (add(network, [nw, e, s]), add(network, [n, se, w]));
    let differences =
        [[nw, se], [n, s], [e, w]].map(|[a, b]| network.logic([a, b, ZERO], |a, b, _| a ^ b));
    let [_, most_differ] = add(network, differences);
    let [ones, carry] = add(network, [low, other_low, ZERO]);
    let [twos, fours] = add(network, [high, other_high, carry]);
    vec![vec![fours, twos, ones, CENTRE], vec![carry, most_differ]]
}
