//! Counting the commonest kind of ash without listing its cells.
//!
//! Most two-state soups end with period 1 or 2. Their islands (see `split`) are then the connected
//! components of the union of the two phases, which are drawn on a grid of 8×8 blocks. If each
//! island fits 8×8 cells and evolves alone as it does in the soup, the islands are the objects, and
//! a hash table maps their bits to apgcodes. Any other ash is left to `Ash::prove`.

use super::soup_batch::BlockList;
use crate::Control;
use crate::ash::cells::{LiveCell, cells_in_block};
use crate::ash::object::Object;
use crate::ash::stepper::ListStepper;
use crate::pattern::block::{FIRST_COLUMN, dilated};
use hashbrown::HashMap;

/// The side of the grid in blocks. It is odd so that rows do not share cache sets.
const SIDE_BLOCKS: usize = 131;
/// The cell of the grid at which the soup's origin lies, on both axes.
const ORIGIN: i64 = 4 * SIDE_BLOCKS as i64;
const LAST_COLUMN: u64 = FIRST_COLUMN << 7;
const BORDER: u64 = FIRST_COLUMN | LAST_COLUMN | 0xff | 0xff << 56;
/// The table starts afresh when it has this many shapes.
const MAX_SHAPES: usize = 1 << 14;

/// A block of 8×8 cells at an even and at an odd generation.
type Phases = [u64; 2];

/// How often one shape has been met.
struct Tally {
    /// Empty if the shape is no object on its own.
    apgcodes: Vec<String>,
    count: u64,
    first_soup: u64,
}

#[derive(Default)]
pub(super) struct FastCensus {
    /// Empty between soups.
    grid: Vec<Phases>,
    /// Every block of the grid that has cells, some more than once.
    occupied: Vec<usize>,
    shapes: HashMap<Phases, usize>,
    tallies: Vec<Tally>,
    /// The tallies of the present soup's islands.
    found: Vec<usize>,
}

impl FastCensus {
    pub(super) fn new() -> Self {
        Self { grid: vec![[0; 2]; SIDE_BLOCKS * SIDE_BLOCKS], ..Self::default() }
    }

    /// Counts the objects of ash that has just these two phases. If an island is too large or no
    /// object, it counts nothing and returns false.
    pub(super) fn count(
        &mut self,
        phases: &[BlockList; 2],
        stepper: &ListStepper,
        soup: u64,
    ) -> bool {
        let mut fits = true;
        for (phase, blocks) in phases.iter().enumerate() {
            for &([x, y], cells) in blocks {
                fits &= self.add_block(x, y, phase, cells);
            }
        }
        self.found.clear();
        let is_simple = fits && self.take_islands(stepper).is_some();
        if is_simple {
            for &index in &self.found {
                let tally = &mut self.tallies[index];
                (tally.count, tally.first_soup) = (tally.count + 1, tally.first_soup.min(soup));
            }
        } else {
            self.occupied.iter().for_each(|&index| self.grid[index] = [0; 2]);
        }
        self.occupied.clear();
        is_simple
    }

    /// Hands over each apgcode with a count and a first soup, and forgets the counts.
    pub(super) fn drain(&mut self, mut add: impl FnMut(&str, u64, u64)) {
        for tally in self.tallies.iter_mut().filter(|tally| tally.count > 0) {
            tally.apgcodes.iter().for_each(|code| add(code, tally.count, tally.first_soup));
            (tally.count, tally.first_soup) = (0, u64::MAX);
        }
        if self.tallies.len() >= MAX_SHAPES {
            self.shapes.clear();
            self.tallies.clear();
        }
    }

    /// Draws the block if it lies well inside the grid, and says whether it did.
    #[inline]
    fn add_block(&mut self, x: i64, y: i64, phase: usize, cells: u64) -> bool {
        let fits = x.abs().max(y.abs()) < ORIGIN - 32;
        if fits {
            let window = UnalignedBlock::at((x + ORIGIN) as usize, (y + ORIGIN) as usize);
            for (index, part) in window.parts(cells) {
                self.grid[index][phase] |= part;
                self.occupied.push(index);
                self.occupied.truncate(self.occupied.len() - usize::from(part == 0));
            }
        }
        fits
    }

    /// Empties the grid into `found`, unless an island is too large or no object.
    fn take_islands(&mut self, stepper: &ListStepper) -> Option<()> {
        for position in 0..self.occupied.len() {
            let index = self.occupied[position];
            while let cells @ 1.. = self.grid[index][0] | self.grid[index][1] {
                let bit = cells.trailing_zeros() as usize;
                let shape = self.take_island(
                    index % SIDE_BLOCKS * 8 + bit % 8,
                    index / SIDE_BLOCKS * 8 + bit / 8,
                )?;
                let tally = *self.shapes.entry(shape).or_insert_with(|| {
                    let apgcodes = apgcodes(stepper, shape);
                    self.tallies.push(Tally { apgcodes, count: 0, first_soup: u64::MAX });
                    self.tallies.len() - 1
                });
                if self.tallies[tally].apgcodes.is_empty() {
                    return None;
                }
                self.found.push(tally);
            }
        }
        Some(())
    }

