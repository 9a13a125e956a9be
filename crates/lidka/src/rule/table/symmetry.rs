//! The neighbourhoods of a `@TABLE`, and the symmetries that each allows.

use super::{E, N, NE, NW, Place, S, SE, SW, SectionLine, W};
use crate::Result;
use crate::rule::cursor::excerpt;
use TableSymmetry::{Permute, Rotations};

/// How one written transition stands for several.
#[derive(Clone, Copy)]
pub(super) enum TableSymmetry {
    /// This many rotations of the ring of neighbours, each also mirrored if `true`.
    Rotations(usize, bool),
    /// The neighbours in any order.
    Permute,
}

pub(super) struct TableNeighbourhood {
    name: &'static str,
    /// The neighbours in the order that a transition lists them, which is clockwise.
    pub(super) ring: &'static [Place],
    symmetries: &'static [(&'static str, TableSymmetry)],
}

const NEIGHBOURHOODS: [TableNeighbourhood; 4] = [
    TableNeighbourhood {
        name: "Moore",
        ring: &[N, NE, E, SE, S, SW, W, NW],
        symmetries: &[
            ("rotate4", Rotations(4, false)),
            ("rotate8", Rotations(8, false)),
            ("rotate4reflect", Rotations(4, true)),
            ("rotate8reflect", Rotations(8, true)),
            ("reflect_horizontal", Rotations(1, true)),
        ],
    },
    TableNeighbourhood {
        name: "vonNeumann",
        ring: &[N, E, S, W],
        symmetries: &[
            ("rotate4", Rotations(4, false)),
            ("rotate4reflect", Rotations(4, true)),
            ("reflect_horizontal", Rotations(1, true)),
        ],
    },
    TableNeighbourhood {
        name: "hexagonal",
        ring: &[N, E, SE, S, W, NW],
        symmetries: &[
            ("rotate2", Rotations(2, false)),
            ("rotate3", Rotations(3, false)),
            ("rotate6", Rotations(6, false)),
            ("rotate6reflect", Rotations(6, true)),
        ],
    },
    TableNeighbourhood {
        name: "oneDimensional",
        ring: &[W, E],
        symmetries: &[("reflect", Rotations(2, false))],
    },
];

impl TableNeighbourhood {
    pub(super) fn named(name: &str, line: &SectionLine) -> Result<&'static Self> {
        let choices = NEIGHBOURHOODS.iter().map(|entry| (entry.name, entry));
        choose(&Vec::from_iter(choices), name, "neighborhood", line)
    }

    pub(super) fn symmetry(&self, name: &str, line: &SectionLine) -> Result<TableSymmetry> {
        let universal = [("none", Rotations(1, false)), ("permute", Permute)];
        choose(&[&universal, self.symmetries].concat(), name, "symmetries", line)
    }
}

fn choose<T: Copy>(choices: &[(&str, T)], name: &str, what: &str, line: &SectionLine) -> Result<T> {
    let found = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|&(_, choice)| choice).ok_or_else(|| {
        let known = choices.iter().map(|&(known, _)| known).collect::<Vec<_>>().join(", ");
        line.error(format!("{what} must be one of {known}, not '{}'", excerpt(name)))
    })
}

impl TableSymmetry {
    /// The rotations and reflections of `length` neighbours. Each lists, for every neighbour, the
    /// one in the written transition that it takes its states from.
    pub(super) fn images(self, length: usize) -> Vec<Vec<usize>> {
        let Rotations(turns, is_mirrored) = self else { return vec![(0..length).collect()] };
        let directions = if is_mirrored { vec![1, length - 1] } else { vec![1] };
        let image = |turn: usize, direction: usize| {
            (0..length).map(|place| (place * direction + turn * length / turns) % length).collect()
        };
        (0..turns)
            .flat_map(|turn| directions.iter().map(move |&direction| image(turn, direction)))
            .collect()
    }
}
