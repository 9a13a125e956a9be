//! Isotropic rules as a count of neighbours, corrected for the few shapes that are exceptions.
//!
//! The eight neighbours have 51 *shapes*, up to rotation and reflection: Hensel's letters. Given
//! their number, a shape is recognised by its live cells alone, or by its dead ones if those are
//! fewer. The test for each shape is compiled, and skipped by a branch unless the rule needs it, so
//! everything stays in registers. For rules near a Life-like one that beats a list of gates.

use super::circuit::{ByCentre, Circuit, Life, Row, by_centre};
use crate::rule::WindowTable;
use crate::simd::Logic;
use std::marker::PhantomData;

const SHAPE_COUNT: usize = 51;

/// The neighbours' places in a window in reading order, clockwise from the north-west. A *ring*
/// has a bit for each.
const RING: [usize; 8] = [0, 1, 2, 5, 8, 7, 6, 3];

/// The least ring of each shape, by number of neighbours.
const SHAPES: [u8; SHAPE_COUNT] = {
    let (mut shapes, mut found, mut candidate) = ([0; SHAPE_COUNT], 0, 0);
    while candidate < 9 * 256 {
        let (count, ring) = (candidate / 256, candidate as u8);
        let mut symmetry = 0;
        while ring.count_ones() == count && symmetry < 8 && image(ring, symmetry) >= ring {
            symmetry += 1;
        }
        if symmetry == 8 {
            shapes[found] = ring;
            found += 1;
        }
        candidate += 1;
    }
    shapes
};

const fn image(ring: u8, symmetry: u32) -> u8 {
    let ring = if symmetry < 4 { ring } else { ring.reverse_bits().rotate_left(1) };
    ring.rotate_left(2 * symmetry)
}

/// The one to four neighbours that identify an image of a shape, with the last one repeated. `None`
/// if an earlier symmetry gives the same image.
const fn deciding_cells(shape: usize, symmetry: u32) -> Option<[usize; 4]> {
    let (ring, mut earlier) = (image(SHAPES[shape], symmetry), 0);
    while earlier < symmetry {
        if image(SHAPES[shape], earlier) == ring {
            return None;
        }
        earlier += 1;
    }
    let mut rest = if ring.count_ones() > 4 { !ring } else { ring };
    let (mut cells, mut index) = ([0; 4], 0);
    while index < 4 {
        cells[index] = rest.trailing_zeros() as usize;
        if rest.count_ones() > 1 {
            rest &= rest - 1;
        }
        index += 1;
    }
    Some(cells)
}

/// It takes the strips that it is given apart into words `W`. Written for strips, its thousand
/// operations would each be a loop, and take minutes to compile.
#[derive(Clone)]
pub(crate) struct Letters<W> {
    /// By number of neighbours, what most shapes give.
    usual: [ByCentre; 9],
    /// By shape, when it gives the opposite.
    opposite: [ByCentre; SHAPE_COUNT],
    /// A bit for each number of neighbours that can give a live cell.
    counts: u16,
    /// A bit for each shape that is ever an exception.
    exceptions: u64,
    word: PhantomData<W>,
}

/// The most words in a strip.
const MAX_WORDS: usize = 4;

/// What is known of one word's worth of windows.
#[derive(Clone, Copy)]
struct WindowCounts<W> {
    ring: [W; 8],
    centre: W,
    /// The binary digits of the number of neighbours modulo 8, and whether it is at least 4.
    count: [W; 4],
    /// The next state, if the number is the one in hand.
    lives: W,
    next: W,
}

impl Letters<u64> {
    pub(super) fn for_word<W>(&self) -> Letters<W> {
        let Self { usual, opposite, counts, exceptions, .. } = *self;
        Letters { usual, opposite, counts, exceptions, word: PhantomData }
    }

