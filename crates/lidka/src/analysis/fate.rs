//! Running a pattern until its fate is certain.
//!
//! The run goes in rounds, each half as long as all before it. A round leaps ahead, and then
//! watches some generations one by one. A return to the state at which watching began is a cycle.
//! Otherwise the populations may suggest a period, with which the proofs of settling (`ash`) and of
//! growth (`growth`) are tried. Every verdict rests on cells, never on populations alone.

use super::Limits;
use super::growth::{self, GrowthVerdict};
use super::run::{PatternRun, RunSnapshot};
use crate::ash::cells::Motion;
use crate::ash::object::ObjectCache;
use crate::ash::{Ash, Settling};
use crate::universe::SavedState;
use crate::{Control, Document, Pattern, Rect, Result, Topology};

const FIRST_ROUND_GENERATIONS: u64 = 32;
/// Once a pattern has grown, a round watches this many cells in all for each generation of the
/// limit. So raising the limit also brings longer periods within reach.
const WATCHED_CELLS_PER_GENERATION: u64 = 512;
const MIN_WATCHED_GENERATIONS: u64 = 512;
/// Cells are listed for the proofs only if the pattern's sides have at most this many bits.
const MAX_SIDE_BITS: u64 = 36;
/// At most this many populations are kept for finding their period.
const MAX_POPULATIONS: usize = 1 << 20;

