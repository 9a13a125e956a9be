//! Stepping a board of bit planes: on one thread, on several, or with twisted edges.

use super::bit_cells::BitCells;
use super::ghosts::{Links, Stitch, fill_ghosts, stitch, unstitch};
use super::layout::{Demand, Layout};
use super::slab::{CHUNK_WORDS, Scratch, Seams, Slab};
use super::snapshot::Snapshot;
use super::{Area, Board, Joins, Stepped, generations_within, seam};
use crate::budget::{Budget, Lease};
use crate::engine::Setup;
use crate::kernel::{Ageing, BitPlan, Circuit, CircuitJob};
use crate::pattern::Bitmap;
use crate::simd::{InstructionSet, Word};
use crate::{Result, parallel};

const OPERATIONS_PER_WORK: f64 = 10.0;
pub(super) const WORK_PER_SEAM_CELL: f64 = 1.5;

/// Starting threads takes about 50 µs, so they get longer batches.
const WORK_PER_BATCH: f64 = 500_000.0;
const WORK_PER_SHARED_BATCH: f64 = 20_000_000.0;

/// Nothing stops a batch, so a huge board gives up its deep passes to keep within this.
const MAX_BATCH_WORK: f64 = 400_000_000.0;

/// A thread whose rows are all still has to compare every one of them, so threads compare seldom.
const GENERATIONS_PER_COMPARISON: u64 = 8;
const GENERATIONS_PER_SHARED_COMPARISON: u64 = 128;

fn operations_per_word<W: Word>(circuit: &impl Circuit, ageing: Ageing) -> u64 {
    let operations = circuit.operations() + 8 * ageing.planes() as u64;
    if W::HAS_TERNARY { operations } else { operations * 3 / 2 }
}

pub(super) fn work_per_cell(plan: &BitPlan, simd: InstructionSet) -> f64 {
    struct Estimate(Ageing);

    impl CircuitJob for Estimate {
        type Output = f64;

        fn run<W: Word, C: Circuit>(self, [circuit, _]: [C; 2]) -> f64 {
            1.2 * operations_per_word::<W>(&circuit, self.0) as f64
                / OPERATIONS_PER_WORK
                / (64 * W::LANES) as f64
        }
    }
    plan.dispatch_with_jumps(simd, Estimate(plan.ageing))
}

/// Takes the layout from `choose`, so that tests can try them all.
pub(super) fn boxed(
    width: usize,
    height: usize,
    joins: &Joins,
    plan: &BitPlan,
    setup: &Setup,
    choose: &dyn Fn(&Demand) -> Layout,
) -> Result<Box<dyn Board>> {
    plan.dispatch_with_jumps(
        setup.simd,
        Build { width, height, joins, ageing: plan.ageing, setup, choose },
    )
}

struct Build<'a> {
    width: usize,
    height: usize,
    joins: &'a Joins,
    ageing: Ageing,
    setup: &'a Setup,
    choose: &'a dyn Fn(&Demand) -> Layout,
}

impl CircuitJob for Build<'_> {
    type Output = Result<Box<dyn Board>>;

    fn run<W: Word, C: Circuit>(self, circuits: [C; 2]) -> Self::Output {
        let Self { width, height, joins, ageing, setup, choose } = self;
        let (border, mut wraps) = match joins {
            Joins::Straight(wraps) => (0, *wraps),
            Joins::Twisted(_) => (1, [false; 2]),
        };
        let layout = choose(&Demand {
            width: width + 2 * border,
            height: height + 2 * border,
            lanes: W::LANES,
            planes: 1 + ageing.planes(),
            chunk_words: CHUNK_WORDS,
            operations_per_word: operations_per_word::<W>(&circuits[0], ageing),
            max_depth: if border == 0 { usize::MAX } else { 1 },
            threads: if border == 0 { setup.threads } else { 1 },
        });
        if layout.transposed {
            wraps.reverse();
        }
        let mut lease = setup.budget.lease();
        let cells = BitCells::<W>::new(Seams::new(layout, ageing, wraps), &mut lease)?;
        let mut stitches = Vec::new();
        if let Joins::Twisted(topology) = joins {
            let locate =
                |[x, y]: [usize; 2]| cells.locate(if layout.transposed { [y, x] } else { [x, y] });
            lease.reserve(&mut stitches, 2 * (width + height + 2))?;
            stitches.extend(
                seam(topology, width, height)
                    .map(|(target, source)| (locate(target), source.map(locate))),
            );
        }
        let circuits =
            if layout.transposed { circuits } else { circuits.each_ref().map(C::transposed) };
        let steppers = (0..layout.slabs)
            .map(|_| Box::new(Stepper::<W, C>(circuits.clone(), Scratch::new())) as _)
            .collect();
        Ok(Box::new(BitBoard {
            cells,
            steppers,
            border,
            stitches,
            snapshots: Vec::new(),
            _lease: lease,
        }))
    }
}

