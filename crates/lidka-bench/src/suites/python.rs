//! Batches of boards from Python.

use super::Suite;
use crate::bench::{Bench, workspace};
use crate::peers::source;
use crate::process::Program;
use crate::report::Target::{self, AtLeast, AtMost};
use crate::report::{Report, speed_up, time};
use crate::timing::Case;
use anyhow::Result;

pub const SUITE: Suite = Suite {
    name: "python",
    title: "Batches of boards from Python",
    method: "`lidka.step` on one thread, from an array of `uint8` to a new one, checks included. \
             NumPy adds shifted slices of `uint8`, down and then across, and its allocator is told \
             to keep the temporary arrays' memory, as Lidka's is. Its noise compares a random \
             `float32` for each cell.",
    run,
};

/// Boards, their side, generations, and the target.
const ROWS: [(u64, u64, u64, f64); 4] =
    [(1000, 64, 100, 100.0), (1000, 64, 1, 10.0), (100_000, 8, 10, 30.0), (1, 4096, 100, 150.0)];

/// What else is done to the first of those batches, the job that it is compared with, and the
/// target.
const VARIANTS: [(&str, &str, &str, Target); 3] = [
    ("population, births and deaths", "series", "lidka", AtMost(1.5)),
    ("a random Life-like rule for each board", "rules", "lidka", AtMost(4.0)),
    ("noise of 1%", "lidka-noise", "numpy-noise", AtLeast(20.0)),
];

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let batch = |job: &str, (boards, side, generations, _): (u64, u64, u64, f64)| {
        let script = script(bench, "python_batch.py")?;
        let arguments = format!("{job} {boards} {side} {generations}");
        anyhow::Ok(Case::self_timed(script.map(|script| script.args(arguments))))
    };
    for size @ (boards, side, generations, target) in ROWS {
        let row = format!("{boards} of {side}x{side}, to generation {generations}");
        if report.starts(&row) {
            let [lidka, numpy] = bench.time([batch("lidka", size)?, batch("numpy", size)?])?;
            report.measured(&row, [("Lidka", time(lidka)), ("NumPy", time(numpy))]);
            report.ratio(format!("{row}: Lidka / NumPy"), speed_up(lidka, numpy), AtLeast(target));
        }
    }
    for (row, job, other_job, target) in VARIANTS {
        if !report.starts(row) {
            continue;
        }
        let (ours, other) = (batch(job, ROWS[0])?, batch(other_job, ROWS[0])?);
        if other_job == "lidka" {
            let [ours, plain] = bench.time([ours, other.on_another_job()])?;
            report.measured(row, [("Lidka", time(ours)), ("stepping alone", time(plain))]);
            report.ratio(format!("{row}: time / stepping alone"), speed_up(plain, ours), target);
        } else {
            let [lidka, numpy] = bench.time([ours, other])?;
            report.measured(row, [("Lidka", time(lidka)), ("NumPy", time(numpy))]);
            report.ratio(format!("{row}: Lidka / NumPy"), speed_up(lidka, numpy), target);
        }
    }
    Ok(())
}

/// The command that runs one of the peers' scripts, if there is a Python.
pub(super) fn script(bench: &Bench, name: &str) -> Result<Option<Program>> {
    let python = bench.python().map(|python| with_package(bench, python)).transpose()?;
    Ok(python.map(|python| python.arg("-B").arg(source(name))))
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
