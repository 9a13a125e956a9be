//! Running one soup to its end, on tiles that are reused for the next soup.
//!
//! Tiles whose period divides 8 sleep, and gliders are removed as they escape. So nearly every soup
//! ends with no tile awake, which costs nothing to detect. A soup with other ships or periods stays
//! awake. When its population becomes periodic, [`Ash::prove`] is tried with that period.

use super::escaped_gliders::GliderRemover;
use super::small_box::SmallBox;
use super::soup::SoupRows;
use crate::analysis::Limits;
use crate::ash::cells::{LiveCell, cells_in_block, sum};
use crate::ash::object::ObjectCache;
use crate::ash::stepper::ListStepper;
use crate::ash::{Ash, Settling};
use crate::engine::Setup;
use crate::engine::tiles::Field;
use crate::{Control, Options, Result, Rule, Topology};

/// Generations between checks for escaped gliders.
const CHECK_GENERATIONS: u64 = 40;
/// The same for rules that can fill a large area in a few generations.
const LONG_RANGE_CHECK_GENERATIONS: u64 = 8;
/// Generations between samples of the population. The common periods divide it.
pub(super) const SAMPLE_GENERATIONS: u64 = 120;
/// The population counts as periodic when this many samples in a row equal earlier ones.
const MATCHING_SAMPLES: usize = 3;
const MAX_LAG_SAMPLES: usize = 256;
/// When all tiles sleep, the period of the pattern divides this.
pub(super) const SLEEPING_PERIOD: u64 = 8;
/// The longest period tried on a soup that is still unsettled at the limit on generations.
const LAST_TRY_PERIOD: u64 = 512;
/// A replicator's population often looks periodic, so all tries at a proof for one soup may
/// together step only this many cells.
const CELL_STEPS_FOR_TRIES: u64 = 1 << 20;

pub(super) struct SingleSoup {
    setup: Setup,
    field: Field,
    pub(super) cache: ObjectCache,
    remover: GliderRemover,
    limits: Limits,
    populations: Vec<u64>,
}

impl SingleSoup {
    pub(super) fn new(rule: &Rule, limits: Limits, options: &Options) -> Result<Self> {
        let cache = ObjectCache::new(ListStepper::new(rule, options.simd()));
        let setup = Setup::new(rule, &Topology::PLANE, options);
        Ok(Self {
            field: Field::new(&setup)?,
            setup,
            remover: GliderRemover::new(&cache.stepper, options.simd()),
            cache,
            limits,
            populations: Vec::new(),
        })
    }

    /// What a soup leaves, which is no objects if it dies; `None` if it reaches a limit first.
    pub(super) fn run(&mut self, soup: &SoupRows, control: &mut Control) -> Result<Option<Ash>> {
        self.field.reset();
        self.remover.gliders.clear();
        self.populations.clear();
        let small_box = SmallBox::new(soup, &self.setup, self.limits.generations / 2);
        small_box.add_to(&mut self.field, 0)?;
        let mut ash = self.settle(self.limits.generations - small_box.generation, control)?;
        if let Some(ash) = &mut ash {
            ash.objects.append(&mut self.remover.gliders);
            ash.time += small_box.generation as i64;
            for placed in &mut ash.objects {
                placed.origin = sum(placed.origin, small_box.offset);
                placed.epoch += small_box.generation as i64;
            }
        }
        Ok(ash)
    }

    /// Runs the tiles until they settle. The ash lacks the gliders that were removed.
    fn settle(&mut self, generations: u64, control: &mut Control) -> Result<Option<Ash>> {
        let is_long_range = self.cache.stepper.reach() > 1;
        let interval = if is_long_range { LONG_RANGE_CHECK_GENERATIONS } else { CHECK_GENERATIONS };
        let (mut next_try, mut cell_steps_left) = (0, CELL_STEPS_FOR_TRIES);
        while self.field.generation() < generations {
            self.field.advance(interval, control)?;
            let time = self.field.generation();
            if self.field.awake_tiles() == 0 {
                return self.prove(SLEEPING_PERIOD, control);
            }
            let is_sampled = time.is_multiple_of(SAMPLE_GENERATIONS);
            if (is_sampled || is_long_range) && self.field.population() > self.limits.population {
                return Ok(None);
            }
            self.remover.find(&self.field, |_| self.field.tiles());
            self.remover.remove(&mut self.field)?;
            if is_sampled {
                self.populations.push(self.field.population());
                if let Some(lag) = self.population_period().filter(|_| time >= next_try) {
                    let (period, cells) =
                        (lag as u64 * SAMPLE_GENERATIONS, self.field.population());
                    // The first try has no budget, so that a large ash is not run to the limit.
                    let affordable = if next_try == 0 { SAMPLE_GENERATIONS } else { 0 };
                    let period = period.min(affordable.max(cell_steps_left / cells.max(1)));
                    cell_steps_left = cell_steps_left.saturating_sub(period * cells);
                    if period > 0
                        && let Some(ash) = self.prove(period, control)?
                    {
                        return Ok(Some(ash));
                    }
                    next_try = time + time / 4;
                }
            }
        }
        let (early, late) = self.populations.split_at(self.populations.len() / 2);
        let is_growing = !early.is_empty() && late.iter().max() > early.iter().max();
        if is_growing { Ok(None) } else { self.prove(LAST_TRY_PERIOD, control) }
    }

    /// The least lag, in samples, at which the latest populations repeat.
    fn population_period(&self) -> Option<usize> {
        let mut stretches = self.populations.windows(MATCHING_SAMPLES).rev();
        let latest = stretches.next()?;
        let matches = |earlier: &[u64]| earlier[0] == latest[0] && earlier == latest;
        Some(1 + stretches.take(MAX_LAG_SAMPLES).position(matches)?)
    }

    fn prove(&mut self, max_period: u64, control: &mut Control) -> Result<Option<Ash>> {
        let mut cells: Vec<LiveCell> = Vec::new();
        self.field.for_each_block(|x, y, planes| cells.extend(cells_in_block([x, y], planes)));
        prove(&mut self.cache, cells, self.field.generation(), max_period, control)
    }
}

/// Proves that `cells`, given in any order, have settled. Short periods are tried first, since the
/// cost of a try is proportional to its period.
pub(super) fn prove(
    cache: &mut ObjectCache,
    mut cells: Vec<LiveCell>,
    time: u64,
    max_period: u64,
    control: &mut Control,
) -> Result<Option<Ash>> {
    cells.sort_unstable();
    let mut period = SLEEPING_PERIOD;
    loop {
        match Ash::prove(cache, &cells, time as i64, period, control)? {
            Settling::Settled(ash) => return Ok(Some(ash)),
            Settling::NotPeriodic if period < max_period => period = max_period.min(4 * period),
            Settling::NotPeriodic | Settling::Collides(..) => return Ok(None),
        }
    }
}
