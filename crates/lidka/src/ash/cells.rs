//! Small patterns as lists of cells in row order: their motion, and which cells lie close together.

use crate::geometry::SmallRect;
use crate::pattern::block::{live, set_bits, state_at};
use crate::{Int, Pattern, Result};

/// Roughly the nanoseconds that looking for one cell's neighbours in one row takes.
const WORK_PER_ROW: u64 = 8;
const ROWS_BETWEEN_REPORTS: usize = 1 << 16;

/// An x and a y.
pub(crate) type Point = [i64; 2];

/// A cell that is not in state 0. The derived order is row order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LiveCell {
    pub(crate) y: i64,
    pub(crate) x: i64,
    pub(crate) state: u8,
}

impl LiveCell {
    pub(crate) fn live(x: i64, y: i64) -> Self {
        Self { y, x, state: 1 }
    }

    pub(crate) fn position(self) -> Point {
        [self.x, self.y]
    }

    pub(crate) fn at(self, [x, y]: Point) -> Self {
        Self { x, y, ..self }
    }

    pub(crate) fn moved(self, [dx, dy]: Point) -> Self {
        Self { x: self.x + dx, y: self.y + dy, ..self }
    }

    #[inline]
    pub(crate) fn is_in(self, area: SmallRect) -> bool {
        area.meets(SmallRect::square((self.x, self.y), 1))
    }
}

/// The smallest rectangle that holds the cells.
pub(crate) fn bounds_of<'a>(cells: impl IntoIterator<Item = &'a LiveCell>) -> SmallRect {
    let squares = cells.into_iter().map(|cell| SmallRect::square((cell.x, cell.y), 1));
    squares.reduce(SmallRect::union).unwrap_or(SmallRect::EMPTY)
}

/// The cells with their corner at the origin, and where it was.
pub(crate) fn at_origin(cells: &[LiveCell]) -> (Vec<LiveCell>, Point) {
    let corner = bounds_of(cells).start;
    (moved(cells, negated(corner)).collect(), corner)
}

/// A move of `shift` in `period` generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Motion {
    pub(crate) period: u64,
    pub(crate) shift: Point,
}

impl Motion {
    pub(crate) fn moves(self) -> bool {
        self.shift != [0, 0]
    }

    /// The same speed and direction in lowest terms.
    pub(crate) fn velocity(self) -> (Point, u64) {
        let common =
            self.shift.iter().fold(self.period, |a, b| num_integer::gcd(a, b.unsigned_abs()));
        (self.shift.map(|cells| cells / common as i64), self.period / common)
    }

    /// How far steady motion carries in `generations`, rounded down.
    pub(crate) fn drift(self, generations: i64) -> Point {
        self.shift.map(|cells| (cells * generations).div_euclid(self.period as i64))
    }
}

pub(crate) fn sum(a: Point, b: Point) -> Point {
    [a[0] + b[0], a[1] + b[1]]
}

pub(crate) fn negated([x, y]: Point) -> Point {
    [-x, -y]
}

pub(crate) fn in_row_order(cells: impl IntoIterator<Item = LiveCell>) -> Vec<LiveCell> {
    let mut cells = Vec::from_iter(cells);
    cells.sort_unstable();
    cells
}

pub(crate) fn moved(cells: &[LiveCell], by: Point) -> impl Iterator<Item = LiveCell> {
    cells.iter().map(move |cell| cell.moved(by))
}

/// The move that turns `before` into `after`, if one does.
pub(crate) fn shift_between(before: &[LiveCell], after: &[LiveCell]) -> Option<Point> {
    let (first, moved_first) = (before.first()?, after.first()?);
    let shift = [moved_first.x - first.x, moved_first.y - first.y];
    (before.len() == after.len() && moved(before, shift).eq(after.iter().copied())).then_some(shift)
}

