//! The shape of the world: its size, and how its edges are joined.

use std::fmt;
use std::str::FromStr;

use super::cursor::{Cursor, excerpt};
use crate::{Error, Int, Rect, Result};

/// Golly's limit on a side.
const MAX_SIDE: u64 = 2_000_000_000;

/// What lies beyond the edges of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Edges {
    /// Cells that stay dead.
    Dead,
    /// The opposite edge.
    Wrap,
    /// The unbounded plane.
    Open,
}

impl FromStr for Edges {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_named = |edges: &Self| edges.to_string().eq_ignore_ascii_case(text);
        [Self::Dead, Self::Wrap, Self::Open].into_iter().find(is_named).ok_or_else(|| {
            Error::invalid(format!("unknown edges '{}': use dead, wrap or open", excerpt(text)))
        })
    }
}

impl fmt::Display for Edges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Dead => "dead",
            Self::Wrap => "wrap",
            Self::Open => "open",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Surface {
    Plane,
    Torus,
    Klein,
    Cross,
    Sphere,
}

const LETTERS: [(&str, Surface); 5] = [
    ("P", Surface::Plane),
    ("T", Surface::Torus),
    ("K", Surface::Klein),
    ("C", Surface::Cross),
    ("S", Surface::Sphere),
];

/// One axis. Its twist and shift act on a position along it when the other axis wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Side {
    /// `None` is infinite.
    length: Option<u64>,
    twisted: bool,
    shift: i64,
}

impl Side {
    const fn straight(length: Option<u64>) -> Self {
        Self { length, twisted: false, shift: 0 }
    }

    fn parse(cursor: &mut Cursor, surface: Surface) -> Result<Self> {
        let start = cursor.clone();
        let length = match cursor.peek() {
            Some(',') => 0,
            _ => cursor.any_number("the length of a side")?.min(MAX_SIDE),
        };
        if length == 0 && !matches!(surface, Surface::Plane | Surface::Torus) {
            return Err(start.error("only a plane or a torus can have an infinite side"));
        }
        let twisted = surface == Surface::Klein && cursor.eat("*");
        let (start, mut shift) = (cursor.clone(), 0);
        let sign = if cursor.eat("-") { -1 } else { i64::from(cursor.eat("+")) };
        if sign != 0 {
            if length == 0 || !matches!(surface, Surface::Torus | Surface::Klein) {
                return Err(start.error("only a finite torus or a Klein bottle can have a shift"));
            }
            shift = sign * (u64::from(cursor.number("a shift", 0..=u32::MAX)?) % length) as i64;
        }
        Ok(Self { length: (length > 0).then_some(length), twisted, shift })
    }

    /// How many times `offset` wraps around this axis; negative before the grid.
    fn wraps(&self, offset: i64) -> i64 {
        self.length.map_or(0, |length| offset.div_euclid(length as i64))
    }

    /// Where `offset` leads when the other axis has wrapped `wraps` times.
    fn join(&self, offset: i64, wraps: i64) -> i64 {
        let Some(length) = self.length.map(|length| length as i64) else { return offset };
        let offset = match (self.twisted, wraps % 2 != 0) {
            // Golly's Help draws the shift the other way, but this is what Golly computes.
            (true, true) => length - 1 - offset - self.shift,
            (true, false) => offset,
            (false, _) => offset + wraps * self.shift,
        };
        offset.rem_euclid(length)
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.length.unwrap_or(0), if self.twisted { "*" } else { "" })?;
        if self.shift == 0 { Ok(()) } else { write!(f, "{:+}", self.shift) }
    }
}

/// The unbounded plane, one of Golly's grids, or a board. It prints as Golly's rule suffix.
///
/// A Golly grid is centred on (0, 0). Under a B0 rule it holds, like the plane, the cells that
/// differ from the background. A board has its corner at (0, 0) and always holds true states.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Topology {
    surface: Surface,
    x: Side,
    y: Side,
    is_board: bool,
}

impl Topology {
    /// The unbounded plane.
    pub const PLANE: Self = Self {
        surface: Surface::Plane,
        x: Side::straight(None),
        y: Side::straight(None),
        is_board: false,
    };

    /// The grid after its axes are swapped and then mirrored, as far as they are. It says too
    /// whether the edges are then joined as before, which Golly's notation cannot always give.
    #[cfg(feature = "internal")]
    pub(crate) fn turned(&self, (swaps, flips_x, flips_y): (bool, bool, bool)) -> (Self, bool) {
        let mut grid = self.clone();
        if swaps {
            std::mem::swap(&mut grid.x, &mut grid.y);
        }
        let is_same = match self.surface {
            Surface::Torus if flips_x != flips_y => {
                (grid.x.shift, grid.y.shift) = (-grid.x.shift, -grid.y.shift);
                true
            }
            Surface::Klein => !(flips_x && grid.x.shift != 0 || flips_y && grid.y.shift != 0),
            Surface::Sphere => flips_x == flips_y,
            _ => true,
        };
        (grid, is_same)
    }

