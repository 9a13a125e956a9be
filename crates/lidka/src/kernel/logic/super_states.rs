//! The states of Super: those of History, live states that offspring inherit, and labels that
//! change when they are touched.

use super::history::{BOUNDARY, if_dead, if_live};
use super::{Functions, RuleLogic, Window, planes, state_and_bits};
use crate::kernel::Cells;
use crate::kernel::gate::{Node, ZERO};
use crate::rule::{CENTRE, HistoryRule};

const DIGITS: usize = 5;

// What a window holds, as bits. The first nine say which state is born there.
const HAS_9: u32 = 1;
const HAS_11: u32 = 1 << 1;
const HAS_3: u32 = 1 << 2;
/// The odd states from 13 leave no trail, and differ in their digits 1 to 3. These two groups of
/// three bits say which of those digits are 1 in such a parent, and which are 0.
const ONES_SHIFT: u32 = 3;
const ZEROS_SHIFT: u32 = 6;
const PARENT_BITS: usize = 9;
/// A live cell, or state 14.
const HAS_TOUCH: u32 = 1 << 9;
const HAS_18: u32 = 1 << 10;
const HAS_20: u32 = 1 << 11;
const HAS_22: u32 = 1 << 12;
const HAS_BOUNDARY: u32 = 1 << 13;
const WINDOW_BITS: usize = 14;

fn window_bits(state: u8) -> u32 {
    let digits = u32::from(state) >> 1 & 7;
    let own = match state {
        // These have the same offspring as 9 and 11 together.
        1 | 5 => HAS_9 | HAS_11,
        3 => HAS_3,
        // It keeps any other state from being inherited, as if the parents differed in a digit.
        7 => 1 << ONES_SHIFT | 1 << ZEROS_SHIFT,
        9 => HAS_9,
        11 => HAS_11,
        13.. if state % 2 == 1 => digits << ONES_SHIFT | (digits ^ 7) << ZEROS_SHIFT,
        BOUNDARY => HAS_BOUNDARY,
        18 => HAS_18,
        20 => HAS_20,
        22 => HAS_22,
        _ => 0,
    };
    own | if state % 2 == 1 || state == 14 { HAS_TOUCH } else { 0 }
}

/// The state that is born among these parents. `None` if no window has those bits.
fn offspring(bits: u32) -> Option<u8> {
    let [ones, zeros] = [ONES_SHIFT, ZEROS_SHIFT].map(|shift| bits >> shift & 7);
    let has_trailless = ones | zeros == 7;
    if !has_trailless && (ones != zeros || ones > 1) {
        return None;
    }
    match bits & (HAS_9 | HAS_11 | HAS_3) {
        0 | HAS_3 if has_trailless && ones & zeros == 0 => {
            (13..=25).step_by(2).find(|&state| u32::from(state) >> 1 & 7 == ones)
        }
        0 => Some(13),
        HAS_9 if !has_trailless => Some(9),
        HAS_11 if !has_trailless => Some(11),
        _ => Some(1),
    }
}

/// What a cell becomes if it is not live next, in a window with these bits.
fn if_dead_among(state: u8, bits: u32) -> u8 {
    let (triggers, changed) = match state {
        16 => (HAS_TOUCH, 14),
        18 => (HAS_22, 22),
        20 => (HAS_18, 18),
        22 => (HAS_20, 20),
        24 => (HAS_TOUCH | HAS_18, 18),
        _ => (0, 0),
    };
    if bits & triggers == 0 { if_dead(state) } else { changed }
}

pub(super) struct Super(pub(super) HistoryRule);

const BASE: usize = 0;
const BITS: usize = 1;
const OFFSPRING: usize = 2;
const IF_DEAD: usize = 3;
/// The digits of the state if live, or 0; whether that is the offspring's state instead; and
/// whether a boundary clears the cell.
const IF_LIVE: usize = 4;

impl RuleLogic for Super {
    fn functions(&self) -> Vec<Functions> {
        let state = |row| state_and_bits(row, DIGITS, self.0.suffix.states());
        let if_dead =
            |(state, bits): (u8, usize)| if_dead_among(state, (bits as u32) << PARENT_BITS);
        let if_live = |(state, _): (u8, usize)| {
            let is_cleared = matches!(state, 7 | 8 | 13..);
            if_live(state).map_or(1 << DIGITS, u32::from) | u32::from(is_cleared) << (DIGITS + 1)
        };
        vec![
            Functions::of_window(|window| self.0.lives(window)),
            Functions::of_bits(DIGITS, WINDOW_BITS, |row| state(row).map(|it| window_bits(it.0))),
            Functions::of_bits(PARENT_BITS, DIGITS, |row| offspring(row as u32).map(u32::from)),
            Functions::of_bits(DIGITS + 4, DIGITS, |row| state(row).map(if_dead).map(u32::from)),
            Functions::of_bits(DIGITS, DIGITS + 2, |row| state(row).map(if_live)),
        ]
    }

    fn next(&self, window: &mut Window) -> Cells {
        let own = window.cells[CENTRE];
        let lives = window.apply_to_window(BASE, window.cells.map(|cells| cells[0]))[0];
        // No state acts on itself, so the cell may be counted among its neighbours.
        let each = window.apply_to_each(BITS);
        let bits: [Node; WINDOW_BITS] =
            std::array::from_fn(|bit| window.any(self.0.neighbours, |place| each[place][bit]));
        let offspring = window.apply(OFFSPRING, &bits[..PARENT_BITS]);
        let if_dead = window.apply(IF_DEAD, &[&own[..DIGITS], &bits[PARENT_BITS..][..4]].concat());
        let if_live = window.apply(IF_LIVE, &own);

        let (program, boundary) = (&mut *window.program, bits[HAS_BOUNDARY.ilog2() as usize]);
        let lives =
            program.logic([lives, boundary, own[0]], |lives, near, odd| lives & !(near & odd));
        let is_cleared = program.logic([boundary, if_live[DIGITS + 1], ZERO], |a, b, _| a & b);
        let next: [Node; DIGITS] = std::array::from_fn(|digit| {
            let inputs = [if_live[digit], if_live[DIGITS], offspring[digit]];
            let live = program.logic(inputs, |own, is_born, offspring| own | is_born & offspring);
            let next = program.select(lives, live, if_dead[digit]);
            program.select(is_cleared, ZERO, next)
        });
        planes(&next)
    }
}
