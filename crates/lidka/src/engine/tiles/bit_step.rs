//! Stepping tiles of [`bits`](super::bits).
//!
//! A batch takes three passes: *gather* makes each tile's window, *evolve* runs the generations,
//! and *scatter* stores the middle of each window and wakes what depends on it. One window is a
//! chain of dependent operations, so the passes keep their loops short enough for the processor to
//! overlap several tiles. Gather and scatter leave the vector units mostly idle, so with a short
//! circuit they also run the first and the last generation.

use super::batch::{TileBatch, TileStepper};
use super::bits::{FIRST_BYTES, SHEET_CELLS, STAGGER};
use super::field::this_and_other;
use crate::kernel::{Ageing, BitPlan, Circuit, CircuitJob, Row};
use crate::simd::{InstructionSet, Line, Logic, Sheet, Strip, Word};
use std::convert::identity;
use std::ops::Range;

const BATCH_LEN: usize = 32;

/// With fewer lines in a phase, the whole field stays in the cache.
const LEAST_PREFETCHED_LINES: usize = 8192;

/// One plane of a window: its even rows and its odd rows.
type Plane = [Line; 2];

/// The windows of a batch.
struct BatchWindows {
    /// The live plane, after an even and after an odd number of generations.
    live: Box<[[Plane; BATCH_LEN]; 2]>,
    /// The age planes, window by window.
    ages: Vec<Plane>,
}

pub(super) fn stepper(plan: &BitPlan, simd: InstructionSet) -> Box<dyn TileStepper> {
    struct NewStepper(Ageing);

    impl NewStepper {
        fn with<W: Word, C: Circuit, const N: usize>(
            self,
            circuits: [C; 2],
        ) -> Box<dyn TileStepper> {
            let (ageing, scratch) = (self.0, C::scratch());
            let ages = vec![Plane::default(); BATCH_LEN * ageing.planes()];
            let windows = BatchWindows { live: Box::default(), ages };
            Box::new(BitStepper::<W, C, N> { circuits, ageing, scratch, windows })
        }
    }

    impl CircuitJob for NewStepper {
        type Output = Box<dyn TileStepper>;

        fn run<W: Word, C: Circuit>(self, circuits: [C; 2]) -> Self::Output {
            // A circuit with working memory is interpreted, which pays only for wide strips.
            if const { size_of::<C::Scratch<u64>>() > 0 && W::LANES == 8 } {
                self.with::<W, C, 4>(circuits)
            } else {
                self.with::<W, C, 1>(circuits)
            }
        }
    }

    plan.dispatch_with_jumps(simd, NewStepper(plan.ageing))
}

/// The operations for one word. They count double if the circuit jumps or is interpreted.
fn cost<C: Circuit>(circuit: &C) -> u64 {
    circuit.operations() << u32::from(C::WANTS_REGISTERS || size_of::<C::Scratch<u64>>() > 0)
}

/// Evolves `N` windows at a time.
struct BitStepper<W: Word, C: Circuit, const N: usize> {
    circuits: [C; 2],
    ageing: Ageing,
    scratch: C::Scratch<Strip<W::Sheet, N>>,
    windows: BatchWindows,
}

impl<W: Word, C: Circuit, const N: usize> TileStepper for BitStepper<W, C, N> {
    fn step(&mut self, batch: &mut TileBatch) {
        if const { C::IS_SHORT } && self.windows.ages.is_empty() && batch.generations > 1 {
            return match batch.phase {
                0 => self.step_overlapped::<0>(batch),
                _ => self.step_overlapped::<1>(batch),
            };
        }
        self.windows.gather::<W>(batch);
        self.evolve(batch, 0..batch.generations);
        self.windows.scatter::<W>(batch);
    }

    fn batch_len(&self) -> usize {
        BATCH_LEN
    }

    fn work_per_visit(&self) -> u64 {
        let per_word = cost(&self.circuits[0]) + 4 + 10 * self.ageing.planes() as u64;
        let words = if W::Sheet::HAS_TERNARY { 16 } else { 24 } / W::LANES as u64;
        7 + per_word * words * STAGGER as u64 / 12
    }
}

