//! The census of a soup that grows linearly: a `yl` code for each gun or puffer, and the ash.
//!
//! The ash is the objects that stay for good, without the endless trail. An object belongs to that
//! if it stands where the trail, continued backward, has one. So the count does not depend on how
//! long the soup has run.

use crate::analysis::Limits;
use crate::analysis::growth::LinearLaw;
use crate::analysis::run::{PatternRun, RunSnapshot};
use crate::ash::cells::{LiveCell, Motion, Point, moved};
use crate::ash::object::ObjectCache;
use crate::ash::separate::independent_groups;
use crate::ash::stepper::ListStepper;
use crate::ash::{Ash, PlacedObject};
use crate::{Control, EngineKind, Options, Pattern, Result, Rule};
use md5::{Digest, Md5};

/// A soup that takes more work than this to take apart is left unsettled.
const MAX_WORK: u64 = 1 << 33;
/// Objects are looked for in a sample that is about this many generations later.
const LATE_GENERATIONS: u64 = 1 << 30;
/// A source that runs alone has this many periods to clear up what was cut off from it.
const SETTLING_PERIODS: u64 = 2;
/// Its populations are then taken for this many.
const SAMPLED_PERIODS: u64 = 3;

/// Cells that grow linearly when they run alone.
pub(super) struct Source {
    pub(super) apgcode: String,
    /// The rise of the population in the period that it was tried with.
    rise: i64,
    run: PatternRun,
    period: u64,
}

impl Source {
    /// `None` unless the population rises by the same amounts in each `period`.
    pub(super) fn new(
        cells: &[LiveCell],
        period: u64,
        (rule, options): (&Rule, &Options),
        control: &mut Control,
    ) -> Result<Option<Self>> {
        let options = options.clone().engine(EngineKind::Tiles);
        let mut run = RunSnapshot::of_cells(cells, rule, &options)?.resume()?;
        let (mut populations, step) =
            (Vec::new(), rule.background_period_on(&crate::Topology::PLANE));
        for time in SETTLING_PERIODS * period..(SETTLING_PERIODS + SAMPLED_PERIODS) * period {
            run.advance_to(time, control)?;
            // Where the background blinks, apgsearch takes 0 for each odd generation.
            populations.push(if time.is_multiple_of(step) { run.population() as i64 } else { 0 });
        }
        let rise = populations[period as usize] - populations[0];
        let apgcode = apgcode(&populations).filter(|_| rise > 0);
        Ok(apgcode.map(|apgcode| Self { apgcode, rise, run, period }))
    }

    /// The source alone, when its trail is longer than one that has grown for `generations`.
    pub(super) fn later(mut self, generations: u64, control: &mut Control) -> Result<LateSample> {
        let periods = generations / self.period + SETTLING_PERIODS + SAMPLED_PERIODS;
        self.run.advance_to(periods * self.period, control)?;
        Ok(LateSample { cells: self.run.pattern()?, periods: periods as i64, period: self.period })
    }
}

/// apgsearch's code for populations that grow linearly, with a period that divides a third of their
/// number. It has the least such period, the least period of the rises in one of those, and sums of
/// the first three powers of the rises in one of these.
fn apgcode(populations: &[i64]) -> Option<String> {
    let rises = |lag: usize| populations.iter().zip(&populations[lag..]).map(|(a, b)| b - a);
    let least_divisor = |number: usize, holds: &dyn Fn(usize) -> bool| {
        (1..=number).find(|&divisor| number.is_multiple_of(divisor) && holds(divisor))
    };
    let rises_repeat = |lag, period| rises(lag).zip(rises(lag).skip(period)).all(|(a, b)| a == b);
    let period =
        least_divisor(populations.len() / SAMPLED_PERIODS as usize, &|lag| rises_repeat(lag, lag))?;
    let lag = least_divisor(period, &|lag| rises_repeat(period, lag))?;
    // apgsearch adds in 32 bits.
    let [first, second, third] = [1, 2, 3].map(|power| {
        let terms = rises(lag).take(period).map(|rise| (rise as i32).wrapping_pow(power));
        terms.fold(0, i32::wrapping_add)
    });
    Some(format!("yl{period}_{lag}_{first}_{:x}", Md5::digest(format!("{second}#{third}"))))
}

