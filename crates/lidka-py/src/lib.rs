//! The module `lidka._native`: the library's calls, with Python's types.
//!
//! The package in `python/lidka` checks and converts arguments, and is all that users see. This
//! layer releases the GIL around work, lets Ctrl-C stop it, and turns errors into exceptions.

mod analysis;
mod batch;
mod convert;
mod document;
mod interrupt;
mod picture;
mod rule;

use convert::OrRaise;
use lidka::analysis::{Census, Limits, Search};
use pyo3::prelude::*;

/// The census of the soups `numbers.0..numbers.1`, as JSON and as a table. The limits are on
/// generations and cells, and the resources are threads and memory.
#[pyfunction]
fn search(
    py: Python,
    rule: &rule::Rule,
    seed: &str,
    symmetry: &str,
    numbers: (u64, u64),
    limits: (Option<u64>, Option<u64>),
    resources: (usize, Option<u64>),
) -> PyResult<(String, String)> {
    let limits = analysis::changed_limits(Limits::for_soups(), limits.0, limits.1);
    let mut census = Census::new(&soups(rule, seed, symmetry)?.limits(limits));
    let options = analysis::with_memory(lidka::Options::new().threads(resources.0), resources.1);
    interrupt::run(py, |watch| {
        lidka::analysis::search(&mut census, numbers.0..numbers.1, &options, &mut watch.control())
    })?;
    Ok((census.to_json(), census.to_string()))
}

/// One soup of a search.
#[pyfunction]
fn soup(
    rule: &rule::Rule,
    seed: &str,
    symmetry: &str,
    number: u64,
) -> PyResult<document::Document> {
    document::Document::new(soups(rule, seed, symmetry)?.soup(number).or_raise()?, rule)
}

fn soups(rule: &rule::Rule, seed: &str, symmetry: &str) -> PyResult<Search> {
    Search::new(rule.without_grid()?.clone(), seed, symmetry.parse().or_raise()?).or_raise()
}

/// The name and description of each built-in pattern.
#[pyfunction]
fn builtins() -> Vec<(&'static str, &'static str)> {
    lidka::builtins().iter().map(|builtin| (builtin.name(), builtin.description())).collect()
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    lidka::check_instruction_set().or_raise()?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<batch::Batch>()?;
    module.add_class::<batch::BoardRules>()?;
    module.add_class::<document::Document>()?;
    module.add_class::<rule::Rule>()?;
    module.add_function(wrap_pyfunction!(analysis::find, module)?)?;
    module.add_function(wrap_pyfunction!(analysis::identify, module)?)?;
    module.add_function(wrap_pyfunction!(analysis::objects, module)?)?;
    module.add_function(wrap_pyfunction!(analysis::replace, module)?)?;
    module.add_function(wrap_pyfunction!(analysis::rewind, module)?)?;
    module.add_function(wrap_pyfunction!(builtins, module)?)?;
    module.add_function(wrap_pyfunction!(picture::save_bytes, module)?)?;
    module.add_function(wrap_pyfunction!(search, module)?)?;
    module.add_function(wrap_pyfunction!(soup, module)?)
}