impl<W: Word, C: Circuit, const N: usize> BitStepper<W, C, N> {
    fn step_overlapped<const PHASE: usize>(&mut self, batch: &mut TileBatch) {
        #[inline(always)]
        fn next<S: Sheet, C: Circuit>(circuit: &C, window: Plane) -> Plane {
            let mut windows = [window];
            store_strip(
                next_generation(circuit, &mut C::scratch(), load_strip::<S, 1>(&windows)),
                &mut windows,
            );
            windows[0]
        }
        let last = batch.generations - 1;
        let (circuit, live) = (&self.circuits[parity(batch, 0)], &mut self.windows.live[1]);
        W::enabled(
            #[inline(always)]
            || {
                gather::<W::Sheet, PHASE>(
                    batch,
                    live,
                    &mut [],
                    0,
                    #[inline(always)]
                    |window| next::<W::Sheet, C>(circuit, window),
                )
            },
        );
        self.evolve(batch, 1..last);
        let (circuit, live) = (&self.circuits[parity(batch, last)], &self.windows.live[last % 2]);
        W::enabled(
            #[inline(always)]
            || {
                scatter::<W::Sheet, PHASE>(
                    batch,
                    live,
                    &[],
                    0,
                    #[inline(always)]
                    |window| next::<W::Sheet, C>(circuit, window),
                )
            },
        );
    }

    fn evolve(&mut self, batch: &TileBatch, generations: Range<usize>) {
        W::enabled(
            #[inline(always)]
            || self.evolve_windows(batch, generations),
        );
    }

    #[inline(always)]
    fn evolve_windows(&mut self, batch: &TileBatch, generations: Range<usize>) {
        let strips = batch.tiles.ids.len().div_ceil(N).min(BATCH_LEN / N);
        let (mut before, mut after) = this_and_other(&mut self.windows.live, generations.start % 2);
        for generation in generations {
            let circuit = &self.circuits[parity(batch, generation)];
            for (before, after) in
                before.as_chunks::<N>().0[..strips].iter().zip(after.as_chunks_mut().0)
            {
                let live = load_strip::<W::Sheet, N>(before);
                store_strip(next_generation(circuit, &mut self.scratch, live), after);
            }
            if !self.windows.ages.is_empty() {
                age::<W>(self.ageing, &before[..strips * N], after, &mut self.windows.ages);
            }
            (before, after) = (after, before);
        }
    }
}

/// The parity of the field's generation, this many generations into a step.
#[inline(always)]
fn parity(batch: &TileBatch, generation: usize) -> usize {
    (generation ^ usize::from(batch.from_odd_generation)) & 1
}

/// Applies the dying states of a Generations rule to the circuit's result in `after`.
fn age<W: Word>(ageing: Ageing, before: &[Plane], after: &mut [Plane], ages: &mut [Plane]) {
    #[inline(always)]
    fn with_planes<S: Sheet>(
        planes: usize,
        ageing: Ageing,
        before: &[Plane],
        after: &mut [Plane],
        ages: &mut [Plane],
    ) {
        let ages = bytemuck::cast_slice_mut::<_, Strip<S, 2>>(ages).chunks_exact_mut(planes);
        for ((&before, after), ages) in before.iter().zip(after).zip(ages) {
            *after =
                bytemuck::cast(ageing.step(bytemuck::cast(before), bytemuck::cast(*after), ages));
        }
    }
    W::enabled(
        #[inline(always)]
        || match ageing.planes() {
            1 => with_planes::<W::Sheet>(1, ageing, before, after, ages),
            2 => with_planes::<W::Sheet>(2, ageing, before, after, ages),
            planes => with_planes::<W::Sheet>(planes, ageing, before, after, ages),
        },
    );
}

impl BatchWindows {
    fn gather<W: Word>(&mut self, batch: &TileBatch) {
        let (live, ages) = (&mut self.live[0], &mut self.ages[..]);
        W::enabled(
            #[inline(always)]
            || match (batch.phase, ages.len() / BATCH_LEN) {
                (0, 0) => gather::<W::Sheet, 0>(batch, live, ages, 0, identity),
                (_, 0) => gather::<W::Sheet, 1>(batch, live, ages, 0, identity),
                (0, planes) => gather::<W::Sheet, 0>(batch, live, ages, planes, identity),
                (_, planes) => gather::<W::Sheet, 1>(batch, live, ages, planes, identity),
            },
        );
    }

    fn scatter<W: Word>(&self, batch: &mut TileBatch) {
        let (live, ages) = (&self.live[batch.generations % 2], &self.ages[..]);
        W::enabled(
            #[inline(always)]
            || match (batch.phase, ages.len() / BATCH_LEN) {
                (0, 0) => scatter::<W::Sheet, 0>(batch, live, ages, 0, identity),
                (_, 0) => scatter::<W::Sheet, 1>(batch, live, ages, 0, identity),
                (0, planes) => scatter::<W::Sheet, 0>(batch, live, ages, planes, identity),
                (_, planes) => scatter::<W::Sheet, 1>(batch, live, ages, planes, identity),
            },
        );
    }
}

#[inline(always)]
fn load<S: Sheet>(line: Line) -> S {
    bytemuck::cast(line)
}

#[inline(always)]
fn load_strip<S: Sheet, const N: usize>(windows: &[Plane; N]) -> [Strip<S, N>; 2] {
    [
        Strip::from_fn(
            #[inline(always)]
            |index| load(windows[index][0]),
        ),
        Strip::from_fn(
            #[inline(always)]
            |index| load(windows[index][1]),
        ),
    ]
}

