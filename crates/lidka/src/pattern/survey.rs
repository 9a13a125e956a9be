//! What a pattern shows of itself before it is stepped: its size, how much of it repeats, and a
//! fair sample of its blocks. All three take one walk over the distinct squares of a tree.

use super::levels::SquaresByLevel;
use super::{Quadtree, Tree, quadtree};
use crate::Int;

const SAMPLES: usize = 32;

/// Repetition is measured on squares this many levels above the blocks: 32×32 cells. Smaller ones
/// repeat by chance even in ash.
const REPETITION_LEVELS: usize = 2;

#[derive(Default)]
pub(crate) struct Survey {
    /// The number of non-empty 8x8 blocks, saturating. For a large bitmap it is an estimate.
    pub(crate) blocks: u64,
    /// The number of squares that a tree stores above its blocks.
    pub(crate) branches: u64,
    /// How often a non-empty square occurs, on average. It is 0 for a bitmap.
    pub(crate) repetition: f64,
    /// For each sample, the quarter to take on each level from the root down.
    ways_to_samples: Vec<Vec<u8>>,
}

/// By level from the lowest up, and by index, the number of lowest squares in each square.
fn counts_upward<'a>(lowest: usize, upward: impl Iterator<Item = &'a [[u32; 4]]>) -> Vec<Vec<f64>> {
    let mut counts = vec![vec![1.0; lowest + 1]];
    counts[0][0] = 0.0;
    for (level, branches) in upward.enumerate() {
        let add = |indices: &[u32; 4]| indices.iter().map(|&at| counts[level][at as usize]).sum();
        counts.push(std::iter::once(0.0).chain(branches.iter().map(add)).collect());
    }
    counts
}

fn count_in_root(counts: &[Vec<f64>]) -> f64 {
    counts.last().and_then(|root| root.last()).copied().unwrap_or(0.0)
}

impl Survey {
    pub(super) fn of_bitmap(blocks: u64) -> Self {
        Self { blocks, ..Self::default() }
    }

    pub(super) fn of_tree(tree: &Tree) -> Self {
        let levels = SquaresByLevel::of(tree);
        let counts = counts_upward(levels.lowest.len(), levels.branches_upward());
        let blocks = count_in_root(&counts);
        let mut upward = levels.branches_upward();
        let distinct = upward.nth(REPETITION_LEVELS - 1).map_or(1, <[_]>::len).max(1);
        let repetition = count_in_root(&counts_upward(distinct, upward)) / distinct as f64;
        let way_to = |sample: usize| {
            let (mut index, mut before) = (1, blocks * (sample as f64 + 0.5) / SAMPLES as f64);
            let descend = |(branches, counts): (&[[u32; 4]], &Vec<f64>)| {
                let (children, mut chosen) = (branches[index - 1], 0);
                for quarter in (0..4).filter(|&quarter| children[quarter] != 0) {
                    (chosen, index) = (quarter as u8, children[quarter] as usize);
                    if before < counts[index] {
                        break;
                    }
                    before -= counts[index];
                }
                chosen
            };
            levels.branches_upward().rev().zip(counts.iter().rev().skip(1)).map(descend).collect()
        };
        let samples = if blocks >= SAMPLES as f64 && tree.level() < 64 { SAMPLES } else { 0 };
        let ways_to_samples = (0..samples).map(way_to).collect();
        Self {
            blocks: blocks as u64,
            branches: tree.branch_ids() as u64,
            repetition,
            ways_to_samples,
        }
    }

    /// The corners of blocks that are evenly spread among the non-empty ones. There are none for a
    /// bitmap, a pattern of few blocks, or one beyond 64-bit coordinates.
    pub(crate) fn samples(&self) -> impl ExactSizeIterator<Item = (Int, Int)> {
        self.ways_to_samples.iter().map(|way| {
            let (left, top) = quadtree::corner(way.len() as u32 + super::LEAF_LEVEL);
            let offset = |bit: u8| way.iter().fold(0, |at, way| 2 * at + u64::from(way >> bit & 1));
            (left + 8 * offset(0), top + 8 * offset(1))
        })
    }
}
