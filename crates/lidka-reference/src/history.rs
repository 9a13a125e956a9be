//! `[R]History`, `[R]Super` and `[R]Investigator`, case by case.

use crate::{Neighbours, Rule};

/// `offsets` are those of the base's neighbours.
pub(crate) fn rule(base: Rule, offsets: Vec<(i64, i64)>, suffix: &str) -> Rule {
    let states = match suffix {
        "History" => 7,
        "Super" => 26,
        _ => 21,
    };
    let next = if suffix == "Investigator" { investigator_next } else { super_next };
    let background = base.next(&|_, _| 0);
    Rule::from_fn(states, 1, move |at: Neighbours| {
        let around: Vec<u8> = offsets.iter().map(|&(dx, dy)| at(dx, dy)).collect();
        let lives = |counts: &dyn Fn(u8) -> bool| {
            base.next(&|dx, dy| u8::from(counts(at(dx, dy))) ^ background) != background
        };
        next(at(0, 0), &around, &lives)
    })
}

/// Says whether the base makes the cell live, given which states count as live.
type Lives<'a> = &'a dyn Fn(&dyn Fn(u8) -> bool) -> bool;

/// History is the first seven states of Super.
fn super_next(cell: u8, around: &[u8], lives: Lives) -> u8 {
    let has = |state: u8| around.contains(&state);
    let parents: Vec<u8> = around.iter().copied().filter(|state| state % 2 == 1).collect();
    let lives = lives(&|state| state % 2 == 1);
    match cell {
        7 | 8 | 13.. if has(6) => 0,
        _ if cell % 2 == 1 && lives && !has(6) => cell,
        1 | 3 | 7 | 9 | 11 => cell + 1,
        5 => 4,
        _ if cell % 2 == 1 => 0,
        6 => 6,
        4 | 8 if lives => cell - 1,
        _ if lives => offspring(&parents),
        14 => 0,
        16 if !parents.is_empty() || has(14) => 14,
        18 if has(22) => 22,
        20 if has(18) => 18,
        22 if has(20) => 20,
        24 if !parents.is_empty() || has(14) || has(18) => 18,
        _ => cell,
    }
}

fn offspring(parents: &[u8]) -> u8 {
    let agreed_apart_from = |ignored: u8| {
        let mut others = parents.iter().copied().filter(|&state| state != ignored);
        let first = others.next()?;
        others.all(|state| state == first).then_some(first)
    };
    match (agreed_apart_from(3), agreed_apart_from(7)) {
        (Some(state @ 13..), _) | (_, Some(state @ (9 | 11))) => state,
        _ if parents.iter().all(|&state| state == 7 || state >= 13) => 13,
        _ => 1,
    }
}

fn investigator_next(cell: u8, around: &[u8], lives: Lives) -> u8 {
    let has = |states: &[u8]| around.iter().any(|state| states.contains(state));
    let is_on = |state: u8| matches!(state, 1 | 2 | 4 | 6 | 8 | 10 | 12 | 15 | 16);
    match cell {
        0 if has(&[8, 9, 12, 13, 14]) => 1,
        0 if has(&[15, 16]) && !has(&[1]) => 0,
        0 => lives(&|state| is_on(state) || state == 17 || state == 19).into(),
        1 if has(&[2, 3, 6, 7, 14, 16]) => 0,
        1 => lives(&|state| is_on(state) || state == 18 || state == 20).into(),
        6 | 10 | 12 | 19 => cell + 1,
        7 | 11 | 13 | 20 => cell - 1,
        _ => cell,
    }
}