    /// A board with its top-left cell at (0, 0). [`Edges::Open`] gives the plane.
    pub fn board(width: u64, height: u64, edges: Edges) -> Self {
        let surface = match edges {
            Edges::Dead => Surface::Plane,
            Edges::Wrap => Surface::Torus,
            Edges::Open => return Self::PLANE,
        };
        let side = |length: u64| Side::straight(Some(length.min(i64::MAX as u64)));
        Self { surface, x: side(width), y: side(height), is_board: true }
    }

    /// Reads what follows the colon.
    pub(super) fn parse(mut cursor: Cursor) -> Result<Self> {
        if cursor.peek().is_none() {
            return Ok(Self::PLANE);
        }
        let start = cursor.clone();
        let Some((_, surface)) = LETTERS.into_iter().find(|(letter, _)| cursor.eat(letter)) else {
            return Err(start.error("a grid starts with P, T, K, C or S"));
        };
        if matches!(cursor.rest().trim_end(), "" | ",") {
            return Ok(Self::PLANE);
        }
        let mut x = Side::parse(&mut cursor, surface)?;
        let mut y = Side::straight(x.length);
        let comma = cursor.clone();
        if cursor.eat(",") && cursor.peek().is_some() {
            y = Side::parse(&mut cursor, surface)?;
            if surface == Surface::Sphere && x != y {
                return Err(comma.error("a sphere has one size, as in :S30"));
            }
        }
        if cursor.peek() == Some('x') {
            return Err(cursor.error("a comma goes between width and height, as in :T30,20"));
        }
        cursor.expect_end()?;
        if x.twisted && y.twisted {
            return Err(start.error("a Klein bottle has one twist; a cross-surface (:C) has two"));
        }
        if x.shift != 0 && y.shift != 0 {
            return Err(start.error("only one side can have a shift"));
        }
        if (x.shift != 0 || y.shift != 0) && (x.length.is_none() || y.length.is_none()) {
            return Err(start.error("a grid with an infinite side cannot have a shift"));
        }
        if surface == Surface::Klein {
            y.twisted = !x.twisted;
            for side in [&mut x, &mut y] {
                if side.shift != 0 && !side.twisted {
                    return Err(start.error("a Klein bottle can shift only its twisted side"));
                }
                side.shift = i64::from(side.shift != 0 && side.length.unwrap_or(0) % 2 == 0);
            }
        }
        let is_unbounded = x.length.is_none() && y.length.is_none();
        Ok(if is_unbounded { Self::PLANE } else { Self { surface, x, y, is_board: false } })
    }

    /// This grid with shorter and infinite sides set to `length`. The plane stays as it is.
    pub(super) fn with_sides_at_least(mut self, length: u64) -> Self {
        if self != Self::PLANE {
            for side in [&mut self.x, &mut self.y] {
                side.length = side.length.max(Some(length));
            }
        }
        self
    }

    /// The number of columns, or `None` if there is no end to them.
    pub fn width(&self) -> Option<u64> {
        self.x.length
    }

    /// The number of rows, or `None` if there is no end to them.
    pub fn height(&self) -> Option<u64> {
        self.y.length
    }

    /// All the cells, if both sides are finite.
    pub fn area(&self) -> Option<Rect> {
        let (x, y) = self.corner();
        Some(Rect::new(x, y, self.width()?, self.height()?))
    }

    /// All the cells, if this is a board.
    pub(crate) fn board_area(&self) -> Option<Rect> {
        self.area().filter(|_| self.is_board)
    }

    /// The grid, with the position and length of `rectangle` along each infinite side.
    pub(crate) fn fit(&self, rectangle: &Rect) -> Rect {
        let (left, top) = self.corner();
        let side = |cells: Option<u64>, edge: i64, start: &Int, length: &Int| match cells {
            Some(cells) => (Int::from(edge), Int::from(cells)),
            None => (start.clone(), length.clone()),
        };
        let (x, width) = side(self.width(), left, rectangle.x(), rectangle.width());
        let (y, height) = side(self.height(), top, rectangle.y(), rectangle.height());
        Rect::new(x, y, width, height)
    }

    /// Whether this came from [`Topology::board`].
    pub fn is_board(&self) -> bool {
        self.is_board
    }

    /// What lies beyond the edges. `None` for a shifted torus, a Klein bottle, a cross-surface and
    /// a sphere.
    pub fn edges(&self) -> Option<Edges> {
        match self.surface {
            Surface::Plane if *self == Self::PLANE => Some(Edges::Open),
            Surface::Plane => Some(Edges::Dead),
            Surface::Torus if self.x.shift == 0 && self.y.shift == 0 => Some(Edges::Wrap),
            _ => None,
        }
    }

    /// The top-left cell, with 0 on an infinite side.
    pub(crate) fn corner(&self) -> (i64, i64) {
        let first = |side: &Side| -((side.length.unwrap_or(0) / 2) as i64);
        if self.is_board { (0, 0) } else { (first(&self.x), first(&self.y)) }
    }

