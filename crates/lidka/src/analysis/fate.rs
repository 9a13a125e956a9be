//! Running a pattern until its fate is certain.
//!
//! The run goes in rounds, each half as long as all before it. A round leaps ahead, and then
//! watches some generations one by one. A return to the state at which watching began is a cycle.
//! Otherwise the populations may suggest a period, with which the proofs of settling (`ash`) and of
//! growth (`growth`) are tried. Every verdict rests on cells, never on populations alone.
//!
//! If the pattern is separate objects that will collide, the run skips to the collision, and its
//! rounds start small again. The states in which such skips end are compared with each other.

use super::growth::{self, GrowthVerdict};
use super::listing::fits_in_list;
use super::run::{PatternRun, RunSnapshot};
use super::{Limits, MAX_GENERATIONS};
use crate::ash::cells::{Motion, cells_of};
use crate::ash::grid::Grid;
use crate::ash::object::ObjectCache;
use crate::ash::{Ash, Settling};
use crate::universe::SavedState;
use crate::{Control, Document, Int, Result, Topology};

const FIRST_ROUND_GENERATIONS: u64 = 32;
/// Once a pattern has grown, a round watches this many cells in all for each generation of the
/// limit. So raising the limit also brings longer periods within reach.
const WATCHED_CELLS_PER_GENERATION: u64 = 512;
const MIN_WATCHED_GENERATIONS: u64 = 512;
/// The debris of a large soup is watched only this long in a round, which shows the common periods,
const DEBRIS_WATCHED_GENERATIONS: u64 = 160;
/// until the run has used this fraction of its limit.
const DEBRIS_LIMIT_DIVISOR: u64 = 16;
/// With fewer cells than this, a proof that is tried too early costs little.
const LEAST_DEBRIS_POPULATION: u64 = 2000;
/// A collision is skipped to only if it is further off than this, and than the number of cells.
/// The skip then counts as that many generations, which bounds the work of all the proofs.
const LEAST_SKIP_GENERATIONS: u64 = 1024;
/// The lifespan is looked for from one of this many earlier states, and not from the start.
const KEPT_STATES: usize = 3;
/// At most this many populations are kept for finding their period.
const MAX_POPULATIONS: usize = 1 << 20;
/// A recurrence is looked for in twice as many populations as there are cells, within these bounds,
/// so that it costs about as much as watching them did.
const RECURRENCE_POPULATIONS: [usize; 2] = [512, 1 << 13];
/// A proof of growth may take this much work for each generation of the limit, within these bounds.
const GROWTH_WORK_PER_GENERATION: u64 = 4000;
const GROWTH_WORK: [u64; 2] = [1 << 29, 1 << 40];
/// A period with which that proof has failed is tried again when the run is this many times as
/// long.
const GROWTH_RETRY_FACTOR: u64 = 8;

pub(super) enum Fate {
    /// The whole pattern repeats, from the run's time at the latest.
    Cycles(Motion),
    /// No cell is left at the run's time, and none will come.
    Dies {
        /// Whether there was one a generation earlier.
        is_just_now: bool,
    },
    /// With an earlier state that is not yet this ash, if one was kept.
    Settles(Ash, Option<Box<RunSnapshot>>),
    Grows(GrowthVerdict),
    Unknown(Undecided),
}

/// Why a run ended with no verdict, and the last hint that it had.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Undecided {
    pub(super) is_too_populous: bool,
    /// The population rose by this much in each period of this length.
    pub(super) steady_rise: Option<(i64, u64)>,
    /// The objects all repeated, but some were to disturb each other at this time.
    pub(super) collision: Option<i64>,
}

/// Whether the document holds true states under a rule that brings empty space to life.
pub(super) fn fills_empty_space(document: &Document) -> bool {
    let (rule, topology) = (document.rule(), document.topology());
    let has_cells = topology.area().is_none_or(|area| !area.is_empty());
    has_cells && rule.fills_empty_space_on(topology)
}