/// The one part of a board that depends on the circuit.
trait Pass<W>: Send {
    fn pass(&mut self, slab: &mut Slab<W>, seams: &Seams<W>, depth: usize, first_is_odd: bool);
}

struct Stepper<W: Word, C: Circuit>([C; 2], Scratch<W, C>);

impl<W: Word, C: Circuit> Pass<W> for Stepper<W, C> {
    fn pass(&mut self, slab: &mut Slab<W>, seams: &Seams<W>, depth: usize, first_is_odd: bool) {
        let circuits = [&self.0[usize::from(first_is_odd)], &self.0[usize::from(!first_is_odd)]];
        W::enabled(
            #[inline(always)]
            || slab.pass(seams, depth, circuits, &mut self.1),
        );
    }
}

struct BitBoard<W> {
    cells: BitCells<W>,
    steppers: Vec<Box<dyn Pass<W>>>,
    /// A twisted grid is stored with a border of one cell, which is empty between generations.
    border: usize,
    stitches: Vec<Stitch>,
    snapshots: Vec<Snapshot<W>>,
    _lease: Lease,
}

/// The lengths of the passes that make up `generations`, each with the generations before it.
fn passes(generations: u64, depth: usize) -> impl Iterator<Item = (u64, usize)> {
    (0..generations)
        .step_by(depth)
        .map(move |done| (done, (generations - done).min(depth as u64) as usize))
}

impl<W: Word> BitBoard<W> {
    fn stepped(&self, generations: u64, repeat_after: Option<u64>) -> Stepped {
        Stepped { generations, work: self.work_per_generation() * generations as f64, repeat_after }
    }

    fn step_alone(&mut self, generations: u64, first_is_odd: bool, compare: bool) -> Stepped {
        let interval = GENERATIONS_PER_COMPARISON.min(generations.next_multiple_of(2));
        let BitCells { seams, slabs } = &mut self.cells;
        for (done, depth) in passes(generations, seams.layout.depth) {
            if self.border > 0 {
                stitch(&mut slabs[0], seams, &self.stitches);
            }
            for index in 0..slabs.len() {
                fill_ghosts(slabs, index, seams, depth);
            }
            for (slab, stepper) in slabs.iter_mut().zip(&mut self.steppers) {
                stepper.pass(slab, seams, depth, first_is_odd ^ (done % 2 == 1));
            }
            let done = done + depth as u64;
            let compare = compare && done.is_multiple_of(interval);
            if self.border > 0 && (compare || done == generations) {
                unstitch(&mut slabs[0], seams, &self.stitches);
            }
            if compare
                && self
                    .snapshots
                    .iter_mut()
                    .zip(&*slabs)
                    .all(|(snapshot, slab)| snapshot.equals(slab, seams))
            {
                return self.stepped(done, Some(done));
            }
        }
        self.stepped(generations, None)
    }

