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
use crate::ash::object::ObjectCache;
use crate::{Control, EngineKind, ErrorKind, Result, Universe};
use parts::{PartSearch, SamplePair};
use triangles::Triangulation;

/// The first samples are taken after this many periods for each cell along the side of a square,
/// so that a part's position gives its shift to a small fraction of a cell.
const PERIODS_PER_SQUARE_CELL: u64 = 1 << 13;
/// A population can hide these factors of the period, as that of a ship which flips does.
const HIDDEN_FACTORS: [u64; 6] = [2, 2, 3, 5, 7, 6];
/// How often the samples may be taken later because the parts were not far enough apart.
const MAX_DELAYS: u32 = 3;
/// These keep every position, and every product of shifts, within machine integers.
const MAX_PERIOD_CELLS: u64 = 1 << 36;
const MAX_DISTANCE_CELLS: u64 = 1 << 58;

pub(super) enum GrowthVerdict {
    /// With the source that has the longest period, if the trails could be taken apart.
    Linear {
        period: u64,
        source: Option<Source>,
    },
    Quadratic,
}

/// Looks for the law, with a multiple of `period`. `None` if it fails, the population is bounded,
/// or memory runs out. `start` stands at an even generation if the background blinks.
pub(super) fn examine(
    start: &RunSnapshot,
    period: u64,
    cache: &mut ObjectCache,
    control: &mut Control,
) -> Result<Option<GrowthVerdict>> {
    let reached = start.document.generation().clone();
    match control.reporting(reached, |control| look_ahead(start, period, cache, control)) {
        Err(error) if matches!(error.kind(), ErrorKind::Memory | ErrorKind::Limit) => Ok(None),
        outcome => outcome,
    }
}

fn look_ahead(
    start: &RunSnapshot,
    period: u64,
    cache: &mut ObjectCache,
    control: &mut Control,
) -> Result<Option<GrowthVerdict>> {
    let document = &start.document;
    let Some(bounds) = document.pattern().bounds() else { return Ok(None) };
    let edges = [bounds.x().clone(), bounds.y().clone(), bounds.right(), bounds.bottom()];
    let radius = edges.iter().map(|edge| edge.abs().saturating_u64()).max().unwrap_or(0);
    let reach = document.rule().reach() as u64;
    // Gliders and the like repeat less often than their populations do.
    let mut period = num_integer::lcm(period, 4);
    // A square is to be larger than any part, and than the gaps in any trail.
    let mut square_level = (4 * (radius + period * reach)).next_power_of_two().ilog2();
    let mut periods_per_cell = PERIODS_PER_SQUARE_CELL;
    let (mut hidden_factors, mut delays) = (HIDDEN_FACTORS.into_iter(), 0);

    // With one thread, the work that is counted does not vary from run to run.
    let options = start.options.clone().engine(EngineKind::HashLife).threads(1);
    let (mut universe, budget) = (Universe::new(document.clone(), &options)?, options.budget());
    let mut time = 0;
    loop {
        let wanted = (u128::from(period * periods_per_cell) << square_level).next_power_of_two();
        let distance = (wanted + u128::from(time)) * u128::from(reach);
        if period * reach > MAX_PERIOD_CELLS || distance > MAX_DISTANCE_CELLS.into() {
            return Ok(None);
        }
        time += wanted as u64;
        let mut sample = |time: u64, control: &mut Control| {
            universe.advance_to(document.generation() + time, control)?;
            universe.copy(None)
        };
        let before = sample(time, control)?;
        time += period;
        let after = sample(time, control)?;
        if after.population() <= before.population() {
            return Ok(None);
        }
        if std::env::var_os("DBG").is_some() {
            eprintln!(
                "DBG t0={} P={period} sq={square_level} t=2^{} work={}M bytes={}",
                start.time,
                time.ilog2(),
                control.work_done() / 1000000,
                after.size_bytes()
            );
        }
        let periods = time as f64 / period as f64;
        let samples = SamplePair::new(before, &after, period, periods, square_level, &budget)?;
        let factor = match samples.find_parts(control)? {
            PartSearch::Fractional { denominator } => denominator,
            // Where two trails cross, the period that both need shows in the crossing's speed.
            PartSearch::LongerPeriod { speed_denominator } => match hidden_factors.next() {
                Some(hidden) => num_integer::lcm(speed_denominator, hidden),
                None => return Ok(None),
            },
            PartSearch::Unclear => 1,
            PartSearch::Found(parts) => {
                let verdict = match Triangulation::check(&samples, parts, period * reach)? {
                    Some(law) if law.has_field(&samples)? => Some(GrowthVerdict::Quadratic),
                    Some(law) => trails::describe(&samples, &law, cache, control)?,
                    None => None,
                };
                if verdict.is_some() {
                    return Ok(verdict);
                }
                1
            }
        };
        period = period.saturating_mul(factor).min(MAX_PERIOD_CELLS + 1);
        if factor == 1 {
            (square_level, periods_per_cell) = (square_level + 3, 4 * periods_per_cell);
            delays += 1;
            if delays > MAX_DELAYS {
                return Ok(None);
            }
        }
    }
}