/// Advances `run`, which stands at `document`, to a verdict or a limit.
pub(super) fn find_fate(
    run: &mut PatternRun,
    document: &Document,
    cache: &mut ObjectCache,
    limits: &Limits,
    control: &mut Control,
) -> Result<Fate> {
    let topology = document.topology();
    let first_population = run.population();
    let usual_population = first_population.saturating_mul(2);
    let is_finite = topology.area().is_some();
    let mut watcher = Watcher {
        document,
        first: run.save()?,
        earlier: Vec::new(),
        after_skip: None,
        skip_count: 0,
        background_period: document.rule().background_period_on(topology),
        can_die: !fills_empty_space(document),
        max_population: if is_finite { u64::MAX } else { limits.population.max(usual_population) },
        populations: Vec::new(),
        undecided: Undecided::default(),
        growth_work: limits
            .generations
            .saturating_mul(GROWTH_WORK_PER_GENERATION)
            .clamp(GROWTH_WORK[0], GROWTH_WORK[1]),
        disproved: None,
        misleading_period: None,
        quiet_until: None,
    };
    let (mut most_seen, mut least_seen) = (run.universe.population(), first_population);
    let (mut limit, mut last_skip_end) = (limits.generations, 0);
    loop {
        // Watching is useless if the cells are too many for a proof and still increasing, which
        // rules out a cycle.
        let (cells, population) = (run.universe.population(), run.population());
        let is_too_large = !is_finite && cells > most_seen && cells > most_listed(limits).into();
        let is_debris = (LEAST_DEBRIS_POPULATION..first_population / 2).contains(&population)
            && run.time() < limit / DEBRIS_LIMIT_DIVISOR;
        let is_falling = population < least_seen - least_seen / 128;
        (most_seen, least_seen) = (most_seen.max(cells), least_seen.min(population));
        let round = ((run.time() - last_skip_end) / 2).max(FIRST_ROUND_GENERATIONS);
        let end = limit.min(run.time() + round);
        let watched = match watcher.misleading_period.take() {
            _ if is_too_large || is_debris && is_falling => 0,
            // A few periods show whether the population still rises in the same way.
            Some(period) => round.min(MIN_WATCHED_GENERATIONS.max(6 * period)),
            _ if is_debris => DEBRIS_WATCHED_GENERATIONS,
            _ if population <= usual_population => round,
            _ => {
                let affordable =
                    limits.generations.saturating_mul(WATCHED_CELLS_PER_GENERATION) / population;
                affordable.min(round / 2).max(MIN_WATCHED_GENERATIONS)
            }
        };
        // Leaps are short enough that an explosion cannot get far past the limit.
        while run.time() + watched < end && run.population() <= watcher.max_population {
            run.set_stepwise(false)?;
            run.advance_to((end - watched).min(run.time() + round / 4), control)?;
        }
        let is_nearly_settled = is_debris && run.population() > population - population / 32;
        if run.time() < end || is_nearly_settled {
            watcher.earlier.drain(..watcher.earlier.len().saturating_sub(KEPT_STATES - 1));
            watcher.earlier.push(run.save()?);
        }
        if let Some(fate) = watcher.step_to(run, end, control)? {
            return Ok(fate);
        }
        if is_listable(run, limits) {
            let fate = match *topology == Topology::PLANE {
                false if round < LEAST_SKIP_GENERATIONS / 4 => None,
                false => watcher.try_laps(run, cache, limit, control)?,
                true if watched > 0 => watcher.try_proofs(run, cache, !is_debris, control)?,
                true => None,
            };
            if let Some(fate) = fate {
                return Ok(fate);
            }
        }
        let least_skip = LEAST_SKIP_GENERATIONS.max(run.population());
        if let Some(time) =
            watcher.quiet_until.take().filter(|&time| time > run.time() + least_skip)
        {
            if limits.generations >= Limits::new().generations && time <= MAX_GENERATIONS {
                limit = MAX_GENERATIONS.min(limit + time - run.time() - least_skip);
            }
            last_skip_end = time.min(limit).max(run.time());
            if let Some(fate) = watcher.skip_to(run, last_skip_end, control)? {
                return Ok(fate);
            }
        }
        if run.time() >= limit {
            return Ok(Fate::Unknown(watcher.undecided));
        }
    }
}

struct Watcher<'a> {
    document: &'a Document,
    /// The pattern as given is compared too, so that an oscillator is known after one period.
    first: SavedState,
    /// States from the last few rounds. If a round watches, it adds the state that it starts from.
    earlier: Vec<SavedState>,
    /// The state in which an earlier skip ended. It is replaced when the count is a power of two.
    after_skip: Option<SavedState>,
    skip_count: u64,
    background_period: u64,
    can_die: bool,
    max_population: u64,
    /// The populations of the generations last watched.
    populations: Vec<i64>,
    undecided: Undecided,
    growth_work: u64,
    /// The period with which the proof of growth last failed, and when.
    disproved: Option<(u64, u64)>,
    /// That period, if the populations last watched rise with it all the same.
    misleading_period: Option<u64>,
    /// The time until which the pattern is separate objects, if the last proof found that.
    quiet_until: Option<u64>,
}

