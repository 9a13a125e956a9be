//! A soup's first few hundred generations, while it still fits a box of 64×64 cells.
//!
//! The box needs no bookkeeping, so it is several times faster than tiles. A row is one 64-bit lane
//! of a vector. With `n` vectors, row `y` is lane `y / n` of vector `y % n`. So the rows above and
//! below those of one vector fill the vectors before and after it, and only the first and the last
//! vector need a shuffle.

use super::soup::{CORNER, SoupRows};
use crate::Result;
use crate::ash::cells::{Point, sum};
use crate::engine::Setup;
use crate::engine::tiles::Field;
use crate::kernel::{Column, Kernel, Plan, life};
use crate::simd::{Job, MAX_LANES, Word, shared};

const SIDE: usize = 64;
/// The width of the empty margin, and so the generations that can safely pass between checks.
const MARGIN: usize = 4;
/// A soup that reaches the margin is moved back to the middle while it is no larger than this.
const MAX_MOVABLE_SIDE: u32 = 53;
/// A soup that is the same after this many checks has settled, and leaves the box.
const CHECKS_PER_COMPARISON: usize = 6;
const MAX_GENERATIONS: u64 = 2400;

/// A soup after its generations in the box.
pub(super) struct SmallBox {
    rows: [u64; SIDE],
    /// The true position of its cells, relative to where [`add_to`](Self::add_to) puts them.
    pub(super) offset: Point,
    /// Its generation, which is even.
    pub(super) generation: u64,
}

impl SmallBox {
    /// Steps a soup to at most `max_generation`, or not at all if no kernel suits the rule.
    pub(super) fn new(soup: &SoupRows, setup: &Setup, max_generation: u64) -> Self {
        let inset = (SIDE as i64 / 2 + CORNER) as usize;
        let mut small_box = Self { rows: [0; SIDE], offset: [0, 0], generation: 0 };
        for (row, &cells) in small_box.rows[inset..].iter_mut().zip(soup) {
            *row = u64::from(cells) << inset;
        }
        if let (Plan::Bits(plan), 2) = (&setup.plan, setup.states) {
            let max_generation = max_generation.min(MAX_GENERATIONS);
            let kernel = plan.kernel(Column);
            setup.simd.dispatch(StepBox { small_box: &mut small_box, max_generation, kernel });
        }
        small_box
    }

    /// Adds its cells to a field, around (`x`, 0).
    pub(super) fn add_to(&self, field: &mut Field, x: i64) -> Result<()> {
        let corner = -(SIDE as i64) / 2;
        for (y, band) in (corner..).step_by(8).zip(self.rows.as_chunks::<8>().0) {
            let mut columns = band.iter().fold(0, |any, row| any | row);
            while columns != 0 {
                let column = columns.trailing_zeros() / 8 * 8;
                columns &= !(0xff << column);
                let block =
                    band.iter().rev().fold(0, |block, row| block << 8 | row >> column & 0xff);
                field.add_block(x + corner + i64::from(column), y, &[block])?;
            }
        }
        Ok(())
    }

    /// Moves the cells to the middle, and says whether there is room around them.
    fn centre(&mut self) -> bool {
        let (mut columns, mut rows) = (0, 0);
        for (y, &row) in self.rows.iter().enumerate() {
            columns |= row;
            rows |= u64::from(row != 0) << y;
        }
        let gaps = |used: u64| (used.trailing_zeros(), used.leading_zeros());
        let [(left, right), (top, bottom)] = [gaps(columns), gaps(rows)];
        if (left + right).min(top + bottom) < SIDE as u32 - MAX_MOVABLE_SIDE {
            return false;
        }
        let (dx, dy) =
            ((i64::from(left) - i64::from(right)) / 2, (i64::from(top) - i64::from(bottom)) / 2);
        let old = self.rows;
        for (y, row) in self.rows.iter_mut().enumerate() {
            *row = old[y.wrapping_add(dy as usize) % SIDE].rotate_right(dx as u32);
        }
        self.offset = sum(self.offset, [dx, dy]);
        true
    }
}

struct StepBox<'a> {
    small_box: &'a mut SmallBox,
    max_generation: u64,
    /// `None` for B3/S23.
    kernel: Option<Kernel<Column>>,
}

impl Job for StepBox<'_> {
    type Output = ();

    fn run<W: Word>(mut self) {
        let (mut kernel, mut column) = (self.kernel.take(), [W::zero(); SIDE / 2 + 2]);
        while self.small_box.centre()
            && match &mut kernel {
                None => W::enabled(
                    #[inline(always)]
                    || {
                        self.reaches_margin::<W>(
                            #[inline(always)]
                            |_, words| step_life(words),
                        )
                    },
                ),
                Some(kernel) => W::enabled(
                    #[inline(always)]
                    || {
                        self.reaches_margin::<W>(
                            #[inline(always)]
                            |parity, words| step_kernel(kernel, parity, &mut column, words),
                        )
                    },
                ),
            }
        {}
    }
}

