//! Showing that a pattern grows for ever.
//!
//! Look at a gun, puffer, wickstretcher or breeder once in each period, late in its run. It is a
//! few *parts*, each with a shift of its own (the gun, the first glider, the debris of the start),
//! with regular trails between two parts and regular fields between three or more. So the plane can
//! be cut into triangles that have the parts at their corners and the trails along their sides. The
//! picture grows, and its shape stays.
//!
//! A cell in a triangle is a weighted sum of the three shifts, whose weights add up to the number
//! of periods so far. The *law* says: wherever a part's weight is at least some constant, a sample
//! equals the one before, moved by that part's shift.
//!
//! If the law holds for one pair of samples, it holds for the next. Every cell has a part A whose
//! weight is a third of the sum or more. All that can reach the cell in one period obeys A's law,
//! so the cell does too. For another corner B with enough weight, go back one period by A's shift,
//! a second by B's, and forward again by A's. That is B's law for the cell. Each of those steps
//! changes one weight by 1, and so stays where the law is known.
//!
//! So two samples prove it, if the triangles are wide beside the distance that light goes in one
//! period. HashLife gets that far in milliseconds, and the samples are compared as quadtrees.
//!
//! [`period`] guesses the period, [`parts`] finds the shifts, [`triangles`] checks the law, and
//! [`trails`] says what linear growth consists of.

mod parts;
mod period;
mod trails;
mod triangles;

pub(super) use period::{growth_period, prime_factors};
pub(super) use trails::Source;

use super::run::RunSnapshot;
use crate::ash::cells::Point;
use crate::ash::object::ObjectCache;
use crate::budget::Budget;
use crate::{Control, EngineKind, ErrorKind, Int, Pattern, Rect, Result, Universe};
use parts::{PRECISE_PERIODS_PER_CELL, PartSearch, SamplePair};
use trails::TrailSample;
use triangles::Triangulation;

/// The first samples are taken after this many generations for each cell along the side of a
/// square. That shows the common speeds, and HashLife's work rises with each doubling of the time.
const FIRST_GENERATIONS_PER_CELL: u64 = 1 << 13;
/// How often the samples may be taken later because the parts were not far enough apart.
const MAX_DELAYS: u32 = 4;
/// A part's own period is found if it is at most the square of this many periods of the law.
const PERIOD_SEARCH_STEPS: u64 = 32;
/// These keep every position, and every product of shifts, within machine integers.
const MAX_PERIOD_CELLS: u64 = 1 << 36;
const MAX_DISTANCE_CELLS: u64 = 1 << 58;
/// One try may take an eighth of the work of the whole proof, and this much more for each
/// generation of the period and for each cell. HashLife needs far more only where there is no law.
const WORK_PER_GENERATION: u64 = 100_000;
const WORK_PER_CELL: u64 = 20_000;
/// Growth that is proved goes without a description if that would take more work than this.
const DESCRIPTION_WORK: u64 = 1 << 32;

pub(super) enum GrowthVerdict {
    /// With the source that has the longest period, if the trails could be taken apart.
    Linear {
        period: u64,
        source: Option<Source>,
        law: LinearLaw,
    },
    Quadratic,
}

/// How the parts at the ends of the trails move.
pub(super) struct LinearLaw {
    /// Every part repeats in this time.
    pub(super) period: u64,
    pub(super) shifts: Vec<Point>,
}

/// How one try ended.
enum Outcome {
    /// With the law's period.
    Linear(Vec<TrailSample>, u64),
    Quadratic,
    Failed,
    MultiplyPeriod(u64),
    SampleLater,
}

/// Looks for the law, with a multiple of `period`. `None` if it fails, the population is bounded,
/// memory runs out, or HashLife cannot run the rule. `start` stands at an even generation if the
/// background blinks.
///
/// It does at most `work`, and halves that for the next call if it runs out.
pub(super) fn examine(
    start: &RunSnapshot,
    period: u64,
    work: &mut u64,
    cache: &mut ObjectCache,
    control: &mut Control,
) -> Result<Option<GrowthVerdict>> {
    control.reporting(start.document.generation().clone(), |control| {
        let prove = |control: &mut Control| match Prover::new(start, period) {
            Err(error) if error.kind() == ErrorKind::Unsupported => Ok(Some(Outcome::Failed)),
            prover => prover?.run(*work / 8, control),
        };
        match control.attempt(*work, prove)? {
            Some(Outcome::Quadratic) => return Ok(Some(GrowthVerdict::Quadratic)),
            Some(Outcome::Linear(trails, period)) => {
                let describe =
                    |control: &mut Control| trails::describe(&trails, period, cache, control);
                let (source, own_period) = control.attempt(DESCRIPTION_WORK, describe)?.unzip();
                return Ok(Some(GrowthVerdict::Linear {
                    period: own_period.unwrap_or(period),
                    source,
                    law: LinearLaw {
                        period,
                        shifts: trails.iter().flat_map(|it| it.ends).collect(),
                    },
                }));
            }
            Some(_) => {}
            None => *work /= 2,
        }
        Ok(None)
    })
}

struct Prover {
    universe: Universe,
    budget: Budget,
    /// The generations since the start.
    time: u64,
    period: u64,
    /// A part is within a few squares of where its shift alone would put it.
    square_level: u32,
    delays: u32,
}

