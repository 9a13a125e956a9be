//! The two solutions, as sweeps down the rows of a checked board, in loops that vectorise.
//!
//! A sweep covers a *span* of columns, and finds the new states of a *band* of six rows at once.
//! With the rows above and below it, a column of the band is eight cells, which are packed into a
//! byte on the stack and counted bit by bit. For the next band, six more rows are shifted in.
//!
//! In place, a row is packed before it is replaced, but the next span still needs the old states of
//! the last column. So a cell of that column holds its old state in bit 0 and its new one in bit 1,
//! and the next sweep drops the old one.
//!
//! A row beyond the board is an empty slice.

use super::Cell;
use crate::simd::InstructionSet;
use crate::simd::memory::prefetch;
use std::array;
use std::ops::Range;

const BAND_ROWS: usize = 6;
const SPAN: usize = 2048;

/// The columns that are counted at a time, which fill a whole number of any vector.
const CHUNK: usize = 64;

/// A span of a band, a byte for each column. Bit 7 is the row above the band.
#[repr(C, align(64))]
struct Columns<T> {
    new: [u8; SPAN],
    /// They start one chunk in, which aligns them, and have one more on either side.
    old: [u8; CHUNK + SPAN + 1],
    dead_row: [T; SPAN],
    span: Range<usize>,
}

/// The bit of a column for row `y` of the band.
#[inline(always)]
fn row_bit(y: usize) -> u8 {
    1 << (BAND_ROWS - y)
}

impl<T: Cell> Columns<T> {
    fn new(span: Range<usize>) -> Self {
        Self { new: [0; _], old: [0; _], dead_row: [T::from_byte(0); _], span }
    }

    /// Takes in the next six rows, of which the last is below the new band, and finds its new states.
    #[inline(always)]
    fn advance(&mut self, rows: [&[T]; BAND_ROWS]) {
        let (span, width) = (self.span.clone(), rows[0].len());
        let length = span.len().min(SPAN);
        for (index, x) in [(CHUNK - 1, span.start.wrapping_sub(1)), (CHUNK + length, span.end)] {
            self.old[index] <<= BAND_ROWS;
            if x < width {
                let old_state = |row: &[T]| row.get(x).map_or(0, |cell| cell.low_byte() & 1);
                self.old[index] |= rows.iter().fold(0, |bits, row| bits << 1 | old_state(row));
            }
        }
        let mut cells = rows;
        for row in &mut cells {
            *row = row.get(span.clone()).unwrap_or(&self.dead_row);
        }
        shift_in(cells, &mut self.old[CHUNK..][..length]);

        for x in (0..length).step_by(CHUNK) {
            // The next rows most likely follow these in memory.
            for y in 1..=BAND_ROWS {
                prefetch(rows[BAND_ROWS - 1], y * width + span.start + x);
            }
            let old = &self.old[CHUNK + x - 1..][..CHUNK + 2];
            let [west, mut centre, east] = [words(old), words(&old[1..]), words(&old[2..])];
            for index in 0..CHUNK / 8 {
                centre[index] = next_columns(west[index], centre[index], east[index]);
            }
            self.new[x..][..CHUNK].copy_from_slice(bytemuck::bytes_of(&centre));
        }
    }

    /// Takes in the board's first row, which comes before the first band's six.
    #[inline(always)]
    fn start(&mut self, row: &[T]) {
        let Range { start, end } = self.span;
        let cells = row.get(start.saturating_sub(1)..row.len().min(end + 1)).unwrap_or_default();
        for (column, cell) in self.old[CHUNK - start.min(1)..].iter_mut().zip(cells) {
            *column = cell.low_byte() & 1;
        }
    }

    /// Writes the new states to the span of row `y` of the band.
    #[inline(always)]
    fn write(&self, y: usize, row: &mut [T]) {
        let cells = row.get_mut(self.span.clone()).unwrap_or_default();
        for (cell, column) in cells.iter_mut().zip(&self.new) {
            *cell = T::from_byte(u8::from(column & row_bit(y) != 0));
        }
    }

