//! JvN29, Nobili32 and Hutton32, case by case.
//!
//! States 1 to 8 are sensitized. From 9 come four each of quiescent ordinary, excited ordinary,
//! quiescent special and excited special transmission states, which point east, north, west and
//! south. 25 to 28 are confluent, and 29 to 31 are crossings that carry a pulse.

use crate::Rule;

const SIDES: [(i64, i64); 4] = [(1, 0), (0, -1), (-1, 0), (0, 1)];
const ORDINARY: u8 = 9;
const EXCITED_ORDINARY: u8 = 13;
const SPECIAL: u8 = 17;
const EXCITED_SPECIAL: u8 = 21;

pub(crate) fn rule(name: &str) -> Option<Rule> {
    let next: fn(u8, Around) -> u8 = match name {
        "JvN29" => original,
        "Nobili32" => nobili,
        "Hutton32" => hutton,
        _ => return None,
    };
    Some(Rule::from_fn(name[name.len() - 2..].parse().unwrap(), 1, move |at| {
        next(at(0, 0), Around(SIDES.map(|(dx, dy)| at(dx, dy))))
    }))
}

#[derive(Clone, Copy)]
struct Around([u8; 4]);

impl Around {
    /// The sides on which a transmission state of one of these kinds points at the centre.
    fn inputs(self, kinds: &[u8]) -> Vec<u8> {
        let points_in = |side: u8, kind: u8| self.0[usize::from(side)] == kind + (side + 2) % 4;
        (0..4).filter(|&side| kinds.iter().any(|&kind| points_in(side, kind))).collect()
    }

    fn has(self, kind: u8) -> bool {
        !self.inputs(&[kind]).is_empty()
    }

    fn all_inputs(self) -> usize {
        self.inputs(&[ORDINARY, EXCITED_ORDINARY, SPECIAL, EXCITED_SPECIAL]).len()
    }

    fn outputs(self) -> usize {
        self.0.iter().filter(|state| (9..25).contains(*state)).count() - self.all_inputs()
    }

    /// Whether a side other than `front` has an excited confluent state, or an input of `kind`.
    fn feeds(self, front: u8, kind: u8) -> bool {
        (0..4).filter(|&side| side != front).any(|side| {
            [27, 28, 31, 29 + side % 2].contains(&self.0[usize::from(side)])
                || self.inputs(&[kind]).contains(&side)
        })
    }

    fn crossing(self) -> u8 {
        let has_pulse = |axis| self.inputs(&[EXCITED_ORDINARY]).iter().any(|side| side % 2 == axis);
        [[25, 30], [29, 31]][usize::from(has_pulse(0))][usize::from(has_pulse(1))]
    }

    fn excites_confluent(self) -> bool {
        self.has(EXCITED_ORDINARY) && !self.has(ORDINARY)
    }
}

fn original(cell: u8, around: Around) -> u8 {
    let front = (cell + 3) % 4;
    match cell {
        0..=8 if around.has(EXCITED_ORDINARY) || around.has(EXCITED_SPECIAL) => {
            [1, 3, 5, 7, 11, 17, 19, 25, 10][usize::from(cell)]
        }
        0..=8 => [0, 2, 4, 6, 8, 12, 18, 20, 9][usize::from(cell)],
        9..=16 | 25.. if around.has(EXCITED_SPECIAL) => 0,
        17..=24 if around.has(EXCITED_ORDINARY) => 0,
        9..=16 => ORDINARY + front + 4 * u8::from(around.feeds(front, EXCITED_ORDINARY)),
        17..=24 => SPECIAL + front + 4 * u8::from(around.feeds(front, EXCITED_SPECIAL)),
        _ => 25 + u8::from(around.excites_confluent()) + 2 * u8::from(cell == 26 || cell == 28),
    }
}

fn nobili(cell: u8, around: Around) -> u8 {
    let inputs = around.inputs(&[ORDINARY, EXCITED_ORDINARY]);
    let is_crossed = matches!(inputs[..], [first, second] if (first + second) % 2 == 1);
    match cell {
        25.. if around.has(EXCITED_SPECIAL) => 0,
        25.. if is_crossed && around.outputs() == 2 => around.crossing(),
        25..=28 if around.outputs() == 0 && !around.excites_confluent() => cell,
        _ => original(cell, around),
    }
}

fn hutton(cell: u8, around: Around) -> u8 {
    let direction = (cell + 3) % 4;
    let front = around.0[usize::from(direction)];
    let is_fed = around.feeds(direction, EXCITED_ORDINARY);
    let has_input = |kind| around.inputs(&[kind]).iter().any(|&side| side != direction);
    match (cell, front) {
        (0..=8, _) => hutton_construction(cell, around),
        (9..=16 | 25.., _) if around.has(EXCITED_SPECIAL) => 0,
        (9..=16, 8 | 17..=20) | (9..=12, 5) | (13..=16, 4) if is_fed => 0,
        (13..=16, 7) => is_fed.into(),
        (13..=16, 0..=3) if !is_fed => EXCITED_SPECIAL + direction,
        (21..=24, 0) => SPECIAL + direction + 4 * u8::from(has_input(EXCITED_SPECIAL)),
        (21..=24, 1..=4) if has_input(EXCITED_ORDINARY) => EXCITED_ORDINARY + direction,
        (21..=24, 5..=8) if has_input(EXCITED_ORDINARY) => 0,
        (21..=24, 1..=4) if has_input(ORDINARY) => cell,
        (21..=24, 5..=8) if has_input(ORDINARY) => ORDINARY + direction,
        (25, _) if around.all_inputs() == 2 && around.outputs() == 2 => around.crossing(),
        (29.., _) => around.crossing(),
        _ => original(cell, around),
    }
}

/// What is built points in a direction that counts from the writer's.
fn hutton_construction(cell: u8, around: Around) -> u8 {
    let writers = around.inputs(&[EXCITED_ORDINARY, EXCITED_SPECIAL]);
    let Some(side) = [2, 3, 0, 1].into_iter().find(|side| writers.contains(side)) else {
        return [0, 2, 4, 6, 8, 7, 17, 15, 8][usize::from(cell)];
    };
    let turned = |kind: u8, turns: u8| kind + (side + 2 + turns) % 4;
    let is_special = around.inputs(&[EXCITED_SPECIAL]).contains(&side);
    let [zero, one] = match cell {
        0 => [turned(ORDINARY, 0), 1],
        1..=3 => [2 * cell, 2 * cell + 1],
        4 => [8, turned(ORDINARY, 2)],
        5 => [turned(ORDINARY, 3), turned(if is_special { 25 } else { SPECIAL }, 0)],
        6 => [turned(SPECIAL, 1), turned(SPECIAL, 2)],
        7 => [turned(SPECIAL, 3), 25],
        _ => [turned(ORDINARY, 0), turned(ORDINARY, 1)],
    };
    if around.has(EXCITED_ORDINARY) { one } else { zero }
}
