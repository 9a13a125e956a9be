//! Stepping a board of bit planes: on one thread, on several, or with twisted edges.

use super::bit_cells::BitCells;
use super::ghosts::{BorderCell, EdgeRows, clear_border, fill_border, fill_ghosts};
use super::layout::{LayoutRequest, PatchLayout};
use super::slab::Patches;
use super::slab_copy::SlabCopy;
use super::slab_step::{CHUNK_WORDS, SlabStepper};
use super::{BoardArea, DenseBoard, Joins, Stepped, generations_within, schedule, twisted_border};
use crate::Result;
use crate::budget::{Budget, Lease};
use crate::engine::Setup;
use crate::kernel::BitPlan;
use crate::parallel::lock;
use crate::pattern::Bitmap;
use crate::simd::{InstructionSet, Job, Word};
use std::sync::Mutex;

const OPERATIONS_PER_WORK: f64 = 10.0;
pub(super) const WORK_PER_BORDER_CELL: f64 = 1.5;

/// Starting threads takes about 50 µs, so they get longer batches.
const WORK_PER_BATCH: f64 = 500_000.0;
const WORK_PER_THREADED_BATCH: f64 = 20_000_000.0;

/// A batch cannot be cancelled, so a huge board steps fewer generations a pass to keep within this.
const MAX_BATCH_WORK: f64 = 400_000_000.0;

/// A slab whose rows are all still must compare every one of them, so several slabs compare seldom.
const GENERATIONS_PER_COMPARISON: u64 = 8;
const GENERATIONS_PER_THREADED_COMPARISON: u64 = 128;

fn operations_per_word(plan: &BitPlan, simd: InstructionSet) -> u64 {
    if simd.has_ternary() { plan.operations() } else { plan.operations() * 3 / 2 }
}

pub(super) fn work_per_cell(plan: &BitPlan, simd: InstructionSet) -> f64 {
    1.2 * operations_per_word(plan, simd) as f64 / OPERATIONS_PER_WORK / (64 * simd.lanes()) as f64
}

/// Takes the layout from `choose`, so that tests can try them all.
pub(super) fn boxed(
    width: usize,
    height: usize,
    joins: &Joins,
    plan: &BitPlan,
    setup: &Setup,
    choose: &dyn Fn(&LayoutRequest) -> PatchLayout,
) -> Result<Box<dyn DenseBoard>> {
    setup.simd.dispatch(NewBoard { width, height, joins, plan, setup, choose })
}

struct NewBoard<'a> {
    width: usize,
    height: usize,
    joins: &'a Joins,
    plan: &'a BitPlan,
    setup: &'a Setup,
    choose: &'a dyn Fn(&LayoutRequest) -> PatchLayout,
}

impl Job for NewBoard<'_> {
    type Output = Result<Box<dyn DenseBoard>>;

    fn run<W: Word>(self) -> Self::Output {
        let Self { width, height, joins, plan, setup, choose } = self;
        let (border, mut wraps) = match joins {
            Joins::Straight(wraps) => (0, *wraps),
            Joins::Twisted(_) => (1, [false; 2]),
        };
        let layout = choose(&LayoutRequest {
            width: width + 2 * border,
            height: height + 2 * border,
            lanes: W::LANES,
            planes: plan.encoding.planes(),
            chunk_words: CHUNK_WORDS,
            operations_per_word: operations_per_word(plan, setup.simd),
            max_depth: if border == 0 { usize::MAX } else { 1 },
            threads: if border == 0 { setup.threads } else { 1 },
        });
        if layout.transposed {
            wraps.reverse();
        }
        let mut lease = setup.budget.lease();
        let cells = BitCells::<W>::new(Patches::new(layout, plan.encoding, wraps), &mut lease)?;
        let mut border_cells = Vec::new();
        if let Joins::Twisted(topology) = joins {
            let locate =
                |[x, y]: [usize; 2]| cells.locate(if layout.transposed { [y, x] } else { [x, y] });
            lease.reserve(&mut border_cells, 2 * (width + height + 2))?;
            border_cells.extend(
                twisted_border(topology, width, height)
                    .map(|(target, source)| (locate(target), source.map(locate))),
            );
        }
        let shared_slabs = cells.slabs.iter().filter(|_| layout.slabs > 1);
        let edges = shared_slabs.map(|slab| EdgeRows::new(slab, &layout, &mut lease));
        let edges = edges.collect::<Result<_>>()?;
        let steppers = (0..layout.threads).map(|_| SlabStepper::new(plan, &layout)).collect();
        Ok(Box::new(BitBoard {
            cells,
            steppers,
            edges,
            border,
            border_cells,
            copies: Vec::new(),
            _lease: lease,
        }))
    }
}

