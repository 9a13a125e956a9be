//! From a pattern's fate to the report on it.

use super::Limits;
use super::apgcode::{MAX_SHAPE_CELLS, apgcode, oversized};
use super::cycle::CycleFigures;
use super::fate::{Fate, fills_empty_space, find_fate, is_listable};
use super::grid::unroll;
use super::growth::GrowthVerdict;
use super::lifespan::settling_point;
use super::listing::fits_in_list;
use super::report::{Identification, Kind};
use super::run::{PatternRun, RunSnapshot};
use crate::ash::cells::{Motion, cells_of};
use crate::ash::grid::Grid;
use crate::ash::object::ObjectCache;
use crate::ash::stepper::ListStepper;
use crate::ash::{Ash, Settling};
use crate::{Control, Document, Int, Options, Result, Topology};

/// A census is taken of a cycle with at most this many cells in all its phases.
const MAX_CENSUS_CELLS: u64 = 1 << 26;
/// A lap of a grid can be far longer than any object's period, so a census first tries this one.
const USUAL_OBJECT_PERIOD: u64 = 256;

/// Says what a pattern is, or what it turns into. The report's numbers count generations from the
/// pattern as given, whatever number its document has for it.
///
/// A History, Super or Investigator pattern is identified by its live cells, unless it has cells
/// that act on them.
///
/// ```
/// use lidka::analysis::{Kind, Limits, identify};
/// use lidka::{Control, Document, Options};
///
/// let r_pentomino: Document = "b2o$2o$bo!".parse()?;
/// let report = identify(&r_pentomino, &Limits::new(), &Options::new(), &mut Control::new())?;
/// assert_eq!((report.kind(), report.lifespan()), (Kind::Settles, Some(1103)));
/// # Ok::<(), lidka::Error>(())
/// ```
///
/// # Errors
/// If memory runs out, or `control` stops the call; calling again starts afresh. Reaching one of
/// `limits` is no error.
pub fn identify(
    document: &Document,
    limits: &Limits,
    options: &Options,
    control: &mut Control,
) -> Result<Identification> {
    let options = &options.cancelled_by(control.cancel_check());
    let plain = document.without_idle_marks(&options.with_default_memory().budget())?;
    let report = Identification::unknown(&plain, document.rule());
    let cache = ObjectCache::new(ListStepper::new(plain.rule(), options.simd()));
    let mut classifier = Classifier { first: at_origin(plain, options)?, cache, limits, report };
    classifier.conclude(control)?;
    Ok(classifier.report)
}

/// How the pattern repeats, with any marks that it has, if it is itself an object.
pub(super) fn own_motion(
    document: &Document,
    limits: &Limits,
    options: &Options,
    control: &mut Control,
) -> Result<Option<Motion>> {
    let first = at_origin(document.clone(), options)?;
    let mut cache = ObjectCache::new(ListStepper::new(document.rule(), options.simd()));
    let motion =
        match find_fate(&mut first.resume()?, &first.document, &mut cache, limits, control)? {
            Fate::Cycles(motion) => Some(motion),
            Fate::Settles(ash, _) => ash.common_motion(&Grid::PLANE),
            Fate::Dies { .. } => Some(Motion { period: 1, shift: [0; 2] }),
            _ => None,
        };
    let Some(motion) = motion else { return Ok(None) };
    let mut run = first.resume()?;
    let start = run.save()?;
    run.advance_to(motion.period, control)?;
    Ok(run.shift_since(&start)?.map(|_| motion))
}

/// The start of a run, with the pattern's corner at (0, 0) if it is on the plane.
fn at_origin(mut document: Document, options: &Options) -> Result<RunSnapshot> {
    if let Some(bounds) =
        document.pattern().bounds().filter(|_| *document.topology() == Topology::PLANE)
    {
        // Moving a quadtree can briefly take more memory than the caller allows for running it.
        let budget = options.with_default_memory().budget();
        let left = bounds.x() - u8::from(document.rule().is_triangular() && bounds.corner_is_odd());
        let at_origin = document.pattern().moved(&-left, &-bounds.y(), &budget)?;
        document.replace_cells(at_origin, document.generation().clone());
    }
    Ok(RunSnapshot::first(document, options))
}

/// The objects in a cycle, unless they are too large or the grid's edges have a part in it. The run
/// stands at an even generation if the background blinks.
pub(super) fn ash_of_cycle(
    run: &PatternRun,
    motion: Motion,
    cache: &mut ObjectCache,
    limits: &Limits,
    control: &mut Control,
) -> Result<Option<Ash>> {
    if run.population().saturating_mul(motion.period) > MAX_CENSUS_CELLS
        || !is_listable(run, limits)
    {
        return Ok(None);
    }
    let mut cells = run.cells()?;
    let inside = unroll(&mut cells, run.universe.topology(), cache.stepper.reach());
    let mut prove = |max_period| Ash::prove(cache, &cells, 0, max_period, control);
    let attempt = match prove(motion.period.min(USUAL_OBJECT_PERIOD))? {
        Settling::NotPeriodic if motion.period > USUAL_OBJECT_PERIOD => prove(motion.period)?,
        attempt => attempt,
    };
    Ok(match attempt {
        Settling::Settled(ash) if ash.objects.iter().all(|placed| inside.holds(placed)) => {
            Some(ash)
        }
        _ => None,
    })
}

