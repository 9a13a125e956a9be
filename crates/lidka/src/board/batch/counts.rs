//! Population, births and deaths of the boards in the lanes of vectors.
//!
//! Two counts give all three: the live cells, and those that have changed. Where counting a word's
//! bits takes more than one instruction, or must be done for each of several boards, the rows of a
//! column are first added bit by bit, as in Harley and Seal's method.

// Iterator adaptors are not always inlined into a kernel, so its loops use indices.
#![allow(clippy::needless_range_loop)]

use super::bands::first_lanes;
use super::lane_layout::LaneLayout;
use crate::simd::{MAX_LANES, Word};
use bytemuck::Zeroable;

/// Population, births and deaths.
pub(super) type Counts = [u64; 3];

/// Rows are added in blocks of 16, and this many blocks are added before any bits are counted.
const BLOCKS_PER_SUM: usize = 8;

pub(super) struct LaneCounts<W> {
    /// For each board in a lane: each lane's live cells, and each lane's changed cells.
    totals: Vec<[[u64; MAX_LANES]; 2]>,
    live: RowSum<W>,
    changed: RowSum<W>,
}

impl<W: Word> LaneCounts<W> {
    pub(super) fn new(layout: LaneLayout) -> Self {
        let sum = || RowSum { digits: Zeroable::zeroed(), carries: Zeroable::zeroed(), blocks: 0 };
        let totals = vec![Default::default(); layout.boards_per_lane];
        Self { totals, live: sum(), changed: sum() }
    }

