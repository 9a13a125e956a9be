//! The rotations and reflections under which an object stays the same object.

use super::cells::{LiveCell, Point, cells_of, in_row_order};
use super::stepper::ListStepper;
use crate::rule::WindowTable;
use crate::simd::InstructionSet;
use crate::{Int, Options, Result, Rule, Soup, Topology};

/// The map from (x, y) to (ax + by, cx + dy), as a, b, c, d.
pub(crate) type Orientation = [i64; 4];

pub(crate) const UNTURNED: Orientation = SQUARE[0];

#[rustfmt::skip]
const SQUARE: [Orientation; 8] = [
    [1, 0, 0, 1], [-1, 0, 0, 1], [1, 0, 0, -1], [-1, 0, 0, -1],
    [0, 1, 1, 0], [0, -1, 1, 0], [0, 1, -1, 0], [0, -1, -1, 0],
];
/// The symmetries of the hexagonal grid that the square grid lacks.
#[rustfmt::skip]
const SKEWED: [Orientation; 8] = [
    [1, -1, 1, 0], [-1, 1, -1, 0], [-1, 1, 0, 1], [1, -1, 0, -1],
    [0, 1, -1, 1], [0, -1, 1, -1], [1, 0, 1, -1], [-1, 0, -1, 1],
];

/// What each is called, with the rotations first. Angles are clockwise.
#[rustfmt::skip]
const NAMES: [(Orientation, &str); 16] = [
    (UNTURNED, "identity"), (SQUARE[5], "rotate-90"), (SKEWED[0], "rotate-60"),
    (SKEWED[5], "rotate-120"), (SQUARE[3], "rotate-180"), (SKEWED[1], "rotate-240"),
    (SKEWED[4], "rotate-300"), (SQUARE[6], "rotate-270"), (SQUARE[1], "flip-x"),
    (SQUARE[2], "flip-y"), (SQUARE[4], "transpose"), (SQUARE[7], "anti-transpose"),
    (SKEWED[3], "mirror-0"), (SKEWED[6], "mirror-30"), (SKEWED[2], "mirror-90"),
    (SKEWED[7], "mirror-120"),
];

/// These orientations with their names, the rotations first.
pub(crate) fn named_in_order(
    orientations: &[Orientation],
) -> impl Iterator<Item = (Orientation, &'static str)> {
    NAMES.into_iter().filter(|(orientation, _)| orientations.contains(orientation))
}

/// The orientations that a 3×3 rule cannot tell apart; for other rules, the ones to try.
pub(crate) fn orientations(rule: &Rule) -> Vec<Orientation> {
    let Some(table) = rule.window_table() else {
        let is_hexagonal = rule.is_hexagonal() && rule.table_rule().is_none();
        return [&SQUARE[..], if is_hexagonal { &SKEWED } else { &[] }].concat();
    };
    let is_hexagonal = table.depends_only_on(WindowTable::HEXAGONAL)
        && !table.depends_only_on(WindowTable::VON_NEUMANN);
    let (skewed, ignored) = if is_hexagonal { (&SKEWED[..], 0b001_000_100) } else { (&[][..], 0) };
    let keeps_rule = |&[a, b, c, d]: &Orientation| {
        (0..512).filter(|window| window & ignored == 0).all(|window| {
            let places =
                (0..9).filter(|bit| window >> bit & 1 == 1).map(|bit| (1 - bit % 3, 1 - bit / 3));
            let bits = places.map(|(x, y)| 1 << (4 - (a * x + b * y) - 3 * (c * x + d * y)));
            table.get(bits.sum()) == table.get(window)
        })
    };
    SQUARE.iter().chain(skewed).copied().filter(keeps_rule).collect()
}

/// Whether soups of state 1 evolve as their mirror images do. Under a table that is only tried.
pub(crate) fn has_left_right_symmetry(rule: &Rule) -> Result<bool> {
    const MIRROR: Orientation = SQUARE[1];
    const TRIED_SIDE: u64 = 64;
    const TRIED_GENERATIONS: usize = 4;
    if let Some(history) = rule.history_rule() {
        return has_left_right_symmetry(&history.base_on(&Topology::PLANE));
    } else if let Some(range) = rule.range_rule() {
        let reach = range.reach() as i32;
        let is_even = |y| (1..=reach).all(|x| range.weight(x, y) == range.weight(-x, y));
        return Ok((-reach..=reach).all(is_even));
    } else if rule.window_table().is_some() {
        return Ok(orientations(rule).contains(&MIRROR));
    }
    let stepper = ListStepper::new(rule, InstructionSet::best());
    let soup = Soup::new(TRIED_SIDE, TRIED_SIDE).pattern(&Options::new().threads(1))?;
    let mut cells = cells_of(&soup, &[Int::ZERO; 2])?;
    Ok((0..TRIED_GENERATIONS).all(|time| {
        let mirrored = stepper.step(&turned(&cells, MIRROR), time % 2 == 1);
        cells = stepper.step(&cells, time % 2 == 1);
        mirrored == turned(&cells, MIRROR)
    }))
}

#[inline]
pub(crate) fn turned_point([x, y]: Point, [a, b, c, d]: Orientation) -> Point {
    [a * x + b * y, c * x + d * y]
}

pub(crate) fn turned(cells: &[LiveCell], orientation: Orientation) -> Vec<LiveCell> {
    in_row_order(cells.iter().map(|cell| cell.at(turned_point(cell.position(), orientation))))
}
