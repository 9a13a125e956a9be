//! Tiles of bit planes, for every 3×3 rule.
//!
//! A tile is 24×24 cells. With a border of 8 from three neighbours it makes a window of 32×32,
//! whose middle is right after 4 generations that never leave the registers.
//!
//! A plane is two [`Sheet`]s, of the even and the odd rows. Row `r` is row `r / 4` of group `r % 4`,
//! so a row's vertical neighbours are at the same place in other groups, and only one group in four
//! needs a shuffle to meet them. The last lane of a group, and the last byte of a row, are zero.

use super::kind::{Batch, MAX_BATCH, Stepper};
use super::mesh::Change;
use crate::kernel::{Ageing, BitPlan, Circuit, CircuitJob, MAX_PLANES, Row};
use crate::pattern::Block;
use crate::simd::{Level, Line, Logic, Sheet, Strip, Word};

pub(super) const SIDE: usize = 24;
pub(super) const STAGGER: usize = 4;

/// The first byte of both rows of a lane.
const FIRST_BYTES: u64 = 0x0000_00ff_0000_00ff;
const LANE_CELLS: u64 = 0x00ff_ffff_00ff_ffff;
const SHEET_CELLS: [u64; 8] =
    [LANE_CELLS, LANE_CELLS, LANE_CELLS, 0, LANE_CELLS, LANE_CELLS, LANE_CELLS, 0];

/// One plane of the windows of `N` tiles: their even rows and their odd rows.
type Windows<S, const N: usize> = [Strip<S, N>; 2];

pub(super) fn stepper(plan: &BitPlan, level: Level) -> Box<dyn Stepper> {
    struct Build(Ageing);

    impl Build {
        fn boxed<W: Word, C: Circuit, const N: usize>(self, circuits: [C; 2]) -> Box<dyn Stepper> {
            let (ageing, scratch) = (self.0, C::scratch());
            if ageing.planes() == 0 {
                Box::new(BitStepper::<W, C, N, false> { circuits, ageing, scratch })
            } else {
                Box::new(BitStepper::<W, C, N, true> { circuits, ageing, scratch })
            }
        }
    }

    impl CircuitJob for Build {
        type Output = Box<dyn Stepper>;

        fn run<W: Word, C: Circuit>(self, circuits: [C; 2]) -> Self::Output {
            // A window is only two of the widest words: too few to hide their latency.
            if const { W::LANES == 8 } {
                self.boxed::<W, C, 2>(circuits)
            } else {
                self.boxed::<W, C, 1>(circuits)
            }
        }
    }
    plan.dispatch(level, Build(plan.ageing))
}

/// Steps `N` tiles at a time.
struct BitStepper<W: Word, C: Circuit, const N: usize, const AGES: bool> {
    circuits: [C; 2],
    ageing: Ageing,
    scratch: C::Scratch<Strip<W::Sheet, N>>,
}

impl<W: Word, C: Circuit, const N: usize, const AGES: bool> Stepper for BitStepper<W, C, N, AGES> {
    fn step(&mut self, batch: Batch, changes: &mut [Change; MAX_BATCH]) {
        W::enabled(
            #[inline(always)]
            || self.step_batch(batch, changes),
        );
    }

    fn work_per_visit(&self) -> u64 {
        let per_word = self.circuits[0].operations() + 3 + 8 * self.ageing.planes() as u64;
        let words = if W::Sheet::HAS_TERNARY { 16 } else { 24 } / W::LANES as u64;
        3 + per_word * words * STAGGER as u64 / 14
    }
}

impl<W: Word, C: Circuit, const N: usize, const AGES: bool> BitStepper<W, C, N, AGES> {
    #[inline(always)]
    fn step_batch(&mut self, mut batch: Batch, changes: &mut [Change; MAX_BATCH]) {
        let age_planes = if AGES { self.ageing.planes() } else { 0 };
        let tile_lines = 2 + 2 * age_planes;
        let mut ages = [Strip::<Strip<W::Sheet, N>, 2>::zero(); MAX_PLANES - 1];
        let ages = &mut ages[..age_planes];
        let (all_ids, phase) = (batch.ids, batch.phase);
        for (ids, changes) in all_ids.chunks(N).zip(changes.as_chunks_mut::<N>().0) {
            // A short last strip repeats its last tile, and nobody reads the second change.
            let mut sources = [[&[][..]; 4]; N];
            for (index, sources) in sources.iter_mut().enumerate() {
                *sources = batch.sources(ids[index.min(ids.len() - 1)], tile_lines);
            }
            let mut live = gather::<W::Sheet, N>(&sources, 0, phase);
            for (plane, age) in ages.iter_mut().enumerate() {
                *age = Strip(gather(&sources, 1 + plane, phase));
            }
            for generation in 0..batch.generations {
                let circuit =
                    &self.circuits[(generation ^ usize::from(batch.from_odd_generation)) & 1];
                let wanted = next_generation(circuit, &mut self.scratch, live);
                live = if AGES {
                    self.ageing.step(Strip(live), Strip(wanted), ages).0
                } else {
                    wanted
                };
            }
            for index in 0..N {
                let target = batch.target(ids[index.min(ids.len() - 1)], tile_lines);
                let (live_lines, age_lines) = target.split_at_mut(2);
                let mut difference = scatter(&live, index, live_lines, phase);
                for (age, lines) in ages.iter().zip(age_lines.chunks_exact_mut(2)) {
                    difference = difference | scatter(&age.0, index, lines, phase);
                }
                changes[index] = difference.nonzero_bytes();
            }
        }
    }
}

