//! Removing escaped gliders from a soup, where they would keep tiles awake for ever.
//!
//! The *progress* of a cell in a diagonal direction is ±x ± y. In Life and many other rules, the
//! greatest progress of a pattern rises by at most 1 in 2 generations, which is a glider's speed.
//! So nothing can ever catch a glider that is ahead of all other cells in its own direction. That
//! speed limit is checked for the rule at hand, not assumed.

use super::soup::slot_at;
use crate::ash::PlacedObject;
use crate::ash::cells::{LiveCell, Motion, Point, cells_in_block, in_row_order, negated, sum};
use crate::ash::object::Object;
use crate::ash::stepper::ListStepper;
use crate::engine::tiles::{Field, TileId, TileView};
use crate::geometry::SmallRect;
use crate::simd::InstructionSet;
use crate::{Control, Result};
use std::sync::Arc;

const DIRECTIONS: [Point; 4] = [[1, 1], [1, -1], [-1, 1], [-1, -1]];
const GLIDER_CELLS: u32 = 5;
/// A glider this far ahead in progress is safe. Cells whose progress differs by more than 4 share
/// no neighbour, and the glider and the rest can each deviate from a steady pace by 1.
const SAFE_LEAD: i64 = 7;
/// Gliders of one direction whose corners are this far apart never come within 2 of each other.
const SAFE_GAP_CELLS: i64 = 7;

/// One of the rule's gliders, in one phase and direction.
struct GliderPhase {
    object: Arc<Object>,
    /// Its cells as a block.
    cells: u64,
    /// The least and the greatest progress of those cells.
    span: [i64; 2],
}

/// A glider that is alone in a tile. The derived order groups gliders by soup and direction, and
/// puts the rearmost first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LoneGlider {
    slot: usize,
    direction: Point,
    span: [i64; 2],
    origin: Point,
    phase: usize,
    tile: TileId,
}

pub(super) struct GliderRemover {
    simd: InstructionSet,
    /// Indexed by the cells of a 3×3 square, at bit 3y + x. Empty if the rule has no speed limit.
    phases: Vec<Option<GliderPhase>>,
    lone: Vec<LoneGlider>,
    escaped: Vec<LoneGlider>,
    /// The gliders removed so far.
    pub(super) gliders: Vec<PlacedObject>,
}

impl GliderRemover {
    pub(super) fn new(stepper: &ListStepper, simd: InstructionSet) -> Self {
        let phase = |bits: u64| {
            let cells = bits & 7 | (bits >> 3 & 7) << 8 | (bits >> 6) << 16;
            let first = (cells.count_ones() == GLIDER_CELLS)
                .then(|| cells_in_block([0, 0], &[cells]).collect())?;
            let object =
                Object::find(stepper, first, 4, &mut Control::new()).ok()?.filter(is_glider)?;
            let places =
                || object.at(0).map(|cell| progress(object.motion.shift, [cell.x, cell.y]));
            let span = [places().min()?, places().max()?];
            Some(GliderPhase { object: Arc::new(object), cells, span })
        };
        let has_limit = stepper.rule.is_two_state_3x3()
            && DIRECTIONS.iter().all(|&direction| has_speed_limit(stepper, direction));
        let phases = if has_limit { (0..512).map(phase).collect() } else { Vec::new() };
        Self { simd, phases, lone: Vec::new(), escaped: Vec::new(), gliders: Vec::new() }
    }

    /// Finds the gliders that have escaped in `field`, which stands at an even generation.
    /// `tiles_of` gives at least all the tiles of a slot.
    pub(super) fn find<'a, I: Iterator<Item = TileView<'a>>>(
        &mut self,
        field: &Field,
        tiles_of: impl Fn(usize) -> I,
    ) {
        if self.phases.is_empty() {
            return;
        }
        self.lone.clear();
        self.simd.enabled(
            #[inline(always)]
            || {
                for tile in field.awake() {
                    if tile.set_bits() == GLIDER_CELLS {
                        self.lone.extend(self.recognise(tile));
                    }
                }
            },
        );
        self.lone.sort_unstable();
        for gliders in self.lone.chunk_by(|a, b| (a.slot, a.direction) == (b.slot, b.direction)) {
            self.escaped.extend(escaped_among(gliders, tiles_of(gliders[0].slot)));
        }
    }

    /// Moves the gliders just found from `field` to `gliders`.
    pub(super) fn remove(&mut self, field: &mut Field) -> Result<()> {
        for LoneGlider { origin, phase, .. } in self.escaped.drain(..) {
            let GliderPhase { object, cells, .. } =
                self.phases[phase].as_ref().expect("it was recognised");
            field.erase_block(origin[0], origin[1], *cells)?;
            let epoch = field.generation() as i64;
            self.gliders.push(PlacedObject { object: object.clone(), origin, epoch });
        }
        Ok(())
    }

