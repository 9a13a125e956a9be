//! Stepping tiles of [`bits`](super::bits).
//!
//! A batch takes three passes: *gather* makes each tile's window, *evolve* runs the generations,
//! and *scatter* stores the middle of each window and wakes what depends on it. One window is a
//! chain of dependent operations, so the passes keep their loops short enough for the processor to
//! overlap several tiles. Gather and scatter leave the vector units mostly idle, so under B3/S23
//! they also run the first and the last generation.

use super::batch::{TileBatch, TileStepper};
use super::bits::{FIRST_BYTES, SHEET_CELLS, STAGGER};
use super::window_layout::WindowLayout;
use crate::kernel::{BitPlan, Kernel, life};
use crate::simd::{InstructionSet, Job, Line, Sheet, Word, shared};
use std::convert::identity;
use std::marker::PhantomData;

const BATCH_LEN: usize = 32;

/// With fewer lines in a phase, the whole field stays in the cache.
const LEAST_PREFETCHED_LINES: usize = 8192;

/// One plane of a window: its even rows and its odd rows.
type Plane = [Line; 2];

pub(super) fn stepper(plan: &BitPlan, simd: InstructionSet) -> Box<dyn TileStepper> {
    struct NewStepper<'a>(&'a BitPlan);

    impl Job for NewStepper<'_> {
        type Output = Box<dyn TileStepper>;

        fn run<W: Word>(self) -> Self::Output {
            let (planes, operations) = (self.0.encoding.planes(), self.0.operations());
            let words = if W::HAS_TERNARY { 16 } else { 24 } / W::LANES as u64;
            Box::new(BitStepper::<W> {
                kernel: self.0.kernel(WindowLayout),
                planes,
                windows: [(); 2].map(|()| vec![Plane::default(); BATCH_LEN * planes]),
                work_per_visit: 3
                    + 4 * planes as u64
                    + (operations + 4) * words * STAGGER as u64 / 12,
                word: PhantomData,
            })
        }
    }

    simd.dispatch(NewStepper(plan))
}

struct BitStepper<W> {
    /// `None` for B3/S23.
    kernel: Option<Kernel<WindowLayout>>,
    planes: usize,
    /// The planes of each window of a batch, after an even and after an odd number of generations.
    windows: [Vec<Plane>; 2],
    work_per_visit: u64,
    word: PhantomData<W>,
}

/// Calls a pass over a batch, with the phase as a constant.
macro_rules! pass {
    ($W:ident, $pass:ident($batch:ident, $($argument:expr),*)) => {
        match $batch.phase {
            0 => $W::enabled(#[inline(always)] || $pass::<$W::Sheet, 0>($batch, $($argument),*)),
            _ => $W::enabled(#[inline(always)] || $pass::<$W::Sheet, 1>($batch, $($argument),*)),
        }
    };
}

impl<W: Word> TileStepper for BitStepper<W> {
    fn step(&mut self, batch: &mut TileBatch) {
        let Some(kernel) = &mut self.kernel else { return self.step_life(batch) };
        let (planes, [before, after]) = (self.planes, &mut self.windows);
        match planes {
            1 => pass!(W, gather(batch, before, 1, identity)),
            _ => pass!(W, gather(batch, before, planes, identity)),
        }
        for generation in 0..batch.generations {
            let parity = generation + usize::from(batch.from_odd_generation);
            kernel.run(parity, [shared(before), shared(after)], batch.tiles.ids.len());
            std::mem::swap(before, after);
        }
        match planes {
            1 => pass!(W, scatter(batch, before, 1, identity)),
            _ => pass!(W, scatter(batch, before, planes, identity)),
        }
    }

    fn batch_len(&self) -> usize {
        BATCH_LEN
    }

    fn work_per_visit(&self) -> u64 {
        self.work_per_visit
    }
}

impl<W: Word> BitStepper<W> {
    #[allow(clippy::redundant_closure, reason = "only a closure can be forced inline")]
    fn step_life(&mut self, batch: &mut TileBatch) {
        let [before, after] = &mut self.windows;
        pass!(
            W,
            gather(
                batch,
                before,
                1,
                #[inline(always)]
                |it| next_of_life::<W::Sheet>(it)
            )
        );
        if batch.generations == 1 {
            return pass!(W, scatter(batch, before, 1, identity));
        }
        let (count, generations) = (batch.tiles.ids.len(), batch.generations);
        let (mut before, mut after) = (&mut before[..count], &mut after[..count]);
        let windows = W::enabled(
            #[inline(always)]
            move || {
                for _ in 2..generations {
                    for (&before, after) in before.iter().zip(&mut *after) {
                        *after = next_of_life::<W::Sheet>(before);
                    }
                    (before, after) = (after, before);
                }
                before
            },
        );
        pass!(
            W,
            scatter(
                batch,
                windows,
                1,
                #[inline(always)]
                |it| next_of_life::<W::Sheet>(it)
            )
        );
    }
}

#[inline(always)]
fn load<S: Sheet>(line: Line) -> S {
    bytemuck::cast(line)
}

#[inline(always)]
fn gather<S: Sheet, const PHASE: usize>(
    batch: &TileBatch,
    windows: &mut [Plane],
    planes: usize,
    then: impl Fn(Plane) -> Plane,
) {
    let (tile_lines, sources) = (2 * planes, batch.sources);
    for (&id, window) in batch.tiles.ids.iter().zip(windows.chunks_exact_mut(planes)) {
        let tiles = sources.around(id, tile_lines);
        for (plane, lines) in window.iter_mut().enumerate() {
            *lines =
                then([join::<S, PHASE>(tiles, 2 * plane), join::<S, PHASE>(tiles, 2 * plane + 1)]);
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
fn next_of_life<S: Sheet>([even, odd]: Plane) -> Plane {
    let (even, odd) = (load::<S>(even), load::<S>(odd));
    let even = life::row(even.eastward(1), even, even.westward(1));
    let odd = life::row(odd.eastward(1), odd, odd.westward(1));
    let above = [odd[0].retreated(), odd[1].retreated(), odd[2].retreated()];
    let below = [even[0].advanced(), even[1].advanced(), even[2].advanced()];
    bytemuck::cast(life::pair([above, even, odd, below]))
}

#[inline(always)]
fn scatter<S: Sheet, const PHASE: usize>(
    batch: &mut TileBatch,
    windows: &[Plane],
    planes: usize,
    first: impl Fn(Plane) -> Plane,
) {
    batch.finish::<_, BATCH_LEN>(
        PHASE,
        2 * planes,
        windows.chunks_exact(planes),
        #[inline(always)]
        |window, tile| {
            let mut difference = S::zero();
            for (&plane, lines) in window.iter().zip(tile.as_chunks_mut::<2>().0) {
                let [even, odd] = first(plane);
                difference = difference
                    | replace::<S, PHASE>(&mut lines[0], even)
                    | replace::<S, PHASE>(&mut lines[1], odd);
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