    /// Whether the coordinates of that cell have an odd sum. Triangles take their directions from
    /// it.
    pub(crate) fn corner_is_odd(&self) -> bool {
        let (x, y) = self.corner();
        (x + y) % 2 != 0
    }

    /// The two moves after which the plane repeats, when it is tiled with copies of this grid that
    /// are joined as its edges are. The first leads across and the second down, and at most one is
    /// slanted. A move is zero where no edges are joined. The sides must fit in 62 bits.
    pub(crate) fn tiling_periods(&self) -> [[i64; 2]; 2] {
        let [width, height] = [self.x, self.y].map(|side| side.length.unwrap_or(0) as i64);
        match self.surface {
            Surface::Plane => [[0; 2]; 2],
            Surface::Torus => [[width, -self.y.shift], [-self.x.shift, height]],
            Surface::Klein if self.x.twisted => [[width, 0], [0, 2 * height]],
            Surface::Klein => [[2 * width, 0], [0, height]],
            Surface::Cross | Surface::Sphere => [[2 * width, 0], [0, 2 * height]],
        }
    }

    /// The turned and mirrored copies in one period of that tiling. Each has the cell (x, y) at
    /// (ax + by + e, cx + dy + f), given as a, b, c, d and e, f. Positions count from the corner.
    pub(crate) fn turned_copies(&self) -> Vec<([i64; 4], [i64; 2])> {
        let [width, height] = [self.x, self.y].map(|side| side.length.unwrap_or(0) as i64);
        let below = ([-1, 0, 0, 1], [width - 1 - self.x.shift, height]);
        let beside = ([1, 0, 0, -1], [width, height - 1 - self.y.shift]);
        let half_turn = ([-1, 0, 0, -1], [-1, -1]);
        match self.surface {
            Surface::Plane | Surface::Torus => Vec::new(),
            Surface::Klein => vec![if self.x.twisted { below } else { beside }],
            Surface::Cross => vec![below, beside, half_turn],
            Surface::Sphere => vec![([0, -1, 1, 0], [-1, 0]), ([0, 1, -1, 0], [0, -1]), half_turn],
        }
    }

    /// The centred grid with the same size and edges.
    pub(crate) fn as_golly_grid(&self) -> Self {
        Self { is_board: false, ..self.clone() }
    }

    /// Fails if no suffix can spell this grid, since reading one would cut a side.
    pub(crate) fn check_suffix(&self) -> Result<()> {
        match self.width().max(self.height()) {
            Some(side) if side > MAX_SIDE => Err(Error::limit(format!(
                "the board is {side} cells across, and a file's grid may be at most {MAX_SIDE}; \
                 open its edges to save the cells"
            ))),
            _ => Ok(()),
        }
    }

    /// The cell that a position shows: itself inside the grid, and `None` where it is dead. Only a
    /// plane and a torus have a meaning more than one cell outside.
    pub(crate) fn source(&self, x: i64, y: i64) -> Option<(i64, i64)> {
        if self.width() == Some(0) || self.height() == Some(0) {
            return None;
        }
        let (left, top) = self.corner();
        let (column, row) = (x - left, y - top);
        let (wraps_x, wraps_y) = (self.x.wraps(column), self.y.wraps(row));
        if (wraps_x, wraps_y) == (0, 0) {
            return Some((x, y));
        }
        let (column, row) = match self.surface {
            Surface::Plane => return None,
            Surface::Torus | Surface::Klein => {
                (self.x.join(column, wraps_y), self.y.join(row, wraps_x))
            }
            Surface::Cross | Surface::Sphere => {
                let (last_column, last_row) = (self.width()? as i64 - 1, self.height()? as i64 - 1);
                let (column, row) = (column.clamp(0, last_column), row.clamp(0, last_row));
                if wraps_x != 0 && wraps_y != 0 {
                    (column, row)
                } else if self.surface == Surface::Cross {
                    (last_column - column, last_row - row)
                } else {
                    (row, column)
                }
            }
        };
        Some((left + column, top + row))
    }
}

impl Default for Topology {
    fn default() -> Self {
        Self::PLANE
    }
}

impl FromStr for Topology {
    type Err = Error;

    /// Reads Golly's rule suffix, such as `:T30,20`, with or without its colon. Nothing is the
    /// plane. The result is never a board.
    fn from_str(text: &str) -> Result<Self> {
        Self::parse(Cursor::new(text, usize::from(text.starts_with(':')), text.len()))
    }
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match LETTERS.into_iter().find(|&(_, surface)| surface == self.surface) {
            Some((letter, Surface::Sphere)) => write!(f, ":{letter}{}", self.x),
            Some((letter, _)) if *self != Self::PLANE => {
                write!(f, ":{letter}{},{}", self.x, self.y)
            }
            _ => Ok(()),
        }
    }
}