    /// `None` unless the rule is isotropic.
    pub(super) fn new(table: &WindowTable) -> Option<Self> {
        let lives = |ring: u8, centre: usize| {
            let places = (0..8).filter(|digit| ring >> digit & 1 == 1).map(|digit| RING[digit]);
            let neighbours: usize = places.map(|place| 256 >> place).sum();
            u64::from(table.get(neighbours + centre * WindowTable::CENTRE))
        };
        let mut letters = Self {
            usual: [[0; 2]; 9],
            opposite: [[0; 2]; SHAPE_COUNT],
            counts: 0,
            exceptions: 0,
            word: PhantomData,
        };
        for count in 0..9 {
            let shapes =
                || (0..SHAPE_COUNT).filter(|&shape| SHAPES[shape].count_ones() as usize == count);
            let outcome = |shape: usize| [0, 1].map(|centre| lives(SHAPES[shape], centre));
            let saved = |usual: &[u64; 2]| -> u64 {
                shapes().filter(|&shape| outcome(shape) == *usual).map(operations_for).sum()
            };
            let usual = shapes().map(outcome).max_by_key(saved)?;
            letters.usual[count] = by_centre(usual);
            for shape in shapes() {
                let [dead, live] = outcome(shape);
                let is_alike = |symmetry| {
                    [0, 1].map(|centre| lives(image(SHAPES[shape], symmetry), centre))
                        == [dead, live]
                };
                if !(0..8).all(is_alike) {
                    return None;
                }
                letters.opposite[shape] = by_centre([dead ^ usual[0], live ^ usual[1]]);
                letters.exceptions |= u64::from([dead, live] != usual) << shape;
                letters.counts |= ((dead | live) as u16) << count;
            }
        }
        Some(letters)
    }
}

impl<W: Logic> WindowCounts<W> {
    #[inline(always)]
    fn new([north, middle, south]: [Row<W>; 3]) -> Self {
        // A row of Life is a full adder.
        let above = Life::row(north[0], north[1], north[2]);
        let below = Life::row(south[0], south[1], south[2]);
        let [ones, carry, _] = Life::row(above[0], below[0], middle[0] ^ middle[2]);
        let [pairs, quads, _] = Life::row(above[1], below[1], middle[0] & middle[2]);
        Self {
            ring: [
                north[0], north[1], north[2], middle[2], south[2], south[1], south[0], middle[0],
            ],
            centre: middle[1],
            count: [ones, pairs ^ carry, quads ^ (pairs & carry), quads],
            lives: W::zero(),
            next: W::zero(),
        }
    }

    #[inline(always)]
    fn by_centre(&self, [dead, difference]: ByCentre) -> W {
        W::splat(dead) ^ (self.centre & W::splat(difference))
    }

    #[inline(always)]
    fn has_count<const COUNT: u32>(&self) -> W {
        let [ones, twos, fours, quads] = self.count;
        match COUNT {
            0 => !(ones | twos | fours | quads),
            8 => quads & !fours,
            _ => {
                let unless = |digit: u32| u64::from(COUNT >> digit & 1).wrapping_sub(1);
                (ones ^ W::splat(unless(0)))
                    & (twos ^ W::splat(unless(1)))
                    & (fours ^ W::splat(unless(2)))
            }
        }
    }

    /// Where the neighbours have `SHAPE`, given that they have its number.
    #[inline(always)]
    fn has_shape<const SHAPE: usize>(&self) -> W {
        let ring = &self.ring;
        let by_live_cells = const { SHAPES[SHAPE].count_ones() <= 4 };
        let mut found = if by_live_cells { W::zero() } else { W::splat(!0) };
        macro_rules! try_images {
            ($($symmetry:literal)*) => {$(
                if const { deciding_cells(SHAPE, $symmetry).is_some() } {
                    let [a, b, c, d] = const {
                        if let Some(cells) = deciding_cells(SHAPE, $symmetry) { cells } else { [0; 4] }
                    };
                    found = if const { SHAPES[SHAPE].count_ones() <= 4 } {
                        found | (ring[a] & ring[b] & ring[c] & ring[d])
                    } else {
                        found & (ring[a] | ring[b] | ring[c] | ring[d])
                    };
                }
            )*};
        }
        try_images!(0 1 2 3 4 5 6 7);
        if by_live_cells { found } else { !found }
    }
}

