//! The machine's own limit.

use super::Suite;
use crate::bench::Bench;
use crate::peers::compiler;
use crate::process::Program;
use crate::report::{Report, Target, figure, speed_up};
use crate::timing::{Case, Sample};
use anyhow::Result;

pub const SUITE: Suite = Suite {
    name: "machine",
    title: "The machine's limit",
    method: "Independent two-input operations on registers, in billions a second. B3/S23 takes 17 \
             of them for a vector of cells; three-input logic, as in AVX-512, needs fewer.",
    run,
};

const OPERATIONS_PER_VECTOR: f64 = 17.0;

/// The share of the machine's own gain from a second thread that a large job should get.
const LEAST_SHARE_OF_GAIN: f64 = 0.85;

fn vector_bits(set: &str) -> u32 {
    match set {
        "avx512" => 512,
        "avx2" => 256,
        _ => 128,
    }
}

/// Register work on one thread and on two.
pub(super) fn register_work(bench: &Bench, set: &str) -> [Case; 2] {
    let program = bench.scratch("vector-limit");
    if !program.exists()
        && let Err(error) = compiler("vector_limit.cpp", &program).run()
    {
        eprintln!("warning: {error:#}");
    }
    [1, 2].map(|threads| {
        let command = Program::new(&program).args(format!("{} {threads}", vector_bits(set)));
        Case::self_timed(program.exists().then_some(command))
    })
}

/// Compares a job's gain from a second thread with that of [`register_work`] in the same rounds.
pub(super) fn compare_gains(
    report: &mut Report,
    row: &str,
    job: [Option<Sample>; 2],
    registers: [Option<Sample>; 2],
) {
    let [gain, limit] = [job, registers].map(|[one, two]| speed_up(two, one));
    let share = gain.zip(limit).map(|(gain, limit)| gain / limit);
    let comparison = format!("{row}: that gain / the gain on register work");
    report.ratio(comparison, share, Target::AtLeast(LEAST_SHARE_OF_GAIN));
}

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    for set in lidka::instruction_sets().into_iter().take(2) {
        if !report.starts(set) {
            continue;
        }
        let (bits, [one, two]) = (vector_bits(set), bench.time(register_work(bench, set))?);
        let billions = one.map(|sample| 1e-9 / sample.seconds);
        let cells = billions.map(|billions| billions * f64::from(bits) / OPERATIONS_PER_VECTOR);
        let columns = [("operations", billions), ("cells at 17", cells)];
        report.measured(set, columns.map(|(heading, value)| (heading, value.map(figure))));
        report.ratio(format!("{set}: two threads / one"), speed_up(two, one), Target::Unset);
    }
    Ok(())
}
