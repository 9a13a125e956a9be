//! Taking escaped gliders out of a soup, where they would keep tiles awake for ever.
//!
//! In Life and many other rules, nothing advances along a diagonal faster than a glider does: the
//! greatest x + y of a pattern rises by at most 1 in 2 generations. So a glider that is ahead of
//! everything else in its own direction is never touched again, by anything that is there now or
//! comes of it. That speed limit is checked for the rule at hand, not assumed.

use crate::Result;
use crate::analysis::ash::Placed;
use crate::analysis::cells::{Cell, Extent, Point, cells_in_block, negated};
use crate::analysis::object::{Motion, Object};
use crate::analysis::stepper::Stepper;
use crate::engine::tiles::Field;
use crate::rule::Family;
use crate::simd::Level;
use std::rc::Rc;

const DIRECTIONS: [Point; 4] = [[1, 1], [1, -1], [-1, 1], [-1, -1]];
const GLIDER_CELLS: u32 = 5;
/// Cells whose x + y differ by more than 4 share no neighbour. Each side's progress is uneven by
/// up to 1.
const LEAD: i64 = 7;

pub(super) struct Escapes {
    level: Level,
    /// The rule's gliders by their cells in 3×3, at bit 3y + x. Empty if it has none to take out.
    shapes: Vec<Option<Rc<Object>>>,
    /// Gliders that are alone in a tile, with that tile's corner.
    lone: Vec<(Placed, Point)>,
    /// Those taken out of the present soup.
    pub(super) gliders: Vec<Placed>,
}

impl Escapes {
    pub(super) fn new(stepper: &Stepper, level: Level) -> Self {
        let glider = |shape: u32| {
            let cells =
                (0..9).filter(|bit| shape >> bit & 1 == 1).map(|bit| Cell::live(bit % 3, bit / 3));
            let object = Object::find(
                stepper,
                (shape.count_ones() == GLIDER_CELLS).then(|| cells.collect())?,
                4,
            )?;
            is_glider(&object).then(|| Rc::new(object))
        };
        let has_limit = matches!(stepper.rule().family(), Family::Window { states: 2, .. })
            && DIRECTIONS.iter().all(|&direction| has_speed_limit(stepper, direction));
        let shapes = if has_limit { (0..512).map(glider).collect() } else { Vec::new() };
        Self { level, shapes, lone: Vec::new(), gliders: Vec::new() }
    }

    /// Moves the gliders that have escaped from `field`, which stands at an even generation.
    pub(super) fn collect(&mut self, field: &mut Field) -> Result<()> {
        if self.shapes.is_empty() {
            return Ok(());
        }
        self.lone.clear();
        self.level.enabled(
            #[inline(always)]
            || {
                for tile in field.awake() {
                    if tile.population() == u64::from(GLIDER_CELLS) {
                        let (mut cells, mut count) = ([Cell::live(0, 0); GLIDER_CELLS as usize], 0);
                        tile.for_each_block(|x, y, planes| {
                            for cell in cells_in_block([x, y], planes) {
                                cells[count] = cell;
                                count += 1;
                            }
                        });
                        let glider = self.recognise(&cells, field.generation() as i64);
                        self.lone.extend(glider.map(|glider| (glider, tile.corner().into())));
                    }
                }
            },
        );
        for direction in DIRECTIONS {
            if self.lone.iter().any(|(glider, _)| glider.object.motion.shift == direction) {
                self.collect_leaders(field, direction)?;
            }
        }
        Ok(())
    }

    fn recognise(&self, cells: &[Cell], epoch: i64) -> Option<Placed> {
        let origin = Extent::of(cells).min;
        let mut cells = cells.iter().map(|cell| cell.moved(negated(origin)));
        let shape = cells.try_fold(0, |shape, Cell { x, y, .. }| {
            (x < 3 && y < 3).then(|| shape | 1 << (3 * y + x))
        })?;
        Some(Placed { object: self.shapes[shape].clone()?, origin, epoch })
    }

