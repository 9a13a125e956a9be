//! Matrices: nested lists, tables and PBM. Each is a board of exactly its own size.

mod nested;
mod pbm;
mod table;
mod write;

pub(super) use nested::{find_flat, find_nested, read_nested};
pub(super) use pbm::{is_plain_pbm, read_pbm};
#[cfg(feature = "internal")]
pub(super) use pbm::{read_pbm_header, write_pbm_header};
pub(super) use table::{is_filler, is_table_row, read_table};
pub(super) use write::{MatrixCells, write};

use super::builder::{DocumentBuilder, ParsedCells};
use super::input::{InputLine, coordinate_pair, count_leading, parse, quote};
use super::limits::MAX_LINE_BYTES;
use super::row_buffer::RowBuffer;
use crate::document::missing_state;
use crate::error::counted;
use crate::{Error, Result, Rule};

fn unquoted(field: &[u8]) -> &[u8] {
    match field.trim_ascii() {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner.trim_ascii(),
        field => field,
    }
}

/// The number that a field spells: `1`, `1.`, `1.000e+00`, `1,0`, `"1"` or `True`.
fn value(field: &[u8]) -> Option<f64> {
    match unquoted(field) {
        [digit @ b'0'..=b'9'] => Some((digit - b'0').into()),
        word if word.eq_ignore_ascii_case(b"true") => Some(1.0),
        word if word.eq_ignore_ascii_case(b"false") => Some(0.0),
        number if !number.iter().any(u8::is_ascii_digit) => None,
        number => parse(number)
            .or_else(|| String::from_utf8_lossy(number).replacen(',', ".", 1).parse().ok()),
    }
}

/// The two numbers of a line that may give a board's rows and columns, in either order.
pub(super) fn size_line(line: &[u8]) -> Option<[u64; 2]> {
    let [first, second] = coordinate_pair(line)?.map(|side| parse(side).filter(|&side| side > 0));
    Some([first?, second?])
}

/// The lines without cells between rows, which may be double spacing or may separate two patterns.
#[derive(Default)]
pub(super) struct RowGaps {
    rows: u64,
    count: u64,
    /// The first line of the first gap, and of one that no row has followed yet.
    pub(super) first: Option<u64>,
    open: Option<u64>,
}

impl RowGaps {
    pub(super) fn add_gap(&mut self, line: &InputLine) {
        if self.rows > 0 && self.open.is_none() {
            self.open = self.first.or_else(|| Some(line.number()));
        }
    }

    pub(super) fn add_row(&mut self) {
        self.rows += 1;
        self.count += u64::from(self.open.is_some());
        self.first = self.open.take().or(self.first);
    }

    pub(super) fn is_double_spaced(&self) -> bool {
        self.count > 1 && self.count + 1 == self.rows
    }
}

/// A board that is being read, a row at a time. Its errors have no position yet.
struct MatrixBuilder {
    buffer: RowBuffer,
    rule: Rule,
    /// The states of the current row.
    row: Vec<u8>,
    width: Option<usize>,
}

impl MatrixBuilder {
    fn new(builder: &mut DocumentBuilder) -> Result<Self> {
        let buffer = RowBuffer::new(&builder.budget);
        Ok(Self { buffer, rule: builder.rule()?, row: Vec::new(), width: None })
    }

    fn push(&mut self, field: &[u8]) -> Result<()> {
        let cause = match value(field) {
            Some(number) if number >= 0.0 && number.fract() == 0.0 => {
                if number < self.rule.states().into() {
                    self.row.push(number as u8);
                    return self.check_length();
                }
                missing_state(number as u64, &self.rule)
            }
            _ if field.starts_with(b"...") || field == "…".as_bytes() => {
                "cells were left out at this `...`; print the whole array, as with `array.tolist()`"
                    .into()
            }
            _ if unquoted(field).is_empty() => "the cell is empty: write 0 for a dead one".into(),
            _ => format!("{} is not a state such as 0 or 1", quote(field)),
        };
        let (row, cell) = (self.buffer.y() + 1, self.row.len() + 1);
        Err(Error::invalid(format!("row {row}, cell {cell}: {cause}")))
    }

    fn check_length(&self) -> Result<()> {
        match self.row.len() {
            ..=MAX_LINE_BYTES => Ok(()),
            _ => Err(Error::limit(format!("a row may have at most {MAX_LINE_BYTES} cells"))),
        }
    }

    /// Takes the cells that `text` starts with, as long as each is a valid digit and then
    /// `separator`. Says how many bytes that was.
    fn push_digits(&mut self, text: &[u8], separator: &[u8]) -> usize {
        let states = self.rule.states().min(10) as u8;
        match *separator {
            [] => push_groups(&mut self.row, text, states, |[_]| true),
            [only] => push_groups(&mut self.row, text, states, |[_, a]| a == only),
            [first, second] => {
                push_groups(&mut self.row, text, states, |[_, a, b]| (a == first) & (b == second))
            }
            _ => 0,
        }
    }

    fn end_row(&mut self) -> Result<()> {
        let (cells, width) = (self.row.len(), *self.width.get_or_insert(self.row.len()));
        if cells != width {
            let (row, cells) = (self.buffer.y() + 1, counted(cells, "cell"));
            return Err(Error::invalid(format!(
                "row {row} has {cells}, but the first row has {width}"
            )));
        }
        self.buffer.cells(&self.row)?;
        self.row.clear();
        self.buffer.move_down(1)
    }

    fn finish(self) -> ParsedCells {
        let (width, height) = (self.width.unwrap_or(0) as u64, self.buffer.y());
        ParsedCells::Board { buffer: self.buffer, width, height }
    }
}

fn push_groups<const BYTES: usize>(
    row: &mut Vec<u8>,
    text: &[u8],
    states: u8,
    is_separated: impl Fn([u8; BYTES]) -> bool,
) -> usize {
    let is_cell =
        |group: &[u8; BYTES]| (group[0].wrapping_sub(b'0') < states) & is_separated(*group);
    let groups = text.as_chunks().0;
    if !groups.first().is_some_and(is_cell) {
        return 0;
    }
    let count = count_leading(groups, is_cell);
    row.extend(groups[..count].iter().map(|group| group[0] - b'0'));
    count * BYTES
}
