//! Kernels for one byte a cell: Larger than Life, and rule tables.
//!
//! They work on fixed-size arrays of cells, either with the byte operations of the SIMD layer or in
//! plain loops that the compiler vectorises for the chosen instruction set.

mod boundary;
mod counts;
mod crop;
mod range;
mod runs;
mod shuffles;
mod square;
mod stages;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use range::{RangeKernel, RangeScratch};
use runs::RunScratch;
use shuffles::Shuffles;
use stages::Stages;

use crate::rule::{Matcher, RangeRule, TableRule};
use crate::simd::InstructionSet;
use crate::{Rule, Topology};

/// Steps blocks of cells by one generation.
#[derive(Clone)]
pub(crate) struct ByteKernel {
    method: Method,
    simd: InstructionSet,
    reach: usize,
    /// Whether empty space stays empty, and so can be skipped.
    is_quiescent: bool,
    /// Whether the background blinks, so that the generation's parity is part of the state.
    pub(crate) alternates: bool,
    /// For a triangular rule, whether the grid's corner turns its triangles over.
    flips_triangles: Option<bool>,
}

/// What a step depends on besides the cells, for the few rules that it matters to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Parity {
    /// Of the generation that the step starts from.
    pub(crate) generation_is_odd: bool,
    /// Of the sum of the coordinates of the first cell that is written.
    pub(crate) corner_is_odd: bool,
}

impl Parity {
    /// For a block that starts this far along and down.
    pub(crate) fn moved(self, cells: usize) -> Self {
        Self { corner_is_odd: self.corner_is_odd != (cells % 2 == 1), ..self }
    }
}

#[derive(Clone)]
enum Method {
    /// From an even and from an odd generation.
    Range([Arc<RangeKernel>; 2]),
    Shuffles(Arc<Shuffles>),
    Stages(Arc<Stages>),
    Matcher(Arc<Matcher>),
}

/// Working memory that grows to fit, and whose contents mean nothing between steps.
#[derive(Default)]
pub(crate) struct ByteScratch {
    range: RangeScratch,
    runs: RunScratch,
}

/// The arguments of [`ByteKernel::step`].
struct ByteBlock<'a> {
    source: &'a [u8],
    source_stride: usize,
    target: &'a mut [u8],
    target_stride: usize,
    width: usize,
    height: usize,
    parity: Parity,
}

impl ByteKernel {
    /// `None` for the families that always run on bit planes.
    pub(crate) fn new(rule: &Rule, topology: &Topology, simd: InstructionSet) -> Option<Self> {
        let alternates = rule.background_alternates_on(topology);
        let range_kernel = |range_rule: &RangeRule, is_odd: bool| {
            let backgrounds =
                [is_odd, !is_odd].map(|odd| rule.background_is_live_on(topology, odd));
            Arc::new(RangeKernel::new(range_rule.relative_to(backgrounds)))
        };
        let method = match (rule.range_rule(), rule.table_rule()) {
            (None, None) => return None,
            (Some(rule), _) => {
                let even = range_kernel(rule, false);
                let odd = if alternates { range_kernel(rule, true) } else { even.clone() };
                Method::Range([even, odd])
            }
            (_, Some(TableRule::Graph(graph))) => {
                let stages = Stages::new(graph);
                match Shuffles::new(graph, simd) {
                    Some(shuffles) if shuffles.work_per_cell() < stages.work_per_cell() => {
                        Method::Shuffles(Arc::new(shuffles))
                    }
                    _ => Method::Stages(Arc::new(stages)),
                }
            }
            (_, Some(TableRule::Matcher(matcher))) => Method::Matcher(matcher.clone()),
        };
        Some(Self {
            method,
            simd,
            reach: rule.reach(),
            is_quiescent: !rule.fills_empty_space_on(topology),
            alternates,
            flips_triangles: rule.is_triangular().then(|| topology.corner_is_odd()),
        })
    }

    /// See [`Rule::is_triangular`].
    pub(crate) fn is_triangular(&self) -> bool {
        self.flips_triangles.is_some()
    }

    pub(crate) fn reach(&self) -> usize {
        self.reach
    }

    /// A rough time for one cell, in nanoseconds.
    pub(crate) fn work_per_cell(&self) -> f32 {
        match &self.method {
            Method::Range([kernel, _]) => kernel.work_per_cell(),
            Method::Shuffles(shuffles) => shuffles.work_per_cell(),
            Method::Stages(stages) => stages.work_per_cell(),
            Method::Matcher(matcher) => matcher.work_per_cell(),
        }
    }

    /// Writes exactly `width` × `height` cells. `source` starts at the top-left corner of a border
    /// of [`reach`](Self::reach) cells around them.
    #[allow(clippy::too_many_arguments)]
    pub(crate) fn step(
        &self,
        source: &[u8],
        source_stride: usize,
        target: &mut [u8],
        target_stride: usize,
        width: usize,
        height: usize,
        parity: Parity,
        scratch: &mut ByteScratch,
    ) {
        if width == 0 || height == 0 {
            return;
        }
        let parity = parity.moved(usize::from(self.flips_triangles == Some(true)));
        let block =
            ByteBlock { source, source_stride, target, target_stride, width, height, parity };
        match &self.method {
            Method::Range(kernels) => {
                let kernel = &kernels[usize::from(parity.generation_is_odd)];
                kernel.step(block, self.simd, &mut scratch.range)
            }
            Method::Shuffles(shuffles) => {
                shuffles.step(self.is_quiescent, block, self.simd, &mut scratch.runs)
            }
            Method::Stages(stages) => self.simd.enabled(
                #[inline(always)]
                || runs::step(&**stages, self.is_quiescent, block, &mut scratch.runs),
            ),
            Method::Matcher(matcher) => {
                runs::step(&**matcher, self.is_quiescent, block, &mut scratch.runs)
            }
        }
    }
}

#[inline(always)]
fn chunk<T, const N: usize>(values: &[T], start: usize) -> &[T; N] {
    // One comparison, of which half is the same throughout a loop, replaces the usual two.
    assert!(values.len() >= N && start <= values.len() - N);
    values[start..][..N].try_into().expect("the length is N")
}

#[inline(always)]
fn chunk_mut<T, const N: usize>(values: &mut [T], start: usize) -> &mut [T; N] {
    assert!(values.len() >= N && start <= values.len() - N);
    (&mut values[start..][..N]).try_into().expect("the length is N")
}

/// The first `length` values of a buffer that never shrinks.
#[inline(always)]
fn grown<T: Copy + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
    &mut buffer[..length]
}

/// Copies a row. For a short one, a call to `memcpy` would cost more than stepping it.
#[inline(always)]
fn copy_row(source: &[u8], target: &mut [u8], length: usize) {
    #[inline(always)]
    fn both_ends<const N: usize>(source: &[u8], target: &mut [u8], length: usize) {
        *chunk_mut::<_, N>(target, 0) = *chunk(source, 0);
        *chunk_mut::<_, N>(target, length - N) = *chunk(source, length - N);
    }
    match length {
        8..=16 => both_ends::<8>(source, target, length),
        17..=32 => both_ends::<16>(source, target, length),
        33..=64 => both_ends::<32>(source, target, length),
        65..=128 => both_ends::<64>(source, target, length),
        _ => target[..length].copy_from_slice(&source[..length]),
    }
}
