//! Cutting the plane into triangles between the parts, and checking the law on them.
//!
//! Four more corners, which move at twice the speed of light, close the picture. Only empty space
//! obeys their law. A side is allowed if the law holds along it. Such a side cannot cross a trail,
//! so the trails are among any set of sides to which none can be added.

use super::parts::{Part, SamplePair};
use crate::ash::cells::{Point, negated, sum};
use crate::geometry::SmallRect;
use crate::pattern::Operation;
use crate::{Pattern, Result};

/// The proof needs the law wherever a part has a quarter of the weight. Checking from this share
/// on, and asking for that many in a field, leaves room for rounding and for the samples' offset.
const CHECKED_SHARE: f64 = 0.2;
const FIELD_SHARE: f64 = 0.3;
/// Every height of a triangle must be this many times a square's side, and the way of light in a
/// period. The proof needs 52.
const LEAST_HEIGHT_FACTOR: f64 = 64.0;

const OUTER_CORNERS: [Point; 4] = [[-2, -2], [2, -2], [2, 2], [-2, 2]];

/// Triangles on which the law holds.
pub(super) struct Triangulation {
    /// The pattern's own parts come first.
    parts: Vec<Part>,
    sides: Vec<[usize; 2]>,
    triangles: Vec<[usize; 3]>,
    /// The least height of a triangle in the later sample.
    pub(super) least_height_cells: f64,
}

/// Twice the signed area of a triangle.
fn doubled_area([a, b, c]: [Point; 3]) -> i128 {
    let [u, v] = [b, c].map(|point| sum(point, negated(a)).map(i128::from));
    u[0] * v[1] - u[1] * v[0]
}

fn length([a, b]: [Point; 2]) -> f64 {
    ((a[0] - b[0]) as f64).hypot((a[1] - b[1]) as f64)
}

impl Triangulation {
    /// `None` if the law fails, or the triangles are too thin to prove it.
    pub(super) fn check(
        samples: &SamplePair,
        mut parts: Vec<Part>,
        light_cells: u64,
    ) -> Result<Option<Self>> {
        let earlier = samples.squares_of(&samples.before)?;
        let occupied = earlier.combine(&samples.occupied, Operation::Union, samples.budget)?;
        parts.extend(OUTER_CORNERS.map(|corner| Part {
            shift: corner.map(|factor| factor * light_cells as i64),
            unexplained: occupied.clone(),
        }));
        let mut law =
            Self { parts, sides: Vec::new(), triangles: Vec::new(), least_height_cells: f64::MAX };
        law.choose_sides(samples)?;
        law.triangles = law.faces();
        let mut area = 0;
        for &[a, b, c] in &law.triangles {
            let doubled = doubled_area(law.shifts([a, b, c])).abs();
            area += doubled;
            for corners @ [_, next, last] in [[a, b, c], [b, c, a], [c, a, b]] {
                let height = doubled as f64 / length(law.shifts([next, last])) * samples.periods;
                law.least_height_cells = law.least_height_cells.min(height);
                if !law.holds_from(corners, samples)? {
                    return Ok(None);
                }
            }
        }
        let needed = LEAST_HEIGHT_FACTOR * samples.square_cells().max(light_cells as f64);
        let is_covered = area == 2 * (4 * i128::from(light_cells)).pow(2);
        Ok((is_covered && law.least_height_cells >= needed).then_some(law))
    }

    fn shifts<const N: usize>(&self, parts: [usize; N]) -> [Point; N] {
        parts.map(|part| self.parts[part].shift)
    }

    /// The shifts at the ends of each side that joins two of the pattern's own parts.
    pub(super) fn inner_sides(&self) -> impl Iterator<Item = [Point; 2]> {
        let count = self.parts.len() - OUTER_CORNERS.len();
        let inner = self.sides.iter().filter(move |ends| ends.iter().all(|&end| end < count));
        inner.map(|&ends| self.shifts(ends))
    }

