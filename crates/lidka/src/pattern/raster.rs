//! Cells gathered into pixels, before they are given colours.
//!
//! A pixel covers `2^scale` cells each way and lies on the tree's grid, so it is exactly one square
//! of a tree. It records the share of its cells that are live, and the state of one of them.

use super::levels::SquaresByLevel;
use super::quadtree::{self, blocks_of};
use super::{Bitmap, Pattern, Quadtree, Storage, block};
use crate::budget::{Budget, Lease};
use crate::simd::InstructionSet;
use crate::{Int, Rect, Result};

/// A pixel of 2^67 cells is wider than any range of 64-bit offsets, so larger ones act the same.
const LARGEST_SHIFT: u32 = 67;

/// However small the raster, densities are exact for trees of up to this many distinct squares.
const MIN_SQUARES_COUNTED: usize = 1 << 17;

pub(crate) struct Raster {
    region: Rect,
    scale: u32,
    width: usize,
    height: usize,
    /// The share of a pixel that one cell is.
    cell_weight: f32,
    /// From the region's corner to the origin of `add_block`, where a pixel is `2^shift` wide.
    origin: (i128, i128),
    shift: u32,
    densest: f32,
    densities: Vec<f32>,
    states: Vec<u8>,
    _lease: Lease,
}

/// The share of a square of `level` that one cell is. It may round to 0.
fn cell_weight(level: u32) -> f32 {
    0.25f32.powi(level.min(100) as i32)
}

impl Raster {
    /// Dead pixels, the first of which holds the cell (`x`, `y`).
    pub(crate) fn new(
        (x, y): (&Int, &Int),
        (width, height): (usize, usize),
        scale: u32,
        budget: &Budget,
    ) -> Result<Self> {
        let (left, top) = ((x >> scale) << scale, (((y - 1) >> scale) << scale) + 1);
        let (mut lease, len) = (budget.lease(), width.saturating_mul(height));
        // Zeroed allocations cost only the pages that get written, which are often few.
        lease.grow(len.saturating_mul(size_of::<f32>() + 1))?;
        Ok(Self {
            region: Rect::new(left, top, Int::from(width) << scale, Int::from(height) << scale),
            scale,
            width,
            height,
            cell_weight: cell_weight(scale),
            origin: (0, 0),
            shift: scale.min(LARGEST_SHIFT),
            densest: 0.0,
            densities: vec![0.0; len],
            states: vec![0; len],
            _lease: lease,
        })
    }

    /// The cells that the pixels cover.
    pub(crate) fn region(&self) -> Rect {
        self.region.clone()
    }

    /// The densities and states of a row. A state is 0 only if every cell of the pixel is dead.
    pub(crate) fn row(&self, y: usize) -> (&[f32], &[u8]) {
        let span = y * self.width..(y + 1) * self.width;
        (&self.densities[span.clone()], &self.states[span])
    }

    /// The highest density of any pixel.
    pub(crate) fn densest(&self) -> f32 {
        self.densest
    }

    /// Makes [`add_block`](Self::add_block) measure from this cell instead of the region's corner.
    /// It may be any distance away.
    pub(crate) fn set_origin(&mut self, x: &Int, y: &Int) {
        let shrink = |offset: Int| {
            let clamp = |value: &Int, bits: u32| {
                let far = if value.is_negative() { i128::MIN } else { i128::MAX };
                i128::try_from(value).unwrap_or(far).clamp(-1 << bits, 1 << bits)
            };
            if self.scale == self.shift {
                return clamp(&offset, 120);
            }
            let nearest_edge = (&offset + Int::power_of_two(self.scale - 1)) >> self.scale;
            let rest = offset - (&nearest_edge << self.scale);
            (clamp(&nearest_edge, 50) << self.shift) + clamp(&rest, self.shift - 2)
        };
        self.origin = (shrink(x - self.region.x()), shrink(y - self.region.y()));
    }

    #[inline(always)]
    fn add_to_pixel(&mut self, x: i64, y: i64, density: f32, state: u8) {
        if (x as u64) < self.width as u64 && (y as u64) < self.height as u64 {
            let index = y as usize * self.width + x as usize;
            self.densities[index] += density;
            self.states[index] = state;
            if self.densities[index] > self.densest {
                self.densest = self.densities[index];
            }
        }
    }

    /// Adds a block at any offset from the region's corner. Cells outside the region are dropped.
    /// No live cell may be added twice.
    #[inline(always)]
    pub(crate) fn add_block(&mut self, x: i64, y: i64, planes: &[u64]) {
        let (x, y) = (self.origin.0 + i128::from(x), self.origin.1 + i128::from(y));
        let (pixel_x, pixel_y) = (x >> self.shift, y >> self.shift);
        if !(-8..self.width as i128).contains(&pixel_x)
            || !(-8..self.height as i128).contains(&pixel_y)
        {
            return;
        }
        // Within one block, a pixel wider than 16 cells acts like one of 16 with the same far edge.
        let shift = self.shift.min(4);
        let inset = |at: i128, pixel: i128| {
            (1 << shift) - (((pixel + 1) << self.shift) - at).min(1 << shift) as i64
        };
        let (inset_x, inset_y) = (inset(x, pixel_x), inset(y, pixel_y));
        let mut rest = block::live(planes);
        while rest != 0 {
            let bit = rest.trailing_zeros();
            let column = (i64::from(bit % 8) + inset_x) >> shift;
            let row = (i64::from(bit / 8) + inset_y) >> shift;
            let (left, top) = ((column << shift) - inset_x, (row << shift) - inset_y);
            let cells = match shift {
                0 => 1 << bit,
                _ => rest & block::mask(left..left + (1 << shift), top..top + (1 << shift)),
            };
            rest ^= cells;
            let density = cells.count_ones() as f32 * self.cell_weight;
            let state = block::state_at(planes, bit);
            self.add_to_pixel(pixel_x as i64 + column, pixel_y as i64 + row, density, state);
        }
    }

