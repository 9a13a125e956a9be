//! What a search has found.

use super::Search;
use crate::analysis::names::object_name;
use crate::{Error, Result};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

/// How many of the longest-lived soups, and of the first unsettled ones, a census lists.
pub(super) const LONGEST_KEPT: usize = 5;
const UNSETTLED_KEPT: usize = 10;

/// A soup that took long to die or settle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LongLived {
    /// Its number.
    pub soup: u64,
    /// The first generation from which it is dead or settled.
    pub lifespan: u64,
}

/// The objects that some soups of one [`Search`] left. It prints as a table for people.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Census {
    pub(super) search: Search,
    /// The soups covered, in order and with gaps between the ranges. A range is empty only in a
    /// census of no soups, where it records the start of the search.
    pub(super) ranges: Vec<Range<u64>>,
    /// For each apgcode, its count and the first soup that leaves it.
    objects: BTreeMap<String, (u64, u64)>,
    /// Lifespans and their soups, longest first. Of equal lifespans, the earlier soup ranks higher.
    longest: Vec<(Reverse<u64>, u64)>,
    pub(super) unsettled_count: u64,
    first_unsettled: Vec<u64>,
}

impl Census {
    /// A census of no soups yet.
    pub fn new(search: &Search) -> Self {
        Self {
            search: search.clone(),
            ranges: Vec::new(),
            objects: BTreeMap::new(),
            longest: Vec::new(),
            unsettled_count: 0,
            first_unsettled: Vec::new(),
        }
    }

    /// A census that covers `soups`, with nothing counted yet.
    pub(super) fn covering(search: &Search, soups: Range<u64>) -> Self {
        Self { ranges: vec![soups], ..Self::new(search) }
    }

    /// The search that it is for.
    pub fn search(&self) -> &Search {
        &self.search
    }

    /// What it calls one of the things that it has run.
    pub(super) fn noun(&self) -> &'static str {
        if self.search.list.is_some() { "pattern" } else { "soup" }
    }

    /// How many soups it covers.
    pub fn soups(&self) -> u64 {
        self.ranges.iter().map(|range| range.end - range.start).sum()
    }

    /// The number of its first soup. With none, where its search started, or 0 before any search.
    pub fn first_soup(&self) -> u64 {
        self.ranges.first().map_or(0, |range| range.start)
    }

    /// The number after its first unbroken run of soups, from which to go on.
    pub fn next_soup(&self) -> u64 {
        self.ranges.first().map_or(0, |range| range.end)
    }

    /// Each object's apgcode and count, commonest first. A gun or puffer has a code that begins
    /// with `yl`.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        let mut objects: Vec<_> =
            self.objects.iter().map(|(code, &(count, _))| (code.as_str(), count)).collect();
        objects.sort_by_key(|&(_, count)| Reverse(count));
        objects.into_iter()
    }

    #[cfg(all(feature = "internal", not(target_family = "wasm")))]
    pub(super) fn apgcodes(&self) -> impl Iterator<Item = &str> {
        self.objects.keys().map(String::as_str)
    }

    /// The name of a common object of Conway's Life. Under other rules nothing has a name.
    pub fn name(&self, apgcode: &str) -> Option<&'static str> {
        object_name(&self.search.plain_rule(), apgcode)
    }

    /// The number of the first soup that leaves this object.
    pub fn sample(&self, apgcode: &str) -> Option<u64> {
        self.objects.get(apgcode).map(|&(_, soup)| soup)
    }

    /// The five soups that took longest to die or settle, longest first.
    pub fn longest_lived(&self) -> impl Iterator<Item = LongLived> {
        self.longest.iter().map(|&(Reverse(lifespan), soup)| LongLived { soup, lifespan })
    }

    /// How many soups reached a limit before they settled. None of their objects are counted.
    pub fn unsettled(&self) -> u64 {
        self.unsettled_count
    }

    /// The numbers of the first ten [`unsettled`](Self::unsettled) soups.
    pub fn unsettled_soups(&self) -> impl Iterator<Item = u64> {
        self.first_unsettled.iter().copied()
    }

    /// Adds the soups of another census. The result is the same in any order.
    ///
    /// # Errors
    /// If the two are for different searches or have a soup in common. Nothing is changed then.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        if let Some((name, [own, others])) = self.search.difference(&other.search) {
            return Err(Error::invalid(format!(
                "the censuses differ in their {name}: {own} and {others}"
            )));
        }
        other.ranges.iter().try_for_each(|range| self.check_is_new(range))?;
        self.absorb(other);
        Ok(())
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        other.ranges.iter().for_each(|range| self.add_soups(range.clone()));
        other.objects.iter().for_each(|(code, &(count, soup))| self.add_objects(code, count, soup));
        other.longest_lived().for_each(|long| self.add_lifespan(long.soup, long.lifespan));
        other.unsettled_soups().for_each(|soup| self.list_unsettled(soup));
        self.unsettled_count = self.unsettled_count.saturating_add(other.unsettled_count);
    }

    pub(super) fn check_is_new(&self, soups: &Range<u64>) -> Result<()> {
        let common = |own: &Range<u64>| own.start.max(soups.start)..own.end.min(soups.end);
        match self.ranges.iter().map(common).find(|range| !range.is_empty()) {
            Some(both) => {
                Err(Error::invalid(format!("soup {} is in the census already", both.start)))
            }
            None => Ok(()),
        }
    }

    pub(super) fn add_soups(&mut self, soups: Range<u64>) {
        let place = self.ranges.partition_point(|range| range.start <= soups.start);
        self.ranges.insert(place, soups);
        if self.soups() == 0 {
            return self.ranges.truncate(1);
        }
        self.ranges.retain(|range| !range.is_empty());
        self.ranges.dedup_by(|later, earlier| {
            let touches = earlier.end == later.start;
            if touches {
                earlier.end = later.end;
            }
            touches
        });
    }

    pub(super) fn add_objects(&mut self, apgcode: &str, count: u64, soup: u64) {
        match self.objects.get_mut(apgcode) {
            Some(entry) => *entry = (entry.0.saturating_add(count), entry.1.min(soup)),
            None => _ = self.objects.insert(apgcode.to_owned(), (count, soup)),
        }
    }

    pub(super) fn add_lifespan(&mut self, soup: u64, lifespan: u64) {
        keep_least(&mut self.longest, (Reverse(lifespan), soup), LONGEST_KEPT);
    }

    /// The rank that a soup must beat to be among the longest-lived.
    pub(super) fn last_rank(&self) -> (Reverse<u64>, u64) {
        self.longest.get(LONGEST_KEPT - 1).copied().unwrap_or((Reverse(0), u64::MAX))
    }

    pub(super) fn add_unsettled(&mut self, soup: u64) {
        self.unsettled_count += 1;
        self.list_unsettled(soup);
    }

    pub(super) fn list_unsettled(&mut self, soup: u64) {
        keep_least(&mut self.first_unsettled, soup, UNSETTLED_KEPT);
    }
}

fn keep_least<T: Ord>(items: &mut Vec<T>, item: T, count: usize) {
    if let Err(place) = items.binary_search(&item) {
        items.insert(place, item);
        items.truncate(count);
    }
}
