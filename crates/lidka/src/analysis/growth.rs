//! Showing that a pattern grows for ever.
//!
//! Look at a gun, puffer, wickstretcher or breeder once in each period. It consists of a few
//! *parts*, each with a shift of its own (the gun, the first glider, the debris of the start), and
//! of regular trails and fields stretched between them. Write a sample as a polynomial with a term
//! for each cell. Subtracting from each sample the one before, moved by a part's shift, removes
//! that part and what trails from it, and doing so for all parts leaves nothing. That is an exact
//! law, checked on every cell, which gives each sample from those before.
//!
//! The law can still break where parts meet for the first time, as when a stream of gliders reaches
//! a distant eater. So it counts only once every part is clear of, and leaving, every line between
//! two others. From then on the same few neighbourhoods recur, in a cycle that the shifts bound,
//! and the law is checked through that cycle.

use super::run::RunSnapshot;
use crate::ash::cells::{LiveCell, Point, bounds_of, moved, negated, sum};
use crate::geometry::SmallRect;
use crate::{Control, Int, Result, Topology};

const MAX_PARTS: usize = 14;
/// The longest cycle of neighbourhoods, in periods, that is checked.
const MAX_CYCLE_PERIODS: u64 = 1024;

/// Cells in row order, each with a coefficient that is not 0.
type Polynomial = Vec<(LiveCell, i32)>;

pub(super) enum GrowthVerdict {
    /// The population rises steadily, and the slowest source repeats in this many generations.
    Linear {
        period: u64,
    },
    Quadratic,
    /// The law holds for now, but proves nothing for this many more generations.
    Premature {
        generations: u64,
    },
}

/// Looks for the law in samples `period` apart. `None` if it fails or the population is bounded.
pub(super) fn examine(
    start: &RunSnapshot,
    period: u64,
    control: &mut Control,
) -> Result<Option<GrowthVerdict>> {
    let mut run = start.resume()?;
    let mut sample = |index: usize, control: &mut Control| -> Result<Polynomial> {
        run.advance_to(start.time + index as u64 * period, control)?;
        let cells = run.cells()?;
        control.spend(100 * cells.len() as u64, || Int::from(start.time))?;
        Ok(cells.into_iter().map(|cell| (cell, 1)).collect())
    };
    let mut samples = Vec::new();
    let mut shifts: Vec<Point> = Vec::new();
    loop {
        while samples.len() < shifts.len() + 3 {
            samples.push(sample(samples.len(), control)?);
        }
        let remainders = GrowthLaw::new(&shifts).remainders(&samples);
        if remainders.iter().all(Vec::is_empty) {
            break;
        }
        match leading_shift(&remainders) {
            Some(shift) if shifts.len() < MAX_PARTS && !shifts.contains(&shift) => {
                shifts.push(shift)
            }
            _ => return Ok(None),
        }
    }
    let [first, second, third] = [0, 1, 2].map(|index| samples[index].len());
    let is_quadratic = first + third > 2 * second;
    if !is_quadratic && (second <= first || first + third < 2 * second) {
        return Ok(None);
    }

    let parts: Vec<MovingPart> =
        shifts.iter().filter_map(|&shift| MovingPart::new(shift, &shifts, &samples)).collect();
    // How far a change can spread in one period.
    let light_cells = (period * start.document.rule().reach() as u64) as i64;
    let periods_to_wait = periods_until_clear(&parts, 2 * light_cells);
    if periods_to_wait > 0 {
        let generations = periods_to_wait.saturating_mul(period);
        return Ok(Some(GrowthVerdict::Premature { generations }));
    }
    let cycle = longest_cycle(&parts);
    if cycle > MAX_CYCLE_PERIODS {
        return Ok(None);
    }
    let mut law = GrowthLaw::new(&shifts);
    law.remainders(&samples);
    for index in samples.len()..samples.len() + cycle as usize {
        if law.remainder(sample(index, control)?).is_some_and(|remainder| !remainder.is_empty()) {
            return Ok(None);
        }
    }
    if is_quadratic {
        return Ok(Some(GrowthVerdict::Quadratic));
    }
    let period = source_period(start, period, &parts, light_cells, control)?;
    Ok(Some(GrowthVerdict::Linear { period }))
}

