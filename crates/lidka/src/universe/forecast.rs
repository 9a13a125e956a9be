//! A pattern that is known to be separate still lifes, oscillators and spaceships. Until two of
//! them touch, the cells of any generation follow from the objects' periods, with no stepping.

use crate::ash::Ash;
use crate::ash::cells::{Motion, Point, cells_of};
use crate::ash::grid::{Grid, MAX_SIDE_BITS};
use crate::ash::object::ObjectCache;
use crate::budget::{Budget, Lease};
use crate::engine::Engine;
use crate::pattern::{BlockBuilder, Operation, Raster};
use crate::{Control, Error, Int, Pattern, Rect, Result, Topology};
use hashbrown::HashMap;

/// What copying and listing the engine's cells costs, before any object is looked for.
const LISTING_WORK: u64 = 10_000;
const LISTING_WORK_PER_CELL: u64 = 100;

/// What building the cells of one generation costs, with loading them into an engine.
const BUILDING_WORK: u64 = 30_000;
const BUILDING_WORK_PER_CELL: u64 = 100;

/// The lists that a proof holds at one time. Beyond that it takes less than a byte for each unit of
/// its work, and no more than the phases of the largest object.
const PROOF_BYTES_PER_CELL: u64 = 256;
const MOST_BYTES_FOR_PHASES: u64 = 1 << 28;

/// The longest periods that are tried, in turn. A try costs in proportion to its period.
const MAX_PERIODS: [u64; 7] = [16, 64, 256, 1 << 10, 1 << 12, 1 << 14, 1 << 16];

/// How much more work the next of those periods takes.
const NEXT_PERIOD_FACTOR: u64 = 4;

/// Objects that have moved by more bits than this are built apart from the others.
const MAX_NEAR_BITS: u64 = 56;

pub(super) struct Forecast {
    ash: Ash,
    grid: Grid,
    /// The position of the objects' (0, 0).
    origin: [Int; 2],
    /// The generation of the objects' first phases.
    start: Int,
    /// The last generation that is known, unless all are.
    pub(super) end: Option<Int>,
    /// What going to another generation costs.
    pub(super) work_per_skip: u64,
    generation: Int,
    pattern: Pattern,
    budget: Budget,
    _lease: Lease,
}

impl Forecast {
    /// The least work that a proof for this many cells takes.
    pub(super) fn least_work(population: u64) -> u64 {
        population.saturating_mul(4 * LISTING_WORK_PER_CELL).saturating_add(LISTING_WORK)
    }

    /// Tries to split the engine's cells into objects. Empty space must stay empty. After a failure,
    /// longer periods are tried as long as that leaves `spare_work` of the allowance.
    pub(super) fn prove(
        engine: &dyn Engine,
        topology: &Topology,
        grid: Grid,
        cache: &mut ObjectCache,
        budget: &Budget,
        spare_work: u64,
        control: &mut Control,
    ) -> Result<Option<Self>> {
        let (generation, population) = (engine.generation(), engine.population().saturating_u64());
        let area = engine.bounds().map(|bounds| topology.fit(&bounds));
        let fits = |area: &Rect| area.width().max(area.height()).bits() <= MAX_SIDE_BITS;
        let Some(area) = area.filter(fits) else { return Ok(None) };
        let mut lease = budget.lease();
        let bytes = population.saturating_mul(PROOF_BYTES_PER_CELL);
        let bytes = bytes.saturating_add(control.work_left().min(MOST_BYTES_FOR_PHASES));
        lease.grow(usize::try_from(bytes).unwrap_or(usize::MAX))?;

        let (pattern, origin) = (engine.copy(None)?, [area.x().clone(), area.y().clone()]);
        let (mut cells, mut start) = (cells_of(&pattern, &origin)?, generation.clone());
        if cache.stepper.background_period() == 2 && start.is_odd() {
            (cells, start) = (grid.step(&cache.stepper, &cells, true), start + 1);
        }
        cache.stepper.report(LISTING_WORK + population * LISTING_WORK_PER_CELL, control)?;
        let mut ash = None;
        for max_period in MAX_PERIODS {
            let work_before = control.work_done();
            ash = Ash::partition(cache, &grid, &cells, 0, max_period, control)?;
            let work = control.work_done() - work_before;
            if ash.is_some() || NEXT_PERIOD_FACTOR * work + spare_work > control.work_left() {
                break;
            }
        }
        let Some(ash) = ash else { return Ok(None) };
        let end = ash.first_contact(&grid, &cache.stepper, control)?.map(|time| &start + time);
        cache.clear();
        lease.shrink(lease.bytes().saturating_sub(ash.size_bytes()));
        Ok(Some(Self {
            ash,
            grid,
            origin,
            start,
            end,
            work_per_skip: BUILDING_WORK + population * BUILDING_WORK_PER_CELL,
            generation,
            pattern,
            budget: budget.clone(),
            _lease: lease,
        }))
    }

