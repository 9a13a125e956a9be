//! Soup searches and their census files.

use crate::analysis::with_memory;
use crate::convert::OrRaise;
use crate::document::Document;
use crate::interrupt;
use crate::rule::Rule;
use lidka::analysis::{Census, Symmetry};
use lidka::internal::{CensusKeeper, Notice, OwnPatterns, SearchRequest};
use lidka::internal::{continued_census, read_census, search_in_rounds};
use lidka::{Error, ErrorKind, Options, Reader};
use pyo3::exceptions::{PyOverflowError, PyValueError};
use pyo3::prelude::*;
use std::path::PathBuf;

/// The keywords of Python's `search` that say which soups to run.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Request<'py> {
    soups: Option<u64>,
    first_soup: Option<u64>,
    seed: Option<String>,
    rule: Option<PyRef<'py, Rule>>,
    symmetry: Option<String>,
    size: Option<(u64, u64)>,
    density: Option<f64>,
    max_generations: Option<u64>,
    max_population: Option<u64>,
}

impl Request<'_> {
    fn with(self, from: Option<OwnPatterns>) -> PyResult<SearchRequest> {
        let Self {
            soups, first_soup, seed, size, density, max_generations, max_population, ..
        } = self;
        Ok(SearchRequest {
            soups,
            first_soup,
            seed,
            rule: self.rule.map(|rule| rule.without_grid().cloned()).transpose()?,
            symmetry: self.symmetry.map(|name| name.parse::<Symmetry>()).transpose().or_raise()?,
            size,
            density,
            max_generations,
            max_population,
            from,
        })
    }
}

/// Patterns that a search is to run in place of soups.
#[pyclass(module = "lidka._native")]
#[derive(Default)]
pub(crate) struct PatternList(OwnPatterns);

#[pymethods]
impl PatternList {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Reads one RLE after another, and gives the warnings too.
    #[staticmethod]
    fn read(
        py: Python,
        bytes: &[u8],
        rule: Option<&str>,
        folders: Vec<PathBuf>,
    ) -> PyResult<(Self, Vec<String>)> {
        let reader = folders.iter().fold(Reader::new(), Reader::rule_dir);
        let (reader, mut warnings) = (rule.into_iter().fold(reader, Reader::rule), Vec::new());
        let patterns = py.detach(|| OwnPatterns::read(&reader, bytes, |text| warnings.push(text)));
        Ok((Self(patterns.or_raise()?), warnings))
    }

    fn add(&mut self, document: &Document) -> PyResult<()> {
        self.0.add(&document.0).or_raise()
    }
}

/// A census, which a census file holds.
#[pyclass(module = "lidka._native", name = "Census")]
pub(crate) struct HeldCensus(Census);

#[pymethods]
impl HeldCensus {
    /// `None` for an empty file.
    #[staticmethod]
    fn read(bytes: &[u8]) -> PyResult<Option<Self>> {
        Ok(read_census(bytes).or_raise()?.map(Self))
    }

    fn merge(&mut self, other: &Self) -> PyResult<()> {
        self.0.merge(&other.0).or_raise()
    }

    /// As JSON and as a table.
    fn report(&self) -> (String, String) {
        (self.0.to_json(), self.0.to_string())
    }
}

/// Runs a search, which adds to the earlier census and saves in the file if there are those. The
/// resources are threads and memory. `notify` is given each notice, and whether it is a warning.
#[pyfunction]
pub(crate) fn search(
    py: Python,
    request: Request,
    new_seed: &str,
    patterns: Option<PyRefMut<PatternList>>,
    census: (Option<PyRef<HeldCensus>>, Option<PathBuf>),
    resources: (usize, Option<u64>),
    notify: Py<PyAny>,
) -> PyResult<HeldCensus> {
    let (earlier, file) = census;
    let mut request = request.with(patterns.map(|mut list| std::mem::take(&mut list.0)))?;
    let earlier = earlier.as_ref().map(|held| &held.0);
    let about_file = |error: Error| match &file {
        Some(path) => PyValueError::new_err(format!("{}: {error}", path.display())),
        None => PyValueError::new_err(error.to_string()),
    };
    let search = request.search(earlier, new_seed).or_raise()?;
    let mut census = continued_census(&search, earlier).map_err(about_file)?;
    let too_far =
        || PyOverflowError::new_err("first_soup and soups must add up to less than 2**64");
    let soups = request.soups(&census).map_err(about_file)?.ok_or_else(too_far)?;
    let (options, mut raised) =
        (with_memory(Options::new().threads(resources.0), resources.1), None);
    let outcome = interrupt::run(py, |watch| {
        let mut keeper = CensusKeeper::new(&census, file.as_deref())?;
        let outcome =
            search_in_rounds(&mut census, soups, &options, &mut watch.control(), &mut |census| {
                for notice in keeper.notices(census) {
                    let arguments = match notice {
                        Notice::NewObject(line) | Notice::NotSaved(line) => (line, false),
                        Notice::Explodes(cause) => (cause, true),
                    };
                    raised = Python::try_attach(|py| notify.call1(py, arguments).err()).flatten();
                    if raised.is_some() {
                        return Err(Error::new(
                            ErrorKind::Cancelled,
                            "a notice raised an exception",
                        ));
                    }
                }
                keeper.save_if_due(census)
            });
        keeper.save(&census).and(outcome)
    });
    raised.map_or(outcome, Err).map(|()| HeldCensus(census))
}

/// One soup of a search.
#[pyfunction]
pub(crate) fn soup(request: Request, rule: &Rule, number: u64) -> PyResult<Document> {
    let search = request.with(None)?.search(None, "").or_raise()?;
    Document::new(search.soup(number).or_raise()?, rule)
}
