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
}
