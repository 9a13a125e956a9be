//! Rectangles of cells. x grows to the right and y downward.

use crate::Int;

/// A rectangle of cells that includes its left and top edges, and not its right and bottom ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    x: Int,
    y: Int,
    width: Int,
    height: Int,
}

impl Rect {
    /// The rectangle with its top-left cell at (`x`, `y`). A negative side counts as 0.
    pub fn new(
        x: impl Into<Int>,
        y: impl Into<Int>,
        width: impl Into<Int>,
        height: impl Into<Int>,
    ) -> Self {
        let (width, height) = (width.into().max(Int::ZERO), height.into().max(Int::ZERO));
        Self { x: x.into(), y: y.into(), width, height }
    }

    pub(crate) fn from_edges(left: Int, top: Int, right: Int, bottom: Int) -> Self {
        let (width, height) = (right - &left, bottom - &top);
        Self::new(left, top, width, height)
    }

    /// The leftmost column.
    pub fn x(&self) -> &Int {
        &self.x
    }

    /// The top row.
    pub fn y(&self) -> &Int {
        &self.y
    }

    /// The number of columns.
    pub fn width(&self) -> &Int {
        &self.width
    }

    /// The number of rows.
    pub fn height(&self) -> &Int {
        &self.height
    }

    /// The first column to the right of the rectangle.
    pub fn right(&self) -> Int {
        &self.x + &self.width
    }

    /// The first row below the rectangle.
    pub fn bottom(&self) -> Int {
        &self.y + &self.height
    }

    /// The smallest rectangle that holds both.
    pub fn union(&self, other: &Self) -> Self {
        Self::from_edges(
            (&self.x).min(&other.x).clone(),
            (&self.y).min(&other.y).clone(),
            self.right().max(other.right()),
            self.bottom().max(other.bottom()),
        )
    }

    /// The cells in both, if there are any.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let common = Self::from_edges(
            (&self.x).max(&other.x).clone(),
            (&self.y).max(&other.y).clone(),
            self.right().min(other.right()),
            self.bottom().min(other.bottom()),
        );
        (!common.is_empty()).then_some(common)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.width.is_zero() || self.height.is_zero()
    }

    pub(crate) fn area(&self) -> Int {
        &self.width * &self.height
    }

    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.x <= other.x
            && self.y <= other.y
            && other.right() <= self.right()
            && other.bottom() <= self.bottom()
    }

    /// This rectangle with `margin` more cells on every side.
    pub(crate) fn grown(&self, margin: &Int) -> Self {
        Self::from_edges(
            &self.x - margin,
            &self.y - margin,
            self.right() + margin,
            self.bottom() + margin,
        )
    }

    pub(crate) fn moved(&self, dx: &Int, dy: &Int) -> Self {
        Self::new(self.x() + dx, self.y() + dy, self.width(), self.height())
    }

    /// Whether the coordinates of the top-left cell have an odd sum.
    pub(crate) fn corner_is_odd(&self) -> bool {
        self.x().is_odd() != self.y().is_odd()
    }

    /// The middle cell, or the one to the right of the middle and below it.
    #[cfg(feature = "internal")]
    pub(crate) fn middle(&self) -> (Int, Int) {
        (self.x() + (self.width() >> 1), self.y() + (self.height() >> 1))
    }
}

/// A rectangle whose edges fit in 64 bits, for the loops in which [`Rect`] would be too slow. It
/// holds the cells from `start` up to but not including `end`, along x and along y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SmallRect {
    pub(crate) start: [i64; 2],
    pub(crate) end: [i64; 2],
}

impl SmallRect {
    /// Holds no cell, and leaves a union as it is.
    pub(crate) const EMPTY: Self = Self { start: [1 << 59; 2], end: [-1 << 59; 2] };
    pub(crate) const ALL: Self = Self { start: Self::EMPTY.end, end: Self::EMPTY.start };

    #[inline]
    pub(crate) fn square((x, y): (i64, i64), side: usize) -> Self {
        Self { start: [x, y], end: [x + side as i64, y + side as i64] }
    }

    pub(crate) fn to_rect(self, [x, y]: &[Int; 2]) -> Rect {
        Rect::from_edges(x + self.start[0], y + self.start[1], x + self.end[0], y + self.end[1])
    }

    /// It is negative if the rectangle ends before it starts, as is the height.
    #[inline]
    pub(crate) fn width(self) -> i64 {
        self.end[0] - self.start[0]
    }

    #[inline]
    pub(crate) fn height(self) -> i64 {
        self.end[1] - self.start[1]
    }

    #[inline]
    pub(crate) fn longer_side(self) -> i64 {
        self.width().max(self.height())
    }

    #[inline]
    pub(crate) fn moved(self, [dx, dy]: [i64; 2]) -> Self {
        let [start, end] = [self.start, self.end].map(|[x, y]| [x + dx, y + dy]);
        Self { start, end }
    }

    #[inline]
    pub(crate) fn scaled(self, factor: i64) -> Self {
        let [start, end] = [self.start, self.end].map(|[x, y]| [x * factor, y * factor]);
        Self { start, end }
    }

    #[inline]
    pub(crate) fn grown(self, margin: i64) -> Self {
        Self {
            start: self.start.map(|edge| edge - margin),
            end: self.end.map(|edge| edge + margin),
        }
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            start: [0, 1].map(|axis| self.start[axis].min(other.start[axis])),
            end: [0, 1].map(|axis| self.end[axis].max(other.end[axis])),
        }
    }

    /// The part that the two have in common. If there is none, it ends before it starts.
    #[inline]
    pub(crate) fn intersection(self, other: Self) -> Self {
        Self {
            start: [0, 1].map(|axis| self.start[axis].max(other.start[axis])),
            end: [0, 1].map(|axis| self.end[axis].min(other.end[axis])),
        }
    }

    #[inline]
    pub(crate) fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        (0..2).all(|axis| self.start[axis] < other.end[axis] && other.start[axis] < self.end[axis])
    }
}
