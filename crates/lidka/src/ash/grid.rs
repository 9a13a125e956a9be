//! A grid as a part of the plane, so that objects of the plane can be followed across its edges.
//!
//! Copies of a grid, joined as its edges are, tile the plane. Each cell then has an *image* in
//! every copy, and the grid evolves as the plane does with all those images on it. The tiling
//! repeats like a torus. One period of it holds one copy of a torus, two of a Klein bottle and four
//! of a cross-surface or a sphere. A grid with dead edges has no other copy.
//!
//! Along a finite side, positions count from the grid's corner.

use super::PlacedObject;
use super::cells::{LiveCell, Motion, Point, in_row_order, sum};
use super::object::Object;
use super::orientation::{Orientation, UNTURNED, turned_point};
use super::stepper::ListStepper;
use crate::geometry::SmallRect;
use crate::{Edges, Topology};
use std::borrow::Cow;
use std::sync::Arc;

/// The most bits in a side of a grid, or of a pattern, whose cells are listed.
pub(crate) const MAX_SIDE_BITS: u64 = 36;

const CROWDED_CELLS_PER_LIVE_CELL: i64 = 16;

/// The map from the grid to one of its copies.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct GridCopy {
    orientation: Orientation,
    offset: Point,
}

impl GridCopy {
    const ORIGINAL: Self = Self { orientation: UNTURNED, offset: [0; 2] };

    fn point(self, point: Point) -> Point {
        sum(turned_point(point, self.orientation), self.offset)
    }

    fn rect(self, rect: SmallRect) -> SmallRect {
        let corner = |point| SmallRect::square(self.point(point).into(), 1);
        corner(rect.start).union(corner(sum(rect.end, [-1; 2])))
    }

    pub(super) fn object(self, placed: &PlacedObject) -> PlacedObject {
        let object = match self.orientation {
            UNTURNED => placed.object.clone(),
            orientation => Arc::new(placed.object.turned(orientation)),
        };
        PlacedObject { object, origin: self.point(placed.origin), epoch: placed.epoch }
    }
}

pub(crate) struct Grid {
    /// An infinite side reaches as far as [`SmallRect::ALL`].
    pub(crate) area: SmallRect,
    /// As in [`Topology::tiling_periods`].
    pub(super) periods: [Point; 2],
    turned_copies: Vec<GridCopy>,
    has_dead_edges: bool,
}

impl Grid {
    pub(crate) const PLANE: Self = Self {
        area: SmallRect::ALL,
        periods: [[0; 2]; 2],
        turned_copies: Vec::new(),
        has_dead_edges: false,
    };

    /// `None` if a side is empty or too long.
    pub(crate) fn new(topology: &Topology) -> Option<Self> {
        let mut area = SmallRect::ALL;
        for (axis, side) in [topology.width(), topology.height()].into_iter().enumerate() {
            match side {
                Some(side) if side == 0 || side >> MAX_SIDE_BITS != 0 => return None,
                Some(side) => (area.start[axis], area.end[axis]) = (0, side as i64),
                None => {}
            }
        }
        let copies = topology.turned_copies().into_iter();
        Some(Self {
            area,
            periods: topology.tiling_periods(),
            turned_copies: copies
                .map(|(orientation, offset)| GridCopy { orientation, offset })
                .collect(),
            has_dead_edges: topology.edges() == Some(Edges::Dead),
        })
    }

    /// The plane, rolled up so that a move by `period` changes nothing. That move is positive along
    /// `axis`.
    pub(crate) fn tube(axis: usize, period: Point) -> Self {
        let mut tube = Self::PLANE;
        (tube.area.start[axis], tube.area.end[axis], tube.periods[axis]) =
            (0, period[axis], period);
        tube
    }

    /// Whether so many cells leave no room for ships to fly.
    pub(crate) fn is_crowded_by(&self, population: u64) -> bool {
        let [width, height] = [0, 1].map(|axis| self.area.end[axis] - self.area.start[axis]);
        population > (width.saturating_mul(height) / CROWDED_CELLS_PER_LIVE_CELL) as u64
    }

    /// Whether the edges at the two ends of this axis are joined to others.
    pub(crate) fn wraps(&self, axis: usize) -> bool {
        self.periods[axis][axis] != 0
    }

    pub(crate) fn is_finite(&self, axis: usize) -> bool {
        self.area.start[axis] == 0
    }

    pub(crate) fn has_images(&self) -> bool {
        self.wraps(0) || self.wraps(1)
    }

