//! Asking a document what it is and where its parts are.

use crate::convert::{Big, sides};
use crate::document::Document;
use crate::interrupt::{self, Watch};
use lidka::analysis::{self, Limits, Match, Object};
use lidka::{Control, Options};
use pyo3::prelude::*;
use std::sync::Arc;

/// The fields of `lidka.Object`, in their order.
type ObjectFields = (
    Option<String>,
    Option<&'static str>,
    Big,
    Big,
    Big,
    Big,
    Option<u64>,
    Option<i64>,
    Option<i64>,
    Option<Big>,
);

pub(crate) fn with_memory(options: Options, memory: Option<u64>) -> Options {
    memory.into_iter().fold(options, Options::memory)
}

pub(crate) fn changed_limits(
    limits: Limits,
    generations: Option<u64>,
    population: Option<u64>,
) -> Limits {
    let limits = generations.into_iter().fold(limits, Limits::max_generations);
    population.into_iter().fold(limits, Limits::max_population)
}

/// Runs `job` without the GIL, within a memory limit, until it ends or Ctrl-C stops it.
fn run<T: Send>(
    py: Python,
    memory: Option<u64>,
    job: impl FnOnce(&Options, &mut Control) -> lidka::Result<T> + Send,
) -> PyResult<T> {
    interrupt::run(py, |watch: &Arc<Watch>| {
        job(&watch.options(&with_memory(Options::new(), memory)), &mut watch.control())
    })
}

/// The verdict as JSON and in words.
#[pyfunction]
pub(crate) fn identify(
    py: Python,
    document: &Document,
    generations: Option<u64>,
    population: Option<u64>,
) -> PyResult<(String, String)> {
    let limits = changed_limits(Limits::new(), generations, population);
    let report = run(py, None, |options, control| {
        analysis::identify(&document.0, &limits, options, control)
    })?;
    Ok((report.to_json(), report.to_string()))
}

#[pyfunction]
pub(crate) fn objects(
    py: Python,
    document: &Document,
    memory: Option<u64>,
) -> PyResult<Vec<ObjectFields>> {
    let found =
        run(py, memory, |options, control| analysis::objects(&document.0, options, control))?;
    let fields = |object: &Object| {
        let ((x, y, width, height), (dx, dy)) =
            (sides(object.bounds().clone()), object.displacement().unzip());
        let (apgcode, lane) = (object.apgcode().map(String::from), object.lane().cloned().map(Big));
        (apgcode, object.name(), x, y, width, height, object.period(), dx, dy, lane)
    };
    Ok(found.iter().map(fields).collect())
}

/// The x, y, orientation and phase of each match.
#[pyfunction]
pub(crate) fn find(
    py: Python,
    part: &Document,
    document: &Document,
    memory: Option<u64>,
) -> PyResult<Vec<(Big, Big, &'static str, u64)>> {
    let found =
        run(py, memory, |options, control| analysis::find(&part.0, &document.0, options, control))?;
    let fields =
        |found: &Match| (Big(found.x()), Big(found.y()), found.orientation(), found.phase());
    Ok(found.iter().map(fields).collect())
}

#[pyfunction]
pub(crate) fn replace(
    py: Python,
    part: &Document,
    new: &Document,
    document: &Document,
    memory: Option<u64>,
) -> PyResult<Document> {
    run(py, memory, |options, control| {
        analysis::replace(&part.0, &new.0, &document.0, options, control)
    })
    .map(Document)
}

#[pyfunction]
pub(crate) fn rewind(
    py: Python,
    document: &Document,
    generations: Big,
    memory: Option<u64>,
) -> PyResult<Document> {
    run(py, memory, |options, control| {
        analysis::rewind(&document.0, generations.0, options, control)
    })
    .map(Document)
}
