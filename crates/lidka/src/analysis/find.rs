//! Finding a part within a pattern, in any orientation and phase, and replacing it.

use super::fate::fills_empty_space;
use super::listing::{fits_in_list, lease_for_list};
use super::table::write_table;
use crate::ash::cells::{LiveCell, Point, bounds_of, cells_of, in_row_order, moved, negated, sum};
use crate::ash::grid::{Grid, MAX_SIDE_BITS};
use crate::ash::object::Object;
use crate::ash::orientation::{Orientation, UNTURNED, named_in_order, turned};
use crate::ash::separate::MAX_SEPARATE_PERIOD;
use crate::ash::stepper::{ListStepper, WORK_PER_CELL};
use crate::budget::{Budget, Lease};
use crate::geometry::SmallRect;
use crate::json::{Field, json_records};
use crate::pattern::{BlockBuilder, Operation, Shape};
use crate::{Control, Document, Error, Int, Options, Pattern, Result, Rule};
use hashbrown::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

/// A listed cell, its dead neighbours, and its share of the windows that hold them.
const BYTES_PER_VARIANT_CELL: usize = 2 * size_of::<LiveCell>();

/// One place where [`find`] found the part.
#[derive(Clone, Debug)]
pub struct Match {
    origin: Arc<[Int; 2]>,
    /// The corner of its bounds, from the origin.
    corner: Point,
    variant: Arc<Variant>,
}

/// The part in one orientation and phase.
#[derive(Debug)]
struct Variant {
    /// With the corner of their bounds at (0, 0).
    cells: Vec<LiveCell>,
    /// Where that corner is when the part is turned about its own (0, 0).
    corner: Point,
    orientation: Orientation,
    name: &'static str,
    phase: u64,
}

impl Match {
    /// The leftmost column of its cells.
    pub fn x(&self) -> Int {
        &self.origin[0] + self.corner[0]
    }

    /// The top row of its cells.
    pub fn y(&self) -> Int {
        &self.origin[1] + self.corner[1]
    }

    /// How the part is turned there: `identity`, `rotate-90`, `rotate-180` or `rotate-270`, which
    /// are clockwise, or `flip-x`, `flip-y`, `transpose` or `anti-transpose`. Hexagons also have
    /// `rotate-60` and so on, and `mirror-0` and so on for the angle of an axis.
    pub fn orientation(&self) -> &'static str {
        self.variant.name
    }

    /// How many generations the part has been advanced.
    pub fn phase(&self) -> u64 {
        self.variant.phase
    }

    fn cells(&self) -> impl Iterator<Item = LiveCell> {
        moved(&self.variant.cells, self.corner)
    }
}

/// What [`find`] found, in reading order. It prints as a table.
#[derive(Clone, Debug)]
pub struct Matches(Vec<Match>);

impl std::ops::Deref for Matches {
    type Target = [Match];

    fn deref(&self) -> &[Match] {
        &self.0
    }
}

impl Matches {
    /// One JSON object on one line.
    pub fn to_json(&self) -> String {
        json_records("matches", self.iter(), |found| {
            [
                ("x", Field::Integer(found.x())),
                ("y", Field::Integer(found.y())),
                ("orientation", Field::Text(Some(found.orientation()))),
                ("phase", Field::Small(Some(found.phase() as i64))),
            ]
        })
    }
}

impl fmt::Display for Matches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("No matches.");
        }
        let row = |found: &Match| {
            let [x, y, phase] =
                [found.x(), found.y(), found.phase().into()].map(|it| it.to_string());
            [x, y, phase, found.orientation().to_owned()]
        };
        write_table(f, ["x", "y", "phase", "orientation"], 3, self.iter().map(row))
    }
}

