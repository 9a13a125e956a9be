//! Larger than Life and its notations: `R5,C0,M1,S34..58,B34..45,NM`, HROT's
//! `R5,C2,S33-57,B34-45`, Evans's `5,34,45,34,58` and Catagolue's `r5b34t45s34t58`.
//!
//! Whatever the spelling, a count here includes the cell itself, so equal rules compare equal.

use std::collections::BinaryHeap;
use std::fmt;
use std::ops::RangeInclusive;

use super::WindowTable;
use super::birth_survival::parse_states;
use super::cursor::Cursor;
use crate::Result;

const RANGES: RangeInclusive<u32> = 1..=500;

/// Which cells within the range are neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Neighbourhood {
    Moore,
    VonNeumann,
    Circular,
}

/// In the order of the enum.
const NEIGHBOURHOODS: [(&str, Neighbourhood); 3] =
    [("M", Neighbourhood::Moore), ("N", Neighbourhood::VonNeumann), ("C", Neighbourhood::Circular)];

/// Counts, as ascending intervals with gaps between them.
pub(crate) type Intervals = Vec<RangeInclusive<u32>>;

/// A Larger than Life rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RangeRule {
    pub(crate) range: usize,
    pub(crate) states: u16,
    pub(crate) neighbourhood: Neighbourhood,
    pub(crate) birth: Intervals,
    pub(crate) survival: Intervals,
}

/// A list of counts as written. The largest keeps its position in the text, for an error.
struct ParsedCounts<'a> {
    /// The ends of each interval. A heap sorts them with far less code than a slice's sort.
    counts: BinaryHeap<(u32, u32)>,
    largest: (u32, Cursor<'a>),
}

impl<'a> ParsedCounts<'a> {
    /// Reads and adds an interval: one count, or two with one of `separators` between them.
    fn add(&mut self, cursor: &mut Cursor<'a>, separators: &[&str]) -> Result<()> {
        let mut place = cursor.clone();
        let low = cursor.number("a count", 0..=u32::MAX)?;
        let mut high = low;
        if separators.iter().any(|separator| cursor.eat(separator)) {
            place = cursor.clone();
            high = cursor.number("a count", 0..=u32::MAX)?;
        }
        if high < low {
            return Err(place.error(format!("the counts from {low} to {high} run backwards")));
        }
        if high > self.largest.0 {
            self.largest = (high, place);
        }
        self.counts.push((low, high));
        Ok(())
    }

    fn interval(cursor: &mut Cursor<'a>, separator: &str) -> Result<Self> {
        let mut parsed = Self { counts: BinaryHeap::new(), largest: (0, cursor.clone()) };
        let mut ahead = cursor.clone();
        ahead.any_number("a count")?;
        ahead.expect(separator)?;
        parsed.add(cursor, &[separator])?;
        Ok(parsed)
    }

    fn list(cursor: &mut Cursor<'a>) -> Result<Self> {
        let mut parsed = Self { counts: BinaryHeap::new(), largest: (0, cursor.clone()) };
        while cursor.at_digit() {
            parsed.add(cursor, &["..", "-"])?;
            let mut ahead = cursor.clone();
            if !(ahead.eat(",") && ahead.at_digit()) {
                break;
            }
            *cursor = ahead;
        }
        Ok(parsed)
    }

    /// Adds `offset` to each count, keeps those that are `possible`, and merges the intervals.
    fn finish(self, size: u32, offset: u32, possible: RangeInclusive<u32>) -> Result<Intervals> {
        if self.largest.0 > size {
            return Err(self.largest.1.error(format!("the neighbourhood has only {size} cells")));
        }
        let mut merged = Intervals::new();
        for (low, high) in self.counts.into_sorted_vec() {
            let low = (low + offset).max(*possible.start());
            let high = (high + offset).min(*possible.end());
            match merged.last_mut() {
                _ if low > high => {}
                Some(last) if low <= last.end() + 1 => {
                    *last = *last.start()..=high.max(*last.end())
                }
                _ => merged.push(low..=high),
            }
        }
        Ok(merged)
    }
}

impl RangeRule {
    /// Whether `cursor` stands at one of this file's notations rather than at birth and survival.
    pub(super) fn is_spelled_at(mut cursor: Cursor) -> bool {
        if cursor.at_digit() {
            return cursor.rest().contains(',');
        }
        if cursor.eat("g") && cursor.any_number("").is_err() {
            return false;
        }
        cursor.eat("r") && cursor.at_digit()
    }