/// Takes samples in order, and removes the parts with the given shifts from them.
struct GrowthLaw {
    /// Each shift, with the last polynomial from which its part was to be removed.
    stages: Vec<(Point, Option<Polynomial>)>,
}

impl GrowthLaw {
    fn new(shifts: &[Point]) -> Self {
        Self { stages: shifts.iter().map(|&shift| (shift, None)).collect() }
    }

    /// What is left of `sample`; `None` until there has been one sample for each shift.
    fn remainder(&mut self, mut sample: Polynomial) -> Option<Polynomial> {
        for (shift, previous) in &mut self.stages {
            let remainder = previous.as_ref().map(|previous| difference(&sample, previous, *shift));
            *previous = Some(sample);
            sample = remainder?;
        }
        Some(sample)
    }

    fn remainders(&mut self, samples: &[Polynomial]) -> Vec<Polynomial> {
        samples.iter().filter_map(|sample| self.remainder(sample.clone())).collect()
    }
}

/// `later`, less `earlier` moved by `shift`.
fn difference(later: &Polynomial, earlier: &Polynomial, shift: Point) -> Polynomial {
    let mut terms = Vec::new();
    let mut earlier = earlier.iter().map(|&(cell, factor)| (cell.moved(shift), -factor)).peekable();
    for &(cell, factor) in later {
        terms.extend(std::iter::from_fn(|| earlier.next_if(|term| term.0 < cell)));
        let factor = factor + earlier.next_if(|term| term.0 == cell).map_or(0, |term| term.1);
        terms.extend((factor != 0).then_some((cell, factor)));
    }
    terms.extend(earlier);
    terms
}

/// The shift of the first term of three polynomials, if it is steady. A first term is at the end
/// of any trail that it is on, so it belongs to a part.
fn leading_shift(remainders: &[Polynomial]) -> Option<Point> {
    let [(a, factor), b, c] =
        [*remainders[0].first()?, *remainders[1].first()?, *remainders[2].first()?];
    let shift = [b.0.x - a.x, b.0.y - a.y];
    (b == (a.moved(shift), factor) && c == (b.0.moved(shift), factor)).then_some(shift)
}

/// Everything that moves by one shift and is not a trail, with where it is in the first sample.
struct MovingPart {
    shift: Point,
    bounds: SmallRect,
}

impl MovingPart {
    fn new(shift: Point, shifts: &[Point], samples: &[Polynomial]) -> Option<Self> {
        let others: Vec<Point> = shifts.iter().copied().filter(|&other| other != shift).collect();
        let alone = GrowthLaw::new(&others).remainders(&samples[..shifts.len()]).pop()?;
        let SmallRect { start: mut first, end } = bounds_of(alone.iter().map(|term| &term.0));
        let mut last = sum(end, [-1; 2]);
        // Removing another part has left this one in two copies, one moved by each one's shift.
        for other in others {
            for axis in 0..2 {
                first[axis] -= shift[axis].min(other[axis]);
                last[axis] -= shift[axis].max(other[axis]);
            }
        }
        let bounds = bounds_of(&[first, last].map(|[x, y]| LiveCell::live(x, y)));
        (!alone.is_empty()).then_some(Self { shift, bounds })
    }

    /// The least and the greatest position of its bounds along `direction`.
    fn span(&self, direction: [f64; 2]) -> [f64; 2] {
        let SmallRect { start, end } = self.bounds;
        let ends = |axis: usize| [start[axis], end[axis] - 1].map(|at| at as f64 * direction[axis]);
        let ([a, b], [c, d]) = (ends(0), ends(1));
        [a.min(b) + c.min(d), a.max(b) + c.max(d)]
    }
}

fn between(from: &MovingPart, to: &MovingPart) -> Point {
    sum(to.shift, negated(from.shift))
}

fn dot(a: Point, b: Point) -> i64 {
    a[0] * b[0] + a[1] * b[1]
}