    /// The phase that an object is in after `time`, and how far whole periods have moved it: a part
    /// that fits in 64 bits, and one that may not.
    fn progress(&self, motion: Motion, time: &Int) -> Result<(i64, Point, [Int; 2])> {
        let (periods, phase) = time.div_mod_floor(&motion.period.into());
        let in_lap = periods.div_mod_floor(&self.grid.periods_in_lap(motion).into()).1;
        let in_lap = i128::try_from(&in_lap)?;
        let wrapped = self.grid.wrapped(motion.shift.map(|cells| in_lap * i128::from(cells)));
        let (mut near, mut far) = ([0; 2], [Int::ZERO; 2]);
        for axis in 0..2 {
            let distance = match self.grid.wraps(axis) {
                true => wrapped[axis].into(),
                false => &periods * motion.shift[axis],
            };
            match distance.bits() <= MAX_NEAR_BITS {
                true => near[axis] = i64::try_from(&distance)?,
                false => far[axis] = distance,
            }
        }
        Ok((i64::try_from(&phase)?, near, far))
    }

    fn cells_after(&self, time: &Int) -> Result<Pattern> {
        // The progress of each kind of motion, and a builder for each far distance.
        let mut motions = HashMap::new();
        let mut builders = Vec::<([Int; 2], BlockBuilder)>::new();
        for placed in &self.ash.objects {
            let motion = placed.object.motion;
            if !motions.contains_key(&motion) {
                let (phase, near, far) = self.progress(motion, time)?;
                let builder =
                    builders.iter().position(|entry| entry.0 == far).unwrap_or_else(|| {
                        let [x, y] = [0, 1].map(|axis| &self.origin[axis] + &far[axis]);
                        builders.push((far, BlockBuilder::new(x, y, &self.budget)));
                        builders.len() - 1
                    });
                motions.insert(motion, (phase, near, builder));
            }
            let (phase, near, builder) = motions[&motion];
            for cell in placed.at(phase).map(|cell| self.grid.source(cell.moved(near))) {
                builders[builder].1.set_cell(cell.x, cell.y, cell.state)?;
            }
        }
        builders.into_iter().try_fold(Pattern::default(), |all, (_, builder)| {
            all.combine(&builder.finish()?, Operation::Union, &self.budget)
        })
    }
}

/// It stands in for the real engine until that is needed again. So a run can end on cells that are
/// too far apart for the engine, and a series of skips loads none.
impl Engine for Forecast {
    fn advance_to(&mut self, generation: &Int, control: &mut Control) -> Result<()> {
        assert!(self.end.as_ref().is_none_or(|end| generation <= end), "the objects touch sooner");
        self.pattern = self.cells_after(&(generation - &self.start))?;
        self.generation = generation.clone();
        control.spend(self.work_per_skip, || generation.clone())
    }

    fn generation(&self) -> Int {
        self.generation.clone()
    }

    fn population(&self) -> Int {
        self.pattern.population()
    }

    fn bounds(&self) -> Option<Rect> {
        self.pattern.bounds()
    }

    fn copy(&self, region: Option<&Rect>) -> Result<Pattern> {
        region.map_or(Ok(self.pattern.clone()), |region| self.pattern.inside(region, &self.budget))
    }

    fn paste(&mut self, _: &Rect, _: &Pattern) -> Result<()> {
        Err(Error::unsupported("a forecast cannot be edited"))
    }

    fn draw(&self, raster: &mut Raster) -> Result<()> {
        raster.add_pattern(&self.pattern)
    }
}