    /// Erases the island that has a cell here, and gives it moved into the corner of a block.
    #[inline]
    fn take_island(&mut self, x: usize, y: usize) -> Option<Phases> {
        let (mut left, mut top) = (x - 3, y - 2);
        // The window moves up and left until the island is clear of those two sides.
        for _ in 0..8 {
            let window = UnalignedBlock::at(left, top);
            let [even, odd] = window.read(&self.grid);
            let (mut island, mut grown) =
                (0, 1 << (8 * y.wrapping_sub(top).min(7) + x.wrapping_sub(left).min(7)));
            while island != grown {
                island = grown;
                grown = dilated(island) & (even | odd);
            }
            let columns = island.to_le_bytes().into_iter().fold(0, |any, row| any | row);
            let (dx, dy) =
                (columns.trailing_zeros() as usize, island.trailing_zeros() as usize / 8);
            if island & BORDER == 0 || (dx, dy) == (1, 1) && self.ends_inside(left, top, island) {
                for (index, part) in window.parts(island) {
                    self.grid[index].iter_mut().for_each(|cells| *cells &= !part);
                }
                return Some([(even & island) >> (8 * dy + dx), (odd & island) >> (8 * dy + dx)]);
            }
            (left, top) = (left + dx - 1, top + dy - 1);
            if (dx, dy) == (1, 1) || x - left > 7 || y - top > 7 {
                break;
            }
        }
        None
    }

    /// Whether an island that is clear of a window's first row and column stops at its last.
    fn ends_inside(&self, left: usize, top: usize, island: u64) -> bool {
        let is_whole = |(dx, dy): (usize, usize)| {
            let [even, odd] = UnalignedBlock::at(left + dx, top + dy).read(&self.grid);
            let island = island >> (8 * dy + dx);
            dilated(island) & (even | odd) == island
        };
        [(1, 0), (0, 1), (1, 1)].into_iter().all(is_whole)
    }
}

/// Any 8×8 cells of the grid, which lie across four of its blocks.
#[derive(Clone, Copy)]
struct UnalignedBlock {
    blocks: [usize; 4],
    dx: usize,
    dy: usize,
    /// The window's columns that are in the western blocks.
    west: u64,
}

impl UnalignedBlock {
    #[inline]
    fn at(x: usize, y: usize) -> Self {
        let first = y / 8 * SIDE_BLOCKS + x / 8;
        let blocks = [first, first + 1, first + SIDE_BLOCKS, first + SIDE_BLOCKS + 1];
        Self { blocks, dx: x % 8, dy: y % 8, west: FIRST_COLUMN * (0xff >> (x % 8)) }
    }

    #[inline]
    fn read(self, grid: &[Phases]) -> Phases {
        let [a, b, c, d] = self.blocks;
        let [north_west, north_east, south_west, south_east] = [grid[a], grid[b], grid[c], grid[d]];
        let joined =
            |north: u64, south: u64| north >> (8 * self.dy) | south << 8 << (56 - 8 * self.dy);
        let cells = |phase: usize| {
            let (west, east) = (
                joined(north_west[phase], south_west[phase]),
                joined(north_east[phase], south_east[phase]),
            );
            west >> self.dx & self.west | east << (8 - self.dx) & !self.west
        };
        [cells(0), cells(1)]
    }

    /// The window's `cells` as each of the four blocks has them.
    #[inline]
    fn parts(self, cells: u64) -> [(usize, u64); 4] {
        let (west, east) = ((cells & self.west) << self.dx, (cells & !self.west) >> (8 - self.dx));
        let (north, south) =
            (|cells: u64| cells << (8 * self.dy), |cells: u64| cells >> 8 >> (56 - 8 * self.dy));
        let [a, b, c, d] = self.blocks;
        [(a, north(west)), (b, north(east)), (c, south(west)), (d, south(east))]
    }
}

/// The apgcodes of an island, or none unless its two phases turn into each other when alone.
#[cold]
fn apgcodes(stepper: &ListStepper, shape: Phases) -> Vec<String> {
    let [even, odd] =
        shape.map(|cells| cells_in_block([0, 0], &[cells]).collect::<Vec<LiveCell>>());
    let object = Object::find(stepper, even, 2, &mut Control::new())
        .ok()
        .flatten()
        .filter(|object| !object.motion.moves() && object.at(1).eq(odd));
    let parts = |object: Object| Some(object.parts(stepper, &mut Control::new()).ok()?.to_vec());
    object.and_then(parts).unwrap_or_default()
}
