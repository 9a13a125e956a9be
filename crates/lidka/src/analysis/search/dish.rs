//! Running one soup to its end, on a field of tiles that is used again for the next.
//!
//! Tiles whose period divides 8 sleep, and gliders are taken out as they escape, so nearly every
//! soup ends with no tile awake, which costs nothing to notice. The few that hold other ships or
//! periods show a rhythm in their population, and get the general proof.

use super::escape::Escapes;
use super::soup::{CORNER, Soup};
use crate::analysis::Limits;
use crate::analysis::ash::{Ash, Attempt};
use crate::analysis::cells::{Cell, cells_in_block};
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
const SAMPLE_INTERVAL: u64 = 120;
/// A rhythm is this many samples that equal the ones a lag before.
const RHYTHM_SAMPLES: usize = 3;
const MAX_LAG: usize = 256;
/// With more tiles awake than this, the population is checked after every leap.
const MANY_TILES: usize = 64;
/// The period of every field that sleeps divides this.
const SLEEPING_PERIOD: u64 = 8;
/// The longest period looked for in a soup that reaches the limit with no rhythm.
const LAST_TRY_PERIOD: u64 = 512;

pub(super) enum Ending {
    /// No tile is awake.
    Asleep,
    Settled(Ash),
    Unsettled,
}

pub(super) struct Dish {
    pub(super) field: Field,
    pub(super) catalogue: Catalogue,
    pub(super) escapes: Escapes,
    limits: Limits,
    populations: Vec<u64>,
}

impl Dish {
    pub(super) fn new(rule: &Rule, limits: Limits, options: &Options) -> Result<Self> {
        let catalogue = Catalogue::new(Stepper::new(rule, options.level()));
        Ok(Self {
            field: Field::new(&Setup::new(rule, false, options))?,
            escapes: Escapes::new(&catalogue.stepper, options.level()),
            catalogue,
            limits,
            populations: Vec::new(),
        })
    }

    /// The ending is that of the field. The gliders that have left it are in `escapes`.
    pub(super) fn run(&mut self, soup: &Soup, control: &mut Control) -> Result<Ending> {
        self.sow(soup)?;
        let is_long_range = self.catalogue.stepper.reach() > 1;
        let mut next_try = 0;
        while self.field.generation() < self.limits.generations {
            let work = self.field.advance(if is_long_range { LONG_RANGE_LEAP } else { LEAP })?;
            let time = self.field.generation();
            control.spend(work, || time.into())?;
            if self.field.awake_tiles() == 0 {
                return Ok(Ending::Asleep);
            }
            self.escapes.collect(&mut self.field)?;
            let is_sampled = time.is_multiple_of(SAMPLE_INTERVAL);
            if !is_sampled && !is_long_range && self.field.awake_tiles() <= MANY_TILES {
                continue;
            }
            let population = self.field.population();
            if population > self.limits.population {
                return Ok(Ending::Unsettled);
            }
            self.populations.extend(is_sampled.then_some(population));
            if let Some(lag) = self.rhythm().filter(|_| is_sampled && time >= next_try) {
                if let Some(ash) = self.prove(lag as u64 * SAMPLE_INTERVAL, control)? {
                    return Ok(Ending::Settled(ash));
                }
                next_try = time + time / 4;
            }
        }
        let (early, late) = self.populations.split_at(self.populations.len() / 2);
        let is_growing = late.iter().max() > early.iter().max();
        let ash = if is_growing { None } else { self.prove(LAST_TRY_PERIOD, control)? };
        Ok(ash.map_or(Ending::Unsettled, Ending::Settled))
    }

    /// The objects in the field, after a run with this ending.
    pub(super) fn ash(&mut self, ending: Ending, control: &mut Control) -> Result<Option<Ash>> {
        match ending {
            Ending::Asleep => self.prove(SLEEPING_PERIOD, control),
            Ending::Settled(ash) => Ok(Some(ash)),
            Ending::Unsettled => Ok(None),
        }
    }

    fn sow(&mut self, soup: &Soup) -> Result<()> {
        self.field.reset();
        self.escapes.gliders.clear();
        self.populations.clear();
        for (y, rows) in (CORNER..).step_by(8).zip(soup.as_chunks::<8>().0) {
            for column in 0..4 {
                let block = u64::from_le_bytes(rows.map(|row| row.to_le_bytes()[column]));
                if block != 0 {
                    self.field.add_block(CORNER + 8 * column as i64, y, &[block])?;
                }
            }
        }
        Ok(())
    }

    /// The least lag, in samples, at which the latest populations repeat.
    fn rhythm(&self) -> Option<usize> {
        let mut stretches = self.populations.windows(RHYTHM_SAMPLES).rev();
        let latest = stretches.next()?;
        let matches = |earlier: &[u64]| earlier[0] == latest[0] && earlier == latest;
        Some(1 + stretches.take(MAX_LAG).position(matches)?)
    }

    /// Tries short periods first, since the cost of a try is in proportion to its period.
    fn prove(&mut self, max_period: u64, control: &mut Control) -> Result<Option<Ash>> {
        let mut cells: Vec<Cell> = Vec::new();
        self.field.for_each_block(|x, y, planes| cells.extend(cells_in_block([x, y], planes)));
        cells.sort_unstable();
        let time = self.field.generation() as i64;
        let mut period = SLEEPING_PERIOD;
        loop {
            match Ash::prove(&mut self.catalogue, &cells, time, period, control)? {
                Attempt::Settled(ash) => return Ok(Some(ash)),
                Attempt::Restless if period < max_period => period = max_period.min(4 * period),
                Attempt::Restless | Attempt::Collides(_) => return Ok(None),
            }
        }
    }
}