fn cross(a: Point, b: Point) -> i64 {
    a[0] * b[1] - a[1] * b[0]
}

/// How long until every part is, for good, `margin` cells from every other, and from every line
/// between two others that it does not stay on.
fn periods_until_clear(parts: &[MovingPart], margin: i64) -> u64 {
    let mut wait = 0.0f64;
    for (part, start) in parts.iter().flat_map(|part| parts.iter().map(move |start| (part, start)))
    {
        for end in parts {
            // The direction in which the part leaves the line, from the line's nearest point.
            let (line, to_part) = (between(start, end), between(start, part));
            let away = if dot(to_part, line) <= 0 {
                to_part
            } else if dot(to_part, line) >= dot(line, line) {
                between(end, part)
            } else {
                [-line[1], line[0]].map(|cells| cells * cross(line, to_part).signum())
            };
            if away == [0, 0] {
                continue;
            }
            let direction = away.map(|cells| cells as f64);
            let needed = (margin * (away[0].abs() + away[1].abs())) as f64;
            for other in [start, end] {
                let gap = part.span(direction)[0] - other.span(direction)[1];
                wait = wait.max((needed - gap) / dot(away, between(other, part)) as f64);
            }
        }
    }
    wait.ceil() as u64
}

/// The most periods after which a part on a trail or in a field, or a crossing of two trails, has
/// the same surroundings again. That is the denominator of its place between their ends.
fn longest_cycle(parts: &[MovingPart]) -> u64 {
    let denominator = |part: i64, whole: i64| {
        let is_inside = whole != 0 && (0.0..=1.0).contains(&(part as f64 / whole as f64));
        is_inside.then(|| (whole / num_integer::gcd(part, whole)).unsigned_abs())
    };
    let pairs =
        || parts.iter().flat_map(|from| parts.iter().map(move |to| (from, between(from, to))));
    let mut longest = 1;
    for ((a, line), (b, other)) in pairs().flat_map(|one| pairs().map(move |two| (one, two))) {
        let (offset, area) = (between(a, b), cross(line, other));
        let mut places = vec![[(cross(offset, other), area), (cross(offset, line), area)]];
        if cross(line, offset) == 0 {
            places.push([(dot(offset, line), dot(line, line)); 2]);
        }
        if offset == [0, 0] {
            let inner = parts.iter().map(|part| between(a, part));
            places.extend(inner.map(|to| [(cross(to, other), area), (cross(line, to), area)]));
        }
        for place in places {
            if let [Some(one), Some(two)] = place.map(|(part, whole)| denominator(part, whole)) {
                longest = longest.max(num_integer::lcm(one, two));
            }
        }
    }
    longest
}

/// The longest of the parts' own periods. A part's is the first divisor of `period` after which
/// the trails around it look the same from it, whatever oscillators happen to lie inside.
fn source_period(
    start: &RunSnapshot,
    period: u64,
    parts: &[MovingPart],
    light_cells: i64,
    control: &mut Control,
) -> Result<u64> {
    let mut run = start.resume()?;
    let before = run.cells()?;
    let step = start.document.rule().background_period_on(&Topology::PLANE);
    let mut open: Vec<&MovingPart> = parts.iter().collect();
    let mut longest = period;
    for time in
        (1..=period).filter(|&time| period.is_multiple_of(time) && time.is_multiple_of(step))
    {
        run.advance_to(start.time + time, control)?;
        let after = run.cells()?;
        let count = open.len();
        open.retain(|part| {
            let scaled = part.shift.map(|cells| cells * time as i64);
            let ring = |cell: &LiveCell| {
                cell.is_in(part.bounds.grown(2 * light_cells))
                    && !cell.is_in(part.bounds.grown(light_cells))
            };
            let followed = moved(&after, scaled.map(|cells| -cells / period as i64));
            let trails = || before.iter().copied().filter(ring);
            let is_whole = scaled.iter().all(|cells| cells % period as i64 == 0);
            trails().next().is_some() && !(is_whole && followed.filter(ring).eq(trails()))
        });
        if open.len() < count {
            longest = time;
        }
    }
    Ok(longest)
}
