//! Life 1.05, in which `#P x y` opens a block of `.` and `*` rows, and Life 1.06, which has the
//! coordinates of one cell a line. Both give absolute positions, in any order.

use super::builder::{DocumentBuilder, ParsedCells, integer};
use super::input::{Input, InputLine, after_prefix, coordinate_pair, first_character, parse};
use super::limits::{MAX_EXTENT, MAX_LISTED_CELLS};
use super::plaintext;
use super::runs::{Rows, too_large};
use super::writer::{WriteJob, push_decimal};
use crate::budget::Budget;
use crate::pattern::BlockBuilder;
use crate::{Error, Int, Result};

pub(super) fn opens_block(line: &[u8]) -> bool {
    line.strip_prefix(b"#P").and_then(coordinate_pair).is_some()
}

/// Cells in any order, kept as offsets from an origin that is near the first of them.
struct CellList {
    builder: Option<BlockBuilder>,
    /// `None` for (0, 0), which saves arithmetic on large integers.
    origin: Option<[Int; 2]>,
    budget: Budget,
}

impl CellList {
    fn offset(&mut self, line: &InputLine, pair: [&[u8]; 2]) -> Result<[i64; 2]> {
        // The first cell may itself lie a whole extent from the origin.
        let reach = if self.builder.is_some() { 2 * MAX_EXTENT } else { MAX_EXTENT };
        let is_near = |offset: &i64| offset.unsigned_abs() <= reach;
        if let (None, [Some(x), Some(y)]) =
            (&self.origin, pair.map(|text| parse(text).filter(is_near)))
        {
            return Ok([x, y]);
        }
        let [x, y] = [integer(line, pair[0])?, integer(line, pair[1])?];
        let [left, top] = match self.builder {
            None => self.origin.insert([x.clone(), y.clone()]).clone(),
            Some(_) => self.origin.clone().unwrap_or_default(),
        };
        let offsets = (x - left).to_i64().filter(is_near).zip((y - top).to_i64().filter(is_near));
        offsets.map(Into::into).ok_or_else(|| {
            let message =
                "this is more than 2^61 cells from the first; only macrocell holds such patterns";
            line.locate(pair[0], Error::limit(message))
        })
    }

    fn add(&mut self, x: i64, y: i64) -> Result<()> {
        let builder = self.builder.get_or_insert_with(|| {
            let [x, y] = self.origin.clone().unwrap_or_default();
            BlockBuilder::new(x, y, &self.budget)
        });
        builder.add_block(x & !7, y & !7, &[1 << (8 * (y & 7) + (x & 7))])
    }
}

pub(super) fn read(input: &mut Input, builder: &mut DocumentBuilder) -> Result<ParsedCells> {
    let is_list = after_prefix(input.window().trim_ascii_start(), "#Life 1.06").is_some();
    let mut cells = CellList { builder: None, origin: None, budget: builder.budget.clone() };
    let [mut left, mut y] = [0, 0];
    let is_row = |line: &[u8]| match is_list {
        true => matches!(line, [b'0'..=b'9' | b'-' | b'+', ..]),
        false => plaintext::is_mostly_cells(line) || coordinate_pair(line).is_some(),
    };
    while let Some(line) = input.next_line()? {
        match line.text {
            [] => {}
            // Plain Life, and not a name.
            b"#N" => {}
            [b'#', rest @ ..] if after_prefix(rest, "Life 1.").is_some() => {
                if cells.builder.is_some() {
                    input.unread_line();
                    break;
                }
            }
            [b'#', b'R', b' ' | b'\t', rule @ ..] => builder.read_rule(&line, rule),
            [b'#', b'P', pair @ ..] if !pair.first().is_some_and(u8::is_ascii_alphabetic) => {
                let missing = || line.invalid(pair, "a block's position is written like #P -3 5");
                let pair =
                    if pair.is_empty() { Some([&b"0"[..]; 2]) } else { coordinate_pair(pair) };
                [left, y] = cells.offset(&line, pair.ok_or_else(missing)?)?;
            }
            [b'#', ..] => builder.read_note(&line)?,
            prose if !is_row(prose) => {
                let error = line.invalid(prose, "cells should be here");
                input.stop_at_prose(&|line| !line.starts_with(b"#") && is_row(line))?;
                cells.builder.as_ref().ok_or(error)?;
                break;
            }
            // Golly reads coordinates under either header.
            pair if is_list || coordinate_pair(pair).is_some() => {
                let missing = || line.invalid(pair, "a cell is two whole numbers, x and y");
                let [x, y] = cells.offset(&line, coordinate_pair(pair).ok_or_else(missing)?)?;
                cells.add(x, y)?;
            }
            row => {
                for (offset, &byte) in row.iter().enumerate() {
                    match plaintext::state_of(char::from(byte)) {
                        Some(0) => {}
                        Some(_) => cells.add(left + offset as i64, y)?,
                        None => {
                            let character = first_character(&row[offset..]);
                            let message =
                                format!("`{character}` is not a cell: Life 1.05 has . and *");
                            return Err(line.invalid(&row[offset..], message));
                        }
                    }
                }
                y += 1;
            }
        }
    }
    let pattern = cells.builder.map(BlockBuilder::finish).transpose()?;
    Ok(ParsedCells::Placed(pattern.unwrap_or_default()))
}

/// Writes Life 1.06.
pub(super) fn write(job: &mut WriteJob) -> Result<()> {
    let pattern = &job.document.pattern;
    let Some(bounds) = pattern.bounds() else { return Ok(writeln!(job.output, "#Life 1.06")?) };
    if pattern.population() > Int::from(MAX_LISTED_CELLS) {
        return Err(too_large(&format!("has {} live cells", pattern.population())));
    }
    let rows = Rows::new(pattern, &bounds, &job.budget)?;
    let push = |text: &mut Vec<u8>, origin: &Int, offset: u64| {
        let Some(number) = origin.to_i64().and_then(|at| at.checked_add_unsigned(offset)) else {
            return text.extend((origin + offset).to_string().bytes());
        };
        text.extend((number < 0).then_some(b'-'));
        push_decimal(text, number.unsigned_abs());
    };
    writeln!(job.output, "#Life 1.06")?;
    let mut text = Vec::new();
    Ok(rows.for_each_run(|left, y, length, _| {
        (left..left + length).try_for_each(|x| {
            text.clear();
            push(&mut text, bounds.x(), x);
            text.push(b' ');
            push(&mut text, bounds.y(), y);
            text.push(b'\n');
            job.output.write_all(&text)
        })
    })?)
}
