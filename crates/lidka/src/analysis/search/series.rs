//! What a search runs: its rule, its soups and its limits.

use super::Symmetry;
use super::patterns::{PatternList, cells_to_run};
use super::soup::RandomSoups;
use crate::analysis::Limits;
use crate::ash::cells::{LiveCell, pattern_of};
use crate::{Error, Pattern, Result, Rule, Topology};

/// A numbered series of soups under one rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    pub(super) rule: Rule,
    /// With a list of patterns, it has no seed and is not used.
    pub(super) soups: RandomSoups,
    pub(super) list: Option<PatternList>,
    pub(super) limits: Limits,
}

impl Search {
    /// The endless soups that apgsearch makes from this seed, with [`Limits::for_soups`].
    ///
    /// # Errors
    /// If the rule cannot run on the unbounded plane, its cells are triangles, or the symmetry is
    /// one of hexagons and the rule is not.
    pub fn new(rule: Rule, seed: &str, symmetry: Symmetry) -> Result<Self> {
        rule.check_grid(&Topology::PLANE)?;
        if rule.is_triangular() {
            let message =
                format!("{rule} cannot be searched: objects of triangles have no apgcode");
            return Err(Error::unsupported(message));
        }
        let soups = RandomSoups::new(&rule, seed, symmetry)?;
        Ok(Self { rule, soups, list: None, limits: Limits::for_soups() })
    }

    /// These patterns in place of soups, numbered from 0.
    ///
    /// # Errors
    /// As for [`new`](Self::new), or if a pattern has over 2^22 cells or a state that the rule
    /// lacks.
    pub fn from_patterns<'a>(
        rule: Rule,
        patterns: impl IntoIterator<Item = &'a Pattern>,
    ) -> Result<Self> {
        let cells = patterns.into_iter().map(|pattern| cells_to_run(pattern, &rule));
        let list = PatternList::new(cells.collect::<Result<_>>()?);
        Self::of_list(rule, list)
    }

    pub(super) fn of_list(rule: Rule, list: PatternList) -> Result<Self> {
        Ok(Self { list: Some(list), ..Self::new(rule, "", Symmetry::default())? })
    }

    /// Counts a soup as unsettled once it passes these limits.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Makes soups from random rectangles of this size, in place of 16×16. A symmetry adds copies.
    ///
    /// # Errors
    /// If that is no cells or over 2^22, does not suit the symmetry, or the search is of patterns.
    pub fn size(mut self, width: u64, height: u64) -> Result<Self> {
        self.random_soups()?.set_size((width, height))?;
        Ok(self)
    }

    /// Makes each cell of a soup live with this probability, to six decimals, in place of 0.5.
    ///
    /// # Errors
    /// If it is not from 0 to 1, or the search is of patterns.
    pub fn density(mut self, density: f64) -> Result<Self> {
        self.random_soups()?.set_density(density)?;
        Ok(self)
    }

    fn random_soups(&mut self) -> Result<&mut RandomSoups> {
        match self.list {
            None => Ok(&mut self.soups),
            Some(_) => Err(Error::invalid("a list of patterns has no size or density")),
        }
    }

    /// The soup with this number.
    ///
    /// # Errors
    /// If memory runs out, or the search is of patterns and has none with that number.
    pub fn soup(&self, number: u64) -> Result<Pattern> {
        pattern_of(self.cells(number, &mut Vec::new())?)
    }

    /// The same as a list, which is put in `buffer` if it has to be made.
    pub(super) fn cells<'a>(
        &'a self,
        number: u64,
        buffer: &'a mut Vec<LiveCell>,
    ) -> Result<&'a [LiveCell]> {
        match &self.list {
            Some(list) => list.get(number),
            None => self.soups.make(number, buffer).map(|()| &buffer[..]),
        }
    }

    /// The rule that the soups run under, which leaves out the marks of a History rule.
    pub(super) fn plain_rule(&self) -> Rule {
        let history = self.rule.history_rule();
        history.map_or_else(|| self.rule.clone(), |rule| rule.base_on(&Topology::PLANE))
    }

    /// The first thing in which two searches differ, with its value in each.
    pub(super) fn difference(&self, other: &Self) -> Option<(&'static str, [String; 2])> {
        let settings = |Self { rule, soups, list, limits }: &Self| {
            [
                ("rule", rule.to_string()),
                (
                    "list of patterns",
                    list.as_ref().map_or("none".into(), |it| format!("{:.12}", it.digest)),
                ),
                ("seed", format!("{:?}", soups.seed)),
                ("symmetry", soups.symmetry.to_string()),
                ("size", format!("{}x{}", soups.size.0, soups.size.1)),
                ("density", soups.density().to_string()),
                ("limit on generations", limits.generations().to_string()),
                ("limit on cells", limits.population().to_string()),
            ]
        };
        let mut pairs = settings(self).into_iter().zip(settings(other));
        let found = pairs
            .find(|(own, others)| own != others)
            .map(|((name, own), (_, others))| (name, [own, others]));
        let tables = || [self.rule.to_string(), format!("another {}", other.rule)];
        found.or_else(|| (self != other).then(|| ("rule", tables())))
    }
}
