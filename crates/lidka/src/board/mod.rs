//! The classic task: one generation of B3/S23 on your own board of 0s and 1s.
//!
//! Cells beyond the edges are dead. There are two well-known solutions, and each is here for flat
//! memory and for separate rows:
//!
//! | | flat cells | rows |
//! |---|---|---|
//! | with a second board | [`step`] | [`step_rows`] |
//! | in place, allocating nothing | [`step_in_place`] | [`step_rows_in_place`] |
//!
//! ```
//! let mut board = vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]];
//! lidka::board::step_rows_in_place(&mut board)?;
//! assert_eq!(board, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
//! # Ok::<(), lidka::Error>(())
//! ```
//!
//! The whole board is checked before anything is written, so an error leaves it untouched. Errors
//! count rows and columns from 0, as indexing does. For other rules, other edges or many
//! generations, use a [`Batch`] or a [`Universe`](crate::Universe).

mod batch;
mod cell;
mod check;
mod sweep;

pub use batch::Batch;
#[cfg(feature = "internal")]
pub(crate) use batch::BoardRule;
pub use cell::Cell;

use crate::Result;
use crate::simd::InstructionSet;

/// Writes the next generation of `cells` to `next`. Both hold `height` rows of `width` cells.
///
/// ```
/// let mut next = [0u8; 9];
/// lidka::board::step(&[0, 1, 0, 0, 1, 0, 0, 1, 0], &mut next, 3, 3)?;
/// assert_eq!(next, [0, 0, 0, 1, 1, 1, 0, 0, 0]);
/// # Ok::<(), lidka::Error>(())
/// ```
///
/// # Errors
/// If either has another length, or `cells` holds anything but 0 and 1.
pub fn step<T: Cell>(cells: &[T], next: &mut [T], width: usize, height: usize) -> Result<()> {
    let simd = InstructionSet::detected();
    check::length("the second board", next.len(), width, height)?;
    check::flat(simd, cells, width, height)?;
    for span in sweep::spans(width.min(cells.len())) {
        sweep::into_second(simd, span, cells.chunks(width), next.chunks_mut(width));
    }
    Ok(())
}

/// Replaces `cells`, which holds `height` rows of `width` cells, with its next generation.
///
/// It allocates nothing, and its stack use does not depend on the board.
///
/// # Errors
/// If `cells` has another length, or holds anything but 0 and 1.
pub fn step_in_place<T: Cell>(cells: &mut [T], width: usize, height: usize) -> Result<()> {
    let simd = InstructionSet::detected();
    check::flat(simd, cells, width, height)?;
    for span in sweep::spans(width.min(cells.len())) {
        sweep::in_place(simd, span, cells.chunks_mut(width));
    }
    Ok(())
}

/// The next generation of `rows`, as a new board.
///
/// # Errors
/// If the rows differ in length, or hold anything but 0 and 1.
pub fn step_rows<T: Cell>(rows: &[impl AsRef<[T]>]) -> Result<Vec<Vec<T>>> {
    let simd = InstructionSet::detected();
    let rows = rows.iter().map(AsRef::as_ref);
    let width = check::rows(simd, rows.clone())?;
    let mut next: Vec<_> = rows.clone().map(|row| vec![T::from_byte(0); row.len()]).collect();
    for span in sweep::spans(width) {
        sweep::into_second(simd, span, rows.clone(), next.iter_mut().map(Vec::as_mut_slice));
    }
    Ok(next)
}

/// Replaces `rows` with its next generation.
///
/// It allocates nothing, and its stack use does not depend on the board.
///
/// # Errors
/// If the rows differ in length, or hold anything but 0 and 1.
pub fn step_rows_in_place<T: Cell>(rows: &mut [impl AsMut<[T]>]) -> Result<()> {
    let simd = InstructionSet::detected();
    let width = check::rows(simd, rows.iter_mut().map(|row| &*row.as_mut()))?;
    for span in sweep::spans(width) {
        sweep::in_place(simd, span, rows.iter_mut().map(AsMut::as_mut));
    }
    Ok(())
}