    pub(crate) fn add_pattern(&mut self, pattern: &Pattern) -> Result<()> {
        match &pattern.0.storage {
            Storage::Tree(tree) => self.add_tree(&**tree),
            Storage::Bitmap(bitmap, at) => self.add_bitmap(bitmap, at.x(), at.y()),
        }
    }

    /// Adds a bitmap whose corner is at (`x`, `y`).
    pub(crate) fn add_bitmap(&mut self, bitmap: &Bitmap, x: &Int, y: &Int) -> Result<()> {
        let whole = Rect::new(x, y, bitmap.width(), bitmap.height());
        let Some(seen) = whole.intersection(&self.region) else {
            return Ok(());
        };
        // Blocks on the tree's grid straddle the fewest pixels.
        let span = |start: Int, end: Int, absolute: Int| -> Result<_> {
            let inset = quadtree::low_word(&absolute, 3) as i64;
            Ok(i64::try_from(&start)? - inset..i64::try_from(&end)?)
        };
        let columns = span(seen.x() - x, seen.right() - x, seen.x().clone())?;
        let rows = span(seen.y() - y, seen.bottom() - y, seen.y() - 1)?;
        let origin = self.origin;
        self.set_origin(x, y);
        let outcome = InstructionSet::best().enabled(
            #[inline(always)]
            || {
                bitmap.for_each_block(
                    columns,
                    rows,
                    #[inline(always)]
                    |x, y, planes| {
                        self.add_block(x, y, planes);
                        Ok(())
                    },
                )
            },
        );
        self.origin = origin;
        outcome
    }

    /// Adds a tree, at a cost that follows the pixels and not the cells.
    pub(crate) fn add_tree(&mut self, tree: &impl Quadtree) -> Result<()> {
        let region = self.region();
        if self.scale < tree.leaf_level() {
            let origin = std::mem::take(&mut self.origin);
            let outcome = quadtree::for_each_block(tree, &region, |x, y, planes| {
                self.add_block(x, y, planes);
                Ok(())
            });
            self.origin = origin;
            return outcome;
        }
        // A root has its centre on a corner of four pixels, however large they are.
        let level = self.scale.min(tree.level() - 1);
        let mut levels = SquaresByLevel::starting_at(tree, level);
        let mut pixels = Vec::new();
        if self.scale == level {
            quadtree::for_each_square(tree, &region, level, level, |x, y, id| {
                pixels.push((x as i32, y as i32, levels.add_root(id)));
                Ok(())
            })?;
        } else if tree.root() != 0 {
            for (quarter, id) in (0..).zip(tree.children(tree.root())) {
                let pixel = |offset: Int| i32::try_from(&(offset >> self.scale)).unwrap_or(-1);
                let (x, y) = (-region.x() + (quarter % 2 - 1), -region.y() + quarter / 2);
                pixels.extend((id != 0).then(|| (pixel(x), pixel(y), levels.add_root(id))));
            }
        }
        levels.descend(tree, MIN_SQUARES_COUNTED.max(self.states.len() / 2));
        let (shades, weight) = (shades(tree, &levels), cell_weight(self.scale - level));
        for (x, y, index) in pixels {
            let (density, state) = shades[index as usize];
            self.add_to_pixel(x.into(), y.into(), density * weight, state);
        }
        Ok(())
    }
}

/// The density of each square on the top level, by index, and the state of its densest part.
fn shades(tree: &impl Quadtree, levels: &SquaresByLevel) -> Vec<(f32, u8)> {
    let lowest = levels.lowest.iter().map(|&id| sample(tree, id, levels.lowest_level));
    let mut shades: Vec<_> = std::iter::once((0.0, 0)).chain(lowest).collect();
    for branches in levels.branches_upward() {
        let merge = |indices: &[u32; 4]| {
            let parts = indices.map(|index| shades[index as usize]);
            let densest = parts.iter().max_by_key(|(density, state)| (density.to_bits(), *state));
            (parts.iter().map(|part| part.0).sum::<f32>() / 4.0, densest.map_or(0, |part| part.1))
        };
        shades = std::iter::once((0.0, 0)).chain(branches.iter().map(merge)).collect();
    }
    shades
}

/// A square's density and a state. It is exact for a leaf. For a branch it follows one path down,
/// and takes the other live quarters to be as dense as the one that it enters.
fn sample(tree: &impl Quadtree, mut id: u32, level: u32) -> (f32, u8) {
    let mut share = cell_weight(tree.leaf_level());
    for _ in tree.leaf_level()..level {
        let children = tree.children(id);
        let mut live = children.iter().filter(|&&child| child != 0);
        let count = live.clone().count();
        share *= count as f32 / 4.0;
        id = live.nth((id.wrapping_mul(0x9e37_79b9) >> 16) as usize % count).copied().unwrap_or(id);
    }
    let state = match tree.planes() {
        1 => None,
        _ => blocks_of(tree, id).find_map(|(_, _, cells)| {
            block::set_bits(block::live(&cells)).next().map(|bit| block::state_at(&cells, bit))
        }),
    };
    (share * tree.leaf_population(id) as f32, state.unwrap_or(1))
}
