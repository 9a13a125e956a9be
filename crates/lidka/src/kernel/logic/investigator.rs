//! The states of Investigator. Only 0 and 1 follow the base rule. The others stay or alternate,
//! whatever is around them.

use super::{Functions, RuleLogic, Window, planes, state_and_bits};
use crate::kernel::Cells;
use crate::kernel::gate::ZERO;
use crate::rule::{CENTRE, HistoryRule};

const DIGITS: usize = 5;

// What a state is to its neighbours, as places in `ROLES`.
const COUNTS_FOR_BIRTH: usize = 0;
const COUNTS_FOR_SURVIVAL: usize = 1;
const KILLS: usize = 2;
const GIVES_BIRTH: usize = 3;
/// No cell is born beside it unless it has a neighbour in state 1 too.
const IS_CATALYST: usize = 4;
const IS_STATE_1: usize = 5;

const ROLES: [&[u8]; 6] = [
    &[1, 2, 4, 6, 8, 10, 12, 15, 16, 17, 19],
    &[1, 2, 4, 6, 8, 10, 12, 15, 16, 18, 20],
    &[2, 3, 6, 7, 14, 16],
    &[8, 9, 12, 13, 14],
    &[15, 16],
    &[1],
];

pub(super) struct Investigator(pub(super) HistoryRule);

const BASE: usize = 0;
const HAS_ROLE: usize = 1;
/// Takes the state, and whether a cell in state 0 or 1 would be live next.
const NEXT_STATE: usize = 2;

impl RuleLogic for Investigator {
    fn functions(&self) -> Vec<Functions> {
        let state = |row| state_and_bits(row, DIGITS, self.0.suffix.states());
        let roles = |(state, _): (u8, usize)| {
            (0..).zip(ROLES).map(|(role, states)| u32::from(states.contains(&state)) << role).sum()
        };
        let next = |(state, lives): (u8, usize)| match state {
            0 | 1 => lives as u32,
            6 | 10 | 12 | 19 => u32::from(state) + 1,
            7 | 11 | 13 | 20 => u32::from(state) - 1,
            _ => state.into(),
        };
        vec![
            Functions::of_window(|window| self.0.lives(window)),
            Functions::of_bits(DIGITS, ROLES.len(), |row| state(row).map(roles)),
            Functions::of_bits(DIGITS + 1, DIGITS, |row| state(row).map(next)),
        ]
    }

    fn next(&self, window: &mut Window) -> Cells {
        let (own, roles) = (window.cells[CENTRE], window.apply_to_each(HAS_ROLE));
        // What follows matters only for a cell in state 0 or 1.
        let is_live = own[0];
        let mut counted = roles.each_ref().map(|roles| {
            window.program.select(is_live, roles[COUNTS_FOR_SURVIVAL], roles[COUNTS_FOR_BIRTH])
        });
        counted[CENTRE] = is_live;
        let lives = window.apply_to_window(BASE, counted)[0];
        let [kills, gives_birth, catalyst, state_1] = [KILLS, GIVES_BIRTH, IS_CATALYST, IS_STATE_1]
            .map(|role| window.any(self.0.neighbours, |place| roles[place][role]));
        let program = &mut *window.program;
        let by_rule = program.logic([lives, catalyst, state_1], |lives, a, b| lives & (!a | b));
        let is_born = program.logic([by_rule, gives_birth, ZERO], |a, b, _| a | b);
        let survives = program.select(kills, ZERO, lives);
        let lives = program.select(is_live, survives, is_born);
        planes(&window.apply(NEXT_STATE, &[&own[..DIGITS], &[lives]].concat()))
    }
}