impl Prover {
    fn new(start: &RunSnapshot, period: u64) -> Result<Self> {
        let bounds = start.document.extent();
        let edges = [bounds.x().clone(), bounds.y().clone(), bounds.right(), bounds.bottom()];
        let radius = edges.iter().map(|edge| edge.abs().saturating_u64()).max().unwrap_or(0);
        // With one thread, the work that is counted does not vary from run to run.
        let options = start.options.clone().engine(EngineKind::HashLife).threads(1);
        Ok(Self {
            universe: Universe::new(start.document.clone(), &options)?,
            budget: options.budget(),
            time: 0,
            // Gliders and the like repeat less often than their populations do.
            period: num_integer::lcm(period, 4),
            square_level: level_for(radius),
            delays: 0,
        })
    }

    /// How far an effect can spread in one period.
    fn light_cells(&self) -> u64 {
        self.period.saturating_mul(self.universe.rule().reach() as u64)
    }

    /// Tries until the outcome is final. `None` if one try takes too much work.
    fn run(mut self, work: u64, control: &mut Control) -> Result<Option<Outcome>> {
        let work = work + WORK_PER_CELL * self.universe.population().saturating_u64();
        while self.light_cells() <= MAX_PERIOD_CELLS && self.delays <= MAX_DELAYS {
            let work = work + WORK_PER_GENERATION * self.period;
            match control.capped(work, |control| self.try_law(control))? {
                Some(Outcome::MultiplyPeriod(factor)) => {
                    self.period = self.period.saturating_mul(factor)
                }
                // A square must also span the gaps in two trails, to show where they cross.
                Some(Outcome::SampleLater) => {
                    (self.square_level, self.delays) = (self.square_level + 4, self.delays + 1)
                }
                outcome => return Ok(outcome),
            }
        }
        Ok(Some(Outcome::Failed))
    }

    fn advance(&mut self, generations: u64, control: &mut Control) -> Result<()> {
        self.time += generations;
        self.universe.advance_to(self.universe.generation() + generations, control)
    }

    fn try_law(&mut self, control: &mut Control) -> Result<Outcome> {
        let (period, light_cells, budget) = (self.period, self.light_cells(), self.budget.clone());
        let generations_per_cell = match self.delays.checked_sub(1) {
            None => {
                self.square_level = self.square_level.max(level_for(light_cells));
                FIRST_GENERATIONS_PER_CELL
            }
            Some(delays) => (period * PRECISE_PERIODS_PER_CELL) << (2 * delays),
        };
        let leap = (u128::from(generations_per_cell) << self.square_level).next_power_of_two();
        if (leap + u128::from(self.time)) * u128::from(light_cells / period)
            > MAX_DISTANCE_CELLS.into()
        {
            return Ok(Outcome::Failed);
        }
        self.advance(leap as u64, control)?;
        let before = self.universe.copy(None)?;
        self.advance(period, control)?;
        let after = self.universe.copy(None)?;
        if after.population() <= before.population() {
            return Ok(Outcome::Failed);
        }
        let periods = self.time as f64 / period as f64;
        let samples = SamplePair::new(before, &after, period, periods, self.square_level, &budget)?;
        let proof = match samples.find_parts(control)? {
            PartSearch::Fractional { denominator } => {
                return Ok(Outcome::MultiplyPeriod(denominator));
            }
            PartSearch::LongerPeriod { shift, around } => {
                let periods = self.periods_to_repeat(shift, &around, control)?;
                return Ok(periods
                    .filter(|&count| count > 1)
                    .map_or(Outcome::SampleLater, Outcome::MultiplyPeriod));
            }
            PartSearch::Unclear => None,
            PartSearch::Found(parts) => match Triangulation::check(&samples, parts, light_cells)? {
                Some(law) if law.has_field(&samples)? => Some(Outcome::Quadratic),
                Some(law) => {
                    trails::cut(&samples, &law, control)?.map(|it| Outcome::Linear(it, period))
                }
                None => None,
            },
        };
        Ok(proof.unwrap_or(Outcome::SampleLater))
    }

    /// After how many periods the cells in `area`, which moves by `shift` in each, are the same.
    /// Some short steps, and then some as long as all of those, have every difference up to the
    /// square of their number.
    fn periods_to_repeat(
        &mut self,
        shift: Point,
        area: &Rect,
        control: &mut Control,
    ) -> Result<Option<u64>> {
        let (mut seen, mut periods) = (Vec::<(u64, Pattern)>::new(), 0);
        for step in 1..2 * PERIOD_SEARCH_STEPS {
            let [dx, dy] = shift.map(|cells| Int::from(cells) * periods);
            let cells =
                self.universe.copy(Some(&area.moved(&dx, &dy)))?.moved(&-dx, &-dy, &self.budget)?;
            control.spend(20 * cells.size_bytes() as u64, || Int::ZERO)?;
            if let Some((earlier, _)) = seen.iter().rev().find(|(_, old)| *old == cells) {
                return Ok(Some(periods - earlier));
            }
            let is_short = step < PERIOD_SEARCH_STEPS;
            seen.extend((step <= PERIOD_SEARCH_STEPS).then_some((periods, cells)));
            let stride = if is_short { 1 } else { PERIOD_SEARCH_STEPS };
            self.advance(stride * self.period, control)?;
            periods += stride;
        }
        Ok(None)
    }
}

/// The level of a square whose side is about half of this length.
fn level_for(cells: u64) -> u32 {
    (cells / 2).next_power_of_two().ilog2().max(3)
}
