//! Population, births and deaths of the boards in the lanes of vectors.
//!
//! Two counts give all three: the live cells, and those that have changed. The rows of a column are
//! added bit by bit, as in Harley and Seal's method, so only a few words need their bits counted.

// Iterator adaptors are not always inlined into a kernel, so its loops use indices.
#![allow(clippy::needless_range_loop)]

use super::bit_boards::first_lanes;
use super::lane_layout::LaneLayout;
use crate::kernel::life::add;
use crate::simd::{MAX_LANES, Word};

/// Population, births and deaths.
pub(super) type Counts = [u64; 3];

/// For each board in a lane: each lane's live cells, and each lane's changed cells.
pub(super) struct LaneCounts(Vec<[[u64; MAX_LANES]; 2]>);

impl LaneCounts {
    pub(super) fn new(layout: LaneLayout) -> Self {
        Self(vec![Default::default(); layout.boards_per_lane])
    }

    /// Counts two planes of consecutive generations. It clears their ghost rows within bands.
    pub(super) fn count<W: Word>(&mut self, layout: LaneLayout, now: &mut [W], before: &mut [W]) {
        let height = layout.shape.height;
        W::with_bit_counts(
            #[inline(always)]
            || {
                self.0.fill(Default::default());
                for column in 0..layout.columns {
                    let now = &mut now[column * layout.column_words + 1..][..height];
                    let before = &mut before[column * layout.column_words + 1..][..height];
                    if let Some(tall) = layout.tall_bands {
                        now[height - 1] = now[height - 1] & first_lanes(tall);
                        before[height - 1] = before[height - 1] & first_lanes(tall);
                    }
                    self.add_column(layout, column, now, before);
                }
            },
        );
    }

    #[inline(always)]
    fn add_column<W: Word>(&mut self, layout: LaneLayout, column: usize, now: &[W], before: &[W]) {
        let (blocks, rest) = now.as_chunks::<16>();
        let (blocks_before, rest_before) = before[..now.len()].as_chunks::<16>();
        // The binary digits, up to 8, of the sum at each bit. Then come the carries into 16.
        let mut digits = [[W::zero(); 4]; 2];
        for block in 0..blocks.len() {
            let (now, before) = (&blocks[block], &blocks_before[block]);
            let live = add_sixteen(
                &mut digits[0],
                #[inline(always)]
                |row| now[row],
            );
            let changed = add_sixteen(
                &mut digits[1],
                #[inline(always)]
                |row| now[row] ^ before[row],
            );
            self.add_bits(layout, column, [live, changed], 4);
        }
        if !rest.is_empty() {
            let (mut now, mut changes) = ([W::zero(); 16], [W::zero(); 16]);
            for row in 0..rest.len() {
                (now[row], changes[row]) = (rest[row], rest[row] ^ rest_before[row]);
            }
            let live = add_sixteen(
                &mut digits[0],
                #[inline(always)]
                |row| now[row],
            );
            let changed = add_sixteen(
                &mut digits[1],
                #[inline(always)]
                |row| changes[row],
            );
            self.add_bits(layout, column, [live, changed], 4);
        }
        for digit in 0..4 {
            self.add_bits(layout, column, [digits[0][digit], digits[1][digit]], digit);
        }
    }

    /// Adds the bits of live and of changed cells, each of which stands for `2^digit`.
    #[inline(always)]
    fn add_bits<W: Word>(
        &mut self,
        layout: LaneLayout,
        column: usize,
        words: [W; 2],
        digit: usize,
    ) {
        for board in 0..self.0.len() {
            let (totals, mask) = (&mut self.0[board], W::splat(layout.board_bits(board, column)));
            for kind in 0..2 {
                let lanes = (words[kind] & mask).lanes();
                for lane in 0..W::LANES {
                    totals[kind][lane] += u64::from(lanes[lane].count_ones()) << digit;
                }
            }
        }
    }

    /// Writes entry `time` of each board's `length` counts.
    pub(super) fn write(
        &self,
        layout: LaneLayout,
        counts: &mut [Counts],
        length: usize,
        time: usize,
    ) {
        let entry = |series: &mut [Counts], population: u64, changed: u64| {
            series[time] = match time.checked_sub(1) {
                None => [population, 0, 0],
                Some(last) => {
                    let births = (changed + population - series[last][0]) / 2;
                    [population, births, changed - births]
                }
            };
        };
        if layout.tall_bands.is_some() {
            let [population, changed] = self.0[0].map(|lanes| lanes.iter().sum());
            return entry(counts, population, changed);
        }
        let (mut lane, mut board) = (0, 0);
        for series in counts.chunks_exact_mut(length) {
            entry(series, self.0[board][0][lane], self.0[board][1][lane]);
            (lane, board) =
                if board + 1 == self.0.len() { (lane + 1, 0) } else { (lane, board + 1) };
        }
    }
}

/// Adds 16 rows to `digits`, and gives the carry.
#[inline(always)]
fn add_sixteen<W: Word>(digits: &mut [W; 4], row: impl Fn(usize) -> W) -> W {
    // Adds two words of the same weight to a digit, and gives the carry.
    macro_rules! carry {
        ($digit:literal, $a:expr, $b:expr) => {{
            let (a, b, carry);
            (a, b) = ($a, $b);
            (digits[$digit], carry) = add(a, digits[$digit], b);
            carry
        }};
    }
    macro_rules! four {
        ($at:literal) => {
            carry!(1, carry!(0, row($at), row($at + 1)), carry!(0, row($at + 2), row($at + 3)))
        };
    }
    carry!(3, carry!(2, four!(0), four!(4)), carry!(2, four!(8), four!(12)))
}
