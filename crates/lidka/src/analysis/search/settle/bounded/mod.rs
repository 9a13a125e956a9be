//! Running one soup on a square of 1024×1024 cells, which nearly all soups keep to.
//!
//! The [`plane`] keeps its cells in [`strips`]. A small soup is stepped [`whole`]. After that, each
//! step covers the last [`changes`] with [`windows`], which the [`stepper`] computes as one
//! [`column`](mod@column). So still lifes and the periods that divide a step cost nothing. [`ships`]
//! are taken out as they escape. When nothing changes but what [`repeats`], a [`proof`] cuts the
//! soup into [`clusters`] and looks those up. It can also prove [`puffers`]. A second run gives the
//! [`lifespan`].

mod changes;
mod clusters;
mod column;
mod lifespan;
mod plane;
mod proof;
mod puffers;
mod repeats;
mod ships;
mod stepper;
mod strips;
mod whole;
mod windows;

use super::Outcome;
use super::catalogue::{Catalogue, Found};
use super::codes::Code;
use crate::analysis::Limits;
use crate::ash::cells::LiveCell;
use crate::budget::Lease;
use crate::geometry::SmallRect;
use crate::kernel::BitPlan;
use crate::{Control, Options, Result};
use clusters::Clusters;
use lifespan::Lifespan;
use plane::{Plane, Stepped};
use proof::Proof;
use repeats::Repeats;
use ships::Side;
use windows::{Change, STEP};

const GENERATIONS_BETWEEN_POPULATIONS: u64 = 120;
/// A soup that settles just within the limit on generations has this long to show it.
const GENERATIONS_PAST_LIMIT: u64 = 512;
/// A soup is left to the general way if it has a longer period than this, or more escaped ships.
const MAX_PERIOD: u64 = 8192;
const MAX_SHIPS: usize = 200;
/// Oscillators that lie close may take far longer to repeat together than each does. So a soup that
/// has not spread for half of its run is tried with this period, first at the generation after it.
const GUESSED_PERIOD: u64 = 88 * STEP as u64;
const FIRST_GUESS_GENERATION: u64 = 4096;
/// Something may be a puffer when it has moved outward for so many steps and has not escaped.
const STEPS_BEFORE_PUFFER: u64 = 48;

pub(super) struct BoundedRun {
    plane: Plane,
    repeats: Repeats,
    clusters: Clusters,
    /// The objects of the last proof.
    found: Vec<Found>,
    limits: Limits,
    options: Options,
    _lease: Lease,
}

enum End {
    /// It is [`BoundedRun::found`] at this time.
    Settled(u64),
    Grows(Vec<Code>),
    Unsettled,
    Undecided,
}

impl BoundedRun {
    pub(super) fn new(plan: &BitPlan, limits: Limits, options: &Options) -> Result<Self> {
        let mut lease = options.budget().lease();
        Ok(Self {
            plane: Plane::new(plan, options.simd(), &mut lease)?,
            repeats: Repeats::default(),
            clusters: Clusters::new(plan.encoding, &mut lease)?,
            found: Vec::new(),
            limits,
            options: options.clone(),
            _lease: lease,
        })
    }

    /// Adds to `ash` what the soup leaves. `None` if that cannot be decided here.
    pub(super) fn run(
        &mut self,
        soup: &[LiveCell],
        catalogue: &mut Catalogue,
        ash: &mut Vec<Code>,
        control: &mut Control,
    ) -> Result<Option<Outcome>> {
        let mut by = match self.run_to_end(soup, catalogue, control)? {
            End::Settled(time) => time,
            End::Grows(codes) => {
                ash.extend(codes);
                return Ok(Some(Outcome::Grows));
            }
            End::Unsettled => return Ok(Some(Outcome::Unsettled)),
            End::Undecided => return Ok(None),
        };
        let limit = self.limits.generations();
        if by > limit {
            let objects = Self::ash(&self.found, by, catalogue);
            match self.measure(soup, &objects, limit + 1, catalogue, control)? {
                Some(Lifespan::Shorter) => by = limit,
                longer => return Ok(longer.map(|_| Outcome::Unsettled)),
            }
        }
        ash.extend(self.found.iter().flat_map(|found| &catalogue.known[found.known].codes));
        Ok(Some(Outcome::Settled { by, is_loose: false }))
    }

    /// `None` if the soup does not settle here.
    pub(super) fn lifespan(
        &mut self,
        soup: &[LiveCell],
        least: u64,
        catalogue: &mut Catalogue,
        control: &mut Control,
    ) -> Result<Option<Lifespan>> {
        let End::Settled(time) = self.run_to_end(soup, catalogue, control)? else {
            return Ok(None);
        };
        self.measure(soup, &Self::ash(&self.found, time, catalogue), least, catalogue, control)
    }

