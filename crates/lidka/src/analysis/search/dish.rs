//! Running one soup to its end, on a field of tiles that is used again for the next.
//!
//! Tiles whose period divides 8 sleep, and gliders are taken out as they escape, so nearly every
//! soup ends with no tile awake, which costs nothing to notice. The few that hold other ships or
//! periods show a rhythm in their population, and get the general proof.

use super::escape::Escapes;
use super::nursery::Sprout;
use super::soup::Soup;
use crate::analysis::Limits;
use crate::analysis::ash::{Ash, Attempt};
use crate::analysis::cells::{Cell, cells_in_block, sum};
use crate::analysis::object::Catalogue;
use crate::analysis::stepper::Stepper;
use crate::engine::Setup;
use crate::engine::tiles::Field;
use crate::{Control, Options, Result, Rule};

/// Generations between looks for gliders.
const LEAP: u64 = 40;
/// The same for rules that can fill a large area in a few generations.
const LONG_RANGE_LEAP: u64 = 8;
/// Generations between samples of the population. The common periods divide it.
pub(super) const SAMPLE_INTERVAL: u64 = 120;
/// A rhythm is this many samples that equal the ones a lag before.
const RHYTHM_SAMPLES: usize = 3;
const MAX_LAG: usize = 256;
/// The period of every field that sleeps divides this.
pub(super) const SLEEPING_PERIOD: u64 = 8;
/// The longest period looked for in a soup that reaches the limit with no rhythm.
const LAST_TRY_PERIOD: u64 = 512;
/// A replicator's population shows many false rhythms, so a soup's tries share this allowance.
const CELL_STEPS_FOR_TRIES: u64 = 1 << 20;

pub(super) struct Dish {
    setup: Setup,
    field: Field,
    pub(super) catalogue: Catalogue,
    escapes: Escapes,
    limits: Limits,
    populations: Vec<u64>,
}

impl Dish {
    pub(super) fn new(rule: &Rule, limits: Limits, options: &Options) -> Result<Self> {
        let catalogue = Catalogue::new(Stepper::new(rule, options.simd()));
        let setup = Setup::new(rule, false, options);
        Ok(Self {
            field: Field::new(&setup)?,
            setup,
            escapes: Escapes::new(&catalogue.stepper, options.simd()),
            catalogue,
            limits,
            populations: Vec::new(),
        })
    }

    /// What a soup leaves, which is no objects if it dies; `None` if it reaches a limit first.
    pub(super) fn run(&mut self, soup: &Soup, control: &mut Control) -> Result<Option<Ash>> {
        self.field.reset();
        self.escapes.gliders.clear();
        self.populations.clear();
        let sprout = Sprout::new(soup, &self.setup, self.limits.generations / 2);
        sprout.sow(&mut self.field, 0)?;
        let mut ash = self.settle(self.limits.generations - sprout.age, control)?;
        if let Some(ash) = &mut ash {
            ash.objects.append(&mut self.escapes.gliders);
            ash.time += sprout.age as i64;
            for placed in &mut ash.objects {
                placed.origin = sum(placed.origin, sprout.offset);
                placed.epoch += sprout.age as i64;
            }
        }
        Ok(ash)
    }

    /// The ash that stays in the field.
    fn settle(&mut self, generations: u64, control: &mut Control) -> Result<Option<Ash>> {
        let is_long_range = self.catalogue.stepper.reach() > 1;
        let (mut next_try, mut cell_steps_left) = (0, CELL_STEPS_FOR_TRIES);
        while self.field.generation() < generations {
            self.field.advance(if is_long_range { LONG_RANGE_LEAP } else { LEAP }, control)?;
            let time = self.field.generation();
            if self.field.awake_tiles() == 0 {
                return self.prove(SLEEPING_PERIOD, control);
            }
            let is_sampled = time.is_multiple_of(SAMPLE_INTERVAL);
            if (is_sampled || is_long_range) && self.field.population() > self.limits.population {
                return Ok(None);
            }
            self.escapes.find(&self.field, |_| self.field.tiles());
            self.escapes.remove(&mut self.field)?;
            if is_sampled {
                self.populations.push(self.field.population());
                if let Some(lag) = self.rhythm().filter(|_| time >= next_try) {
                    let (period, cells) = (lag as u64 * SAMPLE_INTERVAL, self.field.population());
                    // The first try is always made, so that a large ash need not wait for the last.
                    let affordable = if next_try == 0 { SAMPLE_INTERVAL } else { 0 };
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
        let is_growing = late.iter().max() > early.iter().max();
        if is_growing { Ok(None) } else { self.prove(LAST_TRY_PERIOD, control) }
    }

    /// The least lag, in samples, at which the latest populations repeat.
    fn rhythm(&self) -> Option<usize> {
        let mut stretches = self.populations.windows(RHYTHM_SAMPLES).rev();
        let latest = stretches.next()?;
        let matches = |earlier: &[u64]| earlier[0] == latest[0] && earlier == latest;
        Some(1 + stretches.take(MAX_LAG).position(matches)?)
    }

    fn prove(&mut self, max_period: u64, control: &mut Control) -> Result<Option<Ash>> {
        let mut cells: Vec<Cell> = Vec::new();
        self.field.for_each_block(|x, y, planes| cells.extend(cells_in_block([x, y], planes)));
        prove(&mut self.catalogue, cells, self.field.generation(), max_period, control)
    }
}

/// The ash that `cells`, in any order, are. Short periods are tried first, since the cost of a try
/// is in proportion to its period.
pub(super) fn prove(
    catalogue: &mut Catalogue,
    mut cells: Vec<Cell>,
    time: u64,
    max_period: u64,
    control: &mut Control,
) -> Result<Option<Ash>> {
    cells.sort_unstable();
    let mut period = SLEEPING_PERIOD;
    loop {
        match Ash::prove(catalogue, &cells, time as i64, period, control)? {
            Attempt::Settled(ash) => return Ok(Some(ash)),
            Attempt::Restless if period < max_period => period = max_period.min(4 * period),
            Attempt::Restless | Attempt::Collides(_) => return Ok(None),
        }
    }
}