/// Calls `visit` with the indices of cells of `these` and cells of `those` that are at most
/// `distance` king's moves apart.
///
/// At a long distance one row of `those` can have many near cells. Only the first, the last and the
/// next to the right are visited then. That joins the same groups, provided that the near cells
/// within `those` are joined too.
///
/// A long distance can take seconds, so the work goes to `report` as it is done, which may stop it.
pub(crate) fn for_each_near(
    these: &[LiveCell],
    those: &[LiveCell],
    distance: i64,
    mut report: impl FnMut(u64) -> Result<()>,
    mut visit: impl FnMut(usize, usize),
) -> Result<()> {
    let mut cursors = vec![0; 2 * distance as usize + 1];
    let mut unreported_rows = 0;
    for (index, cell) in these.iter().enumerate() {
        unreported_rows += cursors.len();
        if unreported_rows >= ROWS_BETWEEN_REPORTS {
            report(std::mem::take(&mut unreported_rows) as u64 * WORK_PER_ROW)?;
        }
        for (y, cursor) in (cell.y - distance..).zip(&mut cursors) {
            let place = |index: usize| those.get(index).map(|other| (other.y, other.x));
            while place(*cursor).is_some_and(|place| place < (y, cell.x - distance)) {
                *cursor += 1;
            }
            let mut other = *cursor;
            if distance > 2 {
                let row = &those[other..those.len().min(other + 2 * distance as usize + 1)];
                let [next, end] = [0, distance]
                    .map(|dx| row.partition_point(|near| (near.y, near.x) <= (y, cell.x + dx)));
                let chosen = [0, next, end.saturating_sub(1)].into_iter();
                chosen.filter(|&near| near < end).for_each(|near| visit(index, other + near));
                continue;
            }
            while place(other).is_some_and(|place| place <= (y, cell.x + distance)) {
                visit(index, other);
                other += 1;
            }
        }
    }
    report(unreported_rows as u64 * WORK_PER_ROW)
}

/// A union-find structure over the numbers below some count.
pub(crate) struct DisjointSets {
    parents: Vec<usize>,
}

impl DisjointSets {
    pub(crate) fn new(count: usize) -> Self {
        Self { parents: (0..count).collect() }
    }

    /// The least member of `member`'s group.
    #[inline]
    pub(crate) fn root(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    /// Merges the two groups, and says whether they were separate.
    #[inline]
    pub(crate) fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b)] = a.min(b);
        a != b
    }

    /// Sorts items into one list for each group that gets any, keeping their order.
    pub(crate) fn gather<T>(&mut self, items: impl IntoIterator<Item = (usize, T)>) -> Vec<Vec<T>> {
        let mut places = vec![usize::MAX; self.parents.len()];
        let mut lists: Vec<Vec<T>> = Vec::new();
        for (member, item) in items {
            let place = &mut places[self.root(member)];
            if *place == usize::MAX {
                *place = lists.len();
                lists.push(Vec::new());
            }
            lists[*place].push(item);
        }
        lists
    }
}

/// The cells of a pattern in row order, with positions that count from `origin`. The caller must
/// know that they are few enough.
pub(crate) fn cells_of(pattern: &Pattern, [left, top]: &[Int; 2]) -> Result<Vec<LiveCell>> {
    let mut cells = Vec::with_capacity(usize::try_from(&pattern.population())?);
    pattern.for_each_block(left, top, |x, y, planes| {
        cells.extend(cells_in_block([x, y], planes));
        Ok(())
    })?;
    cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
    Ok(cells)
}

pub(crate) fn pattern_of(cells: &[LiveCell]) -> Result<Pattern> {
    Pattern::from_cells(cells.iter().map(|cell| (cell.x, cell.y, cell.state)))
}

/// The cells of an 8×8 block, in row order. `planes` holds the binary digits of their states.
#[inline]
pub(crate) fn cells_in_block(corner: Point, planes: &[u64]) -> impl Iterator<Item = LiveCell> {
    set_bits(live(planes)).map(move |bit| {
        LiveCell { x: (bit % 8).into(), y: (bit / 8).into(), state: state_at(planes, bit) }
            .moved(corner)
    })
}

#[test]
fn groups_at_a_long_distance_are_those_of_all_near_pairs() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let (distance, height) = (random.i64(3..9), random.i64(1..40));
        let random_cell = |_| LiveCell::live(random.i64(0..100), random.i64(0..height));
        let mut cells = in_row_order((0..30).map(random_cell));
        cells.dedup();
        let mut expected = DisjointSets::new(cells.len());
        for (a, b) in (0..cells.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            if (cells[a].x - cells[b].x).abs().max((cells[a].y - cells[b].y).abs()) <= distance {
                expected.join(a, b);
            }
        }
        let mut found = DisjointSets::new(cells.len());
        let join = |a, b| _ = a < b && found.join(a, b);
        for_each_near(&cells, &cells, distance, |_| Ok(()), join).unwrap();
        assert!((0..cells.len()).all(|cell| found.root(cell) == expected.root(cell)));
    }
}

#[test]
fn grouping_at_a_long_distance_can_be_stopped_early() {
    let cells: Vec<_> = (0..10_000).map(|index| LiveCell::live(index % 100, index / 100)).collect();
    let mut visits = 0;
    let stop = |_| Err(crate::Error::cancelled());
    let outcome = for_each_near(&cells, &cells, 1000, stop, |_, _| visits += 1);
    assert_eq!(outcome.unwrap_err().kind(), crate::ErrorKind::Cancelled);
    assert!((1..ROWS_BETWEEN_REPORTS).contains(&visits), "{visits}");
}