impl Watcher<'_> {
    /// Goes one generation at a time, unless the pattern dies, repeats or grows too large.
    fn step_to(
        &mut self,
        run: &mut PatternRun,
        end: u64,
        control: &mut Control,
    ) -> Result<Option<Fate>> {
        self.populations.clear();
        loop {
            let population = run.population();
            if population == 0 && self.can_die {
                return Ok(Some(Fate::Dies { is_just_now: !self.populations.is_empty() }));
            } else if population > self.max_population {
                self.undecided.is_too_populous = true;
                return Ok(Some(Fate::Unknown(self.undecided)));
            }
            for saved in self.earlier.last().into_iter().chain([&self.first]) {
                if saved.population.saturating_u64() == population
                    && let Some(fate) = self.cycle_since(saved, run, control)?
                {
                    return Ok(Some(fate));
                }
            }
            if self.populations.len() < MAX_POPULATIONS {
                self.populations.push(population.min(1 << 60) as i64);
            }
            if run.time() >= end {
                return Ok(None);
            }
            run.set_stepwise(true)?;
            run.advance_to(run.time() + 1, control)?;
        }
    }

    /// The cycle, if the run has come back to `saved`.
    fn cycle_since(
        &self,
        saved: &SavedState,
        run: &PatternRun,
        control: &mut Control,
    ) -> Result<Option<Fate>> {
        if let period @ 1.. = run.generations_since(saved)
            && period.is_multiple_of(self.background_period)
            && let Some(shift) = run.shift_since(saved)?
        {
            let motion = self.least_motion(run, Motion { period, shift }, control)?;
            return Ok(Some(Fate::Cycles(motion)));
        }
        Ok(None)
    }

    /// Leaps to `time`, and looks for a cycle among the states in which such leaps end.
    fn skip_to(
        &mut self,
        run: &mut PatternRun,
        time: u64,
        control: &mut Control,
    ) -> Result<Option<Fate>> {
        run.set_stepwise(false)?;
        run.advance_to(time, control)?;
        if let Some(saved) = &self.after_skip
            && let Some(fate) = self.cycle_since(saved, run, control)?
        {
            return Ok(Some(fate));
        }
        self.skip_count += 1;
        if self.skip_count.is_power_of_two() {
            self.after_skip = Some(run.save()?);
        }
        Ok(None)
    }

    /// The true period, of which `seen` may be a multiple if some generations went unwatched.
    fn least_motion(
        &self,
        run: &PatternRun,
        seen: Motion,
        control: &mut Control,
    ) -> Result<Motion> {
        let (saved, start) = (run.save()?, run.time());
        let mut run = run.snapshot()?.resume()?;
        let small = (1..=seen.period.isqrt()).filter(|&period| seen.period.is_multiple_of(period));
        let divisors = small.clone().chain(small.rev().map(|period| seen.period / period));
        let shorter = divisors.filter(|&period| period < seen.period);
        for period in shorter.filter(|period| period.is_multiple_of(self.background_period)) {
            run.advance_to(start + period, control)?;
            if let Some(shift) = run.shift_since(&saved)? {
                return Ok(Motion { period, shift });
            }
        }
        Ok(seen)
    }

    /// On a bounded grid, objects that never touch repeat as a whole after some laps.
    fn try_laps(
        &mut self,
        run: &mut PatternRun,
        cache: &mut ObjectCache,
        limit: u64,
        control: &mut Control,
    ) -> Result<Option<Fate>> {
        let topology = self.document.topology();
        let grid = Grid::new(topology).filter(|grid| !grid.is_crowded_by(run.population()));
        let (Some(grid), true) = (grid, self.can_die) else { return Ok(None) };
        let recent = &self.populations[self.populations.len() / 4..];
        let Some((period, 1)) = population_period(recent) else { return Ok(None) };
        let max_period = (4 * period).max(self.populations.len() as u64 / 32);
        run.align(self.background_period, control)?;
        let corner = <[i64; 2]>::from(topology.corner()).map(Int::from);
        let (cells, time) = (cells_of(&run.pattern()?, &corner)?, run.time());
        let Some(ash) = Ash::partition(cache, &grid, &cells, time as i64, max_period, control)?
        else {
            return Ok(None);
        };
        self.quiet_until = next_contact(&ash, &grid, cache, control)?;
        if self.quiet_until.is_some() {
            return Ok(None);
        }
        let Some(lap) = ash.common_motion(&grid).filter(|lap| lap.period <= MAX_GENERATIONS) else {
            // No cycle can begin before the limit.
            run.advance_to(limit, control)?;
            return Ok(None);
        };
        let saved = run.save()?;
        run.advance_to(time + lap.period, control)?;
        self.cycle_since(&saved, run, control)
    }

    /// Tries whichever proof the populations suggest. Unless `may_guess`, they must show a period.
    fn try_proofs(
        &mut self,
        run: &mut PatternRun,
        cache: &mut ObjectCache,
        may_guess: bool,
        control: &mut Control,
    ) -> Result<Option<Fate>> {
        run.align(self.background_period, control)?;
        self.undecided = Undecided::default();
        let recent = &self.populations[self.populations.len() / 4..];
        let affordable_period = self.populations.len() as u64 / 32;
        let max_period = match population_period(recent) {
            // An object can turn or flip several times while its population repeats.
            Some((period, 1)) => (4 * period).max(affordable_period),
            Some((period, order)) => {
                let rise = recent[period as usize] - recent[0];
                self.undecided.steady_rise = (order == 2 && rise > 0).then_some((rise, period));
                self.misleading_period = Some(period);
                return self.try_growth(run, period, cache, control);
            }
            // Many oscillators together may have a population period too long to see.
            None if may_guess && affordable_period >= 4 && is_level(recent) => affordable_period,
            None if is_rising(recent) => {
                let [least, most] = RECURRENCE_POPULATIONS;
                let count = (2 * run.population() as usize).clamp(least, most);
                let latest = &self.populations[self.populations.len().saturating_sub(count)..];
                return match growth::growth_period(latest, &run.universe.generation(), control)? {
                    Some(period) => self.try_growth(run, period, cache, control),
                    None => Ok(None),
                };
            }
            None => return Ok(None),
        };
        match Ash::prove(cache, &run.cells()?, run.time() as i64, max_period, control)? {
            Settling::Settled(ash) => {
                let differs = |saved: &&SavedState| {
                    let time = run.time() - run.generations_since(saved);
                    saved.population != ash.population_at(time as i64).into()
                };
                let unsettled = self.earlier.iter().rev().find(differs);
                let unsettled = unsettled.map(|saved| run.snapshot_of(saved, self.document).into());
                return Ok(Some(Fate::Settles(ash, unsettled)));
            }
            Settling::Collides(ash, time) => {
                self.undecided.collision = Some(time);
                self.quiet_until = next_contact(&ash, &Grid::PLANE, cache, control)?;
            }
            Settling::NotPeriodic => {}
        }
        Ok(None)
    }

    fn try_growth(
        &mut self,
        run: &PatternRun,
        period: u64,
        cache: &mut ObjectCache,
        control: &mut Control,
    ) -> Result<Option<Fate>> {
        let is_known = |(old, time)| old == period && run.time() < GROWTH_RETRY_FACTOR * time;
        if self.disproved.is_some_and(is_known) {
            return Ok(None);
        }
        self.disproved = Some((period, run.time()));
        let verdict =
            growth::examine(&run.snapshot()?, period, &mut self.growth_work, cache, control)?;
        Ok(verdict.map(Fate::Grows))
    }
}