    pub(super) fn parse(mut cursor: Cursor) -> Result<Self> {
        let cursor = &mut cursor;
        let mut states = if cursor.eat("g") { parse_states(cursor)? } else { 2 };
        let is_evans = !cursor.eat("r");
        let range = cursor.number("the range", RANGES)? as usize;
        let (mut neighbourhood, mut counts_middle) = (Neighbourhood::Moore, true);
        let (birth, survival);
        if is_evans {
            cursor.expect(",")?;
            birth = ParsedCounts::interval(cursor, ",")?;
            cursor.expect(",")?;
            survival = ParsedCounts::interval(cursor, ",")?;
        } else if cursor.eat("b") {
            birth = ParsedCounts::interval(cursor, "t")?;
            cursor.expect("s")?;
            survival = ParsedCounts::interval(cursor, "t")?;
        } else {
            expect_field(cursor, "C")?;
            states = cursor.number("the number of states", 0..=256)?.max(2) as u16;
            cursor.expect(",")?;
            counts_middle = false;
            if cursor.eat("m") {
                counts_middle = cursor.number("M", 0..=1)? == 1;
                cursor.expect(",")?;
            }
            cursor.expect("S")?;
            survival = ParsedCounts::list(cursor)?;
            expect_field(cursor, "B")?;
            birth = ParsedCounts::list(cursor)?;
            if cursor.eat(",") {
                cursor.expect("N")?;
                let known = NEIGHBOURHOODS.into_iter().find(|(letter, _)| cursor.eat(letter));
                neighbourhood =
                    known.ok_or_else(|| cursor.error("the neighbourhood must be NM, NN or NC"))?.1;
            }
        }
        cursor.expect_end()?;
        let mut rule =
            Self { range, states, neighbourhood, birth: Vec::new(), survival: Vec::new() };
        let size = rule.size();
        rule.birth = birth.finish(size, 0, 0..=size - 1)?;
        rule.survival = survival.finish(size, u32::from(!counts_middle), 1..=size)?;
        Ok(rule)
    }

    /// How far the neighbourhood extends to each side in the row `rows_away` from its centre.
    pub(crate) fn half_width(&self, rows_away: usize) -> usize {
        let range = self.range;
        match self.neighbourhood {
            Neighbourhood::Moore => range,
            Neighbourhood::VonNeumann => range - rows_away,
            // x² + y² < (range + ½)², in integers.
            Neighbourhood::Circular => (range * (range + 1) - rows_away * rows_away).isqrt(),
        }
    }

    /// The number of cells in the neighbourhood, with its centre.
    pub(crate) fn size(&self) -> u32 {
        let rows = 0..=2 * self.range;
        rows.map(|row| 2 * self.half_width(row.abs_diff(self.range)) as u32 + 1).sum()
    }

    pub(crate) fn has_b0(&self) -> bool {
        self.birth.first().is_some_and(|counts| counts.contains(&0))
    }

    /// The same rule for the much faster 3×3 kernels. Not with B0, which those emulate by inverting
    /// the cells.
    pub(super) fn as_window(&self) -> Option<WindowTable> {
        let neighbours = match self.neighbourhood {
            Neighbourhood::VonNeumann => WindowTable::VON_NEUMANN,
            Neighbourhood::Moore | Neighbourhood::Circular => WindowTable::MOORE,
        };
        (self.range == 1 && !self.has_b0()).then(|| {
            WindowTable::totalistic(neighbours | WindowTable::CENTRE, |is_live, count| {
                let list = if is_live { &self.survival } else { &self.birth };
                list.iter().any(|counts| counts.contains(&count))
            })
        })
    }
}

fn expect_field(cursor: &mut Cursor, letter: &str) -> Result<()> {
    cursor.expect(",")?;
    cursor.expect(letter)
}

impl fmt::Display for RangeRule {
    /// The spelling that every Golly reads, or else HROT's, which Golly has since version 4.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (range, states) = (self.range, self.states);
        let (letter, _) = NEIGHBOURHOODS[self.neighbourhood as usize];
        if let ([survival], ..=1) = (&self.survival[..], self.birth.len()) {
            // No births are written as a count that cannot occur. Golly 5 takes none for survival.
            let birth = self.birth.first().cloned().unwrap_or(self.size()..=self.size());
            write!(f, "R{range},C{},M1,", if states == 2 { 0 } else { states })?;
            write!(f, "S{}..{},", survival.start(), survival.end())?;
            return write!(f, "B{}..{},N{letter}", birth.start(), birth.end());
        }
        let list = |list: &Intervals, offset: u32| {
            let spell = |counts: &RangeInclusive<u32>| {
                let (low, high) = (counts.start() - offset, counts.end() - offset);
                if low == high { low.to_string() } else { format!("{low}-{high}") }
            };
            list.iter().map(spell).collect::<Vec<_>>().join(",")
        };
        write!(f, "R{range},C{states},S{},B{}", list(&self.survival, 1), list(&self.birth, 0))?;
        if self.neighbourhood == Neighbourhood::Moore { Ok(()) } else { write!(f, ",N{letter}") }
    }
}