    /// Drops the old state to the west of the span, and keeps the last one for the next span.
    #[inline(always)]
    fn move_kept_state(&self, y: usize, row: &mut [T]) {
        let Range { start, end } = self.span;
        if let Some(west) = row.get_mut(start.wrapping_sub(1)) {
            *west = T::from_byte(west.low_byte() >> 1);
        }
        if end < row.len() {
            let was_live = self.old[CHUNK + SPAN - 1] & row_bit(y) != 0;
            row[end - 1] = T::from_byte(row[end - 1].low_byte() << 1 | u8::from(was_live));
        }
    }
}

#[inline(always)]
fn shift_in<T: Cell>([a, b, c, d, e, f]: [&[T]; BAND_ROWS], columns: &mut [u8]) {
    // Zipped iterators are not always inlined. With the rows in an array, the bounds checks stay.
    let length = columns.len();
    let (a, b, c) = (&a[..length], &b[..length], &c[..length]);
    let (d, e, f) = (&d[..length], &e[..length], &f[..length]);
    for x in 0..length {
        let mut column = columns[x];
        for cell in [a[x], b[x], c[x], d[x], e[x], f[x]] {
            column = column << 1 | cell.low_byte();
        }
        columns[x] = column;
    }
}

#[inline(always)]
fn words(columns: &[u8]) -> [u64; CHUNK / 8] {
    bytemuck::pod_read_unaligned(&columns[..CHUNK])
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

/// The spans of a board, in the order in which to sweep them.
pub(super) fn spans(width: usize) -> impl Iterator<Item = Range<usize>> {
    (0..width).step_by(SPAN).map(move |start| start..width.min(start + SPAN))
}

pub(super) fn into_second<'a, T: Cell + 'a>(
    simd: InstructionSet,
    span: Range<usize>,
    mut rows: impl Iterator<Item = &'a [T]>,
    mut next_rows: impl Iterator<Item = &'a mut [T]>,
) {
    let (mut columns, mut first) = (Columns::new(span), rows.next().unwrap_or_default());
    simd.enabled(
        #[inline(always)]
        || {
            columns.start(first);
            while !first.is_empty() {
                let following = array::from_fn(|_| rows.next().unwrap_or_default());
                columns.advance(following);
                for y in 0..BAND_ROWS {
                    columns.write(y, next_rows.next().unwrap_or_default());
                }
                first = following[BAND_ROWS - 1];
            }
        },
    );
}

pub(super) fn in_place<'a, T: Cell + 'a>(
    simd: InstructionSet,
    span: Range<usize>,
    mut rows: impl Iterator<Item = &'a mut [T]>,
) {
    let (mut columns, mut row) = (Columns::new(span), rows.next().unwrap_or_default());
    simd.enabled(
        #[inline(always)]
        || {
            columns.start(row);
            while !row.is_empty() {
                let following: [_; BAND_ROWS] = array::from_fn(|_| rows.next().unwrap_or_default());
                columns.advance(array::from_fn(|y| &*following[y]));
                for (y, below) in following.into_iter().enumerate() {
                    columns.write(y, row);
                    columns.move_kept_state(y, row);
                    row = below;
                }
            }
        },
    );
}

/// The public functions always take the best instruction set.
#[test]
fn every_instruction_set_matches_the_reference() {
    let (mut random, life) = (fastrand::Rng::with_seed(1), lidka_reference::Rule::parse("B3/S23"));
    for (width, height) in [(1, 1), (63, 6), (130, 20), (SPAN + 1, 7), (2 * SPAN + 70, 14)] {
        let cells: Vec<_> = (0..width * height).map(|_| random.u8(..2)).collect();
        let expected = lidka_reference::step_board(&cells, width, height, &life, false, 1);
        for simd in InstructionSet::all() {
            let (mut own, mut second) = (cells.clone(), vec![1; cells.len()]);
            for span in spans(width) {
                in_place(simd, span.clone(), own.chunks_mut(width));
                into_second(simd, span, cells.chunks(width), second.chunks_mut(width));
            }
            assert!(own == expected && second == expected, "{width}x{height}, {simd:?}");
        }
    }
}
