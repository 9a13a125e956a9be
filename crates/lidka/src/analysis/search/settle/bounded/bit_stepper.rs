//! A step under a rule on bit planes: all the regions together, until a change leaves one of them.
//!
//! Their cells are loaded into windows once, run there for some tens of generations, and written
//! back. That spreads the cost of choosing, loading and storing them.

use super::changes::{Piece, add_changes};
use super::regions::{LAG, MARGIN, WINDOW_PITCH, cover, windows_across};
use super::step::{Step, StepEnd};
use super::strips::SIDE;
use super::window::{RimRows, Window, WindowSize, core_columns};
use crate::ash::cells::Point;
use crate::geometry::SmallRect;
use crate::kernel::{BitPlan, Column, Kernel};
use crate::simd::{Job, Line, MAX_LANES, Word};

/// To find a period, the cells are saved after this many generations of a step, and after each
/// power of two from there on.
const FIRST_SAVE: u64 = 32;

/// A rule's kernel, and working memory.
pub(super) struct BitStepper {
    /// `None` for B3/S23.
    kernel: Option<Kernel<Column>>,
    /// What stepping one row costs, where 12 is about half a nanosecond.
    operations: u64,
    regions: Vec<SmallRect>,
    loaded: Vec<LoadedRegion>,
    windows: Vec<Line>,
    /// One window's rows, in their own order.
    rows: Vec<u64>,
    pieces: Vec<Piece>,
}

impl Job for (&mut BitStepper, Step<'_>) {
    type Output = StepEnd;

    #[inline(always)]
    fn run<W: Word>(self) -> StepEnd {
        let (stepper, step) = self;
        match (step.cells.planes, &step.envelope) {
            (1, None) => W::enabled(
                #[inline(always)]
                || stepper.step::<W>(Step { envelope: None, ..step }, 1),
            ),
            (planes, _) => W::enabled(
                #[inline(always)]
                || stepper.step::<W>(step, planes),
            ),
        }
    }
}

impl BitStepper {
    pub(super) fn new(plan: &BitPlan) -> Self {
        let (regions, loaded, windows, pieces) = Default::default();
        let (kernel, operations) = (plan.kernel(Column), plan.operations());
        Self { kernel, operations, regions, loaded, windows, rows: vec![0; SIDE], pieces }
    }

    #[inline(always)]
    fn step<W: Word>(&mut self, step: Step, planes: usize) -> StepEnd {
        let Step { cells, changes, mut envelope, allowed, max_generations } = step;
        let Self { kernel, operations, regions, loaded, windows, rows, pieces } = self;
        cover(regions, changes, allowed);
        changes.clear();
        let mut memory = Memory::<W>::for_regions(regions, planes, loaded, windows);
        for region in loaded.iter() {
            for index in 0..region.windows {
                let mut window = memory.window(region, index);
                window.load(cells, region.area, region.corner(index));
                if envelope.is_some() {
                    window.begin_envelope();
                }
            }
        }
        let (mut end, stepped_rows) =
            memory.run(loaded, kernel, max_generations, envelope.is_some());
        end.work += stepped_rows * *operations / 24;
        for region in loaded.iter() {
            let (core, top) = (region.area.grown(LAG), LAG as usize);
            let core_rows = top..top + core.height() as usize;
            end.computed = end.computed.union(core);
            for index in 0..region.windows {
                let mut window = memory.window(region, index);
                let corner = [region.corner(index)[0], core.start[1]];
                let columns = core_columns(region.area, corner);
                for plane in 0..planes {
                    window.cell_rows(plane, rows);
                    let (new, count) = (&rows[top..], core_rows.len());
                    let changed = cells.write_rows::<W>(plane, corner, columns, new, count);
                    end.changed = end.changed.union(changed);
                }
                if region.has_changes {
                    window.change_rows(rows);
                    let rows = &rows[top..core_rows.end + MAX_LANES];
                    add_changes::<W>(changes, corner, rows, pieces);
                }
                if let Some(envelope) = &mut envelope {
                    window.envelope_rows(rows);
                    envelope.add_rows(corner, &rows[core_rows.clone()]);
                }
            }
        }
        end
    }
}

struct LoadedRegion {
    area: SmallRect,
    /// Where its windows start in their memory, how many they are, and the vectors in a plane of
    /// each.
    first_vector: usize,
    windows: usize,
    count: usize,
    rim_rows: RimRows,
    /// Once it has none, it is no longer stepped.
    has_changes: bool,
}

