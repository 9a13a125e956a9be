//! What a pattern that grows linearly consists of: the trails between its parts, and their sources.
//!
//! One period of a trail is cut from its middle, and closed into a tube. It is then separate
//! objects or a *wick*, which holds together only as an endless line. A part *emits* the objects
//! that move away from it along a trail, and *absorbs* those that come toward it.

use super::parts::SamplePair;
use super::period::prime_factors;
use super::triangles::Triangulation;
use crate::analysis::Class;
use crate::ash::cells::{LiveCell, Motion, Point, cells_of, in_row_order, moved, negated, sum};
use crate::ash::grid::Grid;
use crate::ash::object::{Object, ObjectCache};
use crate::ash::separate::{objects_among, pieces};
use crate::ash::stepper::ListStepper;
use crate::ash::{Ash, PlacedObject};
use crate::geometry::SmallRect;
use crate::{Control, Int, Result};
use std::collections::BTreeMap;

/// The longest periods that the objects of a trail are tried for, in turn.
const OBJECT_PERIODS: [u64; 4] = [16, 128, 1024, 8192];
/// Only a trail with at most this many cells in a period, times the period tried, is taken apart.
const MAX_STEPPED_CELLS: u64 = 1 << 25;
/// How many places are tried for cutting a line of close objects between two of them.
const MAX_CUTS: usize = 64;

/// A gun, puffer, rake or wickstretcher.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) class: Class,
    /// In its own period.
    pub(crate) motion: Motion,
    /// The apgcodes and counts of one period's output.
    pub(crate) emits: BTreeMap<String, u64>,
}

struct Trail {
    /// The shifts of the parts at its ends. The second is further along `axis`.
    ends: [Point; 2],
    axis: usize,
    /// The least move along the trail that leaves it as it is.
    spacing: Point,
    tube: Grid,
    ash: Ash,
    /// The apgcode and motion of each separate object in one `spacing`.
    objects: Vec<(String, Motion)>,
    has_wick: bool,
}

/// One `spacing` of a trail, with the fields that [`Trail`] has. It has no cells if they are too
/// many.
pub(super) struct TrailSample {
    pub(super) ends: [Point; 2],
    axis: usize,
    spacing: Point,
    cells: Option<Vec<LiveCell>>,
}

/// The trails of a law that has no field. `None` if they do not account for the rise in population.
pub(super) fn cut(
    samples: &SamplePair,
    law: &Triangulation,
    control: &mut Control,
) -> Result<Option<Vec<TrailSample>>> {
    let (mut trails, mut rise, budget) = (Vec::new(), Int::ZERO, samples.budget);
    for mut ends in law.inner_sides() {
        let axis = usize::from(ends[0][1].abs_diff(ends[1][1]) > ends[0][0].abs_diff(ends[1][0]));
        ends.sort_by_key(|end| end[axis]);
        let middle = sum(ends[0], ends[1]).map(|twice| twice as f64 * samples.periods / 2.0);
        let middle = middle.map(|cells| Int::from(cells as i64));
        // No other side comes this close to the middle of one.
        let around = SmallRect::square((0, 0), 0).grown(law.least_height_cells as i64 / 4);
        let slice = |start: i64, length: i64| {
            let mut slice = around;
            (slice.start[axis], slice.end[axis]) = (start, start + length);
            slice.to_rect(&middle)
        };
        let growth = sum(ends[1], negated(ends[0]));
        let piece = samples.after.inside(&slice(0, 2 * growth[axis]), budget)?;
        if piece.is_empty() {
            continue;
        }
        rise += piece.inside(&slice(0, growth[axis]), budget)?.population();
        let steps = num_integer::gcd(growth[0], growth[1]);
        let times = |count: u64| growth.map(|cells| cells / steps * count as i64);
        let spacing = times(least_divisor(steps as u64, |count| {
            let by = times(count);
            let [here, there] = [0, by[axis]].map(|start| slice(start, growth[axis]));
            let moved = piece.inside(&here, budget)?.moved(&by[0].into(), &by[1].into(), budget)?;
            control.spend(50 * piece.size_bytes() as u64, || Int::ZERO)?;
            Ok(moved == piece.inside(&there, budget)?)
        })?);
        let one = piece.inside(&slice(0, spacing[axis]), budget)?;
        let is_small = one.population() <= (MAX_STEPPED_CELLS / OBJECT_PERIODS[0]).into();
        let cells = is_small.then(|| cells_of(&one, &middle)).transpose()?;
        trails.push(TrailSample { ends, axis, spacing, cells });
    }
    Ok((rise == samples.after.population() - samples.before.population()).then_some(trails))
}

/// The main source of trails that grow by a law of this period, and the period to report. `None` if
/// they cannot be taken apart.
pub(super) fn describe(
    samples: &[TrailSample],
    period: u64,
    cache: &mut ObjectCache,
    control: &mut Control,
) -> Result<Option<(Source, u64)>> {
    let trails = samples.iter().map(|sample| Trail::new(sample, period, cache, control));
    let Some(trails) = trails.collect::<Result<Option<Vec<_>>>>()? else { return Ok(None) };
    let step = cache.stepper.background_period();
    let Some(source) = main_source(&trails, period, step)? else { return Ok(None) };
    // A bare wick has the longer period of its two ends.
    let mut longest = source.motion.period;
    for wick in trails.iter().filter(|trail| trail.has_wick && source.emits.is_empty()) {
        for shift in wick.ends {
            longest = longest.max(own_motion(Motion { period, shift }, &trails, step)?.period);
        }
    }
    Ok(Some((source, longest)))
}