    fn recognise(&self, tile: TileView) -> Option<LoneGlider> {
        let (mut places, mut count) = ([[0; 2]; GLIDER_CELLS as usize], 0);
        tile.for_each_block(|x, y, planes| {
            for cell in cells_in_block([x, y], &planes[..1]) {
                places[count] = [cell.x, cell.y];
                count += 1;
            }
        });
        let origin = places.into_iter().reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])])?;
        let mut phase = 0;
        for place in places {
            let [x, y] = sum(place, negated(origin));
            phase |= (x.max(y) < 3).then(|| 1 << (3 * y + x))?;
        }
        let GliderPhase { object, span: [rear, tip], .. } = self.phases[phase].as_ref()?;
        let (direction, slot) = (object.motion.shift, slot_at(origin[0]));
        let span = [rear + progress(direction, origin), tip + progress(direction, origin)];
        Some(LoneGlider { slot, direction, span, origin, phase, tile: tile.id() })
    }
}

/// Those of `gliders` that are safely ahead of all other cells. They all belong to one soup and fly
/// in one direction, and are sorted from the rear. Several may fly side by side.
fn escaped_among<'a, 'b>(
    gliders: &'a [LoneGlider],
    tiles: impl Iterator<Item = TileView<'b>>,
) -> &'a [LoneGlider] {
    let (direction, best_rear) = (gliders[0].direction, gliders[gliders.len() - 1].span[0]);
    // The greatest progress of the other cells, where it is high enough to matter.
    let mut front = gliders[0].span[0] - SAFE_LEAD;
    for tile in tiles {
        let tip = max_progress(direction, tile.corner().into(), tile.side());
        if tip <= front || tile.is_empty() || gliders.iter().any(|lone| lone.tile == tile.id()) {
            continue;
        }
        // A tile that is wholly ahead need not be read.
        front = front.max(tip - 2 * (tile.side() - 1));
        if front + SAFE_LEAD <= best_rear {
            tile.for_each_block(|x, y, planes| {
                if max_progress(direction, [x, y], 8) > front {
                    let cells = cells_in_block([x, y], &planes[..1]);
                    front = cells
                        .map(|cell| progress(direction, [cell.x, cell.y]))
                        .fold(front, i64::max);
                }
            });
        }
        if front + SAFE_LEAD > best_rear {
            return &[];
        }
    }
    let mut staying = 0;
    for (index, lone) in gliders.iter().enumerate() {
        let is_near = |other: &LoneGlider| {
            (0..2).all(|axis| (other.origin[axis] - lone.origin[axis]).abs() < SAFE_GAP_CELLS)
        };
        if lone.span[0] < front + SAFE_LEAD || gliders[index + 1..].iter().any(is_near) {
            front = gliders[staying..=index].iter().map(|lone| lone.span[1]).fold(front, i64::max);
            staying = index + 1;
        }
    }
    &gliders[staying..]
}

/// Whether it moves at c/4 diagonally, stays within a cell of its first 3×3 as it drifts, and has
/// a rear that is never more than 1 behind a steady pace.
fn is_glider(object: &Object) -> bool {
    let Motion { period, shift } = object.motion;
    let rear =
        |time| object.at(time).map(|cell| progress(shift, [cell.x, cell.y]) - time / 2).min();
    period == 4
        && DIRECTIONS.contains(&shift)
        && SmallRect::square((0, 0), 3).grown(1).contains(object.bounds)
        && (1..4).all(|time| rear(time).map(|rear| rear + 1) >= rear(0))
}

fn progress(direction: Point, [x, y]: Point) -> i64 {
    direction[0] * x + direction[1] * y
}

/// The greatest progress of any place in a square.
fn max_progress(direction: Point, corner: Point, side: i64) -> i64 {
    progress(direction, corner) + (side - 1) * (direction[0].max(0) + direction[1].max(0))
}

/// Whether cells with a progress of at most 0 never have descendants beyond 1 within 2 generations.
/// A cell at 2 or beyond has at most six of them within its reach in that time, so all are tried.
fn has_speed_limit(stepper: &ListStepper, direction: Point) -> bool {
    const TRIANGLE: [Point; 6] = [[-1, -1], [0, -1], [1, -1], [-1, 0], [0, 0], [-1, 1]];
    let stays_behind =
        |cells: &[LiveCell]| cells.iter().all(|cell| progress(direction, [cell.x, cell.y]) <= 1);
    (0..1 << TRIANGLE.len()).all(|subset| {
        let places = TRIANGLE.iter().enumerate().filter(|(index, _)| subset >> index & 1 == 1);
        let cells = places.map(|(_, [x, y])| LiveCell::live(x * direction[0], y * direction[1]));
        let next = stepper.step(&in_row_order(cells), false);
        stays_behind(&next) && stays_behind(&stepper.step(&next, true))
    })
}