pub(super) enum Fate {
    /// The whole pattern repeats, from the run's time at the latest.
    Cycles(Motion),
    /// No cell is left at the run's time, and none will come.
    Dies,
    Settles(Ash),
    /// With the period if the growth is linear.
    Grows(Option<u64>),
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
    has_cells && (rule.fills_empty_space() || topology.is_board() && rule.background_is_live(true))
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
    let usual_population = run.population().saturating_mul(2);
    let is_finite = topology.area().is_some();
    let mut watcher = Watcher {
        first: run.save()?,
        background_period: if topology.is_board() { 1 } else { cache.stepper.background_period() },
        can_die: !fills_empty_space(document),
        max_population: if is_finite { u64::MAX } else { limits.population.max(usual_population) },
        populations: Vec::new(),
        undecided: Undecided::default(),
        postponed: None,
    };
    let mut most_seen = run.universe.population();
    loop {
        // Watching is useless if the cells are too many for a proof and still increasing, which
        // rules out a cycle.
        let cells = run.universe.population();
        let is_too_large = !is_finite && cells > most_seen && cells > most_listed(limits).into();
        most_seen = most_seen.max(cells);
        let round = (run.time() / 2).max(FIRST_ROUND_GENERATIONS);
        let mut end = limits.generations.min(run.time() + round);
        let watched = match (watcher.postponed, run.population()) {
            (Some((time, _)), _) if end < limits.generations || time <= end => {
                end = end.min(time);
                0
            }
            _ if is_too_large => 0,
            (_, population) if population <= usual_population => round,
            (_, population) => {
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
        if let Some(fate) = watcher.step_to(run, end, control)? {
            return Ok(fate);
        }
        if *topology == Topology::PLANE && is_listable(run, limits) {
            run.align(watcher.background_period, control)?;
            let fate = match watcher.postponed {
                _ if watched > 0 => watcher.try_proofs(run, cache, control)?,
                Some((time, period)) if time <= run.time() => {
                    watcher.try_growth(run, &[period], control)?
                }
                _ => None,
            };
            if let Some(fate) = fate {
                return Ok(fate);
            }
        }
        watcher.postponed.take_if(|&mut (time, _)| time <= run.time());
        if run.time() >= limits.generations {
            return Ok(Fate::Unknown(watcher.undecided));
        }
    }
}

struct Watcher {
    /// The pattern as given is compared too, so that an oscillator is known after one period.
    first: SavedState,
    background_period: u64,
    can_die: bool,
    max_population: u64,
    /// The populations of the generations last watched.
    populations: Vec<i64>,
    undecided: Undecided,
    /// The time at which a growth law that holds so far can be proved, and its period.
    postponed: Option<(u64, u64)>,
}

impl Watcher {
    /// Goes one generation at a time, unless the pattern dies, repeats or grows too large.
    fn step_to(
        &mut self,
        run: &mut PatternRun,
        end: u64,
        control: &mut Control,
    ) -> Result<Option<Fate>> {
        let latest = run.save()?;
        self.populations.clear();
        loop {
            let population = run.population();
            if population == 0 && self.can_die {
                return Ok(Some(Fate::Dies));
            } else if population > self.max_population {
                self.undecided.is_too_populous = true;
                return Ok(Some(Fate::Unknown(self.undecided)));
            }
            for saved in [&latest, &self.first] {
                if saved.population.saturating_u64() == population
                    && let period @ 1.. = run.generations_since(saved)
                    && period.is_multiple_of(self.background_period)
                    && let Some(shift) = run.shift_since(saved)?
                {
                    let motion = self.least_motion(run, Motion { period, shift }, control)?;
                    return Ok(Some(Fate::Cycles(motion)));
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

    /// Tries whichever proof the populations suggest.
    fn try_proofs(
        &mut self,
        run: &PatternRun,
        cache: &mut ObjectCache,
        control: &mut Control,
    ) -> Result<Option<Fate>> {
        self.undecided = Undecided::default();
        let recent = &self.populations[self.populations.len() / 4..];
        let (early, late) = recent.split_at(recent.len() / 2);
        let affordable_period = self.populations.len() as u64 / 32;
        let max_period = match population_period(recent) {
            // An object can turn or flip several times while its population repeats.
            Some((period, 1)) => (4 * period).max(affordable_period),
            Some((period, order)) => {
                let rise = recent[period as usize] - recent[0];
                self.undecided.steady_rise = (order == 2 && rise > 0).then_some((rise, period));
                // Gliders and the like repeat less often than their populations do.
                let periods = [1, 2, 3, 4].map(|multiple| num_integer::lcm(period, 4) * multiple);
                return self.try_growth(run, &periods, control);
            }
            // Many oscillators together may have a population period too long to see.
            None if affordable_period >= 4 && late.iter().max() <= early.iter().max() => {
                affordable_period
            }
            None => return Ok(None),
        };
        match Ash::prove(cache, &run.cells()?, run.time() as i64, max_period, control)? {
            Settling::Settled(ash) => return Ok(Some(Fate::Settles(ash))),
            Settling::Collides(time) => self.undecided.collision = Some(time),
            Settling::NotPeriodic => {}
        }
        Ok(None)
    }

    fn try_growth(
        &mut self,
        run: &PatternRun,
        periods: &[u64],
        control: &mut Control,
    ) -> Result<Option<Fate>> {
        let snapshot = run.snapshot()?;
        for &period in periods {
            match growth::examine(&snapshot, period, control)? {
                Some(GrowthVerdict::Linear { period }) => {
                    return Ok(Some(Fate::Grows(Some(period))));
                }
                Some(GrowthVerdict::Quadratic) => return Ok(Some(Fate::Grows(None))),
                Some(GrowthVerdict::Premature { generations }) => {
                    self.postponed = Some((run.time().saturating_add(generations), period));
                    break;
                }
                None => {}
            }
        }
        Ok(None)
    }
}

fn most_listed(limits: &Limits) -> u64 {
    limits.population.max(Limits::new().population)
}

/// Whether the run's cells are few and near enough to be listed with machine integers.
pub(super) fn is_listable(run: &PatternRun, limits: &Limits) -> bool {
    let fits = |bounds: Rect| {
        [bounds.x(), bounds.y(), bounds.width(), bounds.height()]
            .iter()
            .all(|n| n.bits() <= MAX_SIDE_BITS)
    };
    run.population() <= most_listed(limits) && run.universe.bounds().is_none_or(fits)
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

/// The run at the first time from which the pattern that starts at `first` is just `ash`.
pub(super) fn settling_point(
    first: &RunSnapshot,
    ash: &Ash,
    cache: &ObjectCache,
    control: &mut Control,
) -> Result<PatternRun> {
    // Run backwards, the objects may pass through each other. After the last time that they do, a
    // pattern that equals them once does so for good, so a binary search is sound.
    let disturbance = ash.last_disturbance(&cache.stepper, 0..=ash.time, control)?;
    let mut run = first.resume()?;
    run.advance_to(disturbance.map_or(0, |time| time as u64 + 1), control)?;
    run.snapshot()?.first_where(ash.time as u64, control, |run, _| {
        let expected = ash.at(run.time() as i64);
        let cells = expected.iter().map(|cell| (cell.x, cell.y, cell.state));
        Ok(run.population() == expected.len() as u64
            && run.pattern()? == Pattern::from_cells(cells)?)
    })
}