/// The time at which the objects first touch, saturating.
fn next_contact(
    ash: &Ash,
    grid: &Grid,
    cache: &ObjectCache,
    control: &mut Control,
) -> Result<Option<u64>> {
    let generations = ash.first_contact(grid, &cache.stepper, control)?;
    Ok(generations.map(|count| (count + i128::from(ash.time)).try_into().unwrap_or(u64::MAX)))
}

fn most_listed(limits: &Limits) -> u64 {
    limits.population.max(Limits::new().population)
}

/// Whether the run's cells are few and near enough to be listed with machine integers. Triangles
/// never are, since listed objects are moved about freely.
pub(super) fn is_listable(run: &PatternRun, limits: &Limits) -> bool {
    !run.universe.rule().is_triangular()
        && run.population() <= most_listed(limits)
        && run.universe.bounds().as_ref().is_none_or(fits_in_list)
}

/// Whether the second half of the populations reaches no higher than the first, and has about its
/// mean. A steady fall moves the mean by half of the whole range.
fn is_level(populations: &[i64]) -> bool {
    let (early, late) = populations.split_at(populations.len() / 2);
    let mean =
        |half: &[i64]| half.iter().map(|&count| count as f64).sum::<f64>() / half.len() as f64;
    let range = populations.iter().max().zip(populations.iter().min()).map_or(0, |(a, b)| a - b);
    late.iter().max() <= early.iter().max()
        && (mean(early) - mean(late)).abs() <= range as f64 / 8.0
}

/// Whether the second half of the populations has the higher mean.
fn is_rising(populations: &[i64]) -> bool {
    let (early, late) = populations.split_at(populations.len() / 2);
    late.iter().zip(early).map(|(&late, &early)| i128::from(late - early)).sum::<i128>() > 0
}

/// The shortest period at which the sampled populations are constant (order 1), linear (2) or
/// quadratic (3), with that order.
fn population_period(populations: &[i64]) -> Option<(u64, usize)> {
    const WEIGHTS: [&[i128]; 3] = [&[1, -1], &[1, -2, 1], &[1, -3, 3, -1]];
    (1..).zip(WEIGHTS).find_map(|(order, weights)| {
        let holds = |&period: &usize| {
            (0..populations.len() - order * period).all(|start| {
                let terms = weights.iter().zip(populations[start..].iter().step_by(period));
                terms.map(|(weight, &count)| weight * i128::from(count)).sum::<i128>() == 0
            })
        };
        Some(((1..=populations.len() / (order + 1)).find(holds)? as u64, order))
    })
}