fn operations_for(shape: usize) -> u64 {
    let cells = SHAPES[shape].count_ones().min(SHAPES[shape].count_zeros());
    let images = (0..8).filter_map(|symmetry| deciding_cells(shape, symmetry)).count() as u64;
    3 + images * u64::from(cells.div_ceil(2))
}

impl<W: Logic> Circuit for Letters<W> {
    const WANTS_STRIPS: bool = true;

    type Scratch<L: Logic> = ();

    fn operations(&self) -> u64 {
        let exceptions = (0..SHAPE_COUNT).filter(|shape| self.exceptions >> shape & 1 == 1);
        24 + 5 * u64::from(self.counts.count_ones()) + exceptions.map(operations_for).sum::<u64>()
    }

    fn scratch<L: Logic>() {}

    #[inline(always)]
    fn row<L: Logic>(west: L, centre: L, east: L) -> Row<L> {
        [west, centre, east]
    }

    #[inline(always)]
    fn pair<L: Logic>(&self, (): &mut (), [a, b, c, d]: [Row<L>; 4]) -> [L; 2] {
        let words = size_of::<L>() / size_of::<W>();
        let rows = [a, b, c, d];
        let rows: &[W] = bytemuck::cast_slice(rows.as_flattened());
        let mut windows = [WindowCounts::new([[W::zero(); 3]; 3]); 2 * MAX_WORDS];
        let windows = &mut windows[..2 * words];
        for (index, cells) in windows.iter_mut().enumerate() {
            let rows = &rows[index / words * 3 * words + index % words..];
            let row = |y: usize| {
                [rows[3 * y * words], rows[(3 * y + 1) * words], rows[(3 * y + 2) * words]]
            };
            *cells = WindowCounts::new([row(0), row(1), row(2)]);
        }
        macro_rules! add_counts {
            ($($count:literal => $($($shape:literal)+),*;)*) => {$(
                if self.counts & 1 << $count != 0 {
                    for cells in &mut *windows {
                        cells.lives = cells.by_centre(self.usual[$count]);
                    }
                    // Testing the shapes in groups skips most of them with one branch.
                    $(if self.exceptions & (0 $(| 1 << $shape)+) != 0 {$(
                        if self.exceptions & 1 << $shape != 0 {
                            for cells in &mut *windows {
                                let opposite = cells.has_shape::<$shape>() & cells.by_centre(self.opposite[$shape]);
                                cells.lives = cells.lives ^ opposite;
                            }
                        }
                    )+})*
                    for cells in &mut *windows {
                        cells.next = cells.next | (cells.lives & cells.has_count::<$count>());
                    }
                }
            )*};
        }
        add_counts! {
            0 => ;
            1 => 1 2;
            2 => 3 4 5, 6 7 8;
            3 => 9 10 11, 12 13 14, 15 16 17 18;
            4 => 19 20 21, 22 23 24, 25 26 27, 28 29 30 31;
            5 => 32 33 34, 35 36 37, 38 39 40 41;
            6 => 42 43 44, 45 46 47;
            7 => 48 49;
            8 => ;
        }
        let mut next = [L::zero(); 2];
        for (word, cells) in bytemuck::cast_slice_mut::<L, W>(&mut next).iter_mut().zip(windows) {
            *word = cells.next;
        }
        next
    }
}

#[cfg(test)]
impl Letters<u64> {
    /// Life, but with the opposite outcome for one shape around one centre; for each of those.
    pub(super) fn samples() -> impl Iterator<Item = WindowTable> {
        SHAPES.into_iter().flat_map(|shape| {
            [0, WindowTable::CENTRE].map(|centre| {
                WindowTable::from_fn(|window| {
                    let ring: u8 = (0..8).map(|n| ((window >> (8 - RING[n]) & 1) << n) as u8).sum();
                    let is_exception = window & WindowTable::CENTRE == centre
                        && (0..8).any(|symmetry| image(shape, symmetry) == ring);
                    let is_live = window & WindowTable::CENTRE != 0;
                    (ring.count_ones() | u32::from(is_live) == 3) != is_exception
                })
            })
        })
    }
}