    /// Takes out the lone gliders of one direction that lead all else. Several may fly abreast.
    fn collect_leaders(&mut self, field: &mut Field, direction: Point) -> Result<()> {
        let time = field.generation() as i64;
        let is_other = |glider: &Placed| glider.object.motion.shift != direction;
        let span = |glider: &Placed| {
            let places = glider.at(time).map(|cell| progress(direction, [cell.x, cell.y]));
            places.fold((i64::MAX, i64::MIN), |(rear, nose), place| {
                (rear.min(place), nose.max(place))
            })
        };
        self.lone.sort_by_key(|(glider, _)| (is_other(glider), span(glider)));
        let flock = &self.lone[..self.lone.partition_point(|(glider, _)| !is_other(glider))];
        let (last_rear, first_rear) = (span(&flock[0].0).0, span(&flock[flock.len() - 1].0).0);

        // The foremost of the other cells, where it is near enough to matter.
        let mut front = last_rear - LEAD;
        for tile in field.tiles() {
            let corner = tile.corner().into();
            if foremost(direction, corner, tile.side()) > front
                && !tile.is_empty()
                && flock.iter().all(|&(_, own)| own != corner)
            {
                tile.for_each_block(|x, y, planes| {
                    if foremost(direction, [x, y], 8) > front {
                        let cells = cells_in_block([x, y], planes);
                        front = cells
                            .map(|cell| progress(direction, [cell.x, cell.y]))
                            .fold(front, i64::max);
                    }
                });
                if front + LEAD > first_rear {
                    return Ok(());
                }
            }
        }
        let mut staying = 0;
        for (index, (glider, _)) in flock.iter().enumerate() {
            let (rear, nose) = span(glider);
            let is_crowded = flock[index + 1..]
                .iter()
                .any(|(other, _)| glider.encounter(other, 2, time..=time).is_some());
            if rear < front + LEAD || is_crowded {
                let noses = flock[staying..index].iter().map(|(glider, _)| span(glider).1);
                (front, staying) = (noses.fold(front.max(nose), i64::max), index + 1);
            }
        }
        for (glider, _) in &flock[staying..] {
            let block = glider.object.phases[0].iter().map(|cell| 1 << (8 * cell.y + cell.x)).sum();
            field.erase_block(glider.origin[0], glider.origin[1], block)?;
            self.gliders.push(glider.clone());
        }
        Ok(())
    }
}

/// Whether it moves at c/4 diagonally, with its rear never more than 1 behind a steady pace.
fn is_glider(object: &Object) -> bool {
    let Motion { period, shift } = object.motion;
    let rear =
        |time| object.at(time).map(|cell| progress(shift, [cell.x, cell.y]) - time / 2).min();
    period == 4
        && DIRECTIONS.contains(&shift)
        && (1..4).all(|time| rear(time).map(|rear| rear + 1) >= rear(0))
}

fn progress(direction: Point, [x, y]: Point) -> i64 {
    direction[0] * x + direction[1] * y
}

/// The greatest progress of any place in a square.
fn foremost(direction: Point, corner: Point, side: i64) -> i64 {
    progress(direction, corner) + (side - 1) * (direction[0].max(0) + direction[1].max(0))
}

/// Whether cells with a progress of at most 0 never have descendants beyond 1 within 2 generations.
/// A cell at 2 or beyond has at most six of them within its reach in that time, so all are tried.
fn has_speed_limit(stepper: &Stepper, direction: Point) -> bool {
    const TRIANGLE: [Point; 6] = [[-1, -1], [0, -1], [1, -1], [-1, 0], [0, 0], [-1, 1]];
    let stays_behind =
        |cells: &[Cell]| cells.iter().all(|cell| progress(direction, [cell.x, cell.y]) <= 1);
    (0..1 << TRIANGLE.len()).all(|subset| {
        let places = TRIANGLE.iter().enumerate().filter(|(index, _)| subset >> index & 1 == 1);
        let mut cells: Vec<Cell> =
            places.map(|(_, [x, y])| Cell::live(x * direction[0], y * direction[1])).collect();
        cells.sort_unstable();
        let next = stepper.step(&cells, false);
        stays_behind(&next) && stays_behind(&stepper.step(&next, true))
    })
}
