//! Running a pattern until its fate is certain.
//!
//! The run goes in rounds that each add half to its age. A round leaps, and then watches some
//! generations one by one. A return to the state at which watching began is a cycle. Otherwise a
//! rhythm in the populations suggests a period, with which the proofs of settling and of growth
//! are tried. Populations only ever suggest: every verdict rests on cells.

use super::Limits;
use super::ash::{Ash, Attempt};
use super::cells::{Motion, pattern_of};
use super::growth::{self, Growth};
use super::object::Catalogue;
use super::run::{Run, Snapshot};
use crate::universe::SavedState;
use crate::{Control, Document, Rect, Result, Topology};

const FIRST_ROUND: u64 = 32;
/// A round of a pattern that has grown may watch this many cells for each generation of the limit,
/// so that raising the limit also brings longer periods within reach.
const WATCHED_CELLS: u64 = 512;
const MIN_WATCHED: u64 = 512;
/// Cells are listed for the proofs only if the pattern's sides have at most this many bits.
const MAX_SIDE_BITS: u64 = 36;
/// At most this many populations are kept for finding a rhythm.
const MAX_POPULATIONS: usize = 1 << 20;

pub(super) enum Fate {
    /// The whole pattern repeats, from the run's time at the latest.
    Cycles(Motion),
    /// No cell is left at the run's time, and none will come.
    Dies,
    Settles(Ash),
    /// With the period if the growth is linear.
    Grows(Option<u64>),
    Unknown(Doubt),
}

/// Why a run ended with no verdict, and the last hint that it had.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Doubt {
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
    run: &mut Run,
    document: &Document,
    catalogue: &mut Catalogue,
    limits: &Limits,
    control: &mut Control,
) -> Result<Fate> {
    let topology = document.topology();
    let usual_population = run.population().saturating_mul(2);
    let is_finite = topology.area().is_some();
    let mut watch = Watch {
        first: run.save()?,
        beat: if topology.is_board() { 1 } else { catalogue.stepper.beat() },
        can_die: !fills_empty_space(document),
        max_population: if is_finite { u64::MAX } else { limits.population.max(usual_population) },
        populations: Vec::new(),
        doubt: Doubt::default(),
        postponed: None,
    };
    let mut most_seen = run.universe().population();
    loop {
        // No proof can list so many cells, and a pattern that keeps gaining them is in no cycle.
        let cells = run.universe().population();
        let is_hopeless = !is_finite && cells > most_seen && cells > most_listed(limits).into();
        most_seen = most_seen.max(cells);
        let round = (run.time() / 2).max(FIRST_ROUND);
        let mut end = limits.generations.min(run.time() + round);
        let watched = match (watch.postponed, run.population()) {
            (Some((time, _)), _) if end < limits.generations || time <= end => {
                end = end.min(time);
                0
            }
            _ if is_hopeless => 0,
            (_, population) if population <= usual_population => round,
            (_, population) => {
                let affordable = limits.generations.saturating_mul(WATCHED_CELLS) / population;
                affordable.min(round / 2).max(MIN_WATCHED)
            }
        };
        // Leaps are short enough that an explosion cannot get far past the limit.
        while run.time() + watched < end && run.population() <= watch.max_population {
            run.set_pace(false)?;
            run.advance_to((end - watched).min(run.time() + round / 4), control)?;
        }
        if let Some(fate) = watch.step_to(run, end, control)? {
            return Ok(fate);
        }
        if *topology == Topology::PLANE && is_listable(run, limits) {
            run.align(watch.beat, control)?;
            let fate = match watch.postponed {
                _ if watched > 0 => watch.try_proofs(run, catalogue, control)?,
                Some((time, period)) if time <= run.time() => {
                    watch.try_growth(run, &[period], control)?
                }
                _ => None,
            };
            if let Some(fate) = fate {
                return Ok(fate);
            }
        }
        watch.postponed.take_if(|&mut (time, _)| time <= run.time());
        if run.time() >= limits.generations {
            return Ok(Fate::Unknown(watch.doubt));
        }
    }
}

struct Watch {
    /// The pattern as given is always compared too, so that an oscillator is known after one
    /// period.
    first: SavedState,
    beat: u64,
    can_die: bool,
    max_population: u64,
    /// Those of the generations last watched.
    populations: Vec<i64>,
    doubt: Doubt,
    /// When a law of growth that holds so far can be proved, and its period.
    postponed: Option<(u64, u64)>,
}