struct Classifier<'a> {
    first: RunSnapshot,
    cache: ObjectCache,
    limits: &'a Limits,
    report: Identification,
}

impl Classifier<'_> {
    fn conclude(&mut self, control: &mut Control) -> Result<()> {
        let mut run = self.first.resume()?;
        match find_fate(&mut run, &self.first.document, &mut self.cache, self.limits, control)? {
            Fate::Dies { is_just_now: true } => self.record_end(Kind::Dies, &run),
            Fate::Dies { .. } => {
                let first = self.first.clone();
                let end =
                    first.first_where(run.time(), control, |run, _| Ok(run.population() == 0))?;
                self.record_end(Kind::Dies, &end);
            }
            Fate::Cycles(motion) => {
                self.record_cycle(motion, run.time() - motion.period, control)?
            }
            Fate::Settles(ash, unsettled) => {
                let end = settling_point(
                    unsettled.as_deref().unwrap_or(&self.first),
                    &ash,
                    &self.cache,
                    control,
                )?;
                match ash.common_motion(&Grid::PLANE).filter(|_| end.time() == 0) {
                    Some(motion) => self.record_object(motion, end, control)?,
                    None => {
                        self.record_end(Kind::Settles, &end);
                        self.report.set_census(ash.census(&self.cache.stepper, control)?);
                    }
                }
            }
            Fate::Grows(verdict) => {
                self.report.kind = Kind::Grows;
                if let GrowthVerdict::Linear { period, source, .. } = verdict {
                    (self.report.growth_period, self.report.source) = (Some(period), source);
                }
            }
            Fate::Unknown(undecided) => {
                self.report.last_seen = Some((run.time(), run.universe.population(), undecided));
            }
        }
        Ok(())
    }

    fn has_apgcodes(&self) -> bool {
        let document = &self.first.document;
        *document.topology() == Topology::PLANE && !document.rule().is_triangular()
    }

    fn record_end(&mut self, kind: Kind, end: &PatternRun) {
        self.report.kind = kind;
        self.report.end = Some((end.time(), end.universe.population()));
    }

    /// The whole pattern repeats, from `latest` if not before.
    fn record_cycle(&mut self, motion: Motion, latest: u64, control: &mut Control) -> Result<()> {
        let mut start = self.first.clone().first_where(latest, control, |run, control| {
            let saved = run.save()?;
            run.advance_to(run.time() + motion.period, control)?;
            Ok(run.shift_since(&saved)?.is_some())
        })?;
        if start.time() == 0 {
            return self.record_object(motion, start, control);
        }
        self.record_end(Kind::Settles, &start);
        self.report.motion = Some(motion);
        start.align(self.cache.stepper.background_period(), control)?;
        if !fills_empty_space(&self.first.document)
            && let Some(ash) = ash_of_cycle(&start, motion, &mut self.cache, self.limits, control)?
        {
            self.report.set_census(ash.census(&self.cache.stepper, control)?);
        }
        if self.report.census.is_none() && self.has_apgcodes() {
            self.report.set_census([(oversized(motion, start.universe.population()).as_str(), 1)]);
        }
        Ok(())
    }

    fn measure_cycle(
        &self,
        motion: Motion,
        run: &PatternRun,
        control: &mut Control,
    ) -> Result<Option<CycleFigures>> {
        let topology = self.first.document.topology();
        let is_small = CycleFigures::is_affordable(motion, run.population())
            && run.universe.bounds().as_ref().is_none_or(fits_in_list);
        let grid =
            Grid::new(topology).filter(|_| is_small && !fills_empty_space(&self.first.document));
        let Some(grid) = grid else { return Ok(None) };
        let cells = cells_of(&run.pattern()?, &<[i64; 2]>::from(topology.corner()).map(Int::from))?;
        let budget = self.first.options.with_default_memory().budget();
        CycleFigures::measure(
            &cells,
            motion,
            (&grid, topology),
            &self.cache.stepper,
            &budget,
            control,
        )
    }

    /// The pattern, at which `run` stands, is itself an object.
    fn record_object(
        &mut self,
        motion: Motion,
        mut run: PatternRun,
        control: &mut Control,
    ) -> Result<()> {
        self.report.motion = Some(motion);
        self.report.kind = match motion {
            _ if motion.moves() => Kind::Spaceship,
            Motion { period: 1, .. } => Kind::StillLife,
            _ => Kind::Oscillator,
        };
        run.align(self.cache.stepper.background_period(), control)?;
        self.report.figures = self.measure_cycle(motion, &run, control)?;
        if self.has_apgcodes() {
            let stepper = &self.cache.stepper;
            // Another phase may have far fewer cells than this one.
            let may_fit =
                run.population() <= 4 * MAX_SHAPE_CELLS as u64 && is_listable(&run, self.limits);
            self.report.apgcode = Some(match may_fit {
                true => apgcode(stepper, &run.cells()?, motion, control)?,
                false => oversized(motion, run.universe.population()),
            });
        }
        Ok(())
    }
}