/// Lists each place where `part` stands in a pattern with dead cells all around it.
///
/// The part may be in any orientation that the pattern's rule cannot tell apart and, if it repeats
/// under that rule within 1,024 generations, in any phase. Of several names for one place, a
/// rotation comes before a reflection, and then the lowest phase. History and Super patterns are
/// compared by their live cells.
///
/// ```
/// use lidka::{Control, Options, analysis::find};
///
/// let (block, gun) = ("block".parse()?, "gosper-gun".parse()?);
/// let found = find(&block, &gun, &Options::new(), &mut Control::new())?;
/// assert_eq!((found.len(), found[0].x(), found[0].y()), (2, 34.into(), 2.into()));
/// # Ok::<(), lidka::Error>(())
/// ```
///
/// # Errors
/// If the part is empty, is too large or has a state that the rule lacks, the matches do not fit in
/// memory, or `control` stops the call.
pub fn find(
    part: &Document,
    document: &Document,
    options: &Options,
    control: &mut Control,
) -> Result<Matches> {
    let budget = &options.cancelled_by(control.cancel_check()).budget();
    let mut finder = Finder::new(document, options, budget)?;
    let origin = corner_of(part.pattern());
    let cells = finder.cells_of_part(part, &origin, "the part")?;
    finder.find(cells, control).map(Matches)
}

/// Replaces each place that [`find`] lists for `part` by `new`.
///
/// Each copy of `new` is advanced and turned as the part is there, and stands to it as it does in
/// their own coordinates. An empty `new` removes the part.
///
/// # Errors
/// As [`find`].
pub fn replace(
    part: &Document,
    new: &Document,
    document: &Document,
    options: &Options,
    control: &mut Control,
) -> Result<Document> {
    let budget = &options.cancelled_by(control.cancel_check()).budget();
    let mut finder = Finder::new(document, options, budget)?;
    let origin = corner_of(part.pattern());
    let cells = finder.cells_of_part(part, &origin, "the part")?;
    let mut phases = vec![finder.cells_of_part(new, &origin, "the replacement")?];
    let matches = finder.find(cells, control)?;
    let Finder { stepper, lease, grid, .. } = &mut finder;

    let (mut removed, mut added) = (FarCells::new(budget), FarCells::new(budget));
    let mut turned_phases = HashMap::new();
    for found in &matches {
        let Variant { orientation, phase, corner, .. } = *found.variant;
        while phases.len() as u64 <= phase {
            let next = stepper.step(&phases[phases.len() - 1], phases.len() % 2 == 0);
            lease.grow(next.len() * BYTES_PER_VARIANT_CELL)?;
            stepper.report(0, control)?;
            phases.push(next);
        }
        let cells = turned_phases
            .entry((orientation, phase))
            .or_insert_with(|| turned(&phases[phase as usize], orientation));
        let placed = moved(cells, sum(found.corner, negated(corner)));
        let inside = |cell| grid.as_ref().map_or(cell, |grid| grid.source(cell));
        removed.add(&found.origin, found.cells().map(inside))?;
        added.add(&found.origin, placed.map(inside))?;
        stepper.report((cells.len() + found.variant.cells.len()) as u64 * 10, control)?;
    }
    let kept = document.pattern().combine(&removed.finish()?, Operation::Difference, budget)?;
    document.with_cells(added.finish()?.combine(&kept, Operation::Union, budget)?)
}

fn corner_of(pattern: &Pattern) -> [Int; 2] {
    let Some(bounds) = pattern.bounds() else { return [Int::ZERO; 2] };
    // Triangles keep their directions.
    [bounds.x() - u8::from(bounds.corner_is_odd()), bounds.y().clone()]
}

struct Finder<'a> {
    /// Its live cells, if it is a History or Super pattern.
    document: Document,
    /// If the edges are joined. Matches then count from its corner.
    grid: Option<Grid>,
    stepper: ListStepper,
    budget: &'a Budget,
    lease: Lease,
}

impl<'a> Finder<'a> {
    fn new(document: &Document, options: &Options, budget: &'a Budget) -> Result<Self> {
        let document = document.live_cells(budget)?;
        let stepper = ListStepper::new(document.rule(), options.simd());
        let fits = fits_in_list(&document.extent());
        let grid = Grid::new(document.topology()).filter(|grid| grid.has_images() && fits);
        Ok(Self { document, grid, stepper, budget, lease: budget.lease() })
    }

    fn cells_of_part(
        &mut self,
        part: &Document,
        origin: &[Int; 2],
        subject: &str,
    ) -> Result<Vec<LiveCell>> {
        let cells = part.live_cells(self.budget)?.pattern().clone();
        cells.check_states(self.document.rule()).map_err(|error| {
            Error::invalid(format!("{subject} does not suit the pattern: {}", error.message()))
        })?;
        if cells.bounds().is_some_and(|at| !fits_in_list(&at.moved(&-&origin[0], &-&origin[1]))) {
            return Err(Error::limit(format!(
                "{subject} reaches more than 2^{MAX_SIDE_BITS} cells from the corner of the part"
            )));
        }
        self.lease.grow(lease_for_list(&cells, subject, self.budget)?.bytes() / 2)?;
        cells_of(&cells, origin)
    }