/// The least divisor of `number` for which `holds` is true. It must be true of that one's
/// multiples and of no others.
fn least_divisor(mut number: u64, mut holds: impl FnMut(u64) -> Result<bool>) -> Result<u64> {
    for prime in prime_factors(number) {
        while number.is_multiple_of(prime) && holds(number / prime)? {
            number /= prime;
        }
    }
    Ok(number)
}

impl Trail {
    /// `None` if the cells do not repeat soon enough.
    fn new(
        sample: &TrailSample,
        law_period: u64,
        cache: &mut ObjectCache,
        control: &mut Control,
    ) -> Result<Option<Self>> {
        let TrailSample { ends, axis, spacing, cells: Some(ref cells) } = *sample else {
            return Ok(None);
        };
        let (tube, ash) = (Grid::tube(axis, spacing), Ash { objects: Vec::new(), time: 0 });
        let mut trail =
            Self { ends, axis, spacing, tube, ash, objects: Vec::new(), has_wick: false };
        // This finds ships of many pieces, such as Corderships, but no wicks.
        let pieces = pieces(cache, &trail.tube, cells, control)?;
        trail.ash.objects = objects_among(cache, &trail.tube, (cells, pieces), control)?;
        if trail.ash.population_at(0) == cells.len() as u64 {
            trail.name_objects(&cache.stepper, control)?;
            if !trail.has_wick {
                return Ok(Some(trail));
            }
        }
        let is_affordable = |period: &u64| period * cells.len() as u64 <= MAX_STEPPED_CELLS;
        for period in OBJECT_PERIODS.into_iter().take_while(is_affordable) {
            let mut ash = Ash::partition(cache, &trail.tube, cells, 0, period, control)?;
            if ash.is_none() && period > OBJECT_PERIODS[0] {
                ash = trail.as_wave(cells, [period, law_period], &cache.stepper, control)?;
            }
            if let Some(ash) = ash {
                trail.ash = ash;
                trail.name_objects(&cache.stepper, control)?;
                return Ok(Some(trail));
            }
        }
        Ok(None)
    }

    /// The cells as one object, if they keep pace with an end. A closed line has no first cell by
    /// which its move could be seen, so it would otherwise repeat only after a whole lap.
    fn as_wave(
        &self,
        cells: &[LiveCell],
        [max_period, law_period]: [u64; 2],
        stepper: &ListStepper,
        control: &mut Control,
    ) -> Result<Option<Ash>> {
        let mut phases = vec![self.wrapped(cells.iter().copied())];
        for period in 1..=max_period {
            let next = self.tube.step(stepper, &phases[phases.len() - 1], period % 2 == 0);
            stepper.report(0, control)?;
            for shift in self.ends {
                let (step, generations) = Motion { period: law_period, shift }.velocity();
                let shift = step.map(|cells| cells * (period / generations) as i64);
                if period.is_multiple_of(num_integer::lcm(generations, stepper.background_period()))
                    && next.len() == cells.len()
                    && next == self.wrapped(moved(cells, shift))
                {
                    let object = Object::new(Motion { period, shift }, phases).into();
                    let objects = vec![PlacedObject { object, origin: [0; 2], epoch: 0 }];
                    return Ok(Some(Ash { objects, time: 0 }));
                }
            }
            phases.push(next);
        }
        Ok(None)
    }

    fn name_objects(&mut self, stepper: &ListStepper, control: &mut Control) -> Result<()> {
        (self.objects, self.has_wick) = (Vec::new(), false);
        for placed in &self.ash.objects {
            let Some(object) = self.cut_out(placed, stepper, control)? else {
                self.has_wick = true;
                continue;
            };
            let codes = object.parts(stepper, control)?.iter();
            self.objects.extend(codes.map(|code| (code.clone(), object.motion)));
        }
        Ok(())
    }

    fn wrapped(&self, cells: impl Iterator<Item = LiveCell>) -> Vec<LiveCell> {
        in_row_order(cells.map(|cell| self.tube.source(cell)))
    }

