//! Population, births and deaths of the boards in the lanes of vectors.
//!
//! Two counts give all three: the live cells, and those that have changed. Where counting a word's
//! bits takes more than one instruction, or must be done for each of several boards, the rows of a
//! column are first added bit by bit, as in Harley and Seal's method.

// Iterator adaptors are not always inlined into a kernel, so its loops use indices.
#![allow(clippy::needless_range_loop)]

use super::bit_boards::first_lanes;
use super::lane_layout::LaneLayout;
use crate::kernel::life::add;
use crate::simd::{MAX_LANES, Word};

/// Population, births and deaths.
pub(super) type Counts = [u64; 3];

/// Each lane's live cells, and each lane's changed cells.
type Totals = [[u64; MAX_LANES]; 2];

pub(super) struct LaneCounts {
    /// For each board in a lane.
    totals: Vec<Totals>,
}

impl LaneCounts {
    pub(super) fn new(layout: LaneLayout) -> Self {
        Self { totals: vec![Totals::default(); layout.boards_per_lane] }
    }

    /// Counts two planes of consecutive generations. It clears their ghost rows within bands.
    pub(super) fn count<W: Word>(&mut self, layout: LaneLayout, now: &mut [W], before: &mut [W]) {
        let height = layout.shape.height;
        W::with_bit_counts(
            #[inline(always)]
            |has_instruction| {
                // The totals of a lane with one board stay in registers.
                let mut only = [Totals::default()];
                if layout.boards_per_lane > 1 {
                    self.totals.fill(Totals::default());
                }
                for column in 0..layout.columns {
                    let now = &mut now[column * layout.column_words + 1..][..height];
                    let before = &mut before[column * layout.column_words + 1..][..height];
                    if let Some(tall) = layout.tall_bands {
                        now[height - 1] = now[height - 1] & first_lanes(tall);
                        before[height - 1] = before[height - 1] & first_lanes(tall);
                    }
                    let bits = layout.board_bits(0, column);
                    if layout.boards_per_lane > 1 {
                        add_column(&mut self.totals, bits, layout.shape.width, now, before);
                    } else if !has_instruction {
                        add_column(&mut only, bits, 0, now, before);
                    } else if bits == u64::MAX {
                        add_each_row(&mut only, u64::MAX, now, before);
                    } else {
                        add_each_row(&mut only, bits, now, before);
                    }
                }
                if layout.boards_per_lane == 1 {
                    self.totals[0] = only[0];
                }
            },
        );
    }

    /// Writes entry `time` of each board's `length` counts.
    #[inline]
    pub(super) fn write(
        &self,
        layout: LaneLayout,
        counts: &mut [Counts],
        length: usize,
        time: usize,
    ) {
        let mut index = time;
        let mut put = |population: u64, changed: u64| {
            let Some(entry) = counts.get_mut(index - time.min(1)..=index) else { return };
            match entry {
                [last, entry] => {
                    let births = (changed + population - last[0]) / 2;
                    *entry = [population, births, changed - births];
                }
                first => first[0] = [population, 0, 0],
            }
            index += length;
        };
        if layout.tall_bands.is_some() {
            let [population, changed] = self.totals[0].map(|lanes| lanes.iter().sum());
            return put(population, changed);
        }
        match &self.totals[..] {
            [[live, changed]] => (0..MAX_LANES).for_each(|lane| put(live[lane], changed[lane])),
            several => (0..MAX_LANES).for_each(|lane| {
                several.iter().for_each(|[live, changed]| put(live[lane], changed[lane]));
            }),
        }
    }
}

#[inline(always)]
fn add_each_row<W: Word>(totals: &mut [Totals; 1], bits: u64, now: &[W], before: &[W]) {
    let (pairs, last) = now.as_chunks::<2>();
    let (pairs_before, last_before) = before[..now.len()].as_chunks::<2>();
    for pair in 0..pairs.len() {
        for row in 0..2 {
            let (now, before) = (pairs[pair][row], pairs_before[pair][row]);
            add_bits(totals, bits, 0, [now, now ^ before], 0);
        }
    }
    if let ([now], [before]) = (last, last_before) {
        add_bits(totals, bits, 0, [*now, *now ^ *before], 0);
    }
}

/// A lane's first board has `bits`, and each other one lies `width` further on.
#[inline(always)]
fn add_column<W: Word>(totals: &mut [Totals], bits: u64, width: usize, now: &[W], before: &[W]) {
    let (blocks, rest) = now.as_chunks::<16>();
    let (blocks_before, rest_before) = before[..now.len()].as_chunks::<16>();
    // The binary digits, up to 8, of the sum at each bit. Only the carries into 16 are counted now.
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
        add_bits(totals, bits, width, [live, changed], 4);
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
        add_bits(totals, bits, width, [live, changed], 4);
    }
    for digit in 0..4 {
        add_bits(totals, bits, width, [digits[0][digit], digits[1][digit]], digit);
    }
}

/// Adds the bits of live and of changed cells, each of which stands for `2^digit`.
#[inline(always)]
fn add_bits<W: Word>(totals: &mut [Totals], bits: u64, width: usize, words: [W; 2], digit: usize) {
    for board in 0..totals.len() {
        let mask = W::splat(bits << (board * width));
        for kind in 0..2 {
            let lanes = (words[kind] & mask).lanes();
            for lane in 0..W::LANES {
                totals[board][kind][lane] += u64::from(lanes[lane].count_ones()) << digit;
            }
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
