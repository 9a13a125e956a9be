//! The neighbourhoods of a `@TABLE`, and the symmetries that each allows.

use super::{E, Line, N, NE, NW, Place, S, SE, SW, W};
use crate::Result;
use crate::rule::cursor::excerpt;

/// How one written transition stands for several.
#[derive(Clone, Copy)]
pub(super) enum Symmetry {
    /// This many rotations of the ring of neighbours, each also mirrored if `true`.
    Turns(usize, bool),
    /// The neighbours in any order.
    Permute,
}

pub(super) struct Neighbourhood {
    name: &'static str,
    /// The neighbours in the order that a transition lists them, which is clockwise.
    pub(super) ring: &'static [Place],
    symmetries: &'static [(&'static str, Symmetry)],
}

const NEIGHBOURHOODS: [Neighbourhood; 4] = {
    use Symmetry::Turns;
    [
        Neighbourhood {
            name: "Moore",
            ring: &[N, NE, E, SE, S, SW, W, NW],
            symmetries: &[
                ("rotate4", Turns(4, false)),
                ("rotate8", Turns(8, false)),
                ("rotate4reflect", Turns(4, true)),
                ("rotate8reflect", Turns(8, true)),
                ("reflect_horizontal", Turns(1, true)),
            ],
        },
        Neighbourhood {
            name: "vonNeumann",
            ring: &[N, E, S, W],
            symmetries: &[
                ("rotate4", Turns(4, false)),
                ("rotate4reflect", Turns(4, true)),
                ("reflect_horizontal", Turns(1, true)),
            ],
        },
        Neighbourhood {
            name: "hexagonal",
            ring: &[N, E, SE, S, W, NW],
            symmetries: &[
                ("rotate2", Turns(2, false)),
                ("rotate3", Turns(3, false)),
                ("rotate6", Turns(6, false)),
                ("rotate6reflect", Turns(6, true)),
            ],
        },
        Neighbourhood {
            name: "oneDimensional",
            ring: &[W, E],
            symmetries: &[("reflect", Turns(2, false))],
        },
    ]
};

impl Neighbourhood {
    pub(super) fn named(name: &str, line: &Line) -> Result<&'static Self> {
        choose(
            NEIGHBOURHOODS.iter().map(|entry| (entry.name, entry)).collect(),
            name,
            "neighborhood",
            line,
        )
    }

    pub(super) fn symmetry(&self, name: &str, line: &Line) -> Result<Symmetry> {
        let universal = [("none", Symmetry::Turns(1, false)), ("permute", Symmetry::Permute)];
        choose([&universal, self.symmetries].concat(), name, "symmetries", line)
    }
}

fn choose<T: Copy>(choices: Vec<(&str, T)>, name: &str, what: &str, line: &Line) -> Result<T> {
    let found = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|&(_, choice)| choice).ok_or_else(|| {
        let known = choices.iter().map(|&(known, _)| known).collect::<Vec<_>>().join(", ");
        line.error(format!("{what} must be one of {known}, not '{}'", excerpt(name)))
    })
}

impl Symmetry {
    /// The rearrangements of a ring of `length` neighbours that must be written out, each giving
    /// the written position for every place in the ring.
    pub(super) fn images(self, length: usize) -> Vec<Vec<usize>> {
        let Self::Turns(turns, is_mirrored) = self else { return vec![(0..length).collect()] };
        let directions = if is_mirrored { vec![1, length - 1] } else { vec![1] };
        let image = |turn: usize, direction: usize| {
            (0..length).map(|place| (place * direction + turn * length / turns) % length).collect()
        };
        (0..turns)
            .flat_map(|turn| directions.iter().map(move |&direction| image(turn, direction)))
            .collect()
    }
}