    /// The distinct shapes that the part can have in the pattern's generation.
    fn variants(
        &mut self,
        first: Vec<LiveCell>,
        control: &mut Control,
    ) -> Result<Vec<Arc<Variant>>> {
        let (stepper, rule) = (&self.stepper, self.document.rule());
        let is_odd = self.document.generation().is_odd();
        let mut phases = vec![first];
        let mut step = 1;
        if !fills_empty_space(&self.document) {
            step = stepper.background_period() as usize;
            match Object::find(stepper, phases[0].clone(), MAX_SEPARATE_PERIOD, control)? {
                Some(object) => phases = object.phases,
                None if step == 2 => phases.push(stepper.step(&phases[0], false)),
                None => {}
            }
        }
        let orientations = if rule.is_triangular() { &[UNTURNED] } else { stepper.orientations() };
        let (mut variants, mut seen) = (Vec::new(), HashSet::new());
        for (orientation, name) in named_in_order(orientations) {
            for (phase, cells) in (0..).zip(&phases).skip(usize::from(is_odd) % step).step_by(step)
            {
                let cells = turned(cells, orientation);
                let corner = bounds_of(&cells).start;
                let cells: Vec<_> = moved(&cells, negated(corner)).collect();
                stepper.report(10 * cells.len() as u64 * WORK_PER_CELL, control)?;
                let direction = rule.is_triangular() && (corner[0] + corner[1]) % 2 != 0;
                if !cells.is_empty() && seen.insert((cells.clone(), direction)) {
                    self.lease.grow(cells.len() * BYTES_PER_VARIANT_CELL)?;
                    variants.push(Arc::new(Variant { cells, corner, orientation, name, phase }));
                }
            }
        }
        Ok(variants)
    }

    fn find(&mut self, part: Vec<LiveCell>, control: &mut Control) -> Result<Vec<Match>> {
        if part.is_empty() {
            return Err(Error::invalid("the part has no live cells"));
        }
        let variants = self.variants(part, control)?;
        let rule = self.document.rule();
        let shapes: Vec<Shape> = variants.iter().map(|it| shape_of(&it.cells, rule)).collect();
        let margin = variants.iter().flat_map(|it| bounds_of(&it.cells).end).max().unwrap_or(0);
        let searched = self.with_images(margin + 1)?;
        let (mut matches, mut last_origin) = (Vec::<Match>::new(), Arc::new([Int::ZERO; 2]));
        let charge = (&mut self.lease, 2 * size_of::<Match>());
        searched.for_each_match(
            &shapes,
            charge,
            self.budget,
            control,
            |origin, first, index| {
                if *origin != *last_origin {
                    last_origin = Arc::new(origin.clone());
                }
                let variant = variants[index].clone();
                let corner = sum(first, negated(variant.cells[0].position()));
                let found = Match { origin: last_origin.clone(), corner, variant };
                // One phase can be a part of another, which has more sparks.
                let first_of = |found: &Match| found.cells().next();
                let is_within = |small: &Match, large: &Match| {
                    let by = sum(small.corner, negated(large.corner));
                    moved(&small.variant.cells, by)
                        .all(|it| large.variant.cells.binary_search(&it).is_ok())
                };
                match matches.last_mut().filter(|last| {
                    Arc::ptr_eq(&last.origin, &found.origin) && first_of(last) == first_of(&found)
                }) {
                    Some(last) if !rule.is_triangular() && is_within(&found, last) => {}
                    Some(last) if !rule.is_triangular() && is_within(last, &found) => *last = found,
                    _ => matches.push(found),
                }
                Ok(())
            },
        )?;
        if rule.is_triangular() {
            let is_odd = self.document.topology().corner_is_odd();
            let distance =
                |it: &Match| it.x() + it.y() - it.variant.corner[0] - it.variant.corner[1];
            matches.retain(|found| distance(found).is_odd() == is_odd);
        }
        self.keep_one_image(&mut matches)?;
        matches.sort_by(|a, b| match Arc::ptr_eq(&a.origin, &b.origin) {
            true => (a.corner[1], a.corner[0]).cmp(&(b.corner[1], b.corner[0])),
            false => (a.y(), a.x()).cmp(&(b.y(), b.x())),
        });
        Ok(matches)
    }