/// Room for the vectors of a box. The narrowest vectors have two lanes.
type Words<W> = [W; SIDE / 2];

impl StepBox<'_> {
    /// Steps until the cells reach the margin, repeat or reach the last generation. Says whether it
    /// was the margin.
    #[inline(always)]
    fn reaches_margin<W: Word>(&mut self, mut step: impl FnMut(usize, &mut Words<W>)) -> bool {
        let count = SIDE / W::LANES;
        let mut lanes = [0; SIDE];
        for (y, &row) in self.small_box.rows.iter().enumerate() {
            lanes[y % count * W::LANES + y / count] = row;
        }
        let mut words: Words<W> = [W::zero(); SIDE / 2];
        for (word, lanes) in words.iter_mut().zip(lanes.chunks_exact(W::LANES)) {
            *word = W::load(lanes);
        }
        let at_margin = 'stepping: loop {
            let earlier = words;
            for _ in 0..CHECKS_PER_COMPARISON {
                if self.small_box.generation + MARGIN as u64 > self.max_generation {
                    break 'stepping false;
                }
                for generation in 0..MARGIN {
                    step(generation, &mut words);
                }
                self.small_box.generation += MARGIN as u64;
                if is_at_margin(&words) {
                    break 'stepping true;
                }
            }
            let mut changes = W::zero();
            for index in 0..count {
                changes = changes | (words[index] ^ earlier[index]);
            }
            if changes.is_zero() {
                break false;
            }
        };
        for (word, lanes) in words.iter().zip(lanes.chunks_exact_mut(W::LANES)) {
            word.store(lanes);
        }
        for (y, row) in self.small_box.rows.iter_mut().enumerate() {
            *row = lanes[y % count * W::LANES + y / count];
        }
        at_margin
    }
}

/// One generation. The first and last rows wrap around, which is harmless since both are empty.
#[inline(always)]
fn step_life<W: Word>(words: &mut Words<W>) {
    let count = SIDE / W::LANES;
    let (first, last) = (row(words[0]), row(words[count - 1]));
    let (mut above, mut upper) = (rotated(last, W::LANES - 1), first);
    for pair in 0..count / 2 {
        let index = 2 * pair;
        let (lower, below) = if index + 2 == count {
            (last, rotated(first, 1))
        } else {
            (row(words[index + 1]), row(words[index + 2]))
        };
        [words[index], words[index + 1]] = life::pair([above, upper, lower, below]);
        (above, upper) = (lower, below);
    }
}

/// The same under any rule. `column` is working memory, with room for a row above and one below.
#[inline(always)]
fn step_kernel<W: Word>(
    kernel: &mut Kernel<Column>,
    parity: usize,
    column: &mut [W],
    words: &mut Words<W>,
) {
    let count = SIDE / W::LANES;
    [column[0]] = rotated([words[count - 1]], W::LANES - 1);
    column[1..=count].copy_from_slice(&words[..count]);
    [column[count + 1]] = rotated([words[0]], 1);
    kernel.run(parity, [shared(column), shared(words)], count / 2);
}

#[inline(always)]
fn row<W: Word>(cells: W) -> life::Row<W> {
    life::row(cells.shl(1), cells, cells.shr(1))
}

/// Rotates the lanes, so that lane `i` gets lane `i + lanes`.
#[inline(always)]
fn rotated<W: Word, const N: usize>(mut words: [W; N], lanes: usize) -> [W; N] {
    let mut sources = [0; MAX_LANES];
    for (lane, source) in sources.iter_mut().enumerate() {
        *source = ((lane + lanes) % W::LANES) as u64;
    }
    let permutation = W::permutation(sources);
    for word in &mut words {
        *word = word.permute(permutation);
    }
    words
}

#[inline(always)]
fn is_at_margin<W: Word>(words: &Words<W>) -> bool {
    const SIDES: u64 = !(u64::MAX << (2 * MARGIN) >> MARGIN);
    let count = SIDE / W::LANES;
    let (mut top, mut bottom, mut any) = (W::zero(), W::zero(), W::zero());
    for index in 0..MARGIN {
        (top, bottom) = (top | words[index], bottom | words[count - 1 - index]);
    }
    for &word in &words[MARGIN..count - MARGIN] {
        any = any | word;
    }
    let (mut top_margin, mut bottom_margin) = ([SIDES; MAX_LANES], [SIDES; MAX_LANES]);
    (top_margin[0], bottom_margin[W::LANES - 1]) = (u64::MAX, u64::MAX);
    !((top & W::load(&top_margin)) | (bottom & W::load(&bottom_margin)) | (any & W::splat(SIDES)))
        .is_zero()
}