struct BitBoard<W> {
    cells: BitCells<W>,
    /// One for each thread.
    steppers: Vec<SlabStepper>,
    /// One for each slab, if there are several.
    edges: Vec<EdgeRows<W>>,
    /// A twisted grid is stored with a border of one cell, which is empty between generations.
    border: usize,
    border_cells: Vec<BorderCell>,
    copies: Vec<SlabCopy<W>>,
    _lease: Lease,
}

/// Of the passes that make up `generations`: the generations before this one, and in it.
fn pass_span(pass: u64, generations: u64, layout: &PatchLayout) -> (u64, usize) {
    let done = pass * layout.depth as u64;
    (done, (generations - done).min(layout.depth as u64) as usize)
}

impl<W: Word> BitBoard<W> {
    fn stepped(&self, generations: u64, repeat_after: Option<u64>) -> Stepped {
        Stepped { generations, work: self.work_per_generation() * generations as f64, repeat_after }
    }

    fn step_one_slab(&mut self, generations: u64, first_is_odd: bool, compare: bool) -> Stepped {
        let interval = GENERATIONS_PER_COMPARISON.min(generations.next_multiple_of(2));
        let (patches, slab) = (&self.cells.patches, &mut self.cells.slabs[0]);
        for pass in 0..generations.div_ceil(patches.layout.depth as u64) {
            let (done, depth) = pass_span(pass, generations, &patches.layout);
            if self.border > 0 {
                fill_border(slab, patches, &self.border_cells);
            }
            fill_ghosts(slab, patches, depth);
            self.steppers[0].pass(slab, patches, depth, first_is_odd ^ (done % 2 == 1));
            let done = done + depth as u64;
            let compare = compare && done.is_multiple_of(interval);
            if self.border > 0 && (compare || done == generations) {
                clear_border(slab, patches, &self.border_cells);
            }
            if compare && self.copies[0].equals(slab, patches) {
                return self.stepped(done, Some(done));
            }
        }
        self.stepped(generations, None)
    }

    fn step_slabs(&mut self, generations: u64, first_is_odd: bool, compare: bool) -> Stepped {
        let threads_pay = self.work_per_generation() * generations as f64 > WORK_PER_BATCH;
        let steppers = if threads_pay { &mut self.steppers[..] } else { &mut self.steppers[..1] };
        let (patches, edges) = (&self.cells.patches, &self.edges);
        let interval = GENERATIONS_PER_THREADED_COMPARISON.min(generations.next_multiple_of(2));
        let mut copies = self.copies.iter_mut().filter(|_| compare);
        // With each slab go its copy, and the numbers of generations after which it equalled that.
        let slabs: Vec<_> = (self.cells.slabs.iter_mut().zip(edges))
            .map(|(slab, edge)| {
                edge.take(slab, 0);
                Mutex::new((slab, copies.next(), Vec::new()))
            })
            .collect();
        let (count, passes) = (slabs.len(), generations.div_ceil(patches.layout.depth as u64));
        schedule::run(steppers, count, passes, |stepper, index, pass| {
            let (slab, copy, repeats) = &mut *lock(&slabs[index]);
            let (done, depth) = pass_span(pass, generations, &patches.layout);
            let neighbours = [index + count - 1, index + 1].map(|index| &edges[index % count]);
            EdgeRows::fill_ghosts(neighbours, slab, patches, depth, pass);
            stepper.pass(slab, patches, depth, first_is_odd ^ (done % 2 == 1));
            edges[index].take(slab, pass + 1);
            let done = done + depth as u64;
            let is_due = done.is_multiple_of(interval);
            if is_due && copy.as_mut().is_some_and(|copy| copy.equals(slab, patches)) {
                repeats.push(done);
            }
        });
        let repeats: Vec<_> = slabs.iter().map(|slab| std::mem::take(&mut lock(slab).2)).collect();
        let is_common = |done: &u64| repeats.iter().all(|others| others.contains(done));
        self.stepped(generations, repeats[0].iter().copied().find(is_common))
    }

