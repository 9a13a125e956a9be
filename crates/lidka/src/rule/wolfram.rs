//! Wolfram's elementary rules, such as `W30`, drawn down the plane as Golly does: live cells stay,
//! and a dead cell is born according to the three cells above it.

use super::WindowTable;
use super::cursor::Cursor;
use crate::Result;

fn table(number: u32) -> WindowTable {
    WindowTable::from_fn(|window| {
        window & WindowTable::CENTRE != 0 || number >> (window >> 6) & 1 == 1
    })
}

/// Reads what follows `W`.
pub(super) fn parse(mut cursor: Cursor) -> Result<WindowTable> {
    let start = cursor.clone();
    let number = cursor.number("a Wolfram number", 0..=254)?;
    if number % 2 == 1 {
        return Err(start.error("a Wolfram number must be even, or it would fill empty space"));
    }
    cursor.expect_end()?;
    Ok(table(number))
}

/// The canonical spelling, if this notation has one.
pub(super) fn spell(rule: &WindowTable, states: u16) -> Option<String> {
    let number = (1..8).map(|above| u32::from(rule.get(above << 6)) << above).sum();
    (states == 2 && table(number) == *rule).then(|| format!("W{number}"))
}
