//! The shapes that a part can have, and their places on any grid.

use super::far_cells::FarCells;
use super::{BYTES_PER_VARIANT_CELL, Match, Variant};
use crate::analysis::fate::fills_empty_space;
use crate::analysis::listing::{fits_in_list, lease_for_list};
use crate::ash::cells::{
    LiveCell, Point, at_origin, bounds_of, cells_of, in_row_order, moved, negated, sum,
};
use crate::ash::grid::{Grid, MAX_SIDE_BITS};
use crate::ash::object::Object;
use crate::ash::orientation::{UNTURNED, named_in_order, turned};
use crate::ash::separate::MAX_SEPARATE_PERIOD;
use crate::ash::stepper::{ListStepper, WORK_PER_CELL};
use crate::budget::{Budget, Lease};
use crate::geometry::SmallRect;
use crate::pattern::{Operation, Shape};
use crate::{Control, Document, Error, Int, Options, Pattern, Result, Rule};
use hashbrown::HashSet;
use std::sync::Arc;

pub(super) fn corner_of(pattern: &Pattern) -> [Int; 2] {
    let Some(bounds) = pattern.bounds() else { return [Int::ZERO; 2] };
    // Triangles keep their directions.
    [bounds.x() - u8::from(bounds.corner_is_odd()), bounds.y().clone()]
}

pub(super) struct Finder<'a> {
    /// Its live cells, if it is a History or Super pattern.
    pub(super) document: Document,
    /// If the edges are joined. Matches then count from its corner.
    pub(super) grid: Option<Grid>,
    stepper: ListStepper,
    budget: &'a Budget,
    pub(super) lease: Lease,
}

impl<'a> Finder<'a> {
    pub(super) fn new(document: &Document, options: &Options, budget: &'a Budget) -> Result<Self> {
        let document = document.live_cells(budget)?;
        let stepper = ListStepper::new(document.rule(), options.simd());
        let fits = fits_in_list(&document.extent());
        let grid = Grid::new(document.topology()).filter(|grid| grid.has_images() && fits);
        Ok(Self { document, grid, stepper, budget, lease: budget.lease() })
    }

    /// The cells of a part or a replacement, which must have only states of `rule`.
    pub(super) fn listed(
        &mut self,
        cells: &Pattern,
        rule: &Rule,
        origin: &[Int; 2],
        subject: &str,
    ) -> Result<Vec<LiveCell>> {
        cells.check_states(rule).map_err(|error| {
            Error::invalid(format!("{subject} does not suit the pattern: {}", error.message()))
        })?;
        if cells.bounds().is_some_and(|at| !fits_in_list(&at.moved(&-&origin[0], &-&origin[1]))) {
            return Err(Error::limit(format!(
                "{subject} reaches more than 2^{MAX_SIDE_BITS} cells from the corner of the part"
            )));
        }
        self.lease.grow(lease_for_list(cells, subject, self.budget)?.bytes() / 2)?;
        cells_of(cells, origin)
    }

    /// The distinct shapes that the part can have in the pattern's generation.
    fn variants(&mut self, part: &Document, control: &mut Control) -> Result<Vec<Arc<Variant>>> {
        let (cells, rule) = (part.live_cells(self.budget)?, self.document.rule().clone());
        let first = self.listed(cells.pattern(), &rule, &corner_of(part.pattern()), "the part")?;
        if first.is_empty() {
            return Err(Error::invalid("the part has no live cells"));
        }
        let (stepper, starts_odd) = (&self.stepper, part.is_at_odd_phase());
        let (mut step, mut count) = (1, 1);
        if !fills_empty_space(&self.document) {
            step = stepper.background_period() as usize;
            let even =
                if starts_odd && step == 2 { stepper.step(&first, true) } else { first.clone() };
            let object = Object::find(stepper, even, MAX_SEPARATE_PERIOD, control)?;
            count = object.map_or(step, |object| object.phases.len());
        }
        let mut phases = vec![first];
        for time in 1..count {
            phases.push(stepper.step(&phases[time - 1], (time % 2 == 0) != starts_odd));
            self.lease.grow(size_of_val(&*phases[time]))?;
        }
        let is_odd = self.document.generation().is_odd() != starts_odd;
        let orientations = if rule.is_triangular() { &[UNTURNED] } else { stepper.orientations() };
        let (mut variants, mut seen) = (Vec::new(), HashSet::new());
        for (orientation, name) in named_in_order(orientations) {
            for (phase, cells) in (0..).zip(&phases).skip(usize::from(is_odd) % step).step_by(step)
            {
                let (cells, corner) = at_origin(&turned(cells, orientation));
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

    pub(super) fn find(&mut self, part: &Document, control: &mut Control) -> Result<Vec<Match>> {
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

    /// Of the matches that are images of each other, keeps one at the grid.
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
        matches.iter_mut().for_each(|it| it.corner = sum(it.corner, grid.move_inside(it.corner)));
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