    /// From the grid's positions to the layout's.
    fn stored(&self, area: BoardArea) -> BoardArea {
        let area = BoardArea { x: area.x + self.border, y: area.y + self.border, ..area };
        if self.cells.patches.layout.transposed { area.transposed() } else { area }
    }
}

impl<W: Word> DenseBoard for BitBoard<W> {
    fn step(&mut self, generations: u64, first_is_odd: bool, compare: bool) -> Stepped {
        match self.cells.slabs.len() {
            1 => self.step_one_slab(generations, first_is_odd, compare),
            _ => self.step_slabs(generations, first_is_odd, compare),
        }
    }

    fn work_per_generation(&self) -> f64 {
        let layout = &self.cells.patches.layout;
        layout.cost * layout.slabs as f64 / OPERATIONS_PER_WORK
            + WORK_PER_BORDER_CELL * self.border_cells.len() as f64
    }

    fn batch_generations(&self) -> u64 {
        let PatchLayout { threads, depth, .. } = self.cells.patches.layout;
        let most =
            generations_within(MAX_BATCH_WORK * threads as f64, self.work_per_generation(), 2);
        let least = GENERATIONS_PER_COMPARISON.max(depth as u64).min(most);
        let work =
            if threads > 1 { WORK_PER_THREADED_BATCH * threads as f64 } else { WORK_PER_BATCH };
        generations_within(work, self.work_per_generation(), least)
    }

    fn save_copy(&mut self, budget: &Budget) -> Result<()> {
        let BitCells { patches, slabs } = &self.cells;
        if self.copies.is_empty() {
            let copies = slabs.iter().map(|slab| SlabCopy::new(slab, patches, budget));
            self.copies = copies.collect::<Result<_>>()?;
        }
        self.copies.iter_mut().zip(slabs).for_each(|(copy, slab)| copy.take(slab));
        Ok(())
    }

    fn drop_copy(&mut self) {
        self.copies.clear();
    }

    fn population(&self) -> u64 {
        self.cells.population()
    }

    fn bounds(&self) -> Option<BoardArea> {
        let area = self.cells.bounds()?;
        let area = if self.cells.patches.layout.transposed { area.transposed() } else { area };
        Some(BoardArea { x: area.x - self.border, y: area.y - self.border, ..area })
    }

    fn read(&self, area: BoardArea, budget: &Budget) -> Result<Bitmap> {
        let (area, patches) = (self.stored(area), &self.cells.patches);
        let mut bitmap =
            Bitmap::new(area.width, area.height, patches.encoding.state_planes(), budget)?;
        self.cells.read(area, &mut bitmap);
        if patches.layout.transposed { bitmap.transposed(budget) } else { Ok(bitmap) }
    }

    fn write(&mut self, area: BoardArea, cells: &Bitmap, budget: &Budget) -> Result<()> {
        let transposed =
            self.cells.patches.layout.transposed.then(|| cells.transposed(budget)).transpose()?;
        self.cells.write(self.stored(area), transposed.as_ref().unwrap_or(cells));
        Ok(())
    }
}