    /// The two axes. A period along the second does not change the position along the first.
    fn axes(&self) -> [usize; 2] {
        if self.periods[0][1] == 0 { [1, 0] } else { [0, 1] }
    }

    /// The copies in one period of the tiling, with the grid itself.
    pub(super) fn copies(&self) -> impl Iterator<Item = GridCopy> {
        [GridCopy::ORIGINAL].into_iter().chain(self.turned_copies.iter().copied())
    }

    /// The copies in which the image of `bounds` comes within `margin` of the grid.
    pub(super) fn copies_near(
        &self,
        bounds: SmallRect,
        margin: i64,
    ) -> impl Iterator<Item = GridCopy> {
        let has_others = self.has_images() && !self.area.contains(bounds.grown(margin));
        let repeats = move |copy: GridCopy, axis: usize| {
            let (image, near) = (copy.rect(bounds), self.area.grown(margin));
            let counts = match self.periods[axis][axis] {
                0 => 0..=0,
                side => {
                    (near.start[axis] - image.end[axis]).div_euclid(side) + 1
                        ..=(near.end[axis] - 1 - image.start[axis]).div_euclid(side)
                }
            };
            let moves = counts.map(move |count| self.periods[axis].map(|cells| cells * count));
            moves.map(move |by| GridCopy { offset: sum(copy.offset, by), ..copy })
        };
        let [first, second] = self.axes();
        let all = has_others.then(|| {
            let rows = self.copies().flat_map(move |copy| repeats(copy, first));
            rows.flat_map(move |copy| repeats(copy, second))
        });
        (!has_others).then_some(GridCopy::ORIGINAL).into_iter().chain(all.into_iter().flatten())
    }

    /// Rectangles that hold the images of `bounds` within `margin` of the grid.
    pub(super) fn images_of(
        &self,
        bounds: SmallRect,
        margin: i64,
    ) -> impl Iterator<Item = SmallRect> {
        self.copies_near(bounds, margin).map(move |copy| copy.rect(bounds))
    }

    fn cell_images(&self, cell: LiveCell, margin: i64) -> impl Iterator<Item = LiveCell> {
        let bounds = SmallRect::square((cell.x, cell.y), 1);
        self.copies_near(bounds, margin).map(move |copy| cell.at(copy.point(cell.position())))
    }

    /// The cell of the grid that `cell` is an image of.
    #[inline]
    pub(crate) fn source(&self, cell: LiveCell) -> LiveCell {
        if cell.is_in(self.area) { cell } else { self.cell_images(cell, 0).next().unwrap_or(cell) }
    }

