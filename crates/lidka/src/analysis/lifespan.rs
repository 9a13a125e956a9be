//! Finding the generation at which a pattern became the ash that it is known to leave.

use super::run::{LARGE_POPULATION, PatternRun, RunSnapshot};
use crate::ash::object::ObjectCache;
use crate::ash::{Ash, PlacedObject};
use crate::{Control, Pattern, Result};
use hashbrown::HashMap;
use std::sync::Arc;

/// The population is often final a little before the cells are.
const COMPARISONS_BEFORE_BISECTING: u64 = 8;

/// The run at the first time from which the pattern is just `ash`. That is not before `start`.
pub(super) fn settling_point(
    start: &RunSnapshot,
    ash: &Ash,
    cache: &ObjectCache,
    control: &mut Control,
) -> Result<PatternRun> {
    // Run backwards, the objects may pass through each other. After the last time that they do, a
    // pattern that equals them once does so for good, so a binary search is sound.
    let disturbance =
        ash.last_disturbance(&cache.stepper, start.time as i64..=ash.time, control)?;
    let mut earliest = disturbance.map_or(start.time, |time| time as u64 + 1);
    let is_ash = |run: &PatternRun| -> Result<bool> {
        let time = run.time() as i64;
        let cells = ash.objects.iter().flat_map(|placed| placed.at(time));
        Ok(run.population() == ash.population_at(time)
            && run.pattern()?
                == Pattern::from_cells(cells.map(|cell| (cell.x, cell.y, cell.state)))?)
    };
    let is_large = ash.population_at(ash.time) > LARGE_POPULATION;
    if is_large {
        earliest = first_with_final_populations(start, earliest, ash, control)?;
    }
    let mut run = start.resume()?;
    run.advance_to(earliest, control)?;
    for _ in 0..if is_large { COMPARISONS_BEFORE_BISECTING } else { 0 } {
        if is_ash(&run)? {
            return Ok(run);
        }
        run.advance_to(run.time() + 1, control)?;
    }
    run.snapshot()?.first_where(ash.time as u64, control, |run, _| is_ash(run))
}

/// A time from `earliest` on that is not after the lifespan, and is usually just before it. It rests
/// on counting cells, which for a large pattern is far quicker than copying and comparing them.
fn first_with_final_populations(
    start: &RunSnapshot,
    mut earliest: u64,
    ash: &Ash,
    control: &mut Control,
) -> Result<u64> {
    let mut kinds = HashMap::<_, (&PlacedObject, u64)>::new();
    for placed in &ash.objects {
        kinds.entry((Arc::as_ptr(&placed.object), placed.epoch)).or_insert((placed, 0)).1 += 1;
    }
    let mut latest = ash.time as u64;
    for stride in [latest.saturating_sub(earliest).isqrt().max(1).next_multiple_of(4), 1] {
        let mut run = start.resume()?;
        for time in (earliest..latest).step_by(stride as usize) {
            run.advance_to(time, control)?;
            let counts = kinds.values().map(|(one, count)| count * one.population_at(time as i64));
            if run.population() != counts.sum::<u64>() {
                earliest = time + 1;
            }
        }
        latest = latest.min(earliest + 2 * stride);
    }
    Ok(earliest)
}
