//! The machine's own limit.

use super::Suite;
use crate::bench::Bench;
use crate::peers::compiler;
use crate::process::Program;
use crate::report::{Report, Target, figure, speed_up};
use crate::timing::Case;
use anyhow::Result;

pub const SUITE: Suite = Suite {
    name: "machine",
    title: "The machine's limit",
    method: "Independent two-input operations on registers, in billions a second. B3/S23 takes 17 \
             of them for a vector of cells; three-input logic, as in AVX-512, needs fewer.",
    run,
};

const OPERATIONS_PER_VECTOR: f64 = 17.0;

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let program = bench.scratch("vector-limit");
    let built = compiler("vector_limit.cpp", &program).run();
    let is_built = built.inspect_err(|error| eprintln!("warning: {error:#}")).is_ok();
    for set in lidka::instruction_sets().into_iter().take(2) {
        if !report.starts(set) {
            continue;
        }
        let bits = match set {
            "avx512" => 512,
            "avx2" => 256,
            _ => 128,
        };
        let [one, two] = bench.time([1, 2].map(|threads| {
            let command =
                is_built.then(|| Program::new(&program).args(format!("{bits} {threads}")));
            Case::self_timed(command)
        }))?;
        let billions = one.map(|sample| 1e-9 / sample.seconds);
        let cells = billions.map(|billions| billions * f64::from(bits) / OPERATIONS_PER_VECTOR);
        let columns = [("operations", billions), ("cells at 17", cells)];
        report.measured(set, columns.map(|(heading, value)| (heading, value.map(figure))));
        report.ratio(format!("{set}: two threads / one"), speed_up(two, one), Target::Unset);
    }
    Ok(())
}
