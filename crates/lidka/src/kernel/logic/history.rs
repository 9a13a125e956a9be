//! The states of History. Odd ones are live, and leave a trail when they die.

use super::{Functions, RuleLogic, Window, planes, state_and_bits};
use crate::kernel::Cells;
use crate::rule::{CENTRE, HistoryRule};

/// It is the last of History's states.
pub(super) const BOUNDARY: u8 = HistoryRule::BOUNDARY;

const DIGITS: usize = 3;

/// What a cell of History or Super becomes if it is not live next, and no neighbour acts on it.
pub(super) fn if_dead(state: u8) -> u8 {
    match state {
        1 | 3 | 7 | 9 | 11 => state + 1,
        5 => 4,
        _ if state == 14 || state % 2 == 1 => 0,
        _ => state,
    }
}

/// What it becomes if the base rule makes it live. `None` if that depends on its parents.
pub(super) fn if_live(state: u8) -> Option<u8> {
    match state {
        4 | 8 => Some(state - 1),
        _ => (state == BOUNDARY || state % 2 == 1).then_some(state),
    }
}

pub(super) struct History(pub(super) HistoryRule);

const BASE: usize = 0;
const NEXT_STATE: usize = 1;

impl RuleLogic for History {
    fn functions(&self) -> Vec<Functions> {
        let next_state = |row| {
            let (state, bits) = state_and_bits(row, DIGITS, self.0.suffix.states())?;
            let (lives, has_boundary) = (bits & 1 != 0, bits & 2 != 0);
            let lives = lives && !(has_boundary && state % 2 == 1);
            Some(if lives { if_live(state).unwrap_or(1) } else { if_dead(state) }.into())
        };
        vec![
            Functions::of_window(|window| self.0.lives(window)),
            Functions::of_bits(DIGITS + 2, DIGITS, next_state),
        ]
    }

    fn next(&self, window: &mut Window) -> Cells {
        let lives = window.apply_to_window(BASE, window.cells.map(|cells| cells[0]))[0];
        // There is no state 7, so the two higher digits tell a boundary.
        let boundaries = window.cells.map(|cells| {
            window.program.logic([cells[0], cells[1], cells[2]], |_, twos, fours| twos & fours)
        });
        let has_boundary = window.any(self.0.neighbours, |place| boundaries[place]);
        let inputs = [&window.cells[CENTRE][..DIGITS], &[lives, has_boundary]].concat();
        planes(&window.apply(NEXT_STATE, &inputs))
    }
}
