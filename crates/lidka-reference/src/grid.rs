//! Golly's grids. Edges are joined by copying cells out to the positions that show them.

use crate::Cells;

#[derive(Default)]
struct Side {
    /// 0 is infinite.
    length: i64,
    twisted: bool,
    shift: i64,
}

impl Side {
    fn parse(text: &str) -> Self {
        let plain = text.replace('*', "");
        let (length, shift) = plain.split_at(plain.find(['+', '-']).unwrap_or(plain.len()));
        Self {
            length: length.parse().expect("a side's length"),
            twisted: text.contains('*'),
            shift: if shift.is_empty() { 0 } else { shift.parse().expect("a shift") },
        }
    }

    fn first(&self) -> i64 {
        -(self.length / 2)
    }

    fn last(&self) -> i64 {
        self.first() + self.length - 1
    }

    fn contains(&self, position: i64) -> bool {
        self.length == 0 || (self.first()..=self.last()).contains(&position)
    }

    fn mirror(&self, position: i64) -> i64 {
        self.first() + self.last() - position
    }

    /// Which repeats of this side may lie within `reach` of it.
    fn repeats(&self, reach: i64) -> std::ops::RangeInclusive<i64> {
        let most = if self.length == 0 { 0 } else { reach / self.length + 2 };
        -most..=most
    }

    /// Where `position` appears in the copy of the grid that lies `across` copies beyond this edge.
    fn seen_from(&self, position: i64, across: i64) -> i64 {
        if !self.twisted {
            position - across * (self.shift % self.length.max(1))
        } else if across % 2 == 0 {
            position
        } else {
            self.mirror(position) - i64::from(self.shift != 0 && self.length % 2 == 0)
        }
    }

    fn is_near(&self, position: i64, reach: i64) -> bool {
        self.length == 0 || (self.first() - reach..=self.last() + reach).contains(&position)
    }
}

pub(crate) struct Grid {
    letter: char,
    x: Side,
    y: Side,
}

impl Grid {
    pub(crate) fn parse(suffix: &str) -> Self {
        let suffix = suffix.trim_start_matches(':').to_uppercase();
        let Some(letter) = suffix.chars().next() else {
            return Self { letter: 'P', x: Side::default(), y: Side::default() };
        };
        assert!("PTKCS".contains(letter), "unknown grid {suffix}");
        let (x, y) = suffix[1..].split_once(',').unwrap_or((&suffix[1..], &suffix[1..]));
        let (x, mut y) = (Side::parse(x), Side::parse(y));
        y.twisted = letter == 'K' && !x.twisted;
        Self { letter, x, y }
    }

    pub(crate) fn is_plane(&self) -> bool {
        self.x.length == 0 && self.y.length == 0
    }

    pub(crate) fn distance_from_corner(&self, x: i64, y: i64) -> i64 {
        x - self.x.first() + y - self.y.first()
    }

    pub(crate) fn contains(&self, (x, y): (i64, i64)) -> bool {
        self.x.contains(x) && self.y.contains(y)
    }

    pub(crate) fn positions(&self) -> impl Iterator<Item = (i64, i64)> {
        assert!(self.x.length > 0 && self.y.length > 0, "this rule needs a finite grid");
        let rows = self.y.first()..=self.y.last();
        rows.flat_map(|y| (self.x.first()..=self.x.last()).map(move |x| (x, y)))
    }

    /// `cells`, and their copies up to `reach` beyond the edges.
    pub(crate) fn with_border(&self, cells: &Cells, reach: i64) -> Cells {
        let mut shown = cells.clone();
        for (&(x, y), &state) in cells {
            let copies = match self.letter {
                'P' => continue,
                'T' | 'K' => self.repeated(x, y, reach),
                _ => self.folded(x, y),
            };
            shown.extend(copies.into_iter().map(|position| (position, state)));
        }
        shown
    }

    fn repeated(&self, x: i64, y: i64, reach: i64) -> Vec<(i64, i64)> {
        let mut copies = Vec::new();
        for down in self.y.repeats(reach * 2) {
            for right in self.x.repeats(reach * 2) {
                let copy_x = self.x.seen_from(x, down) + right * self.x.length;
                let copy_y = self.y.seen_from(y, right) + down * self.y.length;
                if self.x.is_near(copy_x, reach) && self.y.is_near(copy_y, reach) {
                    copies.push((copy_x, copy_y));
                }
            }
        }
        copies
    }

    /// The copies of a cell on a cross-surface or a sphere, which have a border of one cell.
    fn folded(&self, x: i64, y: i64) -> Vec<(i64, i64)> {
        let (left, right, top, bottom) =
            (self.x.first(), self.x.last(), self.y.first(), self.y.last());
        let edges = if self.letter == 'C' {
            [
                (y == top, (self.x.mirror(x), bottom + 1)),
                (y == bottom, (self.x.mirror(x), top - 1)),
                (x == left, (right + 1, self.y.mirror(y))),
                (x == right, (left - 1, self.y.mirror(y))),
            ]
        } else {
            [
                (y == top, (left - 1, x)),
                (y == bottom, (right + 1, x)),
                (x == left, (y, top - 1)),
                (x == right, (y, bottom + 1)),
            ]
        };
        let corners = [
            ((x, y) == (left, top), (x - 1, y - 1)),
            ((x, y) == (right, top), (x + 1, y - 1)),
            ((x, y) == (left, bottom), (x - 1, y + 1)),
            ((x, y) == (right, bottom), (x + 1, y + 1)),
        ];
        edges.into_iter().chain(corners).filter(|copy| copy.0).map(|copy| copy.1).collect()
    }
}