    /// Cells of the grid and their images up to `margin` outside it, in row order. With them comes
    /// the index of each one's source, unless there are no images.
    pub(crate) fn with_images<'a>(
        &self,
        cells: &'a [LiveCell],
        margin: i64,
    ) -> (Cow<'a, [LiveCell]>, impl Fn(usize) -> usize + use<>) {
        let mut all = Vec::new();
        let inner = self.area.grown(-margin);
        if self.has_images() && !cells.iter().all(|cell| cell.is_in(inner)) {
            for (index, &cell) in cells.iter().enumerate() {
                all.extend(self.cell_images(cell, margin).map(|image| (image, index)));
            }
            all.sort_unstable();
        }
        let (shown, sources): (Vec<_>, Vec<_>) = all.into_iter().unzip();
        let shown = if sources.is_empty() { cells.into() } else { shown.into() };
        (shown, move |index| sources.get(index).copied().unwrap_or(index))
    }

    /// The generation after `cells`, which stand at an odd or an even one.
    pub(crate) fn step(
        &self,
        stepper: &ListStepper,
        cells: &[LiveCell],
        is_odd: bool,
    ) -> Vec<LiveCell> {
        let mut next = stepper.step(&self.with_images(cells, stepper.reach()).0, is_odd);
        if self.area != SmallRect::ALL {
            next.retain(|cell| cell.is_in(self.area));
        }
        next
    }

    /// Puts together cells that an edge has parted: each becomes its image that is nearest to the
    /// first cell, and at most `margin` outside the grid.
    pub(super) fn gathered(&self, cells: &[LiveCell], margin: i64) -> Vec<LiveCell> {
        let distance = |cell: &LiveCell| (cell.x - cells[0].x).abs() + (cell.y - cells[0].y).abs();
        let shortest_side = (0..2).map(|axis| self.area.end[axis]).fold(margin, i64::min);
        let nearest = |&cell: &LiveCell| self.cell_images(cell, shortest_side).min_by_key(distance);
        in_row_order(cells.iter().filter_map(nearest))
    }

    /// Whether cells evolve in the same way after this move.
    pub(super) fn is_unchanged_by(&self, shift: Point) -> bool {
        let is_torus = !self.has_dead_edges && self.turned_copies.is_empty();
        is_torus || (0..2).all(|axis| shift[axis] == 0 || !self.is_finite(axis))
    }

    /// The area that an object of the plane must stay in, if it cannot cross the edges. It may
    /// touch a dead edge, since it has no birth outside its own bounds for the edge to prevent.
    pub(super) fn room_for(&self, object: &Object, stepper: &ListStepper) -> Option<SmallRect> {
        if self.has_dead_edges {
            return Some(self.area);
        }
        let can_enter = |copy: &GridCopy| object.can_be_turned(stepper, copy.orientation);
        (!self.turned_copies.iter().all(can_enter)).then(|| self.area.grown(-stepper.reach()))
    }

    /// What is left of a move after whole periods of the tiling.
    pub(crate) fn wrapped(&self, mut shift: [i128; 2]) -> [i128; 2] {
        for axis in self.axes().into_iter().filter(|&axis| self.wraps(axis)) {
            let period = self.periods[axis].map(i128::from);
            let count = shift[axis].div_euclid(period[axis]);
            shift = [0, 1].map(|axis| shift[axis] - count * period[axis]);
        }
        shift
    }

    /// The image of an object that has `cell` of it in the grid.
    pub(crate) fn image_with(&self, placed: &PlacedObject, cell: LiveCell) -> Option<PlacedObject> {
        let copy = self.copies_near(SmallRect::square((cell.x, cell.y), 1), 0).next()?;
        Some(copy.object(placed))
    }

    /// The whole periods of the tiling that take `point` into the grid, if any do.
    pub(crate) fn move_inside(&self, point: Point) -> Point {
        let image = self.wrapped(point.map(i128::from)).map(|cells| cells as i64);
        let is_inside = self.area.contains(SmallRect::square(image.into(), 1));
        [0, 1].map(|axis| if is_inside { image[axis] - point[axis] } else { 0 })
    }

    /// How many of its periods bring an object back to its place along the axes that wrap.
    pub(crate) fn periods_in_lap(&self, motion: Motion) -> i128 {
        self.axes().into_iter().filter(|&axis| self.wraps(axis)).fold(1, |count, axis| {
            let shift = self.wrapped(motion.shift.map(|cells| count * i128::from(cells)));
            let side = i128::from(self.periods[axis][axis]);
            count * (side / num_integer::gcd(side, shift[axis]))
        })
    }

    /// An object's motion in whole laps, if the numbers fit.
    pub(crate) fn lap(&self, motion: Motion) -> Option<Motion> {
        let count = i64::try_from(self.periods_in_lap(motion)).ok()?;
        let along =
            |axis| if self.wraps(axis) { Some(0) } else { motion.shift[axis].checked_mul(count) };
        Some(Motion {
            period: motion.period.checked_mul(count as u64)?,
            shift: [along(0)?, along(1)?],
        })
    }
}

#[test]
fn images_beside_the_edges_are_the_cells_that_the_topology_shows() {
    let suffixes = "P6,4 T6,4 T1,1 T6+2,5 T5,7-3 K6*,5 K6*+1,4 K5,4*+1 K5*,4 C5,4 S5";
    for suffix in suffixes.split(' ') {
        let topology: Topology = suffix.parse().unwrap();
        let (grid, (left, top)) = (Grid::new(&topology).unwrap(), topology.corner());
        let positions = |SmallRect { start, end }| {
            (start[1]..end[1]).flat_map(move |y| (start[0]..end[0]).map(move |x| (x, y)))
        };
        let cells: Vec<_> = positions(grid.area).map(|(x, y)| LiveCell::live(x, y)).collect();
        let (shown, source) = grid.with_images(&cells, 1);
        let found = shown.iter().enumerate().map(|(index, &image)| {
            assert_eq!(grid.source(image), cells[source(index)], "{suffix}");
            ((image.x, image.y), (cells[source(index)].x + left, cells[source(index)].y + top))
        });
        let expected = positions(grid.area.grown(1))
            .filter_map(|(x, y)| Some(((x, y), topology.source(x + left, y + top)?)));
        assert!(found.eq(expected), "{suffix}");
    }
}
