//! The two solutions, as sweeps down the rows of a checked board, in loops that vectorise.
//!
//! Both find the new states of a *band* of six rows at once. With the rows above and below it, a
//! column of the band is eight cells, which are packed into a byte and counted bit by bit. At most
//! `SPAN` columns are held at a time, on the stack.
//!
//! In place, a band's old states are all packed before any is replaced, but the next band still
//! needs those of the last row. So a cell of that row holds its old state in bit 0 and its new one
//! in bit 1, and the next band drops the old one.
//!
//! A row beyond the board is an empty slice.

use super::Cell;
use crate::simd::InstructionSet;
use crate::simd::memory::prefetch;
use std::array;
use std::ops::Range;

const BAND_ROWS: usize = 6;
const SPAN: usize = 1024;

/// The columns that are counted at a time, which fill a whole number of any vector.
const CHUNK: usize = 64;

/// A span of a band, a byte for each column. Bit 0 is the row above the band.
#[repr(C, align(64))]
struct Columns<T> {
    new: [u8; SPAN],
    /// They start one chunk in, which aligns them, and have one more on either side.
    old: [u8; CHUNK + SPAN + 1],
    dead_row: [T; SPAN],
}

impl<T: Cell> Columns<T> {
    fn new() -> Self {
        Self { new: [0; _], old: [0; _], dead_row: [T::from_byte(0); _] }
    }

    /// Finds the new states in `span`. A band's spans must come in order.
    #[inline(always)]
    fn step(&mut self, above: &[T], band: [&[T]; BAND_ROWS], below: &[T], span: Range<usize>) {
        let length = span.len();
        let mut rows = [above; BAND_ROWS + 2];
        rows[1..=BAND_ROWS].copy_from_slice(&band);
        rows[BAND_ROWS + 1] = below;

        let old_state = |row: &&[T]| row.get(span.end).map_or(0, |cell| cell.low_byte() & 1);
        self.old[CHUNK - 1] = if span.start == 0 { 0 } else { self.old[CHUNK + SPAN - 1] };
        self.old[CHUNK + length] = rows.iter().rfold(0, |column, row| column << 1 | old_state(row));
        for row in &mut rows {
            *row = &row.get(span.clone()).unwrap_or(&self.dead_row)[..length];
        }
        pack(&rows, &mut self.old[CHUNK..][..length]);

        for x in (0..length.min(SPAN)).step_by(CHUNK) {
            // The next band most likely follows this one in memory.
            for y in 1..=BAND_ROWS {
                prefetch(below, y * below.len() + span.start + x);
            }
            let old = &self.old[CHUNK + x - 1..][..CHUNK + 2];
            let [west, mut centre, east] = [words(old), words(&old[1..]), words(&old[2..])];
            for index in 0..CHUNK / 8 {
                centre[index] = next_columns(west[index], centre[index], east[index]);
            }
            self.new[x..][..CHUNK].copy_from_slice(bytemuck::bytes_of(&centre));
        }
    }

    /// For each cell of the span in row `y` of the band, whether it will be live.
    #[inline(always)]
    fn new_states(&self, y: usize) -> impl Iterator<Item = bool> {
        self.new.iter().map(move |column| column & (2 << y) != 0)
    }
}

#[inline(always)]
fn words(columns: &[u8]) -> [u64; CHUNK / 8] {
    bytemuck::pod_read_unaligned(&columns[..CHUNK])
}

/// Only the first row may already hold new states.
#[inline(always)]
fn pack<T: Cell>(rows: &[&[T]; BAND_ROWS + 2], columns: &mut [u8]) {
    let mut rows = *rows;
    for row in &mut rows {
        *row = &row[..columns.len()];
    }
    // With an iterator here, the bounds checks stay and the last vector is done cell by cell.
    for x in 0..columns.len() {
        // This doubling never saturates. A plain one becomes a shift, which x86 lacks for bytes.
        let doubled = |column: u8| column.saturating_add(column);
        let mut column = 0;
        for row in rows[1..].iter().rev() {
            column = doubled(column) | row[x].low_byte();
        }
        columns[x] = doubled(column) | rows[0][x].low_byte() & 1;
    }
}

