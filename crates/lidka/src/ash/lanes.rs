//! Finding the objects that may meet, without trying every pair.
//!
//! Seen from one object, another of a different velocity moves along a line. A *lane* numbers such
//! parallel lines, and two objects can meet only if the lanes that they cover overlap.

use super::PlacedObject;
use super::cells::Point;
use crate::Result;
use crate::geometry::SmallRect;

pub(super) const WORK_PER_PAIR: u64 = 30;

/// An object, with its index in the list that it comes from.
pub(super) type Member<'a> = (usize, &'a PlacedObject);

/// The objects of each velocity.
pub(super) fn by_velocity(objects: &[PlacedObject]) -> Vec<Vec<Member<'_>>> {
    let mut classes = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (index, placed) in objects.iter().enumerate() {
        classes.entry(placed.object.motion.velocity()).or_default().push((index, placed));
    }
    classes.into_values().collect()
}

/// The velocity of one object less that of another: `steps` times `direction` in `generations`.
pub(super) struct RelativeVelocity {
    /// In lowest terms.
    pub(super) direction: [i128; 2],
    pub(super) steps: i128,
    /// The least multiple of both periods.
    pub(super) generations: i128,
}

impl RelativeVelocity {
    pub(super) fn between(own: &PlacedObject, other: &PlacedObject) -> Self {
        let [own, other] = [own, other].map(|placed| placed.object.motion);
        let generations = num_integer::lcm(own.period, other.period);
        let [x, y] = [0, 1].map(|axis| {
            own.shift[axis] * (generations / own.period) as i64
                - other.shift[axis] * (generations / other.period) as i64
        });
        let steps = num_integer::gcd(x, y);
        let direction = [x, y].map(|cells| (cells / steps.max(1)).into());
        Self { direction, steps: steps.into(), generations: generations.into() }
    }

    pub(super) fn lane(&self, [x, y]: Point) -> i128 {
        self.direction[0] * i128::from(y) - self.direction[1] * i128::from(x)
    }

    /// The least and the greatest lane of the rectangle's corners.
    pub(super) fn lanes(&self, SmallRect { start, end }: SmallRect) -> [i128; 2] {
        let corners = [start, end, [start[0], end[1]], [end[0], start[1]]].map(|at| self.lane(at));
        [i128::min, i128::max].map(|pick| corners.into_iter().fold(corners[0], pick))
    }

    /// Visits at least the pairs, one from each class, that ever come within `distance`. Lanes that
    /// are `spacing` apart count as one, unless that is 0. Any `time` gives all those pairs.
    pub(super) fn for_each_pair<'a>(
        &self,
        classes: [&[Member<'a>]; 2],
        spacing: i128,
        time: i64,
        distance: i64,
        mut visit: impl FnMut(Member<'a>, Member<'a>) -> Result<()>,
    ) -> Result<()> {
        // The first lane and the width. Rounding costs each object's position up to one cell.
        let span = |placed: &PlacedObject| {
            let [first, last] = self.lanes(placed.bounds_at(time).grown(distance / 2 + 2));
            (if spacing == 0 { first } else { first.rem_euclid(spacing) }, last - first)
        };
        let smaller = usize::from(classes[1].len() < classes[0].len());
        let mut sorted: Vec<_> = classes[smaller].iter().map(|&one| (span(one.1), one)).collect();
        sorted.sort_unstable_by_key(|entry| entry.0);
        let widest = sorted.iter().map(|((_, width), _)| *width).max().unwrap_or(0);
        for &other in classes[1 - smaller] {
            let (first, width) = span(other.1);
            let starting_near = |offset: i128| {
                let [start, end] = [first - widest, first + width + 1]
                    .map(|lane| sorted.partition_point(|((start, _), _)| *start < lane + offset));
                &sorted[start..end]
            };
            let candidates = match spacing {
                0 => [starting_near(0), &[], &[]],
                _ if widest + width >= spacing => [&sorted[..], &[], &[]],
                _ => [-spacing, 0, spacing].map(starting_near),
            };
            for &(_, one) in candidates.into_iter().flatten() {
                if smaller == 0 { visit(one, other)? } else { visit(other, one)? }
            }
        }
        Ok(())
    }
}