/// A growing pattern, a whole number of periods after the time at which it was taken apart.
pub(super) struct LateSample {
    cells: Pattern,
    periods: i64,
    period: u64,
}

impl LateSample {
    fn has(&self, mut cells: impl Iterator<Item = LiveCell>) -> bool {
        cells.all(|cell| self.cells.get(cell.x, cell.y) == cell.state)
    }

    /// Whether these cells are there again, as far on as this shift takes them in each period.
    fn has_moved(&self, cells: &[LiveCell], shift: Point) -> bool {
        self.has(moved(cells, shift.map(|cells| cells * self.periods)))
    }

    /// Whether an object, as it is at `time`, is in the trail of a part with this shift.
    pub(super) fn has_in_trail(&self, placed: &PlacedObject, time: i64, shift: Point) -> bool {
        placed.object.motion.velocity() != Motion { period: self.period, shift }.velocity()
            && self.has_moved(&Vec::from_iter(placed.at(time)), shift)
    }
}

/// The apgcodes of a run that has been proved to grow by `law`. That holds only in the end, so the
/// run goes on until its sources and ash are final. `None` if a limit comes first.
pub(super) fn census(
    run: &mut PatternRun,
    law: &LinearLaw,
    limits: &Limits,
    control: &mut Control,
) -> Result<Option<Vec<String>>> {
    // What a used cache saves would count toward the limit on work.
    let options = run.snapshot()?.options;
    let mut cache = ObjectCache::new(ListStepper::new(run.universe.rule(), options.simd()));
    control.attempt(MAX_WORK, |control| {
        loop {
            run.align(cache.stepper.background_period(), control)?;
            let apgcodes = census_if_final(run, law, &mut cache, control)?;
            if apgcodes.is_some() || run.time() >= limits.generations() {
                return Ok(apgcodes);
            }
            run.advance_to(limits.generations().min(2 * run.time() + law.period), control)?;
        }
    })
}

fn census_if_final(
    run: &PatternRun,
    &LinearLaw { period, ref shifts }: &LinearLaw,
    cache: &mut ObjectCache,
    control: &mut Control,
) -> Result<Option<Vec<String>>> {
    let mut now = run.snapshot()?;
    let (rule, options) = (cache.stepper.rule.clone(), now.options.clone());
    let periods = (LATE_GENERATIONS.max(4 * now.time) / period + 1).next_power_of_two();
    let late_time = (periods * period) as i64;
    (now.options, now.time) = (options.clone().engine(EngineKind::HashLife), 0);
    let mut late = now.resume()?;
    late.advance_to(late_time as u64, control)?;
    let sample = LateSample { cells: late.pattern()?, periods: periods as i64, period };

    let (mut ash, mut rest) = (Ash { objects: Vec::new(), time: 0 }, Vec::new());
    let (mut apgcodes, mut rise) = (Vec::new(), 0);
    for group in independent_groups(cache, &run.cells()?, period, control)? {
        if let Some((object, origin)) = cache.find(&group, period, control)? {
            let placed = PlacedObject { object, origin, epoch: 0 };
            if !shifts.iter().any(|&shift| sample.has_in_trail(&placed, 0, shift)) {
                if !sample.has(placed.at(late_time)) {
                    return Ok(None);
                }
                ash.objects.push(placed);
                continue;
            }
        } else if let Some(source) = Source::new(&group, period, (&rule, &options), control)? {
            rise += source.rise;
            apgcodes.push(source.apgcode);
        } else if !shifts.iter().any(|&shift| sample.has_moved(&group, shift)) {
            return Ok(None);
        }
        rest.extend(group);
    }

    let Some(whole) = Source::new(&rest, period, (&rule, &options), control)? else {
        return Ok(None);
    };
    let expected = i128::from(whole.rise) * i128::from(periods) + rest.len() as i128;
    if i128::from(late.population()) - i128::from(ash.population_at(late_time)) != expected {
        return Ok(None);
    }
    // Sources whose outputs meet are counted as one.
    if rise != whole.rise {
        apgcodes = vec![whole.apgcode];
    }
    apgcodes.extend(ash.apgcodes(&cache.stepper, control)?);
    Ok(Some(apgcodes))
}