/// B3/S23 for the six inner bits of each byte of `centre`. Each bit position does its own sum.
#[inline(always)]
fn next_columns(west: u64, centre: u64, east: u64) -> u64 {
    let add = |a: u64, b: u64, c: u64| (a ^ b ^ c, (a & b) | (c & (a ^ b)));
    let (row_ones, row_twos) = add(west, east, centre);
    let (ones, carried_twos) = add(row_ones << 1, west ^ east, row_ones >> 1);
    let (twos, fours) = add(row_twos << 1, west & east, row_twos >> 1);
    (twos ^ carried_twos) & !fours & (ones | centre)
}

fn spans(width: usize) -> impl Iterator<Item = Range<usize>> {
    (0..width).step_by(SPAN).map(move |start| start..width.min(start + SPAN))
}

pub(super) fn into_second<'a, T: Cell + 'a>(
    simd: InstructionSet,
    rows: impl Iterator<Item = &'a [T]>,
    mut next_rows: impl Iterator<Item = &'a mut [T]>,
) {
    let mut columns = Columns::new();
    let mut rows = rows.peekable();
    let mut above: &[T] = &[];
    while rows.peek().is_some() {
        let band: [_; BAND_ROWS] = array::from_fn(|_| rows.next().unwrap_or_default());
        let mut next_band: [_; BAND_ROWS] =
            array::from_fn(|_| next_rows.next().unwrap_or_default());
        let below = rows.peek().copied().unwrap_or_default();
        simd.enabled(
            #[inline(always)]
            || {
                for span in spans(band[0].len()) {
                    columns.step(above, band, below, span.clone());
                    for (y, row) in next_band.iter_mut().enumerate() {
                        let cells = row.get_mut(span.clone()).unwrap_or_default();
                        set_new_states(cells, columns.new_states(y));
                    }
                }
            },
        );
        above = band[BAND_ROWS - 1];
    }
}

pub(super) fn in_place<'a, T: Cell + 'a>(
    simd: InstructionSet,
    rows: impl Iterator<Item = &'a mut [T]>,
) {
    let mut columns = Columns::new();
    let mut rows = rows.peekable();
    let mut above: &mut [T] = &mut [];
    loop {
        let mut band: [_; BAND_ROWS] = array::from_fn(|_| rows.next().unwrap_or_default());
        let below = rows.peek().map_or(&[][..], |below| below);
        simd.enabled(
            #[inline(always)]
            || {
                for span in spans(band[0].len()) {
                    columns.step(above, array::from_fn(|y| &*band[y]), below, span.clone());
                    let [upper_rows @ .., last_row] = &mut band;
                    for (y, row) in upper_rows.iter_mut().enumerate() {
                        let cells = row.get_mut(span.clone()).unwrap_or_default();
                        set_new_states(cells, columns.new_states(y));
                    }
                    let cells = last_row.get_mut(span).unwrap_or_default();
                    add_new_states(cells, columns.new_states(BAND_ROWS - 1));
                }
                drop_old_states(above);
            },
        );
        if band[0].is_empty() {
            return;
        }
        above = std::mem::take(&mut band[BAND_ROWS - 1]);
    }
}

#[inline(always)]
fn set_new_states<T: Cell>(cells: &mut [T], new_states: impl Iterator<Item = bool>) {
    for (cell, is_live) in cells.iter_mut().zip(new_states) {
        *cell = T::from_byte(is_live.into());
    }
}

#[inline(always)]
fn add_new_states<T: Cell>(cells: &mut [T], new_states: impl Iterator<Item = bool>) {
    for (cell, is_live) in cells.iter_mut().zip(new_states) {
        *cell = T::from_byte(cell.low_byte() | u8::from(is_live) << 1);
    }
}

#[inline(always)]
fn drop_old_states<T: Cell>(cells: &mut [T]) {
    for cell in cells {
        *cell = T::from_byte(cell.low_byte() >> 1);
    }
}
