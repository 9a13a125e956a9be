//! What the front ends are asked to search, and how that fits the census that they add to.

use super::patterns::{PatternList, cells_to_run};
use super::{Census, Search, Symmetry};
use crate::ash::cells::LiveCell;
use crate::format::read_each_rle;
use crate::{Document, Error, Int, Reader, Rect, Result, Rule, Topology};
use std::ops::Range;

/// The options of a search. One that is `None` is as in the earlier census, or else the usual one.
#[derive(Default)]
#[allow(missing_docs, reason = "each is the command's option of that name")]
pub struct SearchRequest {
    pub soups: Option<u64>,
    pub first_soup: Option<u64>,
    pub seed: Option<String>,
    pub rule: Option<Rule>,
    pub symmetry: Option<Symmetry>,
    pub size: Option<(u64, u64)>,
    pub density: Option<f64>,
    pub max_generations: Option<u64>,
    pub max_population: Option<u64>,
    pub from: Option<OwnPatterns>,
}

/// Patterns to take a census of, which all have one rule.
#[derive(Default)]
pub struct OwnPatterns {
    rule: Option<Rule>,
    cells: Vec<Box<[LiveCell]>>,
}

impl OwnPatterns {
    /// Reads one RLE after another. `warn` is given what the reader had to assume or leave out.
    ///
    /// # Errors
    /// If there is none, or one cannot be read or [added](Self::add).
    pub fn read(reader: &Reader, bytes: &[u8], mut warn: impl FnMut(String)) -> Result<Self> {
        let mut patterns = Self::default();
        read_each_rle(reader, bytes, |document, line| {
            document.warnings().iter().for_each(|text| warn(format!("line {line}: {text}")));
            patterns.add(&document).map_err(|error| error.at_line(line))
        })?;
        Ok(patterns)
    }

    /// Adds a pattern.
    ///
    /// # Errors
    /// If it has a grid or another rule than those before, or is too large.
    pub fn add(&mut self, document: &Document) -> Result<()> {
        let (rule, first_rule) =
            (document.rule(), self.rule.get_or_insert_with(|| document.rule().clone()));
        if rule != first_rule {
            return Err(Error::invalid(format!(
                "this pattern is under {rule}, and the first is under {first_rule}"
            )));
        } else if *document.topology() != Topology::PLANE {
            return Err(Error::invalid(
                "this pattern has a grid, and a census is taken on the plane",
            ));
        } else if document.is_at_odd_phase() {
            return Err(Error::invalid(format!(
                "under {rule} a pattern must be at an even generation"
            )));
        }
        self.cells.push(cells_to_run(document.pattern(), rule)?);
        Ok(())
    }
}

impl SearchRequest {
    /// The search that is asked for. It has `new_seed` if neither names one.
    ///
    /// # Errors
    /// If the options do not fit together.
    pub fn search(&mut self, earlier: Option<&Census>, new_seed: &str) -> Result<Search> {
        let earlier = earlier.map(|census| &census.search);
        let own_rule = self.from.as_ref().and_then(|patterns| patterns.rule.as_ref());
        let rule = own_rule
            .or(self.rule.as_ref())
            .or(earlier.map(|it| &it.rule))
            .cloned()
            .unwrap_or_default();
        let (mut search, most_cells) = if let Some(OwnPatterns { cells, .. }) = self.from.take() {
            let most_cells = cells.iter().map(|cells| cells.len() as u64).max().unwrap_or(0);
            (Search::of_list(rule, PatternList::new(cells))?, most_cells)
        } else {
            let old = earlier.map(|search| &search.soups);
            let seed =
                self.seed.as_ref().or(old.map(|it| &it.seed)).map_or(new_seed, String::as_str);
            let symmetry = self.symmetry.or(old.map(|it| it.symmetry)).unwrap_or_default();
            let mut search = Search::new(rule, seed, symmetry)?;
            // A census of another symmetry is refused for that, and not for its size.
            let old = old.filter(|old| old.symmetry == symmetry);
            let soups = &mut search.soups;
            soups.set_size(self.size.or(old.map(|it| it.size)).unwrap_or(soups.size))?;
            soups.set_density(
                self.density.or(old.map(|it| it.density())).unwrap_or(soups.density()),
            )?;
            let most_cells = soups.size.0 * soups.size.1;
            (search, most_cells)
        };
        // Large soups would otherwise be over the limit from the start.
        let usual = search.limits.max_population(search.limits.population().max(4 * most_cells));
        let limits = earlier.map_or(usual, |search| search.limits);
        search.limits = limits.changed(self.max_generations, self.max_population);
        Ok(search)
    }

    /// The soups to add to `census`: by default, all that follow its last one. `None` if their
    /// numbers do not fit in 64 bits.
    ///
    /// # Errors
    /// If the census has one of them already.
    pub fn soups(&self, census: &Census) -> Result<Option<Range<u64>>> {
        let start = self.first_soup.or(census.ranges.last().map(|last| last.end)).unwrap_or(0);
        let Some(end) = self.soups.map_or(Some(u64::MAX), |count| start.checked_add(count)) else {
            return Ok(None);
        };
        let patterns = census.search.list.as_ref().and_then(|list| list.patterns.as_ref());
        let soups = start..patterns.map_or(end, |all| end.min(all.len() as u64).max(start));
        census.check_is_new(&soups).map(|()| Some(soups))
    }
}

/// A census of `search` with all that the `earlier` one has.
///
/// # Errors
/// If that is of another search.
pub fn continued_census(search: &Search, earlier: Option<&Census>) -> Result<Census> {
    let mut census = Census::new(search);
    let Some(earlier) = earlier else { return Ok(census) };
    if let Some((name, [old, new])) = earlier.search.difference(search) {
        return Err(Error::invalid(format!("the census has another {name}: {old}, not {new}")));
    }
    census.absorb(earlier);
    Ok(census)
}

/// The options by which a search's random soups differ from the usual ones, each as a name and a
/// value. `None` if it is of patterns.
pub fn soup_settings(search: &Search) -> Option<Vec<(&'static str, String)>> {
    let Search { rule, soups, list, .. } = search;
    let (width, height) = soups.size;
    let settings = [
        Some(("seed", soups.seed.clone())),
        (soups.symmetry != Symmetry::default()).then(|| ("symmetry", soups.symmetry.to_string())),
        (!soups.are_apgsearchs()).then(|| ("size", format!("{width}x{height}"))),
        (!soups.are_apgsearchs()).then(|| ("density", soups.density().to_string())),
        (*rule != Rule::default()).then(|| ("rule", rule.to_string())),
    ];
    list.is_none().then(|| settings.into_iter().flatten().collect())
}

/// The rectangle that all the random soups of a search lie in.
pub fn soup_area(search: &Search) -> Rect {
    search.soups.area().to_rect(&[Int::ZERO; 2])
}