    /// Takes the shortest sides first, which avoids thin triangles.
    fn choose_sides(&mut self, samples: &SamplePair) -> Result<()> {
        let count = self.parts.len();
        let mut pairs: Vec<_> = (0..count).flat_map(|b| (0..b).map(move |a| [a, b])).collect();
        pairs.sort_by(|&a, &b| length(self.shifts(a)).total_cmp(&length(self.shifts(b))));
        for [a, b] in pairs {
            let ends @ [start, end] = self.shifts([a, b]);
            let is_between = |&Part { shift, .. }: &Part| {
                doubled_area([start, end, shift]) == 0
                    && start.min(end) < shift
                    && shift < start.max(end)
            };
            let separates = |[a, b]: [Point; 2], others: [Point; 2]| {
                others.iter().map(|&other| doubled_area([a, b, other]).signum()).product::<i128>()
                    < 0
            };
            let crosses = |&side: &[usize; 2]| {
                separates(ends, self.shifts(side)) && separates(self.shifts(side), ends)
            };
            if !self.parts.iter().any(is_between)
                && !self.sides.iter().any(crosses)
                && self.holds_from([a, b, b], samples)?
                && self.holds_from([b, a, a], samples)?
            {
                self.sides.push([a, b]);
            }
        }
        Ok(())
    }

    /// The triangles that have three of the sides, and no part inside.
    fn faces(&self) -> Vec<[usize; 3]> {
        let triples = self.sides.iter().flat_map(|&[a, b]| {
            let onward = self.sides.iter().filter(move |side| side[0] == b);
            onward.map(move |side| [a, b, side[1]])
        });
        let is_face = |&corners: &[usize; 3]| {
            let [a, b, c] = self.shifts(corners);
            let is_inside = |part: &Part| {
                let turns = [[a, b], [b, c], [c, a]].map(|[a, b]| doubled_area([a, b, part.shift]));
                turns.iter().map(|turn| turn.signum()).sum::<i128>().abs() == 3
            };
            self.sides.contains(&[corners[0], corners[2]]) && !self.parts.iter().any(is_inside)
        };
        triples.filter(is_face).collect()
    }

    /// Whether the first corner's law holds in a triangle, or along a side.
    fn holds_from(&self, corners: [usize; 3], samples: &SamplePair) -> Result<bool> {
        let (near, far) = (CHECKED_SHARE, 1.0 - CHECKED_SHARE);
        let weights = [[1.0, 0.0, 0.0], [near, far, 0.0], [near, 0.0, far]];
        let unexplained = &self.parts[corners[0]].unexplained;
        Ok(!self.has_square_in(unexplained, corners, weights, samples)?)
    }

    /// Whether the middle of some triangle has cells, which the law repeats in two directions.
    pub(super) fn has_field(&self, samples: &SamplePair) -> Result<bool> {
        let (least, most) = (FIELD_SHARE, 1.0 - 2.0 * FIELD_SHARE);
        let weights = [[most, least, least], [least, most, least], [least, least, most]];
        for &corners in &self.triangles {
            if self.has_square_in(&samples.occupied, corners, weights, samples)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether any of `squares` meets the triangle whose corners have these weights of three parts.
    fn has_square_in(
        &self,
        squares: &Pattern,
        parts: [usize; 3],
        weights: [[f64; 3]; 3],
        samples: &SamplePair,
    ) -> Result<bool> {
        let (shifts, scale) = (self.shifts(parts), samples.periods / samples.square_cells());
        let corners = weights.map(|weights| {
            let along = |axis: usize| (0..3).map(move |i| weights[i] * shifts[i][axis] as f64);
            [0, 1].map(|axis| scale * along(axis).sum::<f64>())
        });
        // Two convex shapes are apart only if they are so across a side of one of them.
        let normal =
            |[a, b]: [usize; 2]| [corners[a][1] - corners[b][1], corners[b][0] - corners[a][0]];
        let normals = [[1.0, 0.0], [0.0, 1.0], normal([0, 1]), normal([1, 2]), normal([2, 0])];
        let spans = normals.map(|[x, y]| {
            let places = corners.map(|corner| corner[0] * x + corner[1] * y);
            [f64::min, f64::max].map(|pick| places.into_iter().fold(places[0], pick))
        });
        squares.has_cell_where(samples.budget, |SmallRect { start, end }| {
            // The rows of squares count from 1.
            let middle = [(start[0] + end[0]) as f64 / 2.0, (start[1] + end[1]) as f64 / 2.0 - 1.0];
            let half_side = (end[0] - start[0]) as f64 / 2.0;
            normals.iter().zip(spans).all(|(&[x, y], [least, most])| {
                let (place, extent) = (middle[0] * x + middle[1] * y, x.abs() + y.abs());
                least <= place + half_side * extent && place - half_side * extent <= most
            })
        })
    }
}
