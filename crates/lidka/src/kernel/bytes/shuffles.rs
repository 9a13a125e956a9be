//! Walks a small decision graph with byte shuffles, a whole vector of cells at a time.
//!
//! States that a level treats alike form a class: to a WireWorld cell, a neighbour is a head or it
//! is not. A level is then two short tables, from state to class and from class and node to child,
//! and a shuffle looks up 16 entries in one instruction.

use std::marker::PhantomData;

use super::ByteBlock;
use super::runs::{self, CHUNK, Chunk, ChunkKernel, ChunkWindows, RunScratch};
use crate::rule::{Graph, Place};
use crate::simd::{InstructionSet, Job, Word};

/// A shuffle takes larger indexes to mean 0.
const MAX_ENTRIES: usize = 128;
/// The rough time of one shuffle, with the work around it, in nanoseconds.
const WORK_PER_SHUFFLE: f32 = 0.55;

/// A table in parts of 16 entries. Each part is stored XORed with the one before, so that the XOR
/// of all the parts up to an index's own is its entry.
struct ShuffleTable {
    first: [u8; 16],
    others: Vec<[u8; 16]>,
}

impl ShuffleTable {
    fn new(entries: &[u32]) -> Option<Self> {
        let entry = |index: usize| entries.get(index).map_or(0, |&entry| entry as u8);
        let difference = |start: usize| {
            std::array::from_fn(|index| entry(start + index) ^ entry(start + index - 16))
        };
        (entries.len() <= MAX_ENTRIES).then(|| Self {
            first: std::array::from_fn(entry),
            others: (16..entries.len()).step_by(16).map(difference).collect(),
        })
    }

    #[inline(always)]
    fn look_up<W: Word>(&self, mut indexes: Vectors<W>) -> Vectors<W> {
        let mut entries = indexes;
        for entry in &mut entries[..vector_count::<W>()] {
            *entry = entry.look_up(&self.first);
        }
        for part in &self.others {
            for vector in 0..vector_count::<W>() {
                indexes[vector] = indexes[vector]
                    .add_bytes(W::splat(u64::from_le_bytes([16_u8.wrapping_neg(); 8])));
                entries[vector] = entries[vector] ^ indexes[vector].look_up(part);
            }
        }
        entries
    }
}

/// A chunk, in as many of these as it takes.
type Vectors<W> = [W; CHUNK / 16];

const fn vector_count<W>() -> usize {
    CHUNK / size_of::<W>()
}

struct Step {
    place: Place,
    /// For each state, where its class starts in `children`.
    class_starts: ShuffleTable,
    children: ShuffleTable,
}

pub(super) struct Shuffles {
    steps: Vec<Step>,
    work_per_cell: f32,
}

impl Shuffles {
    /// `None` if the graph is too large, or the CPU has no shuffle.
    pub(super) fn new(graph: &Graph, simd: InstructionSet) -> Option<Self> {
        let cells_per_shuffle = simd.dispatch(CellsPerShuffle)?;
        let mut steps = Vec::new();
        for level in &graph.levels {
            if level.children.len() > MAX_ENTRIES * graph.states {
                return None;
            }
            let (mut children, mut class_starts) = (Vec::new(), Vec::new());
            for state in 0..graph.states {
                let column: Vec<u32> =
                    level.children[state..].iter().step_by(graph.states).copied().collect();
                let known = children.chunks(column.len()).position(|known| known == column);
                class_starts
                    .push(known.map_or(children.len(), |class| class * column.len()) as u32);
                if known.is_none() {
                    children.extend(column);
                }
            }
            let (class_starts, children) =
                (ShuffleTable::new(&class_starts)?, ShuffleTable::new(&children)?);
            steps.push(Step { place: level.place, class_starts, children });
        }
        let shuffles: usize = steps
            .iter()
            .map(|step| 2 + step.class_starts.others.len() + step.children.others.len())
            .sum();
        Some(Self {
            steps,
            work_per_cell: WORK_PER_SHUFFLE * shuffles as f32 / cells_per_shuffle as f32,
        })
    }

    pub(super) fn work_per_cell(&self) -> f32 {
        self.work_per_cell
    }

    pub(super) fn step(
        &self,
        is_quiescent: bool,
        block: ByteBlock,
        simd: InstructionSet,
        scratch: &mut RunScratch,
    ) {
        simd.dispatch(StepBlock { shuffles: self, is_quiescent, block, scratch });
    }
}

/// Gives `None` if the CPU has no shuffle.
struct CellsPerShuffle;

impl Job for CellsPerShuffle {
    type Output = Option<usize>;

    fn run<W: Word>(self) -> Option<usize> {
        W::HAS_LOOK_UP.then_some(size_of::<W>())
    }
}

struct StepBlock<'a> {
    shuffles: &'a Shuffles,
    is_quiescent: bool,
    block: ByteBlock<'a>,
    scratch: &'a mut RunScratch,
}

impl Job for StepBlock<'_> {
    type Output = ();

    fn run<W: Word>(self) {
        let walk = Walk::<W>(&self.shuffles.steps, PhantomData);
        W::enabled(
            #[inline(always)]
            || runs::step(&walk, self.is_quiescent, self.block, self.scratch),
        );
    }
}

struct Walk<'a, W>(&'a [Step], PhantomData<W>);

impl<W: Word> ChunkKernel for Walk<'_, W> {
    #[inline(always)]
    fn next(&self, windows: ChunkWindows) -> Chunk {
        let mut nodes = [W::zero(); _];
        for step in self.0 {
            let mut states = [W::zero(); _];
            bytemuck::cast_slice_mut(&mut states)[..CHUNK].copy_from_slice(windows.at(step.place));
            let class_starts = step.class_starts.look_up(states);
            for vector in 0..vector_count::<W>() {
                states[vector] = nodes[vector].add_bytes(class_starts[vector]);
            }
            nodes = step.children.look_up(states);
        }
        *super::chunk(bytemuck::cast_slice(&nodes), 0)
    }
}