    fn run_to_end(
        &mut self,
        soup: &[LiveCell],
        catalogue: &mut Catalogue,
        control: &mut Control,
    ) -> Result<End> {
        if !self.plane.load(soup) {
            return Ok(End::Undecided);
        }
        self.repeats.clear();
        let max_population = self.limits.population();
        let (mut least_period, mut next_guess) = (STEP as u64, FIRST_GUESS_GENERATION);
        let (mut outward_steps, mut next_puffer_steps) = (0, STEPS_BEFORE_PUFFER);
        let (mut next_population, mut last_spread) = (GENERATIONS_BETWEEN_POPULATIONS, 0);
        let last_time = self.limits.generations() + GENERATIONS_PAST_LIMIT;
        let may_outgrow = max_population < whole::MAX_CELLS;
        let small_until = if may_outgrow { next_population - STEP as u64 } else { last_time };
        if let Some(period) = self.plane.run_while_small(small_until, control)? {
            let time = self.plane.time;
            match self.prove(period, false, catalogue, control)? {
                Proof::Settled => return Ok(End::Settled(time)),
                Proof::OutOfArea => return Ok(End::Undecided),
                Proof::Grows(_) | Proof::Failed => {}
            }
        }
        let mut is_watched = false;
        while self.plane.time < last_time {
            let extent = self.plane.extent;
            if self.plane.step(None, control)? == Stepped::OutOfArea {
                return Ok(End::Undecided);
            }
            let time = self.plane.time;
            if time >= next_population {
                next_population = (time + 1).next_multiple_of(GENERATIONS_BETWEEN_POPULATIONS);
                if self.has_more_than(max_population) {
                    return Ok(End::Unsettled);
                } else if self.plane.escaped.ships.len() > MAX_SHIPS {
                    return Ok(End::Undecided);
                }
            }
            let mut outward_period = None;
            if self.plane.extent != extent {
                (last_spread, outward_period) =
                    (time, self.let_ships_escape(extent, catalogue, control)?);
                outward_steps = outward_period.map_or(0, |_| outward_steps + 1);
            }
            is_watched = !is_watched;
            let lag = match self.plane.changes[..] {
                [] => Some(0),
                _ if is_watched && last_spread < time => {
                    self.repeats.period(&self.plane.changes, time)
                }
                _ => None,
            };
            // Changes that repeat in some time bring the cells back in twice that.
            let (period, may_grow) = match lag {
                Some(lag) => (least_period.max(2 * lag), false),
                None if outward_steps >= next_puffer_steps => {
                    (outward_steps, next_puffer_steps) = (0, 2 * next_puffer_steps);
                    (outward_period.unwrap_or(MAX_PERIOD), true)
                }
                None if time >= next_guess.max(2 * last_spread) => {
                    next_guess = 8 * time;
                    (GUESSED_PERIOD, false)
                }
                None => continue,
            };
            if period > MAX_PERIOD {
                return Ok(End::Undecided);
            }
            match self.prove(period, may_grow, catalogue, control)? {
                Proof::Settled => return Ok(End::Settled(time)),
                Proof::Grows(codes) => return Ok(End::Grows(codes)),
                Proof::OutOfArea => return Ok(End::Undecided),
                Proof::Failed if may_grow => {}
                Proof::Failed => least_period = 2 * period,
            }
        }
        Ok(End::Unsettled)
    }

    fn has_more_than(&self, population: u64) -> bool {
        let SmallRect { start, end } = self.plane.extent;
        let [width, height] = [0, 1].map(|axis| (end[axis] - start[axis]).max(0) as u64);
        width * height > population && self.plane.population_in(self.plane.extent) > population
    }

    /// Takes out the ships that can leave. Gives the period of something that moves outward in the
    /// same way as before, and cannot.
    fn let_ships_escape(
        &mut self,
        last_extent: SmallRect,
        catalogue: &mut Catalogue,
        control: &mut Control,
    ) -> Result<Option<u64>> {
        let mut staying = None;
        for side in Side::ALL {
            let Plane { changes, extent, time, .. } = &self.plane;
            let is_outermost = |change: &&Change| side.reach(change.area) == side.reach(*extent);
            if side.reach(*extent) > side.reach(last_extent)
                && let Some(&change) = changes.iter().find(is_outermost)
                && let Some(lag) = self.repeats.outward_period(change, side, *time)
                && (lag > MAX_PERIOD || !self.plane.remove_ships(side, lag, catalogue, control)?)
            {
                staying = staying.max(Some(lag));
            }
        }
        Ok(staying)
    }
}
