//! Finding parts and tabulating collisions, from Python.

use super::Suite;
use super::python::script;
use crate::bench::Bench;
use crate::process::Program;
use crate::report::{Report, Target::AtLeast, speed_up, time};
use crate::timing::Case;
use anyhow::Result;
use std::path::PathBuf;

pub const SUITE: Suite = Suite {
    name: "parts",
    title: "Parts of patterns, from Python",
    method: "Timed inside Python, after the pattern is loaded. `find` lists the gliders, for which \
             python-lifelib matches their 16 shapes. For the table of the 71 two-glider \
             collisions, Lidka identifies each. python-lifelib runs each for 1,024 generations and \
             names its components.",
    run,
};

type Source = fn(&Bench) -> Result<PathBuf>;

/// The patterns in which gliders are found, and their generations.
const PATTERNS: [(&str, Source, u64); 4] = [
    ("acorn", |bench| bench.builtin("acorn"), 5206),
    ("gosper-gun", |bench| bench.builtin("gosper-gun"), 100_000),
    ("breeder", |bench| bench.golly_pattern("Life/Breeders/breeder.lif"), 10_000),
    ("2048x2048 soup", |bench| bench.soup(2048, 2048, "B3/S23"), 1000),
];

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    for (name, source, generations) in PATTERNS {
        let row = format!("find in {name} at generation {generations}");
        if report.starts(&row) {
            let file = bench.scratch("searched.mc");
            bench.lidka(format!("run -g {generations} -o")).arg(&file).arg(source(bench)?).run()?;
            compare(bench, report, &row, |script| script.arg("find").arg(&file))?;
        }
    }
    let row = "two-glider collisions";
    if report.starts(row) {
        compare(bench, report, row, |script| script.arg("collisions"))?;
    }
    Ok(())
}

fn compare(
    bench: &Bench,
    report: &mut Report,
    row: &str,
    job: impl Fn(Program) -> Program,
) -> Result<()> {
    let script = script(bench, "python_parts.py")?;
    let [lidka, lifelib] = bench
        .time(["lidka", "lifelib"].map(|library| {
            Case::self_timed(script.clone().map(|script| job(script.arg(library))))
        }))?;
    report.measured(row, [("Lidka", time(lidka)), ("python-lifelib", time(lifelib))]);
    report.ratio(format!("{row}: Lidka / lifelib"), speed_up(lidka, lifelib), AtLeast(1.0));
    Ok(())
}