impl Watch {
    /// Goes one generation at a time, unless the pattern dies, repeats or grows too large.
    fn step_to(&mut self, run: &mut Run, end: u64, control: &mut Control) -> Result<Option<Fate>> {
        let latest = run.save()?;
        self.populations.clear();
        loop {
            let population = run.population();
            if population == 0 && self.can_die {
                return Ok(Some(Fate::Dies));
            } else if population > self.max_population {
                return Ok(Some(Fate::Unknown(Doubt { is_too_populous: true, ..self.doubt })));
            }
            for saved in [&latest, &self.first] {
                if saved.population.saturating_u64() == population
                    && let period @ 1.. = run.generations_since(saved)
                    && period.is_multiple_of(self.beat)
                    && let Some(shift) = run.shift_since(saved)?
                {
                    let motion = least_motion(run, Motion { period, shift }, self.beat, control)?;
                    return Ok(Some(Fate::Cycles(motion)));
                }
            }
            if self.populations.len() < MAX_POPULATIONS {
                self.populations.push(population.min(1 << 60) as i64);
            }
            if run.time() >= end {
                return Ok(None);
            }
            run.set_pace(true)?;
            run.advance_to(run.time() + 1, control)?;
        }
    }

    /// Tries whichever proof the populations suggest.
    fn try_proofs(
        &mut self,
        run: &Run,
        catalogue: &mut Catalogue,
        control: &mut Control,
    ) -> Result<Option<Fate>> {
        self.doubt = Doubt::default();
        let recent = &self.populations[self.populations.len() / 4..];
        let (early, late) = recent.split_at(recent.len() / 2);
        let affordable_period = self.populations.len() as u64 / 32;
        let max_period = match rhythm(recent) {
            // An object can turn or flip several times while its population repeats.
            Some((period, 1)) => (4 * period).max(affordable_period),
            Some((period, order)) => {
                let rise = recent[period as usize] - recent[0];
                self.doubt.steady_rise = (order == 2 && rise > 0).then_some((rise, period));
                // Gliders and the like repeat less often than their populations do.
                let periods = [1, 2, 3, 4].map(|multiple| num_integer::lcm(period, 4) * multiple);
                return self.try_growth(run, &periods, control);
            }
            // Many oscillators together may have a rhythm too long to see.
            None if affordable_period >= 4 && late.iter().max() <= early.iter().max() => {
                affordable_period
            }
            None => return Ok(None),
        };
        match Ash::prove(catalogue, &run.cells()?, run.time() as i64, max_period, control)? {
            Attempt::Settled(ash) => return Ok(Some(Fate::Settles(ash))),
            Attempt::Collides(time) => self.doubt.collision = Some(time),
            Attempt::Restless => {}
        }
        Ok(None)
    }

    fn try_growth(
        &mut self,
        run: &Run,
        periods: &[u64],
        control: &mut Control,
    ) -> Result<Option<Fate>> {
        let snapshot = run.snapshot()?;
        for &period in periods {
            match growth::examine(&snapshot, period, control)? {
                Some(Growth::Linear { period }) => return Ok(Some(Fate::Grows(Some(period)))),
                Some(Growth::Quadratic) => return Ok(Some(Fate::Grows(None))),
                Some(Growth::Premature { generations }) => {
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
pub(super) fn is_listable(run: &Run, limits: &Limits) -> bool {
    let fits = |bounds: Rect| {
        [bounds.x(), bounds.y(), bounds.width(), bounds.height()]
            .iter()
            .all(|n| n.bits() <= MAX_SIDE_BITS)
    };
    run.population() <= most_listed(limits) && run.universe().bounds().is_none_or(fits)
}

/// The shortest period over which the populations are constant (order 1), rise evenly (2) or rise
/// ever faster (3), with that order.
fn rhythm(populations: &[i64]) -> Option<(u64, usize)> {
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

/// The true period, of which `seen` may be a multiple if some generations went unwatched.
fn least_motion(run: &Run, seen: Motion, beat: u64, control: &mut Control) -> Result<Motion> {
    let (saved, start) = (run.save()?, run.time());
    let mut run = run.snapshot()?.resume()?;
    let small = (1..=seen.period.isqrt()).filter(|&divisor| seen.period.is_multiple_of(divisor));
    let mut divisors: Vec<u64> =
        small.flat_map(|divisor| [divisor, seen.period / divisor]).collect();
    divisors.sort_unstable();
    for period in
        divisors.into_iter().filter(|&period| period < seen.period && period.is_multiple_of(beat))
    {
        run.advance_to(start + period, control)?;
        if let Some(shift) = run.shift_since(&saved)? {
            return Ok(Motion { period, shift });
        }
    }
    Ok(seen)
}

/// The run at the first time from which the pattern that starts at `first` is just `ash`.
pub(super) fn settling_point(
    first: &Snapshot,
    ash: &Ash,
    catalogue: &Catalogue,
    control: &mut Control,
) -> Result<Run> {
    // Traced back, the objects pass through each other. After the last time that they do, a
    // pattern that equals them once does so for good.
    let disturbance = ash.last_disturbance(&catalogue.stepper, 0..=ash.time, control)?;
    let mut run = first.resume()?;
    run.advance_to(disturbance.map_or(0, |time| time as u64 + 1), control)?;
    run.snapshot()?.first_where(ash.time as u64, control, |run, _| {
        let expected = ash.at(run.time() as i64);
        Ok(run.population() == expected.len() as u64 && run.pattern()? == pattern_of(&expected)?)
    })
}
