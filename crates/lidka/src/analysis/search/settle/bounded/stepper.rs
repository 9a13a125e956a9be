//! One step of all the windows together.
//!
//! What comes in from a window's edges spoils only its margin. So the rows of all windows are put
//! one after another, and stepped as one column.

use super::changes::{Piece, Survey, add_changes, first_lanes};
use super::column::ColumnMemory;
use super::strips::{Strips, joined};
use super::windows::{Change, STEP, Windows, height};
use crate::ash::cells::Point;
use crate::geometry::SmallRect;
use crate::pattern::block::low_bits;
use crate::simd::{Job, MAX_LANES, Word};

const MARGIN: usize = STEP as usize;

/// Working memory.
#[derive(Default)]
pub(super) struct StepMemory {
    windows: Windows,
    differences: Vec<u64>,
    pieces: Vec<Piece>,
}

/// Steps `cells` from an even generation, and replaces the `changes` of the last step with those of
/// this one. Each computed cell that is ever live is added to `envelope`.
pub(super) struct Step<'a> {
    pub(super) memory: &'a mut StepMemory,
    pub(super) column: &'a mut ColumnMemory,
    pub(super) cells: &'a mut Strips,
    pub(super) changes: &'a mut Vec<Change>,
    pub(super) envelope: Option<&'a mut Strips>,
}

impl Job for Step<'_> {
    /// The number of rows that were stepped.
    type Output = usize;

    #[inline(always)]
    fn run<W: Word>(self) -> usize {
        match (self.cells.planes, &self.envelope) {
            (1, None) => W::enabled(
                #[inline(always)]
                || Self { envelope: None, ..self }.on_planes::<W>(1),
            ),
            (planes, _) => W::enabled(
                #[inline(always)]
                || self.on_planes::<W>(planes),
            ),
        }
    }
}

impl Step<'_> {
    #[inline(always)]
    fn on_planes<W: Word>(self, planes: usize) -> usize {
        let Self {
            memory: StepMemory { windows, differences, pieces },
            cells,
            changes,
            envelope,
            ..
        } = self;
        windows.cover(changes);
        changes.clear();
        let total: usize = windows.cores.iter().map(|&core| window_rows(core)).sum();
        if total == 0 {
            return 0;
        } else if differences.len() < total + MAX_LANES {
            differences.resize(2 * total + MAX_LANES, 0);
        }
        let mut column = self.column.column::<W>(total, planes);
        for plane in 0..planes {
            let mut first = 0;
            for &core in &windows.cores {
                let rows = &mut column.rows(plane)[first..];
                cells.read_rows::<W>(plane, core.grown(STEP).start, window_rows(core), rows);
                first += window_rows(core);
            }
        }
        column.load();
        for generation in 0..MARGIN {
            if envelope.is_some() {
                column.add_to_envelope(generation);
            }
            column.step(generation);
        }
        column.store();
        let mut first = MARGIN;
        for &core in &windows.cores {
            let mut survey = Survey::<W>::new();
            for plane in 0..planes {
                survey = scatter(cells, plane, core, &column.rows(plane)[first..], differences);
            }
            let rows = &differences[..height(core) as usize + MAX_LANES];
            add_changes(changes, corner(core), rows, survey, pieces);
            first += window_rows(core);
        }
        if let Some(envelope) = envelope {
            add_cores(envelope, &windows.cores, column.envelope_rows());
        }
        total
    }
}

#[inline(always)]
fn window_rows(core: SmallRect) -> usize {
    height(core) as usize + 2 * MARGIN
}

/// The window's first column, in the core's first row.
#[inline(always)]
fn corner(core: SmallRect) -> Point {
    [core.start[0] - STEP, core.start[1]]
}

#[inline(always)]
fn core_columns(core: SmallRect) -> u64 {
    low_bits((core.end[0] - core.start[0]) as usize) << MARGIN
}

/// Writes a core's `new` rows, and notes in `differences` the cells that any plane has changed. So
/// where cores overlap, only the first has differences.
#[inline(always)]
fn scatter<W: Word>(
    cells: &mut Strips,
    plane: usize,
    core: SmallRect,
    new: &[u64],
    differences: &mut [u64],
) -> Survey<W> {
    let (rows, columns) = (height(core) as usize, W::splat(core_columns(core)));
    let count = rows.next_multiple_of(W::LANES);
    let ([west, east], skipped) = cells.pair_at(plane, corner(core), count);
    let strips = west.chunks_exact_mut(W::LANES).zip(east.chunks_exact_mut(W::LANES));
    let window =
        new[..count].chunks_exact(W::LANES).zip(differences[..count].chunks_exact_mut(W::LANES));
    let mut survey = Survey::new();
    for (index, ((west, east), (new, differences))) in strips.zip(window).enumerate() {
        let old = [W::load(west), W::load(east)];
        let inside = columns & first_lanes(rows - index * W::LANES);
        let changed = (joined(old[0], old[1], skipped) ^ W::load(new)) & inside;
        (old[0] ^ changed.shl(skipped)).store(west);
        (old[1] ^ changed.shr(1).shr(63 - skipped)).store(east);
        let changed = if plane == 0 { changed } else { changed | W::load(differences) };
        changed.store(differences);
        survey.add(index * W::LANES, changed);
    }
    survey
}

#[inline(always)]
fn add_cores(envelope: &mut Strips, cores: &[SmallRect], mut rows: &[u64]) {
    for &core in cores {
        envelope.add_rows(
            0,
            corner(core),
            &rows[MARGIN..][..height(core) as usize],
            core_columns(core),
        );
        rows = &rows[window_rows(core)..];
    }
}