    /// Counts two planes of consecutive generations. It clears their ghost rows within bands.
    #[inline(always)]
    pub(super) fn count(
        &mut self,
        layout: LaneLayout,
        [now, before]: [&mut [W]; 2],
        has_instruction: bool,
    ) {
        let height = layout.shape.height;
        for column in 0..layout.columns {
            let now = &mut now[column * layout.column_words + 1..][..height];
            let before = &mut before[column * layout.column_words + 1..][..height];
            if let Some(tall) = layout.tall_bands {
                now[height - 1] = now[height - 1] & first_lanes(tall);
                before[height - 1] = before[height - 1] & first_lanes(tall);
            }
            if has_instruction && layout.boards_per_lane == 1 {
                let counts = match layout.board_bits(0, column) {
                    u64::MAX => count_each_row(now, before, W::splat(u64::MAX)),
                    bits => count_each_row(now, before, W::splat(bits)),
                };
                self.add(0, counts, column == 0);
                continue;
            }
            let mut first = 0;
            while first < height {
                let end = height.min(first + 16 * BLOCKS_PER_SUM);
                let (now, before) = (&now[first..end], &before[first..end]);
                self.live.set::<false>(now, before);
                self.changed.set::<true>(now, before);
                for board in 0..self.totals.len() {
                    let mask = W::splat(layout.board_bits(board, column));
                    let counts = [self.live.count(mask), self.changed.count(mask)];
                    self.add(board, counts, column + first == 0);
                }
                first = end;
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, board: usize, counts: [W; 2], is_first: bool) {
        for kind in 0..2 {
            let (totals, lanes) = (&mut self.totals[board][kind], counts[kind].lanes());
            for lane in 0..W::LANES {
                totals[lane] = lanes[lane] + if is_first { 0 } else { totals[lane] };
            }
        }
    }

    /// Writes entry `time` of each board's `length` counts.
    #[inline(always)]
    pub(super) fn write(
        &self,
        layout: LaneLayout,
        counts: &mut [Counts],
        length: usize,
        time: usize,
    ) {
        if layout.tall_bands.is_some() {
            let [live, changed] = self.totals[0].map(|lanes| lanes.iter().sum());
            return record(counts, time, time, live, changed);
        }
        for board in 0..self.totals.len() {
            let [live, changed] = &self.totals[board];
            for lane in 0..W::LANES {
                let index = (lane * self.totals.len() + board) * length + time;
                record(counts, index, time, live[lane], changed[lane]);
            }
        }
    }
}

/// A lane beyond the last board has no entry.
#[inline(always)]
fn record(counts: &mut [Counts], index: usize, time: usize, population: u64, changed: u64) {
    if index < counts.len() && time == 0 {
        counts[index] = [population, 0, 0];
    } else if index < counts.len() {
        let births = (changed + population - counts[index - 1][0]) / 2;
        counts[index] = [population, births, changed - births];
    }
}

/// The live and the changed cells within `mask`.
#[inline(always)]
fn count_each_row<W: Word>(now: &[W], before: &[W], mask: W) -> [W; 2] {
    let (mut live, mut changed, before) = (W::zero(), W::zero(), &before[..now.len()]);
    for row in 0..now.len() {
        live = live.add_ones(now[row] & mask);
        changed = changed.add_ones((now[row] ^ before[row]) & mask);
    }
    [live, changed]
}

/// The sum of some rows at each bit.
struct RowSum<W> {
    /// Worth 1, 2, 4 and 8.
    digits: [W; 4],
    /// One from each block, worth 16.
    carries: [W; BLOCKS_PER_SUM],
    blocks: usize,
}

impl<W: Word> RowSum<W> {
    /// Takes the rows of `now`, or their changes.
    #[inline(always)]
    fn set<const CHANGES: bool>(&mut self, now: &[W], before: &[W]) {
        let (blocks, rest) = now.as_chunks::<16>();
        let (blocks_before, rest_before) = before[..now.len()].as_chunks::<16>();
        let mut digits = [W::zero(); 4];
        for block in 0..blocks.len() {
            let (now, before) = (&blocks[block], &blocks_before[block]);
            self.carries[block] = add_sixteen(
                &mut digits,
                #[inline(always)]
                |row| if CHANGES { now[row] ^ before[row] } else { now[row] },
            );
        }
        if !rest.is_empty() {
            let mut rows = [W::zero(); 16];
            for row in 0..rest.len() {
                rows[row] = if CHANGES { rest[row] ^ rest_before[row] } else { rest[row] };
            }
            self.carries[blocks.len()] = add_sixteen(
                &mut digits,
                #[inline(always)]
                |row| rows[row],
            );
        }
        (self.digits, self.blocks) = (digits, now.len().div_ceil(16));
    }

    /// Each lane's sum over the bits of `mask`.
    #[inline(always)]
    fn count(&self, mask: W) -> W {
        let mut sum = W::zero();
        for block in 0..self.blocks {
            sum = sum.add_ones(self.carries[block] & mask);
        }
        for digit in 0..4 {
            sum = sum.shl(1).add_ones(self.digits[3 - digit] & mask);
        }
        sum
    }
}

/// Two bits of equal weight, as one of them and whether they differ.
type Pair<W> = (W, W);

/// Adds 16 rows to `digits`, and gives the carry.
#[inline(always)]
fn add_sixteen<W: Word>(digits: &mut [W; 4], row: impl Fn(usize) -> W) -> W {
    let [ones, twos, fours, eights] = digits;
    macro_rules! four {
        ($at:literal) => {
            add_pairs(ones, [pair(row($at), row($at + 1)), pair(row($at + 2), row($at + 3))])
        };
    }
    let first = add_pairs(twos, [four!(0), four!(4)]);
    let second = add_pairs(twos, [four!(8), four!(12)]);
    let (bit, differ) = add_pairs(fours, [first, second]);
    let carry = differ.select(*eights, bit);
    *eights = *eights ^ differ;
    carry
}

#[inline(always)]
fn pair<W: Word>(a: W, b: W) -> Pair<W> {
    (a, a ^ b)
}

/// Adds four bits to `digit`, and gives the two carries. In this form, which is due to Demenkov,
/// Kojevnikov, Kulikov and Yaroslavtsev, two full adders take 8 operations and not 10.
#[inline(always)]
fn add_pairs<W: Word>(digit: &mut W, [(a, a_differs), (b, b_differs)]: [Pair<W>; 2]) -> Pair<W> {
    let sum = *digit ^ a_differs;
    // Each carry differs from that sum by one of these.
    let (first, second) = (a_differs | (a ^ *digit), !b_differs & (b ^ sum));
    *digit = sum ^ b_differs;
    (sum ^ first, first ^ second)
}