    /// `None` if the threads could not be started.
    fn step_shared(
        &mut self,
        generations: u64,
        first_is_odd: bool,
        compare: bool,
    ) -> Option<Stepped> {
        let BitCells { seams, slabs } = &mut self.cells;
        let seams = &*seams;
        let mut snapshots = self.snapshots.iter_mut().filter(|_| compare);
        let links = Links::ring(slabs.len());
        let interval = GENERATIONS_PER_SHARED_COMPARISON.min(generations.next_multiple_of(2));
        let workers: Vec<_> = slabs
            .iter_mut()
            .zip(&mut self.steppers)
            .zip(links)
            .map(|worker| (worker, snapshots.next()))
            .collect();
        let repeats =
            parallel::together(workers, |(((slab, stepper), mut links), mut snapshot)| {
                let mut repeats = Vec::new();
                for (done, depth) in passes(generations, seams.layout.depth) {
                    links.swap_ghosts(slab, seams, depth);
                    stepper.pass(slab, seams, depth, first_is_odd ^ (done % 2 == 1));
                    let done = done + depth as u64;
                    let due = done.is_multiple_of(interval);
                    if due && snapshot.as_mut().is_some_and(|snapshot| snapshot.equals(slab, seams))
                    {
                        repeats.push(done);
                    }
                }
                repeats
            })?;
        let repeat_after = repeats[0]
            .iter()
            .copied()
            .find(|done| repeats.iter().all(|others| others.contains(done)));
        Some(self.stepped(generations, repeat_after))
    }

    /// From the grid's positions to the layout's.
    fn stored(&self, area: Area) -> Area {
        let area = Area { x: area.x + self.border, y: area.y + self.border, ..area };
        if self.cells.seams.layout.transposed { area.transposed() } else { area }
    }
}

impl<W: Word> Board for BitBoard<W> {
    fn step(&mut self, generations: u64, first_is_odd: bool, compare: bool) -> Stepped {
        let pays = self.cells.slabs.len() > 1
            && self.work_per_generation() * generations as f64 > WORK_PER_BATCH;
        let shared = pays.then(|| self.step_shared(generations, first_is_odd, compare)).flatten();
        shared.unwrap_or_else(|| self.step_alone(generations, first_is_odd, compare))
    }

    fn work_per_generation(&self) -> f64 {
        let layout = &self.cells.seams.layout;
        layout.cost * layout.slabs as f64 / OPERATIONS_PER_WORK
            + WORK_PER_SEAM_CELL * self.stitches.len() as f64
    }

    fn batch_generations(&self) -> u64 {
        let Layout { slabs, depth, .. } = self.cells.seams.layout;
        let most = generations_within(MAX_BATCH_WORK * slabs as f64, self.work_per_generation(), 2);
        let least = GENERATIONS_PER_COMPARISON.max(depth as u64).min(most);
        let work = if slabs > 1 { WORK_PER_SHARED_BATCH * slabs as f64 } else { WORK_PER_BATCH };
        generations_within(work, self.work_per_generation(), least)
    }

    fn remember(&mut self, budget: &Budget) -> Result<()> {
        let BitCells { seams, slabs } = &self.cells;
        if self.snapshots.is_empty() {
            self.snapshots = slabs
                .iter()
                .map(|slab| Snapshot::new(slab, seams, budget))
                .collect::<Result<_>>()?;
        }
        self.snapshots.iter_mut().zip(slabs).for_each(|(snapshot, slab)| snapshot.take(slab));
        Ok(())
    }

    fn forget(&mut self) {
        self.snapshots.clear();
    }

    fn population(&self) -> u64 {
        self.cells.population()
    }

    fn bounds(&self) -> Option<Area> {
        let area = self.cells.bounds()?;
        let area = if self.cells.seams.layout.transposed { area.transposed() } else { area };
        Some(Area { x: area.x - self.border, y: area.y - self.border, ..area })
    }

    fn read(&self, area: Area, budget: &Budget) -> Result<Bitmap> {
        let (area, seams) = (self.stored(area), &self.cells.seams);
        let mut bitmap = Bitmap::new(area.width, area.height, seams.ageing.state_planes(), budget)?;
        self.cells.read(area, &mut bitmap);
        if seams.layout.transposed { bitmap.transposed(budget) } else { Ok(bitmap) }
    }

    fn write(&mut self, area: Area, cells: &Bitmap, budget: &Budget) -> Result<()> {
        let transposed =
            self.cells.seams.layout.transposed.then(|| cells.transposed(budget)).transpose()?;
        self.cells.write(self.stored(area), transposed.as_ref().unwrap_or(cells));
        Ok(())
    }
}
