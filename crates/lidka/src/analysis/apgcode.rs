//! The apgcode of an object: the shortest encoding of any of its phases and orientations in
//! extended Wechsler format, and of those the first in ASCII order.

use crate::ash::cells::{LiveCell, Motion, bounds_of, in_row_order};
use crate::ash::orientation::{Orientation, turned};
use crate::ash::stepper::{ListStepper, WORK_PER_CELL};
use crate::geometry::SmallRect;
use crate::{Control, Result, Rule};

/// An object with no encoding this short is *oversized*, and its code holds no shape.
const MAX_SHAPE_CHARACTERS: usize = 1280;
/// A character encodes one column of a strip of this many rows.
const STRIP_ROWS: usize = 5;
pub(super) const MAX_SHAPE_CELLS: usize = MAX_SHAPE_CHARACTERS * STRIP_ROWS;
/// An object is also oversized if its phases together have more cells than this.
const MAX_CELLS_IN_ALL_PHASES: u64 = 1 << 26;
const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// The code of an object with no shape in it.
pub(super) fn oversized(motion: Motion, population: impl std::fmt::Display) -> String {
    format!("ov_{}", prefix(motion, population))
}

fn prefix(motion: Motion, population: impl std::fmt::Display) -> String {
    match (motion.moves(), motion.period) {
        (true, period) => format!("q{period}"),
        (false, 1) => format!("s{population}"),
        (false, period) => format!("p{period}"),
    }
}

/// The code of the object whose phase at an even generation is `first`.
pub(super) fn apgcode(
    stepper: &ListStepper,
    first: &[LiveCell],
    motion: Motion,
    control: &mut Control,
) -> Result<String> {
    if motion.period.saturating_mul(first.len() as u64) > MAX_CELLS_IN_ALL_PHASES {
        return Ok(oversized(motion, first.len()));
    }
    let rule = &stepper.rule;
    let mut candidates: Vec<(Orientation, Option<String>)> =
        stepper.orientations().iter().map(|&orientation| (orientation, None)).collect();
    let is_symmetry_known = rule.window_table().is_some();
    let mut cells = first.to_vec();
    for time in 0..motion.period {
        let next = stepper.step(&cells, time % 2 == 1);
        if !is_symmetry_known {
            candidates.retain(|&(orientation, _)| {
                stepper.step(&turned(&cells, orientation), time % 2 == 1)
                    == turned(&next, orientation)
            });
        }
        for (orientation, best) in
            candidates.iter_mut().filter(|_| time % stepper.background_period() == 0)
        {
            let longest = best.as_ref().map_or(MAX_SHAPE_CHARACTERS, String::len);
            if cells.len() <= longest * STRIP_ROWS {
                let shape = encode(rule, &turned(&cells, *orientation), longest);
                *best = first_in_order(best.take().into_iter().chain(shape));
            }
        }
        stepper.report((candidates.len() * cells.len()) as u64 * WORK_PER_CELL, control)?;
        cells = next;
    }
    Ok(match first_in_order(candidates.into_iter().filter_map(|(_, shape)| shape)) {
        Some(shape) => format!("x{}_{shape}", prefix(motion, first.len())),
        None => oversized(motion, first.len()),
    })
}

fn first_in_order(shapes: impl Iterator<Item = String>) -> Option<String> {
    shapes.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)))
}

/// The bits of a state, one for each layer of the code. Generations rules follow lifelib: a layer
/// of live cells, one of dying cells, and then the generations that each has left.
fn layers(rule: &Rule, state: u8) -> u16 {
    let state = u16::from(state);
    if state > 1 && rule.has_dying_states() { 4 * (rule.states() - state) - 2 } else { state }
}

/// The part of an apgcode after its prefix; `None` if it takes more than `longest` characters.
fn encode(rule: &Rule, cells: &[LiveCell], longest: usize) -> Option<String> {
    let SmallRect { start: [left, top], end: [right, bottom] } = bounds_of(cells);
    if right - 1 - left > 20 * longest as i64 || bottom - 1 - top > (STRIP_ROWS * longest) as i64 {
        return None;
    }
    let used_layers = cells.iter().fold(1, |used, cell| used | layers(rule, cell.state));
    let encode_layer = |layer| {
        let in_layer = cells.iter().filter(|cell| layers(rule, cell.state) >> layer & 1 == 1);
        wechsler(&in_row_order(in_layer.map(|cell| {
            let (y, rows) = (cell.y - top, STRIP_ROWS as i64);
            LiveCell { y: y / rows, x: cell.x - left, state: 1 << (y % rows) }
        })))
    };
    let shape = (0..=used_layers.ilog2()).map(encode_layer).collect::<Vec<_>>().join("_");
    (shape.len() <= longest).then_some(shape)
}

/// Encodes cells whose `y` is their strip, and whose `state` is their bit in the strip's column.
fn wechsler(cells: &[LiveCell]) -> String {
    let mut text = String::new();
    let (mut current_strip, mut next_x) = (0, 0);
    for column in cells.chunk_by(|a, b| (a.y, a.x) == (b.y, b.x)) {
        let (strip, x) = (column[0].y as usize, column[0].x as usize);
        if strip != current_strip {
            text.extend(std::iter::repeat_n('z', strip - current_strip));
            (current_strip, next_x) = (strip, 0);
        }
        let mut zeros = x - next_x;
        while zeros >= 40 {
            text.push_str("yz");
            zeros -= 39;
        }
        match zeros {
            0..=3 => text.push_str(["", "0", "w", "x"][zeros]),
            _ => text.extend(['y', DIGITS[zeros - 4].into()]),
        }
        text.push(DIGITS[column.iter().map(|cell| usize::from(cell.state)).sum::<usize>()].into());
        next_x = x + 1;
    }
    if text.is_empty() { "0".to_owned() } else { text }
}