    fn grid_corner(&self) -> [Int; 2] {
        <[i64; 2]>::from(self.document.topology().corner()).map(Int::from)
    }

    /// The pattern, with what its joined edges show up to `margin` cells beyond them.
    fn with_images(&self, margin: i64) -> Result<Pattern> {
        let (pattern, budget, corner) = (self.document.pattern(), self.budget, self.grid_corner());
        let Some(grid) = &self.grid else { return Ok(pattern.clone()) };
        let shortest = (0..2).filter(|&axis| grid.is_finite(axis)).map(|axis| grid.area.end[axis]);
        let margin = shortest.fold(margin, |margin, side| margin.min(side + 1));
        let border = pattern.outside(&grid.area.grown(-margin).to_rect(&corner), budget)?;
        let _lease = lease_for_list(&border, "the border of the grid", budget)?;
        let mut images = FarCells::new(budget);
        let cells = cells_of(&border, &corner)?;
        images.add(&Arc::new(corner), grid.with_images(&cells, margin).0.iter().copied())?;
        pattern.combine(&images.finish()?, Operation::Union, budget)
    }

    /// Of the matches that are images of each other, keeps one that reaches into the grid.
    fn keep_one_image(&self, matches: &mut Vec<Match>) -> Result<()> {
        let Some(grid) = &self.grid else { return Ok(()) };
        let origin = Arc::new(self.grid_corner());
        for found in matches.iter_mut() {
            let [x, y] = [found.x() - &origin[0], found.y() - &origin[1]];
            (found.corner, found.origin) =
                ([i64::try_from(&x)?, i64::try_from(&y)?], origin.clone());
        }
        let is_outside = |at: Point| !grid.area.contains(SmallRect::square(at.into(), 1));
        matches.sort_by_key(|found| is_outside(found.corner));
        let mut seen = HashSet::new();
        matches.retain(|found| {
            let inside = found.cells().filter(|cell| cell.is_in(grid.area)).count();
            let sources = || in_row_order(found.cells().map(|cell| grid.source(cell)));
            inside == found.variant.cells.len() || inside > 0 && seen.insert(sources())
        });
        Ok(())
    }
}

/// The cells, and the dead ones that touch them.
fn shape_of(cells: &[LiveCell], rule: &Rule) -> Shape {
    // The north-east and south-west cells do not touch a hexagon.
    let touches = |&[dx, dy]: &Point| !rule.is_hexagonal() || dx * dy >= 0;
    let around: Vec<Point> = (0..9).map(|i| [i % 3 - 1, i / 3 - 1]).filter(touches).collect();
    let relative = || moved(cells, negated(cells[0].position()));
    let dead =
        relative().flat_map(|cell| around.iter().map(move |&by| (sum(cell.position(), by), 0)));
    Shape::new(dead.chain(relative().map(|cell| (cell.position(), cell.state))))
}

/// Collects cells at offsets from a few origins of any size.
struct FarCells<'a> {
    builders: HashMap<Arc<[Int; 2]>, BlockBuilder>,
    budget: &'a Budget,
}

impl<'a> FarCells<'a> {
    fn new(budget: &'a Budget) -> Self {
        Self { builders: HashMap::new(), budget }
    }

    fn add(
        &mut self,
        origin: &Arc<[Int; 2]>,
        mut cells: impl Iterator<Item = LiveCell>,
    ) -> Result<()> {
        let new = || BlockBuilder::new(origin[0].clone(), origin[1].clone(), self.budget);
        let builder = self.builders.entry(origin.clone()).or_insert_with(new);
        cells.try_for_each(|cell| builder.set_cell(cell.x, cell.y, cell.state))
    }

    fn finish(self) -> Result<Pattern> {
        let patterns = self.builders.into_values().map(BlockBuilder::finish);
        let mut patterns = patterns.collect::<Result<std::collections::VecDeque<_>>>()?;
        // Joining them in pairs copies each cell only a few times.
        while let Some(first) = patterns.pop_front() {
            let Some(second) = patterns.pop_front() else { return Ok(first) };
            patterns.push_back(first.combine(&second, Operation::Union, self.budget)?);
        }
        Ok(Pattern::default())
    }
}
