//! Batches of boards from Python.

use super::Suite;
use crate::bench::{Bench, workspace};
use crate::peers::source;
use crate::process::Program;
use crate::report::{Report, Target::AtLeast, speed_up, time};
use crate::timing::Case;
use anyhow::Result;

pub const SUITE: Suite = Suite {
    name: "python",
    title: "Batches of boards from Python",
    method: "`lidka.step` on one thread, from an array of `uint8` to a new one, checks included. \
             NumPy adds shifted slices of `uint8`, down and then across, and its allocator is told \
             to keep the temporary arrays' memory, as Lidka's is.",
    run,
};

/// Boards, their side, generations, and the target.
const ROWS: [(u64, u64, u64, f64); 4] =
    [(1000, 64, 100, 100.0), (1000, 64, 1, 10.0), (100_000, 8, 10, 30.0), (1, 4096, 100, 150.0)];

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    for (boards, side, generations, target) in ROWS {
        let row = format!("{boards} of {side}x{side}, to generation {generations}");
        if !report.starts(&row) {
            continue;
        }
        let python = bench.python().map(|python| with_package(bench, python)).transpose()?;
        let [lidka, numpy] = bench.time(["lidka", "numpy"].map(|library| {
            let arguments = format!("{library} {boards} {side} {generations}");
            let script = python.clone().map(|python| python.arg(source("python_batch.py")));
            Case::self_timed(script.map(|script| script.args(arguments)))
        }))?;
        report.measured(&row, [("Lidka", time(lidka)), ("NumPy", time(numpy))]);
        report.ratio(format!("{row}: Lidka / NumPy"), speed_up(lidka, numpy), AtLeast(target));
    }
    Ok(())
}

/// `python` with this checkout's package, which is built on first use.
fn with_package(bench: &Bench, python: Program) -> Result<Program> {
    let folder = bench.scratch("python");
    if !folder.exists() {
        eprintln!("building the Python package");
        let install = python.clone().args("-m pip install --no-deps --target").arg(&folder);
        install.arg(workspace()).run()?;
    }
    Ok(python.env("PYTHONPATH", &folder.to_string_lossy()))
}
