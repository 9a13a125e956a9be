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
mod search;

use convert::OrRaise;
use pyo3::prelude::*;
use std::ffi::OsString;
use std::panic::catch_unwind;

/// The name and description of each built-in pattern.
#[pyfunction]
fn builtins() -> Vec<(&'static str, &'static str)> {
    lidka::builtins().iter().map(|builtin| (builtin.name(), builtin.description())).collect()
}

/// Raises if `LIDKA_SIMD` names an instruction set that cannot be used.
#[pyfunction]
fn check_instruction_set() -> PyResult<()> {
    lidka::check_instruction_set().map(drop).or_raise()
}

/// Runs the `lidka` command and gives its exit code. It takes over the process's signals for good.
#[pyfunction]
fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    const CODE_AFTER_PANIC: u8 = 101;
    py.detach(|| catch_unwind(|| lidka_cli::main(arguments)).unwrap_or(CODE_AFTER_PANIC))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<batch::Batch>()?;
    module.add_class::<batch::BoardRules>()?;
    module.add_class::<document::Document>()?;
    module.add_class::<rule::Rule>()?;
    module.add_class::<search::HeldCensus>()?;
    module.add_class::<search::PatternList>()?;
    module.add_function(wrap_pyfunction!(analysis::find, module)?)?;
    module.add_function(wrap_pyfunction!(analysis::identify, module)?)?;
    module.add_function(wrap_pyfunction!(analysis::objects, module)?)?;
    module.add_function(wrap_pyfunction!(analysis::replace, module)?)?;
    module.add_function(wrap_pyfunction!(analysis::rewind, module)?)?;
    module.add_function(wrap_pyfunction!(builtins, module)?)?;
    module.add_function(wrap_pyfunction!(check_instruction_set, module)?)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_function(wrap_pyfunction!(picture::save_bytes, module)?)?;
    module.add_function(wrap_pyfunction!(search::search, module)?)?;
    module.add_function(wrap_pyfunction!(search::soup, module)?)
}