#[inline(always)]
fn store_strip<S: Sheet, const N: usize>([even, odd]: [Strip<S, N>; 2], windows: &mut [Plane; N]) {
    for (index, window) in windows.iter_mut().enumerate() {
        *window = [bytemuck::cast(even.0[index]), bytemuck::cast(odd.0[index])];
    }
}

#[inline(always)]
fn gather<S: Sheet, const PHASE: usize>(
    batch: &TileBatch,
    live: &mut [Plane; BATCH_LEN],
    ages: &mut [Plane],
    age_planes: usize,
    then: impl Fn(Plane) -> Plane,
) {
    let (tile_lines, sources) = (2 + 2 * age_planes, batch.sources);
    let mut ages = ages.as_flattened_mut().iter_mut();
    for (&id, live) in batch.tiles.ids.iter().zip(live) {
        let tiles = sources.around(id, tile_lines);
        *live = then([join::<S, PHASE>(tiles, 0), join::<S, PHASE>(tiles, 1)]);
        for (line, age) in (2..tile_lines).zip(&mut ages) {
            *age = join::<S, PHASE>(tiles, line);
        }
    }
    if sources.lines.len() >= LEAST_PREFETCHED_LINES {
        for &id in batch.tiles.later.iter().rev().take(BATCH_LEN) {
            batch.prefetch(id, tile_lines);
        }
    }
}

/// One line of a window. Its rows wrap around, so those of the northern neighbour can go at the end
/// as well as those of the southern one.
#[inline(always)]
fn join<S: Sheet, const PHASE: usize>(
    [own, beside, vertical, diagonal]: [&[Line]; 4],
    line: usize,
) -> Line {
    let (own, beside) = (load::<S>(own[line]), load::<S>(beside[line]));
    let (vertical, diagonal) = (load(vertical[line]), load(diagonal[line]));
    bytemuck::cast(if PHASE == 0 {
        let east = beside.with_last_lane::<0>(diagonal).eastward(24);
        own.with_last_lane::<0>(vertical) | (east & S::splat(FIRST_BYTES << 24))
    } else {
        let west = beside.with_last_lane::<2>(diagonal).westward(16);
        own.with_last_lane::<2>(vertical).eastward(8) | (west & S::splat(FIRST_BYTES))
    })
}

/// Bits that are shifted between rows, or wrap around, spoil only the window's outermost cells.
#[inline(always)]
fn next_generation<S: Sheet, C: Circuit, const N: usize>(
    circuit: &C,
    scratch: &mut C::Scratch<Strip<S, N>>,
    [even, odd]: [Strip<S, N>; 2],
) -> [Strip<S, N>; 2] {
    macro_rules! each {
        ($strip:expr, $($call:tt)*) => {
            Strip::from_fn(#[inline(always)] |index| $strip.0[index].$($call)*)
        };
    }
    macro_rules! moved {
        ($row:ident, $way:ident) => {
            [each!($row[0], $way()), each!($row[1], $way()), each!($row[2], $way())]
        };
    }
    let even: Row<_> = C::row(each!(even, eastward(1)), even, each!(even, westward(1)));
    let odd: Row<_> = C::row(each!(odd, eastward(1)), odd, each!(odd, westward(1)));
    circuit.pair(scratch, [moved!(odd, retreated), even, odd, moved!(even, advanced)])
}

#[inline(always)]
fn scatter<S: Sheet, const PHASE: usize>(
    batch: &mut TileBatch,
    live: &[Plane; BATCH_LEN],
    ages: &[Plane],
    age_planes: usize,
    first: impl Fn(Plane) -> Plane,
) {
    let mut ages = ages.as_flattened().iter();
    batch.finish(
        PHASE,
        2 + 2 * age_planes,
        live,
        #[inline(always)]
        |&live, tile| {
            let live = first(live);
            let mut difference = replace::<S, PHASE>(&mut tile[0], live[0])
                | replace::<S, PHASE>(&mut tile[1], live[1]);
            for (line, &age) in tile[2..].iter_mut().zip(&mut ages) {
                difference = difference | replace::<S, PHASE>(line, age);
            }
            difference.nonzero_bytes()
        },
    );
}

/// Stores the middle of one line of a window, and gives its difference from what was there.
#[inline(always)]
fn replace<S: Sheet, const PHASE: usize>(line: &mut Line, window: Line) -> S {
    let sheet =
        if PHASE == 0 { load::<S>(window).rotated_up() } else { load::<S>(window).rotated_down() };
    let cells = sheet.westward(STAGGER as u32) & bytemuck::cast(SHEET_CELLS);
    cells ^ load(std::mem::replace(line, bytemuck::cast(cells)))
}
