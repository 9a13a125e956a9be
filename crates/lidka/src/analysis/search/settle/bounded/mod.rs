//! Running one soup on a square of 1024×1024 cells, which nearly all soups keep to.
//!
//! The [`plane`] keeps its cells in [`strips`], and a [`step`] computes only those near the last
//! [`changes`]. So still lifes and period 2 cost nothing. The [`bit_stepper`] covers the changes
//! with [`regions`]. Each is one [`window`] or several side by side, and each of those a
//! [`column`](mod@column) of vectors. Other rules take the [`byte_stepper`].
//!
//! As the soup [`spread`]s, [`ships`] are taken out at their [`escapes`]. When nothing changes but
//! what [`repeats`], the [`schedule`] calls for a [`proof`], which cuts the soup into [`clusters`]
//! and looks those up. It can also prove [`puffers`]. A second run gives the [`lifespan`].

mod bit_stepper;
mod byte_stepper;
mod changes;
mod clusters;
mod column;
mod escapes;
mod lifespan;
mod plane;
mod proof;
mod puffers;
mod regions;
mod repeats;
mod schedule;
mod ships;
mod spread;
mod step;
mod strips;
#[cfg(test)]
mod tests;
mod window;

use super::Outcome;
use super::catalogue::{Catalogue, Found};
use super::codes::Code;
use super::shape::MAX_RULE_REACH;
use crate::analysis::Limits;
use crate::ash::cells::LiveCell;
use crate::budget::Lease;
use crate::kernel::{Encoding, Plan};
use crate::{Control, Options, Result, Rule, Topology};
use clusters::Clusters;
use lifespan::Lifespan;
use plane::Plane;
use proof::Proof;
use repeats::Repeats;
use schedule::Schedule;
use spread::Spread;

/// A soup's cells are counted this often, divided by the rule's reach.
const GENERATIONS_BETWEEN_POPULATIONS: u64 = 120;
/// A soup that settles just within the limit on generations has this long to show it.
const GENERATIONS_PAST_LIMIT: u64 = 512;
/// A soup is left to the general way if it has a longer period than this, or more escaped ships.
const MAX_PERIOD: u64 = 8192;
const MAX_SHIPS: usize = 200;

pub(super) struct BoundedRun {
    plane: Plane,
    repeats: Repeats,
    spread: Spread,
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
    /// `None` if the rule reaches too far.
    pub(super) fn new(rule: &Rule, limits: Limits, options: &Options) -> Result<Option<Self>> {
        if rule.reach() > MAX_RULE_REACH {
            return Ok(None);
        }
        let plan = Plan::new(rule, &Topology::PLANE, options.simd());
        // On bytes, steps are short in any case, so frequent looks for ships cost nothing. On bits,
        // they begin at the limit, after which a soup has little time left to show its period.
        let (encoding, frequent_from) = match &plan {
            Plan::Bits(plan) => (plan.encoding, limits.generations()),
            Plan::Bytes(_) => (Encoding::digits(rule.states()), 0),
        };
        let mut lease = options.budget().lease();
        Ok(Some(Self {
            plane: Plane::new(plan, encoding, options.simd(), &mut lease)?,
            repeats: Repeats::default(),
            spread: Spread::new(frequent_from),
            clusters: Clusters::new(encoding, rule.reach(), &mut lease)?,
            found: Vec::new(),
            limits,
            options: options.clone(),
            _lease: lease,
        }))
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

    /// Starts again with this soup, and says whether it fits.
    fn load(&mut self, soup: &[LiveCell]) -> bool {
        let fits = self.plane.load(soup);
        self.repeats.clear();
        self.spread.restart(self.plane.extent);
        fits
    }

    fn run_to_end(
        &mut self,
        soup: &[LiveCell],
        catalogue: &mut Catalogue,
        control: &mut Control,
    ) -> Result<End> {
        if !self.load(soup) {
            return Ok(End::Undecided);
        }
        let interval = GENERATIONS_BETWEEN_POPULATIONS / self.plane.rule_reach as u64;
        let (mut schedule, mut next_population) = (Schedule::new(), interval);
        let last_time = self.limits.generations() + GENERATIONS_PAST_LIMIT;
        while self.plane.time < last_time {
            let most = match self.has_room_for_too_many() {
                true => next_population.saturating_sub(self.plane.time),
                false => u64::MAX,
            };
            let Some(outward) = self.advance(most, catalogue, control)? else {
                return Ok(End::Undecided);
            };
            let time = self.plane.time;
            if time >= next_population {
                next_population = (time + 1).next_multiple_of(interval);
                if self.has_too_many() {
                    return Ok(End::Unsettled);
                } else if self.plane.escaped.ships.len() > MAX_SHIPS {
                    return Ok(End::Undecided);
                }
            }
            let Some(attempt) =
                schedule.next(&self.plane, &mut self.repeats, &self.spread, outward)
            else {
                continue;
            };
            if attempt.period > MAX_PERIOD {
                return Ok(End::Undecided);
            }
            match self.prove(attempt.period, attempt.may_grow, catalogue, control)? {
                Proof::Settled => return Ok(End::Settled(time)),
                Proof::Grows(codes) => return Ok(End::Grows(codes)),
                Proof::OutOfArea => return Ok(End::Undecided),
                Proof::Failed => schedule.note_failure(attempt),
            }
        }
        Ok(End::Unsettled)
    }

    fn has_room_for_too_many(&self) -> bool {
        let extent = self.plane.extent;
        (extent.width().max(0) * extent.height().max(0)) as u64 > self.limits.population()
    }

    fn has_too_many(&self) -> bool {
        self.has_room_for_too_many()
            && self.plane.population_in(self.plane.extent) > self.limits.population()
    }
}
