//! Walks any decision graph, several levels to a load.
//!
//! Consecutive levels are merged into one table, indexed by the node and their cells' states as
//! the digits of a number. That index is vector arithmetic, so Langton's loops take one load a
//! cell instead of five.

use super::runs::{CHUNK, Chunk, ChunkKernel, ChunkWindows};
use crate::rule::{Graph, Place};

/// A merged table of this size is quick to build, and its used part stays in the cache.
const MAX_MERGED_ENTRIES: usize = 1 << 15;

struct Stage {
    places: Vec<Place>,
    /// Where each child starts in the next stage, or the new state in the last stage.
    children: Vec<u32>,
}

pub(super) struct Stages {
    states: u16,
    stages: Vec<Stage>,
}

impl Stages {
    pub(super) fn new(graph: &Graph) -> Self {
        let states = graph.states;
        let mut stages: Vec<Stage> = Vec::new();
        for level in &graph.levels {
            match stages.last_mut() {
                Some(stage) if stage.children.len() <= MAX_MERGED_ENTRIES / states => {
                    let mut children = Vec::with_capacity(stage.children.len() * states);
                    for &node in &stage.children {
                        children.extend(&level.children[node as usize * states..][..states]);
                    }
                    stage.children = children;
                    stage.places.push(level.place);
                }
                _ => stages
                    .push(Stage { places: vec![level.place], children: level.children.clone() }),
            }
        }
        for index in 1..stages.len() {
            let entries_per_node = states.pow(stages[index].places.len() as u32) as u32;
            stages[index - 1].children.iter_mut().for_each(|child| *child *= entries_per_node);
        }
        Self { states: states as u16, stages }
    }

    pub(super) fn work_per_cell(&self) -> f32 {
        0.3 + 0.55 * self.stages.len() as f32
    }
}

impl ChunkKernel for Stages {
    #[inline(always)]
    fn next(&self, windows: ChunkWindows) -> Chunk {
        let mut nodes = [0_u32; CHUNK];
        for stage in &self.stages {
            let mut digits = [0_u16; CHUNK];
            for &place in &stage.places {
                let cells = windows.at(place);
                for lane in 0..CHUNK {
                    digits[lane] =
                        digits[lane].wrapping_mul(self.states).wrapping_add(u16::from(cells[lane]));
                }
            }
            let last = u32::try_from(stage.children.len().saturating_sub(1)).unwrap_or(u32::MAX);
            let children = &stage.children[..=last as usize];
            for (node, digits) in nodes.iter_mut().zip(digits) {
                *node = children[node.wrapping_add(u32::from(digits)).min(last) as usize];
            }
        }
        let mut next = [0; CHUNK];
        for lane in 0..CHUNK {
            next[lane] = nodes[lane] as u8;
        }
        next
    }
}
