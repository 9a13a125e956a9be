//! Checking a board's shape and values. Only a failure allocates.

use super::Cell;
use crate::simd::InstructionSet;
use crate::{Error, Result};

const PIECE_CELLS: usize = 1 << 15;

pub(super) fn length(board: &str, length: usize, width: usize, height: usize) -> Result<()> {
    if width.checked_mul(height) == Some(length) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{board} has {length} cells, which is not {height} rows of {width}"
    )))
}

pub(super) fn flat<T: Cell>(
    simd: InstructionSet,
    cells: &[T],
    width: usize,
    height: usize,
) -> Result<()> {
    length("the board", cells.len(), width, height)?;
    match first_bad_cell(simd, cells) {
        Some(index) => Err(bad_value(index / width, index % width, cells[index])),
        None => Ok(()),
    }
}

/// Gives the width.
pub(super) fn rows<'a, T: Cell + 'a>(
    simd: InstructionSet,
    rows: impl Iterator<Item = &'a [T]>,
) -> Result<usize> {
    let mut first_width = None;
    for (y, row) in rows.enumerate() {
        let (width, length) = (*first_width.get_or_insert(row.len()), row.len());
        if length != width {
            let x = length.min(width);
            return Err(Error::invalid(format!(
                "row {y}, column {x}: this row has {length} cells, but row 0 has {width}"
            )));
        }
        if let Some(x) = first_bad_cell(simd, row) {
            return Err(bad_value(y, x, row[x]));
        }
    }
    Ok(first_width.unwrap_or(0))
}

fn first_bad_cell<T: Cell>(simd: InstructionSet, cells: &[T]) -> Option<usize> {
    // A search that can stop early does not vectorise, so it runs only if there is a bad cell.
    let all_bits = simd.enabled(
        #[inline(always)]
        || {
            let mut all_bits = T::from_byte(0);
            // From the bottom up, which leaves the top in the cache for the sweep.
            for piece in cells.rchunks(PIECE_CELLS) {
                for &cell in piece {
                    all_bits = all_bits | cell;
                }
            }
            all_bits
        },
    );
    if all_bits.is_zero_or_one() {
        None
    } else {
        cells.iter().position(|cell| !cell.is_zero_or_one())
    }
}

fn bad_value(y: usize, x: usize, value: impl Cell) -> Error {
    Error::invalid(format!("row {y}, column {x}: a cell must be 0 or 1, not {value}"))
}