/// Builds one plane of each window. Rows wrap around, so those of the northern neighbour can go at
/// the end as well as those of the southern one.
#[inline(always)]
fn gather<S: Sheet, const N: usize>(
    sources: &[[&[Line]; 4]; N],
    plane: usize,
    phase: usize,
) -> Windows<S, N> {
    let mut windows = [Strip::<S, N>::zero(); 2];
    macro_rules! join {
        ($lane:literal, |$own:ident, $beside:ident| $joined:expr) => {
            for (index, [own, beside, vertical, diagonal]) in sources.iter().enumerate() {
                for (half, windows) in windows.iter_mut().enumerate() {
                    let line = 2 * plane + half;
                    let $own = load::<S>(own[line]).with_last_lane::<$lane>(load(vertical[line]));
                    let $beside =
                        load::<S>(beside[line]).with_last_lane::<$lane>(load(diagonal[line]));
                    windows.0[index] = $joined;
                }
            }
        };
    }
    if phase == 0 {
        join!(0, |own, east| own | (east.eastward(24) & S::splat(FIRST_BYTES << 24)));
    } else {
        join!(2, |own, west| own.eastward(8) | (west.westward(16) & S::splat(FIRST_BYTES)));
    }
    windows
}

#[inline(always)]
fn load<S: Sheet>(line: Line) -> S {
    bytemuck::cast(line)
}

/// Whatever spills between rows, or wraps around, spoils only the window's outermost cells.
#[inline(always)]
fn next_generation<S: Sheet, C: Circuit, const N: usize>(
    circuit: &C,
    scratch: &mut C::Scratch<Strip<S, N>>,
    [even, odd]: Windows<S, N>,
) -> Windows<S, N> {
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

/// Stores the middle of one plane of window `index`, and gives its difference from what was there.
#[inline(always)]
fn scatter<S: Sheet, const N: usize>(
    windows: &Windows<S, N>,
    index: usize,
    lines: &mut [Line],
    phase: usize,
) -> S {
    let [even, odd] = [windows[0].0[index], windows[1].0[index]];
    let halves = if phase == 0 {
        [even.rotated_up(), odd.rotated_up()]
    } else {
        [even.rotated_down(), odd.rotated_down()]
    };
    let mut difference = S::zero();
    for half in 0..2 {
        let cells = halves[half].westward(STAGGER as u32) & bytemuck::cast(SHEET_CELLS);
        difference = difference | (cells ^ load(lines[half]));
        lines[half] = bytemuck::cast(cells);
    }
    difference
}

/// The line and lane that hold rows `group` and `group + 4` of the blocks of `row`.
#[inline(always)]
fn lane_of(group: usize, row: usize) -> (usize, usize) {
    (group & 1, (group >> 1) * 4 + (row & 3))
}

#[inline(always)]
fn read_plane(plane: &[Line; 2], column: usize, row: usize) -> u64 {
    (0..4).fold(0, |block, group| {
        let (line, lane) = lane_of(group, row);
        block | (plane[line].0[lane] >> (8 * column) & FIRST_BYTES) << (8 * group)
    })
}

#[inline(always)]
fn edit_plane(
    plane: &mut [Line; 2],
    (column, row): (usize, usize),
    block: u64,
    edit: impl Fn(u64, u64) -> u64,
) {
    for group in 0..4 {
        let (line, lane) = lane_of(group, row);
        let lane = &mut plane[line].0[lane];
        *lane = edit(*lane, (block >> (8 * group) & FIRST_BYTES) << (8 * column));
    }
}

#[inline]
pub(super) fn occupied(tile: &[Line], column: usize, row: usize) -> u64 {
    tile.as_chunks().0.iter().fold(0, |any, plane| any | read_plane(plane, column, row))
}

#[inline]
pub(super) fn read(tile: &[Line], ageing: Ageing, column: usize, row: usize) -> Block {
    if let [live] = tile.as_chunks().0 {
        return [read_plane(live, column, row), 0, 0, 0, 0, 0, 0, 0];
    }
    let mut planes = [0; MAX_PLANES];
    for (block, plane) in planes.iter_mut().zip(tile.as_chunks().0) {
        *block = read_plane(plane, column, row);
    }
    ageing.join(&planes[..tile.len() / 2])
}

#[inline]
pub(super) fn add(tile: &mut [Line], ageing: Ageing, column: usize, row: usize, states: &[u64]) {
    let or = |lane, cells| lane | cells;
    match tile.as_chunks_mut().0 {
        [live] => edit_plane(live, (column, row), states[0], or),
        planes => {
            for (plane, block) in planes.iter_mut().zip(ageing.split(states)) {
                edit_plane(plane, (column, row), block, or);
            }
        }
    }
}

#[inline]
pub(super) fn erase(tile: &mut [Line], column: usize, row: usize, cells: u64) {
    for plane in tile.as_chunks_mut().0 {
        edit_plane(plane, (column, row), cells, |lane, cells| lane & !cells);
    }
}

#[inline(always)]
pub(super) fn population(tiles: &[Line], tile_lines: usize) -> u64 {
    let lanes: &[u64] = bytemuck::cast_slice(tiles);
    let mut count = 0;
    if tile_lines == 2 {
        for lane in lanes {
            count += u64::from(lane.count_ones());
        }
        return count;
    }
    for tile in lanes.as_chunks::<16>().0.chunks_exact(tile_lines / 2) {
        for lane in 0..16 {
            count += u64::from(tile.iter().fold(0, |any, plane| any | plane[lane]).count_ones());
        }
    }
    count
}
