//! The `MAP` notation: a rule's whole table in base 64, then `/states` for Generations.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};

use super::WindowTable;
use super::birth_survival::parse_states;
use super::cursor::Cursor;
use crate::Result;

/// Golly ignores the spare bits of the last digit.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

// The window bits that make up an index into the map, from high to low.
const MOORE: &[usize] = &[8, 7, 6, 5, 4, 3, 2, 1, 0];
const VON_NEUMANN: &[usize] = &[7, 5, 4, 3, 1];
// Golly reads a hexagonal map in one order for a rule of two states, and in another for more.
const HEXAGONAL_WITH_STATES: &[usize] = &[8, 7, 5, 4, 3, 1, 0];
const HEXAGONAL: &[usize] = &[1, 0, 5, 4, 3, 8, 7];

fn order(neighbours: usize, has_states: bool) -> &'static [usize] {
    match neighbours {
        WindowTable::MOORE => MOORE,
        WindowTable::HEXAGONAL if has_states => HEXAGONAL_WITH_STATES,
        WindowTable::HEXAGONAL => HEXAGONAL,
        _ => VON_NEUMANN,
    }
}

fn index_of(window: usize, order: &[usize]) -> usize {
    order.iter().fold(0, |index, bit| index << 1 | window >> bit & 1)
}

/// Reads what follows `MAP`. Gives the table, the number of states and the window bits of the
/// neighbours. `has_suffix` says that the rule goes on with a suffix such as `History`.
pub(super) fn parse(mut cursor: Cursor, has_suffix: bool) -> Result<(WindowTable, u16, usize)> {
    let (start, text) = (cursor.clone(), cursor.rest());
    let is_digit = |byte: &u8| STANDARD.as_str().as_bytes().contains(byte);
    let digits = text.bytes().take_while(is_digit).count();
    // `/states` is made of base-64 digits too, so only the length tells where the map ends.
    let ends_at = |&length: &usize| {
        digits == length
            || (length + 2..=length + 4).contains(&digits) && text[length..].starts_with('/')
    };
    let Some(length) = [86, 22, 6].into_iter().find(ends_at) else {
        cursor.skip(digits);
        return Err(cursor.error(format!("a map has 86, 22 or 6 base-64 digits, not {digits}")));
    };
    let bytes = BASE64.decode(&text[..length]).map_err(|error| start.error(error.to_string()))?;
    cursor.skip(length);
    cursor.eat("==");
    let states = if cursor.eat("/") { Some(parse_states(&mut cursor)?) } else { None };
    cursor.expect_end()?;
    let neighbours = match length {
        86 => WindowTable::MOORE,
        22 => WindowTable::HEXAGONAL,
        _ => WindowTable::VON_NEUMANN,
    };
    let order = order(neighbours, has_suffix || states.is_some());
    let table = WindowTable::from_fn(|window| {
        let index = index_of(window, order);
        bytes[index / 8] << (index % 8) & 0x80 != 0
    });
    Ok((table, states.unwrap_or(2), neighbours))
}

/// Never uses the hexagonal form, whose order programs disagree on.
pub(super) fn spell(table: &WindowTable, states: u16) -> String {
    let is_small = table.depends_only_on(WindowTable::VON_NEUMANN);
    spell_on(
        table,
        states,
        false,
        if is_small { WindowTable::VON_NEUMANN } else { WindowTable::MOORE },
    )
}

/// The table depends only on `neighbours`. `has_suffix` is as for [`parse`].
pub(super) fn spell_on(
    table: &WindowTable,
    states: u16,
    has_suffix: bool,
    neighbours: usize,
) -> String {
    let order = order(neighbours, has_suffix || states > 2);
    let mut bytes = vec![0; (1 << order.len()) / 8];
    for window in (0..512).filter(|&window| table.get(window)) {
        let index = index_of(window, order);
        bytes[index / 8] |= 0x80 >> (index % 8);
    }
    let map = BASE64.encode(bytes);
    if states == 2 { format!("MAP{map}") } else { format!("MAP{map}/{states}") }
}