impl LoadedRegion {
    #[inline(always)]
    fn corner(&self, window: usize) -> Point {
        let [x, y] = self.area.grown(MARGIN).start;
        [x + window as i64 * WINDOW_PITCH, y]
    }
}

/// The windows of all the regions.
struct Memory<'a, W> {
    vectors: &'a mut [W],
    planes: usize,
}

impl<'a, W: Word> Memory<'a, W> {
    #[inline(always)]
    fn for_regions(
        areas: &[SmallRect],
        planes: usize,
        loaded: &mut Vec<LoadedRegion>,
        lines: &'a mut Vec<Line>,
    ) -> Self {
        loaded.clear();
        let mut first_vector = 0;
        for &area in areas {
            let size @ WindowSize { count, .. } = WindowSize::of::<W>(area, planes);
            let windows = windows_across(area) as usize;
            loaded.push(LoadedRegion {
                area,
                first_vector,
                windows,
                count,
                rim_rows: size.rim_rows(area),
                has_changes: true,
            });
            first_vector += windows * size.vectors::<W>();
        }
        let needed = first_vector.div_ceil(MAX_LANES / W::LANES);
        if lines.len() < needed {
            lines.resize(needed, Line::default());
        }
        Self { vectors: bytemuck::cast_slice_mut(lines), planes }
    }

    /// The memory from a window on, and its size.
    #[inline(always)]
    fn at(&mut self, region: &LoadedRegion, index: usize) -> (&mut [W], WindowSize) {
        let size = WindowSize { count: region.count, planes: self.planes };
        (&mut self.vectors[region.first_vector + index * size.vectors::<W>()..], size)
    }

    #[inline(always)]
    fn window(&mut self, region: &LoadedRegion, index: usize) -> Window<'_, W> {
        let (vectors, size) = self.at(region, index);
        Window::new(vectors, size)
    }

    /// Also gives the number of rows that were stepped.
    #[inline(always)]
    fn run(
        &mut self,
        regions: &mut [LoadedRegion],
        kernel: &mut Option<Kernel<Column>>,
        max_generations: u64,
        has_envelope: bool,
    ) -> (StepEnd, u64) {
        let (mut generations, mut stepped_vectors, mut period) = (0, 0, None);
        loop {
            let (mut outside, mut has_changes) = (W::zero(), false);
            for region in regions.iter_mut() {
                if region.has_changes {
                    let [any, left] = self.step_region(region, kernel, has_envelope);
                    stepped_vectors += region.windows * region.count;
                    outside = outside | left;
                    region.has_changes = !any.is_zero();
                    has_changes |= region.has_changes;
                }
            }
            generations += LAG as u64;
            if !outside.is_zero() || !has_changes || generations >= max_generations {
                break;
            } else if generations >= FIRST_SAVE && !has_envelope {
                if generations > FIRST_SAVE && self.are_as_saved(regions) {
                    period = Some(generations - (1 << (generations - 1).ilog2()));
                    break;
                } else if generations.is_power_of_two() {
                    self.save(regions);
                }
            }
        }
        let stepped_rows = (stepped_vectors * W::LANES) as u64 * LAG as u64;
        (StepEnd { period, ..StepEnd::after(generations) }, stepped_rows)
    }

    /// As [`Window::step`].
    #[inline(always)]
    fn step_region(
        &mut self,
        region: &LoadedRegion,
        kernel: &mut Option<Kernel<Column>>,
        has_envelope: bool,
    ) -> [W; 2] {
        let mut all = [W::zero(); 2];
        for index in 0..region.windows {
            let mut window = self.window(region, index);
            let changes = window.step(kernel, &region.rim_rows);
            all = [all[0] | changes[0], all[1] | changes[1]];
            if has_envelope {
                window.add_to_envelope();
            }
            if index > 0 {
                let (both, size) = self.at(region, index - 1);
                let (west, east) = both.split_at_mut(size.vectors::<W>());
                Window::new(west, size).share_with(&mut Window::new(east, size));
            }
        }
        all
    }

    #[inline(always)]
    fn save(&mut self, regions: &[LoadedRegion]) {
        for region in regions {
            for index in 0..region.windows {
                self.window(region, index).save();
            }
        }
    }

    #[inline(always)]
    fn are_as_saved(&mut self, regions: &[LoadedRegion]) -> bool {
        for region in regions {
            for index in 0..region.windows * usize::from(region.has_changes) {
                if !self.window(region, index).is_as_saved() {
                    return false;
                }
            }
        }
        true
    }
}
