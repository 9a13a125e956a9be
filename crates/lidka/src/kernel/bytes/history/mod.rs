//! `[R]History`, `[R]Super` and `[R]Investigator`.
//!
//! The cells that count as live are gathered into a window, whose outcome under the base rule is
//! looked up. What the other states do is worked out beside that, with no branch for a cell.

mod investigator;
mod trails;
mod vectors;

use std::marker::PhantomData;

use investigator::Investigator;
use trails::{History, Super};
use vectors::{Table, bytes};

use super::ByteBlock;
use super::runs::{self, CHUNK, Chunk, ChunkKernel, ChunkWindows, RunScratch};
use super::shuffles::CellsPerShuffle;
use crate::rule::{CENTRE, HistoryRule, Place, Suffix};
use crate::simd::{InstructionSet, Job, Word};

const NEIGHBOURS: [Place; 8] = [0, 1, 2, 3, 5, 6, 7, 8];

/// The states that a suffix adds.
trait States {
    /// A neighbour that the rule lacks is in state 0.
    fn next<W: Word>(&self, base: &Base, cells: W, around: [W; 8]) -> W;
}

/// The two-state rule.
struct Base {
    /// For each of [`NEIGHBOURS`], all ones if the rule has it. `None` if it has all eight.
    masks: Option<[u64; 8]>,
    /// The centre and the first five neighbours pick a byte of outcomes,
    outcomes: Table<4>,
    /// and the other three a bit.
    bits: Table<1>,
}

impl Base {
    fn new(rule: &HistoryRule) -> Self {
        let masks =
            NEIGHBOURS.map(|place| (rule.neighbours as u64 >> (8 - place) & 1).wrapping_neg());
        let outcome = |byte: u8, bit: usize| {
            let (centre, around) = (usize::from(byte >> 5), usize::from(byte & 31) << 3 | bit);
            u8::from(rule.lives((around & 0xf0) << 1 | centre << 4 | around & 0x0f)) << bit
        };
        Self {
            masks: masks.contains(&0).then_some(masks),
            outcomes: Table::new(|byte| (0..8).map(|bit| outcome(byte, bit)).sum()),
            bits: Table::new(|bit| 1 << (bit % 8)),
        }
    }

    /// A mask of the cells that are live next. Bit 0 says which cells count as live now.
    #[inline(always)]
    fn lives<W: Word>(&self, centre: W, around: [W; 8]) -> W {
        let [nw, n, ne, w, e, sw, s, se] = around;
        let byte = bit(centre, 5) | bit(nw, 4) | bit(n, 3) | bit(ne, 2) | bit(w, 1) | bit(e, 0);
        let chosen = self.bits.look_up(bit(sw, 2) | bit(s, 1) | bit(se, 0));
        (self.outcomes.look_up(byte) & chosen).equal_bytes(chosen)
    }
}

/// Bit 0 of each cell, moved to `position` in its byte.
#[inline(always)]
fn bit<W: Word>(cells: W, position: u32) -> W {
    (cells & bytes(1)).shl(position)
}

enum Variant {
    History(History),
    Super(Box<Super>),
    Investigator(Investigator),
}

pub(super) struct HistoryKernel {
    base: Base,
    variant: Variant,
    pub(super) work_per_cell: f32,
}

impl HistoryKernel {
    pub(super) fn new(rule: &HistoryRule, simd: InstructionSet) -> Self {
        let (variant, work_per_vector) = match rule.suffix {
            Suffix::History => (Variant::History(History::new()), 6.0),
            Suffix::Super => (Variant::Super(Box::new(Super::new())), 10.0),
            Suffix::Investigator => (Variant::Investigator(Investigator::new()), 12.0),
        };
        let work_per_cell = work_per_vector / simd.dispatch(CellsPerShuffle).unwrap_or(3) as f32;
        Self { base: Base::new(rule), variant, work_per_cell }
    }

    pub(super) fn step(&self, block: ByteBlock, simd: InstructionSet, scratch: &mut RunScratch) {
        let base = &self.base;
        match &self.variant {
            Variant::History(states) => simd.dispatch(StepBlock { base, states, block, scratch }),
            Variant::Super(states) => {
                simd.dispatch(StepBlock { base, states: &**states, block, scratch })
            }
            Variant::Investigator(states) => {
                simd.dispatch(StepBlock { base, states, block, scratch })
            }
        }
    }
}

struct StepBlock<'a, S> {
    base: &'a Base,
    states: &'a S,
    block: ByteBlock<'a>,
    scratch: &'a mut RunScratch,
}

impl<S: States> Job for StepBlock<'_, S> {
    type Output = ();

    fn run<W: Word>(self) {
        let kernel = OnWords::<W, S> { base: self.base, states: self.states, word: PhantomData };
        W::enabled(
            #[inline(always)]
            || runs::step(&kernel, true, self.block, self.scratch),
        );
    }
}

struct OnWords<'a, W, S> {
    base: &'a Base,
    states: &'a S,
    word: PhantomData<W>,
}

impl<W: Word, S: States> ChunkKernel for OnWords<'_, W, S> {
    #[inline(always)]
    fn next(&self, windows: ChunkWindows) -> Chunk {
        let mut next = [0; CHUNK];
        for start in (0..CHUNK).step_by(size_of::<W>()) {
            let lanes = start..start + size_of::<W>();
            let mut around = [W::zero(); 8];
            for (states, place) in around.iter_mut().zip(NEIGHBOURS) {
                *states = bytemuck::pod_read_unaligned(&windows.at(place)[lanes.clone()]);
            }
            if let Some(masks) = &self.base.masks {
                for (states, &mask) in around.iter_mut().zip(masks) {
                    *states = *states & W::splat(mask);
                }
            }
            let cells: W = bytemuck::pod_read_unaligned(&windows.at(CENTRE)[lanes.clone()]);
            next[lanes]
                .copy_from_slice(bytemuck::bytes_of(&self.states.next(self.base, cells, around)));
        }
        next
    }
}
