//! The notations of Larger than Life: `R5,C0,M1,S34..58,B34..45,NM`, HROT's `R5,C2,S33-57,B34-45`,
//! Evans's `5,34,45,34,58` and Catagolue's `r5b34t45s34t58`.

use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use super::{Intervals, Neighbourhood, RangeRule};
use crate::Result;
use crate::rule::birth_survival::parse_states;
use crate::rule::cursor::Cursor;

const RANGES: RangeInclusive<u32> = 1..=500;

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

    /// Adds `offset` to each count, keeps those that a cell in `state` can have, and merges the
    /// intervals.
    fn finish(self, rule: &RangeRule, state: u8, offset: i32) -> Result<Intervals> {
        let (most, possible) = (rule.counts().end() - offset.min(0), rule.counts_in(state));
        if self.largest.0 > most as u32 {
            return Err(self.largest.1.error(match rule.counts_its_centre() {
                true => format!("the neighbourhood's weights add up to only {most}"),
                false => format!("the neighbourhood has only {most} cells"),
            }));
        }
        let mut merged = Intervals::new();
        for (low, high) in self.counts.into_sorted_vec() {
            let low = (low as i32 + offset).max(*possible.start());
            let high = (high as i32 + offset).min(*possible.end());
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
    pub(in crate::rule) fn is_spelled_at(mut cursor: Cursor) -> bool {
        if cursor.at_digit() {
            return cursor.rest().contains(',');
        }
        if cursor.eat("g") && cursor.any_number("").is_err() {
            return false;
        }
        cursor.eat("r") && cursor.at_digit()
    }

    pub(in crate::rule) fn parse(mut cursor: Cursor) -> Result<Self> {
        let cursor = &mut cursor;
        let mut states = if cursor.eat("g") { parse_states(cursor)? } else { 2 };
        let is_evans = !cursor.eat("r");
        let range = cursor.number("the range", RANGES)? as usize;
        let (mut neighbourhood, mut counts_middle) = (Neighbourhood::Moore, true);
        let mut state_weights = None;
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
            if cursor.eat(",") && cursor.peek().is_some() {
                cursor.expect("N")?;
                (neighbourhood, state_weights) = Neighbourhood::parse(cursor, range, states)?;
            }
        }
        cursor.expect_end()?;
        let mut rule = Self::new(range, states, neighbourhood, state_weights);
        let survival_offset = match rule.neighbourhood {
            Neighbourhood::Weighted(..) => 0,
            // Here M1 counts a live cell once more than its weight.
            Neighbourhood::Gaussian => -i32::from(counts_middle),
            _ => i32::from(!counts_middle),
        };
        rule.birth = birth.finish(&rule, 0, 0)?;
        rule.survival = survival.finish(&rule, 1, survival_offset)?;
        Ok(rule)
    }

    /// Whether a written count includes the cell itself even without M1.
    fn counts_its_centre(&self) -> bool {
        matches!(self.neighbourhood, Neighbourhood::Weighted(..) | Neighbourhood::Gaussian)
    }

    /// The spelling that every Golly reads, if there is one, or else HROT's.
    pub(in crate::rule) fn spell(&self) -> String {
        use Neighbourhood::{Circular, Moore, VonNeumann};
        let (Moore | VonNeumann | Circular, [survival], ..=1) =
            (&self.neighbourhood, &self.survival[..], self.birth.len())
        else {
            return self.spell_as_hrot();
        };
        // No births are written as a count that cannot occur. Golly 5 takes none for survival.
        let size = *self.counts().end();
        let birth = self.birth.first().cloned().unwrap_or(size..=size);
        let [survival, birth] =
            [survival, &birth].map(|it| format!("{}..{}", it.start(), it.end()));
        let states = if self.states == 2 { 0 } else { self.states };
        let letter = self.neighbourhood.spell(None);
        format!("R{},C{states},M1,S{survival},B{birth},N{letter}", self.range)
    }

    /// Golly reads this spelling since version 4.
    pub(in crate::rule) fn spell_as_hrot(&self) -> String {
        let list = |list: &Intervals, offset: i32| {
            let spell = |counts: &RangeInclusive<i32>| {
                let (low, high) = (counts.start() - offset, counts.end() - offset);
                if low == high { low.to_string() } else { format!("{low}-{high}") }
            };
            list.iter().map(spell).collect::<Vec<_>>().join(",")
        };
        let survival = list(&self.survival, i32::from(!self.counts_its_centre()));
        let text =
            format!("R{},C{},S{survival},B{}", self.range, self.states, list(&self.birth, 0));
        match &self.neighbourhood {
            Neighbourhood::Moore => text,
            other => format!("{text},N{}", other.spell(self.state_weights.as_deref())),
        }
    }
}

fn expect_field(cursor: &mut Cursor, letter: &str) -> Result<()> {
    cursor.expect(",")?;
    cursor.expect(letter)
}