    /// An object of the plane whose copies make up `placed`, which is one of the tube. Ships that
    /// follow each other closely are one object of the tube, and a straight cut parts them.
    fn cut_out(
        &self,
        placed: &PlacedObject,
        stepper: &ListStepper,
        control: &mut Control,
    ) -> Result<Option<Object>> {
        let cells = self.wrapped(placed.at(0));
        let max_period = placed.object.motion.period.max(OBJECT_PERIODS[0]);
        let mut cuts: Vec<i64> = cells.iter().map(|cell| cell.position()[self.axis]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let cut_at = |&cut: &i64| {
            let is_before = |cell: &LiveCell| cell.position()[self.axis] < cut;
            let onward = |cell| if is_before(&cell) { cell.moved(self.spacing) } else { cell };
            in_row_order(cells.iter().copied().map(onward))
        };
        let pieces = cuts.iter().take(MAX_CUTS).map(cut_at);
        for piece in std::iter::once(placed.at(0).collect()).chain(pieces) {
            let Some(object) = Object::find(stepper, piece, max_period, control)? else { continue };
            let steps_alike = |time: i64| {
                self.tube.step(stepper, &self.wrapped(object.at(time)), time % 2 == 1)
                    == self.wrapped(object.at(time + 1))
            };
            if (0..object.motion.period as i64).all(steps_alike) {
                return Ok(Some(object));
            }
        }
        Ok(None)
    }

    /// Whether it looks the same after one period to something that has this motion.
    fn repeats_for(&self, motion: Motion) -> bool {
        let at = |time| self.wrapped(self.ash.objects.iter().flat_map(|placed| placed.at(time)));
        at(motion.period as i64) == self.wrapped(moved(&at(0), motion.shift))
    }

    /// How many of an object leave one end in a generation. It is negative if they arrive there.
    fn flow(&self, object: Motion, end: Motion) -> f64 {
        let scaled = |a: Motion, b: Motion| i128::from(a.shift[self.axis]) * i128::from(b.period);
        let ahead = (scaled(object, end) - scaled(end, object)) as f64;
        let outward = if end.shift == self.ends[0] { ahead } else { -ahead };
        outward / (object.period as f64 * end.period as f64 * self.spacing[self.axis] as f64)
    }
}

/// The source with the longest period, with the output of all that have its class, speed and
/// period. A part that absorbs objects only converts them, and counts only if all sources do.
fn main_source(trails: &[Trail], period: u64, step: u64) -> Result<Option<Source>> {
    let mut shifts: Vec<Point> = trails.iter().flat_map(|trail| trail.ends).collect();
    shifts.sort_unstable();
    shifts.dedup();
    let mut sources = Vec::new();
    for shift in shifts {
        sources.extend(source_at(Motion { period, shift }, trails, step)?);
    }
    if sources.iter().any(|(_, absorbs)| !absorbs) {
        sources.retain(|(_, absorbs)| !absorbs);
    }
    let kind = |source: &Source| {
        let [dx, dy] = source.motion.shift.map(i64::abs);
        (source.motion.period, dx.max(dy), dx.min(dy), source.class as u8)
    };
    let sources = || sources.iter().map(|(source, _)| source);
    let Some(main) = sources().max_by_key(|source| kind(source)) else { return Ok(None) };
    let mut emits = BTreeMap::new();
    for (code, count) in sources().filter(|one| kind(one) == kind(main)).flat_map(|one| &one.emits)
    {
        *emits.entry(code.clone()).or_default() += count;
    }
    Ok(Some(Source { emits, ..*main }))
}

/// The least motion after which the part's trails look the same to it, in a multiple of `step`
/// generations.
fn own_motion(part: Motion, trails: &[Trail], step: u64) -> Result<Motion> {
    let own = || trails.iter().filter(|trail| trail.ends.contains(&part.shift));
    let (cells, generations) = part.velocity();
    let in_period = |period: u64| Motion {
        period,
        shift: cells.map(|cells| cells * (period / generations) as i64),
    };
    let period = least_divisor(part.period, |period| {
        Ok(period.is_multiple_of(num_integer::lcm(generations, step))
            && own().all(|trail| trail.repeats_for(in_period(period))))
    });
    period.map(in_period)
}

/// The part with this motion, if it is a source, and whether it also absorbs objects.
fn source_at(part: Motion, trails: &[Trail], step: u64) -> Result<Option<(Source, bool)>> {
    let own = || trails.iter().filter(|trail| trail.ends.contains(&part.shift));
    let motion = own_motion(part, trails, step)?;
    // A wick is stretched by the faster of its ends.
    let speed = |shift: Point| shift.map(|cells| i128::from(cells).pow(2)).iter().sum::<i128>();
    let stretches = |trail: &Trail| trail.ends.iter().all(|&end| speed(end) <= speed(part.shift));
    let has_wick = own().any(|trail| trail.has_wick && stretches(trail));
    let (mut flows, mut absorbs, mut has_debris) = (BTreeMap::<_, f64>::new(), false, false);
    for (trail, (code, object)) in own().flat_map(|t| t.objects.iter().map(move |one| (t, one))) {
        let flow = trail.flow(*object, part);
        absorbs |= flow < 0.0;
        if flow > 0.0 {
            has_debris |= !object.moves();
            *flows.entry(code.clone()).or_default() += flow * motion.period as f64;
        }
    }
    let class = match () {
        () if has_wick => Class::Wickstretcher,
        () if flows.is_empty() => return Ok(None),
        () if !part.moves() => Class::Gun,
        () if has_debris => Class::Puffer,
        () => Class::Rake,
    };
    let emits = flows.into_iter().map(|(code, count)| (code, count.round() as u64)).collect();
    Ok(Some((Source { class, motion, emits }, absorbs)))
}
