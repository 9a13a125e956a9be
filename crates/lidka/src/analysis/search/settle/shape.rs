//! Small groups of cells as rows of bits: the keys by which objects are looked up.

use crate::ash::cells::{LiveCell, Point};
use crate::kernel::Encoding;
use crate::pattern::block::{set_bits, state_at};

/// Under a rule that reaches further, few objects would fit in a shape.
pub(super) const MAX_RULE_REACH: usize = 8;

/// At most 64 columns of cells, moved into the corner. Each row has a word for its *envelope*, the
/// places that are ever live, and then one for each plane. A ship's envelope is left empty.
pub(super) struct Shape {
    pub(super) words: Vec<u64>,
    encoding: Encoding,
    planes: usize,
}

impl Shape {
    pub(super) fn new(encoding: Encoding) -> Self {
        Self { words: Vec::new(), encoding, planes: encoding.planes() }
    }

    #[inline(always)]
    pub(super) fn add_row(&mut self, envelope: u64, cells: impl Fn(usize) -> u64) {
        self.words.push(envelope);
        for plane in 0..self.planes {
            self.words.push(cells(plane));
        }
    }

    fn rows(&self) -> impl Iterator<Item = &[u64]> {
        self.words.chunks_exact(1 + self.planes)
    }

    pub(super) fn has_envelope(&self) -> bool {
        self.words[0] != 0
    }

    pub(super) fn envelope_has(&self, cell: &LiveCell) -> bool {
        let row = usize::try_from(cell.y).ok().and_then(|y| self.words.get(y * (1 + self.planes)));
        (0..64).contains(&cell.x) && row.is_some_and(|row| row >> cell.x & 1 == 1)
    }

    pub(super) fn cells(&self) -> Vec<LiveCell> {
        (0..)
            .zip(self.rows())
            .flat_map(|(y, row)| cells_in_row([0, y], &row[1..], self.encoding))
            .collect()
    }

    /// The parts whose envelopes are not within `reach` of each other, each with its corner.
    pub(super) fn islands(&self, reach: usize) -> Vec<(Point, Self)> {
        let mut rest: Vec<u64> = self.rows().map(|row| row[0]).collect();
        let spare = 2 * reach;
        let (mut islands, mut island) = (Vec::new(), vec![0; rest.len() + 2 * spare]);
        while let Some(seed) = rest.iter().position(|&row| row != 0) {
            island[seed + spare] = rest[seed] & rest[seed].wrapping_neg();
            let within = |row: usize| row.checked_sub(spare).and_then(|y| rest.get(y).copied());
            let rows = flood(&mut island, seed + spare, reach, |row| within(row).unwrap_or(0));
            let left = island[rows.clone()].iter().fold(0, |any, row| any | row).trailing_zeros();
            let mut shape = Self::new(self.encoding);
            for (y, row) in self.rows().enumerate().take(rows.end - spare).skip(seed) {
                let envelope = std::mem::take(&mut island[y + spare]);
                shape.add_row(envelope >> left, |plane| (row[1 + plane] & envelope) >> left);
                rest[y] ^= envelope;
            }
            islands.push(([left.into(), seed as i64], shape));
        }
        islands
    }
}

/// Grows the cells in row `seed` of `group` to all those of `within` that are linked to them by
/// moves of up to `distance`. Gives the rows that the group has. `group` must reach twice that
/// distance past them.
#[inline(always)]
pub(super) fn flood(
    group: &mut [u64],
    seed: usize,
    distance: usize,
    within: impl Fn(usize) -> u64,
) -> std::ops::Range<usize> {
    let spread = |cells: u64| (0..distance).fold(cells, |near, _| near | near << 1 | near >> 1);
    let (mut top, mut bottom) = (seed, seed);
    loop {
        // The cells that were left out of the last rows, and those of them that the group reached.
        let (mut left_out, mut missed) = ([0; 2 * MAX_RULE_REACH], 0);
        let left_out = &mut left_out[..distance];
        let (last_top, mut y) = (top, top - distance);
        while y <= bottom + distance {
            let near = group[y - distance..=y + distance].iter().fold(0, |any, row| any | row);
            let row = within(y);
            let cells = spread(spread(near) & row) & row;
            missed |= spread(cells) & left_out.iter().fold(row ^ cells, |any, row| any | row);
            for index in (1..distance).rev() {
                left_out[index] = left_out[index - 1];
            }
            left_out[0] = row ^ cells;
            let own = std::hint::select_unpredictable(cells != 0, y, seed);
            (group[y], top, bottom) = (cells, top.min(own), bottom.max(own));
            y += 1;
        }
        if missed == 0 && top == last_top {
            return top..bottom + 1;
        }
    }
}

/// The cells of a row that starts at this place and has a word for each plane.
pub(super) fn cells_in_row(
    [x, y]: Point,
    planes: &[u64],
    encoding: Encoding,
) -> impl Iterator<Item = LiveCell> + use<> {
    let states = encoding.join(planes);
    set_bits(planes.iter().fold(0, |any, plane| any | plane)).map(move |bit| LiveCell {
        x: x + i64::from(bit),
        y,
        state: state_at(&states, bit),
    })
}
